"""Who changed a claim since its certificate was written: the user, or symcheck?

A certificate has two digests that depend on symcheck: `form`, of the shape that the reader gives
the claim, and `statement`, of its lowered meaning. From format 2 it also has digests of the user's
own text, which settle the question. For format 1, a digest that differs is put down to symcheck
only if the claim uses something that symcheck has since come to read or lower in another way.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from enum import Enum, auto

from symcheck.language import core, walk

from ..catalog.reading import form
from ..common.entry import Entry
from ..projects.origins import dotted
from .storage import Maker, Stored, engine

SELECTING = ("where", "masked_fill")  # the branch that they drop may be undefined
PARTIAL = ("div", "sqrt", "log")
TYPES = (("Tensor",), ("Fin",), ("list",), ("tuple",), ("Callable",))


class Standing(Enum):
    EDITED = auto()  # by the user: it fails
    CURRENT = auto()  # this very symcheck wrote it, so it has to replay
    UNEDITED = auto()  # it may be proved again
    SAME_SHAPE = auto()  # it may be proved again if its `statement` is the same too
    UNTOLD = auto()  # nothing shows an edit or rules one out; it may be proved again


def standing(maker: Maker, stored: Stored, entry: Entry) -> Standing:
    content = stored.content
    claim = maker.session.catalog.claim(entry)
    has_its_shape = form(claim) == content["form"]
    if content["format"] == 1:
        if has_its_shape and entry.is_traced:  # its `statement` is the old tracer's
            return Standing.UNTOLD
        if not has_its_shape and _is_read_anew(claim, maker.wording(entry).under(entry.name)):
            return Standing.UNTOLD
    elif content["engine"] == engine():
        return Standing.CURRENT if has_its_shape else Standing.EDITED
    elif maker.is_as_written(stored, entry):
        return Standing.UNEDITED
    return Standing.SAME_SHAPE if has_its_shape else Standing.EDITED


def _is_read_anew(claim: core.Claim, written: Iterable[ast.AST]) -> bool:
    """Whether it may use a form that has been read in another way since format 1."""
    syntax = [node for part in written for node in ast.walk(part)]
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in syntax}
    operations = [node for node in walk.nodes(claim) if isinstance(node, core.Prim)]
    drops_a_branch = not names.isdisjoint(SELECTING) and any(p.op in PARTIAL for p in operations)
    may_wrap = any(map(_tests_a_sign, operations)) and any(map(_indexes, syntax))
    may_invert = any(map(_inverts, operations))
    return drops_a_branch or may_wrap or may_invert or any(map(_follows_pytorch_now, syntax))


def _follows_pytorch_now(node: ast.AST) -> bool:
    """`x.max(1)[0]`, and `tensor` of a nested comprehension, which may have no rows."""
    match node:
        case ast.Subscript(value=ast.Call() as call):
            return getattr(call.func, "attr", None) in ("max", "min")
        case ast.Call(args=[ast.ListComp(elt=ast.ListComp() | ast.List()), *_]):
            return dotted(node.func)[-1:] == ("tensor",)
    return False


def _tests_a_sign(operation: core.Prim) -> bool:
    """As the reader does with a computed index, which may count from the end."""
    match operation:
        case core.Prim(op="lt", args=(_, core.Const(value=0))):
            return True
    return False


def _inverts(operation: core.Prim) -> bool:
    """As the reader does where an integer exponent is negative."""
    match operation:
        case core.Prim(op="pow", args=(_, core.Prim(op="neg"))):
            return True
    return False


def _indexes(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and dotted(node.value)[-1:] not in TYPES
