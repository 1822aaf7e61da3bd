"""What the source of a function does with its parameters, where that tells what they are."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections import defaultdict
from contextlib import suppress

from .meanings import CLASSES, Domains

# For each function of torch, the domains of its first arguments. A method's object is the first.
TAKES: dict[str, tuple[Domains, ...]] = {
    "(log_?)?softmax|(log)?sigmoid|softplus|logsumexp|normalize|tanh": (("real",),),
    "cosine_similarity|cdist|pairwise_distance|(mse|l1|smooth_l1|huber)_loss": (("real",),) * 2,
    "cross_entropy": (("real",), ("labels", "simplex")),
    "nll_loss": (("nonpositive",), ("labels",)),
    "kl_div": ((), ("simplex",)),
    "binary_cross_entropy": (("unit",), ("binary",)),
    "binary_cross_entropy_with_logits": (("real",), ("binary",)),
    "one_hot|bincount|long": (("labels", "binary"),),
    "gather|scatter_?|scatter_add_?|index_select|index_add_?": ((), (), ("labels",)),
    "masked_fill_?|masked_select": ((), ("mask",)),
    "bool": (("mask",),),
    "eq|ne": (CLASSES, CLASSES),
}
# These hand on their tensor's values.
KEEPING = re.compile(
    "view|reshape|flatten|(un)?squeeze|transpose|permute|contiguous|detach|clone|float|to|expand.*"
)
JOINING = ("stack", "cat", "concat", "combinations", "permutations")
MODULES = ("self", "torch", "F", "nn.functional", "torch.nn.functional")


class Uses:
    def __init__(self, source: str) -> None:
        self.domains: dict[str, Domains] = {}
        self.ranks: dict[str, int] = {}  # as in `b, c, h, w = x.shape`
        self.keys: dict[str, list[str]] = defaultdict(list)  # as in `batch["logits"]`
        self.lists: set[str] = set()  # as in `torch.stack(views)`
        self.iterated: set[str] = set()
        self.called: set[str] = set()
        self.complemented: set[str] = set()  # as in `1 - target`
        self.comments = _comments(source)
        self._rebound: dict[str, int] = {}  # the line after which a name is no longer the argument
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
            for node in nodes:
                self._note_binding(node)
            # As in `if self.sigmoid: x = x.sigmoid()`, which says nothing of the usual case.
            branches = (node for node in nodes if isinstance(node, ast.If | ast.IfExp))
            self._optional = {inner for node in branches for inner in ast.walk(node)}
            for node in nodes:
                self._note(node)

    def _note_binding(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) if self._argument(value) != name:
                line = node.end_lineno or node.lineno
                self._rebound[name] = min(line, self._rebound.get(name, line))

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Call(ast.Name(name), args):
                self.called.add(name)
                self._note_call(name, args)
            case ast.Call(ast.Attribute(owner, name), args):
                self._note_call(name, args if ast.unparse(owner) in MODULES else [owner, *args])
            case ast.For(iter=source) | ast.comprehension(iter=source):
                parts = source.args if isinstance(source, ast.Call) else [source]
                self.iterated.update(part.id for part in parts if isinstance(part, ast.Name))
            case ast.UnaryOp(ast.Invert(), operand):
                self._note_domain(operand, ("mask",))
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                self._note_domain(left, CLASSES)
                self._note_domain(right, CLASSES)
            case ast.BinOp(ast.Constant(1), ast.Sub(), right):
                self.complemented.add(self._argument(right))
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))):
                self.keys[name] += [key] * (key not in self.keys[name])
            case ast.Assign([ast.Tuple(names)], value):
                shape = re.fullmatch(r"(\w+)\.(?:shape|size\(\))", ast.unparse(value))
                if shape and not any(isinstance(part, ast.Starred) for part in names):
                    self.ranks.setdefault(shape[1], len(names))

    def _note_call(self, function: str, args: list[ast.expr]) -> None:
        if function in JOINING and args and isinstance(args[0], ast.Name):
            self.lists.add(self._argument(args[0]))
        for pattern, taken in TAKES.items():
            if re.fullmatch(pattern, function):
                for argument, domains in zip(args, taken):
                    self._note_domain(argument, domains)

    def _note_domain(self, node: ast.expr, domains: Domains) -> None:
        if domains and (node not in self._optional or domains != ("real",)):
            self.domains.setdefault(self._argument(node), domains)

    def _argument(self, node: ast.expr) -> str:
        """The parameter or key whose values `node` holds, but for a constant factor."""
        match node:
            case ast.Name(name) if node.lineno <= self._rebound.get(name, node.lineno):
                return name
            case ast.Subscript(_, ast.Constant(str(key))):
                return key
            case ast.Subscript(inner) | ast.BinOp(inner, ast.Div(), ast.Name() | ast.Attribute()):
                return self._argument(inner)
            case ast.Call(ast.Attribute(inner, name)) if KEEPING.fullmatch(name):
                return self._argument(inner)
        return ""


def _comments(source: str) -> str:
    """One after a parameter, as in `x,  # (B, D)`, is put behind that name."""
    lines = []
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                code, text = token.line[: token.start[1]].strip(), token.string.lstrip("# ")
                if parameter := re.fullmatch(r"(\w+)\s*(?::.*)?,?", code):
                    lines.append(f"{parameter[1]}: {text}")
                elif not code or code.startswith("def "):
                    lines.append(text)
    return "\n".join(lines)
