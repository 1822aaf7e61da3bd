"""The `symcheck` command."""

import contextlib
import gc
import io
import os
import sys
from typing import NoReturn

INTERRUPTED = 130


def run() -> NoReturn:
    """Runs the command line, then leaves without the interpreter's slow tidying up."""
    gc.set_threshold(100_000, 20, 20)  # nearly all that a run makes lives until its end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = 0
    try:
        from .commands import main

        main(prog_name="symcheck")
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit as leaving:
        status = int(leaving.code or 0)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)
