"""What a line shows of the new value of an attribute that is a natural number before it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Literal

from .aliases import Body
from .assigning import name_of
from .functions import constant_in
from .paths import Path

How = Literal["natural", "whole", "variance", "longer", "any", "infinite"]


class Growth:
    def __init__(self, body: Body, path: Path) -> None:
        self.body, self.path = body, path
        args = [arg for arg in ast.walk(body.syntax.args) if isinstance(arg, ast.arg)]
        self.integers = {arg.arg for arg in args if getattr(arg.annotation, "id", "") == "int"}
        self._strides: set[Path] | None = None  # while other attributes pass for natural numbers

    def strides(self, node: ast.expr) -> frozenset[Path] | None:
        """`self.step + self.every` is a natural number if `every` is one."""
        self._strides = strides = set[Path]()
        how, self._strides = self.how(node), None
        return frozenset(strides) if how == "natural" else None

    def may_fall(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        """Whether a minus or an argument can make it negative. Of `self.step + stride()`, the
        line does not tell."""
        match node:
            case ast.expr() if self.how(node) == "natural":
                return False
            case ast.Call() if name_of(node) in ("abs", "len"):
                return False
            case ast.Call(_, [_, _, *_] as parts) if name_of(node) in ("max", "maximum"):
                return all(self.may_fall(part, seen) for part in parts)
            case ast.Sub() | ast.USub():
                return True
            case ast.Name(id=name):
                values = () if name in seen else self.body.values.get(name, ())
                is_given = name in self.body.parameters and not self.body.paths(node)
                return is_given or any(self.may_fall(value, seen | {name}) for value in values)
        return any(self.may_fall(part, seen) for part in ast.iter_child_nodes(node))

    def how(self, node: ast.expr, seen: frozenset[str] = frozenset()) -> How:
        def weakest(parts: Iterable[ast.expr], best: How = "natural") -> How:
            kinds = {best, *(self.how(part, seen) for part in parts)}
            return (
                "any" if kinds & {"any", "longer"} else "whole" if "whole" in kinds else "natural"
            )

        match node:
            case ast.Call(_, [ast.List(parts) | ast.Tuple(parts), *_]) if any(
                isinstance(part, ast.Attribute) and self.path in self.body.paths(part)
                for part in parts
            ) and "cat" in name_of(node):
                return "longer"
            case ast.Constant(int(number)):
                return "natural" if number >= 0 else "whole"
            case ast.Compare() | ast.Call(ast.Name(id="len")) | ast.Attribute(attr="shape"):
                return "natural"
            case ast.Call(ast.Attribute(attr="size" | "numel" | "count_nonzero")):
                return "natural"
            case ast.Call(ast.Attribute(part, "sum" | "item" | "long" | "int")):
                return weakest([part])
            case ast.Call(ast.Name(id="int"), [part]):
                return "natural" if weakest([part]) == "natural" else "whole"
            case ast.Call(ast.Name(id="max"), parts) if weakest(parts) == "whole":
                return min(weakest([part]) for part in parts)  # "natural", if any is
            case ast.Call(ast.Name(id="abs"), [part]) if weakest([part]) == "whole":
                return "natural"
            case ast.Call(ast.Name(id="min" | "max"), parts):
                return weakest(parts)
            case ast.BinOp(left, ast.Mod(), right):  # it has the sign of the divisor
                return "any" if weakest([left]) == "any" else weakest([right])
            case ast.BinOp(left, ast.Add() | ast.Mult() | ast.FloorDiv(), right):
                return weakest([left, right])
            case ast.BinOp(left, ast.Sub(), right):
                return weakest([left, right], "whole")
            case ast.UnaryOp(ast.USub(), part):
                return weakest([part], "whole")
            case ast.Subscript(part):
                return weakest([part])
            case ast.Name(id=name) if name in self.integers:
                values, seen = () if name in seen else self.body.values.get(name, ()), seen | {name}
                return weakest(values, "whole")
            case ast.Name(id=name) if name in self.body.parameters:
                return "any"
            case ast.Name(id=name) if name in self.body.values and name not in seen:
                seen = seen | {name}
                return weakest(self.body.values[name])
            case ast.Name(id=name) if type(fixed := constant_in(self.body.function, name)) is int:
                return weakest([ast.Constant(fixed)])
            case ast.Attribute() if any(self.path[: len(p)] == p for p in self.body.paths(node)):
                return "natural"
            case ast.Attribute() if self._strides is not None and self.body.paths(node):
                self._strides |= self.body.paths(node)
                return "natural"
        return "any"
