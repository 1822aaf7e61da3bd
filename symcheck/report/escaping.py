"""Keeps users' text from acting on whatever displays it."""

import os
import re

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
WORKFLOW_COMMAND = re.compile(r"(?m)^\s*:(?=:)|:(?=:[a-z-]+(?: [^\n]*)?::)|#(?=#\[)")


def printable(text: str) -> str:
    """`text` with the characters spelled out that steer a terminal or that XML forbids."""
    return CONTROLS.sub(lambda match: ascii(match.group())[1:-1], text)


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def harmless(text: str) -> str:
    """`text` for a terminal or a log. GitHub Actions obeys commands there, which a space spoils."""
    text = printable(text)
    return WORKFLOW_COMMAND.sub(r"\g<0> ", text) if on_github() else text
