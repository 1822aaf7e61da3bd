"""Counterexamples as a pytest file that fails for as long as the claims fail on them."""

from __future__ import annotations

import ast
import pprint
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from symcheck.results import Counterexample, Result

HEADER = '"""Inputs on which symcheck saw a claim fail. Each test fails while its claim does."""\n'
IMPORTS = """
from pathlib import Path

from symcheck.api import assert_holds_on

HERE = Path(__file__).parent
"""
TEST = """

def {test}():
    assert_holds_on(
        HERE / {file!r},
        {name!r},
        drop={drop!r},
        sizes={sizes!r},
        values={values},
    )
"""


def as_pytest(results: list[Result], way_to: Callable[[str], str]) -> str:
    """`way_to` gives the path of a spec or a folder from the folder that the file will be in."""
    found = [(r, _placed(r.counterexample, way_to)) for r in results if r.counterexample]
    if len(found) == 1 and found[0][1].test:
        return found[0][1].test
    parts = [HEADER] if all(example.test for _, example in found) else [HEADER, IMPORTS]
    used: Counter[str] = Counter()
    for result, example in found:
        test = re.sub(r"\W+", "_", "_without_".join([f"test_{result.name}", *result.dropped]))
        used[test] += 1
        test += f"_{used[test]}" if used[test] > 1 else ""
        parts.append(_on_real_code(test, result, example) or _exact(test, result, example, way_to))
    return "".join(parts)


def _placed(example: Counterexample, way_to: Callable[[str], str]) -> Counterexample:
    """A traced claim's test names the folders of the code, which must move with the project."""

    def relative(line: re.Match[str]) -> str:
        return f"FOLDERS = {[way_to(folder) for folder in ast.literal_eval(line[1])]!r}"

    return replace(example, test=re.sub(r"(?m)^FOLDERS = (.*)$", relative, example.test, count=1))


def _exact(test: str, result: Result, example: Counterexample, way_to: Callable[[str], str]) -> str:
    values = pprint.pformat(example.values, width=84, compact=True, sort_dicts=False)
    return TEST.format(
        test=test,
        file=way_to(result.file),
        name=result.name,
        drop=result.dropped,
        sizes=example.sizes,
        values=values.replace("\n", "\n" + " " * len("        values=")),
    )


def _on_real_code(test: str, result: Result, example: Counterexample) -> str:
    """A traced claim brings a whole file of its own, whose names must not meet the others'."""
    if not example.test:
        return ""
    lines = "".join(f"        {line!r}\n" for line in example.test.splitlines(keepends=True))
    return (
        f"\n\ndef {test}():\n    source = (\n{lines}    )\n"
        '    names = {"__file__": __file__, "__name__": __name__}\n'
        "    exec(source, names)\n"
        f"    names[{'test_' + result.name!r}]()\n"
    )
