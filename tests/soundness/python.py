"""Runs a spec in Python itself, on fractions or on PyTorch's tensors, as a referee for the reader.

Only the contract's own departures from Python are written in: exact division, no computed
negative index, no negative exponent, and the checks of `Nat` and `Fin`."""

import ast
import math
import operator
from dataclasses import dataclass, replace
from fractions import Fraction

from symcheck import exact

_TORCH_NAMES = ("where", "cat", "stack", "diag", "outer", "maximum", "arange")
# The contract defines these on empty tensors, entry by entry, where PyTorch raises.
_STRICTER = ("non-zero size", "dimension with size 0")


class _Unmet(Exception):
    pass


class _Departures(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.Div: "_divide", ast.Pow: "_power"}.get(type(node.op))
        return _call(name, node.left, node.right) if name else node

    def visit_Constant(self, node):
        return _call("_real", node) if isinstance(node.value, float) else node

    def visit_Call(self, node):
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("implies"), [premise, conclusion]):
                return ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), premise), conclusion])
            case ast.Call(ast.Name("exists" | "forall"), [kind, _]):
                node.args[0] = kind.slice
        return node

    def visit_FunctionDef(self, node):
        for arg in node.args.args:
            arg.annotation = None
        node.returns, node.decorator_list = None, []
        return self.generic_visit(node)


def _call(name, *args):
    return ast.Call(ast.Name(name, ast.Load()), list(args), [])


def _natural(value, bound=math.inf):
    if not 0 <= value < bound:
        raise ValueError(f"{value} is out of range")
    return value


def _assume(condition):
    if not condition:
        raise _Unmet


@dataclass(frozen=True)
class _Box:
    count: int
    items: list

    def __post_init__(self):
        _natural(self.count)


_NAMES = {
    "_divide": lambda x, y: Fraction(x) / y,
    "_power": lambda x, k: x**k if k >= 0 else 1 / Fraction(x) ** -k,
    "assume": _assume,
    "exists": lambda size, holds: any(map(holds, range(size))),
    "forall": lambda size, holds: all(map(holds, range(size))),
    "distinct": lambda xs: all(x not in xs[:i] for i, x in enumerate(xs)),
    "monus": lambda x, y: max(0, x - y),
    "relu": lambda x: max(0, x),
    "prod": math.prod,
    "argmax": lambda xs: xs.index(max(xs)),
    "replace": replace,
    "Box": _Box,
}


def _given(name, value, torch):
    """An input as Python would be given it."""
    if isinstance(value, exact.Tensor):
        kind = {"keep": torch.bool, "labels": torch.long}.get(name, torch.double)
        return torch.tensor([*map(float, value.entries)]).to(kind).reshape(value.shape)
    if isinstance(value, list):
        return [_given(name, item, torch) for item in value]
    if isinstance(value, exact.Table):
        check = _natural if name == "g" else lambda arg: arg
        return lambda arg: _given(name, value(check(arg)), torch)
    return float(value) if torch and isinstance(value, Fraction) else value


def runner(source, torch=None):
    """A function that says how the claim `subject` ends on some inputs."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    tree = ast.fix_missing_locations(_Departures().visit(ast.Module(functions, [])))
    names = {**_NAMES, "_real": float if torch else Fraction}
    if torch:
        names |= {name: getattr(torch, name) for name in _TORCH_NAMES}
        names["tensor"] = lambda xs: torch.tensor(xs, dtype=torch.double)
    exec(compile(tree, "spec", "exec"), names)
    natural, below = names.get("natural"), names.get("below")
    names["natural"] = lambda i: natural(_natural(i))
    names["below"] = lambda n, i: below(n, _natural(i, n))
    names["energy"] = lambda t: sum(map(operator.mul, t.tolist(), range(len(t))))
    params = [arg.arg for arg in functions[-1].args.args]

    def run(inputs):
        names.update({size: inputs.get(size) for size in "nd"})
        try:
            names["subject"](*[_given(name, inputs[name], torch) for name in params])
        except _Unmet:
            return "unmet"
        except AssertionError:
            return "assertion"
        except (ArithmeticError, IndexError, RuntimeError, ValueError) as error:
            return "undecided" if any(text in str(error) for text in _STRICTER) else "undefined"
        return "holds"

    return run
