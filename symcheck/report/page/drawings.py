"""An input as pictures: tensors as heat maps, edge lists as graphs, a matrix's rows as points."""

from __future__ import annotations

import ast
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from symcheck.results import Counterexample, Example, Json
from symcheck.runner import Outline

MOST_ROWS = 24  # and columns, nodes and points; the text beside a picture has every value
MOST_WEIGHTS = 6  # tensors of a `state_dict` that are drawn
CELL = 34
SIDE = 120
ARITHMETIC: dict[object, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.Pow: math.pow, ast.USub: operator.neg,
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "sin", "cos", "asin", "erf")},
}  # fmt: skip


class Figure(NamedTuple):
    caption: str
    svg: Markup


def figures(example: Example, outline: Outline) -> Iterator[Figure]:
    for path, value in _leaves(example.values, outline):
        if path in outline.edge_lists:
            edges = [(int(i), int(k)) for i, k in value]
            reached = max((max(edge) + 1 for edge in edges), default=0)
            nodes = max(example.sizes.get(outline.edge_lists[path], 0), reached)
            if 0 < nodes <= MOST_ROWS:
                yield Figure(f"{path} as a graph", _graph(nodes, edges))
        elif path in outline.ranked and outline.tensors.get(path) == 2:
            yield from _tensor(f"{path}, a row for each rank", value, 2)
        elif path in outline.tensors:
            yield from _tensor(path, value, outline.tensors[path])
            if outline.tensors[path] == 2 and not outline.code:
                yield from _rows_as_points(path, value)
    if isinstance(example, Counterexample):
        yield from islice(_weights(example.state_dicts), MOST_WEIGHTS)


def _weights(state_dicts: dict[str, dict[str, Json]]) -> Iterator[Figure]:
    for owner, state_dict in state_dicts.items():
        for name, value in state_dict.items():
            value = _corner(value) if isinstance(value, dict) and "blocks" in value else value
            yield from _tensor(f"{owner}.{name}", value, _axes(value))


def _axes(value: Json) -> int:
    return 1 + _axes(value[0] if value else 0) if isinstance(value, list) else 0


def _tensor(name: str, value: Json, axes: int) -> Iterator[Figure]:
    """A heat map of the first matrix in it, unless that is large and all one number."""
    rows = value if axes > 1 else [value] * axes
    for _ in range(axes - 2):
        rows, name = rows[0] if rows else [], f"{name}[0]"
    shown = [row[:MOST_ROWS] for row in rows[:MOST_ROWS]]
    entries = {entry for row in shown for entry in row}
    if len(entries) > (shown != rows):
        yield Figure(name if shown == rows else f"a corner of {name}", _heat_map(shown))


def approximate(value: Json) -> float | None:
    """A number of the JSON form as a float, for colours and positions only."""

    def compute(node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name("pi"):
                return math.pi
            case ast.BinOp(left, kind, right):
                return ARITHMETIC[type(kind)](compute(left), compute(right))
            case ast.UnaryOp(sign, operand):
                return ARITHMETIC[type(sign)](compute(operand))
            case ast.Call(ast.Name(function), [operand]):
                return ARITHMETIC[function](compute(operand))
        raise ValueError(node)

    try:
        number = compute(ast.parse(str(value), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError):
        return None
    return number if math.isfinite(number) else None


def _leaves(values: Json, outline: Outline, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for key, value in values.items():
        if not isinstance(value, dict):
            yield prefix + key, value
        elif prefix + key not in outline.tensors:
            yield from _leaves(value, outline, f"{prefix}{key}.")
        elif "blocks" in value:
            yield prefix + key, _corner(value)


def _corner(tensor: Json, position: tuple[int, ...] = ()) -> Json:
    """The first rows and columns of a tensor in blocks, and one more than are drawn."""
    if left := tensor["shape"][len(position) :]:
        count = min(left[0], MOST_ROWS + 1 if len(left) <= 2 else 1)
        return [_corner(tensor, (*position, index)) for index in range(count)]
    for box, value in tensor["blocks"]:
        if all(start <= index < stop for index, (start, stop) in zip(position, box, strict=True)):
            return value
    return tensor["fill"]


def _rows_as_points(path: str, rows: list[list[Json]]) -> Iterator[Figure]:
    if 1 < len(rows) <= MOST_ROWS and rows[0] and not isinstance(rows[0][0], bool):
        points = [[*map(approximate, row[:2]), 0.0][:2] for row in rows]
        known = [(x, y) for x, y in points if x is not None and y is not None]
        if len(known) == len(rows):
            collapsed = all(row == rows[0] for row in rows)
            caption = f"the rows of {path} " + ("coincide" if collapsed else "as points")
            cut = ", first two coordinates" if len(rows[0]) > 2 and not collapsed else ""
            yield Figure(caption + cut, _points(known))


def _heat_map(rows: list[list[Json]]) -> Markup:
    numbers = [[approximate(entry) for entry in row] for row in rows]
    largest = max(abs(number or 0) for row in numbers for number in row) or 1
    cell = Markup(
        '<g transform="translate({x} {y})"><title>{entry}</title>'
        '<rect class="cell" width="{size}" height="{size}" rx="4"/>'
        '<rect class="{sign}" width="{size}" height="{size}" rx="4" opacity="{strength:.2f}"/>'
        '<text x="{middle}" y="{middle}">{label}</text></g>'
    )
    cells = [
        cell.format(
            x=CELL * j,
            y=CELL * i,
            size=CELL - 2,
            middle=CELL // 2 - 1,
            entry=entry,
            sign="negative" if (number or 0) < 0 else "positive",
            strength=0.7 * abs(number or 0) / largest,
            label=_cell_label(entry, number),
        )
        for i, row in enumerate(rows)
        for j, (entry, number) in enumerate(zip(row, numbers[i]))
    ]
    return _svg("heat-map", CELL * len(rows[0]), CELL * len(rows), cells)


def _cell_label(entry: Json, number: float | None) -> str:
    text = str(entry)[0] if isinstance(entry, bool) else str(entry).removesuffix(".0")
    return text if len(text) <= 5 else "…" if number is None else f"≈{number:.2g}"


def _graph(nodes: int, edges: list[tuple[int, int]]) -> Markup:
    side = max(SIDE, 12 * nodes) if nodes > 1 else SIDE // 2
    radius = side / 2 - 28 if nodes > 1 else 0
    angles = [math.pi + 2 * math.pi * node / nodes for node in range(nodes)]
    at = [(side / 2 + radius * math.cos(a), side / 2 + radius * math.sin(a)) for a in angles]
    line = Markup('<line class="edge" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>')
    shapes = [
        _circle("edge", at[i][0], at[i][1] - 15, 11) if i == k else line.format(*at[i], *at[k])
        for i, k in dict.fromkeys(edges)
    ]
    for node, (x, y) in enumerate(at):
        shapes += [_circle("node", x, y, 11), _label(x, y, str(node))]
    return _svg("graph", side, side, shapes)


def _points(points: list[tuple[float, float]]) -> Markup:
    """Rows at one point are drawn as rings around it."""
    middle = SIDE / 2
    scale = (middle - 28) / (max(abs(c) for point in points for c in point) or 1)
    together = defaultdict(list)
    for index, (x, y) in enumerate(points):
        together[middle + scale * x, middle - scale * y].append(str(index))
    shapes = [Markup('<path class="axis" d="M6 {0}H{1}M{0} 6V{1}"/>').format(middle, SIDE - 6)]
    for (x, y), rows in together.items():
        rings = min(len(rows), 4)
        shapes += [_circle("ring", x, y, 4 + 4 * ring) for ring in range(1, rings)]
        label = ", ".join(rows) if len(rows) <= 4 else f"{len(rows)} rows"
        shapes += [_circle("point", x, y, 4), _label(x + 8, y - 9 - 4 * rings, label)]
    return _svg("points", SIDE, SIDE, shapes)


def _circle(kind: str, x: float, y: float, radius: int) -> Markup:
    return Markup('<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"/>').format(kind, x, y, radius)


def _label(x: float, y: float, text: str) -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}">{}</text>').format(x, y, text)


def _svg(kind: str, width: int, height: int, shapes: list[Markup]) -> Markup:
    frame = Markup('<svg class="{0}" role="img" width="{1}" height="{2}" viewBox="0 0 {1} {2}">')
    return frame.format(kind, width, height) + Markup("").join(shapes) + Markup("</svg>")
