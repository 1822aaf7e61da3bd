"""The words in a name."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words(name: str) -> list[str]:
    """`BCEWithLogits_v2` has bce, with, logits and v."""
    return [word.lower() for word in _WORD.findall(name.replace("IoU", "Iou"))]


def snake(name: str) -> str:
    """`SoftDice2D` as `soft_dice2d`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\W", "_", name).lower()


def has_word(name: str, pattern: str) -> bool:
    """Whether a run of whole words of `name`, joined by spaces, matches `pattern`."""
    return re.search(rf"\b(?:{pattern})\b", " ".join(words(name))) is not None
