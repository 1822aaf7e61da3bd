"""Which attributes the methods of a class hand to something that may change them.

Each use of an attribute is an escape, unless it is known to be a read, or is followed further."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from types import FunctionType, ModuleType
from typing import Literal, NamedTuple

import torch

from .. import private
from .aliases import Body, Callee, Site, body_of, method_of
from .assigning import assignments, name_of
from .changes import WRITERS
from .flows import JOINING, flows
from .functions import all_names_in, captured_by, syntax_of
from .methods import builders_of, is_frameworks, names_of_frameworks, own_methods_of
from .paths import EACH, MEMBER, MODULE_BELOW, TENSOR_BELOW, Path, bare, extended, matches

_READERS = {"len", "int", "float", "bool", "str", "repr", "print", "format", "range", "round"}
_READERS |= {"isinstance", "type", "id", "hasattr", "super", "abs", "sum", "any", "all"}
_READERS |= {"deepcopy", "save", "delattr", "load_state_dict", "bind", "bind_partial"}
_DESCRIBING = {"__repr__", "__str__", "extra_repr"}  # as by `text.format(**self.__dict__)`
_COPYING = {"tolist", "numel", "ndimension", "nelement", "tensor", "new_tensor", "is_tensor"}
_CASTS = {"to", "type_as", "view_as", "expand_as", "reshape_as"}  # they only look at their argument
# Their schemas promise a new tensor, but they may give back the one that they were given.
_PASSING = {"dropout", "atleast_", "broadcast_", "meshgrid", "cartesian_prod", "sum_to_size"}
_PASSING |= {"to_dense", "type_as", "conj_physical", "dequantize", "unsafe_", "einsum", "diff"}
_RENORMING = {"batch_norm", "instance_norm", "moving_avg"}  # their schemas hide a write
_WRITING = {"inplace": False, "max_norm": None, "out": None}  # options, and when each is off
_TESTS = (ast.If, ast.IfExp, ast.While, ast.Assert)
_READING = (ast.BinOp, ast.Compare, ast.FormattedValue, ast.Slice, ast.Subscript, ast.Expr, *_TESTS)
_ASSIGNING = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.For, ast.comprehension)

Reach = Literal[
    "tensor",  # at the path
    "below",  # the tensor, and all under it. A number there needs a line that sets it: see `stores`
    "all",  # and the numbers, as `self.encoder.apply(set_dropout)` and `callback(self)` reach
    "named",  # whatever has that name, a number too
]


class Escape(NamedTuple):
    path: Path
    reach: Reach
    sites: tuple[Site, ...] = ()  # in the method, and in each function on the way from it
    method: str = ""  # none for a constructor, as no call runs it

    def covers(self, path: Path, is_tensor: bool) -> bool:
        if self.reach == "named":
            return self.path[0] in path
        if self.reach == "all":
            return self.is_above(path)
        below = self.reach == "below" and matches((*self.path, TENSOR_BELOW), path, is_tensor)
        return is_tensor and (below or matches(self.path, path, is_tensor))

    def is_above(self, path: Path) -> bool:
        return self.reach != "tensor" and matches((*self.path, MODULE_BELOW, EACH), path, False)


@cache
def escapes_of(kind: type) -> frozenset[Escape]:
    found: set[Escape] = set()
    for name, function in own_methods_of(kind):
        is_building = name in builders_of(kind)
        is_static = isinstance(inspect.getattr_static(kind, name), staticmethod)
        if not is_static and name not in _DESCRIBING:
            escapes = _escapes_in(method_of(kind, function), is_building)
            if is_frameworks(function, kind):
                escapes = _among(escapes, names_of_frameworks(kind))
            found.update(each._replace(method="" if is_building else name) for each in escapes)
    return frozenset(found)


def _among(escapes: Iterator[Escape], names: frozenset[str]) -> Iterator[Escape]:
    """With these attributes in place of `self`, and of an attribute whose name is computed."""
    for escape in escapes:
        if escape.path and escape.path[0].isidentifier():
            yield escape
        elif MEMBER in escape.path:
            yield from (escape._replace(path=(name, MEMBER)) for name in names)
        elif escape.path or escape.reach != "tensor":  # `self.step()` gives nothing away
            reach: Reach = "tensor" if escape.reach == "tensor" else "named"
            yield from (escape._replace(path=(name,), reach=reach) for name in names)


def escapes_in(body: Body, is_building: bool = False) -> Iterator[Escape]:
    return _Uses(body, is_building).escapes()


def tensors_given_away(body: Body) -> Iterator[Escape]:
    """For a body whose roots are tensors, which have no items."""
    return (each for each in escapes_in(body) if MEMBER not in each.path)


def _escapes_in(callee: Callee, is_building: bool) -> Iterator[Escape]:
    if syntax_of(callee.function):
        yield from escapes_in(body_of(callee), is_building)
    elif not is_building:
        yield from (Escape((name,), "named") for name in all_names_in(callee.function.__code__))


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
                for callee in self.body.callees(node):
                    for each in _escapes_in(callee, self.is_building):
                        yield each._replace(sites=(self.body.site(node), *each.sites))
            is_used = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if is_used and self.body.reached(node) and (reach := self._reach(node)):
                yield from self._of(node, reach)

    def _of(self, node: ast.AST, reach: Reach) -> Iterator[Escape]:
        parent, sites = self.parents[node], (self.body.site(node),)
        for path in self.body.reached(node):
            if isinstance(parent, ast.AugAssign):  # `found += self.bank`
                path = extended(path, [MEMBER]) or path
            if self.is_building and bare(path):  # it wraps its layers in others all the time
                yield Escape(bare(path), "tensor", sites)
            elif reach == "below" and not bare(path) and not (self._is_result(node) and not path):
                yield Escape((), "all", sites)
            else:
                yield Escape(bare(path), reach, sites)

    def _is_result(self, node: ast.AST) -> bool:
        """Of the method itself, and not of a function that it makes or calls."""
        above = statement = self.parents[node]
        while not isinstance(above, ast.FunctionDef):
            above = self.parents[above]
        is_own = above is self.body.syntax and not self.body.depth
        return is_own and isinstance(statement, ast.Return)

    def _reach(self, node: ast.AST) -> Reach | None:
        """How far this use lets a change go. None if it is a read, or its result is followed."""
        parent = self.parents[node]
        match parent:
            case ast.Attribute():
                return self._as_receiver(parent)
            case ast.Call(func) if func is node:
                return None
            case ast.Call():
                return self._as_argument(parent, node)
            case ast.keyword(str()) if isinstance(call := self.parents[parent], ast.Call):
                return self._as_argument(call, parent)
            case ast.UnaryOp(op):
                is_safe = not isinstance(op, ast.UAdd)
            case ast.AugAssign(op=op):
                is_safe = self.is_building or not isinstance(op, JOINING)
            case ast.Return():  # `flows` knows that `train` returns `self`
                is_known = self._is_result(node) and hasattr(torch.nn.Module, self.body.syntax.name)
                is_safe = is_known and self.body.reached(node) == {()}
            case _ if isinstance(parent, _ASSIGNING):
                is_safe = all(self._keeps(*each) for each in assignments(parent))
            case _:
                is_safe = isinstance(parent, _READING) or _is_followed(node, parent)
        return None if is_safe else "below"

    def _keeps(self, target: ast.expr, value: ast.expr) -> bool:
        """Whether what is assigned stays in sight. What a constructor stores is seen as held."""
        if not (reached := self.body.reached(value)):
            return True
        if isinstance(target, ast.Name):
            return target.id not in self.outer and self.body.covers(target.id, reached)
        stored = self.body.paths(target)
        return bool(stored) and (self.is_building or stored == reached)

    def _as_receiver(self, member: ast.Attribute) -> Reach | None:
        name, call = member.attr, self.parents[member]
        if not isinstance(call, ast.Call) or call.func is not member:  # `step = self.t.mul_`
            is_holders = hasattr(torch.nn.Module, name) or self.body.paths(member.value) != {()}
            if name in WRITERS and is_holders and not self.is_building:  # `push = self.q.append`
                return "all"
            return "tensor" if callable(getattr(torch.Tensor, name, None)) else None
        is_hook = name.endswith("_hook") and "forward" not in name  # those are seen as they run
        if is_hook or (name == "apply" and not self.is_building):
            is_read = all(isinstance(arg, ast.Lambda) for arg in call.args)
            return None if is_read else "all"
        if name == "numpy":  # an array has ways of its own to be written to
            return "tensor"
        is_read = (_makes_new(name) and hasattr(torch.Tensor, name)) or _is_followed(
            member.value, call
        )  # a view, or a plain change
        return None if is_read and not name.endswith("__") else "tensor"

    def _as_argument(self, call: ast.Call, given: ast.AST) -> Reach | None:
        name, receiver = name_of(call), getattr(call.func, "value", None)
        is_first = bool(call.args) and given is call.args[0]
        is_dropped = isinstance(self.parents[call], ast.Expr)
        if self._calls_wrapped(call) and self.body.contents(given) == {()}:
            return None
        for callee, *_ in self.body.callees(call):
            is_spread = any(isinstance(arg, ast.Starred) for arg in call.args)
            is_open = callee.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
            is_followed = syntax_of(callee) and not (is_spread or is_open)
            return None if is_followed or name == "__init__" else "below"
        if name in ("setattr", "__setattr__", "register_buffer", "register_parameter"):
            is_safe = self.is_building or (is_first and name != "register_buffer")
        elif name == "sum" and receiver is None:  # `sum([], self.t)` is `self.t`
            is_safe = is_first
        elif name in _READERS or name == "__init__" or (self.is_building and name == "Parameter"):
            is_safe = True
        elif name == "getattr" and is_first:  # `getattr(self.t, name)` may be its `mul_`
            return "tensor"
        elif _is_followed(given, call):
            is_safe = name != "setdefault"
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

    def _calls_wrapped(self, call: ast.Call) -> bool:
        """As a decorator's wrapper does with the method, which is read by itself."""
        called = captured_by(self.body.function).get(getattr(call.func, "id", ""))
        return not self.body.depth and type(called) is FunctionType

    def _module(self, node: ast.AST | None) -> ModuleType | None:
        found = None
        if isinstance(node, ast.Name) and node.id not in self.body.function.__code__.co_varnames:
            found = self.body.function.__globals__.get(node.id)
        elif isinstance(node, ast.Attribute) and (above := self._module(node.value)):
            found = vars(above).get(node.attr)
        return found if isinstance(found, ModuleType) else None


def _is_followed(operand: ast.AST, node: ast.AST) -> bool:
    return any(operand is each for each, _ in flows(node))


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
