"""What the runner owes to claims about real code."""

import importlib.util

import pytest

from tests.support.cli import TRUE, gate_case, python, spec, symcheck, write

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("torch"), reason="needs the torch extra"
)


def traced(name):
    return f"""
@traced("{name}:loss")
def {name}(z: Tensor[Real, n]) -> Real: ...

@theorem(needs=["h"])
def {name}_is_not_negative(z: Tensor[Real, n]):
    assume(h=(z >= 0).all())
    assert {name}(z) >= 0
"""


def test_the_cache_sees_the_code_that_traced_code_calls(tmp_path):
    spec(tmp_path / "specs/a.py", traced("total"))
    code = "from weights import W\nprint('noise')\ndef loss(z): return W * z.sum()\n"
    write(tmp_path / "total.py", code)
    write(tmp_path / "weights.py", "W = 2\n")

    def prove():
        done = symcheck("prove", "all", "--json", cwd=tmp_path / "specs")
        return done.results[0]["verdict"], done.json["cached"]

    assert [prove(), prove()] == [("proved", 0), ("proved", 1)]
    write(tmp_path / "setup.cfg", "[symcheck]\ndtypes = float32\n")
    assert prove() == ("proved", 0)
    write(tmp_path / "weights.py", "W = -2\n")
    assert prove() == ("refuted", 0)


def test_nothing_outside_the_recorded_code_makes_the_cache_stale(tmp_path):
    project = gate_case("stale_cache", tmp_path)
    done = symcheck("prove", "all", "--json", cwd=project, env={"PYTHONPATH": str(project / "e1")})
    assert list(done.verdicts.values()) == ["proved"] * 6
    switched = (project / "specs/s_switched.py").read_text().replace("v1", "v2")
    edits = {"cfg.json": "-1", "local_settings.py": "W = -1", "exp.py": "W = -1"}
    for name, content in (edits | {"specs/s_switched.py": switched}).items():
        write(project / name, content)
    env = {"PYTHONPATH": str(project / "e2"), "WEIGHT": "-1"}
    done = symcheck("prove", "all", "--json", cwd=project, env=env)
    assert list(done.verdicts.values()) == ["refuted"] * 6


def test_a_verdict_does_not_depend_on_what_was_imported_before(tmp_path):
    project = gate_case("import_order", tmp_path)
    done = symcheck("prove", "sa.py", "sb.py", "--jobs", "1", "--json", cwd=project)
    assert [result["verdict"] for result in done.results] == ["proved", "refuted"]


def test_code_that_ends_its_process_or_never_ends_costs_one_claim(tmp_path):
    spec(tmp_path / "a.py", traced("quits"), traced("spins"), TRUE)
    write(tmp_path / "quits.py", "import os\ndef loss(z): os._exit(0)\n")
    write(tmp_path / "spins.py", "def loss(z):\n    while True: pass\n")
    done = symcheck("prove", "a.py", "--json", "--timeout", "3", cwd=tmp_path)
    assert [result["verdict"] for result in done.results] == ["unknown", "unknown", "proved"]
    assert "crashed" in done.results[0]["reason"]
    assert "time limit" in done.results[1]["reason"]


def test_one_regression_file_holds_several_traced_claims(tmp_path):
    spec(tmp_path / "specs/a.py", traced("one"), traced("two"))
    for name in ("one", "two"):
        write(tmp_path / f"specs/{name}.py", "def loss(z): return z.sum()\n")
    assert symcheck("counterexample", "--pytest", "test_found.py", cwd=tmp_path).status == 0
    write(tmp_path / "specs/two.py", "def loss(z): return z.abs().sum()\n")
    assert "1 failed, 1 passed" in python("-m", "pytest", "test_found.py", cwd=tmp_path).out


def test_traced_code_is_looked_for_where_the_settings_are(tmp_path):
    assert symcheck("prove", "all", cwd=gate_case("nested_specs", tmp_path)).status == 0


def test_in_the_hook_a_missing_package_comes_with_the_way_to_supply_it(tmp_path):
    project = gate_case("hook_without_torch", tmp_path)
    hook = "import sys, runpy; sys.prefix = 'py_env-python3'; sys.modules['torch'] = None; "
    hook += "runpy.run_module('symcheck', run_name='__main__')"
    done = python("-c", hook, "prove", "all", cwd=project, env={"PRE_COMMIT": "1"})
    assert "symcheck-system" in done.out + done.err
    assert "pip install" not in done.out + done.err
