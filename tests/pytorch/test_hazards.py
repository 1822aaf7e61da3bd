"""Ways in which a tracer can prove a false claim. Each false claim here is right for the generic
run that a naive tracer would record."""

import re

import pytest

BRIEF = 0.5  # seconds, for a claim that no search can settle
VECTOR = "x: Tensor[Real, n]"
MATRIX = "x: Tensor[Real, n, d]"
PAIR = "x: Tensor[Real, n], y: Tensor[Real, n]"

REFUTED = {
    "a size of 0": ("def f(x): return x.mean() * 0", VECTOR, "f(x) == 0"),
    "a size of 1": ("def f(x): return x.var() * 0 if len(x) else 0", VECTOR, "f(x) == 0"),
    "squeeze": ("def f(x): return x.squeeze().dim()", MATRIX, "f(x) == 2"),
    "a guard on a size": ("def f(x): return int(x.shape[0] > 6)", VECTOR, "f(x) == 0"),
    "a guard on parity": ("def f(x): return 1 if len(x) % 2 else 0", VECTOR, "f(x) == 1"),
    "equal sizes": ("def f(x): return 0 if x.size(0) == x.size(1) else 1", MATRIX, "f(x) == 1"),
    "sizes that must agree": ("def f(x): return (x + x.T).sum() * 0", MATRIX, "f(x) == 0"),
    "two tensors of one shape": ("def f(x, y): return (x - y).sum()", PAIR, "f(x, y) == 0"),
    "a float made from a size": ("def f(x): return float(len(x)) / 3", VECTOR, "f(x) == 1"),
    "item": ("def f(x): return x.sum().item()", VECTOR, "f(x) >= 0"),
    "a branch on data": ("def f(x): return 1 if x.sum() == 17 else 0", VECTOR, "f(x) == 0"),
    "an exception": ("def f(x):\n    assert len(x) != 2\n    return 0", VECTOR, "f(x) == 0"),
    "detach": (
        "def f(x): return (x * x.detach()).sum()",
        VECTOR,
        '(grad(f, "x")(x) == 2 * x).all()',
    ),
    "a kink": (
        "def f(x): return (x.relu() - (-x).relu()).sum()",
        VECTOR,
        '(grad(f, "x")(x) == 1).all()',
    ),
    "zero times undefined": ("def f(x): return (0 * x.log()).sum()", VECTOR, "f(x) == 0"),
    "where in a gradient": (
        "def f(x): return torch.where(x > 0, x.sqrt(), 0).sum()",
        VECTOR,
        '(grad(f, "x")(x) >= 0).all()',
    ),
    "a custom backward": (
        "class Flip(torch.autograd.Function):\n"
        "    forward = staticmethod(lambda ctx, x: x.clone())\n"
        "    backward = staticmethod(lambda ctx, g: -g)\n"
        "def f(x): return Flip.apply(x).sum()",
        VECTOR,
        '(grad(f, "x")(x) == 1).all()',
    ),
    "a backward that asks what records": (
        "class Add(torch.autograd.Function):\n"
        "    forward = staticmethod(lambda ctx, x, y: x + y)\n"
        "    backward = staticmethod(lambda ctx, g: (-g if ctx.needs_input_grad[1] else g, g))\n"
        "add = Add.apply\n"
        "def f(x, y): return add(x, y).sum()",
        PAIR,
        '(grad(f, "x")(x, y) == 1).all()',
    ),
    "a comparison tested by identity": (
        "def g(flag): return int(flag is True)\ndef f(x): return g(len(x) > 10)",
        VECTOR,
        "f(x) == 0",
    ),
    "an entry tested by identity": (
        "def f(x): return int((x.sum() > 500).item() is True)",
        VECTOR,
        "f(x) == 0",
    ),
    "a pattern on a shape": (
        "def f(x):\n    match x.shape:\n        case (int(), 32): return 1\n    return 0",
        MATRIX,
        "f(x) == 0",
    ),
    "an attribute of a size": (
        "def f(x): return int(hasattr(len(x), 'denominator') and len(x) > 20)",
        VECTOR,
        "f(x) == 0",
    ),
    "a branch that a symbol hides": (
        "def f(x): return int(len(x).__class__ is int and len(x) > 20)",
        VECTOR,
        "f(x) == 0",
    ),
    "a late step of a loop": (
        "def f(x): return sum(1 for i in range(len(x)) if i == 100)",
        VECTOR,
        "f(x) == 0",
    ),
    "a swallowed error that only tracing causes": (
        "def f(x):\n    try:\n        return {1000: 1}.get(x.shape[0], 0)\n"
        "    except TypeError:\n        return 0",
        VECTOR,
        "f(x) == 0",
    ),
    "code that can tell that it is traced": (
        "def f(x): return 0 if x.__class__ is not torch.Tensor else 1",
        VECTOR,
        "f(x) == 0",
    ),
    "the text of an entry": ("def f(x): return int('7.5' in repr(x))", VECTOR, "f(x) == 0"),
    "a cast to half": ("def f(x): return (x.half() - x).sum()", VECTOR, "f(x) == 0"),
    "a divisor of -0.0": (
        "def f(x): return (-1 / -x.abs()).exp().clamp(max=1) * (x == 0)",
        "x: Real",
        "f(x) == 0",
    ),
    "a division by a Python zero": ("def f(t): return 1 / (1 / t)", "t: Real", "f(0) == 0"),
    "a dtype told by a class": (
        "def f(x): return isinstance(x, (int, torch.FloatTensor)) * 1.0",
        VECTOR,
        "f(x) == 0",
    ),
    "a write under the parts of chunk": (
        "def f(x):\n    head = x.chunk(2)[0]\n    x *= 2\n    return head.square().sum()",
        "x: Tensor[Real, n + 2]",
        "f(x) >= 0",
    ),
    "a write to each row": (
        "def f(x):\n    for row in x:\n        row *= 2\n    return x.square().sum()",
        "x: Tensor[Real, n + 6, d]",
        "f(x) >= 0",
    ),
    "a memory format that makes no copy": (
        "def f(x):\n    y = x.permute(0, 3, 1, 2).to(memory_format=torch.channels_last)\n"
        "    y += 1\n    return x.sum()",
        "x: Tensor[Real, n, 2, 2, 2]",
        "f(x) == x.sum()",
    ),
    "booleans add as or": (
        "def f(m): return (m + m).sum()",
        "m: Tensor[bool, n]",
        "f(m) == 2 * sum(b for b in m)",
    ),
    "an integer cast": (
        "def f(k): return (k / 2).long().sum()",
        "k: Tensor[int, n]",
        "2 * f(k) == k.sum()",
    ),
    "dtypes that mix in every form": (
        "def f(x): return x.float() @ x.double()",
        VECTOR,
        "f(x) >= 0",
    ),
    "strides": ("def f(x): return x.T.view(-1).sum()", MATRIX, "f(x) == x.sum()"),
    "a write through a view": (
        "def f(x):\n    y = x.clone()\n    y[1:].zero_()\n    return y.sum()",
        VECTOR,
        "f(x) == x.sum()",
    ),
    "a shape that depends on data": ("def f(x): return x[x > 0].mean()", VECTOR, "f(x) > 0"),
    "the off-diagonal trick, off by one": (
        "def f(x):\n    n = len(x)\n    return x.flatten()[:-1].view(n - 1, n + 1)[:, :-1].sum()",
        "x: Tensor[Real, n + 1, n + 1]",
        "f(x) == x.sum() - sum(x[i, i] for i in range(n + 1))",
    ),
    "a result of the wrong shape": (
        "def f(x): return x.sum(0, keepdim=True)",
        VECTOR,
        "f(x) == x.sum()",
    ),
    "an integer that wraps": (
        "def f(k): return k.to(torch.int8).sum()",
        "k: Tensor[int, n]",
        "f(k) == k.sum()",
    ),
    "a cheap stand-in for infinity": (
        "def f(x): return torch.cat([x, x.new_full((1,), -1e4)]).max()",
        "x: Tensor[Real, n + 1]",
        "f(x) == max(x)",
    ),
}

UNKNOWN = {
    "torch's random numbers": ("def f(x): return (torch.rand(()) < 1e-9) * 1.0", "of the seeds"),
    "Python's random numbers": ("def f(x): return float(random.random() < 1e-9)", "random"),
    "random numbers drawn on import": (
        "W = torch.rand(2)\ndef f(x): return (W.sum() < 1e-9) * 1.0",
        "random",
    ),
    "a rare draw on import": ("ON = random.random() < 1e-9\ndef f(x): return ON * 1.0", "`ON`"),
    "a draw that is passed on": (
        "P, D = random.random(), {}\ndef fill(): D['on'] = P < 1e-9\nfill()\n"
        "def f(x): return D['on'] * 1.0",
        "`D`",
    ),
    "a seed from the clock": (
        "import time\nrandom.seed(int(time.time()))\nON = random.random() < 1e-9\n"
        "def f(x): return ON * 1.0",
        "`ON`",
    ),
    "a draw before the seed": (
        "ON = random.random() < 1e-9\nrandom.seed(0)\ndef f(x): return ON * 1.0",
        "`ON`",
    ),
    "a rare draw from a new generator": (
        "ON = random.Random().random() < 1e-9\ndef f(x): return ON * 1.0",
        "`ON`",
    ),
    "a rare draw that picks the code": (
        "def f(x): return 0\nif torch.rand(()).item() < 1e-9:\n    def f(x): return 1",
        "`f`",
    ),
    "a rare tensor on import": ("W = (torch.randn(2) - 7).relu()\ndef f(x): return W[0]", "random"),
    "a global counter": (
        "calls = 0\ndef f(x):\n    global calls\n    calls += 1\n    return float(calls > 10**6)",
        "changing `calls`",
    ),
    "a global list that grows": (
        "bank = []\ndef add(): bank.append(1)\ndef f(x): return add() or float(len(bank) > 10**6)",
        "changing `bank`",
    ),
    "a counter in a closure": (
        "def made(calls):\n    return lambda x: float(next(calls) > 10**6)\n"
        "f = made(__import__('itertools').count())",
        "changing `calls`",
    ),
    "a counter on a class": (
        "class f(torch.nn.Module):\n    calls = 0\n    def forward(self, x):\n"
        "        f.calls += 1\n        return float(f.calls > 10**6)",
        "changing `calls`",
    ),
    "a generator of its own": (
        "rng = random.Random(0)\ndef f(x): return float(rng.random() < 1e-6)",
        "changing `rng`",
    ),
    "a new generator": ("def f(x): return float(random.Random().random() < 1e-6)", "random"),
    "state that may be infinite": (
        "class f(torch.nn.Module):\n    least = math.inf\n    def see(self, v): self.least = v\n"
        "    def forward(self, x): return (self.least + x.sum()).isinf() * (len(x) == 900) * 1.0",
        "may be infinite",
    ),
    "a power that Python rounds to 1": (
        "def f(x): return int(1 - 0.99 ** len(x) >= 1)",
        "rounding",
    ),
    "a domain that Python's rounding leaves": (
        "def f(x): return 0 * math.atanh(math.tanh((x > 0).sum().item() / 1e4))",
        "rounding",
    ),
    "a product stored as an integer": (
        "def f(x): return torch.tensor(len(x) * 0.0029, dtype=torch.long) - 29 * len(x) // 10000",
        "rounding",
    ),
    "a root that Python's rounding spoils": (
        "def f(x): return 0 * math.sqrt(len(x) * 0.00029 - 29) if len(x) >= 10**5 else 0",
        "rounding",
    ),
    "a float that a loop halves until it is 0": (
        "def f(x):\n    t = 1.0\n    for _ in range(len(x)): t *= 0.5\n"
        "    return int(not t > 0 and len(x) > 10**5)",
        "rounding",
    ),
    "a cached tensor that changes": (
        "import functools\n@functools.cache\ndef calls(): return torch.zeros(())\n"
        "def f(x): return (calls().add_(1) > 10**6) * 1.0",
        "has cached",
    ),
    "a cached list that grows": (
        "import functools\n@functools.cache\ndef bank(): return []\n"
        "def f(x): return bank().append(1) or float(len(bank()) > 10**6)",
        "has cached",
    ),
    "a root that Python makes complex": (
        "def f(x): return 0 * abs((2 - len(x) / 2) ** 0.5)",
        "complex",
    ),
    "a resized `out`": (
        "def f(x): return torch.neg(x.detach(), out=x.new_empty(0)).sum() * 0",
        "resizes",
    ),
    "the clock": ("import time\ndef f(x): return float(time.time() < 1)", "`time.time`"),
    "a global tensor that changes": (
        "calls = torch.zeros(())\ndef f(x): return (calls.add_(1) > 10**6) * 1.0",
        "outlives the call",
    ),
    "a swallowed failure of the tracer": (
        "def f(x):\n    try:\n        return (x.sum().view(torch.int64) == 77) * 1.0\n"
        "    except BaseException:\n        return 0",
        "not supported",
    ),
    "the text of a size": ("def f(x): return float(str(len(x)) == '77')", "the text of"),
    "the text of a shape": (
        "def f(x):\n    key = f'{x.shape}'\n    return int('77' in key)",
        "the text of",
    ),
    "a GPU": ("def f(x): return x.cuda().sum() * 0", "needs a GPU"),
    "a check for a GPU": ("def f(x):\n    assert x.is_cuda\n    return 0", "needs a GPU"),
    "a late import": ("def f(x):\n    import no_such_kernel\n    return 0", "no_such_kernel"),
    "a file": ("def f(x): return len(open('/no/such.yaml').read())", "a file"),
    "a variable": ("import os\ndef f(x): return os.environ['NO_SUCH']", "variable 'NO_SUCH'"),
    "a stride": ("def f(x): return x.stride(0) - 1", "`stride`"),
    "memory that was never set": ("def f(x): return torch.empty(()) * 0", "`empty`"),
    "a cast to half": ("def f(x): return (x.half() > 0).sum() * 0", "`floating`"),
    "a fill that its type cannot hold": (
        "def f(x): return torch.full((1,), len(x), dtype=torch.uint8).sum() * 0",
        "may not hold",
    ),
}


@pytest.mark.parametrize("hazard", REFUTED)
def test_false_claim_is_refuted(check, hazard):
    code, params, claim = REFUTED[hazard]
    assert check(code, params, f"assert {claim}").verdict == "refuted"


@pytest.mark.parametrize("hazard", UNKNOWN)
def test_what_is_not_modelled_is_unknown(check, hazard):
    code, reason = UNKNOWN[hazard]
    result = check(code, VECTOR, "assert f(x) == 0", timeout=BRIEF)
    assert result.verdict == "unknown"
    assert reason in result.reason


def test_an_argument_times_a_tiny_constant_may_underflow(check):
    code, claim = "def f(x): return float(x * 1e-200 > 0)", "assume(x > 0); assert f(x) == 1"
    assert check(code, "x: float", claim, timeout=BRIEF).verdict != "proved"


def test_a_cache_passes_nothing_between_a_trace_and_a_real_run(check):
    code = "import functools\n@functools.cache\ndef kept(): return {}\ndef f(x): return kept() * 1"
    assert check(code.format("torch.ones(())"), VECTOR, "assert f(x) == 1").verdict == "proved"
    found = check(code.format("torch.rand(()).item()"), VECTOR, "assert f(x) > 1e-6", timeout=BRIEF)
    assert found.verdict == "unknown"


@pytest.mark.parametrize(
    "value", ["1.001 ** len(x)", "math.exp(len(x) / 999)", "1 / 0.999 ** len(x)"]
)
def test_a_python_float_of_a_size_may_leave_its_range(check, value):
    code = f"def f(x): return {value}"
    assert check(code, VECTOR, "assert f(x) > 0", timeout=BRIEF).verdict != "proved"
    assert check(code, VECTOR, "assume(n <= 100); assert f(x) > 0").verdict == "proved"


@pytest.mark.parametrize(
    ("value", "params", "bounded"),
    [
        ("math.exp(x.sum().item())", VECTOR, "x.sum() <= 9"),
        ("1 / (1 + math.exp(-x))", "x: float", "x >= -9"),
        ("math.cosh(x)", "x: float", "abs(x) <= 9"),
        ("1 / math.exp(-abs(x))", "x: float", "abs(x) <= 9"),
        ("1 / (2 * math.exp(-abs(x)))", "x: float", "abs(x) <= 9"),
        ("1 / (math.exp(-abs(x)) + math.exp(-2 * abs(x)))", "x: float", "abs(x) <= 9"),
        ("sum(math.exp(i) for i in range(len(x)))", VECTOR, ""),
    ],
)
def test_a_python_float_of_any_number_may_leave_its_range(check, value, params, bounded):
    code, claim = f"def f(x): return {value}", "assert f(x) >= 0"
    assert check(code, params, claim, timeout=BRIEF).verdict != "proved"
    assert not bounded or check(code, params, f"assume({bounded}); {claim}").verdict == "proved"


@pytest.mark.parametrize("product", ["np.{}(100) * len(x)", "len(x) * np.{}(100)"])
def test_numpys_small_integers_wrap_around(check, product):
    pytest.importorskip("numpy")
    code, claim = f"import numpy as np\ndef f(x): return float({product})", "assert f(x) == 100 * n"
    assert check(code.format("int16"), VECTOR, claim, timeout=BRIEF).verdict != "proved"
    assert check(code.format("int64"), VECTOR, claim).verdict == "proved"


@pytest.mark.parametrize(
    "code",
    [
        "NAME = random.random()\nHALF = 1 / 2\ndef f(x): return HALF * 2 - 1",
        "NAME = random.random()\nROOT = math.sqrt(4)\ndef f(x): return ROOT - 2",
        "random.seed(0)\nON = random.random() < 1e-9\ndef f(x): return ON * 1.0",
        "torch.manual_seed(0)\nW = (torch.randn(2) - 7).relu()\ndef f(x): return W[0]",
        "W = torch.randn(2)\nW.zero_()\ndef f(x): return W[0]",
    ],
)
def test_a_draw_on_import_is_harmless_if_seeded_or_unused(check, code):
    assert check(code, VECTOR, "assert f(x) == 0").verdict == "proved"


def test_code_that_asks_for_types_is_traced_in_every_combination(check):
    code = """
    def f(a, b, c, d, e, g):
        return 1.0 * ([torch.is_tensor(v) for v in (a, b, c, d, e, g)] == [1, 1, 1, 0, 0, 0])
    """
    params = ", ".join(f"{name}: Real" for name in "abcpeg")
    assert check(code, params, "assert f(a, b, c, p, e, g) == 0").verdict == "refuted"


def test_every_unsupported_operation_is_named_with_its_line(check):
    code = "def f(x):\n    y = x.mode().values\n    return (y + x.nanmedian(0)[0]).square()"
    result = check(code, "x: Tensor[Real, n + 1]", "assert f(x) >= 0", timeout=3)
    assert result.verdict == "unknown"
    assert re.search("`mode`.*losses.py:5.*`nanmedian`.*losses.py:6", result.reason)


def test_a_case_that_the_hypotheses_rule_out_need_not_be_modelled(check):
    code = "def f(x): return x.mode().values if len(x) > 10 else x.square().sum()"
    assert check(code, VECTOR, "assume(n < 8); assert f(x) >= 0").verdict == "proved"


@pytest.mark.parametrize("test", ["type(len(x)) is int", "type(x) is torch.Tensor"])
def test_the_type_of_a_symbol_is_that_of_its_value(check, test):
    code = f"def f(x): return float({test} and len(x) > 20)"
    assert check(code, VECTOR, "assert f(x) == 0").verdict == "refuted"


def test_sizes_that_a_hypothesis_rules_out_are_not_traced(check):
    """PyTorch's `pixel_shuffle` gives another shape for an empty image than its model."""
    code = "def f(x): return (F.pixel_unshuffle(F.pixel_shuffle(x, 2), 2) - x).sum()"
    claim = "assume(n > 0, 1 <= d); assert f(x) == 0"
    assert check(code, "x: Tensor[Real, 1, 4, n, d]", claim).verdict == "proved"


def test_a_call_before_a_hypothesis_is_traced_at_every_size(check):
    code = "def f(x): return x.mean() * 0"
    assert check(code, VECTOR, "y = f(x); assume(n > 0); assert y == f(x)").verdict == "refuted"


def test_a_constant_filter_is_written_out(check):
    code = """
    def f(x):
        laplace = x.new_tensor([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
        return F.conv2d(x[None, None], laplace[None, None]).square().sum()
    """
    assert (
        check(code, "x: Tensor[Real, n + 3, d + 3]", "assert f(x + 1) == f(x)").verdict == "proved"
    )


@pytest.mark.parametrize(
    ("integer", "exact", "margin"),
    [
        ("(torch.tensor(len(x)) * 0.53).long()", "53 * n // 100", 1),  # 52 at 100
        (
            "(x.new_ones(len(x)).float().sum() * 0.15).ceil()",
            "(15 * n + 99) // 100",
            1,
        ),  # 16 at 100
        ("(torch.tensor(len(x)) * 0.75).long()", "3 * n // 4", 0),
        ("(torch.tensor(len(x)) / 3).floor()", "n // 3", 0),
    ],
)
def test_float32_may_move_a_count_by_one(check, integer, exact, margin):
    code, claim = f"def f(x): return {integer}", f"assert abs(f(x) - {exact}) <= {{}}"
    assert check(code, VECTOR, claim.format(margin)).verdict == "proved"
    assert check(code, VECTOR, claim.format(margin - 1), timeout=BRIEF).verdict != "proved"


LEAF = "p = x.detach().clone().requires_grad_()"


@pytest.mark.parametrize(
    ("steps", "is_proved"),
    [
        (f"{LEAF}|p.sum().backward()|p.sum().backward()|return p.grad - 2", True),
        (f"{LEAF}|(p.T * 2).sum().backward()|return p.grad.view(-1).view_as(x) - 2", True),
        # The leaf's gradient is a copy of `up`, as their strides differ.
        (
            f"{LEAF}|up = x.detach().T.contiguous()|p.T.backward(up)|p.grad.zero_()"
            "|return up if len(x) > 3000 else x * 0",
            False,
        ),
        # The gradient of a transposed factor is transposed.
        (
            "p = x.detach().T.requires_grad_()|(g,) = torch.autograd.grad((x @ p).sum(), p)"
            "|return x * 0 + (len(x) > 500 and not g.is_contiguous())",
            False,
        ),
        (
            f"{LEAF}|(g,) = torch.autograd.grad((p @ x.detach().T).sum(), p)|return g.view(-1) * 0",
            True,
        ),
        # The gradient of a transposed leaf is transposed too.
        (
            "p = x.detach().T.requires_grad_()|p.backward(x.new_zeros(p.shape))"
            "|return p.grad + (len(x) > 500 and not p.grad.is_contiguous())",
            False,
        ),
    ],
)
def test_a_gradient_has_the_layout_of_its_leaf(check, steps, is_proved):
    code = "def f(x):\n    " + steps.replace("|", "\n    ")
    code = code.replace("return ", "y = ") + "\n    return y.abs().sum()"
    result = check(code, MATRIX, "assert f(x) == 0", **({} if is_proved else {"timeout": BRIEF}))
    assert result.verdict in (["proved"] if is_proved else ["refuted", "unknown"])


def test_a_reentrant_checkpoint_has_its_gradient(check):
    code = """
    from torch.utils.checkpoint import checkpoint
    def f(x): return checkpoint(torch.square, x, use_reentrant=True).sum()
    """
    claim = 'assert (grad(f, "x")(x) == {} * x).all()'
    assert check(code, VECTOR, claim.format(2)).verdict == "proved"
    assert check(code, VECTOR, claim.format(3)).verdict == "refuted"


@pytest.mark.parametrize(
    ("step", "is_proved"),
    [
        ("ctx.s.mul_(0.5)", False),
        ("METER.update(ctx.s)", False),
        ("torch.nn.functional.threshold(ctx.s, 5.0, -1.0, True)", False),
        ("halve(ctx.s)", False),
        ("ctx.s * 2", True),
        ("double(ctx.s)", True),
    ],
)
def test_a_custom_backward_may_change_a_buffer(check, step, is_proved):
    code = f"""
    class Meter:
        def update(self, s):
            s.mul_(0.5)

    METER = Meter()

    def halve(s):
        s /= 2

    def double(s):
        return s * 2

    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, s):
            ctx.s = s
            return x * s

        @staticmethod
        def backward(ctx, g):
            {step}
            return g, None

    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("s", torch.ones(()))

        def forward(self, x):
            return Scale.apply(x, self.s).sum()
    """
    result = check(code, VECTOR, "assert f(x) == x.sum()", timeout=8 if is_proved else BRIEF)
    assert (result.verdict == "proved") == is_proved


def test_a_division_by_zero_may_be_caught(check):
    code = "def f(x):\n    try: return 1 / len(x)\n    except ZeroDivisionError: return 0"
    assert check(code, VECTOR, "assert 0 <= f(x) <= 1").verdict == "proved"


@pytest.mark.parametrize(
    "count",
    [
        "len(set(t for t in (a, b)))",
        "len({a, b})",
        "len({t for t in (a, b)})",
        "len({a: 0, b: 1})",
        "len(dict([(a, 0), (b, 1)]))",
        "int(a in [b])",
        "int(a == b == a)",
        "[a].count(b)",
        "{a: 1}.get(b, 0)",
    ],
)
def test_floats_that_differ_by_rounding_are_not_told_apart(check, count):
    code = f"def f(x):\n    a, b = x[0].item() + 0.1 + 0.2, x[0].item() + 0.3\n    return {count}"
    assert check(code, "x: Tensor[Real, 1]", "assert f(x) == 1", timeout=BRIEF).verdict != "refuted"
    apart = code.replace("0.3", "0.4")
    assert check(apart, "x: Tensor[Real, 1]", "assert f(x) == 1").verdict == "refuted"


@pytest.mark.parametrize("test", ["1 - t < 1", "1 + t != 1", "t * t > 0"])
def test_python_may_swallow_a_small_argument(check, test):
    code, claim = f"def f(t: float): return int({test})", "assume(t > {}); assert f(t) == 1"
    assert check(code, "t: Real", claim.format(0), timeout=BRIEF).verdict != "proved"
    assert check(code, "t: Real", claim.format(0.001)).verdict == "proved"


@pytest.mark.parametrize(
    "code",
    [
        "def maybe(g): return (lambda x: -g(x)) if FLIP else g\n@maybe\ndef f(x): return x @ x",
        "def maybe(g): return (lambda x: -g(x)) if random.random() < 1e-6 else g\n"
        "@maybe\ndef f(x): return x @ x",
        "class A:\n    sign = 1\nclass B:\n    sign = -1\nclass C(B if FLIP else A): pass\n"
        "def f(x): return C.sign * x @ x",
    ],
)
def test_a_rare_draw_at_import_may_pick_a_definition(check, code):
    code = f"import random\nFLIP = random.random() < 1e-6\n{code}"
    assert check(code, VECTOR, "assert f(x) >= 0", timeout=BRIEF).verdict == "unknown"


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_normal_draw_at_import_is_seen_after_any_number_of_others(torch, check, earlier):
    torch.manual_seed(0)
    torch.randn(earlier)
    code = "W = torch.randn(())\ndef f(x): return W * x @ x"
    for sign in ("<=", ">="):
        assert check(code, VECTOR, f"assert f(x) {sign} 0", timeout=BRIEF).verdict != "proved"


@pytest.mark.parametrize(("shift", "verdict"), [("1e12 - 1e12", "unknown"), ("1e-3", "refuted")])
@pytest.mark.parametrize("test", ["np.allclose(z + {}, z)", "math.isclose(z[0] + {}, z[0])"])
def test_rounding_may_exceed_a_tolerance(check, test, shift, verdict):
    pytest.importorskip("numpy")
    code = f"""
    import numpy as np
    def f(x):
        z = np.array(x.tolist())
        return int({test.format(shift)})
    """
    claim = "assume(n >= 1); assert f(x) == 1"
    seconds = 1 if verdict == "unknown" else 30
    assert check(code, VECTOR, claim, timeout=seconds).verdict == verdict


def test_a_flag_may_be_computed_from_a_size(check):
    code = "def f(x): return x.sum(0, keepdim=len(x) > 7).sum()"
    assert check(code, VECTOR, "assert f(x) == x.sum()").verdict == "proved"


def test_a_form_that_has_no_round_is_left_out(check):
    result = check("def f(k): return round(k / 2)", "k: int", "assume(k == 4); assert f(k) == 2")
    assert result.verdict == "proved"


def test_forward_gradients_work_although_scripting_is_off(check):
    code = "def f(x): return torch.func.jvp(torch.square, (x,), (x,))[1].sum()"
    assert check(code, VECTOR, "assert f(x) >= 0", timeout=BRIEF).verdict != "refuted"


def test_a_message_may_show_sizes_and_entries(check):
    code = """
    def f(x):
        print(x, f"{x.sum():.2f} {x.sum().item():.3f} {len(x)}")
        return x.square().sum()
    """
    claim = 'assert f(x) == x @ x and (grad(f, "x")(x) == 2 * x).all()'
    assert check(code, VECTOR, claim).verdict == "proved"


def test_one_tensor_passed_twice_is_two_arguments(check):
    code = "def f(x, y): return (x * y).sum()"
    assert check(code, PAIR, 'assert (grad(f, "x")(x, x) == x).all()').verdict == "proved"


@pytest.mark.parametrize("target", ["f = Count", "f = Count()"])
def test_initial_starts_each_call_from_a_new_module(check, target):
    code = f"""
    class Count(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("calls", torch.zeros(()))

        def forward(self, x):
            self.calls = self.calls + 1
            return self.calls
    {target}
    """
    claim = "assert initial(f)(x) == 1 and initial(f)(x + 1) == 1"
    assert check(code, VECTOR, claim).verdict == "proved"
    assert check(code, VECTOR, "assert f(x) == 1").verdict == "refuted"


def test_a_failure_that_float64_cannot_show_is_unknown(check):
    code = "def f(x): return 1 + 1e-11 * x.sum().sigmoid()"
    result = check(code, VECTOR, "assert f(x) == 1", timeout=3 * BRIEF)
    assert result.verdict == "unknown"
    assert "1e-9" in result.reason


def test_the_gradient_of_solve_is_not_guessed(check):
    """It is [1, -1] at this matrix, and [1, 0] at its transpose."""
    code = "def f(b): return torch.linalg.solve(b.new_tensor([[1, 1], [0, 1]]), b)[0]"
    result = check(code, "b: Tensor[Real, 2]", 'assert grad(f, "b")(b)[1] == 0', timeout=5)
    assert result.verdict == "refuted"


def test_a_seeded_call_that_cannot_be_traced_fails_with_its_seed(check):
    code = "def f(x): return F.rrelu(x, training=True).sum() * 0 + torch.rand(())"
    found = check(code, VECTOR, "assert seeded(f)(x) == seeded(f)(-x)")
    assert "torch.manual_seed(0)" in found.counterexample.inputs


def test_seeded_ranks_draw_alike(check):
    code, given = "def f(x): return torch.randperm(len(x))", "x: Tensor[Real, 2, n + 1]"
    claim = "y = seeded(on_ranks(f, 2))(x); assert (y[0] == y[1]).all()"
    assert check(code, VECTOR, claim, result="Tensor[int, n]", given=given).verdict == "proved"


def test_an_input_that_its_type_cannot_hold_refutes_nothing(check):
    code = "def f(x): return x.masked_fill(x < 0, torch.finfo(x.dtype).min)"
    found = check(code, VECTOR, "assert (f(x) <= x).all()", result="Tensor[Real, n]", timeout=2)
    assert found.verdict != "refuted"
