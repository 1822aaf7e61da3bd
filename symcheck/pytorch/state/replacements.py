"""What the methods of a class put in an attribute's place: is it evidently like the old value?"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

from .aliases import Body, Callee, Site, body_of, method_of
from .assigning import assignments, name_of, setting_by
from .certainty import is_narrow_type
from .functions import constant_in, syntax_of
from .methods import builders_of, is_frameworks, own_methods_of
from .paths import Path

Trait = Literal[
    "number",  # a Python number, if the old value was
    "flag",  # a truth value
    "tensor",  # of the old shape
    "scalar",  # a tensor with no axes, if the old one had none
    "in place",  # the old tensor itself
    "fraction",  # it may be no integer
    "axes",  # it is combined with a tensor that has some, as `x.mean(0)` does
]

_IN_PLACE: frozenset[Trait] = frozenset({"tensor", "scalar", "in place"})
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
_OF_TENSORS = ("data", "T", "grad")
_REDUCTIONS = {"sum", "mean", "min", "max", "std", "var", "norm", "median", "prod", "any", "all"}


class Replacement(NamedTuple):
    path: Path
    evident: frozenset[Trait] = frozenset()  # if each of `sources` is a number
    expected: frozenset[Trait] = frozenset()  # and if the method is given values like the old one
    sources: frozenset[Path] = frozenset()  # the other attributes that the value comes from
    sites: tuple[Site, ...] = ()  # in the method, and in each function on the way from it
    method: str = ""


@cache
def replacements_of(kind: type) -> tuple[Replacement, ...]:
    return tuple(
        each._replace(method=name)
        for name, function in own_methods_of(kind)
        if name not in builders_of(kind)
        for each in _replacements_in(method_of(kind, function))
        if each.path and (each.path[0].isidentifier() or not is_frameworks(function, kind))
    )


def _replacements_in(read: Callee) -> Iterator[Replacement]:
    if not syntax_of(read.function):
        return
    body = body_of(read)
    for node in body.nodes:
        found = [
            _replacement(body, path, value, isinstance(node, ast.AugAssign))
            for target, value in _stores(node)
            for path in body.targets(target)
        ]
        for callee in body.callees(node) if isinstance(node, ast.Call) else ():
            found += _replacements_in(callee)
        yield from (each._replace(sites=(body.site(node), *each.sites)) for each in found)


def _replacement(body: Body, path: Path, value: ast.expr | None, in_place: bool) -> Replacement:
    if value is None:
        return Replacement(path)
    strict, trusting = _Value(body, path, trusts=False), _Value(body, path, trusts=True)
    evident, expected = strict.traits(value), trusting.traits(value)
    if in_place:  # which never changes the shape of a tensor
        evident, expected = evident - {"axes"} | _IN_PLACE, expected - {"axes"} | _IN_PLACE
    return Replacement(path, evident, expected, frozenset(strict.sources | trusting.sources))


def _stores(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """With no value where the attribute is deleted, or reshaped in place."""
    match node:
        case ast.Delete(targets):
            yield from ((each, None) for each in targets if not isinstance(each, ast.Name))
        case ast.AugAssign(target, op, value) if not isinstance(target, ast.Name):
            yield target, ast.BinOp(target, op, value)
        case ast.Call(ast.Name(id="delattr"), [holder, key]):
            yield ast.Subscript(holder, key), None
        case ast.Call() if setting := setting_by(node):
            yield setting
        case ast.Call(ast.Attribute(holder, name)) if name in _RESHAPING:
            yield holder, None
        case _:
            yield from (each for each in assignments(node) if not isinstance(each[0], ast.Name))


class _Value:
    """Of an assignment to the attribute at `path`. If it `trusts` the method's callers, they pass a
    number for a number, and tensors that fit the old one."""

    def __init__(self, body: Body, path: Path, trusts: bool) -> None:
        self.body, self.path, self.trusts, syntax = body, path, trusts, body.syntax
        self.sources: set[Path] = set()
        self.unsaid = ("",) if trusts else ()  # the annotation of a parameter that has none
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

    def traits(self, value: ast.expr) -> frozenset[Trait]:
        is_like = self._is_like(value)
        holds: dict[Trait, bool] = {
            "number": self._is_number(value),
            "tensor": is_like,
            "scalar": is_like or self._is_scalar(value),
            "flag": self._is_flag(value),
            "fraction": _has_fraction(value),
            "axes": self._has_axes(value),
        }
        return frozenset(trait for trait in holds if holds[trait])

    def _always(self, test: Callable[[ast.expr], bool], node: ast.expr, *types: str) -> bool:
        """Of each value of a condition or a local variable. A parameter must be of these types."""
        if isinstance(node, ast.IfExp):
            return test(node.body) and test(node.orelse)
        if not isinstance(node, ast.Name):
            return False
        if (key := (test.__name__, node.id)) in self.open:
            return True
        if node.id in self.parameters and self.parameters[node.id] not in types:
            return self.body.is_only(node, self.path)
        if node.id not in self.parameters and node.id not in self.body.values:
            return type(constant_in(self.body.function, node.id)).__name__ in types
        self.open.add(key)
        holds = all(map(test, self.body.values.get(node.id, ())))
        self.open.remove(key)
        return holds

    def _is_old(self, node: ast.expr) -> bool:
        is_place = isinstance(node, ast.Attribute | ast.Subscript)
        return is_place and self.body.is_only(node, self.path)

    def _is_number(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant(value):
                return isinstance(value, int | float)
            case ast.Attribute(attr="shape" | "ndim") | ast.Attribute(ast.Name(id="math")):
                return True
            case ast.Attribute() | ast.Subscript() if paths := self.body.paths(node):
                self.sources |= paths - {self.path}
                is_own = self.body.paths(node.value) == {()}  # a temperature `self.T`
                return is_own or getattr(node, "attr", "") not in _OF_TENSORS
            case ast.Attribute(attr=name):  # of a parameter, as in `config.lr`
                return self.trusts and name not in _OF_TENSORS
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
        return self._always(self._is_number, node, *self.unsaid, "int", "float", "bool")

    def _is_like(self, node: ast.expr) -> bool:
        match node:
            case ast.BinOp(left, op, right):
                is_entrywise = not isinstance(op, ast.MatMult)
                return is_entrywise and self._combine_like([left, right])
            case ast.UnaryOp(ast.USub() | ast.Invert(), part):
                return self._is_like(part)
            case ast.Call(_, parts, named) if any(
                map(is_narrow_type, (*parts, *(each.value for each in named)))
            ):
                return False
            case ast.Call(ast.Attribute(_, "view_as" | "reshape_as" | "expand_as"), [model]):
                return self._is_like(model)
            case ast.Call(ast.Attribute(receiver, name), parts) if name in _ENTRYWISE:
                own = [] if _is_module(receiver) else [receiver]
                return self._combine_like(own if own and name in _COPIES else [*own, *parts])
            case ast.Call(ast.Attribute(receiver, name), parts):
                is_kept = name in _SHAPED_AS_FIRST or (name[-1] == "_" and name not in _RESHAPING)
                is_function = _is_module(receiver)
                return is_kept and self._is_like(parts[0] if is_function and parts else receiver)
        return self._is_old(node) or self._always(self._is_like, node)

    def _combine_like(self, parts: list[ast.expr]) -> bool:
        """Entry by entry. A part with more axes, or longer ones, would make the result larger."""
        others = [part for part in parts if not self._is_like(part)]
        fit = self.trusts or all(self._is_number(each) or self._is_scalar(each) for each in others)
        return fit and len(others) < len(parts)

    def _has_axes(self, value: ast.expr) -> bool:
        nodes = self.body.behind(value)
        calls = (n for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Attribute))
        return any(
            name_of(call) in _REDUCTIONS
            and len([*call.args, *call.keywords]) > _is_module(getattr(call.func, "value", call))
            for call in calls
        )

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
        return self._is_old(node) or self._always(self._is_flag, node, *self.unsaid, "bool")


def _is_module(node: ast.expr) -> bool:
    return ast.unparse(node).partition(".")[0] in ("torch", "F", "nn")


def _has_fraction(node: ast.expr) -> bool:
    match node:
        case ast.Constant(float()) | ast.BinOp(op=ast.Div()) | ast.Call(ast.Name(id="float")):
            return True
        case ast.BinOp(left, _, right):
            return _has_fraction(left) or _has_fraction(right)
    return False
