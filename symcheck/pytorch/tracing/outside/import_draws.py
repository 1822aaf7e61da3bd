"""Follows the random numbers that an import draws without a seed.

Comparing imports is not enough: nearly all agree on `FLIP = random.random() < 0.001`."""

from __future__ import annotations

import ast
import linecache
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ...target import is_users, numpy_state

_UNSEEDED = re.compile(
    r"(default_rng|Random|RandomState|\bseed)\((None)?\)|urandom|secrets\.|seed.*\b(time|getpid)\b"
)
_READING = re.compile(r"item|tolist|numpy|equal|allclose|__(bool|int|float|index|array|contains)__")
_SHAPED_LIKE = re.compile(r"\w+_like|new_\w+|copy_|fill_|zero_|constant_")  # their first argument


class ImportDraws(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.reached_python = False  # as a number, a branch or an array, which are not followed
        self._storages: set[torch.UntypedStorage] = set()
        self._seed = torch.default_generator.seed()

    def made(self, tensor: Tensor) -> bool:
        return not tensor.is_sparse and tensor.untyped_storage() in self._storages

    @contextmanager
    def following(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self._drawing_from(random, random.getstate))
            if numpy := sys.modules.get("numpy.random"):
                stack.enter_context(self._drawing_from(numpy, numpy_state))
            stack.enter_context(self)
            stack.callback(sys.settrace, sys.gettrace())
            sys.settrace(self._on_line)
            yield

    @contextmanager
    def _drawing_from(self, module: Any, state: Callable[[], object]) -> Iterator[None]:
        """Notes a draw from the module's generator before the import seeds it."""
        seed = module.seed
        seed()
        unseeded = [state()]

        def note() -> None:
            self.reached_python |= bool(unseeded) and unseeded.pop() != state()

        def seeding(*args: Any, **kwargs: Any) -> None:
            note()
            seed(*args, **kwargs)

        with patch.object(module, "seed", seeding):
            yield
        note()

    def _on_line(self, frame: FrameType, _event: str, _details: object) -> Any:
        if not is_users(file := frame.f_code.co_filename):
            return None
        self.reached_python |= bool(_UNSEEDED.search(linecache.getline(file, frame.f_lineno or 0)))
        return self._on_line

    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        before = torch.get_rng_state()
        result = function(*args, **(kwargs or {}))
        name, given = function.__name__, _tensors_in([*args, *(kwargs or {}).values()])
        is_drawn = any(map(self.made, given[1:] if _SHAPED_LIKE.fullmatch(name) else given))
        is_drawn |= torch.initial_seed() == self._seed and not before.equal(torch.get_rng_state())
        self.reached_python |= is_drawn and bool(_READING.fullmatch(name))
        for each in given[:1] if name == "__setitem__" else _tensors_in(result):
            storage = each.untyped_storage()
            if is_drawn:
                self._storages.add(storage)
                self.reached_python |= not each.is_floating_point()  # a mask may decide a shape
            elif name.endswith("_") and each.is_contiguous() and each.nbytes == storage.nbytes():
                self._storages.discard(storage)  # `nn.init.zeros_(layer.bias)`
        return result


def _tensors_in(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple):
        return [tensor for part in value for tensor in _tensors_in(part)]
    return [value] if isinstance(value, Tensor) and not value.is_sparse else []


def computed_names(source: str) -> set[str]:
    """The globals and class attributes of a module that its text alone does not settle."""
    tree = ast.parse(source)
    names = set(_computed_in(tree.body))
    for node in ast.walk(tree):
        match node:
            case ast.Global(declared):
                names.update(declared)
            case ast.Attribute(owner, name, ast.Store()) if ast.unparse(owner) != "self":
                names.add(name)
    return names


def _computed_in(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        match statement:
            case ast.ClassDef():
                yield from _computed_in(statement.body)
            case ast.FunctionDef(name, parameters):
                defaults = filter(None, [*parameters.defaults, *parameters.kw_defaults])
                yield from [] if all(map(_is_literal, defaults)) else [name]
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if _is_literal(value):
                pass
            case ast.ImportFrom(names=aliases):
                yield from (alias.asname for alias in aliases if alias.asname)
            case ast.Import():
                pass
            case _:
                yield from _bound_in(statement)


def _bound_in(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.alias(name, asname):
                yield asname or name


def _is_literal(value: ast.expr | None) -> bool:
    kinds = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp)
    parts = ast.walk(value) if value else []
    return all(isinstance(part, kinds) for part in parts if isinstance(part, ast.expr))
