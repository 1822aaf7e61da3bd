"""Every rule gives only true facts, whatever it is handed."""

import ast
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import symcheck
from symcheck.kernel import facts, normal, ranges
from symcheck.terms import Function, Sort, Symbol, every
from symcheck.terms import build as b
from symcheck.terms.binders import counterinstance, make
from symcheck.terms.term import subterms
from tests.soundness import rule_checks, term_checks, trials
from tests.soundness.term_checks import solved

PACKAGE = Path(symcheck.__file__).parent


@pytest.mark.parametrize("name", facts.RULES)
def test_random_instances_are_true(name):
    assert trials.passes(rule_checks.rule(name))


@pytest.mark.parametrize("oracle", ["alone", "with_the_search", "with_a_hostile_oracle"])
def test_a_normal_form_equals_its_term(oracle):
    assert trials.passes(getattr(term_checks, f"normal_form_{oracle}"))


def test_the_root_of_a_hidden_zero_is_zero():
    x = b.variable("x", Sort.REAL)
    low, high = (b.add(b.mul(x, x), b.const(k)) for k in (1, 2))
    zero = b.sub(b.sub(b.inv(low), b.inv(high)), b.inv(b.mul(low, high)))
    assert normal.normalise(b.sqrt(zero), 0, lambda *_: None)[0] is b.ZERO


def test_the_solver_passes_on_what_its_premises_assume():
    x = b.variable("x", Sort.REAL)
    premise, goal = b.lt(b.ONE, x), b.lt(b.ZERO, x)
    assert solved(goal, [facts.assume(premise)]).assumptions == {premise}
    assert solved(premise, [facts.assume(goal)]) is None


@pytest.mark.parametrize("exponent", [Fraction(1, 2), -1, 10**12])
def test_a_product_has_only_small_natural_exponents(exponent):
    with pytest.raises(TypeError):
        make("mul", (exponent,), [b.variable("x", Sort.REAL)])


@pytest.mark.parametrize("param", [Sort.BOOL, Sort.NAT])
def test_a_function_takes_every_integer(param):
    """Otherwise `k -> k` would count as a function whose value at -1 is not negative."""
    with pytest.raises(TypeError):
        b.app(Symbol("f", Sort.NAT, (param,)), [b.const(-1)])


def test_two_false_quantifiers_do_not_share_a_witness():
    """At either quantifier, `collapsing` simplifies to that quantifier."""
    k, p = b.variable("k", Sort.INT), b.variable("p", Sort.BOOL)
    values = [b.const(1), b.const(2)]
    avoided = [every(k.data, b.not_(b.equal(k, value))) for value in values]
    neither = b.and_(p, *map(b.not_, avoided), b.lt(b.ZERO, k))
    collapsing = every(k.data, b.and_(p, b.not_(neither)))
    witnesses = [t for t in subterms([counterinstance(collapsing)]) if t.op == "choice"]
    with suppress(TypeError):
        witnesses.append(make("choice", collapsing.data, [collapsing]))
    known = [ranges.leibniz(Function((p,), witness), *avoided) for witness in witnesses]
    for quantified, value in zip(avoided, values):
        known += [ranges.every_or_witness(quantified)]
        known += [ranges.every_at(quantified, Function((), value))]
    assert witnesses
    assert solved(b.FALSE, known) is None


def test_a_fact_cannot_be_constructed_or_copied_with_changes():
    with pytest.raises(TypeError):
        facts.Fact(b.FALSE, frozenset(), "truth", ())
    with pytest.raises(TypeError):
        replace(facts.truth(), formula=b.FALSE)


def test_no_rule_can_be_added_from_outside():
    with pytest.raises(TypeError):
        facts.axiom(lambda: b.FALSE)


def _outside_the_kernel():
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in ("kernel", "specs"):
            tree = ast.parse(path.read_bytes())
            imports = [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]
            if path.is_relative_to(PACKAGE / "prove") or "kernel" in "".join(
                map(ast.unparse, imports)
            ):
                yield from ((path.name, node) for node in ast.walk(tree))


def _forges(node):
    match node:
        case ast.Call(ast.Name(name)):
            return name in ("Fact", "setattr")
        case ast.Call(ast.Attribute(attr=name)):
            return name in ("Fact", "_sealed", "rule", "axiom", "__new__", "__setattr__")
        case ast.alias(name, alias):
            return name in ("rule", "axiom", "_sealed") or (name == "Fact" and alias is not None)
        case ast.ClassDef(bases=bases):
            return any(ast.unparse(base).endswith(("Fact", "Theorem")) for base in bases)
        case ast.keyword(arg=name):
            return name in ("assumptions", "formula")
        case ast.Attribute(owner, name, ast.Store()) if ast.unparse(owner) != "self":
            return name in ("assumptions", "formula", "lowered")
        case ast.Subscript(value=table, ctx=ast.Store()):
            return ast.unparse(table).endswith("RULES")
    return False


def test_only_the_kernel_makes_facts_and_rules():
    """A `Theorem` may be made anywhere, since making one checks it."""
    nodes = list(_outside_the_kernel())
    assert nodes
    assert not [f"{name}:{node.lineno}" for name, node in nodes if _forges(node)]
