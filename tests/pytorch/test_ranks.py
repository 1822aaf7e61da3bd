"""`on_ranks`: models against the simulated group and against real gloo processes, and verdicts."""

import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

from symcheck import decide, language  # noqa: E402
from tests.support import cases, gloo, programs  # noqa: E402
from tests.support.tracing import Traced, agree, functions_in  # noqa: E402

FILE = Path(__file__).parent / "data" / "ranks" / "collectives.py"
SEEDS = range(2)  # benchmarks/generated.py runs many more

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")


def test_each_collective_matches_real_processes(tmp_path):
    generated = programs.write(tmp_path / "drawn.py", programs.with_collectives, SEEDS)
    assert gloo.differences([FILE, generated], 2, tmp_path, lengths=[3]) == []


@pytest.mark.parametrize("gradient", [False, True], ids=["value", "gradient"])
@pytest.mark.parametrize("ranks", [1, 3])
def test_other_numbers_of_ranks_match_eager_runs(ranks, gradient):
    traced = Traced(functions_in(FILE)["with_a_gather_layer"], gradient, ranks)
    assert traced.gaps == []
    assert all(agree(got, expected) for _, got, expected in traced.runs(range(3)))


@cases.of("ranks")
def test_a_labelled_claim_is_settled(case):
    cases.check(case)


CODE = """
import torch.distributed as dist
{top}
def f(x):
    rank = dist.get_rank()
    {body}
    return x
"""
SPEC = """
from symcheck import on_ranks, seeded
@traced("losses:f")
def f(x: Tensor[Real, n]) -> Tensor[Real, n]: ...
@theorem
def claim(x: Tensor[Real, 2, n + 2]):
    y = {call}(x)
    assert ({assertion}).all()
"""


@pytest.fixture
def verdict(project):
    def run(body, assertion="abs(y) >= 0", top="", call="on_ranks(f, 2)", timeout=10):
        code = CODE.format(top=top, body=body.replace("|", "\n    "))
        spec = project(code, SPEC.format(call=call, assertion=assertion))
        return decide.check(language.Loader().load(spec).claims[0], timeout=timeout)

    return run


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("rank and dist.barrier()", "rank 1 waits in `barrier`, and rank 0 has returned"),
        ("dist.broadcast(x, rank)", "`broadcast from 1`"),
        ("dist.all_reduce(x) if rank else dist.barrier()", "where rank 0 calls `barrier`"),
        ("dist.all_reduce(x[rank:])", "differ in size"),
        ("dist.all_reduce(x.long() if rank else x)", "torch.int64"),
        ("rank or dist.all_reduce(x * 1, async_op=True)", "rank 1 never joins"),
        ("dist.send(x, 1 - rank)|dist.recv(x, 1 - rank)", "rank 0 waits in `send"),
    ],
)
def test_ranks_that_disagree_refute_the_claim(verdict, body, words):
    result = verdict(body)
    assert result.verdict == "refuted"
    assert words in " ".join(result.counterexample.explanation)


@pytest.mark.parametrize(
    ("body", "assertion"),
    [
        ("dist.reduce(x, 0)", "y[1] == x[1]"),  # true of NCCL, but not of gloo
        ("dist.all_reduce(x[::2])", "abs(y) >= 0"),
        ("work = dist.all_reduce(x, async_op=True)|x = x * 1|work.wait()", "y == x"),
        ("work = dist.all_reduce(x, async_op=True)|x /= 2|work.wait()", "y == x.sum(0)"),
        ("work = dist.all_reduce(x, async_op=True)|x /= 2|work.wait()", "y == x.mean(0)"),
        ("for entry in x: dist.barrier()", "y == x"),
    ],
)
def test_what_a_backend_leaves_open_is_unknown(verdict, body, assertion):
    assert verdict(body, assertion, timeout=1).verdict == "unknown"


@pytest.mark.parametrize("how", ["MAX", "MIN"])
@pytest.mark.parametrize("call", ["all_reduce(x", "reduce(x, 0", "reduce_scatter(x, [x * 1] * 2"])
@pytest.mark.parametrize("assertion", ["y[0] == 7", "y[0] == 1"])
def test_a_backend_may_keep_or_drop_the_nan_of_one_rank(verdict, how, call, assertion):
    body = f"x = x * 0 + (1 if rank else torch.nan)|dist.{call}, dist.ReduceOp.{how})"
    result = verdict(f"{body}|x = x.nan_to_num(7)", assertion, top="import torch", timeout=0.5)
    assert result.verdict == "unknown"


def test_a_float32_nan_that_a_backend_may_keep_is_unknown(verdict):
    body = "e = (x * 9 * rank).exp()|x = e / e|dist.all_reduce(x, dist.ReduceOp.MAX)"
    result = verdict(body, "y == 1")
    assert result.verdict == "unknown"
    assert "in float32" in result.reason


def test_the_root_of_a_reduce_has_the_sum(verdict):
    assert verdict("dist.reduce(x, 0)", "y[0] == x.sum(0)").verdict == "proved"


def test_ranks_draw_apart_unless_they_are_seeded(verdict):
    body, same = "x = torch.rand_like(x)", "y[0] == y[1]"
    assert verdict(body, same).verdict == "refuted"
    assert verdict(body, same, call="seeded(on_ranks(f, 2))").verdict == "proved"


def test_a_rank_kept_in_a_global_is_not_shared(verdict):
    body = "KEPT.setdefault('rank', rank)|x = x * 0 + KEPT['rank']"
    assert verdict(body, "y[1] == 1", top="KEPT = {}", timeout=1).verdict == "unknown"
    assert verdict(body, "y[1] == 0", top="KEPT = {}").verdict == "refuted"


def test_the_regression_test_needs_torch_alone(verdict, tmp_path):
    test = verdict("dist.all_reduce(x)", "y == x").counterexample.test
    (tmp_path / "test_found.py").write_text(test)
    script = (
        "import sys; sys.modules['symcheck'] = None; import test_found; test_found.test_claim()"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stderr.splitlines()[-1] == "AssertionError: (y == x).all()"


DRAWING = """
import torch.distributed as dist
class f(torch.nn.Module):
    def __init__(self):
        super().__init__()
        {built}
        self.noise, self.weight = torch.randn(()), torch.nn.Parameter(torch.randn(()))
    def forward(self, x):
        {first}
        return x * 0 + {read}
"""
BY_RANK = "torch.manual_seed(dist.get_rank())"


@pytest.mark.parametrize(
    ("built", "first", "read", "call", "expected"),
    [
        (BY_RANK, "pass", "self.noise", "f", "refuted"),
        (BY_RANK, "pass", "self.noise", "initial(f)", "refuted"),
        ("pass", BY_RANK, "torch.rand(())", "seeded(f)", "refuted"),
        ("pass", "pass", "self.noise", "f", "unknown"),
        ("pass", "pass", "self.weight", "f", "proved"),
        ("pass", "pass", "self.weight", "initial(f)", "proved"),
        ("pass", "pass", "torch.rand(())", "seeded(f)", "proved"),
    ],
)
def test_ranks_may_seed_themselves_apart(project, built, first, read, call, expected):
    code = DRAWING.format(built=built, first=first, read=read)
    spec = project(code, SPEC.format(call=f"on_ranks({call}, 2)", assertion="y[0] == y[1]"))
    (claim,) = language.Loader().load(spec).claims
    assert decide.check(claim, timeout=1 if expected == "unknown" else 10).verdict == expected


@pytest.mark.parametrize(
    ("body", "assertion", "wrong"),
    [
        ("dist.all_reduce(x, group=kept.GROUP)", "y[0] == y[1]", "refuted"),
        ("x = x * 0 + kept.RANK", "y[0] == y[1]", "proved"),
        ("x = x * 0 + kept.RANK", "y[1] == 1", "refuted"),
    ],
)
def test_each_rank_imports_for_itself(verdict, tmp_path, body, assertion, wrong):
    kept = "import torch.distributed as d\nGROUP, RANK = d.group.WORLD, d.get_rank()\n"
    (tmp_path / "kept.py").write_text(kept)
    assert verdict(f"import kept|{body}", assertion, timeout=1).verdict not in (wrong, "error")


def test_a_module_that_ignores_the_group_may_be_imported_in_a_call(verdict, tmp_path):
    (tmp_path / "plain.py").write_text("def double(x): return 2 * x\n")
    assert verdict("from plain import double|x = double(x)", "y == 2 * x").verdict == "proved"
