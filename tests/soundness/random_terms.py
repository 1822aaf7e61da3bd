"""Random terms over a few symbols, with the repeats that make constructors simplify."""

from fractions import Fraction

from symcheck.terms import Function, Sort, Symbol, bind, every
from symcheck.terms import build as b
from symcheck.terms.binders import index_variable, make
from symcheck.terms.curves import turns
from tests.soundness.meaning import Written

BOOL, NAT, INT, REAL = Sort
SYMBOLS = {
    BOOL: [Symbol("p", BOOL), Symbol("keep", BOOL, (INT,))],
    NAT: [Symbol("n", NAT), Symbol("m", NAT), Symbol("label", NAT, (INT,))],
    INT: [Symbol("j", INT), Symbol("k", INT), Symbol("g", INT, (INT,))],
    REAL: [
        *[Symbol(name, REAL) for name in "xy"],
        *[Symbol(name, REAL, (INT,)) for name in "uv"],
        Symbol("z", REAL, (INT, INT)),
        Symbol("f", REAL, (REAL,)),
    ],
}
WHOLE = (0, 1, 1, 2, 3, -1, -2)
RATIONAL = (*WHOLE, Fraction(1, 2), Fraction(-3, 2), 4, Fraction(8, 9))
_ARITHMETIC = ("add", "add", "add", "mul", "mul", "abs", "max", "min", "ite", "pow")
OPERATIONS = {
    BOOL: ("le", "le", "le", "eq", "eq", "not", "and", "ite", "all", "every"),
    INT: (*_ARITHMETIC, "floordiv", "floordiv", "sum", "prod", "top", "first"),
    REAL: (*_ARITHMETIC, "inv", "inv", "sqrt", "exp", "log", "sum", "sum", "prod", "top", "pack"),
}
RANGED = ("sum", "prod", "all", "top", "first", "pack")


class Terms:
    """`without` names operations to leave out. With `curves`, many are sin, floor and their kin."""

    def __init__(self, rng, without=(), curves=False):
        self.rng, self.without, self.curves = rng, without, curves
        self.made = []
        self.scope = []  # the variables that will be bound

    def term(self, sort, depth):
        """A term of this sort or, for a number, perhaps of a narrower one."""
        rng = self.rng
        again = [t for t in self.made if t.sort is sort or BOOL < t.sort < sort]
        if again and rng.random() < 0.25:
            return rng.choice(again)
        if sort is REAL and rng.random() < 0.1:
            sort = INT
        if depth <= 0 or sort is NAT or rng.random() < 0.15:
            term = self.leaf(sort)
        elif self.curves and sort is not BOOL and rng.random() < 0.4:
            term = make(*self.curve(sort, depth))
        else:
            op = rng.choice([op for op in OPERATIONS[sort] if op not in self.without])
            term = self.compound(op, sort, depth)
        self.made.append(term)
        return term

    def curve(self, sort, depth):
        op = self.rng.choice(("sin", "cos", "sin", "cos", "asin", "erf", "floor"))
        return Written(op if sort is REAL else "floor", None, (self.angle(depth - 1),))

    def angle(self, depth):
        """A real that often holds a multiple of pi."""
        rng = self.rng
        part, turn = self.term(REAL, depth), turns(Fraction(rng.randint(-30, 30), 12))
        return rng.choice((part, part, b.neg(part), turn, b.add(part, turn), b.mul(part, turn)))

    def leaf(self, sort):
        rng = self.rng
        near = [v for v in self.scope if v.sort is sort or BOOL < v.sort < sort]
        if near and rng.random() < (0.25 if sort is REAL else 0.6):
            return rng.choice(near)
        if sort is not BOOL and rng.random() < 0.2:
            value = rng.choice(RATIONAL if sort is REAL else WHOLE)
            return b.const(abs(value) if sort is NAT else value)
        symbol = rng.choice(SYMBOLS[sort] + SYMBOLS[NAT] * (sort is INT))
        return b.app(symbol, [self.leaf(param) for param in symbol.params])

    def compound(self, op, sort, depth):
        if op == "every":
            return self.quantified(depth)
        if op in RANGED:
            return bind(op, *self.range(op, sort, depth))
        return make(*self.operation(op, sort, depth))

    def operation(self, op, sort, depth):
        """An operation that binds nothing, as written."""
        rng = self.rng
        number = rng.choice((INT, REAL)) if sort is BOOL else sort
        width = rng.choice((1, 2, 2, 2, 3))
        data = None
        if op == "add":
            choices = RATIONAL if sort is REAL else WHOLE
            data = (rng.choice((0, rng.choice(choices))), tuple(rng.choices(choices, k=width)))
        elif op == "mul":
            data = tuple(rng.choices((1, 1, 1, 2, 3), k=width))
        sorts = {
            **dict.fromkeys(("add", "mul", "and"), (sort,) * width),
            **dict.fromkeys(("max", "min", "floordiv"), (sort, sort)),
            **dict.fromkeys(("le", "eq"), (number,)),
            "ite": (BOOL, sort, sort),
            "pow": (sort, INT),
        }.get(op, (sort,))
        args = [self.term(each, depth - 1) for each in sorts]
        if op in ("le", "eq") and rng.random() < 0.6:
            args = [b.sub(args[0], self.term(number, depth - 1))]
        return Written(op, data, tuple(args))

    def count(self):
        rng = self.rng
        size = b.app(rng.choice(SYMBOLS[NAT][:2]))
        others = (self.leaf(INT), b.add(size, b.const(rng.choice(WHOLE))), b.const(3))
        return rng.choice((size, size, size, size, *others))

    def range(self, op, sort, depth):
        """A binder's count, index and body. Indices are named as the kernel names its own."""
        count, index = self.count(), index_variable(self.rng.randrange(3))
        body = self.under([index], BOOL if op in ("all", "first") else sort, depth - 1)
        return count, index, body

    def under(self, variables, sort, depth):
        """A term that is likely to mention the variables."""
        outer = self.scope, self.made
        self.scope, self.made = [*self.scope, *variables], list(self.made[-2:])
        body = self.term(sort, depth)
        self.scope, self.made = outer
        return body

    def quantified(self, depth):
        """An `every` that a few values decide."""
        rng = self.rng
        if rng.random() < 0.3:
            return every(rng.choice(SYMBOLS[BOOL]), self.under([], BOOL, depth - 1))
        variable = b.variable("q", rng.choice((NAT, INT, REAL)))
        values = rng.sample((0, 1, 2, -1), 2)
        guard = b.or_(*[b.equal(variable, b.const(value)) for value in values])
        return every(variable.data, b.implies(guard, self.under([variable], BOOL, depth - 1)))

    def function(self, arity, sort, depth):
        params = [b.variable(f"t{k}", self.rng.choice((NAT, INT, INT, REAL))) for k in range(arity)]
        general = [s for s in SYMBOLS[sort] if s.params == (INT,) * arity]
        if general and all(p.integer for p in params) and self.rng.random() < 0.5:
            return Function(tuple(params), b.app(self.rng.choice(general), params))
        return Function(tuple(params), self.under(params, sort, depth))

    def vanishing(self):
        """A term that is 0 wherever its denominators are not, though it does not look it."""
        x, y = self.term(REAL, 1), self.term(REAL, 0)
        if self.rng.random() < 0.7:
            x, y = b.add(b.mul(x, x), b.ONE), b.add(b.mul(y, y), b.const(2))
        above, total = b.add(x, b.ONE), b.add(x, y)
        pairs = [
            (b.sub(b.inv(x), b.inv(above)), b.inv(b.mul(x, above))),
            (b.add(b.div(x, total), b.div(y, total)), b.ONE),
            (b.add(b.inv(x), b.inv(y)), b.div(total, b.mul(x, y))),
            (b.mul(b.sqrt(x), b.sqrt(y)), b.sqrt(b.mul(x, y))),
            (b.log(b.mul(x, y)), b.add(b.log(x), b.log(y))),
            (b.exp(b.log(x)), x),
        ]
        return b.sub(*self.rng.choice(pairs))
