"""Loops and changes in place: what is allowed has Python's value, and the rest says why not."""

import pytest

from tests.language.reading import UNDEFINED, complaint, value

DEFINITIONS = """
import math
import torch.nn.functional as F
def energy(x: Tensor[Real, n]) -> Real:
    total = x.square().sum()
    return total
def bump(x: float) -> float:
    x += 1
    return x
def count(p: bool, q: bool) -> int:
    return p + q
"""


def source(lines):
    body = lines.replace("\n", "\n    ")
    return f"{DEFINITIONS}\ndef f(x: Tensor[Real, n], xs: list[int]):\n    {body}"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("loss = energy(x)\nloss += energy(x)\nloss /= 2\nreturn loss", 14),
        ("a, b = x.sum(), x.max()\na += b\nreturn a", 9),
        ("y = x * 2\nfirst = y[0].item()\ny += 1\nreturn first", 2),
        ("y = x * 2\ns = sum(v for v in y)\ny[-1] = s\nreturn y", [2, 4, 12]),
        (
            "y = zeros(2, n)\ny[0] = x\ny[:, 1:] += 1\ny[y > 3] = 0\nreturn y",
            [[1, 3, 0], [0, 1, 1]],
        ),
        ("return bump(xs[0]) + count(xs[0] > 0, True)", 7),
        ("return [~m for m, _ in zip(x > 1, xs)]", [True, False]),
        ("t, out = 0, []\nfor v in xs:\n    t += v\n    out.append(t)\nreturn out", [4, 9]),
        ("out = [1]\nfor v in xs:\n    out.append(out[-1] * v)\nreturn out", [1, 4, 20]),
        ("out = []\nfor v in xs:\n    out.insert(0, v)\nout.reverse()\nreturn out", [4, 5]),
        ("for i in range(n):\n    last = x[i] + i\nreturn last + i", 7),
        ("for v in xs[2:]:\n    pass\nreturn v", UNDEFINED),
        ("for v in xs[2:]:\n    pass\nfor v in xs:\n    pass\nreturn v", 5),
        ("for v in xs:\n    if v > 4:\n        break\nelse:\n    return 0\nreturn 1", 1),
        ("t = 0\nfor v in xs:\n    t = t + x * v\nreturn t", [9, 18, 27]),
        ("return (2 ** (xs[0] - xs[1]), x[xs[0] - xs[1]])", (0.5, 3)),
        ("return (math.log(8, 2), math.fabs(-2), math.isclose(1, 1 + 1e-10))", (3, 2, True)),
        ("return sum(x * v for v in xs) / x.max()", [3, 6, 9]),
        ("return range(20)[2 ** xs[0]]", 16),
        ("return finite(1 / (x - 1))", UNDEFINED),
        ("return finite(F.normalize(x * 0, dim=0))", True),
    ],
)
def test_a_value(lines, expected):
    assert value("f(tensor([1.0, 2, 3]), [4, 5])", source(lines)) == expected


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("return bump(x[0])", "whatever shares `x`"),
        ("return count(x[0] > 0, True)", "is `or` in PyTorch"),
        ("xs.append(1)\nreturn xs", "write `xs = xs + [...]`"),
        ("t, out = 0, []\nfor v in x:\n    t += v\n    out.append(t)\nreturn out", "`t = t ...`"),
        ("ys = [1]\nfor v in ys:\n    ys.append(v)\nreturn ys", "while a loop goes through it"),
        ("for v in xs:\n    t = t + v\nreturn t", "give it a value before the loop"),
        ("for v in xs:\n    if v:\n        t = v\nreturn t", "may have no value after the loop"),
        ("t = 0\nfor v in xs:\n    t = [t]\nreturn t", "cannot be carried through the loop"),
        ("for v in (k for k in xs):\n    pass\nreturn 0", "write a list"),
        ("return sum(x * v for v in xs if v) / x.sum()", "start the sum from a tensor"),
        ("return F.mse_loss(x, x, reduction='avg')", '"mean", "sum" or "none"'),
        ("return x.masked_fill(x > 0, float('-inf'))", "every number in a spec is finite"),
        ("return x.sort()", "`@traced("),
        ("return F.relu('x')", "must be a value, not a text"),
        ("assert (x.sum() > 0, 'positive')\nreturn 0", "without the brackets"),
    ],
)
def test_an_error(lines, cause):
    assert cause in complaint(source(lines))
