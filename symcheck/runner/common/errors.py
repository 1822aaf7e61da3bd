"""The exceptions that a command raises."""

from collections.abc import Iterable


class WrongCall(Exception):
    """A request that cannot be carried out, with a message for the user. Exit status 2."""


class NoValue(Exception):
    """An expression is undefined, or its value was not found in time. Exit status 1."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about a mistyped `name`, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name, sorted(set(known)), n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""
