"""Dropping and adding a claim's hypotheses."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symcheck.language import core, walk
from symcheck.language.origin import LoadedClaim, Origin


def without(claim: core.Claim, names: Iterable[str]) -> core.Claim:
    """The claim with these hypotheses left out: their conditions are not even evaluated."""
    dropped = set(names)

    def drop(node: walk.Node) -> walk.Node:
        if not isinstance(node, core.Block):
            return node
        kept = [s for s in node.steps if not (isinstance(s, core.Assume) and s.name in dropped)]
        return node if len(kept) == len(node.steps) else replace(node, steps=tuple(kept))

    if not dropped:
        return claim
    needs = tuple(name for name in claim.needs if name not in dropped)
    return replace(
        claim, body=walk.transform(claim.body, drop, skip=walk.holds_no_hypothesis), needs=needs
    )


def assuming(claim: core.Claim, text: str) -> core.Claim:
    """The claim as if its first line were `assume(text)`. Raises `SpecError`."""
    return _starting_with(claim, _read(claim, text))


def restricted(claim: core.Claim, text: str) -> core.Claim:
    """The claim on those inputs alone at which `text` is defined and true. Raises `SpecError`."""
    condition = _read(claim, text)
    return _starting_with(claim, replace(condition, is_filter=True))


def _starting_with(claim: core.Claim, hypothesis: core.Assume) -> core.Claim:
    return replace(claim, body=replace(claim.body, steps=(hypothesis, *claim.body.steps)))


def _read(claim: core.Claim, text: str) -> core.Assume:
    from symcheck.language.loader import Loader  # a worker that adds none never loads the reader

    origin = claim.origin if isinstance(claim, LoadedClaim) else Origin()
    origin.loader = origin.loader or Loader(origin.roots)
    return origin.loader.hypothesis(claim, text)
