"""The nature of the result of each operator and library function."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.language import composites, core
from symcheck.language.errors import Misuse
from symcheck.language.ops import nature, types
from symcheck.language.ops.builder import Builder, Typed
from symcheck.language.ops.nature import (
    NEW,
    PLAIN,
    Dtype,
    Flat,
    Nature,
    is_pair,
    is_tensor,
    may_be_tensor,
    narrowest,
)
from symcheck.language.ops.types import List, Tensor, Tuple
from symcheck.language.reader.library import hazards


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Functions and methods, by what they give. A method's name has its dot only where it differs from
# Python's function of that name.
_GIVE_PLAIN = _names(
    "len int float bool round range all any distinct finite count index size numel "
    "dim shape ndim equal allclose"
)
_GIVE_ITEMS = _names("list tuple reversed zip enumerate max min")
_GIVE_VIEWS = _names(
    "reshape view flatten squeeze unsqueeze transpose permute t T mT expand expand_as view_as "
    "reshape_as diagonal contiguous detach cpu type_as .float double .int long .bool"
)
_GIVE_TENSORS = _names("tensor full zeros ones eye new_zeros new_ones")
_GIVE_REALS = frozenset(composites.UNARY) | _names(
    ".float double div sqrt exp log sin cos erf mean var std norm logsumexp softmax log_softmax "
    "eye zeros ones cdist xlogy logaddexp linalg.norm linalg.vector_norm"
)
_COUNT = _names(
    "sum .sum prod cumsum cumprod count_nonzero argmax argmin .int long arange trace square"
)
_PROMOTE = _names(
    "add sub mul pow divmod maximum minimum .max .min clamp clip clamp_min clamp_max matmul dot "
    "mm mv bmm outer monus where .where"
)
_PYTHONS = _names("all any bool float int max min round sum where")

# The pair of `x.max(dim)` has items, where its values would raise or give others.
_ITERATE = _GIVE_ITEMS | _names("len sum prod all any bool distinct tensor stack cat")
_COMPARE_ITEMS = _names("tensor max min distinct count index")

# An empty tensor gives the same in these, whatever axes it has.
_KEEP_EMPTY = _GIVE_VIEWS | _names(
    "operator [] add sub mul div pow maximum minimum clamp clip clamp_min clamp_max where .where "
    "abs neg sqrt exp log sigmoid tanh sin cos erf relu sign square softmax log_softmax cumsum "
    "clone diag flip masked_fill tril triu ones_like zeros_like"
)
_IGNORE_AXES = _GIVE_ITEMS | _names("len numel finite trace diagonal")
_REDUCE = _names(
    ".sum .all .any .max .min amax amin prod mean var std norm argmax argmin logsumexp"
)


def for_any_function(b: Builder, x: Typed) -> Typed:
    """An argument of a `Callable`, whose body was read without knowing it."""
    if x.nature.pair:
        raise Misuse(hazards.PAIR)
    if x.nature.dtype == Dtype.MASK and may_be_tensor(x):
        raise Misuse("a bool tensor adds up as `or`; pass it here as `.float()` or `.long()`")
    if x.nature.bare:
        raise Misuse(hazards.BARE)
    _stays_flat(b, "", [x], x)
    return x


def computed(b: Builder, result: Typed, operands: Sequence[Typed], least: Dtype) -> Typed:
    """A new value that was computed entry by entry."""
    return _made(b, "operator", result, operands, max([least, *map(narrowest, operands)]))


def indexed(b: Builder, x: Typed, result: Typed, is_view: bool) -> Typed:
    """`x[...]` of a tensor."""
    made = nature.of_items(x)._replace(flat=_stays_flat(b, "[]", [x], result))
    return result.being(_view(x, made) if is_view else made._replace(held=NEW, own=NEW))


def before_call(b: Builder, name: str, given: Sequence[Typed]) -> None:
    """Refuses the arguments of a library function that PyTorch would treat differently."""
    name = _key(name)
    if name in _ITERATE and any(map(is_pair, given)):
        raise Misuse(hazards.PAIR)
    if name in _COMPARE_ITEMS and any(value.nature.pair for value in given):
        raise Misuse(hazards.PAIR)
    if len(given) == 2 and name in ("add", "sum"):
        hazards.check_sum(*given)
    if name == "pow":
        hazards.check_exponent(b, *given)
    if name == "masked_fill":
        hazards.check_stored(given[0], given[2])


def after_call(b: Builder, name: str, args: Sequence[Typed], result: Typed) -> Typed:
    """The result of a library function or of a tensor's property, with its nature."""
    is_pythons = name in ("sum", "math.prod")
    is_math, name = name.startswith("math.") and name != "math.prod", _key(name)
    given = [value for value in args if value.type != types.NONE]
    flat = _stays_flat(b, name, given, result)
    if name in ("item", "tolist"):
        return result.being(PLAIN._replace(dtype=given[0].nature.dtype))
    if is_math or name in _GIVE_PLAIN or not given:
        return result.being(PLAIN)
    first = given[0]
    if name in _GIVE_ITEMS:
        return result.being(_of_items(name, given, result))
    least = narrowest(first)
    if name in _GIVE_REALS or (name.startswith("F.") and name not in ("F.relu", "F.linear")):
        least = Dtype.REAL
    elif name in _PROMOTE:
        operands = given[1:] if name == "where" else given[::2] if name == ".where" else given
        is_reduced = name in (".max", ".min") and not any(map(is_tensor, given[1:2]))
        least = least if is_reduced else max(map(narrowest, operands))
    elif name in ("type_as", "new_zeros", "new_ones"):
        least = Dtype.REAL  # its type says it all
    elif name == "full":
        least = narrowest(given[-1])
    elif name in ("tensor", "cat", "stack") and first.parts:
        least = max(map(narrowest, first.parts))
    least = max(least, Dtype.WHOLE) if name in _COUNT else least
    made = _made(b, name, result, given, least).nature._replace(flat=flat)
    if name in _GIVE_TENSORS:
        made = made._replace(tensor=True, surely=True)
    if is_pythons and name in ("sum", "prod") and isinstance(first.type, Tensor | List):
        made = _of_total(b, first, given[1:], result, made)
    if name == "tensor" and isinstance(first.type, List) and isinstance(result.type, Tensor):
        may_be_empty = any(size is None or not size.positive() for size in result.type.shape[:-1])
        made = made._replace(flat=Flat(may_be_empty))
    if name in _GIVE_VIEWS:
        made = _view(first, made)._replace(own=None) if "expand" in name else _view(first, made)
    if result.nature.indices is not None and name in (".max", ".min") and len(given) > 1:
        made = made._replace(pair=True, indices=result.nature.indices)
    return result.being(made)


def _key(name: str) -> str:
    if name.startswith("torch.") and name != "torch.where":
        name = name.removeprefix("torch").replace(".concat", ".cat")
    name = name.removeprefix("math.")
    return name if name[1:] in _PYTHONS else name.removeprefix(".")


def _made(b: Builder, name: str, result: Typed, operands: Sequence[Typed], least: Dtype) -> Typed:
    tensor = any(map(may_be_tensor, operands))
    made = Nature(
        tensor,
        any(map(is_tensor, operands)),
        least if least < nature.dtype_of(result.type) else Dtype.REAL,
        bare=_stays_bare(name, operands, result),
        flat=_stays_flat(b, name, operands, result) if name == "operator" else Flat.NO,
        fresh=True,
        own=NEW,
    )
    if not tensor and made.dtype == Dtype.MASK:  # Python's arithmetic makes a bool an int
        made = made._replace(dtype=Dtype.WHOLE if result.type == types.REAL else Dtype.REAL)
    return result.being(made)


def _view(x: Typed, made: Nature) -> Nature:
    return made._replace(held=x.nature.held, own=NEW if x.nature.own == NEW else None)


def _of_total(b: Builder, xs: Typed, start: Sequence[Typed], result: Typed, made: Nature) -> Nature:
    """Python's `sum` of nothing is its start, which is 0 unless it is given."""
    assert isinstance(xs.type, Tensor | List)
    if isinstance(result.type, List):
        return nature.of_list(nature.of_items(value) for value in (xs, *start))._replace(own=None)
    count = xs.type.shape[0] if isinstance(xs.type, Tensor) else xs.type.length
    if count is not None and count.positive():
        return made
    if (
        not start
        and count is not None
        and isinstance(result.type, Tensor)
        and hazards.rules_out(b, count)
    ):
        return made
    if not start:
        return made._replace(surely=False, bare=isinstance(result.type, Tensor))
    if isinstance(result.type, Tensor) and not _has_shape(start[0], result):
        if may_be_tensor(start[0]):
            raise Misuse("the start of this `sum` must have the shape of its items")
        made = made._replace(bare=True)
    made = nature.either(made, nature.widened(start[0].nature, start[0].type, result.type))
    return made._replace(own=NEW if made.own == NEW else None)


def _of_items(name: str, given: Sequence[Typed], result: Typed) -> Nature:
    """Python's functions that hand on the items that they are given."""

    def items(x: Typed) -> tuple[Nature, types.Type]:
        if types.is_number(x.type):
            return x.nature, x.type
        if isinstance(x.type, Tuple):
            return nature.of_items(x), types.common(x.type.items)
        return nature.of_items(x), getattr(x.type, "item", x.type)

    if name == "tuple" and isinstance(given[0].type, Tuple):
        return given[0].nature
    held = NEW.union(*[value.nature.held for value in given])
    found = [items(value) for value in given if value.type != types.BOOL or name != "zip"]
    if name in ("max", "min"):
        chosen = nature.of_list(nature.widened(each, type, result.type) for each, type in found)
        return chosen._replace(own=None if chosen.held else NEW)
    if name == "zip":
        return nature.of_tuple(each for each, _ in found)._replace(held=held)
    if name == "enumerate":
        return nature.of_tuple([PLAIN, found[0][0]])._replace(held=held)
    if name == "reversed":
        return nature.widened(*found[0], result.type)._replace(held=held, own=NEW)
    if isinstance(result.type, Tuple):
        return nature.of_tuple([found[0][0]] * len(result.type.items))
    return nature.widened(*found[0], result.type)._replace(own=NEW)


def _has_shape(x: Typed, like: Typed) -> bool:
    if not isinstance(x.type, Tensor) or not isinstance(like.type, Tensor):
        return False
    return x.type.shape == like.type.shape and not x.nature.bare


def _stays_bare(name: str, operands: Sequence[Typed], result: Typed) -> bool:
    """Whether the result may be a plain number, because an operand is a `sum` of no tensors.

    `sum(rows) * 2` may be. `sum(rows) + v` is a tensor, if `v` has the shape of a row."""
    if not any(x.nature.bare for x in operands):
        return False
    first, others = operands[0], [x for x in operands if not x.nature.bare]
    is_operator = name in ("operator", "abs", "pow", "divmod")
    if not is_operator and name != "tensor" and not any(x.nature.bare for x in operands[1:]):
        return name == "sum" and isinstance(first.type, List)  # PyTorch refuses a plain number
    if any(_has_shape(x, result) for x in others):
        return False
    if is_operator and not any(map(may_be_tensor, others)):
        return True
    raise Misuse(hazards.BARE)


def _stays_flat(b: Builder, name: str, given: Sequence[Typed], result: Typed) -> Flat:
    """The `Flat` of the result. Where a missing axis would show, as in `x.shape` or `x.sum(0)`,
    no verdict is drawn unless the tensor has entries."""
    stays = Flat.NO
    for x in given:
        if x.nature.flat and isinstance(x.type, Tensor):
            if (after := _flat_after(name, x, given, result)) is not None:
                stays = max(stays, after)
                continue
            # A short one comes from a matrix, which lacks an axis only if it has no rows.
            shape = enumerate(x.type.shape[: 1 if x.nature.flat == Flat.SHORT else None])
            sizes = [core.Size(x.expr, axis) if s is None else s.expr() for axis, s in shape]
            filled = core.Prim("and", tuple(core.Prim("lt", (core.Const(0), s)) for s in sizes))
            b.model(filled, "in PyTorch the `tensor` of an empty list has one axis; assume an item")
        elif x.nature.flat and name in ("cat", "stack", "sum", "prod", "tensor", ""):
            raise Misuse("the `tensor` of an empty list has one axis; build these with `stack`")
    return stays


def _flat_after(name: str, x: Typed, given: Sequence[Typed], result: Typed) -> Flat | None:
    """None unless PyTorch raises on an empty `x`, or gives what the result's `Flat` allows."""
    assert isinstance(x.type, Tensor)
    shape, made = x.type.shape, result.type.shape if isinstance(result.type, Tensor) else []
    keeps_rows = bool(made) and made[0] == shape[0] and shape[0] is not None
    if x.nature.flat == Flat.SHORT:
        if name != "operator" or not keeps_rows:
            return None
        is_stretched = any(_has_shape(y, result) and y.nature.flat < Flat.SHORT for y in given)
        return Flat.EMPTY if is_stretched else Flat.SHORT
    if name in _IGNORE_AXES:
        return Flat.NO
    if name in _REDUCE:
        dims = [dim.constant for dim in given[1:] if dim.type != types.BOOL]
        is_whole = not dims and not made and len(given) == 1
        if is_whole or (len(shape) > 1 and dims == [len(shape) - 1]):
            return Flat.NO
        return Flat.SHORT if keeps_rows and len(shape) == 2 else None
    if name == "[]" and len(made) < len(shape) == 2:
        return Flat.EMPTY if keeps_rows else Flat.NO
    if name == "matmul":
        return Flat.SHORT if keeps_rows and len(shape) == 2 else None
    return Flat.EMPTY if name in _KEEP_EMPTY and keeps_rows else None
