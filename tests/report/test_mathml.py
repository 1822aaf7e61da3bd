import ast
from xml.etree import ElementTree

import pytest

from symcheck.report.page import mathml, statement
from tests.support.cli import REPOSITORY


def symbols(markup):
    return "".join(ElementTree.fromstring(f"<math>{markup}</math>").itertext())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a - (b - c)", "a−(b−c)"),
        ("(a - b) - c", "a−b−c"),
        ("(a + b) * -c", "(a+b)⋅(−c)"),
        ("(-a) ** 2", "(−a)2"),
        ("(a < b) == (not c)", "(a<b)=(¬c)"),
        ("a and (b or c)", "a∧(b∨c)"),
        ("implies(implies(a, b), c)", "(a⇒b)⇒c"),
        ("monus(gamma, v + 1)", "γ∸(v+1)"),
        ("sum(x + 1 for x in xs) * 2", "(∑x∈xs(x+1))⋅2"),
        ("sum(i for i in range(n) if i != k)", "∑i<n,i≠ki"),
        ("all(x > 0 for x in xs) and p", "(∀x∈xs:x>0)∧p"),
        ("exists(Fin[n], lambda i: m[i])", "∃i∈[n]:mi"),
        ("z.var(dim=0)", "z.var(dim=0)"),
        ("'<b>'", "'<b>'"),
    ],
)
def test_brackets_keep_the_meaning(source, expected):
    assert symbols(mathml.expression(ast.parse(source, mode="eval").body)) == expected


def test_a_claim_reads_as_a_statement():
    source = "def f(z: Tensor[Real, n, d], n: int):\n    assume(h=0 < d)\n    assert g(z) >= 0"
    lines = statement.of_claim(source, ["n", "d"])
    assert [(line.word, *map(symbols, line.formulas), line.hypothesis) for line in lines] == [
        ("for all", "n,d∈ℕ", "z∈ℝn×d", ""),
        ("if", "0", "<d", "h"),
        ("then", "g(z)", "≥0", ""),
    ]


def test_a_definition_by_cases_is_one_line():
    [line] = statement.of_definition("def f(x):\n    if x < 0:\n        return -x\n    return x")
    assert list(map(symbols, line.formulas)) == ["f(x)=", "{−xif\xa0x<0xotherwise"]


def test_the_whole_corpus_is_well_formed_mathml():
    for path in (REPOSITORY / "tests/corpus").glob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef):
                lines = statement.of_claim(ast.unparse(node), [])
                assert lines
                assert all(symbols(formula) for line in lines for formula in line.formulas)
