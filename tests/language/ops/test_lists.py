"""Operations on lists and integers give what Python gives, and fail where it raises."""

import math
import random

import pytest

from tests.language.reading import UNDEFINED, function

PARAMETERS = "xs: list[int], ys: list[int], i: int, j: int, a: Nat, b: Nat, f: Fin[n]"
BOUNDS = ["", "i", "a", "-a", "2", "-2", "0", "len(xs) - 1", "a + 1"]
SLICES = [
    f"xs[{start}:{stop}:{step}]"
    for start in BOUNDS
    for stop in [bound.replace("i", "j").replace("a", "b") for bound in BOUNDS]
    for step in ("", "2", "-1", "-3")
]
RANGES = [
    f"[*range({start}, {stop}{step})]"
    for start in ("0", "i", "a", "-1", "f")
    for stop in ("j", "b", "n", "-1", "b - 1")
    for step in ("", ", 2", ", -1", ", -2", ", a")
]
OTHERS = [
    "xs + ys + [i]",
    "[i] * j",
    "j * xs",
    "[i, j] * a",
    "[*xs, i, *ys]",
    "xs[::a]",
    "xs[a:][:b][::-1]",
    "xs[1:] + xs[:-1]",
    "list(zip(xs, ys))",
    "list(zip(xs, ys, range(i)))",
    "list(zip(xs, ys, strict=True))",
    "list(zip(xs, xs[1:]))",
    "list(enumerate(xs))",
    "list(enumerate(xs, start=i))",
    "list(enumerate(zip(xs, reversed(ys)), 1))",
    "list(reversed(range(i, j)))",
    "list(range(i))[1:]",
    "[xs[k] for k in range(len(xs))]",
    "[xs[k + 1] for k in range(len(xs) - 1)]",
    "[xs[len(xs) - 1 - k] for k in range(len(xs))]",
    "[xs[k + 1] for k in range(len(xs))]",
    "[xs[k // 2] for k in range(len(xs))]",
    "[xs[k % 2] for k in range(len(xs))]",
    "[xs[k] for k in range(min(a, len(xs)))]",
    "[xs[k] for k in range(len(xs) - 1, -1, -1)]",
    "[xs[:k] for k in range(a)]",
    "[ys[k] for k, _ in enumerate(xs)]",
    "[x * y for x in xs if x > 0 for y in ys if y != x]",
    "[x for x in (y + 1 for y in ys if y)]",
    "[p - q for p, q in [[x, i] for x in xs]]",
    "[p for p, q in [xs, ys]]",
    "[xs[-1], xs[-2], xs[0], xs[a]]",
    "[xs.count(i), i in xs, j not in ys, i in (1, 2), a in range(j), xs == ys, xs != ys[:0]]",
    "[xs.index(i)]",
    "[sum(xs), sum(xs, i), sum(x > 0 for x in xs), math.prod(xs)]",
    "sum([xs, ys], [i])",
    "[min(xs), max(ys), min(i, j, a), max((i, j))]",
    "[max(xs, default=i), min((x for x in ys if x > 0), default=0)]",
    "[all(6 // x > 0 for x in xs)]",
    "[all([6 // x > 0 for x in xs])]",
    "[any(6 // x > 0 for x in xs)]",
    "[3 in (6 // x for x in xs)]",
    "[i // j, i % j]",
    "[divmod(i, j)]",
    "[a // 2, i // 2, i % 3, -i // 3, (2 * i) // 2, (a * b + a) // (b + 1), i**a, abs(i), 2**b]",
    "[i < j <= a, i == j != a, 0 < j < 6 // j, (i < j) == (a < b), (i < j) + True]",
    "[1 if xs else 0, 1 if i and j else 0, not xs, not i, bool(j), int(i > j)]",
    "[(i, j) == (a, b), (i, j)[1] == j, (i, j, a)[1:] == (j, a), len((i, j) + (a,)) == 3]",
    "[len(range(i)), len(range(i, j)), len([0] * i), len(xs[i:j]), len(xs * j)]",
]


def inputs(rng):
    n = rng.randint(1, 4)
    return {
        "xs": [rng.randint(-3, 3) for _ in range(rng.randint(0, 5))],
        "ys": [rng.randint(-3, 3) for _ in range(rng.randint(0, 3))],
        **{name: rng.randint(-6, 6) for name in "ij"},
        **{name: rng.randint(0, 6) for name in "ab"},
        "n": n,
        "f": rng.randrange(n),
    }


def check(expression, trials):
    ours = function(PARAMETERS, f"r = {expression}\nresult = (r, len(r))", "import math")
    code = compile(expression, "<test>", "eval")
    rng = random.Random(expression)
    for _ in range(trials):
        values = inputs(rng)
        try:
            result = eval(code, {"math": math, **values})
            expected = (result, len(result))
        except (ArithmeticError, IndexError, ValueError):
            expected = UNDEFINED
        assert ours(**values) == expected, (expression, values)


def test_slices_clamp_as_in_python():
    for expression in SLICES:
        check(expression, 20)


def test_ranges_count_as_in_python():
    for expression in RANGES:
        check(expression, 20)


@pytest.mark.parametrize("expression", OTHERS)
def test_it_is_what_python_computes(expression):
    check(expression, 60)
