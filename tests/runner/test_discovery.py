import pytest

from symcheck.runner.discovery import Content, content_of, python_files
from tests.support.cli import write


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("from symcheck import theorem as fact", Content.CLAIMS),
        ("from .base import refuted as false", Content.CLAIMS),
        ("@theorem(needs=[])\ndef f(): ...", Content.CLAIMS),
        ("import symcheck\n@symcheck.theorem\ndef f(): ...", Content.CLAIMS),
        ("if True:\n  @theorem\n  def f(): ...", Content.CLAIMS),
        ("from symcheck import Real", Content.DEFINITIONS),
        ("import torch\ndef loss(z): return z.mean()", Content.OTHER_CODE),
        ("TEXT = '''\n@theorem\ndef f(): ...\n'''", Content.OTHER_CODE),
        ("def f(:", Content.UNCLEAR),
        (b"\x00\xff", Content.UNCLEAR),
        ("", Content.UNCLEAR),
    ],
)
def test_content(tmp_path, source, content):
    assert content_of(write(tmp_path / "a.py", source)) is content


def test_hidden_folders_environments_and_link_cycles_are_not_searched(tmp_path):
    for name in ("b.py", "a/c.py", ".git/d.py", "env/pyvenv.cfg", "env/e.py", "._b.py", "f.txt"):
        write(tmp_path / name, "")
    (tmp_path / "a" / "again").symlink_to(tmp_path)
    assert list(python_files(tmp_path)) == [tmp_path / "b.py", tmp_path / "a" / "c.py"]
