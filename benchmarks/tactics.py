"""Counts the proofs that each tactic serves, over some specs or over all sets.

    python -m benchmarks.tactics [PATH...] [--record FILE] [--served-by TACTIC]

`--record` keeps each claim's tactics. After a change to one tactic, `--served-by` then proves
again only the claims that it served.
"""

import argparse
import inspect
import json
import re
from collections import Counter
from pathlib import Path

from symcheck import language, prove, pytorch
from symcheck.prove import search

from .bench import ROOT
from .sections.claims import SETS

SECONDS = 8.5  # the prover's share of the default timeout
FEW = 3
TRACED = ("blocks", "layers", "proofs", "ranks")
PATHS = [
    *SETS.values(),
    *(ROOT / "tests/prove" / f"{name}.py" for name in ("methods", "curves", "loops")),
    *(ROOT / "tests/cases" / name / "claims.py" for name in TRACED),
    ROOT / "symcheck/lemmas",
]
TACTICS = re.findall(r"Tactic\((?:\w+\.)?([a-z_]+)", inspect.getsource(search))


def theorems(paths):
    for path in (f for p in paths for f in (sorted(p.glob("*.py")) if p.is_dir() else [p])):
        for claim in language.Loader([path.parent]).load(path).claims:
            if isinstance(claim, language.Claim) and claim.kind == "theorem":
                yield f"{path.parent.name}/{path.name}::{claim.name}", claim


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="*", type=Path, default=PATHS)
    parser.add_argument("--record", type=Path)
    parser.add_argument("--served-by")
    options = parser.parse_args()
    has_record = options.record and options.record.exists()
    record = json.loads(options.record.read_bytes()) if has_record else {}
    for name, claim in theorems(options.paths):
        if options.served_by in (None, *(record.get(name) or ())):
            answer = prove.prove(
                pytorch.resolve(claim) if pytorch.is_traced(claim) else claim, SECONDS
            )
            record[name] = sorted(answer.tactics) if isinstance(answer, prove.Proof) else None
            if record[name] is None:
                print(f"not proved: {name}", flush=True)
    if options.record:
        options.record.write_text(json.dumps(record), encoding="utf-8")
    proofs = [tactics for tactics in record.values() if tactics is not None]
    served = Counter(dict.fromkeys(TACTICS, 0))
    served.update(name for tactics in proofs for name in tactics)
    print(f"{len(proofs)} of {len(record)} proved")
    for name, count in served.most_common():
        print(f"{count:5} {name}{'  (few)' * (count < FEW)}")


if __name__ == "__main__":
    main()
