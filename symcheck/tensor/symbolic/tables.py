"""A reduction, and how to look into one.

It is a closed `table`, whose arguments are its body, its guard, its parameters and the indices
that it reduces, and a `lookup` reads it. So no term has a binder with free variables.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .terms import SymTerm, atoms, extent_of, free_in, index, subterms


class Fold(NamedTuple):
    op: str
    variables: tuple[SymTerm, ...]
    body: SymTerm
    guard: SymTerm

    def fresh(self, *extents: SymTerm) -> list[SymTerm]:
        return fresh_indices((self.body, self.guard, *self.variables), extents)


def fresh_indices(avoiding: Sequence[SymTerm], extents: Sequence[SymTerm]) -> list[SymTerm]:
    start = 1 + max((variable.data for variable in free_in(avoiding)), default=-1)
    return [index(start + offset, extent) for offset, extent in enumerate(extents)]


def opened(table: SymTerm) -> tuple[tuple[SymTerm, ...], Fold]:
    """The parameters of a table, and its fold."""
    op, count = table.data
    body, guard, *variables = table.args
    return tuple(variables[:count]), Fold(op, tuple(variables[count:]), body, guard)


def is_affine(term: SymTerm) -> bool:
    """Such a term is defined everywhere, so it may leave the guards around it."""
    return all(atom.op == "index" or atom.fixed for atom in atoms(term))


@lru_cache(maxsize=1 << 14)
def _uses(terms: tuple[SymTerm, ...], variable: SymTerm) -> list[tuple[SymTerm, SymTerm]]:
    """The subterms that work on an integer made from a variable, with the variable's name there."""
    found = []
    for term in subterms(*terms):
        if variable in term.free and term.args[-1].sort == "int":
            found.append((term, variable))
        if term.op == "lookup" and variable in term.args:
            params, inner = opened(term.args[0])
            param = params[term.args.index(variable) - 1]
            if extent_of(param) is extent_of(variable):
                found += _uses((inner.body, inner.guard), param)
    return list(dict.fromkeys(found))


def uses_in(whole: Fold, *ops: str) -> Iterator[tuple[SymTerm, SymTerm, SymTerm]]:
    for variable in whole.variables:
        for term, name in _uses((whole.body, whole.guard), variable):
            if term.op in ops:
                yield variable, term, name
