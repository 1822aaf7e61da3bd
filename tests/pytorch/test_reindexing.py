"""A change of a reduction's indices is made only if it keeps the value, whoever proposes it."""

import itertools
import math
from random import Random

import pytest

from symcheck.tensor.symbolic import folds, reindexing
from symcheck.tensor.symbolic.reindexing import Change, Piece
from symcheck.tensor.symbolic.scalars import equal, floordiv, ite, less, mod, not_, skip
from symcheck.tensor.symbolic.tables import Fold
from symcheck.tensor.symbolic.terms import (
    ONE,
    TRUE,
    ZERO,
    const,
    extent_of,
    index,
    node,
    size,
)
from tests.soundness.planting import Bug, planted

N, D = size("n", 1), size("d", 1)
OUTER = index(5, N + 1)
MUTANTS = 40  # of each proposal
SIZES = list(itertools.product((1, 2, 3), repeat=2))
OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "floordiv": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else a,
    "skip": lambda a, gap: a + (a >= gap),
    "ite": lambda test, a, b: a if test else b,
    "not": lambda test: not test,
    "and": lambda *tests: all(tests),
    "or": lambda *tests: any(tests),
    "is_zero": lambda a: a == 0,
    "is_nonnegative": lambda a: a >= 0,
    "input": lambda *position: 1 + hash(position) % 1009,
}


def entry(*position):
    return node("input", "real", position, ("x", "Real"))


def summed(body, *extents, op="sum"):
    variables = tuple(index(k, extent) for k, extent in enumerate(extents))
    return Fold(op, variables, body(*variables), TRUE)


def off_diagonal(side):
    def body(a, b):
        flat = a * (side + 1) + b + 1
        return entry(floordiv(flat, side), mod(flat, side))

    return summed(body, side - 1, side)


def joined(i):
    return ite(less(i, N), entry(i), entry(i - N, ZERO))


FOLDS = {
    "one item": summed(lambda i: ite(equal(i, OUTER - 1), entry(i), ZERO), N),
    "two parts": summed(joined, N + D),
    "the greatest of two parts": summed(joined, N + D, op="max"),
    "a flat axis": summed(lambda i: entry(floordiv(i, D), mod(i, D)), N * D),
    "a flat axis of products": summed(lambda i: entry(mod(i, N * D * 2)), N * N * D * 2),
    "off the diagonal": off_diagonal(N),
    "off the diagonal of two views": off_diagonal(N * 2),
    "off the diagonal of patches": off_diagonal(N * D),
    "a gap": summed(lambda i: entry(skip(i, OUTER)), N),
    "a short list": summed(lambda i, j: ite(equal(i, j + 1), ONE, entry(i)), const(3), const(2)),
}


def value(term, values):
    if term in values:
        return values[term]
    if term.op == "const":
        return term.data
    return OPERATIONS[term.op](*(value(arg, values) for arg in term.args))


def points(variables, values):
    ranges = (range(value(extent_of(each), values)) for each in variables)
    return (values | dict(zip(variables, point)) for point in itertools.product(*ranges))


def keeps_the_items(whole, change):
    """By counting, at small sizes."""
    staying = [OUTER, *(each for each in whole.variables if each not in change.old)]
    for values in (each for n, d in SIZES for each in points(staying, {N: n, D: d})):
        old = [tuple(each[v] for v in change.old) for each in points(change.old, values)]
        new = []
        for piece in change.pieces:
            kept = [each for each in points(piece.new, values) if value(piece.guard, each)]
            if whole.op == "max" and not kept:
                return False
            for each in kept:
                new.append(tuple(value(term, each) for term in piece.to_old))
                back = each | dict(zip(change.old, new[-1]))
                if any(value(t, back) != value(v, each) for t, v in zip(piece.from_old, piece.new)):
                    return False
        lost = (values | dict(zip(change.old, each)) for each in set(old) - set(new))
        if (
            len(set(new)) < len(new)
            or set(new) - set(old)
            or any(value(whole.body, p) for p in lost)
        ):
            return False
    return True


def less_its_last(whole, piece):
    """Two pieces, of which the first may be empty."""
    last = extent_of(piece.new[0]) - 1
    (early,) = whole.fresh(last)
    to_old = [
        [folds.substitute(t, {piece.new[0]: at}) for t in piece.to_old] for at in (early, last)
    ]
    return [Piece([early], piece.from_old, to_old[0]), Piece([], [], to_old[1])]


def mutant(random, whole, change):
    pieces = list(change.pieces)
    k, shift = random.randrange(len(pieces)), random.choice((ONE, -ONE, D))
    piece = pieces[k]
    longer = whole.fresh(*(extent_of(each) + ONE for each in piece.new))
    renamed = dict(zip(piece.new, longer))
    pieces[k : k + 1] = random.choice(
        [
            [],
            [piece, piece],
            less_its_last(whole, piece) if len(piece.new) == 1 else [],
            [piece._replace(guard=random.choice((TRUE, not_(piece.guard))))],
            [piece._replace(to_old=[each + shift for each in piece.to_old])],
            [piece._replace(from_old=[each + shift for each in piece.from_old])],
            [Piece(longer, piece.from_old, [folds.substitute(t, renamed) for t in piece.to_old])],
        ]
    )
    return Change(change.old, pieces, random.choice((change.signs, [-N], [index(9, ZERO)])))


def accepts_a_wrong_change(whole):
    random, change = Random(0), next(reindexing.proposals(whole))
    mutants = (mutant(random, whole, change) for _ in range(MUTANTS))
    return any(
        not keeps_the_items(whole, each) and folds._is_sound(whole, each) for each in mutants
    )


@pytest.mark.parametrize("whole", FOLDS.values(), ids=FOLDS)
def test_each_proposal_is_right_and_accepted(whole):
    change = next(reindexing.proposals(whole))
    assert keeps_the_items(whole, change)
    assert folds._is_sound(whole, change)


@pytest.mark.parametrize("whole", FOLDS.values(), ids=FOLDS)
def test_no_wrong_change_is_accepted(whole):
    assert not accepts_a_wrong_change(whole)


@pytest.mark.parametrize(
    "bug",
    [
        Bug("tensor.symbolic.folds:_flaws", "not_(there)", "FALSE"),
        Bug("tensor.symbolic.folds:_flaws", "combinations(covers, 2)", "()"),
        Bug("tensor.symbolic.folds:_flaws", "not_(or_(*covers))", "FALSE"),
        Bug("tensor.symbolic.folds:_is_well_formed", "free_in(change.signs)", "()"),
        Bug("tensor.symbolic.folds:_is_sound", "len(change.pieces) > 1", "False"),
        Bug("tensor.symbolic.folds:_is_sound", "all(map(nonnegative, known))", "True"),
    ],
    ids=str,
)
def test_a_planted_bug_is_caught(bug):
    with planted(bug):
        assert any(map(accepts_a_wrong_change, FOLDS.values()))
