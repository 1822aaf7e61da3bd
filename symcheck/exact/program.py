"""A claim, compiled once and run on many inputs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Literal, NamedTuple

from symcheck.exact.blocks import LARGE, Blocks, in_blocks
from symcheck.exact.codec import from_json, to_json
from symcheck.exact.compiler import Compiler
from symcheck.exact.domains import Empty, belongs, sized
from symcheck.exact.errors import Stop, Undecided, Undefined, Unmet, Violated
from symcheck.exact.frames import Code, Tally
from symcheck.exact.reals.symbolic import meter
from symcheck.exact.values import Inputs, Tensor, Value
from symcheck.language import core, walk
from symcheck.language.core import Claim, Expr, Place, Type, Var
from symcheck.results import Example

Status = Literal["holds", "unmet", "assertion", "undefined", "undecided"]

FEW = 16  # entries, above which a tensor beside a large one is taken in blocks too
WIDE_LAYER = 32  # steps of a loop, in a claim that may read weights

EXACT = Compiler()
STATUS: dict[type[Stop], Status] = {
    Unmet: "unmet",
    Violated: "assertion",
    Undefined: "undefined",
    Undecided: "undecided",
}


class Outcome(NamedTuple):
    status: Status
    message: str = ""  # unmet: the name of the hypothesis
    place: Place | None = None

    @property
    def fails(self) -> bool:
        return self.status in ("assertion", "undefined")


def evaluate(expr: Expr, variables: Inputs | None = None, tally: Tally | None = None) -> Value:
    """Raises `Undefined` or `Undecided`."""
    variables = variables or {}
    return EXACT.function(list(variables), expr)([tally or Tally(), *variables.values()])


@cache
def blockwise() -> Compiler:
    from symcheck.exact.large.blockwise import Blockwise

    return Blockwise()


def is_wide(claim: Claim) -> bool:
    """Whether its literal sizes make a large input, or a large loop over a function's values."""
    kinds = [kind for param in claim.params for kind in walk.nodes(param.type)]
    for shape in (kind.shape for kind in kinds if isinstance(kind, core.TensorType)):
        if math.prod(size.value for size in shape if type(size) is core.Const) > LARGE:
            return True
    if not any(isinstance(kind, core.FunctionType) for kind in kinds):
        return False
    counts = (node.count for node in walk.nodes(claim.body) if isinstance(node, core.Range))
    return any(type(count) is core.Const and count.value >= WIDE_LAYER for count in counts)


def _in_blocks_if_long(value: Value) -> Value:
    return in_blocks(value) if type(value) is Tensor and len(value.entries) > FEW else value


class Program:
    """Without a `compiler` it is exact, and takes large tensors a block at a time."""

    def __init__(self, claim: Claim, compiler: Compiler | None = None) -> None:
        self.claim = claim
        self.variables = claim.variables
        self.is_wide = is_wide(claim)
        self._compiler = compiler
        self._types: dict[tuple[int, ...], dict[str, Type]] = {}

    @cached_property
    def _plain(self) -> Code:
        return (self._compiler or EXACT).function(self.variables, self.claim.body)

    @cached_property
    def _blockwise(self) -> Code:
        return (self._compiler or blockwise()).function(self.variables, self.claim.body)

    def has_blocks(self, inputs: Inputs) -> bool:
        return self.is_wide or Blocks in map(type, inputs.values())

    def run(self, inputs: Inputs, tally: Tally | None = None) -> Outcome:
        """The inputs must be in their types: see `accepts`."""
        tally = tally or Tally()
        outer = meter.set(tally.spend)
        try:
            values = map(inputs.__getitem__, self.variables)
            if self.is_wide and self._compiler is None:
                values = map(_in_blocks_if_long, values)
            (self._blockwise if self.has_blocks(inputs) else self._plain)([tally, *values])
        except Stop as stop:
            return Outcome(STATUS[type(stop)], stop.message, stop.place)
        except RecursionError:
            return Outcome("undecided", "an expression is nested too deeply")
        finally:
            meter.reset(outer)
        return Outcome("holds")

    def types(self, sizes: Mapping[str, int]) -> dict[str, Type]:
        """The type of each parameter at these sizes. Raises `Empty` if a size is undefined."""
        key = tuple(sizes[name] for name in self.claim.sizes)
        if key not in self._types:
            known = dict(zip(self.claim.sizes, key, strict=True))

            def size(expr: Expr) -> int:
                return known[expr.name] if isinstance(expr, Var) else int(evaluate(expr, known))

            try:
                self._types[key] = {p.name: sized(p.type, size) for p in self.claim.params}
            except Stop as stop:
                raise Empty from stop
        return self._types[key]

    def accepts(self, inputs: Inputs) -> bool:
        """Whether the sizes are sizes and each parameter is in its type."""
        if not all(type(inputs[name]) is int and inputs[name] >= 0 for name in self.claim.sizes):
            return False
        try:
            return all(belongs(inputs[name], kind) for name, kind in self.types(inputs).items())
        except Empty:
            return False

    def write(self, inputs: Inputs) -> Example:
        sizes = {name: inputs[name] for name in self.claim.sizes}
        types = self.types(sizes)
        return Example(sizes, {name: to_json(inputs[name], types[name]) for name in types})

    def read(self, example: Example) -> Inputs:
        """Raises `ValueError` unless the example is an input of this claim."""
        try:
            inputs: dict[str, Value] = {name: example.sizes[name] for name in self.claim.sizes}
            for name, kind in self.types(example.sizes).items():
                inputs.setdefault(name, from_json(example.values[name], kind))
        except KeyError as error:
            raise ValueError(f"the input has no value for {error}") from None
        except Empty:
            raise ValueError("the claim has no input at these sizes") from None
        if not self.accepts(inputs):
            raise ValueError("the input is not of the declared types")
        return inputs
