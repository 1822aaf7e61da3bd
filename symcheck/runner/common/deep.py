"""Room for recursion: a sum of a thousand written terms is a tree a thousand deep."""

import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

STACK_BYTES = 200 * 2**20  # address space, not memory; Windows allows under 256 MB
RECURSION_LIMIT = 50_000

_one_at_a_time = threading.Lock()  # the limit belongs to the whole process


def start_deep(work: Callable[[], None]) -> threading.Thread:
    """Starts `work` on a thread with a large stack, and raises the recursion limit to match."""
    sys.setrecursionlimit(RECURSION_LIMIT)
    usual = threading.stack_size(STACK_BYTES)
    try:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
    finally:
        threading.stack_size(usual)
    return thread


def deeply(work: Callable[[], T]) -> T:
    """Calls `work` with a large stack, and then puts the recursion limit back."""
    returned: list[T] = []
    raised: list[BaseException] = []

    def call() -> None:
        try:
            returned.append(work())
        except BaseException as error:
            raised.append(error)

    with _one_at_a_time:
        usual = sys.getrecursionlimit()
        start_deep(call).join()
        sys.setrecursionlimit(usual)
    if raised:
        raise raised[0]
    return returned[0]
