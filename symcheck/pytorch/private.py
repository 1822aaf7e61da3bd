"""PyTorch's private interfaces. No other file names one, so a new release is met here alone."""

from __future__ import annotations

import builtins
import os
import random
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from typing import Any, NamedTuple

import torch
import torch.fx.experimental.sym_node  # gives SymInt and its kin their operators
from torch._decomp import decomposition_table
from torch.utils._python_dispatch import TorchDispatchMode

Operation = Any  # a torch._ops.OpOverload

no_dispatch = torch._C._DisableTorchDispatch  # a context in which operations are not traced
no_overrides = torch._C.DisableTorchFunction
pad_sequence: Any = torch._C._nn.pad_sequence  # what the public one calls
fused_attention: Any = torch._native_multi_head_attention
fused_encoder_layer: Any = torch._transformer_encoder_layer_fwd
NO_TORCH_FUNCTION: Any = torch._C._disabled_torch_function_impl

# Older releases expect a symbolic integer never to say that it is a constant.
FOLDS_CONSTANTS = torch.__version__ >= "2.13"
# Newer releases find a quantile without `sort`, and so pick another of several equal entries.
SELECTS_QUANTILES = torch.__version__ >= "2.14"
# Whether `take_along_dim` takes a negative index.
TAKES_FROM_THE_END = False
with suppress(RuntimeError):
    TAKES_FROM_THE_END = bool(torch.ones(1).take_along_dim(torch.tensor([-1]), 0))
# In older releases the gradient of `trace` starts a second diagonal in a tall matrix.
TRACE_GRADIENT_WRAPS = bool(torch.ops.aten.trace_backward(torch.ones(()), [3, 1])[2])
# In older releases the gradient of `hardswish` at 3 depends on the length of the tensor.
HARDSWISH_KINKS_AGREE = torch.__version__ >= "2.8"
# In older releases `matmul` needs plain sizes for a batch of matrices.
MULTIPLIES_BATCHES = torch.__version__ >= "2.13"
# Sizes that older schemas declare as plain integers.
_SIZES = {("bincount", "minlength"), ("kthvalue", "k")}

if torch.__version__ < "2.13":
    import torch._dynamo  # optimisers import it, which fails in the middle of a trace

    # Its own takes no symbols, and losses call it for their weights.
    vars(torch.nn.functional)["_infer_size"] = torch.broadcast_shapes

_ENGINE = vars(torch.autograd)["_engine_run_backward"]


class DispatchMode(TorchDispatchMode):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or PyTorch imports its compiler, which takes seconds


class Parameter(NamedTuple):
    """Of an operation's schema."""

    name: str
    kind: str  # of its type, or of what that is a list or an option of
    default: Any
    by_name: bool
    is_out: bool


@cache
def parameters(op: Operation) -> list[Parameter]:
    def parameter(each: Any) -> Parameter:
        is_size = (op.overloadpacket.__name__, each.name) in _SIZES
        kind = "SymIntType" if is_size else _kind(each.real_type)
        return Parameter(each.name, kind, each.default_value, each.kwarg_only, each.is_out)

    return list(map(parameter, op._schema.arguments))


def _kind(schema_type: Any) -> str:
    inner = schema_type.containedTypes()
    return _kind(inner[0]) if inner else str(schema_type.kind())


def is_mutating(op: Operation) -> bool:
    return bool(op._schema.is_mutable)


def has_no_storage(tensor: torch.Tensor) -> bool:
    """Whether it is one of autograd's tensors of zeros."""
    return tensor._is_zerotensor()


def wrapper(kind: type, sizes: Sequence[Any], strides: Sequence[Any], dtype: torch.dtype) -> Any:
    """A tensor of a subclass, with no entries. Its sizes may be symbols."""
    # Without `storage_size`, PyTorch works that out from the symbols, which is slow.
    return torch.Tensor._make_wrapper_subclass(kind, sizes, strides, dtype=dtype, storage_size=0)


@contextmanager
def _replacing(owner: object, name: str, value: object) -> Iterator[None]:
    names = vars(owner)
    names[name], old = value, names[name]
    try:
        yield
    finally:
        names[name] = old


def disable_compiling() -> None:
    """`torch.compile` then leaves code as it is written. Meta kernels and optimisers would still
    import the compiler to hide from it, which takes seconds: so each is its own hidden form."""
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    vars(torch._compile)["getattr"] = lambda function, _name, _default: function


def disable_scripting(stand_in: Callable[[Any], Any]) -> None:
    """`torch.jit.script` then gives the `stand_in` of the code. `trace` still works, since what it
    makes keeps just the branch which its example took. So does PyTorch's own use of `script`, for
    the forward gradients of `jvp`."""

    def enabled(function: Callable[..., Any]) -> Callable[..., Any]:
        def compiling(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            is_needed = function.__name__ != "script" or caller.startswith("torch._decomp.")
            switch = torch.jit._state._enabled
            with _replacing(switch, "enabled", is_needed or switch.enabled):
                made = function(*args, **kwargs)
            return made if is_needed or switch.enabled else stand_in(made)

        return compiling

    torch.jit._state.disable()
    torch._C._set_graph_executor_optimize(False)  # it would profile the sizes
    names = {"script", "trace", "trace_module"} & vars(torch.jit).keys()  # the newest have none
    vars(torch.jit).update({name: enabled(getattr(torch.jit, name)) for name in names})


def around_backward(context: Callable[[], Any]) -> AbstractContextManager[None]:
    """Meanwhile, autograd's engine runs inside a new `context`."""

    def engine(*args: Any, **kwargs: Any) -> Any:
        with context():
            return _ENGINE(*args, **kwargs)

    return _replacing(torch.autograd, "_engine_run_backward", engine)


def watch_functions(note: Callable[[type, tuple[Any, ...]], None]) -> None:
    """From now on, `note` gets each `autograd.Function` that is applied, with its arguments."""
    original = vars(torch.autograd.Function)["apply"]

    def apply(kind: type, *args: Any, **kwargs: Any) -> Any:
        note(kind, args)
        return original.__get__(None, kind)(*args, **kwargs)

    torch.autograd.Function.apply = classmethod(apply)  # type: ignore[method-assign, assignment]


def without_inference_mode(stand_in: Callable[[bool], object]) -> AbstractContextManager[None]:
    """That mode would bypass the layer that breaks operations up into simpler ones."""
    return _replacing(torch._C, "_InferenceMode", stand_in)


def decomposition(op: Operation) -> Callable[..., Any] | None:
    """A kernel, as PyTorch writes it in Python for its compilers."""
    return decomposition_table.get(op)


def watching_finfo(note: Callable[[], None]) -> AbstractContextManager[None]:
    finfo = torch.finfo

    def noted(*args: Any) -> Any:
        note()
        return finfo(*args)

    return _replacing(torch, "finfo", noted)


def importing_untraced() -> AbstractContextManager[None]:
    """PyTorch imports parts of itself on first use, as an optimiser does its compiler. What they
    compute and draw meanwhile is no part of the call."""
    load = builtins.__import__

    def untraced(name: str, *args: Any, **kwargs: Any) -> Any:
        if not name.startswith("torch.") or name in sys.modules:
            return load(name, *args, **kwargs)
        state, watcher = random.getstate(), sys.gettrace()
        sys.settrace(None)
        try:
            with no_dispatch(), no_overrides():
                return load(name, *args, **kwargs)
        finally:
            random.setstate(state)
            sys.settrace(watcher)

    return _replacing(builtins, "__import__", untraced)


swap_insides = torch._C._swap_tensor_impl


def as_one_of_several(view: torch.Tensor) -> torch.Tensor:
    """Marks a view as `split` marks those that it makes."""
    autograd: Any = torch._C._autograd
    autograd._set_creation_meta(view, autograd.CreationMeta.MULTI_OUTPUT_NODE)
    return view


def version_of(tensor: torch.Tensor) -> int:
    return tensor._version


def running_backward_step() -> Any:
    """The node of autograd's graph whose gradient is being computed, if any."""
    return torch._C._current_autograd_node()


def leaf_of_step(step: Any) -> Any:
    """The tensor whose `.grad` this node of autograd's graph sets, if any."""
    return step.variable if type(step).__name__ == "AccumulateGrad" else None


def has_gradient_hooks(tensor: torch.Tensor) -> bool:
    return bool(tensor._backward_hooks)


def last_backward_step() -> int:
    """The number of the node that autograd has made last: that of the running operation, if it
    has a gradient."""
    return int(torch._C._autograd._get_sequence_nr()) - 1


def number_of_step(node: Any) -> int:
    return int(node._sequence_nr())


def frames_of_running_gradient() -> list[tuple[str, int]]:
    """The files and lines that made the operation whose gradient is being computed, outermost
    first. Autograd notes them under `detect_anomaly`."""
    node: Any = torch._C._current_autograd_node()
    text = "".join(node.metadata.get("traceback_", ())) if node else ""
    return [(file, int(line)) for file, line in re.findall(r'File "(.*)", line (\d+)', text)]


def below_autocast() -> AbstractContextManager[Any]:
    keys = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastCPU)
    return torch._C._ExcludeDispatchKeyGuard(keys)


@cache
def autocast_operations() -> list[str]:
    """Those that autocast on the CPU has a rule for, by names such as "cat" and "stft.center"."""
    names = torch._C._dispatch_get_registrations_for_dispatch_key("AutocastCPU")
    return [name.removeprefix("aten::") for name in names if name.startswith("aten::")]


@contextmanager
def autocast_kernels(kernels: dict[str, Callable[..., Any]]) -> Iterator[None]:
    """Meanwhile, these take the place of autocast on the CPU. Each gets its operation first."""
    with torch.library._scoped_library("aten", "IMPL", "AutocastCPU") as library:
        for name, kernel in kernels.items():
            packet, _, overload = name.partition(".")
            op = getattr(getattr(torch.ops.aten, packet), overload or "default")
            library.impl(name, partial(kernel, op))
        yield


def is_functional(name: str) -> bool:
    """Whether ATen has an operation of this name that neither writes to nor views a tensor."""
    schemas = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
    arguments = [each for schema in schemas for each in schema.arguments if not each.is_out]
    tensors = [each for each in arguments if "Tensor" in str(each.type)]
    return bool(tensors) and not any(each.alias_info for each in tensors)
