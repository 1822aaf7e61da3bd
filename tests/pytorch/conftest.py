import sys
import textwrap

import pytest

from symcheck import decide, language

collect_ignore = ["data"]

CODE = "import math, random\nimport torch\nimport torch.nn.functional as F\n"
SPEC = """\
from symcheck import Fin, Nat, Real, Tensor, assume, exp, grad, log, sizes, sqrt, theorem, traced
from symcheck import after, defined, evaluating, finite, initial, on_ranks, seeded, state
n, d = sizes("n d")
"""


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="the torch extra is not installed")


@pytest.fixture
def project(tmp_path):
    """Writes losses.py and, beside it, a spec. Returns the spec's path."""

    def write(code, spec, folder=tmp_path):
        if target := sys.modules.get("symcheck.pytorch.target"):
            target._workspace.cache_clear()  # the runner would start a new process
        folder.mkdir(exist_ok=True)
        (folder / "losses.py").write_text(CODE + textwrap.dedent(code))
        (folder / "spec.py").write_text(SPEC + textwrap.dedent(spec))
        return folder / "spec.py"

    return write


@pytest.fixture
def check(torch, project):
    """The result for one assertion about `f`, which is declared with these parameters."""

    def run(code, params, assertion, *, result="Real", given=None, options="", timeout=30, **where):
        spec = (
            f'@traced("losses:f"{options})\ndef f({params}) -> {result}: ...\n'
            f"@theorem\ndef claim({given or params}):\n    {assertion}\n"
        )
        (claim,) = language.Loader().load(project(code, spec, **where)).claims
        return decide.check(claim, timeout=timeout)

    return run
