"""What an error from traced code says about the call. A regression test holds a copy."""

import dis
import linecache
import re
import sys
import traceback
from typing import Any

import torch

from .parts import NUMBERS, Misfit

# In the text of an error, or of the code's own `assert`.
OF_TYPES = re.compile(
    r"dtype|scalar ?type|same type|input type|output type|not implemented for|without overflow"
    r"|\b((b|sym)?float\d*|double|half|fp16|bf16)\b|isinstance|is_tensor"
    r"|(be|expected|not) (an? )?(torch.|symbolic)?tensor"
    r"|doesn't define __\w+__ method"
    r"|invalid combination of arguments|unsupported operand|does not require grad|requires_grad"
    r"|no_grad|grad.enabled",
    re.IGNORECASE,
)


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
