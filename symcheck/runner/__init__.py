"""Selects claims, schedules them on workers, caches the verdicts, and returns plain results.

`certificates`, `verification` and `watch` are imported where they are used, for a quick start.
"""

from .commands import audit, claims, counterexample, evaluate, prove, replay
from .entry import Entry, Question
from .errors import NoValue, WrongCall
from .files import relative, write_whole
from .outline import Outline, outlines
from .run import Command, Listener, Run, passes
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
