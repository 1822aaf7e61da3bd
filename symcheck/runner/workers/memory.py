"""Spares a worker the time that goes into handing out memory and taking it back."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable

MB = 2**20
BLOCK, BLOCKS = 30 * MB, 6  # two fit in one of glibc's heaps
HUGE_PAGE = 2 * MB
M_TOP_PAD, M_MMAP_THRESHOLD, MADV_HUGEPAGE = -2, -3, 14


def for_good(load: Callable[[], object]) -> None:
    """Calls `load`, and spares the garbage collector all that it makes."""
    gc.disable()
    load()
    gc.freeze()
    gc.enable()


def make_room_for_solvers() -> None:
    """Asks glibc to keep freed memory, and for huge pages in what this thread gets next.

    A proof makes and drops many z3 contexts, each with 17 MB of tables. Filling those takes 7 ms
    in new small pages, 2 in new huge ones, and under 1 in used ones."""
    if sys.platform != "linux":
        return
    from ctypes import CDLL, c_size_t, c_void_p

    libc = CDLL(None)
    if not hasattr(libc, "gnu_get_libc_version"):
        return
    libc.mallopt(M_MMAP_THRESHOLD, BLOCK + MB)
    libc.mallopt(M_TOP_PAD, 64 * MB)
    libc.malloc.restype = c_void_p
    for block in filter(None, [libc.malloc(BLOCK) for _ in range(BLOCKS)]):
        start = block + -block % HUGE_PAGE
        libc.madvise(c_void_p(start), c_size_t(BLOCK - HUGE_PAGE), MADV_HUGEPAGE)
        libc.free(c_void_p(block))
