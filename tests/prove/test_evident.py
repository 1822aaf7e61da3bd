import pytest

from symcheck import prove
from tests.support.claims import stating


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("(x**2).sum() >= 0", "sum(x[i] ** 2 for i in range(n + 1)) >= 0   [a sum of squares]"),
        ("(x.exp() > 0).all()", "> 0   [an exponential]"),
        ("x.abs().mean() + 1 >= 1", "a quotient of sums of absolute values and natural numbers"),
        ("x[0] + x[0] == 2 * x[0]", "both sides are 2 * x[0]"),
    ],
)
def test_an_assertion_that_needs_no_proof_has_a_reason(tmp_path, line, step):
    claim = stating(tmp_path, "x: Tensor[Real, n + 1]", f"assert {line}")
    goal, reason = prove.prove(claim, 10).steps()[-2:]
    assert goal.endswith(line) and step in reason
