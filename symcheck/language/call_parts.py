"""How a `core.Traced` call passes its arguments and reads its result. These hold no expression."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Form(NamedTuple):
    """One way to pass the same numbers to PyTorch code. The sets hold names of leaves."""

    dtype: str = "float64"  # of `Real` tensors, weights and float buffers
    recording: frozenset[str] = frozenset()  # the tensors that record gradients
    plain: frozenset[str] = frozenset()  # the scalars that are Python numbers
    instead: tuple[Form, ...] = ()  # to try in turn, where the code raises over a type
    integers: bool = False  # whether a plain `Real` is a Python int wherever it is whole
    no_grad: bool = False  # whether the call is made under `torch.no_grad()`


class Formula(NamedTuple):
    """In the value of a keyword of `@traced`: integer arithmetic on sizes, as Python source."""

    text: str
    sizes: tuple[str, ...]


class Attributes(NamedTuple):
    """In the value of a keyword of `@traced`: a record, such as a model's configuration."""

    values: dict[str, object]


class Part(NamedTuple):
    """How an argument or a result is put together. Its name is a path, such as "batch.logits".

    A leaf is a number or a tensor. A list that is read has one part, which stands for each item."""

    kind: Literal["leaf", "None", "object", "list", "tuple", "dict", "record"]
    name: str
    parts: tuple[Part, ...] = ()


class Argument(NamedTuple):
    part: Part | None  # None if the call leaves it to the code's own default
    name: str
    by_name: bool = False  # whether the declaration has it after a `*`
    default: tuple[object, ...] = ()  # the written one, if any: its value, or `...` for no literal


class Reading(NamedTuple):
    """`grad` or `after`, of a part of an argument or of a `state()` parameter."""

    kind: Literal["grad", "after"]
    part: Part
    output: tuple[int, ...] = ()  # grad: the way through the tuples of the result
    along: str = ""  # grad: the parameter that weighs the entries of that result


class Floating(NamedTuple):
    autocast: str | None = None
    device: str = "cpu"


class Setup(NamedTuple):
    target: str
    keywords: tuple[tuple[str, object], ...]


class Wrappers(NamedTuple):
    """What is wrapped around a traced definition. Only the order of the readings matters."""

    readings: tuple[Reading, ...] = ()  # the innermost first
    initial: bool = False
    evaluating: bool = False
    seeded: bool = False
    ranks: int = 0  # 0 without a process group
    setup: Setup | None = None  # what each rank calls first
    floating: Floating | None = None
    asks: Literal["", "defined", "accepts"] = ""  # the call is a `bool`, whatever it `gives`

    @property
    def takes_gradient(self) -> bool:
        return any(reading.kind == "grad" for reading in self.readings)
