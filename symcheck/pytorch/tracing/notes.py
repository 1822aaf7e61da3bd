"""What the runs of one exploration have shown, beyond their outcomes."""

from __future__ import annotations

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from symcheck.language.formats import FORMATS
from symcheck.tensor.graph import Node, Scalar
from symcheck.tensor.symbolic.constants import is_rounded_single
from symcheck.tensor.symbolic.terms import SymTerm

from ..state.notes import StateNotes
from .context import Trace
from .integers import tells_ints

# What `finfo` gives. PyTorch's own code asks it too, for the default `eps` of `rms_norm`.
_LIMITS = {
    sign * limit
    for each in FORMATS.values()
    for limit in (2 * each.unit, each.largest, each.least_normal)
    for sign in (1, -1)
}


@dataclass
class Notes:
    tells_dtype: bool = False
    tells_recording: bool = False
    tells_grad_mode: bool = False
    tells_ints: bool = False
    asked_about: set[str] = field(default_factory=set)
    tests_identity: bool = False
    asks_types: bool = False
    thresholds: set[int] = field(default_factory=set)
    has_rounded_constant: bool = False  # such as a float32 softmax, made before the call
    digest: str = ""  # of every graph, with the user's lines
    state: StateNotes = field(default_factory=StateNotes)

    def add(self, run: Trace) -> None:
        numbers = {node: number for number, node in enumerate(run.recorded)}
        rows = [_plain(_row(node), numbers) for node in numbers]
        self.digest = sha256(repr((self.digest, rows)).encode()).hexdigest()
        self.tells_dtype |= any(map(_holds_limit, numbers))
        self.tells_ints |= run.tells_ints or tells_ints(numbers, run.tells_dtype)
        self.has_rounded_constant |= any(map(_is_rounded_constant, numbers))
        self.note_forms(run)

    def note_forms(self, run: Trace) -> None:
        self.tells_dtype |= run.tells_dtype
        self.tells_recording |= run.tells_recording
        self.tells_grad_mode |= run.tells_grad_mode
        self.tests_identity |= run.tests_identity
        self.asks_types |= run.asks_types or run.tests_identity
        self.thresholds |= run.thresholds
        self.asked_about |= run.asked_about
        self.state.add(run.hidden.state)


def _row(node: Node) -> list[Any]:
    what = node.primitive, node.args, list(node.keywords.items()), node.output
    return [*what, node.dtype, node.shape, node.exact.entry.parts, node.place]


def _is_rounded_constant(node: Node) -> bool:
    is_single = node.primitive == "constant" and node.dtype == "float32"
    return is_single and any(type(x) is float and is_rounded_single(x) for x in node.args)


def _holds_limit(node: Node) -> bool:
    values = (arg.value if isinstance(arg, Scalar) else arg for arg in node.args)
    return any(isinstance(value, float) and value in _LIMITS for value in values)


def _plain(value: Any, numbers: dict[Node, int]) -> Any:
    if isinstance(value, Node):
        return "node", numbers.get(value)
    if isinstance(value, SymTerm):
        return value.digest
    if isinstance(value, Scalar):
        return value.value, _plain(value.exact.parts, numbers)
    if isinstance(value, list | tuple):
        return [_plain(item, numbers) for item in value]
    return value
