"""`pytest specs` runs one test for each claim.

pytest loads this in every project, so it imports nothing until it meets a file that may be a spec.
"""

from __future__ import annotations

from collections.abc import Generator
from importlib.util import decode_source
from pathlib import Path

import pytest

HINTS = (b"symcheck", b"@theorem", b"@refuted")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    collectors = yield
    if file_path.suffix != ".py":
        return collectors
    try:
        content = file_path.read_bytes()
    except OSError:
        return collectors
    has_hint = any(hint in content for hint in HINTS)
    if not has_hint and (_is_source(content) or file_path.stem in ("__init__", "conftest")):
        return collectors
    from .collection import SpecFile, is_among_specs, is_spec

    if is_spec(file_path, parent.config) and (has_hint or is_among_specs(file_path)):
        return [SpecFile.from_parent(parent, path=file_path)]  # and it is never imported
    return collectors


def _is_source(content: bytes) -> bool:
    """False of an empty or binary file, which may be what is left of a spec."""
    try:
        return b"\0" not in content and bool(decode_source(content).strip())
    except (SyntaxError, LookupError, ValueError):
        return False
