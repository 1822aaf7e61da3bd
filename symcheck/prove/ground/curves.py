"""Which laws of pi, sin, cos, asin and erf to state about some atoms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from ...kernel import curves as axioms
from ...terms import Term, subterms
from ...terms import build as b
from ...terms.curves import HALF, PI, asin, cos, sin, turns
from ..goals.context import Context
from ..goals.laws import Rewrite, rewrite

ARC_WORK = 100_000
MAX_OF_A_KIND = 6
MAX_ANGLE, MAX_ERF = 20, 4  # constants that the kernel can bound
MAX_ORDERED = 4  # each pair of these gets several laws
Law = tuple[Any, ...]  # an axiom and its arguments


def laws(atoms: Sequence[Term], deep: bool) -> Iterator[Law]:
    def operands(*ops: str) -> list[Term]:
        return list(dict.fromkeys(a.args[0] for a in atoms if a.op in ops))[:MAX_OF_A_KIND]

    arcs, erfs = operands("asin"), operands("erf")
    waves = [atom for atom in atoms if atom.op in ("sin", "cos")]
    waves += [wave for x in arcs for wave in subterms([sin(asin(x))]) if wave.op == "sin"]
    phases = [b.sub(wave.args[0], turns(HALF * (wave.op == "sin"))) for wave in waves]
    if waves or PI in atoms:
        yield (axioms.pi_bounds,)
    yield from ((axioms.asin_inverse, x) for x in arcs)
    yield from ((axioms.cos_range, phase) for phase in phases)
    for x in operands("sin", "cos"):
        yield axioms.cos_add, x, b.neg(x)
        if x.op == "const" and abs(x.data) <= MAX_ANGLE:
            yield axioms.wave_bounds, x
    if deep and waves:
        yield from _orders(list(dict.fromkeys(phases))[:MAX_ORDERED])
        yield from _sums(operands("sin", "cos"))
    for x in erfs:
        yield axioms.erf_range, x
        if x.op == "const" and abs(x.data) <= MAX_ERF:
            yield axioms.erf_bounds, x
    for x, y in combinations([*erfs, b.ZERO], 2):
        yield axioms.erf_order, x, y


def _orders(phases: Sequence[Term]) -> Iterator[Law]:
    """Each wave against the others and against its peaks and zeros, over a turn and a half."""
    for phase in phases:
        for x in (phase, b.add(phase, PI), b.sub(phase, PI)):
            yield from ((axioms.cos_order, x, turns(count)) for count in (0, HALF, 1))
        yield from ((axioms.cos_slope, phase, turns(count)) for count in (0, -HALF))
    for x, y in combinations(phases, 2):
        yield axioms.cos_slope, x, y
        for j, k in product((0, 1, -1), repeat=2):
            if j == k or len(phases) == 2:
                yield axioms.cos_order, b.add(x, turns(j)), b.add(y, turns(k))


def _sums(angles: Sequence[Term]) -> Iterator[Law]:
    """An angle that is the sum or the difference of two others, or holds k * pi."""
    pairs = [
        (x, b.scale(y, side))
        for (x, y), side in product(combinations_with_replacement(angles, 2), (1, -1))
        if _is_among(b.linear([(x, 1), (y, side)]), angles)
    ]
    for angle in angles:
        for part, weight in b.summands(angle)[1]:
            piece = b.scale(part, weight)
            count = b.scale(b.product((t, k - (t is PI)) for t, k in b.factors(part)), weight)
            if PI in dict(b.factors(part)) and count.integer:
                yield from ((axioms.cos_period, x, count) for x in _phases(b.sub(angle, piece)))
            elif piece is not angle and part is PI:
                pairs.append((piece, b.sub(angle, piece)))  # as in cos(x + pi / 3)
    for x in (x for x in angles if b.scale(x, 3) in angles):
        pairs += [(x, x), (x, b.scale(x, 2))]
    for x, y in pairs:
        yield from ((axioms.cos_add, phase, y) for phase in _phases(x))
        yield from ((axioms.cos_add, z, b.neg(z)) for z in (x, y))


def _phases(angle: Term) -> tuple[Term, Term]:
    """Where the cosine is the angle's cosine, and where it is its sine."""
    return angle, b.sub(angle, turns(HALF))


def _is_among(angle: Term, angles: Sequence[Term]) -> bool:
    waves = [part for part, _ in b.summands(cos(angle))[1]]
    return any(wave.op in ("sin", "cos") and wave.args[0] in angles for wave in waves)


def without_arcs(context: Context, wave: Term) -> Iterator[Rewrite | None]:
    """Takes asin out of an angle: cos(acos(c) + m) is c cos(m) - sqrt(1 - c²) sin(m)."""
    [angle] = wave.args
    if angle.op == "asin":
        inverse, squares = axioms.asin_inverse(*angle.args), axioms.cos_add(angle, b.neg(angle))
        x = b.maximum(b.const(-1), b.minimum(angle.args[0], b.ONE))
        if wave.op == "sin":
            yield rewrite(context, wave, x, inverse)
            return
        root = b.sqrt(b.sub(b.ONE, b.mul(x, x)))
        if known := context.solve(b.equal(wave, root), [inverse, squares], "real", ARC_WORK):
            yield root, known
    for part, weight in b.summands(angle)[1]:
        if part.op == "asin" and part is not angle and weight in (1, -1, 2, -2):
            arc = b.scale(part, 1 if weight > 0 else -1)
            rest = b.sub(_phases(angle)[wave.op == "sin"], arc)
            split = b.sub(b.mul(cos(rest), cos(arc)), b.mul(sin(rest), sin(arc)))
            yield rewrite(context, wave, split, axioms.cos_add(rest, arc))


def series(atoms: Sequence[Term]) -> Iterator[Law]:
    """Bounds by polynomials and exponentials. These are nonlinear."""
    for atom in atoms:
        if atom.op in ("sin", "cos"):
            yield axioms.wave_series, atom.args[0]
        elif atom.op == "erf":
            yield axioms.erf_tail, atom.args[0]
