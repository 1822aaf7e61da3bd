"""Reading arithmetic and comparisons."""

from __future__ import annotations

import ast
from typing import Literal

from symcheck.language import core, limits
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, nature, reductions, scalars, tensors, types
from symcheck.language.ops.builder import Typed, tuple_of
from symcheck.language.ops.convert import convert
from symcheck.language.ops.nature import Dtype
from symcheck.language.ops.types import List, Tensor, Tuple
from symcheck.language.reader.grammar import expressions
from symcheck.language.reader.library import hazards, results
from symcheck.language.reader.names.scope import Scope

_ARITHMETIC: dict[type[ast.operator], core.Op] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
}
_LOGIC = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_RELATIONS: dict[type[ast.cmpop], scalars.Relation] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_RUN = 16  # operations in a row, other than a flat sum, before their result gets a name


def binary(scope: Scope, node: ast.BinOp) -> Typed:
    """Goes along a chain such as `a + b - c` in a loop, since it may be long."""
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    if len(chain) > limits.TERMS:
        raise Misuse(f"this has more than {limits.TERMS:,} operators in a row")
    with expressions.showing(scope, scope.frame.showing and type(node.op) in _LOGIC):
        result = expressions.value(scope, chain[-1].left)
        for done, link in enumerate(reversed(chain), 1):
            is_sum = isinstance(result.expr, core.Prim) and result.expr.op == "add"
            if done % _RUN == 0 and not is_sum:
                result = scope.b.share(result)
            right = expressions.value(scope, link.right)
            with scope.blaming(link):
                result = _operate(scope, link, result, right)
    return result


def unary(scope: Scope, node: ast.UnaryOp) -> Typed:
    if isinstance(node.op, ast.Not):
        return scalars.negate(expressions.condition(scope, node.operand)).being(nature.PLAIN)
    operand = expressions.value(scope, node.operand)
    b = scope.b
    if isinstance(node.op, ast.UAdd):  # gives a tensor itself
        same = tensors.elementwise(b, scalars.number, operand)
        if operand.type == types.BOOL and not operand.nature.tensor:
            return convert(b, operand, types.NAT).being(nature.PLAIN)
        return same.being(operand.nature)
    if isinstance(node.op, ast.USub):
        return results.computed(b, tensors.unary(b, "neg", operand), [operand], Dtype.WHOLE)
    if (operand.type == types.BOOL and not operand.nature.surely) or operand.nature.bare:
        raise Misuse("`~True` is -2 in Python, and this may be a plain bool; write `not`")
    return results.computed(b, tensors.invert(b, operand), [operand], Dtype.MASK)


def comparison(scope: Scope, node: ast.Compare) -> Typed:
    is_shown, has_method = scope.frame.showing, scope.frame.receiver is node
    with expressions.showing(scope, False):
        left = expressions.value(scope, node.left)
        return _links(scope, node, 0, left, is_shown, has_method)


def _links(
    scope: Scope,
    node: ast.Compare,
    index: int,
    left: Typed,
    is_shown: bool,
    has_method: bool = False,
) -> Typed:
    """The comparisons of a chain from `index` on. Each side is evaluated at most once."""
    sides = [node.left, *node.comparators][index : index + 2]
    op, is_last = node.ops[index], index + 1 == len(node.ops)
    right = (expressions.iterable if is_last else expressions.value)(scope, sides[1])
    if not is_last:
        left, right = scope.b.share(left), scope.b.share(right)
    place = scope.source.place(node if len(node.ops) == 1 else _spanning(*sides))

    def show(
        value: Typed, place: core.Place, role: Literal["comparison", "left", "right"]
    ) -> Typed:
        if not is_shown or lists.is_generator(value):
            return value
        return Typed(core.Shown(value.expr, place, role), value.type, nature=value.nature)

    scope.b.place = place
    _check_pairs(op, left, right, has_method)
    x = show(left, scope.source.place(sides[0]), "left")
    y = show(right, scope.source.place(sides[1]), "right")
    result = show(scope.b.scoped(lambda: _relate(scope, op, x, y)), place, "comparison")
    if len(node.ops) > 1 and isinstance(result.type, Tensor):
        raise Misuse("a tensor is not a condition, so its comparisons do not chain; use `&`")
    if is_last:
        return result
    scope.frame.descend()
    rest = scope.b.scoped(lambda: _links(scope, node, index + 1, right, is_shown))
    scope.frame.depth -= 1
    return scalars.connect("and", [result, rest]).being(nature.either(result.nature, rest.nature))


def _check_pairs(op: ast.cmpop, x: Typed, y: Typed, has_method: bool) -> None:
    """A pair from `.max(dim)` equals no tensor. `(pair == y).all()` raises, so it is allowed."""
    sides = [side for side in (x, y) if side.nature.pair]
    is_order = isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    is_equality = isinstance(op, ast.Eq | ast.NotEq)
    if len(sides) == 2 or (sides and not is_order and not (is_equality and has_method)):
        raise Misuse(hazards.PAIR)


def _spanning(first: ast.expr, last: ast.expr) -> ast.expr:
    span = ast.copy_location(ast.Constant(None), first)
    span.end_lineno, span.end_col_offset = last.end_lineno, last.end_col_offset
    return span


def _relate(scope: Scope, op: ast.cmpop, x: Typed, y: Typed) -> Typed:
    b = scope.b
    if isinstance(op, ast.Is | ast.IsNot):
        raise Misuse("`is` is not part of the spec language; use `==`")
    if not isinstance(op, ast.In | ast.NotIn):
        result = tensors.compare(b, _RELATIONS[type(op)], x, y)
        if isinstance(x.type, List | Tuple):
            return result.being(nature.PLAIN)
        return results.computed(b, result, [x, y], Dtype.REAL)
    if isinstance(y.type, Tensor):
        if isinstance(x.type, Tensor):
            raise Misuse("`in` looks for a single entry in a tensor")
        found = reductions.fold(b, "any", tensors.compare(b, "==", x, y))
    else:
        found = lists.fold(b, "any", lists.matches(b, y, x))
    return (found if isinstance(op, ast.In) else scalars.negate(found)).being(nature.PLAIN)


def _operate(scope: Scope, node: ast.BinOp, x: Typed, y: Typed) -> Typed:
    b, kind = scope.at(node), type(node.op)
    if kind is ast.MatMult:
        return results.after_call(b, "matmul", [x, y], reductions.matmul(b, x, y))
    if kind in _LOGIC and any(types.is_number(v.type) and v.type != types.BOOL for v in (x, y)):
        advice = "a power is `**`" if kind is ast.BitXor else "put each comparison in brackets"
        raise Misuse(f"the operands of `{_LOGIC[kind]}` must be bool; {advice}")
    if kind in _LOGIC:
        return results.computed(b, tensors.logical(b, _LOGIC[kind], x, y), [x, y], Dtype.MASK)
    if kind not in _ARITHMETIC:
        raise Misuse("shifts are not part of the spec language")
    is_list = isinstance(x.type, List), isinstance(y.type, List)
    if kind is ast.Add and any(is_list):
        return lists.concat(b, [x, y])
    if kind is ast.Mult and all(is_list):
        raise Misuse("lists do not multiply item by item; tensors do, and `tensor(...)` makes one")
    if kind is ast.Mult and any(is_list):
        xs, times = (x, y) if is_list[0] else (y, x)
        return lists.repeat(b, xs, times).being(nature.of_list([nature.of_items(xs)]))
    if kind is ast.Add and isinstance(x.type, Tuple) and isinstance(y.type, Tuple):
        return tuple_of([*lists.members(b, x), *lists.members(b, y)])
    op = _ARITHMETIC[kind]
    operand = "" if op in ("add", "sub", "mul") else scope.source.text(node.right)
    hazards.check_operands(op, x, y)
    if op == "pow":
        hazards.check_exponent(b, x, y)
    result = tensors.binary(b, op, x, y, operand)
    return results.computed(b, result, [x, y], Dtype.REAL if op == "div" else Dtype.MASK)
