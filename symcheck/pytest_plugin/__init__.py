"""`pytest specs` runs one test for each claim.

pytest loads this in every project, so it imports nothing until it meets a file that may be a spec.
"""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

import pytest

HINTS = (b"symcheck", b"@theorem", b"@refuted")


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    collectors = yield
    if file_path.suffix != ".py" or not _may_be_a_spec(file_path):
        return collectors
    from .collection import SpecFile, is_spec

    if is_spec(file_path, parent.config):
        return [SpecFile.from_parent(parent, path=file_path)]  # and it is never imported
    return collectors


def _may_be_a_spec(path: Path) -> bool:
    try:
        content = path.read_bytes()
    except OSError:
        return False
    return any(hint in content for hint in HINTS)
