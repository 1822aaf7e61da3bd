"""Checks that the lowering, the exact evaluator and Python agree on random programs.

A program passes its result to a function `seen`, from which each of the three gives it away."""

from dataclasses import replace

from symcheck import exact
from symcheck.language import core, walk
from symcheck.terms import GOALS, lower
from tests.language.reading import distrusted
from tests.soundness import programs, python
from tests.soundness.meaning import Table, World
from tests.soundness.programs import BEYOND, PLAIN, QUOTIENTS, STATEMENTS, TENSORS
from tests.soundness.trials import usually

INPUTS = 10
RESULTS = {"int": "Real", "real": "Real", "bool": "bool", "ints": "list[Real]"}
RESULTS |= {"reals": "list[Real]", "nested": "list[list[int]]"}


class _Outside(Exception):
    """An index is out of range, where an input says nothing."""


class Seen(exact.Table):
    """A function that holds everywhere, and keeps its last argument."""

    def __init__(self):
        super().__init__(1, True)
        self.last = None

    def missing(self, args):
        (self.last,) = args
        return True


def _program(rng, *tables):
    writer = programs.Writer(rng, *tables)
    kind = rng.choice([*RESULTS, "int", "bool", "ints"])
    statements = [writer.fill(rng.choice(STATEMENTS), 1) for _ in range(rng.choice((0, 0, 1, 2)))]
    statements.append(f"assert seen({writer.expression(kind, rng.randint(2, 3))})")
    source = programs.spec(statements, more=[f"seen: Callable[[{RESULTS[kind]}], bool]"])
    return source, programs.read(source)


def compare(rng, source, claim, other):
    """`other(inputs)` must end as the evaluator does, with the same result."""

    program, judged = exact.Program(distrusted(claim)), False
    for inputs in programs.inputs(program, rng, INPUTS):
        ours, theirs = Seen(), Seen()
        status = program.run({**inputs, "seen": ours}, exact.Tally(5_000)).status
        found = "undecided" if status == "undecided" else other({**inputs, "seen": theirs})
        if found == "undecided":
            continue
        judged, inputs["seen"] = True, None
        story = f"{source.removeprefix(programs.HEADER)}{inputs}\n{status} {ours.last}, "
        story += f"against {found} {theirs.last}"
        # Where several things fail, each side may meet another one first.
        assert found == status or {found, status} == {"assertion", "undefined"}, story
        assert status != "holds" or ours.last in (None, theirs.last), story
    if not judged:
        raise exact.Undecided("no input was judged")


def _against_python(rng, torch, *tables):
    source, claim = _program(rng, *tables)
    run = python.runner(source, torch)
    # The evaluator lets a deciding value settle a quantifier that is undefined at another.
    is_lenient = "exists(" in source or "forall(" in source

    def other(inputs):
        status = run(inputs)
        return "undecided" if is_lenient and status in ("assertion", "undefined") else status

    compare(rng, source, claim, other)


@usually(1000)
def reader_against_python(rng):
    _against_python(rng, None, PLAIN, QUOTIENTS)


@usually(500)
def reader_against_pytorch(rng):
    import torch

    _against_python(rng, torch, PLAIN, TENSORS, TENSORS, TENSORS)


def _width(kind):
    """How many numbers stand for a function's argument."""
    if isinstance(kind, core.TupleType):
        return len(kind.items)
    return _width(kind.item) + 1 if isinstance(kind, core.ListType) else 1


def _unpacked(number, world):
    """On a path that is already undefined, an argument may be any number."""
    return world.packed[number] if number in range(len(world.packed)) else []


def _decoded(kind, numbers, world):
    if isinstance(kind, core.TupleType):
        return tuple(numbers)
    if isinstance(kind, core.TensorType):
        entries = _unpacked(numbers[0], world)
        return exact.Tensor((len(entries),), entries)
    if not isinstance(kind, core.ListType):
        return numbers[0]
    columns = [_unpacked(number, world)[: numbers[-1]] for number in numbers[:-1]]
    return [_decoded(kind.item, item, world) for item in zip(*columns)]


def _item(value, indices):
    for index in indices:
        items = value.rows() if isinstance(value, exact.Tensor) else value
        if not 0 <= index < len(items):
            raise _Outside
        value = items[index]
    return value


def _leaves(kind, world):
    """For each symbol of a type, in order: its number, from a value and the symbol's arguments."""

    def inside(kind, count, part):
        def reader(leaf):
            return lambda value, args: leaf(part(value, args[:count]), args[count:])

        return map(reader, _leaves(kind, world))

    match kind:
        case core.ListType(item):
            yield lambda value, _: len(value)
            yield from inside(item, 1, _item)
        case core.TensorType(item, shape):
            yield from inside(item, len(shape), _item)
        case core.TupleType(items):
            for position, item in enumerate(items):
                yield from inside(item, 0, lambda value, _, k=position: value[k])
        case core.FunctionType((param,), result):
            yield from inside(
                result, _width(param), lambda f, args: f(_decoded(param, args, world))
            )
        case _:
            yield lambda value, _: value.index if isinstance(value, exact.Abstract) else value


def _solution(world, rule):
    def value(args):
        time, *others = args
        if time < 0:
            return 0
        moment = world.setting(rule.params, [max(time - 1, 0), *others])
        return moment.value(rule.step if time else rule.start)

    return Table(value)


def world_of(claim, lowered, inputs, rng):
    """The symbols as the inputs give them, and random wherever they say nothing."""
    world, elsewhere = World(rng), World(rng)
    types = {param.name: param.type for param in claim.params}

    def function(symbol, name, leaf):
        def value(*args):
            try:
                return leaf(inputs[name], args)
            except _Outside:
                return elsewhere.function(symbol)(*args)

        return value

    leaves = [(name, leaf) for name in claim.variables for leaf in _leaves(types.get(name), world)]
    for symbol, (name, leaf) in zip(lowered.labels, leaves):
        world.known[symbol] = function(symbol, name, leaf)
    for symbol, rule in lowered.recurrences.items():
        world.known[symbol] = _solution(world, rule)
    for symbol in {s for event in lowered.events for s in event.formula.free}:
        if symbol.name.startswith("in "):
            world.known[symbol] = lambda value: value in range(99)
    return world


def ending(lowered, world):
    """How a run ends, by the formulas. What is granted without proof must be true."""
    for event in lowered.events:
        if not world.value(event.formula):
            assert event.kind in (*GOALS, "assume"), f"a false formula is granted as {event.kind}"
            ends = {"assume": "unmet", "assert": "assertion", "defined": "undefined"}
            return ends.get(event.kind, "undecided")
    return "holds"


@usually(1200)
def lowering_against_the_evaluator(rng):
    tables = rng.choice(([PLAIN, QUOTIENTS], [PLAIN, QUOTIENTS, TENSORS, TENSORS, BEYOND]))
    source, claim = _program(rng, *tables)
    lowered = lower(claim)
    # A proof must show that a quantifier's body is defined for every value.
    is_stricter = "exists(" in source or "forall(" in source

    def other(inputs):
        status = ending(lowered, world_of(claim, lowered, inputs, rng))
        return "undecided" if is_stricter and status in ("assertion", "undefined") else status

    compare(rng, source, claim, other)


@usually(400)
def filters_against_the_evaluator(rng):
    """A `--where` filter is false, and no failure, wherever it is undefined."""
    condition = programs.Writer(rng, PLAIN, QUOTIENTS).expression("bool", rng.randint(2, 3))
    if "exists(" in condition or "forall(" in condition:
        raise exact.Undecided("the lowering is stricter about quantifiers")
    statements = [f"assume({condition})", "assert seen(1)"]
    source = programs.spec(statements, more=["seen: Callable[[Real], bool]"])

    def as_filter(node):
        return replace(node, is_filter=True) if isinstance(node, core.Assume) else node

    claim = walk.transform(programs.read(source), as_filter)
    lowered = lower(claim)

    def other(inputs):
        return ending(lowered, world_of(claim, lowered, inputs, rng))

    compare(rng, source, claim, other)
