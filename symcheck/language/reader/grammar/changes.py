"""Changes in place: `+=`, `.append` and `x[i] = v`.

The core's values never change, so each is read as a new value for one variable. That is what
Python does only if no other name reaches the list or tensor, which is checked here.
"""

from __future__ import annotations

import ast

from symcheck.language.errors import Misuse
from symcheck.language.ops import indexing, lists, nature, types
from symcheck.language.ops.builder import Builder, Typed
from symcheck.language.ops.convert import convert
from symcheck.language.ops.nature import NEW, OUTSIDE, Nature
from symcheck.language.ops.types import List, Tensor
from symcheck.language.reader.grammar import access, expressions, statements
from symcheck.language.reader.library import hazards
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import trees


def may_change(x: Typed) -> bool:
    """Whether it is, or holds, something that Python can change in place."""
    return nature.may_be_tensor(x) or types.holds(x.type, List)


def named(b: Builder, x: Typed) -> Nature:
    """The nature of a variable that is assigned `x`. Whatever else `x` reaches is now shared."""
    if not may_change(x):
        return x.nature._replace(held=NEW, own=NEW)
    b.shared |= x.nature.held
    own = b.new_object() if x.nature.own == NEW else None
    return x.nature._replace(held=x.nature.held & OUTSIDE | (own or NEW), own=own)


def returned(b: Builder, x: Typed, objects: int) -> Typed:
    """A function's result. What only its own variable reached, after `objects`, is new outside."""
    own = x.nature.own
    if not may_change(x):
        return x.being(x.nature._replace(held=NEW, own=NEW))
    if own and min(own) > objects and not own & b.shared:
        return x.being(x.nature._replace(held=x.nature.held - own, own=NEW))
    return x


def augment(scope: Scope, statement: ast.AugAssign) -> None:
    target = statement.target
    operation = ast.copy_location(ast.BinOp(target, statement.op, statement.value), statement)
    if isinstance(target, ast.Subscript):
        item = expressions.value(scope, target)
        if isinstance(expressions.value(scope, target.value).type, List) and may_change(item):
            raise Misuse(
                "this would change whatever shares the item too; write `xs[i] = xs[i] ...`"
            )
        return store(scope, target, expressions.value(scope, operation))
    if not isinstance(target, ast.Name):
        raise scope.error(target, "the fields of a record never change; use `replace`")
    before = scope.lookup(target.id)
    if not isinstance(before, Typed) or not _changes_in_place(before):
        return statements.bind(scope, target, expressions.value(scope, operation))
    _owned(scope, target, f"`{target.id} = {target.id} ...`")
    after = expressions.value(scope, operation)
    if isinstance(before.type, Tensor):
        same_shape = Tensor(after.entry_type, before.type.shape)
        after = convert(scope.at(statement), after, same_shape, "a tensor changed in place")
    _become(scope, target.id, before, after)


def call_method(scope: Scope, call: ast.Call, variable: ast.Name, method: str) -> None:
    """A statement that calls one of `trees.LIST_METHODS`."""
    before = _owned(scope, variable, f"`{variable.id} = {variable.id} + [...]`")
    b = scope.at(call)
    match method, call.args, call.keywords:
        case "append", [item], []:
            parts = [before, lists.list_of(b, [expressions.list_item(scope, item)])]
        case "insert", [ast.Constant(value=0), item], []:
            parts = [lists.list_of(b, [expressions.list_item(scope, item)]), before]
        case "extend", [items], []:
            more = hazards.refuse_pair(expressions.iterable(scope, items))
            if lists.is_generator(more) and variable.id in trees.names_in(items):
                raise Misuse("this generator would see the list grow; write a list, in `[...]`")
            parts = [before, lists.as_list(b, more).being(nature.of_items(more))]
        case "reverse", [], []:
            parts = [lists.as_list(b, lists.reverse(b, before)).being(before.nature)]
        case _:
            usage = {"insert": "0, item", "extend": "items", "reverse": ""}.get(method, "item")
            raise Misuse(f"write this as in `{variable.id}.{method}({usage})`")
    _become(scope, variable.id, before, lists.concat(b, parts))


def store(scope: Scope, target: ast.Subscript, value: Typed) -> None:
    """`x[...] = value`."""
    variable = target.value
    if not isinstance(variable, ast.Name):
        raise scope.error(target, "assign to an item of a variable, as in `x[i, j] = ...`")
    before = _owned(scope, variable, f"`{variable.id} = {variable.id}.clone()` first, or copy it")
    value, keys = scope.b.share(value), access.keys(scope, before, target)
    b = scope.at(target)
    if isinstance(before.type, Tensor):
        hazards.check_stored(before, value)
        if isinstance(value.type, Tensor) and value.nature.held & (before.nature.own or NEW):
            raise Misuse("this reads the tensor while it is being written; add `.clone()`")
        after = indexing.assigned(b, before, keys, value).being(before.nature)
    elif isinstance(before.type, List) and isinstance(keys[0], indexing.Index):
        after = lists.assigned(b, before, keys[0].value, value)
    else:
        raise Misuse("only a tensor, or one item of a list, can be assigned to")
    _become(scope, variable.id, before, after)


def _changes_in_place(x: Typed) -> bool:
    return isinstance(x.type, List | Tensor) or (types.is_number(x.type) and x.nature.tensor)


def _owned(scope: Scope, variable: ast.Name, advice: str) -> Typed:
    value, b = expressions.value(scope, variable), scope.b
    own = value.nature.own
    if own is not None and own & b.visited:
        raise Misuse(f"this would change `{variable.id}` while a loop goes through it")
    if variable.id not in scope.variables or own is None or own & b.shared:
        raise Misuse(f"this would change whatever shares `{variable.id}` too; write {advice}")
    return scope.b.share(value)


def _become(scope: Scope, name: str, before: Typed, after: Typed) -> None:
    """It is the same object still, and shares the items that it has gained."""
    own, b = before.nature.own or NEW, scope.b
    b.shared |= after.nature.held - own
    own = own or b.new_object()
    held = (before.nature.held | after.nature.held) & OUTSIDE | own
    dtype = min(after.nature.dtype, before.nature.dtype)
    kept = after.nature._replace(held=held, own=own, dtype=dtype)
    scope.assign(name, b.share(after, name).being(kept))
