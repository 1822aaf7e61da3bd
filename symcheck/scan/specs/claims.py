"""The claims behind each check of `scan`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ..usage import traits
from ..usage.signature import Part, Shape, Usage
from .text import (
    FORMATS,
    Subject,
    conditions,
    literal,
    parameters,
    shifted,
    subscript,
    theorem,
    unused,
    variable,
    weight_variable,
)

SMALLEST, LARGEST = 0.001, 20  # of an ordinary entry that is not 0


@dataclass(frozen=True)
class Claim:
    """`given` names the earlier checks that may fail, and whose failures it leaves out."""

    usage: Usage
    check: str  # or a trait
    given: frozenset[str] = field(default_factory=frozenset)
    dtype: str = ""

    def text(self, subject: Subject, is_exact: bool = True) -> str:
        """`subject` has the same declaration as `usage`."""
        subject = replace(subject, usage=self.usage)
        hypotheses = conditions(self.usage) | _preconditions(subject, self.given)
        params = parameters(self.usage)
        if self.check == "value":
            name, body = "is_defined", _finite(subject)
        elif self.check == "gradient":
            name, body = "has_gradients", _finite_gradients(subject)
        elif self.check == "arguments":
            name, body = "keeps_its_arguments", _unchanged(subject)
        elif self.check == "floating":
            name, params = f"is_finite_in_{self.dtype}", parameters(self.usage, FORMATS[self.dtype])
            hypotheses = _ordinary(self.usage) | hypotheses
            body = _finite(subject, "floating({})") + _finite_gradients(subject, "floating({})")
        else:
            name, body = _trait(subject, self.check, params, hypotheses)
        is_exact &= self.check != "floating"
        name = f"{subject.name.rstrip('_')}_{name}"
        return theorem(name, params, hypotheses, body, is_exact=is_exact)


def slopes(usage: Usage) -> list[tuple[Part, str]]:
    """Each real result, with each parameter that its gradient can be taken for."""
    paths = [slot.path for slot in usage.slots if slot.is_differentiable]
    paths += [weight_variable(weight) for weight in usage.state if weight.is_differentiable]
    outputs = [part for part in usage.results if part.item == "Real" and part.shape is not None]
    return [(output, path) for output in outputs for path in paths]


def effects(usage: Usage) -> dict[str, Shape]:
    """What a call has been seen to change, by path: arguments and buffers."""
    found = {s.path: s.shape for k, s in enumerate(usage.slots) if k in usage.written}
    return found | {weight_variable(w): w.shape or () for w in usage.state if w.is_buffer}


def gradient_of(output: Part, path: str, more: str = "") -> str:
    """A wrapper for `Subject.call`."""
    keys = [key for _, key in output.way]
    way = keys[0] if len(keys) == 1 else ".".join(map(str, keys))
    picked = f", output={literal(way)}" * bool(keys)
    return f"grad({{}}, {literal(path)}{picked}{more})"


def _preconditions(subject: Subject, given: Collection[str]) -> dict[str, str]:
    found = {}
    if "value" in given:
        found["hdefined"] = subject.call("defined({})")
    elif subject.usage.rejects:
        found["haccepted"] = subject.call("accepts({})")
    for k, each in enumerate(slopes(subject.usage) if "gradient" in given else (), 1):
        found[f"hgradient{k}"] = subject.call(gradient_of(*each), "defined({})")
    return found


def _finite(subject: Subject, *wrappers: str) -> list[str]:
    return [f"assert finite({subject.call(*wrappers)})"]


def _finite_gradients(subject: Subject, *wrappers: str) -> list[str]:
    gradients = (gradient_of(*each) for each in slopes(subject.usage))
    return [line for each in gradients for line in _finite(subject, each, *wrappers)]


def _unchanged(subject: Subject) -> list[str]:
    lines = []
    for name, slots in subject.usage.arguments.items():
        if isinstance(slots[0].key, int):
            lines.append(f"assert len({subject.call(after_of(name))}) == {len(slots)}")
        for slot in slots:
            if not slot.is_number and not slot.is_built:
                lines.append(
                    equality(subject.call(after_of(slot.path)), variable(slot), slot.shape)
                )
    return lines


def after_of(path: str) -> str:
    return f"after({{}}, {literal(path)})"


def equality(left: str, right: str, shape: Sequence[str] | None, sign: str = "==") -> str:
    return f"assert ({left} {sign} {right}).all()" if shape else f"assert {left} {sign} {right}"


def _ordinary(usage: Usage) -> dict[str, str]:
    found = {f"h{size}": f"{shifted(usage, size)} <= {usage.longest}" for size in usage.sizes}
    floats = [(variable(slot), slot.shape) for slot in usage.slots if slot.is_float]
    floats += [(weight_variable(w), w.shape or ()) for w in usage.state if w.item == "Real"]
    for x, shape in floats:
        test = f"({x} == 0) | ((abs({x}) >= {SMALLEST}) & (abs({x}) <= {LARGEST}))"
        found[f"hordinary_{x}"] = f"({test}).all()" if shape else test
    return found


def _trait(
    subject: Subject, trait: str, params: list[str], hypotheses: dict[str, str]
) -> tuple[str, list[str]]:
    """The claim's name and body. Adds to `params` and `hypotheses`."""
    usage = subject.usage
    first, taken = usage.results[0], [*map(variable, usage.slots), *usage.sizes, subject.name]
    value = subject.call() + subscript(first)
    if trait == traits.NEVER_NEGATIVE:
        return "is_never_negative", [equality(value, "0", first.shape, ">=")]
    if trait.startswith(traits.NO_GRADIENT):
        slot = next(slot for slot in usage.slots if trait == traits.NO_GRADIENT + slot.path)
        outputs = dict.fromkeys(output for output, _ in slopes(usage))
        calls = (subject.call(gradient_of(output, slot.path)) for output in outputs)
        return f"gives_{slot.name}_no_gradient", [equality(c, "0", slot.shape) for c in calls]
    if trait == traits.SYMMETRIC:
        name, values = "is_symmetric", dict(zip(usage.pair, map(variable, usage.pair[::-1])))
    elif trait == traits.SCALELESS:
        factor = unused("factor", taken)
        params.append(f"{factor}: Real")
        hypotheses[f"h{factor}"] = f"{factor} > 0"
        name, values = "ignores_scale", {s: f"{factor} * {variable(s)}" for s in usage.scalable}
    else:
        order, batch = unused("order", taken), shifted(usage, usage.batched[0].shape[0])
        params.append(f"{order}: Tensor[Fin[{batch}], {batch}]")
        hypotheses[f"h{order}"] = f"distinct({order}.tolist())"
        name, values = "ignores_the_order", {s: f"{variable(s)}[{order}]" for s in usage.batched}
    changed = subject.call(values=values) + subscript(first)
    return name, [equality(changed, value, first.shape)]
