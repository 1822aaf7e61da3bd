"""What is outside the language is an error with a place and a cause."""

import pytest

from symcheck.language import Unreadable
from tests.language.reading import HEADER, complaint, errors, load

CONTEXT = """
@dataclass(frozen=True)
class Box:
    f: Callable[[int], int]

def whole(k: int) -> int:
    return k

def same(u: Tensor[Real, d], v: Tensor[Real, d]) -> bool:
    return True

def equal(x: A, y: A) -> bool:
    return x == y

def unique(x: A) -> bool:
    return forall(A, lambda y: y == x)

def beyond(i: Fin[n]) -> int:
    return n - i

@refuted
def wrong():
    assert False

@theorem
def t(x: Real, k: int, xs: list[int], z: Tensor[Real, n], y: Tensor[Real, m], a: A, b: B):
"""

BODIES = {
    "assert wholle(k) > 0": "did you mean `whole`?",
    "z.sum().backward()": 'write `grad(f, "x")(x)`',
    "assert z.summ() > 0": "did you mean `sum`?",
    "assert z.sum(dimm=0) > 0": "did you mean `dim`?",
    "assert sorted(xs) == xs": "`sorted` is not part",
    "assert whole(x) > 0": "must be int, not Real",
    "assert whole(k, k) > 0": "takes 1 argument",
    "assert whole() > 0": "needs the argument `k`",
    "assert whole(k, k=1) > 0": "twice",
    "assert z > 0": "a tensor is not a condition",
    "assert (0 < z < 1).all()": "do not chain",
    "assert (z + y).sum() > 0": "the shapes [n] and [m] do not broadcast",
    "assert z @ y > 0": "equal inner sizes",
    "assert same(z, y)": "has size m, but must have n",
    "assert same(xs, z)": "`tensor(...)` makes one",
    "assert z[0, 0] > 0": "2 indices for 1 axis",
    "assert z.sum(1) > 0": "`dim` is 1",
    "assert z.sum(k) > 0": "written integer",
    "assert z[x] > 0": "cannot be indexed",
    "assert z[::-1].sum() > 0": ".flip",
    "assert z.squeeze().sum() > 0": "depends on its size",
    "assert max(z, 0).sum() > 0": "maximum",
    "assert [z] == [z]": "compares tensors",
    "assert a == b": "A and B do not mix",
    "assert equal(a, b)": "must be one type",
    "assert equal(whole, whole)": "functions cannot be compared",
    "assert unique(1)": "must be declared",
    "assert a < a": "a number is needed",
    "assert beyond(0) > 0": "needs the size `n`",
    "assert (k or 1) > 0": "take conditions",
    "assert k & 1": "must be bool",
    "assert x ^ 2 > 0": "a power is `**`",
    "assert x > 0 & k < 1": "in brackets",
    "assert [v > 0 for v in xs]": "put it in `all(...)`",
    "assume((x > 0, k > 0))\nassert True": "put it in `all(...)`",
    "assume('h', x > 0)\nassert True": "by a keyword",
    "assert xs.sum() > 0": "`tensor(...)` makes one",
    "assert sum(xs * xs) > 0": "item by item",
    "assert z[n / 2] > 0": "`//` divides",
    "assert same(z[None], z)": "a tensor with 1 axis",
    "assert whole(z) > 0": "for each entry",
    "assert k is k": "use `==`",
    "assert xs == range(k)": "do not mix",
    "assert xs == (1, 2)": "do not mix",
    "fs = []\nfs += [lambda: k]\nk = 0\nassert True": "a stored function reads `k`",
    "assert reversed(xs) == reversed(xs)": "cannot be compared",
    "assert len(zip(xs, xs)) > 0": "has no length",
    "assert len({1}) > 0": "a set is not part",
    "assert 'a' == 'a'": "`str`",
    "assert 1j == 1j": "`complex`",
    "assert (w := 1) > 0": "`:=`",
    "assert sum(None) > 0": "no items",
    "g = (v for v in xs)\nassert sum(g) > 0": "generator",
    "p = zip(xs, xs)\nassert list(p) == list(p)": "runs out",
    "ys = xs\nys += [1]\nassert xs == ys": "whatever shares `ys`",
    "u = z + 1\nv = u\nu += 1\nassert (u == v).all()": "whatever shares `u`",
    "z[0] = 1\nassert True": "whatever shares `z`",
    "box = Box(lambda i: i + k)\nk = 0\nassert box.f(0) == 0": "a stored function reads `k`",
    "fs = [Box(lambda i: v) for v in xs]\nassert True": "the loop's last value",
    "f = lambda i: f(i)\nassert f(0)": "recursion",
    "w = n\nn = 1\nassert w > 0": "used before it is assigned",
    "if k > 0:\n    w = 1\nassert w > 0": "every branch",
    "while x > 0:\n    assert x > 0": "use `for`",
    "x > 0": "is `assert` or `return` missing?",
    "return x > 0": "returns nothing",
    "assume(h=x > 0)": "has no `assert`",
    "return\nassert False": "can never be reached",
    "assume(h=x > 0)\nassume(h=x > 1)\nassert True": "two hypotheses named `h`",
    "wrong()\nassert True": "declared false",
    "t(x, k, xs, z, y, a, b)\nassert True": "recursion",
    "assert wrong()": "as a statement",
}

FILES = {
    "def f(x) -> Real:\n    return x": "needs a type",
    "def f(x: Tensor[n, d]) -> Real:\n    return 0": "this is a size",
    "def f(x: Tensor[Real, b]) -> Real:\n    return 0": 'as `b = sizes("b")`',
    "def f(x: Tensor[Real, (n, d)]) -> Real:\n    return 0": "write sizes as in",
    "def f(x: Tensor) -> Real:\n    return 0": "needs arguments",
    "def f(x: Tensor[list[int], n]) -> Real:\n    return 0": "a tensor holds",
    "def f(x: Tensor[Real, n // m]) -> Real:\n    return 0": "always defined",
    "def f(x: Real, x: Real) -> Real:\n    return x": "two parameters",
    "def f(*xs: Real) -> Real:\n    return 0": "`*args`",
    "def f(x: Real) -> Real:\n    return n": "the size `n` has no value",
    "I = Fin[n]\ndef f() -> bool:\n    return exists(I, lambda i: True)": "has no value",
    "def f(x: Real) -> Real:\n    if x > 0:\n        return x": "without returning",
    "def f(x: Real) -> int:\n    return x": "must be int, not Real",
    "def f(x: A) -> B:\n    return x": "must be B, not A",
    "def f(x: int = 0.5) -> int:\n    return x": "default of `x`",
    "def f(n: Real, z: Tensor[Real, n]) -> Real:\n    return n": "is a size here",
    "def f(x: Real) -> Real:\n    assume(x > 0)\n    return x": "claim's own body",
    "def f() -> int:\n    return g()\ndef g() -> int:\n    return f()": "recursion",
    "X = 1\nX = 2": "defined twice",
    "X = Y\nY = X": "depends on itself",
    "X = n + 1": "cannot depend on the size",
    "print(1)": "the top of a spec",
    "import os": "no spec `os`",
    "import numpy": "write it with `torch`",
    "from torch import *": "would replace `sum`",
    "from my_losses import vicreg": '`@traced("my_losses:vicreg")`',
    "@traced('a.b.f')\ndef f(x: Real) -> Real: ...": '`@traced("a.b:f")`',
    "@traced('a/b.py:f')\ndef f(x: Real) -> Real: ...": '`@traced("a.b:f")`',
    "@traced('a:f')\ndef f(x: Real): ...": "as in `-> Real`",
    "@theorem(needs=['hm'])\ndef t():\n    assume(k=True)\n    assert True": "it has k",
    "from symcheck import theorm": "did you mean `theorem`?",
    "p, q = sizes('q p')": "the same names",
    "T = TypeVar('T', bound=int)": "no bound",
    "class C:\n    x: int": "must be a record",
    "@dataclass(frozen=True)\nclass C:\n    x: 'C'": "recursion",
    "@dataclass(frozen=True, eq=False)\nclass C:\n    x: int": "this option",
    "@dataclass(frozen=True)\nclass C:\n    def __eq__(self, o: int): ...": "cannot define",
    "@abs\ndef f() -> int:\n    return 1": "takes only",
    "@traced('no colon')\ndef f(x: Real) -> Real: ...": "module:name",
    "@traced('a:b')\ndef f(x: Real) -> Real:\n    return x": "the body",
    "@traced('a:b')\ndef f(x: Callable[[], Real]) -> Real: ...": "numbers and tensors",
    "@traced('a:b')\ndef f(x: Real) -> Real: ...\nG = grad(f, 'y')": "no parameter `y`; it has x",
    "@theorem(needs=['hxx'])\ndef t():\n    assume(hx=n > 0)\n    assert n": "did you mean `hx`?",
    "@theorem\ndef t(x: Real = 1):\n    assert True": "takes no default",
    "@theorem\ndef t():\n    assert True\n@refuted\ndef t():\n    assert True": "two claims",
}


@pytest.mark.parametrize("body", BODIES)
def test_errors_in_a_claim(body):
    assert BODIES[body] in complaint(CONTEXT + "    " + body.replace("\n", "\n    "))


@pytest.mark.parametrize("source", FILES)
def test_errors_in_a_file(source):
    assert FILES[source] in complaint(source)


def test_an_error_shows_its_place_in_characters_and_a_caret():
    [error] = errors(load("@theorem\ndef t(γ: Real):\n\tassert γ + γγ > 0\n"))
    heading, line, caret = str(error).split("\n")
    assert f"spec.py:{HEADER.count(chr(10)) + 3}:13: error: unknown name `γγ`" in heading
    assert line[caret.index("^") :].startswith("γγ") and caret.count("^") == 2


def test_an_error_hides_no_other_claim():
    module = load("""
    LIMITS = [1]
    LIMITS.append(2)

    def broken(x: Real) -> Real:
        return y

    @theorem
    def uses_it():
        assert broken(1) == 1

    @theorem
    def garbled(x: Real):
        assert (x >

    @theorem
    def fine():
        assert True

    @theorem
    def uses_a_changed_list():
        assert len(LIMITS) == 1
    """)
    found = {c.name: isinstance(c, Unreadable) for c in module.claims}
    assert found == {"uses_it": True, "garbled": True, "fine": False, "uses_a_changed_list": True}
    assert not module.errors  # each is reported once, by a claim that it spoils
