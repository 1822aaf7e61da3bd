"""Binders and substitution. Callers see only closed terms: a binder is opened at a term and
closed over a free variable, and de Bruijn indices stay in this file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from . import build as b
from . import curves
from .term import BINDERS, RANGED, Sign, Sort, Symbol, Term, memo, node

UNROLL = 2  # a literal range up to this is written out at once
MAX_UNROLLED = 2_000_000  # terms


class Function(NamedTuple):
    """The function that maps the variables in `params` to `body`."""

    params: tuple[Term, ...]
    body: Term

    def __call__(self, *args: Term) -> Term:
        if any(param.op != "app" or param.args for param in self.params):
            raise TypeError("a parameter must be a variable")
        return substitute(self.body, dict(zip(self.params, args, strict=True)))


Body = Callable[[Term], Term] | Function

_PLAIN: dict[str, Callable[..., Term]] = {
    "inv": b.inv,
    "sqrt": b.sqrt,
    "exp": b.exp,
    "log": b.log,
    **curves.FUNCTIONS,
    "abs": b.absolute,
    "max": b.maximum,
    "min": b.minimum,
    "pow": b.power,
    "floordiv": b.floordiv,
    "ite": b.ite,
    "not": b.not_,
    "and": b.and_,
    "le": lambda gap: b.le(gap, b.ZERO),
    "eq": lambda gap: b.equal(gap, b.ZERO),
}


def _small(number: object) -> bool:
    return type(number) is int and 0 <= number < 100_000


def make(op: str, data: Any, args: Sequence[Term]) -> Term:
    """The term with this operation and data, through the constructors."""
    if op in _PLAIN:
        return _PLAIN[op](*args)
    if op in RANGED:
        return _ranged(op, *args)
    match op, data:
        case "true", None:
            return b.TRUE
        case "const", int() | Fraction():
            return b.const(Fraction(data))
        case "add", (constant, coefficients):
            return b.linear(zip(args, coefficients, strict=True), constant)
        case "mul", tuple(exponents) if all(map(_small, exponents)):
            return b.product(zip(args, exponents, strict=True))
        case "app", Symbol() as symbol:
            return b.app(symbol, args)
        case "bound", (index, Sort() as sort, tuple(params)) if _small(index):
            return _bound(index, Symbol("", sort, params), args)
        case "every", (Sort() as sort, tuple(params)):
            return _every(Symbol("", sort, params), *args)
        case "predicate", (Sort(), tuple()) if [arg.sort for arg in args] == [Sort.BOOL]:
            return node(op, data, tuple(args), Sort.BOOL)
        case "choice", (sort, params) if args[0].op == "predicate" and args[0].data == data:
            return b.applied(op, data, (args[0],), Symbol("", sort, params), args[1:])
    raise TypeError(f"no such term: {op}")


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    return term if tuple(args) == term.args else make(term.op, term.data, args)


def _bound(index: int, like: Symbol, args: Sequence[Term]) -> Term:
    return b.applied("bound", (index, like.sort, like.params), (), like, args)


def _walk(term: Term, depth: int, visit: Callable[[Term, int], Term]) -> list[Term]:
    """Visit the arguments; a binder's body lies one deeper."""
    if term.op in BINDERS:
        return [*[visit(arg, depth) for arg in term.args[:-1]], visit(term.args[-1], depth + 1)]
    return [visit(arg, depth) for arg in term.args]


def _reindex(root: Term, change: Callable[[Term, list[Term], int], Term]) -> Term:
    """Replace each loose bound variable by `change(variable, arguments, depth)`."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(term: Term, depth: int) -> Term:
        if not term.loose >> depth:
            return term
        result = done.get((term, depth))
        if result is None:
            args = _walk(term, depth, visit)
            loose = term.op == "bound" and term.data[0] >= depth
            result = done[term, depth] = change(term, args, depth) if loose else rebuild(term, args)
        return result

    return visit(root, 0)


def _moved(term: Term, args: Sequence[Term], by: int) -> Term:
    index, sort, params = term.data
    return _bound(index + by, Symbol("", sort, params), args)


def _shift(term: Term, by: int) -> Term:
    if not by or not term.loose:
        return term
    return _reindex(term, lambda variable, args, _: _moved(variable, args, by))


def _instantiate(body: Term, value: Callable[..., Term] | Function) -> Term:
    """Put a closed function in place of index 0."""

    def change(term: Term, args: list[Term], depth: int) -> Term:
        return value(*args) if term.data[0] == depth else _moved(term, args, -1)

    return _reindex(body, change)


def substitute(root: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace closed terms, each of which has a free symbol, all at once."""
    symbols = frozenset().union(*[old.free for old in changes])
    done: dict[tuple[Term, int], Term] = {}

    def visit(term: Term, depth: int) -> Term:
        if symbols.isdisjoint(term.free):
            return term
        if term in changes:
            return _shift(changes[term], depth)
        result = done.get((term, depth))
        if result is None:
            result = done[term, depth] = rebuild(term, _walk(term, depth, visit))
        return result

    return visit(root, 0)


def filled(pattern: Term, values: Mapping[Symbol, Function | Callable[..., Term]]) -> Term:
    """The pattern with functions in place of its symbols."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term.free.isdisjoint(values):
            return term
        if term not in done:
            args = [visit(arg) for arg in term.args]
            is_known = term.op == "app" and term.data in values
            done[term] = values[term.data](*args) if is_known else rebuild(term, args)
        return done[term]

    return visit(pattern)


def _abstract(root: Term, symbol: Symbol) -> Term:
    done: dict[tuple[Term, int], Term] = {}

    def visit(term: Term, depth: int) -> Term:
        if symbol not in term.free:
            return term
        result = done.get((term, depth))
        if result is None:
            args = _walk(term, depth, visit)
            hit = term.op == "app" and term.data == symbol
            result = done[term, depth] = _bound(depth, symbol, args) if hit else rebuild(term, args)
        return result

    return visit(root, 0)


def written_out(op: str, items: Sequence[Term]) -> Term:
    """What a binder other than `pack` means on a known number of items."""
    if op == "top":
        return reduce(b.maximum, items) if items else b.ZERO
    if op == "first":
        result = b.const(len(items))
        for position in reversed(range(len(items))):
            result = b.ite(items[position], b.const(position), result)
        return result
    return {"sum": b.add, "prod": b.mul, "all": b.and_}[op](*items)


def _ranged(op: str, count: Term, body: Term) -> Term:
    if (body.sort is Sort.BOOL) != (op in ("all", "first")):
        raise TypeError(f"the wrong sort under {op}")
    b.integral(count)
    if op == "pack":
        return node(op, None, (count, body), Sort.REAL)
    if count.op == "const" and count.data <= UNROLL:
        return written_out(op, [_at(body, b.const(i)) for i in range(count.data)])
    if not body.loose & 1:
        item, size = _shift(body, -1), b.maximum(count, b.ZERO)
        match op:
            case "sum":
                return b.mul(size, item)
            case "prod":
                return b.power(item, count)
            case "all":
                return b.or_(b.le(count, b.ZERO), item)
            case "top":
                return b.ite(b.le(count, b.ZERO), b.ZERO, item)
        return b.ite(item, b.ZERO, size)
    if op == "first":
        return node(op, None, (count, body), Sort.INT, Sign.NONNEGATIVE)
    filled = op == "prod" or count.sign is Sign.POSITIVE
    sign = body.sign if filled else min(body.sign, Sign.NONNEGATIVE)
    return node(op, None, (count, body), body.sort, sign)


def _every(like: Symbol, body: Term) -> Term:
    b.check_signature(like)
    if body.sort is not Sort.BOOL:
        raise TypeError("a number under a quantifier")
    if not body.loose & 1:
        return _shift(body, -1)
    return node("every", (like.sort, like.params), (body,), Sort.BOOL)


def _at(body: Term, index: Term) -> Term:
    return _instantiate(body, lambda: index)


_opened = memo()
_building: list[Term] = []


def at(binder: Term, index: Term) -> Term:
    """The body of a ranged binder at an index. It means nothing at a negative one."""
    key = (binder.args[1], index)
    result: Term | None = _opened.get(key)
    if result is None:
        result = _opened[key] = _at(binder.args[1], b.integral(index))
    return result


def bind(op: str, count: Term, index: Term, body: Term) -> Term:
    """The binder `op` over the natural variable `index`, below `count`."""
    if index.op != "app" or index.args or index.sort is not Sort.NAT:
        raise TypeError("an index must be a natural variable")
    return _ranged(op, count, _abstract(body, index.data))


def over(op: str, count: Term, body: Body) -> Term:
    """The binder `op` of a Python function, on an index that no other term can mention."""
    index = b.variable(f"%over {len(_building)}")
    _building.append(index)
    try:
        return bind(op, count, index, body(index))
    finally:
        _building.pop()


def nest(op: str, ranges: Sequence[tuple[Term, Term]], body: Term) -> Term:
    """Nested binders, given each one's count and index, the outermost first."""
    for count, index in reversed(ranges):
        body = bind(op, count, index, body)
    return body


def index_variable(level: int) -> Term:
    """The variable that stands for an index while a proof looks inside a binder."""
    return b.variable(f"i{level}")


def every(symbol: Symbol, body: Term) -> Term:
    return _every(symbol, _abstract(body, symbol))


def instance(quantified: Term, value: Function) -> Term:
    """The body of an `every` at a function of its signature."""
    sort, params = quantified.data
    if (value.body.sort is Sort.BOOL) != (sort is Sort.BOOL) or value.body.sort > sort:
        raise TypeError("the value is outside the quantifier's sort")
    for param, expected in zip(value.params, params, strict=True):
        if param.sort < expected:
            raise TypeError("the function is not defined on all of the quantifier's arguments")
    return _instantiate(quantified.args[0], value)


def counterinstance(quantified: Term) -> Term:
    """The body of an `every` at its `choice`: if that holds, so does the quantified formula."""
    head = make("predicate", quantified.data, quantified.args)
    return _instantiate(quantified.args[0], lambda *args: make("choice", head.data, (head, *args)))


_scoped = memo()


def well_scoped(term: Term, binders: tuple[tuple[Sort, tuple[Sort, ...]], ...] = ()) -> bool:
    """Whether each bound variable has a binder, and that binder's signature."""
    key = (term, binders[: term.loose.bit_length()])
    if key not in _scoped:
        inner = [binders] * len(term.args)
        if term.op in BINDERS:
            inner[-1] = (term.data or (Sort.NAT, ()), *binders)
        own = term.op != "bound" or binders[term.data[0] : term.data[0] + 1] == (term.data[1:],)
        _scoped[key] = own and all(map(well_scoped, term.args, inner))
    return bool(_scoped[key])


def unroll(root: Term) -> Term:
    """Write out every binder whose range is a literal."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term not in done:
            if term.op in RANGED - {"pack"} and (count := visit(term.args[0])).op == "const":
                if len(done) + count.data > MAX_UNROLLED:
                    raise b.TooLarge("a range is too long to write out")
                items = [visit(at(term, b.const(i))) for i in range(count.data)]
                done[term] = written_out(term.op, items)
            else:
                done[term] = rebuild(term, [visit(arg) for arg in term.args])
        return done[term]

    return visit(root)
