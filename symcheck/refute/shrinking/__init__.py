"""From any counterexample to the smallest."""
