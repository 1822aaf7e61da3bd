"""Whether a line may store NaN or an infinity. An unknown stands for finite numbers alone."""

from __future__ import annotations

import ast
import builtins
import math
import re
from typing import NamedTuple

import torch

from ..target import is_users_object
from .aliases import Body
from .assigning import name_of
from .functions import constant_in

_INFINITY = re.compile(r"^-?(\w+\.)?(\w+\(.*)?\b(inf|nan)\b['\")]*$")  # `torch.full((1,), -inf)`
_NAMED = re.compile(r"[-+]?(inf(inity)?|nan)", re.IGNORECASE)
_PARTIAL = re.compile(
    r"(log(2|10|1p|it|det)?|r?sqrt|reciprocal|\w*div(ide)?|pow|std|var|a(cos|sin|tanh))_?"
)
_LIBRARIES = (
    torch.Tensor,
    torch,
    torch.nn.functional,
    torch.nn.init,
    torch.nn.Module,
    builtins,
    math,
)
_KNOWN = {name for each in _LIBRARIES for name in dir(each)}


class Doubts(NamedTuple):
    names_infinity: bool = False
    is_partial: bool = False  # it has a step such as `counts.log()`, or one that is not known
    sources: frozenset[str] = frozenset()  # the attributes that it reads, which may be infinite


def is_infinity(value: ast.expr) -> bool:
    if isinstance(value, ast.IfExp):
        return is_infinity(value.body) or is_infinity(value.orelse)
    return bool(_INFINITY.search(ast.unparse(value)))


def doubts_about(body: Body, target: ast.expr, value: ast.expr | None) -> Doubts:
    """With no `value`, the target is part of a call, as in `self.prior.div_(total)`."""
    if not is_users_object(body.function):
        return Doubts()
    call = body.parents.get(target, target)
    call = body.parents[call] if isinstance(call, ast.Attribute) else call
    parts = body.behind(value or call)
    if any(getattr(each, "id", "") in body.parameters for each in parts):
        parts += ast.walk(body.syntax.args)  # `def reset(self, cap=math.inf)`
    return Doubts(
        any(_names_infinity(body, each) for each in parts),
        any(map(_is_partial, parts)),
        frozenset(each.attr for each in parts if isinstance(each, ast.Attribute)),
    )


def _names_infinity(body: Body, node: ast.AST) -> bool:
    match node:
        case ast.Name(id=name):
            value = constant_in(body.function, name)
            return isinstance(value, float) and not math.isfinite(value)
        case ast.Attribute(attr=text) | ast.Constant(str(text)):
            return bool(_NAMED.fullmatch(text))
    return False


def _is_partial(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), divisor):
            return not (isinstance(divisor, ast.Constant) and divisor.value)
        case ast.BinOp(_, ast.Pow(), exponent):
            return not (isinstance(exponent, ast.Constant) and isinstance(exponent.value, int))
        case ast.Call():
            name = name_of(node)
            return bool(_PARTIAL.fullmatch(name)) or name not in _KNOWN
    return False
