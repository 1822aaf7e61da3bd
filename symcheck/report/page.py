"""The HTML report: one page with no script, that needs no network."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Sequence

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from symcheck.runner import Outline, Run, passes

from . import drawings, statement, text
from .escaping import printable


def as_page(run: Run, outlines: Sequence[Outline]) -> str:
    """`outlines` has one for each result."""
    return _render("page.html", run, outlines)


def as_fragment(run: Run, outlines: Sequence[Outline]) -> str:
    """The page's content with its styles, to put inside another page such as a notebook."""
    return _render("report.html", run, outlines)


def _render(template: str, run: Run, outlines: Sequence[Outline]) -> str:
    files = defaultdict(list)
    for number, (result, outline) in enumerate(zip(run.results, outlines, strict=True)):
        files[result.file].append((number, result, outline))
    return printable(_environment().get_template(template).render(run=run, files=files))


def _prose(doc: str) -> Markup:
    """A docstring, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(doc))))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("symcheck.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lexer, formatter = PythonLexer(), HtmlFormatter(nowrap=True)
    environment.filters["python"] = lambda source: Markup(highlight(source, lexer, formatter))
    environment.filters["prose"] = _prose
    environment.globals.update(text=text, statement=statement, drawings=drawings, passes=passes)
    return environment
