"""`symcheck` asserts of each run here that it printed no traceback."""

import re
import subprocess
import sys

import pytest

from tests.support.cli import FALSE, HEADER, TRUE, spec, symcheck, write

SOURCE = HEADER + TRUE + FALSE


def claim(assertion):
    return f"{HEADER}\n@theorem\ndef bad(x: Tensor[Real, n, d]):\n    assert {assertion}\n"


def test_the_form_of_a_file_does_not_change_verdicts(tmp_path):
    forms = {
        "bom.py": b"\xef\xbb\xbf" + SOURCE.encode(),
        "crlf.py": SOURCE.replace("\n", "\r\n"),
        "tabs.py": SOURCE.replace("    ", "\t"),
        "greek.py": re.sub(r"\bx\b", "θ", SOURCE),
        "latin.py": b"# coding: latin-1\n# caf\xe9\n" + SOURCE.encode(),
        "a folder/with spaces é.py": SOURCE,
    }
    for name, content in forms.items():
        write(tmp_path / "specs" / name, content)
    done = symcheck("prove", "all", "--json", cwd=tmp_path)
    assert [result["verdict"] for result in done.results] == ["proved", "refuted"] * len(forms)
    assert symcheck("prove", "all", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}).status == 1


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(claim("x >"), id="syntax"),
        pytest.param(claim("y > 0"), id="unknown name"),
        pytest.param(claim("x[0, 0, 0] > 0"), id="wrong shape"),
        pytest.param("from .bad import A\nfrom symcheck import theorem\nB = A\n", id="cycle"),
        pytest.param(HEADER.encode() + bytes(range(256)), id="binary"),
        pytest.param(SOURCE.encode("utf-16"), id="utf-16"),
        pytest.param(claim("(" * 5000 + "1" + ")" * 5000 + " > 0"), id="brackets"),
        pytest.param(claim("1e999999999 > 0"), id="exponent"),
        pytest.param(claim("9" * 5000 + " > 0"), id="digits"),
        pytest.param(SOURCE + "#" * 9_000_000, id="size"),
    ],
)
def test_an_unreadable_spec_exits_2_with_its_place_and_hides_no_other(tmp_path, content):
    write(tmp_path / "specs/bad.py", content)
    spec(tmp_path / "specs/good.py", TRUE)
    done = symcheck("prove", "all", "--json", cwd=tmp_path)
    assert done.status == 2
    assert re.match(r"specs/bad\.py:\d+:\d+: error: \S", done.err)
    assert done.results[0]["verdict"] == "error"
    assert done.verdicts["squares"] == "proved"


@pytest.mark.parametrize("content", ["", bytes(range(256))], ids=["empty", "binary"])
def test_a_file_that_is_named_has_to_be_a_spec(tmp_path, content):
    write(tmp_path / "a.py", content)
    done = symcheck("prove", "a.py", cwd=tmp_path)
    assert (done.status, done.err[:5]) == (2, "a.py:")


def test_an_unreadable_claim_hides_none_in_its_own_file(tmp_path):
    write(tmp_path / "a.py", claim("y > 0") + TRUE)
    done = symcheck("prove", "a.py", "--json", cwd=tmp_path)
    assert (done.status, done.verdicts) == (2, {"bad": "error", "squares": "proved"})
    assert symcheck("prove", "a.py::squares", cwd=tmp_path).status == 0


@pytest.mark.parametrize(("sign", "total"), [(" + ", 79800), (" - ", -79800)])
def test_a_sum_of_400_written_terms(tmp_path, sign, total):
    terms = sign.join(f"{k} * x" for k in range(400))
    spec(tmp_path / "a.py", f"@theorem\ndef long(x: Real):\n    assert {terms} == {total} * x\n")
    assert symcheck("prove", "a.py", "--html", "report.html", cwd=tmp_path).status == 0


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("command", ["prove a.py", "eval 9**9**9**9"])
def test_a_tower_of_powers_is_given_up_under_a_4_gb_cap(tmp_path, command):
    import resource

    write(tmp_path / "a.py", claim("9**9**9**9 < 0"))
    done = subprocess.run(
        [sys.executable, "-m", "symcheck", *command.split(), "--timeout", "1"],
        cwd=tmp_path,
        capture_output=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32)),
    )
    assert done.returncode in (1, 2)
    assert b"Traceback" not in done.stderr


def test_a_spec_is_never_executed(tmp_path):
    spec(tmp_path / "specs/a.py", "open('ran', 'w')\n", TRUE)
    assert symcheck("prove", "all", cwd=tmp_path).status == 2
    assert not (tmp_path / "ran").exists()


def test_an_error_under_many_claims_is_printed_once(tmp_path):
    uses = (f"@theorem\ndef {name}():\n    assert K > 0\n" for name in "ab")
    spec(tmp_path / "a.py", "K = 1 +\n", *uses, TRUE)
    done = symcheck("prove", "a.py", cwd=tmp_path)
    assert (done.status, done.err.count("K = 1 +")) == (2, 1)
    assert "a.py::b has the same error (a.py:4:8)" in done.err
    assert "proved   squares" in done.out


def test_pytorch_code_in_place_of_a_spec_gets_one_error(tmp_path):
    write(tmp_path / "losses.py", "import torch\ndef f(x): return x\ndef g(x): return x\n")
    done = symcheck("prove", "losses.py", cwd=tmp_path)
    assert (done.status, done.err.count("error:")) == (2, 1)
    assert "symcheck scan losses.py" in done.err
