"""`pytest specs` runs one test for each claim.

pytest loads this in every project, so it imports nothing until it meets a sign of symcheck, and
reads no file twice to look for one.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Generator
from pathlib import Path

import pytest

HINTS = (b"symcheck", b"@theorem", b"@refuted")
NEAR = pytest.StashKey[dict[Path, bool]]()


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    collectors = yield
    if file_path.suffix != ".py":
        return collectors
    is_named = any(map(parent.session.isinitpath, (file_path, file_path.parent)))
    if _is_near_specs(file_path.parent, parent.config) or (is_named and _has_hint(file_path)):
        from .collection import is_spec, spec_file

        if is_spec(file_path, parent.config, is_named):
            return [spec_file(file_path, parent)]  # and it is never imported
    return collectors


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    is_folder = isinstance(collector, pytest.Directory) and report.passed
    if is_folder and _is_near_specs(collector.path, collector.config):
        from .collection import passed_over

        report.result += passed_over(collector, {node.path for node in report.result})
    return report


def _is_near_specs(folder: Path, config: pytest.Config) -> bool:
    """Whether it is below settings that mention symcheck, or in a `specs/` that does."""
    known = config.stash.setdefault(NEAR, {})
    if folder not in known:
        known[folder] = (
            (folder.parent != folder and _is_near_specs(folder.parent, config))
            or any(_has_hint(folder / name) for name in ("setup.cfg", "pyproject.toml"))
            or (folder.name == "specs" and _holds_hint(folder))
        )
    return known[folder]


def _holds_hint(folder: Path) -> bool:
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return any(_has_hint(file) for file in files if file.suffix == ".py")


def _has_hint(file: Path) -> bool:
    with contextlib.suppress(OSError):
        content = file.read_bytes().replace(b"\0", b"") if file.is_file() else b""
        return any(hint in content for hint in HINTS)
    return False
