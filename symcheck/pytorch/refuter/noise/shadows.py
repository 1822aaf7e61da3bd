"""Runs the real code while a copy of every tensor is computed in float64.

The copy shows what the code would give without its rounding. With noise in the copy, it also shows
how far rounding could move a result, through a cancellation, a tie or a branch.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ... import private
from ...nested import tensors_in
from ...private import Operation
from . import jumps

NOISE = 2.0**-48  # relative: sixteen units of a double
_KERNEL_NOISE = 2.0**-40  # for a kernel of many steps
UNDERFLOW = 1e-300
SHORT = 2.0**12  # its reciprocal's multiples, up to it, add and multiply without rounding
# They give exactly 0 or 1 far out, where the true value is neither.
_SATURATING = re.compile(r"exp(?!and)|sigmoid|tanh|softmax|erf|softplus|elu|silu|entropy")
_POLES = re.compile(r"div|log|reciprocal|rsqrt|atanh|full|fill|tensor|where|pad|norm|var|std|mean")
_SPECIAL = re.compile(r"gamma|erfinv|^special_|^i0|ctc_loss")
_SPECIAL_POLES = re.compile(r"gamma|erfinv|ndtri|inv_ex|solve")  # on short operands
_OF_MATRICES = re.compile(r"linalg_(?!vector_norm|cross|check)|cholesky|triangular_solve|geqrf")
MOVING = re.compile(
    r"clone|copy|cat|stack|index$|index_select|gather|where|fill|max|min|neg|abs|relu|sort|topk|"
    r"flip|roll|repeat|tri[lu]|pad|view|floor|ceil|round|trunc|sign|sgn|lift|full|ones|zeros|eye"
)


class Operand(NamedTuple):
    value: Any
    copy: Any
    address: int


class Step(NamedTuple):
    name: str
    operands: list[Operand]
    result: Tensor
    copy: Tensor


def is_narrow(dtype: torch.dtype) -> bool:
    return dtype.is_floating_point and dtype.itemsize < 4


class Shadows(private.DispatchMode):  # type: ignore[no-untyped-call]
    """`lean` is the noise: -1 towards 0, 1 away from it, 0 at random, and None for none."""

    def __init__(
        self,
        lean: int | None = None,
        keeps_casts: bool = False,
        watch: Callable[[Step], None] | None = None,
        takes_jumps: bool = False,
    ) -> None:
        super().__init__()
        self.lean, self.keeps_casts, self.watch = lean, keeps_casts, watch
        self.takes_jumps = takes_jumps  # see `jumps`
        self.doubt = ""  # why the copies cannot be trusted
        self._copies: dict[tuple[int, torch.dtype], tuple[Tensor, Tensor]] = {}
        self._own_error: Exception | None = None  # of the operation, and not of following it
        self._unseen = 0.0  # the noise that was put into real tensors too
        self._generator = torch.Generator().manual_seed(0)

    def of(self, tensor: Tensor) -> Tensor:
        """Tensors that share their entries have copies that do."""
        wide = torch.float64 if tensor.is_floating_point() else tensor.dtype
        if _is_hollow(tensor):
            return torch.zeros(tensor.shape, dtype=wide)
        storage = tensor.untyped_storage()
        key = storage.data_ptr(), tensor.dtype
        if key not in self._copies:
            whole = torch.empty(0, dtype=tensor.dtype).set_(storage)
            copy = whole.to(wide, copy=True)
            if self.lean is not None and tensor.is_floating_point():  # `tensor(0.1)` means 1/10
                is_long = (copy * SHORT).frac() != 0
                copy *= is_long.double() * self.leaning(copy) * torch.finfo(tensor.dtype).eps + 1
            self._copies[key] = whole, copy  # the first keeps the address
        return self._copies[key][1].as_strided(
            tensor.shape, tensor.stride(), tensor.storage_offset()
        )

    def _widened(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(self._widened, value))
        if isinstance(value, torch.dtype) and value.is_floating_point:
            return torch.float64
        return self.of(value) if isinstance(value, Tensor) else value

    def __torch_dispatch__(
        self, op: Operation, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        self._own_error = None
        try:
            return self._followed(op, args, kwargs or {})
        except Exception as error:
            if error is not self._own_error:  # such as a sparse tensor's, which has no storage
                self.doubt = f"`{op.overloadpacket.__name__}` cannot be followed in float64"
            raise

    def _followed(self, op: Operation, args: Any, kwargs: dict[str, Any]) -> Any:
        name = op.overloadpacket.__name__
        if op.is_view or torch.Tag.inplace_view in op.tags or "empty" in name:
            return self._run(op, args, kwargs)
        wide_args, wide_kwargs = (
            self._widened(args),
            {k: self._widened(v) for k, v in kwargs.items()},
        )
        is_float_cast = (
            name == "_to_copy" and (kwargs.get("dtype") or torch.float64).is_floating_point
        )
        if self.takes_jumps and not is_float_cast and not private.is_mutating(op):
            wide_args = jumps.on_jumps(name, args, wide_args, self._unseen)
        if name in ("_local_scalar_dense", "equal"):  # Python goes by the copies, unless watched
            return self._run(op, args if self.watch else wide_args, {})
        kept = (
            [_snapshot(a, w) for a, w in zip(_flat(args), _flat(wide_args))] if self.watch else []
        )
        is_short = self.lean is not None and all(
            map(_is_short, (*wide_args, *wide_kwargs.values()))
        )
        was_finite = all(x.isfinite().all() for x in tensors_in(wide_args) if x.is_floating_point())
        if name.startswith("nan_to_num") and wide_args[0].isinf().any():
            self.doubt = "`nan_to_num` gives the greatest number of its type"
        try:
            result = self._run(op, args, kwargs)
        except Exception:
            if self._copied(op, wide_args, wide_kwargs, None) is not None:
                self.doubt = f"`{name}` may raise by rounding alone"
            raise
        outputs = tensors_in(result) or (tensors_in(args[0]) if private.is_mutating(op) else [])
        is_kept = torch.Tag.nondeterministic_seeded in op.tags or (
            self.keeps_casts and any(is_narrow(each.dtype) for each in outputs)
        )
        ranked = _ranked_operands(name, outputs) if self.lean == 0 else 0
        if ranked and jumps.has_near_tie(args[:ranked], wide_args[:ranked], self._unseen):
            self.doubt = f"rounding may decide the order in `{name}`"
        if self.takes_jumps and jumps.hides_singular(name, wide_args, outputs, _KERNEL_NOISE):
            self.doubt = f"rounding may decide whether the matrix of `{name}` is singular"
        if self.lean is not None and _OF_MATRICES.search(name) and not private.is_mutating(op):
            wide_args = list(map(self._shifted, wide_args))
        copies = outputs if is_kept else self._copied(op, wide_args, wide_kwargs, outputs)
        if copies is None or [x.shape for x in copies] != [x.shape for x in outputs]:
            self.doubt, copies = f"`{name}` cannot be followed in float64", outputs
        if name == "_linalg_det" and self.lean is not None and _underflows(wide_args[0], copies[0]):
            self.doubt = "a determinant underflows even in float64"
        if _OF_MATRICES.search(name) and any(each.is_complex() for each in outputs):
            self.doubt = f"`{name}` gives complex numbers, whose rounding is not followed"
        for output, copy in zip(outputs, copies, strict=True):
            is_spread = name.startswith("_fft") or (copy.is_complex() and not MOVING.search(name))
            if self.lean is not None and is_spread and copy.numel():
                self._spread_noise(output, copy)
            if copy.is_floating_point() and not is_kept:
                if was_finite and _overflows(name, copy, is_short):
                    self.doubt = f"`{name}` overflows even in float64"
                copy = self._noisy(name, copy, is_short)
            if not _is_hollow(output) and 0 not in output.stride():
                self.of(output).copy_(copy.clone())
            if self.watch and output.is_floating_point():
                self.watch(Step(name, kept, output, self.of(output)))
        return result

    def _run(self, op: Operation, args: Any, kwargs: dict[str, Any]) -> Any:
        try:
            return op(*args, **kwargs)
        except Exception as error:
            self._own_error = error
            raise

    def _copied(
        self, op: Operation, args: list[Any], kwargs: dict[str, Any], outputs: list[Tensor] | None
    ) -> list[Tensor] | None:
        if outputs and outputs[0].is_floating_point():  # as of `ones(3)`, or of a ratio of counts
            if any(each.name == "dtype" and each.by_name for each in private.parameters(op)):
                kwargs = kwargs | {"dtype": torch.float64}
            elif torch.Tag.pointwise in op.tags and not any(
                x.is_floating_point() for x in tensors_in(args)
            ):
                args = [x.double() if isinstance(x, Tensor) else x for x in args]
        try:
            return tensors_in(op(*args, **kwargs)) or (tensors_in(args[0]) if outputs else [])
        except Exception:
            return None

    def leaning(self, like: Tensor) -> Tensor | int:
        """The direction of the noise in each entry, from -1 to 1."""
        return self.lean or self._random(like)

    def _random(self, like: Tensor) -> Tensor:
        return torch.rand(like.shape, generator=self._generator, dtype=like.dtype) * 2 - 1

    def _shifted(self, x: Any) -> Any:
        """A factorisation is exact for a matrix that is off by a share of its largest entry.

        A shift of the diagonal takes a singular matrix to either side of being definite."""
        if not (isinstance(x, Tensor) and x.is_floating_point() and x.dim() > 1 and x.numel()):
            return x
        diagonal = torch.eye(x.shape[-2], x.shape[-1], dtype=x.dtype)
        shift = 2 * (self.lean or 0) * diagonal + self._random(x) / max(x.shape[-2:])
        largest = x.nan_to_num(0, 0, 0).abs().amax((-2, -1), keepdim=True)
        return x + _KERNEL_NOISE * largest * shift

    def _spread_noise(self, output: Tensor, copy: Tensor) -> None:
        """Small entries of a transform, or parts of a complex number, share the large ones' error.

        The parts of a complex tensor are copied when they are read, so it gets the noise itself."""
        share = max(_KERNEL_NOISE, 16 * torch.finfo(copy.dtype).eps) * copy.abs().max()
        parts = torch.view_as_real(copy) if copy.is_complex() else copy
        parts += share * self.leaning(parts)
        if copy.is_complex():
            output.copy_(copy)
            self._unseen += float(share) * copy.numel()

    def _noisy(self, name: str, copy: Tensor, is_short: bool) -> Tensor:
        if name == "_linalg_slogdet":  # its sign is compared with -1, and its operand has noise
            return copy
        is_special = bool(_SPECIAL.search(name))
        is_short |= name.startswith("clamp")
        saturates = is_special or bool(_SATURATING.search(name))
        if self.lean is None or (
            not saturates and (MOVING.search(name) or (is_short and _is_short(copy)))
        ):
            return copy
        lean = self.leaning(copy)
        noisy = copy * (1 + (_KERNEL_NOISE if is_special else NOISE) * lean)
        if (
            name == "linalg_matrix_exp" and copy.numel()
        ):  # small entries share the large ones' error
            noisy += _KERNEL_NOISE * copy.abs().max() * lean
        return noisy + UNDERFLOW * lean if saturates else noisy


def _ranked_operands(name: str, outputs: list[Tensor]) -> int:
    """How many of the first operands have their entries compared with one another."""
    has_positions = "unique" in name or any(each.dtype is torch.int64 for each in outputs)
    return 2 if name == "isin" else int(has_positions and bool(jumps.ORDERS.search(name)))


def _underflows(shifted: Tensor, determinant: Tensor) -> bool:
    """After a shift, only a matrix of zeros is singular."""
    return bool(((determinant == 0) & shifted.flatten(-2).any(-1)).any())


def _overflows(name: str, copy: Tensor, is_short: bool) -> bool:
    """Of a result from finite operands."""
    if name in ("linalg_matrix_exp", "_linalg_det"):  # an infinity on the way may end as NaN
        return not copy.isfinite().all()
    has_poles = _POLES.search(name) or name == "pow" or "ctc_loss" in name
    return not (has_poles or (is_short and _SPECIAL_POLES.search(name))) and bool(
        copy.isinf().any()
    )


def _is_hollow(tensor: Tensor) -> bool:
    """Autograd has tensors of zeros, and views of them, that keep no entries."""
    if not tensor.numel() or private.has_no_storage(tensor):
        return True
    return tensor.untyped_storage().device.type == "meta"


def _flat(args: Any) -> list[Any]:
    return [each for arg in args for each in tensors_in(arg) or [arg]]


def address(tensor: Tensor) -> int:
    return 0 if _is_hollow(tensor) else tensor.untyped_storage().data_ptr()


def _snapshot(value: Any, copy: Any) -> Operand:
    """An operation may change its operands in place."""
    if isinstance(value, Tensor):
        return Operand(value.detach().clone(), copy.clone(), address(value))
    return Operand(value, value, 0)


def _is_short(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_short, value))
    if isinstance(value, float):
        value = torch.tensor(value, dtype=torch.float64)
    if not isinstance(value, Tensor) or not value.is_floating_point():
        return True
    return bool((((value * SHORT).frac() == 0) & (value.abs() <= SHORT)).all())
