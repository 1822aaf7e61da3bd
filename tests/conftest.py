import pytest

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
