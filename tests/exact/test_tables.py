"""A model's table may be made where it has no meaning, as long as it is not read there."""

import pytest

from symcheck import exact
from symcheck.language.core import At, Block, Build, Const, Let, Place, Var

PLACE = Place("spec.py", 1, 1, "")
TABLE = Let("table", Build((Const(1),), ("i",), At(Var("x"), (Var("i"),), PLACE, safe=True)))
EMPTY = {"x": exact.Tensor((0,), [])}


def test_a_table_that_is_not_read_does_no_harm():
    assert exact.evaluate(Block((TABLE,), Const(7)), EMPTY) == 7


def test_one_that_is_read_decides_nothing():
    with pytest.raises(exact.Undecided, match="out of range"):
        exact.evaluate(Block((TABLE,), At(Var("table"), (Const(0),), PLACE, safe=True)), EMPTY)
