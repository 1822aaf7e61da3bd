"""Each draw from torch is an unknown in its distribution's support.

The support is built into the term: a uniform entry is "`r` if 0 <= r < 1, else 0" of an unknown
`r`. So a claim needs no hypothesis about it, and what was really drawn can stand for `r`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor import layout
from symcheck.tensor.real import RULES
from symcheck.tensor.symbolic import numbers, scalars
from symcheck.tensor.symbolic.arrays import Array, build, pointwise
from symcheck.tensor.symbolic.cases import check, refused, unsupported
from symcheck.tensor.symbolic.numbers import Number, at_most, choose, less, number
from symcheck.tensor.symbolic.scalars import and_, not_, or_
from symcheck.tensor.symbolic.terms import ZERO, SymTerm, const

from ... import private
from ...private import Operation
from ...unknowns import Role, Unknown
from ..context import trace
from ..values.dtypes import SMALL_INTEGERS, fits
from ..values.scalars import SYMBOLS, number_of
from ..values.tensors import SymbolicTensor, array_of, cell_of, made, node_of
from .dispatch import Dispatcher, store
from .handlers import HANDLERS

_SETTINGS = ("dtype", "layout", "device", "pin_memory", "memory_format")
_KINDS = {"real": "Real", "int": "int", "bool": "bool"}


def begin(is_building: bool, is_seeded: bool, is_shared: bool = False) -> None:
    """Before the constructor, and before the call. With `is_shared`, the ranks draw alike until
    the code seeds a generator, which it may do by its rank."""
    hidden = trace().hidden
    hidden.is_building, hidden.is_shared, hidden.draws = is_building, is_shared, 0
    hidden.history, hidden.history_terms = ("" if is_seeded else None), ()
    hidden.drawn = {}
    _move_generator(is_building)


@contextmanager
def hiding_the_seed() -> Iterator[None]:
    """It is as unknown as the draws."""
    spaces, original = (vars(torch), vars(torch.random)), torch.initial_seed
    try:
        for space in spaces:
            space["initial_seed"] = refused("torch.initial_seed")
        yield
    finally:
        for space in spaces:
            space["initial_seed"] = original


def _generator_state() -> bytes:
    with private.no_dispatch(), private.no_overrides():
        state = torch.default_generator.get_state()
        return sha256(repr(state[:32].tolist()).encode()).digest()  # its seed and its position


def _move_generator(step: object) -> None:
    """To a state that only the same steps lead to. So code which seeds it, or puts an earlier
    state back as `checkpoint` does, is noticed at its next draw."""
    digest = sha256(repr((_generator_state(), step)).encode()).digest()
    torch.default_generator.manual_seed(int.from_bytes(digest[:7]))
    trace().hidden.generator = _generator_state()


class _Draw:
    """One operation. `raw` is its unknown, which a distribution moves into the support."""

    def __init__(self, op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        schema = private.parameters(op)
        self.given = {each.name: each.default for each in schema} | kwargs
        self.given |= {each.name: arg for each, arg in zip(schema, args)}
        self.is_in_place = op.overloadpacket.__name__.endswith("_")
        self.settings = {name: kwargs[name] for name in _SETTINGS if kwargs.get(name) is not None}
        if any(each.is_out for each in schema):
            unsupported("a draw with `out=`")

    def parameter(self, name: str, default: float | None = None) -> Array:
        value = self.given.get(name)
        value = default if value is None else value
        if isinstance(value, Tensor):
            trace().reads.append((node_of(value), None))
        return array_of(value) if isinstance(value, Tensor) else Array((), number_of(value))

    def result(self, dtype: torch.dtype | None = None) -> Tensor:
        """The tensor to fill."""
        like = self.given.get("self")
        if self.is_in_place:
            assert isinstance(like, Tensor)
            return like
        with Dispatcher():
            if isinstance(like, Tensor):
                return torch.empty_like(like, **self.settings)
            return torch.empty(self.given["size"], **{"dtype": dtype, **self.settings})

    def raw(
        self, name: str, kind: str, into: Tensor, parameters: Sequence[Array], varies: bool = False
    ) -> Array:
        """With `varies`, how far the generator moves depends on the parameters' entries."""
        hidden, cell = trace().hidden, cell_of(into)
        is_own = self.given.get("generator") is not None or hidden.generator != _generator_state()
        is_vague = bool(cell.layout.doubts) or (varies and any(each.rank for each in parameters))
        if is_own or is_vague or hidden.steps:
            hidden.history = None
        role: Role = "built" if hidden.is_building else "draw"
        hidden.is_shared &= not is_own
        label, keys = str(hidden.draws), (*(() if hidden.is_shared else hidden.rank), *hidden.steps)
        if hidden.history is not None:
            strides = () if cell.layout == layout.dense(cell.shape) else cell.layout.strides
            single = [each.entry.term for each in parameters if not each.rank]
            shapes = [n for each in parameters for n in each.shape]
            ranks = [each.rank for each in parameters]
            hidden.history += f"{name} {into.dtype} {len(cell.shape)} {len(strides)} {ranks};"
            hidden.history_terms += (*cell.shape, *strides, *shapes, *single)
            entrywise = [each.expand(cell.shape).entry.term for each in parameters if each.rank]
            role, label = "seeded", sha256(hidden.history.encode()).hexdigest()[:16]
            keys = (*hidden.history_terms, *entrywise)
        params = ("Real",) * len(keys) + ("Nat",) * len(cell.shape)
        unknown = Unknown(role, label, kind, params, hidden.draws, len(cell.shape))
        hidden.draws += 1
        self.names = unknown.name, name
        value = build(cell.shape, lambda position: hidden.entry(unknown, *keys, *position))
        in_loop = any(step.op != "const" for step in hidden.steps)
        if self.given.get("generator") is not None or is_vague or in_loop:
            _move_generator(unknown.name)
            return value
        terms = [*cell.shape, *cell.layout.strides]
        terms += [term for each in parameters for term in (each.entry.term, *each.shape)]
        step = name, into.dtype, [each.rank for each in parameters], [t.digest for t in terms]
        value = hidden.drawn.setdefault(repr((_generator_state(), step)), value)
        _move_generator(step)
        return value

    def fill(self, into: Tensor, value: Array) -> Tensor:
        store(
            into, node_of(made("input", self.names, value.expand(cell_of(into).shape), into.dtype))
        )
        return into


def _distribution(*names: str) -> Callable[[Callable[[_Draw], Tensor]], None]:
    def register(function: Callable[[_Draw], Tensor]) -> None:
        for name in names:
            HANDLERS[name] = lambda op, args, kwargs: function(_Draw(op, args, kwargs))

    return register


def _require(message: str, holds: Callable[..., SymTerm], *operands: Array) -> None:
    fails = pointwise(lambda *entries: not_(holds(*entries)), *operands)
    check(not_(fails.any().entry.value), message)


def _positive(raw: Number) -> Number:
    return choose(less(0, raw), raw, 1)


@_distribution("rand", "rand_like", "uniform_")
def _uniform(draw: _Draw) -> Tensor:
    low, high, into = draw.parameter("from", 0), draw.parameter("to", 1), draw.result()
    _require("the bounds of `uniform_` are in the wrong order", at_most, low, high)
    raw = draw.raw("uniform", "Real", into, [low, high])
    share = raw.map(lambda r: choose(less(r, 1), numbers.maximum(r, number(0)), 0))
    return draw.fill(into, low + (high - low) * share)


@_distribution("randn", "randn_like", "normal_", "normal")
def _normal(draw: _Draw) -> Tensor:
    mean, spread = draw.parameter("mean", 0), draw.parameter("std", 1)
    _require("a standard deviation is negative", lambda s: at_most(0, s), spread)
    if "self" in draw.given or "size" in draw.given:
        into = draw.result()
    else:
        with Dispatcher():
            into = (draw.given["mean"] + draw.given["std"]).contiguous()
    return draw.fill(into, mean + spread * draw.raw("normal", "Real", into, [mean, spread]))


@_distribution("randint", "randint_like", "random_")
def _integers(draw: _Draw) -> Tensor:
    bounds = ("from", "to") if draw.is_in_place else ("low", "high")
    if draw.given.get(bounds[1]) is None:
        unsupported("`random_` with no bound")
    low, high = draw.parameter(bounds[0], 0), draw.parameter(bounds[1])
    _require("the range of integers to draw from is empty", less, low, high)
    into = draw.result(torch.int64)
    is_small = into.dtype in SMALL_INTEGERS
    if is_small and not all(fits(end.entry, into.dtype) for end in (low, high - 1)):
        unsupported(f"a bound that {into.dtype} may not hold")
    raw = draw.raw("integers", "Nat", into, [low, high])
    return draw.fill(into, low + pointwise(numbers.minimum, raw, high - low - 1))


@_distribution("bernoulli", "bernoulli_")
def _bernoulli(draw: _Draw) -> Tensor:
    chance = draw.parameter("p" if "p" in draw.given else "self")
    message = "a probability is outside [0, 1]"
    _require(message, lambda p: and_(at_most(0, p), at_most(p, 1)), chance)
    if not draw.is_in_place:
        draw.settings["memory_format"] = torch.contiguous_format
    into = draw.result()
    is_tensor = isinstance(draw.given.get("p", into), Tensor)  # that kernel draws in another way
    raw = draw.raw(f"bernoulli {is_tensor}", "bool", into, [chance])

    def entry(heads: Number, p: Number) -> SymTerm:
        return or_(at_most(1, p), and_(less(0, p), heads.value))

    return draw.fill(into, pointwise(entry, raw, chance))


def _plain(name: str, kind: str, support: Callable[[Number], Number], *parameters: str) -> None:
    """A distribution whose support is one and the same for all parameters that PyTorch takes."""

    def function(draw: _Draw) -> Tensor:
        given = list(map(draw.parameter, parameters))
        if name == "geometric_":
            _require("`p` is outside (0, 1)", lambda p: and_(less(0, p), less(p, 1)), given[0])
        else:
            _require(f"a parameter of `{name}` is not positive", lambda x: less(0, x), given[-1])
        into = draw.result()
        return draw.fill(into, draw.raw(name, kind, into, given, varies=True).map(support))

    _distribution(name)(function)


_plain("exponential_", "Real", _positive, "lambd")
_plain("log_normal_", "Real", _positive, "mean", "std")
_plain("cauchy_", "Real", lambda raw: raw, "median", "sigma")
_plain("geometric_", "Nat", lambda raw: numbers.maximum(raw, number(1)), "p")


def _given_positive(draw: _Draw, raw: Array) -> Array:
    """These kernels do not check their parameter."""
    unsure = numbers.unmodelled("a draw whose parameter is not positive")
    return pointwise(
        lambda r, a: choose(less(0, a), _positive(r), unsure), raw, draw.parameter("self")
    )


@_distribution("_standard_gamma")
def _gamma(draw: _Draw) -> Tensor:
    into = draw.result()
    raw = draw.raw("gamma", "Real", into, [draw.parameter("self")], varies=True)
    return draw.fill(into, _given_positive(draw, raw))


@_distribution("_sample_dirichlet")
def _dirichlet(draw: _Draw) -> Tensor:
    into = draw.result()
    raw = draw.raw("dirichlet", "Real", into, [draw.parameter("self")], varies=True)
    parts = _given_positive(draw, raw)
    return draw.fill(into, parts / parts.sum(-1, keepdim=True))


@_distribution("poisson")
def _poisson(draw: _Draw) -> Tensor:
    rate, into = draw.parameter("self"), draw.result()
    _require("a rate is negative", lambda x: at_most(0, x), rate)
    raw = draw.raw("poisson", "Nat", into, [rate], varies=True)
    return draw.fill(into, pointwise(lambda r, x: choose(x.zero, 0, r), raw, rate))


@_distribution("binomial")
def _binomial(draw: _Draw) -> Tensor:
    draw.given["self"] = draw.given["count"]
    count, chance, into = draw.parameter("count"), draw.parameter("prob"), draw.result()

    def entry(raw: Number, n: Number, p: Number) -> Number:
        some = choose(at_most(1, p), n, numbers.minimum(raw, n))
        return choose(and_(less(0, p), less(0, n)), some, 0)

    raw = draw.raw("binomial", "Nat", into, [count, chance], varies=True)
    return draw.fill(into, pointwise(entry, raw, count, chance))


def _order(keys: Array) -> Array:
    order: Array = RULES["sort"](keys, -1, False, True)[1]
    return order


@_distribution("randperm")
def _permutation(draw: _Draw) -> Tensor:
    """Every permutation sorts some keys."""
    draw.given["size"] = [draw.given["n"]]
    into = draw.result(torch.int64)
    if into.dtype not in (torch.int32, torch.int64):
        unsupported(f"`randperm` in {into.dtype}, which holds only so many integers,")
    return draw.fill(into, _order(draw.raw("randperm", "Real", into, [])))


def expect_countable(extent: SymTerm, name: str) -> None:
    """These kernels hold a position in a float32."""
    check(scalars.at_most(extent, const(2**24)), f"`{name}` raises on more than 2**24 entries")


@_distribution("multinomial")
def _multinomial(draw: _Draw) -> Tensor:
    source, count = draw.given["self"], draw.given["num_samples"]
    weights, wanted = array_of(source), number_of(count).term
    check(scalars.less(ZERO, wanted), "cannot sample n_sample <= 0 samples")
    expect_countable(weights.shape[-1], "multinomial")
    _require(
        "a probability is negative or NaN", lambda p: and_(not_(p.bad), at_most(0, p)), weights
    )
    _require("the probabilities add up to 0", lambda total: less(0, total), weights.sum(-1))
    with Dispatcher():
        into = torch.empty((*source.shape[:-1], count), dtype=torch.int64)
    trace().hidden.history = None  # an entry depends on a whole row of the probabilities
    shape, classes = cell_of(into).shape, weights.shape[-1]
    if is_with_replacement(draw.given):
        likeliest = RULES["argmax"](weights, -1, True).expand(shape).entry
        index = numbers.minimum(draw.raw("multinomial", "Nat", into, []).entry, number(classes - 1))
        weight = weights.at([*build(shape, lambda _: 0).indices[:-1], index.term])
        return draw.fill(into, Array(shape, choose(less(0, weight), index, likeliest)))
    check(
        scalars.at_most(wanted, classes), "cannot sample more than there are, without replacement"
    )
    raw = draw.raw("multinomial", "Real", source, [])
    keys = pointwise(lambda r, p: choose(less(0, p), -_positive(r), _positive(r)), raw, weights)
    return draw.fill(into, build(shape, _order(keys).at))


def is_with_replacement(given: dict[str, Any]) -> bool:
    count = given["num_samples"]
    return bool(given.get("replacement")) or (type(count) is int and count == 1)


# PyTorch's own need plain floats, but `nn.Linear` draws within 1 / sqrt(width).


def _uniform_method(tensor: Tensor, low: Any = 0, high: Any = 1, **named: Any) -> Tensor:
    low, high = named.pop("from", low), named.pop("to", high)
    if not any(isinstance(bound, SYMBOLS) for bound in (low, high)):
        return Tensor.uniform_(tensor, low, high, **named)
    check(at_most(number_of(low), number_of(high)), "the bounds are in the wrong order")
    return Tensor.uniform_(tensor, **named).mul_(high - low).add_(low)


def _normal_method(tensor: Tensor, mean: Any = 0, std: Any = 1, **named: Any) -> Tensor:
    if not any(isinstance(parameter, SYMBOLS) for parameter in (mean, std)):
        return Tensor.normal_(tensor, mean, std, **named)
    check(at_most(0, number_of(std)), "a standard deviation is negative")
    return Tensor.normal_(tensor, **named).mul_(std).add_(mean)


def _bernoulli_method(tensor: Tensor, p: Any = 0.5, **named: Any) -> Tensor:
    if type(p) not in SYMBOLS:
        return Tensor.bernoulli_(tensor, p, **named)
    trace().hidden.history = None
    return Tensor.bernoulli_(tensor, torch.ones((), dtype=torch.float64) * p, **named)


def dropout(input: Tensor, p: Any = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    if type(p) not in SYMBOLS:
        return torch.nn.functional.dropout(input, p, training, inplace)
    if p < 0 or p > 1:
        raise ValueError("dropout probability has to be between 0 and 1")
    if not training or p == 0 or input.numel() == 0:
        return input
    scale = 0 if p == 1 else torch.empty_like(input).bernoulli_(1 - p) / (1 - p)
    return input.mul_(scale) if inplace else input * scale


setattr(SymbolicTensor, "uniform_", _uniform_method)  # noqa: B010 (mypy forbids the assignment)
setattr(SymbolicTensor, "normal_", _normal_method)  # noqa: B010
setattr(SymbolicTensor, "bernoulli_", _bernoulli_method)  # noqa: B010
