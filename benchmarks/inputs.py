"""The specs that are timed: the source theory as one file, and generated ones of any size."""

import ast
import re

from .bench import CORPUS, PEERS, ROOT

HEADER = """\
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, exists, monus, relu, sizes, sqrt
from symcheck import tensor, theorem

n, d, k = sizes("n d k")
"""
THEORY_FILES = ("masking", "mae", "jepa", "vicreg", "predictive_view", "graph")

# Each takes a positive number, and has one hypothesis, which it needs.
FAMILIES = (
    """(x: Tensor[Real, n], c: Real):
    assume(h=c > {0})
    assert (x**2).sum() + c > {0} - 1""",
    """(idxs: list[Fin[n]], loss: Tensor[Real, n]):
    assume(h=(loss >= {0}).all())
    assert sum(loss[i] for i in idxs) >= {0} * len(idxs)""",
    """(x: Tensor[Real, n]):
    assume(h=n > 0)
    assert (x + {0}).mean() == x.mean() + {0}""",
    """(z: Tensor[Real, n, d], weight: Real):
    assume(h=weight >= 0)
    assert weight * relu({0} - z.sum(dim=0)).sum() >= 0""",
    """(xs: list[Real], ys: list[Real]):
    assume(h=sum(ys) == {0})
    assert sum(xs + ys) == sum(xs) + {0}""",
)
TOO_HARD = """
@theorem
def fermat(a: Nat, b: Nat, c: Nat):
    assert (a + 1) ** (n + 3) + (b + 1) ** (n + 3) != c ** (n + 3)
"""
LOSSES = f"""{HEADER}
def variance_loss(z: Tensor[Real, n, d]) -> Real:
    return relu(1 - sqrt(z.var(dim=0) + 1e-4)).mean()

def covariance_loss(z: Tensor[Real, n, d]) -> Real:
    centred = z - z.mean(dim=0)
    c = centred.T @ centred / (n - 1)
    return sum(c[i, j] ** 2 for i in range(d) for j in range(d) if i != j) / d
"""


def theory():
    """The theorems of theory.lean with their definitions and `needs`, as a user's own file."""
    lean = (PEERS / "theory.lean").read_text(encoding="utf-8")
    wanted = re.findall(r"^theorem (\w+)", lean, re.MULTILINE)
    parts = [HEADER]
    for name in THEORY_FILES:
        for node in ast.parse((ROOT / "specs" / f"{name}.py").read_bytes()).body:
            text = ast.unparse(node)
            is_other_claim = text.startswith(("@theorem", "@refuted")) and node.name not in wanted
            if not (is_other_claim or isinstance(node, ast.ImportFrom) or "= sizes(" in text):
                parts.append(text)
    return "\n\n".join(dict.fromkeys(parts))  # several files declare the same type variables


def false_claims(file, declared):
    """The definitions of a spec and its false claims, declared in this way. None if it has none."""
    texts = [ast.unparse(node) for node in ast.parse(file.read_bytes()).body]
    kept = "\n\n".join(text for text in texts if not text.startswith("@theorem"))
    text, count = re.subn(r"^@refuted", f"@{declared}", kept, flags=re.MULTILINE)
    return f"from symcheck import theorem\n{text}" if count else None


def targets(names):
    """`FILE::NAME` for each of these claims of the corpus or the built-in theory."""
    files = [*CORPUS.glob("*.py"), *(ROOT / "specs").glob("*.py")]
    texts = {file: file.read_text(encoding="utf-8") for file in files}
    return [next(f"{f}::{name}" for f in files if f"def {name}(" in texts[f]) for name in names]


def claim(number, decorator="@theorem"):
    body = FAMILIES[number % len(FAMILIES)].format(number + 1)
    return f"\n{decorator}\ndef claim_{number}{body}\n"


def many_claims(count, decorator="@theorem"):
    return HEADER + "".join(claim(number, decorator) for number in range(count))


def many_hypotheses(count):
    """A chain of inequalities, each link of which the conclusion needs."""
    parameters = ", ".join(f"x{i}: Real" for i in range(count + 1))
    links = "".join(f"    assume(h{i}=x{i} < x{i + 1})\n" for i in range(count))
    return f"{HEADER}\n@theorem\ndef chain({parameters}):\n{links}    assert x0 < x{count}\n"


def many_terms(count):
    terms = " + ".join(f"((x - {i}) ** 2).sum()" for i in range(count))
    expanded = (
        f"{count} * (x**2).sum() - {count * (count - 1)} * x.sum()"
        f" + {sum(i * i for i in range(count))} * n"
    )
    return f"{HEADER}\n@theorem\ndef terms(x: Tensor[Real, n]):\n    assert {terms} == {expanded}\n"


def deep_definitions(depth):
    """Each calls the one before it twice, so that written out the last has 2**depth terms."""
    signature = "(x: Tensor[Real, n]) -> Real:\n    return"
    levels = [f"def f0{signature} abs(x).sum()\n"] + [
        f"def f{i + 1}{signature} max(f{i}(x), {i}) + f{i}(x) / 2\n" for i in range(depth)
    ]
    claim = f"@theorem\ndef deep(x: Tensor[Real, n]):\n    assert f{depth}(x) >= 0\n"
    return "\n".join([HEADER, *levels, claim])


def matrix(rows, columns):
    """A tensor written out, with two decimals."""
    entries = [[(i * i + 7 * i * j + j) % 199 / 100 for j in range(columns)] for i in range(rows)]
    return f"tensor({entries})".replace(" ", "")
