"""`scan -- COMMAND`: runs the command, and learns signatures from the calls that it makes."""

from __future__ import annotations

import json
import math
import os
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from symcheck.runner import WrongCall

from ..infer.hints import Input
from ..infer.known import INTEGERS, Known
from ..search.candidates import Candidate
from ..usage.signature import Key
from . import recorder

Call = dict[str, Any]
Seen = list[dict[str, Any]]  # one tensor, as it was in each call
SOURCE = "as recorded"
MOST_WAYS = 3  # of calling one function; the commonest are checked
SIZE_NAMES = ("b", "n", "m", "d", "e", "f", "g", "h", "i", "j")
LONGEST_TRIED = 64  # a longer axis is not tried at its recorded length
STANDARD_ERROR = 2


def record(
    command: Sequence[str], found: Sequence[Candidate], folder: Path, notes: list[str]
) -> dict[str, list[Known]]:
    """By target. The command's output goes to standard error."""
    with tempfile.TemporaryDirectory(prefix="symcheck-") as scratch:
        watched = [(os.path.realpath(each.module.file), each.name, each.target) for each in found]
        Path(scratch, "watched.json").write_text(json.dumps(watched), encoding="utf-8")
        shutil.copy(recorder.__file__, Path(scratch, "sitecustomize.py"))
        path = os.pathsep.join(filter(None, [scratch, os.environ.get("PYTHONPATH")]))
        try:
            ran = subprocess.run(
                command, cwd=folder, env=os.environ | {"PYTHONPATH": path}, stdout=STANDARD_ERROR
            )
        except OSError as error:
            raise WrongCall(f"cannot run {command[0]}: {error.strerror}.") from None
        logs = (file.read_text(encoding="utf-8") for file in sorted(Path(scratch).glob("*.jsonl")))
        # A process that was killed may have left half a line.
        calls = [json.loads(line) for log in logs for line in log.split("\n")[:-1]]
    if ran.returncode:
        notes.append(f"`{shlex.join(command)}` ended with status {ran.returncode}.")
    ways: dict[str, dict[str, list[Call]]] = defaultdict(lambda: defaultdict(list))
    for call in calls:
        ways[call["target"]][_way(call)].append(call)
    if not ways:
        notes.append(
            f"`{shlex.join(command)}` called none of these, so each signature is inferred."
        )
    return {
        target: [
            _known(calls) for calls in sorted(each.values(), key=len, reverse=True)[:MOST_WAYS]
        ]
        for target, each in ways.items()
    }


def _tensors(call: Call) -> Iterator[tuple[str, tuple[Key | None, ...], Seen]]:
    """Each argument's name and keys, with its tensors. Those of a list are taken together."""
    for name, value in call["arguments"].items():
        if "tensor" in value:
            yield name, (None,), [value["tensor"]]
        elif "list" in value and all("tensor" in item for item in value["list"]):
            yield name, tuple(range(len(value["list"]))), [i["tensor"] for i in value["list"]]
        for key, item in value.get("dict", {}).items():
            if "tensor" in item and key.isidentifier():
                yield name, (key,), [item["tensor"]]


def _options(call: Call) -> dict[str, object]:
    options: dict[str, object] = {}
    for name, value in (call["built"] | call["arguments"]).items():
        items = value.get("list", [value])
        plain = [item["literal"] for item in items if "literal" in item]
        is_writable = all(not isinstance(each, float) or math.isfinite(each) for each in plain)
        if len(plain) == len(items) and is_writable:
            options[name] = tuple(plain) if "list" in value else plain[0]
    return options


def _way(call: Call) -> str:
    """Equal for calls that one signature describes."""
    forms = [
        (name, keys, len(seen[0]["shape"]), seen[0]["kind"]) for name, keys, seen in _tensors(call)
    ]
    return repr((forms, _options(call)))


def _known(calls: Sequence[Call]) -> Known:
    known = Known(SOURCE, [], _options(calls[0]))
    names: dict[tuple[tuple[int, ...], int], str] = {}
    for each in zip(*map(_tensors, calls)):
        argument, keys, _ = each[0]
        made = Input(keys[0] if isinstance(keys[0], str) else argument, argument, keys)
        # Axes that were equal in every call are one size, but for two axes of one tensor.
        earlier: Counter[tuple[int, ...]] = Counter()
        axes: list[str] = []
        for lengths in zip(*(seen[0]["shape"] for *_, seen in each)):
            key = lengths, earlier[lengths]
            earlier[lengths] += 1
            if set(lengths) == {1} and axes:
                axes.append("1")
                continue
            axes.append(names.setdefault(key, _size_name(len(names))))
            known.sizes[axes[-1]] = min(lengths[0], LONGEST_TRIED)
        made.shape = tuple(axes)
        tensors = [tensor for *_, seen in each for tensor in seen]
        _set_domain(made, tensors)
        if made.domains == INTEGERS and (low := min(tensor["low"] for tensor in tensors)) < 0:
            known.ignored = int(low)
        if made.domains == INTEGERS:
            made.greatest = int(max(tensor["high"] for tensor in tensors))
        known.inputs.append(made)
    for name, value in known.options.items():  # as in `num_classes=10`, with an axis of 10
        tied = [size for (lengths, _), size in names.items() if set(lengths) == {value}]
        if type(value) is int and tied:
            known.lengths[name] = tied[-1]
    return known


def _size_name(position: int) -> str:
    return SIZE_NAMES[position] if position < len(SIZE_NAMES) else f"s{position}"


def _set_domain(made: Input, seen: Seen) -> None:
    """The narrowest that holds every value, and has the ends that its kind has."""
    low, high = min(each["low"] for each in seen), max(each["high"] for each in seen)
    is_binary = all(each["is_binary"] for each in seen)
    sums, norms = ([a for a in (-1, 1) if all(a in s[k] for s in seen)] for k in ("sums", "norms"))
    if seen[0]["kind"] != "float":
        made.domains = ("mask",) if seen[0]["kind"] == "bool" else INTEGERS
    elif sums and low >= 0:
        made.domains, made.axis = ("one_hot" if is_binary else "simplex",), sums[0]
    elif is_binary or all(each["is_sign"] for each in seen):
        made.domains = ("binary" if is_binary else "sign",)
    elif norms:
        made.domains, made.axis = ("direction",), norms[0]
    elif low >= 0:
        made.domains = ("unit" if high <= 1 else "positive" if low > 0 else "nonnegative",)
    else:
        made.domains = ("nonpositive" if high <= 0 else "real",)
