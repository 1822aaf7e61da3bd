"""Finds the forms in which a claim's code does different things, and gives a claim for each.

Code that never looks at a dtype, or at whether gradients are recorded, is traced in one form for
all. Nothing shows whether it looks at the type of a scalar, so those forms are always traced.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from symcheck.language import walk
from symcheck.language.core import Claim, Expr, Form, Place, Traced, Var
from symcheck.language.formats import FORMATS
from symcheck.tensor.outcomes import (
    Raises,
    Returns,
    Tree,
    Uncovered,
    essence,
    leaves,
    without_values,
)

from ..declarations.preparation import prepared
from ..errors import Unsettled
from .model import Exploration, refusal
from .ranges import needs_value, with_ranges
from .reach import with_least_sizes
from .resolution import explorations

MOST_FORMS = 512
MOST_SCALARS = 5  # of one claim, whose forms are tried in every combination


class Variant(NamedTuple):
    claim: Any  # or an expression
    form: str  # in words
    is_notable: bool  # whether a verdict should name it, as the first plain float type need not


class Forms(NamedTuple):
    variants: list[Variant]  # a claim holds if each of these does
    dtypes: list[str]  # in which its code runs
    left_out: list[str]  # each with the error that the code raises there
    explorations: list[Exploration]

    @property
    def assumed(self) -> list[str]:
        """As in "`mask` as constructed", of attributes that the class's other methods may set."""
        found = {pair for each in self.explorations for pair in each.notes.state.assumed.items()}
        return [f"`{name}` {how}" for name, how in sorted(found)]


def forms_of(claim: Claim | Expr, dtypes: Sequence[str]) -> Forms:
    claim = with_ranges(with_least_sizes(claim)) if isinstance(claim, Claim) else claim
    return _Survey(claim, [dtype for dtype in reversed(FORMATS) if dtype in dtypes]).forms()


@dataclass(eq=False)
class _Survey:
    """Its forms are of the whole claim: their sets hold the names that `variables` gives."""

    claim: Claim | Expr
    dtypes: list[str]

    def __post_init__(self) -> None:
        self.calls = walk.traced(self.claim)
        self.takes_gradient = any(call.wrappers.takes_gradient for call in self.calls)
        self.variables = _variables(self.calls)
        self.scalars, self.tensors = (
            sorted(
                {self.variables[call.place][name] for call in self.calls for name in names(call)}
            )
            for names in (_free_scalars, _real_tensors)
        )
        self.seen: dict[Form, list[Exploration]] = {}  # one for each call
        self.in_form = cache(lambda call, form: replace(call, form=form))

    def forms(self) -> Forms:
        self._visit([Form(self.dtypes[0], plain=each) for each in _few_subsets(self.scalars)])
        self._visit([Form(self.dtypes[0], plain=each) for each in self._telling_subsets()])
        running = [form for form, found in self.seen.items() if not any(map(_is_left_out, found))]
        distinct: dict[object, Form] = {}
        for form in sorted(running, key=self._has_type_errors) or list(self.seen)[:1]:
            distinct.setdefault(self._essence(form), form)
        telling = frozenset[str]().union(*(form.plain for form in distinct.values()))
        variants = [
            Variant(self._claim_in(form), words, bool(k) or words != form.dtype)
            for k, form in enumerate(distinct.values())
            for words in [_in_words(form, telling)]
        ]
        refused = self._refused(running) if running else {}
        dtypes = [dtype for dtype in self.dtypes if dtype not in refused]
        left_out = [f"{form}, in which {reason}" for form, reason in refused.items()]
        found = dict.fromkeys(each for found in self.seen.values() for each in found)
        return Forms(variants, dtypes, left_out, list(found))

    # Which forms to trace.

    def _visit(self, pending: list[Form]) -> None:
        for form in pending:
            if form not in self.seen:
                if len(self.seen) == MOST_FORMS:
                    raise Unsettled(_TOO_MANY)
                calls = [self.in_form(call, self._form_of(call, form)) for call in self.calls]
                self.seen[form] = explorations(calls)
                pending += self._neighbours(form)

    def _neighbours(self, form: Form) -> Iterator[Form]:
        """The forms that the code might tell from this one."""
        for call, found in zip(self.calls, self.seen[form], strict=True):
            is_refused, notes = bool(_type_errors(found.tree)), found.notes
            if is_refused or notes.tells_dtype:
                yield from (form._replace(dtype=dtype) for dtype in self.dtypes)
            if notes.tells_recording or any("grad" in each for each in _type_errors(found.tree)):
                yield form._replace(recording=frozenset(self.tensors))
            if notes.tells_grad_mode and not self.takes_gradient:
                yield form._replace(no_grad=True)
            if _may_tell_ints(call, self._form_of(call, form), found):
                yield form._replace(integers=True)
            for name in sorted(notes.asked_about.intersection(_real_tensors(call))):
                yield form._replace(recording=form.recording ^ {self.variables[call.place][name]})

    def _telling_subsets(self) -> list[frozenset[str]]:
        """If the code cannot ask for a scalar's type, only an operation can show it. Changing one
        scalar at a time brings each pair of types to each operation, so among many scalars only
        those that make a difference there are tried in all combinations."""

        def outcome(plain: frozenset[str]) -> object:
            return self._essence(Form(self.dtypes[0], plain=plain))

        ends = frozenset[str](), frozenset(self.scalars)
        may_ask = any(each.notes.asks_types for found in self.seen.values() for each in found)
        telling = self.scalars
        if len(telling) > MOST_SCALARS and not may_ask:
            telling = [x for x in telling if any(outcome(e) != outcome(e ^ {x}) for e in ends)]
        if 2 ** len(telling) > MOST_FORMS:
            raise Unsettled(_TOO_MANY)
        return [end ^ subset for end in ends for subset in _subsets(telling)]

    def _form_of(self, call: Traced, form: Form) -> Form:
        """The claim's form, in the names of one declaration."""
        names = self.variables[call.place]
        recording, plain = (
            frozenset(leaf for leaf, variable in names.items() if variable in chosen)
            for chosen in (form.recording, form.plain)
        )
        return form._replace(recording=recording, plain=plain)

    # What they come to.

    def _essence(self, form: Form) -> object:
        pairs = zip(self.calls, self.seen[form], strict=True)
        trees = (f.tree if needs_value(call) else without_values(f.tree) for call, f in pairs)
        return tuple(map(essence, trees))

    def _has_type_errors(self, form: Form) -> bool:
        return any(_type_errors(found.tree) for found in self.seen[form])

    def _claim_in(self, form: Form) -> Claim | Expr:
        chosen = {
            call.place: self._form_of(call, form)._replace(instead=self._instead(call, form))
            for call in self.calls
        }

        def change(node: walk.Node) -> walk.Node:
            is_changed = isinstance(node, Traced) and node.form != chosen[node.place]
            return replace(node, form=chosen[node.place]) if is_changed else node

        return walk.transform(self.claim, change)

    def _instead(self, call: Traced, form: Form) -> tuple[Form, ...]:
        """The forms to fall back on, where a declaration raises over a type in this one."""

        def trees(form: Form) -> list[Tree]:
            pairs = zip(self.calls, self.seen[form], strict=True)
            return [found.tree for other, found in pairs if other.place == call.place]

        others = [other for other in self.seen if other != form]
        if any(map(_type_errors, trees(form))):
            clean = [other for other in others if not any(map(_type_errors, trees(other)))]
            others = clean[:1] or others
        elif any(isinstance(end, Uncovered) for tree in trees(form) for end in leaves(tree)):
            plains = (form.plain, frozenset[str](), frozenset(self.scalars))  # any of them may run
            others = [Form(dtype, plain=plain) for plain in plains for dtype in self.dtypes]
        elif any(isinstance(end, Raises) for tree in trees(form) for end in leaves(tree)):
            others = list(self.seen)[:1]
        else:
            return ()
        own = self._form_of(call, form)
        fallbacks = dict.fromkeys(self._form_of(call, other) for other in others)
        return tuple(other for other in fallbacks if other != own)

    def _refused(self, running: list[Form]) -> dict[str, str]:
        """Each form that is left out, in the fewest words, with the reason."""
        refused: dict[str, str] = {}
        blind = [form for form in running if not any(e.notes.tells_dtype for e in self.seen[form])]
        for dtype in self.dtypes:
            if all(form.dtype != dtype for form in running):
                traced = (form for form in self.seen if form.dtype == dtype)
                error = self._probed(blind[0], dtype) if blind else self._error(next(traced, None))
                refused |= {dtype: error} if error else {}
        for form in self.seen:
            error = self._error(form)
            if error and form.dtype not in refused and error not in refused.values():
                refused[_in_words(form)] = error
        return refused

    def _error(self, form: Form | None) -> str:
        found = self.seen[form] if form else []
        return next((error for each in found for error in _type_errors(each.tree)), "")

    def _probed(self, form: Form, dtype: str) -> str:
        """The error, if any, of one real run in a float type that was not traced."""
        for call, found in zip(self.calls, self.seen[form], strict=True):
            other = self.in_form(call, self._form_of(call, form._replace(dtype=dtype)))
            if error := refusal(*prepared(other), found.tree):
                return error
        return ""


_TOO_MANY = (
    "the code can be called in too many forms; declare each scalar as `float` or as a `Tensor` "
    "with no axes"
)


def _variables(calls: Sequence[Traced]) -> dict[Place, dict[str, str]]:
    """For each declaration, what each leaf stands for. Two that are always given one variable of
    the claim have one form, so `f(x) == g(x)` never records gradients on one side alone."""
    given: dict[Place, dict[str, set[str]]] = {}
    for call in calls:
        leaves = given.setdefault(call.place, {})
        for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True):
            own = f"{param.name} of {call.name}"
            leaves.setdefault(param.name, set()).add(arg.name if isinstance(arg, Var) else own)
    names = {call.place: call.name for call in calls}
    return {
        place: {
            leaf: min(passed) if len(passed) == 1 else f"{leaf} of {names[place]}"
            for leaf, passed in leaves.items()
        }
        for place, leaves in given.items()
    }


def _free_scalars(call: Traced) -> list[str]:
    return [leaf.name for leaf in prepared(call)[0].leaves if not leaf.pin]


def _may_tell_ints(call: Traced, form: Form, found: Exploration) -> bool:
    """The graph does not show where a literal has gone, so that is always tried."""
    free = (leaf for leaf in prepared(replace(call, form=form))[0].leaves if not leaf.pin)
    reals = [leaf for leaf in free if leaf.kind == "Real" and leaf.name in form.plain]
    return any(
        found.notes.tells_ints if leaf.literal is None else leaf.literal % 1 == 0 for leaf in reals
    )


def _real_tensors(call: Traced) -> list[str]:
    real = (leaf for leaf in prepared(call)[0].leaves if leaf.kind == "Real")
    return [leaf.name for leaf in real if leaf.pin != "number" and not leaf.attribute]


def _subsets(names: Sequence[str]) -> list[frozenset[str]]:
    return [frozenset(each) for size in range(len(names) + 1) for each in combinations(names, size)]


def _few_subsets(names: Sequence[str]) -> list[frozenset[str]]:
    """None, all, each alone, and all but each."""
    ends = frozenset[str](), frozenset(names)
    return [*ends, *(end ^ {name} for end in ends for name in names)]


def _type_errors(tree: Tree) -> list[str]:
    return [
        end.origin.reason for end in leaves(tree) if isinstance(end, Raises) and end.is_over_type
    ]


def _is_left_out(found: Exploration) -> bool:
    runs = any(isinstance(end, Returns | Uncovered) for end in leaves(found.tree))
    return not runs and bool(_type_errors(found.tree))


def _in_words(form: Form, telling: frozenset[str] = frozenset()) -> str:
    """`telling` are the scalars that give another result as Python numbers."""
    plain = [f"{name} as a Python number" for name in sorted(form.plain)]
    plain = plain or [f"{name} as a tensor" for name in sorted(telling - form.recording)]
    recording = [f"{name} recording gradients" for name in sorted(form.recording - form.plain)]
    details = " and ".join(plain + recording)
    details += " (an int where it is whole)" * form.integers
    words = f"{form.dtype} with {details}" if details else form.dtype
    return words + " under `torch.no_grad()`" * form.no_grad
