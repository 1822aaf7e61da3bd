"""Standard inequalities, as specs. The prover applies each by matching the left side of its last
assertion, and proves it on the way, so none is trusted. A spec can also call one as a hint."""
