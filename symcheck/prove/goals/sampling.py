"""Drawing samples: random values, changed until they meet the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random

from ...algebra.polynomials import monomials
from ...terms import Sort, Term, subterms
from ...terms import build as b
from ...terms.binders import counterinstance
from .samples import NOISE, Cell, Env, Loops, Sample, Unsampled, values
from .shapes import sums

SAMPLES = 20
MAX_FAILURES = 12  # seeds, if none has met the hypotheses
PASSES = 9  # over the hypotheses
TRIES = 12  # on one comparison, or steps of the secant method
NEWTON_STEPS = 6
MAX_EQUATIONS = 40
MAX_COMPUTED = 40_000  # values of terms, for one sample
DRAW_EFFORT = 250_000  # and for all
SHARPENED = 5  # samples
CLIMBS = 70  # changes tried on each of them
CLIMB_EFFORT = 10_000
TIGHT = 0.002  # of the size of a gap's terms
Goal = tuple[Term, Env, bool]  # a formula, its indices, and the truth value wanted
Row = dict[Cell, float]


def draw(formulas: Sequence[Term], loops: Loops, wanted: int = SAMPLES) -> list[Sample]:
    found: list[Sample] = []
    effort = 0
    for seed in range(1, 3 * wanted):
        repair = _Repair(Sample(seed, loops))
        if repair.meet(formulas):
            repair.sample.noise = NOISE
            repair.sample.set({})
            found.append(repair.sample)
        effort += repair.sample.computed
        if len(found) == wanted or (seed == MAX_FAILURES and not found) or effort > DRAW_EFFORT:
            break
    return found


def sharpened(formulas: Sequence[Term], gap: Term, drawn: Sequence[Sample]) -> list[Sample]:
    """Samples moved to where `gap >= 0` is close to failing. A wasteful step fails there."""
    share = b.div(gap, b.linear((b.absolute(t), max(w, -w)) for t, w in monomials(gap)))
    loose = [s for s in drawn if any(value > TIGHT for value in values([s], share))]
    return [_Repair(s.copy()).lowered(formulas, share) for s in spaced(loose, SHARPENED)]


def spaced(items: Sequence[Sample], most: int) -> list[Sample]:
    step = max(1.0, len(items) / most)
    return [items[int(k * step)] for k in range(min(len(items), most))]


class _Repair:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.random = sample, Random(sample.seed)
        sample.noise = NOISE / 10_000  # what follows from an equation has a larger error than it

    def meet(self, formulas: Sequence[Term], attempts: int = PASSES) -> bool:
        try:
            for attempt in range(attempts):
                goals = [g for formula in formulas for g in self._goals(formula, (), True)]
                if not (failing := [goal for goal in goals if not self._holds(*goal)]):
                    return True
                if attempt == attempts - 1:
                    break
                equations = [(f.args[0], env) for f, env, want in goals if _is_equation(f, want)]
                patience = 0 if self.sample.seed % 2 and any(sums(g) for g, _ in equations) else 2
                tangled = attempt >= patience and 1 < len(equations) <= MAX_EQUATIONS
                for goal in failing:
                    if not (tangled and _is_equation(goal[0], goal[2])) and not self._holds(*goal):
                        self._fix(*goal)
                if tangled:
                    self._solve_together(equations)
        except (Unsampled, OverflowError, ValueError):
            pass
        return False

    def lowered(self, formulas: Sequence[Term], term: Term) -> Sample:
        """Changes one number at a time, and keeps each change that lowers the term."""
        sample, random = self.sample, self.random
        try:
            read = {
                c: sort for t in (*formulas, term) for c, sort in sample.cells_of(t, ()).items()
            }
            reals, best = sorted(c for c in read if read[c] is Sort.REAL), sample.of(term)
        except (Unsampled, OverflowError, ValueError):
            reals, best = [], 0
        has_equations = any(t.op == "eq" for t in subterms(formulas))
        for _ in range(CLIMBS if reals else 0):
            before, cell = dict(sample.cells), random.choice(reals)
            old, other = before[cell], before[random.choice(reals)]
            step = random.gauss(0, 1) * random.choice((0.1, 0.4))
            sample.set({cell: random.choice((old * (1 + step), old + step, (old + other) / 2))})
            is_lower = any(0 < value < best for value in values([sample], term))
            if (is_lower or has_equations) and self.meet(formulas, 1 + has_equations):
                value = next(values([sample], term), best)
                best, before = (value, {}) if 0 < value < best else (best, before)
            sample.set(before)
            if best < TIGHT or sample.computed > CLIMB_EFFORT:
                break
        sample.noise = NOISE
        sample.set({})
        return sample

    def _holds(self, formula: Term, env: Env, want: bool) -> bool:
        if self.sample.computed > MAX_COMPUTED:
            raise Unsampled
        return bool(self.sample.value(formula, env)) == want

    def _parts(self, formula: Term, env: Env) -> list[tuple[Term, Env]]:
        if formula.op == "and":
            return [(part, env) for part in formula.args]
        return [(formula.args[1], inner) for inner in self.sample.indices(formula, env)]

    def _goals(self, formula: Term, env: Env, want: bool) -> Iterator[Goal]:
        """The parts that must all come out as wanted."""
        if formula.op == "not":
            yield from self._goals(formula.args[0], env, not want)
        elif formula.op == "every" and not want and not formula.loose:
            yield from self._goals(counterinstance(formula), (), want)
        elif formula.op in ("and", "all") and want:
            for part in self._parts(formula, env):
                yield from self._goals(*part, want)
        else:
            yield formula, env, want

    def _fix(self, formula: Term, env: Env, want: bool) -> None:
        if formula.op in ("and", "all"):
            parts = self._parts(formula, env)
            for goal in list(self._goals(*self.random.choice(parts), want)) if parts else ():
                if not self._holds(*goal):
                    self._fix(*goal)
        elif formula.op in ("app", "choice"):
            self.sample.set({self.sample.cell(formula, env): want})
        elif formula.op in ("le", "eq"):
            self._fix_comparison(formula, env, want)

    def _fix_comparison(self, formula: Term, env: Env, want: bool) -> None:
        sample, random, gap = self.sample, self.random, formula.args[0]
        read = sample.cells_of(gap, env)
        entries = sorted(
            (cell for cell in read if cell[1]), key=lambda c: (len(c[1]), *c[::-1])
        ) or sorted(read)
        reals = [cell for cell in entries if read[cell] is Sort.REAL]
        # A number such as the e in `abs(p - q).sum() <= e` is moved to just where the bound holds.
        numbers = [cell for cell in sorted(read) if not cell[1] and read[cell] is Sort.REAL]
        movable = [*numbers[-1:], *reals[-1:]] if len(read) > 2 else []
        tries = (0, 3) if sample.seed % 3 else (6, 5)
        for attempt in range(TRIES if read else 0):
            before = {cell: sample.cells[cell] for cell in read}
            if _is_equation(formula, want) and reals and attempt < 3:
                summed = attempt == 0 and bool(sums(gap))
                self._solve(
                    gap,
                    env,
                    reals if summed else reals[-1:] if attempt < 2 else [random.choice(reals)],
                )
            elif formula.op == "le" and movable and attempt in tries:
                margin = random.choice((1e-3, 0.05, 0.4)) * (1 if want else -1)
                cell = movable[min(tries.index(attempt), len(movable) - 1)]
                self._solve(b.add(gap, b.const(Fraction(margin))), env, [cell])
            else:
                cell = random.choice(entries if attempt < 9 else sorted(read))
                new = sample.draw(random, read[cell], False)
                if read[cell] is Sort.REAL:
                    new = random.choice((new, -before[cell], before[cell] / 3, new * 4, 0.0))
                elif not cell[1] and read[cell] is Sort.NAT:
                    new = max(new, 1) + random.choice((0, 0, 2))
                sample.set({cell: new})
            if self._holds(formula, env, want):
                return
            sample.set(before)

    def _residual(self, gap: Term, env: Env, changes: Row) -> float:
        self.sample.set(changes)
        return self.sample.value(gap, env)

    def _solve(self, gap: Term, env: Env, cells: Sequence[Cell]) -> None:
        """Bring the gap to 0 by the secant method: scale several cells, or move one."""
        base = {cell: self.sample.cells[cell] if len(cells) > 1 else 1.0 for cell in cells}

        def at(factor: float) -> float:
            return self._residual(gap, env, {cell: factor * value for cell, value in base.items()})

        x, y = 1.0, 0.5
        at_x = at(x)
        for _ in range(TRIES):
            at_y = at(y)
            if at_y in (0, at_x):
                if len(cells) > 1 and abs(y) < 1e-3:  # all zeros would tell the search nothing
                    at(1.0)
                return
            x, y, at_x = y, round(y - at_y * (y - x) / (at_y - at_x), 15), at_y

    def _solve_together(self, equations: Sequence[tuple[Term, Env]]) -> None:
        """Newton's method, with short steps in proportion to the values, which keep signs."""
        cells = self.sample.cells
        for _ in range(NEWTON_STEPS):
            step: Row = {}
            basis: list[Row] = []
            for gap, env in equations:
                row, residual = self._linearised(gap, env)
                residual += _dot(row, step)
                for unit in basis:
                    row = _moved(row, unit, -_dot(row, unit))
                if (length := _dot(row, row) ** 0.5) > 1e-5:
                    basis.append(_moved({}, row, 1 / length))
                    step = _moved(step, basis[-1], -residual / length)
            if (largest := max(map(abs, step.values()), default=0)) < 1e-15:
                return
            damping = min(1, 0.9 / largest) if self.sample.seed % 5 in (1, 4) else 1
            self.sample.set(
                {cell: cells[cell] * (1 + damping * move) for cell, move in step.items()}
            )

    def _linearised(self, gap: Term, env: Env) -> tuple[Row, float]:
        """The gap's slope in each cell's relative change, and its value."""
        residual, row = self._residual(gap, env, {}), {}
        for cell, sort in self.sample.cells_of(gap, env).items():
            if sort is Sort.REAL and (value := self.sample.cells[cell]):
                row[cell] = (self._residual(gap, env, {cell: value * (1 + 1e-6)}) - residual) / 1e-6
                self.sample.set({cell: value})
        return row, residual


def _is_equation(formula: Term, want: bool) -> bool:
    return want and formula.op == "eq" and not formula.args[0].integer


def _dot(x: Row, y: Row) -> float:
    return sum(value * y.get(cell, 0) for cell, value in x.items())


def _moved(x: Row, direction: Row, by: float) -> Row:
    return x | {cell: x.get(cell, 0) + by * value for cell, value in direction.items()}
