import pytest

from symcheck import decide, prove
from symcheck.decide import doubt, inquiry
from symcheck.decide.evaluating import NoValue
from symcheck.exact import Program
from symcheck.exact.reals import notation
from symcheck.language import Loader, hypotheses, without
from symcheck.prove.goals.context import Context, OutOfTime
from symcheck.results import Example
from tests.support.claims import claims_in, stating

SHOWPIECE = claims_in("specs/graph.py")["graphSSLObjective_collapsed_positive"]


def check(claim, *args, timeout=60, **options):
    return decide.check(claim, *args, timeout=timeout, **options)


def test_the_showpiece_needs_each_hypothesis():
    result = check(SHOWPIECE)
    assert result.verdict == "proved"
    assert Program(SHOWPIECE).run(Program(SHOWPIECE).read(result.example)).status == "holds"
    found = {need.dropped[0]: need.counterexample for need in result.needs}
    no_edges = {"positiveEdges": []}
    assert found["hd"].sizes == {"n": 1, "d": 0}
    assert found["hd"].values == {"graph": no_edges, "rep": [[]], "gamma": "1"}
    assert found["hgamma"].sizes == {"n": 1, "d": 1}
    assert found["hgamma"].values == {"graph": no_edges, "rep": [["0"]], "gamma": "0"}
    assert found["hcollapsed"].values["rep"] == [["0"], ["1"]]
    assert all(check(SHOWPIECE, [name]).counterexample == found[name] for name in found)


def test_where_asks_for_a_more_telling_counterexample():
    assert check(SHOWPIECE, ["hgamma"], "n >= 3").counterexample.sizes == {"n": 3, "d": 1}
    assert check(SHOWPIECE, [], "rep[0, 0] > 1").verdict == "proved"  # though n may be 0
    assert check(SHOWPIECE, ["hgamma"], "n >").verdict == "error"


@pytest.mark.parametrize(
    ("deleted", "suggestion"),
    [(["hd"], "0 < d"), (["hgamma"], "0 < gamma"), (["hd", "hgamma"], "0 < d and 0 < gamma")],
)
def test_a_deleted_hypothesis_is_suggested(deleted, suggestion):
    assert check(without(SHOWPIECE, deleted)).suggestion == suggestion


@pytest.mark.parametrize(
    ("parameters", "lines", "suggestion"),
    [
        ("x: Tensor[Real, n]", ["assert x.var() >= 0"], "1 < n"),
        ("a: Real, b: Real", ["assert (a - b) / (a - b) == 1"], "a - b != 0"),
        ("xs: list[Real]", ["assert min(xs) <= max(xs)"], "0 < len(xs)"),
        ("x: Real", ["assume(h=x <= 0)", "assert x > 1"], ""),  # 0 < x would be vacuous
    ],
)
def test_suggestions(tmp_path, parameters, lines, suggestion):
    result = check(stating(tmp_path, parameters, *lines))
    assert (result.verdict, result.suggestion) == ("refuted", suggestion)


@pytest.mark.parametrize("kind", ["theorem", "refuted"])
def test_contradictory_hypotheses_are_named(tmp_path, kind):
    lines = ["assume(hn=n > 0, hlow=(x < 0).all(), hc=c > 0, hsum=x.sum() > 0)", "assert c < 0"]
    result = check(stating(tmp_path, "x: Tensor[Real, n], c: Real", *lines, kind=kind))
    assert result.verdict == "vacuous"
    assert {"hlow", "hsum"} <= set(result.clash) <= {"hn", "hlow", "hsum"}


def test_hypotheses_met_only_at_a_large_size_are_not_vacuous(tmp_path):
    claim = stating(tmp_path, "x: Tensor[Real, n]", "assume(hn=n > 40)", "assert len(x) > 9")
    result = check(claim)
    assert (result.verdict, result.example.sizes) == ("proved", {"n": 41})


def test_an_example_meets_a_hypothesis_inside_a_branch(tmp_path):
    lines = [
        "if x >= 0:",
        "    assume(h=x == 17 / 3)",
        "else:",
        "    assume(k=x > 0)",
        "assert x > 5",
    ]
    assert check(stating(tmp_path, "x: Real", *lines)).example.values == {"x": "17/3"}


def test_a_redundant_hypothesis_is_proved_without(tmp_path):
    lines = ["assume(h=x > 0)", "assert x * x >= 0"]
    result = check(stating(tmp_path, "x: Real", *lines, kind="theorem(needs=['h'])"))
    assert [result.verdict, result.needs[0].verdict] == ["proved", "proved"]


def test_a_partial_result_never_passes_for_a_whole_one():
    seen = []
    check(SHOWPIECE, progress=lambda result: seen.append([n.verdict for n in result.needs]))
    assert seen
    assert all("unknown" in verdicts for verdicts in seen)


def test_unknown_says_what_is_left(tmp_path):
    goal = "(a + 1) ** (n + 3) + (b + 1) ** (n + 3) != c ** (n + 3)"
    result = check(stating(tmp_path, "a: Nat, b: Nat, c: Nat", f"assert {goal}"), timeout=1)
    assert result.verdict == "unknown"
    assert goal in result.goal
    assert "n up to" in result.searched
    assert result.reason
    assert result.advice


@pytest.mark.parametrize("error", [RecursionError, MemoryError, KeyError])
def test_a_crash_in_the_prover_is_unknown_and_spares_the_refuter(tmp_path, monkeypatch, error):
    def crash(*args):
        raise error

    monkeypatch.setattr(prove, "prove", crash)
    assert check(stating(tmp_path, "", "assert 1 < 2")).verdict == "unknown"
    assert check(stating(tmp_path, "x: Real", "assert 7 * x != 3")).verdict == "refuted"


def test_a_wrong_proof_is_overruled_by_the_evaluator(tmp_path, monkeypatch):
    monkeypatch.setattr(prove, "prove", lambda *args: prove.Proof(None))
    result = check(stating(tmp_path, "x: Real", "assume(h=7 * x == 3)", "assert x < 0"))
    assert result.verdict == "unknown"
    assert "disagree" in result.reason


def test_a_certificate_holds_for_its_own_claim_only():
    result = check(SHOWPIECE, needs=False, explain=True)
    assert result.steps
    assert decide.recheck(SHOWPIECE, result.certificate).verdict == "proved"
    for step in hypotheses(SHOWPIECE):
        weaker = without(SHOWPIECE, [step.name])
        assert decide.recheck(weaker, result.certificate).verdict == "unknown"


def test_replay_judges_one_input():
    found = check(SHOWPIECE, ["hgamma"]).counterexample
    assert decide.replay(SHOWPIECE, ["hgamma"], found).counterexample == found
    assert decide.replay(SHOWPIECE, [], found).verdict == "proved"
    assert decide.replay(SHOWPIECE, [], Example(found.sizes, {})).verdict == "error"


def test_evaluate_gives_bare_text_or_says_why_not():
    def value(text):
        return decide.evaluate(*Loader().expression(text, []))

    assert value("[0.1 + 0.2, sqrt(8)]") == "[3/10, 2*sqrt(2)]"
    with pytest.raises(NoValue, match="1 / 0 is undefined: the divisor is 0"):
        value("1 / 0")
    with pytest.raises(NoValue, match="gave up"):
        value("sum(k**k**k**k for k in [9])")


def test_one_turn_of_the_prover_has_most_of_a_theorems_time(tmp_path, monkeypatch):
    def slow(claim, seconds, effort, is_called_off, real=prove.prove):
        return real(claim, seconds, effort) if seconds > 80 else prove.Stuck("", None, "no time")

    monkeypatch.setattr(prove, "prove", slow)
    assert check(stating(tmp_path, "x: Real", "assert x * x >= 0"), timeout=100).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("exists(Real, lambda x: x * x == 2)", "True"),
        ("exists(Real, lambda x: x * x == -2)", "False"),
        ("forall(Nat, lambda x: x * x >= x)", "True"),
    ],
)
def test_evaluate_settles_a_quantifier_over_an_infinite_type(text, value):
    assert decide.evaluate(*Loader().expression(text, [])) == value


def test_the_refuter_digs_while_the_prover_is_busy(tmp_path, monkeypatch):
    def busy(claim, seconds, effort, is_called_off):
        while effort == "medium" and not is_called_off():
            pass
        efforts.append(effort)
        return prove.Stuck("", None, "no time")

    efforts = []
    monkeypatch.setattr(prove, "prove", busy)
    monkeypatch.setattr(doubt, "SCHEDULE", ((0, 0), (0.001, 60)))
    monkeypatch.setattr(inquiry.Search, "look", lambda search, **options: iter(()))
    claim = stating(tmp_path, "x: Tensor[Real, n]", "assume(0 < n)", "assert n != 6")
    assert check(claim, suggests=False).counterexample.sizes == {"n": 6}
    assert efforts == ["quick", "medium"]


def test_evaluate_gives_a_decimal_for_a_value_too_long_to_write(monkeypatch):
    monkeypatch.setattr(notation, "MAX_TEXT", 10)
    with pytest.raises(NoValue, match=r"too long to write out; it is about 3\.14626436994197"):
        decide.evaluate(*Loader().expression("sqrt(2) + sqrt(3)", []))


def test_a_long_shot_at_a_repair_is_taken_on_request(tmp_path):
    lines = "assume(0 < n)", "assert c * (n // 6) >= 0"
    claim = stating(tmp_path, "x: Tensor[Real, n], c: Real", *lines)
    assert check(claim).suggestion == ""
    assert check(claim, explain=True).suggestion == "0 <= c"


def test_the_refuters_turns_amid_a_proof_change_no_counterexample(tmp_path, monkeypatch):
    claim = stating(tmp_path, "x: Real, y: Real", "assert x * x + 7 * y != 1234.5 + y * y * y")
    found = []
    for schedule in (((0, 0), (60, 0)), ((0, 0), (1e-6, 60))):
        monkeypatch.setattr(doubt, "SCHEDULE", schedule)
        found.append(check(claim, suggests=False).counterexample)
    assert found[0] and found[0] == found[1]


def test_a_proof_that_runs_out_of_time_in_its_first_rounds_says_so(tmp_path, monkeypatch):
    def late(*args):
        raise OutOfTime

    monkeypatch.setattr(Context, "prove", late)
    monkeypatch.setattr(inquiry, "PROVER_SHARE", {True: 0})
    result = check(stating(tmp_path, "x: Real", "assert x * x >= x - 1"), timeout=0.2)
    assert result.verdict == "unknown" and "higher --timeout" in result.advice
