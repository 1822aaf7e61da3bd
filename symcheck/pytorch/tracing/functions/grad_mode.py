"""Notices code that asks whether gradients are on, since evaluation often runs without them."""

from __future__ import annotations

import sys
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import current, unsupported

from ..context import Trace, trace

_is_grad_enabled = torch.is_grad_enabled
_is_inference_mode_enabled = torch.is_inference_mode_enabled


def _may_branch_on_answer() -> bool:
    """`with torch.no_grad()` and an optimiser ask only to put the mode back, but a layer such as
    `nn.MultiheadAttention` picks its kernel by it."""
    asker = sys._getframe(2).f_globals.get("__name__", "")
    is_layer = asker.startswith("torch.nn.modules.")
    is_users = asker.partition(".")[0] not in ("torch", "symcheck")
    return (is_layer or is_users) and isinstance(current.get(None), Trace)


def _grad_enabled() -> bool:
    if _may_branch_on_answer():
        trace().tells_grad_mode = True
    return _is_grad_enabled()


def _inference_mode_enabled() -> bool:
    if _may_branch_on_answer():
        unsupported("`torch.is_inference_mode_enabled`")
    return _is_inference_mode_enabled()


QUESTIONS: dict[str, Any] = {
    "is_grad_enabled": _grad_enabled,
    "is_inference_mode_enabled": _inference_mode_enabled,
}
