"""Keeps code that is called on a guess from downloading, deleting or overwriting anything.

This stops accidents, such as a perceptual loss that fetches its weights. It is no sandbox."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

REFUSED = {
    "use the network": ("socket.connect", "socket.getaddrinfo", "urllib.Request"),
    "start a program": ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"),
    "change files": ("os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree"),
}
_DEEDS = {event: deed for deed, events in REFUSED.items() for event in events}
_guards: list[None] = []


@contextmanager
def harmless() -> Iterator[None]:
    _install()
    _guards.append(None)
    try:
        yield
    finally:
        _guards.pop()


@cache
def _install() -> None:
    tempfile.gettempdir()  # which writes a file the first time, and parts of torch ask for it
    sys.addaudithook(_refuse)


def _refuse(event: str, args: tuple[Any, ...]) -> None:
    if _guards:
        is_writing = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if is_writing and args[0] != os.devnull and not isinstance(args[0], int):
            event = "os.truncate"
        if event in _DEEDS:
            raise PermissionError(f"a trial run may not {_DEEDS[event]}")
