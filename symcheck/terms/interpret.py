"""Runs core expressions on symbolic values, and notes what must hold on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Literal, NamedTuple, TypeVar

from ..language import core
from . import build as b
from . import curves, opaque
from . import values as v
from .binders import bind, every, substitute
from .inputs import Inputs
from .recurrences import EXPANSION, LOOP, Recurrences
from .term import Term

Env = dict[str, v.TermValue]
T = TypeVar("T")


class Event(NamedTuple):
    """A closed formula met while running, already under the conditions of its path.

    given: follows from the types.  assume: a hypothesis.  hint: follows from `theorem`.
    defined, assert, modelled: must be proved from the events before it."""

    kind: Literal["given", "assume", "hint", "defined", "assert", "modelled"]
    formula: Term
    text: str = ""  # a hypothesis's name, or what can go wrong
    place: core.Place | None = None
    theorem: core.Claim | None = None


class NeedsMembers(Exception):
    """A quantifier ranges over an abstract type whose members are not being tracked."""


class Interpreter:
    def __init__(self, quantified: frozenset[str]) -> None:
        self.events: list[Event] = []
        self.inputs = Inputs(lambda facts: self.note(Event("given", facts)), quantified)
        self.recurrences = Recurrences(self.inputs)
        self.quantified = quantified
        self._calls: dict[object, tuple[v.TermValue, list[Event]]] = {}

    # Events.

    def note(self, event: Event) -> None:
        if event.kind == "defined":
            self.events += [event._replace(formula=part) for part in b.conjuncts(event.formula)]
        elif event.formula is not b.TRUE:
            self.events.append(event)

    def collect(self, run: Callable[[], T]) -> tuple[T, list[Event]]:
        """Run, and return the events instead of keeping them."""
        outer, self.events = self.events, []
        try:
            result = run()
            first = {(e.kind, e.formula): e for e in reversed(self.events)}
            return result, [e for e in self.events if first.pop((e.kind, e.formula), None)]
        finally:
            self.events = outer

    def _wrap(self, events: Iterable[Event], wrap: Callable[[Term], Term]) -> None:
        for event in events:
            self.note(event._replace(formula=wrap(event.formula)))

    def _when(self, condition: Term, run: Callable[[], v.TermValue]) -> v.TermValue:
        if condition is b.FALSE:
            return v.NOTHING
        result, events = self.collect(run)
        self._wrap(events, lambda formula: b.implies(condition, formula))
        return result

    def _for_each(self, size: Term, index: Term, events: Iterable[Event]) -> None:
        inside = b.lt(index, size)
        known = {b.not_(inside): b.FALSE} if inside.op == "not" else {inside: b.TRUE}

        def everywhere(formula: Term) -> Term:
            return v.fold("all", v.Loop(size, index, v.Single(substitute(formula, known))), v.truth)

        self._wrap(events, everywhere)

    def _require(self, condition: Term, reason: str, place: core.Place | None) -> None:
        self.note(Event("defined", condition, reason, place))

    # Expressions.

    def number(self, expr: core.Expr, env: Env) -> Term:
        return v.number(self.run(expr, env))

    def truth(self, expr: core.Expr, env: Env) -> Term:
        return v.truth(self.run(expr, env))

    def run(self, expr: core.Expr, env: Env) -> v.TermValue:
        match expr:
            case core.Var(name):
                return env[name]
            case core.Const(bool(value)):
                return b.TRUE if value else b.FALSE
            case core.Const(value):
                return b.const(value)
            case core.Prim():
                return self._primitive(expr, env)
            case core.Block(steps, result):
                env = dict(env)
                for step in steps:
                    self.step(step, env)
                return self.run(result, env)
            case core.At():
                return self._index(expr, env)
            case core.Size(source, axis):
                sized = self.run(source, env)
                return sized.shape[axis] if isinstance(sized, v.Grid) else v.length(sized)
            case core.Shown(shown):
                return self.run(shown, env)
            case core.If(condition, then, otherwise):
                test = self.truth(condition, env)
                taken = self._when(test, lambda: self.run(then, env))
                other = self._when(b.not_(test), lambda: self.run(otherwise, env))
                return v.merge(test, taken, other)
            case core.Call(definition, args):
                return self._call(definition, tuple(self.run(arg, env) for arg in args))
            case core.TupleOf(items):
                return v.Record(tuple(self.run(item, env) for item in items))
            case core.Field(source, position):
                record = self.run(source, env)
                if isinstance(record, v.Record):
                    return record.items[position]
                if record is not v.NOTHING:
                    raise TypeError("a tuple is needed")
                return record
            case core.ListOf(items):
                return v.Joined(tuple(v.Single(self.run(item, env)) for item in items))
            case core.Range(count):
                index = v.fresh()
                return v.Loop(b.maximum(self.number(count, env), b.ZERO), index, v.Single(index))
            case core.Concat(parts):
                return v.Joined(tuple(v.items(self.run(part, env)) for part in parts))
            case core.Comprehension(clauses, item):
                return self._generate(clauses, item, env, None)
            case core.Reduce():
                return self._reduce(expr, env)
            case core.Build():
                return self._build(expr, env)
            case core.Scan():
                return self._scan(expr, env)
            case core.Lambda(params, body):
                names = (*env, *params)
                return v.Routine(
                    lambda held, args: self.run(
                        body, dict(zip(names, (*held, *args), strict=True))
                    ),
                    tuple(env.values()),
                )
            case core.Apply(function, args):
                return self.apply(self.run(function, env), [self.run(arg, env) for arg in args])
            case core.Opaque(args=args, shape=extents):
                shape = tuple(self.number(extent, env) for extent in extents)
                operands = [self.run(arg, env) for arg in args]
                return opaque.applied(expr, operands, shape, self.inputs)
            case core.Quantifier():
                return self._quantifier(expr, env)
        raise v.Unsupported("traced code that was not resolved")

    def step(self, step: core.Step, env: Env) -> None:
        match step:
            case core.Let(name, value):
                env[name] = self.run(value, env)
            case core.Require(condition, reason, place):
                self._require(self.truth(condition, env), reason, place)
            case core.Modelled(condition, reason, place):
                self.note(Event("modelled", self.truth(condition, env), reason, place))
            case core.Known(condition):
                self.note(Event("given", self.truth(condition, env)))
            case core.Assert(condition, place):
                self.note(Event("assert", self.truth(condition, env), place.text, place))
            case core.Assume(name, condition, place):
                test, events = self.collect(lambda: self.truth(condition, env))
                if step.is_filter:  # where it is undefined, it is false
                    defined = [e.formula for e in events if e.kind in ("defined", "assert")]
                    test, events = (
                        b.and_(test, *defined),
                        [e for e in events if e.kind == "modelled"],
                    )
                self.events += events
                self.note(Event("assume", test, name, place))
            case core.Use():
                self.use(step, env)

    def use(self, step: core.Use, env: Env) -> None:
        """A hint changes no meaning, so only a subclass looks at it."""

    def apply(self, function: v.TermValue, args: Sequence[v.TermValue]) -> v.TermValue:
        match function:
            case v.Routine(code, captured):
                return code(captured, args)
            case v.Either(test, then, otherwise):
                taken = self._when(test, lambda: self.apply(then, args))
                return v.merge(
                    test, taken, self._when(b.not_(test), lambda: self.apply(otherwise, args))
                )
            case v.Nothing():
                return function
        raise TypeError("a function is needed")

    def _call(self, definition: core.Definition, args: tuple[v.TermValue, ...]) -> v.TermValue:
        key = (definition, args, tuple(map(_form, args)))
        if key not in self._calls:
            env = dict(zip(definition.params, args, strict=True))
            self._calls[key] = self.collect(lambda: self.run(definition.body, env))
        result, events = self._calls[key]
        self.events += events
        return result

    def _primitive(self, expr: core.Prim, env: Env) -> Term:
        op = expr.op
        if op in ("and", "or"):
            going = b.TRUE
            for arg in expr.args:
                test = v.truth(self._when(going, lambda: self.run(arg, env)))
                going = b.and_(going, test if op == "and" else b.not_(test))
            return going if op == "and" else b.not_(going)
        values = [self.run(arg, env) for arg in expr.args]
        if op == "not":
            return b.not_(v.truth(*values))
        if op == "eq":
            return v.same(*values)
        if op == "distinct":
            return v.distinct(*values)
        args = [v.number(value) for value in values]
        if op in _DOMAINS:
            domain, reason = _DOMAINS[op]
            self._require(domain(args[-1]), reason, expr.place)
        return _OPERATIONS[op](*args)

    def _index(self, expr: core.At, env: Env) -> v.TermValue:
        source = self.run(expr.source, env)
        indices = [self.number(index, env) for index in expr.indices]
        if not expr.safe and source is not v.NOTHING:
            shape = source.shape if isinstance(source, v.Grid) else (v.length(source),)
            for index, size in zip(indices, shape, strict=True):
                self._require(b.within(index, size), "an index out of range", expr.place)
        if isinstance(source, v.Grid):
            return v.entry(source, indices)
        return v.item_at(source, indices[0])

    def _build(self, expr: core.Build, env: Env) -> v.Grid:
        shape = tuple(self.number(size, env) for size in expr.shape)
        indices = tuple(v.fresh() for _ in shape)
        inner = {**env, **dict(zip(expr.indices, indices, strict=True))}
        value, events = self.collect(lambda: self.run(expr.entry, inner))
        for size, index in reversed(list(zip(shape, indices, strict=True))):
            _, events = self.collect(lambda: self._for_each(size, index, events))
        self.events += events
        return v.Grid(shape, indices, v.scalar(value))

    def _scan(self, expr: core.Scan, env: Env) -> v.Loop:
        size = b.maximum(self.number(expr.count, env), b.ZERO)
        start = self.run(expr.start, env)

        def step(index: Term, state: v.TermValue) -> tuple[v.TermValue, list[Event]]:
            inner = {**env, expr.index: index, expr.state: state}
            return self.collect(lambda: self.run(expr.step, inner))

        states = self.recurrences.states(expr.state, size, start, lambda *args: step(*args)[0])
        index = v.fresh()
        following, events = step(index, states.at(index))
        self.recurrences.define(states, index, start, following)
        for fact in states.equations(b.ZERO, start):
            self.note(Event("given", fact, LOOP))
        facts = states.equations(b.add(index, b.ONE), following)
        events = [*(Event("given", fact, LOOP) for fact in facts), *events]
        # A recurrence rests on no obligation, and one of an inner loop may help to meet them.
        events.sort(key=lambda event: (event.kind, event.text) != ("given", LOOP))
        self._for_each(size, index, events)
        for fact in states.expansions(index, start, following, size):
            self.note(Event("given", fact, EXPANSION))
        position = v.fresh()
        return v.Loop(b.add(size, b.ONE), position, v.Single(states.at(position)))

    def _generate(
        self,
        clauses: Sequence[core.For | core.When | core.Let],
        item: core.Expr,
        env: Env,
        goes_on: Callable[[v.TermValue], Term] | None,
    ) -> v.Items:
        """The list of a comprehension. With `goes_on`, it stops after an item that fails that."""
        if not clauses:
            return v.Single(self.run(item, env))
        clause = clauses[0]

        def rest(env: Env) -> v.Items:
            return self._generate(clauses[1:], item, env, goes_on)

        def passed(done: v.TermValue) -> Term:
            return v.fold("all", done, goes_on) if goes_on else b.TRUE

        def over(name: str, source: v.TermValue) -> v.Items:
            match v.items(source):
                case v.Single(value):
                    return rest({**env, name: value})
                case v.Joined(parts):
                    done: list[v.Items] = []
                    for part in parts:
                        made, events = self.collect(lambda: over(name, part))
                        if events:
                            reached = passed(v.Joined(tuple(done)))
                            self._wrap(events, lambda f: b.implies(reached, f))
                        done.append(made)
                    return v.Joined(tuple(done))
                case v.Either(test, then, otherwise):
                    taken = self._when(test, lambda: over(name, then))
                    other = self._when(b.not_(test), lambda: over(name, otherwise))
                    return v.Either(test, v.items(taken), v.items(other))
                case v.Loop() as loop:
                    index = v.fresh()
                    made, events = self.collect(lambda: over(name, loop.at(index)))
                    if events and goes_on:
                        reached = bind("all", index, index, passed(made))
                        events = [e._replace(formula=b.implies(reached, e.formula)) for e in events]
                    self._for_each(loop.size, index, events)
                    return v.Loop(loop.size, index, made)

        match clause:
            case core.Let(name, value):
                return rest({**env, name: self.run(value, env)})
            case core.When(condition):
                test = self.truth(condition, env)
                return v.Either(test, v.items(self._when(test, lambda: rest(env))), v.EMPTY)
            case core.For(name, source):
                return over(name, self.run(source, env))

    def _reduce(self, expr: core.Reduce, env: Env) -> Term:
        op = expr.op
        goes_on = {"all": v.truth, "any": lambda item: b.not_(v.truth(item))}.get(op)
        source = self._generate(expr.over.clauses, expr.over.item, env, goes_on)
        if goes_on:
            unbroken = v.fold("all", source, goes_on)
            return unbroken if op == "all" else b.not_(unbroken)
        if op in ("sum", "prod"):
            return v.fold(op, source, v.number)
        size = v.length(source)
        self._require(b.lt(b.ZERO, size), f"{op} of nothing", expr.place)
        if op == "min":
            return b.neg(v.greatest(source, lambda item: b.neg(v.number(item))))
        best = v.greatest(source, v.number)
        if op == "max":
            return best
        index = v.fresh()
        return bind("first", size, index, b.le(best, v.number(v.item_at(source, index))))

    def for_all(
        self, kind: core.Type, name: str, env: Env, body: Callable[[v.TermValue], Term]
    ) -> Term:
        """`body` holds for every value of a type; its events are noted for every value too."""
        known = len(self.inputs.labels)
        value, facts = self.inputs.make(kind, name, lambda size: self.number(size, env), bound=True)
        symbols = list(self.inputs.labels)[known:]
        self.recurrences.quantified.update(symbols)

        def close(formula: Term) -> Term:
            return reduce(lambda f, s: every(s, f), reversed(symbols), b.implies(facts, formula))

        formula, events = self.collect(lambda: body(value))
        self._wrap(events, close)
        return close(formula)

    def _quantifier(self, expr: core.Quantifier, env: Env) -> Term:
        if untracked := _abstract_keys(expr.type) - self.quantified:
            raise NeedsMembers(untracked)
        flip = b.not_ if expr.kind == "exists" else lambda formula: formula

        def body(value: v.TermValue) -> Term:
            return flip(self.truth(expr.body, {**env, expr.name: value}))

        return flip(self.for_all(expr.type, expr.name, env, body))


def _form(value: object) -> object:
    """Values are tuples underneath, so a key must also tell their classes apart."""
    return (type(value), *map(_form, value)) if isinstance(value, tuple) else None


def _abstract_keys(kind: core.Type) -> frozenset[str]:
    match kind:
        case core.AbstractType(key=key):
            return frozenset((key,))
        case core.ListType(item) | core.TensorType(item):
            return _abstract_keys(item)
        case core.TupleType(items):
            return frozenset().union(*map(_abstract_keys, items))
        case core.FunctionType(params, result):
            return frozenset().union(*map(_abstract_keys, (*params, result)))
    return frozenset()


_OPERATIONS: dict[str, Callable[..., Term]] = {
    "add": b.add,
    "mul": b.mul,
    "min": lambda *args: reduce(b.minimum, args),
    "max": lambda *args: reduce(b.maximum, args),
    "neg": b.neg,
    "abs": b.absolute,
    "sqrt": b.sqrt,
    "exp": b.exp,
    "log": b.log,
    **curves.FUNCTIONS,
    "sub": b.sub,
    "div": b.div,
    "floordiv": b.floordiv,
    "mod": b.mod,
    "pow": b.power,
    "lt": b.lt,
    "le": b.le,
}

# What the last operand of a partial operation must meet.
_DIVISOR = (b.nonzero, "division by zero")
_DOMAINS: dict[str, tuple[Callable[[Term], Term], str]] = {
    "div": _DIVISOR,
    "floordiv": _DIVISOR,
    "mod": _DIVISOR,
    "sqrt": (lambda x: b.le(b.ZERO, x), "the square root of a negative number"),
    "log": (lambda x: b.lt(b.ZERO, x), "the logarithm of a number that is not positive"),
    "asin": (lambda x: b.le(b.absolute(x), b.ONE), "asin or acos of a number beyond -1 or 1"),
    "pow": (lambda x: b.le(b.ZERO, x), "a negative exponent"),
}
