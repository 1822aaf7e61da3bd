"""`scan --write`: saves the declarations and claims as specs, one file for each module."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from symcheck import pytorch
from symcheck.runner import Session, WrongCall, relative, write_whole
from symcheck.runner.projects.project import find_project

from .checks.examining import CHECKS, Settled
from .search.modules import Module
from .specs.claims import Claim
from .specs.text import Subject, adapters_module, spec, variable, with_free_sizes
from .usage.words import snake

DOC = "Claims about {}: each loss is defined, has gradients, and keeps its arguments."


def check_folder(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise WrongCall(f"cannot write specs into {folder}: {existing} is not a folder.")


def write(
    session: Session, folder: Path, claims: Sequence[tuple[Module, list[Settled]]]
) -> list[str]:
    """Says what it did. A claim that stayed `unknown` would fail the gate, and is left out."""
    by_module: dict[Module, list[list[Settled]]] = {}
    for module, settled in claims:
        if kept := [each for each in settled if _is_kept(each)]:
            by_module.setdefault(module, []).append(kept)
    files = {
        folder / name: text
        for module, settled in by_module.items()
        for name, text in _files(module, settled).items()
        if text
    }
    notes = list(_saved(files, session.folder))
    root = find_project(folder).root if files else None
    roots = dict.fromkeys(each for module in by_module for each in module.roots)
    installed = set(sys.path) - {str(session.folder)}
    lines = [relative(r, folder) + "\n" for r in roots if r != root and str(r) not in installed]
    notes += _saved({folder / pytorch.PATHS: "".join(lines)} if lines else {}, session.folder)
    is_gate = root is not None and any(map(folder.is_relative_to, find_project(root).specs))
    if files:
        notes.append(
            f"Next: symcheck prove {'all' if is_gate else relative(folder, session.folder)}"
        )
    return notes or ["No claim was settled, so no spec was written."]


def _saved(files: dict[Path, str], start: Path) -> Iterator[str]:
    for path, text in files.items():
        is_new = not os.path.lexists(path)
        if is_new:
            write_whole(path, text)
        yield f"{'wrote' if is_new else 'kept '} {relative(path, start)}"


def _is_kept(settled: Settled) -> bool:
    """Claims about the value and the gradients are run in float32 in any case."""
    is_implied = settled.claim.check == "floating" and settled.claim.dtype == "float32"
    return settled.is_asked and settled.result.verdict != "unknown" and not is_implied


def _files(module: Module, groups: Sequence[Sequence[Settled]]) -> dict[str, str]:
    stem = module.name.replace(".", "_")
    usages = [group[0].claim.usage for group in groups]
    variables = {variable(slot) for usage in usages for slot in usage.slots}
    variables |= {argument for usage in usages for argument in usage.arguments}
    sizes = [size for usage in usages for size in with_free_sizes(usage, variables).sizes]
    taken = variables | set(sizes)
    blocks = []
    subjects: list[Subject] = []
    for group in groups:
        # A fault may well be mended with a `raise`, which is then a precondition.
        is_faulty = any(
            e.result.verdict == "refuted" and e.claim.check != "arguments" for e in group
        )
        claims = [_for_the_gate(each, variables, is_faulty) for each in group]
        usage = claims[0].usage
        earlier = sum(snake(each.usage.name) == snake(usage.name) for each in subjects)
        wanted = snake(usage.name) + f"_{earlier + 1}" * bool(earlier)
        subject = replace(Subject.of(usage, taken, wanted), adapters=f"{stem}_calls")
        subjects.append(subject)
        taken.add(subject.name)
        blocks.append(subject.declaration())
        blocks += [claim.text(subject, is_exact=claim.check not in CHECKS[:2]) for claim in claims]
    return {
        f"{stem}_claims.py": spec(blocks, sizes, DOC.format(module.name)),
        f"{stem}_calls.py": adapters_module(subjects),
    }


def _for_the_gate(settled: Settled, variables: set[str], may_reject: bool) -> Claim:
    usage = with_free_sizes(settled.claim.usage, variables)
    return replace(settled.claim, usage=replace(usage, rejects=usage.rejects or may_reject))
