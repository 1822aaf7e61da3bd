"""Floating point: its rules against eager PyTorch, and symcheck beside Hypothesis and Gappa.

    python -m benchmarks.floats [half] [programs] [bugs] [gappa] [hypothesis] [--runs 200000]

The first three have the exit status 1 if they find a fault. Times are processor time.
"""

import argparse
import itertools
import math
import re
import subprocess
import time
import warnings
from pathlib import Path

import torch

from symcheck import language
from symcheck.language.formats import FORMATS
from symcheck.pytorch.refuter.drawing.inputs import Input, leaf_of, typed
from symcheck.pytorch.refuter.search import Trials
from symcheck.tensor.floats.analysis import Effort
from symcheck.tensor.floats.claims import lemmas
from tests.floats import bugs, harness, programs

CASES = Path(__file__).parents[1] / "tests" / "cases" / "floats" / "claims.py"
EXAMPLES = 200  # for Hypothesis: twice its default
REPEATS = 3  # of each search; the quickest counts, so imports do not
LARGEST_SIZE = 64  # for Hypothesis, which cannot draw thousands of entries one by one
# Each is valid in Python and in Gappa, with the ranges of x and y.
SCALAR_CLAIMS = [
    ("x * (1 - x)", (0, 1), (0, 1)),
    ("x * x - y * y", (1, 2), (1, 2)),
    ("(x - y) * (x + y)", (1, 2), (1, 2)),
    ("x / (x + y)", (1, 2), (1, 2)),
    ("(x + y) * 0.5", (-10, 10), (-10, 10)),
    ("0.9 * x + 0.1 * y", (-1, 1), (-1, 1)),
    ("x - x * x * x / 6", (-1, 1), (0, 1)),
    ("1 + x * (1 + x * (0.5 + x * 0.125))", (-1, 1), (0, 1)),
    ("(x - y) * (x - y) / (y + 0.001)", (0, 1), (0.5, 1)),
    ("4 * x * x / (1 + x * x / 1.11)", (0.125, 0.25), (0, 1)),
    ("(331.4 + 0.6 * x) / (y + 331.4)", (-30, 50), (-100, 100)),
    ("x * y / (x * x + y * y + 1)", (0, 4), (0, 4)),
]


def half(options):
    functions = programs.listed(programs.FUNCTIONS)
    for text, dtype, spaced in itertools.product(functions, ("float16", "bfloat16"), (False, True)):
        harness.check_every_value(text, dtype, options.width * (4 if spaced else 1), spaced)
    print(f"{len(functions)} functions, on all 65,536 values of each half type: no fault")


def generated(options):
    runs = made = faults = 0
    for seed in itertools.count(options.seed):
        try:
            done = programs.check_drawn(seed, options.ranges, options.each)
        except Exception as fault:
            print(f"seed {seed}: {type(fault).__name__}: {fault}")
            done, faults = 0, faults + 1
        runs, made = runs + done, made + bool(done)
        if runs >= options.runs:
            break
    seeds = f"seeds {options.seed} to {seed}"
    print(f"{runs:,} runs of {made:,} programs ({seeds}), with 1 and 2 threads: {faults} faults")
    assert not faults


def planted(_options):
    missed = [str(bug) for bug in bugs.BUGS if not bugs.is_caught(bug)]
    assert not missed, missed
    print(f"{len(bugs.BUGS)} planted bugs, all caught")


def _by_hypothesis(trials):
    """With the same ranges and the same judge as symcheck's search, and with no shrinking."""
    from hypothesis import HealthCheck, Phase, find, settings
    from hypothesis import strategies as st
    from hypothesis.errors import NoSuchExample

    inputs = trials.inputs

    def entries(name, kind):
        item, shape = leaf_of(kind)
        palette = inputs.palette(name, item)
        low, high = palette.span.low, palette.span.high
        number = st.floats(low, high) if palette.format else st.integers(int(low), int(high))
        count = math.prod(shape)
        # As `hypothesis.extra.numpy.arrays` does: a fill, and a few entries that differ.
        others = st.dictionaries(st.integers(0, count - 1), number)

        def tensor(fill, others):
            flat = torch.full((count,), float(fill), dtype=torch.float64)
            flat[list(others)] = torch.tensor(list(others.values()), dtype=torch.float64)
            return typed(palette.fitted(flat.reshape(shape)), item)

        return st.builds(tensor, number, others)

    @st.composite
    def drawn(draw):
        least = {name: inputs.shapes.least(name, 0) for name in trials.claim.sizes}
        sizes = {name: draw(st.integers(low, LARGEST_SIZE)) for name, low in least.items()}
        types = inputs.types(sizes)
        return Input(sizes, {name: draw(entries(name, types[name])) for name in inputs.names})

    quiet = settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    with trials.active():
        try:
            return find(
                drawn(), lambda x: trials.run(x, trials.forms[0]).status == "fails", settings=quiet
            )
        except NoSuchExample:
            return None


def beside_hypothesis(_options):
    claims = [lemmas.typed(c) for c in language.Loader().load(CASES).claims if c.kind == "refuted"]
    searches = {
        "symcheck": lambda trials: trials.find(time.process_time() + 10),
        "Hypothesis": _by_hypothesis,
    }
    found, seconds = {}, {}
    for name, search in searches.items():
        for claim in claims * REPEATS:
            trials, start = Trials(claim, "twin", [None]), time.process_time()
            found[name, claim] = search(trials) is not None
            spent = time.process_time() - start
            seconds[name, claim] = min(spent, seconds.get((name, claim), spent))
    shared = [claim for claim in claims if found["Hypothesis", claim]]
    for name in searches:
        refuted = sum(found[name, claim] for claim in claims)
        both, whole = (sum(seconds[name, claim] for claim in each) for each in (shared, claims))
        print(
            f"{name}: {refuted} of {len(claims)} in {whole:.2f} s; {both:.2f} s on those both find"
        )
    ours, theirs = (sum(seconds[name, claim] for claim in shared) for name in searches)
    print(f"on those, symcheck takes {ours / theirs:.1%} of the time")


def _by_gappa(text, x, y):
    rounded = re.sub(r"[0-9]+[.][0-9]+", lambda match: f"rnd({match[0]})", text)
    script = f"""
        @rnd = float<ieee_32, ne>;
        x = rnd(x_); y = rnd(y_);
        computed rnd= {rounded};
        exact = {text};
        {{ x in [{x[0]}, {x[1]}] /\\ y in [{y[0]}, {y[1]}] -> |computed - exact| in ? }}
    """
    done = subprocess.run(["gappa"], input=script, capture_output=True, text=True, check=True)
    digits, exponent = re.findall(r"in \[0, (\d+)(?:b(-?\d+))?", done.stderr + done.stdout)[-1]
    return math.ldexp(int(digits), int(exponent or 0))


def beside_gappa(_options):
    for text, x, y in SCALAR_CLAIMS:
        problem = harness.Problem(text, "float32", {"x": x, "y": y}, effort=Effort(True, True))
        ours, theirs = harness.check(problem, runs=4).bounds.error.absolute, _by_gappa(text, x, y)
        units = FORMATS["float32"].unit
        print(
            f"{text:40} {ours / units:8.2f} u, Gappa {theirs / units:8.2f} u: {ours / theirs:.2f}x"
        )


PARTS = {
    "half": half,
    "programs": generated,
    "bugs": planted,
    "gappa": beside_gappa,
    "hypothesis": beside_hypothesis,  # last, as it leaves a hook that reads the clock in traces
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", choices=[[], *PARTS])
    parser.add_argument("--runs", type=int, default=200_000)
    parser.add_argument("--each", type=int, default=80, help="runs within each set of ranges")
    parser.add_argument("--ranges", type=int, default=5, help="sets of ranges for each program")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--width", type=int, default=256, help="neighbours that share one bound")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # as PyTorch gives for the variance of one row
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
