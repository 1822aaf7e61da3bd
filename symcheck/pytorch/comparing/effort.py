"""About how long one run of a model takes, counted in steps so that it is the same everywhere."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from symcheck.language import core, walk

from .source import NotRunnable, Writer

_CALL_STEPS = 60  # one operation on tensors costs as much as this many on floats
_TENSOR_SPEED = 50  # entries of a tensor in the time of one step
_UNKNOWN_LENGTH = 2  # of a loop whose length comes from the data

Loops = tuple[str, ...]  # the length of each, as Python


class Effort:
    def __init__(self, model: core.Definition, sizes: Sequence[str]) -> None:
        self._writer = Writer(tolerant=False)
        self._names = {name: self._writer.fresh(name) for name in sizes}
        self._nodes: Counter[Loops] = Counter()
        pending: list[tuple[walk.Node, Loops]] = [(model.body, ())]
        while pending:
            node, loops = pending.pop()
            self._nodes[loops] += 1
            inner = (*loops, *map(self._length, _extents(node)))
            pending += [(child, inner) for child in walk.children(node)]
        texts = {text for loops in self._nodes for text in loops}
        self._lengths = {text: compile(text, "<length>", "eval") for text in texts}

    def by_entries(self, sizes: Mapping[str, int]) -> int:
        known = {self._names[name]: size for name, size in sizes.items()}
        lengths = dict.fromkeys(self._lengths, _UNKNOWN_LENGTH)
        for text, code in self._lengths.items():
            try:
                lengths[text] = max(0, eval(code, {}, known))
            except (ArithmeticError, NameError):
                continue
        return sum(n * math.prod(map(lengths.__getitem__, k)) for k, n in self._nodes.items())

    def by_tensors(self, sizes: Mapping[str, int]) -> int:
        return _CALL_STEPS * self._nodes.total() + self.by_entries(sizes) // _TENSOR_SPEED

    def _length(self, extent: core.Expr) -> str:
        try:
            return self._writer.expr(extent, self._names)
        except (KeyError, NotRunnable):
            return str(_UNKNOWN_LENGTH)


def _extents(node: walk.Node) -> Sequence[core.Expr]:
    match node:
        case core.Build(shape):
            return shape
        case core.Scan(count):
            return [count]
        case core.Comprehension(clauses):
            sources = (clause.source for clause in clauses if isinstance(clause, core.For))
            return [source.count for source in sources if isinstance(source, core.Range)]
    return []
