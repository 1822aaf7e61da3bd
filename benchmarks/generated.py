"""Whether the models of generated loops and collectives agree with real runs.

    python -m benchmarks.generated loops [--seeds N] [--first K]
    python -m benchmarks.generated written
    python -m benchmarks.generated ranks [--seeds N] [--first K] [--ranks R]

Loops are compared with eager PyTorch, and ranks with gloo processes on the loopback address, each
in value and in gradient. `written` takes the loops of the tests.
The exit status is 1 if any differs.
"""

from __future__ import annotations

import argparse
import inspect
import sys
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from symcheck import pytorch
from tests.support import gloo, programs
from tests.support.tracing import Traced, agree, functions_in

WRITTEN = Path(__file__).parents[1] / "tests/pytorch/data/loops/modelled.py"


def loops(file: Path) -> Counter[str]:
    found: Counter[str] = Counter()
    for function in functions_in(file).values():
        outcomes = set()
        for gradient in (False, True):
            traced = Traced(function, gradient)
            outcomes |= {"unknown at some size"} if traced.gaps else set()
            for given, got, expected in traced.runs():
                if got == "unknown":
                    outcomes.add("unknown at some size")
                elif not agree(got, expected):
                    outcomes.add("differ")
                    print(inspect.getsource(function), given, got, expected, sep="\n", flush=True)
                    break
        found[min(outcomes, default="agree")] += 1
    return found


def ranks(file: Path, count: int) -> Counter[str]:
    differences = gloo.differences([file], count, file.parent)
    for each in differences:
        print(each)
    return Counter(programs=len(functions_in(file)), differ=len(differences))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["loops", "written", "ranks"])
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--ranks", type=int, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    pytorch.load()
    generator = programs.with_a_loop if options.kind == "loops" else programs.with_collectives
    with TemporaryDirectory() as folder:
        seeds = range(options.first, options.first + options.seeds)
        file = programs.write(Path(folder, "generated.py"), generator, seeds)
        if options.kind == "ranks":
            found = ranks(file, options.ranks)
        else:
            found = loops(file if options.kind == "loops" else WRITTEN)
    print(", ".join(f"{count} {what}" for what, count in found.items()))
    return int(found["differ"] > 0)


if __name__ == "__main__":
    sys.exit(main())
