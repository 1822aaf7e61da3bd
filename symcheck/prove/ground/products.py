"""Polynomial inequalities in more unknowns than the nonlinear solver can handle: as combinations
of products of known ones (Handelman's method), or with a name for each factor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, compress, islice, permutations

from ...algebra.polynomials import atoms, expand, monomials
from ...kernel.facts import Fact
from ...terms import Sign, Sort, Term, substitute
from ...terms import build as b
from ..goals.context import LINEAR_WORK, Context, Effort
from ..goals.laws import law
from ..goals.shapes import Comparison, comparison, size, surface

MAX_PRODUCTS = 500
MAX_PICKS = 20_000  # ways to choose the factors, of which most have too high a degree
MAX_FACTS = 40
MAX_DEGREE = 6
MAX_UNKNOWNS = 14
MAX_NAMED = 8  # factors
FEW = 4  # unknowns that squares are made of, and facts that are not worth thinning out
Known = tuple[Comparison, Fact]


def _degree(polynomial: Term) -> int:
    return max((sum(k for _, k in b.factors(part)) for part, _ in monomials(polynomial)), default=0)


def _products(
    known: Sequence[Known], unknowns: Sequence[Term], degree: int
) -> Iterator[tuple[Comparison, list[Fact]]]:
    """Products of what is known, by one another and by squares, up to a degree."""
    bounds = [(c, [fact]) for c, fact in known if c.kind != "=="]
    above = [[t for t, weight in monomials(c.gap) if weight > 0] for c, _ in bounds]
    signed = [x for x in unknowns if x.sign and [x] not in above]
    bounds += [(Comparison(x, ">" if x.sign is Sign.POSITIVE else ">="), []) for x in signed]
    pairs = [
        b.linear([(x, 1), (y, sign)])
        for x, y in combinations([*unknowns, b.ONE], 2)
        for sign in (1, -1)
    ]
    bounds += [(Comparison(b.mul(x, x), ">="), []) for x in pairs if len(unknowns) <= FEW]
    degrees = [max(1, _degree(expand(c.gap))) for c, _ in bounds]
    for count in range(degree + 1):
        for claim, fact in known:
            if claim.kind == "==" and _degree(claim.gap) + count <= degree:
                for chosen in combinations_with_replacement(unknowns, count):
                    yield Comparison(b.mul(claim.gap, *chosen), "=="), [fact]
        for picks in islice(combinations_with_replacement(range(len(bounds)), count), MAX_PICKS):
            if picks and sum(degrees[k] for k in picks) <= degree:
                strict = all(bounds[k][0].kind == ">" for k in picks)
                product = b.mul(*[bounds[k][0].gap for k in picks])
                yield (
                    Comparison(product, ">" if strict else ">="),
                    [f for k in picks for f in bounds[k][1]],
                )


def combination(
    context: Context, goal: Comparison, known: Sequence[Comparison]
) -> list[Comparison] | None:
    """Those of `known` that add up to the goal: a linear program, with a variable a monomial."""
    names: dict[Term, Term] = {b.ONE: b.ONE}

    def linear(claim: Comparison) -> Term:
        for part, _ in monomials(claim.gap):
            names.setdefault(part, b.variable(f"monomial{len(names)}", Sort.REAL))
        return claim.about(b.linear((names[part], weight) for part, weight in monomials(claim.gap)))

    rows, wanted = {linear(claim): claim for claim in known}, linear(goal)
    signs = [b.le(b.ZERO, name) for part, name in names.items() if part.sign]
    (core,) = context.cores([wanted], [*rows, *signs], 10 * LINEAR_WORK)
    return None if core is None else [rows[formula] for formula in core if formula in rows]


def by_products(context: Context, goal: Term, facts: Sequence[Fact]) -> Fact | None:
    claim = comparison(goal)
    if claim is None:
        return None
    gap = expand(claim.gap)
    facts = independent(context, [fact for fact in facts if comparison(fact.formula)][:MAX_FACTS])
    known = [(c._replace(gap=expand(c.gap)), f) for f in facts if (c := comparison(f.formula))]
    unknowns = atoms(gap, *[c.gap for c, _ in known])
    degree = max(2, _degree(gap))
    if degree > MAX_DEGREE or len(unknowns) > MAX_UNKNOWNS:
        return None
    products = islice(_products(known, unknowns, degree), MAX_PRODUCTS)
    table = {p._replace(gap=expand(p.gap)): (p, used) for p, used in products}
    core = combination(context, claim._replace(gap=gap), list(table))
    if core is None:
        return None
    proved = [multiplied_out(context, claim.gap)]
    for part in core:
        formula, (product, used) = part.about(part.gap), table[part]
        flat = [multiplied_out(context, c.gap) for f in used if (c := comparison(f.formula))]
        proved.append(
            context.follows(formula, [*used, *flat, multiplied_out(context, product.gap)])
        )
    return context.follows(goal, proved)


def with_factors_named(context: Context, goal: Term) -> Fact | None:
    """The IoU of two boxes is at most 1 for any widths and heights that are in the right order.
    With a name for each, the solver need not look at the cases of the corners."""
    factors = dict.fromkeys(base for t in surface(goal) if t.op == "mul" for base in t.args)
    named = [t for t in factors if t.op in ("add", "max", "min", "abs") and _is_piecewise_linear(t)]
    if len(named) > MAX_NAMED or all(t.op == "add" for t in named):
        return None
    sizes = [t if context.plausible(b.le(b.ZERO, t)) else b.neg(t) for t in named]
    known = [context.check(guess, Effort.LOOKUP) for guess in _orders(sizes)]

    def state(*names: Term) -> Term:
        new = [x if t is size else b.neg(x) for x, t, size in zip(names, named, sizes, strict=True)]
        given = compress(_orders(new), known)
        return b.implies(b.and_(*given), substitute(goal, dict(zip(named, names, strict=True))))

    general = law(context, state, named)
    return general and context.follows(goal, [general, *known])


def _orders(terms: Sequence[Term]) -> list[Term]:
    return [*map(b.positive, terms), *[b.le(*pair) for pair in permutations([b.ZERO, *terms], 2)]]


def _is_piecewise_linear(term: Term) -> bool:
    return all(part.op not in ("mul", "inv", "sqrt") for part in surface(term))


def multiplied_out(context: Context, term: Term) -> Fact | None:
    """That a term equals its expansion."""
    flat = expand(term)
    return None if flat is term else context.solve(b.equal(term, flat), [], "real", LINEAR_WORK)


def independent(context: Context, facts: Sequence[Fact]) -> list[Fact]:
    """Leave out each fact that follows linearly from the rest, trying the shortest first."""
    kept = list(facts)
    for fact in sorted(facts, key=lambda f: size(f.formula)) if len(facts) > FEW else ():
        rest = [other for other in kept if other is not fact]
        if context.cores([fact.formula], [other.formula for other in rest]) != [None]:
            kept = rest
    return kept
