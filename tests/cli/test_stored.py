"""Certificates are users' data: each folder under `stored/` was written in a released format."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.cli import symcheck

FOLDERS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_certificates_of_each_released_format_verify(folder):
    if "traced" in folder.name and not find_spec("torch"):
        pytest.skip("needs the torch extra")
    ran = symcheck("verify", "certificates", "--json", cwd=folder)
    count = len(list(folder.glob("certificates/*.json")))
    assert [result["verdict"] for result in ran.results] == ["proved"] * count
