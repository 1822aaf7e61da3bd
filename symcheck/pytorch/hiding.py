"""Gives a claim a parameter for each unknown of its calls, so that nothing later need know of them.

| Role | One parameter for each | Whose leading arguments are |
| --- | --- | --- |
| state, kept, built | declaration | the sizes in the declaration's keywords |
| seeded | claim | none |
| draw | place of a call, through each definition on the way | the indices of the loops around it |
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple, Protocol

from symcheck.language import core, walk
from symcheck.language.core import Expr, Traced, Var

from .unknowns import Unknown

Steps = tuple[str, ...] | None  # the indices of the loops around; None where no index tells

_REPEATED = "a call that draws random numbers is inside a function value or a quantifier"


class Modelled(Protocol):
    @property
    def definition(self) -> core.Definition: ...
    @property
    def unknowns(self) -> tuple[Unknown, ...]: ...


Modelling = Callable[[Traced], Modelled]


class Input(NamedTuple):
    param: core.Param
    call: Traced  # one of those that read it
    unknown: Unknown
    leading: int  # how many arguments come before the unknown's own


def with_unknowns(claim: core.Claim, modelling: Modelling) -> tuple[core.Claim, list[Input]]:
    """The claim with models for its calls, and the parameters that it has gained."""
    hiding = _Hiding(modelling, set(claim.variables))
    for node in walk.nodes(claim):
        if isinstance(node, Traced) or any(id(each) in hiding.open for each in walk.children(node)):
            hiding.open.add(id(node))
    body = hiding.visit(claim.body, ())
    inputs = list(hiding.inputs.values())
    return replace(claim, params=(*claim.params, *(i.param for i in inputs)), body=body), inputs


def building_sizes(call: Traced) -> list[str]:
    """The sizes in the declaration's keywords, in one order for all its calls."""
    found: set[str] = set()
    values = [value for _, value in call.keywords]
    for value in values:
        if isinstance(value, core.Formula):
            found.update(value.sizes)
        elif isinstance(value, list | tuple | dict):
            values += value.values() if isinstance(value, dict) else value
    return sorted(found)


@dataclass
class _Hiding:
    modelling: Modelling
    taken: set[str]
    open: set[int] = field(default_factory=set)  # the nodes that hold a traced call
    inputs: dict[Hashable, Input] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)  # each reading of one of them
    serial: count[int] = field(default_factory=count)
    reusable: dict[core.Definition, tuple[core.Definition, list[str]]] = field(default_factory=dict)
    draws: int = 0

    def fresh(self, stem: str) -> str:
        return f"{stem}#h{next(self.serial)}"

    def visit(self, node: walk.Node, steps: Steps) -> walk.Node:
        if id(node) not in self.open:
            return node
        match node:
            case Traced():
                return self._traced(node, steps)
            case core.Call():
                return self._call(node, steps)
            case core.Use():
                return self._use(node, steps)
            case core.Comprehension():
                return self._comprehension(node, steps)
        inner: dict[str, Steps] = {}
        if isinstance(node, core.Build | core.Scan):
            indices = node.indices if isinstance(node, core.Build) else (node.index,)
            inner = dict.fromkeys(("entry", "step"), _within(steps, *indices))
        elif isinstance(node, core.Lambda | core.Quantifier):
            inner = {"body": None}
        updates = {}
        for name, value in vars(node).items():
            if type(value) is tuple:
                updates[name] = tuple(self.visit(item, steps) for item in value)
            elif isinstance(value, core.Node):
                updates[name] = self.visit(value, inner.get(name, steps))
        return replace(node, **updates)

    def _comprehension(self, node: core.Comprehension, steps: Steps) -> Expr:
        visited, indices = [], []
        for clause in node.clauses:
            visited.append(self.visit(clause, steps))
            if isinstance(clause, core.For):
                is_range = isinstance(clause.source, core.Range)
                indices.append(clause.name if is_range else self.fresh("step"))
                steps = _within(steps, indices[-1])
        item = self.visit(node.item, steps)
        clauses: list[core.For | core.When | core.Let] = []
        named = {n.name for part in (*visited, item) for n in _own_nodes(part) if type(n) is Var}
        for clause in visited:
            index = indices.pop(0) if isinstance(clause, core.For) else ""
            if index in named and index != clause.name:  # two equal items draw apart too
                item_at = core.At(clause.source, (Var(index),), safe=True)
                clauses.append(core.For(index, core.Range(core.Size(clause.source))))
                clause = core.Let(clause.name, item_at)
            clauses.append(clause)
        return core.Comprehension(tuple(clauses), item)

    def _call(self, node: core.Call, steps: Steps) -> Expr:
        """A definition is closed, so it takes the unknowns and the indices that it needs."""
        args, old = tuple(self.visit(arg, steps) for arg in node.args), node.definition
        if id(old) not in self.open:
            return replace(node, args=args)
        passed: list[str] = []
        if old in self.reusable:
            new, names = self.reusable[old]
        else:
            is_constant = not old.params and old.place and not old.place.text.startswith("def ")
            outer = () if is_constant else steps  # a constant is computed once
            inner = outer and tuple(self.fresh("step") for _ in outer)
            mark, draws = len(self.used), self.draws
            body = self.visit(old.body, inner)
            names = list(dict.fromkeys(self.used[mark:]))
            indices = inner or () if self.draws > draws else ()
            passed = list(outer or ()) if indices else []
            new = replace(old, params=(*old.params, *names, *indices), body=body)
            if self.draws == draws or is_constant:
                self.reusable[old] = new, names
        self.used += names
        return core.Call(new, (*args, *map(Var, (*names, *passed))), node.place)

    def _use(self, step: core.Use, steps: Steps) -> core.Use:
        """The theorem holds for all its unknowns, so also for this claim's."""
        theorem, inputs = with_unknowns(step.theorem, self.modelling)
        args = self.visit(step.args, steps)
        if inputs:
            name, total = self.fresh("hint"), len(step.theorem.variables)
            own = (core.Field(Var(name), position) for position in range(total))
            more = [self._input(each.call, each.unknown, each.leading) for each in inputs]
            args = core.Block((core.Let(name, args),), core.TupleOf((*own, *more)))
        return core.Use(theorem, args, step.place)

    def _traced(self, call: Traced, steps: Steps) -> Expr:
        model = self.modelling(call)
        args = [self.visit(arg, steps) for arg in call.args]
        sizes = dict(zip(call.sizes, args))
        guards = []
        for unknown in model.unknowns:
            leading = [sizes[name] for name in building_sizes(call)]
            if unknown.role in ("draw", "seeded"):
                leading = list(map(Var, steps or ())) if unknown.role == "draw" else []
                self.draws += unknown.role == "draw"
            if unknown.role == "draw" and steps is None:
                guards = [core.Modelled(core.Const(False), _REPEATED, call.place)]
            source = self._input(call, unknown, len(leading))
            own = tuple(self.fresh("at") for _ in unknown.params)
            passed = (*leading, *map(Var, own))
            args.append(core.Lambda(own, core.Apply(source, passed) if passed else source))
        result = core.Call(model.definition, tuple(args))
        return core.Block(tuple(guards), result) if guards else result

    def _input(self, call: Traced, unknown: Unknown, leading: int) -> Var:
        owner = {"seeded": None, "draw": len(self.inputs)}.get(unknown.role, call.place)
        key = owner, unknown.name
        if key not in self.inputs:
            kinds = (*["Nat"] * leading, *unknown.params, unknown.kind)
            *params, result = (core.ScalarType(kind) for kind in kinds)  # type: ignore[arg-type]
            kind = core.FunctionType(tuple(params), result) if params else result
            label = f"{unknown.role}{unknown.number}" if unknown.is_drawn else unknown.label
            stem = f"{call.name}.{label}"
            name = next(stem + "'" * k for k in count() if stem + "'" * k not in self.taken)
            self.taken.add(name)
            self.inputs[key] = Input(core.Param(name, kind), call, unknown, leading)
        self.used.append(self.inputs[key].param.name)
        return Var(self.used[-1])


def _within(steps: Steps, *indices: str) -> Steps:
    return None if steps is None else (*steps, *indices)


def _own_nodes(root: walk.Node) -> list[walk.Node]:
    return list(walk.nodes(root, skip=walk.is_shared))
