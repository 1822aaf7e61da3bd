"""docs/trust.md keeps up with the code that it describes."""

import re
from pathlib import Path

from symcheck.kernel.facts import RULES
from tests.soundness import programs
from tests.soundness.certificate_checks import certificate_of
from tests.support.cli import python

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")


def first_column(heading):
    """The names that begin the rows of the tables under a heading."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.M)
    return {name for cell in cells for name in re.findall(r"`(.+?)`", cell)}


def test_it_states_every_rule_and_no_other():
    assert first_column("Rules") == {*RULES, "solve"}


def test_it_names_every_file_of_the_kernel_and_only_files_that_exist():
    named = first_column("What must be right")
    assert {f"kernel/{path.name}" for path in (ROOT / "symcheck/kernel").glob("*.py")} <= named
    assert [name for name in named if not (ROOT / "symcheck" / name).exists()] == []


def test_it_describes_every_key_of_a_certificate():
    claim = programs.read(programs.spec(["assert x * x >= 0"]))
    assert first_column("Certificates") == set(certificate_of(claim))


def test_its_command_runs():
    [command] = re.findall(r"^python (.*)$", PAGE, re.M)
    done = python(*command.split(), "claims", "--claims", "3", cwd=ROOT)
    assert done.status == 0, done.err
    assert "3 generated claims" in done.out


def test_the_counts_of_lines_are_within_a_tenth():
    rows = re.findall(r"^\|[^|]+\| ([\d,]+) \| (`.+`) \|$", PAGE, re.MULTILINE)
    assert rows
    for stated, names in rows:
        paths = [ROOT / "symcheck" / name for name in re.findall("`(.+?)`", names)]
        files = [
            file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])
        ]
        lines = sum(file.read_bytes().count(b"\n") for file in files)
        assert 0.9 < int(stated.replace(",", "")) / lines < 1.1, (names, lines)
