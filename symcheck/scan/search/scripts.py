"""Tells a script, whose import would do its work, from a module that only defines things."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..usage.words import has_word
from .modules import Module

# A call for its effect alone is work, unless it only logs, registers or configures.
SETTING_UP = (
    "print|log|logger|logging|warn|warnings|filterwarnings|simplefilter|register|setattr|setdefault"
    "|seed|set|append|insert|extend|update|add|use|config|filter|require|requires|check|globals"
    "|stdout|stderr|pop|remove module|eval|freeze|deprecate|deprecated|export|patch"
)
# A call whose value is used is no work, unless it has one of these words.
WORKING = (
    "parse args|parse known args|main|train|training|fit|run|launch|backward|step|evaluate|open"
    "|write|save|dump|touch|mkdir|makedirs|unlink|rmtree|system|popen|download|urlopen|input"
    "|data loader|dataset|from pretrained|read csv|init process group|sleep"
)
Function = ast.FunctionDef | ast.AsyncFunctionDef


def work_at_import(module: Module) -> str | None:
    """The place, as `file:line`, at which importing it would run a script. Also if that script
    is another file of the project, as in `from train import model`."""
    seen = {module.file}
    pending = [module]
    for current in pending:
        if (line := _first_work(current.tree)) is not None:
            return f"{current.file}:{line}"
        for node in _run_at_import(current.tree):
            is_import = isinstance(node, ast.Import | ast.ImportFrom)
            for name in current.imported_by(node) if is_import else []:  # type: ignore[arg-type]
                other = current.beside(name)
                # A package's `__init__.py` is written to be imported.
                if other and other.file not in seen and other.file.stem != "__init__":
                    seen.add(other.file)
                    pending.append(other)
    return None


def _first_work(tree: ast.Module) -> int | None:
    functions = {node.name: node for node in tree.body if isinstance(node, Function)}
    for node in _run_at_import(tree):
        if isinstance(node, ast.While):
            return node.lineno
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            name = _callee(node.value)
            if not has_word(name, SETTING_UP) and not name.startswith("_"):
                return node.lineno
        if isinstance(node, ast.Call) and _works(node, functions, set()):
            return node.lineno
    return None


def _works(call: ast.Call, functions: dict[str, Function], seen: set[str]) -> bool:
    name = _callee(call)
    if name.startswith(("sys.stdout.", "sys.stderr.")):
        return False
    if has_word(name.rpartition(".")[2], WORKING) or name.startswith(("wandb.", "torch.load")):
        return True
    if name not in functions or name in seen:
        return False
    seen.add(name)
    inner = (node for body in functions[name].body for node in _run_at_import(body))
    return any(_works(node, functions, seen) for node in inner if isinstance(node, ast.Call))


def _callee(call: ast.Call) -> str:
    """`Trainer(model).fit` as `Trainer.fit`."""
    parts: list[str] = []
    node = call.func
    while isinstance(node, ast.Attribute | ast.Call | ast.Subscript):
        parts[:0] = [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return ".".join([getattr(node, "id", ""), *parts])


def _run_at_import(root: ast.AST) -> Iterator[ast.AST]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If) and _is_main_guard(node.test):
            pending += reversed(node.orelse)
        elif not isinstance(node, Function | ast.Lambda | ast.ClassDef):
            yield node
            pending += reversed(list(ast.iter_child_nodes(node)))


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(left, [ast.Eq()], [right]):
            return {ast.unparse(left), ast.unparse(right)} == {"__name__", "'__main__'"}
    return False
