"""Compares the models of a random program with eager runs, in each form.

Whatever form the code is really called in, one of the models that a claim is checked on must give
what it gives. The tracer's own comparison with eager runs is off, as it would hide faults.
"""

import contextlib
import inspect
import math
import re
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from symcheck import exact, language, pytorch
from symcheck.language import walk
from symcheck.pytorch.comparing.agreement import Agreement
from symcheck.pytorch.declarations.preparation import prepared
from symcheck.pytorch.models import resolution
from symcheck.pytorch.standalone.failures import is_over_type
from symcheck.tensor.symbolic.cases import MAY_RAISE
from tests.pytorch import programs

DTYPES = ("float64", "float32", "bfloat16", "float16")
TYPES = {"x": "Tensor[Real, n, d]", "y": "Tensor[Real, n, d]", "m": "Tensor[bool, n, d]"}
TYPES |= {"t": "Real", "k": "int", "flag": "bool"}
VALUES = {"m": (False, True), "flag": (False, True), "k": (-2, -1, 0, 1, 3)}
REALS = tuple(Fraction(k, 2) for k in (-4, -2, -1, 0, 0, 1, 2, 2, 6))
AS_INTS = (-1, 0, 3)  # the other whole reals are passed as floats
SIZES = (0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 10)
LARGEST_SIZE = 20
NO_GRAD_EVERY = 6  # one run in so many is under `no_grad`
SPEC = """\
from symcheck import Real, Tensor, finite, grad, sizes, theorem, traced
n, d = sizes("n d")
@traced("code_under_test:f")
def f({params}) -> Real: ...
@theorem
def of_the_value({params}):
    assert finite(2 * {callee}({names}))
@theorem
def of_its_faults_alone({params}):
    assert finite({callee}({names}))
"""


class Difference(AssertionError):
    pass


class Rounding(TorchDispatchMode):
    """Notes whether a result in a type of fewer than 64 bits is not exact, or has so many digits
    that it may not be. What follows, such as a comparison, may then differ by any amount."""

    def __init__(self, dtype):
        super().__init__()
        self.dtype, self.is_suspected = dtype, False

    @classmethod
    def _should_skip_dynamo(cls):
        return False

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        wide = list(map(_widened, args))  # before a write
        wide_keywords = {name: _widened(value) for name, value in (kwargs or {}).items()}
        result = op(*args, **(kwargs or {}))
        is_narrow = isinstance(result, torch.Tensor) and result.dtype in _SPARE_DIGITS
        is_meant = is_narrow and self.dtype.itemsize > 2 >= result.itemsize  # the code's own cast
        if (
            is_narrow
            and not is_meant
            and not _UNROUNDED.search(op.__name__)
            and not result._is_zerotensor()
        ):
            digits = result.double().nan_to_num(0, 0, 0).frexp().mantissa
            if not op.is_view and torch.Tag.inplace_view not in op.tags:
                with contextlib.suppress(RuntimeError):  # `1024 + 0.25` has few digits in float16
                    exactly = op(*wide, **wide_keywords)
                    self.is_suspected |= not exactly.double().allclose(result.double(), 0, 0, True)
            self.is_suspected |= bool((digits * 2 ** _SPARE_DIGITS[result.dtype] % 1).any())
        return result


def _widened(value):
    return value.double() if getattr(value, "dtype", None) in _SPARE_DIGITS else value


_UNROUNDED = re.compile("empty|nan_to_num")
_SPARE_DIGITS = {torch.bfloat16: 4, torch.float16: 5, torch.float32: 16}


def compare(seed, count, only=None):
    """Counts the comparisons of one program by their outcomes. A difference is raised."""
    random = Random(seed)
    text, is_gradient = programs.source(random, only), random.random() < 0.3
    with tempfile.TemporaryDirectory() as folder:
        function, models, quiet = _models(Path(folder), text, is_gradient)
    names = list(inspect.signature(function).parameters)
    outcomes = Counter()
    for run in range(count):
        shape = [random.choice(SIZES) for _ in "nd"]
        if random.random() < 0.15:
            shape[random.randrange(2)] = random.randint(7, LARGEST_SIZE)
        args = {name: _drawn(random, name, shape) for name in names}
        dtype = random.choice(DTYPES)
        plain, recording = ({name for name in names if random.random() < p} for p in (0.5, 0.3))
        with torch.set_grad_enabled(is_gradient or run % NO_GRAD_EVERY != 1):
            real = _eager(function, args, dtype, plain, recording, is_gradient)
        modelled = [_evaluated(model, shape, args) for model in models]
        outcome = _outcome(real, modelled)
        if outcome in ("equal", "undefined"):
            modelled = [_faults(_evaluated(model, shape, args)) for model in quiet]
            outcome = _outcome(_faults(real), modelled) and outcome
        if outcome is None:
            raise Difference(
                f"seed {seed}, gradient {is_gradient}\n{text}{dtype}, plain {plain}, recording "
                f"{recording}, at {shape}: {args}\nPyTorch gives {real}, and the models {modelled}"
            )
        outcomes[outcome] += 1
    return outcomes


def _models(folder, text, is_gradient):
    names = text[len("def f(") : text.index(")")].split(", ")
    params = ", ".join(f"{name}: {TYPES[name]}" for name in names)
    callee = 'grad(f, "x")' if is_gradient else "f"
    spec = SPEC.format(params=params, names=", ".join(names), callee=callee)
    (folder / "code_under_test.py").write_text(programs.module(text))
    (folder / "spec.py").write_text(spec)
    groups = []
    with mock.patch.object(Agreement, "disagreement", return_value=None):
        for claim in language.Loader().load(folder / "spec.py").claims:
            calls = [walk.traced(each.claim)[0] for each in pytorch.forms(claim, DTYPES).variants]
            models = (resolution._models([call]).values() for call in calls)
            groups.append([model.definition for (model,) in models])
    target = prepared(calls[0])[1]
    target.workspace.models.clear()
    return target.function, *groups


def _faults(result):
    """All that `finite` asks of it."""
    return result if isinstance(result, str) else []


def _drawn(random, name, shape):
    options = VALUES.get(name, REALS)
    if name not in "xym":
        return random.choice(options)
    return exact.Tensor(tuple(shape), [random.choice(options) for _ in range(math.prod(shape))])


def _eager(function, args, dtype, plain, recording, is_gradient):
    """The entries of the result, "undefined", "left out" or "rounded"."""
    given, source = {}, None
    for name, value in args.items():
        kind = {"m": torch.bool, "flag": torch.bool, "k": torch.int64}.get(name)
        entries = list(map(float, getattr(value, "entries", [value])))
        tensor = torch.tensor(entries).to(kind or getattr(torch, dtype))
        tensor = tensor.reshape(getattr(value, "shape", ())).clone()
        if name in plain and not tensor.dim():
            tensor = int(value) if name == "t" and value in AS_INTS else tensor.item()
        elif not kind and (name in recording or (is_gradient and name == "x")):
            source = tensor if name == "x" else source
            tensor = tensor.requires_grad_().clone()
        given[name] = tensor
    with Rounding(getattr(torch, dtype)) as rounding:
        try:
            result = function(**given)
            if is_gradient and result.requires_grad:
                (result,) = torch.autograd.grad(result, source, materialize_grads=True)
            elif is_gradient:
                result = torch.zeros_like(source)
        except Exception as error:
            return "left out" if is_over_type(error) else "undefined"
    if rounding.is_suspected:
        return "rounded"
    return result.double().flatten().tolist() if result.isfinite().all() else "undefined"


def _evaluated(model, shape, args):
    try:
        value = exact.evaluate(model.body, dict(zip(model.params, (*shape, *args.values()))))
    except exact.Undefined as error:
        if "dtype" in error.message:
            return "refused"
        return "not modelled" if MAY_RAISE in error.message else "undefined"
    except exact.Undecided:
        return "not modelled"
    return list(map(float, value.entries if isinstance(value, exact.Tensor) else [value]))


def _outcome(real, modelled):
    """None for a difference."""
    if "refused" in modelled and not isinstance(real, str):
        return None  # a form that raises over a type counts only where no other runs
    if real in ("left out", "rounded"):
        return real
    if any(_is_close(real, each) for each in modelled):
        return "undefined" if real == "undefined" else "equal"
    return "not modelled" if "not modelled" in modelled else None


def _is_close(real, modelled):
    if isinstance(real, str) or isinstance(modelled, str):
        return real == modelled
    pairs = zip(real, modelled, strict=True)
    return all(math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-7) for a, b in pairs)
