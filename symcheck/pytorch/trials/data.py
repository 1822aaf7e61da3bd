"""What goes into a trial run and comes out of it. This file does not import torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

# To a part of a result: the kind of each holder ("tuple", "dict" or "record"), and the key in it.
Way = tuple[tuple[str, str | int], ...]


class Default(Enum):
    NONE = "it has none"
    OTHER = "it is no literal"


class Parameter(NamedTuple):
    name: str
    annotation: str
    default: object  # a literal, or a `Default`
    is_keyword_only: bool = False
    fields: tuple[tuple[str, str], ...] = ()  # of a `TypedDict`: each key and annotation


@dataclass
class Description:
    """What a function or class says of itself."""

    method: str  # the one that is called, if an instance has to be built
    constructor: list[Parameter]
    parameters: list[Parameter]
    docs: list[str]  # the nearest first
    source: str  # of the function or method that is called
    file: str
    line: int


class Code(str):
    """An option's value that is no literal, as an expression that may use `torch`."""

    def __repr__(self) -> str:
        return str(self)


class Array(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    entries: Sequence[float]
    records: bool = False  # gradients
    name: str = ""


class Output(NamedTuple):
    """A result or a part of one, or a weight. Its shape is None if it is no number or tensor."""

    key: Way | str  # a weight has a name
    shape: tuple[int, ...] | None
    item: str = "Real"
    entries: Sequence[float] = ()
    has_gradient: bool = False
    is_buffer: bool = False


@dataclass
class Outcome:
    # "rejected" is by the code's own `raise` or `assert`, and "raised" is any other exception.
    kind: Literal["returned", "rejected", "raised", "unbuilt"]
    message: str = ""
    values: list[Output] = field(default_factory=list)
    is_finite: bool = False
    is_random: bool = False
    state: list[Output] = field(default_factory=list)  # the weights, and the buffers that changed
    holds_tensors: bool = False
    written: list[str] = field(default_factory=list)  # the names of the arrays that it changed
    gradients: dict[str, Literal["absent", "present", "unsupported"]] = field(default_factory=dict)


@dataclass
class Sight:
    """What some lines of code did when they were run."""

    kind: Literal["returned", "rejected", "raised"]
    shown: str  # the value of the last expression, or the exception
    values: list[Output] = field(default_factory=list)
    is_finite: bool = False
    file: str = ""  # with `line`: where it raised, made NaN or an infinity, or wrote to an input
    line: int = 0
    operation: str = ""
