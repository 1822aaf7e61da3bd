"""Reading each declaration once, in the order in which it is needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from symcheck.language.errors import Misuse, SpecError

Result = TypeVar("Result")

_DEPTH = 20  # declarations being read inside one another, before the innermost is put first
_READING = object()


class _TooDeep(Exception):
    """Unwinds the reader, so that a long chain of definitions needs no long stack."""

    def __init__(self, key: Hashable, read: Callable[[], object]) -> None:
        self.task = key, read


class Memo:
    def __init__(self) -> None:
        self._results: dict[Hashable, object] = {}
        self._depth = 0

    def get(self, key: Hashable, read: Callable[[], Result], name: str) -> Result:
        """What `read` gives, or the `SpecError` that it raises. It may be run more than once."""
        if key not in self._results:
            if self._depth == _DEPTH:
                raise _TooDeep(key, read)
            (self._fill if self._depth else self._drive)(key, read)
        result = self._results[key]
        if result is _READING:
            raise Misuse(f"`{name}` depends on itself, and recursion is not allowed")
        if isinstance(result, SpecError):
            raise result.with_traceback(None)
        return cast(Result, result)

    def _drive(self, key: Hashable, read: Callable[[], object]) -> None:
        tasks = [(key, read)]
        try:
            while tasks:
                try:
                    self._fill(*tasks[-1])
                    tasks.pop()
                except _TooDeep as deep:
                    self._results[tasks[-1][0]] = _READING
                    tasks.append(deep.task)
        finally:
            for waiting, _ in tasks:
                self._results.pop(waiting, None)

    def _fill(self, key: Hashable, read: Callable[[], object]) -> None:
        self._results[key] = _READING
        self._depth += 1
        try:
            self._results[key] = read()
        except SpecError as error:
            self._results[key] = error
        except BaseException:
            del self._results[key]
            raise
        finally:
            self._depth -= 1
