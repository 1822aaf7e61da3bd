"""Constants inside PyTorch's functions, which part two formulas that are equal on paper."""

from __future__ import annotations

import re

from symcheck import pytorch
from symcheck.language import core, walk

_ADDS_EPS = "adds its `eps` to the variance"
EFFECTS = {
    "softplus": "is linear above its `threshold`, 20 by default",
    "normalize": "divides by its `eps`, 1e-12 by default, where the norm is smaller",
    "cosine_similarity": "takes a norm below its `eps`, 1e-8 by default, to be `eps`",
    "pairwise_distance": "adds its `eps`, 1e-6 by default, to each difference",
    "binary_cross_entropy": "clamps a logarithm at -100, and its gradient's divisor at 1e-12",
    "layer_norm": _ADDS_EPS,
    "batch_norm": _ADDS_EPS,
    "group_norm": _ADDS_EPS,
}
_CALL = re.compile(rf"\b({'|'.join(EFFECTS)})\(")


def hidden_constants(claim: core.Claim) -> list[str]:
    """A line for each such function that the claim, or the code that it traces, uses."""
    definitions = (node for node in walk.nodes(claim) if isinstance(node, core.Definition))
    sources = [claim.place.text, *(each.place.text for each in definitions if each.place)]
    where = dict.fromkeys(_CALL.findall("\n".join(sources)), "")
    for operation, place in pytorch.operations(claim):
        for name in (operation.removeprefix("native_"), *_CALL.findall(place.text)):
            where.setdefault(name, f" (at {place.file}:{place.line})")
    return [f"`{name}` {EFFECTS[name]}{at}" for name, at in where.items() if name in EFFECTS]
