"""Reading `for` statements.

A variable that the body assigns is one of three meanings. A list that only grows *gathers*: each
pass starts it empty, and the pieces are joined. Any other that has a value before the loop is
*carried*, in the state of a `core.Scan`. The rest are *left over* from the last pass.
"""

from __future__ import annotations

import ast
from functools import partial
from typing import NamedTuple, TypeGuard

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, nature, sizes, types
from symcheck.language.ops.builder import (
    NOTHING,
    Region,
    Typed,
    at,
    field,
    integer,
    length,
    shape,
    tuple_of,
)
from symcheck.language.ops.convert import convert
from symcheck.language.ops.nature import NEW, OUTSIDE, Nature
from symcheck.language.ops.types import List, Tensor, Type
from symcheck.language.reader.grammar import expressions, statements
from symcheck.language.reader.library import hazards
from symcheck.language.reader.names.meanings import Leftover, Meaning, Unusable
from symcheck.language.reader.names.scope import Scope, holds_function
from symcheck.language.reader.syntax import trees

MAX_PASSES = 20  # over the body, until the types of its variables settle


class _Kept(NamedTuple):
    """What a variable is at the start of every pass."""

    type: Type
    nature: Nature


class _Pass(NamedTuple):
    """The body, in terms of the variables `item` and `state`."""

    region: Region
    item: str
    state: str
    variables: dict[str, Meaning]  # at its end


def read(scope: Scope, node: ast.For) -> None:
    """`node` has no jumps."""
    _Loop(scope, node).read()


class _Loop:
    def __init__(self, scope: Scope, node: ast.For) -> None:
        self.scope, self.node, self.b = scope, node, scope.b
        source = expressions.value(scope, node.iter)
        with scope.blaming(node.iter):
            self.source = lists.indexable(scope.at(node.iter), hazards.refuse_pair(source))
        self.items, self.visited = nature.of_items(source), source.nature.held
        self.count = shape(self.source)[0]
        self.before = {n: scope.variables[n] for n in trees.changed(node) if n in scope.variables}
        self.starts = {n: meaning for n, meaning in self.before.items() if _can_carry(meaning)}
        self.gathered = {
            name: end
            for name, start in self.starts.items()
            if isinstance(start.type, List) and name not in scope.enclosed
            if (end := _growing_end(name, node))
        }
        self.kept = {
            name: _Kept(start.type, self._lasting(start.nature))
            for name, start in self.starts.items()
        }
        self.dropped: dict[str, str] = {}  # why a variable cannot be carried

    @property
    def carried(self) -> list[str]:
        return [name for name in self.kept if name not in self.gathered]

    def read(self) -> None:
        for _ in range(MAX_PASSES):
            body = self._pass()
            if not self._widen(body):
                return self._finish(body)
        raise Misuse("the types of this loop's variables change with every pass")

    def _pass(self) -> _Pass:
        scope, b = self.scope, self.b
        outside = scope.variables, scope.frozen, scope.in_loop, b.visited
        scope.variables, scope.frozen = dict(scope.variables), set(scope.frozen)
        scope.in_loop, b.visited = True, b.visited | self.visited
        scope.frame.descend()
        with Region(b) as region, scope.frame.unless(self.count == sizes.ZERO):
            state = self._enter()
            assert isinstance(self.source.type, List | Tensor)
            item, kind = b.fresh(), self.source.type.item
            if isinstance(self.source.type, Tensor) and shape(self.source)[1:]:
                kind = Tensor(kind, shape(self.source)[1:])
            statements.bind(scope, self.node.target, b.variable(item, kind).being(self.items))
            statements.block(scope, self.node.body, lambda _: NOTHING)
        scope.frame.depth -= 1
        made = _Pass(region, item, state, scope.variables)
        scope.variables, scope.frozen, scope.in_loop, b.visited = outside
        return made

    def _enter(self) -> str:
        """Sets the variables as a pass finds them, and gives the name of the state."""
        scope, b = self.scope, self.b
        state = b.fresh(",".join(self.carried))
        for name in self.before:
            reason = (
                f"`{name}` is read before this pass assigns it; give it a value before the loop"
            )
            scope.variables[name] = Unusable(self.dropped.get(name, reason))
        for index, name in enumerate(self.carried):
            part = Typed(core.Field(core.Var(state), index), self.kept[name].type)
            scope.variables[name] = b.share(part, name).being(self.kept[name].nature)
        for name in self.gathered:
            scope.variables[name] = b.share(lists.list_of(b, []), name).being(
                self.kept[name].nature
            )
        return state

    def _lasting(self, first: Nature) -> Nature:
        """In `x = x + 1` each pass makes a new tensor. One object stands for all of them."""
        own = None if first.own is None else first.own or self.b.new_object()
        return first._replace(own=own, held=first.held | (own or NEW), indices=None)

    def _widen(self, body: _Pass) -> bool:
        """Makes the start of a pass hold what its end has, and says whether that was needed."""
        earlier = dict(self.kept)
        for name, kept in earlier.items():
            end = body.variables[name]
            try:
                if not _can_carry(end):
                    raise Misuse("it has no one value at the end of a pass")
                self.kept[name] = self._holding(name, kept, end, body.region.mark)
            except Misuse as misuse:
                if name in self.gathered:
                    raise Misuse(f"`{name}` cannot grow in this loop: {misuse}") from None
                self.dropped[name] = f"`{name}` cannot be carried through the loop: {misuse}"
                del self.kept[name]
        return any(
            self.kept.get(name) != kept
            for name, kept in earlier.items()
            if name not in self.gathered or self.kept[name].nature.own != kept.nature.own
        )

    def _holding(self, name: str, kept: _Kept, end: Typed, mark: int) -> _Kept:
        start, type, following = kept.nature, kept.type, types.forget(end.type, mark)
        is_plain = types.is_number(type) and not start.tensor and self.starts[name].type == type
        if is_plain and isinstance(following, Tensor) and None not in following.shape:
            type, start = following._replace(item=type), start._replace(bare=True)  # `total = 0`
        joined = types.join(type, following)
        both = nature.either(
            nature.widened(start, type, joined), nature.widened(end.nature, following, joined)
        )
        is_shared = end.nature.own is None or end.nature.own & self.b.shared
        own = None if is_shared else start.own
        held = start.held | end.nature.held & OUTSIDE
        return _Kept(joined, both.outline()._replace(own=own, held=held))

    def _finish(self, body: _Pass) -> None:
        scope, b = self.scope, self.scope.at(self.node.iter)
        with Region(b) as widening:
            following = [self._as_kept(name, body.variables[name]) for name in self.carried]
        body.region.steps += widening.steps
        states = None
        if following:
            start = tuple_of([self._as_kept(name, self.starts[name]) for name in self.carried])
            loop, index = b.index(self.count)
            step = self._at(body, index, None, tuple_of(following)).expr
            scan = core.Scan(self.count.expr(), loop.name, body.state, start.expr, step)
            kind = types.Tuple(tuple(self.kept[name].type for name in self.carried))
            states = b.share(Typed(scan, List(kind, self.count + 1)))
            last = b.share(at(states, [length(self.count)]))
        after: dict[str, Meaning] = {n: self._left_over(n, body, states) for n in self.before}
        for position, name in enumerate(self.carried):
            ending = self.kept[name].nature
            if self.count.positive() and isinstance(end := body.variables[name], Typed):
                ending = ending._replace(bare=end.nature.bare, surely=end.nature.surely)
            elif ending.bare and not self.starts[name].nature.bare:
                is_whole = isinstance(end := body.variables[name], Typed) and not end.nature.bare
                ending = ending._replace(bare=not (is_whole and hazards.rules_out(b, self.count)))
            after[name] = b.share(field(last, position), name).being(ending)
        if self.gathered or not following:
            after |= self._gather(body, states)
        for name, meaning in after.items():
            scope.assign(name, meaning)

    def _as_kept(self, name: str, meaning: Meaning) -> Typed:
        assert isinstance(meaning, Typed)
        value, type = meaning, self.kept[name].type
        if isinstance(type, Tensor) and types.is_number(value.type):
            if None in type.shape:
                raise Misuse(f"`{name}` starts as a number and changes its shape; start a tensor")
            value = self.b.build([size for size in type.shape if size], lambda _: meaning)
        return convert(self.b, value, type, f"`{name}`")

    def _at(self, body: _Pass, index: Typed, states: Typed | None, result: Typed) -> Typed:
        """`result` at the end of one pass."""
        closed = body.region.close(result)
        steps = [core.Let(body.item, lists.row(self.b, self.source, index).expr)]
        if states is not None:
            steps.append(core.Let(body.state, at(states, [index]).expr))
        return Typed(core.Block(tuple(steps), closed.expr), closed.type)

    def _gather(self, body: _Pass, states: Typed | None) -> dict[str, Meaning]:
        b, count = self.b, self.count
        ends = [end for name in self.gathered if isinstance(end := body.variables[name], Typed)]
        if states is None and isinstance(self.source.type, List):
            closed = body.region.close(tuple_of(ends))
            each = core.Comprehension((core.For(body.item, self.source.expr),), closed.expr)
            passes = Typed(each, List(closed.type, count))
        else:
            passes = b.tabulate(count, lambda i: self._at(body, i, states, tuple_of(ends)))
        passes, made = b.share(passes), {}
        for position, (name, side) in enumerate(self.gathered.items()):
            ordered = passes if side == "back" else lists.reverse(b, passes)
            pieces = lists.each(b, ordered, partial(field, index=position))
            assert isinstance(pieces.type, List) and isinstance(pieces.type.item, List)
            items, width = lists.flatten(b, pieces), pieces.type.item.length
            items = items._replace(type=List(pieces.type.item.item, width and width * count))
            parts = [self.starts[name], items][:: 1 if side == "back" else -1]
            joined = lists.concat(b, parts)
            ending = nature.widened(self.kept[name].nature, self.starts[name].type, joined.type)
            made[name] = b.share(joined, name).being(ending)
        return dict(made)

    def _left_over(self, name: str, body: _Pass, states: Typed | None) -> Meaning:
        end = body.variables[name]
        if not _can_carry(end):
            reason = f"`{name}` may have no value after the loop; give it one before the loop"
            return Unusable(self.dropped.get(name, reason))
        last = self._at(body, integer(self.count - 1), states, end)
        ran = core.Prim("lt", (core.Const(0), self.count.expr()))
        reason = f"`{name}` is read after a loop that made no pass"
        is_new = self.before[name] == statements.unassigned(name)
        check = (core.Require if is_new else core.Modelled)(ran, reason, self.b.place)
        expr = last.expr if self.count.positive() else core.Block((check,), last.expr)
        return Leftover(Typed(expr, last.type, nature=end.nature._replace(indices=None)))


def _can_carry(meaning: Meaning) -> TypeGuard[Typed]:
    if not isinstance(meaning, Typed) or holds_function(meaning):
        return False
    return meaning.type != types.NONE and not lists.is_iterator(meaning)


def _growing_end(name: str, loop: ast.For) -> str | None:
    """The end, "back" or "front", if the body does nothing with a list but add items there."""
    ends, uses = set(), 0
    for statement in trees.statements_in(loop):
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=found), "append" | "extend"))):
                end, count = "back", 1
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=found), "insert"))):
                end, count = "front", 1
            case ast.AugAssign(ast.Name(id=found), ast.Add()):
                end, count = "back", 1
            case ast.Assign([ast.Name(id=found)], ast.BinOp(left, ast.Add(), right)):
                sides = [getattr(side, "id", None) for side in (left, right)]
                if found not in sides:
                    continue
                end, count = "back" if sides[0] == found else "front", 2
            case _:
                continue
        if found == name:
            ends.add(end)
            uses += count
    named = [n for part in (loop.target, *loop.body) for n in trees.names_in(part) if n == name]
    return ends.pop() if len(ends) == 1 and len(named) == uses else None
