"""JUnit XML: a suite for each file and a case for each claim."""

from __future__ import annotations

from collections import defaultdict
from xml.etree import ElementTree

from symcheck.results import Result
from symcheck.runner import Command, Run, passes

from . import text
from .escaping import printable


def as_junit(run: Run) -> str:
    files = defaultdict(list)
    for result in run.results:
        files[printable(result.file)].append(result)
    root = ElementTree.Element("testsuites", _totals(run.results, run.command), name="symcheck")
    for file, results in files.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(results, run.command), name=file)
        suite.extend(_case(result, file, run.command) for result in results)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _totals(results: list[Result], command: Command) -> dict[str, str]:
    errors = sum(result.verdict == "error" for result in results)
    return {
        "tests": str(len(results)),
        "failures": str(sum(not passes(result, command) for result in results) - errors),
        "errors": str(errors),
        "skipped": str(sum(_is_skipped(result, command) for result in results)),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def _case(result: Result, file: str, command: Command) -> ElementTree.Element:
    case = ElementTree.Element(
        "testcase",
        name=printable(text.subject(result)),
        classname=file.removesuffix(".py").replace("/", ".").lstrip("."),
        file=file,
        line=str(result.line),
        time=f"{result.seconds:.3f}",
    )
    if not passes(result, command):
        lines = text.failure(result, command)
        kind = "error" if result.verdict == "error" else "failure"
        failure = ElementTree.SubElement(
            case, kind, type=result.verdict, message=printable(lines[0])
        )
        failure.text = printable("\n".join(lines))
    if _is_skipped(result, command):
        ElementTree.SubElement(case, "skipped", message=printable(result.reason))
    if result.doc:
        ElementTree.SubElement(case, "system-out").text = printable(result.doc)
    return case


def _is_skipped(result: Result, command: Command) -> bool:
    """In a scan, `unknown` neither passes nor fails."""
    return result.verdict == "unknown" and passes(result, command)
