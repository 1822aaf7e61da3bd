"""The typed claim: the small core language that specs and traced code are translated into.

`exact` runs it and `terms` lowers it, so this file fixes the meaning that both must give.
Evaluation is strict and left to right, except where a node says otherwise. Variables are never
reassigned; an inner binding shadows an outer one. A `bool` counts as 0 or 1 wherever a number is
expected, but a condition is always a `bool`. Records are tuples.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple, dataclass_transform

from symcheck.language.call_parts import Argument as Argument
from symcheck.language.call_parts import Attributes as Attributes
from symcheck.language.call_parts import Floating as Floating
from symcheck.language.call_parts import Form as Form
from symcheck.language.call_parts import Formula as Formula
from symcheck.language.call_parts import Part as Part
from symcheck.language.call_parts import Reading as Reading
from symcheck.language.call_parts import Setup as Setup
from symcheck.language.call_parts import Wrappers as Wrappers


class Place(NamedTuple):
    """A piece of source. Lines and columns count from 1, in characters."""

    file: str
    line: int
    column: int
    text: str


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Node:
    """Each subclass is a dataclass, equal to itself alone."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False)  # compiling a `repr` for each slows every start

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({fields})"


# Types, as far as inputs and quantifiers need them. A size is an integer expression; a tensor
# type with a negative size has no values.


class ScalarType(Node):
    name: Literal["Real", "int", "Nat", "bool"]


class FloatType(ScalarType):
    """The `Real`s that a float format holds. A proof may take it for all the reals."""

    dtype: str  # a key of `formats.FORMATS`


class FinType(Node):
    size: Expr


class AbstractType(Node):
    """Stands for every type. `key` tells apart two variables of one name."""

    name: str
    key: str


class TensorType(Node):
    item: Type  # a scalar, Fin or abstract type
    shape: tuple[Expr, ...]  # at least one axis


class ListType(Node):
    item: Type


class TupleType(Node):
    """A tuple, or with `record` and `fields` a record."""

    items: tuple[Type, ...]
    record: str | None = None
    fields: tuple[str, ...] = ()


class FunctionType(Node):
    """Any total function. Callers check that the arguments are in their types."""

    params: tuple[Type, ...]  # none holds a function
    result: Type


Type = ScalarType | FinType | AbstractType | TensorType | ListType | TupleType | FunctionType


# Expressions.

Op = Literal[
    "add", "mul", "min", "max",  # one or more numbers
    "neg", "abs", "sqrt", "exp", "log",  # sqrt needs x >= 0, log needs x > 0
    "pi", "sin", "cos", "erf", "asin",  # pi has no operand; asin needs -1 <= x <= 1
    "floor",  # an integer
    "sub", "div", "floordiv", "mod",  # Python's; the divisor must not be 0
    "pow",  # the exponent is an integer and must not be negative; 0**0 is 1
    "lt", "le",
    "eq",  # structural, on any values without functions; tensors need equal shapes to be equal
    "not",
    "and", "or",  # any number of conditions; short-circuit
    "distinct",  # no two items of a list are `eq`
]  # fmt: skip


class Const(Node):
    value: bool | int | Fraction


class Var(Node):
    name: str


class Prim(Node):
    """For a partial operation, `place` is the user's expression and `operand` describes the
    operand that can make it undefined, as in "n - 1"; `within` names a derived operation."""

    op: Op
    args: tuple[Expr, ...]
    place: Place | None = None
    operand: str = ""
    within: str = ""


class If(Node):
    """Evaluates one branch. Both have one type, but lengths and shapes may differ."""

    condition: Expr
    then: Expr
    otherwise: Expr


class Block(Node):
    steps: tuple[Step, ...]
    result: Expr


class Shown(Node):
    """`value`, marked for explanations: a comparison in a claim, or one of its sides."""

    value: Expr
    place: Place
    role: Literal["comparison", "left", "right"]


class TupleOf(Node):
    items: tuple[Expr, ...]


class Field(Node):
    source: Expr
    index: int


class ListOf(Node):
    items: tuple[Expr, ...]


class Range(Node):
    """The list 0, 1, ... below `count`; empty if `count` is 0 or less."""

    count: Expr


class Concat(Node):
    parts: tuple[Expr, ...]


class For(Node):
    name: str
    source: Expr  # a list


class When(Node):
    condition: Expr


class Comprehension(Node):
    """A list. The first clause is a `For`; a `Let` clause names a value for the later ones."""

    clauses: tuple[For | When | Let, ...]
    item: Expr


class Reduce(Node):
    """Folds a generator. `all` and `any` stop at the first item that decides them. `min`, `max`
    and `argmax` (the first position of the greatest item) are undefined on nothing."""

    op: Literal["sum", "prod", "min", "max", "argmax", "all", "any"]
    over: Comprehension
    place: Place | None = None


class Build(Node):
    """The tensor whose entry at `indices` is `entry`. Every entry is evaluated, and nothing else.
    Whoever makes this node ensures that no size is negative."""

    shape: tuple[Expr, ...]
    indices: tuple[str, ...]
    entry: Expr


class Scan(Node):
    """The list of the states of a loop, one more than its steps.

    The first is `start`. For each `index` from 0 below `count`, the next is `step`, in which
    `state` names the one before. A state holds no function; its lengths and shapes may change."""

    count: Expr
    index: str
    state: str
    start: Expr
    step: Expr


class Size(Node):
    """The length of a list (`axis` 0), or of one axis of a tensor."""

    source: Expr
    axis: int = 0


class At(Node):
    """An item of a list (one index) or an entry of a tensor (one index an axis).

    Undefined unless 0 <= index < size. `safe` promises that this holds by construction, which
    spares the prover the obligation."""

    source: Expr
    indices: tuple[Expr, ...]
    place: Place | None = None
    safe: bool = False


class Lambda(Node):
    params: tuple[str, ...]
    body: Expr


class Apply(Node):
    function: Expr
    args: tuple[Expr, ...]


class Definition(Node):
    """A closed function, shared between its calls. `result` is its declared type, for display."""

    name: str
    params: tuple[str, ...]
    body: Expr
    place: Place | None = None
    result: Type | None = None


class Call(Node):
    definition: Definition
    args: tuple[Expr, ...]
    place: Place | None = None


class Opaque(Node):
    """What a kernel of traced code gives for numbers and tensors: a tensor, or with no `shape`
    one entry. To a proof it is an unknown function, the same for the same kernel and options.

    It works on each item of the first `batch` axes by itself."""

    label: str  # for messages; "order" and "rank" are the two permutations of a sort
    kernel: str  # a key of `exact.kernels.KERNELS`
    options: tuple[object, ...]
    args: tuple[Expr, ...]
    item: ScalarType
    shape: tuple[Expr, ...] = ()
    batch: int = 0


class Quantifier(Node):
    """Over every value of a type. A proof must show that `body` is defined for all of them."""

    kind: Literal["exists", "forall"]
    name: str
    type: Type
    body: Expr
    place: Place | None = None


class Traced(Node):
    """A call of PyTorch code, which `symcheck.pytorch` replaces before anything runs or lowers it.

    `args` are the values of `sizes`, then of `params`, already checked against their types. The
    types are written in `sizes`, and are those of one rank: under `on_ranks`, the values of
    `ranked` and each leaf of the call's own value have one more axis, in front."""

    name: str
    target: str
    keywords: tuple[tuple[str, object], ...]
    sizes: tuple[str, ...]
    params: tuple[Param, ...]  # the leaves of the arguments, and the `state()` that is given
    result: Type  # as declared; a record or a dict is a tuple, and `None` or `object` an empty one
    gives: Type  # the type of the call's value, after the readings
    args: tuple[Expr, ...]
    place: Place  # of the declaration: the target is looked for beside its file
    arguments: tuple[Argument, ...]  # every parameter that is declared, but for `state()`
    returns: Part = Part("leaf", "")
    wrappers: Wrappers = Wrappers()
    state: tuple[tuple[str, str], ...] = ()  # each `state()` parameter, and its attribute's path
    unknowns: tuple[Param, ...] = ()  # those of them that the call leaves out
    # The leaves with one form: "number", "default" (a number too), "tensor" or a dtype.
    pins: tuple[tuple[str, str], ...] = ()
    ranked: tuple[str, ...] = ()
    form: Form = Form()
    least: tuple[tuple[str, int], ...] = ()  # of the claim's sizes, by its hypotheses so far
    ranges: tuple[tuple[str, float, float], ...] = ()  # of the entries of leaves, likewise
    is_read: bool = True  # in `finite(f(x))` it is not: all that counts is that there is a value


Expr = (
    Const | Var | Prim | If | Block | Shown | TupleOf | Field | ListOf | Range | Concat
    | Comprehension | Reduce | Build | Scan | Size | At | Lambda | Apply | Call | Quantifier
    | Opaque | Traced
)  # fmt: skip


# Steps of a block.


class Let(Node):
    name: str
    value: Expr


class Require(Node):
    """Undefined unless `condition` holds. Each `{}` in `reason` shows one of `values`."""

    condition: Expr
    reason: str
    place: Place | None = None
    values: tuple[Expr, ...] = ()


class Modelled(Node):
    """What follows is faithful only if `condition` holds; otherwise no verdict may be drawn."""

    condition: Expr
    reason: str
    place: Place | None = None


class Known(Node):
    """A fact about `Opaque` values that holds of the real kernel. A proof may use it."""

    condition: Expr


class Assert(Node):
    condition: Expr
    place: Place


class Assume(Node):
    """Ends the run harmlessly if false. Only in a claim's own body, never in a loop or function.
    An unnamed hypothesis has its text as its name."""

    name: str
    condition: Expr
    place: Place
    is_filter: bool = False  # then undefined, or a failed assert within, counts as false


class Use(Node):
    """Offers a theorem as a hint; running it does nothing. Only in a claim's own body.

    `args` gives a tuple of the values of the theorem's `variables`, and is undefined unless they
    are in their types."""

    theorem: Claim
    args: Expr
    place: Place


Step = Let | Require | Modelled | Known | Assert | Assume | Use


class Param(Node):
    name: str
    type: Type


class Claim(Node):
    """True when running `body` fails on no input. A parameter named in `sizes` is that size."""

    name: str
    kind: Literal["theorem", "refuted"]
    sizes: tuple[str, ...]  # in order of first appearance
    params: tuple[Param, ...]
    body: Block
    needs: tuple[str, ...]
    doc: str
    place: Place  # its text is the claim's whole source
    exact: bool = False  # it asks about the reals alone, so traced code gets no run in float32

    @property
    def variables(self) -> tuple[str, ...]:
        """The sizes, then the other parameters."""
        return self.sizes + tuple(p.name for p in self.params if p.name not in self.sizes)
