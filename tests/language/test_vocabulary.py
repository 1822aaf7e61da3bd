"""A spec is also a Python module."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import symcheck
from symcheck import vocabulary
from symcheck.language.reader.grammar import special_calls
from symcheck.language.reader.library import tensor_functions
from tests.language.reader.test_meaning import LIBRARY
from tests.language.reading import HEADER

CORPUS = sorted((Path(__file__).parents[1] / "corpus").glob("*.py"))


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_python_imports_the_corpus(path):
    names = runpy.run_path(str(path))
    assert any(getattr(value, "__test__", True) is False for value in names.values())


def test_python_imports_constants_aliases_and_defaults():
    names = {"__name__": __name__}
    exec(f"{HEADER}{LIBRARY}\nSCALE = 1 / sqrt(2) * eye(2).T[0]\nV = Tensor[Real, n + 1]", names)
    assert names["Point"](3).count == 1


def test_python_and_the_reader_know_the_same_names():
    defined = {name for name, value in vars(vocabulary).items() if not name.startswith("_")}
    assert (
        {*tensor_functions.FUNCTIONS, *special_calls.READERS} <= set(symcheck.SPEC_NAMES) <= defined
    )


def test_importing_the_package_loads_nothing_else():
    code = "import sys, symcheck; print([m for m in sys.modules if m.startswith('symcheck.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
