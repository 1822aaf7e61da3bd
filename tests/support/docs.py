"""Runs the examples of a page of the manual, in order, in one folder.

- A block whose first line is a comment with a file's name is written to that file.
- In a `console` block, each `$` line is run and its output compared. `...` stands for any text,
  and times are ignored.
- Any other `python` block is run; `pycon` blocks are doctests.
"""

import re
import shlex

from tests.support.cli import python, write

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"# (\S+\.\w+)\n")
TIMES = re.compile(r'\d+\.\d+ ?s(, \d+ cached)?|"seconds": [\d.e-]+')


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_page(page, folder):
    """Returns the number of examples that ran."""
    ran = 0
    for language, body in blocks(page):
        if named := FILE_NAME.match(body):
            write(folder / named[1], body[named.end() :])
        elif language == "console":
            for example in re.split(r"^\$ ", body, flags=re.M)[1:]:
                _run_command(*example.partition("\n")[::2], folder)
                ran += 1
        elif language in ("python", "pycon"):
            script = write(folder / ".example", body)
            doctest = ["-m", "doctest", "-o", "ELLIPSIS"] if language == "pycon" else []
            done = python(*doctest, script, cwd=folder)
            assert done.status == 0, done.out + done.err
            ran += 1
    return ran


def _run_command(command, expected, folder):
    in_order = {"SYMCHECK_JOBS": "1"}
    done = python("-m", *shlex.split(command, comments=True), cwd=folder, env=in_order)
    output = done.err + done.out
    pattern = ".*".join(map(re.escape, _normal(expected).split("...")))
    pattern = re.sub(r"(\\ )*\.\*\\\n", ".*", pattern)  # a line of dots may stand for no line
    assert re.fullmatch(pattern, _normal(output), re.S), f"$ {command}\n{output}"


def _normal(text):
    return "\n".join(line.rstrip() for line in TIMES.sub("TIME", text).strip().splitlines())
