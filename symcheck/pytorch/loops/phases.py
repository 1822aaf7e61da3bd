"""Makes one step of the traces of all phases. Mostly the general phase covers the others."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from symcheck.tensor.loops.symbols import Column, Rebinder, loop_name, nothing, read
from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.cases import Origin, truth
from symcheck.tensor.symbolic.scalars import is_zero, ite, or_
from symcheck.tensor.symbolic.terms import FALSE, ZERO, Term

from . import kinds
from .heap import Slot
from .kinds import Held, Plain
from .paths import Path, Paths, forks_in, merged, paths_in
from .survey import FLAGS, Phase, Survey, finite

Reader = Callable[[Path], Term | None]
Trees = tuple[Paths | None, Mapping[Phase, Paths]]  # step 0 if it is apart, and each phase


def part_of(name: str, number: int, path: Path) -> Term | None:
    """The value, or one of its flags, that a path leaves in a column."""
    array = path.value and path.value.arrays.get(name)
    return array.entry.parts[number] if array else None


class Phases:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.step = survey, survey.step
        self.trees: Trees = survey.first, survey.phases
        self.columns: dict[str, Column] = {}
        self.of_slot: dict[Slot, list[str]] = {}
        forks = (test for tree in survey.phases.values() for test in forks_in(tree))
        self.has_special_start = is_zero(self.step) in forks
        self._declare()
        self._choose_starts()
        steps = {name: self._step_of(name) for name in self.columns}
        self.columns = {
            name: each._replace(step=steps[name]) for name, each in self.columns.items()
        }

    def flag(self, slot: Slot) -> str:
        """The name of the column that says whether a slot is set."""
        return loop_name(self.survey.serial, f"f{self.survey.misfits.index(slot)}")

    def _declare(self) -> None:
        survey = self.survey
        self.readers: dict[str, Reader] = {}
        for slot in survey.misfits:
            self._add(self.flag(slot), "bool", (), FALSE, partial(_is_set, slot))
        for slot in (*survey.kinds, *survey.left):
            named = [(n, leaf) for n, leaf in survey.names(slot) if isinstance(leaf, Plain | Held)]
            self.of_slot[slot] = [name for name, _ in named]
            starts = self._starts(slot)
            for name, leaf in named:
                start = starts.get(name) or nothing(leaf.sort)
                self._add(name, leaf.sort, leaf.shape, start, partial(self._held, slot, name))
                if slot in survey.left:
                    self._add_flags(name, leaf.shape, (FALSE,) * len(FLAGS))
        for root, store in survey.stores.items():
            entry = (root.node.exact if store.has_flags else finite(root.node.exact)).entry
            self._add(
                store.name, store.sort, root.shape, entry.value, partial(part_of, store.name, 0)
            )
            if store.has_flags:
                self._add_flags(store.name, root.shape, entry.parts[1:])

    def _add(self, name, sort, shape, start: Term, reader: Reader) -> None:  # type: ignore[no-untyped-def]
        self.columns[name], self.readers[name] = Column(name, sort, shape, start, start), reader

    def _add_flags(self, name: str, shape: tuple[Term, ...], starts: tuple[Term, ...]) -> None:
        for number, (flag, start) in enumerate(zip(FLAGS, starts, strict=True), 1):
            self._add(f"{name}.{flag}", "bool", shape, start, partial(part_of, name, number))

    def _held(self, slot: Slot, name: str, path: Path) -> Term | None:
        """While a slot is unset, its column holds its start."""
        is_unset = path.value and slot in path.value.unset
        return self.columns[name].start if is_unset else part_of(name, 0, path)

    def _starts(self, slot: Slot) -> dict[str, Term]:
        survey = self.survey
        if slot not in survey.kinds:
            return {}
        kind, start, named = survey.kinds[slot], survey.starts[slot], survey.names(slot)
        if slot in survey.misfits:
            pairs = [(*named[0], start)] if len(named) == 1 else []
        else:
            pairs = [(*pair, value) for pair, value in zip(named, kinds.flat(kind, start))]
        found = {}
        for name, leaf, value in pairs:
            array = kinds.array_in(value)
            if isinstance(leaf, Plain | Held) and array is not None:
                if slot not in survey.misfits:
                    found[name] = finite(array.expand(leaf.shape)).entry.value
                elif _can_stand_for(array, leaf):
                    entry = array.entry
                    found[name] = entry.value if leaf.sort == "bool" else entry.term
        return found

    def _choose_starts(self) -> None:
        """A maximum that starts from None or -inf may as well start from its first item."""
        first, general = self.survey.first, self.survey.phases.get(Phase())
        for slot in self.survey.misfits if first and general else ():
            assert first and general
            for name in (
                self.of_slot[slot] if not any(slot in p for p in self.survey.phases) else ()
            ):
                column, reader = self.columns[name], self.readers[name]
                value, later = merged(first, reader), merged(general, reader)
                if (
                    value
                    and later
                    and self._at_start(later) is not (value := self._at_start(value))
                ):
                    self.columns[name] = column._replace(start=value)
                    if self._at_start(later) is not value:
                        self.columns[name] = column

    def _reset(self, names: list[str]) -> dict[str, Callable[..., Term]]:
        columns = map(self.columns.__getitem__, names)
        return {each.name: partial(_start_at, each) for each in columns}

    def _at_start(self, term: Term) -> Term:
        return Rebinder({**self._reset(list(self.columns)), self.step.data[0]: lambda: ZERO})(term)

    def _step_of(self, name: str) -> Term:
        own = [slot for slot in self.survey.misfits if self.flag(slot) == name]
        return self.combined(self.readers[name], first=own) or self.columns[name].start

    def combined(
        self, reader: Reader, trees: Trees | None = None, first: list[Slot] | None = None
    ) -> Term | None:
        """A term for the general step, in whatever phase. It tests the slots in `first` first."""
        start, phases = trees or self.trees
        terms = {phase: term for phase, tree in phases.items() if (term := merged(tree, reader))}
        if general := terms.get(Phase()):
            for phase, term in terms.items():
                reset = Rebinder(self._reset([n for slot in phase for n in self.of_slot[slot]]))
                terms[phase] = general if reset(general) is reset(term) else term
        later = self._by_phase(terms, list(dict.fromkeys([*(first or ()), *self.survey.misfits])))
        opening = start and merged(start, reader)
        if not opening:
            return later
        opening = self._at_start(opening)
        if later and self._at_start(later) is opening:
            return later
        self.has_special_start = True
        return ite(is_zero(self.step), opening, later or nothing(opening.sort))

    def _by_phase(self, terms: Mapping[Phase, Term], slots: list[Slot]) -> Term | None:
        if len(set(terms.values())) <= 1:
            return next(iter(terms.values()), None)
        slot, *others = slots
        unset, is_set = (
            self._by_phase({p: t for p, t in terms.items() if (slot in p) == side}, others)
            for side in (True, False)
        )
        flag = read(self.flag(slot), "bool", ())
        return ite(flag, is_set, unset) if is_set and unset else is_set or unset

    def faults(self, trees: Trees | None = None) -> list[tuple[Term, Origin]]:
        """Each as a condition on the general step."""
        start, phases = trees or self.trees
        paths = [
            path
            for tree in (*phases.values(), *([start] if start else []))
            for path in paths_in(tree)
        ]
        by_origin: dict[Origin, None] = dict.fromkeys(
            o for path in paths for o in path.faults.values()
        )
        found = ((self.combined(partial(_fault, origin), trees), origin) for origin in by_origin)
        return [(fault, origin) for fault, origin in found if fault and fault is not FALSE]


def _fault(origin: Origin, path: Path) -> Term:
    return or_(*(fault for fault, cause in path.faults.items() if cause == origin))


def _is_set(slot: Slot, path: Path) -> Term | None:
    return path.value and truth(slot not in path.value.unset)


def _start_at(column: Column, *position: Term) -> Term:
    return column.at(column.start, position)


def _can_stand_for(start: Array, leaf: Plain | Held) -> bool:
    """Whether a column of this kind can hold, at every position, the one number of `start`."""
    sorts = {"real": ("real", "int", "bool"), "int": ("int", "bool"), "bool": ("bool",)}[leaf.sort]
    value = start.entry.value
    return start.entry.bad is FALSE and not value.free and value.sort in sorts
