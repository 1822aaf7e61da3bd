"""The way from an instance to what it holds, and patterns of such ways."""

from __future__ import annotations

from collections.abc import Iterable

Path = tuple[str, ...]  # attributes, keys and positions, from `self`

# The keys of a pattern that stand for others.
EACH = "*"
TENSOR_BELOW = "**"
MODULE_BELOW = "***"  # or the object itself
ITEM = "[*]"  # each item of a dict, but no attribute: `self.meter.update(x)` is only a call
VIEW = ":"  # a slice, if it is a tensor
# These may mean only some of what they match.
SOME = "?"  # as in `self.heads[-1]`
MEMBER = "[?]"  # of a container: `self.a + x` holds the items of a list, but none of a tensor
LOOSE = "<loose>"  # at any depth, as `node` is after `while ...: node = node.next`
VAGUE = {SOME, MEMBER, LOOSE}

IN = "<in>"  # at the end, once for each new container around it: `[self.t]` is ("t", IN)
LENGTH = "<length>"  # the key under which a container is held to have its length


class Field(str):
    """The name of a part that has a position too, as in a named tuple or a `Sequential`."""

    position: str


def field(name: str, position: int) -> Field:
    made = Field(name)
    made.position = str(position)
    return made


def bare(path: Path) -> Path:
    """What the new containers hold."""
    return path[: path.index(IN)] if IN in path else path


def extended(path: Path, keys: Iterable[str]) -> Path | None:
    for key in keys:
        if key in (TENSOR_BELOW, MODULE_BELOW):
            path = (*bare(path), key)
        elif key == IN or IN not in path:
            path = (*path, key)
        elif key == VIEW:
            return None
        else:
            path = path[:-1]
    return path


def is_under(path: Path, tops: Iterable[Path]) -> bool:
    return any(path[: len(top)] == top for top in tops)


def _is_position(key: str) -> bool:
    return not key.isidentifier() and key not in (LENGTH, MEMBER)


def matches(pattern: Path, path: Path, is_tensor: bool, is_item: bool = False) -> bool:
    """A pattern may go on past a tensor, to name a slice of it."""
    if not path:
        return not pattern or (is_tensor and all(map(_is_position, pattern)))
    if not pattern:
        return False
    first, rest = pattern[0], pattern[1:]
    if first == TENSOR_BELOW:
        return is_tensor and MEMBER not in rest
    if first in (MODULE_BELOW, LOOSE):
        here = matches(rest, path, is_tensor, is_item)
        return here or matches(pattern, path[1:], is_tensor, is_item)
    if pattern == (ITEM,):
        return is_item and len(path) == 1
    is_same = first in (EACH, SOME, MEMBER, path[0], getattr(path[0], "position", None))
    return is_same and matches(rest, path[1:], is_tensor, is_item)
