"""Compares the models of random PyTorch programs with eager runs, in each form.

    python -m benchmarks.programs [--programs 1500] [--runs 100] [--seed 0]

It stops at the first difference, with the program that shows it and the exit status 1.
"""

import argparse
import warnings
from collections import Counter

from symcheck import pytorch
from tests.pytorch import program_checks

BATCH = 100  # programs between two lines of progress


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--programs", type=int, default=1500)
    parser.add_argument("--runs", type=int, default=100, help="of each program")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options = parser.parse_args()
    pytorch.load()
    warnings.simplefilter("ignore")
    outcomes = Counter()
    for done in range(1, options.programs + 1):
        outcomes += program_checks.compare(options.seed + done - 1, options.runs)
        if done % BATCH == 0 or done == options.programs:
            counts = ", ".join(f"{n:,} {outcome}" for outcome, n in sorted(outcomes.items()))
            print(f"{done:,} programs: {counts}; no difference", flush=True)


if __name__ == "__main__":
    main()
