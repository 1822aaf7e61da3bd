"""A counterexample on the real code: confirmed, as code to paste, and as a regression test."""

from __future__ import annotations

import inspect
import math
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from symcheck import exact
from symcheck.language import core
from symcheck.language.core import Claim, Const
from symcheck.results import Example

from ..signature import item_type, kind_of
from ..target import workspace_of
from . import runtime
from .source import NotRunnable, Writer

_TEST = '''\
"""A counterexample that symcheck found. The test fails while the claim fails on it."""

import sys
from dataclasses import replace
from pathlib import Path
{runtime}

# Where the code is, from this file.
FOLDERS = {folders!r}


# The claim, and the definitions that it uses.


{functions}


def test_{name}():
    sys.path[:0] = [*(str(Path(__file__).parent / folder) for folder in FOLDERS), ""]
    globals().update({targets})
    try:
        {call}
    except Unmet:
        pass
'''


def fails(claim: Claim, example: Example) -> bool:
    writer = Writer(tolerant=True)
    try:
        name = writer.function(claim.name, claim.variables, claim.body)
        call = _call(name, claim, example)
    except (NotRunnable, OverflowError):
        return False
    workspaces = {name: workspace_of(each.place) for name, each in writer.targets.items()}
    targets = {
        name: workspaces[name].load(each.target, each.place)
        for name, each in writer.targets.items()
    }
    with ExitStack() as stack:
        for workspace in dict.fromkeys(workspaces.values()):
            stack.enter_context(workspace.active())
        try:
            writer.run(call, targets)
        except (runtime.Unmet, OverflowError):
            return False
        except (Exception, SystemExit):
            return True
    return False


def assignments(claim: Claim, example: Example) -> list[str]:
    types, inputs = _read(claim, example)
    lines = []
    for name, kind in types.items():
        if name not in claim.sizes:
            value = inputs[name]
            text = _torch_code(value, kind) if _is_tensor(kind) else exact.value_text(value)
            lines.append(f"{name} = {text}")
    return lines


def pytest_file(claim: Claim, example: Example) -> str:
    """Its `FOLDERS` are absolute, for whoever saves it to make relative."""
    writer = Writer(tolerant=True)
    name = writer.function(claim.name, claim.variables, claim.body)
    spaces = (workspace_of(call.place) for call in writer.targets.values())
    targets = (f"{variable}=find({call.target!r})" for variable, call in writer.targets.items())
    return _TEST.format(
        runtime=inspect.getsource(runtime).partition("\n")[2].rstrip() + "\n",
        functions="\n\n\n".join(writer.functions),
        name=claim.name,
        folders=list(
            dict.fromkeys(folder for space in spaces for folder in space.folders_in_use())
        ),
        targets=", ".join(targets),
        call=_call(name, claim, example, separator="\n            "),
    )


def _read(claim: Claim, example: Example) -> tuple[dict[str, core.Type], exact.Inputs]:
    header = replace(claim, body=core.Block((), Const(True)))
    program = exact.Program(header)
    return program.types(example.sizes), program.read(example)


def _call(function: str, claim: Claim, example: Example, separator: str = " ") -> str:
    types, inputs = _read(claim, example)
    size = core.ScalarType("Nat")
    args = (_code(inputs[name], types.get(name, size)) for name in claim.variables)
    return f"{function}({''.join(f'{separator}{arg},' for arg in args)}{separator[:-4]})"


def _is_tensor(kind: core.Type) -> bool:
    """Whether the values of a type can be given to traced code."""
    item = kind.item if isinstance(kind, core.TensorType) else kind
    return isinstance(item, core.ScalarType | core.FinType)


def _code(value: exact.Value, kind: core.Type) -> str:
    """A Python expression for the value, as `runtime` holds it."""
    match kind:
        case core.TensorType(item=core.AbstractType()):
            entries = [entry.index for entry in value.entries]
            return f"plain(torch.tensor({entries}).reshape({value.shape}))"
        case core.TensorType():
            return f"plain({_torch_code(value, kind)})"
        case core.ListType(item=item):
            return "[" + ", ".join(_code(each, item) for each in value) + "]"
        case core.TupleType(items=items):
            return "(" + "".join(f"{each}, " for each in map(_code, value, items)) + ")"
        case core.FunctionType(params=params, result=result):
            case = core.ListType(core.TupleType((core.TupleType(params), result)))
            cases = _code(zip(value.arguments, value.results, strict=True), case)
            return f"table({cases}, {_code(value.default, result)})"
        case core.AbstractType():
            return str(value.index)
    return repr(_plain(value, kind_of(kind)))


def _torch_code(value: exact.Value, kind: core.Type) -> str:
    item = kind_of(item_type(kind))
    dtype = runtime.DTYPES[item]
    if isinstance(value, exact.Tensor) and not math.prod(value.shape):
        return f"torch.zeros({value.shape}, dtype={dtype})"
    return f"torch.tensor({_plain(value, item)}, dtype={dtype})"


def _plain(value: exact.Value, kind: str) -> Any:
    if isinstance(value, exact.Tensor):
        return [_plain(row, kind) for row in value.rows()]
    return float(value) if kind == "Real" else bool(value) if kind == "bool" else int(value)
