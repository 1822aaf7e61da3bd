"""Claims and expressions, read from text that a test writes."""

import textwrap
from pathlib import Path

from symcheck.language import Claim, Loader

REPOSITORY = Path(__file__).parents[2]
HEADER = """\
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from symcheck import Fin, Nat, Real, Tensor, assume, exists, exp, forall, log, refuted, sizes
from symcheck import sqrt, theorem

n, d = sizes("n d")
Token = TypeVar("Token")
"""


def claims_in(*paths):
    """By name. Every claim must be readable."""
    modules = [Loader().load(REPOSITORY / path) for path in paths]
    assert [str(error) for module in modules for error in module.errors] == []
    found = {claim.name: claim for module in modules for claim in module.claims}
    assert [str(c.error) for c in found.values() if not isinstance(c, Claim)] == []
    return found


def read_claim(folder, source):
    """The last claim in the source, which may use the names in `HEADER`."""
    path = folder / "spec.py"
    path.write_text(HEADER + textwrap.dedent(source), encoding="utf-8")
    return list(claims_in(path).values())[-1]


def stating(folder, parameters, *lines, kind="theorem"):
    body = "".join(f"    {line}\n" for line in lines)
    return read_claim(folder, f"@{kind}\ndef claim({parameters}):\n{body}")
