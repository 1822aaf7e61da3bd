"""Claims at the sizes of real models: their verdicts, and what is shown and kept of them."""

import json
from dataclasses import asdict, replace

import pytest

from symcheck import decide, language, pytorch
from symcheck.refute import GLANCE, Search
from symcheck.report import text
from symcheck.report.page import drawings
from symcheck.results import Counterexample, Result
from symcheck.runner import Outline
from tests.support import cases

needs_torch = pytest.mark.skipif(not pytorch.is_installed(), reason="it needs torch")


def claim_in(tmp_path, source):
    (tmp_path / "spec.py").write_text("from symcheck import *\n" + source)
    return language.Loader().load(tmp_path / "spec.py").claims[-1]


@cases.of("large")
def test_a_claim_is_settled_with_a_short_counterexample_that_replays(case):
    if case[1].startswith("traced") and not pytorch.is_installed():
        pytest.skip("it needs torch")
    result = cases.check(case)
    assert result.verdict == "refuted" or result.example is not None
    for each in result.needs or [result]:
        assert each.verdict == "refuted"
        assert len("\n".join(text.details(each))) < 1000
        assert len(json.dumps(asdict(each))) < 50_000
        if not each.counterexample.state_dicts:
            claim = cases.claim_of(case)
            assert decide.replay(claim, each.dropped, each.counterexample).verdict == "refuted"


def test_a_large_tensor_is_written_as_a_fill_and_blocks(tmp_path):
    source = "@refuted\ndef c(x: Tensor[Real, 256, 768]):\n    assert x[0, 0] <= x[1, 1]"
    found = decide.check(claim_in(tmp_path, source), timeout=30).counterexample
    assert found.inputs == ["x = 256 x 768 entries, all 0 but x[0] = 1"]
    blocks = [[[[0, 1], [0, 768]], "1"]]
    assert found.values == {"x": {"shape": [256, 768], "fill": "0", "blocks": blocks}}


def test_a_tensor_of_a_thousand_entries_is_still_an_array(tmp_path):
    source = "@refuted\ndef c(x: Tensor[Real, 2, 500]):\n    assert x.sum() > 0"
    found = decide.check(claim_in(tmp_path, source), timeout=30).counterexample
    assert found.values == {"x": [["0"] * 500] * 2}


def test_an_input_with_no_pattern_is_cut_to_a_screen():
    found = Counterexample({}, {}, inputs=["x = " + "1, 2, " * 5000, *["y"] * 100])
    lines = text.details(Result("c", "spec.py", "refuted", counterexample=found))
    assert len("\n".join(lines)) < 2000
    assert len(lines) <= 25
    assert "--json" in lines[-1]


def test_inputs_out_of_exact_reach_do_not_count_as_searched(tmp_path):
    source = "@theorem\ndef c(x: Real):\n    assert sin((x * x + 3) ** (10**6)) * x != 5"
    search = Search(claim_in(tmp_path, source))
    assert search.find(float("inf"), GLANCE) is None
    assert search.judge.tried > 0
    assert search.searched() == "0 inputs"


@needs_torch
def test_the_pasted_code_and_the_regression_test_make_the_input(tmp_path):
    import torch

    (tmp_path / "edges.py").write_text("def gap(x):\n    return x[:, 1:].sum() - x[:, :-1].sum()")
    source = (
        '@traced("edges:gap")\ndef gap(x: Tensor[Real, 64, 768]) -> Real: ...\n'
        "@refuted\ndef c(x: Tensor[Real, 64, 768]):\n    assert gap(x) == 0 or x.min() < 0"
    )
    found = decide.check(claim_in(tmp_path, source), timeout=30).counterexample
    names = {"torch": torch}
    exec("\n".join(found.inputs), names)
    assert names["x"].shape == (64, 768)
    assert names["x"][:, 0].sum() != names["x"][:, -1].sum()
    names = {"__file__": str(tmp_path / "test_c.py"), "__name__": __name__}
    exec(found.test, names)
    with pytest.raises(AssertionError, match="gap"):
        names["test_c"]()


def test_a_long_round_number_is_shown_with_an_exponent(tmp_path):
    source = "@refuted\ndef c(x: Real):\n    assert x != 1e308"
    assert decide.check(claim_in(tmp_path, source), timeout=30).counterexample.inputs == [
        "x = 1e308"
    ]


@needs_torch
def test_nan_in_a_gradient_names_the_operation_that_the_user_wrote(tmp_path):
    (tmp_path / "roots.py").write_text("def root(x):\n    return (x * x).sum().sqrt()")
    source = (
        '@traced("roots:root")\ndef root(x: Tensor[Real, 2]) -> Real: ...\n'
        '@refuted\ndef c(x: Tensor[Real, 2]):\n    assert (grad(root, "x")(x) <= 1).all()'
    )
    found = decide.check(claim_in(tmp_path, source), timeout=30).counterexample
    assert "the gradient of `sqrt` gives NaN" in found.explanation[0]


def test_the_report_draws_a_corner_of_a_large_tensor():
    tensor = {"shape": [32, 3, 224, 224], "fill": "0", "blocks": [[[[0, 1]] * 4, "77"]]}
    outline = Outline([], [], tensors={"x": 4})
    [figure] = drawings.figures(Counterexample({}, {"x": tensor}), outline)
    assert figure.caption == "a corner of x[0][0]"
    assert ">77<" in figure.svg


def test_a_counterexample_whose_weights_are_a_seed_replays():
    pytest.importorskip("torch")
    claim = cases.claim_of(("large", "traced_feed_forward_is_homogeneous"))
    example = replace(decide.check(claim, timeout=10).counterexample, state_dicts={})
    example.values = {"x": example.values["x"]}
    assert decide.replay(claim, [], example).verdict == "refuted"
