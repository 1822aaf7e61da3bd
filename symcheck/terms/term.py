"""Hash-consed terms: equal terms are one object, so `is` compares them.

Every operation is total. Whether the user's program is defined is a separate obligation.

    const, true          a rational; truth
    app                  a symbol applied to its arguments (none for a variable)
    bound                the same for a bound variable, by de Bruijn index
    add                  data = (constant, coefficients): a linear combination
    mul                  data = exponents, all positive: a product of powers
    inv                  1/x, and 0 at 0
    sqrt, log            of |x|; log is 0 at 0
    exp, abs, max, min   as usual
    pi, sin, cos, erf    as usual
    asin                 of the nearest number from -1 to 1
    floor                the greatest integer that is at most x
    pow                  x ** max(k, 0) for an integer k
    floordiv             rounds down, and is 0 for the divisor 0
    ite, not, and        as usual
    le, eq               x <= 0 and x == 0
    sum, prod, all       (n, body): over the integers 0 <= i < n
    top                  the greatest body, and 0 if n <= 0
    first                the least i whose body holds, and max(n, 0) if there is none
    pack                 a real that encodes the sequence of bodies, one to one
    every                (body,): for all functions with the signature in data
    predicate            the same, but never simplified: it stands for its body in a `choice`
    choice               (predicate, *args): a function that makes the body false, if one does
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

Rational = int | Fraction
RANGED = frozenset({"sum", "prod", "all", "top", "first", "pack"})
BINDERS = RANGED | {"every", "predicate"}
_TABLE_LIMIT = 200_000


class Sort(IntEnum):
    """Each numeric sort is contained in the later ones."""

    BOOL = 0
    NAT = 1
    INT = 2
    REAL = 3


class Sign(IntEnum):
    """What a term's form alone shows about its value."""

    ANY = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Symbol(NamedTuple):
    name: str
    sort: Sort
    params: tuple[Sort, ...] = ()


class Term:
    """Made by `node`, through the constructors of `build` and `binders`."""

    __slots__ = ("args", "data", "free", "integer", "key", "loose", "op", "sign", "sort")
    op: str
    data: Any
    args: tuple[Term, ...]
    sort: Sort
    integer: bool
    sign: Sign
    key: int  # a hash of the structure that is the same in every run; it orders terms
    free: frozenset[Symbol]
    loose: int  # bit k is set if de Bruijn index k is unbound


_table: dict[tuple[str, Any, tuple[Term, ...]], Term] = {}
_permanent: list[Term] = []
_memos: list[dict[Any, Any]] = []
_WHOLE = (Sort.NAT, Sort.INT)
_NO_SYMBOLS: frozenset[Symbol] = frozenset()


@cache
def _code(text: str) -> int:
    return crc32(text.encode())


def node(op: str, data: Any, args: tuple[Term, ...], sort: Sort, sign: Sign = Sign.ANY) -> Term:
    """The one term with this structure. `sort` and `sign` must follow from the structure."""
    signature = (op, data, args)
    term = _table.get(signature)
    if term is not None:
        return term
    term = _table[signature] = Term()
    term.op, term.data, term.args, term.sign = op, data, args, sign
    term.integer = sort in _WHOLE
    term.sort = _WHOLE[not sign] if term.integer else sort
    free = frozenset((data,)) if op == "app" else _NO_SYMBOLS
    loose = 1 << data[0] if op == "bound" else 0
    for arg in args:
        if not arg.free <= free:
            free = free | arg.free if free else arg.free
        loose |= arg.loose
    if op in BINDERS:
        loose = args[-1].loose >> 1 | (args[0].loose if op in RANGED else 0)
    term.free, term.loose = free, loose
    stamp = _code(data.name) if op == "app" else _stamp(op, data)
    term.key = hash((_code(op), stamp, *[arg.key for arg in args]))
    return term


def _stamp(op: str, data: Any) -> int:
    # Python hashes -1 and -2 alike, and None differently in each run.
    if op == "add":
        return hash((3 * data[0], *[3 * c for c in data[1]]))
    if op == "const":
        return hash(3 * data)
    return 0 if data is None else hash(data)


def permanent(term: Term) -> Term:
    """Keep a module's constant through `trim`."""
    _permanent.append(term)
    return term


def memo() -> dict[Any, Any]:
    """A cache about terms, which `trim` empties."""
    _memos.append({})
    return _memos[-1]


def trim() -> None:
    """Bound memory over many claims. Call it only when no earlier term will be used again."""
    if len(_table) > _TABLE_LIMIT:
        _table.clear()
        _table.update({(t.op, t.data, t.args): t for t in _permanent})
        for table in _memos:
            table.clear()


def order(term: Term) -> int:
    return term.key


def subterms(roots: Iterable[Term], *, ground: bool = False) -> Iterator[Term]:
    """Each subterm once, parents first. With `ground`, the bodies of binders are left out."""
    seen: set[Term] = set()
    stack = list(roots)[::-1]
    while stack:
        term = stack.pop()
        if term in seen:
            continue
        seen.add(term)
        yield term
        if ground and term.op in BINDERS:
            stack.extend(term.args[:-1])
        elif ground and term.op == "choice":
            stack.extend(term.args[1:])
        else:
            stack.extend(term.args[::-1])
