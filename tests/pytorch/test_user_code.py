"""Finding, running and depending on the user's code."""

import pytest

from tests.support.cli import python, symcheck, write

VECTOR = "x: Tensor[Real, n]"
SPEC = """
@traced("losses:f")
def f(x: Tensor[Real, n]) -> Real: ...

@theorem
def nonnegative(x: Tensor[Real, n]):
    assert f(x) >= 0

@theorem
def plain(x: Real):
    assert x * x >= 0
"""
HIDE = "import sys\nsys.modules.update(dict.fromkeys({}))\n"


def test_two_folders_each_have_their_own_module(check, tmp_path):
    for value in (1, 2):
        folder = tmp_path / f"project{value}"
        result = check(
            f"def f(x): return {value}", VECTOR, f"assert f(x) == {value}", folder=folder
        )
        assert result.verdict == "proved"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("g = 1", "no attribute 'f'"),
        ("f = 1", "not a function or a class"),
    ],
)
def test_code_that_cannot_be_loaded_is_an_error(check, code, message):
    result = check(code, VECTOR, "assert f(x) == 0")
    assert result.verdict == "error"
    assert message in result.reason


@pytest.mark.parametrize(
    ("body", "message"),
    [("while True: pass", "time limit"), ("import os; os._exit(3)", "worker")],
)
def test_a_loop_or_a_crash_ends_that_claim_alone(torch, project, tmp_path, body, message):
    project(f"def f(x):\n    {body}", SPEC)
    done = symcheck("prove", "spec.py", "--json", "--timeout", "2", cwd=tmp_path)
    assert done.verdicts == {"nonnegative": "unknown", "plain": "proved"}
    assert message in done.results[0]["reason"]


def test_the_cache_sees_a_change_in_what_the_code_calls(torch, project, tmp_path):
    project("def f(x):\n    from helpers import weight\n    print(x)\n    return weight.W", SPEC)
    verdicts = []
    for weight in (1, -1):
        write(tmp_path / "helpers" / "weight.py", f"W = {weight}\n")
        done = symcheck("prove", "spec.py", "--json", cwd=tmp_path)
        verdicts.append(done.verdicts["nonnegative"])
    assert verdicts == ["proved", "refuted"]


def test_the_target_is_looked_for_beside_the_spec_then_in_the_root(torch, project, tmp_path):
    project("", SPEC, folder=tmp_path / "specs")
    (tmp_path / "specs" / "losses.py").unlink()
    verdicts = []
    for folder, value in ((tmp_path, 1), (tmp_path / "specs", -1)):
        write(folder / "losses.py", f"def f(x): return {value}\n")
        done = symcheck("prove", "all", "--json", cwd=tmp_path)
        verdicts.append(done.verdicts["nonnegative"])
    assert verdicts == ["proved", "refuted"]


def test_a_counterexample_is_code_to_paste(check, torch):
    params = "x: Tensor[Real, n, d], keep: Tensor[bool, n]"
    result = check("def f(x, keep): return x[keep].mean()", params, "assert f(x, keep) * 0 == 0")
    names = {"torch": torch}
    exec("\n".join(line for line in result.counterexample.inputs if "torch" in line), names)
    assert names["x"].dtype == torch.float64
    assert names["x"][names["keep"]].mean().isnan()


def test_the_regression_test_needs_torch_alone_and_passes_once_mended(torch, project, tmp_path):
    project("def f(x): return x.sum()", SPEC)
    symcheck("counterexample", "spec.py::nonnegative", "--pytest", "test_it.py", cwd=tmp_path)
    write(tmp_path / "conftest.py", HIDE.format(["symcheck", "sympy", "z3"]))
    pytest_alone = ("-B", "-m", "pytest", "-p", "no:symcheck", "test_it.py")
    assert "1 failed" in python(*pytest_alone, cwd=tmp_path).out
    project("def f(x): return x.abs().sum()", SPEC)
    assert "1 passed" in python(*pytest_alone, cwd=tmp_path).out


def test_the_regression_test_finds_the_code_from_any_folder(torch, project, tmp_path):
    root = tmp_path / "project"
    project("def f(x): return x.sum()", SPEC, root)
    write(root / "specs/spec.py", (root / "spec.py").read_text())
    symcheck("counterexample", "nonnegative", "--pytest", "../t/test_it.py", cwd=root / "specs")
    root.rename(tmp_path / "moved")
    assert "AssertionError: f(x) >= 0" in python("-m", "pytest", "moved/t", cwd=tmp_path).out


@pytest.mark.parametrize(
    ("code", "options", "cause"),
    [
        ("def f(x, y): return 0", "", "missing a required argument: 'y'"),
        ("def f(x): return 0", ", eps=1", "unexpected keyword argument 'eps'"),
        ("class f:\n    def __init__(self, weight): pass", "", "argument: 'weight'"),
    ],
)
def test_a_declaration_that_does_not_fit_the_code_is_an_error(check, code, options, cause):
    result = check(code, "x: Real", "assert f(x) == 0", options=options)
    assert result.verdict == "error"
    assert cause in result.reason


def test_a_nan_is_blamed_on_the_operation_that_made_it(check):
    code = "def f(x, t): return (x / t).sum()"
    result = check(code, "x: Tensor[Real, n], t: Real", "assert f(x, t) == f(x, t)")
    assert "`div` gives NaN" in result.counterexample.explanation[0]


def test_without_torch_a_traced_claim_says_how_to_install_it(project, tmp_path):
    project("def f(x): return 0", SPEC)
    write(tmp_path / "hide" / "sitecustomize.py", HIDE.format(["torch"]))
    hidden = {"PYTHONPATH": str(tmp_path / "hide")}
    done = symcheck("prove", "spec.py", "--json", cwd=tmp_path, env=hidden)
    assert done.verdicts == {"nonnegative": "error", "plain": "proved"}
    assert "symcheck[torch]" in done.results[0]["reason"]


COUNTING = """
step, SCALE = 0, 1.0
def count():
    global step
    step += 1
    return step
def halve(settings): settings["k"] /= 2
"""


@pytest.mark.parametrize(
    ("other", "first", "read"),
    [
        ("pass", "import helpers", "helpers.count()"),
        ("pass", "from helpers import count as tick", "tick()"),
        ("import helpers; helpers.SCALE = 2.0", "import helpers", "helpers.SCALE"),
        ("from helpers import halve; halve(self.settings)", "pass", "self.settings['k']"),
    ],
)
def test_a_module_may_be_imported_inside_a_function(check, tmp_path, other, first, read):
    (tmp_path / "helpers.py").write_text(COUNTING)
    code = f"""
class f(torch.nn.Module):
    def __init__(self): super().__init__(); self.settings = dict(k=1.0)
    def update(self): {other}
    def forward(self, x):
        {first}
        return x * {read}
"""
    claim = "assert f(x) == f(x)" if "(" in read else "assert f(x) == x"
    assert check(code, "x: Real", claim, timeout=1).verdict in ("unknown", "refuted")


def test_a_loss_may_warn_that_it_broadcasts(check):
    code = "def f(x): return F.mse_loss(x[:, None], x)"
    found = check(code, "x: Tensor[Real, n]", "assert f(x) >= 0", given="x: Tensor[Real, n + 1]")
    assert found.verdict == "proved"
