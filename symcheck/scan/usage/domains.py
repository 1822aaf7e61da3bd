"""The values that an argument may hold: in words, as a type and hypothesis, and as samples."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from random import Random

# Draws one row along the domain's axis: from its length, and the bound on integers.
Draw = Callable[[Random, int, int], list[float]]
GRAIN = 1024  # samples are multiples of one over this, which every wide float type holds exactly


@dataclass(frozen=True)
class Domain:
    """In the texts, `{x}` is the tensor, `{axis}` the axis of its rows and `{n}` its bound."""

    words: str
    draw: Draw
    condition: str = ""
    item: str = "Real"
    is_discrete: bool = False  # nobody asks for its gradient

    @property
    def dtype(self) -> str:
        return {"Real": "float32", "bool": "bool"}.get(self.item, "int64")


def _each(entry: Callable[[Random], float]) -> Draw:
    return lambda rng, length, bound: [round(entry(rng) * GRAIN) / GRAIN for _ in range(length)]


def _choice(*values: float) -> Draw:
    """Every value occurs in a row that is long enough, so that no mask is empty."""

    def draw(rng: Random, length: int, bound: int) -> list[float]:
        row = [*values, *rng.choices(values, k=length)][:length]
        rng.shuffle(row)
        return row

    return draw


def _simplex(rng: Random, length: int, bound: int) -> list[float]:
    cuts = [0, *sorted(rng.sample(range(1, GRAIN * length), length - 1)), GRAIN * length]
    return [(high - low) / (GRAIN * length) for low, high in pairwise(cuts)]


def _one_hot(rng: Random, length: int, bound: int) -> list[float]:
    chosen = rng.randrange(length)
    return [float(index == chosen) for index in range(length)]


def _direction(rng: Random, length: int, bound: int) -> list[float]:
    row = [rng.gauss() for _ in range(length)]
    return [entry / math.hypot(*row) for entry in row]


def _box(rng: Random, length: int, bound: int) -> list[float]:
    return [rng.randint(1, 8) / 4 + 2 * (2 * index >= length) for index in range(length)]


def _selection(rng: Random, length: int, bound: int) -> list[float]:
    return rng.sample([float(index < bound) for index in range(length)], length)


def _labels(rng: Random, length: int, bound: int) -> list[float]:
    """Each label occurs twice or more where it can, and the greatest is among them."""
    row: list[float] = [(bound - 1 - min(k, length - 2) // 2) % bound for k in range(length)]
    rng.shuffle(row)
    return row


def _lengths(rng: Random, length: int, bound: int) -> list[float]:
    return [rng.randint(1, bound) for _ in range(length)]


# Each states its bounds, though they follow from the rest: the prover finds signs from bounds.
_UNIT = "((0 <= {x}) & ({x} <= 1)).all()"
_BINARY = _UNIT + " and (({x} == 0) | ({x} == 1)).all()"
_SUMS_TO_ONE = "({x}.sum({axis}) == 1).all()"

DOMAINS = {
    "real": Domain("real", _each(lambda rng: rng.gauss(0, 2))),
    "nonnegative": Domain("0 or more", _each(lambda rng: rng.uniform(0.1, 4)), "({x} >= 0).all()"),
    "positive": Domain("above 0", _each(lambda rng: rng.uniform(0.1, 4)), "({x} > 0).all()"),
    "nonpositive": Domain("0 or less", _each(lambda r: r.uniform(-4, -0.1)), "({x} <= 0).all()"),
    "unit": Domain("in [0, 1]", _each(lambda rng: rng.uniform(0.05, 0.95)), _UNIT),
    "cosine": Domain("in [-1, 1]", _each(lambda r: r.uniform(-0.9, 0.9)), "(abs({x}) <= 1).all()"),
    "simplex": Domain("probabilities along axis {axis}", _simplex, f"{_UNIT} and {_SUMS_TO_ONE}"),
    "direction": Domain(
        "of length 1 along axis {axis}", _direction, "(({x} ** 2).sum({axis}) == 1).all()"
    ),
    "boxes": Domain("boxes, low corner first", _box, "({x}[..., :{n}] <= {x}[..., {n}:]).all()"),
    "binary": Domain("0.0 or 1.0", _choice(1, 0), _BINARY, is_discrete=True),
    "sign": Domain("-1.0 or 1.0", _choice(1, -1), "(abs({x}) == 1).all()", is_discrete=True),
    "one_hot": Domain(
        "one-hot along axis {axis}", _one_hot, f"{_BINARY} and {_SUMS_TO_ONE}", is_discrete=True
    ),
    "mask": Domain("bool", _choice(1, 0), item="bool", is_discrete=True),
    "selection": Domain("bool, {n} of them true", _selection, "{x}.sum() == {n}", "bool", True),
    "bits": Domain("0 or 1", _choice(1, 0), item="Fin[2]", is_discrete=True),
    "labels": Domain("integers below {n}", _labels, item="Fin[{n}]", is_discrete=True),
    "padded": Domain(
        "integers below {n}, or {ignored}",
        _labels,
        "(((0 <= {x}) & ({x} < {n})) | ({x} == {ignored})).all()",
        "int",
        is_discrete=True,
    ),
    "lengths": Domain(
        "integers from 1 to {n}", _lengths, "((1 <= {x}) & ({x} <= {n})).all()", "int", True
    ),
}
ALONG_AN_AXIS = ("simplex", "direction", "one_hot")
