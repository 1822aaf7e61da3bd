"""Where Python and PyTorch give a value, a spec gives the same one, or no verdict, or an error.

The referee is Python itself, on the unchanged text."""

import __future__

import builtins
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from types import ModuleType

import pytest

from symcheck import exact
from symcheck.language import Loader, Unreadable
from symcheck.terms import lower
from tests.language.reading import distrusted
from tests.soundness import hazards, program_checks, programs
from tests.soundness.program_checks import Seen
from tests.soundness.trials import usually

INPUTS = 6
TALLY = Counter()  # of programs, by how they ended
_FROM_TORCH = "arange maximum stack tensor where zeros zeros_like"
_RAISED = (ArithmeticError, AssertionError, AttributeError, IndexError, NameError, RuntimeError)
_RAISED += (TypeError, ValueError)


def _read(files):
    """The claim, or None if the reader refuses it."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, f"{name}.py").write_text(text, encoding="utf-8")
        claim = Loader().load(Path(folder, "spec.py")).claims[-1]
    return None if isinstance(claim, Unreadable) else claim


def _imported(files, name, torch):
    if name == "symcheck":
        module = ModuleType(name)
        vars(module).update({name: getattr(torch, name) for name in _FROM_TORCH.split()})
        vars(module).update(theorem=lambda claim: claim, sizes=str.split, Real=float)
        return module
    if name not in files:
        return sys.modules[name]
    module = ModuleType(__name__)  # dataclasses look their module up
    importer = {"__import__": lambda other, *_, **__: _imported(files, other, torch)}
    module.__builtins__ = vars(builtins) | importer
    exec(compile(files[name], name, "exec", __future__.annotations.compiler_flag), vars(module))
    return module


def _given(name, value, torch):
    if isinstance(value, exact.Tensor):
        kind = {"keep": torch.bool, "drop": torch.bool, "k": torch.long}.get(name, torch.float)
        return torch.tensor([*map(float, value.entries)]).to(kind).reshape(value.shape)
    return float(value) if name == "r" else list(value) if isinstance(value, list) else value


def _in_python(files, claim, inputs, torch):
    """What `seen` is given, or None if Python raises."""
    shown = []
    given = {p.name: _given(p.name, inputs[p.name], torch) for p in claim.params[:-1]}
    try:
        with warnings.catch_warnings(action="ignore"):
            module = _imported(files, "spec", torch)
            vars(module).update({size: inputs[size] for size in claim.sizes})
            module.subject(**given, seen=lambda numbers: shown.extend(numbers) or True)
    except _RAISED:
        return None
    return shown


def _number(value):
    return float(exact.decimal_text(value) if isinstance(value, exact.Symbolic) else value)


def _against_python(rng, theme):
    torch = pytest.importorskip("torch")
    files = hazards.files(rng, theme)
    claim = _read(files)
    if claim is None:
        TALLY["refused"] += 1
        return
    program, ending = exact.Program(distrusted(claim)), "raised or undecided"
    for inputs in programs.inputs(program, rng, INPUTS):
        ours, theirs = Seen(), _in_python(files, claim, inputs, torch)
        status = program.run({**inputs, "seen": ours}, exact.Tally(5_000)).status
        # float32 holds no more than this without rounding.
        if theirs is None or status == "undecided" or max(map(abs, [0, *theirs])) > 2**16:
            continue
        ending, inputs["seen"] = "compared", None
        story = "\n".join([*files.values(), f"{inputs}", f"{status} {ours.last}, against {theirs}"])
        assert status == "holds", story
        assert [*map(_number, ours.last)] == pytest.approx(theirs, rel=1e-4, abs=1e-4), story
    TALLY[ending] += 1


def _check(theme, trials):
    def check(rng):
        _against_python(rng, theme)

    check.__name__ = theme
    return usually(trials)(check)


masks = _check("masks", 300)
integers = _check("integers", 150)
undefined = _check("undefined", 30)
empty = _check("empty", 150)
aliasing = _check("aliasing", 400)
imports = _check("imports", 60)
extremes = _check("extremes", 200)
indices = _check("indices", 150)
loops = _check("loops", 300)
mixed = _check("mixed", 300)
CHECKS = (masks, integers, undefined, empty, aliasing, imports, extremes, indices, loops, mixed)


@usually(300)
def loops_against_the_evaluator(rng):
    """The recurrences and closed forms that a loop is lowered to."""
    files = hazards.files(rng, rng.choice(["loops"] * 8 + ["indices", "undefined"]))
    claim = _read(files)
    if claim is None:
        raise exact.Undecided("the reader refuses it")
    lowered = lower(claim)

    def other(inputs):
        return program_checks.ending(lowered, program_checks.world_of(claim, lowered, inputs, rng))

    program_checks.compare(rng, files["spec"], claim, other)
