import pytest

from symcheck.runner.projects.discovery import Content, content_of, python_files
from tests.support.cli import write


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("from symcheck import theorem as fact\n@fact\ndef f(): ...", Content.CLAIMS),
        ("from .missing import refuted as false\n@false\ndef f(): ...", Content.CLAIMS),
        ("from symchek import theorem\n@theorem\ndef f(): ...", Content.CLAIMS),
        ("@theorem(needs=[])\ndef f(): ...", Content.CLAIMS),
        ("import symcheck\n@symcheck.theorem\ndef f(): ...", Content.CLAIMS),
        ("import symcheck as sc\n@sc.theorm\ndef f(): ...", Content.CLAIMS),
        ("import symcheck\na, b = 1, symcheck.theorem\nc = b\n@c\ndef f(): ...", Content.CLAIMS),
        ("if True:\n  @theorem\n  def f(): ...", Content.CLAIMS),
        ("def g():\n  return 1\n  @theorem\n  def f(): ...", Content.CLAIMS),
        ("from common import *\n@claim\ndef f(): ...", Content.CLAIMS),
        ("from .common import claim as c\r@c\rdef f(): ...", Content.CLAIMS),
        ("import common\n@common.claim\ndef f(): ...", Content.CLAIMS),
        ("from symcheck import api, theorem\n@theorem\ndef test_f(): ...", Content.CLAIMS),
        ("from symcheck import Real", Content.DEFINITIONS),
        ("from symcheck import *\ndef test_statistic(x: Real): return x", Content.DEFINITIONS),
        ("import symcheck as sc\ndef f():\n  assert sc.sqrt(4) == 3", Content.DEFINITIONS),
        ("from common import Real\ndef f(x: Real):\n  assert x > 0", Content.DEFINITIONS),
        ("from symcheck import Real\ndef test_f(x: Real):\n  assert x > 0", Content.DEFINITIONS),
        ("import torch\ndef loss(z): return z.mean()", Content.OTHER_CODE),
        ("from common import EPS\ndef f(x):\n  assert x > EPS", Content.OTHER_CODE),
        ("TEXT = '''\n@theorem\ndef f(): ...\n'''", Content.OTHER_CODE),
        ("def theorem(f): return f\n@theorem\ndef f(): ...", Content.OTHER_CODE),
        ("from maths import theorem\n@theorem\ndef f(): ...", Content.OTHER_CODE),
        ("from pytest import fixture as theorem\n@theorem\ndef f(): ...", Content.OTHER_CODE),
        ("from a import x\n@x\ndef f(): ...", Content.OTHER_CODE),
        ("from symcheck import api\napi.prove()", Content.OTHER_CODE),
        ("import symcheck.api\nprint(symcheck.__file__)", Content.OTHER_CODE),
        ("from symcheck import Real\nclass T:\n  def test_a(self): Real", Content.OTHER_CODE),
        ("def f(:", Content.OTHER_CODE),
        (b"\x00\xff", Content.OTHER_CODE),
        ("", Content.OTHER_CODE),
        pytest.param(f"WORDS = {['word'] * 400_000}", Content.OTHER_CODE, id="large"),
        ("from symcheck import Real\ndef f(:", Content.UNCLEAR),
        ("from common import *\n@theorem\ndef f(:", Content.UNCLEAR),
        ("from symcheck import Real".encode("utf-16"), Content.UNCLEAR),
    ],
)
def test_content(tmp_path, source, content):
    write(tmp_path / "common.py", "from symcheck import Real, theorem\nclaim = theorem\nEPS = 1")
    write(tmp_path / "maths.py", "def theorem(f): return f")
    assert content_of(write(tmp_path / "a.py", source)) is content


def test_hidden_folders_environments_and_link_cycles_are_not_searched(tmp_path):
    for name in ("b.py", "a/c.py", ".git/d.py", "env/pyvenv.cfg", "env/e.py", "._b.py", "f.txt"):
        write(tmp_path / name, "")
    (tmp_path / "a" / "again").symlink_to(tmp_path)
    assert list(python_files(tmp_path)) == [tmp_path / "b.py", tmp_path / "a" / "c.py"]
