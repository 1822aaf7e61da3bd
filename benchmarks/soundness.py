"""Runs the test suite's checks of soundness for longer, and on other seeds.

    python -m benchmarks.soundness [checks] [reader] [bugs] [claims] [--times 5] [--claims 10000]

It stops at the first fault, with the seed that shows it and the exit status 1.
"""

import argparse
import gc
import sys
from collections import Counter

from symcheck.kernel.facts import RULES
from tests.soundness import (
    bugs,
    certificate_checks,
    claim_checks,
    hazard_checks,
    program_checks,
    rule_checks,
    term_checks,
    trials,
)

BATCH = 1000  # claims between two lines of progress
MODULES = (term_checks, program_checks, hazard_checks, claim_checks, certificate_checks)


def run_checks(options):
    groups = {"rules": [rule_checks.rule(name) for name in RULES]}
    for module in MODULES:
        groups |= {name: [f] for name, f in vars(module).items() if hasattr(f, "trials")}
    for name, checks in groups.items():
        judged = sum(trials.run(c, c.trials * options.times, options.seed) for c in checks)
        print(f"{name}: {judged:,} trials judged, no fault", flush=True)
    return True


def run_reader(options):
    """The themes of `hazards.py` take turns, until enough programs were tried."""
    tally, seed = hazard_checks.TALLY, options.seed
    tally.clear()
    while tally.total() < options.programs:
        for check in hazard_checks.CHECKS:
            trials.run(check, check.trials, seed)
        seed += max(check.trials for check in hazard_checks.CHECKS)
    counts = ", ".join(f"{n:,} {ending}" for ending, n in sorted(tally.items()))
    print(f"{tally.total():,} programs: {counts}; none has another value in Python")
    return True


def run_bugs(_):
    missed = [bug for bug in bugs.BUGS if not bugs.is_caught(bug)]
    print(f"planted bugs caught: {len(bugs.BUGS) - len(missed)} of {len(bugs.BUGS)}", flush=True)
    for bug in missed:
        print(f"missed: {bug}")
    return not missed


def run_claims(options):
    verdicts = Counter()
    for done in range(0, options.claims, BATCH):
        count = min(BATCH, options.claims - done)
        verdicts += claim_checks.verdicts(count, options.seed + done, options.timeout)
        counts = ", ".join(f"{n:,} {verdict}" for verdict, n in sorted(verdicts.items()))
        print(f"{verdicts.total():,} generated claims: {counts}; no wrong verdict", flush=True)
    return True


PARTS = {"checks": run_checks, "reader": run_reader, "bugs": run_bugs, "claims": run_claims}


def main():
    gc.set_threshold(50_000, 20, 20)  # as in a worker
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--times", type=int, default=5, help="multiplies each check's trials")
    parser.add_argument("--claims", type=int, default=10_000, help="how many claims to generate")
    parser.add_argument("--programs", type=int, default=50_000, help="how many for the reader")
    parser.add_argument("--timeout", type=float, default=0.1, help="seconds for each search")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    return int(not all(PARTS[part](options) for part in options.parts or PARTS))


if __name__ == "__main__":
    sys.exit(main())
