"""Tells a line that surely changes an attribute from one that only may.

Either makes it an unknown of a proof. Only the first lets a counterexample set it: after
`w = self.w[mask]`, which copies, `w /= w.sum()` leaves `self.w` as it was."""

from __future__ import annotations

import ast

import torch

from .aliases import Body
from .assigning import name_of
from .paths import Path

# They give back the tensor itself only for some devices, types or strides.
_MAY_COPY = {"to", "cpu", "cuda", "type_as", "float", "double", "half", "long", "bool"}
_MAY_COPY |= {"contiguous", "reshape", "flatten", "as_tensor", "type", "bfloat16"}
_KEEPING_VALUES = {"to", "cpu", "cuda", "contiguous", "detach", "clone"}
_CASTS = {"to", "type_as", "type", "float", "double", "half", "bfloat16"}
_OF_TENSORS = ("data", "T", "mT")


def is_reached(body: Body, node: ast.AST, is_stored: bool = False) -> bool:
    """Whether an expression that may be an attribute, or a view of one, is that for sure.
    An assignment writes through any index, so it matters whether it `is_stored` to."""
    return _Reach(body).is_sure(node, is_stored)


class _Reach:
    def __init__(self, body: Body) -> None:
        self.body, self.open = body, set[str]()

    def is_sure(self, node: ast.AST, takes_any_index: bool = False) -> bool:
        match node:
            case ast.Name(id=name):
                return self._is_sure_variable(name)
            case ast.Attribute(ast.Name() | ast.Call() | ast.Subscript(), "data", ast.Store()) if (
                self.body.paths(node.value) != {()}
            ):
                return False  # that of a view is the view's alone
            case ast.Attribute(value, name):  # `self.layers[i]`, which has attributes, is no copy
                return self.is_sure(value, takes_any_index=name not in _OF_TENSORS)
            case (
                ast.Subscript(value)
                | ast.Call(ast.Name(id="next"), [value, *_])
                | ast.Call(ast.Attribute(value, "get" | "pop" | "setdefault"))
            ) if node in self.body.parents and self.body.is_gathered(value):
                return False  # it may be another of the things there
            case ast.Subscript(value, index):
                return (takes_any_index or _gives_view(index)) and self.is_sure(value)
            case ast.BinOp() | ast.Dict() | ast.DictComp():  # a loop takes a dict's keys
                return False
            case ast.Call(ast.Attribute()) if name_of(node) in _MAY_COPY:
                return False
        parts = ast.iter_child_nodes(node)
        return all(self.is_sure(part) for part in parts if self.body.reached(_holder(part)))

    def _is_sure_variable(self, name: str) -> bool:
        """With `w = self.w` and then `w = w.clone()`, a later `w` is not."""
        if name in self.open:
            return True
        self.open.add(name)
        values = [v for v in self.body.values.get(name, ()) if not self._is_augmented(v)]
        is_sure = all(self.body.reached(value) and self.is_sure(value) for value in values)
        is_sure = is_sure and not any(_may_pass_over(node, name) for node in self.body.nodes)
        self.open.remove(name)
        return is_sure

    def _is_augmented(self, value: ast.expr) -> bool:
        """`w += 1` leaves `w` the tensor that it was."""
        return isinstance(value, ast.BinOp) and value not in self.body.parents


def _may_pass_over(loop: ast.AST, name: str) -> bool:
    """As `for key, b in self.named_buffers(): if "ema" in key: ...` does, for some `b`."""
    if not isinstance(loop, ast.For | ast.comprehension) or name not in (
        own := _names(loop.target)
    ):
        return False
    parts = list(ast.walk(loop))
    tests = [each.test for each in parts if isinstance(each, ast.If | ast.IfExp)]
    is_picky = any(own & _names(test) for test in (*tests, *getattr(loop, "ifs", ())))
    return is_picky or any(isinstance(each, ast.Break | ast.Return) for each in parts)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _holder(part: ast.AST) -> ast.AST:
    return part.value if isinstance(part, ast.Attribute) else part


def _gives_view(index: ast.expr) -> bool:
    if isinstance(index, ast.Tuple):
        return all(map(_gives_view, index.elts))
    return isinstance(index, ast.Constant | ast.Slice) or (
        isinstance(index, ast.UnaryOp) and isinstance(index.operand, ast.Constant)
    )


def is_moved(body: Body, path: Path, value: ast.expr) -> bool:
    """Whether a new value has the old one's entries, as `self.w.to(x.device)` does."""
    is_module = isinstance(body.owner, type) and issubclass(body.owner, torch.nn.Module)
    override = body.syntax.name if is_module else ""
    match value:
        case ast.Call(ast.Attribute(part, name)) if name == override in _CASTS:
            return is_moved(body, path, part)  # as `nn.Module.to` does to each buffer
        case ast.Call(ast.Name(id=name), [part]) if override == "_apply":
            return name in body.parameters and is_moved(body, path, part)
        case ast.Call(ast.Attribute(part, name), args, named) if name in _KEEPING_VALUES:
            given = [*args, *(each.value for each in named if each.arg == "dtype")]
            is_cast = name == "to" and not all(map(_is_device, given))
            return not is_cast and is_moved(body, path, part)
    return isinstance(value, ast.Attribute) and body.is_only(value, path)


def is_cast(body: Body, path: Path, value: ast.expr) -> bool:
    """As `self.w.to(x)` is, which changes entries only if `x` holds integers."""
    match value:
        case ast.Call(ast.Attribute(part, name)) if name in _CASTS | _KEEPING_VALUES:
            return is_cast(body, path, part)
    return isinstance(value, ast.Attribute) and body.is_only(value, path)


def is_narrow_type(node: ast.expr) -> bool:
    """A tensor of `torch.int8` would round what a call stores in it."""
    kind = vars(torch).get(node.attr) if isinstance(node, ast.Attribute) else None
    return isinstance(kind, torch.dtype) and kind not in (torch.float32, torch.float64)


def _is_device(node: ast.expr) -> bool:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or getattr(node, "attr", getattr(node, "id", "")) == "device"
