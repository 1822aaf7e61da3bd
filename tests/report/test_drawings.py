from xml.etree import ElementTree

import pytest

from symcheck.report.page.drawings import approximate, figures
from symcheck.results import Counterexample, Example
from symcheck.runner import Outline


def drawn(values, sizes=None, **outline):
    found = figures(Example(sizes or {}, values), Outline(**outline))
    return {figure.caption: ElementTree.fromstring(figure.svg) for figure in found}


@pytest.mark.parametrize(
    ("value", "number"),
    [("-7/2", -3.5), ("sqrt(4) + 2**(1/1)", 4), (True, 1), ("Patch#0", None), ("9**9**9", None)],
)
def test_approximate(value, number):
    assert approximate(value) == number


def test_a_collapsed_matrix_is_a_heat_map_and_one_point():
    pictures = drawn({"z": [["1", "-2"]] * 3}, tensors={"z": 2})
    assert [text.text for text in pictures["z"].iter("text")] == ["1", "-2"] * 3
    points = pictures["the rows of z coincide"]
    assert len(points.findall("*[@class='point']")) == 1
    assert points.findtext("text") == "0, 1, 2"


def test_an_edge_list_in_a_record_is_a_graph():
    values = {"g": {"edges": [["0", "1"], ["2", "2"]]}}
    [graph] = drawn(values, {"n": 4}, edge_lists={"g.edges": "n"}).values()
    assert [len(graph.findall(f"*[@class='{kind}']")) for kind in ("node", "edge")] == [4, 2]


def test_empty_and_large_tensors():
    values = {"a": [], "b": [[]], "c": [[], []], "d": ["1", "2"] * 250, "e": [[["1"]]]}
    pictures = drawn(values, tensors={"a": 2, "b": 2, "c": 3, "d": 1, "e": 3})
    assert list(pictures) == ["a corner of d", "e[0]"]


def test_ranks_and_weights_are_drawn_but_no_large_constant():
    wide = {"shape": [768, 768], "fill": 0.0, "blocks": []}
    weights = {"fc.weight": [[0.5, -1.0]], "big": wide, "steps": 3, "odd": {"cycle": [1]}}
    found = Counterexample({}, {"m": [[True], [False]]}, state_dicts={"head": weights})
    outline = Outline(tensors={"m": 2}, ranked=["m"], code={"head": "model:Head"})
    labels = {
        figure.caption: [text.text for text in ElementTree.fromstring(figure.svg).iter("text")]
        for figure in figures(found, outline)
    }
    assert labels == {"m, a row for each rank": ["T", "F"], "head.fc.weight": ["0.5", "-1"]}
