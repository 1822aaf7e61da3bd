"""Certificates: a proof as JSON, and the check that it proves a claim."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import Any

from .. import solver
from ..language.core import Claim
from ..terms import GOALS, Function, Lowered, Sort, Symbol, Term, TooLarge, Unsupported, lower
from ..terms.binders import make, well_scoped
from .facts import RULES, Fact, Rejected, denial, require, solve

FORMAT = 1
Json = Any
Veto = Callable[[Sequence[Term], str], bool]  # a second solver, which can only reject a step
_WORK, _SECONDS = (1_000_000, 30_000_000), 20


class Theorem:
    """A claim, with a fact for each of its goals and a theorem for each hint that they use."""

    def __init__(self, claim: Claim, facts: Sequence[Fact], hints: Sequence[Theorem]) -> None:
        self.claim, self.facts, self.hints = claim, facts, hints
        self.lowered: Lowered = lower(claim)
        proved = {hint.claim for hint in hints}
        granted: set[Term] = set()
        pending = iter(facts)
        for event in self.lowered.events:
            if event.kind in GOALS:
                fact = next(pending, None)
                if fact is None or fact.formula is not event.formula:
                    raise Rejected("the claim has a goal that the proof does not")
                require(fact.assumptions <= granted, "the proof assumes what the claim does not")
            if event.kind != "hint" or event.theorem in proved:
                granted.add(event.formula)

    def certificate(self) -> Json:
        writer = _Writer()
        content = {
            "format": FORMAT,
            "statement": _statement(self.lowered),
            "goals": writer.write(tuple(self.facts)),
            "nodes": writer.nodes,
            "hints": [hint.certificate() for hint in self.hints],
        }
        return {**content, "checksum": _digest(content)}


def _digest(content: Json) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _statement(lowered: Lowered) -> str:
    writer = _Writer()
    events = writer.write(tuple((event.kind, event.formula) for event in lowered.events))
    return _digest([events, writer.nodes])


class _Writer:
    """Terms and facts become numbered nodes, each after those that it refers to."""

    def __init__(self) -> None:
        self.nodes: list[Json] = []
        self.numbers: dict[Term | Fact, int] = {}

    def write(self, value: object) -> Json:
        if isinstance(value, Term | Fact):
            if value not in self.numbers:
                head = (
                    [value.op, self.write(value.data)] if isinstance(value, Term) else [value.rule]
                )
                self.nodes.append([*head, self.write(value.args)])
                self.numbers[value] = len(self.nodes) - 1
            return {"node": self.numbers[value]}
        if isinstance(value, Sort | Fraction):
            return {type(value).__name__: value.name if isinstance(value, Sort) else str(value)}
        if isinstance(value, tuple | list):
            items = [self.write(item) for item in value]
            return {type(value).__name__: items} if isinstance(value, Symbol | Function) else items
        return value


def _read(value: Json, nodes: Sequence[Term | Fact], closed: bool) -> Any:
    match value:
        case list():
            return tuple(_read(item, nodes, closed) for item in value)
        case {"node": int(number)}:
            found = nodes[number]
            require(not closed or isinstance(found, Fact) or well_scoped(found), "a stray variable")
            return found
        case {"Sort": str(name)}:
            return Sort[name]
        case {"Fraction": str(text)}:
            return Fraction(*map(int, text.split("/")))
        case {"Symbol": [str(name), {"Sort": str(sort)}, list(params)]} if name[:1] != "%":
            return Symbol(name, Sort[sort], tuple(Sort[param["Sort"]] for param in params))
        case {"Function": list(items)}:
            return Function(*_read(items, nodes, closed))
    require(value is None or isinstance(value, int | str), "not a value of the format")
    return value


def _solved(goal: Term, premises: Sequence[Fact], method: str, veto: Veto | None) -> Fact:
    """Each encoding is sound, so where the search's own stalls, another may stand in."""
    require(method in solver.METHODS, "no such method")
    is_denied = veto is not None and veto(denial(goal, premises), method)
    for work in () if is_denied else _WORK:
        for encoding in dict.fromkeys((method, "real", "exact")):
            if fact := solve(goal, premises, encoding, work, _SECONDS).fact:
                return fact
            solver.reset([encoding])
    raise Rejected("the solver does not confirm a step")


def _replay(certificate: Json, claim: Claim, veto: Veto | None) -> Theorem:
    require(certificate["format"] == FORMAT, "the format is not one that this version reads")
    content = {key: value for key, value in certificate.items() if key != "checksum"}
    require(certificate["checksum"] == _digest(content), "the certificate has been altered")
    lowered = lower(claim)
    require(certificate["statement"] == _statement(lowered), "the claim has changed its meaning")
    nodes: list[Term | Fact] = []
    for name, *rest in certificate["nodes"]:
        if len(rest) == 2:
            nodes.append(make(name, *_read(rest, nodes, closed=False)))
            continue
        args = _read(rest[0], nodes, closed=True)
        is_solved = name == "solve"
        nodes.append(_solved(args[0], args[1], args[2], veto) if is_solved else RULES[name](*args))
    offered = dict.fromkeys(event.theorem for event in lowered.events if event.theorem)
    stored = {hint["statement"]: hint for hint in certificate["hints"]}
    statements = {theorem: _statement(lower(theorem)) for theorem in offered}
    hints = [_replay(stored[s], theorem, veto) for theorem, s in statements.items() if s in stored]
    return Theorem(claim, _read(certificate["goals"], nodes, closed=True), hints)


def replay(certificate: Json, claim: Claim, veto: Veto | None = None) -> Theorem:
    """Make every step again, with no search. Raises `Rejected` unless that proves the claim."""
    try:
        return _replay(certificate, claim, veto)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed ({error!r})") from error
    except (MemoryError, RecursionError, TooLarge, Unsupported) as error:
        raise Rejected(f"the certificate cannot be checked ({error})") from error
