"""Reading calls, and turning functions into values."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from symcheck.language import core
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import nature, tensors, types
from symcheck.language.ops.builder import Typed
from symcheck.language.ops.convert import convert
from symcheck.language.ops.inference import Instance, Pending, Signature, instantiate
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import Function, Type
from symcheck.language.reader.grammar import (
    access,
    definitions,
    expressions,
    records,
    special_calls,
    statements,
    traced_calls,
    type_syntax,
)
from symcheck.language.reader.library import calling, hazards, results
from symcheck.language.reader.names.meanings import (
    Builtin,
    ClaimDef,
    Closure,
    Def,
    Meaning,
    Method,
    Postponed,
    Record,
    Text,
    Wrapped,
)
from symcheck.language.reader.names.scope import Scope
from symcheck.language.reader.syntax import signatures

Keywords = Mapping[str, Meaning]


def call(scope: Scope, node: ast.Call) -> Meaning:
    callee = expressions.meaning(scope, node.func)
    if isinstance(callee, Builtin) and callee.name in special_calls.READERS:
        return special_calls.READERS[callee.name](scope, node)
    is_logical = isinstance(callee, Builtin) and callee.name in ("all", "any")
    with expressions.showing(scope, scope.frame.showing and is_logical):
        is_library = isinstance(callee.function if isinstance(callee, Method) else callee, Builtin)
        return apply(scope, node, callee, *arguments(scope, node, is_library))


def arguments(
    scope: Scope, node: ast.Call, takes_text: bool = False
) -> tuple[list[Meaning], dict[str, Meaning]]:
    def argument(arg: ast.expr) -> Meaning:
        if takes_text and isinstance(arg, ast.Constant) and isinstance(arg.value, str):
            return Text(arg.value)
        if _has_lambdas(arg) and not isinstance(arg, ast.Lambda):
            return Postponed(arg, scope)
        return expressions.meaning(scope, arg)

    args: list[Meaning] = []
    for arg in node.args:
        args += access.unpacked(scope, arg) if isinstance(arg, ast.Starred) else [argument(arg)]
    keywords: dict[str, Meaning] = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise scope.error(keyword, "`**` in a call is not part of the spec language")
        if keyword.arg in keywords:
            raise scope.error(keyword, f"`{keyword.arg}` is given twice")
        keywords[keyword.arg] = argument(keyword.value)
    return args, keywords


def apply(
    scope: Scope, node: ast.expr, callee: Meaning, args: Sequence[Meaning], keywords: Keywords
) -> Meaning:
    """Calls `callee`, and blames `node` for what goes wrong."""
    match callee:
        case Method(function, receiver):
            return apply(scope, node, function, [receiver, *args], keywords)
        case Builtin("replace"):
            return records.replace(scope, node, args, keywords)
        case Builtin(name):
            return _call_library(scope, node, name, args, keywords)
        case Def(decorator="traced") | Wrapped():
            return traced_calls.call(scope, node, callee, args, keywords).being(nature.TRACED)
        case Def():
            return definitions.call(scope, node, callee, args, keywords)
        case Record():
            return records.construct(scope, node, callee, args, keywords)
        case Closure():
            return _call_closure(scope, node, callee, args, keywords)
        case Typed(type=Function() as type):
            return _call_value(scope, node, callee, type, args, keywords)
        case ClaimDef():
            raise Misuse("a theorem is called as a statement of a claim, where it is a hint")
    what = types.show(callee.type) if isinstance(callee, Typed) else "this"
    raise Misuse(f"{what} cannot be called")


def closure(scope: Scope, node: ast.Lambda | ast.FunctionDef) -> Closure:
    signatures.layout(node)
    defaults = {}
    for name, default in signatures.defaults(node).items():
        defaults[name] = kept = statements.kept(scope, expressions.meaning(scope, default), name)
        if isinstance(kept, Typed):
            scope.b.shared |= kept.nature.held
    return Closure(node, scope, defaults)


def as_value(scope: Scope, meaning: Meaning, wanted: Type | None, node: ast.expr) -> Typed:
    """A function becomes a value that takes what `wanted` takes, or else what it declares."""
    if isinstance(meaning, Typed):
        return meaning
    if isinstance(meaning, Postponed):
        return expressions.value(meaning.scope, meaning.node, wanted)
    if not isinstance(meaning, Builtin | Def | Record | Closure | Method | Wrapped | ClaimDef):
        raise Misuse("this is a type or a module, not a value")
    params = wanted.params if isinstance(wanted, Function) else _own_parameters(meaning)
    if params is None and wanted not in (None, types.NEVER):
        raise Misuse(f"{types.show(wanted or types.NONE)} is needed here, not a function")
    if params is None:
        raise Misuse("a function cannot be a value here: call it, or pass it as a `Callable`")
    meaning = statements.kept(scope, meaning)
    result = wanted.result if isinstance(wanted, Function) else None

    def body(params: list[Typed]) -> Typed:
        args = [param.being(nature.ARGUMENT) for param in params]
        return hazards.refuse_generator(
            as_value(scope, apply(scope, node, meaning, args, {}), result, node)
        )

    hints = signatures.layout(meaning.node).names if isinstance(meaning, Closure) else ()
    scope.frame.lambdas += 1
    try:
        return scope.b.function(params, body, hints)
    finally:
        scope.frame.lambdas -= 1


def instance_for(
    scope: Scope,
    node: ast.expr,
    signature: Signature,
    args: Sequence[Meaning],
    fallback: Callable[[str], Poly | None] = lambda _: None,
    exact: bool = False,
) -> Instance:
    """Passes one argument for each parameter."""

    def prepare(arg: Meaning, pattern: Type) -> Typed | Pending:
        if isinstance(arg, Typed):
            arg = hazards.as_pair(scope.b, arg) if isinstance(pattern, types.Tuple) else arg
            is_tensor = scope.frame.is_eval and isinstance(pattern, types.Tensor)
            return tensors.from_items(scope.b, arg) if is_tensor else hazards.refuse_generator(arg)

        def build(wanted: Type) -> Typed:
            value = as_value(scope, arg, wanted, node)
            scope.at(node)
            return value

        return Pending(build, _own_parameters(arg))

    prepared = list(map(prepare, args, signature.params.values()))
    return instantiate(scope.at(node), signature, prepared, fallback, exact)


def leaving(scope: Scope, value: Typed) -> Typed:
    """A call's result, in a type that names no variable of the call.

    A returned function on `Fin[k]`, with a `k` computed here, then checks its own argument."""
    if not types.holds(value.type, Function):
        return value
    return convert(scope.b, value, types.forget(value.type, scope.b.region.mark))


def write_out(
    inner: Scope, node: ast.FunctionDef, signature: Signature, instance: Instance
) -> Typed:
    """The body of a `def` at one call, in place of a shared definition."""
    inner.sizes = instance.sizes
    inner.types = instance.types
    statements.declare_locals(inner, node)
    for name, arg in zip(signature.params, instance.args, strict=True):
        inner.variables[name] = statements.kept(inner, arg, name)
    with _inlining(inner, node):
        return statements.function_body(
            inner, node, signature.result and instance.of(signature.result)
        )


def nested_signature(function: Closure) -> Signature:
    """A nested `def` is generic, as one at the top of the file is."""
    node, outer, _ = function
    assert isinstance(node, ast.FunctionDef)
    written = [node.returns, *[arg.annotation for arg in signatures.parameters(node)]]
    for name in [part for each in written if each for part in ast.walk(each)]:
        if not isinstance(name, ast.Name):
            continue
        local = ChainMap(*[scope.variables for scope in outer.chain()]).get(name.id)
        size = outer.fixed_size(name.id)
        if local is not None and not (size and isinstance(local, Typed) and local.size == size):
            raise outer.error(name, "the types of a nested `def` cannot use a local variable")
    return type_syntax.signature(Scope.opened(outer.home), node)


def _call_closure(
    scope: Scope, node: ast.expr, callee: Closure, args: Sequence[Meaning], keywords: Keywords
) -> Meaning:
    function, outer, defaults = callee
    name = function.name if isinstance(function, ast.FunctionDef) else "lambda"
    layout = signatures.layout(function)
    given = signatures.arrange(name, layout, args, keywords, defaults.get)
    inner = Scope(scope.frame, outer.home, outer)
    if isinstance(function, ast.Lambda):
        for parameter, arg in zip(layout.names, given, strict=True):
            inner.variables[parameter] = statements.kept(scope, arg, parameter)
        with _inlining(inner, function):
            result = expressions.meaning(inner, function.body)
        if not isinstance(result, Typed):  # it may keep the arguments
            held = [arg.nature.held for arg in given if isinstance(arg, Typed)]
            scope.b.shared = scope.b.shared.union(*held)
            return result
        return hazards.refuse_generator(result)
    signature = nested_signature(callee)
    instance = instance_for(scope, node, signature, given, outer.fixed_size)
    for variable in signature.variables:  # those of the enclosing function keep their meaning
        is_outer = any(variable in enclosing.types for enclosing in outer.chain())
        if is_outer and instance.types[variable] == types.NEVER:
            instance.types[variable] = outer.type_of(variable)
    for size in types.sizes_in(signature.result or types.NONE):
        if size not in instance.sizes and outer.knows_size(size):
            instance.sizes[size] = outer.size(size)
    return leaving(scope, write_out(inner, function, signature, instance))


def _call_value(
    scope: Scope,
    node: ast.expr,
    callee: Typed,
    type: Function,
    args: Sequence[Meaning],
    keywords: Keywords,
) -> Typed:
    name = scope.source.text(node.func) if isinstance(node, ast.Call) else "the function"
    if keywords or len(args) != len(type.params):
        raise Misuse(f"`{name}` takes {count(len(type.params), 'argument')}, by position")
    passed, held = [], callee.nature.held
    for position, (arg, param) in enumerate(zip(args, type.params, strict=True), 1):
        value = hazards.refuse_generator(as_value(scope, arg, param, node))
        what = f"argument {position} of `{name}`".replace("{", "(").replace("}", ")")
        value = results.for_any_function(
            scope.at(node), convert(scope.at(node), value, param, what)
        )
        passed.append(value.expr)
        held |= value.nature.held
    result = callee.nature.outline()._replace(own=nature.NEW)
    result = result if callee.nature.fresh else result.item(held)
    return Typed(core.Apply(callee.expr, tuple(passed)), type.result, nature=result)


def _call_library(
    scope: Scope, node: ast.expr, name: str, args: Sequence[Meaning], keywords: Keywords
) -> Typed:
    calling.check_keywords(name, keywords)

    def argument(arg: Meaning) -> calling.Argument:
        return arg.text if isinstance(arg, Text) else as_value(scope, arg, None, node)

    values = [argument(arg) for arg in args]
    named = {keyword: argument(arg) for keyword, arg in keywords.items()}
    b = scope.at(node)
    match node:
        case ast.Call(func=ast.Attribute(value=operand), args=[]) | ast.Call(args=[operand, *_]):
            b.operand = scope.source.text(operand)
        case _:
            b.operand = ""
    return calling.call(b, name, values, named)


def _own_parameters(meaning: Meaning) -> tuple[Type, ...] | None:
    """The types that a function declares, unless it is generic."""
    if isinstance(meaning, Def):
        signature = definitions.signature(meaning)
    elif isinstance(meaning, Closure) and isinstance(meaning.node, ast.FunctionDef):
        signature = nested_signature(meaning)
    elif isinstance(meaning, Closure) and not signatures.parameters(meaning.node):
        return ()
    else:
        return None
    is_generic = signature.variables or set(signature.sizes) - set(signature.params)
    return None if is_generic else tuple(signature.params.values())


def _has_lambdas(node: ast.expr) -> bool:
    match node:
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return any(map(_has_lambdas, parts))
        case ast.IfExp():
            return _has_lambdas(node.body) or _has_lambdas(node.orelse)
        case ast.ListComp():
            return _has_lambdas(node.elt)
    return isinstance(node, ast.Lambda)


@contextmanager
def _inlining(scope: Scope, node: ast.Lambda | ast.FunctionDef) -> Iterator[None]:
    inlined = scope.frame.inlined
    if node in inlined:
        raise Misuse("this function calls itself, and recursion is not allowed")
    inlined.append(node)
    try:
        yield
    finally:
        inlined.pop()
