"""The parts of arguments, results and instances, by path. A regression test holds a copy."""

import importlib
import re
from collections import deque
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch

NUMBERS = (int, float, torch.SymInt, torch.SymFloat, torch.SymBool)
MISSING = object()
MAKER = "_target_"  # in a keyword's dict: the class or function that is called with the rest
REFERENCE = re.compile(r"\$([\w.]+:[\w.]+)")  # as a keyword's value, the object of that name
OF_ONE_PROCESS = {"$RANK": 0, "$WORLD_SIZE": 1, "$GROUP": None}


class Misfit(Exception):
    """The declaration does not describe the code."""


class Part(NamedTuple):
    """A "leaf" or "None", an "object" that is not read, a "list", "tuple", "dict" or "record"."""

    kind: str
    name: str  # a path, as in "batch.logits"
    parts: tuple["Part", ...] = ()


class Formula(NamedTuple):
    """Arithmetic on the sizes of a call."""

    text: str


class Attributes(NamedTuple):
    """A keyword's value that is an object."""

    values: dict[str, Any]


def cast(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Not by `to`, which the tracer takes for a sign that the code depends on its float type."""
    source = tensor.detach()
    return source if source.dtype is dtype else torch.empty_like(source, dtype=dtype).copy_(source)


def part_at(holder: Any, path: str, default: Any = Misfit) -> Any:
    """Follows keys, positions and attributes, as in "head.0.weight"."""
    for key in filter(None, path.split(".")):
        if isinstance(holder, Mapping) and key in holder:
            holder = holder[key]
        elif (
            isinstance(holder, list | tuple | deque) and key.isdecimal() and int(key) < len(holder)
        ):
            holder = holder[int(key)]
        elif hasattr(holder, key):
            holder = getattr(holder, key)
        elif default is Misfit:
            raise Misfit(f"the {type(holder).__name__} has no `{key}`{_instead(holder)}")
        else:
            return default
    return holder


def _instead(holder: Any) -> str:
    names = list(holder if isinstance(holder, Mapping) else getattr(holder, "__dict__", ()))
    if isinstance(holder, torch.nn.Module):
        common = {*dir(torch.nn.Module()), *dir(type(holder))}
        names = [name for name in dir(holder) if name not in common]
    return f", only {', '.join(f'`{name}`' for name in names[:12])}" if names else ""


def find(target: str) -> Any:
    module, _, names = target.partition(":")
    return part_at(importlib.import_module(module), names)


def replace_at(instance: Any, path: str, value: Any) -> None:
    above, _, key = path.rpartition(".")
    holder = part_at(instance, above)
    if isinstance(holder, list | deque | dict):
        holder[key if isinstance(holder, dict) else int(key)] = value  # type: ignore[index]
    else:
        setattr(holder, key, value)


def install(instance: Any, path: str, value: Any) -> None:
    """A tensor stays the object that it was, so tied weights and optimisers still share it."""
    old = part_at(instance, path)
    if path.endswith(".grad") and isinstance(owner := part_at(instance, path[:-5]), torch.Tensor):
        owner.grad = cast(value, owner.dtype)
    elif isinstance(old, torch.nn.Module):
        lengths = [weight.numel() for weight in old.parameters()]
        if value.dim() != 1 or len(value) != sum(lengths):
            raise Misfit(f"`{path}` has another number of weights than the declared one")
        for weight, entries in zip(old.parameters(), value.split(lengths)):
            weight.data = cast(entries.reshape(weight.shape).clone(), weight.dtype)
    elif isinstance(old, torch.Tensor):
        if not isinstance(value, torch.Tensor):
            value = torch.tensor(value, dtype=old.dtype)
        if old.dim() != value.dim() or any(a != b for a, b in zip(old.shape, value.shape)):
            raise Misfit(f"`{path}` has another shape than the declared one")
        if value.is_floating_point() and not old.is_floating_point():
            raise Misfit(f"`{path}` holds {old.dtype}, not real numbers")
        value = cast(value, old.dtype)
        is_strided = type(old) in (torch.Tensor, torch.nn.Parameter) and not old.is_contiguous()
        old.data = torch.empty_like(old).copy_(value).detach() if is_strided else value
    else:
        replace_at(instance, path, value)


def joined_up(tensors: Iterable[torch.Tensor]) -> torch.Tensor:
    """A submodule stands for its weights in one vector, as `parameters_to_vector` gives them."""
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


def assembled(part: Any, leaves: Mapping[str, Any], sizes: Mapping[str, Any]) -> Any:
    """An argument, or a new copy of a keyword's value."""
    if isinstance(part, Formula):
        return eval(part.text, dict(sizes))
    if isinstance(part, Attributes):
        return SimpleNamespace(**assembled(part.values, leaves, sizes))
    if isinstance(part, Part):
        items = {
            each.name.rpartition(".")[2]: assembled(each, leaves, sizes) for each in part.parts
        }
        if part.kind in ("list", "tuple"):
            return list(items.values()) if part.kind == "list" else tuple(items.values())
        if part.kind in ("dict", "record"):
            return items if part.kind == "dict" else SimpleNamespace(**items)
        return leaves[part.name] if part.kind == "leaf" else None
    if isinstance(part, dict):
        items = {key: assembled(item, leaves, sizes) for key, item in part.items()}
        return find(items.pop(MAKER))(**items) if MAKER in items else items
    if isinstance(part, str) and (named := REFERENCE.fullmatch(part)):
        return find(named[1])
    if isinstance(part, list | tuple):
        return type(part)(assembled(item, leaves, sizes) for item in part)
    return _of_group(part) if isinstance(part, str) and part in OF_ONE_PROCESS else part


def read(value: Any, part: Part) -> Any:
    """The declared parts of what the code has made. A dict or a record becomes a tuple."""
    what = f"`{part.name}`" if part.name else "the result"
    found = "None" if value is None else f"a {type(value).__name__}"
    if part.kind == "leaf":
        if not isinstance(value, (torch.Tensor, *NUMBERS)):
            raise Misfit(f"{what} is {found}, not a tensor or a number")
        return value
    if part.kind == "None" and value is not None:
        raise Misfit(f"{what} is {found}, not None")
    is_sequence = isinstance(value, list | tuple)
    if part.kind in ("list", "tuple") and not is_sequence:
        raise Misfit(f"{what} is {found}, not a {part.kind}")
    if part.kind == "list":
        return [read(item, part.parts[0]) for item in value]
    keys = [each.name.rpartition(".")[2] for each in part.parts]
    if part.kind == "tuple" or (part.kind == "record" and type(value) in (list, tuple)):
        if len(value) != len(keys):
            raise Misfit(f"{what} has {len(value)} items, not {len(keys)}")
        return tuple(map(read, value, part.parts))
    return tuple(read(part_at(value, key), each) for key, each in zip(keys, part.parts))


def _of_group(name: str) -> Any:
    """A keyword's value that the process group gives."""
    if not torch.distributed.is_initialized():
        return OF_ONE_PROCESS[name]
    rank, count = torch.distributed.get_rank(), torch.distributed.get_world_size()
    return {"$RANK": rank, "$WORLD_SIZE": count, "$GROUP": torch.distributed.group.WORLD}[name]
