"""What really runs may be another kernel, another language or another type than a trace sees."""

import itertools

import pytest

BRIEF = 0.5  # seconds, for a claim that no search can settle
VECTOR = "x: Tensor[Real, n]"


@pytest.mark.parametrize(
    ("masks", "norm_first", "activation"),
    list(itertools.product(["", "keys", "pairs", "keys pairs"], [False, True], ["relu", "gelu"])),
)
def test_the_fused_kernels_are_their_formulas(torch, monkeypatch, masks, norm_first, activation):
    from symcheck.pytorch.tracing.functions import fused

    torch.manual_seed(len(masks))
    layer = torch.nn.TransformerEncoderLayer(
        6, 2, 5, activation=activation, batch_first=True, norm_first=norm_first
    ).eval()
    for weight in layer.parameters():
        torch.nn.init.normal_(weight)
    x = torch.randn(8, 3, 6)
    keys = torch.rand(8, 3) < 0.6 if "keys" in masks else None
    pairs = torch.rand(3, 3) < 0.4 if "pairs" in masks else None

    @torch.no_grad()
    def results():
        attended = layer.self_attn(x, x, x, key_padding_mask=keys, attn_mask=pairs)
        return *attended, layer(x, pairs, keys)

    real, calls = results(), []
    monkeypatch.setattr(fused, "rehearse", lambda kernel, *_: calls.append(kernel))
    for kernel, formula in fused.FUSED.items():
        monkeypatch.setattr(torch, kernel.__name__, formula)
    torch.testing.assert_close(results(), real, equal_nan=True, atol=1e-4, rtol=1e-4)
    assert calls == list(fused.FUSED)


@pytest.mark.parametrize(("hidden", "verdict"), [("k == 50256", "refuted"), ("k != k", "proved")])
def test_fused_attention_gives_nan_where_every_key_is_hidden(check, hidden, verdict):
    code = f"""
    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.attention = torch.nn.MultiheadAttention(2, 2, batch_first=True)

        @torch.no_grad()
        def forward(self, x, k):
            return self.attention(x, x, x, key_padding_mask={hidden}, need_weights=False)[0].sum()
    """
    params = "x: Tensor[Real, 1, n, 2], k: Tensor[int, 1, n]"
    claim = "assume(n >= 1); assert finite(evaluating(f)(x, k))"
    assert check(code, params, claim).verdict == verdict


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("y = torch.full(x.shape, s); y[:] = x", "s"),
        ("y = torch.full(x.shape, s); y[:] = x", "0"),
        ("y = x.to(torch.tensor([s, s]).dtype)", "s"),
        ("y = x * (s ** -torch.ones((), dtype=torch.long)) * s", "2"),
        ("y = x * (torch.ones((), dtype=torch.uint8) * 2 * s) / (2 * s)", "200"),
        ("y = x * isinstance(s, (float, torch.Tensor))", "s"),
    ],
)
def test_a_real_may_be_a_python_int(check, body, given):
    code, params = f"def f(x, s{{}}):\n    {body}\n    return y.sum()", f"{VECTOR}, s: Real"
    claim = f"assert f(x, {given}) == x.sum()"
    found = check(code.format(""), params, claim)
    assert found.verdict == "refuted" and "an int" in found.counterexample.form
    assert check(code.format(": float"), params, claim).verdict == "proved"


@pytest.mark.parametrize(
    ("own", "verdict"), [("=0", "refuted"), ("", "refuted"), ("=0.0", "proved")]
)
def test_a_default_has_the_type_that_the_code_gives_it(check, own, verdict):
    code = f"def f(x, s{own}):\n    y = torch.full(x.shape, s); y[:] = x\n    return y.sum()"
    found = check(code, f"{VECTOR}, s: Real = 0", "assert f(x) == x.sum()", given=VECTOR)
    assert found.verdict == verdict


@pytest.mark.parametrize(
    "code",
    [
        "@torch.jit.script\ndef g(x):\n    y = -x.abs()\n    y %= 2\n    return y",
        "@torch.jit.script\ndef g(x):\n    return x.abs() - int(torch.jit.is_scripting())",
        "def h(x):\n    x %= 2\n    return x\n@torch.jit.script\ndef g(x):\n    return h(x * 1)",
        "@torch.jit.script\ndef h(x, k: int):\n    return x.abs() * k\ng = lambda x: h(x, 0.5)",
        "@torch.jit.script\ndef h(xs: list[torch.Tensor]):\n    xs[0] = xs[0].abs()\n"
        "def g(x):\n    h(xs := [x])\n    return xs[0]",
        "class G(torch.nn.Module):\n    def forward(self, x):\n        x %= 2\n        return x\n"
        "g = torch.jit.script(G())",
    ],
)
def test_where_torchscript_differs_from_python_nothing_is_settled(torch, check, code):
    if not hasattr(torch.jit, "script"):
        pytest.skip("this PyTorch has no TorchScript")
    for claim in ("assert f(x) >= 0", "assert f(x) < 0"):
        found = check(f"{code}\ndef f(x): return g(x).sum()", VECTOR, claim, timeout=BRIEF)
        assert found.verdict == "unknown" and "TorchScript" in found.reason


@pytest.mark.parametrize("use", ["x.quantile(0.5)", "torch.multinomial(x.abs() + 1, 1).sum()"])
def test_a_kernel_may_refuse_a_long_axis(check, use):
    code, claim = f"def f(x): return {use}", "assume(1 <= n <= {}); assert finite(f(x))"
    assert check(code, VECTOR, claim.format(2**24)).verdict == "proved"
    assert check(code, VECTOR, claim.format(2**24 + 1), timeout=BRIEF).verdict != "proved"


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
def test_float32_misses_the_nearest_entry_on_a_long_axis(check, mode):
    code = f"def f(x): return F.interpolate(x[None, None], 2 * len(x), mode={mode!r})[0, 0, ::2]"
    claim = "assume(1 <= n <= {}); assert (f(x) == x).all()"
    assert check(code, VECTOR, claim.format(2**20), result="Tensor[Real, n]").verdict == "proved"
    found = check(code, VECTOR, claim.format(2**25), result="Tensor[Real, n]", timeout=BRIEF)
    assert found.verdict == "unknown"


@pytest.mark.parametrize(
    ("made", "step"),
    [
        ("itertools.cycle(range(10**6))", "next(S)"),
        ("type('C', (), {'__slots__': ('k',)})(); S.k = 0", "S.k = S.k + 1"),
        ("threading.local(); S.k = 0", "S.k = S.k + 1"),
        ("argparse.Namespace(k=0)", "S.k = S.k + 1"),
        ("contextvars.ContextVar('k', default=0)", "S.set(S.get() + 1)"),
        ("dict.fromkeys(range(5000), 0)", "S[0] += 1"),
        ("torch.optim.lr_scheduler.StepLR(torch.optim.SGD([torch.ones(1)]), 9)", "S.step()"),
        ("os.environ", "S['SYMCHECK_TEST_STEP'] += '1'"),
    ],
)
def test_state_outside_the_call_is_seen(check, monkeypatch, made, step):
    monkeypatch.setenv("SYMCHECK_TEST_STEP", "")
    imports = "import argparse, contextvars, itertools, os, threading"
    code = f"{imports}\nS = {made}\ndef f(x):\n    {step}\n    return x @ x"
    found = check(code, VECTOR, "assert f(x) >= 0", timeout=BRIEF)
    assert found.verdict == "unknown" and "changing" in found.reason


def test_a_method_may_change_a_global_in_place(check):
    code = """
    CONFIG = {"weight": 1.0}

    class f(torch.nn.Module):
        def anneal(self):
            CONFIG["weight"] -= 0.1

        def forward(self, x):
            return CONFIG["weight"] * x @ x
    """
    assert check(code, VECTOR, "assert f(x) >= 0", timeout=BRIEF).verdict == "unknown"


def test_a_fault_of_ours_around_a_real_run_refutes_nothing(check, monkeypatch):
    from symcheck.pytorch.refuter import calls

    monkeypatch.setattr(calls, "sharing", lambda _instance: 1 / 0)
    code = "class f(torch.nn.Module):\n    def forward(self, x): return fft(x).abs().sum()"
    code = f"from torch.fft import fft\n{code}"
    assert check(code, VECTOR, "assume(n >= 1); assert f(x) >= 0", timeout=2).verdict == "unknown"


@pytest.mark.parametrize(
    ("built", "read", "update"),
    [
        ("self.get = counter()[0]", "self.get()", "pass"),
        ("self.get, self.step = counter()[1:]", "self.get()", "self.step()"),
        ("self.get = averager()", "self.get()", "pass"),
        ("self.get = stepper()", "self.get()", "pass"),
        ("self.w = {'a': 1.0}; self.helper = Helper(self.w)", "self.w['a']", "self.helper.step()"),
        ("self.s = scheduler()", "self.s.get_last_lr()[0]", "self.s.step()"),
        (
            "self.s = scheduler(); self.o = self.s.optimizer",
            "self.o.param_groups[0]['lr']",
            "self.s.step()",
        ),
        ("self.w = torch.ones(1, 1)", "self.w.sum()", "torch.einsum('ii->i', self.w).neg_()"),
    ],
)
def test_state_may_hide_in_what_an_instance_holds(check, built, read, update):
    code = f"""
    def counter():
        k = 0
        def both():
            step()
            return get()
        def get():
            return 1 - k // 10**6
        def step():
            nonlocal k
            k += 1
        return both, get, step

    def averager():
        held = torch.ones(())
        shrink = held.mul_
        return lambda: (held * 1, shrink(0.5))[0]

    def stepper():
        steps = iter(range(10**7))
        return lambda: 1 - next(steps) // 10**6

    def scheduler():
        return torch.optim.lr_scheduler.ExponentialLR(torch.optim.SGD([torch.ones(1)], 1.0), 0.5)

    class Helper:
        def __init__(self, weights):
            self.weights = weights

        def step(self):
            self.weights["a"] *= 0.5

    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            {built}

        def update(self):
            {update}

        def forward(self, x):
            return x.sum() * {read}
    """
    found = check(code, VECTOR, "assert f(x) == x.sum()", timeout=BRIEF)
    assert found.verdict in ("unknown", "refuted") and "symcheck failed" not in found.reason


@pytest.mark.parametrize(
    ("update", "assumed"),
    [
        ("self.net.append(torch.nn.ReLU())", "net"),
        ("self.net.register_forward_hook(lambda *args: 0)", "net.hooks"),
        ("self.register_forward_hook(lambda *args: 0)", "hooks"),
    ],
)
def test_a_proof_names_the_layers_and_hooks_that_a_method_may_add(check, update, assumed):
    code = f"""
    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.net = torch.nn.Sequential(torch.nn.Identity())
            self.same = lambda x: self.net(x)

        def update(self):
            {update}

        def forward(self, x):
            return self.net(self.same(x)).sum()
    """
    found = check(code, VECTOR, "assert f(x) == x.sum()")
    assert (found.verdict, found.assumed) == ("proved", [f"`{assumed}` as constructed"])


@pytest.mark.parametrize("test", ["x.__class__ is torch.Tensor", "is_int(len(x))"])
def test_a_stand_in_does_not_pass_for_another_class(check, test):
    code = f"""
    import functools
    is_int = functools.singledispatch(lambda k: False)
    is_int.register(int, lambda k: True)
    def f(x): return int({test} and len(x) * 7 == 21007)
    """
    assert check(code, VECTOR, "assert f(x) == 0", timeout=BRIEF).verdict != "proved"


@pytest.mark.parametrize(
    ("use", "is_proved"),
    [
        ("x * w", False),
        ("w.clamp_(-1, 1)", False),
        ("w * w.is_inference()", False),
        ("x - w", True),
        ("x * w.clone()", True),
    ],
)
def test_autograd_may_refuse_a_tensor_on_a_rare_branch(check, use, is_proved):
    code = f"""
    def f(x):
        with torch.inference_mode():
            w = x.sigmoid()
        return ({use}).sum() if len(x) * 7 == 21007 else x.sum()
    """
    found = check(code, VECTOR, "assert finite(f(x))", timeout=10 if is_proved else BRIEF)
    assert (found.verdict == "proved") == is_proved


@pytest.mark.parametrize(
    "beside", ["v = Reversed.apply(self.w)", "v = self.w.exp(); v += 1", "v = self.w * 1"]
)
def test_a_gradient_runs_the_other_branches_too(check, beside):
    code = f"""
    class Reversed(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 1)
        backward = staticmethod(lambda ctx, grad: grad.neg_())

    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.w = torch.nn.Parameter(torch.ones(()))

        def forward(self, x):
            total = x.sum() * 1
            {beside}
            return (total + v) * 2
    """
    found = check(code, VECTOR, "assert (grad(f, 'x')(x) == 2).all()")
    assert found.verdict == ("proved" if "* 1" in beside else "refuted")


def test_a_form_in_which_a_flag_cannot_be_set_is_named(check):
    code = "def f(x): return ((x * 1).requires_grad_(False) if len(x) > 3000 else x).sum()"
    (form,) = check(code, VECTOR, "assert finite(f(x))").left_out
    assert "x recording gradients" in form


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        ("torch.is_grad_enabled()", "refuted"),
        ("is_grad_enabled()", "refuted"),
        ("(x * self.scale).requires_grad", "refuted"),
        ("not torch.is_inference_mode_enabled()", "unknown"),
        ("self.scale.requires_grad", "proved"),
        ("torch.is_grad_enabled() or self.scale.sum().backward()", "proved"),  # left out
    ],
)
def test_a_claim_holds_under_no_grad_too(check, test, verdict):
    code = f"""
    from torch import is_grad_enabled
    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.scale = torch.nn.Parameter(torch.ones(()))

        def forward(self, x):
            return x.abs().sum() * (1 if {test} else -1)
    """
    found = check(code, VECTOR, "assert f(x) >= 0", timeout=BRIEF if verdict == "unknown" else 30)
    assert found.verdict == verdict
    assert verdict != "refuted" or "no_grad" in found.counterexample.form


def test_a_claim_about_a_gradient_is_not_made_under_no_grad(check):
    code = "def f(x): return x.sum() * (1 if torch.is_grad_enabled() else 2)"
    claim = 'assert f(x) == (grad(f, "x")(x) * x).sum()'
    assert check(code, VECTOR, claim).verdict == "proved"
