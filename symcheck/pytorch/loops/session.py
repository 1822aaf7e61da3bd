"""Swaps rewritten code in for the user's, once a run shows that it needs a size as a number."""

from __future__ import annotations

import ast
import builtins
import gc
import linecache
import re
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import CodeType, FunctionType

from symcheck.tensor.outcomes import Leaf, Raises, Returns, Uncovered
from symcheck.tensor.symbolic.cases import Split, before_pinning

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
        self.swaps: list[tuple[FunctionType, CodeType]] = []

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
            for function, code in self.swaps:
                undo.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = code
            yield

    def _rewrite_callers(self) -> None:
        frames = traceback.walk_stack(sys._getframe())
        files = {frame.f_code.co_filename for frame, _ in frames} - self.files
        codes: dict[CodeType, CodeType] = {}
        for file in sorted(filter(is_users, files)):
            new = _replacements(file, "".join(linecache.getlines(file)))
            self.swaps += [(each, new[each.__code__]) for each in _functions(file, new)]
            codes |= new
        self.files |= files
        if codes:
            self.sites.start_again()


@lru_cache(maxsize=64)
def _replacements(file: str, source: str) -> dict[CodeType, CodeType]:
    """By the code that the source gives, so a function loaded from other text is left alone."""
    try:
        old = compile(source, file, "exec", dont_inherit=True)
        new = compile(rewritten(ast.parse(source), file), file, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError):
        return {}
    before, after = _by_name(old), _by_name(new)
    pairs = ((codes, after[key]) for key, codes in before.items())
    return {
        one: other
        for (one, *twins), (other, *others) in ((a, b) for a, b in pairs if b)
        if not twins and not others and one != other and one.co_freevars == other.co_freevars
    }


def _by_name(module: CodeType) -> dict[tuple[str, int], list[CodeType]]:
    found, pending = defaultdict(list), [module]
    for code in pending:
        found[code.co_qualname, code.co_firstlineno].append(code)
        pending += [each for each in code.co_consts if isinstance(each, CodeType)]
    return found


def _functions(file: str, codes: dict[CodeType, CodeType]) -> list[FunctionType]:
    """Decorators, registries and closures may hold a function anywhere."""
    if not codes:
        return []
    was_frozen = gc.get_freeze_count()
    gc.unfreeze()
    found = [each for each in gc.get_referrers(*_loaded(file)) if _is_from(each, file)]
    if was_frozen:
        gc.freeze()
    return [each for each in found if each.__code__ in codes]


def _loaded(file: str) -> list[object]:
    """The globals of the file's functions that are running."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    spaces = {id(f.f_globals): f.f_globals for f in frames if f.f_code.co_filename == file}
    return list(spaces.values())


def _is_from(thing: object, file: str) -> bool:
    return type(thing) is FunctionType and thing.__code__.co_filename == file
