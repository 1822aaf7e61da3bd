"""Traces a `floating` call in each case that the hypotheses allow, and bounds its results."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from itertools import combinations, product

from symcheck.language import core
from symcheck.tensor.floats import analysis
from symcheck.tensor.floats.analysis import Effort
from symcheck.tensor.floats.claims.lemmas import Found, Guard, Site, Unproved
from symcheck.tensor.floats.claims.reading import Reading
from symcheck.tensor.floats.numbers import errors, spans
from symcheck.tensor.floats.numbers.errors import Bounds
from symcheck.tensor.floats.values import OneOrMany
from symcheck.tensor.outcomes import Branch, Leaf, Raises, Returns, Tree, Uncovered, causes
from symcheck.tensor.symbolic.cases import Case, Origin, Split
from symcheck.tensor.symbolic.terms import SymTerm, const, size, subterms

from ..declarations.preparation import fitting, prepared
from ..declarations.signature import Signature
from ..loops.session import Loops
from ..models.explore import MOST_FACTS, MOST_RUNS
from ..models.model import check_fit, emitted, left_behind
from ..refuter.drawing.constants import names_a_device
from ..target import Target
from ..tracing import Notes, run_case
from ..tracing.context import Trace
from . import gpu
from .reads import is_floating

_MOST_SCALARS = 4  # whose forms are tried in every combination
_MOST_LEAST = 3  # a case is tried at its least sizes, so these stay small
_NOTHING = core.TupleType(())

Box = dict[SymTerm, spans.Span]
Path = tuple[tuple[SymTerm, bool], ...]


@dataclass
class _Notes(Notes):
    last: Trace | None = None

    def add(self, run: Trace) -> None:
        super().add(run)
        self.last = run


@dataclass(eq=False)
class Bounding:
    """Of the calls of one claim. Each case is traced once, for all efforts and hypotheses."""

    deadline: float = math.inf
    stable: list[str] = field(default_factory=list)  # the stable forms that were last read
    _loops: dict[object, Loops] = field(default_factory=dict)
    _runs: dict[object, tuple[Leaf | Split, _Notes]] = field(default_factory=dict)

    def traced(
        self, signature: Signature, target: Target, case: Case
    ) -> tuple[Leaf | Split, _Notes]:
        key = signature.place, repr(signature), tuple(case.sizes.items()), tuple(case.facts.items())
        if key not in self._runs:
            context, notes = copy_context(), _Notes()
            context.run(is_floating.set, True)
            loops = self._loops.setdefault(key[:2], Loops())
            device, dtype = signature.plan.autocast or ("cpu", "")
            if device != "cpu":
                signature = replace(
                    signature, plan=signature.plan._replace(autocast=("cpu", dtype))
                )
            with (
                target.workspace.active(),
                nullcontext() if device == "cpu" else gpu.casts_of_cuda(),
            ):
                outcome = context.run(loops.run, lambda: run_case(signature, target, case, notes))
            self._runs[key] = outcome, notes
        return self._runs[key]

    def bounds(
        self, claim: core.Claim, site: Site, effort: Effort, is_stable: bool = False
    ) -> Found:
        """Raises `Unproved` or `TimeoutError`.

        With `is_stable`, well-known unstable forms are read as the stable ones."""
        call = site.call
        free = [leaf.name for leaf in prepared(call)[0].leaves if not leaf.pin]
        if len(free) > _MOST_SCALARS:
            raise Unproved(
                "the code has too many forms; declare each scalar as `float`", is_final=True
            )
        if call.wrappers.ranks or any(isinstance(n, core.ListType) for n in _parts(call.gives)):
            raise Unproved(
                "`floating` has no model of ranks, or of a list as a result", is_final=True
            )
        if call.wrappers.floating and call.wrappers.floating.device != "cpu":
            _expect_portable(call)
        plains = [frozenset(each) for k in range(len(free) + 1) for each in combinations(free, k)]
        forms, walks = [call.form._replace(plain=plain) for plain in plains], []
        for form in forms:
            walk = _Walk(
                self, claim, site._replace(call=replace(call, form=form)), effort, is_stable
            )
            walks.append(walk.run())
            if walk.notes.tells_recording and not form.recording:
                names = [leaf.name for leaf in walk.signature.leaves if leaf.kind == "Real"]
                asked = sorted(walk.notes.asked_about.intersection(names))
                subsets = (each for k in range(len(asked)) for each in combinations(asked, k + 1))
                forms += [
                    form._replace(recording=frozenset(each)) for each in (names, *subsets) if each
                ]
            if walk.notes.tells_grad_mode and not (form.no_grad or call.wrappers.takes_gradient):
                forms.append(form._replace(no_grad=True))
        running = [walk for walk in walks if not walk.refusal]
        if not running:
            raise Unproved(walks[0].refusal, is_final=True)
        self.stable = [line for walk in running for line in walk.stable]
        columns = zip(*(results for walk in running for results in walk.results), strict=True)
        results = list(map(analysis.joined, columns)) or [analysis.joined([])] * len(
            _parts(call.gives)
        )
        return Found(results, [guard for walk in running for guard in walk.guards])


def _expect_portable(call: core.Traced) -> None:
    """The code is traced on the CPU, so it must not ask where it runs."""
    assert call.wrappers.floating
    if call.wrappers.floating.device != "cuda" or not gpu.policies():
        raise Unproved(f"the casts of {call.wrappers.floating.device} are not known", is_final=True)
    if names_a_device(prepared(call)[1]):
        raise Unproved("the code names a device, and may do something else on a GPU", is_final=True)


def _parts(kind: core.Type) -> list[core.Type]:
    return (
        [p for item in kind.items for p in _parts(item)]
        if isinstance(kind, core.TupleType)
        else [kind]
    )


class _Walk:
    """Through the cases of one form."""

    def __init__(
        self, bounding: Bounding, claim: core.Claim, site: Site, effort: Effort, is_stable: bool
    ) -> None:
        self.bounding, self.claim, self.site = bounding, claim, site
        self.effort, self.is_stable = effort, is_stable
        self.signature, self.target = prepared(site.call)
        whole = {name: size(name, 0) for name in site.call.sizes}
        ranges = self._reading(Case(whole, {}), None).size_ranges()
        self.reach = {name: _from_least(term, ranges[term]) for name, term in whole.items()}
        self.refusal = ""  # the error over a type, if the code raises one in this form

    def run(self) -> _Walk:
        while True:
            self.notes, self.runs = Notes(), 0
            self.results: list[list[Bounds]] = []
            self.guards: list[Guard] = []
            self.stable: list[str] = []
            self.raised: list[Raises] = []
            self._visit(Case(self.reach, {}), ())
            with self.target.workspace.active():
                changed, remembered = left_behind(
                    self.signature, self.target, self.reach, self.notes
                )
            if remembered:
                raise Unproved(f"a call changes `{remembered}` and may read it", is_final=True)
            if changed == self.signature.changed:
                break
            self.signature = replace(self.signature, changed=changed)
        for end in self.raised if not self.results else ():
            with fitting(self.site.call, self.target):
                check_fit(end)
            self.refusal = end.origin.reason if end.is_over_type else self.refusal
        return self

    def _reading(
        self, case: Case, run: Trace | None, sizes: Mapping[SymTerm, spans.Span] | None = None
    ) -> Reading:
        known = analysis.Analysis(self.effort, self.bounding.deadline)
        reading = Reading(self.claim, self.site, case, sizes or {}, known, self.is_stable)
        try:
            return reading.after(run.reads if run else [])
        except OneOrMany:
            advice = "assume that the norm is over more than one entry"
            raise Unproved("the code branches on a norm, perhaps of one entry", advice) from None

    def _visit(self, case: Case, path: Path) -> None:
        self.runs += 1
        if self.runs > MOST_RUNS or len(case.facts) > MOST_FACTS:
            raise Unproved("the code has too many cases", is_final=True)
        if path and self._reading(case, None).is_impossible:
            return
        outcome, notes = self.bounding.traced(self.signature, self.target, case)
        run = notes.last
        if run:
            self.notes.note_forms(run)
        reading = (
            None
            if isinstance(outcome, Split) and not (run and run.reads)
            else self._reading(case, run)
        )
        if reading and reading.is_impossible:
            return
        if isinstance(outcome, Split):
            condition, *sides = case.split(outcome.condition)
            for side, holds in zip(sides, (True, False), strict=True):
                if side:
                    self._visit(side, (*path, (condition, holds)))
        elif isinstance(outcome, Returns):
            assert run and reading
            self._bound(case, path, outcome, run, reading)
        elif isinstance(outcome, Uncovered) and not _is_open(path):
            at = outcome.origin.place
            raise Unproved(f"{outcome.origin.reason} (at {at.file}:{at.line})", is_final=True)
        else:
            self.raised += [outcome] if isinstance(outcome, Raises) else []
            self._guard(outcome, path)

    def _bound(self, case: Case, path: Path, leaf: Returns, run: Trace, reading: Reading) -> None:
        boxes: list[Box] = [{}]
        if self.effort.boxes > 1:
            boxes = list(_ranges(reading.size_ranges(), self.effort.boxes))
        for box in boxes:
            each = self._reading(case, run, box) if box else reading
            if each.is_impossible:
                continue
            try:
                found = each.results(leaf.results, run.recorded)
            except OneOrMany as open_count:
                boxes += [box | {open_count.count: part} for part in open_count.parts]
                continue
            is_near = any(bounds.error.is_known for bounds in found)
            if is_near and (run.hidden.draws or not self._is_like_plain(case, leaf)):
                found = [bounds._replace(error=errors.UNKNOWN) for bounds in found]
            self.results.append(found)
            self.stable += each.program.stable
        faults = tuple(
            fault for fault in run.faults if any(map(reading.may_hold, causes(fault[0])))
        )
        if faults:
            self._guard(Returns(faults, (), {}, 0), path)

    def _is_like_plain(self, case: Case, leaf: Returns) -> bool:
        """Code that asks for the dtype of a product may do something else under autocast."""
        if self.signature.plan.autocast is None:
            return True
        plain = replace(self.signature, plan=self.signature.plan._replace(autocast=None))
        other = self.bounding.traced(plain, self.target, case)[0]
        return isinstance(other, Returns) and other.values == leaf.values

    def _guard(self, leaf: Leaf, path: Path) -> None:
        """Leaves it to the prover that no input comes here, or meets one of these faults."""
        tree: Tree = leaf
        for condition, holds in reversed(path):
            if not _reads_floats(condition):
                sides = tree, Returns((), (), {}, 0)
                tree = Branch(condition, *(sides if holds else sides[::-1]))
        model = emitted(replace(self.signature, result=_NOTHING), tree, self.reach)
        faults = leaf.faults if isinstance(leaf, Returns) else ()
        for fault, origin in faults:
            if model.unknowns or _reads_floats(fault):
                raise Unproved(_may_happen(origin))
        is_refusal = isinstance(leaf, Raises) and leaf.is_over_type and not self.results
        is_provable = _is_open(path) and not model.unknowns
        if not isinstance(leaf, Returns) and not is_refusal and not is_provable:
            raise Unproved(_may_happen(leaf.origin))
        doubt = leaf.faults[0][1] if isinstance(leaf, Returns) else leaf.origin
        self.guards.append(Guard(model.definition, _may_happen(doubt)))


def _from_least(term: SymTerm, span: spans.Span) -> SymTerm:
    """A size, without the small values that the hypotheses rule out."""
    if span.only is not None:
        return const(int(span.only))
    return size(term.data[0], int(min(span.low, _MOST_LEAST)))


def _may_happen(origin: Origin) -> str:
    return f"it is not ruled out that {origin.reason} (at {origin.place.file}:{origin.place.line})"


def _reads_floats(term: SymTerm) -> bool:
    return any(part.op == "input" and part.data[0].startswith("read ") for part in subterms(term))


def _is_open(path: Path) -> bool:
    """Whether the prover might rule a case out."""
    return any(not _reads_floats(condition) for condition, _ in path)


def _ranges(sizes: Mapping[SymTerm, spans.Span], most: int) -> Iterator[dict[SymTerm, spans.Span]]:
    """At most so many boxes that cover the sizes, each with the same ratio of its ends."""
    wide = {size: span for size, span in sizes.items() if max(span.low, 1) < span.high < math.inf}
    for ratio in (1.25, 1.5, 2, 3, 4, 8, 16, 64, 1024, math.inf):
        cuts = [_cut(span, ratio) for span in wide.values()]
        if math.prod(map(len, cuts)) <= most:
            break
    return (dict(zip(wide, box, strict=True)) for box in product(*cuts))


def _cut(span: spans.Span, ratio: float) -> list[spans.Span]:
    pieces, low = [], span.low
    while low <= span.high:
        high = float(math.floor(min(max(low * ratio - 1, low) if low else 0, span.high)))
        pieces.append(spans.between(low, high))
        low = high + 1
    return pieces
