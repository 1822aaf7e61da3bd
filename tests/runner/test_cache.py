import shutil

import pytest

from tests.support.cli import FALSE, HARD, NEEDY, TRUE, python, spec, started, symcheck, write

POSITIVE = """
from limits import FLOOR

@theorem
def positive():
    assert FLOOR > 0
"""


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(folder))
    return folder


def prove(folder, *options):
    return symcheck("prove", "all", "--json", *options, cwd=folder)


def test_a_second_run_gives_the_same_results_and_writes_nothing_in_the_project(tmp_path):
    path = spec(tmp_path / "specs/a.py", TRUE, FALSE, NEEDY)
    first, second = prove(tmp_path), prove(tmp_path)
    assert (first.json["cached"], second.json["cached"]) == (0, 3)
    assert second.results == first.results
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


@pytest.mark.parametrize("command", ["prove all", "counterexample", "list", "--help"])
def test_a_cached_run_imports_no_solver_and_no_reader(tmp_path, command):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY)
    symcheck(*command.split(), cwd=tmp_path)
    done = python("-X", "importtime", "-m", "symcheck", *command.split(), cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert done.status == 0
    assert "click" in imported
    assert not imported & {"sympy", "torch", "symcheck.language.core", "multiprocessing"}


def test_an_imported_constant_flips_the_verdict(tmp_path):
    spec(tmp_path / "specs/a.py", POSITIVE, TRUE)
    write(tmp_path / "limits.py", "FLOOR = 1\n")
    assert prove(tmp_path).status == 0
    write(tmp_path / "limits.py", "FLOOR = 0\n")
    done = prove(tmp_path)
    assert done.verdicts == {"positive": "refuted", "squares": "proved"}
    assert done.json["cached"] == 1


def test_a_new_file_that_shadows_an_import_is_seen(tmp_path):
    spec(tmp_path / "specs/a.py", POSITIVE)
    write(tmp_path / "limits.py", "FLOOR = 1\n")
    assert prove(tmp_path).status == 0
    write(tmp_path / "specs/limits.py", "FLOOR = 0\n")
    assert prove(tmp_path).verdicts == {"positive": "refuted"}


def test_a_nearer_project_root_changes_what_is_imported(tmp_path):
    spec(tmp_path / "specs/inner/deep/a.py", POSITIVE)
    write(tmp_path / "limits.py", "FLOOR = 1\n")
    write(tmp_path / "specs/inner/limits.py", "FLOOR = 0\n")
    assert prove(tmp_path).status == 0
    write(tmp_path / "specs/inner/setup.cfg", "[symcheck]\nspecs = deep\n")
    assert prove(tmp_path).verdicts == {"positive": "refuted"}


def test_a_link_that_is_pointed_elsewhere_is_seen(tmp_path):
    (tmp_path / "specs").mkdir()
    link = tmp_path / "specs/a.py"
    link.symlink_to(spec(tmp_path / "true.py", TRUE))
    assert prove(tmp_path).status == 0
    link.unlink()
    link.symlink_to(spec(tmp_path / "false.py", FALSE))
    assert prove(tmp_path).verdicts == {"grows": "refuted"}


def test_places_follow_a_claim_that_moves(tmp_path):
    spec(tmp_path / "specs/a.py", FALSE)
    prove(tmp_path)
    spec(tmp_path / "specs/a.py", "\n\n\n", FALSE)
    cached, fresh = prove(tmp_path), prove(tmp_path, "--no-cache")
    assert (cached.json["cached"], fresh.json["cached"]) == (1, 0)
    assert cached.results[0]["line"] == fresh.results[0]["line"]
    assert cached.results[0]["counterexample"] == fresh.results[0]["counterexample"]


def test_a_failure_inside_a_definition_is_kept_until_that_moves(tmp_path):
    claim = """
    from defs import inverse
    @refuted
    def is_defined(x: Real):
        assert inverse(x) != 0
    """
    spec(tmp_path / "specs/a.py", claim)
    inverse = "\ndef inverse(x: Real) -> Real:\n    return 1 / x\n"
    runs = []
    for text in (inverse, inverse + "# below\n", "# above\n" + inverse):
        spec(tmp_path / "specs/defs.py", text)
        runs.append(prove(tmp_path))
    assert [run.json["cached"] for run in runs] == [0, 1, 0]
    first, second, third = (run.results[0]["counterexample"] for run in runs)
    assert first == second != third


def test_unknown_is_not_kept(tmp_path):
    spec(tmp_path / "specs/a.py", HARD)
    prove(tmp_path, "--timeout", "0.1")
    again = prove(tmp_path, "--timeout", "0.1")
    assert (again.status, again.verdicts, again.json["cached"]) == (1, {"fermat": "unknown"}, 0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b'"refuted"', b'"proved"'),
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"\xff\x00" * 99,
    ],
)
def test_a_damaged_cache_is_ignored(tmp_path, cache, damage):
    spec(tmp_path / "specs/a.py", FALSE)
    prove(tmp_path)
    [record] = cache.iterdir()
    record.write_bytes(damage(record.read_bytes()))
    done = prove(tmp_path)
    assert (done.verdicts, done.json["cached"]) == ({"grows": "refuted"}, 0)


def test_a_record_does_not_serve_another_file(tmp_path, cache):
    spec(tmp_path / "true/specs/a.py", TRUE)
    spec(tmp_path / "false/specs/a.py", FALSE)
    prove(tmp_path / "true")
    [true_record] = cache.iterdir()
    prove(tmp_path / "false")
    [false_record] = set(cache.iterdir()) - {true_record}
    shutil.copy(true_record, false_record)
    assert prove(tmp_path / "false").verdicts == {"grows": "refuted"}


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(spec(tmp_path / "specs/a.py", TRUE)))
    assert prove(tmp_path).status == 0


def test_parallel_runs_share_it(tmp_path):
    spec(tmp_path / "specs/a.py", TRUE, NEEDY)
    runs = [started("prove", "all", cwd=tmp_path) for _ in range(3)]
    assert all("OK: 2 proved" in run.communicate()[0] for run in runs)
    assert prove(tmp_path).json["cached"] == 2
