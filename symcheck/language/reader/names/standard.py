"""The names that a spec can use without defining them."""

from __future__ import annotations

import symcheck
from symcheck.language.errors import suggestion
from symcheck.language.ops.scalars import PI, E
from symcheck.language.reader.library import calling, functional, torch_module
from symcheck.language.reader.names.meanings import Builtin, Meaning, Package, Text


def _builtins(names: str, prefix: str = "") -> dict[str, Meaning]:
    return {name: Builtin(prefix + name) for name in names.split()}


TRACE = 'to check PyTorch code as it is, declare it with `@traced("module:name")`'

PYTHON = _builtins(
    "abs all any bool divmod enumerate float int len list max min object pow property range "
    "reversed round staticmethod sum tuple zip"
)

SYMCHECK = _builtins(" ".join(symcheck.SPEC_NAMES)) | {"pi": PI}

MODULES: dict[str, dict[str, Meaning]] = {
    "__future__": _builtins("annotations"),
    "collections": {},
    "collections.abc": _builtins("Callable") | {"Sequence": Builtin("list")},
    "dataclasses": _builtins("dataclass field replace"),
    "math": _builtins("acos asin atan ceil cos erf exp floor log pow prod sin sqrt", "math.")
    | _builtins("atanh cosh erfc expm1 log10 log1p log2 sinh tan tanh", "math.")
    | _builtins("fabs isclose isfinite trunc", "math.")
    | {"e": E, "pi": PI},
    "symcheck": SYMCHECK,
    "typing": _builtins("Callable Final Generic TYPE_CHECKING TypeAlias TypedDict TypeVar")
    | {"List": Builtin("list"), "Sequence": Builtin("list"), "Tuple": Builtin("tuple")},
}
MODULES["torch.nn.functional"] = _builtins(" ".join(functional.FUNCTIONS), "F.")
MODULES["torch.nn"] = {"functional": Package("torch.nn.functional", MODULES["torch.nn.functional"])}
MODULES["torch.linalg"] = _builtins("norm vector_norm", "torch.linalg.")
MODULES["torch"] = {
    **_builtins(" ".join(name for name in torch_module.FUNCTIONS if "." not in name), "torch."),
    **{name: Text(name) for name in torch_module.DTYPES},
    **{name: Package(f"torch.{name}", MODULES[f"torch.{name}"]) for name in ("nn", "linalg")},
    "Tensor": Builtin("Tensor"),
    "pi": PI,
}


def missing(package: Package, name: str) -> str:
    """What to say of a name that a module lacks."""
    advice = suggestion(name, package.names)
    if name in ("inf", "nan") and package.name in ("math", "torch"):
        advice = f"; {calling.NO_INFINITY}"
    elif package.name.partition(".")[0] == "torch":
        advice += f"; {TRACE}"
    return f"`{package.name}` has no `{name}` that a spec can use{advice}"


def home_of(name: str) -> str | None:
    """The module to import `name` from."""
    order = ("symcheck", "collections.abc", "typing", "dataclasses")
    return next((module for module in order if name in MODULES[module]), None)
