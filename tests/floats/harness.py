"""Compares the bounds of an expression with eager runs of it."""

import math
import random
import re
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import torch

from symcheck import language
from symcheck.language import walk
from symcheck.language.formats import FORMATS
from symcheck.pytorch.declarations.preparation import prepared
from symcheck.pytorch.floating.cases import Bounding
from symcheck.pytorch.refuter.drawing import fills
from symcheck.pytorch.refuter.noise.shadows import Shadows
from symcheck.pytorch.standalone import calling
from symcheck.tensor.floats import analysis
from symcheck.tensor.floats.claims import lemmas
from symcheck.tensor.floats.claims.reading import Reading
from symcheck.tensor.floats.entries import Grid, leaf
from symcheck.tensor.floats.numbers import errors, spans
from symcheck.tensor.floats.program import Program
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
    assert finite(floating({function})(x, y, v, w, c, m))
"""
TWIN_ERROR = 1e-11  # of the run in float64 that stands for the exact value
TWIN_SHARE = 2.0**-26  # its error as a share of that in float32, where a result cancels
# Such a program does something else in float64, so each of its steps is copied instead.
NEEDS_SHADOWS = re.compile(r"half|float|rand|dropout|nan_to_num|rms_norm")
_FOLDER = tempfile.TemporaryDirectory()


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

    @property
    def hypothesis(self):
        sizes = [f"{self.least} <= {k} <= {most}" for k, most in zip("nd", self.most, strict=True)]
        ends = [f"(({a!r} <= {k}) & ({k} <= {b!r})).all()" for k, (a, b) in self.ranges.items()]
        return " and ".join([*sizes, *ends])


@lru_cache(maxsize=4)
def _loaded(text, dtype, gradient):
    """A claim with no hypotheses. Tracing is the slow part, so all its ranges share the traces."""
    folder = Path(tempfile.mkdtemp(dir=_FOLDER.name))
    *lines, result = (part.strip() for part in text.split(";"))
    body = "\n".join(f"    {line}" for line in lines)
    (folder / "losses.py").write_text(CODE.format(lines=body, result=result))
    params = ", ".join(f"{k}: {t.format(FORMATS[dtype].name)}" for k, t in PARAMS.items())
    function = 'grad(f, "x")' if gradient else "f"
    (folder / "spec.py").write_text(SPEC.format(params=params, function=function))
    (claim,) = language.Loader().load(folder / "spec.py").claims
    return claim, Bounding()


class Tally(NamedTuple):
    runs: int
    primitives: set
    bounds: errors.Bounds


def _bounds(problem):
    """Finite or not, and with the primitives that they are made of."""
    bare, bounding = _loaded(problem.text, problem.dtype, problem.gradient)
    claim = lemmas.typed(language.assuming(bare, problem.hypothesis))
    (call,), primitives = walk.traced(claim), set()

    def results(reading, nodes, recorded):
        found = reading.bounds(nodes, recorded)
        primitives.update(node.primitive for node in reading.program.values)
        return found

    with mock.patch.object(Reading, "results", results):
        site = lemmas.Site(call, claim.body.steps[:1])
        (bounds,) = bounding.bounds(claim, site, problem.effort).results
    return bounds, primitives, prepared(call)[1].function


def check(problem, runs, seed=0):
    """Raises `AssertionError` if a run leaves the bounds, and `Unproved` if there are none."""
    bounds, primitives, function = _bounds(problem)
    done = 0
    for values in islice(_inputs(problem, random.Random(seed), runs > 2 * fills.OPENINGS), runs):
        try:
            computed = _run(function, values, problem.dtype, problem.gradient).double()
        except (RuntimeError, ValueError, IndexError, ArithmeticError, AttributeError):
            continue  # as for `topk(2)` of one row, which the prover is left to rule out
        is_compared = bounds.exact != spans.ANYTHING and problem.dtype != "float64"
        fault = fault_in(
            bounds, computed, _exact(function, values, problem) if is_compared else None
        )
        assert not fault, f"{fault}\n{problem}\n{bounds}\n{tuple(computed.shape)}"
        done += 1
    return Tally(done, primitives, bounds)


def _inputs(problem, rng, has_openings):
    format = FORMATS[problem.dtype]
    palettes = {}
    for name in filter("xyvw".__contains__, sorted({"x", *re.findall(r"\w+", problem.text)})):
        low, high = (Fraction(repr(end)) for end in problem.ranges.get(name, (-1e308, 1e308)))
        span = spans.between(format.up(low), format.down(high))
        palettes[name] = fills.Palette(span, format, [], is_plain=False)
    if not all(palette.span.pieces for palette in palettes.values()):
        return
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    for number in count(0 if has_openings else fills.OPENINGS):
        n, d = (rng.choice([problem.least, k, rng.randint(problem.least, k)]) for k in problem.most)
        shapes = {"x": (n, d), "y": (n, d), "v": (d,), "w": (d, d)}
        values = dict.fromkeys(shapes, torch.zeros(()))
        for position, (name, palette) in enumerate(palettes.items()):
            values[name] = (
                palette.opening(number, position, shapes[name])
                if number < fills.OPENINGS
                else fills.drawn(palette, rng, shapes[name])
            )
        if "y" in palettes and rng.random() < 0.1:
            values["y"] = fills.related(palettes["y"], rng, values["x"])
        labels = torch.randint(rng.choice((1, d)) or 1, (n,), generator=generator)
        mask = torch.rand(n, d, generator=generator) < rng.choice((0, 0.1, 0.5, 0.5, 1))
        yield values | {"c": labels, "m": mask}


def _run(function, values, dtype, gradient):
    def passed(x):
        kind = getattr(torch, dtype) if x.is_floating_point() else x.dtype
        return x.to(kind, copy=True, memory_format=torch.contiguous_format)

    values = {name: passed(x) for name, x in values.items()}
    if not gradient:
        return function(**values)
    source = values["x"].requires_grad_()
    total = function(**values | {"x": source.clone()}).sum()
    if not total.requires_grad:
        return torch.zeros_like(source)
    return torch.autograd.grad(total, source, materialize_grads=True)[0]


def _exact(function, values, problem):
    if NEEDS_SHADOWS.search(problem.text):
        with Shadows() as shadows:
            result = _run(function, values, problem.dtype, problem.gradient)
        return None if shadows.doubt else shadows.of(result.detach())
    torch.set_default_dtype(torch.float64)
    try:
        return _run(function, values, "float64", problem.gradient)
    except RuntimeError:  # a cross entropy refuses the NaN of an overflow
        return None
    finally:
        torch.set_default_dtype(torch.float32)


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
    computed, exact = computed[exact.isfinite()], exact[exact.isfinite()].double()
    slack = TWIN_ERROR * (exact.abs() + min(bounds.exact.finite.size, 1e3)) + 1e-300
    slack += TWIN_SHARE * bounds.error.absolute if bounds.error.absolute < math.inf else 0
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
    claim = lemmas.typed(_loaded(spaced + text, dtype, False)[0])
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
