"""Swaps rewritten code in for the user's, once a run shows that it needs a size as a number."""

from __future__ import annotations

import builtins
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from symcheck.tensor.outcomes import Leaf, Raises, Returns, Uncovered
from symcheck.tensor.symbolic.cases import Split, before_pinning

from ..recompiling import Swap, functions_in, swapped, swaps_in
from ..target import is_users
from .hooks import Hooks
from .rewrite import HOOKS, rewritten
from .sites import Sites, sites

_UNBOUND = re.compile("NameError|UnboundLocalError")


class Loops:
    """What the runs of one traced function have learnt."""

    def __init__(self) -> None:
        self.sites = Sites()
        self.files: set[str] = set()
        self.swaps: list[Swap] = []

    def run(self, attempt: Callable[[], Leaf | Split]) -> Leaf | Split:
        """The outcome of the first attempt that learns nothing new."""
        while True:
            self.sites.reset()
            with self._swapped():
                outcome = attempt()
            if isinstance(outcome, Raises | Uncovered) and _UNBOUND.search(outcome.origin.reason):
                self.sites.missed_variable()
            if not self.sites.is_stale:
                has_loops = isinstance(outcome, Returns) and next(self.sites.serials) > 1
                return outcome._replace(has_loops=True) if has_loops else outcome  # type: ignore[union-attr, call-arg]

    @contextmanager
    def _swapped(self) -> Iterator[None]:
        with ExitStack() as undo:
            undo.callback(sites.reset, sites.set(self.sites))
            undo.callback(before_pinning.reset, before_pinning.set(self._rewrite_callers))
            vars(builtins).setdefault(HOOKS, Hooks())
            undo.enter_context(swapped(self.swaps))
            yield

    def _rewrite_callers(self) -> None:
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        files = {frame.f_code.co_filename for frame in frames} - self.files
        known = len(self.swaps)
        own = sorted(filter(is_users, files))
        functions = functions_in(
            [each.f_globals for each in frames if each.f_code.co_filename in own]
        )
        for file in own:
            self.swaps += swaps_in(file, functions, rewritten)
        self.files |= files
        if len(self.swaps) > known:
            self.sites.start_again()
