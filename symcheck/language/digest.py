"""A digest of what a claim means."""

from __future__ import annotations

from fractions import Fraction
from hashlib import sha256
from weakref import WeakKeyDictionary

from symcheck.language import core, walk

_IGNORED = {"place", "doc", "origin"}
_known: WeakKeyDictionary[core.Definition | core.Claim, str] = WeakKeyDictionary()


def fingerprint(claim: core.Claim) -> str:
    """Covers the claim's kind, types, body and needs, and the definitions and hints under it.

    It leaves out places, docstrings and the claim's name, and the code that a `Traced` names."""
    digests: dict[int, str] = {}

    def text(value: object) -> str:
        if isinstance(value, core.Node):
            return digests.get(id(value)) or _known[value]  # type: ignore[index]
        if type(value) is tuple:
            return f"({','.join(map(text, value))})"
        if isinstance(value, Fraction):
            return f"{value.numerator:x}/{value.denominator:x}"
        return f"{value:#x}" if type(value) is int else repr(value)

    for node in walk.nodes(claim, skip=lambda child: walk.is_shared(child) and child in _known):
        is_claim = isinstance(node, core.Claim)
        fields = [
            text(value)
            for name, value in vars(node).items()
            if name not in _IGNORED and not (is_claim and name == "name")
        ]
        label = "Claim" if is_claim else type(node).__name__
        digest = sha256(f"{label}({','.join(fields)})".encode(errors="replace")).hexdigest()
        digests[id(node)] = digest
        if walk.is_shared(node):
            _known[node] = digest
    return digests[id(claim)]
