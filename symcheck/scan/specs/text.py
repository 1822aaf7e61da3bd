"""Spec text: the declaration of a usage, and the pieces that claims about it are made of."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from symcheck.language import formats

from ..usage.domains import DOMAINS
from ..usage.signature import SIZE, Axis, Part, Slot, Usage, axis_text
from ..usage.words import snake
from .folding import STRING, WIDTH, folded

FORMATS = {dtype: each.name for dtype, each in formats.FORMATS.items()}
TYPES = (*FORMATS.values(), "Fin", "Real", "Tensor")
FUNCTIONS = (
    *("accepts", "after", "assume", "defined", "distinct", "evaluating", "finite", "floating"),
    *("grad", "initial", "seeded", "sizes", "state", "theorem", "traced"),
)
# No variable may hide these, in a spec or in lines to paste.
RESERVED = {*TYPES, *FUNCTIONS, "abs", "len", "print", "torch", "int", "bool", "float", "object"}


@dataclass(frozen=True)
class Subject:
    """A usage under the name that a spec gives it."""

    usage: Usage
    name: str
    adapters: str = ""  # the module that holds its `adapter`, if it needs one

    @staticmethod
    def of(usage: Usage, taken: Iterable[str] = (), wanted: str = "") -> Subject:
        avoided = {*taken, *usage.sizes, *usage.arguments, *map(variable, usage.slots)}
        return Subject(usage, unused(wanted or snake(usage.name), avoided))

    def declaration(self, extra: Sequence[str] = ()) -> str:
        """With the classes that its types need."""
        usage = self.usage
        classes: list[str] = []
        params: dict[str, str] = {}
        for argument, slots in usage.arguments.items():
            kind = slot_type(slots[0])
            if isinstance(slots[0].key, str):
                kind = self._class_name(argument)
                classes.append(_typed_dict(kind, {str(s.key): slot_type(s) for s in slots}))
            elif slots[0].key is not None:
                kind = f"list[{kind}]"
            params[argument] = f"{argument}: {kind}"
        positional = [text for name, text in params.items() if name not in usage.keyword_only]
        named = [text for name, text in params.items() if name in usage.keyword_only]
        named += [
            f"{weight_variable(w)}: {_type(w.item, w.shape or ())} = state({literal(w.key)})"
            for w in usage.state
        ]
        built, called = usage.options(text=literal)
        target = usage.target
        if usage.needs_adapter:
            target = f"{self.adapters}:{self.name}"
            built, called = {name: axis_text(axis) for name, axis in usage.sized.items()}, {}
        elif usage.is_class and called and "." not in usage.name:
            target += f".{usage.method}"
        keywords = [f"{name}={text}" for name, text in (built | called).items()]
        result = self._result(usage.results, 0, classes)
        named += extra
        listed = [*positional, *["*"] * bool(named), *named]
        head = folded(f"@traced({', '.join([literal(target), *keywords])})")
        body = folded(f"def {self.name}({', '.join(listed)}) -> {result}: ...")
        return "\n\n\n".join([*classes, f"{head}\n{body}"])

    def adapter(self) -> str:
        """A function that builds and calls it, for `adapters_module`."""
        usage = self.usage
        kind, dot, method = usage.name.partition(".")
        built, called = (
            [f"{name}={name if name in usage.sized else text}" for name, text in options.items()]
            for options in usage.options(text=literal)
        )
        passed = [name for name, slots in usage.arguments.items() if not slots[0].is_built]
        called[:0] = sorted(
            (f"{n}={n}" if n in usage.keyword_only else n for n in passed),
            key=lambda text: "=" in text,
        )
        built[:0] = (f"{slot.argument}={slot.argument}" for slot in usage.built_slots)
        callee = f"_{usage.name}"
        if usage.is_class:
            callee = f"_{kind}({', '.join(built)}){dot}{method}"
        head = folded(f"def {self.name}({', '.join([*usage.arguments, *usage.sized])}):")
        return f"{head}\n" + folded(f"    return {callee}({', '.join(called)})")

    def function(self, *wrappers: str) -> str:
        """Each wrapper is text such as `grad({}, "x")`; the innermost comes first."""
        text = f"initial({self.name})" if self.usage.is_fresh else self.name
        text = f"evaluating({text})" if self.usage.is_evaluating else text
        text = f"seeded({text})" if self.usage.is_random else text
        for wrapper in wrappers:
            text = wrapper.replace("{}", text, 1)
        return text

    def call(self, *wrappers: str, values: dict[Slot, str] | None = None, more: str = "") -> str:
        """`values` take the place of some variables."""
        texts = {slot: variable(slot) for slot in self.usage.slots} | (values or {})
        weights = [f"{name}={name}" for name in map(weight_variable, self.usage.state)]
        args = [*arguments(self.usage, texts), *weights, *filter(None, [more])]
        return f"{self.function(*wrappers)}({', '.join(args)})"

    def _class_name(self, role: str) -> str:
        return "".join(word.title() for word in f"{self.name}_{role}".split("_"))

    def _result(self, parts: Sequence[Part], depth: int, classes: list[str]) -> str:
        """The type of what holds these parts, `depth` steps into the result. Adds to `classes`."""
        if len(parts[0].way) == depth:
            return _part_type(parts[0])
        inner: dict[str | int, list[Part]] = {}
        for part in parts:
            if Part(part.way[: depth + 1], None).is_nameable:
                inner.setdefault(part.way[depth][1], []).append(part)
        kinds = {str(key): self._result(each, depth + 1, classes) for key, each in inner.items()}
        if parts[0].way[depth][0] == "tuple":
            return f"tuple[{', '.join(kinds.values())}]"
        if not kinds:
            return "object"
        name = self._class_name("_".join(["result", *(str(k) for _, k in parts[0].way[:depth])]))
        classes.append(_typed_dict(name, kinds))
        return name


def adapters_module(subjects: Sequence[Subject]) -> str:
    """Plain Python for those that need an adapter, or nothing if none does."""
    adapted = [each for each in subjects if each.usage.needs_adapter]
    targets = dict.fromkeys(each.usage.target.partition(":")[::2] for each in adapted)
    names = ((module, path.partition(".")[0]) for module, path in targets)
    imports = [f"from {module} import {name} as _{name}" for module, name in names]
    bodies = [each.adapter() for each in adapted]
    imports[:0] = ["import torch"] * any("torch." in body for body in bodies)
    head = '"""Calls that a declaration cannot describe."""\n\n' + "\n".join(imports)
    return "\n\n\n".join([head, *bodies]) + "\n" if adapted else ""


def unused(name: str, taken: Iterable[str] = ()) -> str:
    avoided = {*taken, *RESERVED}
    while name in avoided:
        name += "_"
    return name


def variable(slot: Slot) -> str:
    return unused(slot.name)


def weight_variable(weight: Part) -> str:
    return "own_" + re.sub(r"\W", "_", str(weight.key))


def with_free_sizes(usage: Usage, taken: Iterable[str] = ()) -> Usage:
    """In `f(p: Tensor[Real, p])`, the size is renamed."""
    names = {*taken, *usage.arguments, *map(variable, usage.slots)}
    names |= RESERVED
    clashing = [size for size in usage.sizes if size in names]
    spare = (*"nmdkts", *(f"n{k}" for k in range(2, len(names) + len(usage.sizes) + 2)))
    free = (name for name in spare if name not in names and name not in usage.sizes)
    return usage.with_sizes(dict(zip(clashing, free)))


def arguments(usage: Usage, texts: dict[Slot, str]) -> list[str]:
    """The arguments of a call, from the text for each slot that is passed."""
    args = []
    for name, slots in usage.arguments.items():
        if slots[0] not in texts:
            continue
        text = texts[slots[0]]
        if isinstance(slots[0].key, str):
            text = "{" + ", ".join(f"{literal(s.key)}: {texts[s]}" for s in slots) + "}"
        elif slots[0].key is not None:
            text = "[" + ", ".join(texts[slot] for slot in slots) + "]"
        args.append(f"{name}={text}" if name in usage.keyword_only else text)
    return sorted(args, key=lambda text: re.match(r"\w+=", text) is not None)


def subscript(part: Part) -> str:
    """What picks a part from the result, in a spec."""
    return "".join(f"[{literal(key)}]" for _, key in part.way)


def shifted(usage: Usage, axis: Axis) -> str:
    """A claim's sizes start at 0, so it writes `b + 1` for a batch of one or more."""
    text = SIZE.sub(lambda size: f"({size[0]} + {usage.least.get(size[0], 1)})", axis_text(axis))
    return text[1:-1] if SIZE.fullmatch(axis) else text


def slot_type(slot: Slot) -> str:
    item = slot.filled(DOMAINS[slot.domain].item)
    return {"Real": "float"}.get(item, item) if slot.is_number else _type(item, slot.shape)


def parameters(usage: Usage, real: str = "Real") -> list[str]:
    """Those of a claim about every input. `real` is the type of the entries of float tensors."""

    def typed(item: str, shape: Sequence[Axis], is_number: bool = False) -> str:
        item = real if item == "Real" and not is_number else item
        return _type(item, [shifted(usage, axis) for axis in shape]) if shape else item

    items = [s.filled(DOMAINS[s.domain].item, shifted(usage, s.bound)) for s in usage.slots]
    return [
        *(f"{variable(s)}: {typed(i, s.shape, s.is_number)}" for s, i in zip(usage.slots, items)),
        *(f"{weight_variable(w)}: {typed(w.item, w.shape or ())}" for w in usage.state),
    ]


def conditions(usage: Usage) -> dict[str, str]:
    """The hypotheses that keep each argument to its domain, by name."""
    found = {}
    for slot in usage.slots:
        named = replace(slot, argument=variable(slot), key=None)
        if text := named.filled(DOMAINS[slot.domain].condition, shifted(usage, slot.bound)):
            found[f"h{slot.name}"] = text if slot.shape else text.replace(".all()", "")
    return found


def theorem(
    name: str,
    params: Sequence[str],
    hypotheses: dict[str, str],
    body: Sequence[str],
    *,
    is_exact: bool = False,
) -> str:
    lines = [*(f"assume({h}={condition})" for h, condition in hypotheses.items()), *body]
    decorator = "@theorem(exact=True)" if is_exact else "@theorem"
    head = folded(f"def {name}({', '.join(params)}):")
    return "\n".join([decorator, head, *(folded(f"    {line}") for line in lines)])


def spec(blocks: Sequence[str], sizes: Iterable[str], doc: str = "", imports: str = "") -> str:
    """A whole file, which imports what its blocks use."""
    names = list(dict.fromkeys(sizes))
    declared = [f'{", ".join(names)} = sizes("{" ".join(names)}")'] * bool(names)
    body = "\n\n\n".join([*declared, *blocks])
    used = set(re.findall(r"(?<![\w.])\w+(?=[(\[\],):\n])", re.sub(STRING, "", body)))
    ours = [name for name in (*sorted(TYPES), *FUNCTIONS) if name in used]
    line = f"from symcheck import {', '.join(ours)}"
    if len(line) > WIDTH:
        line = "from symcheck import (" + "".join(f"\n    {name}," for name in ours) + "\n)"
    head = [f'"""{doc}"""' * bool(doc), "from typing import TypedDict" * ("TypedDict" in used)]
    return "\n\n".join(filter(None, [*head, imports, line, body])) + "\n"


def literal(value: object) -> str:
    """As Python, with double quotes."""
    return json.dumps(value, ensure_ascii=False) if type(value) is str else repr(value)


def _type(item: str, shape: Sequence[str]) -> str:
    return f"Tensor[{', '.join([item, *map(axis_text, shape)])}]"


def _part_type(part: Part) -> str:
    if part.shape is None:
        return "None" if part.item == "None" else "object"
    return _type(part.item, part.shape) if part.shape else part.item


def _typed_dict(name: str, fields: dict[str, str]) -> str:
    return f"class {name}(TypedDict):" + "".join(f"\n    {k}: {v}" for k, v in fields.items())
