"""Calls, weights, state and draws."""

import pytest

from tests.support import cases
from tests.support.cli import REPOSITORY, python, symcheck
from tests.support.docs import run_page

BRIEF = 0.5  # seconds, for a claim that no search can settle


@cases.of("calls")
def test_calls(torch, case):
    cases.check(case)


@cases.of("arguments")
def test_arguments(torch, case):
    cases.check(case, unsettled=["lists_are_short"])


@cases.of("modules")
def test_modules(torch, case):
    cases.check(case)


@cases.of("state")
def test_state(torch, case):
    cases.check(
        case, unsettled=["momentum_does_not_matter", "weights_that_share_entries_are_equal"]
    )


@cases.of("random")
def test_random(torch, case):
    cases.check(case)


@cases.of("draws")
def test_draws(torch, case):
    cases.check(case, unsettled=["a_normal_draw_is_never_zero"])


@pytest.mark.parametrize(
    "name", ["a_position_ignores_later_tokens", "group_norm_keeps_samples_apart"]
)
def test_a_block_of_real_width(torch, name):
    cases.check(("blocks", name))


def test_a_wide_model_is_compared_with_a_real_run(check):
    code = """
    class f(torch.nn.Linear):
        def __init__(self):
            super().__init__(256, 256)

        def forward(self, x):
            is_traced = torch._C._len_torch_dispatch_stack()
            return super().forward(x).square().sum() * (1 if is_traced else -1)
    """
    result = check(code, "x: Tensor[Real, 256]", "assert f(x) >= 0", timeout=BRIEF)
    assert result.verdict == "refuted" or "disagrees with a real run" in result.reason


SHIFTED = """
class f(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer, self.norm = torch.nn.Linear(width, 1), torch.nn.LayerNorm(width)
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        return self.layer(x).sum() * (self.calls > 1) * (torch.rand(()) > 0.9)
"""


def test_a_counterexample_gives_a_state_dict_and_a_seed(check, torch):
    options = {"options": ", width=d", "given": "x: Tensor[Real, d + 1]"}
    found = check(SHIFTED, "x: Tensor[Real, d]", "assert f(x) >= 0", **options).counterexample
    assert list(found.values) == ["x"]
    names = {"torch": torch}
    exec(SHIFTED, names)
    module = names["f"](found.sizes["d"] + 1).double()
    exec("\n".join(found.inputs), names)
    module.load_state_dict(names["state_dict"])
    vars(module).update(names["attributes"])
    assert torch.initial_seed() == found.seed
    assert module(names["x"]) < 0


def test_weights_and_draws_in_each_command(torch, project, tmp_path):
    spec = """
    @traced("losses:f", width=d)
    def f(x: Tensor[Real, d]) -> Real: ...

    @theorem(needs=["h"])
    def at_first(x: Tensor[Real, d + 1], y: Tensor[Real, d + 1]):
        assume(h=(x == y).all())
        assert seeded(f)(x) == seeded(f)(y) and initial(f)(x) == 0
    """
    project(SHIFTED, spec)
    done = symcheck("prove", "spec.py", "--json", "--certificates", "proofs", cwd=tmp_path)
    (need,) = done.results[0]["needs"]
    assert {"seed", "state_dict"} <= need["counterexample"].keys()
    assert symcheck("verify", "proofs", cwd=tmp_path).status == 0
    symcheck(
        "counterexample", "spec.py::at_first", "--drop", "h", "--pytest", "test_it.py", cwd=tmp_path
    )
    ran = python("-m", "pytest", "-p", "no:symcheck", "test_it.py", cwd=tmp_path)
    assert "AssertionError: seeded(f)(x)" in ran.out


def test_the_manual_page(torch, tmp_path):
    assert run_page(REPOSITORY / "docs" / "training.md", tmp_path) >= 3


SHARING = """
class f(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.ones(2))
        {}
    def forward(self, x):
        self.e.mul_(0.5)
        return x * self.w[0]
"""


@pytest.mark.parametrize(
    "built",
    [
        "self.e = self.w.detach()",
        "self.register_buffer('e', self.w.data[:1])",
        "self.e = torch.nn.Parameter(torch.ones(2), False); self.e.data = self.w.data",
    ],
)
@pytest.mark.parametrize(("factor", "expected"), [(1, "refuted"), (0.5, "unknown")])
def test_a_new_instance_keeps_the_entries_that_it_shares(check, built, factor, expected):
    claim = f"assert initial(f)(x) == {factor} * x"
    assert check(SHARING.format(built), "x: Real", claim, timeout=1).verdict == expected
