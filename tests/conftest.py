import pytest

collect_ignore = ["cases", "cli/stored"]  # inputs, some of them broken on purpose


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    """No test reads the user's cache, or prints differently under GitHub Actions."""
    cache = tmp_path_factory.getbasetemp() / "cache"
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(cache))
    for name in ("GITHUB_ACTIONS", "GITHUB_WORKSPACE", "SYMCHECK_JOBS", "SYMCHECK_START_METHOD"):
        monkeypatch.delenv(name, raising=False)
