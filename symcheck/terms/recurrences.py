"""Lowers a loop that carries a state.

Each number in the state, such as the entries of a tensor or the length of a list, is a column. A
column becomes a function symbol of the step, its indices and the variables bound around the loop.
Every term is total, so functions that meet the recurrence exist, and it can be given as a fact.
A column with a closed form needs no symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from . import build as b
from . import values as v
from .binders import Function, filled, nest, substitute
from .closed_forms import Rule, expanded, solve
from .inputs import Inputs
from .term import Sort, Symbol, Term

LOOP = "loop"  # the text of the events that state a recurrence
EXPANSION = "loop as a sum"
MAX_PASSES = 50  # over a loop's body, to learn the form of its state

# The way from a state to one of its parts: positions in tuples, ("size", axis), ("entry", rank),
# "length" and "item".
Path = tuple[int | str | tuple[str, int], ...]
Step = Callable[[Term, v.TermValue], v.TermValue]


class Recurrence(NamedTuple):
    """A symbol at `params` is `start` if the first is 0. Where that is one more, it is `step`."""

    params: tuple[Term, ...]
    start: Term
    step: Term


class _Column(NamedTuple):
    term: Term
    ranges: tuple[Term, ...]  # of its indices


class _Form(NamedTuple):
    """What all states have in common."""

    sorts: dict[Path, Sort]
    solved: dict[Path, Function]  # of the step and the indices


class Recurrences:
    """The loops of one claim."""

    def __init__(self, inputs: Inputs) -> None:
        self._defined: dict[Symbol, Recurrence] = {}
        self.quantified: set[Symbol] = set()  # the variables of quantifiers
        self._inputs = inputs
        self._probes = count()
        self._shared: dict[object, dict[Path, Symbol]] = {}

    def states(self, label: str, steps: Term, start: v.TermValue, trial: Step) -> States:
        """`trial` takes a step, and notes nothing."""
        time, axes = v.fresh(), _Axes()
        first = dict(_columns(start, axes))
        sizes = {p: c.term for p, c in first.items() if _is_extent(p) and not c.ranges}
        fixed = {path: Function((time,), size) for path, size in sizes.items()}  # until one changes
        form = _Form({path: column.term.sort for path, column in first.items()}, fixed)
        for _ in range(MAX_PASSES):
            probes = {
                path: Symbol(f"%state {next(self._probes)}", sort, (Sort.INT,) * (1 + _rank(path)))
                for path, sort in form.sorts.items()
                if path not in form.solved
            }
            before = States(form, probes, (), axes).at(time)
            following = dict(_columns(trial(time, before), axes))
            if (wider := _widened(form, following, sizes)) != form:
                sizes = {path: size for path, size in sizes.items() if path in wider.solved}
                form = _Form(wider.sorts, {path: fixed[path] for path in sizes})
                continue
            rules = {
                path: (_term(first, path, probe.sort), _term(following, path, probe.sort))
                for path, probe in probes.items()
            }
            if not (solved := self._solved(steps, rules, probes, [time, *axes.made])):
                break
            form = _Form(form.sorts, form.solved | solved)
        else:
            raise v.Unsupported("a loop whose state keeps changing its form")
        outer = self._outer(rules, {time.data, *(i.data for i in axes.made), *probes.values()})
        symbols = self._symbols(label, rules, probes, [time, *axes.made], outer)
        return States(form, symbols, tuple(outer), axes)

    def define(
        self, states: States, time: Term, start: v.TermValue, following: v.TermValue
    ) -> None:
        """Keeps the rules of a loop whose state at `time` is followed by `following`."""
        ends = [dict(_columns(state, states.axes)) for state in (start, following)]
        own = [time, *states.axes.made]
        standard, params = _standard(own, states.outer)
        for path, symbol in states.symbols.items():
            first, step = (substitute(_term(end, path, symbol.sort), standard) for end in ends)
            used = (*params[: 1 + _rank(path)], *params[len(own) :])
            self._defined.setdefault(symbol, Recurrence(used, first, step))

    def used_in(self, formulas: Iterable[Term]) -> dict[Symbol, Recurrence]:
        """Leaves out the inner loops that only trial steps met."""
        wanted = {symbol for formula in formulas for symbol in formula.free}
        found: dict[Symbol, Recurrence] = {}
        while new := [s for s in self._defined if s in wanted and s not in found]:
            for symbol in new:
                rule = found[symbol] = self._defined[symbol]
                wanted |= rule.start.free | rule.step.free
        return found

    def _solved(
        self,
        steps: Term,
        rules: Mapping[Path, tuple[Term, Term]],
        probes: Mapping[Path, Symbol],
        own: Sequence[Term],
    ) -> dict[Path, Function]:
        unsolved = set(probes.values())
        while readers := {  # inner loops that read the state
            symbol
            for symbol, rule in self._defined.items()
            if symbol not in unsolved and unsolved & (rule.start.free | rule.step.free)
        }:
            unsolved |= readers
        found = {}
        for path, (start, step) in rules.items():
            params = tuple(own[: 1 + _rank(path)])
            before = b.app(probes[path], params)
            value = solve(
                Rule(steps, own[0], before, start, step, lambda t: unsolved.isdisjoint(t.free))
            )
            if value is not None:
                found[path] = Function(params, value)
        return found

    def _outer(self, rules: Mapping[Path, Sequence[Term]], own: set[Symbol]) -> list[Term]:
        """The variables that a comprehension, loop or quantifier around this loop binds."""
        free = {symbol for pair in rules.values() for term in pair for symbol in term.free} - own
        bound = [s for s in free if s in self.quantified or v.is_fresh(s)]
        if any(symbol.params for symbol in bound):
            raise v.Unsupported("a loop that reads a quantified tensor, list or function")
        return [b.app(symbol) for symbol in sorted(bound, key=lambda s: (len(s.name), s.name))]

    def _symbols(
        self,
        label: str,
        rules: Mapping[Path, tuple[Term, Term]],
        probes: Mapping[Path, Symbol],
        own: Sequence[Term],
        outer: Sequence[Term],
    ) -> dict[Path, Symbol]:
        """Loops with the same rules get the same symbols, wherever they stand."""
        standard, params = _standard(own, outer)
        context = params[len(own) :]
        around = tuple(Sort.INT if name.integer else Sort.REAL for name in context)
        numbered = {
            path: Symbol(f"%column {k}", probe.sort, probe.params + around)
            for k, (path, probe) in enumerate(probes.items())
        }
        new = {probes[path]: symbol for path, symbol in numbered.items()}
        terms = [substitute(term, standard) for pair in rules.values() for term in pair]
        key = tuple(numbered.items()), tuple(_renamed(term, new, context) for term in terms)
        if key not in self._shared:
            self._shared[key] = {
                path: self._inputs.symbol(_label(label, path, like), like.sort, like.params)
                for path, like in numbered.items()
            }
        return self._shared[key]


def _standard(own: Sequence[Term], outer: Sequence[Term]) -> tuple[dict[Term, Term], list[Term]]:
    """Numbered variables for those of a loop: what to put in place of each, and the variables."""
    names = [b.variable(f"%at {k}") for k in range(len(own))]
    names += [b.variable(f"%around {k}", max(x.sort, Sort.NAT)) for k, x in enumerate(outer)]
    pairs = zip([*own, *outer], names, strict=True)
    return {old: v.truth(new) if old.sort is Sort.BOOL else new for old, new in pairs}, names


class _Axes:
    """One variable for each depth of indices, the same in every state."""

    def __init__(self) -> None:
        self.made: list[Term] = []

    def first(self, number: int) -> list[Term]:
        while len(self.made) < number:
            self.made.append(v.fresh())
        return self.made[:number]


class States(NamedTuple):
    """The states of one loop."""

    form: _Form
    symbols: Mapping[Path, Symbol]
    outer: tuple[Term, ...]
    axes: _Axes

    def at(self, time: Term) -> v.TermValue:
        return self._part((), (time,))

    def equations(self, time: Term, state: v.TermValue) -> list[Term]:
        """That the state at `time` is `state`, column by column."""
        columns = dict(_columns(state, self.axes))
        facts = []
        for path, own in _columns(self.at(time), self.axes):
            if path in self.symbols and path in columns:
                facts.append(self._everywhere(own, v.same(own.term, columns[path].term)))
        return facts

    def expansions(
        self, time: Term, start: v.TermValue, following: v.TermValue, steps: Term
    ) -> list[Term]:
        """The last state of each discounted sum, as a sum. Induction needs the recurrence too."""
        first, after, last = (
            dict(_columns(s, self.axes)) for s in (start, following, self.at(steps))
        )
        facts = []
        for path, own in _columns(self.at(time), self.axes):
            if path in self.symbols and "item" not in path and own.term.sort is not Sort.BOOL:
                begun, step = (_term(state, path, own.term.sort) for state in (first, after))
                rule = Rule(
                    steps, time, own.term, begun, step, partial(_is_free_of, self.symbols[path])
                )
                if (total := expanded(rule)) is not None:
                    facts.append(self._everywhere(last[path], b.equal(last[path].term, total)))
        return facts

    def _everywhere(self, column: _Column, fact: Term) -> Term:
        indices = self.axes.first(len(column.ranges))
        return nest("all", list(zip(column.ranges, indices, strict=True)), fact)

    def _part(self, path: Path, args: tuple[Term, ...]) -> v.TermValue:
        if path in self.form.solved:
            return self.form.solved[path](*args)
        if path in self.symbols:
            return b.app(self.symbols[path], (*args, *map(v.number, self.outer)))
        depth = len(path)
        below = {other[depth] for other in self.form.sorts if other[:depth] == path}
        if "length" in below:
            size, index = v.number(self._part((*path, "length"), args)), v.fresh()
            item = v.Single(self._part((*path, "item"), (*args, index)))
            return v.Loop(b.maximum(size, b.ZERO), index, item)
        if positions := [key for key in below if isinstance(key, int)]:
            return v.Record(tuple(self._part((*path, k), args) for k in range(max(positions) + 1)))
        if not below:
            return v.NOTHING
        axes = range(len(below) - 1)
        shape = tuple(v.number(self._part((*path, ("size", axis)), args)) for axis in axes)
        indices = tuple(v.fresh() for _ in axes)
        entry = self._part((*path, ("entry", len(axes))), (*args, *indices))
        return v.Grid(shape, indices, v.scalar(entry))


def _columns(
    value: v.TermValue, axes: _Axes, path: Path = (), ranges: tuple[Term, ...] = ()
) -> Iterator[tuple[Path, _Column]]:
    if isinstance(value, Term):
        yield path, _Column(value, ranges)
    elif isinstance(value, v.Record):
        for position, item in enumerate(value.items):
            yield from _columns(item, axes, (*path, position), ranges)
    elif isinstance(value, v.Grid):
        for axis, size in enumerate(value.shape):
            yield (*path, ("size", axis)), _Column(size, ranges)
        entry = v.entry(value, axes.first(len(ranges) + len(value.shape))[len(ranges) :])
        yield (*path, ("entry", len(value.shape))), _Column(entry, (*ranges, *value.shape))
    elif isinstance(value, v.Routine):
        raise v.Unsupported("a function that a loop carries")
    elif value is not v.NOTHING:
        size = v.length(value)
        yield (*path, "length"), _Column(size, ranges)
        item = v.item_at(value, axes.first(len(ranges) + 1)[-1])
        yield from _columns(item, axes, (*path, "item"), (*ranges, size))


def _is_free_of(symbol: Symbol, term: Term) -> bool:
    return symbol not in term.free


def _is_extent(path: Path) -> bool:
    match path:
        case (*_, "length" | ("size", _)):
            return True
    return False


def _rank(path: Path) -> int:
    entries = [key[1] for key in path if isinstance(key, tuple) and key[0] == "entry"]
    return path.count("item") + sum(entries)


def _widened(form: _Form, following: Mapping[Path, _Column], sizes: Mapping[Path, Term]) -> _Form:
    """The form that holds the next state too. `sizes` were taken not to change."""
    sorts = dict(form.sorts)
    for path, column in following.items():
        sorts[path] = max(sorts.get(path, Sort.BOOL), column.term.sort)
    changed = [p for p, size in sizes.items() if p in following and following[p].term is not size]
    return _Form(sorts, {p: value for p, value in form.solved.items() if p not in changed})


def _term(columns: Mapping[Path, _Column], path: Path, sort: Sort) -> Term:
    """A column is missing under a list that is empty, where any value will do."""
    term = columns[path].term if path in columns else b.FALSE
    return term if sort is Sort.BOOL else v.number(term)


def _renamed(root: Term, new: Mapping[Symbol, Symbol], more: Sequence[Term]) -> Term:
    """With other function symbols, which take `more` arguments."""

    def applied(symbol: Symbol) -> Callable[..., Term]:
        return lambda *args: b.app(symbol, (*args, *more))

    return filled(root, {old: applied(symbol) for old, symbol in new.items()})


def _label(state: str, path: Path, like: Symbol) -> str:
    """The state `total,count#3` has two parts. `total` after `t` steps is shown as `total@(t)`."""
    names = state.partition("#")[0].split(",")
    first = path[0] if path else 0
    name = names[first] if isinstance(first, int) and first < len(names) else names[0]
    name = f"size of {name}" if _is_extent(path) else name or "state"
    return f"{name}@({', '.join(['{}'] * len(like.params))})"
