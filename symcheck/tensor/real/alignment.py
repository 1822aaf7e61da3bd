"""The CTC loss, as an unknown function that is finite where the input is long enough."""

from __future__ import annotations

from ..symbolic import numbers
from ..symbolic.arrays import Array, build, expect_same, pointwise
from ..symbolic.cases import Refused, decide, unsupported
from ..symbolic.numbers import INFINITY, Number, choose
from ..symbolic.scalars import and_, at_most, less, not_, or_, within
from ..symbolic.terms import ONE, Sort, SymTerm, const
from ..symbolic.unknowns import Kernel, grid, opaque
from .creation import full
from .elementwise import check_none, finite_part, if_finite
from .registry import rule
from .windows import expect_filled


class _Alignment:
    def __init__(self, scores: Array, targets: Array, steps: Array, lengths: Array, blank: int):
        if scores.rank != 3 or targets.rank != 2 or not steps.rank == lengths.rank == 1:
            unsupported("`ctc_loss` whose targets are not padded rows")
        most_steps, batch, classes = scores.shape
        expect_filled(scores.shape)
        expect_same([targets.shape[0], *steps.shape, *lengths.shape], [batch] * 3)
        if not decide(within(const(blank), classes)):
            raise Refused("the blank is not a class")
        for counts, most in ((steps, most_steps), (lengths, targets.shape[1])):
            faults = pointwise(lambda x, most: not_(within(x.term, most.term + 1)), counts, most)
            check_none(faults, "a length is out of range")

        def is_stray(i: tuple[SymTerm, ...]) -> SymTerm:
            is_read = less(i[1], lengths.at(i[:1]).term)
            return and_(is_read, not_(within(targets.entry.term, classes)))

        self.has_stray = build(targets.shape, is_stray).any().entry.value
        # A path with a blank between each two labels then fits.
        self.fits = pointwise(
            lambda t, s: and_(at_most(ONE, t.term), at_most(s.term * 2 - 1, t.term)), steps, lengths
        )
        self.operands = [grid(finite_part(x)) for x in (scores, targets, steps, lengths)]
        self.scores, self.blank = scores, blank

    def read(self, what: str, sort: Sort, *position: SymTerm) -> SymTerm:
        kernel = Kernel("ctc", (f"ctc_{what}", self.blank))
        return opaque(kernel, sort, *self.operands, *position)

    def guarded(self, result: Array) -> Array:
        lost = numbers.unmodelled("a label of `ctc_loss` that is no class")
        return if_finite(result.map(lambda y: choose(self.has_stray, lost, y)), self.scores)


@rule("_ctc_loss.Tensor")
def ctc(
    scores: Array, targets: Array, steps: Array, lengths: Array, blank: int, _zero_infinity: bool
) -> list[Array]:
    paths = _Alignment(scores, targets, steps, lengths, blank)

    def loss(i: tuple[SymTerm, ...]) -> Number:
        is_finite = or_(paths.fits.entry.value, paths.read("fits", "bool", *i))
        return choose(is_finite, paths.read("loss", "real", *i), INFINITY)

    saved = full((*steps.shape, scores.shape[0], ONE), numbers.unmodelled("what `ctc_loss` saves"))
    return [paths.guarded(build(steps.shape, loss)), saved]


@rule("_ctc_loss_backward.Tensor")
def ctc_backward(
    grad: Array,
    scores: Array,
    targets: Array,
    steps: Array,
    lengths: Array,
    _losses: Array,
    _saved: Array,
    blank: int,
    zero_infinity: bool,
) -> Array:
    paths = _Alignment(scores, targets, steps, lengths, blank)
    lost = numbers.unmodelled("the gradient of an infinite `ctc_loss`")

    def slope(i: tuple[SymTerm, ...]) -> Number:
        is_finite = or_(paths.fits.at(i[1:2]).value, paths.read("fits", "bool", i[1]))
        value = grad.at(i[1:2]) * paths.read("slope", "real", *i)
        value = choose(is_finite, value, 0 if zero_infinity else lost)
        return choose(less(i[0], steps.at(i[1:2]).term), value, 0)

    return paths.guarded(build(scores.shape, slope))
