"""What `import torch` gives: the language's own functions, and some that have no other name."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from symcheck.language import composites
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import (
    formulas,
    indexing,
    layout,
    lists,
    nature,
    reductions,
    scalars,
    tensors,
)
from symcheck.language.ops.builder import Builder, Typed, at, integer, length, literal, shape
from symcheck.language.ops.formulas import Formula, entrywise
from symcheck.language.ops.nature import Dtype
from symcheck.language.ops.reductions import Fibre
from symcheck.language.ops.sizes import Poly
from symcheck.language.reader.library import hazards, tensor_functions, written

Maybe = Typed | None

DEVICE = "cpu"  # of every tensor
# The method that casts to each.
DTYPES = dict.fromkeys(("float", "float32", "float64", "double"), "float")
DTYPES |= dict.fromkeys(("int", "int32", "int64", "long"), "long") | {"bool": "bool"}

_RELATIONS: dict[str, scalars.Relation] = {
    "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
_DTYPE_NAMES = {Dtype.MASK: "bool", Dtype.WHOLE: "long", Dtype.REAL: "float"}
_RTOL, _ATOL = literal(Fraction("1e-5")), literal(Fraction("1e-8"))


def cast_to(dtype: str) -> str:
    """The method that `.to(dtype)` stands for."""
    if dtype == DEVICE:
        return "detach"
    if dtype not in DTYPES:
        raise Misuse("give a dtype as in `torch.float32`, or a device as in `x.device`")
    return DTYPES[dtype]


def cast(b: Builder, x: Typed, dtype: str) -> Typed:
    return tensor_functions.METHODS[cast_to(dtype)](b, x)


def dtype_of(b: Builder, x: Typed) -> str:
    x = tensors.operand(b, x)
    if nature.narrowest(x) != nature.dtype_of(x.type):
        raise Misuse("this may have been passed integers or bools; write the dtype that is meant")
    return _DTYPE_NAMES[nature.narrowest(x)]


def _compare(relation: scalars.Relation, b: Builder, x: Typed, other: Typed) -> Typed:
    return tensors.compare(b, relation, x, other)


def _logical(symbol: str, b: Builder, x: Typed, other: Typed) -> Typed:
    return tensors.logical(b, symbol, cast(b, x, "bool"), cast(b, other, "bool"))


def _isclose(b: Builder, x: Typed, other: Typed, rtol: Typed = _RTOL, atol: Typed = _ATOL) -> Typed:
    def is_close(p: Formula, q: Formula, relative: Formula, absolute: Formula) -> Formula:
        return (p - q).abs().le(absolute + relative * q.abs())

    return entrywise(b, is_close, x, other, rtol, atol)


def _allclose(
    b: Builder, x: Typed, other: Typed, rtol: Typed = _RTOL, atol: Typed = _ATOL
) -> Typed:
    return reductions.fold(b, "all", _isclose(b, x, other, rtol, atol))


def _equal(b: Builder, x: Typed, other: Typed) -> Typed:
    x, other = tensors.operand(b, x), tensors.operand(b, other)
    if len(shape(x)) != len(shape(other)):
        return literal(False)
    sizes = [scalars.equal(b, length(p), length(q)) for p, q in zip(shape(x), shape(other))]
    entries = b.scoped(
        lambda: reductions.fold(
            b, "all", b.build(shape(x), lambda ix: scalars.equal(b, at(x, ix), at(other, ix)))
        )
    )
    return scalars.connect("and", [*sizes, entries])


def _numbers(b: Builder, x: Typed, name: str) -> Typed:
    if nature.narrowest(x) == Dtype.MASK:
        raise Misuse(f"`{name}` of a bool tensor does not count in PyTorch; use `.float()`")
    return tensors.operand(b, x)


def _diff(b: Builder, x: Typed, *, dim: Maybe = None) -> Typed:
    x = _numbers(b, x, "diff")
    axis = tensors.axis_of(-1 if dim is None else written.integer(dim), len(shape(x)))
    parts = lists.Slice(start=literal(1)), lists.Slice(stop=literal(-1))
    later, earlier = (b.share(indexing.index(b, x, [*[lists.Slice()] * axis, p])) for p in parts)
    return tensors.binary(b, "sub", later, earlier)


def _cdist(b: Builder, x1: Typed, x2: Typed, p: Maybe = None) -> Typed:
    x1, x2 = tensors.matrix(b, x1), tensors.matrix(b, x2)
    b.require_equal(shape(x1)[1], shape(x2)[1], "the rows have {} and {} entries")
    gaps = tensors.binary(b, "sub", layout.unsqueeze(b, x1, 1), x2)
    return reductions.norm(b, gaps, written.order(p), [-1])


def _linalg_norm(
    b: Builder, x: Typed, p: Maybe = None, dim: Maybe = None, keepdim: Maybe = None
) -> Typed:
    x = tensors.operand(b, x)
    if p is not None and len(written.dims(dim) or shape(x)) != 1:
        raise Misuse("with `ord`, this is a norm of matrices; use `torch.linalg.vector_norm`")
    return tensor_functions.FUNCTIONS["norm"](b, x, p, dim, keepdim)


def _einsum(b: Builder, equation: str, /, *operands: Typed) -> Typed:
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms, given = inputs.split(","), [_numbers(b, x, "einsum") for x in written.spread(operands)]
    letters = "".join(terms)
    if not arrow:
        output = "".join(sorted(c for c in letters if letters.count(c) == 1))
    if not letters.isalpha() or len(set(output)) < len(output) or not set(output) <= set(letters):
        raise Misuse('write the equation as in "ij,jk->ik", with no `...`')
    if [len(term) for term in terms] != [len(shape(x)) for x in given]:
        raise Misuse(f"the equation needs {count(len(terms), 'tensor')}, with a letter an axis")
    sizes: dict[str, Poly] = {}
    for letter, size in zip(letters, [size for x in given for size in shape(x)], strict=True):
        [sizes[letter]] = tensors.broadcast(b, [[sizes.get(letter, size)], [size]])
    summed = [letter for letter in sizes if letter not in output]

    def product(named: dict[str, Typed]) -> Typed:
        factors = [
            at(x, tensors.stretched(shape(x), [sizes[c] for c in term], [named[c] for c in term]))
            for x, term in zip(given, terms, strict=True)
        ]
        return reduce(partial(scalars.binary, b, "mul"), factors)

    def entry(outer: list[Typed]) -> Typed:
        def term(inner: list[Typed]) -> Typed:
            return product(dict(zip([*output, *summed], outer + inner, strict=False)))

        return Fibre(b, [sizes[letter] for letter in summed], term).fold("sum")

    return b.build([sizes[letter] for letter in output], entry)


def _full_like(b: Builder, x: Typed, fill_value: Typed) -> Typed:
    hazards.check_stored(x, fill_value)
    x, entry = tensors.operand(b, x), b.share(fill_value)
    return cast(b, b.build(shape(x), lambda _: entry), _DTYPE_NAMES[nature.dtype_of(x.type)])


def _like(name: str, b: Builder, x: Typed, other: Typed) -> Typed:
    return tensor_functions.METHODS[name](b, x, *map(length, shape(tensors.operand(b, other))))


def _new(name: str, b: Builder, x: Typed, size: Typed, *more: Typed) -> Typed:
    return cast(b, tensor_functions.FUNCTIONS[name](b, size, *more), dtype_of(b, x))


def _constant(truth: bool, b: Builder, x: Typed) -> Typed:
    """A run in which an entry is NaN or infinite is undefined before it comes here."""
    return tensors.elementwise(b, lambda _: literal(truth), tensors.operand(b, x))


def _roll(b: Builder, x: Typed, shifts: Typed, dims: Maybe = None) -> Typed:
    x, shift = tensors.operand(b, x), integer(b.size(shifts, "`shifts`"))
    if dims is None and len(shape(x)) != 1:
        raise Misuse("say which axis is meant, as in `dims=0`")
    axis = tensors.axis_of(0 if dims is None else written.integer(dims), len(shape(x)))

    def entry(ix: list[Typed]) -> Typed:
        moved = scalars.binary(b, "sub", ix[axis], shift)
        source = scalars.binary(b, "mod", moved, length(shape(x)[axis]))
        return at(x, [*ix[:axis], source, *ix[axis + 1 :]])

    return b.build(shape(x), entry)


def _index_select(b: Builder, x: Typed, dim: Typed, index: Typed) -> Typed:
    x, index = tensors.operand(b, x), _numbers(b, reductions.vector(b, index), "index_select")
    axis = tensors.axis_of(written.integer(dim), len(shape(x)))
    return indexing.index(b, x, [*[lists.Slice()] * axis, indexing.Index(index)])


def _masked_select(b: Builder, x: Typed, mask: Typed) -> Typed:
    x, mask = tensors.operand(b, x), tensors.operand(b, mask)
    full = [length(size) for size in tensors.broadcast(b, [shape(x), shape(mask)])]
    if not full or nature.dtype_of(mask.type) != Dtype.MASK:
        raise Misuse("`masked_select` takes a tensor and a mask")
    return indexing.index(
        b, layout.expand(b, x, full), [indexing.Index(layout.expand(b, mask, full))]
    )


def _count_nonzero(b: Builder, x: Typed, dim: Maybe = None) -> Typed:
    return reductions.fold(b, "sum", cast(b, x, "bool"), written.dims(dim))


# Both `torch.f(x, ...)` and `x.f(...)`.
_EITHER: dict[str, Callable[..., Typed]] = {
    **{name: partial(formulas.unary, name) for name in composites.UNARY},
    **{name: partial(_compare, relation) for name, relation in _RELATIONS.items()},
    **dict.fromkeys(("mm", "mv", "bmm"), reductions.matmul),
    "allclose": _allclose,
    "count_nonzero": _count_nonzero,
    "cumprod": lambda b, x, dim: reductions.running(b, "prod", x, written.integer(dim)),
    "diff": _diff,
    "equal": _equal,
    "isclose": _isclose,
    "isfinite": partial(_constant, True),
    "isinf": partial(_constant, False),
    "isnan": partial(_constant, False),
    "index_select": _index_select,
    "lerp": lambda b, x, end, weight: entrywise(b, composites.lerp, x, end, weight),
    "logaddexp": lambda b, x, other: entrywise(b, composites.logaddexp, x, other),
    "masked_select": _masked_select,
    "roll": _roll,
    "xlogy": lambda b, x, other: entrywise(b, composites.xlogy, x, other, within="xlogy"),
    "logical_and": partial(_logical, "&"),
    "logical_not": lambda b, x: tensors.invert(b, cast(b, x, "bool")),
    "logical_or": partial(_logical, "|"),
    "logical_xor": partial(_logical, "^"),
}

METHODS: dict[str, Callable[..., Typed]] = {
    **tensor_functions.METHODS,
    **_EITHER,
    "cpu": tensors.operand,
    "expand_as": partial(_like, "expand"),
    "new_ones": partial(_new, "ones"),
    "new_zeros": partial(_new, "zeros"),
    "reshape_as": partial(_like, "reshape"),
    "to": cast,
    "type_as": lambda b, x, other: cast(b, x, dtype_of(b, other)),
    "view_as": partial(_like, "reshape"),
}

_METHODS_ALONE = "bool contiguous dim double expand float int item long size tolist view where"

FUNCTIONS: dict[str, Callable[..., Typed]] = {
    **{n: f for n, f in tensor_functions.METHODS.items() if n not in _METHODS_ALONE.split()},
    **{n: f for n, f in tensor_functions.FUNCTIONS.items() if n not in ("finite", "monus")},
    **_EITHER,
    "cdist": _cdist,
    "concat": tensor_functions.FUNCTIONS["cat"],
    "einsum": _einsum,
    "eye": lambda b, n, m=None: cast(b, tensors.eye(b, n, m), "float"),
    "full_like": _full_like,
    "linalg.norm": _linalg_norm,
    "linalg.vector_norm": tensor_functions.FUNCTIONS["norm"],
}
