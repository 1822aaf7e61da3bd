"""`counterexample`, `audit`, `eval`, `show` and `list`."""

import pytest

from tests.support.cli import FALSE, NEEDY, TRUE, python, spec, symcheck

EITHER = """
@theorem
def either(x: Real):
    assume(one=x > 1, two=x > 2)
    assert x > 0
"""
SHOWPIECE = "graphSSLObjective_collapsed_positive"


@pytest.fixture
def project(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY, FALSE, EITHER)
    return tmp_path


def drops(done):
    return [(result["name"], *result["dropped"], result["verdict"]) for result in done.results]


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ("", 0, [("scaled", "hn", "refuted"), ("scaled", "hc", "refuted")]),
        ("scaled", 0, [("scaled", "hn", "refuted"), ("scaled", "hc", "refuted")]),
        ("scaled --drop hc --drop hn", 0, [("scaled", "hc", "hn", "refuted")]),
        ("scaled --drop hc hn", 0, [("scaled", "hc", "hn", "refuted")]),
        ("grows", 0, [("grows", "refuted")]),
        ("grows --where x>0", 1, [("grows", "proved")]),
        ("squares", 1, [("squares", "proved")]),
        ("squares --where x[0]>1", 1, [("squares", "proved")]),
        ("either --drop one", 1, [("either", "one", "proved")]),
        ("scaled --drop hx", 2, []),
        ("scaled --where y>0", 2, []),
        ("--drop hn", 2, []),
    ],
)
def test_counterexample(project, arguments, status, expected):
    done = symcheck("counterexample", *arguments.split(), "--json", cwd=project)
    assert (done.status, drops(done)) == (status, expected)


def test_where_gives_a_larger_counterexample_and_is_not_cached_for_others(project):
    def size(*where):
        done = symcheck("counterexample", "scaled", "--drop", "hc", *where, "--json", cwd=project)
        return done.results[0]["counterexample"]["sizes"]["n"]

    assert [size(), size("--where", "n >= 3"), size()] == [1, 3, 1]


def test_a_counterexample_meets_where_even_if_that_or_a_hypothesis_can_be_undefined(tmp_path):
    claim = "@theorem\ndef t(x: Tensor[Real, n]):\n    assume(1 / x[0] > 0)\n    assert False\n"
    spec(tmp_path / "a.py", claim)
    done = symcheck("counterexample", "a.py::t", "--where", "x[2] == 5", "--json", cwd=tmp_path)
    assert done.results[0]["counterexample"]["values"]["x"][2] == "5"


def test_a_name_in_two_files_has_to_be_qualified(project):
    spec(project / "specs/b.py", FALSE)
    done = symcheck("counterexample", "grows", cwd=project)
    assert done.status == 2
    assert "specs/b.py::grows" in done.err


@pytest.mark.parametrize(("drop", "d", "gamma"), [("hd", 0, "1"), ("hgamma", 1, "0")])
def test_the_built_in_showpiece(tmp_path, drop, d, gamma):
    done = symcheck("counterexample", SHOWPIECE, "--drop", drop, "--json", cwd=tmp_path)
    found = done.results[0]["counterexample"]
    assert (done.status, found["sizes"]["d"], found["values"]["gamma"]) == (0, d, gamma)


def test_a_regression_test_fails_until_the_claim_is_mended(project):
    arguments = ("counterexample", "grows", "--pytest", "tests/test_grows.py")
    assert symcheck(*arguments, cwd=project).status == 0
    failing = python("-m", "pytest", "tests", cwd=project)
    assert failing.status == 1
    assert "x = 0" in failing.out
    assert symcheck(*arguments, cwd=project).status == 2
    assert symcheck(*arguments, "--force", cwd=project).status == 0
    spec(project / "specs/a.py", FALSE.replace("> 0", ">= 0"))
    assert python("-m", "pytest", "tests", cwd=project).status == 0


def test_audit_passes_when_every_hypothesis_is_needed(project):
    done = symcheck("audit", "scaled", "squares", "--json", cwd=project)
    assert (done.status, drops(done)) == (0, [("scaled", h, "refuted") for h in ("hn", "hc")])


def test_audit_says_when_redundant_hypotheses_cannot_all_go(project):
    done = symcheck("audit", "either", cwd=project)
    assert done.status == 1
    assert "either without one (x > 1): proved, so it is redundant" in done.out
    assert "one and two are each redundant, but not together" in done.out
    assert "FAILED: 2 redundant, 1 with a further fault" in done.out


def test_audit_does_not_pass_a_false_theorem(tmp_path):
    spec(tmp_path / "a.py", NEEDY.replace("0 < n * c", "0 > n * c"))
    done = symcheck("audit", "a.py", "--json", cwd=tmp_path)
    assert done.status == 1
    assert [(r["dropped"], r["verdict"]) for r in done.json["remarks"]] == [([], "refuted")]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", "3/10"),
        ("-1/3", "-1/3"),
        ("maskedLoss([0, 2], lambda i: i + 1)", "4"),
        ("redundancyReductionObjective(2, [1, 0, 1], [0, 3])", "7"),
    ],
)
def test_eval_prints_the_bare_value(tmp_path, expression, value):
    done = symcheck("eval", expression, cwd=tmp_path)
    assert (done.status, done.out) == (0, value + "\n")


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [("twice(21)", 0, "42"), ("twise(1)", 2, "twice"), ("1 / (twice(1) - 2)", 1, "no value")],
)
def test_eval_in_a_project(tmp_path, expression, status, words):
    spec(tmp_path / "specs/a.py", "def twice(x: Real) -> Real:\n    return 2 * x\n")
    done = symcheck("eval", expression, cwd=tmp_path)
    assert done.status == status
    assert words in (done.err if status else done.out)


def test_show_prints_the_statement_its_definitions_and_the_proof(tmp_path):
    done = symcheck("show", SHOWPIECE, cwd=tmp_path)
    assert done.status == 0
    assert "assert 0 < graphSSLObjective(graph, rep, gamma)" in done.out
    assert "def coordinateSpread(" in done.out
    assert f"{SHOWPIECE}: proved\n  " in done.out


def test_list(project):
    done = symcheck("list", cwd=project)
    names = ["squares", "scaled", "grows", "either"]
    assert done.out.splitlines() == ["specs/a.py", *(f"  theorem  {name}" for name in names)]
    [scaled] = symcheck("list", "scaled", "--json", cwd=project).results
    assert (scaled["hypotheses"], scaled["needs"]) == ({"hn": "0 < n", "hc": "0 < c"}, ["hn", "hc"])


def test_a_name_that_is_a_file_without_its_ending_says_so(tmp_path):
    spec(tmp_path / "mine.py", TRUE)
    assert "give its path: mine.py" in symcheck("prove", "mine", cwd=tmp_path).err
