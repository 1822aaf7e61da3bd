"""A proof as lines that a person can follow."""

from __future__ import annotations

from ..kernel import Theorem


def describe(theorem: Theorem) -> list[str]:
    return [fact.rule for fact in theorem.facts]
