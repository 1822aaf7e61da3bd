"""Which definitions in some modules are losses or metrics, as far as their text tells."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..usage.words import has_word, snake
from .modules import Module, Selection

LOSS = (
    r"\w*loss(es)?|criteri(on|a|ons)|objectives?|metrics?|penalty|regulari[sz](er|ation)s?"
    "|divergence|nll|nce|entropy|mse|mae|rmse|psnr|ssim|accuracy|perplexity|elbo|iou|dice"
)
LOSS_PLACE = r"\w*loss(es)?|criteri(on|a|ons)|objectives?|\w*metrics?|regulari[sz](er|ation)s?"
MEASURE = "error|score|distance|similarity|correlation|corrcoef|coefficient|precision|recall|f1"
HELPER_PLACE = "utils?|utilities|helpers?|common|misc|base|checks"
HELPER = "reduce|masked|safe|normali[sz]e|pairwise|gather|flatten|pad|to|mean|sum|whiten|off"
FACTORY = "get|build|make|create|register|load|plot|print|save|parse|setup|is|check|validate|test"
NETWORK = "net|network|model|head|block|layer|encoder|decoder|backbone|meter|config|wrapper"
REDUCTIONS = {"mean", "sum", "norm", "item"}
CALLED = ("forward", "__call__")

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Candidate:
    module: Module
    name: str
    line: int
    is_sure: bool  # if not, a trial run decides, and it is left out if it cannot be called
    is_per_sample: bool = False  # it counts also if its result is not a single number
    is_likely: bool = False  # it stands among losses

    @property
    def target(self) -> str:
        return f"{self.module.name}:{self.name}".removesuffix(":")


def losses(selections: Sequence[Selection]) -> list[Candidate]:
    selections = [each for each in selections if each.only or uses_torch(each.module)]
    calls = Counter(
        node.func.id
        for selection in selections
        for definition in definitions(selection.module)
        for node in ast.walk(definition)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        if node.func.id != snake(definition.name)  # as a class that only wraps its function
    )
    found: dict[tuple[object, str], Candidate] = {}
    for selection in selections:
        for candidate in _losses_in(selection, calls):
            found.setdefault((candidate.module.file, candidate.name), candidate)
    return list(found.values())


def unreadable(selections: Sequence[Selection]) -> list[Candidate]:
    """A stand-in for the losses of each file that should have some, and does not parse."""
    broken = (each for each in selections if each.module.error and not each.only)
    meant = (each.module for each in broken if each.is_named or is_loss_place(each.module))
    return [Candidate(module, "", 1, True) for module in meant]


def callables(selection: Selection) -> list[Candidate]:
    """Every public function and module that may take tensors, whether it is a loss or not."""
    if selection.only:
        return [_named(selection.module, selection.only)]
    module = selection.module
    return [
        Candidate(module, node.name, node.lineno, _is_named_as_loss(node), True, _reduces(node))
        for node in definitions(module)
        if _may_take_tensors(node) and uses_torch(module)
    ]


def bound_names(module: Module) -> set[str]:
    """Those that its top level imports or assigns."""
    nodes = (
        n for top in module.tree.body if not isinstance(top, Definition) for n in ast.walk(top)
    )
    return {
        (node.asname or node.name) if isinstance(node, ast.alias) else node.id
        for node in nodes
        if isinstance(node, ast.alias | ast.Name)
    }


def definitions(module: Module) -> list[Definition]:
    """Those at the top of the module, also under an `if` or a `try`. The last of a name counts."""
    found: dict[str, Definition] = {}
    pending = module.tree.body[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            found[node.name] = node
        elif isinstance(node, ast.If | ast.Try) and "__main__" not in ast.dump(node)[:200]:
            pending += reversed([*node.body, *node.orelse])
    return list(found.values())


def uses_torch(module: Module) -> bool:
    """A module that imports no array library counts too: `(x - y).abs().mean()` needs none."""
    imports = (n for n in ast.walk(module.tree) if isinstance(n, ast.Import | ast.ImportFrom))
    packages = {name.partition(".")[0] for node in imports for name in module.imported_by(node)}
    others = {"numpy", "jax", "tensorflow", "keras", "sklearn", "scipy", "pandas"}
    return "symcheck" not in packages and ("torch" in packages or not packages & others)


def is_loss_place(module: Module) -> bool:
    return has_word(f"{module.name}.{module.file.parent.name}", LOSS_PLACE)


def _losses_in(selection: Selection, calls: Counter[str]) -> Iterator[Candidate]:
    module = selection.module
    if selection.only:
        yield _named(module, selection.only)
        return
    holds_helpers = has_word(module.file.stem, HELPER_PLACE) and not selection.is_named
    holds_losses = is_loss_place(module) and not holds_helpers
    for node in filter(_may_take_tensors, definitions(module)):
        is_called = calls[node.name] > 0
        is_helper = is_called and (holds_helpers or has_word(node.name, HELPER))
        if is_helper and not has_word(node.name, LOSS_PLACE):
            continue
        if _is_named_as_loss(node):
            is_part = is_called and not has_word(node.name, LOSS_PLACE)
            yield Candidate(module, node.name, node.lineno, not is_part, not is_part)
        elif holds_losses or selection.is_named or (_may_measure(node) and not holds_helpers):
            is_per_sample = not is_called and _is_described_as_loss(node)
            yield Candidate(module, node.name, node.lineno, False, is_per_sample, not is_called)


def _named(module: Module, name: str) -> Candidate:
    lines = {node.name: node.lineno for node in definitions(module)}
    return Candidate(module, name, lines.get(name.partition(".")[0], 1), True, True)


def _may_take_tensors(node: Definition) -> bool:
    if node.name.startswith("_") or has_word(node.name, "^(base|abstract)|(base|mixin)$"):
        return False
    if isinstance(node, ast.FunctionDef):
        is_factory = has_word(node.name.partition("_")[0], FACTORY)
        takes = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        return bool(takes) and not (is_factory and not _reduces(node))
    bases = " ".join(map(ast.unparse, node.bases))
    if re.search(r"\b(Function|\w*Enum|\w*Error|Exception|NamedTuple|TypedDict|Protocol)\b", bases):
        return False
    method = _called_method(node)
    if method is None:
        return has_word(bases, LOSS) or (bool(bases) and _is_named_as_loss(node))
    return any(isinstance(inner, ast.Return) for inner in ast.walk(method))  # else it is abstract


def _is_named_as_loss(node: Definition) -> bool:
    if isinstance(node, ast.FunctionDef):
        return has_word(node.name, LOSS)
    bases = " ".join(map(ast.unparse, node.bases))
    is_loss = has_word(node.name, LOSS) or has_word(bases, r"\w*loss|criterion")
    return is_loss and not has_word(node.name, f"({NETWORK})$")


def _is_described_as_loss(node: Definition) -> bool:
    return has_word((ast.get_docstring(node) or "").partition("\n")[0], LOSS)


def _called_method(node: ast.ClassDef) -> ast.FunctionDef | None:
    methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
    return next((method for method in methods if method.name in CALLED), None)


def _may_measure(node: Definition) -> bool:
    return has_word(node.name, MEASURE) or _reduces(node)


def _reduces(node: Definition) -> bool:
    """Whether it takes a whole tensor to one number somewhere, as `x.mean()` does."""
    body = node if isinstance(node, ast.FunctionDef) else _called_method(node)
    for call in ast.walk(body) if body and not has_word(node.name, NETWORK) else ():
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
            is_torchs = ast.unparse(call.func.value) in ("torch", "F", "nn.functional")
            is_whole = len(call.args) == is_torchs and not call.keywords
            name = call.func.attr
            if (name in REDUCTIONS and is_whole) or (is_torchs and has_word(name, f"{LOSS}|kl")):
                return True
    return False
