"""Reading the statements of a function or claim."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import lists, nature, scalars, sizes, types
from symcheck.language.ops.builder import NOTHING, Region, Typed, field, literal, shape, tuple_of
from symcheck.language.ops.convert import choose, convert
from symcheck.language.ops.inference import filled
from symcheck.language.ops.types import List, Tensor, Tuple, Type
from symcheck.language.reader.grammar import calls, changes, claims, expressions, loops, type_syntax
from symcheck.language.reader.library import hazards
from symcheck.language.reader.names.meanings import (
    Builtin,
    ClaimDef,
    Leftover,
    Meaning,
    Method,
    Postponed,
    Unusable,
)
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import jumps, trees

Leave = Callable[[ast.Return | None], Typed]  # the result at a `return`, or at the end

_UNSUPPORTED = {
    ast.While: "`while` is not part of the spec language; use `for` over a range, with `break`",
    ast.Raise: "`raise` is not part of the spec language; use `assert`",
    ast.Import: "imports go at the top of the file",
    ast.ImportFrom: "imports go at the top of the file",
    ast.ClassDef: "records go at the top of the file",
}


def unassigned(name: str) -> Unusable:
    return Unusable(f"`{name}` is used before it is assigned")


def declare_locals(scope: Scope, function: ast.FunctionDef) -> None:
    """As in Python, a name that is assigned anywhere in a function is local to all of it."""
    for name in trees.changed(function, in_place=False):
        scope.variables[name] = unassigned(name)
    if any(isinstance(statement, ast.For) for statement in trees.statements_in(function)):
        inner = [n for n in ast.walk(function) if isinstance(n, ast.Lambda | ast.FunctionDef)]
        scope.enclosed = {name for node in inner[1:] for name in trees.names_in(node)}


def check_reached(scope: Scope, function: ast.FunctionDef) -> None:
    """Once a function at the top of a file has been read."""
    for statement in trees.statements_in(function):
        if isinstance(statement, ast.Assert) and statement not in scope.frame.reached:
            raise scope.error(statement, "this `assert` can never be reached, so it checks nothing")


def function_body(scope: Scope, function: ast.FunctionDef, result: Type | None) -> Typed:
    """`result` is the declared type, if there is one."""
    objects = scope.b.objects

    def leave(statement: ast.Return | None) -> Typed:
        if statement is None or statement.value is None:
            if result not in (None, types.NONE):
                message = f"`{function.name}` can end without returning a value"
                raise scope.error(statement or function, message)
            return NOTHING
        value = expressions.value(scope, statement.value, result)
        value = hazards.as_pair(scope.b, value) if isinstance(result, Tuple) else value
        value = changes.returned(scope.b, value, objects)
        if result is None:
            return value
        with scope.blaming(statement.value):
            what = f"the result of `{function.name}`"
            b = scope.at(statement.value)
            return convert(b, value, filled(b, result, value.type, function.name), what)

    with expressions.showing(scope, False):
        return block(scope, function.body, leave)


def block(scope: Scope, body: Sequence[ast.stmt], leave: Leave) -> Typed:
    for index, statement in enumerate(body):
        scope.captured_before = len(scope.frame.captured)
        with scope.blaming(statement):
            if isinstance(statement, ast.Return):
                return leave(statement)
            if isinstance(statement, ast.If) and trees.may_return(statement):
                return _fork(scope, statement, body[index + 1 :], leave)
            if isinstance(statement, ast.For) and jumps.has_jumps(statement):
                return block(scope, [*jumps.expanded(statement), *body[index + 1 :]], leave)
            _statement(scope, statement)
    return leave(None)


def kept(scope: Scope, meaning: Meaning, name: str = "") -> Meaning:
    """`meaning`, evaluated now so that a parameter can stand for it."""
    if isinstance(meaning, Typed):
        shared = scope.b.share(hazards.refuse_generator(meaning), name)
        return shared.being(shared.nature._replace(own=None))
    if isinstance(meaning, Method):
        scope.b.shared |= meaning.receiver.nature.held
        return meaning._replace(receiver=scope.b.share(meaning.receiver))
    if isinstance(meaning, Postponed):
        return kept(scope, expressions.value(meaning.scope, meaning.node), name)
    return meaning


def bind(scope: Scope, target: ast.expr, meaning: Meaning) -> None:
    if isinstance(target, ast.Name):
        variable = kept(scope, meaning, target.id)
        if isinstance(variable, Typed) and isinstance(meaning, Typed):
            variable = variable.being(changes.named(scope.b, meaning))
        scope.assign(target.id, variable)
    elif isinstance(target, ast.Subscript) and isinstance(meaning, Typed):
        changes.store(scope, target, hazards.refuse_generator(meaning))
    elif not isinstance(target, ast.Tuple | ast.List):
        raise scope.error(target, "this cannot be assigned to; copy a record with `replace`")
    elif not isinstance(meaning, Typed):
        raise scope.error(target, "only a tuple, list or tensor can be unpacked")
    else:
        for part, item in zip(target.elts, _unpack(scope, target, meaning), strict=True):
            bind(scope, part, item)


def _unpack(scope: Scope, target: ast.Tuple | ast.List, value: Typed) -> Sequence[Typed]:
    b, wanted = scope.at(target), len(target.elts)
    if any(isinstance(part, ast.Starred) for part in target.elts):
        raise scope.error(target, "`*` in an assignment is not part of the spec language; slice")
    value = hazards.as_pair(b, value)
    value = b.share(lists.as_list(b, value) if lists.is_generator(value) else value)
    if value.type == types.NEVER:
        return [value] * wanted
    if isinstance(value.type, List | Tensor):
        found, needed = shape(value)[0], sizes.constant(wanted)
        b.require_equal(found, needed, "{} items cannot be unpacked into {} names")
        items = nature.of_items(value)
        return [lists.row(b, value, literal(index)).being(items) for index in range(wanted)]
    if not isinstance(value.type, Tuple) or value.type.record or len(value.type.items) != wanted:
        message = f"{types.show(value.type)} cannot be unpacked into {count(wanted, 'name')}"
        raise scope.error(target, message)
    parts, own = [field(value, index) for index in range(wanted)], value.nature
    if own.own == nature.NEW and own.fields and own.held == nature.NEW:  # nothing else has them
        return [part.being(each) for part, each in zip(parts, own.fields, strict=True)]
    return parts


def _statement(scope: Scope, statement: ast.stmt) -> None:
    match statement:
        case ast.Assign():
            _assign(scope, statement.targets, statement.value)
        case ast.Assert():
            _assert(scope, statement)
        case ast.Pass() | ast.Expr(value=ast.Constant(value=str())):
            pass
        case ast.Expr(value=ast.Call() as call):
            _call(scope, call)
        case ast.Expr():
            raise Misuse("this value is not used; is `assert` or `return` missing?")
        case ast.If():
            _merge(scope, statement)
        case ast.AnnAssign(value=ast.expr() as value):
            _assign(scope, [statement.target], value, type_syntax.hint(scope, statement.annotation))
        case ast.AugAssign():
            changes.augment(scope, statement)
        case ast.For():
            loops.read(scope, statement)
        case ast.FunctionDef(decorator_list=[]):
            scope.assign(statement.name, calls.closure(scope, statement))
        case _:
            general = "this statement is not part of the spec language"
            raise Misuse(_UNSUPPORTED.get(type(statement), general))


def _assign(scope: Scope, names: list[ast.expr], node: ast.expr, type: Type | None = None) -> None:
    meaning = expressions.annotated(scope, node, type)
    if len(names) > 1:
        if (
            isinstance(meaning, Typed)
            and isinstance(meaning.type, List)
            and meaning.type.kind != "list"
        ):
            raise Misuse(f"two names cannot share one {meaning.type.kind}; use `list(...)`")
        meaning = kept(scope, meaning)
    for target in names:
        bind(scope, target, meaning)


def _assert(scope: Scope, statement: ast.Assert) -> None:
    if statement.msg is not None and not isinstance(statement.msg, ast.Constant | ast.JoinedStr):
        raise scope.error(statement.msg, "the message of an `assert` must be a string")
    in_claim = scope.hypotheses is not None
    scope.frame.asserts += in_claim
    if not (in_claim and scope.frame.is_dead):
        scope.frame.reached.add(statement)
    with expressions.showing(scope, in_claim):
        condition = expressions.stated(scope, statement.test)
    scope.b.emit(core.Assert(condition.expr, scope.source.place(statement.test)))


def _call(scope: Scope, call: ast.Call) -> None:
    match call.func:
        case ast.Attribute(ast.Name() as variable, method) if method in trees.LIST_METHODS:
            return changes.call_method(scope, call, variable, method)
    with Region(scope.b):
        callee = expressions.named(scope, call.func)
    if isinstance(callee, Builtin) and callee.name == "assume":
        claims.assume(scope, call)
    elif isinstance(callee, ClaimDef):
        claims.use(scope, call, callee)
    elif (result := expressions.value(scope, call)).type == types.NONE:
        scope.b.share(result)
    else:
        raise Misuse("this value is not used; is `assert` or `return` missing?")


def _branches(
    scope: Scope, statement: ast.If, test: core.Expr, rest: Sequence[ast.stmt], leave: Leave
) -> Iterator[tuple[Region, Typed, dict[str, Meaning]]]:
    """Reads each branch and then `rest`: its steps, its result, and the variables at its end."""
    variables, hypotheses = scope.variables, scope.hypotheses
    named: set[str] = set()
    scope.frame.descend()
    for body, is_taken in ((statement.body, True), (statement.orelse, False)):
        scope.variables = dict(variables)
        scope.hypotheses = None if hypotheses is None else set(hypotheses)
        with Region(scope.b) as region, scope.frame.unless(scalars.settled(test) == (not is_taken)):
            result = block(scope, [*body, *rest], leave)
        named |= scope.hypotheses or set()
        yield region, result, scope.variables
    scope.frame.depth -= 1
    scope.variables, scope.hypotheses = variables, None if hypotheses is None else named


def _fork(scope: Scope, statement: ast.If, rest: Sequence[ast.stmt], leave: Leave) -> Typed:
    """An `if` that may return: what follows it goes into each branch that does not."""
    test = expressions.condition(scope, statement.test).expr
    branches = [r.close(result) for r, result, _ in _branches(scope, statement, test, rest, leave)]
    return choose(scope.b, test, *branches)


def _merge(scope: Scope, statement: ast.If) -> None:
    """An `if` that never returns: it gives the tuple of the variables that it changes."""
    test = expressions.condition(scope, statement.test).expr
    branches = list(_branches(scope, statement, test, (), lambda _: NOTHING))
    (first, _, then), (_, _, otherwise) = branches
    merged = []
    for name, before in scope.variables.items():
        if then[name] is not before or otherwise[name] is not before:
            reason = _conflict(name, then[name], otherwise[name], first.mark)
            if reason is None:
                merged.append(name)
            else:
                scope.variables[name] = Unusable(reason)

    def result(region: Region, variables: dict[str, Meaning]) -> Typed:
        values = [meaning for name in merged if isinstance(meaning := variables[name], Typed)]
        return region.close(values[0] if len(values) == 1 else tuple_of(values))

    chosen = choose(
        scope.b, test, *[result(region, variables) for region, _, variables in branches]
    )
    chosen = scope.b.share(chosen, merged[0] if len(merged) == 1 else "")
    for index, name in enumerate(merged):
        if merged[1:]:
            assert chosen.nature.fields is not None
            part = scope.b.share(field(chosen, index), name)
            scope.variables[name] = part.being(chosen.nature.fields[index])
        else:
            scope.variables[name] = chosen


def _conflict(name: str, then: Meaning, otherwise: Meaning, mark: int) -> str | None:
    """Why a variable has no one meaning after an `if`."""
    if isinstance(then, Unusable | Leftover) or isinstance(otherwise, Unusable | Leftover):
        return f"`{name}` does not have a value after every branch of the `if`"
    if not isinstance(then, Typed) or not isinstance(otherwise, Typed):
        return f"`{name}` is a different function in each branch; annotate it as a `Callable`"
    try:
        types.join(types.forget(then.type, mark), types.forget(otherwise.type, mark))
    except Misuse as misuse:
        return f"`{name}` has a different type in each branch: {misuse}"
    return None
