"""What a proof is told about a sort holds of the orders that PyTorch really gives."""

import random
from itertools import product

import pytest

pytest.importorskip("torch", reason="the torch extra is not installed")

from symcheck import exact, terms
from symcheck.language import core, walk
from tests.pytorch.test_operations import PLACE, TYPES, draw, function_of, traced

ORDERS = [
    "x.sort(1).indices",
    "x.sort(dim=0, descending=True, stable=True).indices",
    "x.log().argsort(1, descending=True)",
    "x.topk(1, 0).indices",
    "x.topk(d // 2, sorted=False, largest=False).indices",
    "x.kthvalue(1).indices + x.median(1).indices",
]


def required(node):
    return core.Require(node.condition, "a fact fails") if isinstance(node, core.Known) else node


@pytest.mark.parametrize("expression", ORDERS)
def test_the_facts_hold_and_the_positions_are_those_of_pytorch(expression, torch):
    function, names = function_of(expression)
    model = traced(function, names, None)
    assert any(isinstance(node, core.Known) for node in walk.nodes(model))
    checking, generator = walk.transform(model, required), random.Random(expression)
    for n, d in product((1, 2, 5), (1, 3, 20)):  # past 16 entries, the kernels change method
        x = draw("x", n, d, generator)
        tensor = torch.tensor(list(map(float, x.entries)), dtype=torch.float64).view(n, d)
        got = exact.evaluate(checking.body, dict(zip(model.params, (n, d, x))))
        assert got == function(tensor).item()


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ("x.sort(1).indices", True),
        ("x.sort(dim=1, stable=True).indices", False),
        ("x.topk(d, largest=False).indices", False),
        ("(-x).sort(1, descending=True).indices", False),
    ],
)
def test_only_one_operation_on_one_input_shares_an_order(other, is_same):
    args = tuple(map(core.Var, "ndx"))
    sides = [core.Call(traced(*function_of(each), None), args) for each in (ORDERS[0], other)]
    body = core.Block((core.Assert(core.Prim("eq", tuple(sides)), PLACE),), core.Const(True))
    params = (core.Param("x", TYPES["x"]),)
    events = terms.lower(core.Claim("c", "theorem", ("n", "d"), params, body, (), "", PLACE)).events
    assert any(event.kind == "assert" for event in events) != is_same
