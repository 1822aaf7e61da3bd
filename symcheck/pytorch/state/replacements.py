"""What the methods of a class put in an attribute's place: is it evidently like the old value?"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from types import FunctionType
from typing import Literal

from .changes import Body, Path, name_of
from .methods import assignments, builders_of, own_methods_of, syntax_of

# The new value is a Python number if the old one was; a tensor of the old shape; one with no axes,
# if the old one had none; a truth value; the old tensor itself. Or it may have a fraction.
Form = Literal["number", "tensor", "scalar", "flag", "in place", "fraction"]
Found = Iterator[tuple[Path, frozenset[Form]]]

_IN_PLACE: frozenset[Form] = frozenset({"tensor", "scalar", "in place"})
_RESHAPING = {"resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_", "t_", "transpose_"}
_RESHAPING |= {"as_strided_", "swapaxes_", "swapdims_"}
_NUMBERS = {"len", "int", "float", "bool", "round", "item", "numel", "size", "dim"}
_COPIES = {"detach", "clone", "to", "cpu", "cuda", "contiguous", "float", "double", "type_as"}
_ENTRYWISE = _COPIES | {"add", "sub", "mul", "div", "neg", "abs", "pow", "sqrt", "exp", "log"}
_ENTRYWISE |= {"lerp", "clamp", "clip", "clamp_min", "clamp_max", "minimum", "maximum", "where"}
_ENTRYWISE |= {"addcmul", "addcdiv", "masked_fill", "remainder", "square", "nan_to_num"}
_SHAPED_AS_FIRST = {"zeros_like", "ones_like", "full_like", "randn_like", "rand_like", "roll"}
_SHAPED_AS_FIRST |= {"normalize", "softmax", "flip", "scatter", "scatter_add", "index_add"}
_SHAPED_AS_FIRST |= {"index_copy", "index_fill", "Parameter"}
_REDUCTIONS = {"sum", "mean", "min", "max", "std", "var", "norm", "median", "prod", "any", "all"}


@cache
def replacements_of(kind: type) -> tuple[tuple[str, Path, frozenset[Form]], ...]:
    """With the name of the method of each."""
    return tuple(
        (name, path, forms)
        for name, function in own_methods_of(kind)
        if name not in builders_of(kind) and function.__code__.co_argcount
        for path, forms in _replacements_in(function, {function.__code__.co_varnames[0]: {()}}, 0)
        if path
    )


def _replacements_in(function: FunctionType, roots: Mapping[str, set[Path]], depth: int) -> Found:
    if not (syntax := syntax_of(function)):
        return
    body = Body(function, syntax, roots, depth)
    for node in body.nodes:
        for target, value in _stores(node):
            for path in body.targets(target):
                forms = _Value(body, syntax, path).forms(value) if value else frozenset()
                yield path, forms | _IN_PLACE if isinstance(node, ast.AugAssign) else forms
        if isinstance(node, ast.Call):
            for callee, given in body.callees(node):
                yield from _replacements_in(callee, given, depth + 1)


def _stores(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """With no value where the attribute is deleted, or reshaped in place."""
    match node:
        case ast.Delete(targets):
            yield from ((each, None) for each in targets if not isinstance(each, ast.Name))
        case ast.AugAssign(target, op, value) if not isinstance(target, ast.Name):
            yield target, ast.BinOp(target, op, value)
        case ast.Call(ast.Name(id="delattr"), [holder, key]):
            yield ast.Subscript(holder, key), None
        case ast.Call(ast.Name(id="setattr"), [holder, key, value]):
            yield ast.Subscript(holder, key), value
        case ast.Call(
            ast.Attribute(holder, "register_buffer" | "register_parameter"), [key, value, *_]
        ):
            yield ast.Subscript(holder, key), value
        case ast.Call(ast.Attribute(holder, name)) if name in _RESHAPING:
            yield holder, None
        case _:
            yield from (each for each in assignments(node) if not isinstance(each[0], ast.Name))


class _Value:
    """Of an assignment to the attribute at `path`."""

    def __init__(self, body: Body, syntax: ast.FunctionDef, path: Path) -> None:
        self.body, self.path = body, path
        taken = [*syntax.args.posonlyargs, *syntax.args.args]
        defaults = [*zip(taken[::-1], syntax.args.defaults[::-1])]
        optional = {
            arg.arg
            for arg, default in (*defaults, *zip(syntax.args.kwonlyargs, syntax.args.kw_defaults))
            if isinstance(default, ast.Constant) and default.value is None
        }
        self.parameters = {  # what each is said to be
            arg.arg: ast.unparse(arg.annotation or ast.Name("")) + "None" * (arg.arg in optional)
            for arg in (*taken, *syntax.args.kwonlyargs)
        }
        self.open: set[tuple[str, str]] = set()

    def forms(self, value: ast.expr) -> frozenset[Form]:
        is_like = self._is_like(value)
        holds: dict[Form, bool] = {
            "number": self._is_number(value),
            "tensor": is_like,
            "scalar": is_like or self._is_scalar(value),
            "flag": self._is_flag(value),
            "fraction": _has_fraction(value),
        }
        return frozenset(form for form in holds if holds[form])

    def _always(self, test: Callable[[ast.expr], bool], node: ast.expr, *types: str) -> bool:
        """Of each value of a condition or a local variable. A parameter must be of these types."""
        if isinstance(node, ast.IfExp):
            return test(node.body) and test(node.orelse)
        if not isinstance(node, ast.Name):
            return False
        if (key := (test.__name__, node.id)) in self.open:
            return True
        if node.id in self.parameters and self.parameters[node.id] not in types:
            return self.body.paths(node) == {self.path}
        if node.id not in self.parameters and node.id not in self.body.values:
            return type(self.body.function.__globals__.get(node.id)).__name__ in types
        self.open.add(key)
        holds = all(map(test, self.body.values.get(node.id, ())))
        self.open.remove(key)
        return holds

    def _is_old(self, node: ast.expr) -> bool:
        is_place = isinstance(node, ast.Attribute | ast.Subscript)
        return is_place and self.body.paths(node) == {self.path}

    def _is_number(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant(value):
                return isinstance(value, int | float)
            case ast.Attribute(attr=name):
                return name not in ("data", "T", "grad")
            case ast.Subscript(part) | ast.UnaryOp(_, part):
                return self._is_number(part)
            case ast.BinOp(left, _, right):
                return self._is_number(left) and self._is_number(right)
            case ast.Compare(left, _, parts):
                return all(map(self._is_number, (left, *parts)))
            case ast.BoolOp(_, parts) | ast.Call(ast.Name(id="min" | "max" | "abs" | "pow"), parts):
                return all(map(self._is_number, parts))
            case ast.Call(ast.Attribute(ast.Name(id="math" | "random"))):
                return True
            case ast.Call(ast.Attribute(ast.Name(id="np" | "operator")), parts):
                return all(map(self._is_number, parts))
            case ast.Call():
                return name_of(node) in _NUMBERS
        return self._always(self._is_number, node, "", "int", "float", "bool")

    def _is_like(self, node: ast.expr) -> bool:
        """What is combined with the old tensor, entry by entry, is taken to fit its shape."""
        match node:
            case ast.BinOp(left, op, right):
                is_entrywise = not isinstance(op, ast.MatMult)
                return is_entrywise and (self._is_like(left) or self._is_like(right))
            case ast.UnaryOp(ast.USub() | ast.Invert(), part):
                return self._is_like(part)
            case ast.Call(ast.Attribute(_, "view_as" | "reshape_as" | "expand_as"), [model]):
                return self._is_like(model)
            case ast.Call(ast.Attribute(receiver, name), parts) if name in _ENTRYWISE:
                return any(map(self._is_like, [receiver, *([] if name in _COPIES else parts)]))
            case ast.Call(ast.Attribute(receiver, name), parts):
                is_kept = name in _SHAPED_AS_FIRST or (name[-1] == "_" and name not in _RESHAPING)
                is_function = ast.unparse(receiver).partition(".")[0] in ("torch", "F", "nn")
                return is_kept and self._is_like(parts[0] if is_function and parts else receiver)
        return self._is_old(node) or self._always(self._is_like, node)

    def _is_scalar(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(ast.Attribute(ast.Name(id="torch"), "tensor"), [ast.Constant()]):
                return True
            case ast.Call(ast.Attribute(_, name), [], []) if name in _REDUCTIONS:
                return True
            case ast.Call(ast.Attribute(part, name)) if name in _COPIES:
                return self._is_scalar(part)
            case ast.BinOp(part, _, ast.Constant()) | ast.BinOp(ast.Constant(), _, part):
                return self._is_scalar(part)
        return self._always(self._is_scalar, node)

    def _is_flag(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant(bool()) | ast.Compare() | ast.UnaryOp(ast.Not()):
                return True
            case ast.Call():
                return name_of(node) in ("bool", "any", "all")
            case ast.BoolOp(_, parts):
                return all(map(self._is_flag, parts))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.BitXor(), right):
                return self._is_flag(left) and self._is_flag(right)
        return self._is_old(node) or self._always(self._is_flag, node, "", "bool")


def _has_fraction(node: ast.expr) -> bool:
    match node:
        case ast.Constant(float()) | ast.BinOp(op=ast.Div()) | ast.Call(ast.Name(id="float")):
            return True
        case ast.BinOp(left, _, right):
            return _has_fraction(left) or _has_fraction(right)
    return False
