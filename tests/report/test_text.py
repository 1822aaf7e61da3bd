from symcheck.report import text
from symcheck.results import Counterexample, Result
from symcheck.runner import Outline


def refuted(*inputs):
    found = Counterexample({}, {}, inputs=list(inputs))
    return Result("f", "a.py", "refuted", declared="refuted", counterexample=found)


def test_weights_take_a_line_each_and_stay_python():
    weights = {f"layer.{k}.weight": [0.5] * 6 for k in range(3)}
    lines = text.details(refuted(f"state_dict = {weights}"))
    names = {}
    exec("\n".join(lines), names)
    assert (len(lines), names["state_dict"]) == (5, weights)


def test_a_claim_that_is_refuted_as_declared_takes_at_most_a_screen():
    lines = text.in_brief(refuted(*["x = 0"] * 500), "prove")
    assert len(lines) == 25 and "--json" in lines[-1]


def test_show_names_the_traced_code_and_what_the_proof_covers():
    proved = Result("f", "a.py", "proved", dtypes=["float32"], runs=3)
    lines = text.in_full(proved, Outline(code={"loss": "train:Loss"}))
    assert "  loss is train:Loss" in lines
    assert "f: proved (over the reals, for float32; finite in 3 runs in float32)" in lines
