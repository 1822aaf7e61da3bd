"""The `@traced` declarations that a project's specs already have."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path

from symcheck.runner.projects.discovery import python_files
from symcheck.runner.projects.project import Project

from ..infer.hints import LIST_LENGTH, Input
from ..infer.known import INTEGERS, Known
from ..infer.shapes import axis_in
from ..search.modules import Module
from ..usage.signature import Key

FLOATS = ("Real", "float", "Float16", "BFloat16", "Float32", "Float64")
MOST_PER_TARGET = 3


class Unusual(Exception):
    """A declaration with types that no usage describes. The signature is inferred instead."""


def in_project(project: Project) -> dict[str, list[Known]]:
    """By target."""
    found: dict[str, list[Known]] = {}
    for place in project.specs if project.root is not None else ():
        for file in python_files(place) if place.is_dir() else [place]:
            for target, known in _in_file(file):
                found[target] = [*found.get(target, ()), known][:MOST_PER_TARGET]
    return found


def _in_file(file: Path) -> Iterator[tuple[str, Known]]:
    body = Module(file.stem, file, ()).tree.body
    names: dict[str, ast.AST] = {n.name: n for n in body if isinstance(n, ast.ClassDef)}
    for node in body:
        match node:
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.Call):
                names[name] = value
            case ast.FunctionDef(
                decorator_list=[ast.Call(function, [ast.Constant(str(target))], keywords)]
            ) if ast.unparse(function).endswith("traced"):
                try:
                    known = _known(node, keywords, names, f"as declared in {file.name}")
                except Unusual:
                    continue
                yield target.removesuffix(".forward").removesuffix(".__call__"), known


def _known(
    node: ast.FunctionDef, keywords: list[ast.keyword], names: Mapping[str, ast.AST], source: str
) -> Known:
    known = Known(source, [])
    for keyword in keywords:
        value = _resolved(keyword.value, names)
        try:
            known.options[keyword.arg or ""] = ast.literal_eval(value)
        except ValueError:
            known.sized[keyword.arg or ""] = _axis(value, names)
    taken = node.args
    positional = [*taken.posonlyargs, *taken.args]
    defaults = [*[None] * (len(positional) - len(taken.defaults)), *taken.defaults]
    for each, default in zip([*positional, *taken.kwonlyargs], [*defaults, *taken.kw_defaults]):
        if isinstance(default, ast.Constant) and default.value is not ...:
            known.options[each.arg] = default.value
        elif default is None and each.annotation is not None:
            known.inputs += _inputs(each.arg, (None,), each.annotation, names)
    return known


def _inputs(
    argument: str, keys: tuple[Key | None, ...], kind: ast.AST, names: Mapping[str, ast.AST]
) -> list[Input]:
    made = Input(keys[0] if isinstance(keys[0], str) else argument, argument, keys, ())
    match _resolved(kind, names):
        case ast.Subscript(ast.Name("list"), item) if keys == (None,):
            return _inputs(argument, tuple(range(LIST_LENGTH)), item, names)
        case ast.ClassDef(bases=[ast.Name("TypedDict")], body=body) if keys == (None,):
            fields = [
                (ast.unparse(f.target), f.annotation) for f in body if isinstance(f, ast.AnnAssign)
            ]
            return [each for key, item in fields for each in _inputs(argument, (key,), item, names)]
        case ast.Subscript(ast.Name("Tensor"), ast.Tuple([item, *axes])):
            made.shape = tuple(_axis(axis, names) for axis in axes)
        case ast.Subscript(ast.Name("Tensor"), item):
            pass
        case ast.Name("Real" | "float") as item:
            made.is_number, made.domains = True, ("positive",)
        case _:
            raise Unusual
    match item:
        case ast.Subscript(ast.Name("Fin"), bound):
            made.domains, made.bound = ("labels",), _axis(bound, names)
        case ast.Name("bool"):
            made.domains = ("mask",)
        case ast.Name("int" | "Nat"):
            made.domains = INTEGERS
        case _ if ast.unparse(item) not in FLOATS:
            raise Unusual
    return [made]


def _resolved(node: ast.AST, names: Mapping[str, ast.AST]) -> ast.AST:
    return names.get(node.id, node) if isinstance(node, ast.Name) else node


def _axis(node: ast.AST, names: Mapping[str, ast.AST]) -> str:
    axis = axis_in(ast.unparse(_resolved(node, names)))
    if axis is None:
        raise Unusual
    return axis
