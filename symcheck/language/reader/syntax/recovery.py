"""Parsing a file around its syntax errors, so that they hide no claim that is intact."""

from __future__ import annotations

import ast
import re
from typing import NamedTuple

from symcheck.language import limits
from symcheck.language.errors import SpecError
from symcheck.language.reader.syntax.source import Source, identifier

_STATEMENT = re.compile(r"[^\s#)\]}]")
_CLAIM = re.compile(r"@[\w.]*\b(theorem|refuted)\b")
_DECLARATION = re.compile(r"(?:def|class)\s+(\w+)")
_BINDINGS = re.compile(r"\bimport\b(.*)|^\(?([\w ,]*)\)? *[:=]", re.DOTALL)


class Damage(NamedTuple):
    """A top-level statement with a syntax error, which was left out."""

    names: tuple[str, ...]  # those that it may have been meant to bind
    claim: str | None  # its name, if it is a claim
    error: SpecError


def parse(source: Source) -> tuple[ast.Module, list[Damage]]:
    """Raises the first syntax error if nothing can be read around it."""
    lines = list(source.lines)
    damages: list[Damage] = []
    while True:
        try:
            tree = source.module(lines)
        except SpecError as error:
            damage = _cut_out(lines, error)
            if damage is None or len(damages) == limits.SYNTAX_ERRORS:
                raise (damages[0].error if damages else error) from None
            damages.append(damage)
        else:
            if damages and not tree.body:
                raise damages[0].error
            return tree, damages


def _cut_out(lines: list[str], error: SpecError) -> Damage | None:
    """Blanks the top-level statement that holds `error`, with its decorators."""
    starts = [index for index, line in enumerate(lines) if _STATEMENT.match(line)]
    first = last = sum(index < error.place.line for index in starts) - 1
    if first < 0:
        return None
    while first and lines[starts[first - 1]].startswith("@"):
        first -= 1
    while last + 1 < len(starts) and lines[starts[last]].startswith("@"):
        last += 1
    end = starts[last + 1] if last + 1 < len(starts) else len(lines)
    is_claim = any(_CLAIM.match(lines[index]) for index in starts[first:last])
    text = identifier("\n".join(lines[starts[last] : end]))
    lines[starts[first] : end] = [""] * (end - starts[first])
    if heading := _DECLARATION.match(text):
        return Damage((heading[1],), heading[1] if is_claim else None, error)
    bindings = _BINDINGS.search(text)
    names = re.findall(r"\w+", bindings[1] or bindings[2] or "") if bindings else []
    return Damage(tuple(names), None, error)
