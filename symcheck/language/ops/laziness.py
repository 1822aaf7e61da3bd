"""Computing a tensor's entries only where they are read.

PyTorch computes `p * log(p)` in full, and `where` drops the entries that are NaN. Here such an
entry would make the whole run undefined, so it must never be computed.
"""

from __future__ import annotations

from dataclasses import replace

from symcheck.language import core, walk

_PARTIAL = ("div", "sqrt", "log", "asin")


def may_be_nan(expr: core.Expr) -> bool:
    return any(map(_is_partial, walk.nodes(expr)))


def may_wait(expr: core.Expr) -> bool:
    """Whether it may be NaN, and holds nothing that Python would have to run all the same."""
    return may_be_nan(expr) and not any(
        isinstance(node, core.Assert | core.Traced) for node in walk.nodes(expr)
    )


def by_entry(tensor: core.Expr) -> core.Expr | None:
    """A function from indices to the entries of `tensor`, if it is built entry by entry."""
    match tensor:
        case core.Build(_, indices, entry):
            return core.Lambda(indices, entry)
        case core.Call(definition, args, place):
            body = by_entry(definition.body)
            return body and core.Call(replace(definition, body=body, result=None), args, place)
        case core.Block(steps, result):
            return _block(list(steps), result)
    return None


def _block(steps: list[core.Step], result: core.Expr) -> core.Expr | None:
    match steps, result:
        case [*earlier, core.Let(name, value)], core.Var() if result.name == name:
            return _block(earlier, value)
    rest = by_entry(result)
    if rest is None:
        return None
    block = core.Block((), rest)
    for step in reversed(steps):
        if isinstance(step, core.Let) and (function := _if_only_read(step, block)):
            step, block = core.Let(step.name, function), _calling(step.name, block)
        block = core.Block((step, *block.steps), block.result)
    return block if block.steps else block.result


def _is_partial(node: walk.Node) -> bool:
    if not isinstance(node, core.Prim) or node.op not in _PARTIAL:
        return False
    divisor = node.args[-1]
    return not (node.op == "div" and isinstance(divisor, core.Const) and divisor.value)


def _is_entry(name: str, node: walk.Node) -> bool:
    match node:
        case core.At(source=core.Var() as source, safe=True):
            return source.name == name
    return False


def _if_only_read(step: core.Let, block: core.Block) -> core.Expr | None:
    """`by_entry` of a tensor that may be NaN, if `block` uses nothing of it but entries."""
    name = step.name
    is_used_whole = any(
        isinstance(child, core.Var) and child.name == name and not _is_entry(name, node)
        for node in walk.nodes(block, skip=walk.is_shared)
        for child in walk.children(node)
    )
    return by_entry(step.value) if may_be_nan(step.value) and not is_used_whole else None


def _calling(name: str, block: core.Block) -> core.Block:
    def change(node: walk.Node) -> walk.Node:
        return core.Apply(node.source, node.indices) if _is_entry(name, node) else node

    return walk.transform(block, change, skip=walk.is_shared)
