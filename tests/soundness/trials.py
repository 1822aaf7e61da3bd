"""Running a check on many seeds."""

from random import Random

from symcheck.exact import Undecided
from symcheck.kernel import Rejected
from symcheck.terms import TooLarge, Unsupported


def run(check, count, first=0):
    """How many of `count` trials reached a judgement. The first fault is raised, with its seed."""
    judged = 0
    for seed in range(first, first + count):
        try:
            check(Random(f"{check.__name__} {seed}"))
        except (Undecided, TooLarge, Unsupported, Rejected):
            continue
        except Exception as error:
            error.add_note(f"in {check.__name__}, with the seed {seed}")
            raise
        judged += 1
    return judged


def usually(count):
    """Gives a check the number of trials that the test suite runs."""

    def mark(check):
        check.trials = count
        return check

    return mark


def passes(check):
    """Whether no trial finds a fault, and most of them reach a judgement."""
    return run(check, check.trials) > check.trials // 2
