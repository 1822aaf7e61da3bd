"""Looks for obvious hypotheses with which a refuted claim is proved, and is not vacuous."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from symcheck import language, prove, pytorch
from symcheck.decide.inquiry import proves_quickly, try_proof
from symcheck.exact import Program
from symcheck.language import core, walk
from symcheck.refute import GLANCE, LOOK, Found, Search, denial

MAX_HYPOTHESES = 3
MAX_ATTEMPTS = 24


def suggest(claim: core.Claim, deadline: float) -> str:
    """The fewest and weakest hypotheses that do, joined by `and`; or nothing."""
    queue: deque[tuple[str, ...]] = deque([()])
    seen: set[frozenset[str]] = set()
    for _ in range(MAX_ATTEMPTS):
        if not queue or time.monotonic() > deadline:
            break
        added = queue.popleft()
        repaired = _assuming(claim, added)
        search = Search(repaired, proves_quickly)
        found = search.find(deadline, GLANCE)
        is_proved = not found and proves_quickly(repaired)
        found = None if is_proved else found or search.find(deadline, LOOK)
        if found is None:
            if added and _is_worthwhile(repaired, is_proved, deadline):
                return " and ".join(added)
        elif len(added) < MAX_HYPOTHESES:
            for text in _excluding(claim, search.claim, found):
                if frozenset((*added, text)) not in seen:
                    seen.add(frozenset((*added, text)))
                    queue.append((*added, text))
    return ""


def _assuming(claim: core.Claim, texts: tuple[str, ...]) -> core.Claim:
    for text in reversed(texts):
        claim = language.assuming(claim, text, first=True)
    return pytorch.resolve(claim)


def _is_worthwhile(claim: core.Claim, is_proved: bool, deadline: float) -> bool:
    if not Search(denial(claim), proves_quickly).find(deadline, LOOK):
        return False
    seconds = (deadline - time.monotonic()) / 2
    return is_proved or isinstance(try_proof(claim, seconds, "full"), prove.Proof)


def _excluding(written: core.Claim, claim: core.Claim, found: Found) -> Iterator[str]:
    """For each thing that can be at a boundary, the hypotheses that rule out this input."""
    for options in _options(claim, found):
        for text in options:
            with suppress(language.SpecError):
                outcome = Program(_assuming(written, (text,))).run(found.inputs)
                if outcome.status == "unmet":
                    yield text
                    break


def _options(claim: core.Claim, found: Found) -> Iterator[list[str]]:
    """Groups of hypotheses, the weakest first in each."""
    for name in claim.sizes:
        if found.inputs[name] < 2:
            yield [f"0 < {name}", f"1 < {name}"]
    for param in claim.params:
        if param.name not in claim.sizes:
            yield from _bounds(param.name, param.type)
    if found.outcome.status == "undefined":
        for node in walk.nodes(claim.body):
            if isinstance(node, core.Prim) and node.place is found.outcome.place and node.operand:
                relation = {"log": "0 < {}", "sqrt": "0 <= {}", "pow": "0 <= {}"}
                text = relation.get(node.op, "{} != 0").format(node.operand)
                yield [text, f"({text}).all()"]
                return


def _bounds(name: str, kind: core.Type) -> Iterator[list[str]]:
    match kind:
        case core.ScalarType(name="Nat"):
            yield [f"0 < {name}"]
        case core.ScalarType(name="Real" | "int"):
            yield [f"{name} != 0"]
            yield [f"0 <= {name}", f"0 < {name}"]
        case core.TensorType(item=core.ScalarType(name="bool")):
            yield [f"{name}.any()"]
        case core.TensorType(item=core.ScalarType()):
            yield [f"({name} != 0).any()", f"({name} != 0).all()"]
            yield [f"(0 <= {name}).all()", f"(0 < {name}).all()"]
        case core.ListType():
            yield [f"0 < len({name})", f"1 < len({name})"]
            if isinstance(kind.item, core.ScalarType) and kind.item.name != "bool":
                item = "y" if name == "x" else "x"
                yield [f"all(0 {sign} {item} for {item} in {name})" for sign in ("<=", "<")]
        case core.TupleType(record=str()):
            for field, part in zip(kind.fields, kind.items, strict=True):
                yield from _bounds(f"{name}.{field}", part)
