"""Reading `x[...]` and `x.name`."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse, count, suggestion
from symcheck.language.ops import indexing, layout, lists, nature, tensors, types
from symcheck.language.ops.builder import Builder, Typed, field, length, literal, shape, tuple_of
from symcheck.language.ops.types import List, Tensor, Tuple
from symcheck.language.reader.grammar import calls, expressions, records, type_syntax
from symcheck.language.reader.library import calling, hazards, results, torch_module, written
from symcheck.language.reader.names import standard
from symcheck.language.reader.names.meanings import (
    Builtin,
    Meaning,
    Method,
    Package,
    Record,
    Template,
    Text,
)
from symcheck.language.reader.names.scope import Scope, usable
from symcheck.language.reader.syntax import trees

_PROPERTIES = ("T", "mT", "ndim", "shape")


def subscript(scope: Scope, node: ast.Subscript) -> Meaning:
    with expressions.showing(scope, False):
        base = expressions.meaning(scope, node.value)
        if type_syntax.is_generic(base):
            return Template(type_syntax.applied(scope, base, node.slice))
        if not isinstance(base, Typed):
            raise Misuse("this cannot be indexed")
        if isinstance(base.type, Tuple) and base.type.record and base.type.record.is_dict:
            return records.item_of(scope, base, base.type.record, node.slice)
        found = keys(scope, base, node)
    b, key = scope.at(node), found[0]
    if nature.is_pair(base):
        is_first = isinstance(key, indexing.Index) and key.value.constant in (0, -2)
        if is_first and base.nature.indices is not None and len(found) == 1:
            return nature.values_of(base)
        base = hazards.as_pair(b, base)
        if len(found) > 1:
            raise Misuse(hazards.PAIR)
    if isinstance(base.type, Tensor):
        result = indexing.index(b, base, found)
        return results.indexed(b, base, result, indexing.is_view(found))
    if isinstance(base.type, Tuple) and not base.type.record:
        return _of_tuple(b, base, key)
    if isinstance(key, lists.Slice):
        return lists.sliced(b, base, key)
    if not isinstance(key, indexing.Index):
        raise Misuse("only a tensor is indexed by `None` or `...`")
    return lists.item_at(b, base, key.value)


def keys(scope: Scope, base: Typed, node: ast.Subscript) -> list[indexing.Key]:
    """What stands between the brackets: one key, or for a tensor one for each axis."""
    if not isinstance(base.type, Tensor):
        return [_key(scope, node.slice)]
    if isinstance(node.slice, ast.Tuple):
        return [_key(scope, key) for key in node.slice.elts]
    match key := _key(scope, node.slice):
        case indexing.Index(Typed(type=Tuple()) as whole):
            return [indexing.Index(part) for part in lists.members(scope.b, whole)]
        case indexing.Index(Typed(type=List(item)) as xs) if xs.nature.tensor or types.inner(item):
            advice = "write `x[i, j]` for several axes, or `x[index, ...]` for the first"
            raise Misuse(
                f"PyTorch reads a list of lists or tensors as a tuple of indices; {advice}"
            )
    return [key]


def attribute(scope: Scope, node: ast.Attribute) -> Meaning:
    scope.frame.receiver = node.value
    base, name = expressions.meaning(scope, node.value), node.attr
    if isinstance(base, Package):
        return expressions.resolved(scope, member(base, name))
    if isinstance(base, Record) and name in base.methods:
        return base.methods[name]
    if not isinstance(base, Typed):
        raise Misuse(f"this has no attribute `{name}`")
    type = base.type
    known: Sequence[str] = ()
    if isinstance(type, Tuple) and type.record and type.record.is_dict:
        raise Misuse(f'{types.show(type)} is a dict; index it, as in `["{name}"]`')
    if isinstance(type, Tuple) and isinstance(type.record, Record):
        known = [*type.record.fields, *type.record.methods]
        if name in known:
            return _of_record(scope, node, base, type.record)
    elif isinstance(type, Tensor) or types.is_number(type):
        known = [*_PROPERTIES, *calling.METHODS]
        if name in _PROPERTIES:
            b = scope.at(node)
            return results.after_call(b, name, [base], _property(b, base, name))
        if name in ("dtype", "device"):
            x = tensors.operand(scope.at(node), base)
            return Text(
                torch_module.dtype_of(scope.b, x) if name == "dtype" else torch_module.DEVICE
            )
        if name == "values" and base.nature.pair:
            return nature.values_of(base)
        if name == "indices" and base.nature.indices is not None:
            b = scope.at(node)
            return lists.members(b, hazards.as_pair(b, base))[1]
        if name == "indices" and base.nature.pair:
            raise Misuse("take `.indices` where `.max(dim)` or `.min(dim)` is called")
    elif isinstance(type, Tuple) or (isinstance(type, List) and type.kind in ("list", "range")):
        known = ["count", "index"]
    if name not in known:
        advice = suggestion(name, known)
        if isinstance(type, List) and name in (*_PROPERTIES, *calling.METHODS):
            advice = "; a tensor has, and `tensor(...)` makes one"
        elif isinstance(type, Tensor) and name.endswith("_") and name[:-1] in known:
            advice = f"; write `x = x.{name[:-1]}(...)`"
        elif isinstance(type, List) and name in trees.LIST_METHODS:
            advice = f" here; `xs.{name}(...)` is a statement of its own, on a variable"
        elif name in ("backward", "grad", "requires_grad", "requires_grad_"):
            advice = ' in a spec; declare the code with `@traced`, and write `grad(f, "x")(x)`'
        elif isinstance(type, Tensor):
            advice = f" in a spec; {standard.TRACE}{advice}"
        raise Misuse(f"{types.show(type)} has no attribute `{name}`{advice}")
    return Method(Builtin(f".{name}"), base)


def member(package: Package, name: str) -> Meaning:
    if name not in package.names:
        raise Misuse(standard.missing(package, name))
    return usable(package.names[name])


def unpacked(scope: Scope, node: ast.Starred) -> Sequence[Typed]:
    """The values of `*xs`, where their number has to be known."""
    xs = expressions.value(scope, node.value)
    xs = hazards.as_pair(scope.b, xs)
    if isinstance(xs.type, Tuple):
        return lists.members(scope.b, xs)
    if xs.parts is None:
        raise scope.error(node, "`*` needs a tuple here, or a list that is written out")
    return [part.being(nature.of_items(xs)) for part in xs.parts]


def _key(scope: Scope, node: ast.expr) -> indexing.Key:
    if isinstance(node, ast.Constant) and node.value in (None, ...):
        return None if node.value is None else ...
    if isinstance(node, ast.Slice):
        bounds = [n and expressions.value(scope, n) for n in (node.lower, node.upper, node.step)]
        return lists.Slice(*[None if not v or v.type == types.NONE else v for v in bounds])
    value = hazards.refuse_pair(expressions.value(scope, node))
    if value.type == types.NONE:
        return None
    if isinstance(node, ast.Tuple):
        raise scope.error(node, "an index here cannot be a tuple; make it a list")
    return indexing.Index(value)


def _of_tuple(b: Builder, xs: Typed, key: indexing.Key) -> Typed:
    assert isinstance(xs.type, Tuple)
    total = len(xs.type.items)
    if isinstance(key, lists.Slice):
        bounds = [bound and written.integer(bound, "a bound of a tuple's slice") for bound in key]
        if bounds[2] == 0:
            raise Misuse("a step must not be 0")
        return tuple_of(lists.members(b, b.share(xs))[slice(*bounds)])
    if not isinstance(key, indexing.Index):
        raise Misuse("only a tensor is indexed by `None` or `...`")
    if isinstance(key.value.expr, core.Const) and types.is_integer(key.value.type):
        position = int(key.value.expr.value)
        if not -total <= position < total:
            raise Misuse(f"the index {position} is outside a tuple of {count(total, 'item')}")
        return field(xs, position % total)
    return lists.item_at(b, lists.as_list(b, xs), key.value)


def _of_record(scope: Scope, node: ast.Attribute, base: Typed, record: Record) -> Meaning:
    if node.attr in record.fields:
        return field(base, record.fields.index(node.attr))
    method = record.methods[node.attr]
    if method.decorator == "property":
        return calls.apply(scope, node, method, [base], {})
    base = scope.b.share(base)
    return method if method.decorator == "staticmethod" else Method(method, base)


def _property(b: Builder, x: Typed, name: str) -> Typed:
    x = tensors.operand(b, x)
    if name == "T":
        return layout.reverse_axes(b, x)
    if name == "mT":
        return layout.transpose(b, x, -2, -1)
    return literal(len(shape(x))) if name == "ndim" else tuple_of([*map(length, shape(x))])
