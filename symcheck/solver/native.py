"""The functions of z3's C interface that we call, from the library that `z3-solver` installs.

Its own Python bindings take 20 ms to import, which is most of an easy claim, and look for the
library in the current folder first. A test compares each signature here with theirs.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

# The result, then the parameters, in the letters of `TYPES`. Each name starts with `Z3_`.
SIGNATURES = {
    "p:": "mk_config",
    "-:p": "del_config del_context",
    "p:p": "mk_context mk_bool_sort mk_int_sort mk_real_sort mk_true mk_params mk_simple_solver",
    "p:pp": "mk_not mk_int2real mk_unary_minus mk_solver_from_tactic solver_get_model "
    "solver_get_unsat_core algebraic_get_poly",
    "p:ppp": "mk_eq mk_le mk_ge mk_gt tactic_and_then tactic_using_params",
    "p:pppp": "mk_ite",
    "p:pua": "mk_add mk_mul mk_and mk_or",
    "p:ppua": "mk_app",
    "p:ppuap": "mk_func_decl",
    "p:ps": "mk_string_symbol mk_tactic",
    "p:psp": "mk_numeral",
    "p:ppu": "ast_vector_get",
    "-:pp": "set_error_handler solver_push solver_interrupt solver_inc_ref solver_dec_ref "
    "tactic_inc_ref tactic_dec_ref params_inc_ref params_dec_ref model_inc_ref model_dec_ref "
    "ast_vector_inc_ref ast_vector_dec_ref",
    "-:ppp": "solver_assert solver_set_params",
    "-:ppu": "solver_pop",
    "-:pppb": "params_set_bool",
    "-:pppu": "params_set_uint",
    "i:pp": "solver_check get_bool_value",
    "i:ppua": "solver_check_assumptions",
    "u:p": "get_error_code",
    "u:pp": "ast_vector_size algebraic_get_i",
    "b:pp": "is_algebraic_number",
    "b:pppba": "model_eval",
    "s:pu": "get_error_msg",
    "s:pp": "get_numeral_string",
    "s:pssssuap": "benchmark_to_smtlib_string",
}
TYPES: dict[str, Any] = {
    "-": None,
    "p": ctypes.c_void_p,
    "a": ctypes.POINTER(ctypes.c_void_p),
    "s": ctypes.c_char_p,
    "u": ctypes.c_uint,
    "i": ctypes.c_int,
    "b": ctypes.c_bool,
}
# These have no context to ask about an error, or leave an earlier error standing.
_UNCHECKED = ("_config", "_context", "_dec_ref", "_error_code", "_error_msg")
_FILE = {"win32": "libz3.dll", "darwin": "libz3.dylib"}.get(sys.platform, "libz3.so")


class SolverError(Exception):
    pass


def array(items: Sequence[Any]) -> tuple[int, Any]:
    return len(items), _array_type(len(items))(*items)


@cache  # ctypes would make the class again whenever the last such array is gone
def _array_type(length: int) -> Any:
    return ctypes.c_void_p * length


def _library() -> ctypes.CDLL:
    """A wheel has it inside the package, conda beside Python's, and Debian among the system's."""
    package = find_spec("z3")
    for folder in (*((package and package.submodule_search_locations) or ()), sys.prefix):
        if os.path.isfile(path := os.path.join(folder, "lib", _FILE)):
            return ctypes.CDLL(path)
    from ctypes.util import find_library

    if (found := find_library("z3") or find_library("libz3")) is None:
        raise ImportError(f"{_FILE} was not found. Run: pip install z3-solver")
    return ctypes.CDLL(found)


def _checked(result: Any, function: Any, arguments: tuple[Any, ...]) -> Any:
    if code := z.Z3_get_error_code(arguments[0]):
        raise SolverError(z.Z3_get_error_msg(arguments[0], code).decode())
    return result


def _functions(library: ctypes.CDLL) -> SimpleNamespace:
    found = {}
    for signature, names in SIGNATURES.items():
        result, *parameters = (TYPES[letter] for letter in signature.replace(":", ""))
        for name in names.split():
            function = found[f"Z3_{name}"] = library[f"Z3_{name}"]
            function.restype, function.argtypes = result, parameters
            if not name.endswith(_UNCHECKED):
                function.errcheck = _checked
    return SimpleNamespace(**found)


z = _functions(_library())
