"""One case of one `floating` call: its hypotheses, its graph, and what stands in a proof's way."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from symcheck.language import core

from ...graph import Node
from ...symbolic import scalars, terms
from ...symbolic.cases import Case
from ...symbolic.terms import SymTerm
from ..analysis import Analysis
from ..numbers import errors, integers, spans
from ..numbers.errors import NONE, Bounds
from ..program import Program, Unmodelled
from ..values import NoRule
from .lemmas import Site, Unproved
from .premises import Premises

# They raise on some values, so they matter even where their results are not used.
_CHECKING = {"binary_cross_entropy", "gather", "index", "index_select", "embedding", "one_hot"}
_CHECKING |= {"scatter.src", "scatter.value", "scatter_add", "index_add", "index_put"}
_CHECKING |= {"nll_loss_forward"}


class Reading:
    def __init__(
        self,
        claim: core.Claim,
        site: Site,
        case: Case,
        sizes: Mapping[SymTerm, spans.Span],
        analysis: Analysis,
        is_stable: bool,
    ) -> None:
        call = site.call
        assert call.wrappers.floating
        self.case, self.call, self.analysis = case, call, analysis
        self.is_faithful = True  # whether the exact run takes the same branches
        for size, span in sizes.items():
            self.analysis.assume_term(size, span)
        for fact, holds in case.facts.items():
            self.analysis.assume_term(fact, spans.truths(holds, not holds))
        self.premises = Premises(claim, _solved(claim, site, case), self.analysis)
        for size in self.premises.sizes.values():
            self.analysis.assume_term(size, spans.NATURALS)
        self.premises.follow(site.before)
        for name, arg in zip(call.sizes, call.args, strict=False):
            given, own = self.premises.term(arg), case.sizes[name]
            self.analysis.assume_term(scalars.equal(given, own), spans.TRUE)
            self.analysis.assume_term(own, integers.span_of(given, self.analysis.terms))
        inputs = {
            param.name: self.premises.grid(arg, len(getattr(param.type, "shape", ())))
            for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True)
        }
        self.program = Program(
            self.analysis, case, inputs, call.wrappers.floating.device, is_stable
        )

    @property
    def is_impossible(self) -> bool:
        return self.analysis.is_contradictory

    @contextmanager
    def _modelling(self) -> Iterator[None]:
        try:
            yield
        except Unmodelled as error:
            where = f"{error.place.file}:{error.place.line}"
            reason = f"floating point has no rule for {error} (at {where})"
            raise Unproved(reason, self._missing_bounds() if "may" in str(error) else "") from None

    def after(self, reads: Sequence[tuple[Node, SymTerm | None]]) -> Reading:
        """With what the case says of the values that Python has read from tensors, in order."""
        pending = dict(self.case.facts)
        self._assume(pending)
        for node, symbol in reads:
            if self.is_impossible:
                break
            with self._modelling():
                value = self.program.value(node)
            if symbol is None and value.bounds.error != NONE:
                reason = "a shape or a draw depends on a rounded value"
                raise Unproved(f"{reason} (at {node.place.file}:{node.place.line})")
            if symbol is None:
                continue
            if not value.bounds.value.is_finite and node.dtype.startswith(("float", "bfloat")):
                raise self._not_finite(node)
            self.program.python.read[symbol] = value.reshape(()).entry
            if symbol.sort == "bool" and isinstance(answer := self.case.question(symbol), bool):
                pending[symbol] = answer
            self._assume(pending)
        return self

    def _assume(self, pending: dict[SymTerm, bool]) -> None:
        for fact, holds in list(pending.items()):
            parts = terms.subterms(fact)
            symbols = [
                part for part in parts if part.op == "input" and part.data[0].startswith("read ")
            ]
            if fact.fixed or any(symbol not in self.program.python.read for symbol in symbols):
                continue
            del pending[fact]
            try:
                condition = self.program.python.term(fact)
            except NoRule:
                self.is_faithful &= not symbols
                continue
            self.is_faithful &= not symbols or self.analysis.of(condition).error == NONE
            self.analysis.assume(condition, holds, is_exact=False)

    def may_hold(self, condition: SymTerm) -> bool:
        try:
            return self.analysis.of(self.program.python.term(condition)).value.has(1)
        except NoRule:
            return True

    def size_ranges(self) -> dict[SymTerm, spans.Span]:
        sizes = (size for size in self.case.sizes.values() if size.op == "size")
        return {size: integers.span_of(size, self.analysis.terms) for size in sizes}

    def bounds(self, nodes: Sequence[Node], recorded: Sequence[Node]) -> list[Bounds]:
        found = []
        with self._modelling():
            for node in recorded:
                if node.primitive in _CHECKING:
                    self.program.value(node)
                if self.call.wrappers.readings and _has_another_gradient(node):
                    raise Unmodelled(
                        f"the gradient of `{node.primitive}` of mixed types", node.place
                    )
            for node in nodes:
                value = self.program.value(node)
                is_empty = value.kernel.count(value.count()).high == 0
                bounds = errors.exactly(spans.FALSE) if is_empty else value.bounds
                found.append(bounds if self.is_faithful else bounds._replace(error=errors.UNKNOWN))
        return found

    def results(self, nodes: Sequence[Node], recorded: Sequence[Node]) -> list[Bounds]:
        """Raises `Unproved` unless each is finite."""
        found = self.bounds(nodes, recorded)
        for node, bounds in zip(nodes, found, strict=True):
            if not bounds.value.is_finite:
                raise self._not_finite(node)
        return found

    # Messages.

    def _not_finite(self, node: Node) -> Unproved:
        def span(node: Node) -> spans.Span:
            return self.program.values[node].bounds.value

        def operands(node: Node) -> list[Node]:
            return [] if node.primitive == "loop" else node.operands

        def is_cause(operand: Node) -> bool:
            """An infinity that a mask holds is one only if it is passed on."""
            return span(operand).nan or (not span(operand).is_finite and bool(operand.operands))

        while cause := next(filter(is_cause, operands(node)), None):
            node = cause
        what = "NaN" if span(node).nan else "an infinity"
        ranges = " and ".join(
            f"[{span(x).low:.4g}, {span(x).high:.4g}]" for x in operands(node)[:3]
        )
        name, where = (
            node.primitive.partition(".")[0].strip("_"),
            f"{node.place.file}:{node.place.line}",
        )
        reason = f"`{name}` at {where} is not proved free of {what} in {node.dtype}"
        return Unproved(
            reason + f", for operands in {ranges}" * bool(ranges), self._missing_bounds()
        )

    def _missing_bounds(self) -> str:
        """The hypotheses that a claim about floating point nearly always needs."""
        wanted = []
        for name, size in self.premises.sizes.items():
            if integers.span_of(size, self.analysis.terms).high == math.inf:
                wanted.append(f"{name} <= 1024")
        for name, grid in self.premises.leaves.items():
            span, holds = self.analysis.of(grid.entry).value, grid.entry.table.holds
            if "#" not in name and span.size >= getattr(holds, "largest", math.inf):
                wanted.append(
                    f"(abs({name}) <= 100).all()" if grid.indices else f"abs({name}) <= 100"
                )
        advice = [f"add bounds, such as assume({', '.join(wanted)})"] * bool(wanted)
        if weights := ", ".join(f"`{name}`" for name in self.program.unbounded):
            advice.append(
                f"nothing bounds {weights}: declare each with `state()` and assume a bound"
            )
        return "; ".join(advice)


def _has_another_gradient(node: Node) -> bool:
    """Autograd works in place, and so in the narrower type, unless it sees that it is traced."""
    is_mixed = len({each.dtype for each in node.operands}) > 1
    return is_mixed and node.primitive == "binary_cross_entropy_with_logits"


def _solved(claim: core.Claim, site: Site, case: Case) -> dict[str, SymTerm]:
    """The claim's sizes in the call's own, so that both write one shape in one way."""
    header, solved = Premises(claim, {}, Analysis()), {}
    header.follow(step for step in site.before if isinstance(step, core.Let))
    for name, arg in zip(site.call.sizes, site.call.args, strict=False):
        given = header.term(arg)
        for own, size in header.sizes.items():
            if own not in solved and (offset := given - size).op == "const":
                solved[own] = case.sizes[name] - offset
    return solved
