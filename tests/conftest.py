import functools
import gc
import sys

import pytest

from symcheck.terms import term

gc.set_threshold(50_000, 20, 20)  # as in a worker
collect_ignore = ["cases", "cli/stored"]  # inputs, some of them broken on purpose


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """No test reads the user's cache, or prints differently under GitHub Actions.

    The tests keep every core busy, and a second worker would only import torch a second time."""
    cache = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(cache))
    monkeypatch.setenv("SYMCHECK_JOBS", "1")
    for name in ("GITHUB_ACTIONS", "GITHUB_WORKSPACE", "SYMCHECK_START_METHOD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def small_heap():
    """A traced claim has a process to itself, but here all share one. The tracer looks through
    every object for a file's functions, which takes seconds once its caches have filled."""
    yield
    for name in [name for name in sys.modules if name.startswith("symcheck.tensor.")]:
        for cached in _caches_of(name):
            cached.cache_clear()


@functools.cache
def _caches_of(module):
    return [each for each in vars(sys.modules[module]).values() if hasattr(each, "cache_clear")]


@pytest.fixture(autouse=True, scope="module")
def no_garbage():
    yield
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(term, "_TABLE_LIMIT", 0)
        term.trim()
    gc.collect()
