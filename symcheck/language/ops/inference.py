"""Finding the sizes and types at which a generic function is called."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import nature, scalars, types
from symcheck.language.ops.builder import Builder, Typed, field, integer
from symcheck.language.ops.convert import convert
from symcheck.language.ops.sizes import ONE, Poly
from symcheck.language.ops.types import Abstract, Fin, Function, List, Tensor, Tuple, Type

_ROUNDS = 4  # a lambda's result can widen its own parameter from bool up to Real


class Signature(NamedTuple):
    name: str
    params: dict[str, Type]
    result: Type | None
    sizes: tuple[str, ...]  # those in the parameters' types, and the parameters that are sizes
    variables: tuple[Abstract, ...]

    def shaping(self) -> set[str]:
        """The sizes that occur in a tensor's shape."""
        written = [*self.params.values(), self.result or types.NONE]
        tensors = [p for type in written for p in types.parts(type) if isinstance(p, Tensor)]
        return {name for t in tensors for size in t.shape if size for name in size.sizes()}


class Pending(NamedTuple):
    """An argument that can only be built once its type is known, such as a lambda."""

    build: Callable[[Type], Typed]
    params: tuple[Type, ...] | None = None  # the types that it declares, if it does


class Instance(NamedTuple):
    args: list[Typed]  # in their parameters' types
    sizes: dict[str, Poly | None]  # None where the arguments do not fix it
    types: dict[Abstract, Type]

    def of(self, type: Type) -> Type:
        return types.substitute(type, self.sizes, self.types)


def instantiate(
    b: Builder,
    signature: Signature,
    args: Sequence[Typed | Pending],
    fallback: Callable[[str], Poly | None] = lambda _: None,
    exact: bool = False,
) -> Instance:
    """Evaluates the arguments, and checks them against their types.

    `fallback` gives a size that the arguments leave open. With `exact`, a type variable must come
    out as a type that the caller declared, not merely one that holds the arguments."""
    solver = _Solver(b, signature, fallback, exact)
    values: dict[str, Typed] = {}
    pending: dict[str, Pending] = {}
    for (name, pattern), arg in zip(signature.params.items(), args, strict=True):
        if isinstance(arg, Typed):
            values[name] = solver.take(name, pattern, arg)
        else:
            pending[name] = arg
            if arg.params is not None and isinstance(pattern, Function):
                solver.match(pattern, Function(arg.params, types.NEVER))
    solver.solve_shapes()
    if pending:
        values |= solver.build(pending)
    instance = solver.instance()
    for name, pattern in signature.params.items():
        what = f"`{name}` of `{signature.name}`"
        instance.args.append(convert(b, values[name], instance.of(pattern), what))
    return instance


def filled(b: Builder, pattern: Type, type: Type, name: str) -> Type:
    """The result type `pattern` of the function `name`, with its blanks taken from `type`."""
    if not (blanks := types.blanks(pattern)):
        return pattern
    solver = _Solver(b, Signature(name, {}, None, (), tuple(blanks)), lambda _: None, exact=False)
    solver.match(pattern, type)
    return types.rebuild(pattern, lambda size: size, solver.instance().types)


class _Solver:
    def __init__(
        self, b: Builder, signature: Signature, fallback: Callable[[str], Poly | None], exact: bool
    ) -> None:
        self.b = b
        self.signature = signature
        self.fallback = fallback
        self.exact = exact
        self.sizes: dict[str, Poly | None] = {}
        self.shapes: list[tuple[Poly, Poly]] = []  # a size as declared, and as given
        self.inner_shapes: list[tuple[Poly, Poly]] = []  # the same, inside lists and functions
        self.bounds: list[tuple[Poly, Poly]] = []  # the same, of `Fin`
        self.given: dict[Abstract, Type] = {}  # what a variable must hold
        self.taken: dict[Abstract, Type] = {}  # what a function argument takes for it

    def take(self, name: str, pattern: Type, arg: Typed) -> Typed:
        b = self.b
        if name in self.signature.sizes:
            what = f"`{name}` of `{self.signature.name}`"
            size = self.sizes[name] = b.size(convert(b, arg, pattern, what))
            if pattern == types.INT and name in self.signature.shaping():
                b.require_natural(size, f"{what} is a size, but is {{}}")
            kept = nature.widened(arg.nature, arg.type, pattern)
            return Typed(size.expr(), pattern, size, pure=True, nature=kept)
        if self.exact and not isinstance(arg.expr, core.Var | core.Field):
            self._refuse_guess(name, pattern, arg)
        arg = b.share(arg)
        self.match(pattern, arg.type, arg)
        return arg

    def match(
        self, pattern: Type, type: Type, value: Typed | None = None, given: bool = True
    ) -> None:
        """Notes what passing a `type` as a `pattern` tells. A mismatch is left for `convert`."""
        if isinstance(pattern, Abstract) and pattern in self.signature.variables:
            self._note(pattern, type, given)
        elif isinstance(pattern, Fin) and isinstance(type, Fin) and type.declared:
            self.bounds.append((pattern.size, type.size))
        elif isinstance(pattern, Tensor) and isinstance(type, Tensor):
            self.match(pattern.item, type.item, given=given)
            if value is not None:
                type = self.b.share(value).type if None in type.shape else type
            assert isinstance(type, Tensor)
            if len(pattern.shape) == len(type.shape):
                pairs = [(p, s) for p, s in zip(pattern.shape, type.shape, strict=True) if p and s]
                (self.inner_shapes if value is None else self.shapes).extend(pairs)
        elif isinstance(pattern, List) and isinstance(type, List):
            self.match(pattern.item, type.item, given=given)
        elif isinstance(pattern, Tuple) and isinstance(type, Tuple) and types.alike(pattern, type):
            for index, item in enumerate(pattern.items):
                self.match(item, type.items[index], value and field(value, index), given)
        elif isinstance(pattern, Function) and isinstance(type, Function):
            for declared, param in zip(pattern.params, type.params, strict=False):
                self.match(declared, param, given=not given)
            self.match(pattern.result, type.result, given=given)

    def solve_shapes(self) -> None:
        """Fixes each size that a tensor argument's shape determines, the plainest ones first."""
        self.shapes.sort(key=lambda pair: len(pair[0].terms))
        while any(self._solve(*pair) for pair in self.shapes):
            pass

    def build(self, pending: dict[str, Pending]) -> dict[str, Typed]:
        """Builds first the functions whose parameters' types are known."""
        values: dict[str, Typed] = {}
        assumed: dict[str, list[Type]] = {}
        for _ in range(_ROUNDS * len(pending)):
            stale = [name for name in pending if assumed.get(name) != self._domain(name)]
            if not stale:
                break
            name = min(stale, key=lambda name: types.NEVER in self._domain(name))
            pattern = self.signature.params[name]
            assumed[name] = self._domain(name)
            values[name] = pending[name].build(self.instance().of(pattern))
            type = values[name].type
            if isinstance(pattern, Function) and isinstance(type, Function):
                self.match(pattern.result, type.result)
            else:
                self.match(pattern, type)
        return values

    def instance(self) -> Instance:
        sizes = dict(self.sizes)
        for evidence in (self.inner_shapes, self.bounds):
            found: dict[str, list[Poly]] = {}
            for declared, size in evidence:
                if equation := _equation(declared, size, sizes):
                    name, factor, rest = equation
                    if (solution := rest.quotient(factor)) and solution.natural():
                        found.setdefault(name, []).append(solution)
            for name, solutions in found.items():
                if evidence is self.inner_shapes or len(set(solutions)) == 1:
                    sizes[name] = solutions[0]
        ordered = {name: sizes.get(name) or self.fallback(name) for name in self.signature.sizes}
        return Instance([], ordered, {v: self._type(v) for v in self.signature.variables})

    def _type(self, variable: Abstract) -> Type:
        given = self.given.get(variable, types.NEVER)
        return self.taken.get(variable, given) if self.exact or given == types.NEVER else given

    def _domain(self, name: str) -> list[Type]:
        """The present types of the variables in what a function parameter takes."""
        functions = [p for p in types.parts(self.signature.params[name]) if isinstance(p, Function)]
        inputs = [part for f in functions for param in f.params for part in types.parts(param)]
        return [self._type(part) for part in inputs if isinstance(part, Abstract)]

    def _note(self, variable: Abstract, type: Type, given: bool) -> None:
        if not given:
            self.taken.setdefault(variable, type)
            return
        if isinstance(type, List) and type.kind == "iterator":
            type = List(type.item)
        try:
            self.given[variable] = types.join(self.given.get(variable, types.NEVER), _loose(type))
        except Misuse as misuse:
            where = f"`{variable.name}` of `{self.signature.name}`"
            raise Misuse(f"{where} must be one type, but {misuse}") from None

    def _solve(self, declared: Poly, size: Poly) -> bool:
        equation = _equation(declared, size, self.sizes)
        if equation is None:
            return False
        name, factor, rest = equation
        solution = rest if factor == ONE else rest.quotient(factor)
        where = f"the size `{name}` of `{self.signature.name}`"
        if solution is None:
            divided = scalars.binary(
                self.b, "floordiv", integer(rest), integer(factor), str(factor)
            )
            solution = self.b.size(divided)
        if solution.rigid and (-solution).positive():
            raise Misuse(f"{where} would be {solution}")
        if solution != size:
            self.b.require_natural(solution, f"{where} would be {{}}")
        self.sizes[name] = solution
        return True

    def _refuse_guess(self, name: str, pattern: Type, arg: Typed) -> None:
        is_numeric = any(map(types.is_integer, types.parts(arg.type)))
        domains = [p for t in self.signature.params.values() for p in types.parts(t)]
        taken = {param for f in domains if isinstance(f, Function) for param in f.params}
        if is_numeric and {p for p in types.parts(pattern) if isinstance(p, Abstract)} - taken:
            function = self.signature.name
            raise Misuse(f"`{function}` ranges over the type of `{name}`, which must be declared")


def _equation(
    declared: Poly, size: Poly, known: dict[str, Poly | None]
) -> tuple[str, Poly, Poly] | None:
    """If `declared == size` has one unknown and reads `factor * unknown == rest`: those three."""
    unknown = {name for name in declared.sizes() if name not in known}
    if len(unknown) != 1:
        return None
    name = unknown.pop()
    if declared.text == name:
        return name, ONE, size
    if (line := declared.linear_in(name)) is None:
        return None
    factor, offset = (poly.substitute(known) for poly in line)
    if factor is None or offset is None or not factor.terms:
        return None
    return name, factor, size - offset


def _loose(type: Type) -> Type:
    """Without the lengths of its lists, which a declared type never fixes."""
    if isinstance(type, List):
        return List(_loose(type.item), None, type.kind)
    if isinstance(type, Tuple):
        return Tuple(tuple(map(_loose, type.items)), type.record)
    return Function(type.params, _loose(type.result)) if isinstance(type, Function) else type
