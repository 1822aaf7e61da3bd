"""Reading expressions."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, nature, scalars, types
from symcheck.language.ops.builder import NOTHING, Region, Typed, integer, literal, tuple_of
from symcheck.language.ops.convert import choose, convert
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import BOOL, List, Tuple, Type
from symcheck.language.reader.grammar import (
    access,
    calls,
    definitions,
    operators,
    records,
    statements,
)
from symcheck.language.reader.library import hazards
from symcheck.language.reader.names.meanings import (
    Assignment,
    Builtin,
    Meaning,
    Namespace,
    Size,
    Unusable,
)
from symcheck.language.reader.names.scope import Scope, holds_function
from symcheck.language.reader.syntax import trees

_UNSUPPORTED = {
    ast.DictComp: "a dict comprehension",
    ast.Set: "a set",
    ast.SetComp: "a set",
    ast.JoinedStr: "a string",
    ast.NamedExpr: "`:=`",
    ast.Starred: "`*` here",
    ast.Slice: "a slice here",
}


def meaning(scope: Scope, node: ast.expr, hint: Type | None = None) -> Meaning:
    """What `node` stands for. `hint` is the type that is wanted, which lambdas need to know."""
    frame = scope.frame
    try:
        frame.descend()
        with Region(scope.b) as region:
            result = _read(scope, node, hint)
        if isinstance(result, Typed):
            return region.close(result)
        scope.b.region.steps += region.steps
        return result
    except Misuse as misuse:
        raise scope.error(node, str(misuse)) from None
    finally:
        frame.depth -= 1


def value(scope: Scope, node: ast.expr, hint: Type | None = None) -> Typed:
    """`node` as one expression that need not be evaluated here. It is no generator."""
    result = iterable(scope, node, hint)
    if lists.is_generator(result):
        raise scope.error(node, hazards.GENERATOR)
    return result


def iterable(scope: Scope, node: ast.expr, hint: Type | None = None) -> Typed:
    """A value, or a generator."""
    with Region(scope.b) as region:
        result = meaning(scope, node, hint)
        if isinstance(result, Typed):
            return result
        with scope.blaming(node):
            return region.close(calls.as_value(scope, result, hint, node))


def condition(scope: Scope, node: ast.expr) -> Typed:
    """`node` where only its truth matters."""
    try:
        scope.frame.descend()
        if isinstance(node, ast.BoolOp):
            return _connect(node, [condition(scope, operand) for operand in node.values])
        return scalars.truth(hazards.refuse_pair(value(scope, node)))
    except Misuse as misuse:
        raise scope.error(node, str(misuse)) from None
    finally:
        scope.frame.depth -= 1


def stated(scope: Scope, node: ast.expr) -> Typed:
    """What is asserted or assumed. A list written there would be true whatever its items are."""
    match node:
        case ast.Tuple(elts=[_, ast.Constant(value=str()) | ast.JoinedStr()]):
            advice = 'write `assert condition, "message"` without the brackets'
            raise scope.error(node, f"a pair is always true; {advice}")
    if isinstance(node, ast.List | ast.ListComp | ast.Tuple):
        raise scope.error(node, "this is true whenever it is not empty; put it in `all(...)`")
    return condition(scope, node)


def annotated(scope: Scope, node: ast.expr, type: Type | None) -> Meaning:
    """What is assigned. As in Python, an annotation changes no value and adds no check to a run."""
    if type is None:
        return meaning(scope, node)
    result = value(scope, node, type)
    with Region(scope.b):
        convert(scope.b, result, type)
    return result


def named(scope: Scope, node: ast.expr) -> Meaning | None:
    """What `node` stands for, if it is a name such as `theorem` or `symcheck.theorem`."""
    return meaning(scope, node) if isinstance(node, ast.Name | ast.Attribute) else None


def builtin_name(scope: Scope, node: ast.expr) -> str:
    """The name of the builtin that `node` names, or ""."""
    found = named(scope, node)
    return found.name if isinstance(found, Builtin) else ""


def default(
    scope: Scope, home: Namespace, defaults: Mapping[str, ast.expr], name: str
) -> Meaning | None:
    """The default of a parameter, read at the call but in the names of its own file."""
    return meaning(Scope(scope.frame, home), defaults[name]) if name in defaults else None


@contextmanager
def showing(scope: Scope, shown: bool) -> Iterator[None]:
    before, scope.frame.showing = scope.frame.showing, shown
    try:
        yield
    finally:
        scope.frame.showing = before


def resolved(scope: Scope, found: Meaning) -> Meaning:
    """What a top-level name stands for here."""
    if isinstance(found, Assignment):
        return definitions.constant(found)
    if not isinstance(found, Size):
        return found
    size = scope.size(found.label)
    return Typed(core.Var(found.label), types.NAT) if size is None else integer(size)


def items(scope: Scope, nodes: Sequence[ast.expr], hint: Type | None = None) -> list[Typed]:
    """The items of a written tuple."""
    if isinstance(hint, Tuple) and len(hint.items) == len(nodes):
        return [list_item(scope, node, item) for node, item in zip(nodes, hint.items, strict=True)]
    result: list[Typed] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            result += access.unpacked(scope, node)
        else:
            is_none = isinstance(node, ast.Constant) and node.value is None  # for traced code
            result.append(NOTHING if is_none else list_item(scope, node, None))
    return result


def _read(scope: Scope, node: ast.expr, hint: Type | None) -> Meaning:
    match node:
        case ast.Name():
            return resolved(scope, scope.lookup(node.id))
        case ast.Constant():
            return _constant(scope, node)
        case ast.Call():
            return calls.call(scope, node)
        case ast.BinOp():
            return operators.binary(scope, node)
        case ast.Compare():
            return operators.comparison(scope, node)
        case ast.Subscript():
            return access.subscript(scope, node)
        case ast.Attribute():
            return access.attribute(scope, node)
        case ast.UnaryOp():
            return operators.unary(scope, node)
        case ast.BoolOp():
            operands = [_flag(scope, operand) for operand in node.values]
            either = reduce(nature.either, [operand.nature for operand in operands])
            return _connect(node, operands).being(either)
        case ast.IfExp():
            with showing(scope, False):
                test = condition(scope, node.test).expr
            return choose(
                scope.b, test, value(scope, node.body, hint), value(scope, node.orelse, hint)
            )
        case ast.Tuple():
            return tuple_of(items(scope, node.elts, hint))
        case ast.Dict():
            return records.written_dict(scope, node)
        case ast.List():
            return _list(scope, node, hint.item if isinstance(hint, List) else None)
        case ast.ListComp() | ast.GeneratorExp():
            return _comprehension(scope, node, hint.item if isinstance(hint, List) else None)
        case ast.Lambda():
            return calls.closure(scope, node)
    what = _UNSUPPORTED.get(type(node), "this kind of expression")
    raise Misuse(f"{what} is not part of the spec language")


def _constant(scope: Scope, node: ast.Constant) -> Typed:
    if node.value is None:
        return NOTHING
    if isinstance(node.value, bool):
        return literal(node.value)
    if isinstance(node.value, int | float):
        return literal(scope.source.number(node))
    raise Misuse(f"a value of type `{type(node.value).__name__}` is not part of the spec language")


def _connect(node: ast.BoolOp, operands: list[Typed]) -> Typed:
    return scalars.connect("and" if isinstance(node.op, ast.And) else "or", operands)


def _flag(scope: Scope, node: ast.expr) -> Typed:
    operand = hazards.refuse_pair(value(scope, node))
    if operand.type not in (BOOL, types.NEVER):
        shown = types.show(operand.type)
        advice = "use `&` or `|`" if isinstance(operand.type, types.Tensor) else "compare it"
        raise scope.error(node, f"`and` and `or` take conditions here, not {shown}; {advice}")
    return operand


def list_item(scope: Scope, node: ast.expr, hint: Type | None = None) -> Typed:
    """A value that goes into a list or tuple."""
    item = value(scope, node, hint)
    if item.type == types.NONE or lists.is_iterator(item):
        raise scope.error(node, f"{types.show(item.type)} cannot be put in a list or tuple")
    return item


def _list(scope: Scope, node: ast.List, hint: Type | None) -> Typed:
    b = scope.b
    if not any(isinstance(item, ast.Starred) for item in node.elts):
        return lists.list_of(b, [list_item(scope, item, hint) for item in node.elts])

    def piece(item: ast.expr) -> Typed:
        if isinstance(item, ast.Starred):
            return lists.as_list(b, hazards.as_pair(b, iterable(scope, item.value)))
        return lists.list_of(b, [list_item(scope, item, hint)])

    return lists.concat(b, [piece(item) for item in node.elts])


def _comprehension(outer: Scope, node: ast.ListComp | ast.GeneratorExp, hint: Type | None) -> Typed:
    b, scope = outer.b, outer.child()
    for generator in node.generators:
        for name in trees.targets(generator.target):
            scope.variables[name] = Unusable(f"`{name}` is used before its `for` gives it a value")
    captured = len(scope.frame.captured)
    clauses: list[lists.Clause] = []
    shared = b.shared
    with Region(b) as region:
        with showing(scope, False):
            counts = [_clause(scope, outer, generator, clauses) for generator in node.generators]
        item = region.close(list_item(scope, node.elt, hint))
    b.shared = shared  # its own variables are gone
    if holds_function(item) and any(owner is scope for owner, _ in scope.frame.captured[captured:]):
        raise Misuse(
            "each of these lambdas would see the loop's last value; write `lambda i=i: ...`"
        )
    is_filtered = any(isinstance(clause, core.When) for clause in clauses)
    count = counts[0] if len(counts) == 1 and not is_filtered else None
    type = List(item.type, count, "list" if isinstance(node, ast.ListComp) else "generator")
    expr = core.Comprehension(tuple(clauses), item.expr)
    return Typed(expr, types.checked(type), nature=nature.of_list([item.nature]))


def _clause(
    scope: Scope, outer: Scope, generator: ast.comprehension, clauses: list[lists.Clause]
) -> Poly | None:
    """Adds the clauses of one `for`, and gives the number of items that it goes through."""
    if generator.is_async:
        raise Misuse("`async` is not part of the spec language")
    b, target = scope.b, generator.target
    source = iterable(scope if clauses else outer, generator.iter)
    with scope.blaming(generator.iter):
        hazards.refuse_pair(source)
        loop, item, count = lists.loop(b, source, target.id if isinstance(target, ast.Name) else "")
    clauses += loop
    with Region(b) as unpacking:
        statements.bind(scope, target, item.being(nature.of_items(source)))
    for step in unpacking.steps:
        if not isinstance(step, core.Let):
            step = core.Let(b.fresh(), core.Block((step,), NOTHING.expr))
        clauses.append(step)
    clauses += [core.When(condition(scope, test).expr) for test in generator.ifs]
    return count
