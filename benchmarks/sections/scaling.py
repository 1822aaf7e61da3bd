"""How the cost grows with the number of claims and their size."""

import time

from .. import inputs
from ..bench import cold, judge, show

GROWTH = 12  # the most that ten times the job may cost, with room for noise
MEGABYTES = 300
JOBS = (
    ("claims", inputs.many_claims, 1000),
    ("hypotheses", inputs.many_hypotheses, 20),
    ("summed terms", inputs.many_terms, 40),
    ("levels of definitions", inputs.deep_definitions, 10),
)


def run(bench):
    for label, make, size in JOBS:
        small, large = (timed(bench, label, make, count) for count in (size, 10 * size))
        growth = large.seconds / small.seconds
        is_met = growth <= GROWTH and large.megabytes < MEGABYTES
        target = f"at most {GROWTH} times, under {MEGABYTES} MB"
        judge(f"ten times the {label}", f"{growth:.1f} times", target, is_met)
    behind_a_hard_claim(bench)


def timed(bench, label, make, count):
    timing = bench.median(cold("prove", bench.write("grown.py", make(count))))
    show(f"{count:,} {label}", f"{timing}, {timing.megabytes:.0f} MB")
    return timing


def behind_a_hard_claim(bench, count=20):
    easy = "".join(map(inputs.claim, range(count)))
    spec = bench.write("held.py", inputs.HEADER + inputs.TOO_HARD + easy)
    began = time.perf_counter()
    with bench.listening(cold("prove", spec, "--jobs", "2")) as lines:
        next(line for line in lines if f"claim_{count - 1}" in line)
        seconds = time.perf_counter() - began
    label = f"{count} results behind a claim that takes 10 s"
    judge(label, f"printed after {seconds:.2f} s", "under 2 s", seconds < 2)
