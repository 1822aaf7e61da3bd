"""Certificates are users' data: each folder under `stored/` was written in a released format."""

from pathlib import Path

import pytest

from tests.support.cli import symcheck

FOLDERS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_certificates_of_each_released_format_verify(folder):
    ran = symcheck("verify", "certificates", "--json", cwd=folder)
    assert [result["verdict"] for result in ran.json["results"]] == ["proved"] * 4
