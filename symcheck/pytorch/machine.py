"""Errors that show what this machine lacks, and no fault of the code."""

from __future__ import annotations

import linecache
import os
import re
import traceback

_DEVICE = re.compile(r"cuda|nvidia|\b(gpu|mps|xpu|npu)\b|not (compiled|linked) with", re.IGNORECASE)


class NotScripted(Exception):
    """Names what TorchScript would compute in another way than Python."""


def lacking(error: BaseException) -> str:
    """What the code needs, if that is why it raised."""
    if isinstance(error, NotScripted):
        return f"TorchScript for {error}, and symcheck runs it as Python"
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    text = linecache.getline(frame.f_code.co_filename, line)
    if _DEVICE.search(text + str(error) if isinstance(error, AssertionError) else str(error)):
        return "a GPU, and symcheck runs it on the CPU"
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):
        return "more memory"
    if isinstance(error, ImportError):
        return f"an import that fails here ({error})"
    if isinstance(error, OSError):
        return f"a file or a service that is not here ({error})"
    if isinstance(error, KeyError) and frame.f_globals is vars(os):
        return f"the environment variable {error}"
    return ""
