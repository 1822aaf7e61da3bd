"""pytest asks for one claim at a time, and meanwhile the workers go on to the next ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pytest

from symcheck.results import Result
from symcheck.runner import Entry, Question, Session, WrongCall

CHECKER = pytest.StashKey["Checker"]()


class Checker:
    def __init__(self, session: Session, *, looks_ahead: bool) -> None:
        self.session = session
        self._looks_ahead = looks_ahead
        self._coming: Iterator[tuple[Entry, Result]] = iter(())
        self._ready: dict[int, Result] = {}
        self._asked: set[int] = set()

    def result(self, entry: Entry, following: Iterable[Entry]) -> Result:
        if id(entry) not in self._asked or not self._awaited(entry):
            entries = [entry, *(following if self._looks_ahead else ())]
            answers = self.session.answers([Question(each, needs=True) for each in entries])
            self._coming = ((entries[index], result) for index, result, _ in answers)
            self._ready, self._asked = {}, set(map(id, entries))
            self._awaited(entry)
        self._asked.remove(id(entry))
        return self._ready.pop(id(entry))

    def _awaited(self, entry: Entry) -> bool:
        """False if the answers were cut off, as by pytest-timeout in an earlier test."""
        while id(entry) not in self._ready and (answer := next(self._coming, None)):
            self._ready[id(answer[0])] = answer[1]
        return id(entry) in self._ready


def checker(config: pytest.Config) -> Checker:
    """One for the whole pytest process, so that its workers start once."""
    if CHECKER not in config.stash:
        is_one_of_several = hasattr(config, "workerinput")  # xdist chooses what runs next here
        try:
            session = Session(config.invocation_params.dir, jobs=1 if is_one_of_several else None)
        except WrongCall as error:
            raise pytest.UsageError(f"symcheck: {error}") from None
        config.add_cleanup(session.close)
        config.stash[CHECKER] = Checker(session, looks_ahead=not is_one_of_several)
    return config.stash[CHECKER]
