"""What the reader works out about integers never changes a value or hides a failure."""

import itertools
import random

from tests.language.reading import UNDEFINED, function

FORMS = [
    *["({} + {})", "({} - {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})"],
    *["({} // {})", "({} % {})", "({} // 2)", "({} % (n + 1))", "({} ** 2)", "(-{})"],
    *["len(range({}, {}))", "len(xs[{}:{}])", "len([0] * {})"],
]
LEAVES = ["0", "1", "2", "n", "n", "i", "i", "j", "k", "len(xs)"]
USES = ["{}", "natural({})", "xs[natural({})]", "xs[{} + 0]", "z[{} + 0]", "len(z[:{}])"]
NATURAL = "def natural(k: Nat) -> int:\n    return k"


def formula(rng, depth):
    if not depth:
        return rng.choice(LEAVES)
    return rng.choice(FORMS).format(*[formula(rng, rng.randrange(depth)) for _ in range(2)])


def natural(k):
    if k < 0:
        raise IndexError
    return k


def test_random_integer_formulas_agree_with_python():
    rng = random.Random(0)
    for _ in range(400):
        item = rng.choice(USES).format(formula(rng, 3))
        loop = rng.choice(["range(i + 1)", "range(1, i + 2)", "range(i + 2, 1, -1)"])
        body = f"[{item} for j in {loop}]"
        ours = function(
            "i: Fin[n], k: int, xs: list[int]", f"z = arange(n)\nresult = [{body}]", NATURAL
        )
        for n, k, length in itertools.product((1, 3), (-2, 0, 3), (0, 4)):
            names = {"n": n, "i": rng.randrange(n), "k": k, "xs": list(range(length))}
            try:
                expected = [eval(body, {**names, "z": list(range(n)), "natural": natural})]
            except (ArithmeticError, IndexError):
                expected = UNDEFINED
            assert ours(**names) == expected, (body, names)
