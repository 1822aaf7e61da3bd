"""Values as core expressions, so that a claim can be stated about particular ones."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from symcheck.exact import Abstract, Blocks, Inputs, Symbolic, Table, Tensor, Undecided, Value
from symcheck.exact.blocks import Runs
from symcheck.exact.values import Closure
from symcheck.language import core
from symcheck.refute.inputs.survey import mentions


def bindings(values: Inputs, user: core.Expr) -> tuple[core.Let, ...]:
    """Binds those of the values that `user` mentions."""
    used = mentions(user)
    return tuple(core.Let(name, literal(value)) for name, value in values.items() if name in used)


def literal(value: Value) -> core.Expr:
    """A `core.Var` inside the value stands for itself."""
    match value:
        case core.Var():
            return value
        case bool() | int() | Fraction():
            return core.Const(value)
        case Abstract():
            return core.Const(value.index)
        case Symbolic():
            return _irrational(value)
        case list():
            return core.ListOf(tuple(map(literal, value)))
        case tuple():
            return core.TupleOf(tuple(map(literal, value)))
        case Tensor():
            return _tensor(value)
        case Closure():
            return core.Block(bindings(value.captured, value.node), value.node)
    return _table(value)


def _irrational(number: Symbolic) -> core.Expr:
    if number.kind == "root":
        raise Undecided("the root of a polynomial cannot be written in a claim")
    if number.kind != "pow":
        return core.Prim(number.kind, tuple(map(literal, number.args)))
    base, exponent = literal(number.args[0]), number.args[1]
    if exponent.denominator > 2:
        scaled = core.Prim("mul", (core.Const(exponent), core.Prim("log", (base,))))
        return core.Prim("exp", (scaled,))
    if exponent.denominator == 2:
        base = core.Prim("sqrt", (base,))
    power = core.Prim("pow", (base, core.Const(abs(exponent.numerator))))
    return power if exponent > 0 else core.Prim("div", (core.Const(1), power))


def _tensor(tensor: Tensor) -> core.Expr:
    """Finds an entry by bisection, with runs of one entry merged."""
    indices = tuple(f"#axis{axis}" for axis in range(len(tensor.shape)))
    shape = tuple(map(core.Const, tensor.shape))
    if isinstance(tensor, Blocks):
        return core.Build(shape, indices, _runs(tensor.runs, indices))
    offset: core.Expr = core.Var(indices[0])
    for size, index in zip(tensor.shape[1:], indices[1:], strict=True):
        offset = core.Prim("add", (core.Prim("mul", (offset, core.Const(size))), core.Var(index)))
    entries = tensor.entries or [0]
    starts = [0, *[k + 1 for k, (a, b) in enumerate(pairwise(entries)) if a is not b]]

    def choice(runs: list[int]) -> core.Expr:
        if len(runs) == 1:
            return literal(entries[runs[0]])
        half = len(runs) // 2
        is_before = core.Prim("lt", (offset, core.Const(runs[half])))
        return core.If(is_before, choice(runs[:half]), choice(runs[half:]))

    return core.Build(shape, indices, choice(starts))


def _runs(runs: Runs, indices: tuple[str, ...]) -> core.Expr:
    stops, items = runs
    if len(items) == 1:
        return _runs(items[0], indices[1:]) if indices[1:] else literal(items[0])
    half = len(items) // 2
    is_before = core.Prim("lt", (core.Var(indices[0]), core.Const(stops[half - 1])))
    before, after = Runs(stops[:half], items[:half]), Runs(stops[half:], items[half:])
    return core.If(is_before, _runs(before, indices), _runs(after, indices))


def _table(table: Table) -> core.Expr:
    params = tuple(f"#argument{k}" for k in range(table.arity))
    given = core.TupleOf(tuple(map(core.Var, params)))
    body = literal(table.default)
    for args, result in reversed(list(zip(table.arguments, table.results, strict=True))):
        body = core.If(core.Prim("eq", (given, literal(args))), literal(result), body)
    return core.Lambda(params, body)
