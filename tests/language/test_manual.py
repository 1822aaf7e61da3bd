"""The examples and limits of docs/language.md."""

import re
from pathlib import Path

import pytest

from symcheck import exact
from symcheck.language import Loader, limits
from tests.language.reading import errors

PAGE = (Path(__file__).parents[2] / "docs" / "language.md").read_text(encoding="utf-8")
SPEC = "\n\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
TABLES = re.findall(r"\| Expression \| Value \|\n.*\n((?:\|.*\n)+)", PAGE)
VALUES = re.findall(r"\| `(.*)` \| `?(.*?)`? \|", "".join(TABLES))


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spec.py").write_text(SPEC, encoding="utf-8")
    return Loader().load("spec.py")


def test_the_only_error_is_the_one_shown(module):
    [error] = errors(module)
    assert f"```text\n{error}\n```" in PAGE


@pytest.mark.parametrize(("expression", "expected"), VALUES)
def test_a_value(module, expression, expected):
    expr, type = Loader().expression(expression, [module])
    try:
        assert exact.value_text(exact.evaluate(expr), type) == expected
    except exact.Undefined:
        assert expected == "undefined"


def test_the_limits_are_the_stated_ones():
    stated = re.findall(r"\| ([\d,]+) \|", PAGE.partition("| Limit |")[2])
    actual = [v for name, v in vars(limits).items() if name.isupper() and name != "SYNTAX_ERRORS"]
    assert sorted(int(number.replace(",", "")) for number in stated) == sorted(actual)
