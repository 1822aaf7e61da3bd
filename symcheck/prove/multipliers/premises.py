"""What may be multiplied: the hypotheses, and what `abs` and `max` mean, as polynomials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...algebra.polynomials import expand, monomials
from ...kernel import facts as rules
from ...kernel import normal
from ...kernel.facts import Fact
from ...terms import Function, Term, at, bind, substitute, subterms
from ...terms import build as b
from ...terms.binders import over
from ..goals.context import Context
from ..goals.shapes import comparison, depends, surface
from ..normal.series import split_power

PREMISE = "premise"  # how the names of their indices begin
Spans = tuple[tuple[Term, Term], ...]  # each count and its index, the outermost first


class Premise(NamedTuple):
    """For all indices, the gap is at least 0, or is 0."""

    spans: Spans
    gap: Term
    is_equation: bool = False


def polynomial(context: Context, term: Term) -> tuple[Term, Fact]:
    """In sums of monomials, with every other atom left as it is written."""

    def ask(part: Term, path: normal.Path, _written: bool) -> tuple[Term, Fact] | None:
        if part.op == "pow" and not path:  # `gamma ** (t + 1)` has a factor
            return next(filter(None, split_power(context, part)), None)
        is_open = part.op == "sum" or (part.op == "ite" and not is_flag(part))
        return None if is_open else (part, rules.truth())

    return normal.normalise(term, context.level, ask)


def premises(formulas: Sequence[Term], gap: Term) -> list[Premise]:
    """For the goal `gap >= 0`."""
    stated = [each for formula in formulas for each in stated_in(formula)]
    meant = [*_meanings((), gap, is_from_above=False)]
    for spans, known, is_equation in stated:
        for is_from_above in (True, False)[: 1 + is_equation]:
            meant += _meanings(spans, known, is_from_above)
    squares = [
        each for spans, term, _ in (Premise((), gap), *stated) for each in _squares(spans, term)
    ]
    return list(dict.fromkeys([*stated, *meant, *squares]))


def has_tied_data(context: Context) -> bool:
    """Whether a hypothesis ties each entry to a sum, as `v == r + gamma * p @ v` does. The other
    tactics are slow to fail there."""

    def is_tie(premise: Premise) -> bool:
        reads = [t for t in surface(premise.gap) if t.op == "app" and t.args]
        totals = [t for t in subterms([premise.gap]) if t.op == "sum"]
        indices = [index for _, index in premise.spans if any(depends(t, index) for t in totals)]
        return any(depends(read, index) for read in reads for index in indices)

    def find() -> bool:
        return any(is_tie(p) for fact in context.all_hypotheses() for p in stated_in(fact.formula))

    return bool(context.remember("tied", find))


def is_number(term: Term) -> bool:
    """Such as `1 - gamma`: it reads no data."""
    return all(part.op in ("add", "mul") or not part.args for part in subterms([term]))


def is_flag(term: Term) -> bool:
    return term.op == "ite" and {*term.args[1:]} == {b.ZERO, b.ONE}


def _inside(spans: Spans, binder: Term) -> tuple[Spans, Term]:
    index = b.variable(f"{PREMISE}{len(spans)}")
    return (*spans, (binder.args[0], index)), at(binder, index)


def stated_in(formula: Term, spans: Spans = ()) -> Iterator[Premise]:
    if formula.op == "and":
        for part in formula.args:
            yield from stated_in(part, spans)
    elif formula.op == "all":
        yield from stated_in(*_inside(spans, formula)[::-1])
    elif (known := comparison(formula)) and not known.gap.integer:
        yield Premise(spans, known.gap, known.kind == "==")


def _meanings(spans: Spans, term: Term, is_from_above: bool) -> Iterator[Premise]:
    """What bounds each `abs` and `max` in a term, on the side on which the term is to be."""
    for monomial, weight in monomials(expand(term)):
        for atom, _ in b.factors(monomial):
            side = is_from_above == (weight > 0)
            if atom.op == "sum":
                yield from _meanings(*_inside(spans, atom), side)
            elif atom.op == "inv" and is_number(atom.args[0]):
                yield Premise((), b.sub(b.mul(atom, atom.args[0]), b.ONE), is_equation=True)
            elif is_flag(atom) or (atom.op in ("abs", "top") and not atom.integer):
                yield from _meaning(*_renamed(spans, atom), side)


def _squares(spans: Spans, term: Term) -> Iterator[Premise]:
    """Each square as it is written, and that of its base summed over one index: a variance is at
    most the second moment since `x.sum() ** 2` is at least 0."""
    for part in surface(term):
        if part.op == "sum":
            yield from _squares(*_inside(spans, part))
        for base in (base for base, times in b.factors(part) if times == 2 and base.args):
            totals = [bind("sum", *span, base) for span in spans if depends(base, span[1])]
            yield from (Premise(*_renamed(spans, b.mul(x, x))) for x in (base, *totals))


def _renamed(spans: Spans, term: Term) -> tuple[Spans, Term]:
    """With just the indices that it reads, under standard names."""
    read = [span for span in spans if depends(term, span[1])]
    new = {index: b.variable(f"{PREMISE}{k}") for k, (_, index) in enumerate(read)}
    return tuple((substitute(n, new), new[i]) for n, i in read), substitute(term, new)


def _meaning(spans: Spans, atom: Term, is_from_above: bool) -> Iterator[Premise]:
    """`abs(y)` is y or -y, as a flag says, and a maximum is its term at one index. So a bound from
    above is one on that case or index, where equations can be used."""
    if atom.op == "ite":
        yield Premise(spans, b.linear([(atom, 1), (_opposite(atom), 1)], -1), is_equation=True)
    elif atom.op == "abs":
        [y] = atom.args
        if is_from_above:
            up = b.indicator(b.le(b.ZERO, y))
            yield Premise(spans, b.sub(b.mul(up, y), b.add(b.mul(_opposite(up), y), atom)))
            yield from _meaning(spans, up, is_from_above)
        else:
            yield from (Premise(spans, gap) for gap in (b.sub(atom, y), b.add(atom, y)))
        yield from (each for side in (True, False) for each in _meanings(spans, y, side))
    else:
        inner, body = _inside(spans, atom)
        best = over("first", atom.args[0], Function((inner[-1][1],), b.le(atom, body)))
        above, below = (
            Premise(spans, b.sub(at(atom, best), atom)),
            Premise(inner, b.sub(atom, body)),
        )
        yield above if is_from_above else below
        yield from _meanings(inner, body, is_from_above)


def _opposite(flag: Term) -> Term:
    return b.ite(flag.args[0], flag.args[2], flag.args[1])
