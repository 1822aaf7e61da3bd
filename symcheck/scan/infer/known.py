"""A way of calling that was declared or recorded, and so takes the place of guesses."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..usage.domains import DOMAINS
from ..usage.signature import Axis, Sizes
from ..usage.words import has_word
from . import meanings
from .hints import Hints, Input

# A `std` that was only seen between 0 and 1 is positive, as its name says, and is never 0.
OVERRULING = {"unit": ("positive",)}
INTEGERS = ("labels", "lengths")  # of which no more is known


@dataclass
class Known:
    source: str  # in words
    inputs: list[Input]  # one with no domain is a float tensor of which no more is known
    options: dict[str, object] = field(default_factory=dict)
    sized: dict[str, Axis] = field(default_factory=dict)
    lengths: dict[str, Axis] = field(default_factory=dict)  # options that equalled an axis
    ignored: int | None = None  # a negative label that was seen
    sizes: Sizes = field(default_factory=dict)  # lengths at which it ran


def applied(known: Known, guessed: Hints) -> Hints:
    parameters = guessed.description.parameters
    names = [each.name for each in parameters]
    guesses = {(each.argument, each.keys[0]): each for each in guessed.inputs}
    positions = list(dict.fromkeys(each.argument for each in known.inputs))
    inputs = []
    for each in known.inputs:
        position = positions.index(each.argument)
        if each.argument not in names and position < len(names):  # it goes by position
            each = replace(each, argument=names[position])
        guess = guesses.get((each.argument, each.keys[0]))
        said = tuple(d for d in (guess.domains if guess else ()) if DOMAINS[d].item == "Real")
        if not each.domains or (said and said[0] in OVERRULING.get(each.domains[0], ())):
            each = replace(each, domains=said)
        if each.domains == INTEGERS and guess and guess.domains:
            meant = {"lengths": "lengths", "mask": "bits", "binary": "bits"}.get(guess.domains[0])
            each = replace(each, domains=(meant,) if meant else INTEGERS)
        inputs.append(each)
    defaults = {p.name: p.default for p in (*guessed.description.constructor, *parameters)}
    options = {k: v for k, v in known.options.items() if k not in defaults or v != defaults[k]}
    sized = {k: axis for k, axis in known.lengths.items() if has_word(k, meanings.SIZE)}
    sized = {k: axis for k, axis in sized.items() if k != "dim" or k not in names} | known.sized
    options = {name: value for name, value in options.items() if name not in sized}
    # A declaration of `int` labels leaves it to the code which of them it ignores.
    is_open = not known.sizes and any(each.domains == INTEGERS for each in inputs)
    return replace(
        guessed,
        inputs=inputs,
        built_with={name: value for name, value in options.items() if name not in names},
        called_with={name: value for name, value in options.items() if name in names},
        sized=sized,
        sizes=known.sizes,
        ignored=guessed.ignored if is_open else known.ignored,
        source=known.source,
    )
