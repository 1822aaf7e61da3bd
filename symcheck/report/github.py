"""Annotations for GitHub Actions, which reads commands from a step's output."""

from __future__ import annotations

import os
import re

from symcheck.results import Result
from symcheck.runner import Command

from . import text
from .escaping import harmless

LOCATED = re.compile(r"(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): error: (?P<message>.*)", re.S)


def annotation(result: Result, command: Command) -> str:
    message = harmless("\n".join(text.failure(result, command)))
    properties = {"title": f"symcheck: {result.name}"}
    if located := LOCATED.match(message):
        message = located["message"]
        file = _from_workspace(located["file"])
        properties = {"file": file, "line": located["line"], "col": located["column"], **properties}
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    return f"::error {listed}::{_data(message)}"


def _from_workspace(file: str) -> str:
    workspace = os.path.join(os.environ.get("GITHUB_WORKSPACE") or os.getcwd(), "")
    return os.path.abspath(file).removeprefix(workspace).replace(os.sep, "/")


def _data(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")
