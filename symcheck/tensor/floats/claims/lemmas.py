"""Turns a claim about floating point into one about the reals, which the kernel can check.

Each `floating` call becomes an unknown, with its bounds as hypotheses: it is in a range, and near
the exact value. What holds of every such unknown holds of what PyTorch computes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from symcheck.language import core, walk
from symcheck.language.core import Const, Expr, Prim, Traced, Var

from ..numbers.errors import Bounds
from ..numbers.spans import Span

_DIGITS = 6  # of a bound, so that a certificate does not rest on the last digits of a logarithm


class Unproved(Exception):
    """The bounds that a proof needs were not found. The text says why."""

    def __init__(self, reason: str, advice: str = "", is_final: bool = False) -> None:
        super().__init__(reason)
        self.advice, self.is_final = advice, is_final  # final: more effort would not help


class Site(NamedTuple):
    """A `floating` call, and the steps that every run has taken when it gets there."""

    call: Traced
    before: tuple[core.Step, ...]


class Guard(NamedTuple):
    definition: core.Definition  # of the call's arguments; defined unless the doubt comes true
    doubt: str


class Found(NamedTuple):
    results: Sequence[Bounds]  # of each number or tensor that the call gives; all are finite
    guards: Sequence[Guard]


def typed(claim: core.Claim) -> core.Claim:
    """With a float type for every call: its own arguments', or else the claim's first."""
    calls = walk.traced(claim)
    kinds = (kind for param in claim.params for kind in walk.nodes(param))
    named = [kind.dtype for kind in kinds if isinstance(kind, core.FloatType)]
    pins = {call.place: call.pins for call in reversed(calls) if call.wrappers.floating}

    def change(node: walk.Node) -> walk.Node:
        if not isinstance(node, Traced):
            return node
        own = (
            node.pins
            if node.wrappers.floating
            else tuple((dict(pins.get(node.place, ())) | dict(node.pins)).items())
        )
        dtypes = [*(pin for _, pin in own if "float" in pin), *named, "float32"]
        return replace(node, pins=own, form=core.Form(dtypes[0]))

    return walk.transform(claim, change)


class Lemma(NamedTuple):
    claim: core.Claim
    lines: list[str]  # the bounds, to read
    doubts: list[str]  # what is left to the prover, besides the claim


def real_claim(claim: core.Claim, bounds: Callable[[Site], Found], is_abstract: bool) -> Lemma:
    """With `is_abstract`, the exact value of a call is an unknown too, and needs no model.

    Raises `Unproved`."""
    rewriting = _Rewriting(claim, bounds, is_abstract)
    body = rewriting.visit(claim.body, (), {name: name for name in claim.variables})
    doubts = [guard.doubt for found in rewriting.found.values() for guard in found.guards]
    params = (*claim.params, *rewriting.params)
    return Lemma(replace(claim, params=params, body=body, needs=()), rewriting.lines, doubts)


Names = Mapping[str, str | None]  # the claim's variable that each name stands for, if any


@dataclass
class _Rewriting:
    claim: core.Claim
    bounds: Callable[[Site], Found]
    is_abstract: bool
    found: dict[object, Found] = field(default_factory=dict)
    params: list[core.Param] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    serial: count[int] = field(default_factory=count)
    exact: dict[tuple[object, ...], Var] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.open: set[int] = set()  # the nodes that hold a traced call
        for node in walk.nodes(self.claim.body):
            if isinstance(node, Traced) or any(
                id(each) in self.open for each in walk.children(node)
            ):
                self.open.add(id(node))
        calls = walk.traced(self.claim)
        self.floating = {
            _kind(call): call.wrappers.floating for call in calls if call.wrappers.floating
        }

    def fresh(self, stem: str) -> str:
        return f"{stem}#f{next(self.serial)}"

    def visit(self, node: walk.Node, before: tuple[core.Step, ...], names: Names) -> walk.Node:
        if id(node) not in self.open:
            return node
        match node:
            case core.Block():
                return self._block(node, before, names)
            case core.Call(definition, args) if id(definition) in self.open:
                held = [core.Let(self.fresh("argument"), arg) for arg in args]
                named = [
                    core.Let(name, Var(let.name)) for name, let in zip(definition.params, held)
                ]
                return self._block(core.Block((*held, *named), definition.body), before, names)
            case (
                core.Build()
                | core.Comprehension()
                | core.Scan()
                | core.Lambda()
                | core.Quantifier()
            ):
                if any(call.wrappers.floating for call in walk.traced(node)):
                    raise Unproved("a `floating` call is inside a loop of the claim", is_final=True)
                return node
        updates = {
            name: tuple(self.visit(item, before, names) for item in value)
            if type(value) is tuple
            else self.visit(value, before, names)
            for name, value in vars(node).items()
        }
        node = replace(node, **updates)
        return self._call(node, before, names) if isinstance(node, Traced) else node

    def _block(self, block: core.Block, before: tuple[core.Step, ...], names: Names) -> Expr:
        steps: list[core.Step] = []
        for step in block.steps:
            if isinstance(step, core.Use):
                is_hidden = any(self.is_abstract or c.wrappers.floating for c in walk.traced(step))
                steps += [] if is_hidden else [step]
                continue
            steps.append(self.visit(step, (*before, *steps), names))
            if isinstance(step, core.Let):
                alias = names.get(step.value.name) if isinstance(step.value, Var) else None
                names = {**names, step.name: alias}
        return core.Block(tuple(steps), self.visit(block.result, (*before, *steps), names))

    def _call(self, call: Traced, before: tuple[core.Step, ...], names: Names) -> Expr:
        key = _identity(call, names)
        floating = call.wrappers.floating
        if not floating and not (self.is_abstract and key and _kind(call) in self.floating):
            return call
        asked = replace(
            call, wrappers=call.wrappers._replace(floating=floating or self.floating[_kind(call)])
        )
        stated = (step for step in before if isinstance(step, core.Assume))
        question = (key or call, asked.wrappers, *stated)
        if question not in self.found:
            self.found[question] = self.bounds(Site(asked, before))
        found = self.found[question]
        is_near = all(each.error.is_known and each.exact.is_finite for each in found.results)
        if not floating and not is_near:
            return call
        held = [core.Let(self.fresh("argument"), arg) for arg in call.args]
        args = tuple(Var(let.name) for let in held)
        steps: list[core.Step] = [*held]
        steps += [
            core.Let(self.fresh("guard"), core.Call(each.definition, args)) for each in found.guards
        ]
        sizes = tuple(map(core.Let, call.sizes, args))
        exact: Expr | None = None
        if is_near and self.is_abstract and key:
            exact = self._unknown(call, sizes, steps, key)
            self._assume(
                call.gives,
                exact,
                None,
                [each._replace(value=each.exact) for each in found.results],
                steps,
            )
        elif is_near and not self.is_abstract:
            plain = replace(call, args=args, wrappers=call.wrappers._replace(floating=None))
            steps.append(core.Let(name := self.fresh("exact"), plain))
            exact = Var(name)
        if exact is not None and not floating:
            return core.Block(tuple(steps), exact)
        value = self._unknown(call, sizes, steps, None)
        self._assume(call.gives, value, exact, list(found.results), steps)
        self.lines += [_in_words(call, each) for each in found.results]
        return core.Block(tuple(steps), value)

    def _unknown(
        self,
        call: Traced,
        sizes: tuple[core.Let, ...],
        steps: list[core.Step],
        key: tuple[object, ...] | None,
    ) -> Var:
        """Any value of the call's type. Calls with one key share it."""
        parts = count()

        def of(kind: core.Type) -> Expr:
            if isinstance(kind, core.TupleType):
                return core.TupleOf(tuple(map(of, kind.items)))
            item = kind.item if isinstance(kind, core.TensorType) else kind
            name = item.name if isinstance(item, core.ScalarType) else "int"
            scalar = core.ScalarType("int" if name == "Nat" else name)
            shape = kind.shape if isinstance(kind, core.TensorType) else ()
            label = (*key, next(parts)) if key else (next(self.serial),)
            if label not in self.exact:
                self.exact[label] = Var(self.fresh("exact" if key else "floating"))
                taken = tuple(core.ScalarType("Nat") for _ in shape)
                self.params.append(
                    core.Param(
                        self.exact[label].name,
                        core.FunctionType(taken, scalar) if shape else scalar,
                    )
                )
            if not shape:
                return self.exact[label]
            indices = tuple(self.fresh("i") for _ in shape)
            extents = tuple(core.Block(sizes, extent) for extent in shape)
            return core.Build(
                extents, indices, core.Apply(self.exact[label], tuple(map(Var, indices)))
            )

        steps.append(core.Let(name := self.fresh("value"), of(call.gives)))
        return Var(name)

    def _assume(
        self,
        kind: core.Type,
        value: Expr,
        exact: Expr | None,
        bounds: list[Bounds],
        steps: list[core.Step],
    ) -> None:
        if isinstance(kind, core.TupleType):
            for position, item in enumerate(kind.items):
                self._assume(
                    item,
                    core.Field(value, position),
                    exact and core.Field(exact, position),
                    bounds,
                    steps,
                )
            return
        own = bounds.pop(0)
        indices = [self.fresh("i") for _ in getattr(kind, "shape", ())]
        at = tuple(map(Var, indices))
        entry, meant = (
            each and (core.At(each, at, safe=True) if at else each) for each in (value, exact)
        )
        assert entry
        conditions = _within(entry, own.value)
        if meant:
            gap = Prim("abs", (Prim("sub", (entry, meant)),))
            absolute, relative, floor = own.error
            conditions += [Prim("le", (gap, _outward(absolute, 1)))] if absolute < math.inf else []
            if 0 < relative < math.inf and floor < absolute:
                share = Prim("mul", (_outward(relative, 1), Prim("abs", (meant,))))
                conditions.append(Prim("le", (gap, Prim("add", (_outward(floor, 1), share)))))
        loops = tuple(
            core.For(name, core.Range(core.Size(value, axis))) for axis, name in enumerate(indices)
        )
        for condition in conditions:
            whole = core.Reduce("all", core.Comprehension(loops, condition)) if loops else condition
            steps.append(core.Assume(self.fresh("bound"), whole, self.claim.place))


def _kind(call: Traced) -> tuple[object, ...]:
    return call.place, call.wrappers._replace(floating=None), tuple(sorted(call.pins))


def _identity(call: Traced, names: Names) -> tuple[object, ...] | None:
    """Equal for calls that have one exact value, if their arguments are plain enough to tell."""

    def of(node: Expr) -> object:
        if isinstance(node, Prim):
            parts = tuple(map(of, node.args))
            return None if None in parts else (node.op, parts)
        return (
            names.get(node.name)
            if isinstance(node, Var)
            else (node.value,)
            if isinstance(node, Const)
            else None
        )

    args = tuple(map(of, call.args))
    return None if None in args else (*_kind(call), tuple(p.name for p in call.params), args)


def _rounded(bound: float, direction: int) -> Decimal:
    return Context(_DIGITS, ROUND_CEILING if direction > 0 else ROUND_FLOOR).create_decimal(
        Decimal(bound)
    )


def _outward(bound: float, direction: int) -> Const:
    number = Fraction(_rounded(bound, direction))
    return Const(number.numerator if number.denominator == 1 else number)


def _within(entry: Expr, span: Span) -> list[Expr]:
    if span.is_empty:
        return [Const(False)]
    pieces = [
        Prim(
            "and", (Prim("le", (_outward(low, -1), entry)), Prim("le", (entry, _outward(high, 1))))
        )
        for low, high in (
            span.pieces if all(a == b for a, b in span.pieces) else [(span.low, span.high)]
        )
    ]
    return [Prim("or", tuple(pieces))] if len(pieces) > 1 else list(pieces[0].args)


def _in_words(call: Traced, bounds: Bounds) -> str:
    slopes = "".join(
        f"the gradient for {r.part.name} of "
        for r in reversed(call.wrappers.readings)
        if r.kind == "grad"
    )
    if bounds.value.is_empty:
        return f"{slopes}{call.name} is never called"
    low, high = _rounded(bounds.value.low, -1), _rounded(bounds.value.high, 1)
    text = f"in floating point, {slopes}{call.name} is from {float(low):g} to {float(high):g}"
    is_near = bounds.error.absolute < math.inf
    return (
        text + f", and within {float(_rounded(bounds.error.absolute, 1)):g} of its exact value"
        if is_near
        else text
    )
