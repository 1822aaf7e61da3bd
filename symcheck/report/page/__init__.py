"""The HTML report: one page with no script, that needs no network."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from symcheck.results import Result
from symcheck.runner import Outline, Run, passes

from .. import findings, text
from ..escaping import printable
from . import drawings, statement

TONES = {"proved": "good", "refuted": "bad", "unknown": "open"}  # of a scanned function's checks


class Card(NamedTuple):
    """One claim, or one function with all its checks."""

    section: str  # the file or the module
    title: str
    verdict: str
    tone: str  # "bad" if it fails the run
    anchor: str
    checks: list[tuple[Result, Outline]]


def as_page(run: Run, outlines: Sequence[Outline]) -> str:
    """`outlines` has one for each result."""
    return _render("page.html", run, outlines)


def as_fragment(run: Run, outlines: Sequence[Outline]) -> str:
    """The page's content with its styles, to put inside another page such as a notebook."""
    return _render("report.html", run, outlines)


def _render(template: str, run: Run, outlines: Sequence[Outline]) -> str:
    checks = list(zip(run.results, outlines, strict=True))
    is_scan = run.command in findings.WORDS
    cards = list((_functions if is_scan else _claims)(run, checks))
    body = "functions.html" if is_scan else "claims.html"
    return printable(_environment().get_template(template).render(run=run, cards=cards, body=body))


def _claims(run: Run, checks: list[tuple[Result, Outline]]) -> Iterator[Card]:
    for number, (result, outline) in enumerate(checks):
        is_declared = run.command == "prove" and result.verdict == result.declared
        verdict = text.verdict(result, run.command) + " as declared" * is_declared
        tone = "good" if passes(result, run.command) else "bad"
        title = text.subject(result)
        yield Card(result.file, title, verdict, tone, f"claim-{number}", [(result, outline)])


def _functions(run: Run, checks: list[tuple[Result, Outline]]) -> Iterator[Card]:
    outlines = {id(result): outline for result, outline in checks}
    for number, (name, results) in enumerate(findings.by_function(run.results).items()):
        module, _, function = name.partition(":")
        verdict = findings.standing(results, run.command)
        is_proved = verdict == findings.WORDS[run.command]["proved"]
        fails = not all(passes(result, run.command) for result in results)
        tone = "bad" if fails else "good" if is_proved else "open"
        own = [(result, outlines[id(result)]) for result in results]
        yield Card(module, function or module, verdict, tone, f"function-{number}", own)


def _sections(cards: list[Card]) -> list[tuple[str, list[Card]]]:
    sections: dict[str, list[Card]] = {}
    for card in cards:
        sections.setdefault(card.section, []).append(card)
    return list(sections.items())


def _prose(doc: str) -> Markup:
    """A docstring or a message, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(doc))))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    environment.filters["python"] = lambda source: Markup(highlight(source, lexer, formatter))
    environment.filters.update(prose=_prose, sections=_sections)
    environment.globals.update(
        text=text, findings=findings, statement=statement, drawings=drawings, tones=TONES
    )
    return environment
