import ast

import pytest

from symcheck.language import parsing

TEXTS = [
    "a = 1\n\n@f\ndef g(): ...\n\n\ndef h():\n    return 'é'\n\n@f\nclass C: ...",
    'a = """\n\ndef g(): ...\n\n@f\ndef h(): ...\n"""\n\ndef k(): ...\n',
    "a = (b\n\n@c)\n\ndef g(): ...\n",
    "@f\n\n@g\n\ndef h(): ...\n",
    "# only a comment\n",
]


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(parsing, "PIECE", 1)


@pytest.mark.parametrize("text", TEXTS)
def test_pieces_give_the_tree_of_the_whole(text):
    trees = parsing.parse_module(text), ast.parse(text)
    assert len({ast.dump(tree, include_attributes=True) for tree in trees}) == 1


def test_an_error_keeps_its_line():
    with pytest.raises(SyntaxError) as caught:
        parsing.parse_module("a = 1\n\ndef f(): ...\n\ndef g(: ...\n")
    assert caught.value.lineno == 5
