"""The shapes and domains that each tensor argument may have, each with a cost."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ..usage.domains import ALONG_AN_AXIS, DOMAINS
from ..usage.signature import Axis, Shape, Slot
from ..usage.words import has_word
from . import meanings
from .hints import Hints, Input
from .shapes import MORE

Answers = list[tuple[float, Any]]

UNDOCUMENTED = 4  # the cost of going against the documentation
UNHINTED = 3  # of a domain that nothing suggests
OPTIONAL = 2  # of passing a tensor that defaults to None
SELECTING = 1  # of a mask that has picked the rows of the lead, as in masked modelling
LABELS = "k"  # the bound on labels that index no axis
SHAPES: dict[Shape, float] = {
    ("b", "d"): 0.5,
    ("b",): 1,
    ("b", "t", "d"): 1.1,
    ("b", "c", "h", "w"): 1.2,
    ("b", "c", "d", "h", "w"): 3,
}


class Layout(NamedTuple):
    cost: float
    shape: Shape  # of the lead
    more: Shape = ()  # what a `*` in the documentation stands for

    def expanded(self, shape: Shape) -> Shape:
        return tuple(each for axis in shape for each in (self.more if axis == MORE else [axis]))


def lead_of(hints: Hints) -> Input:
    """The input whose shape the others' are guessed from: the prediction, as a rule."""

    def merit(each: Input) -> tuple[bool, ...]:
        is_tensor = not each.is_number and not each.is_built and each.shape != ()
        is_target = has_word(each.name, meanings.TARGET)
        is_continuous = not _is_discrete(each)
        return is_tensor, not each.is_optional, is_continuous, bool(each.shape), not is_target

    return max(hints.inputs, key=merit)


def layouts(hints: Hints) -> Iterator[Layout]:
    lead = lead_of(hints)
    is_open = any(MORE in (each.shape or ()) for each in hints.inputs)
    documented = [lead.shape] if lead.shape is not None else []
    if not documented:  # the prediction is likely to have the shape of its target
        documented = [each.shape for each in hints.inputs if each.shape][:1]
    for shape, extra in itertools.product(documented, range(3 if is_open else 1)):
        more = ("s", "s2")[:extra]
        whole = Layout(0, (), more).expanded(shape)
        is_batchless = shape[:1] == (MORE,) and not extra
        yield Layout(extra + 1.5 * is_batchless, whole, more)
        if lead.shape is None:
            yield Layout(extra + 0.5, (*whole, "classes"), more)
            yield Layout(extra + 1, (*whole[:1], "classes", *whole[1:]), more)
    if hints.source:
        return
    names = " ".join([hints.target.partition(":")[2], *(each.name for each in hints.inputs)])
    is_masked = any(each.domains[:1] == ("mask",) and not each.is_optional for each in hints.inputs)
    is_text = has_word(lead.name, "logits?|hidden") and (is_masked or has_word(names, "tokens?|lm"))
    rank = lead.rank or (4 if has_word(names, meanings.IMAGE) else 3 if is_text else 2)
    for shape, cost in SHAPES.items():
        if has_word(lead.name, "logits?|probs") and len(shape) in (2, 3):
            shape = (*shape[:-1], "c")
        yield Layout(cost * (len(shape) != rank) + UNDOCUMENTED * bool(documented), shape)


def slots_for(each: Input, layout: Layout, hints: Hints) -> Answers:
    """Each answer is a list of slots, which is empty if the argument is left out."""
    lead = lead_of(hints)
    costs: dict[Slot, float] = {}
    documented = None if each.shape is None else layout.expanded(each.shape)
    for cost, domain in _domains(each, documented, layout.shape, hints):
        shapes: dict[Shape, float] = {layout.shape: 0} if each is lead else {}
        if each is not lead and not hints.source:
            related = _related(domain or "real", layout.shape, _is_discrete(lead))
            classes = (layout.shape[class_axis(layout.shape)],) if layout.shape else ()
            if has_word(each.name, meanings.PER_CLASS):
                related = [classes] + related * (not each.is_built)
            elif each.is_built and has_word(each.name, meanings.PER_PAIR):
                related = [classes * 2]
            elif has_word(each.name, "(logit|log) (scale|bias|temp\\w*|alpha)|temperature"):
                related.insert(0, ())
            extra = UNDOCUMENTED * (documented is not None)
            shapes = {shape: extra + k * 0.7 for k, shape in enumerate(dict.fromkeys(related))}
        if documented is not None and each is not lead:
            is_open = MORE in (each.shape or ()) and not hints.source  # `(*, n)` beside `(b, n)`
            shapes |= {layout.shape: 0.5} if is_open else {}
            shapes[documented] = 0
        for shape, shape_cost in shapes.items():
            for slot_cost, slot in _filled(each, domain, shape, layout.shape, hints):
                total = cost + shape_cost + slot_cost + OPTIONAL * each.is_optional
                costs[slot] = min(total, costs.get(slot, total))
    found: Answers = [(0, [])] * each.is_optional
    return found + [(c, [replace(slot, key=key) for key in each.keys]) for slot, c in costs.items()]


def class_axis(shape: Shape) -> int:
    """The channels of an image, or else the last axis."""
    is_signal = len(shape) == 3 and shape[1] in ("c", "n") and shape[2] in ("h", "w", "l", "s")
    return 1 if len(shape) > 3 or is_signal else -1


def is_scored(hints: Hints) -> bool:
    """Whether the lead is likely to have an entry for each class, and not to be an embedding."""
    lead = lead_of(hints)
    is_real = lead.domains[:1] in (("real",), ("direction",))
    if has_word(lead.name, "x|inputs?"):
        return not any(
            has_word(p.name, meanings.CLASS_COUNT) for p in hints.description.constructor
        )
    return not is_real or has_word(lead.name, "logits?|log|scores?|outputs?|preds?|q values")


def _is_discrete(each: Input) -> bool:
    return bool(each.domains) and DOMAINS[each.domains[0]].is_discrete


def _domains(
    each: Input, documented: Shape | None, layout: Shape, hints: Hints
) -> list[tuple[float, str | None]]:
    """None stands for real numbers of a range that trial runs have to settle."""
    lead = lead_of(hints)
    hinted: list[str | None] = list(each.domains)
    if not hinted and each is not lead and has_word(each.name, meanings.TARGET):
        has_classes = has_word(lead.name, "logits?|log probs|probs")
        lacks_an_axis = documented is not None and len(documented) < len(layout)
        if (has_classes or lacks_an_axis) and not hints.source:
            hinted = ["labels", "binary" if has_word(lead.name, "logits?") else None]
            if not has_classes and not any("class" in axis or axis == "c" for axis in layout):
                hinted.reverse()  # a real number fails at once if it is used as an index
    extra = UNHINTED * (1 + (each is lead)) if hinted or each is lead else 1
    hinted = hinted or [None]
    others = [] if hints.source else [None, "labels", "binary", "mask", "simplex"]
    found = [(0.9 * k, domain) for k, domain in enumerate(hinted)]
    return found + [(extra + k / 2, domain) for k, domain in enumerate(others)]


def _related(domain: str, lead: Shape, is_lead_discrete: bool) -> list[Shape]:
    """The shapes that an argument may have beside one of shape `lead`."""
    batch, last = lead[:1], lead[-1:]
    reduced = [lead[:-1], (*batch, *lead[2:])][:: -class_axis(lead)] * (len(lead) > 1)
    single = [(*batch, "1", *lead[2:])] * (len(lead) > 1)
    if domain == "lengths":
        return [batch]
    if domain == "labels" and not is_lead_discrete:
        shapes = [*reduced, lead, batch, *single]
    elif domain in ("mask", "bits") and len(lead) == 3:
        shapes = [*reduced[:1], lead, batch]
    else:
        shapes = [lead, *reduced, batch, *single, ("m", *last), (*batch, "m", *last), last]
        shapes += [last * 2, batch * 2, (*last, "m"), ()]
    return list(dict.fromkeys(shapes))


def _filled(
    each: Input, domain: str | None, shape: Shape, layout: Shape, hints: Hints
) -> Iterator[tuple[float, Slot]]:
    """With the axis or the bound that the domain needs."""
    # Code that takes any real number takes those in [0, 1], and `fitting` widens them.
    slot = Slot(each.argument, None, shape, domain or "unit", is_doubtful=domain is None)
    slot = replace(slot, is_doubtful=True) if each.is_doubtful and domain == "real" else slot
    slot = replace(slot, is_number=each.is_number, is_built=each.is_built)
    if domain in ALONG_AN_AXIS:
        if len(shape) > 1 or each.axis is not None:
            yield 0, replace(slot, axis=class_axis(shape) if each.axis is None else each.axis)
        elif shape:
            yield 1, slot
    elif domain == "boxes":
        last = shape[-1] if shape and shape[-1] in ("4", "6") else "4"
        boxes = (*shape[:-1], last) if len(shape) > 1 else (*shape, last)
        yield 0, replace(slot, shape=boxes, bound=str(int(last) // 2))
    elif domain == "lengths":
        yield 0, replace(slot, bound=each.bound or (*layout[1:], "2")[0])
    elif domain == "mask":
        yield 0, slot
        if shape and layout and layout[0] not in shape and not hints.source:
            yield SELECTING, replace(slot, domain="selection", bound=layout[0])
    elif domain == "labels":
        # One label for each score is more often given as 0.0 or 1.0.
        extra = 1.0 * (shape == layout and not hints.source and not _is_discrete(lead_of(hints)))
        bounds = _bounds(each, shape, layout, hints)
        for k, bound in enumerate(n for n in bounds if not n.isdigit() or int(n) > each.greatest):
            yield extra + k * 0.6 + 0.1, replace(slot, bound=bound)
            if hints.ignored is not None and has_word(each.name, f"labels?|{meanings.TARGET}"):
                padded = replace(slot, domain="padded", bound=bound, ignored=hints.ignored)
                yield extra + k * 0.6, padded
    else:
        yield 0, slot


def _bounds(each: Input, shape: Shape, layout: Shape, hints: Hints) -> list[Axis]:
    """What labels may lie below."""
    if each.bound is not None:
        return [each.bound]
    lead = lead_of(hints)
    spare = [axis for axis in layout if axis not in shape]
    spare.sort(key=lambda axis: axis != layout[class_axis(layout)])
    options = (*hints.description.constructor, *hints.description.parameters)
    counts = [
        str(p.default)
        for p in options
        if type(p.default) is int and p.default > 0 and has_word(p.name, meanings.CLASS_COUNT)
    ]
    if not is_scored(hints):
        return [*counts, LABELS, *spare[:1], *layout[:1], "2"]  # they only group the samples
    if not spare:  # a label for each score is 0 or 1, unless the scores are labels too
        return [*counts, LABELS, "2"] if lead.domains[:1] == ("labels",) else ["2", LABELS]
    return [*(axis for axis in spare[:2] if axis != "1"), *counts, "2"]
