import pickle

import pytest

from symcheck import exact
from symcheck.language import Loader, SpecError, assuming, hypotheses, without
from tests.language.reading import HEADER, claim
from tests.support.cli import python

SOURCE = """
def odd(k: int) -> bool:
    return k % 2 == 1

@theorem(needs=["hx", "hn"])
def t(x: int, z: Tensor[Real, n]):
    assume(hx=x != 0)
    x = 6 // x
    if x > 1:
        assume(x  <  6, hn=1 / n > 0)
    assert x < 3
"""


def end(read, x, n=0):
    return exact.Program(read).run({"x": x, "n": n, "z": exact.Tensor((n,), [0] * n)}).status


def test_hypotheses_are_listed_in_order():
    assert [hypothesis.name for hypothesis in hypotheses(claim(SOURCE))] == ["hx", "x < 6", "hn"]


def test_a_dropped_hypothesis_is_not_evaluated():
    read = claim(SOURCE)
    dropped = without(read, ["hn"])
    assert (end(read, 2), end(dropped, 2)) == ("undefined", "assertion")
    assert dropped.needs == ("hx",)


def test_an_added_hypothesis_speaks_of_the_parameters_as_given():
    read = assuming(claim(SOURCE), "odd(x) and n >= 1")
    assert [end(read, x, 1) for x in (2, 3)] == ["unmet", "holds"]
    assert hypotheses(read)[0].name == "odd(x) and n >= 1"


def test_an_added_hypothesis_comes_first():
    assert end(assuming(claim(SOURCE), "1 / x > 0"), 0) == "undefined"


def test_a_hypothesis_can_be_added_in_another_process(tmp_path):
    (tmp_path / "spec.py").write_text(HEADER + SOURCE)
    data = pickle.dumps(Loader().load(tmp_path / "spec.py").claims[0])
    copy = pickle.loads(data)
    assert pickle.loads(data).origin is copy.origin
    assert end(assuming(without(copy, ["hn"]), "odd(x)"), 2) == "unmet"


@pytest.mark.parametrize("text", ["m > 0", "y > 0", "z > 0", "x >", ""])
def test_a_bad_hypothesis_is_an_error(text):
    with pytest.raises(SpecError):
        assuming(claim(SOURCE), text)


def test_receiving_a_claim_does_not_import_the_reader(tmp_path):
    (tmp_path / "claim").write_bytes(pickle.dumps(claim(SOURCE)))
    script = "import pickle, sys; pickle.load(open('claim', 'rb')); print(*sys.modules)"
    modules = python("-c", script, cwd=tmp_path).out.split()
    assert "symcheck.language.core" in modules
    assert "symcheck.language.reader" not in modules
