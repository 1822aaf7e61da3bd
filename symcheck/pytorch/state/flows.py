"""Which of its operands an expression may be, be a part of, or hold.

An operand that is not listed here is not followed, so `escapes` must account for it."""

from __future__ import annotations

import ast
from collections.abc import Container

from .assigning import name_of
from .methods import MODULES, TENSORS
from .paths import EACH, IN, LOOSE, MEMBER, MODULE_BELOW, SOME, TENSOR_BELOW, VIEW, Path

Flow = tuple[ast.expr, Path]  # an operand, and the keys that lead from it to the value

JOINING = (ast.Add, ast.Mult, ast.BitOr)  # of lists and dicts too
_ALIASES = {"detach", "view", "view_as", "reshape", "flatten", "squeeze", "t", "unsqueeze", "to"}
_ALIASES |= {"transpose", "permute", "narrow", "select", "diagonal", "expand", "contiguous", "cpu"}
_ALIASES |= {"float", "double", "bfloat16", "type", "type_as", "numpy", "as_tensor", "cuda"}
_ALIASES |= {"expand_as", "half", "long", "bool", "train", "eval"}
_SPLITTING = ("chunk", "split", "unbind")
_LISTED, _PAIRED = (EACH, IN), (EACH, IN, IN)
_OF_FUNCTIONS: dict[str, Path] = {"zip": _PAIRED, "enumerate": _PAIRED, "vars": ()}
_OF_FUNCTIONS |= dict.fromkeys(("reversed", "list", "tuple", "iter", "sorted", "chain"), _LISTED)
_OF_METHODS: dict[str, Path] = dict.fromkeys(("values", "children", "__iter__"), _LISTED)
_OF_METHODS |= dict.fromkeys(_SPLITTING, _LISTED)
_OF_METHODS |= dict.fromkeys(("items", "named_children"), _PAIRED)
_OF_METHODS |= dict.fromkeys(("copy", "popitem", "_replace", "_asdict"), (MEMBER, IN))
_OF_METHODS |= {
    name: (TENSOR_BELOW if name in TENSORS else MODULE_BELOW, *[IN] * (1 + ("named" in name)))
    for name in TENSORS | MODULES
    if "param" not in name  # weights are unknowns anyway
}


def flows(node: ast.AST, parameters: Container[str] = ()) -> list[Flow]:
    """But for variables and attributes. A key among the `parameters` may be each one."""
    match node:
        case ast.Subscript(value, ast.Slice()):
            return [(value, (VIEW,)), (value, (MEMBER, IN))]
        case ast.Subscript(value, index):
            return [(value, (key_of(index, parameters),))]
        case ast.Starred(value):
            return [(value, (EACH,))]
        case ast.NamedExpr(_, value):
            return [(value, ())]
        case ast.IfExp(_, first, second):
            return [(first, ()), (second, ())]
        case ast.BoolOp(_, parts):
            return [(part, ()) for part in parts]
        case ast.BinOp(left, op, right) if isinstance(op, JOINING):
            return [(left, (MEMBER, IN)), (right, (MEMBER, IN))]
        case ast.Tuple(parts) | ast.List(parts):
            return [(part, (IN,)) for part in parts]
        case ast.ListComp(part) | ast.GeneratorExp(part) | ast.DictComp(_, part):
            return [(part, (IN,))]
        case ast.Dict(keys, parts):
            return [(part, (IN,) if key else _LISTED) for key, part in zip(keys, parts)]
        case ast.Call():
            return _of_call(node, parameters)
    return []


def key_of(index: ast.expr, parameters: Container[str]) -> str:
    match index:
        case ast.Constant(int(key) | str(key)) if not isinstance(key, bool):
            return str(key)
        case ast.Constant(key) if key is ...:  # see `each_item`
            return EACH
    return EACH if isinstance(index, ast.Name) and index.id in parameters else SOME


def _of_call(call: ast.Call, parameters: Container[str]) -> list[Flow]:
    name = name_of(call)
    match call.func, call.args:
        case ast.Name(id="getattr"), [holder, key, *defaults]:
            return [(holder, (key_of(key, parameters),)), *((each, ()) for each in defaults)]
        case ast.Name(id="next"), [source, *defaults]:
            return [(source, (SOME,)), *((each, ()) for each in defaults)]
        case ast.Name() | ast.Attribute(ast.Name(id="itertools")), args if name in _OF_FUNCTIONS:
            return [(arg, _OF_FUNCTIONS[name]) for arg in args]
        case ast.Name(id="sum"), [lists, _]:
            return [(lists, (EACH, MEMBER, IN))]
        case ast.Attribute(ast.Name(id="torch")), [first, *_] if name in _SPLITTING:
            return [(first, _LISTED)]
        case ast.Attribute(ast.Name(id="torch")), [first, *_]:
            return [(first, ())] if name in _ALIASES else []
        case ast.Attribute(holder, "get_buffer" | "get_submodule"), [ast.Constant(str(key))]:
            return [(holder, tuple(key.split(".")))]
        case ast.Attribute(holder, "get_buffer" | "get_submodule"), _:
            return [(holder, (LOOSE, EACH))]
        case ast.Attribute(holder, "get" | "setdefault" | "pop" | "__getitem__"), [key, *defaults]:
            return [(holder, (key_of(key, parameters),)), *((each, ()) for each in defaults)]
        case ast.Attribute(holder, "pop" | "popleft"), []:
            return [(holder, (MEMBER,))]
        case ast.Attribute(holder), _ if name in _OF_METHODS:
            return [(holder, _OF_METHODS[name])]
        case ast.Attribute(holder), _ if name in _ALIASES or name[-1] == "_":
            return [(holder, ())]
    return []
