"""Spares a worker the time that goes into handing out memory and taking it back."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable

BLOCK = 30 * 2**20  # bytes; glibc takes more than 32 MB straight from the system
HUGE_PAGE = 2**21
MADV_HUGEPAGE = 14


def for_good(load: Callable[[], object]) -> None:
    """Calls `load`, and spares the garbage collector all that it makes."""
    gc.disable()
    load()
    gc.freeze()
    gc.enable()


def ask_for_huge_pages() -> None:
    """Marks the memory that this thread will get next. It is only a hint, and uses none.

    Each z3 context fills 17 MB of tables, which takes 7 ms in small pages and 2 in huge ones."""
    if sys.platform != "linux":
        return
    from ctypes import CDLL, c_size_t, c_void_p

    libc = CDLL(None)
    libc.malloc.restype = c_void_p
    libc.free(c_void_p(libc.malloc(BLOCK)))  # from now on glibc keeps blocks of this size
    blocks = [libc.malloc(BLOCK), libc.malloc(BLOCK)]
    for block in filter(None, blocks):
        start = block + -block % HUGE_PAGE
        libc.madvise(c_void_p(start), c_size_t(BLOCK - HUGE_PAGE), MADV_HUGEPAGE)
        libc.free(c_void_p(block))
