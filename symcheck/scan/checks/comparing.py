"""The checks of `diff` on one pair of functions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from symcheck.results import Result

from ..asking.rounds import Aim, Ask, Home, Line, Work, answer_to, one, together
from ..evidence.pasting import Input
from ..evidence.witnesses import Evidence, difference, direction_of, shared_slopes, smallest
from ..specs.claims import after_of, effects, equality, gradient_of
from ..specs.text import (
    Subject,
    conditions,
    parameters,
    shifted,
    spec,
    subscript,
    theorem,
    variable,
    weight_variable,
)
from ..usage.signature import Usage
from .examining import needs_new_instance
from .outcomes import Place

CHECKS = ("value", "gradient")
REORDERED = "its parameters are in another order, so a call by name may differ"
SECONDS = 10.0  # of processor time for one claim, where the user has set no limit


@dataclass
class Equal:
    """One call of each version, and the parts of their values that must be equal."""

    subjects: Sequence[Subject]
    wrappers: Sequence[str]
    parts: Sequence[tuple[str, Sequence[str] | None]]  # a subscript and a shape
    more: str = ""  # a further argument

    def lines(self, may_fail: bool) -> list[str]:
        old, new = (each.call(*self.wrappers, more=self.more) for each in self.subjects)
        lines = [equality(old + part, new + part, shape) for part, shape in self.parts]
        if not may_fail:
            return lines
        old, new = (s.call(*self.wrappers, "defined({})", more=self.more) for s in self.subjects)
        return [f"assert {old} == {new}", f"if {old}:", *(f"    {line}" for line in lines)]


@dataclass
class Comparer:
    homes: tuple[Home, Home]  # of the old code and of the new; the second holds the first
    place: Place

    def compare(self, old: Usage, new: Usage, is_reordered: bool) -> Line[list[Result]]:
        results = yield from together([self._in_each_mode(check, [old, new]) for check in CHECKS])
        doubt = _uncompared(old, new) or REORDERED * is_reordered
        for result in results:
            if doubt and result.verdict == "proved":
                result.verdict, result.reason = "unknown", doubt
        return results

    def _in_each_mode(self, check: str, usages: list[Usage]) -> Line[Result]:
        result = yield from self._settle(check, usages)
        if result.verdict != "proved" or any(each.method != "forward" for each in usages):
            return result
        other = yield from self._settle(check, [replace(u, is_evaluating=True) for u in usages])
        return result if other.verdict == "proved" else other

    def _settle(self, check: str, usages: list[Usage]) -> Line[Result]:
        """The first claim also says that neither fails, which is easier to prove if it is true."""
        if reason := _mismatch(*usages):
            return self.place.result(check, "unknown", usages[1], reason)
        if check == "gradient" and _form(usages[0]) != _form(usages[1]):
            return self.place.result(check, "unknown", usages[1], _uncompared(*usages))
        if check == "gradient" and not shared_slopes(*usages):
            return self.place.result(check, "proved", usages[1], "no argument takes a gradient")
        may_fail = False
        while True:
            usage = usages[1]
            ask = Ask(self.homes[::-1], self._spec(check, usages, may_fail), [Aim(SECONDS)])
            answer = yield from answer_to(ask)
            if answer.counterexample is not None:
                folders = str(self.homes[0].folder), str(self.homes[1].folder)
                given = Input.of(usage, answer.counterexample)
                look = partial(difference, folders, usages, check)
                seen = yield from one(Work(self.homes[::-1], partial(smallest, usage, look, given)))
                if isinstance(seen, Evidence):
                    return replace(self.place.finding(check, usage, answer, seen), advice="")
            if not may_fail and answer.verdict == "refuted":
                may_fail = True
            elif needs_new_instance(usage, answer):
                usages = [replace(each, is_fresh=True) for each in usages]
            else:
                return self.place.answered(check, usage, answer)

    def _spec(self, check: str, usages: Sequence[Usage], may_fail: bool) -> str:
        usage, params = usages[1], parameters(usages[1])
        pair = [Subject.of(each, wanted=age) for each, age in zip(usages, ("old", "new"))]
        declarations = [[each.declaration()] for each in pair]
        if _form(usages[0]) != _form(usage):
            # Results of different forms cannot be compared, so any input with both is a difference.
            old_call, new_call = (each.call("defined({})") for each in pair)
            body = [f"assert not ({old_call} and {new_call})"]
        elif check == "value":
            parts = [(subscript(p), p.shape) for p in usage.results if p.shape is not None]
            body = Equal(pair, [], parts).lines(may_fail)
            for path, shape in effects(usage).items():
                body += Equal(pair, [after_of(path)], [("", shape)]).lines(may_fail)
        else:
            body = []
            shapes = {slot.path: slot.shape for slot in usage.slots}
            shapes |= {weight_variable(each): each.shape or () for each in usage.state}
            for output, path in shared_slopes(*usages):
                subjects, along, more = pair, "", ""
                if output.shape:  # equal gradients of the sum do not make equal gradients
                    name = direction_of(output)
                    subjects = [replace(each, name=f"{each.name}_{name}") for each in pair]
                    along, more = f', along="{name}"', f"{name}={name}"
                    extra = f"{name}: Tensor[Real, {', '.join(output.shape)}]"
                    for texts, each in zip(declarations, subjects):
                        texts.append(each.declaration([extra]))
                    axes = (shifted(usage, axis) for axis in output.shape)
                    params.append(f"{name}: Tensor[Real, {', '.join(axes)}]")
                wrappers = [gradient_of(output, path, along)]
                body += Equal(subjects, wrappers, [("", shapes[path])], more).lines(may_fail)
        params = list(dict.fromkeys(params))
        name = Subject.of(usage, map(variable, usage.slots), f"same_{check}").name
        claim = theorem(name, params, conditions(usage), body, is_exact=True)
        old, new = (list(dict.fromkeys(texts)) for texts in declarations)
        if self.homes[0].folder == self.homes[1].folder:
            return spec([*old, *new, claim], usage.sizes)
        file = self.homes[0].save(spec(old, usage.sizes))
        names = ", ".join(text.rpartition("def ")[2].partition("(")[0] for text in old)
        imports = f"from {file.parent.name}.{file.stem} import {names}"
        return spec([*new, claim], usage.sizes, imports=imports)


def _form(usage: Usage) -> object:
    return {part.key: part.shape for part in usage.results}


def _mismatch(old: Usage, new: Usage) -> str:
    """Why no claim can say that the two are the same, if so."""
    weights = [{part.key: part.shape for part in each.state} for each in (old, new)]
    if unmatched := sorted(
        str(key) for key, _ in set(weights[0].items()) ^ set(weights[1].items())
    ):
        return (
            f"their weights do not match by name and shape: {', '.join(dict.fromkeys(unmatched))}"
        )
    return ""


def _uncompared(old: Usage, new: Usage) -> str:
    """What the claims leave out, so that a proof of them is no proof that nothing changed."""
    if _form(old) != _form(new):
        return "their results differ in form"
    if any(part.shape is None and part.item != "None" for part in (*old.results, *new.results)):
        return "a part of the result is no tensor, or its shape depends on the data"
    for before, after in zip(old.slots, new.slots):
        if before.is_differentiable != after.is_differentiable:
            return f"only one of the two can take the gradient for {after.path}"
    return ""
