"""Reading types."""

from __future__ import annotations

import ast

from symcheck.language import limits
from symcheck.language.errors import Misuse, SpecError, count
from symcheck.language.formats import FORMATS
from symcheck.language.ops import types
from symcheck.language.ops.builder import Region, Typed
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import Type
from symcheck.language.reader.grammar import expressions, records
from symcheck.language.reader.names.meanings import (
    Builtin,
    Meaning,
    Namespace,
    Record,
    Size,
    Template,
)
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.syntax.source import Source

_SCALARS = {
    "Real": types.REAL,
    "float": types.Pinned.of(types.REAL, "number"),
    "object": types.OBJECT,
    "int": types.INT,
    "Nat": types.NAT,
    "bool": types.BOOL,
}
_SCALARS |= {each.name: types.Float.of(each.dtype) for each in FORMATS.values()}
_FORMS = {
    "Fin": "Fin[n]",
    "Tensor": "Tensor[Real, n, d]",
    "list": "list[Real]",
    "tuple": "tuple[Real, int]",
    "Callable": "Callable[[int], Real]",
    "Final": "Final[Real]",
}


def read(scope: Scope, node: ast.expr) -> Type:
    """The type that `node` writes."""
    if isinstance(node, ast.Constant) and node.value is None:
        return types.NONE
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _quoted(scope, node, node.value)
    if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        raise scope.error(node, "this is not a type")
    meaning = expressions.meaning(scope, node)
    with scope.blaming(node):
        return _bare(scope, meaning)


def declared(scope: Scope, node: ast.expr) -> Type:
    """The type of a parameter, result or field, whose sizes must be defined for every input."""
    with Region(scope.b) as region:
        type = read(scope, node)
    if region.steps:
        raise scope.error(node, "a size here must be a short formula that is always defined")
    if scope.is_traced:
        return type
    if types.OBJECT in types.parts(type):
        raise scope.error(node, "`object` is only a part of what a traced function returns")
    if type != types.NONE and types.NONE in types.parts(type):
        raise scope.error(node, "`None` is not a type of values")
    return type


def signature(scope: Scope, node: ast.FunctionDef, receiver: Type | None = None) -> Signature:
    """Reads the annotations in an open scope. `receiver` is the type of a method's `self`."""
    signatures.layout(node)
    if getattr(node, "type_params", None):
        raise Misuse('declare a type variable as `T = TypeVar("T")`')
    params: dict[str, Type] = {}
    for arg in signatures.parameters(node):
        if arg.annotation is not None:
            type = declared(scope, arg.annotation)
        elif receiver is not None and not params:
            type = receiver
        else:
            raise scope.error(
                arg, f"the parameter `{arg.arg}` needs a type, as in `{arg.arg}: Real`"
            )
        if type == types.NONE and not scope.is_traced:
            raise scope.error(arg, "`None` is not a type of values")
        if type in (types.INT, types.NAT) and isinstance(scope.home.names.get(arg.arg), Size):
            scope.size(arg.arg)
        params[arg.arg] = type
    taken = set(scope.sizes)
    scope.is_result = True
    result = None if node.returns is None else declared(scope, node.returns)
    scope.is_result = False
    for arg in signatures.parameters(node):
        if arg.arg in scope.sizes and params[arg.arg] not in (types.INT, types.NAT):
            message = f"`{arg.arg}` is a size here, so a parameter of that name must be int or Nat"
            raise scope.error(arg, message)
    sizes = tuple(name for name in scope.sizes if name in taken or name in params)
    return Signature(node.name, params, result, sizes, tuple(scope.types))


def hint(scope: Scope, node: ast.expr) -> Type:
    """The annotation of a local variable. A size that nothing fixes is left unknown."""
    inner = scope.child()
    inner.is_hint = True
    with Region(scope.b):
        return read(inner, node)


def is_generic(meaning: Meaning) -> bool:
    """Whether `meaning[...]` is a type."""
    if isinstance(meaning, Builtin):
        return meaning.name in _FORMS
    return isinstance(meaning, Template | Record)


def applied(scope: Scope, base: Meaning, index: ast.expr) -> Type:
    """The type `base[index]`."""
    args = index.elts if isinstance(index, ast.Tuple) else [index]
    if not isinstance(base, Builtin):
        return _instance(scope, _template(base), args)
    match base.name, args:
        case "Fin", [bound]:
            size = _size(scope, bound)
            return types.NAT if size is None else types.Fin(size)
        case "Tensor", [item] if types.is_number(entry := read(scope, item)):
            is_plain = isinstance(entry, types.Scalar) and not isinstance(entry, types.Float)
            return types.Pinned.of(entry, "tensor") if is_plain else entry  # type: ignore[arg-type]
        case "Tensor", [item, *extents] if extents:
            if len(extents) > limits.AXES:
                raise Misuse(f"a tensor has at most {limits.AXES} axes")
            entry = types.entry(read(scope, item))
            return types.Tensor(entry, tuple(_extent(scope, size) for size in extents))
        case "list", [item]:
            return types.List(read(scope, item))
        case "Final", [item]:
            return read(scope, item)
        case "tuple", _:
            return types.checked(types.Tuple(tuple(read(scope, item) for item in args)))
        case "Callable", [ast.List(elts=params), result]:
            taken = tuple(read(scope, param) for param in params)
            return types.checked(types.Function(taken, read(scope, result)))
    raise Misuse(f"write this type as in `{_FORMS[base.name]}`")


def generalised(scope: Scope, type: Type) -> Template:
    """`type`, as generic in all that an open scope has met."""
    return Template(types.checked(type), tuple(scope.types), tuple(scope.sizes))


def _bare(scope: Scope, meaning: Meaning) -> Type:
    if isinstance(meaning, Record) and scope.is_result:
        type, variables, names = records.template(meaning)
        scope.frame.parts += 1
        blanks = {variable: variable._replace(blank=scope.frame.parts) for variable in variables}
        return _instance(scope, Template(types.rebuild(type, lambda s: s, blanks), (), names), [])
    if isinstance(meaning, Template | Record):
        return _instance(scope, _template(meaning), [])
    name = meaning.name if isinstance(meaning, Builtin) else ""
    if name in _SCALARS:
        return _SCALARS[name]
    if name in _FORMS:
        raise Misuse(f"`{name}` needs arguments, as in `{_FORMS[name]}`")
    if isinstance(meaning, Typed) and types.is_integer(meaning.type):
        raise Misuse(f"this is a size, where a type is needed, as in `{_FORMS['Tensor']}`")
    raise Misuse("this is not a type")


def _template(meaning: Meaning) -> Template:
    assert isinstance(meaning, Template | Record)
    return meaning if isinstance(meaning, Template) else records.template(meaning)


def _instance(scope: Scope, template: Template, args: list[ast.expr]) -> Type:
    """`args` give the type variables, and then perhaps the sizes. The rest keep their names."""
    type, variables, names = template
    if args and len(args) not in (len(variables), len(variables) + len(names)):
        wanted = count(len(variables), "type")
        raise Misuse(
            f"{types.show(type)} takes {wanted}, and then perhaps {count(len(names), 'size')}"
        )
    if not variables and not names:
        return type
    if isinstance(type, types.Abstract) and not args:
        return scope.type_of(type)
    given = [read(scope, arg) for arg in args[: len(variables)]] or map(scope.type_of, variables)
    extents = [_size(scope, arg) for arg in args[len(variables) :]] or map(scope.size, names)
    sizes = dict(zip(names, extents, strict=True))
    return types.checked(types.substitute(type, sizes, dict(zip(variables, given, strict=True))))


def _size(scope: Scope, node: ast.expr) -> Poly | None:
    match node:
        case ast.Tuple() | ast.List() | ast.Constant(value=str()):
            raise scope.error(node, f"write sizes as in `{_FORMS['Tensor']}`")
        case ast.Name(id=name) if not scope.defines(name):
            advice = f'declare it at the top of the file, as `{name} = sizes("{name}")`'
            raise scope.error(node, f"unknown size `{name}`; {advice}")
    with scope.blaming(node):
        size = scope.b.size(expressions.value(scope, node))
        return size if size.rigid or not scope.is_hint else None


def _extent(scope: Scope, node: ast.expr) -> Poly | None:
    size = _size(scope, node)
    if size is not None and size.rigid and (-size).positive():
        raise scope.error(node, "a tensor cannot have a negative size")
    return size


def _quoted(scope: Scope, node: ast.expr, text: str) -> Type:
    home = Namespace(Source(scope.source.file, text.strip()))
    home.names = scope.home.names
    inner = Scope(scope.frame, home, scope)
    inner.is_result, inner.is_hint = scope.is_result, scope.is_hint
    try:
        return read(inner, home.source.expression())
    except SpecError as error:
        raise scope.error(node, error.message) from None
