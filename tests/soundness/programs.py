"""Random specs, as source text, and random inputs for them.

In a form, `{real i u}` is a hole for a Real, in which the variables `i` and `u` are in scope too.
Forms share few names, so that nested ones shadow each other."""

import math
import re
import tempfile
from fractions import Fraction
from pathlib import Path

from symcheck import exact
from symcheck.exact.domains import Empty, extent, shape_of
from symcheck.language import Loader, Unreadable, core

HEADER = """\
from dataclasses import dataclass, replace
from typing import Callable, TypeVar
from symcheck import *
n, d = sizes("n d")
A = TypeVar("A")
"""
DEFINITIONS = {
    "natural": "def natural(i: Nat) -> Nat:\n    return i - 1 if i > 2 else i\n",
    "below": "def below(n: int, i: Fin[n]) -> Fin[n]:\n    return n - 1 - i\n",
    "twice": "def twice(h: Callable[[int], int], i: int) -> int:\n    return h(h(i))\n",
    "upto": "def upto(i: int) -> list[int]:\n    return [j * i for j in range(i)]\n",
    "last": "def last(row: list[A]) -> A:\n    return row[-1]\n",
    "checked": "def checked(i: int) -> int:\n    assert i != 2\n    return i + 1\n",
    "energy": "def energy(t: Tensor[Real, n]) -> Real:\n    return t @ arange(n)\n",
    "Box": "@dataclass(frozen=True)\nclass Box:\n    count: Nat\n    items: list[int]\n",
}
PARAMETERS = {
    "a": "int", "b": "int", "k": "Nat", "c": "Fin[n]", "x": "Real", "y": "Real", "p": "bool",
    "xs": "list[int]", "ys": "list[Real]", "ids": "list[Fin[n]]", "rows": "list[list[int]]",
    "edges": "list[tuple[Fin[n], int]]", "names": "list[A]", "name": "A",
    "f": "Callable[[int], Real]", "g": "Callable[[Nat], Fin[n]]", "h": "Callable[[list[int]], int]",
    "price": "Callable[[tuple[int, Real]], Real]", "score": "Callable[[Tensor[Real, n]], Real]",
    "u1": "Tensor[Real, n]", "u2": "Tensor[Real, n]", "v": "Tensor[Real, d]",
    "z": "Tensor[Real, n, d]", "keep": "Tensor[bool, n]", "labels": "Tensor[Fin[d], n]",
}  # fmt: skip
VARIABLES = {"i": "int", "j": "int", "u": "real", "w": "real", "row": "ints", "e": "vector"}


def _table(**texts):
    return {kind: re.split(r"\s*[;\n]\s*", text.strip()) for kind, text in texts.items()}


LEAVES = _table(
    int="a; b; k; n; d; 0; 1; 2; 3; (-1); (-2); len(xs); c",
    real="x; y; x; 0.5; 2.0; 0.0; (-1.5)",
    bool="p; (a < b); (x <= y); (k == 0); True; False",
    ints="xs; xs; ids; list(range(n)); list(range(a)); [a, b]",
    reals="ys; ys; [x, y]",
    nested="rows",
    pairs="edges",
    vector="u1; u2",
    matrix="z",
    mask="keep",
)
PLAIN = _table(
    int="""
    ({int} + {int}); ({int} - {int}); ({int} * {int}); ({int} // {int}); ({int} % {int})
    ({int} // 2); ({int} % 3); ({int} % (k + 1)); (-{int}); abs({int}); min({int}, {int})
    max({int}, {int}); monus({int}, {int}); ({int} ** 2); ((-2) ** min({int}, 3)); int({bool})
    ({int} if {bool} else {int}); len({ints}); len({reals}); {ints}[{int}]; {ints}[-1]; {ints}[0]
    sum({ints}); min({ints}); max({ints}); max({ints}, default={int}); {ints}.count({int})
    sum({int i} for i in {ints}); sum({int i} for i in range({int}) if {bool i})
    sum({int i j} for i in range({int}) for j in range({int i})); sum({bool i} for i in {ints})
    max({int i} for i in {ints} if {bool i}); min({int i j} for i, j in {pairs})
    max({int i j} for i in {ints} for j in range({int i})); prod([{int i} for i in {ints}])
    {ints}.index({int}); argmax({ints}); (lambda i: {int i})({int}); natural({int})
    below({int}, {int}); twice(lambda j: {int j}, {int}); last({ints}); checked({int}); g({int})
    h({ints}); Box({int}, {ints}).count; {pairs}[{int}][1]; names.count(name); ({int}, {real})[0]
    twice((lambda j: {int j}) if {bool} else (lambda i: {int i}), {int})
    (({int}, {ints}) if {bool} else (a, xs))[0]; len(range({int}, {int}, {int}))
    (lambda row: sum(row[i] * {int i} for i in range(len(row))))({ints})
    max(i * j for i, j in enumerate([{int i j} for i in {ints} for j in {ints i} if {bool j}]))
    """,
    real="""
    ({real} + {real}); ({real} - {int}); ({real} * {real}); ({real} * {bool}); ({real} ** 2)
    abs({real}); relu({real}); min({real}, {real}); max({real}, {int}); f({int}); {reals}[{int}]
    ({real} if {bool} else {int}); sum({reals}); max({reals}); min({real u} for u in {reals})
    sum({real i} for i in range({int})); sum({real i u} for i, u in enumerate({reals}))
    sum({real u w} for u, w in zip({reals}, {reals})); ({real} ** min({int}, 3))
    price(({int}, {real}))
    """,
    bool="""
    ({int} < {int}); ({int} <= {int} < {int}); ({int} == {int}); ({real} >= {real})
    ({real} != {int}); ({real} > {int}); (not {bool}); ({bool} and {bool}); ({bool} or {bool})
    ({bool} == {bool}); implies({bool}, {bool}); ({bool} if {bool} else {bool}); ({int} in {ints})
    ({int} not in {ints}); ({ints} == {ints}); ({nested} != {nested}); distinct({ints})
    distinct({pairs}); all({bool i} for i in {ints}); any({bool i} for i in range({int}))
    all([{bool u} for u in {reals}]); any({bool i j} for i in {ints} for j in {ints i} if {bool j})
    all({ints}[i] > 0 for i in {ints}); any({int} // i > 0 for i in {ints}); (not {ints})
    (name in names); distinct(names); ({ints} in {nested}); (({int}, {int}) in {pairs})
    exists(Fin[n], lambda i: {bool i}); forall(Fin[d + 1], lambda j: {bool j})
    """,
    ints="""
    [{int}]; [{int}, {int}, {int}]; ({ints} + {ints}); ([{int}] * {int}); ({ints} * min({int}, 2))
    {ints}[:{int}]; {ints}[{int}:]; {ints}[{int}:{int}]; {ints}[::-1]; {ints}[{int}:{int}:-1]
    {ints}[{int}::2]; {ints}[:{int}:-2]; {ints}[::k]; list(range({int})); list(reversed({ints}))
    list(range({int}, {int})); list(range({int}, {int}, -2)); list(range({int}, {int}, k + 1))
    [{int i} for i in {ints}]; [{int i} for i in {ints} if {bool i}]
    [i for i in {ints} if {bool i}]
    [{int i j} for i in {ints} for j in range({int i})]; [{int i j} for i, j in {pairs}]
    [{int i j} for i in range({int}) for j in {ints} if {bool i j}]; ({ints} if {bool} else {ints})
    ({ints} if {bool} else []); {nested}[{int}]; [i for row in {nested} for i in row]; upto({int})
    [{int row} for row in {nested}]; replace(Box(k, xs), items={ints}).items; last({nested})
    """,
    reals="""
    [{real}, {int}]; ({reals} + {reals}); {reals}[{int}:]; [{real i} for i in {ints}]
    [{real u} for u in {reals} if {bool u}]
    """,
    nested="""
    [{ints}, {ints}]; [{ints i} for i in {ints}]; {nested}[{int}:]; ({nested} + {nested})
    [row for row in {nested} if {bool row}]
    """,
    pairs="""
    list(zip({ints}, {ints})); list(enumerate({ints})); list(enumerate({ints}, {int}))
    [({int i}, {int i}) for i in {ints}]; [(i, j) for i in {ints} for j in {ints i}]
    """,
)
# These round in floats, so PyTorch cannot referee them.
QUOTIENTS = _table(
    real="({real} / {real}); ({int} / {int}); ({real} / (k + 1)); (sum({reals}) / len({reals}))"
)
TENSORS = _table(
    int="len({vector}); {mask}.sum().item(); {vector}.argmax().item(); labels[{int}].item()",
    real="""
    {vector}.sum().item(); {vector}[{int}].item(); {matrix}[{int}, {int}].item(); energy({vector})
    ({vector} @ {vector}).item(); {vector}.max().item(); {matrix}.sum().item(); {vector}[-1].item()
    {vector}.prod().item(); sum({real e} for e in {matrix}); {matrix}.diagonal().sum().item()
    """,
    bool="{mask}.all().item(); {mask}.any().item(); ({matrix} >= {real}).all().item()",
    reals="{vector}.tolist(); {vector}.tolist(); {matrix}.reshape(-1).tolist()",
    vector="""
    ({vector} + {vector}); ({vector} * {real}); ({vector} * {vector}); abs({vector}); v
    {vector}[{int}:]; {vector}[:{int}]; {vector}[{mask}]; {vector}.flip(0); {vector}.cumsum(0)
    {matrix}.sum(1); {matrix}.T.sum(0); {matrix}[:, {int}]; {matrix}[{int}]; ({matrix} @ v)
    where({mask}, {vector}, {vector}); {vector}.clamp({real}, {real}); cat([{vector}, {vector}])
    tensor([{real i} + 0.0 for i in range(n)]); {matrix}.flatten(); {matrix}.amax(1); v[labels]
    ({vector} if {bool} else {vector})
    {vector}[ids]; {matrix}[arange(n), labels]; maximum({vector}, {vector}); {vector}[::2]
    """,
    matrix="""
    ({matrix} - {matrix}); ({matrix} * {vector}[:, None]); ({matrix} + v); outer({vector}, v)
    {matrix}[{int}:]; {matrix}[:, :{int}]; {matrix}[{mask}]; {matrix}.T; ({matrix} @ {matrix}.T)
    {matrix}.reshape(d, n); {matrix}.tril({int}); diag({vector}); cat([{matrix}, {matrix}])
    stack([{vector}, {vector}], 1); ({matrix} - {matrix}.sum(0, keepdim=True)); {matrix}.relu()
    """,
    mask="({vector} > {real}); ({vector} == {vector}); (~{mask}); ({mask} & {mask})",
)
# Neither Python's fractions nor floats can referee these.
BEYOND = _table(
    real="sqrt({real}); log({real}); exp(min({real}, 2)); {vector}.mean(); {vector}.var();"
    "score({vector})",
    vector="({vector} / {vector}); {matrix}.mean(1); {matrix}.var(1, correction=0)",
    bool="""
    forall(A, lambda t: t in names or t == name); exists(A, lambda t: t not in names and {bool})
    exists(Tensor[bool, n], lambda t: t.sum() == {int}); forall(bool, lambda t: t or {bool})
    exists(tuple[Fin[n], Fin[2]], lambda t: t[0] + t[1] == {int})
    """,
)
STATEMENTS = (
    "assume({bool})",
    "assert {bool} or {bool}",
    "a = {int}",
    "xs = {ints}",
    "a, b = {int}, {int}",
    "x = x + {real}",
    "if {bool}:\n        b = {int}\n    else:\n        xs = {ints}",
    "if {bool}:\n        assume({bool})",
    "if {bool}:\n        assert {bool}\n    elif {bool}:\n        return",
)


class Writer:
    def __init__(self, rng, *tables):
        self.rng = rng
        self.forms = {kind: [f for t in tables for f in t.get(kind, ())] for kind in LEAVES}

    def expression(self, kind, depth, scope=()):
        rng = self.rng
        if depth > 0 and self.forms[kind] and rng.random() < 0.8:
            return self.fill(rng.choice(self.forms[kind]), depth - 1, scope)
        near = [name for name in scope if VARIABLES[name] == kind]
        if scope and rng.random() < 0.7:
            if near:
                return rng.choice(near)
            if forms := [f for name in scope for f in _USES.get((kind, name), ())]:
                return rng.choice(forms)
        return rng.choice(LEAVES[kind])

    def fill(self, form, depth, scope=()):
        def hole(match):
            kind, *names = match[1].split()
            return self.expression(kind, depth, (*scope, *names))

        return re.sub(r"\{([a-z ]+)\}", hole, form)


_USES = {
    ("real", "i"): ("f(i)", "(x * i)"),
    ("real", "j"): ("f(j)",),
    ("real", "e"): ("e.sum().item()",),
    ("bool", "i"): ("(i < a)", "(i % 2 == 0)", "(i in xs)"),
    ("bool", "j"): ("(j != b)",),
    ("bool", "u"): ("(u > 0)",),
    ("bool", "row"): ("(len(row) > 1)",),
    ("int", "row"): ("sum(row)",),
}


def spec(statements, before="", more=()):
    """A claim named `subject`, with the parameters and definitions that its statements name."""
    body = "".join(f"    {statement}\n" for statement in statements)
    words = set(re.findall(r"\w+", body))
    params = [f"{name}: {kind}" for name, kind in PARAMETERS.items() if name in words]
    definitions = "".join(text for name, text in DEFINITIONS.items() if name in words)
    head = f"@theorem\ndef subject({', '.join([*params, *more])}):\n"
    return HEADER + definitions + before + head + body


def read(source):
    """The last claim of `source`. Raises `Undecided` if the reader refuses it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.py")
        path.write_text(source, encoding="utf-8")
        module = Loader().load(path)
    if module.errors or isinstance(module.claims[-1], Unreadable):
        raise exact.Undecided(str([*module.errors, module.claims[-1]][0]))
    return module.claims[-1]


def random_value(kind, rng, pool):
    match kind:
        case core.ScalarType(name="bool"):
            return rng.random() < 0.5
        case core.ScalarType(name="Real"):
            return rng.choice(pool)
        case core.ScalarType():
            return rng.randint(0 if kind.name == "Nat" else -2, 3)
        case core.FinType():
            if extent(kind.size) < 1:
                raise Empty
            return rng.randrange(extent(kind.size))
        case core.AbstractType():
            return exact.Abstract(kind.name, kind.key, rng.randrange(3))
        case core.TensorType():
            shape = shape_of(kind)
            entries = [random_value(kind.item, rng, pool) for _ in range(math.prod(shape))]
            return exact.Tensor(shape, entries)
        case core.ListType():
            return [random_value(kind.item, rng, pool) for _ in range(rng.randrange(4))]
        case core.TupleType():
            return tuple(random_value(item, rng, pool) for item in kind.items)
    arguments = [random_value(core.TupleType(kind.params), rng, pool) for _ in range(6)]
    default, *results = (random_value(kind.result, rng, pool) for _ in range(7))
    return exact.Table(len(kind.params), default, arguments, results)


def inputs(program, rng, count):
    """Up to `count` inputs, drawn with no help from the refuter."""
    for _ in range(count):
        sizes = {name: rng.choice((0, 1, 2, 2, 3, 3)) for name in program.claim.sizes}
        least = rng.choice((-4, -4, 0, 1))
        pool = [Fraction(rng.randint(least, 5), 2) for _ in range(rng.randint(1, 6))]
        try:
            drawn = {
                name: random_value(kind, rng, pool) for name, kind in program.types(sizes).items()
            }
        except Empty:
            continue
        if program.accepts(drawn | sizes):
            yield drawn | sizes
