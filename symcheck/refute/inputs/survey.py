"""What a claim's text suggests to a search: its constants, and what each hypothesis reads."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import permutations

from symcheck.exact.program import is_wide
from symcheck.exact.reals.symbolic import Rational, bits, whole
from symcheck.language import core, walk

MAX_CONSTANTS = 24


def mentions(root: core.Expr) -> set[str]:
    """The names of the variables under `root`, bound there or not."""
    return {node.name for node in walk.nodes(root, walk.is_shared) if isinstance(node, core.Var)}


_TRANSCENDENTAL = ("exp", "log", "pi", "sin", "cos", "asin", "erf")


class Survey:
    """Each part is worked out on first use, as an easy claim needs none of them."""

    def __init__(self, claim: core.Claim) -> None:
        self.claim = claim

    @cached_property
    def _nodes(self) -> list[walk.Node]:
        return list(walk.nodes(self.claim.body, lambda node: isinstance(node, core.Use)))

    @cached_property
    def is_wide(self) -> bool:
        return is_wide(self.claim)

    @cached_property
    def has_quantifier(self) -> bool:
        return any(isinstance(node, core.Quantifier) for node in self._nodes)

    @cached_property
    def operations(self) -> set[str]:
        return {node.op for node in self._nodes if isinstance(node, core.Prim)}

    @cached_property
    def constants(self) -> list[Rational]:
        """The sizes of the numbers in the claim and its definitions, but for 0 and 1."""
        values = (node.value for node in self._nodes if isinstance(node, core.Const))
        found = (whole(abs(Fraction(value))) for value in values)
        usable = [c for c in dict.fromkeys(found) if c not in (0, 1) and bits(c) < 200]
        return usable[:MAX_CONSTANTS]

    @cached_property
    def reads(self) -> dict[str, list[str]]:
        """The claim's variables that each hypothesis depends on."""
        variables = self.claim.variables
        sources = {name: {name} for name in variables}
        reads = {}

        def behind(expr: core.Expr) -> set[str]:
            return set().union(*(sources.get(name, ()) for name in mentions(expr)))

        def visit(node: walk.Node) -> None:
            if isinstance(node, core.Assume):
                used = behind(node.condition)
                reads[node.name] = [name for name in variables if name in used]
            elif isinstance(node, core.Let):
                visit(node.value)
                sources[node.name] = behind(node.value)
            elif isinstance(node, core.Block | core.If):
                for child in walk.children(node):
                    visit(child)

        visit(self.claim.body)
        return reads

    @cached_property
    def size_conditions(self) -> list[tuple[set[str], core.Expr]]:
        """The parts of hypotheses that speak of sizes alone, each with the sizes that it names."""
        sizes = set(self.claim.sizes)
        parts = self._assumed if sizes else []
        return [(names, part) for part in parts if set() < (names := mentions(part)) <= sizes]

    @cached_property
    def definitions(self) -> dict[str, core.Expr]:
        """What hypotheses such as `y == exp(x)` make of real parameters, where no solver can."""
        reals = [p.name for p in self.claim.params if getattr(p.type, "name", "") == "Real"]
        equations = [p.args for p in self._assumed if isinstance(p, core.Prim) and p.op == "eq"]
        found: dict[str, core.Expr] = {}
        for sides in equations if reals else ():
            for side, value in permutations(map(_bare, sides)):
                if isinstance(side, core.Var) and side.name in reals and _is_transcendental(value):
                    found.setdefault(side.name, value)
        return found

    @cached_property
    def _assumed(self) -> list[core.Expr]:
        assumed = [s.condition for s in self.claim.body.steps if isinstance(s, core.Assume)]
        return [part for condition in assumed for part in _conjuncts(condition)]


def _is_transcendental(expr: core.Expr) -> bool:
    return any(isinstance(n, core.Prim) and n.op in _TRANSCENDENTAL for n in walk.nodes(expr))


def _bare(expr: core.Expr) -> core.Expr:
    return _bare(expr.value) if isinstance(expr, core.Shown) else expr


def _conjuncts(condition: core.Expr) -> list[core.Expr]:
    condition = _bare(condition)
    if isinstance(condition, core.Prim) and condition.op == "and":
        return [part for arg in condition.args for part in _conjuncts(arg)]
    return [condition]
