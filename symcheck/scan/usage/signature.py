"""How a function or class is built and called: plain data, which workers hand back."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from keyword import iskeyword

from symcheck.pytorch.trials.data import Code, Way

from .domains import DOMAINS

Axis = str  # a sum of products of sizes and numbers, such as "b", "3", "2 * b" or "t + -1"
Shape = tuple[Axis, ...]
Key = str | int  # of a part of a dict, record, list or tuple
Sizes = dict[str, int]
SIZE = re.compile(r"[A-Za-z_]\w*")


def length(axis: Axis, sizes: Mapping[str, int]) -> int:
    terms = (term.split(" * ") for term in axis.split(" + "))
    return sum(math.prod(sizes[f] if f in sizes else int(f) for f in term) for term in terms)


def substituted(axis: Axis, values: Mapping[str, str]) -> Axis:
    """Each value must be a product."""
    axis = SIZE.sub(lambda name: values.get(name[0], name[0]), axis)
    return axis if SIZE.search(axis) else str(length(axis, {}))


def axis_text(axis: Axis) -> str:
    return axis.replace("+ -", "- ")


@dataclass(frozen=True)
class Slot:
    """One tensor or number that is passed: an argument, or a part of one."""

    argument: str
    key: Key | None
    shape: Shape
    domain: str
    axis: int = -1  # the one that the domain's rows lie along
    bound: Axis = "2"  # for integers
    ignored: int = 0  # the label that stands for none
    is_doubtful: bool = False  # nothing says what its values are
    is_number: bool = False  # a Python number
    is_differentiable: bool = False
    is_built: bool = False  # it goes to the constructor

    @property
    def name(self) -> str:
        """Of the variable that holds it."""
        if self.key is None:
            return self.argument
        return re.sub(r"\W", "_", f"{self.argument}_{self.key}")

    @property
    def path(self) -> str:
        return self.argument if self.key is None else f"{self.argument}.{self.key}"

    @property
    def is_float(self) -> bool:
        return DOMAINS[self.domain].item == "Real"

    def filled(self, text: str, bound: str | None = None) -> str:
        """One of its domain's texts, said of this tensor."""
        return text.format(
            x=self.name, axis=self.axis, n=bound or axis_text(self.bound), ignored=self.ignored
        )


@dataclass(frozen=True)
class Part:
    """A result, or a part of one, or a weight. A shape of None stands for what is not read."""

    key: Way | str  # a weight has a name
    shape: Shape | None
    item: str = "Real"
    is_differentiable: bool = False
    is_buffer: bool = False

    @property
    def way(self) -> Way:
        return () if isinstance(self.key, str) else self.key

    @property
    def access(self) -> str:
        """What picks it from the result, in Python."""
        return "".join(f".{key}" if kind == "record" else f"[{key!r}]" for kind, key in self.way)

    @property
    def is_nameable(self) -> bool:
        """A `TypedDict` in a spec cannot have the key "train/kl"."""
        names = (key for _, key in self.way if isinstance(key, str))
        return all(name.isidentifier() and not iskeyword(name) for name in names)


@dataclass(frozen=True)
class Usage:
    target: str
    slots: tuple[Slot, ...]
    method: str = ""  # the one that is called, if an instance has to be built
    keyword_only: frozenset[str] = frozenset()  # arguments that cannot go by position
    built_with: Mapping[str, object] = field(default_factory=dict)  # for the constructor
    called_with: Mapping[str, object] = field(default_factory=dict)  # beside the slots
    sized: Mapping[str, Axis] = field(default_factory=dict)  # options that equal a size
    of_the_call: frozenset[str] = frozenset()  # those of them that are not the constructor's
    least: Mapping[str, int] = field(default_factory=dict)  # of the sizes for which it is not 1
    results: tuple[Part, ...] = ()
    state: tuple[Part, ...] = ()  # the weights and buffers that claims name
    holds_tensors: bool = False  # it is a module with weights or buffers
    is_random: bool = False
    rejects: bool = False  # its own `raise` or `assert` turns away some of these inputs
    has_failed: bool = False  # a trial call with some of these inputs did
    is_fresh: bool = False  # only the first call of a new instance is meant
    is_evaluating: bool = False  # it is a module, after `.eval()`
    written: frozenset[int] = frozenset()  # the positions of the slots that a trial call changed
    longest: int = 0  # of any axis, in a claim about floating point
    traits: tuple[str, ...] = ()  # what trial runs suggest, and a proof may confirm
    source: str = ""  # where the signature is from, if it is not inferred

    @property
    def name(self) -> str:
        return self.target.partition(":")[2]

    @property
    def is_class(self) -> bool:
        return bool(self.method)

    @property
    def needs_adapter(self) -> bool:
        """Whether `@traced` cannot say how it is called, as for `Masked(loss=MSELoss())`."""
        options = (*self.built_with.values(), *self.called_with.values())
        return any(isinstance(each, Code) for each in options) or bool(self.built_slots)

    @property
    def built_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.is_built]

    @property
    def sizes(self) -> list[str]:
        axes = [axis for slot in self.slots for axis in slot.shape]
        axes += [slot.bound for slot in self.slots]
        return list(dict.fromkeys(SIZE.findall(" ".join([*axes, *self.sized.values()]))))

    @property
    def arguments(self) -> dict[str, list[Slot]]:
        grouped: dict[str, list[Slot]] = {}
        for slot in self.slots:
            grouped.setdefault(slot.argument, []).append(slot)
        return grouped

    @property
    def batched(self) -> list[Slot]:
        """Those whose first axis is the batch, if the first result is one number for it all."""
        first = self.slots[0].shape[:1]
        is_batch = first and first[0] in self.sizes and self.results[0].shape == ()
        return [slot for slot in self.slots if is_batch and slot.shape[:1] == first]

    @property
    def is_per_sample(self) -> bool:
        """Whether it takes a batch to one number for each sample."""
        first = self.slots[0].shape
        return len(first) > 1 and self.results[0].shape == first[:1]

    @property
    def pair(self) -> tuple[Slot, ...]:
        """The first two tensors, if each could take the place of the other."""
        kinds = {(slot.shape, slot.domain, slot.is_number) for slot in self.slots[:2]}
        return self.slots[:2] if len(self.slots) > 1 and len(kinds) == 1 else ()

    @property
    def scalable(self) -> list[Slot]:
        domains = ("real", "positive", "nonnegative")
        return [slot for slot in self.slots if slot.domain in domains and not slot.is_number]

    def options(
        self, sizes: Mapping[str, int] | None = None, text: Callable[[object], str] = repr
    ) -> tuple[dict[str, str], ...]:
        """The options of the constructor and of the call, as code. With `sizes`, as numbers."""
        built, called = (
            {name: text(value) for name, value in each.items()}
            for each in (self.built_with, self.called_with)
        )
        for name, axis in self.sized.items():
            value = axis_text(axis) if sizes is None else str(length(axis, sizes))
            (called if name in self.of_the_call else built)[name] = value
        return built, called

    def with_sizes(self, values: Mapping[str, str]) -> Usage:
        """With some sizes replaced, as by a number or another name."""

        def changed(shape: Shape) -> Shape:
            return tuple(substituted(axis, values) for axis in shape)

        def parts(old: tuple[Part, ...]) -> tuple[Part, ...]:
            return tuple(replace(part, shape=part.shape and changed(part.shape)) for part in old)

        return replace(
            self,
            slots=tuple(
                replace(slot, shape=changed(slot.shape), bound=substituted(slot.bound, values))
                for slot in self.slots
            ),
            sized={name: substituted(axis, values) for name, axis in self.sized.items()},
            least={values.get(size, size): least for size, least in self.least.items()},
            results=parts(self.results),
            state=parts(self.state),
        )

    def with_slot(self, old: Slot, new: Slot) -> Usage:
        return replace(self, slots=tuple(new if slot == old else slot for slot in self.slots))

    def __str__(self) -> str:
        """As in `Dice(classes=c)(logits: [b, c] real, labels: [b] integers below c), b >= 2`."""
        built, called = (
            [f"{name}={text}" for name, text in options.items()] for options in self.options()
        )
        built[:0] = map(_slot_text, self.built_slots)
        called[:0] = (_slot_text(slot) for slot in self.slots if not slot.is_built)
        head = f"{self.name}({', '.join(built)})" if self.is_class else self.name
        text = f"{head}({', '.join(called)})"
        notes = [f"{size} >= {least}" for size, least in self.least.items() if least > 1]
        notes += [f"sizes up to {self.longest}"] * bool(self.longest and self.sizes)
        notes += ["where its own checks pass"] * self.rejects + ["newly built"] * (
            self.is_fresh or (self.is_class and self.needs_adapter)
        )
        notes += ["in evaluation mode"] * self.is_evaluating
        unread = (p for p in self.results if p.shape is None and p.item not in ("None", "object"))
        notes += [f"leaving out result{part.access}" for part in unread]
        return ", ".join([text, *notes])


def _slot_text(slot: Slot) -> str:
    name = slot.argument if slot.key is None else f"{slot.argument}[{slot.key!r}]"
    shape = "a number," if slot.is_number else f"[{', '.join(map(axis_text, slot.shape))}]"
    return f"{name}: {shape} {slot.filled(DOMAINS[slot.domain].words)}"
