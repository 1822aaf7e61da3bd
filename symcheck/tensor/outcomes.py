"""What the code does, as a tree of cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .graph import Node
from .symbolic.arrays import Array, Shape
from .symbolic.bounds import Bounds
from .symbolic.cases import Case, CaseRun, Origin, truth
from .symbolic.folds import as_fact, canonical, rewriter
from .symbolic.scalars import not_, operands
from .symbolic.signs import nonnegative
from .symbolic.tables import opened
from .symbolic.terms import FALSE, TRUE, ZERO, SymTerm, extent_of, holds_unknown, subterms

Faults = tuple[tuple[SymTerm, Origin], ...]
Values = tuple[tuple[Shape, SymTerm], ...]


class Returns(NamedTuple):
    """Undefined if a fault holds. Each later term may take the earlier faults to be false."""

    faults: Faults
    values: Values  # none if a fault always holds
    sizes: dict[str, int]  # an instance of the case
    epsilon: float  # of the coarsest float type used
    results: tuple[Node, ...] = ()  # in the graph, one for each value
    has_loops: bool = False  # whether a general step has stood for those of a loop


class Raises(NamedTuple):
    origin: Origin
    sizes: dict[str, int]
    case: Case
    is_misfit: bool = False  # whether the declaration may be at fault, and not the code
    is_over_type: bool = False  # whether the code refuses this form, so that another may run
    # Whether by the code's own `raise` or `assert`. None: yes, unless an earlier step has failed.
    rejects: bool | None = False


class Uncovered(NamedTuple):
    origin: Origin


class Branch(NamedTuple):
    condition: SymTerm
    then: Tree
    otherwise: Tree


Leaf = Returns | Raises | Uncovered
Tree = Leaf | Branch


def leaves(tree: Tree) -> list[Leaf]:
    if isinstance(tree, Branch):
        return [*leaves(tree.then), *leaves(tree.otherwise)]
    return [tree]


def essence(tree: Tree) -> object:
    """Equal for two trees that give the same values, and fail on the same inputs."""
    if isinstance(tree, Branch):
        return tree.condition, essence(tree.then), essence(tree.otherwise)
    if isinstance(tree, Returns):
        return frozenset((fault, origin.is_sure) for fault, origin in tree.faults), tree.values
    return type(tree), isinstance(tree, Raises) and (tree.is_over_type, tree.rejects)


def answering(question: str, tree: Tree) -> Tree:
    """The tree of `defined(f)` or `accepts(f)`, from that of `f`."""

    def constant(holds: bool) -> Tree:
        return Returns((), (((), truth(holds)),), {}, 0.0)

    if isinstance(tree, Branch):
        return Branch(tree.condition, *(answering(question, side) for side in tree[1:]))
    if isinstance(tree, Uncovered):
        return tree
    if isinstance(tree, Raises):
        if question == "accepts" and tree.rejects is None:
            return Uncovered(Origin("a step before this check may raise too", tree.origin.place))
        return constant(question == "accepts" and not tree.rejects)
    answer = constant(True)
    for fault, origin in reversed(tree.faults) if question == "defined" else ():
        answer = Branch(fault, constant(False) if origin.is_sure else Uncovered(origin), answer)
    return answer


def without_values(tree: Tree) -> Tree:
    """It fails on the same inputs. A value that is not modelled stays, as it may hide a failure."""
    if isinstance(tree, Branch):
        then, otherwise = map(without_values, tree[1:])
        is_idle = tree.condition.fixed and _only_returns(then) and _only_returns(otherwise)
        return then if is_idle else Branch(tree.condition, then, otherwise)
    if not isinstance(tree, Returns):
        return tree
    terms = (term for shape, entry in tree.values for term in (*shape, entry))
    return tree if holds_unknown(*terms) else tree._replace(values=())


def in_sequence(tree: Tree) -> Tree:
    """Each `if ...: raise` as a fault, which is easier to rule out than a branch among others."""
    if not isinstance(tree, Branch):
        return tree
    then, otherwise = map(in_sequence, tree[1:])
    sides = (tree.condition, then, otherwise), (not_(tree.condition), otherwise, then)
    for fault, failing, other in sides:
        if isinstance(failing, Raises) and isinstance(other, Returns):
            return other._replace(faults=((fault, failing.origin), *other.faults))
    return Branch(tree.condition, then, otherwise)


def possible(tree: Tree, bounds: Bounds) -> Tree:
    """Without the sides, faults and unmodelled values that no input in the bounds comes to."""
    if isinstance(tree, Branch):
        if (holds := bounds.truth(tree.condition)) is not None:
            return possible(tree.then if holds else tree.otherwise, bounds)
        return Branch(tree.condition, *(possible(side, bounds) for side in tree[1:]))
    if not isinstance(tree, Returns):
        return tree
    faults = ((bounds.simplified(fault), origin) for fault, origin in tree.faults)
    values = ((s, bounds.simplified(x) if holds_unknown(x) else x) for s, x in tree.values)
    return tree._replace(faults=tuple(f for f in faults if f[0] is not FALSE), values=tuple(values))


def _only_returns(tree: Tree) -> bool:
    return isinstance(tree, Returns) and not (tree.faults or tree.values)


def completed(tree: Tree, other: Callable[[], Tree]) -> Tree:
    """With the outcome in another form wherever the code raises over a type."""
    if not isinstance(tree, Branch):
        return other() if isinstance(tree, Raises) and tree.is_over_type else tree

    def side(holds: bool) -> Tree:
        whole = other()
        if isinstance(whole, Branch) and whole.condition is tree.condition:
            return whole.then if holds else whole.otherwise
        return whole

    then = completed(tree.then, lambda: side(True))
    return Branch(tree.condition, then, completed(tree.otherwise, lambda: side(False)))


def causes(fault: SymTerm) -> list[SymTerm]:
    """Conditions that each make `fault` true if they hold at any indices."""
    found = []
    for part in operands("or", fault):
        plain = part.op == "lookup" and all(arg.op == "index" for arg in part.args[1:])
        if plain and part.args[0].data[0] == "any" and len(part.free) == len(part.args) - 1:
            params, whole = opened(part.args[0])
            if [arg.args for arg in part.args[1:]] == [param.args for param in params]:
                found.extend(causes(whole.body))
                continue
        found.append(canonical(part))
    return found


def finished(
    run: CaseRun, arrays: Sequence[Array], origin_of: Callable[[SymTerm], Origin]
) -> tuple[Faults, Values]:
    """Moves every NaN and infinity of the result into the faults, and drops the guards that the
    faults and the case make needless."""
    known = {fact: truth(holds) for fact, holds in run.case.facts.items()}

    def simplified(term: SymTerm) -> SymTerm:
        if not known:
            return term
        return rewriter(lambda t: known.get(canonical(t)) if t.sort == "bool" else None)(term)

    pending = [(part, origin) for fault, origin in run.faults for part in operands("or", fault)]
    for array in arrays:
        anywhere = array.map(lambda x: x.bad).any().entry.value
        pending += [(part, origin_of(causes(part)[0])) for part in operands("or", anywhere)]
    faults: list[tuple[SymTerm, Origin]] = []
    while pending:
        fault, origin = pending.pop(0)
        fault, *others = operands("or", simplified(fault))
        pending[:0] = [(other, origin) for other in others]
        if fault is TRUE:
            return (*faults, (fault, origin)), ()
        if fault is not FALSE:
            faults.append((fault, origin))
            known.update(as_fact(not_(cause)) for cause in (fault, *causes(fault)))
    values = (_value(a.shape, simplified(a.entry.value)) for a in arrays)
    return tuple(faults), tuple(values)


def _value(shape: Shape, entry: SymTerm) -> tuple[Shape, SymTerm]:
    if ZERO in shape:
        return shape, FALSE if entry.sort == "bool" else ZERO
    return shape, entry


def covers(general: Tree, special: Tree, name: str, value: SymTerm) -> bool:
    """Whether a tree for the greater values of a size is also right at this one."""
    undefined: list[SymTerm] = []

    def replacement(term: SymTerm) -> SymTerm | None:
        if _is_undefined(term) or ZERO in map(at, _ranges_of_extreme(term)):
            undefined.append(term)
        if term.op == "input" and any(leaves_range(position) for position in term.args[1:]):
            undefined.append(term)  # it is read even where a factor of 0 hides it
        return value if term.op == "size" and term.data[0] == name else None

    def leaves_range(position: SymTerm) -> bool:
        is_reached = ZERO not in (at(extent_of(each)) for each in position.free)
        moves = any(each.op == "size" and each.data[0] == name for each in subterms(position))
        return is_reached and moves and not nonnegative(at(position))

    at = rewriter(replacement)
    return _agree(general, special, at) and not undefined


def _ranges_of_extreme(term: SymTerm) -> list[SymTerm]:
    if term.op != "lookup" or term.args[0].data[0] not in ("max", "min", "argmax"):
        return []
    return list(map(extent_of, opened(term.args[0])[1].variables))


def _is_undefined(term: SymTerm) -> bool:
    last = term.args[-1] if term.args else term
    if last.op != "const":
        return False
    return bool(
        (term.op in ("div", "log") and last.data == 0)
        or (term.op in ("sqrt", "log", "index") and last.data < 0)
    )


def _is_sure(faults: Faults) -> bool:
    return all(origin.is_sure for _, origin in faults)


def _agree(general: Tree, special: Tree, at: Callable[[SymTerm], SymTerm]) -> bool:
    match general, special:
        case Branch(condition, then, otherwise), _ if at(condition).op == "const":
            return _agree(then if at(condition).data else otherwise, special, at)
        case Branch(condition, then, otherwise), Branch() if at(condition) is special.condition:
            return _agree(then, special.then, at) and _agree(otherwise, special.otherwise, at)
        case Returns(faults, values), Returns():
            remaining = dict.fromkeys(at(fault) for fault, _ in faults)
            remaining.pop(FALSE, None)
            results = (_value(tuple(map(at, shape)), at(entry)) for shape, entry in values)
            same_faults = list(remaining) == [fault for fault, _ in special.faults]
            is_as_sure = _is_sure(special.faults) or not _is_sure(faults)
            return same_faults and is_as_sure and tuple(results) == special.values
        case (Raises(first), Raises(second)) | (Uncovered(first), Uncovered(second)):
            return first == second
    return False
