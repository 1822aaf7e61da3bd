"""Finds the loaded functions of a file, each with the code that a rewritten copy of it gives."""

from __future__ import annotations

import ast
import gc
import linecache
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import CodeType, FunctionType

Rewrite = Callable[[ast.Module, str], ast.Module]  # of a file's syntax, given its name
Swap = tuple[FunctionType, CodeType]


def functions_in(spaces: Collection[object]) -> list[FunctionType]:
    """Those whose globals are among `spaces`. A decorator may hold one anywhere, so this looks at
    every object, which takes a tenth of a second."""
    if not spaces:
        return []
    was_frozen = gc.get_freeze_count()
    gc.unfreeze()
    found = [each for each in gc.get_referrers(*spaces) if type(each) is FunctionType]
    if was_frozen:
        gc.freeze()
    return found


def swaps_in(file: str, functions: Iterable[FunctionType], rewrite: Rewrite) -> list[Swap]:
    codes = _replacements(file, "".join(linecache.getlines(file)), rewrite)
    own = (each for each in functions if each.__code__.co_filename == file)
    return [(each, codes[each.__code__]) for each in own if each.__code__ in codes]


@contextmanager
def swapped(swaps: Iterable[Swap]) -> Iterator[None]:
    with ExitStack() as undo:
        for function, code in swaps:
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


@lru_cache(maxsize=64)
def _replacements(file: str, source: str, rewrite: Rewrite) -> dict[CodeType, CodeType]:
    """By the code that the source gives, so a function loaded from other text is left alone."""
    try:
        old = compile(source, file, "exec", dont_inherit=True)
        new = compile(rewrite(ast.parse(source), file), file, "exec", dont_inherit=True)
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
