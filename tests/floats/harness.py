"""Compares the bounds of an expression with eager runs of it."""

import math
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import torch

from symcheck import language
from symcheck.language import walk
from symcheck.language.formats import FORMATS
from symcheck.pytorch.floating.cases import Bounding
from symcheck.pytorch.preparation import prepared
from symcheck.pytorch.refuter import fills
from symcheck.pytorch.refuter.inputs import Inputs
from symcheck.pytorch.refuter.shadows import Shadows
from symcheck.pytorch.replay import calling
from symcheck.tensor.floats import analysis, errors, lemmas, spans
from symcheck.tensor.floats.entries import leaf
from symcheck.tensor.floats.premises import Grid
from symcheck.tensor.floats.program import Program
from symcheck.tensor.floats.reading import Reading
from symcheck.tensor.symbolic.cases import Case
from symcheck.tensor.symbolic.terms import index, size

PARAMS = {
    "x": "Tensor[{}, n, d]",
    "y": "Tensor[{}, n, d]",
    "v": "Tensor[{}, d]",
    "w": "Tensor[{}, d, d]",
    "c": "Tensor[Fin[d], n]",
    "m": "Tensor[bool, n, d]",
}
CODE = """\
import math
import torch
import torch.nn.functional as F
def f(x, y, v, w, c, m):
    n, d = x.shape
{lines}
    return ({result}).expand(n, d)
"""
SPEC = """\
from symcheck import *
n, d = sizes("n d")
@traced("losses:f")
def f({params}) -> Tensor[Real, n, d]: ...
@theorem
def claim({params}):
    assume({hypotheses})
    assert finite(floating({function})(x, y, v, w, c, m))
"""
ALL_SHADOWED = 80  # runs; after these, every fourth is compared with its exact value too
TWIN_ERROR = 1e-11  # of the run in float64 that stands for the exact value


@dataclass
class Problem:
    """`text` is statements and then an expression, joined by `;`, in the names of `PARAMS`."""

    text: str
    dtype: str
    ranges: dict
    most: tuple = (4, 40)
    least: int = 2
    gradient: bool = False
    effort: analysis.Effort = analysis.ERRORS

    def claim(self):
        folder = Path(tempfile.mkdtemp(dir=_FOLDER.name))
        *lines, result = (part.strip() for part in self.text.split(";"))
        body = "\n".join(f"    {line}" for line in lines)
        (folder / "losses.py").write_text(CODE.format(lines=body, result=result))
        params = ", ".join(f"{k}: {t.format(FORMATS[self.dtype].name)}" for k, t in PARAMS.items())
        bounds = [f"(({a!r} <= {k}) & ({k} <= {b!r})).all()" for k, (a, b) in self.ranges.items()]
        sizes = [
            f"{self.least} <= {name} <= {most}" for name, most in zip("nd", self.most, strict=True)
        ]
        hypotheses = ", ".join([*sizes, *bounds])
        function = 'grad(f, "x")' if self.gradient else "f"
        (folder / "spec.py").write_text(
            SPEC.format(params=params, hypotheses=hypotheses, function=function)
        )
        (claim,) = language.Loader().load(folder / "spec.py").claims
        return lemmas.typed(claim)


_FOLDER = tempfile.TemporaryDirectory()


class Tally(NamedTuple):
    runs: int
    primitives: set
    bounds: object = None


def _whatever_they_are(reading, nodes, _recorded):
    with reading._modelling():
        found = [reading.program.value(node).bounds for node in nodes]
    _primitives.update(node.primitive for node in reading.program.values)
    return [each if reading.is_faithful else each._replace(error=errors.UNKNOWN) for each in found]


_primitives = set()


def check(problem, runs, seed=0):
    """Raises `AssertionError` if a run leaves the bounds, and `Unproved` if there are none."""
    claim, rng = problem.claim(), random.Random(seed)
    (call,) = walk.traced(claim)
    stated = tuple(
        claim.body.steps[: 1 + max(map(claim.body.steps.index, language.hypotheses(claim)))]
    )
    _primitives.clear()
    with mock.patch.object(Reading, "results", _whatever_they_are):
        (bounds,) = Bounding().bounds(claim, lemmas.Site(call, stated), problem.effort).results
    inputs = Inputs(claim, [], spans.NUMBERS, is_plain=False)
    signature, target = prepared(call)
    done = 0
    for number in range(runs):
        sizes = {
            k: rng.choice([problem.least, most, rng.randint(2, most)])
            for k, most in zip("nd", problem.most)
        }
        is_opening = number < fills.OPENINGS and runs > 2 * fills.OPENINGS
        values = (
            inputs.opening(sizes, number, rng).values
            if is_opening
            else inputs.drawn(sizes, rng, {})
        )
        compared = bounds if number < ALL_SHADOWED or number % 4 == 0 else _range_of(bounds)
        done += _compare(compared, target.function, signature.plan, sizes, values, problem)
    return Tally(done, set(_primitives), bounds)


def _range_of(bounds):
    return bounds._replace(exact=spans.ANYTHING)


def _compare(bounds, function, plan, sizes, values, problem):
    try:
        computed = calling.invoke(function, plan, sizes, values).detach().double()
    except (RuntimeError, ValueError, IndexError):
        assert 1 in sizes.values()  # as for `topk(2)`, which a claim must rule out
        return False
    exact = None
    if bounds.exact != spans.ANYTHING and plan.dtype != "float64":
        with Shadows() as shadows:
            result = calling.invoke(function, plan, sizes, values)
        exact = None if shadows.doubt else shadows.of(result.detach())
    fault = fault_in(bounds, computed, exact)
    assert not fault, f"{fault}\n{problem}\n{bounds}\n{sizes}"
    return True


def _inside(span, numbers, slack=0):
    inside = numbers.isnan() & span.nan
    for low, high in span.pieces:
        inside |= (low - slack <= numbers) & (numbers <= high + slack)
    return inside


def fault_in(bounds, computed, exact):
    if not (inside := _inside(bounds.value, computed)).all():
        return f"it computes {computed[~inside][0].item()!r}"
    if exact is None:
        return ""
    computed, exact = computed[exact.isfinite()], exact[exact.isfinite()]
    slack = TWIN_ERROR * (exact.abs() + min(bounds.exact.finite.size, 1e3)) + 1e-300
    if not (inside := _inside(bounds.exact, exact, slack)).all():
        return f"its exact value is {exact[~inside][0].item()!r}"
    absolute, relative, floor = bounds.error
    most = (floor + relative * exact.abs()).nan_to_num(math.inf, math.inf).clamp(max=absolute)
    near = (computed - exact).abs() <= most + slack
    if bounds.error.is_known and not near.all():
        return f"it computes {computed[~near][0].item()!r} for {exact[~near][0].item()!r}"
    return ""


def check_every_value(text, dtype, width, is_spaced=False):
    """A function of x, on each run of `width` neighbours among the numbers of a half type."""
    # Entries that lie apart are computed one by one, by other code than a vector's.
    spaced = "x = torch.stack([x, x], -1)[..., 0]; " * is_spaced
    claim = Problem(spaced + text, dtype, {}).claim()
    (call,) = walk.traced(claim)
    signature, target = prepared(call)
    case = Case({"n": size("n", 2), "d": size("d", 2)}, {})
    (node,) = Bounding().traced(signature, target, case)[0].results
    numbers = torch.arange(2**16).to(torch.int16).view(getattr(torch, dtype)).reshape(-1, width)
    values = dict.fromkeys(PARAMS, numbers[0, 0]) | {"x": numbers}
    computed = calling.invoke(target.function, signature.plan, {}, values).double()
    with Shadows() as shadows:
        result = calling.invoke(target.function, signature.plan, {}, values)
    for row, exact, found in zip(numbers.double(), shadows.of(result), computed, strict=True):
        plain = row[row.isfinite()]
        given = spans.joined(map(spans.point, set(row[~row.isfinite()].tolist())))
        given |= spans.between(plain.min().item(), plain.max().item()) if len(plain) else given
        axes = index(0, case.sizes["n"]), index(1, case.sizes["d"])
        x = Grid(axes, leaf("input", ("x", errors.exactly(given)), axes, FORMATS[dtype]))
        bounds = (
            Program(analysis.Analysis(analysis.ERRORS), case, {"x": x}, "cpu").value(node).bounds
        )
        fault = fault_in(bounds, found, None if shadows.doubt else exact)
        assert not fault, f"{text} in {dtype}, on {given}: {fault}\n{bounds}"
    return numbers.numel()
