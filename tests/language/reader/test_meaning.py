"""Functions, records, statements and generics mean what they do in Python."""

from fractions import Fraction

import pytest

from symcheck import exact
from symcheck.language import core, walk
from tests.language.reading import UNDEFINED, claim, function, status, value

LIBRARY = """
EPS, HALF = 1e-4, 1 / 2
WEIGHTS: list[Real] = [HALF, 2 * HALF]
DIMS = (0, 1)
ROOT = sqrt(4)
Vector = Tensor[Real, d]
Pair = tuple[A, A]
double = lambda x: 2 * x

@dataclass(frozen=True)
class Point:
    x: Real
    count: Nat = 1
    tags: list[int] = field(default_factory=list)

    def scaled(self, by: Real = 2) -> "Point":
        return replace(self, x=by * self.x)

    @property
    def mass(self) -> Real:
        return self.x * self.count

@dataclass(frozen=True)
class Stage(Generic[B, A]):
    start: A
    step: Callable[[A], B]

@dataclass(frozen=True)
class Picked:
    z: Tensor[Real, n]
    at: Fin[n]
    score: Callable[[Fin[n]], Real] = lambda i: i

ORIGIN = Point(0)

def maskedLoss(idxs: list[Fin[n]], loss: Callable[[Fin[n]], Nat]) -> Nat:
    return sum(loss(i) for i in idxs)

def allMask(n: int) -> Tensor[bool, n]:
    return tensor([True for _ in range(n)])

def before(n: int) -> int:
    return n - 1

def pick(z: Tensor[Real, n], i: Fin[n]) -> Real:
    return 0

def following(z: Tensor[Real, n], i: Fin[n]) -> Fin[n]:
    return i + 1

def tail_size(z: Tensor[Real, n + 1]) -> Nat:
    return n

def halves(z: Tensor[Real, 2 * n]) -> Tensor[Real, 2, n]:
    return z.reshape(2, n)

def blocks(z: Tensor[Real, n * m], m: int) -> Nat:
    return n

def inner(u: Vector, v: "Vector") -> Real:
    return u @ v

def twice(f: Callable[[A], A], x: A) -> A:
    return f(f(x))

def swap(pair: Pair) -> Pair:
    first, second = pair
    return second, first

def finish(stage: Stage) -> B:
    return stage.step(stage.start)

def counting(start: A) -> Stage:
    return Stage(start, lambda _: 7)

def adder(k: int) -> Callable[[Nat], Nat]:
    return lambda i: i + k

def nothing() -> list[A]:
    return []

def affine(x: Real, /, scale: Real = 2, *, shift: Real = EPS):
    return scale * x + shift

def grade(x: int) -> int:
    bonus = 0
    if x > 0:
        if x > 10:
            return 100
        bonus += 1
    elif x < -10:
        return -100
    else:
        bonus, x = 5, -x
    return x + bonus

def naturals(xs: list[tuple[Nat, Tensor[Nat, 1]]]) -> int:
    return 0

def total(fs: list[Callable[[int], int]]) -> int:
    return sum(f(1) for f in fs)

def softmax(x: Real) -> Real:
    return -x
"""

VALUES = {
    "0.1 + 0.2": Fraction(3, 10),
    "1_0.5e-1 + 0x10 + .5": Fraction(351, 20),
    "0**0": 1,
    "3**2.0": 9,
    "3**-2.0": Fraction(1, 9),
    "2**-1": Fraction(1, 2),
    "0**-1": UNDEFINED,
    "0 * (1 / 0)": UNDEFINED,
    "monus(3, 5)": 0,
    "implies(False, 1 / 0 == 1)": True,
    "[1, 2][0 - 1]": 2,
    "[1, 2][-1]": 2,
    "zeros(0) / 0": [],
    "zeros(0, 0).mean(0)": [],
    "zeros(0) * (1 / 0)": UNDEFINED,
    "zeros(2, 0)[2]": UNDEFINED,
    "tensor([1, 2])[tensor([-1])]": [2],
    "tensor([True, True]).long() + tensor([True, False])": [2, 1],
    "tensor([[1] * k for k in range(3)])": UNDEFINED,
    "where(tensor([True]), 1, 1 / 0)": [1],
    "tensor([[1, 5], [7, 2]]).max(0)": [7, 5],
    "ones(2, 3).sum(DIMS)": 6,
    "argmax([1, 3, 3])": 1,
    "prod(k for k in range(1, 5))": 24,
    "sum(WEIGHTS) + ROOT": Fraction(7, 2),
    "double(4)": 8,
    "softmax(3)": -3,
    "maskedLoss([0, 2], lambda i: i + 1)": 4,
    "maskedLoss([], lambda i: -1)": 0,
    "maskedLoss([0, 2], lambda i: 1 - i)": UNDEFINED,
    "maskedLoss([-1], lambda i: 0)": UNDEFINED,
    "maskedLoss(reversed([1, 2]), abs)": 3,
    "maskedLoss(range(3), adder(1))": 6,
    "adder(-1)(0)": UNDEFINED,
    "adder(1)(-1)": UNDEFINED,
    "allMask(2)": [True, True],
    "allMask(-1)": UNDEFINED,
    "before(-1)": -2,
    "pick(zeros(2), 1)": 0,
    "pick(zeros(2), 2)": UNDEFINED,
    "following(zeros(2), 0)": 1,
    "following(zeros(2), 1)": UNDEFINED,
    "[tail_size(zeros(k)) for k in range(1, 3)]": [0, 1],
    "[tail_size(zeros(k)) for k in range(1)]": UNDEFINED,
    "[halves(arange(k)) for k in [4]]": [[[0, 1], [2, 3]]],
    "[halves(arange(k)) for k in [3]]": UNDEFINED,
    "blocks(zeros(6), 2)": 3,
    "[inner(ones(2), ones(k)) for k in [2]]": [2],
    "[inner(ones(2), ones(k)) for k in [1]]": UNDEFINED,
    "twice(lambda x: x / 2, 1)": Fraction(1, 4),
    "twice(lambda x: x - 2, 1)": -3,
    "twice(lambda xs: xs + [1], [])": [1, 1],
    "twice(lambda xs: xs[1:], [1, 2, 3])": [3],
    "twice(lambda z: z[1:], arange(3))": [2],
    "twice(lambda f: lambda i: f(i) + 1, adder(1))(0)": 3,
    "twice(before, 0)": -2,
    "swap((1, 0.5))": (Fraction(1, 2), 1),
    "finish(Stage([1, 2], lambda xs: len(xs)))": 2,
    "finish(counting(True)) + 1": 8,
    "nothing() + [1]": [1],
    "affine(1, shift=0)": 2,
    "affine(0)": Fraction(1, 10_000),
    "[grade(x) for x in (11, 3, -3, -11)]": [100, 4, 8, -100],
    "naturals([(1, tensor([0]))])": 0,
    "naturals([(1, tensor([-1]))])": UNDEFINED,
    "naturals([(-1, tensor([0]))])": UNDEFINED,
    "total([lambda x: x, lambda x: 5 * x])": 6,
    "total([lambda x, k=k: x + k for k in range(3)])": 6,
    "Point(3, 2).scaled().mass": 12,
    "Point(1, -1)": UNDEFINED,
    "replace(ORIGIN, count=2) == Point(count=2, x=0)": True,
    "Picked(ones(2), 1).score(1)": 1,
    "Picked(ones(2), 1).score(2)": UNDEFINED,
    "[Picked(ones(k), 1).score(2) for k in [2]]": UNDEFINED,
    "[Picked(ones(k), 1).score(2) for k in [3]]": [2],
    "replace(Picked(ones(2), 1), z=ones(1))": UNDEFINED,
    "forall(Fin[3], lambda i: exists(bool, lambda odd: i % 2 == odd))": True,
    "forall(Fin[2], lambda i, j: i == j)": False,
    "(lambda a: lambda b: a - b)(5)(3)": 2,
    "max(*(1, 4), 2)": 4,
}


@pytest.mark.parametrize("expression", VALUES)
def test_the_value_of_an_expression(expression):
    assert value(expression, LIBRARY) == VALUES[expression]


BODIES = {
    "f = lambda: a\na = a + 1\nresult = [f()]": [4],
    "def f(k: int) -> int:\n    return a * k\nif a > 0:\n    a = 10\nresult = [f(2)]": [20],
    "f = lambda k=a: k\na = 0\nresult = [f()]": [3],
    "f = lambda: later\nlater = 8\nresult = [f()]": [8],
    "a, b = 1, a\na, b = b, a\nresult = [a, b]": [3, 1],
    "b = c = a + 1\nresult = [b, c]": [4, 4],
    "b: Nat = 1 - a\nresult = [b]": [-2],
    "xs = [a]\nxs += [1]\nxs *= 2\nresult = [xs]": [[3, 1, 3, 1]],
    "z = 2 * ones(2)\nz += a\nresult = [z]": [[5, 5]],
    "z = ones(1)\nz += ones(a)\nresult = [z]": UNDEFINED,
    "pairs = zip([a], [1])\nresult = [p + q for p, q in pairs]": [4],
    "xs = [a for a in range(a)]\nresult = [xs, [a]]": [[0, 1, 2], [3]],
    "if a > 5:\n    xs = []\nelse:\n    xs = [0.5]\nresult = [len(xs)]": [1],
    "if a > 5:\n    z = ones(1)\nelse:\n    z = ones(a)\nresult = [z + ones(3)]": [[2, 2, 2]],
    "f: Callable[[Nat], int] = lambda k: k + a\nresult = [f(1)]": [4],
    "def rows(z: Tensor[Real, n, d]) -> Nat:\n    return n\nresult = [rows(ones(a, 1))]": [3],
    "def last() -> Fin[n]:\n    return a\nresult = [last()]": UNDEFINED,
    "at = (1, a - 1)\nresult = [eye(a)[at]]": [0],
    "n, d = ones(a, 2).shape\nresult = [n * d]": [6],
}


@pytest.mark.parametrize("body", BODIES)
def test_the_effect_of_statements(body):
    assert function("a: Nat", body)(a=3, n=3) == BODIES[body]


def test_a_claim_takes_the_sizes_of_its_parameters_records_and_body():
    read = claim(f"{LIBRARY}\n@theorem\ndef t(p: Picked, d: int, x: Real):\n    assert m >= 0")
    assert read.sizes == ("n", "d", "m")
    assert read.variables == ("n", "d", "m", "p", "x")
    assert read.params[0].type.fields == ("z", "at", "score")


def test_names_in_quotes_are_normalised_as_identifiers_are():
    source = 'µ = sizes("µ")\n@theorem(needs=["hµ"])\ndef t():\n    assume(hµ=µ > 0)\n    assert µ'
    assert claim(source).needs == ("h\N{GREEK SMALL LETTER MU}",)


def test_a_record_takes_types_in_the_order_of_its_generic_base():
    read = claim(f"{LIBRARY}\n@theorem\ndef t(s: Stage[bool, int]):\n    assert finish(s)")
    start, step = read.params[0].type.items
    assert (start.name, step.result.name) == ("int", "bool")


def test_a_function_parameter_is_undefined_outside_its_domain():
    source = "@theorem\ndef t(f: Callable[[Fin[n]], Real], i: int):\n    assert f(i) == 0"
    ends = [status(source, n=2, i=i, f=exact.Table(1, 0)) for i in (-1, 0, 1, 2)]
    assert ends == ["undefined", "holds", "holds", "undefined"]


def test_branches_of_a_claim_may_assume_assert_and_return():
    source = """
    def check(x: int) -> None:
        assert x != 7, "unlucky"

    @theorem
    def t(x: int):
        if x == 0:
            return
        if x < 0:
            assume(h=x < -1)
        else:
            assume(h=x > 1)
            check(x)
        assert 6 // x != 2
    """
    ends = [status(source, x=x) for x in (0, -1, 1, 2, 3, 7)]
    assert ends == ["holds", "unmet", "unmet", "holds", "assertion", "assertion"]


def test_a_quantifier_in_a_generic_def_ranges_over_the_type_at_the_call():
    read = claim("""
    def least(f: Callable[[A], Real], x: A) -> bool:
        return forall(A, lambda y: f(x) <= f(y))

    def lowest(f: Callable[[B], Real], x: B) -> bool:
        return least(f, x)

    @theorem
    def t(f: Callable[[Real], Real]):
        assert lowest(f, 0)
    """)
    [quantifier] = [node for node in walk.nodes(read) if isinstance(node, core.Quantifier)]
    assert quantifier.type.name == "Real"


def test_a_hint_changes_no_meaning_and_checks_its_arguments():
    source = """
    @theorem
    def lemma(z: Tensor[Real, n], i: Fin[n]):
        assert z[i] == z[i]

    @theorem
    def t(y: Tensor[Real, m], k: int):
        lemma(y, k)
        assert True
    """
    inputs = {"m": 1, "y": exact.Tensor((1,), [5])}
    assert status(source, k=9, **inputs) == "holds"
    hint = claim(source).body.steps[0]
    assert exact.evaluate(hint.args, {"k": 0, **inputs}) == (1, inputs["y"], 0)
    with pytest.raises(exact.Undefined):
        exact.evaluate(hint.args, {"k": 1, **inputs})


def test_comparisons_of_an_assert_are_shown_with_their_sides():
    read = claim("@theorem\ndef t(x: Real):\n    assume(x > 0)\n    assert 0 < x <= 2 * x")
    shown = [(n.role, n.place.text) for n in walk.nodes(read) if isinstance(n, core.Shown)]
    assert shown == [
        *[("left", "0"), ("right", "x"), ("comparison", "0 < x")],
        *[("left", "x"), ("right", "2 * x"), ("comparison", "x <= 2 * x")],
    ]


def test_checks_that_the_types_already_give_are_left_out():
    read = claim(f"""{LIBRARY}
@theorem
def t(idxs: list[Fin[n]], i: Fin[n], loss: Callable[[Fin[n]], Nat], z: Tensor[Real, n + 1, d]):
    assert maskedLoss([i] + idxs[::-1], loss) >= sum(z[k + 1] @ z[k] for k in range(n))
    assert (z[1:] - z[:-1] + z.sum(0)).sum() == inner(z[0], z[-1])
""")
    nodes = list(walk.nodes(read))
    assert not [node for node in nodes if isinstance(node, core.Require | core.If)]
    assert all(node.safe for node in nodes if isinstance(node, core.At))


def test_traced_calls_and_gradients():
    read = claim("""
    RATE = 5e-3

    @traced("losses:Loss", rate=RATE, reduction="mean", dims=(0, -1), bias=None)
    def loss(z: Tensor[Real, n, d], labels: Tensor[Fin[d], n]) -> Real: ...

    @theorem
    def t(y: Tensor[Real, m + 1, 2], labels: Tensor[Fin[2], m + 1]):
        assert grad(loss, "z")(y, labels).sum(1)[m] <= loss(y, labels=labels)
    """)
    gradient, call = walk.traced(read)
    assert [each.part.name for each in gradient.wrappers.readings] == ["z"]
    assert call.wrappers.readings == ()
    assert call.sizes == ("n", "d")
    assert dict(call.keywords) == {"rate": 5e-3, "reduction": "mean", "dims": (0, -1), "bias": None}
    assert [exact.evaluate(arg, {"m": 2}) for arg in call.args[:2]] == [3, 2]


@pytest.mark.parametrize(("i", "expected"), [(0, "holds"), (1, "undefined")])
def test_replace_keeps_the_sizes_that_its_fields_leave_open(i, expected):
    source = """
        @dataclass(frozen=True)
        class Cursor:
            i: Fin[n]
        @theorem
        def moves(c: Cursor):
            assert replace(c, i=c.i + 1).i > 0
    """
    assert status(source, n=2, c=(i,)) == expected
