"""Which attributes the methods of a class hand to something that may change them.

Each use of an attribute is an escape, unless it is known to be a read, or is followed further."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from types import FunctionType, ModuleType
from typing import Literal, NamedTuple

import torch

from .. import private
from .aliases import Body, Path, Site, body_with, matches, name_of, self_of
from .methods import (
    all_names_in,
    builders_of,
    is_frameworks,
    names_of_frameworks,
    own_methods_of,
    syntax_of,
)

_READERS = {"len", "int", "float", "bool", "str", "repr", "print", "format", "range", "round"}
_READERS |= {"isinstance", "type", "id", "hasattr", "super", "abs", "sum", "any", "all"}
_READERS |= {"deepcopy", "save", "delattr", "load_state_dict"}
_DESCRIBING = {"__repr__", "__str__", "extra_repr"}  # as by `text.format(**self.__dict__)`
_COPYING = {"tolist", "numel", "ndimension", "nelement", "tensor", "new_tensor", "is_tensor"}
_CASTS = {"to", "type_as", "view_as", "expand_as", "reshape_as"}  # they only look at their argument
# Their schemas promise a new tensor, but they may give back the one that they were given.
_PASSING = {"dropout", "atleast_", "broadcast_", "meshgrid", "cartesian_prod", "sum_to_size"}
_PASSING |= {"to_dense", "type_as", "conj_physical", "dequantize", "unsafe_", "einsum", "diff"}
_RENORMING = {"batch_norm", "instance_norm", "moving_avg"}  # their schemas hide a write
_WRITING = {"inplace": False, "max_norm": None, "out": None}  # options, and when each is off
_OPERATIONS = (ast.BinOp, ast.Compare, ast.FormattedValue, ast.Slice, ast.AugAssign, ast.Expr)
_JOINING = (ast.Add, ast.Mult, ast.BitOr)
_TESTS = (ast.If, ast.While, ast.Assert)
_CONTAINERS = (ast.Tuple, ast.List, ast.Starred, ast.ListComp, ast.GeneratorExp)

Reach = Literal[
    "tensor",  # at the path
    "items",  # the tensors in a list or a dict there, which `self.bank + [x]` holds too
    "below",  # the tensor, and all under it
    "all",  # and the numbers, as `self.encoder.apply(set_dropout)` reaches
    "named",  # whatever has that name, a number too
]


class Escape(NamedTuple):
    path: Path
    reach: Reach
    sites: tuple[Site, ...] = ()  # in the method, and in each function on the way from it
    method: str = ""  # none for a constructor, as no call runs it
    may_be_returned: bool = False

    def covers(self, path: Path, is_tensor: bool, is_item: bool) -> bool:
        if self.reach == "items":
            ends = range(1, len(path)) if is_tensor and is_item else ()
            return any(matches(self.path, path[:end], False) for end in ends)
        if self.reach == "named":
            return self.path[0] in path
        if self.reach == "all" or (not self.path and self.reach == "below"):
            return matches((*self.path, "***", "*"), path, False)  # `self` gives away numbers too
        below = self.reach == "below" and matches((*self.path, "**"), path, is_tensor)
        return is_tensor and (below or matches(self.path, path, is_tensor))


@cache
def escapes_of(kind: type) -> frozenset[Escape]:
    found: set[Escape] = set()
    for name, function in own_methods_of(kind):
        is_building = name in builders_of(kind)
        is_static = isinstance(inspect.getattr_static(kind, name), staticmethod)
        if not is_static and name not in _DESCRIBING:
            escapes = _escapes_in(function, self_of(function), 0, is_building)
            if is_frameworks(function, kind):
                escapes = _among(escapes, names_of_frameworks(kind))
            found.update(each._replace(method="" if is_building else name) for each in escapes)
    return frozenset(found)


def _among(escapes: Iterator[Escape], names: frozenset[str]) -> Iterator[Escape]:
    """With these attributes in place of `self`, and of an attribute whose name is computed."""
    for escape in escapes:
        if escape.path and escape.path[0].isidentifier():
            yield escape
        elif escape.reach == "items":
            yield from (escape._replace(path=(name,)) for name in names)
        elif escape.path or escape.reach != "tensor":  # `self.step()` gives nothing away
            reach: Reach = "tensor" if escape.reach == "tensor" else "named"
            yield from (escape._replace(path=(name,), reach=reach) for name in names)


def escapes_in(body: Body, is_building: bool) -> Iterator[Escape]:
    return _Uses(body, is_building).escapes()


def tensors_given_away(body: Body) -> Iterator[Escape]:
    """For a body whose roots are tensors, which have no items."""
    return (each for each in escapes_in(body, is_building=False) if each.reach != "items")


def _escapes_in(
    function: FunctionType, roots: Mapping[str, set[Path]], depth: int, is_building: bool
) -> Iterator[Escape]:
    if syntax_of(function):
        yield from escapes_in(body_with(function, roots, depth), is_building)
    elif not is_building:
        yield from (Escape((name,), "named") for name in all_names_in(function.__code__))


@cache
def _makes_new(name: str) -> bool:
    """Whether PyTorch's function or method of this name leaves its arguments alone and apart."""
    may_pass = any(part in name for part in _PASSING | _RENORMING)
    return name in _COPYING or (not may_pass and private.is_functional(name))


class _Uses:
    def __init__(self, body: Body, is_building: bool) -> None:
        self.body, self.is_building = body, is_building
        self.parents = body.parents
        outer = (node for node in body.nodes if isinstance(node, ast.Global | ast.Nonlocal))
        self.outer = {name for node in outer for name in node.names}

    def escapes(self) -> Iterator[Escape]:
        for node in self.body.nodes:
            if isinstance(node, ast.Call):
                for callee, roots in self.body.callees(node):
                    for each in _escapes_in(callee, roots, self.body.depth + 1, self.is_building):
                        yield each._replace(sites=(self.body.site(node), *each.sites))
            is_used = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if is_used and (paths := self.body.paths(node)) and (reach := self._reach(node)):
                sites = (self.body.site(node),)
                for path in paths:  # a constructor wraps its layers in others all the time
                    is_wrapped = self.is_building and path and reach != "items"
                    escape = Escape(path, "tensor" if is_wrapped else reach, sites)
                    yield escape._replace(may_be_returned=self._is_returned(node))

    def _is_returned(self, node: ast.AST) -> bool:
        """Itself, or in a container, which a later line may return."""
        return isinstance(self.parents[node], (ast.Return, ast.Yield, ast.Dict, *_CONTAINERS))

    def _reach(self, node: ast.AST, is_item: bool = False) -> Reach | None:
        """How far this use lets a change go. None if it is a read, or its result is followed."""
        parent = self.parents[node]
        match parent:
            case ast.Attribute() if not is_item:
                return self._as_receiver(parent)
            case ast.Call(func) if func is node:
                return None
            case ast.Call():
                return self._as_argument(parent, node, is_item)
            case ast.keyword(str()) if isinstance(call := self.parents[parent], ast.Call):
                return self._as_argument(call, parent, is_item)
            case ast.Subscript(slice=index):
                is_safe = index is node or not is_item
            case ast.For() | ast.comprehension():
                is_safe = bool(self.body.paths(node))
            case ast.IfExp() | ast.BoolOp():
                is_safe = not is_item or not self._reach(parent, is_item)
            case ast.UnaryOp(op):
                is_safe = not isinstance(op, ast.UAdd)
            case ast.Return():  # as `train` returns `self`
                is_safe = not self.body.depth and self.body.paths(node) == {()}
            case ast.Assign(targets):
                is_safe = all(self._keeps(target, node, is_item) for target in targets)
            case ast.AnnAssign(target):
                is_safe = self._keeps(target, node, is_item)
            case ast.NamedExpr(target):
                is_safe = self._keeps(target, node, is_item) and not self._reach(parent, True)
            case ast.BinOp() | ast.AugAssign() if is_item:  # `found += [self.center]`
                is_safe = False
            case ast.BinOp(op=op) | ast.AugAssign(op=op) if isinstance(op, _JOINING):
                return None if self.is_building else "items"
            case _ if isinstance(parent, _CONTAINERS):
                return self._reach(parent, is_item=True)
            case _:
                is_safe = isinstance(parent, _OPERATIONS + _TESTS)
        return None if is_safe else "below"

    def _keeps(self, target: ast.expr, value: ast.AST, is_item: bool) -> bool:
        """Whether what is assigned stays in sight. What a constructor stores is seen as held."""
        match target:
            case ast.Name(id=name):
                return name not in self.outer and not is_item
            case ast.Tuple(parts) | ast.List(parts):
                return all(self._keeps(part, value, False) for part in parts)
        stored = self.body.paths(target)
        return bool(stored) and (self.is_building or stored == self.body.paths(value))

    def _as_receiver(self, member: ast.Attribute) -> Reach | None:
        name, call = member.attr, self.parents[member]
        if not isinstance(call, ast.Call) or call.func is not member:  # `step = self.t.mul_`
            return "tensor" if callable(getattr(torch.Tensor, name, None)) else None
        is_hook = name.endswith("_hook") and "forward" not in name  # those are seen as they run
        if is_hook or (name == "apply" and not self.is_building):
            is_read = all(isinstance(arg, ast.Lambda) for arg in call.args)
            return None if is_read else "all"
        if name in ("copy", "pop", "popleft", "popitem", "setdefault"):
            return "items"
        if name == "numpy":  # an array has ways of its own to be written to
            return "tensor"
        is_read = _makes_new(name) or bool(self.body.paths(call))  # a view, or a plain change
        return None if is_read and not name.endswith("__") else "tensor"

    def _as_argument(self, call: ast.Call, given: ast.AST, is_item: bool) -> Reach | None:
        name, receiver = name_of(call), getattr(call.func, "value", None)
        is_first = bool(call.args) and given is call.args[0]
        is_dropped = isinstance(self.parents[call], ast.Expr)
        for callee, _ in self.body.callees(call):
            is_spread = any(isinstance(arg, ast.Starred) for arg in call.args)
            is_open = callee.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
            is_followed = syntax_of(callee) and not (is_item or is_spread or is_open)
            return None if is_followed or name == "__init__" else "below"
        if name in ("setattr", "__setattr__", "register_buffer", "register_parameter"):
            is_safe = self.is_building or (is_first and name != "register_buffer")
        elif name == "sum" and receiver is None:  # `sum([], self.t)` is `self.t`
            is_safe = is_first
        elif name in _READERS or name == "__init__" or (self.is_building and name == "Parameter"):
            is_safe = True
        elif self.body.paths(given) & self.body.paths(call) or name in ("getattr", "vars"):
            is_safe = not is_item or bool(self.body.paths(given))
        elif (module := self._module(receiver)) is not None:
            is_safe = _reads_only(module, name, call)
        elif receiver is None or () in self.body.paths(receiver):
            is_safe = False
        elif name.endswith("_"):  # `x.mul_(self.scale)`
            is_safe = name != "set_" and hasattr(torch.Tensor, name)
        else:  # `seen.add(self.center)` is not a tensor's `add`, or its result would be used
            is_method = hasattr(torch.Tensor, name) and not is_dropped
            is_safe = is_method and (name in _CASTS or _makes_new(name))
        return None if is_safe else "below"

    def _module(self, node: ast.AST | None) -> ModuleType | None:
        found = None
        if isinstance(node, ast.Name) and node.id not in self.body.function.__code__.co_varnames:
            found = self.body.function.__globals__.get(node.id)
        elif isinstance(node, ast.Attribute) and (above := self._module(node.value)):
            found = vars(above).get(node.attr)
        return found if isinstance(found, ModuleType) else None


def _is_in_place(module: ModuleType, name: str, call: ast.Call) -> bool:
    """As `F.relu(x, True)` is, and `F.embedding(i, table, max_norm=1)`."""
    code = getattr(getattr(module, name, None), "__code__", None)
    names = code.co_varnames[: code.co_argcount] if code else ()
    given = dict(zip(names, call.args)) | {each.arg or "**": each.value for each in call.keywords}
    is_open = "**" in given or any(isinstance(arg, ast.Starred) for arg in call.args)
    return any(
        is_open or (option in given and getattr(given[option], "value", True) is not off)
        for option, off in _WRITING.items()
        if option in names
    )


def _reads_only(module: ModuleType, name: str, call: ast.Call) -> bool:
    """But for `out=`, `inplace=` and a name that ends in `_`, which are changes plain to see."""
    package, _, part = module.__name__.partition(".")
    if package != "torch":
        return package == "math"
    if part == "nn":  # the weights that a loss is built with are only read
        return name.endswith("Loss")
    if part == "nn.functional":
        return "dropout" not in name and not _is_in_place(module, name, call)
    is_plain = name.endswith("_") and name[0] != "_"
    return is_plain or _makes_new(name) or _makes_new(f"{part}_{name}")
