"""Makes one step of the traces of all phases. Mostly the general phase covers the others."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from symcheck.tensor.loops.symbols import Column, Rebinder, loop_name, names_in, nothing, read
from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.cases import Origin, truth
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.scalars import is_zero, ite, or_
from symcheck.tensor.symbolic.terms import FALSE, ZERO, Sort, SymTerm

from ..tracing.context import trace
from . import kinds
from .heap import Slot
from .kinds import Held, Plain
from .paths import Path, Paths, forks_in, merged, paths_in
from .survey import FLAGS, Phase, Survey, doubt_where

Reader = Callable[[Path], SymTerm | None]
Trees = tuple[Paths | None, Mapping[Phase, Paths]]  # step 0 if it is apart, and each phase


def with_flags(name: str) -> list[str]:
    return [name, *(f"{name}.{flag}" for flag in FLAGS)]


class Phases:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.step = survey, survey.step
        self.trees: Trees = survey.first, survey.phases
        self.columns: dict[str, Column] = {}
        self.of_slot: dict[Slot, list[str]] = {}
        forks = (test for tree in survey.phases.values() for test in forks_in(tree))
        self.has_special_start = is_zero(self.step) in forks
        self.doubts: list[Reader] = []  # where a column that is taken to be finite is not
        self.as_finite = Rebinder({})
        self._declare()
        self._drop_flags()
        self._choose_starts()
        steps = {name: self._step_of(name) for name in self.columns}
        self.columns = {n: each._replace(step=steps[n]) for n, each in self.columns.items()}

    def flag(self, slot: Slot) -> str:
        """The name of the column that says whether a slot is set."""
        return loop_name(self.survey.serial, f"f{self.survey.misfits.index(slot)}")

    def _declare(self) -> None:
        survey, starts = self.survey, self.survey.start_arrays()
        self.readers: dict[str, Reader] = {}
        for slot in survey.misfits:
            self.columns[self.flag(slot)] = Column(self.flag(slot), "bool", (), FALSE, FALSE)
            self.readers[self.flag(slot)] = partial(_is_set, slot)
        for slot in (*survey.kinds, *survey.left):
            self.of_slot[slot] = []
            for name, leaf in survey.names(slot):
                if isinstance(leaf, Plain | Held):
                    start = starts[name].expand(leaf.shape) if name in starts else None
                    entry = start.entry if start else _guess(survey.starts.get(slot), leaf.sort)
                    self._add(name, leaf.sort, Array(leaf.shape, entry), slot)
                    self.of_slot[slot].append(name)
        for root, store in survey.stores.items():
            self._add(store.name, store.sort, root.node.exact, None)

    def _add(self, name: str, sort: Sort, start: Array, slot: Slot | None) -> None:
        """The column of the value, and of each flag if it has them."""
        has_flags = name in self.survey.flagged or slot in self.survey.left
        for number, each in enumerate(with_flags(name) if has_flags else [name]):
            first = start.entry.parts[number]
            self.columns[each] = Column(each, "bool" if number else sort, start.shape, first, first)
            self.readers[each] = partial(self._left_in, slot, name, number)

    def _left_in(self, slot: Slot | None, name: str, number: int, path: Path) -> SymTerm | None:
        """While a slot is unset, its column holds its start."""
        if path.value and slot in path.value.unset:
            return FALSE if number else self.columns[name].start
        array = path.value and path.value.arrays.get(name)
        return array.entry.parts[number] if array else None

    def _drop_flags(self) -> None:
        """A sum never asks whether it is NaN, but a maximum does, and then has no closed form.
        Such a column is taken to be finite."""
        survey = self.survey
        values = [*survey.carried_names(), *(store.name for store in survey.stores.values())]
        trees = [tree for tree in (survey.first, *survey.phases.values()) if tree]
        steps = (merged(t, self.readers[n]) for n in values if n in self.readers for t in trees)
        asked = {name for step in steps if step for name in names_in(step)}
        exact = {store.name for store in survey.stores.values() if store.is_partial}
        dropped = []
        for name in sorted(survey.flagged - exact):
            _, bad, *others = with_flags(name)
            if not asked.isdisjoint([bad, *others]):
                start, reader = self.columns[bad].start, self.readers[bad]
                self.doubts += [partial(_always, start), reader]
                dropped += [bad, *others]
        self.as_finite = Rebinder(dict.fromkeys(dropped, lambda *_position: FALSE))
        self.columns = {n: each for n, each in self.columns.items() if n not in dropped}

    def _merged(self, tree: Paths, reader: Reader) -> SymTerm | None:
        term = merged(tree, reader)
        return term and self.as_finite(term)

    def _choose_starts(self) -> None:
        """A maximum that starts from None or -inf may as well start from its first item."""
        first, phases = self.survey.first, self.survey.phases
        if not first or Phase() not in phases:
            return
        slots = (slot for slot in self.survey.misfits if not any(slot in each for each in phases))
        for name in (name for slot in slots for name in self.of_slot[slot]):
            column, reader = self.columns[name], self.readers[name]
            value, later = self._merged(first, reader), self._merged(phases[Phase()], reader)
            if value and later and self._at_start(later) is not (value := self._at_start(value)):
                self.columns[name] = column._replace(start=value)
                if self._at_start(later) is not value:
                    self.columns[name] = column

    def _reset(self, names: list[str]) -> dict[str, Callable[..., SymTerm]]:
        parts = (part for name in names for part in with_flags(name) if part in self.columns)
        return {part: partial(_start_at, self.columns[part]) for part in parts}

    def _at_start(self, term: SymTerm) -> SymTerm:
        return Rebinder({**self._reset(list(self.columns)), self.step.data[0]: lambda: ZERO})(term)

    def _step_of(self, name: str) -> SymTerm:
        own = [slot for slot in self.survey.misfits if self.flag(slot) == name]
        return self.combined(self.readers[name], first=own) or self.columns[name].start

    def combined(
        self, reader: Reader, trees: Trees | None = None, first: list[Slot] | None = None
    ) -> SymTerm | None:
        """A term for the general step, in whatever phase. It tests the slots in `first` first."""
        start, phases = trees or self.trees
        terms = {
            phase: term for phase, tree in phases.items() if (term := self._merged(tree, reader))
        }
        if general := terms.get(Phase()):
            for phase, term in terms.items():
                reset = Rebinder(self._reset([n for slot in phase for n in self.of_slot[slot]]))
                terms[phase] = general if reset(general) is reset(term) else term
        later = self._by_phase(terms, list(dict.fromkeys([*(first or ()), *self.survey.misfits])))
        opening = start and self._merged(start, reader)
        if not opening:
            return later
        opening = self._at_start(opening)
        if later and self._at_start(later) is opening:
            return later
        self.has_special_start = True
        return ite(is_zero(self.step), opening, later or nothing(opening.sort))

    def _by_phase(self, terms: Mapping[Phase, SymTerm], slots: list[Slot]) -> SymTerm | None:
        if len(set(terms.values())) <= 1:
            return next(iter(terms.values()), None)
        slot, *others = slots
        unset, is_set = (
            self._by_phase({p: t for p, t in terms.items() if (slot in p) == side}, others)
            for side in (True, False)
        )
        flag = read(self.flag(slot), "bool", ())
        return ite(flag, is_set, unset) if is_set and unset else is_set or unset

    def faults(self, trees: Trees | None = None) -> list[tuple[SymTerm, Origin]]:
        """Each as a condition on the general step."""
        start, phases = trees or self.trees
        paths = [path for tree in (*phases.values(), start) if tree for path in paths_in(tree)]
        origins = dict.fromkeys(origin for path in paths for origin in path.faults.values())
        found = [(self.combined(partial(_fault, origin), trees), origin) for origin in origins]
        for bad in map(self.combined, () if trees else self.doubts):
            found.append((bad and doubt_where(bad), Origin("", trace().locate())))
        return [(fault, origin) for fault, origin in found if fault and fault is not FALSE]


def _fault(origin: Origin, path: Path) -> SymTerm:
    return or_(*(fault for fault, cause in path.faults.items() if cause == origin))


def _always(term: SymTerm, _path: Path) -> SymTerm:
    return term


def _is_set(slot: Slot, path: Path) -> SymTerm | None:
    return path.value and truth(slot not in path.value.unset)


def _start_at(column: Column, *position: SymTerm) -> SymTerm:
    return column.at(column.start, position)


def _guess(start: object, sort: Sort) -> Number:
    """What the column of an unset slot holds. Any value is sound; this one may save a case."""
    array = kinds.array_in(start)
    if array is None or array.entry.bad is not FALSE or array.entry.value.free:
        return Number(nothing(sort))
    term = array.entry.value if sort == "bool" else array.entry.term
    return Number(term if term.sort == sort or sort == "real" else nothing(sort))
