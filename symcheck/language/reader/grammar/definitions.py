"""Top-level functions and constants, each read once into a definition that its calls share."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.ops import sizes, types
from symcheck.language.ops.builder import Region, Typed
from symcheck.language.ops.convert import convert
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.nature import NEW, OUTSIDE, PLAIN, Nature
from symcheck.language.ops.types import Function, List, Type
from symcheck.language.reader.grammar import (
    calls,
    expressions,
    records,
    statements,
    traced_defs,
    type_syntax,
)
from symcheck.language.reader.names.meanings import (
    Assignment,
    ClaimDef,
    Def,
    Meaning,
    Namespace,
    Template,
)
from symcheck.language.reader.names.scope import Frame, Scope, in_new_frame
from symcheck.language.reader.syntax import signatures

_PLAIN = PLAIN.outline()


class Compiled(NamedTuple):
    definition: core.Definition
    result: Type
    quantifies: bool  # over a type variable, so that each call needs a copy of its own
    nature: Nature  # of its result, which holds `OUTSIDE` if it may share an argument
    is_limited: bool  # whether some of its runs are not modelled


def signature(function: Def) -> Signature:
    def read() -> Signature:
        scope = Scope.opened(function.home)
        receiver = None
        if function.owner is not None and function.decorator != "staticmethod":
            receiver, variables, names = records.template(function.owner)
            scope.types = {variable: variable for variable in variables}
            scope.sizes = {name: sizes.size(name) for name in names}
        scope.is_traced = function.decorator == "traced"
        return type_syntax.signature(scope, function.node, receiver)

    return function.once("signature", read)


def check(function: Def) -> None:
    """Raises what is wrong with a function, whether or not anything calls it."""
    if function.decorator == "traced":
        defaults = traced_defs.read(function).written
    else:
        compiled(function)
        defaults = signatures.defaults(function.node)
    check_defaults(function.home, signature(function), defaults)


def check_defaults(home: Namespace, declared: Signature, defaults: dict[str, ast.expr]) -> None:
    for name, node in defaults.items():
        scope = Scope(Frame(), home)
        type = declared.params[name]
        if types.holds(type, types.Abstract):
            expressions.meaning(scope, node)
            continue
        type = types.substitute(type, {}, {})
        with scope.blaming(node):
            convert(scope.b, expressions.value(scope, node, type), type, f"the default of `{name}`")


def arranged(
    scope: Scope, function: Def | ClaimDef, args: Sequence[Meaning], keywords: calls.Keywords
) -> list[Meaning]:
    """One argument for each parameter of a top-level function."""
    default = partial(expressions.default, scope, function.home, signatures.defaults(function.node))
    layout = signatures.layout(function.node)
    return signatures.arrange(function.name, layout, args, keywords, default)


def call(
    scope: Scope, node: ast.expr, function: Def, args: Sequence[Meaning], keywords: calls.Keywords
) -> Typed:
    declared, shared = signature(function), compiled(function)
    given = arranged(scope, function, args, keywords)
    instance = calls.instance_for(scope, node, declared, given, exact=shared.quantifies)
    unknown = tuple(name for name, size in instance.sizes.items() if size is None)
    if unknown:
        try:
            shared = compiled(function, unknown)
        except SpecError:
            needed = f"`{function.name}` needs the size `{unknown[0]}`"
            raise Misuse(f"{needed}, which these arguments do not fix") from None
    if shared.quantifies or any(types.holds(type, Function) for type in instance.types.values()):
        inner = Scope(scope.frame, function.home)
        return calls.leaving(scope, calls.write_out(inner, function.node, declared, instance))
    natures = tuple(_passed(arg) for arg in instance.args)
    if any(each != _PLAIN for each in natures):
        actual = compiled(function, unknown, natures)
        scope.b.is_limited |= actual.is_limited
        shared = actual if actual.is_limited else shared._replace(nature=actual.nature)
    leading = [s.expr() for name, s in instance.sizes.items() if s and name not in declared.params]
    passed = (*leading, *[arg.expr for arg in instance.args])
    expr = core.Call(shared.definition, passed, scope.at(node).place)
    made = shared.nature
    if made.held:
        made = made._replace(held=made.held.union(*[arg.nature.held for arg in instance.args]))
    return calls.leaving(scope, Typed(expr, types.checked(instance.of(shared.result)), nature=made))


def _passed(arg: Typed) -> Nature:
    """What the body has to know of an argument, such as that a `Real` tensor may be a mask."""

    def plainest(found: Nature) -> Nature:
        fields = found.fields and tuple(map(plainest, found.fields))
        is_plain = all(field == _PLAIN for field in fields or ())
        return found._replace(surely=False, fields=None if is_plain else fields)

    found = plainest(arg.nature.outline())
    if not types.holds(arg.type, Function):
        found = found._replace(fresh=True)
    return found._replace(tensor=False) if isinstance(arg.type, types.Tensor) else found


def compiled(
    function: Def, unknown: tuple[str, ...] = (), natures: tuple[Nature, ...] = ()
) -> Compiled:
    """The definition for calls that do not fix the sizes `unknown`: `Fin` of one is a Nat.

    Without `natures`, the arguments are just what their types say."""
    read = partial(_compile, function, unknown, natures)
    return function.once((unknown, natures), lambda: in_new_frame(read))


def constant(assignment: Assignment) -> Meaning:
    return assignment.once("value", lambda: _constant(assignment))


def _compile(
    function: Def, unknown: tuple[str, ...], natures: tuple[Nature, ...], frame: Frame
) -> Compiled:
    declared, node = signature(function), function.node
    scope = Scope(frame, function.home)
    b = scope.b
    statements.declare_locals(scope, node)
    for name in declared.sizes:
        if name in declared.params and name not in declared.shaping():
            scope.sizes[name] = b.variable(name, declared.params[name]).size
        else:
            scope.sizes[name] = None if name in unknown else sizes.size(name)
    for (name, type), given in zip_longest(declared.params.items(), natures):
        size = scope.sizes.get(name)
        type = types.NAT if size and size.natural() else types.substitute(type, scope.sizes, {})
        scope.variables[name] = b.variable(name, type, size).being((given or _PLAIN).item(OUTSIDE))
    scope.types = {variable: variable for variable in declared.variables}
    with Region(b) as region:
        wanted = declared.result and types.substitute(declared.result, scope.sizes, {})
        body = statements.function_body(scope, node, wanted)
        result = declared.result
        if result is None or types.blanks(result):
            result = types.rebuild(body.type, lambda size: size if size.rigid else None, {})
            body = convert(b, body, result)
    statements.check_reached(scope, node)
    leading = [name for name in declared.sizes if name not in (*unknown, *declared.params)]
    place = function.home.source.whole(node)
    shown = types.lower(result, {})
    params = (*leading, *declared.params)
    definition = core.Definition(function.name, params, region.close(body).expr, place, shown)
    own = NEW if body.nature.own == NEW else None
    made = body.nature.outline()._replace(own=own, held=body.nature.held & OUTSIDE)
    return Compiled(definition, result, frame.quantifies, made, b.is_limited)


def _constant(assignment: Assignment) -> Meaning:
    scope, node = Scope.opened(assignment.home), assignment.value
    declared = _annotation(scope, assignment)
    with Region(scope.b) as region:
        meaning = expressions.annotated(scope, node, declared)
    if isinstance(meaning, Template):
        return (
            meaning
            if isinstance(node, ast.Name | ast.Attribute)
            else type_syntax.generalised(scope, meaning.type)
        )
    if scope.sizes:
        raise scope.error(node, f"a constant cannot depend on the size `{next(iter(scope.sizes))}`")
    scope.is_open = False
    if not isinstance(meaning, Typed):
        if region.steps or scope.b.serial:
            raise scope.error(node, "a function made by a computation must be written as a `def`")
        return meaning
    value = region.close(meaning).being(meaning.nature.outline())
    if isinstance(value.type, List) and value.type.kind in ("iterator", "generator"):
        raise scope.error(
            node, f"this {value.type.kind} would run out; make a list with `list(...)`"
        )
    if scope.frame.quantifies:
        raise scope.error(node, "a constant cannot range over a type variable")
    if _is_written_out(value):
        return value
    shown = types.lower(value.type, {})
    place = scope.source.place(assignment.node)
    definition = core.Definition(assignment.name, (), value.expr, place, shown)
    return Typed(core.Call(definition, (), place), value.type, value.size, nature=value.nature)


def _annotation(scope: Scope, assignment: Assignment) -> Type | None:
    if not isinstance(assignment.node, ast.AnnAssign):
        return None
    node = assignment.node.annotation
    if expressions.builtin_name(scope, node) in ("Final", "TypeAlias", "float"):
        return None
    return type_syntax.declared(scope, node)


def _is_written_out(value: Typed) -> bool:
    """Whether it is a number, or a short list or tuple of numbers."""
    parts = [value] if value.parts is None else value.parts
    return len(parts) <= 16 and all(isinstance(part.expr, core.Const) for part in parts)
