"""Reading small specs in tests, and running what comes out."""

import tempfile
from dataclasses import replace
from pathlib import Path
from textwrap import dedent, indent

from symcheck import exact
from symcheck.language import Loader, Unreadable, core, walk

UNDEFINED = "undefined"
HEADER = """\
from dataclasses import dataclass, field, replace
from typing import Callable, Generic, TypeVar
from symcheck import *
n, m, d = sizes("n m d")
A = TypeVar("A")
B = TypeVar("B")
"""


def load(source, loader=None):
    """Reads `source`, after the usual imports."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.py")
        path.write_text(HEADER + dedent(source), encoding="utf-8")
        return (loader or Loader()).load(path)


def errors(module):
    return [*module.errors, *(c.error for c in module.claims if isinstance(c, Unreadable))]


def clean(source, loader=None):
    module = load(source, loader)
    assert not errors(module), "\n".join(map(str, errors(module)))
    return module


def claim(source):
    """The last claim of `source`."""
    return clean(source).claims[-1]


def complaint(source):
    """The message of the first error in `source`."""
    found = errors(load(source))
    assert found, "no error"
    return found[0].message


def distrusted(root):
    """With every index checked, so that a wrong promise of `safe` shows."""

    def check(node):
        return replace(node, safe=False) if isinstance(node, core.At) else node

    return walk.transform(root, check)


def plain(value):
    """With tensors as nested lists."""
    if isinstance(value, exact.Tensor):
        return [plain(row) for row in value.rows()]
    return type(value)(map(plain, value)) if isinstance(value, list | tuple) else value


def run(expr, inputs=None):
    try:
        return plain(exact.evaluate(expr, inputs))
    except exact.Undefined:
        return UNDEFINED


def value(expression, source=""):
    loader = Loader()
    return run(distrusted(loader.expression(expression, [clean(source, loader)])[0]))


def function(parameters, body, source=""):
    """A function of inputs that gives the last value assigned in `body`, which is a list."""
    text = f"@theorem\ndef subject({parameters}):\n{indent(dedent(body), '    ')}\n    assert True"
    *steps, last, _ = claim(f"{dedent(source)}\n{text}\n").body.steps
    expr = distrusted(core.Block(tuple(steps), last.value))
    return lambda **inputs: run(expr, inputs)


def status(source, **inputs):
    """How the last claim of `source` ends on `inputs`."""
    return exact.Program(distrusted(claim(source))).run(inputs).status
