"""`symcheck diff`."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symcheck.results import Result
from symcheck.runner import Listener, Outline, Run, Session, WrongCall
from symcheck.runner.session import SILENT

from .asking.importing import obstacles, require_torch
from .asking.rounds import Home, Line, Rounds, Work, one, together
from .checks.comparing import CHECKS, Comparer
from .checks.outcomes import NOT_CALLED, Place, outline
from .infer.known import Known
from .infer.surveying import Survey, survey_pair
from .known import declared
from .search import candidates, changes, modules
from .search.candidates import Candidate
from .search.modules import Module, Selection
from .search.revision import Revision


class Pair(NamedTuple):
    old: Candidate
    new: Candidate
    is_named: bool  # by the user, so that it is imported whatever it does


class Compared(NamedTuple):
    results: list[Result]
    outline: Outline | None  # None if it could not be called


def diff(
    session: Session, targets: Sequence[str], since: str | None, listener: Listener = SILENT
) -> Run:
    if since is not None:
        return _since(session, since, targets, listener)
    if len(targets) != 2:
        raise WrongCall("give OLD and NEW, or --since REVISION.")
    return _between(session, targets[0], targets[1], listener)


def _between(session: Session, old: str, new: str, listener: Listener) -> Run:
    began = time.monotonic()
    before, after = (modules.select(target, session.folder) for target in (old, new))
    notes: list[str] = []
    if len(before) == len(after) == 1:
        sides = [(before[0], after[0])]
    else:  # two folders: files are matched by their paths in them
        earlier = dict(zip(_paths(before), before))
        sides = [(earlier[p], each) for p, each in zip(_paths(after), after) if p in earlier]
    pairs = [pair for side in sides for pair in _pairs(*side, notes)]
    if not pairs:
        raise WrongCall(f"{old} and {new} have no function or module of the same name.")
    return _run(session, pairs, listener, notes, began)


def _since(session: Session, revision: str, targets: Sequence[str], listener: Listener) -> Run:
    began = time.monotonic()
    session.catalog.use_cache = False  # the old code lies in a new place each time
    with tempfile.TemporaryDirectory(prefix="symcheck-") as scratch:
        earlier = Revision.read(revision, session.folder, Path(scratch).resolve())
        notes: list[str] = []
        pairs = []
        for target in targets or ["."]:
            for now in modules.select(target, session.folder):
                if before := earlier.earlier(now.module):
                    pairs += _pairs(replace(now, module=before), now, notes)
        pairs = list(dict.fromkeys(pairs))
        changed = [
            p for p in pairs if not changes.is_unchanged(p.old.module, p.new.module, p.new.name)
        ]
        if unchanged := len(pairs) - len(changed):
            notes.append(f"{unchanged} unchanged since {revision}, with all that they use.")
        run = _run(session, changed, listener, notes, began)
        for result in run.results:
            result.reason = result.reason.replace(f"{earlier.copy}/", f"{revision}:")
    run.is_checked |= not run.results  # a change that touches no tensor code passes
    return run


def _paths(selections: Sequence[Selection]) -> list[tuple[str, ...]]:
    return [each.module.file.parts[-each.depth :] for each in selections]


def _pairs(old: Selection, new: Selection, notes: list[str]) -> list[Pair]:
    is_named = old.is_named and new.is_named
    only = [old.only or new.only, new.only or old.only]
    before, after = (candidates.callables(replace(s, only=o)) for s, o in zip((old, new), only))
    if any(only):
        return [Pair(before[0], after[0], is_named)]
    if new.module.error:
        return [Pair(each, replace(each, module=new.module), is_named) for each in before]
    if old.module.error:
        return [Pair(replace(each, module=old.module), each, is_named) for each in after]
    earlier, later = ({each.name: each for each in side} for side in (before, after))
    # A name that is now imported or assigned is still there, and may have changed.
    for name in earlier.keys() - later.keys() & candidates.bound_names(new.module):
        later[name] = replace(earlier[name], module=new.module, line=1)
    for name in later.keys() - earlier.keys() & candidates.bound_names(old.module):
        earlier[name] = replace(later[name], module=old.module)
    for word, names in (("No longer", earlier.keys() - later), ("New", later.keys() - earlier)):
        if names:
            notes.append(f"{word} in {new.module.name}: {', '.join(sorted(names))}.")
    return [Pair(earlier[name], each, is_named) for name, each in later.items() if name in earlier]


def _run(
    session: Session, pairs: Sequence[Pair], listener: Listener, notes: list[str], began: float
) -> Run:
    outlines: list[Outline] = []
    run = Run("diff", [], outlines=outlines, notes=notes, is_checked=False)
    if pairs:
        require_torch()
        known = declared.in_project(session.project)
        with Rounds.open(session, listener) as rounds:
            compared = rounds.run(_lines(rounds, pairs, known))
        run.cached = rounds.cached
        for each in compared:
            run.results += each.results
            outlines += [each.outline or Outline()] * len(each.results)
            run.is_checked |= each.outline is not None
        if skipped := [pair.new.target for pair, each in zip(pairs, compared) if not each.results]:
            notes.append(f"Not compared, as no call with tensors ran: {', '.join(skipped)}.")
    run.seconds = time.monotonic() - began
    return run


def _lines(
    rounds: Rounds, pairs: Sequence[Pair], known: Mapping[str, list[Known]]
) -> Line[list[Compared]]:
    homes: dict[Module, Home] = {}
    for old, new, _ in pairs:
        home = homes[new.module] = rounds.home(new.module)
        is_apart = old.module.roots != new.module.roots
        homes[old.module] = rounds.home(old.module, home if is_apart else None)
    named = [each.module for pair in pairs for each in pair[:2] if pair.is_named]
    reasons = yield from obstacles(homes, named)
    lines = []
    for pair in pairs:
        obstacle = reasons.get(pair.new.module) or reasons.get(pair.old.module, "")
        declarations = known.get(pair.new.target) or known.get(pair.old.target, [])
        sides = homes[pair.old.module], homes[pair.new.module]
        lines.append(_compared(rounds, pair, sides, declarations, obstacle))
    return (yield from together(lines))


def _compared(
    rounds: Rounds, pair: Pair, homes: tuple[Home, Home], known: list[Known], obstacle: str
) -> Line[Compared]:
    found = Survey(reason=obstacle, is_unloadable=True)
    if not obstacle:
        folders = str(homes[0].folder), str(homes[1].folder)
        work = partial(survey_pair, folders, (pair.old.target, pair.new.target), known)
        answer = yield from one(Work(homes[::-1], work))
        found = answer if isinstance(answer, Survey) else Survey((), answer.reason, True)
    roots = [*pair.new.module.roots]
    roots += pair.old.module.roots * (homes[0].package != homes[1].package)
    place = Place(rounds.session, pair.new, roots, found.file, found.line)
    if not found.usages:
        is_told = pair.new.is_sure or pair.new.is_likely or found.is_changed
        is_told |= found.is_unloadable and (pair.is_named or not obstacle)
        reason = NOT_CALLED + found.reason
        return Compared([place.result(c, "unknown", None, reason) for c in CHECKS * is_told], None)
    old, new = found.usages
    results = yield from Comparer(homes, place).compare(old, new, found.is_reordered)
    for result in results:
        if result.verdict == "refuted":
            rounds.listener.result(result, cached=False)
    return Compared(results, outline(found.usages[1]))
