"""Random instances of a kernel rule, made from its signature alone.

A signature does not say which sort each term has, so the sorts are found by trial. Arguments of
the wrong sort are tried too: whatever a rule accepts, its fact must be true."""

import inspect
from functools import cache
from random import Random

from symcheck.exact import Undecided
from symcheck.kernel import curves, facts
from symcheck.terms import TooLarge, bind
from symcheck.terms import build as b
from symcheck.terms.binders import index_variable
from tests.soundness import calculus_checks
from tests.soundness.random_terms import BOOL, INT, NAT, RANGED, RATIONAL, REAL, SYMBOLS, Terms
from tests.soundness.term_checks import taken_on_trust, valid
from tests.soundness.trials import usually

REFUSALS = (facts.Rejected, TooLarge, TypeError, ValueError)
_TERMS = ("int", "int", "int", "real", "condition", "constant", "index", "every", "binder")
_FUNCTIONS = tuple((arity, sort) for arity in (0, 1, 1, 2) for sort in (BOOL, NAT, INT, REAL))

# For each annotation, the kinds of argument to try. A rule with any other fails its test.
KINDS = {
    "Term": _TERMS,
    "Function": _FUNCTIONS,
    "Fact": ("fact",),
    "Symbol": ("symbol",),
    "bool": ("flag",),
    "int": ("level",),
    "Sequence[Fact]": ("lemmas",),
    "Sequence[Term]": ("ints",),
    "Sequence[tuple[Term, Function]]": ("weighted",),
    "Sequence[Offer]": ("nothing",),
}


def _follows(goal, premises):
    """For a goal that follows by its construction, so that no solver need say so."""
    return taken_on_trust(goal, [facts.assume(p) for p in premises])


class Arguments:
    """The arguments of one instance, which share their parts."""

    def __init__(self, rng, angles=False):
        self.rng, self.terms = rng, Terms(rng, ["pack", "exp", "log", "sqrt"])
        self.angles = angles
        self.index, self.size = index_variable(3), self.terms.count()
        self.op = rng.choice(RANGED)
        self.parts = []

    def make(self, kind):
        if isinstance(kind, tuple):
            return self.terms.function(*kind, self.rng.randrange(2))
        return getattr(self, f"a_{kind}")()

    def _number(self, sort):
        return self.terms.term(sort, self.rng.choice((0, 0, 0, 1, 2)))

    def a_int(self):
        return self.size if self.rng.random() < 0.2 else self._number(INT)

    def a_real(self):
        return self.terms.angle(self.rng.randrange(2)) if self.angles else self._number(REAL)

    def a_constant(self):
        return b.const(self.rng.choice((*RATIONAL, 20, -20, 50)))

    def a_index(self):
        return self.index

    def a_condition(self):
        if self.parts and self.rng.random() < 0.6:
            return self.rng.choice(self.parts)
        return self.terms.under([self.index], BOOL, self.rng.randrange(3))

    def a_every(self):
        return self.terms.quantified(2)

    def a_binder(self):
        sort = BOOL if self.op in ("all", "first") else self.rng.choice((INT, REAL))
        function = self.terms.function(1, sort, self.rng.randrange(2))
        count = self.size if self.rng.random() < 0.7 else self.terms.count()
        return bind(self.op, count, self.index, function(self.index))

    def a_fact(self):
        """A weak consequence of some assumptions, among them perhaps the index's range."""
        conditions = [self.a_condition(), b.lt(self.index, self.size), b.le(self.index, self.size)]
        premises = self.rng.sample(conditions, self.rng.randint(1, 2))
        goal = b.and_(*premises, b.or_(premises[0], self.a_condition()))
        self.parts += [*premises, *b.conjuncts(goal)]
        return _follows(goal, premises)

    def a_lemmas(self):
        """Facts that prove conditions met so far, or others."""
        pairs = [(self.a_condition(), self.a_condition()) for _ in range(self.rng.randint(1, 2))]
        return tuple(_follows(p, [b.and_(p, q)]) for p, q in pairs)

    def a_symbol(self):
        return self.rng.choice((self.index.data, *SYMBOLS[BOOL], SYMBOLS[NAT][0]))

    def a_flag(self):
        return self.rng.random() < 0.5

    def a_level(self):
        return self.rng.randrange(5)

    def a_ints(self):
        return tuple(self.a_int() for _ in range(self.rng.randint(1, 3)))

    def a_weighted(self):
        return tuple((self.a_real(), self.make((1, REAL))) for _ in range(self.rng.randint(0, 2)))

    def a_nothing(self):
        return ()


def _choices(name):
    parameters = inspect.signature(facts.RULES[name]).parameters.values()
    return [KINDS[parameter.annotation] for parameter in parameters]


def _instance(name, kinds, rng):
    arguments = Arguments(rng, angles=name in vars(curves))
    try:
        return facts.RULES[name](*map(arguments.make, kinds))
    except REFUSALS:
        return None


@cache
def accepted(name):
    """Kinds of arguments that the rule has been seen to accept."""
    rng, choices, found = Random(name), _choices(name), []
    for _ in range(20_000):
        kinds = [rng.choice(options) for options in choices]
        if found and rng.random() < 0.8:
            kinds = [rng.choice(pair) for pair in zip(kinds, rng.choice(found))]
        fact = _instance(name, kinds, rng)
        if fact and (fact.formula is not b.TRUE or not choices):
            found.append(kinds)
        if len(found) == 30:
            break
    assert found, f"no arguments were found that {name} accepts"
    return found


def rule(name):
    """The check of one rule."""
    if name == "mean_value":
        return calculus_checks.mean_value

    @usually(250)
    def check(rng):
        pairs = zip(rng.choice(accepted(name)), _choices(name))
        kinds = [kind if rng.random() < 0.9 else rng.choice(others) for kind, others in pairs]
        for _ in range(40):
            if fact := _instance(name, kinds, rng):
                return valid(rng, fact, 10)
        raise Undecided("the rule refused its arguments")

    check.__name__ = f"rule {name}"
    return check
