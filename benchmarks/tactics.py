"""Counts the proofs that each tactic serves, over the specs in some folders or in all sets.

python -m benchmarks.tactics [FOLDER...]
"""

import sys
from collections import Counter
from pathlib import Path

from symcheck import language, prove, pytorch

from .bench import ROOT
from .sections.claims import SETS

SECONDS = 8.5  # the prover's share of the default timeout
FEW = 3


def theorems(folders):
    for path in (path for folder in folders for path in sorted(folder.glob("*.py"))):
        for claim in language.Loader([path.parent]).load(path).claims:
            if isinstance(claim, language.Claim) and claim.kind == "theorem":
                yield pytorch.resolve(claim) if pytorch.is_traced(claim) else claim


def main():
    folders = [*map(Path, sys.argv[1:])] or [*SETS.values(), ROOT / "tests" / "prove"]
    served, tried, proved = Counter(), 0, 0
    for claim in theorems(folders):
        answer = prove.prove(claim, SECONDS)
        tried, proved = tried + 1, proved + isinstance(answer, prove.Proof)
        if isinstance(answer, prove.Proof):
            served.update(answer.tactics)
        else:
            print(f"not proved: {claim.name}", flush=True)
    print(f"{proved} of {tried} proved")
    for name, count in served.most_common():
        print(f"{count:5} {name}{'  (few)' * (count < FEW)}")


if __name__ == "__main__":
    main()
