import json
from fractions import Fraction

import pytest

from symcheck import exact
from symcheck.language import Loader, core
from symcheck.refute import samples
from symcheck.results import Example
from tests.support.claims import REPOSITORY, claims_in, read_claim, stating

CORPUS = sorted((REPOSITORY / "tests" / "corpus").glob("*.py"))


def value(text):
    return exact.value_text(exact.evaluate(Loader().expression(text, [])[0]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", "3/10"),
        ("[-7 // 2, -7 % 2, 7 % -2, 0**0, True + True]", "[-4, 1, -1, 1, 2]"),
        ("[(i, j) for i in range(3) if i for j in range(i)]", "[(1, 0), (2, 0), (2, 1)]"),
        ("any(1 / (1 - i) > 0 for i in range(2))", "True"),
        ("sum(1 / 0 for i in range(0))", "0"),
        ("argmax(tensor([1, 3, 3]))", "1"),
        ("tensor([[1, 2], [3, 4]]).T @ tensor([1, 1 / 2])", "[5/2, 4]"),
        ("softmax(tensor([1, 2, 3]), dim=0).sum()", "1"),
        ("distinct([sqrt(8), 1, 2 * sqrt(2)])", "False"),
        ("[sqrt(8)] == [2 * sqrt(2)]", "True"),
        ("max(exp(1), sqrt(7), 27 / 10)", "exp(1)"),
        ("exists(Fin[5], lambda i: i * i == 9)", "True"),
        ("forall(Tensor[bool, 3], lambda m: m.sum() <= 3)", "True"),
        ("forall(Real, lambda x: x * x > 0)", "False"),
    ],
)
def test_values(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 / (sqrt(2) ** 2 - 2)", "is 0"),
        ("sqrt(1 - exp(1))", "is negative"),
        ("log(0)", "is 0"),
        ("max(i for i in range(0))", "nothing"),
        ("[[1, 2][i + 2] for i in range(1)]", "index 2 is out of range"),
        ("forall(Real, lambda x: x / x == 1)", "is 0"),
    ],
)
def test_undefined_values(text, message):
    with pytest.raises(exact.Undefined, match=message):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "sum(k**k**k**k for k in [9])",
        "sum(i for i in range(10**15))",
        "prod(10**4000 + i for i in range(100))",
        "exists(Real, lambda x: x * x == -1)",
    ],
)
def test_what_is_out_of_reach_is_undecided(text):
    with pytest.raises(exact.Undecided):
        value(text)


def test_long_integers_print_in_full():
    assert value("10**5000") == "1" + "0" * 5000


def test_an_unfaithful_model_gives_no_value():
    block = core.Block((core.Modelled(core.Const(False), "not covered"),), core.Const(1))
    with pytest.raises(exact.Undecided, match="not covered"):
        exact.evaluate(block)


def test_shared_definitions_do_not_explode(tmp_path):
    source = "def f0(x: Real) -> Real:\n    return x\n"
    for k in range(1, 40):
        source += f"def f{k}(x: Real) -> Real:\n    return f{k - 1}(x) + f{k - 1}(x)\n"
    claim = read_claim(tmp_path, source + "@theorem\ndef c(x: Real):\n    assert f39(x) == 2**39\n")
    assert exact.Program(claim).run({"x": 1}, exact.Tally(1000)).status == "holds"


def test_each_way_that_a_run_ends(tmp_path):
    claim = stating(tmp_path, "x: Real", "assume(h=x < 5)", "assert 1 / x > 0")
    run = exact.Program(claim).run
    statuses = [run({"x": x}).status for x in (Fraction(1, 2), 5, -1, 0)]
    assert statuses == ["holds", "unmet", "assertion", "undefined"]


def test_a_quantifier_over_an_abstract_type_sees_unnamed_values(tmp_path):
    claim = stating(tmp_path, "f: Callable[[Token], bool]", "assert forall(Token, lambda t: f(t))")
    program = exact.Program(claim)

    def status(table, default):
        values = {"f": {"table": table, "default": default}}
        return program.run(program.read(Example({}, values))).status

    assert status([], True) == "holds"
    assert status([[["Token#0"], True]], False) == "assertion"
    assert status([[["Token#7"], False]], True) == "assertion"


@pytest.mark.parametrize("path", sorted((REPOSITORY / "tests" / "corpus").glob("*.witness.json")))
def test_the_witnesses_of_the_corpus_fail(path):
    claims = claims_in(path.with_name(path.name.replace(".witness.json", ".py")))
    for name, witness in json.loads(path.read_text(encoding="utf-8")).items():
        program = exact.Program(claims[name])
        assert program.run(program.read(Example(**witness))).fails, name


def test_true_claims_never_fail_and_inputs_survive_json():
    for name, claim in claims_in(*CORPUS).items():
        program = exact.Program(claim)
        for inputs in samples(claim, 8):
            assert claim.kind == "refuted" or not program.run(inputs).fails, name
            written = program.write(inputs)
            read = program.read(Example(written.sizes, json.loads(json.dumps(written.values))))
            assert program.write(read) == written, name


@pytest.mark.parametrize(
    "example",
    [
        Example({"n": 1}, {"x": ["1", "2"], "i": "0"}),
        Example({"n": 1}, {"x": ["1"], "i": "1"}),
        Example({"n": 1}, {"x": ["open('f')"], "i": "0"}),
        Example({"n": 1}, {"x": ["1"]}),
        Example({"n": -1}, {"x": [], "i": "0"}),
    ],
)
def test_an_input_outside_its_types_is_refused(tmp_path, example):
    claim = stating(tmp_path, "x: Tensor[Real, n], i: Fin[n]", "assert x[i] > 0")
    with pytest.raises(ValueError, match=r"input|number|value"):
        exact.Program(claim).read(example)


def test_hard_comparisons_count_toward_the_limit_of_a_run(tmp_path):
    tie = "(sqrt(2) + sqrt(3) + sqrt(5) + 1) * (sqrt(2) + sqrt(3) - sqrt(5) - 1)"
    program = exact.Program(stating(tmp_path, "", f"assert {tie} == 2 * (sqrt(6) - sqrt(5)) - 1"))
    assert program.run({}, exact.Tally(10)).status == "undecided"
    assert program.run({}).status == "holds"
