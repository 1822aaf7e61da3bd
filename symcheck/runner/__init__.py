"""Selects claims, schedules them on workers, caches the verdicts, and returns plain results.

`commands` asks a `session`, which finds claims in the `catalog` and hands them to `workers`.
`certificates` and `watch` are imported where they are used, for a quick start.
"""

from .commands import audit, claims, counterexample, evaluate, outlines, prove, replay
from .common.entry import Entry, Question
from .common.errors import NoValue, WrongCall
from .common.files import relative, write_whole
from .common.run import Command, Listener, Outline, Run, passes
from .session import Session

__all__ = [
    "Command",
    "Entry",
    "Listener",
    "NoValue",
    "Outline",
    "Question",
    "Run",
    "Session",
    "WrongCall",
    "audit",
    "claims",
    "counterexample",
    "evaluate",
    "outlines",
    "passes",
    "prove",
    "relative",
    "replay",
    "write_whole",
]
