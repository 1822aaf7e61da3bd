"""The core language as Python source, which runs on floats with the help of `runtime`."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from symcheck.language import core

from ..declarations.preparation import prepared
from ..hiding import building_sizes
from ..kernels import in_floats
from ..standalone import calling, failures, group, isolation, parts, runtime
from ..target import Target

Names = Mapping[str, str]

_INFIX = {"add": "+", "mul": "*", "sub": "-", "div": "/", "floordiv": "//", "mod": "%"}
_INFIX |= {"and": "and", "or": "or"}
_STRICT = {"lt": "<", "le": "<=", "eq": "=="}
_FUNCTIONS = {"lt": "less", "le": "at_most", "eq": "equal", "pow": "power", "prod": "math.prod"}
_FUNCTIONS |= {name: f"math.{name}" for name in ("sqrt", "exp", "log", "floor")}
_FUNCTIONS |= {name: f"math.{name}" for name in ("sin", "cos", "asin", "erf")}
_RESERVED = {
    *vars(runtime),
    *vars(calling),
    *vars(parts),
    *vars(failures),
    *vars(group),
    *vars(isolation),
    *keyword.kwlist,
    "sys",
    "Path",
    "range",
    "list",
    "float",
}
_RESERVED |= {
    "plan",
    "around",
    "globals",
    "SIDES",
    "leaves",
    "result",
    "_",
    "sum",
    "min",
    "max",
    "abs",
    "all",
    "any",
    "pytest",
    "unmodelled",
    "opaque",
}


class NotRunnable(Exception):
    """A quantifier over infinitely many values, or a part of a trace that is not modelled."""


def unmodelled() -> bool:
    raise NotRunnable


class Writer:
    """Collects function definitions. Every variable gets a name of its own."""

    def __init__(self, tolerant: bool, notes_sides: bool = False) -> None:
        self.notes_sides = notes_sides  # of comparisons, in `SIDES`
        self.holders: dict[core.Place, str] = {}  # the name of each declaration's target
        self.operators = _INFIX if tolerant else _INFIX | _STRICT
        self.functions: list[str] = []
        self.targets: dict[str, Target] = {}  # by the name that the source expects
        self.opaque: list[tuple[str, tuple[object, ...]]] = []  # only models have them
        self._taken = set(_RESERVED)
        self._defined: dict[object, str] = {}

    def fresh(self, wanted: str) -> str:
        stem = re.sub(r"\W|^(?=\d)|^$", "_", wanted, flags=re.ASCII)
        name, number = stem, 1
        while name in self._taken:
            name, number = f"{stem}_{number}", number + 1
        self._taken.add(name)
        return name

    def bound(self, scope: Names, names: Iterable[str]) -> tuple[Names, str]:
        fresh = [(name, self.fresh(name)) for name in names]
        return {**scope, **dict(fresh)}, ", ".join(new for _, new in fresh)

    def function(self, name: str, params: Iterable[str], body: core.Expr) -> str:
        name = self.fresh(name)
        scope, header = self.bound({}, params)
        lines = [f"def {name}({header}):"]
        while isinstance(body, core.Block):
            for step in body.steps:
                if isinstance(step, core.Let):
                    value = self.expr(step.value, scope)
                    scope, target = self.bound(scope, [step.name])
                    lines.append(f"    {target} = {value}")
                elif test := self.test(step, scope):
                    lines.append(f"    {test}")
            body = body.result
        self.functions.append("\n".join([*lines, f"    return {self.expr(body, scope)}"]))
        return name

    def run(self, expression: str, targets: Mapping[str, Any]) -> Any:
        """Runs the definitions, then an expression. A spec's own text is only in literals there."""
        namespace = vars(parts) | vars(failures) | vars(calling) | vars(runtime)
        namespace |= {"unmodelled": unmodelled, **targets}
        namespace["opaque"] = lambda number, *args: in_floats(*self.opaque[number], *args)
        exec("\n".join(self.functions), namespace)
        return eval(expression, namespace)

    def test(self, step: core.Step, scope: Names) -> str | None:
        match step:
            case core.Require(condition, reason):
                return f"require({self.expr(condition, scope)}, {reason!r})"
            case core.Assert(condition, place):
                return f"require({self.expr(condition, scope)}, {place.text!r})"
            case core.Modelled(condition):
                return f"({self.expr(condition, scope)} or unmodelled())"
            case core.Assume(name, condition):
                try:
                    return f"assume({self.expr(condition, scope)}, {name!r})"
                except NotRunnable:
                    return None  # the exact evaluator has seen it hold
        return None

    def clauses(self, clauses: Iterable[Any], scope: Names) -> tuple[Names, str]:
        parts = []
        for clause in clauses:
            if isinstance(clause, core.For):
                source = self.expr(clause.source, scope)
                scope, name = self.bound(scope, [clause.name])
                parts.append(f"for {name} in {source}")
            elif isinstance(clause, core.Let):
                value = self.expr(clause.value, scope)
                scope, name = self.bound(scope, [clause.name])
                parts.append(f"for {name} in [{value}]")
            elif isinstance(clause, core.When):
                parts.append(f"if {self.expr(clause.condition, scope)}")
            elif test := self.test(clause, scope):
                parts.append(f"for _ in [{test}]")
        return scope, " ".join(parts)

    def generator(self, clauses: Iterable[Any], item: core.Expr, scope: Names) -> str:
        scope, text = self.clauses(clauses, scope)
        return f"{self.expr(item, scope)} {text}"

    def listed(self, items: Iterable[core.Expr], scope: Names) -> str:
        return ", ".join(self.expr(item, scope) for item in items)

    def expr(self, node: core.Expr, scope: Names) -> str:
        match node:
            case core.Const(value):
                text = repr(value) if not isinstance(value, Fraction) else _fraction(value)
                return f"({text})" if "-" in text or "/" in text else text
            case core.Var(name):
                return scope[name]
            case core.Prim(op, args):
                return self._primitive(op, [self.expr(arg, scope) for arg in args])
            case core.If(condition, then, otherwise):
                parts = (self.expr(part, scope) for part in (then, condition, otherwise))
                return "({} if {} else {})".format(*parts)
            case core.Block(steps, result):
                scope, text = self.clauses(steps, scope)
                return f"[{self.expr(result, scope)} {text}][0]"
            case core.Shown(value, _, "left" | "right" as role) if self.notes_sides:
                return f"(SIDES.update({role}={self.expr(value, scope)}) or SIDES[{role!r}])"
            case core.Shown(value):
                return self.expr(value, scope)
            case core.TupleOf(items):
                return f"({self.listed(items, scope)},)" if items else "()"
            case core.Field(source, index):
                return f"{self.expr(source, scope)}[{index}]"
            case core.ListOf(items):
                return f"[{self.listed(items, scope)}]"
            case core.Range(count):
                return f"list(range({self.expr(count, scope)}))"
            case core.Concat(parts):
                return "[" + ", ".join(f"*{self.expr(part, scope)}" for part in parts) + "]"
            case core.Comprehension(clauses, item):
                return f"[{self.generator(clauses, item, scope)}]"
            case core.Reduce(op, over):
                return f"{_FUNCTIONS.get(op, op)}({self.generator(over.clauses, over.item, scope)})"
            case core.Build(shape, indices, entry):
                function = self.expr(core.Lambda(indices, entry), scope)
                return f"build([{self.listed(shape, scope)}], {function})"
            case core.Scan(count, index, state, start, step):
                pieces = (count, start, core.Lambda((index, state), step))
                return f"states_of({self.listed(pieces, scope)})"
            case core.Size(source, axis):
                return f"size({self.expr(source, scope)}, {axis})"
            case core.At(source, indices):
                return f"at({self.listed((source, *indices), scope)})"
            case core.Lambda(params, body):
                inner, header = self.bound(scope, params)
                return f"(lambda {header}: {self.expr(body, inner)})"
            case core.Apply(callee, args):
                return f"{self.expr(callee, scope)}({self.listed(args, scope)})"
            case core.Call(definition, args):
                if definition not in self._defined:
                    name = self.function(definition.name, definition.params, definition.body)
                    self._defined[definition] = name
                return f"{self._defined[definition]}({self.listed(args, scope)})"
            case core.Opaque(_, kernel, options, args, _, shape):
                self.opaque.append((kernel, options))
                sizes, operands = self.listed(shape, scope), self.listed(args, scope)
                return f"opaque({len(self.opaque) - 1}, [{sizes}], {operands})"
            case core.Quantifier():
                return self._quantifier(node, scope)
            case core.Traced():
                return f"{self._traced(node)}({self.listed(node.args, scope)})"

    def _primitive(self, op: str, args: list[str]) -> str:
        if op in ("and", "or") and not args:
            return repr(op == "and")
        if op == "pi":
            return "math.pi"
        if op in self.operators:
            return "(" + f" {self.operators[op]} ".join(args) + ")"
        if op in ("neg", "not"):
            return f"({'-' if op == 'neg' else 'not '}{args[0]})"
        if op in ("min", "max"):
            return f"{op}([{', '.join(args)}])"
        return f"{_FUNCTIONS.get(op, op)}({', '.join(args)})"

    def _quantifier(self, node: core.Quantifier, scope: Names) -> str:
        match node.type:
            case core.FinType(size):
                values: core.Expr = core.Range(size)
            case core.ScalarType(name="bool"):
                values = core.ListOf((core.Const(False), core.Const(True)))
            case _:
                raise NotRunnable
        items = self.generator([core.For(node.name, values)], node.body, scope)
        return f"{'any' if node.kind == 'exists' else 'all'}({items})"

    def _traced(self, call: core.Traced) -> str:
        signature, target = prepared(call)
        key = call.place, repr(signature)
        if key not in self._defined:
            readings = (f"{each.kind}_of_" for each in reversed(call.wrappers.readings))
            name = self.fresh("".join(readings) + call.name)
            if call.place not in self.holders:
                self.holders[call.place] = self.fresh(f"real_{call.name}")
            holder = self.holders[call.place]
            self.targets[holder] = target
            sizes, first = self.bound({}, call.sizes)
            scope, second = self.bound({}, (leaf.name for leaf in signature.leaves))
            leaves = ", ".join(f"{leaf!r}: tensor_of({scope[leaf]})" for leaf in scope)
            extents = ", ".join(f"{size!r}: {sizes[size]}" for size in sizes)
            built_at = "".join(f" {sizes[size]}," for size in building_sizes(call))
            state = "None" if call.wrappers.initial else f"STATES.get(({holder!r},{built_at}))"
            seed = 'SEEDS.get("seeded", 0)' if call.wrappers.seeded else None
            self.functions.append(
                f"def {name}({', '.join(filter(None, (first, second)))}):\n"
                f"    plan = {_plan_text(signature.plan)}\n"
                f"    leaves = {{{leaves}}}\n"
                f"    around = {state}, (SEEDS.get({holder!r}, 0), {seed})\n"
                f"    result = invoke({holder}, plan, {{{extents}}}, leaves, *around)\n"
                f"    return checked(result, {self.shape(signature.result, sizes)})"
            )
            self._defined[key] = name
        if asks := call.wrappers.asks:
            return f"(lambda *args: answer({asks!r}, lambda: {self._defined[key]}(*args)))"
        return self._defined[key]

    def shape(self, kind: core.Type, sizes: Names) -> str:
        if isinstance(kind, core.ListType):
            return f'{{"each": {self.shape(kind.item, sizes)}}}'
        if isinstance(kind, core.TupleType):
            return "(" + "".join(f"{self.shape(item, sizes)}, " for item in kind.items) + ")"
        return f"[{self.listed(kind.shape if isinstance(kind, core.TensorType) else (), sizes)}]"


def _fraction(value: Fraction) -> str:
    return f"{value.numerator} / {value.denominator}" if value.denominator > 1 else str(value)


def _plan_text(plan: calling.Plan) -> str:
    stated = {k: v for k, v in plan._asdict().items() if v != plan._field_defaults[k]}
    return "Plan(\n" + "".join(f"        {k}={v!r},\n" for k, v in stated.items()) + "    )"
