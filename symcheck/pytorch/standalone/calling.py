"""The one way to call traced code, on real or symbolic tensors. A regression test holds a copy."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import torch

from .failures import is_over_type
from .group import World, settled, stacked
from .parts import (
    MISSING,
    NUMBERS,
    Misfit,
    Part,
    assembled,
    cast,
    find,
    install,
    joined_up,
    part_at,
    read,
    replace_at,
)


class Plan(NamedTuple):
    """How one declaration, in one form, meets the code."""

    positional: Sequence[Any] = ()  # each a `Part`, or a keyword's value
    named: Mapping[str, Any] = {}
    dtypes: Mapping[str, str] = {}  # of each leaf
    plain: tuple[str, ...] = ()  # the leaves that are Python numbers
    integers: tuple[str, ...] = ()  # those of them that are ints wherever they are whole
    recording: tuple[str, ...] = ()  # the leaves that record gradients
    returns: Part = Part("leaf", "")
    # Each is ("after", part), or ("grad", leaf, way to the output, rank) and any leaf of weights.
    readings: tuple[Any, ...] = ()
    constructor: dict[str, Any] | None = None  # its keywords, if the target is a class
    method: str = ""
    state: Mapping[str, str] = {}  # the path of each attribute that is a parameter
    dtype: str = "float64"  # of a class's weights and float buffers; "" leaves them as built
    evaluating: bool = False
    no_grad: bool = False
    autocast: tuple[str, str] | None = None  # a device and a dtype
    ranks: int = 0  # of the process group, if there is one
    ranked: tuple[str, ...] = ()  # the leaves that have an axis for the ranks, as the result has
    setup: tuple[str, dict[str, Any]] | None = None  # what each rank calls first, with its keywords
    instead: tuple["Plan", ...] = ()  # other forms, for where the code raises over a type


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
    once, refusals = _invoke_on_ranks if plan.ranks else _invoke, []
    for form in (plan, *plan.instead):
        try:
            return once(target, form, sizes, leaves, state_dict, seeds)
        except Exception as error:
            if not is_over_type(error):
                raise
            refusals.append(error)
    raise refusals[0]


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


def passed(value: Any, plan: Plan, name: str) -> Any:
    """A new contiguous tensor of the leaf's type, or a Python number."""
    tensor = torch.as_tensor(value, dtype=getattr(torch, plan.dtypes[name])).detach()
    is_narrow = tensor.is_floating_point() and tensor.dtype is not torch.float64
    is_infinite = is_narrow and tensor.isinf().any()
    if is_infinite and torch.as_tensor(value, dtype=torch.float64).isfinite().all():
        raise OverflowError(f"`{name}` is beyond {tensor.dtype}")
    if name in plan.plain:
        number = tensor.item()
        return int(number) if name in plan.integers and number % 1 == 0 else number
    return torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor)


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
            is_cast = plan.constructor is not None and plan.dtype and tensor.is_floating_point()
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
        if any(
            isinstance(x, torch.nn.Module) and [*x.parameters()] for x in (*args, *named.values())
        ):
            raise Misfit("a module with weights can go to a constructor, but not to a call")
        given = zip([*plan.positional, *plan.named.values()], [*args, *named.values()])
        copies = {part.name: arg for part, arg in given if isinstance(part, Part)}
        device, dtype = plan.autocast or ("", "")
        with (
            torch.autocast(device, getattr(torch, dtype)) if device else nullcontext(),
            torch.set_grad_enabled(not plan.no_grad),
        ):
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
                held = part_at(instance, plan.state[part.name])
                is_module = isinstance(held, torch.nn.Module)
                result = read(joined_up(held.parameters()) if is_module else held, part)
            else:
                result = read(part_at(copies, part.name), part)
    return result


def _installed(instance: Any, plan: Plan, values: Mapping[str, Any]) -> dict[str, Any]:
    """Sets the attributes that are given. Returns those whose gradients are asked for."""
    for name, path in plan.state.items():
        old = part_at(instance, path)
        if name in values:
            value = values[name]
            is_slope = any(reading[:2] == ("grad", name) for reading in plan.readings)
            if isinstance(old, NUMBERS) and isinstance(value, torch.Tensor) and not is_slope:
                value = value if value.dim() else value.item()
            install(instance, path, bool(value) if isinstance(value, torch.SymBool) else value)
    sources = {}
    for kind, name, *_ in plan.readings:
        if kind == "grad" and name in plan.state:
            source = part_at(instance, plan.state[name])
            if not isinstance(source, torch.Tensor | torch.nn.Module):
                raise Misfit(f"`{plan.state[name]}` is a Python number, which has no gradient")
            if not isinstance(source, torch.nn.Parameter | torch.nn.Module):  # frozen ones stay so
                source = source.detach().requires_grad_()
                replace_at(instance, plan.state[name], source.clone())
            sources[name] = source
    return sources


def gradient(
    result: Any,
    source: torch.Tensor | torch.nn.Module,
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
    is_module = isinstance(source, torch.nn.Module)
    tensors = list(source.parameters()) if isinstance(source, torch.nn.Module) else [source]
    live, found = [each for each in tensors if each.requires_grad], {}
    if getattr(result, "requires_grad", False) and live:
        result = result if weights is None else result * weights
        total = result.sum() if rank else result
        reached = _slopes(total, live, goes_on)
        found = {id(each): slope for each, slope in zip(live, reached) if slope is not None}
    slopes = [found[id(each)] if id(each) in found else torch.zeros_like(each) for each in tensors]
    return joined_up(slopes) if is_module else slopes[0]


def _slopes(total: torch.Tensor, sources: list[torch.Tensor], goes_on: bool) -> Sequence[Any]:
    """Every branch is run, as by `backward`: one may raise, or change a gradient that it shares.
    `checkpoint(..., use_reentrant=True)` works under `backward` alone. So does what a hook or a
    custom `backward` does to a weight's `.grad`, or on the way into it."""
    steps: list[Any] = [total.grad_fn] if total.grad_fn else []
    seen = set(steps)
    for step in steps:
        steps += (new := {each for each, _ in step.next_functions if each} - seen)
        seen |= new
    ends = [*sources, *(step.variable for step in steps if "AccumulateGrad" in step.name())]
    has_weights = any(isinstance(each, torch.nn.Parameter) for each in sources)
    if not has_weights and not any("Checkpoint" in step.name() for step in steps):
        slopes = torch.autograd.grad(total, ends, allow_unused=True, create_graph=goes_on)
        return slopes[: len(sources)]
    earlier = [each.grad for each in ends]
    for each in ends:
        each.grad = None
        each.retain_grad()
    with warnings.catch_warnings(action="ignore"):  # of a cycle, which is undone below
        torch.autograd.backward(total, create_graph=goes_on)
    found = [each.grad for each in sources]
    for each, grad in zip(ends, earlier):
        each.grad = grad
    return found
