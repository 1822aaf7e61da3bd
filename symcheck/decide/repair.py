"""Looks for obvious hypotheses with which a refuted claim is proved, and is not vacuous."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symcheck import clock, language, prove, pytorch
from symcheck.decide.doubt import Doubt
from symcheck.decide.inquiry import Inquiry, proves_quickly, try_proof
from symcheck.exact import Program
from symcheck.language import core, walk
from symcheck.refute import GLANCE, LOOK, Found, Search

MAX_HYPOTHESES = 3
MAX_CANDIDATES = 30
MAX_SURVIVORS = 4  # of a glance: each costs a longer search, and perhaps a proof
LONG_SHOT = 0.25  # seconds for proofs, unasked, where the claim fails on an ordinary input


def suggest(
    inquiry: Inquiry, claim: core.Claim, deadline: float, dtypes: Sequence[str], is_thorough: bool
) -> str:
    """The fewest and weakest hypotheses that mend the `claim` that `inquiry` refuted, joined by
    `and`; or nothing.

    A forgotten hypothesis shows at an edge, or at a glance and at the least sizes. Other claims
    are seldom mended, and only a thorough search tries."""
    found = inquiry.found
    assert found is not None
    is_patient = is_thorough or _is_at_an_edge(claim, found)
    if not (is_patient or _is_plain(inquiry.search, found)):
        return ""
    obvious = _Hypotheses(claim)
    queue: deque[tuple[str, ...]] = deque((text,) for text in obvious.excluding(found))
    seen = set(map(frozenset, queue))
    survivors = 0
    allowance = math.inf if is_patient else LONG_SHOT
    for _ in range(MAX_CANDIDATES):
        if not queue or survivors == MAX_SURVIVORS or allowance <= 0 or clock.now() > deadline:
            break
        added = queue.popleft()
        searches = _searches(claim, added, dtypes)
        other: Found | bool | None = _find(searches, deadline, GLANCE)
        if other is None:
            survivors += 1
            began = clock.now()
            other = _settled(searches, deadline, allowance)
            allowance -= clock.now() - began
        if other is True:
            return " and ".join(_weakened(claim, added, deadline, dtypes))
        if other and len(added) < MAX_HYPOTHESES and len(seen) < MAX_CANDIDATES:
            for text in obvious.excluding(other):
                if frozenset((*added, text)) not in seen:
                    seen.add(frozenset((*added, text)))
                    queue.append((*added, text))
    return ""


def _is_at_an_edge(claim: core.Claim, found: Found) -> bool:
    """Whether the failure looks like that of a forgotten hypothesis: 1 / 0, or an empty batch."""
    return found.outcome.status == "undefined" or not all(found.inputs[n] for n in claim.sizes)


def _is_plain(search: Search, found: Found) -> bool:
    least = next(search.shapes.ascending(), {})
    return search.round <= LOOK and all(found.inputs[name] <= least[name] for name in least)


def _searches(claim: core.Claim, added: tuple[str, ...], dtypes: Sequence[str]) -> list[Search]:
    """One for each form of the claim with these hypotheses."""
    claims = [_assuming(claim, added)]
    if pytorch.is_traced(claims[0]):
        claims = [pytorch.resolve(each.claim) for each in pytorch.forms(claims[0], dtypes).variants]
    return [Search(each, proves_quickly) for each in claims]


def _find(searches: list[Search], deadline: float, last: int) -> Found | None:
    return next(filter(None, (search.find(deadline, last) for search in searches)), None)


def _settled(searches: list[Search], deadline: float, most: float = math.inf) -> Found | bool:
    """A counterexample, or whether each claim is proved, and seen not to be vacuous."""
    for search in searches:
        if search.judge.example is None and (found := search.find(deadline, LOOK)):
            return found
        if search.judge.example is None:
            return False
        doubt, seconds = Doubt(search, deadline), min((deadline - clock.now()) / 2, most)
        answer = try_proof(search.claim, seconds, "full", doubt.is_false)
        if not isinstance(answer, prove.Proof):
            return doubt.found() or search.find(deadline, LOOK) or False
    return True


def _weakened(
    claim: core.Claim, added: tuple[str, ...], deadline: float, dtypes: Sequence[str]
) -> tuple[str, ...]:
    """A bound of 1 may have been chosen to rule out an input that a later hypothesis does."""
    for position, text in enumerate(added[:-1]):
        if text.startswith("1 < "):
            weaker = (*added[:position], "0" + text[1:], *added[position + 1 :])
            searches = _searches(claim, weaker, dtypes)
            if not _find(searches, deadline, GLANCE) and _settled(searches, deadline) is True:
                added = weaker
    return added


def _assuming(claim: core.Claim, texts: tuple[str, ...]) -> core.Claim:
    for text in reversed(texts):
        claim = language.assuming(claim, text)
    return claim


class _Hypotheses:
    """The obvious ones for a claim. Each is read once, however many inputs it is tried on."""

    def __init__(self, claim: core.Claim) -> None:
        self._claim = claim
        self._bare = replace(claim, body=core.Block((), core.Const(True)))
        self._programs: dict[str, Program | None] = {}

    def excluding(self, found: Found) -> Iterator[str]:
        for text in dict.fromkeys(_options(self._claim, found)):
            if text not in self._programs:
                self._programs[text] = None
                with suppress(language.SpecError):
                    self._programs[text] = Program(pytorch.resolve(_assuming(self._bare, (text,))))
            if (program := self._programs[text]) and program.run(found.inputs).status == "unmet":
                yield text


def _options(claim: core.Claim, found: Found) -> Iterator[str]:
    """Weaker ones come before stronger ones."""
    yield from (f"{bound} < {name}" for bound in (0, 1) for name in claim.sizes)
    for param in claim.params:
        if param.name not in claim.sizes:
            yield from _bounds(param.name, param.type)
    if found.outcome.status == "undefined":
        for node in walk.nodes(claim.body):
            if isinstance(node, core.Prim) and node.place == found.outcome.place and node.operand:
                relation = {"log": "0 < {}", "sqrt": "0 <= {}", "pow": "0 <= {}"}
                relation["asin"] = "abs({}) <= 1"
                text = relation.get(node.op, "{} != 0").format(node.operand)
                yield from (text, f"({text}).all()")


def _bounds(name: str, kind: core.Type) -> Iterator[str]:
    match kind:
        case core.ScalarType(name="Nat"):
            yield f"0 < {name}"
        case core.ScalarType(name="Real" | "int"):
            yield from (f"{name} != 0", f"0 <= {name}", f"0 < {name}")
        case core.TensorType(item=core.ScalarType(name="bool")):
            yield f"{name}.any()"
        case core.TensorType(item=core.ScalarType()):
            yield f"({name} != 0).any()"
            yield from (f"({text}).all()" for text in _bounds(name, kind.item))
        case core.ListType():
            yield from (f"0 < len({name})", f"1 < len({name})")
            item = "y" if name == "x" else "x"
            if isinstance(kind.item, core.ScalarType):
                yield from (
                    f"all({text} for {item} in {name})" for text in _bounds(item, kind.item)
                )
        case core.TupleType(record=str()):
            for field, part in zip(kind.fields, kind.items, strict=True):
                yield from _bounds(f"{name}.{field}", part)
