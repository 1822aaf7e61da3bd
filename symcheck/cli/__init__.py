"""The `symcheck` command."""

import contextlib
import gc
import io
import os
import signal
import sys
from typing import NoReturn

from .statuses import INTERRUPTED


def run() -> NoReturn:
    """Runs the command line, then leaves without the interpreter's slow tidying up."""
    gc.set_threshold(100_000, 20, 20)  # nearly all that a run makes lives until its end
    _name_files_in_utf8()
    _prepare_streams()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt_once)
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


def _name_files_in_utf8() -> None:
    """Under the C locale Python can neither show nor make a path such as `é/a.py`, and only a new
    start changes that."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(
            sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"}
        )


def _prepare_streams() -> None:
    """A closed one, as after `>&-`, would lend its number to the next pipe that is opened."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _interrupt_once(*_: object) -> NoReturn:
    """`timeout` sends its signal twice, and the second must not cut the tidying up short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt
