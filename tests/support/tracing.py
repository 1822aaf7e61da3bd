"""Traces a function whose parameters are named as in TYPES, and compares it with eager runs."""

import importlib.util
import inspect
import math
import random
import sys
from fractions import Fraction

import torch

from symcheck import exact
from symcheck.language import core
from symcheck.pytorch.declarations.signature import Signature
from symcheck.pytorch.models.model import emitted, explored
from symcheck.pytorch.standalone import calling
from symcheck.pytorch.target import Target, workspace_of
from symcheck.tensor.outcomes import Uncovered, leaves
from symcheck.tensor.symbolic.terms import size

N, D, REAL = core.Var("n"), core.Var("d"), core.ScalarType("Real")
TYPES = {
    **dict.fromkeys("xy", core.TensorType(REAL, (N, D))),
    **dict.fromkeys("rs", core.TensorType(REAL, (N,))),
    "c": core.TensorType(core.FinType(D), (N,)),
    "m": core.TensorType(core.ScalarType("bool"), (N,)),
}
REACH = {"n": size("n", 0), "d": size("d", 1)}
QUARTERS = [Fraction(k, 4) for k in (-6, -4, -3, -1, 0, 1, 2, 3, 4, 5, 7)]


def functions_in(file):
    """The public ones, by name."""
    spec = importlib.util.spec_from_file_location(f"traced_{file.stem}", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    functions = inspect.getmembers(module, inspect.isfunction)
    return {n: f for n, f in functions if f.__module__ == spec.name and not n.startswith("_")}


def summarised(function):
    """One number, in which each entry of the result has a weight of its own."""

    def summary(*args):
        result = function(*args)
        if not isinstance(result, torch.Tensor):
            return result * 1.0
        for axis, length in enumerate(result.shape):
            weights = torch.arange(length) * (axis + 1) + 1
            result = (result.movedim(axis, -1) * weights).movedim(-1, axis)
        return result.sum() * 1.0

    return summary


class Traced:
    """The model is not checked against real runs, as the product's is: that is the test's job."""

    def __init__(self, function, gradient, ranks=0):
        self.ranks, self.names = ranks, list(inspect.signature(function).parameters)
        self.function, self.gradient = summarised(function), gradient
        place = core.Place(__file__, 1, 1, "")
        params = tuple(core.Param(name, TYPES[name]) for name in self.names)
        parts = [core.Part("leaf", name) for name in self.names]
        arguments = tuple(core.Argument(part, part.name) for part in parts)
        gives, args = params[0].type if gradient else REAL, (N, D, *map(core.Var, self.names))
        call = core.Traced("f", "m:f", (), ("n", "d"), params, REAL, gives, args, place, arguments)
        readings = (core.Reading("grad", parts[0]),) * gradient
        call.wrappers = core.Wrappers(readings, ranks=ranks)
        call.ranked = tuple(self.names) if ranks else ()
        target = Target("f", self.function, workspace_of(place))
        signature = Signature.of(call, target)
        self.tree = explored(signature, target, REACH).tree
        model = emitted(signature, self.tree, REACH)
        self.plan, self.definition, self.unknowns = signature.plan, model.definition, model.unknowns
        self.gaps = [end.origin.reason for end in leaves(self.tree) if isinstance(end, Uncovered)]

    def tensors(self, args):
        return [_tensor(name, value) for name, value in zip(self.names, args)]

    def eager(self, args):
        try:
            result = calling.invoke(
                self.function, self.plan, {}, dict(zip(self.names, self.tensors(args)))
            )
        except Exception:
            return None
        entries = torch.as_tensor(result, dtype=torch.float64).flatten().tolist()
        return entries if all(map(math.isfinite, entries)) else None

    def modelled(self, n, d, args):
        """None where it is undefined, and "unknown" where it is not modelled."""
        arbitrary = [lambda *_position: 7] * len(self.unknowns)  # as `reduce` leaves behind
        inputs = dict(zip(self.definition.params, (n, d, *args, *arbitrary), strict=True))
        try:
            value = exact.evaluate(self.definition.body, inputs)
        except exact.Undefined:
            return None
        except exact.Stop:
            return "unknown"
        return list(map(float, value.entries if isinstance(value, exact.Tensor) else [value]))

    def runs(self, lengths=range(9)):
        """For each input: its sizes, the model's entries, and eager PyTorch's."""
        generator = random.Random(0)
        for n in lengths:
            for d in (1, 3) if {"x", "c"} & set(self.names) else (1, 1):
                args = [_drawn(name, self.ranks, n, d, generator) for name in self.names]
                yield (n, d, args), self.modelled(n, d, args), self.eager(args)


def agree(got, expected):
    if got is None or expected is None or got == "unknown":
        return got == expected
    pairs = zip(got, expected, strict=True)
    return all(math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6) for a, b in pairs)


def _drawn(name, ranks, n, d, generator):
    shape = (ranks,) * bool(ranks) + ((n, d) if name in "xy" else (n,))
    options = {"c": range(d), "m": (False, True)}.get(name, QUARTERS)
    return exact.Tensor(shape, [generator.choice(options) for _ in range(math.prod(shape))])


def _tensor(name, value):
    dtype = {"c": torch.int64, "m": torch.bool}.get(name, torch.float64)
    entries = [float(x) if dtype.is_floating_point else x for x in value.entries]
    return torch.tensor(entries, dtype=dtype).reshape(value.shape)
