"""A counterexample on the real code: confirmed, as code to paste, and as a regression test."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch

from symcheck import exact
from symcheck.exact.codec import MAX_LISTED, blocks_json
from symcheck.language import core, walk
from symcheck.language.core import Claim
from symcheck.results import Counterexample, Example

from ..comparing import large
from ..hiding import building_sizes
from ..standalone import calling, failures, group, isolation, parts, runtime
from ..standalone.parts import Misfit, install, part_at
from ..target import describe, place_of_error
from .pasting import MOST_PATCHES, assignments, call_text, number_code, patch_lines, patched_code
from .witness import Replay, StateKey, Witness, instance_for, replay_of

_ANY_STATE = "the claim covers every value of {}; to limit that, use `state()` and `assume`"
_MOST_NAMED = 3
_MOST_SHOWN = 64  # entries of a tensor in an explanation

_TEST = '''\
"""A counterexample that symcheck found. The test fails while the claim fails on it.

The test, with its input, is at the end. The rest lets it run with torch alone.
"""

import sys
from dataclasses import replace
from pathlib import Path
{runtime}

__tracebackhide__ = True  # pytest then shows the test and your code, and no helper

# Where the code is, from this file.
FOLDERS = {folders!r}
{surroundings}

# The claim, and the definitions that it uses.


{functions}


def test_{name}():
    __tracebackhide__ = False
    sys.path[:0] = [*(str(Path(__file__).parent / folder) for folder in FOLDERS), ""]
    globals().update({targets})
    MARGIN[:] = MARGINS[{dtype!r}]
    torch.manual_seed(SEEDS.get("draw", 0))
    try:
        {call}
    except Unmet:
        pass
'''


def fails(claim: Claim, example: Example) -> bool:
    replay = replay_of(claim)
    return replay is not None and replay.witness(example) is not None


def complete(claim: Claim, found: Counterexample) -> None:
    """Puts a `state_dict` and a seed in place of the unknowns, and adds the lines and the test."""
    replay = replay_of(claim)
    witness = replay and replay.witness(found)
    assert replay and witness
    found.values = {param.name: found.values[param.name] for param in claim.params}
    found.inputs, found.seed = assignments(claim, found), witness.seed
    with replay.active():
        states = {
            key: _whole(replay, key, witness) for key in witness.states if witness.states[key]
        }
    for key, (state_dict, attributes, _) in states.items():
        label = _label(replay, key, states)
        prefix = f"{label}_" * (len(states) > 1)
        for name, entries in (("state_dict", state_dict), ("attributes", attributes)):
            found.inputs += [f"{prefix}{name} = {_source(entries, False)}"] * bool(entries)
            for path, value in entries.items():
                if blocks := _in_few_blocks(value):
                    place = f"{prefix}{name}[{path!r}]"
                    found.inputs += patch_lines(place, blocks.shape, blocks.patches()[1])
        found.state_dicts[label] = {k: _json(v) for k, v in (state_dict | attributes).items()}
    found.inputs += _seed_lines(replay, witness)
    if witness.seeds or any(each.unknown.role == "kept" for each in replay.inputs):
        _explain(claim, found, witness)
    if others := sorted({f"`{name}`" for *_, names in states.values() for name in names}):
        found.explanation.append(_ANY_STATE.format(", ".join(others[:_MOST_NAMED])))
    found.test = pytest_file(claim, found, witness)


def _call_of(replay: Replay, holder: str) -> core.Traced:
    return next(call for call in walk.traced(replay.claim) if replay.holder(call) == holder)


def _label(replay: Replay, key: StateKey, keys: Any) -> str:
    """The declaration's name, with its sizes if it is built at several."""
    call = _call_of(replay, key[0])
    sizes = [f"{name}{size}" for name, size in zip(building_sizes(call), key[1:], strict=True)]
    return "_".join([call.name, *sizes * (sum(other[0] == key[0] for other in keys) > 1)])


def _whole(
    replay: Replay, key: StateKey, witness: Witness
) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """All that `load_state_dict` wants, the attributes that it does not set, and which of the
    unknowns are no weights, so that the methods may never reach their values."""
    instance = instance_for(_call_of(replay, key[0]), key[1:], witness.seeds.get(key[0], 0))
    for path, value in witness.states[key].items():
        install(instance, path, value)
    state_dict = instance.state_dict() if isinstance(instance, torch.nn.Module) else {}
    state_dict = {k: v for k, v in state_dict.items() if isinstance(v, torch.Tensor)}
    given = witness.states[key]
    others = [k for k in given if not isinstance(part_at(instance, k), torch.nn.Parameter)]
    return state_dict, {k: v for k, v in given.items() if k not in state_dict}, others


def _in_few_blocks(value: Any) -> exact.Blocks | None:
    return large.few_blocks(value, MOST_PATCHES) if isinstance(value, torch.Tensor) else None


def _source(value: Any, with_patches: bool = True) -> str:
    if isinstance(value, dict):
        items = (f"{key!r}: {_source(item, with_patches)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if blocks := _in_few_blocks(value):
        fill, patches = blocks.patches()
        filled = f"torch.full({blocks.shape}, {number_code(fill)}, dtype={value.dtype})"
        return patched_code(filled, patches * with_patches)
    if not isinstance(value, torch.Tensor):
        return repr(value)
    entries = value.flatten()
    if len(entries) != 1 and bool((entries == entries[:1]).all()):
        fill = entries[0].item() if len(entries) else 0
        return f"torch.full({tuple(value.shape)}, {number_code(fill)}, dtype={value.dtype})"
    return f"torch.tensor({number_code(value.tolist())}, dtype={value.dtype})"


def _json(value: Any) -> Any:
    if (blocks := _in_few_blocks(value)) and value.numel() > MAX_LISTED:
        return blocks_json(blocks, lambda entry: entry)
    return value.tolist() if isinstance(value, torch.Tensor) else value


def _seed_lines(replay: Replay, witness: Witness) -> Iterator[str]:
    for stream, seed in reversed(witness.seeds.items()):
        if stream == "draw":
            yield f"torch.manual_seed({seed})"
        elif stream == "seeded":
            yield f"torch.manual_seed({seed})  # before each seeded call"
        elif stream:
            yield f"torch.manual_seed({seed})  # before {_call_of(replay, stream).name} is built"


def _explain(claim: Claim, found: Counterexample, witness: Witness) -> None:
    """By the real run, whose draws are not those that the exact one had."""
    error = witness.error
    assert error is not None
    asserts = (node for node in walk.nodes(claim) if isinstance(node, core.Assert))
    failed = next((node for node in asserts if error.args == (node.place.text,)), None)
    seeds = f"seed {witness.seed}" if len(witness.seeds) == 1 else "these seeds"
    at = "on the real code" + f", with {seeds}" * bool(witness.seeds)
    if failed is None:
        is_ours = isinstance(error, AssertionError | Misfit) and error.args
        what = str(error) if is_ours else f"the code raises {describe(error)}"
        found.failure, found.explanation = "undefined", [f"{at}, {' '.join(what.split())}"]
        if place := place_of_error(error):
            found.explanation.append(f"  {place.file}:{place.line}: {place.text}")
        return
    found.failure, found.line, found.column = "assertion", failed.place.line, failed.place.column
    found.explanation = [
        f"{' '.join(failed.place.text.split()).removeprefix('assert ')} fails {at}"
    ]
    for role, side in sorted(witness.sides.items()):
        if isinstance(side, exact.Tensor) and math.prod(side.shape) > _MOST_SHOWN:
            continue
        value = runtime.tensor_of(large.as_grids(side) if isinstance(side, exact.Tensor) else side)
        if not isinstance(value, torch.Tensor) or value.numel() <= _MOST_SHOWN:
            found.explanation.append(f"  the {role} side is {_json(value)}")


def _copy_of(module: ModuleType) -> str:
    """Without its first line, a docstring, and its imports of the others that are copied."""
    text = inspect.getsource(module).rstrip().partition("\n")[2]
    return re.sub(r"(?m)^from \.\w* import (\([^)]*\)|.*)\n", "", text)


def pytest_file(claim: Claim, example: Example, witness: Witness | None = None) -> str:
    """Its `FOLDERS` are absolute, for whoever saves it to make relative."""
    replay, witness = replay_of(claim), witness or Witness()
    assert replay
    targets = replay.writer.targets
    has_ranks = any(call.wrappers.ranks for call in walk.traced(claim))
    copied = map(_copy_of, (isolation, group) * has_ranks + (parts, failures, calling, runtime))
    folders = (folder for each in targets.values() for folder in each.workspace.folders_in_use())
    states = {key: state_dict for key, state_dict in witness.states.items() if state_dict}
    surroundings = {"STATES": states, "SEEDS": witness.seeds}
    return _TEST.format(
        runtime="\n\n".join(copied) + "\n",
        functions="\n\n\n".join(replay.writer.functions),
        name=claim.name,
        dtype=replay.dtype,
        folders=list(dict.fromkeys(folders)),
        surroundings="".join(f"{k} = {_source(v)}\n" for k, v in surroundings.items() if v),
        targets=", ".join(f"{name}=find({target.holder!r})" for name, target in targets.items()),
        call=call_text(replay.name, claim, example, separator="\n            "),
    )
