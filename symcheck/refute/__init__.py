"""Finds, shrinks and explains counterexamples. Untrusted: the exact evaluator replays each one."""

from symcheck.refute.examples import denial, meeting_hypotheses, samples
from symcheck.refute.explaining.explain import describe
from symcheck.refute.judge import Found
from symcheck.refute.search import DIG, GLANCE, LOOK, PEEK, Search, settle
from symcheck.refute.shrinking.searches import smallest

__all__ = [
    "DIG",
    "GLANCE",
    "LOOK",
    "PEEK",
    "Found",
    "Search",
    "denial",
    "describe",
    "meeting_hypotheses",
    "samples",
    "settle",
    "smallest",
]
