"""Kernels that PyTorch does not decompose, written in other operations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

SPELLINGS: dict[str, Callable[..., Any]] = {}
MOVES: dict[str, Callable[..., Any]] = {}
