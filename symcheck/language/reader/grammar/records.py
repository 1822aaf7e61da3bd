"""Records: frozen dataclasses, generic in the sizes and type variables that their fields name."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, suggestion
from symcheck.language.ops import nature, types
from symcheck.language.ops.builder import Typed, field, tuple_of
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import Abstract, Tuple
from symcheck.language.reader.grammar import calls, definitions, expressions, type_syntax
from symcheck.language.reader.names.meanings import Def, Meaning, Record, Template
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.names.standard import TRACE
from symcheck.language.reader.syntax import signatures

_OPTIONS = ("frozen", "slots", "repr", "order", "kw_only")


class Fields(NamedTuple):
    template: Template
    constructor: Signature
    layout: signatures.Layout
    defaults: dict[str, ast.expr]


def template(record: Record) -> Template:
    return _fields(record).template


def check(record: Record) -> None:
    fields = _fields(record)
    definitions.check_defaults(record.home, fields.constructor, fields.defaults)
    for method in record.methods.values():
        definitions.check(method)


def construct(
    scope: Scope,
    node: ast.expr,
    record: Record,
    args: Sequence[Meaning],
    keywords: calls.Keywords,
    sizes: Mapping[str, Poly | None] | None = None,
) -> Typed:
    """`sizes` stand in for those that the arguments leave open."""
    fields = _fields(record)
    default = partial(expressions.default, scope, record.home, fields.defaults)
    given = signatures.arrange(record.name, fields.layout, args, keywords, default)
    instance = calls.instance_for(scope, node, fields.constructor, given, (sizes or {}).get)
    expr = core.TupleOf(tuple(arg.expr for arg in instance.args))
    type = types.checked(instance.of(fields.template.type))
    made = nature.of_tuple(arg.nature for arg in instance.args)
    return calls.leaving(scope, Typed(expr, type, nature=made))


def replace(
    scope: Scope, node: ast.expr, args: Sequence[Meaning], keywords: calls.Keywords
) -> Typed:
    match args:
        case [Typed(type=Tuple(record=Record(is_dict=False) as record)) as old]:
            old = scope.b.share(old)
            kept = {name: field(old, index) for index, name in enumerate(record.fields)}
            constructor = _fields(record).constructor
            sizes = calls.instance_for(scope, node, constructor, list(kept.values())).sizes
            return construct(scope, node, record, [], {**kept, **keywords}, sizes)
    raise Misuse("`replace` takes a record, and then fields by name")


def written_dict(scope: Scope, node: ast.Dict) -> Typed:
    """`{"key": value}`, which passes as any `TypedDict` of the same keys."""
    items: dict[str, Typed] = {}
    for key, item in zip(node.keys, node.values, strict=True):
        if not isinstance(key, ast.Constant) or not isinstance(key.value, str):
            raise scope.error(key or item, "the keys of a dict are written in quotes")
        items[key.value] = scope.b.share(expressions.value(scope, item))
    kind = types.RecordClass("{" + ", ".join(map(repr, items)) + "}", tuple(items), is_dict=True)
    return tuple_of([items[key] for key in kind.fields], kind)


def item_of(scope: Scope, source: Typed, record: types.RecordClass, key: ast.expr) -> Typed:
    if not isinstance(key, ast.Constant) or not isinstance(key.value, str):
        raise scope.error(key, "a dict is indexed by a key in quotes")
    if key.value not in record.fields:
        advice = suggestion(key.value, record.fields)
        raise scope.error(key, f"{record.name} has no key {key.value!r}{advice}")
    return field(source, record.fields.index(key.value))


def _fields(record: Record) -> Fields:
    return record.once("fields", lambda: _read(record))


def _read(record: Record) -> Fields:
    scope = Scope.opened(record.home)
    scope.is_traced = True  # a record may be what traced code returns
    if record.is_dict:
        _check_dict(scope, record.node)
    else:
        _generic_bases(scope, record.node)
    by_name_only = record.is_dict or _options(scope, record.node).get("kw_only", False)
    params: dict[str, types.Type] = {}
    defaults: dict[str, ast.expr] = {}
    for item in record.node.body:
        match item:
            case ast.AnnAssign(target=ast.Name(id=name)) if name not in params:
                params[name] = type_syntax.declared(scope, item.annotation)
                if item.value is not None:
                    defaults[name] = _default(scope, item.value, defaults)
                elif defaults and not by_name_only:
                    raise scope.error(
                        item, f"`{name}` needs a default, as an earlier field has one"
                    )
            case ast.FunctionDef(name=name) if name not in (*record.fields, *record.methods):
                record.methods[name] = _method(scope, record, item)
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.FunctionDef(name=name):
                raise scope.error(item, f"`{record.name}` has two members named `{name}`")
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case _:
                raise scope.error(item, "a record holds only fields with types, and methods")
    params = {name: params[name] for name in record.fields}
    generic = type_syntax.generalised(scope, Tuple(tuple(params.values()), record))
    for name in generic.sizes:
        if name in params:
            raise Misuse(f"`{name}` is both a size and a field of `{record.name}`; rename one")
    constructor = Signature(record.name, params, generic.type, generic.sizes, generic.variables)
    layout = signatures.Layout(record.fields, 0 if by_name_only else len(params))
    return Fields(generic, constructor, layout, defaults)


def _builtin(scope: Scope, node: ast.expr) -> str:
    """The name of the builtin that `node` is, or calls."""
    return expressions.builtin_name(scope, node.func if isinstance(node, ast.Call) else node)


def _options(scope: Scope, node: ast.ClassDef) -> dict[str, bool]:
    if [_builtin(scope, decorator) for decorator in node.decorator_list] != ["dataclass"]:
        raise Misuse("a class must be a record: put `@dataclass(frozen=True)` before it")
    decorator = node.decorator_list[0]
    options = {}
    for keyword in decorator.keywords if isinstance(decorator, ast.Call) else ():
        if keyword.arg not in _OPTIONS or not isinstance(keyword.value, ast.Constant):
            raise scope.error(keyword, "a record does not take this option")
        options[keyword.arg] = bool(keyword.value.value)
    return options


def _check_dict(scope: Scope, node: ast.ClassDef) -> None:
    is_bare = len(node.bases) == 1 and not node.keywords and not node.decorator_list
    if not is_bare or _builtin(scope, node.bases[0]) != "TypedDict":
        raise Misuse("write this as in `class Batch(TypedDict):`, with `TypedDict` from typing")
    for item in node.body:
        if isinstance(item, ast.FunctionDef) or (isinstance(item, ast.AnnAssign) and item.value):
            raise scope.error(item, "a `TypedDict` holds only keys with types")


def _generic_bases(scope: Scope, node: ast.ClassDef) -> None:
    """`Generic[A, B]` fixes the order of the type variables."""
    if node.keywords or getattr(node, "type_params", None):
        raise Misuse("a record takes no class arguments but `Generic[...]`")
    for base in node.bases:
        if not isinstance(base, ast.Subscript) or _builtin(scope, base.value) != "Generic":
            raise scope.error(base, f"a record has no base class but `Generic[...]`; {TRACE}")
        for arg in base.slice.elts if isinstance(base.slice, ast.Tuple) else [base.slice]:
            if not isinstance(type_syntax.read(scope, arg), Abstract):
                raise scope.error(arg, "`Generic` takes type variables")


def _default(scope: Scope, node: ast.expr, earlier: dict[str, ast.expr]) -> ast.expr:
    for name in ast.walk(node):
        if isinstance(name, ast.Name) and name.id in earlier:
            raise scope.error(name, "a default cannot use another field; use a constant")
    if not isinstance(node, ast.Call) or _builtin(scope, node) != "field":
        return node
    match node:
        case ast.Call(args=[], keywords=[ast.keyword(arg="default", value=value)]):
            return value
        case ast.Call(args=[], keywords=[ast.keyword(arg="default_factory", value=factory)]):
            return ast.copy_location(ast.Call(factory, [], []), factory)
    raise scope.error(node, "`field` takes only `default` or `default_factory`")


def _method(scope: Scope, record: Record, node: ast.FunctionDef) -> Def:
    if node.name.startswith("__"):
        raise scope.error(node, f"a record cannot define `{node.name}`")
    decorators = [_builtin(scope, decorator) for decorator in node.decorator_list]
    if decorators not in ([], ["property"], ["staticmethod"]):
        raise scope.error(node, "a method takes only `@property` or `@staticmethod`")
    method = Def(f"{record.name}.{node.name}", node, record.home)
    method.owner, method.decorator = record, "".join(decorators)
    return method
