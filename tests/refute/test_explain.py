import textwrap

import pytest

from symcheck import decide
from symcheck.results import Example
from tests.support.claims import read_claim, stating


def shown(claim, sizes, **values):
    found = decide.replay(claim, (), Example(sizes, values)).counterexample
    return "\n".join([*found.inputs, *found.explanation])


def test_sides_and_definitions(tmp_path):
    claim = read_claim(
        tmp_path,
        """
        def square(x: Real) -> Real:
            return x * x

        def energy(z: Tensor[Real, n, d]) -> Real:
            return sum(square(x) for row in z for x in row)

        @theorem
        def claim(z: Tensor[Real, n, d], c: Real):
            assume(hc=c > 0, hsmall=square(c) < 1)
            assert energy(z) <= sqrt(c)
        """,
    )
    assert shown(claim, {"n": 2, "d": 2}, z=[["1", "-10"], ["1/2", "0"]], c="1/2") == (
        textwrap.dedent(
            """\
            n = 2, d = 2, c = 1/2
            z = [[  1, -10],
                 [1/2,   0]]
            hc holds, hsmall holds
            energy(z) <= sqrt(c) fails:
              the left side is 405/4 (101.25)
              the right side is sqrt(2)/2 (about 0.707107)
              energy(z) = 405/4 (101.25)
                square(x) = in turn 1; 100; 1/4; 0"""
        )
    )


@pytest.mark.parametrize(
    ("line", "entries", "expected"),
    [
        ("x.var() >= 0", ["1"], "x.var() is undefined: n - 1 is 0 in var"),
        ("(x < 2).all()", ["1", "3"], "x < 2 fails at [1]: the left side is 3"),
        ("all(x[i] < 2 for i in range(n))", ["1", "3"], "the left side is 3\n    i = 1"),
        ("x.sum() < 2", ["1"] + ["2"] * 9, "x = [1] + [2] * 9"),
    ],
)
def test_what_goes_wrong_is_named(tmp_path, line, entries, expected):
    claim = stating(tmp_path, "x: Tensor[Real, n]", f"assert {line}")
    assert expected in shown(claim, {"n": len(entries)}, x=entries)


def test_records_show_by_field_and_functions_as_tables(tmp_path):
    claim = read_claim(
        tmp_path,
        """
        @dataclass(frozen=True)
        class Model:
            bias: Real
            score: Callable[[Token], Real]

        @theorem
        def claim(model: Model, t: Token):
            assert model.score(t) == model.bias
        """,
    )
    score = {"table": [[["Token#1"], "2"]], "default": "0"}
    assert shown(claim, {}, model={"bias": "1", "score": score}, t="Token#1").splitlines()[:3] == [
        "model.bias = 1, t = Token#1",
        "model.score(Token#1)       = 2",
        "model.score(anything else) = 0",
    ]


def test_sides_that_look_alike_show_their_difference_and_its_cause(tmp_path):
    source = "import torch.nn.functional as F\n@theorem\ndef claim(x: Real):\n"
    claim = read_claim(tmp_path, source + "    assert F.softplus(x) == log(1 + exp(x))")
    assert decide.check(claim, timeout=10, suggests=False).counterexample.explanation[-2:] == [
        "  they differ by about 7.58e-10",
        "  `softplus` is linear above its `threshold`, 20 by default",
    ]


def test_a_goal_has_its_file_and_no_long_constant(tmp_path):
    line = "assert (a + 1) ** (k + 3) + (b + 1) ** (k + 3) != c ** (k + 3) or a > 1e300"
    claim = stating(tmp_path, "a: Nat, b: Nat, c: Nat, k: Nat", line)
    goal = decide.check(claim, timeout=0.3).goal
    assert goal.startswith(f"{claim.place.file}:12: ") and "1e+300" in goal and "0000" not in goal
