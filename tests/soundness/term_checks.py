"""Checks of terms, polynomials, the normal form and the solver's encodings.

Each takes a `Random`, makes one trial, and fails an assertion if it finds a fault."""

from contextlib import suppress
from itertools import chain
from unittest import mock

from symcheck import clock, solver
from symcheck.algebra import polynomials
from symcheck.exact import Symbolic, Undecided
from symcheck.kernel import facts, normal
from symcheck.prove.claims import _root
from symcheck.prove.goals.context import OutOfTime
from symcheck.terms import Function, Lowered, at, bind, every, show, substitute, subterms, unroll
from symcheck.terms import build as b
from symcheck.terms.binders import index_variable, instance, make, nest, well_scoped
from tests.soundness.meaning import World, Written
from tests.soundness.random_terms import (
    BOOL,
    INT,
    NAT,
    OPERATIONS,
    RANGED,
    RATIONAL,
    REAL,
    SYMBOLS,
    Terms,
)
from tests.soundness.trials import usually

WORLDS = 6


def solved(goal, premises):
    return facts.solve(goal, premises, "linear", 1_000_000, 20).fact


def taken_on_trust(goal, premises):
    """What a solver that agrees to everything would give."""
    with mock.patch.object(solver, "satisfiable", return_value=False):
        return solved(goal, premises)


def in_worlds(rng, holds, describe, count=WORLDS):
    """`holds(world)` in random worlds. A trial counts only if some world decides it."""
    decided = False
    for _ in range(count):
        with suppress(Undecided):
            assert holds(World(rng)), describe()
            decided = True
    if not decided:
        raise Undecided("no world decides this trial")


def same_value(rng, old, new):
    def describe():
        parts = old.args if isinstance(old, Written) else [old]
        return f"{old.op} {old.data} of {[show(part) for part in parts]} became {show(new)}"

    in_worlds(rng, lambda world: world.value(old) == world.value(new), describe)


def valid(rng, fact, count=WORLDS):
    def describe():
        return f"{fact.rule}: {[show(a) for a in fact.assumptions]} give {show(fact.formula)}"

    in_worlds(rng, lambda world: world.respects(fact), describe, count)


@usually(4000)
def constructors(rng):
    terms, sort = Terms(rng), rng.choice((BOOL, INT, REAL))
    op = rng.choice([op for op in OPERATIONS[sort] if op not in (*RANGED, "every")])
    written = terms.operation(op, sort, rng.randint(1, 3))
    if op == "pow" and rng.random() < 0.2:
        exponent = b.const(b.MAX_POWER + rng.randint(0, 2))
        written = written._replace(args=(terms.leaf(sort), exponent))
    same_value(rng, written, make(*written))


@usually(1000)
def curves(rng):
    written = Terms(rng, curves=True).curve(REAL, rng.randint(1, 3))
    term = make(*written)
    same_value(rng, written, term)
    same_value(rng, term, normal.normalise(term, 3, lambda *_: None)[0])


@usually(1500)
def binders(rng):
    terms, op = Terms(rng), rng.choice(RANGED)
    count, index, body = terms.range(op, rng.choice((INT, REAL)), rng.randint(1, 3))
    binder = bind(op, count, index, body)
    assert well_scoped(binder)

    def holds(world):
        positions = range(world.value(count))
        items = [world.setting([index], [i]).value(body) for i in positions]
        return world.value(binder) == world.fold(op, items)

    in_worlds(rng, holds, lambda: f"{op} of {show(body)} became {show(binder)}")


@usually(1000)
def substitution(rng):
    """Variables become terms that mention the names of the binders around them."""
    terms = Terms(rng)
    term = terms.term(rng.choice((BOOL, INT, REAL)), 3)
    variables = [b.app(s) for s in chain(*SYMBOLS.values()) if not s.params and rng.random() < 0.5]
    values = [terms.under([index_variable(0)], variable.sort, 1) for variable in variables]
    new = unroll(substitute(term, dict(zip(variables, values))))

    def holds(world):
        moved = world.setting(variables, [world.value(value) for value in values])
        return world.value(new) == moved.value(term)

    in_worlds(rng, holds, lambda: f"{show(term)} became {show(new)}")


@usually(500)
def opening(rng):
    terms = Terms(rng)
    binder, index = terms.compound(rng.choice(RANGED), REAL, 3), terms.term(NAT, 0)
    if binder.op not in RANGED:
        raise Undecided("the binder was simplified away")

    def holds(world):
        return world.value(at(binder, index)) == world.value(binder.args[1], (world.value(index),))

    in_worlds(rng, holds, lambda: f"{show(binder)} at {show(index)}")


@usually(500)
def instances(rng):
    """A function with a binder inside goes in for one that is called under other binders."""
    terms, symbol = Terms(rng, ["every"]), SYMBOLS[BOOL][1]
    i, j, param = index_variable(0), index_variable(1), b.variable("t", INT)
    call = b.app(symbol, [b.add(i, terms.under([j], INT, 1))])
    inner = b.iff(call, terms.under([i, j], BOOL, 1))
    body = nest("all", [(terms.count(), i), (terms.count(), j)], inner)
    sides = [terms.under([param, j], INT, 1), b.add(param, j)]
    function = Function((param,), bind("all", terms.count(), j, b.le(*sides)))
    if (quantified := every(symbol, body)).op != "every" or symbol in function.body.free:
        raise Undecided("there is nothing to replace")
    new = instance(quantified, function)

    def holds(world):
        world.known[symbol] = lambda t: world.setting([param], [t]).value(function.body)
        return world.value(new) == world.value(body)

    in_worlds(rng, holds, lambda: f"{show(body)} became {show(new)}")


def _polynomial(rng, depth):
    kept = ("add", "mul", "inv", "ite", "le")
    return Terms(rng, [op for op in chain(*OPERATIONS.values()) if op not in kept]).term(
        REAL, depth
    )


@usually(500)
def expanding_and_factoring(rng):
    term = b.mul(_polynomial(rng, 2), _polynomial(rng, 2))
    flat = polynomials.expand(term)
    same_value(rng, term, flat)
    same_value(rng, term, polynomials.factor(flat))


@usually(300)
def remainders(rng):
    """Where the divisor is 0, a term and its remainder agree."""
    x, root = b.app(SYMBOLS[REAL][0]), b.add(b.app(SYMBOLS[REAL][1]), b.const(rng.randint(-2, 2)))
    term = b.mul(b.add(x, _polynomial(rng, 1)), _polynomial(rng, 2))
    zero = b.mul(b.sub(x, root), b.add(x, b.const(rng.randint(1, 3))))
    rest = polynomials.remainder(term, zero, [x])

    def holds(world):
        moved = world.setting([x], [world.value(root)])
        return moved.value(term) == moved.value(rest)

    in_worlds(rng, holds, lambda: f"{show(term)} left {show(rest)}")


def _subject(rng):
    """A term to normalise: any, a function of a product or of a hidden 0, or a nested sum."""
    terms, kind = Terms(rng, ["pack", "every"]), rng.randrange(5)
    if kind < 2:
        return terms.term(rng.choice((BOOL, INT, REAL, REAL)), rng.randint(2, 3))
    if kind == 2:
        indices = [index_variable(k) for k in range(rng.randint(1, 3))]
        ranges = [(rng.choice([terms.count(), *indices[:k]]), i) for k, i in enumerate(indices)]
        pin = b.equal(b.scale(indices[-1], rng.choice((1, 1, -1, 2))), terms.under(indices, INT, 1))
        parts = [terms.under(indices, REAL, 1), terms.under(indices, REAL, 1), b.indicator(pin)]
        parts.append(b.inv(b.app(SYMBOLS[REAL][2], indices[-1:])))
        return nest("sum", ranges, b.mul(*rng.sample(parts, 2)))
    x, y = terms.term(REAL, 1), terms.term(REAL, 0)
    pieces = [x, y, b.neg(x), b.inv(x), b.inv(y), b.sqrt(x), b.exp(y), b.absolute(y), b.log(x)]
    pieces += [b.add(b.mul(y, y), b.ONE), b.const(rng.choice((2, -1, -12)))]
    inside = b.product((rng.choice(pieces), rng.randint(1, 2)) for _ in range(rng.randint(1, 3)))
    if rng.random() < 0.15:
        inside = b.linear((b.log(t), rng.choice(RATIONAL)) for t in (inside, y))
        return b.exp(b.add(inside, x))
    op = rng.choice(("inv", "sqrt", "log", "exp", "abs", "le", "eq"))
    return make(op, None, [terms.vanishing() if kind == 3 else inside])


@usually(3000)
def normal_form_alone(rng):
    term = _subject(rng)
    form, fact = normal.normalise(term, rng.choice((0, 3, 3, 3)), lambda *_: None)
    same_value(rng, term, form)
    assert fact.formula is b.equal(term, form)


@usually(100)
def normal_form_with_the_search(rng):
    term, context = _subject(rng), _root(Lowered([], {}, {}, {}), clock.now() + 2)
    for part in subterms([term], ground=True):
        if part.op == "app" and part.sort is not BOOL and rng.random() < 0.3:
            context.add(facts.assume(rng.choice((b.lt, b.le))(b.ZERO, part)))
    try:
        valid(rng, context.normal(term)[1], 2 * WORLDS)
    except OutOfTime:
        raise Undecided("the search ran out of time") from None


@usually(100)
def normal_form_with_a_hostile_oracle(rng):
    """The oracle proves what it can from conditions that held elsewhere, or that it made up."""
    terms, conditions = Terms(rng, ["pack", "every"]), []
    test = b.le(terms.leaf(REAL), terms.leaf(INT))
    sides = [b.add(b.indicator(test), terms.term(REAL, 1)) for _ in range(3)]
    count, index, body = terms.range("sum", REAL, 2)
    guarded = b.ite(b.lt(index, b.ONE), body, b.ONE)
    term = b.add(b.ite(test, *sides[:2]), sides[2], bind("sum", count, index, guarded))

    def answer(atom, path, _):
        conditions.extend(t if i is None else b.lt(i, t) for t, i in path)
        if atom.sort is not BOOL:
            return None
        made_up = [rng.choice((atom, b.not_(atom)))] * (rng.random() < 0.1)
        premises = [facts.assume(c) for c in made_up + conditions if rng.random() < 0.6]
        for verdict in (b.TRUE, b.FALSE):
            if fact := solved(b.equal(atom, verdict), premises[:2]):
                return verdict, fact
        return None

    valid(rng, normal.normalise(term, 3, answer)[1], 2 * WORLDS)


@usually(150)
def encodings_of_curves(rng):
    encodings(rng, curves=True)


@usually(400)
def encodings(rng, curves=False):
    """Formulas that hold in a world, with the values of many of their parts, are never unsat."""
    terms, world = Terms(rng, curves=curves), World(rng)
    roots = [terms.term(rng.choice((BOOL, INT, REAL)), rng.randint(1, 3)) for _ in range(3)]
    true = []
    for term in subterms(roots, ground=True):
        value = world.value(term)
        if term.sort is BOOL:
            true.append(term if value else b.not_(term))
        elif isinstance(value, Symbolic):
            true.append(b.le(term, b.ZERO) if value <= 0 else b.lt(b.ZERO, term))
        elif rng.random() < 0.9:
            true.append(b.equal(term, b.const(value)))
    for method in solver.METHODS:
        # Nothing may linger from an earlier query, even one that ran out of work.
        opposite = [*true, b.not_(rng.choice([b.TRUE, *true]))]
        solver.satisfiable(opposite, method, rng.choice((1, 30, 300, 20_000)), 0.5)
        answer = solver.satisfiable(true, method, 20_000, 0.5)
        assert answer is not False, (method, [show(formula) for formula in true])
