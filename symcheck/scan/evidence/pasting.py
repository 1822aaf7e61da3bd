"""Lines of Python that repeat a counterexample with torch alone."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symcheck.results import Counterexample, Json

from ..specs.text import arguments, literal, unused, variable, weight_variable
from ..usage.domains import ALONG_AN_AXIS, DOMAINS
from ..usage.signature import SIZE, Part, Shape, Sizes, Slot, Usage, length

MOST_ROWS = 4  # that are tried, to leave one out
MOST_REPEATS = 32  # of one number, that are written out


@dataclass(frozen=True)
class Input:
    """A counterexample."""

    sizes: Sizes  # the real lengths
    values: Mapping[str, Json]  # in the JSON form, by variable
    seed: int | None
    dtypes: tuple[str, ...]  # the float types to show it in, the plainest first

    @staticmethod
    def of(usage: Usage, found: Counterexample) -> Input:
        sizes = {size: found.sizes.get(size, 0) + usage.least.get(size, 1) for size in usage.sizes}
        halves = dict.fromkeys(re.findall(r"\bb?float16\b", str(found.form)))
        return Input(sizes, found.values, found.seed, ("float32", "float64", *halves))

    def smaller(self, usage: Usage) -> Iterator[Input]:
        """Each input that has one row less, and is sure to lie in the domain too."""
        shapes = {variable(slot): slot.shape for slot in usage.slots}
        shapes |= {weight_variable(each): each.shape or () for each in usage.state}
        tied = [slot.bound for slot in usage.slots] + [*usage.sized.values()]
        tied += [slot.shape[slot.axis] for slot in usage.slots if slot.domain in ALONG_AN_AXIS]
        tied += [axis for slot in usage.slots if slot.domain == "selection" for axis in slot.shape]
        tied += [axis for shape in shapes.values() for axis in shape if axis not in self.sizes]
        free = set(self.sizes) - set(SIZE.findall(" ".join(tied)))
        is_large = any(isinstance(value, dict) for value in self.values.values())
        # The direction of a gradient has a shape of its own.
        for size in sorted(free) if self.values.keys() == shapes.keys() and not is_large else ():
            rows = self.sizes[size]
            for index in range(min(rows, MOST_ROWS)) if rows > usage.least.get(size, 1) else ():
                values = {
                    name: _without(value, [axis == size for axis in shapes[name]], index)
                    for name, value in self.values.items()
                }
                yield replace(self, sizes=self.sizes | {size: rows - 1}, values=values)

    def entries(self, slot: Slot) -> list[float]:
        value = self.values[variable(slot)]
        return _flat(_typed(value["cycle"] if isinstance(value, dict) else value, "float64"))


@dataclass(frozen=True)
class Script:
    """One call of one version of the code."""

    usage: Usage
    given: Input
    dtype: str
    holder: str = "f"  # the variable for an instance
    alias: str = ""  # to import it under

    @property
    def _name(self) -> str:
        name = self.usage.name.partition(".")[0]
        return self.alias or unused(name, map(variable, self.usage.slots))

    def imports(self) -> list[str]:
        module, name = self.usage.target.partition(":")[0], self.usage.name.partition(".")[0]
        return [f"from {module} import {name}" + f" as {self._name}" * (self._name != name)]

    def inputs(self, recording: str = "") -> list[str]:
        """`recording` is the path of the argument that records gradients."""
        lines = []
        for slot in self.usage.slots:
            kind = self.dtype if slot.is_float else DOMAINS[slot.domain].dtype
            made = self.tensor(variable(slot), slot.shape, kind, slot.path == recording)
            if slot.is_number:
                made = repr(_typed(self.given.values[variable(slot)], kind))
            lines.append(f"{variable(slot)} = {made}")
        return lines

    def instance(self) -> list[str]:
        if not self.usage.is_class:
            return []
        usage, holder = self.usage, self._holder
        options = arguments(usage, {slot: variable(slot) for slot in usage.built_slots})
        options += (f"{k}={v}" for k, v in usage.options(self.given.sizes, literal)[0].items())
        cast = f".to(torch.{self.dtype})" * (usage.holds_tensors and self.dtype != "float32")
        lines = [
            f"{holder} = {self._name}({', '.join(options)}){cast}" + ".eval()" * usage.is_evaluating
        ]
        weights = [
            f"{literal(w.key)}: {self.tensor(weight_variable(w), w.shape or (), self._dtype_of(w))}"
            for w in usage.state
        ]
        if weights:
            lines.append(f"{holder}.load_state_dict({{{', '.join(weights)}}}, strict=False)")
        return lines

    def seeding(self) -> list[str]:
        return [f"torch.manual_seed({self.given.seed or 0})"] * self.usage.is_random

    def call(self, values: Mapping[Slot, str] | None = None, args: Sequence[str] = ()) -> str:
        usage = self.usage
        texts = {slot: variable(slot) for slot in usage.slots if not slot.is_built}
        texts |= values or {}
        options = (f"{k}={v}" for k, v in usage.options(self.given.sizes, literal)[1].items())
        method = usage.name.removeprefix(usage.name.partition(".")[0])
        function = (self._holder if usage.is_class else self._name) + method
        return f"{function}({', '.join([*(args or arguments(usage, texts)), *options])})"

    def output(self, part: Part, values: Mapping[Slot, str] | None = None) -> str:
        return self.call(values) + part.access

    def source(self, path: str) -> str:
        """The tensor that `grad` means by `path`."""
        slots = {slot.path: variable(slot) for slot in self.usage.slots}
        weights = {weight_variable(w): literal(w.key) for w in self.usage.state}
        return slots.get(path) or f"{self._holder}.get_parameter({weights[path]})"

    def held(self, path: str) -> str:
        """The tensor that `after` means by `path`."""
        return self.source(path).replace(".get_parameter(", ".get_buffer(")

    def tensor(self, name: str, shape: Shape, dtype: str, records: bool = False) -> str:
        value = self.given.values[name]
        options = f", dtype=torch.{dtype}" * (dtype not in ("float32", "int64", "bool"))
        lengths = [length(axis, self.given.sizes) for axis in shape]
        if not isinstance(value, dict):
            options += ", requires_grad=True" * records
            entries = _flat(rows := _typed(value, dtype))
            if len(entries) > MOST_REPEATS and len(set(entries)) == 1:
                return f"torch.full({lengths}, {entries[0]}{options})"
            return f"torch.tensor({rows}{options})"
        cycle = _typed(value["cycle"], dtype)  # a large tensor that repeats
        positions = f"torch.arange({math.prod(lengths)}).reshape({lengths}) % {len(cycle)}"
        return f"torch.tensor({cycle}{options})[{positions}]" + ".requires_grad_()" * records

    @property
    def _holder(self) -> str:
        return unused(self.holder, [self._name, *map(variable, self.usage.slots)])

    def _dtype_of(self, part: Part) -> str:
        return {"Real": self.dtype, "bool": "bool"}.get(part.item, "int64")


def _without(value: Json, axes: Sequence[bool], index: int) -> Json:
    """Leaves out one index along each axis that is marked."""
    if not axes:
        return value
    rows = [row for k, row in enumerate(value) if not (axes[0] and k == index)]
    return [_without(row, axes[1:], index) for row in rows]


def _flat(value: Any) -> list[Any]:
    return [entry for row in value for entry in _flat(row)] if isinstance(value, list) else [value]


def _typed(value: Any, dtype: str) -> Any:
    if isinstance(value, list):
        return [_typed(each, dtype) for each in value]
    if isinstance(value, str):
        from symcheck.exact.reals.notation import parse_number

        value = float(parse_number(value))
    return {"bool": bool, "int64": int}.get(dtype, float)(value)
