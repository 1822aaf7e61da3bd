"""Values as bare text on one line."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from symcheck.exact.blocks import LARGE, Blocks, Box, in_blocks
from symcheck.exact.reals.notation import number_text
from symcheck.exact.reals.symbolic import Number
from symcheck.exact.values import Abstract, Closure, Table, Tensor, Value
from symcheck.language.core import FunctionType, ListType, TupleType, Type


def value_text(
    value: Value, kind: Type | None = None, number: Callable[[Number], str] = number_text
) -> str:
    """The type, if it is known, names the fields of records."""

    def texts(values: Sequence[Value], kinds: Sequence[Type | None]) -> list[str]:
        padded = [*kinds, *[None] * (len(values) - len(kinds))]
        return [value_text(v, k, number) for v, k in zip(values, padded, strict=True)]

    if isinstance(value, bool | float):
        return str(value)
    if isinstance(value, Abstract):
        return f"{value.name}#{value.index}"
    if isinstance(value, Blocks) and math.prod(value.shape) > LARGE:
        fill, patches = in_blocks(value).patches()
        rest = [f"{value_text(v, None, number)} at {box_text(b, value.shape)}" for b, v in patches]
        head = f"{' x '.join(map(str, value.shape))} entries, all {value_text(fill, None, number)}"
        return f"({head}{' but ' * bool(rest)}{', '.join(rest)})"
    if isinstance(value, Tensor):
        value = value.rows()
    if isinstance(value, list):
        item = kind.item if isinstance(kind, ListType) else None
        return f"[{', '.join(texts(value, [item] * len(value)))}]"
    if isinstance(value, tuple):
        items = texts(value, kind.items if isinstance(kind, TupleType) else ())
        if isinstance(kind, TupleType) and kind.record:
            fields = (f"{name}={text}" for name, text in zip(kind.fields, items, strict=True))
            return f"{kind.record}({', '.join(fields)})"
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if isinstance(value, Table):
        result = kind.result if isinstance(kind, FunctionType) else None
        cases = [value_text(a[0] if len(a) == 1 else a, None, number) for a in value.arguments]
        results = texts([*value.results, value.default], [result] * (len(cases) + 1))
        rows = zip([*cases, "else" if cases else "always"], results, strict=True)
        return f"{{{', '.join(f'{case}: {text}' for case, text in rows)}}}"
    if isinstance(value, Closure):
        return "<function>"
    return number(value)


def box_text(box: Box, shape: Sequence[int]) -> str:
    """As Python indexes it: `[0, 1:]`."""
    slices = [
        str(start) if stop == start + 1 else f"{start or ''}:{stop if stop < size else ''}"
        for (start, stop), size in zip(box, shape, strict=True)
    ]
    while len(slices) > 1 and slices[-1] == ":":
        slices.pop()
    return f"[{', '.join(slices)}]"
