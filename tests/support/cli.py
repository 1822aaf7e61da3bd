"""Running symcheck as a user does, on projects that a test writes."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
HEADER = """\
from symcheck import Fin, Nat, Real, Tensor, assume, refuted, sizes, theorem, traced

n, d = sizes("n d")
"""
TRUE = """
@theorem
def squares(x: Tensor[Real, n]):
    assert sum(v * v for v in x) >= 0
"""
FALSE = """
@theorem
def grows(x: Real):
    assert x * x > 0
"""
NEEDY = """
@theorem(needs=["hn", "hc"])
def scaled(c: Real):
    assume(hn=0 < n, hc=0 < c)
    assert 0 < n * c
"""
# True by Wiles's theorem, and far beyond any search.
HARD = """
@theorem
def fermat(a: Nat, b: Nat, c: Nat, k: Nat):
    assert (a + 1) ** (k + 3) + (b + 1) ** (k + 3) != c ** (k + 3)
"""


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def results(self):
        return self.json["results"]

    @property
    def verdicts(self):
        return {result["name"]: result["verdict"] for result in self.results}


def python(*args, cwd, env=None):
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        cwd=cwd,
        env={**os.environ, "PYTHONUTF8": "1", **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    return Finished(done.returncode, done.stdout, done.stderr)


def symcheck(*args, cwd, env=None):
    done = python("-m", "symcheck", *args, cwd=cwd, env=env)
    assert "Traceback" not in done.out + done.err, done.err
    return done


def started(*args, cwd, **options):
    command = [sys.executable, "-m", "symcheck", *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=cwd, encoding="utf-8", **pipes, **options)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def spec(path, *claims):
    """Writes a spec. Its first claim's decorator is on line 5."""
    return write(path, HEADER + "".join(map(textwrap.dedent, claims)))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def gate_case(name, tmp_path):
    """A copy of a project in tests/cases/gate, as a repository of its own."""
    folder = shutil.copytree(REPOSITORY / "tests/cases/gate" / name, tmp_path / name)
    (folder / ".git").mkdir()
    return folder
