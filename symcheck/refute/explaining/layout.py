"""Values laid out for a reader: exact first, with a decimal beside an ugly number."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

from symcheck.exact import (
    Blocks,
    Inputs,
    Number,
    Table,
    Tensor,
    Undecided,
    Value,
    decimal_text,
    number_text,
    value_text,
)
from symcheck.exact.blocks import LARGE, in_blocks
from symcheck.exact.display import box_text
from symcheck.exact.values import NUMBERS
from symcheck.language.core import Claim, FunctionType, TupleType, Type

WIDTH = 96
MAX_EXACT = 72  # characters of a number that was computed, as opposed to an input
MAX_ROWS = 12
LONG_RUN = 6
MANY_ZEROS = re.compile(r"(?<=[1-9])0{20,}\b")  # 1e308 has 309 digits
MAX_PATCHES = 8
NARROW = Decimal("0.001")  # a relative difference that is easy to miss in six digits


def brief(value: Value, kind: Type | None = None) -> str:
    """A computed value on one line, cut short if need be."""
    if isinstance(value, NUMBERS) and not isinstance(value, bool):
        return _with_decimal(value, MAX_EXACT)
    if isinstance(value, Tensor) and _is_nearly_constant(value):
        return _cut(value_text(in_blocks(value), kind, _short))
    if isinstance(value, Tensor | list):
        items = value.rows() if isinstance(value, Tensor) else value
        if len(items) > MAX_ROWS or (items and isinstance(items[0], Tensor | list)):
            texts = [_entry(item) for item in items[:MAX_ROWS]]
            return _cut(f"[{', '.join(texts)}{', ...' * (len(items) > MAX_ROWS)}]")
    return _cut(value_text(value, kind, _short))


def narrow_gap(left: Value, right: Value) -> str:
    """The difference of two numbers that look alike, or else nothing."""
    if not isinstance(left, NUMBERS) or not isinstance(right, NUMBERS):
        return ""
    try:
        gap, size = (abs(Decimal(decimal_text(each, 3))) for each in (left - right, left))
    except Undecided:
        return ""
    return f"about {gap:g}" if 0 < gap < NARROW * size else ""


def _is_nearly_constant(tensor: Tensor) -> bool:
    return math.prod(tensor.shape) > LARGE and len(in_blocks(tensor).patches()[1]) <= MAX_PATCHES


def _entry(item: Value) -> str:
    return brief(item) if isinstance(item, Tensor | list) else value_text(item, None, _short)


def _cut(text: str) -> str:
    return text if len(text) <= WIDTH else text[: WIDTH - 4] + " ..."


def _exact(number: Number, limit: float) -> str | None:
    try:
        text = number_text(number)
    except Undecided:
        return None
    text = MANY_ZEROS.sub(lambda zeros: f"e{len(zeros[0])}", text)
    return text if len(text) <= limit else None


def _short(number: Number) -> str:
    return _exact(number, 24) or f"about {decimal_text(number)}"


def _with_decimal(number: Number, limit: float) -> str:
    text = _exact(number, limit)
    if text is None:
        return f"about {decimal_text(number, 10)}"
    if not re.fullmatch(r"[-/\d]+|-?\d+e\d+", text):
        return f"{text} (about {decimal_text(number)})"
    if "/" not in text or len(text.lstrip("-")) <= 4:
        return text
    decimal = decimal_text(number)
    return f"{text} ({'about ' * (Fraction(decimal) != number)}{decimal})"


def show_inputs(claim: Claim, inputs: Inputs) -> list[str]:
    """Short values share lines, sizes and numbers first. Then come tables, for the rest."""
    named = [
        field
        for param in claim.params
        if param.name not in claim.sizes
        for field in _fields(param.name, inputs[param.name], param.type)
    ]
    named.sort(key=lambda field: (not isinstance(field[1], NUMBERS), isinstance(field[1], list)))
    blocks = [[f"{name} = {inputs[name]}"] for name in claim.sizes]
    blocks += [_block(*field) for field in named]
    lines: list[str] = []
    for [text] in (block for block in blocks if len(block) == 1):
        if lines and len(lines[-1]) + len(text) + 2 <= WIDTH:
            lines[-1] += ", " + text
        else:
            lines.append(text)
    lines = [part for line in lines for part in _wrapped(line)]
    return lines + [line for block in blocks if len(block) > 1 for line in block]


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, WIDTH, subsequent_indent="    ", break_long_words=False)


def _fields(name: str, value: Value, kind: Type) -> Iterator[tuple[str, Value, Type]]:
    if isinstance(kind, TupleType) and kind.record:
        for field, item, item_kind in zip(kind.fields, value, kind.items, strict=True):
            yield from _fields(f"{name}.{field}", item, item_kind)
    else:
        yield name, value, kind


def _block(name: str, value: Value, kind: Type) -> list[str]:
    if isinstance(value, Table) and isinstance(kind, FunctionType):
        return _function(name, value, kind)
    if isinstance(value, NUMBERS) and not isinstance(value, bool):
        return [f"{name} = {_with_decimal(value, math.inf)}"]
    if isinstance(value, Tensor) and len(value.shape) > 1 and math.prod(value.shape) > LARGE:
        fill, patches = in_blocks(value).patches()
        head = f"{name} = {' x '.join(map(str, value.shape))} entries, all {value_text(fill)}"
        lines = [f"{name}{box_text(box, value.shape)} = {value_text(v)}" for box, v in patches]
        if len(lines) <= 2:
            return [f"{head}{' but ' * bool(lines)}{' and '.join(lines)}"]
        return [f"{head} but", *(f"  {line}" for line in lines)]
    if isinstance(value, Blocks) and len(value.shape) == 1:
        runs = in_blocks(value).runs.spans()
        return [f"{name} = {_counted((value_text(v), stop - start) for start, stop, v in runs)}"]
    if isinstance(value, Tensor) and len(value.shape) > 1 and value.entries:
        if value.shape[0] > 1 or len(value.shape) > 2:
            width = max(len(value_text(entry)) for entry in value.entries)
            return _hanging(f"{name} = ", _grid(value, width))
        return [f"{name} = [{_runs([value_text(entry) for entry in value.entries])}]"]
    if isinstance(value, Tensor) and value.entries:
        return [f"{name} = {_runs([value_text(entry) for entry in value.entries])}"]
    if isinstance(value, list):
        return [f"{name} = {_runs([value_text([item], kind)[1:-1] for item in value])}"]
    return [f"{name} = {value_text(value, kind)}"]


def _runs(texts: Sequence[str]) -> str:
    """A list, with long runs written as in `[1] + [0] * 40`."""
    return _counted((text, len(list(run))) for text, run in groupby(texts))


def _counted(runs: Iterable[tuple[str, int]]) -> str:
    pieces: list[tuple[list[str], int]] = []
    for text, count in runs:
        if count >= LONG_RUN:
            pieces.append(([text], count))
        elif pieces and pieces[-1][1] == 1:
            pieces[-1][0].extend([text] * count)
        else:
            pieces.append(([text] * count, 1))
    written = (f"[{', '.join(items)}]" + f" * {count}" * (count > 1) for items, count in pieces)
    return " + ".join(written) or "[]"


def _hanging(head: str, lines: list[str]) -> list[str]:
    return [head + lines[0], *[" " * len(head) + line for line in lines[1:]]]


def _grid(tensor: Tensor, width: int) -> list[str]:
    if len(tensor.shape) == 1:
        return [_runs([value_text(entry).rjust(width) for entry in tensor.entries])]
    rows = [_grid(row, width) for row in tensor.rows()]
    if len(rows) >= LONG_RUN and all(len(row) == 1 for row in rows):
        text = _runs([row[0] for row in rows])
        if len(text) <= WIDTH:
            return [text]
    for row in rows:
        row[-1] += "]" if row is rows[-1] else ","
    return _hanging("[", [line for row in rows for line in row])


def _function(name: str, table: Table, kind: FunctionType) -> list[str]:
    calls = [f"{name}({', '.join(map(value_text, args, kind.params))})" for args in table.arguments]
    default = value_text(table.default, kind.result)
    if not calls:
        return [f"{name} = always {default}"]
    results = [value_text(result, kind.result) for result in table.results]
    rows = [*sorted(zip(calls, results, strict=True)), (f"{name}(anything else)", default)]
    width = max(len(call) for call, _ in rows)
    return [f"{call.ljust(width)} = {result}" for call, result in rows]
