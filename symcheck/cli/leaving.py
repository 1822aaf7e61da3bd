"""Ending a command that has no results."""

from collections.abc import Mapping
from typing import Any

from .outputs import Outputs
from .statuses import WRONG_CALL
from .terminal import echo_failure, echo_json


def refuse(message: str, options: Mapping[str, Any]) -> int:
    echo_failure(f"symcheck: error: {message}".splitlines(), err=True)
    return abandon(message, options, WRONG_CALL)


def abandon(message: str, options: Mapping[str, Any], status: int) -> int:
    """Tells those who read the JSON or a report file that the run has no results."""
    Outputs(options.get("junit"), options.get("html")).withdraw(message)
    if options.get("as_json"):
        echo_json({"results": [], "status": status, "error": message})
    return status
