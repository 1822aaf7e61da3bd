"""The one way to call traced code, on real or symbolic tensors. A regression test holds a copy."""

import copy
import dis
import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch

from .group import World, settled, stacked

NUMBERS = (int, float, torch.SymInt, torch.SymFloat, torch.SymBool)
MISSING = object()
OF_ONE_PROCESS = {"$RANK": 0, "$WORLD_SIZE": 1, "$GROUP": None}
# In the text of an error, or of the code's own `assert`.
OF_TYPES = re.compile(
    r"dtype|scalar ?type|same type|input type|output type|not implemented for|without overflow"
    r"|\b(b?float\d*|double|half)\b|isinstance|is_tensor|(be|expected|not) (an? )?(torch.)?tensor"
    r"|invalid combination of arguments|unsupported operand|does not require grad|requires_grad",
    re.IGNORECASE,
)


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


class Plan(NamedTuple):
    """How one declaration, in one form, meets the code."""

    positional: Sequence[Any] = ()  # each a `Part`, or a keyword's value
    named: Mapping[str, Any] = {}
    dtypes: Mapping[str, str] = {}  # of each leaf
    plain: tuple[str, ...] = ()  # the leaves that are Python numbers
    recording: tuple[str, ...] = ()  # the leaves that record gradients
    returns: Part = Part("leaf", "")
    # Each is ("after", part), or ("grad", leaf, way to the output, rank) and any leaf of weights.
    readings: tuple[Any, ...] = ()
    constructor: dict[str, Any] | None = None  # its keywords, if the target is a class
    method: str = ""
    state: Mapping[str, str] = {}  # the path of each attribute that is a parameter
    dtype: str = "float64"  # of a class's weights and float buffers
    evaluating: bool = False
    autocast: tuple[str, str] | None = None  # a device and a dtype
    ranks: int = 0  # of the process group, if there is one
    ranked: tuple[str, ...] = ()  # the leaves that have an axis for the ranks, as the result has
    setup: tuple[str, dict[str, Any]] | None = None  # what each rank calls first, with its keywords
    instead: tuple["Plan", ...] = ()  # other forms, for where the code raises over a type


def find(target: str) -> Any:
    module, _, names = target.partition(":")
    return part_at(importlib.import_module(module), names)


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """As after `torch.manual_seed`, but the draws outside go on as if nothing had been drawn."""
    if seed is None:
        yield
        return
    saved = torch.default_generator.get_state()
    torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        torch.default_generator.set_state(saved)


def invoke(
    target: Any,
    plan: Plan,
    sizes: Mapping[str, int],
    leaves: Mapping[str, Any],
    state_dict: Mapping[str, Any] | None = None,
    seeds: tuple[int | None, int | None] = (0, None),
) -> Any:
    """One call on real numbers, each leaf a tensor or a number. `seeds` are for the constructor,
    and for a seeded call. The result is tensors and numbers, in tuples and lists."""
    try:
        once = _invoke_on_ranks if plan.ranks else _invoke
        return once(target, plan, sizes, leaves, state_dict, seeds)
    except Exception as error:
        if not plan.instead or not is_over_type(error):
            raise
        other = plan.instead[0]._replace(instead=plan.instead[1:])
    return invoke(target, other, sizes, leaves, state_dict, seeds)


def is_rejection(error: BaseException) -> bool:
    """Whether it comes from a `raise` or `assert` that is not torch's, Python's or ours."""
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    if last is None or last.tb_frame.f_globals is globals():
        return False
    code, package = last.tb_frame.f_code, last.tb_frame.f_globals.get("__name__", "").split(".")[0]
    if package == "torch":
        return code.co_name in ("_assert", "_check_with")  # as `torch._check` raises
    is_own = package not in ("", "symcheck", "numpy", *sys.stdlib_module_names)
    return is_own and code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def answer(question: str, call: Any) -> bool:
    """`defined` or `accepts`, of a call that has not been made yet."""
    try:
        call()
    except (Exception, SystemExit) as error:
        if is_over_type(error):
            raise
        return question == "accepts" and not is_rejection(error)
    return True


def is_over_type(error: BaseException) -> bool:
    """Whether the code refuses the form of its arguments, whatever their values."""
    if isinstance(error, AttributeError):  # as from `t.clamp(0)`, where `t` is a Python float
        is_tensor = isinstance(error.obj, torch.Tensor)
        return hasattr(float if is_tensor else torch.Tensor, error.name or "") and (
            is_tensor or isinstance(error.obj, NUMBERS)
        )
    if isinstance(error, ArithmeticError) or str(error).startswith("cannot convert float"):
        return False  # "float division by zero" names a type, but is about a value
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    if linecache.getline(frame.f_code.co_filename, line).lstrip().startswith("assert "):
        return bool(OF_TYPES.search(linecache.getline(frame.f_code.co_filename, line)))
    return not isinstance(error, Misfit) and bool(OF_TYPES.search(str(error)))


def _invoke(
    target: Any,
    plan: Plan,
    sizes: Mapping[str, int],
    leaves: Mapping[str, Any],
    state_dict: Mapping[str, Any] | None,
    seeds: tuple[int | None, int | None],
) -> Any:
    with seeded(seeds[0]):
        instance = instance_of(target, plan, sizes)
    for path, value in (state_dict or {}).items():
        if part_at(instance, path, MISSING) is not MISSING:
            install(instance, path, copy.deepcopy(value))
    with seeded(seeds[1]):
        values = {name: passed(value, plan, name) for name, value in leaves.items()}
        return called(instance, plan, sizes, values)


def _invoke_on_ranks(
    target: Any,
    plan: Plan,
    sizes: Mapping[str, int],
    leaves: Mapping[str, Any],
    state_dict: Mapping[str, Any] | None,
    seeds: tuple[int | None, int | None],
) -> Any:
    """The ranks build the same weights. Unless the call is seeded, each has its own draws."""
    alone, drawn = plan._replace(ranks=0), int(torch.randint(1 << 31, ()))
    building = drawn - 1 if seeds[0] is None else seeds[0]

    def on_rank(rank: int) -> Any:
        own = {name: x[rank] if name in plan.ranked else x for name, x in leaves.items()}
        running = drawn + rank if seeds[1] is None else seeds[1]
        set_up(plan)
        return settled(_invoke(target, alone, sizes, own, state_dict, (building, running)))

    return stacked(World(plan.ranks).run(on_rank))


def set_up(plan: Plan) -> None:
    if plan.setup:
        target, keywords = plan.setup
        find(target)(**assembled(keywords, {}, {}))


def _of_group(name: str) -> Any:
    """A keyword's value that the process group gives."""
    if not torch.distributed.is_initialized():
        return OF_ONE_PROCESS[name]
    world = torch.distributed.group.WORLD
    return {"$RANK": world.rank(), "$WORLD_SIZE": world.size(), "$GROUP": world}[name]


def passed(value: Any, plan: Plan, name: str) -> Any:
    """A new contiguous tensor of the leaf's type, or a Python number."""
    tensor = torch.as_tensor(value, dtype=getattr(torch, plan.dtypes[name])).detach()
    if name in plan.plain:
        return tensor.item()
    return torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor)


def cast(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Not by `to`, which the tracer takes for a sign that the code depends on its float type."""
    source = tensor.detach()
    return source if source.dtype is dtype else torch.empty_like(source, dtype=dtype).copy_(source)


def instance_of(target: Any, plan: Plan, sizes: Mapping[str, Any]) -> Any:
    if not plan.ranks:
        return readied(built(target, plan, sizes, {}), plan)
    state = torch.default_generator.get_state()

    def on_rank(_rank: int) -> Any:  # a constructor may ask for the group
        set_up(plan)
        torch.default_generator.set_state(state)
        return instance_of(target, plan._replace(ranks=0), sizes)

    return World(plan.ranks).run(on_rank)[0]


def is_object(target: Any, plan: Plan) -> bool:
    return plan.constructor is not None or bool(plan.method) or isinstance(target, torch.nn.Module)


def built(target: Any, plan: Plan, sizes: Mapping[str, Any], replaced: dict[int, Any]) -> Any:
    """A function, a new instance of a class, or a copy of an instance with some parts replaced."""
    if plan.constructor is not None:
        return target(**{name: assembled(v, {}, sizes) for name, v in plan.constructor.items()})
    return copy.deepcopy(target, replaced) if is_object(target, plan) else target


def readied(instance: Any, plan: Plan) -> Any:
    """In the plan's mode and, if it is newly built, its float type."""
    for module in modules_in(instance):
        for tensor in (*module.parameters(), *module.buffers()):
            is_cast = plan.constructor is not None and tensor.is_floating_point()
            if is_cast and tensor.dtype is not getattr(torch, plan.dtype):
                tensor.data = cast(tensor, getattr(torch, plan.dtype))
        if plan.evaluating:
            module.eval()
    return instance


def modules_in(instance: Any) -> list[torch.nn.Module]:
    """The instance, or if it is no module those that it holds."""
    parts = getattr(instance, "__dict__", {}).values()
    held = [instance] if isinstance(instance, torch.nn.Module) else parts
    return [part for part in held if isinstance(part, torch.nn.Module)]


def part_at(holder: Any, path: str, default: Any = Misfit) -> Any:
    """Follows keys, positions and attributes, as in "head.0.weight"."""
    for key in filter(None, path.split(".")):
        if isinstance(holder, Mapping) and key in holder:
            holder = holder[key]
        elif isinstance(holder, list | tuple) and key.isdecimal() and int(key) < len(holder):
            holder = holder[int(key)]
        elif hasattr(holder, key):
            holder = getattr(holder, key)
        elif default is Misfit:
            raise Misfit(f"the {type(holder).__name__} has no `{key}`")
        else:
            return default
    return holder


def replace_at(instance: Any, path: str, value: Any) -> None:
    above, _, key = path.rpartition(".")
    holder = part_at(instance, above)
    if isinstance(holder, list | dict):
        holder[int(key) if isinstance(holder, list) else key] = value  # type: ignore[index]
    else:
        setattr(holder, key, value)


def install(instance: Any, path: str, value: Any) -> None:
    """A tensor stays the object that it was, so tied weights and optimisers still share it."""
    old = part_at(instance, path)
    if path.endswith(".grad") and isinstance(owner := part_at(instance, path[:-5]), torch.Tensor):
        owner.grad = cast(value, owner.dtype)
    elif isinstance(old, torch.Tensor):
        if not isinstance(value, torch.Tensor):
            value = torch.tensor(value, dtype=old.dtype)
        if old.dim() != value.dim() or any(a != b for a, b in zip(old.shape, value.shape)):
            raise Misfit(f"`{path}` has another shape than the declared one")
        if value.is_floating_point() and not old.is_floating_point():
            raise Misfit(f"`{path}` holds {old.dtype}, not real numbers")
        old.data = cast(value, old.dtype)
    else:
        replace_at(instance, path, value)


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
        return {key: assembled(item, leaves, sizes) for key, item in part.items()}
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


def called(instance: Any, plan: Plan, sizes: Mapping[str, Any], values: Mapping[str, Any]) -> Any:
    """Calls what `instance_of` gave, on leaves that are in their forms already."""
    with torch.enable_grad():
        sources = _installed(instance, plan, values)
        leaves = dict(values)
        for name in plan.recording:
            sources[name] = values[name].requires_grad_()
            leaves[name] = values[name].clone()  # as a network's output, it is no leaf
        args = [assembled(part, leaves, sizes) for part in plan.positional]
        named = {name: assembled(part, leaves, sizes) for name, part in plan.named.items()}
        given = zip([*plan.positional, *plan.named.values()], [*args, *named.values()])
        copies = {part.name: arg for part, arg in given if isinstance(part, Part)}
        device, dtype = plan.autocast or ("", "")
        with torch.autocast(device, getattr(torch, dtype)) if device else nullcontext():
            result = part_at(instance, plan.method)(*args, **named)
        if not plan.readings or plan.readings[0][0] == "grad":
            result = read(result, plan.returns)
        for position, (kind, part, *output) in enumerate(plan.readings, 1):
            if kind == "grad":
                goes_on = any(later[0] == "grad" for later in plan.readings[position:])
                way, rank, *along = output
                result = gradient(
                    result, sources[part], way, rank, goes_on, *map(values.get, along)
                )
            elif part.name in plan.state:
                result = read(part_at(instance, plan.state[part.name]), part)
            else:
                result = read(part_at(copies, part.name), part)
    return result


def _installed(instance: Any, plan: Plan, values: Mapping[str, Any]) -> dict[str, torch.Tensor]:
    """Sets the attributes that are given. Returns those whose gradients are asked for."""
    for name, path in plan.state.items():
        if name in values:
            value, old = values[name], part_at(instance, path)
            is_slope = any(reading[:2] == ("grad", name) for reading in plan.readings)
            if isinstance(old, NUMBERS) and isinstance(value, torch.Tensor) and not is_slope:
                value = value if value.dim() else value.item()
            install(instance, path, bool(value) if isinstance(value, torch.SymBool) else value)
    sources = {}
    for kind, name, *_ in plan.readings:
        if kind == "grad" and name in plan.state:
            source = part_at(instance, plan.state[name])
            if not isinstance(source, torch.Tensor):
                raise Misfit(f"`{plan.state[name]}` is a Python number, which has no gradient")
            if not isinstance(source, torch.nn.Parameter):  # one that is frozen stays so
                source = source.detach().requires_grad_()
                replace_at(instance, plan.state[name], source.clone())
            sources[name] = source
    return sources


def gradient(
    result: Any,
    source: torch.Tensor,
    way: tuple[int, ...],
    rank: int,
    goes_on: bool,
    weights: Any = None,
) -> torch.Tensor:
    """Of one output, or of the weighted sum of its entries. It is 0 where no gradient arrives."""
    for position in way:
        result = result[position]
    if (result.dim() if isinstance(result, torch.Tensor) else 0) != rank:
        raise AssertionError("the result's shape contradicts the annotation")
    slope = None
    if getattr(result, "requires_grad", False) and source.requires_grad:
        result = result if weights is None else result * weights
        total = result.sum() if rank else result
        (slope,) = torch.autograd.grad(total, source, allow_unused=True, create_graph=goes_on)
    return torch.zeros_like(source) if slope is None else slope
