"""Random loops over random blocks must give what the plain evaluator gives, errors included."""

import inspect
import math
import sys
from fractions import Fraction
from functools import cache
from random import Random
from types import ModuleType

import pytest

from symcheck.exact import Compiler, Stop, Table, Tally, Tensor, Undecided, blocks
from symcheck.exact.codec import from_json, to_json
from symcheck.exact.large import blockwise, spans
from symcheck.language import core
from symcheck.language.core import At, Const, Prim, Var

STEPS = 20_000
SHAPES = {"v": (9,), "m": (6, 7), "t": (3, 4, 5)}
NAMES = [*SHAPES, "f", "xs"]
TWICE = core.Definition("twice", ("k", "w"), Prim("mul", (Const(2), At(Var("w"), (Var("k"),)))))


class Maker:
    """Each method takes the names of the integers in scope."""

    def __init__(self, seed):
        self.rng, self.count = Random(seed), 0

    def fresh(self):
        self.count += 1
        return f"i{self.count}"

    def index(self, names, depth=2):
        rng = self.rng
        if depth <= 0 or rng.random() < 0.35:
            is_named = names and rng.random() < 0.8
            return Var(rng.choice(names)) if is_named else Const(rng.randint(-1, 6))
        op = rng.choice(["add", "sub", "sub", "mul", "min", "max", "floordiv", "mod", "if"])
        left, right = self.index(names, depth - 1), self.index(names, depth - 1)
        if op == "if":
            return core.If(self.condition(names, depth - 1), left, right)
        if op in ("floordiv", "mod") and rng.random() < 0.9:
            right = Const(rng.choice((2, 3, 5, -3)))
        return Prim(op, (left, right))

    def position(self, names, shape):
        indices = [self.index(names) for _ in shape]
        wrapped = (Prim("mod", (i, Const(n))) for i, n in zip(indices, shape))
        return tuple(w if self.rng.random() < 0.8 else i for i, w in zip(indices, wrapped))

    def condition(self, names, depth):
        rng = self.rng
        kind = rng.randrange(8 if depth > 0 else 4)
        if kind < 4:
            sides = self.index(names, 1), self.index(names, 1)
            return Prim(rng.choice(["lt", "le", "eq"]), sides)
        if kind == 4:
            return Prim("le", (self.number(names, depth - 1), self.number(names, depth - 1)))
        if kind == 5:
            shape = (rng.randint(1, 4), rng.randint(1, 4))
            return Prim("eq", (self.build(names, shape, 0), self.build(names, shape, 0)))
        if kind == 6:
            name = self.fresh()
            body = self.condition([*names, name], depth - 1)
            return core.Quantifier("exists", name, core.FinType(self.index(names, 0)), body)
        return core.Reduce(rng.choice(["all", "any"]), self.loop(names, self.condition, depth - 1))

    def loop(self, names, item, depth):
        clauses = []
        for kind in ["range", *self.rng.choices(["range", "when", "let", "list", "", "", ""], k=2)]:
            name = self.fresh()
            if kind == "when":
                clauses.append(core.When(self.condition(names, 0)))
            elif kind:
                count = self.index(names, 0) if self.rng.random() < 0.2 else Const(7)
                source = Var("xs") if kind == "list" else core.Range(count)
                is_let = kind == "let"
                clauses.append(
                    core.Let(name, self.index(names)) if is_let else core.For(name, source)
                )
                names = [*names, name]
        return core.Comprehension(tuple(clauses), item(names, depth))

    def build(self, names, shape, depth):
        indices = tuple(self.fresh() for _ in shape)
        return core.Build(tuple(map(Const, shape)), indices, self.number([*names, *indices], depth))

    def number(self, names, depth):
        rng, name = self.rng, self.fresh()
        kind = rng.randrange(14 if depth > 0 else 6)
        if kind < 3:
            source = rng.choice([*SHAPES, "xs"])
            return At(Var(source), self.position(names, SHAPES.get(source, (3,))))
        if kind == 3:
            return core.Apply(Var("f"), (self.index(names, 1), self.index(names, 1)))
        if kind == 4:
            return self.index(names)
        if kind == 5:
            return core.Call(TWICE, (*self.position(names, (9,)), Var("v")))
        if kind == 6:
            args = self.number(names, depth - 1), self.number(names, depth - 1)
            return Prim(rng.choice(["add", "sub", "mul", "max", "div"]), args)
        if kind == 7:
            branches = self.number(names, depth - 1), self.number(names, depth - 1)
            return core.If(self.condition(names, depth - 1), *branches)
        if kind == 8:
            shape = (rng.randint(1, 5), rng.randint(1, 5))
            return At(self.build(names, shape, depth - 1), self.position(names, shape))
        if kind == 9:
            return core.Block((core.Let(name, self.index(names)),), self.number([*names, name], 0))
        if kind == 10:  # functions that outlive their loop
            step = self.fresh()
            made = core.Lambda((name,), self.number([*names, step, name], 0))
            chosen = At(core.Build((Const(5),), (step,), made), self.position(names, (5,)))
            return core.Apply(chosen, (self.index(names),))
        op = rng.choice(["sum", "sum", "prod", "min", "max", "argmax"])
        return core.Reduce(op, self.loop(names, self.number, depth - 1))

    def tensor(self, shape):
        rng = self.rng
        tensor = blocks.constant(shape, rng.choice((1, 2, 0)))
        for _ in range(rng.randrange(4)):
            box = tuple(tuple(sorted(rng.sample(range(size + 1), 2))) for size in shape)
            tensor = tensor.with_box(box, rng.choice((-1, 0, 3, Fraction(1, 2))))
        return tensor

    def case(self):
        rng = self.rng
        rows = [(rng.randrange(5), rng.choice((0, 1, 3, Fraction(5, 2)))) for _ in range(3)]
        values = [*map(self.tensor, SHAPES.values()), Table(2, 1, rows, [5, 6, 7]), [2, 2, 0]]
        if rng.random() < 0.15:
            greatest = core.Reduce("argmax", self.loop([], self.number, 0))
            return core.Build((Const(1),), ("only",), greatest), values
        return self.build([], rng.choice([(8,), (5,), (4, 5)]), rng.randint(0, 2)), values


def outcome(compiler, expr, values, steps):
    try:
        return compiler.function(NAMES, expr)([Tally(steps), *values]).entries
    except Stop as stop:
        return type(stop), stop.message


@cache
def case(seed):
    expr, values = Maker(seed).case()
    plain = [Tensor(v.shape, v.entries) if isinstance(v, Tensor) else v for v in values]
    return expr, values, outcome(Compiler(), expr, plain, STEPS)


def first_difference(module, seeds=2500):
    for seed in range(seeds):
        expr, values, expected = case(seed)
        is_known = expected[0] is not Undecided
        if is_known and outcome(module.Blockwise(), expr, values, 5 * STEPS) != expected:
            return seed
    return None


def test_it_agrees_with_the_plain_evaluator():
    assert first_difference(blockwise) is None
    assert sum(isinstance(case(seed)[2], list) for seed in range(2500)) > 1500


PLANTED = [
    (spans, "least <= low and high <= most", "high <= most"),
    (spans, "least <= low and high <= most", "least <= low"),
    (spans, "span.last = good\n                return", "span.last = bad\n                return"),
    (spans, "self.last = int(most)", "self.last = int(most) + 1"),
    (spans, "min(corners), max(corners)", "corners[0], corners[-1]"),
    (spans, "(0, divisor - 1) if wraps", "(0, divisor - 2) if wraps"),
    (spans, "low // divisor != high // divisor", "high % divisor < low % divisor"),
    (spans, "value.keep(-math.inf, edge - 1)", "value.keep(-math.inf, edge)"),
    (spans, "value.keep(edge, math.inf)", "value.keep(edge - 1, math.inf)"),
    (spans, "(most + 1) * by - 1", "(most + 1) * by"),
    (spans, "least - by, most - by", "least + by, most + by"),
    (spans, "least > 0 or most <", "most <"),
    (blockwise, '"le": (1,)', '"le": (0,)'),
    (blockwise, '"eq": (0, 1)', '"eq": (0,)'),
    (blockwise, " or divisor <= 0", " or divisor == 0"),
    (blockwise, "stops[k - 1] if k else 0,", "0,"),
    (blockwise, "span.last + 1 - span.first", "span.last - span.first"),
    (blockwise, "map(fixed, position)", "map(first_of, position)"),
    (blockwise, "at + (at < arg.first)", "at"),
    (blockwise, "function(*map(fixed, args))", "function(*firsts)"),
    (blockwise, "frame[slot] = fixed(frame[slot])", "frame[slot] = first_of(frame[slot])"),
    (blockwise, "named & slots.of.keys()", "()"),
    (blockwise, "sum(n for _, n in pairs[:best])", "best"),
    (blockwise, "for c in node.over.clauses) > 1", "for c in node.over.clauses) > 9"),
]


@pytest.mark.parametrize(("faulty", "right", "wrong"), PLANTED, ids=range(len(PLANTED)))
def test_a_planted_fault_is_found(faulty, right, wrong, monkeypatch):
    assert inspect.getsource(faulty).count(right) == 1
    for module in (spans, blockwise):
        copy, source = ModuleType(module.__name__), inspect.getsource(module)
        exec(source.replace(right, wrong) if module is faulty else source, vars(copy))
        monkeypatch.setitem(sys.modules, module.__name__, copy)
    assert first_difference(copy) is not None


def test_blocks_keep_their_entries_through_each_form():
    for seed in range(40):
        shape = (7, 13, 12)
        tensor = Maker(seed).tensor(shape)
        plain = Tensor(shape, tensor.entries)
        assert len(plain.entries) == math.prod(shape)
        assert all(tensor.at(at) == plain.at(at) for at in [(0, 0, 0), (3, 7, 5), (6, 12, 11)])
        assert blocks.in_blocks(plain).entries == plain.entries
        kind = core.TensorType(core.ScalarType("Real"), tuple(map(Const, shape)))
        assert from_json(to_json(tensor, kind), kind).entries == plain.entries
        assert plain == tensor != tensor.with_box(((6, 7), (0, 1), (4, 5)), 99)


def test_a_block_outside_its_tensor_is_refused():
    kind = core.TensorType(core.ScalarType("Real"), (Const(2000),))
    with pytest.raises(ValueError, match="not inside"):
        from_json({"shape": [2000], "fill": "0", "blocks": [[[[5, 2001]], "1"]]}, kind)
