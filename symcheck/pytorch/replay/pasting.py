"""The input of a claim as Python source."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from symcheck import exact
from symcheck.exact.blocks import LARGE, Box, in_blocks
from symcheck.exact.display import box_text
from symcheck.language import core, walk
from symcheck.language.core import Claim, Const
from symcheck.results import Example

from ..declarations.preparation import prepared
from ..declarations.signature import item_type, kind_of

MOST_PATCHES = 16  # of a tensor that is written as a fill and its other blocks

Patches = Sequence[tuple[Box, Any]]


def assignments(claim: Claim, example: Example) -> list[str]:
    types, inputs = read(claim, example)
    forms = _forms(claim)
    return [
        line
        for name, kind in types.items()
        if name not in claim.sizes
        for line in (
            f"{name} = {_pasted(inputs[name], kind, name, forms)}",
            *_patching(inputs[name], kind, name),
        )
    ]


def _patching(value: exact.Value, kind: core.Type, path: str) -> Iterator[str]:
    """The lines that set what `_pasted` has left at the fill."""
    if isinstance(kind, core.ListType | core.TupleType):
        for k, item in enumerate(value):
            if isinstance(kind, core.ListType):
                yield from _patching(item, kind.item, f"{path}[{k}]")
            else:
                step = f".{kind.fields[k]}" if kind.record else f"[{k}]"
                yield from _patching(item, kind.items[k], path + step)
    elif _is_tensor(kind) and (parts := _fill_and_patches(value, kind)):
        yield from patch_lines(path, value.shape, parts[1])


def patch_lines(path: str, shape: Sequence[int], patches: Patches) -> list[str]:
    return [f"{path}{box_text(box, shape)} = {number_code(entry)}" for box, entry in patches]


def patched_code(filled: str, patches: Patches) -> str:
    """For a regression test, which has `runtime`."""
    return f"patched({filled}, {number_code(list(patches))})" if patches else filled


def number_code(value: Any) -> str:
    return repr(value).replace("inf", "torch.inf").replace("nan", "torch.nan")


def _fill_and_patches(value: exact.Value, kind: core.Type) -> tuple[Any, Patches] | None:
    if not isinstance(value, exact.Tensor) or math.prod(value.shape) <= LARGE:
        return None
    item = kind_of(item_type(kind))
    fill, patches = in_blocks(value).map(lambda entry: _plain(entry, item)).patches()
    return (fill, patches) if len(patches) <= MOST_PATCHES or type(value) is exact.Blocks else None


def _forms(claim: Claim) -> dict[str, str]:
    """For each variable that a call passes as it is: "number", or a dtype. "" gives the others'."""
    forms = {}
    for call in walk.traced(claim):
        plan = prepared(call)[0].plan
        forms[""] = plan.dtype
        for param, arg in zip(call.params, call.args[len(call.sizes) :], strict=True):
            if isinstance(arg, core.Var):
                form = "number" if param.name in plan.plain else plan.dtypes[param.name]
                forms.setdefault(arg.name, form)
    return forms


def _pasted(value: exact.Value, kind: core.Type, name: str, forms: dict[str, str]) -> str:
    if isinstance(kind, core.ListType):
        return "[" + ", ".join(_pasted(item, kind.item, "", forms) for item in value) + "]"
    if isinstance(kind, core.TupleType):
        items = [_pasted(item, each, "", forms) for item, each in zip(value, kind.items)]
        if kind.record:
            return f"{kind.record}({', '.join(map('{}={}'.format, kind.fields, items))})"
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if not _is_tensor(kind):
        return exact.value_text(value)
    form = getattr(item_type(kind), "dtype", None) or forms.get(name) or forms.get("", "")
    if form == "number":
        return repr(_plain(value, kind_of(item_type(kind))))
    return _torch_code(value, kind, form if "float" in form else "float64")


def read(claim: Claim, example: Example) -> tuple[dict[str, core.Type], exact.Inputs]:
    header = replace(claim, body=core.Block((), Const(True)))
    program = exact.Program(header)
    return program.types(example.sizes), program.read(example)


def call_text(function: str, claim: Claim, example: Example, separator: str = " ") -> str:
    types, inputs = read(claim, example)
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
            _, patches = _fill_and_patches(value, kind) or (None, ())
            return f"plain({patched_code(_torch_code(value, kind), patches)})"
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


def _torch_code(value: exact.Value, kind: core.Type, real: str = "float64") -> str:
    """Without the patches of a large tensor."""
    item = kind_of(item_type(kind))
    dtype = "torch." + {"Real": real, "bool": "bool"}.get(item, "int64")
    if isinstance(value, exact.Tensor) and not math.prod(value.shape):
        return f"torch.zeros({value.shape}, dtype={dtype})"
    if parts := _fill_and_patches(value, kind):
        return f"torch.full({value.shape}, {parts[0]}, dtype={dtype})"
    return f"torch.tensor({_plain(value, item)}, dtype={dtype})"


def _plain(value: exact.Value, kind: str) -> Any:
    if isinstance(value, exact.Tensor):
        return [_plain(row, kind) for row in value.rows()]
    return float(value) if kind == "Real" else bool(value) if kind == "bool" else int(value)
