"""Which of a loop's inputs lie behind each of its results in autograd's graph, in every run or in
only some. The others get no gradient at all, which code can tell from a gradient of 0."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

from ..tracing.values.history import doubts_about

Keys = frozenset[object]  # the name of a column, or the id of a tensor from outside
Links = Mapping[str, Keys]  # what lies behind each column or block


class Reach:
    def __init__(self, inputs: Mapping[object, Any], steps: Sequence[Links]) -> None:
        """`inputs` lacks the columns that start unset. Any one or more of `steps` may be taken."""
        live = {key for key, each in inputs.items() if getattr(each, "requires_grad", False)}
        start = {key: frozenset({key} & live) for key in inputs if isinstance(key, str)}
        self.sure = {key for key in live if not doubts_about(inputs[key])}
        self.always, self.ever = _behind(start, steps, and_), _behind(start, steps, or_)

    def surely_recording(self) -> set[object]:
        results = {name for name, keys in self.always.items() if keys & self.sure}
        return {*results, *(self.sure - self.always.keys())}

    def varies(self, results: Sequence[str]) -> bool:
        """Whether an input is behind these in some runs alone."""
        always = {key for name in results for key in self.always.get(name, ())}
        return any(not always >= self.ever.get(name, frozenset()) for name in results)


def _behind(start: Links, steps: Sequence[Links], join: Callable[..., Keys]) -> dict[str, Keys]:
    def joined(options: Iterable[Links]) -> dict[str, Keys]:
        rows = list(options)
        names = {name for row in rows for name in row}
        return {name: reduce(join, (row[name] for row in rows if name in row)) for name in names}

    found = joined(_after(start, step) for step in steps)
    while True:
        later = joined([found, *(_after({**start, **found}, step) for step in steps)])
        if later == found:
            return found
        found = later


def _after(state: Links, step: Links) -> Links:
    """Without what is computed from a column that is not set yet."""
    return {
        name: frozenset().union(*(state[key] if isinstance(key, str) else [key] for key in keys))
        for name, keys in step.items()
        if all(key in state for key in keys if isinstance(key, str))
    }
