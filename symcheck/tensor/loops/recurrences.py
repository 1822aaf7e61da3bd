"""Solves what a loop carries, each column after those that it reads.

Sums, products, extremes, writes and `a * c + g` have closed forms. The rest stays a recurrence.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..symbolic import scalars
from ..symbolic.arrays import indices_of, replaced
from ..symbolic.cases import current
from ..symbolic.folds import fold, substitute
from ..symbolic.scalars import and_, equal, ite, less, not_, operands, or_, within
from ..symbolic.terms import (
    ONE,
    TRUE,
    ZERO,
    SymTerm,
    add,
    linear_in,
    node,
    subterms,
)
from .integers import follows
from .patterns import (
    affine,
    aligned,
    backward_reads,
    exponential,
    guarded_product,
    pinned_axis,
    roots,
    written,
)
from .symbols import Across, Column, Rebinder, innermost, names_in, nothing, read, recurrence, state

Form = Callable[[SymTerm], SymTerm]  # a column's entry after this many steps


class Solution:
    def __init__(self, step: SymTerm, columns: Sequence[Column]) -> None:
        self.step, self.count = step, step.args[0]
        self.across = Across(step)
        columns = [each._replace(step=aligned(each.step, each, {})) for each in columns]
        self.columns = {new.name: new for each in columns for new in self._unshifted(each)}
        self.forms: dict[str, Form] = {}
        self._before: dict[str, SymTerm] = {}
        self.has_recurrence = False  # whether a column has needed one

    def final(self, name: str) -> SymTerm:
        return self._form(name)(self.count)

    def resolved(self, term: SymTerm, unsolved: Sequence[str] = ()) -> SymTerm:
        """With each carried unknown replaced by its value before the general step."""
        names = sorted(self.columns.keys() & names_in(term) - set(unsolved))
        return Rebinder({name: partial(self._read, name) for name in names})(term)

    def total(self, term: SymTerm) -> SymTerm:
        """The sum, over all steps, of a term."""
        return self._sum(self.across(self.resolved(term)), self.count)

    def anywhere(self, condition: SymTerm) -> SymTerm:
        return self.across.anywhere(self.resolved(condition))

    def _read(self, name: str, *position: SymTerm) -> SymTerm:
        if name not in self._before:
            self._before[name] = self._form(name)(self.step)
        return self.columns[name].at(self._before[name], position)

    def _form(self, name: str) -> Form:
        if name not in self.forms:
            needed = self._needs(name)
            cycle = [each for each in self.columns if each in needed and name in self._needs(each)]
            closed = self._closed(self.columns[name]) if len(cycle) == 1 else None
            self.forms |= {name: closed} if closed else self._scanned(cycle)
        return self.forms[name]

    def _needs(self, name: str) -> list[str]:
        found = [name]
        for each in found:
            found += sorted(self.columns.keys() & names_in(self.columns[each].step) - set(found))
        return found

    def _scanned(self, names: list[str]) -> dict[str, Form]:
        columns = [self.columns[name] for name in names]
        columns = [each._replace(step=self.resolved(each.step, names)) for each in columns]
        whole, self.has_recurrence = recurrence(self.step, columns), True
        return {
            each.name: partial(state, whole, number, position=indices_of(each.shape))
            for number, each in enumerate(columns)
        }

    def _closed(self, column: Column) -> Form | None:
        if column.step is column.own:
            return lambda _steps: column.start
        line = affine(column.step, column)
        if line and line[0] is ONE:
            gain = self._general(line[1])
            return lambda steps: column.start + self._sum(gain, steps)
        condition, value = written(column.step, column.own)
        if column.name not in names_in(condition) | names_in(value):
            return partial(self._last, column, self._general(condition), self._general(value))
        return self._extreme(column, condition, value) or (line and self._linear(column, *line))

    def _general(self, term: SymTerm) -> SymTerm:
        return self.across(self.resolved(term))

    def _earlier(self, steps: SymTerm) -> SymTerm:
        return less(self.across.spare, steps)

    def _sum(self, item: SymTerm, steps: SymTerm) -> SymTerm:
        """A summand that only one step has, as `total[i] += x` gives, needs no sum."""
        single, others = [], []
        for part in operands("add", item):
            condition, value = guarded_product(part)
            if root := self._only_step(condition):
                single.append(self._at_step(root, steps, condition, value, ZERO))
            else:
                others.append(part)
        return add(*single, self._fold("sum", add(*others), steps))

    def _fold(self, op: str, item: SymTerm, steps: SymTerm) -> SymTerm:
        """In the order that reads more plainly: a backward loop reads x[n - 1 - k]."""
        variable = self.across.spare
        flip = {variable: self.count - 1 - variable}
        ways = [(item, self._earlier(steps))]
        ways.append((substitute(item, flip), substitute(self._earlier(steps), flip)))
        return fold(op, (variable,), *min(ways, key=lambda way: backward_reads(way[0], variable)))

    def _only_step(self, condition: SymTerm) -> SymTerm | None:
        """The one step at which a condition on an entry's position can hold."""
        variable, facts = self.across.spare, current.get().case.facts.items()
        for candidate in roots(condition, variable) if len(condition.free) > 1 else ():
            if follows(or_(not_(condition), equal(variable, candidate)), facts):
                return candidate
        return None

    def _at_step(
        self, at: SymTerm, steps: SymTerm, condition: SymTerm, value: SymTerm, other: SymTerm
    ) -> SymTerm:
        there = {self.across.spare: at}
        return ite(
            and_(within(at, steps), substitute(condition, there)), substitute(value, there), other
        )

    def _last(self, column: Column, condition: SymTerm, value: SymTerm, steps: SymTerm) -> SymTerm:
        """What the last step that wrote an entry left there."""
        variable = self.across.spare
        if condition is TRUE:
            latest = substitute(value, {variable: steps - 1})
            return latest if steps is self.count else ite(less(ZERO, steps), latest, column.start)
        if root := self._only_step(condition):
            return self._at_step(root, steps, condition, value, column.start)
        writes = and_(self._earlier(steps), condition)
        latest = substitute(
            value, {variable: fold("max", (variable,), ite(writes, variable, ZERO))}
        )
        return ite(fold("any", (variable,), writes), latest, column.start)

    def _extreme(self, column: Column, condition: SymTerm, value: SymTerm) -> Form | None:
        """`best = max(best, x)`, or `if x > best: best = x`, perhaps at some steps alone."""
        own = column.own
        for op, join, sign in (("max", scalars.maximum, 1), ("min", scalars.minimum, -1)):
            tests = operands("and", condition)
            if value.op == op and own in value.args:
                item = value.args[value.args[0] is own]
            elif column.sort != "bool":
                gain = (value - own) * sign
                beats = less(ZERO, gain), scalars.at_most(ZERO, gain)
                item, tests = value, tuple(test for test in tests if test not in beats)
            if column.sort != "bool" and column.name not in names_in(and_(*tests)) | names_in(item):
                item = self._general(ite(and_(*tests), item, column.start))
                return partial(self._running, op, join, item, column.start)
        return None

    def _running(
        self,
        op: str,
        join: Callable[[SymTerm, SymTerm], SymTerm],
        item: SymTerm,
        start: SymTerm,
        steps: SymTerm,
    ) -> SymTerm:
        variable = self.across.spare
        best = fold(op, (variable,), ite(self._earlier(steps), item, start))
        return best if start is substitute(item, {variable: ZERO}) else join(start, best)

    def _linear(self, column: Column, factor: SymTerm, gain: SymTerm) -> Form | None:
        variable = self.across.spare
        if shift := self._rescaling(factor):
            name, position = shift.data[0], shift.args[1:]
            other = self.columns[name]
            # exp(shift) times the column is a plain sum.
            exponent, rest = exponential(gain, name) or (ZERO, gain)
            item = self._general(rest * scalars.exp(exponent + other.at(other.step, position)))
            first = column.start * scalars.exp(other.at(other.start, position))
            return lambda steps: (
                (first + self._sum(item, steps))
                * scalars.exp(-other.at(self._form(name)(steps), position))
            )
        factor, gain = self._general(factor), self._general(gain)
        if variable not in factor.free:
            return lambda steps: (
                _power(factor, steps) * column.start
                + self._fold("sum", _power(factor, steps - 1 - variable) * gain, steps)
            )
        if gain is ZERO:
            return lambda steps: column.start * self._fold("prod", factor, steps)
        return None

    def _rescaling(self, factor: SymTerm) -> SymTerm | None:
        """The carried `top`, if the factor is exp(top - next top), as in a tiled softmax."""
        for term in subterms(*factor.args) if factor.op == "exp" else ():
            other = self.columns.get(term.data[0]) if term.op == "input" else None
            if other and factor.args[0] is term - other.at(other.step, term.args[1:]):
                return term
        return None

    def _unshifted(self, column: Column) -> list[Column]:
        """`out[t] = r[t] + out[t + 1]` reads what the last step wrote, so that is carried apart."""
        condition, value = written(column.step, column.own)
        if column.name not in names_in(value) or not (slab := self._slab(column, condition)):
            return [column]
        axis, where, way = slab
        shape, name, misses = replaced(column.shape, axis, ONE), f"{column.name}.last", []

        def earlier(*position: SymTerm) -> SymTerm:
            ahead = (position[axis] - where) * way
            if ahead.op != "const" or ahead.data < -1:
                misses.append(ahead)
            elif ahead.data == -1:
                return read(name, column.sort, replaced(position, axis, ZERO))
            return column.at(column.start, position)

        indices = indices_of(column.shape)
        value = Rebinder({column.name: earlier})(substitute(value, {indices[axis]: where}))
        before = Rebinder({self.step.data[0]: lambda: -ONE})(where)
        start = column.at(column.start, replaced(indices, axis, before))
        start = ite(within(before, column.shape[axis]), start, nothing(column.sort))
        last = Column(name, column.sort, shape, start, value)
        return (
            [column] if misses else [last, column._replace(step=ite(condition, value, column.own))]
        )

    def _slab(self, column: Column, condition: SymTerm) -> tuple[int, SymTerm, SymTerm] | None:
        """An axis, the one position on it that a step writes, and which way that moves."""
        if found := pinned_axis(condition, column):
            variable, where = found
            way, rest = linear_in(where, self.step) or (ZERO, ZERO)
            if way in (ONE, -ONE) and innermost(rest) < innermost(self.step):
                return variable.data, where, way
        return None


def _power(base: SymTerm, exponent: SymTerm) -> SymTerm:
    """For an exponent that is not negative."""
    return node("repeated", base.sort, (base, exponent))
