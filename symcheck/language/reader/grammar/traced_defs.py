"""Reading a `@traced` declaration. Nothing here imports or runs the code that it names."""

from __future__ import annotations

import ast
import re
from fractions import Fraction

from symcheck.language import core
from symcheck.language.errors import Misuse, SpecError
from symcheck.language.ops import types
from symcheck.language.ops.builder import Typed
from symcheck.language.ops.inference import Signature
from symcheck.language.ops.types import Tensor, Tuple, Type
from symcheck.language.reader.grammar import definitions, expressions
from symcheck.language.reader.names.meanings import Assignment, Def, Record
from symcheck.language.reader.names.scope import Frame, Scope
from symcheck.language.reader.syntax import signatures
from symcheck.language.reader.traced.declarations import Declared, part_of

_DOTTED = r"\w+(\.\w+)*"


def read(function: Def) -> Declared:
    return function.once("declared", lambda: _read(function))


def written_default(function: Def, node: ast.expr) -> object:
    """As Python would hold it, or `...` if it is no literal."""
    try:
        return _literal(Scope(Frame(), function.home), node)
    except SpecError:
        return ...


def _meant(decorator: ast.expr) -> str:
    """The target "a.b:f", for one that is written as "a.b.f", "a/b.py:f" or "a/b.py::f"."""
    match decorator:
        case ast.Call(args=[ast.Constant(value=str(path))]):
            *module, name = re.split(r"(?:\.py)?:+|[./]", path)
            if re.fullmatch(f"{_DOTTED}:{_DOTTED}", meant := f"{'.'.join(module)}:{name}"):
                return meant
    return "module:name"


def _read(function: Def) -> Declared:
    scope, node = Scope.opened(function.home), function.node
    match node.decorator_list[0]:
        case ast.Call(args=[ast.Constant(value=str(path))], keywords=keywords) if re.fullmatch(
            f"{_DOTTED}:{_DOTTED}", path
        ):
            pass
        case decorator:
            raise scope.error(decorator, f'write this as in `@traced("{_meant(decorator)}")`')
    for statement in node.body:
        is_blank = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if not is_blank and not isinstance(statement, ast.Pass):
            raise scope.error(statement, "the body of a traced function is `...`")
    options = {}
    for keyword in keywords:
        if keyword.arg is None or keyword.arg in options:
            raise scope.error(keyword, "give each keyword once, by name")
        options[keyword.arg] = _literal(scope, keyword.value)
    building = tuple(scope.sizes)
    signature = definitions.signature(function)
    signature = signature._replace(sizes=tuple(dict.fromkeys([*signature.sizes, *building])))
    if signature.result is None:
        raise Misuse("a traced function needs a result type, as in `-> Real`")
    _check_types(signature, signature.result)
    state: dict[str, str] = {}
    written, optional = {}, set()
    for name, default in signatures.defaults(node).items():
        if attribute := _attribute(scope, name, default):
            if attribute in state.values():
                raise scope.error(default, f"two parameters stand for the attribute `{attribute}`")
            if part_of(signature.params[name], name).kind != "leaf":
                raise scope.error(default, "`state()` stands for one number or one tensor")
            state[name] = attribute
        if attribute or (isinstance(default, ast.Constant) and default.value is ...):
            optional.add(name)
        else:
            written[name] = default
    held = tuple(options.items())
    result = signature.result
    return Declared(path, held, signature, result, building, state, written, frozenset(optional))


def _check_types(signature: Signature, result: Type) -> None:
    for type in [*signature.params.values(), result]:
        for part in types.parts(type):
            if isinstance(part, types.Function | types.Abstract):
                what = "numbers and tensors, and lists, tuples, dicts and records of them"
                raise Misuse(f"a traced function works on {what}, not {types.show(type)}")
    if any(types.OBJECT in types.parts(type) for type in signature.params.values()):
        raise Misuse("`object` is only a part of what a traced function returns")
    for name in sorted(signature.shaping() - set(signature.sizes)):
        raise Misuse(f"no parameter of `{signature.name}` fixes the size `{name}`")


def _attribute(scope: Scope, name: str, default: ast.expr) -> str:
    """The path that a default of `state(...)` names, or "" for any other default."""
    if (
        not isinstance(default, ast.Call)
        or expressions.builtin_name(scope, default.func) != "state"
    ):
        return ""
    match default:
        case ast.Call(args=[], keywords=[]):
            return name
        case ast.Call(args=[ast.Constant(str(path))], keywords=[]) if re.fullmatch(_DOTTED, path):
            return path
    raise scope.error(default, 'write this as in `state()` or `state("head.0.weight")`')


def _is_later(meaning: object, than: Assignment) -> bool:
    return isinstance(meaning, Assignment) and meaning.node.lineno >= than.node.lineno


def _of_record(scope: Scope, call: ast.Call, record: Record) -> object:
    """Its fields may hold any literal, strings too."""
    named = {keyword.arg or "": _literal(scope, keyword.value) for keyword in call.keywords}
    if call.args or named.keys() != set(record.fields):
        raise scope.error(call, f"give each field of `{record.name}` here, by name")
    return named if record.is_dict else core.Attributes(named)


def is_setting(assignment: Assignment) -> bool:
    """A name for a keyword of `@traced`, with text in it, as in `CONFIG = {"act": "silu"}`."""
    value, declared = assignment.value, assignment.home.declared
    texts = (node for node in ast.walk(value) if isinstance(getattr(node, "value", 0), str))
    decorators = (d for each in declared if isinstance(each, Def) for d in each.node.decorator_list)
    names = (getattr(node, "id", "") for each in decorators for node in ast.walk(each))
    return isinstance(value, ast.Dict | ast.Constant) and any(texts) and assignment.name in names


def _literal(scope: Scope, node: ast.expr) -> object:
    """A keyword's value, as Python would hold it."""
    named = scope.home.names.get(node.id) if isinstance(node, ast.Name) else None
    if isinstance(named, Assignment) and named.home is scope.home and is_setting(named):
        inner = (each.id for each in ast.walk(named.value) if isinstance(each, ast.Name))
        if not any(_is_later(scope.home.names.get(name), named) for name in inner):
            return _literal(scope, named.value)
    if isinstance(node, ast.Constant) and not isinstance(node.value, int | float):
        return node.value
    if isinstance(node, ast.Tuple | ast.List):
        items = [_literal(scope, item) for item in node.elts]
        return tuple(items) if isinstance(node, ast.Tuple) else items
    if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
        pairs = zip(node.keys, node.values, strict=True)
        return {_literal(scope, key): _literal(scope, item) for key, item in pairs if key}
    record = expressions.named(scope, node.func) if isinstance(node, ast.Call) else None
    if isinstance(node, ast.Call) and isinstance(record, Record):
        return _of_record(scope, node, record)

    def held(value: Typed) -> object:
        if value.parts is not None and not getattr(value.type, "record", None):
            items = list(map(held, value.parts))
            return tuple(items) if isinstance(value.type, Tuple) else items
        if isinstance(value.expr, core.Const) and -1e300 < (number := value.expr.value) < 1e300:
            return float(number) if isinstance(number, Fraction) else number
        size = value.size if value.pure and not isinstance(value.type, Tensor) else None
        if size is not None and size.birth == 0:
            return core.Formula(size.text, tuple(sorted(set(size.sizes()))))
        what = "a literal, a plain constant or a size"
        raise scope.error(node, f"a keyword of `@traced` must be {what}")

    return held(expressions.value(scope, node))
