"""Generic walks over the core language. None of them recurses, and each visits a node once."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from symcheck.language import core

Node = Any
Root = TypeVar("Root")

_SHARED = (core.Definition, core.Claim)


def children(node: Node) -> list[Node]:
    """The nodes directly under `node`, with a call's definition and a hint's theorem."""
    found = []
    for value in vars(node).values():
        if type(value) is tuple:
            found += [item for item in value if isinstance(item, core.Node)]
        elif isinstance(value, core.Node):
            found.append(value)
    return found


def nodes(root: Node, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Every node under `root`, and `root`, children first. It does not enter what `skip` picks."""
    seen = {id(root)}
    stack = [(root, iter(children(root)))]
    while stack:
        node, pending = stack[-1]
        for child in pending:
            if id(child) not in seen and not skip(child):
                seen.add(id(child))
                stack.append((child, iter(children(child))))
                break
        else:
            stack.pop()
            yield node


def is_shared(node: Node) -> bool:
    """As `skip`, keeps a walk out of definitions and other theorems."""
    return isinstance(node, _SHARED)


def transform(
    root: Root, change: Callable[[Node], Node], skip: Callable[[Node], bool] = lambda _: False
) -> Root:
    """Applies `change` to every node, after its children. What does not change stays shared."""
    done: dict[int, Node] = {}
    for node in nodes(root, skip):
        updates = {}
        for name, value in vars(node).items():
            if type(value) is tuple:
                items = tuple([done.get(id(item), item) for item in value])
                if any(new is not old for new, old in zip(items, value, strict=True)):
                    updates[name] = items
            elif done.get(id(value), value) is not value:
                updates[name] = done[id(value)]
        done[id(node)] = change(replace(node, **updates) if updates else node)
    result: Root = done[id(root)]
    return result


def traced(root: Node) -> list[core.Traced]:
    """The calls of PyTorch code under a claim or expression, through definitions and hints."""
    return [node for node in nodes(root) if isinstance(node, core.Traced)]


def is_floating(claim: core.Claim) -> bool:
    """Whether it makes a `floating` call, outside its hints."""
    own = nodes(claim.body, lambda node: isinstance(node, core.Use))
    return any(isinstance(node, core.Traced) and node.wrappers.floating for node in own)


def hypotheses(claim: core.Claim) -> list[core.Assume]:
    """In source order, with one for each name."""
    found: dict[str, core.Assume] = {}
    for node in nodes(claim.body, skip=holds_no_hypothesis):
        if isinstance(node, core.Assume):
            found.setdefault(node.name, node)
    return list(found.values())


def holds_no_hypothesis(node: Node) -> bool:
    return not isinstance(node, core.Block | core.Let | core.If | core.Assume | core.Assert)
