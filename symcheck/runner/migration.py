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

from .certificates import Maker, Stored, engine
from .entry import Entry
from .reading import form


class Standing(Enum):
    EDITED = auto()  # by the user: it fails
    CURRENT = auto()  # this very symcheck wrote it, so it has to replay
    UNEDITED = auto()  # it may be proved again
    SAME_SHAPE = auto()  # it may be proved again if its `statement` is the same too
    UNTOLD = auto()  # nothing shows an edit or rules one out; it may be proved again


def standing(maker: Maker, stored: Stored, entry: Entry) -> Standing:
    content = stored.content
    has_its_shape = form(maker.session.catalog.claim(entry)) == content["form"]
    if content["format"] == 1:
        written = maker.wording(entry).under(entry.name)
        if _is_read_anew(written) or (has_its_shape and entry.is_traced):
            return Standing.UNTOLD
    elif content["engine"] == engine():
        return Standing.CURRENT if has_its_shape else Standing.EDITED
    elif maker.is_as_written(stored, entry):
        return Standing.UNEDITED
    return Standing.SAME_SHAPE if has_its_shape else Standing.EDITED


def _is_read_anew(written: Iterable[ast.AST]) -> bool:
    return False
