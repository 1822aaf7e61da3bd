"""An unknown value of a type: its symbols, and the facts that the type gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count

from ..language import core
from . import build as b
from . import values as v
from .binders import bind
from .term import Sort, Symbol, Term

SORTS = {"Real": Sort.REAL, "int": Sort.INT, "Nat": Sort.NAT, "bool": Sort.BOOL}
Maker = Callable[[tuple[Term, ...]], tuple[v.TermValue, Term]]


def member(kind: core.AbstractType, term: Term) -> Term:
    """Abstract values are reals, and an abstract type is an unknown set of them."""
    return b.app(Symbol(f"in {kind.key}", Sort.BOOL, (Sort.REAL,)), [term])


def _sorts(kind: core.Type) -> tuple[Sort, ...]:
    """The sorts of `_encode`'s terms."""
    match kind:
        case core.TupleType(items):
            return tuple(sort for item in items for sort in _sorts(item))
        case core.ListType(item) | core.TensorType(item):
            return (Sort.REAL,) * len(_sorts(item)) + (Sort.INT,) * isinstance(kind, core.ListType)
        case core.ScalarType("Real") | core.AbstractType():
            return (Sort.REAL,)
    return (Sort.INT,)


def _encode(kind: core.Type, value: v.TermValue) -> list[Term]:
    """A function's argument as numbers, one to one."""
    if value is v.NOTHING:
        return [b.ZERO for _ in _sorts(kind)]
    if isinstance(kind, core.TupleType) and isinstance(value, v.Record):
        pairs = zip(kind.items, value.items, strict=True)
        return [term for item, field in pairs for term in _encode(item, field)]
    if isinstance(kind, core.TensorType) and isinstance(value, v.Grid):
        packed = v.number(value.entry)
        for size, index in reversed(list(zip(value.shape, value.indices, strict=True))):
            packed = bind("pack", size, index, packed)
        return [packed]
    if isinstance(kind, core.ListType):
        index, size = v.fresh(), v.length(value)
        columns = _encode(kind.item, v.item_at(value, index))
        return [*[bind("pack", size, index, column) for column in columns], size]
    return [v.number(value)]


class Inputs:
    """Makes unknown values. Symbols are numbered, so that a renaming changes no term."""

    def __init__(self, tell: Callable[[Term], None], quantified: frozenset[str]) -> None:
        self.labels: dict[Symbol, str] = {}
        self.extents: dict[Symbol, tuple[Term | None, ...]] = {}  # the range of each argument
        self._numbers = count()
        self._tell = tell  # receives the facts about a function's result, at each call
        self._quantified = quantified  # the abstract types whose members matter

    def symbol(self, label: str, sort: Sort, params: tuple[Sort, ...] = ()) -> Symbol:
        symbol = Symbol(f"x{next(self._numbers)}", sort, params)
        self.labels[symbol] = label
        return symbol

    def make(
        self, kind: core.Type, label: str, size: Callable[[core.Expr], Term], *, bound: bool = False
    ) -> tuple[v.TermValue, Term]:
        """A value and what is known of it. `bound` is for a quantifier's variable."""

        def maker(kind: core.Type, label: str, axes: tuple[tuple[Sort, Term | None], ...]) -> Maker:
            def leaf(sort: Sort, name: str = label) -> Symbol:
                symbol = self.symbol(name, sort, tuple(sort for sort, _ in axes))
                self.extents[symbol] = tuple(extent for _, extent in axes)
                return symbol

            match kind:
                case core.ScalarType(name):
                    return _scalar(leaf(SORTS[name]), lambda _: b.TRUE)
                case core.FinType(limit):
                    below = size(limit)
                    return _scalar(leaf(Sort.NAT), lambda term: b.lt(term, below))
                case core.AbstractType(key=key) if key in self._quantified:
                    return _scalar(leaf(Sort.REAL), lambda term: member(kind, term))
                case core.AbstractType():
                    return _scalar(leaf(Sort.REAL), lambda _: b.TRUE)
                case core.TensorType(item, shape):
                    sizes = tuple(map(size, shape))
                    inner = (*axes, *[(Sort.INT, extent) for extent in sizes])
                    return _tensor(sizes, maker(item, f"{label}[{_holes(len(sizes))}]", inner))
                case core.ListType(item):
                    length = leaf(Sort.NAT, f"len({label})")
                    extent = None if axes else b.app(length)
                    return _list(length, maker(item, label + "[{}]", (*axes, (Sort.INT, extent))))
                case core.TupleType(items, _, fields):
                    names = [f".{name}" for name in fields] or [f"[{k}]" for k in range(len(items))]
                    pairs = zip(items, names, strict=True)
                    return _record([maker(item, label + name, axes) for item, name in pairs])
                case core.FunctionType(params, result):
                    extra = [
                        (sort, size(param.size) if isinstance(param, core.FinType) else None)
                        for param in params
                        for sort in _sorts(param)
                    ]
                    inner = (*axes, *extra)
                    made = maker(result, f"{label}({_holes(len(extra))})", inner)
                    if bound and made(tuple(v.fresh() for _ in inner))[1] is not b.TRUE:
                        raise v.Unsupported("a quantifier over functions with a bounded result")
                    return self._function(params, made)

        return maker(kind, label, ())(())

    def _function(self, params: Sequence[core.Type], result: Maker) -> Maker:
        def code(path: tuple[v.TermValue, ...], args: Sequence[v.TermValue]) -> v.TermValue:
            pairs = zip(params, args, strict=True)
            encoded = [term for kind, arg in pairs for term in _encode(kind, arg)]
            value, facts = result((*map(v.scalar, path), *encoded))
            self._tell(facts)
            return value

        return lambda path: (v.Routine(code, path), b.TRUE)


def _holes(count: int) -> str:
    return ", ".join(["{}"] * count)


def _scalar(symbol: Symbol, facts: Callable[[Term], Term]) -> Maker:
    def make(path: tuple[Term, ...]) -> tuple[v.TermValue, Term]:
        term = b.app(symbol, path)
        return term, facts(term)

    return make


def _tensor(shape: tuple[Term, ...], item: Maker) -> Maker:
    def make(path: tuple[Term, ...]) -> tuple[v.TermValue, Term]:
        indices = tuple(v.fresh() for _ in shape)
        value, facts = item((*path, *indices))
        for size, index in reversed(list(zip(shape, indices, strict=True))):
            facts = bind("all", size, index, facts)
        sized = [b.le(b.ZERO, size) for size in shape]
        return v.Grid(shape, indices, v.scalar(value)), b.and_(facts, *sized)

    return make


def _list(length: Symbol, item: Maker) -> Maker:
    def make(path: tuple[Term, ...]) -> tuple[v.TermValue, Term]:
        size, index = b.app(length, path), v.fresh()
        value, facts = item((*path, index))
        return v.Loop(size, index, v.Single(value)), bind("all", size, index, facts)

    return make


def _record(fields: Sequence[Maker]) -> Maker:
    def make(path: tuple[Term, ...]) -> tuple[v.TermValue, Term]:
        made = [field(path) for field in fields]
        return v.Record(tuple(value for value, _ in made)), b.and_(*[facts for _, facts in made])

    return make
