"""Constructors of terms without binders. Each simplifies a little, and keeps the meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import floor, gcd, isqrt, lcm

from .term import Rational, Sign, Sort, Symbol, Term, memo, node, order, permanent

MAX_POWER = 64  # a larger literal exponent stays symbolic
MAX_BITS = 100_000
_primitives: dict[Term, tuple[Rational, Term]] = memo()
_compared: dict[tuple[str, Term, Term], Term] = memo()


class TooLarge(Exception):
    """A constant outgrew `MAX_BITS`."""


class SortError(TypeError):
    """An operation got a term of the wrong sort."""


def _exact(value: Rational) -> Rational:
    return value if type(value) is int or value.denominator != 1 else value.numerator


def _raised(value: Rational, exponent: int) -> Rational:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) * exponent > MAX_BITS:
        raise TooLarge("a constant is too large")
    return value**exponent


def const(value: Rational) -> Term:
    value = _exact(value)
    sign = Sign.POSITIVE if value > 0 else Sign.NONNEGATIVE if value == 0 else Sign.ANY
    return node("const", value, (), Sort.INT if type(value) is int else Sort.REAL, sign)


ZERO = permanent(const(0))
ONE = permanent(const(1))
TRUE = permanent(node("true", None, (), Sort.BOOL))
FALSE = permanent(node("not", None, (TRUE,), Sort.BOOL))


def numeric(args: Sequence[Term]) -> Sort:
    sorts = [arg.sort for arg in args]
    if Sort.BOOL in sorts:
        raise SortError("a condition where a number is needed")
    return max(sorts, default=Sort.INT)


def _logical(term: Term) -> Term:
    if term.sort is not Sort.BOOL:
        raise SortError("a number where a condition is needed")
    return term


def integral(term: Term) -> Term:
    if not term.integer:
        raise SortError("an integer is needed")
    return term


def check_signature(like: Symbol) -> None:
    if type(like.sort) is not Sort or any(
        p is not Sort.INT and p is not Sort.REAL for p in like.params
    ):
        raise SortError("a function takes integers and reals")


def applied(
    op: str, data: object, head: tuple[Term, ...], like: Symbol, args: Sequence[Term]
) -> Term:
    """An application of something with the signature of `like`."""
    check_signature(like)
    for sort, arg in zip(like.params, args, strict=True):
        numeric([arg if sort is Sort.REAL else integral(arg)])
    sign = Sign.NONNEGATIVE if like.sort is Sort.NAT else Sign.ANY
    return node(op, data, (*head, *args), like.sort, sign)


def app(symbol: Symbol, args: Sequence[Term] = ()) -> Term:
    return applied("app", symbol, (), symbol, args)


def variable(name: str, sort: Sort = Sort.NAT) -> Term:
    return app(Symbol(name, sort))


# Sums and products.


def summands(term: Term) -> tuple[Rational, list[tuple[Term, Rational]]]:
    """A term as a constant and a linear combination."""
    if term.op == "add":
        return term.data[0], list(zip(term.args, term.data[1], strict=True))
    return (term.data, []) if term.op == "const" else (0, [(term, 1)])


def factors(term: Term) -> list[tuple[Term, int]]:
    if term.op == "mul":
        return list(zip(term.args, term.data, strict=True))
    return [] if term is ONE else [(term, 1)]


def linear(pairs: Iterable[tuple[Term, Rational]], constant: Rational = 0) -> Term:
    weights: dict[Term, Rational] = {}
    for term, weight in pairs:
        if term.op == "const":
            constant += weight * term.data
        elif term.op == "add":
            constant += weight * term.data[0]
            for part, coefficient in zip(term.args, term.data[1], strict=True):
                weights[part] = weights.get(part, 0) + weight * coefficient
        else:
            weights[term] = weights.get(term, 0) + weight
    args = tuple(sorted([t for t, weight in weights.items() if weight], key=order))
    if not args:
        return const(constant)
    sort = numeric(args)
    coefficients = tuple([_exact(weights[t]) for t in args])
    if not constant and coefficients == (1,):
        return args[0]
    constant = _exact(constant)
    if type(constant) is not int or Fraction in map(type, coefficients):
        sort = Sort.REAL
    sign = Sign.ANY
    if constant >= 0 and all(t.sign and c > 0 for t, c in zip(args, coefficients, strict=True)):
        sign = Sign.POSITIVE if constant else max(t.sign for t in args)
    return node("add", (constant, coefficients), args, sort, sign)


def add(*terms: Term) -> Term:
    return linear([(term, 1) for term in terms])


def sub(a: Term, b: Term) -> Term:
    return linear([(a, 1), (b, -1)])


def scale(term: Term, factor: Rational) -> Term:
    return term if factor == 1 else linear([(term, factor)])


def neg(term: Term) -> Term:
    return scale(term, -1)


def _content(values: Sequence[Rational]) -> Rational:
    """What to divide by to get coprime integers, the first one positive."""
    top = gcd(*[v.numerator for v in values])
    bottom = lcm(*[v.denominator for v in values])
    size = top if bottom == 1 else Fraction(top, bottom)
    return size if values[0] > 0 else -size


def _reciprocal(value: Rational) -> Rational:
    return _exact(Fraction(value.denominator, value.numerator))


def primitive(term: Term) -> tuple[Rational, Term]:
    """A constant and a term whose product is `term`; multiples of a term share the second."""
    if term.op == "const":
        return term.data, ONE
    if term.op != "add":
        return 1, term
    if term not in _primitives:
        content = _content((*term.data[1], term.data[0]))
        _primitives[term] = content, scale(term, _reciprocal(content))
    return _primitives[term]


def product(pairs: Iterable[tuple[Term, int]]) -> Term:
    """The product of powers with exponents from 0 up. It does not multiply out."""
    constant: Rational = 1
    powers: dict[Term, int] = {}
    for term, exponent in pairs:
        if not exponent:
            continue
        content, rest = primitive(term)
        if content != 1:
            constant *= _raised(content, exponent)
        for base, times in factors(rest):
            powers[base] = 1 if is_indicator(base) else powers.get(base, 0) + times * exponent
    args = tuple(sorted(powers, key=order))
    sort = numeric(args)
    if not args or not constant:
        return const(constant)
    exponents = tuple([powers[base] for base in args])
    if exponents == (1,):
        return scale(args[0], constant)
    sign = min(base.sign or Sign(powers[base] % 2 == 0) for base in args)
    return scale(node("mul", exponents, args, sort, sign), constant)


def mul(*terms: Term) -> Term:
    return product([(term, 1) for term in terms])


def inv(term: Term) -> Term:
    if term is ZERO:
        return ZERO
    content, rest = primitive(term)
    parts = [
        (b.args[0] if b.op == "inv" else node("inv", None, (b,), Sort.REAL, b.sign), times)
        for b, times in factors(rest)
    ]
    return scale(product(parts), _reciprocal(content))


def div(a: Term, b: Term) -> Term:
    return mul(a, inv(b))


def power(base: Term, exponent: Term) -> Term:
    if integral(exponent).op == "const" and exponent.data <= MAX_POWER:
        return product([(base, max(exponent.data, 0))])
    if base is ONE:
        return ONE
    if base is ZERO:
        return indicator(le(exponent, ZERO))
    even = exponent.op == "const" and exponent.data % 2 == 0
    return node("pow", None, (base, exponent), numeric([base]), base.sign or Sign(even))


def floordiv(a: Term, b: Term) -> Term:
    if integral(a) is ZERO or integral(b) is ONE:
        return a
    if b is ZERO:
        return ZERO
    if a.op == b.op == "const":
        return const(a.data // b.data)
    return node("floordiv", None, (a, b), Sort.INT, Sign(bool(a.sign and b.sign)))


def mod(a: Term, b: Term) -> Term:
    return sub(a, mul(b, floordiv(a, b)))


# Functions of one number, and extremes.


def absolute(term: Term) -> Term:
    content, rest = primitive(term)
    if not rest.sign:
        rest = node("abs", None, (rest,), numeric([rest]), Sign.NONNEGATIVE)
    return scale(rest, max(content, -content))


def sqrt(term: Term) -> Term:
    if term.op == "const":
        size = abs(Fraction(term.data))
        root = Fraction(isqrt(size.numerator), isqrt(size.denominator))
        if root * root == size:
            return const(root)
    numeric([term])
    return node("sqrt", None, (term,), Sort.REAL, term.sign or Sign.NONNEGATIVE)


def exp(term: Term) -> Term:
    numeric([term])
    return ONE if term is ZERO else node("exp", None, (term,), Sort.REAL, Sign.POSITIVE)


def log(term: Term) -> Term:
    numeric([term])
    return ZERO if term is ONE or term is ZERO else node("log", None, (term,), Sort.REAL)


def _extreme(op: str, a: Term, b: Term) -> Term:
    if le(a, b) is TRUE:
        return b if op == "max" else a
    if le(b, a) is TRUE:
        return a if op == "max" else b
    sign = max(a.sign, b.sign) if op == "max" else min(a.sign, b.sign)
    return node(op, None, tuple(sorted((a, b), key=order)), numeric([a, b]), sign)


def maximum(a: Term, b: Term) -> Term:
    return _extreme("max", a, b)


def minimum(a: Term, b: Term) -> Term:
    return _extreme("min", a, b)


# Conditions.


def not_(term: Term) -> Term:
    return term.args[0] if term.op == "not" else node("not", None, (_logical(term),), Sort.BOOL)


def conjuncts(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "and" else () if term is TRUE else (term,)


def and_(*terms: Term) -> Term:
    parts = {part: None for term in terms for part in conjuncts(_logical(term))}
    if FALSE in parts or any(part.op == "not" and part.args[0] in parts for part in parts):
        return FALSE
    if len(parts) < 2:
        return next(iter(parts), TRUE)
    return node("and", None, tuple(sorted(parts, key=order)), Sort.BOOL)


def or_(*terms: Term) -> Term:
    return not_(and_(*map(not_, terms)))


def implies(premise: Term, conclusion: Term) -> Term:
    return not_(and_(premise, not_(conclusion)))


def iff(a: Term, b: Term) -> Term:
    return and_(implies(a, b), implies(b, a))


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    if _logical(condition) is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    if then.sort is Sort.BOOL:
        return and_(implies(condition, then), or_(condition, otherwise))
    if condition.op == "not":
        return ite(condition.args[0], otherwise, then)
    sort, sign = numeric([then, otherwise]), min(then.sign, otherwise.sign)
    return node("ite", None, (condition, then, otherwise), sort, sign)


def indicator(condition: Term) -> Term:
    return ite(condition, ONE, ZERO)


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1] is ONE and term.args[2] is ZERO


def _comparison(op: str, gap: Term) -> Term:
    """`gap <= 0` or `gap == 0`, scaled to a standard form."""
    constant, parts = summands(gap)
    if not parts:
        return TRUE if constant == 0 or (op == "le" and constant < 0) else FALSE
    numeric([gap])
    if gap.sign is Sign.POSITIVE:
        return FALSE
    if constant <= 0 and all(t.sign and c < 0 for t, c in parts):
        if op == "le":
            return TRUE
        if constant or any(t.sign is Sign.POSITIVE for t, _ in parts):
            return FALSE
    first, weight = parts[0]
    if len(parts) == 1 and first.op == "ite" and first.args[1].op == first.args[2].op == "const":
        cases = [_comparison(op, const(weight * t.data + constant)) for t in first.args[1:]]
        return ite(first.args[0], *cases)
    content = _content([c for _, c in parts])
    whole = all(t.integer for t, _ in parts)
    unit = _reciprocal(content if whole or op == "eq" or content > 0 else -content)
    left, right = linear([(t, c * unit) for t, c in parts]), -constant * unit
    if whole and op == "eq" and right != floor(right):
        return FALSE
    if whole and op == "le" and content < 0:  # left >= right
        return not_(_comparison(op, linear([(left, 1)], floor(-right) + 1)))
    gap = linear([(left, 1)], -floor(right) if whole else -right)
    return FALSE if gap.sign is Sign.POSITIVE else node(op, None, (gap,), Sort.BOOL)


def _compare(op: str, a: Term, b: Term) -> Term:
    result = _compared.get((op, a, b))
    if result is None:
        result = _compared[op, a, b] = _comparison(op, a if b is ZERO else sub(a, b))
    return result


def le(a: Term, b: Term) -> Term:
    return _compare("le", a, b)


def lt(a: Term, b: Term) -> Term:
    return not_(le(b, a))


def equal(a: Term, b: Term) -> Term:
    return iff(a, b) if a.sort is Sort.BOOL else _compare("eq", a, b)


def nonzero(term: Term) -> Term:
    return not_(equal(term, ZERO))


def positive(term: Term) -> Term:
    return lt(ZERO, term)


def within(index: Term, count: Term) -> Term:
    return and_(le(ZERO, index), lt(index, count))
