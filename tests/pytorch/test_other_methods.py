"""What the methods that are not traced may do to the attributes that a call reads."""

import pytest

from symcheck.report import text

CODE = """
import functools
from torch import nn

SCALE = 1.0
WEIGHT = nn.Parameter(torch.ones(()))

def double(t): t.mul_(2)
def double_all(*ts):
    for t in ts: t.mul_(2)
def halved(t): return t / 2
halved.k = 1
def same(t): return t
def reset(module, keys): module.t = 0.5

class Layer(nn.Module):
    def forward(self, t, flag):
        if flag:
            t.mul_(2)
        return t * 1

class Helper:
    def __init__(self, owner): self.owner = owner
    def step(self): self.owner.t = 2.0

class f(nn.Module):
    rate = 1.0

    def __init__(self):
        super().__init__()
        {built}

    {other}

    def forward(self, x, flag=False):
        {first}
        return x * ({read})
"""
BUFFER = "self.register_buffer('t', torch.ones(()))"
ROW = "self.register_buffer('t', torch.ones(3))"
NUMBER = "self.t = 1.0"
WEIGHT = "self.t = nn.Parameter(torch.ones(()))"


@pytest.fixture
def result(check):
    def run(built, body, read="self.t", other=None, timeout=5, first="pass"):
        other = other or f"def update(self, v): {body}"
        code = CODE.format(built=built, other=other, read=read, first=first)
        return check(code, "x: Real", "assert f(x) == x", timeout=timeout)

    return run


@pytest.fixture
def verdict(result):
    return lambda *args, **keywords: result(*args, **keywords).verdict


@pytest.mark.parametrize(
    ("built", "body"),
    [
        (f"{BUFFER}; self.opt = torch.optim.SGD([self.t], lr=1.0)", "self.opt.step()"),
        (f"{BUFFER}; self.fn = double", "self.fn(self.t)"),
        (f"{BUFFER}; self.fn = functools.partial(double, self.t)", "self.fn()"),
        (f"{NUMBER}; self.helper = Helper(self)", "self.helper.step()"),
        (f"{NUMBER}; self.register_load_state_dict_post_hook(reset)", "pass"),
        ("self.t = t = torch.ones(()); self.fn = lambda: t.mul_(2)", "self.fn()"),
        (BUFFER, "return self.t"),
        (BUFFER, "double_all(*[self.t])"),
        (BUFFER, "same(self.t).mul_(2)"),
        (BUFFER, "[b.mul_(2) for b in {'a': self.t}.values()]"),
        (BUFFER, "v.append(self.t)"),
        (BUFFER, "v.add(self.t)"),
        (BUFFER, "v.kept = self.t"),
        (BUFFER, "torch.as_tensor(self.t).mul_(2)"),
        (BUFFER, "torch.atleast_1d(self.t).mul_(2)"),
        (BUFFER, "self.t.ravel().mul_(2)"),
        (BUFFER, "self.t.__imul__(v)"),
        (BUFFER, "step = self.t.mul_; step(2)"),
        (BUFFER, "nn.utils.vector_to_parameters(v, self.buffers())"),
        (NUMBER, "v(self)"),
        (NUMBER, "self.__init__()"),
        (BUFFER, "nn.init.normal_(tensor=self.t)"),
        (BUFFER, "torch.clamp_(max=v, input=self.t)"),
        (BUFFER, "torch.neg_(*[self.t])"),
        (BUFFER, "F.hardtanh(input=self.t, max_val=0, inplace=True)"),
        (BUFFER, "self.register_buffer('t', tensor=v)"),
        (BUFFER, "self.register_buffer(name='t', tensor=v)"),
        (BUFFER, "self._buffers.update(t=v)"),
        (BUFFER, "table = self._buffers; table.update(v)"),
        (BUFFER, "self._buffers.__setitem__('t', v)"),
        (NUMBER, "self.__dict__ |= v"),
        (NUMBER, "\n        with self.guard() as q: q.t = v\n    def guard(self): yield self"),
        (NUMBER, "\n        match self:\n            case nn.Module() as q: q.t = v"),
        (NUMBER, "\n        def tune(q=self): q.t = v\n        tune()"),
        (BUFFER, "q = sum([], self.t); q *= v"),
        (NUMBER, "super().__setattr__('t', v)"),
        (NUMBER, "self.__setstate__(v)"),
        (NUMBER, "v.t = self.t / 2"),
        (BUFFER, "super().register_buffer('t', v)"),
        (BUFFER, "super().load_state_dict(v)"),
        (BUFFER, "nn.Module.load_state_dict(self, v)"),
        (BUFFER, "self._apply(halved)"),
        (BUFFER, "F.hardtanh(self.t, -1, 0, True)"),
        (BUFFER, "F.embedding(v, self.t.view(1, 1), None, 0.5)"),
        (BUFFER, "F.normalize(v, 2, 0, 1e-12, self.t)"),
        (BUFFER, "torch.batch_norm(v, None, None, self.t[None], v, True, 0.1, 0, False)"),
        (BUFFER, "self.t.numpy().flat[0] = 2"),
        (f"{BUFFER}; self.all = [self.t]", "[b.mul_(2) for b in self.all + [v]]"),
        (f"{BUFFER}; self.all = [self.t]", "v += self.all"),
        (f"{BUFFER}; self.all = {{0: self.t}}", "self.all.copy()[0].mul_(2)"),
        (BUFFER, "held = self.state_dict(); held[v] *= 2"),
        (BUFFER, "self.type(torch.int8)"),
        (BUFFER, "return self.to(torch.bfloat16)"),
        (BUFFER, "self.to_empty(device=v)"),
        ("self.t = torch.ones((), requires_grad=True)", "v.step()"),
    ],
)
def test_what_escapes_is_unknown(verdict, built, body):
    """A method that may change it may also not, so only a sure change gives a counterexample."""
    assert verdict(built, body, timeout=0.3) in ("refuted", "unknown")


def test_a_getter_gives_no_counterexample_and_is_explained(result):
    found = result(BUFFER, "return self.t", timeout=1)
    assert found.verdict == "unknown"
    assert "another value of `t`" in found.reason and "`state()`" in found.advice


@pytest.mark.parametrize(
    ("built", "body"),
    [
        (BUFFER, "t = self.t; t = t + 1; t += 1"),
        (ROW, "t = self.t; t = t.clone(); t[0] = 0"),
        (BUFFER, "t = self.t; [t.zero_() for t in v]"),
        (ROW, "t = self.t[[0]]; t *= 2"),
        (ROW, "t = self.t[self.t > 0]; t /= t.sum()"),
        (ROW, "self.t[v].mul_(2)"),
        (ROW, "self.t[v][0] = 2"),
        (ROW, "double(self.t[v])"),
        (BUFFER, "self.t.long().add_(1)"),
        (BUFFER, "self.t = self.t.to(v)"),
        (BUFFER, "self.t.fill_(1.0)"),
        (NUMBER, "self.t = 1.0"),
        (NUMBER, "pass\n    @staticmethod\n    def tune(other): other.t = 2.0"),
    ],
)
def test_a_doubtful_change_gives_neither_verdict(verdict, built, body):
    assert verdict(built, body, "torch.as_tensor(self.t).mean()", timeout=0.5) == "unknown"


@pytest.mark.parametrize(
    "body",
    [
        "t = self.t; t += 1; t.mul_(2)",
        "self.t[v] += 1",
        "self.t.data[v] = 2",
        "self.t[1:, None].mul_(2)",
        "double(self.t.view(-1))",
        "[b.mul_(2) for b in self.buffers()]",
        "self.t.fill_(2.0)",
        "self.t.numpy().fill(2)",
        "self.t = self.t.flip(0).to(v.device)",
    ],
)
def test_a_sure_change_gives_a_counterexample(verdict, body):
    assert verdict(ROW, body, "self.t.mean()") == "refuted"


@pytest.mark.parametrize(
    ("built", "body", "first"),
    [
        (BUFFER, "self.t = self.t.to(v.device)", "pass"),
        (BUFFER, "self.t = self.t.detach().cpu()", "pass"),
        (BUFFER, "pass", "self.t = self.t.to(device=x.device, dtype=x.dtype)"),
        ("self.t = torch.ones(())", "pass", "self.t = self.t.type_as(x)"),
        (BUFFER, "pass", "t = self.t; t = t.clone(); t *= 2"),
    ],
)
def test_a_move_or_a_copy_is_no_change(verdict, built, body, first):
    first = f"x = torch.as_tensor(x, dtype=torch.float64); {first}"
    assert verdict(built, body, first=first) == "proved"


def test_rounding_does_not_confirm_a_failure_that_needs_another_value(check):
    code = CODE.format(
        built=BUFFER,
        other="def get(self): return self.t",
        read="self.t",
        first="x = x + 1e12 - 1e12",
    )
    assert check(code, "x: Real", "assert f(x) == x", timeout=1).verdict == "unknown"


def test_a_numpy_array_may_change(result):
    pytest.importorskip("numpy")
    built, read = "import numpy; self.t = numpy.ones(1)", "float(self.t[0])"
    assert result(built, "self.t.fill(2)", read, timeout=0.5).verdict == "unknown"
    assert result(built, "v(self.t)", read).assumed == ["`t` as constructed"]
    built += "; self.u = torch.from_numpy(self.t)"
    assert result(built, "self.t *= 2", "self.u[0]", timeout=0.5).verdict == "unknown"


def test_a_method_without_source_changes_what_it_names(verdict):
    other = "update = lambda self, v: setattr(self, 't', v)"
    assert verdict(NUMBER, "", other=other, timeout=0.3) in ("refuted", "unknown")


@pytest.mark.parametrize("kind", ["f", "type(self)", "self.__class__"])
def test_a_number_of_the_class_may_change(verdict, kind):
    assert verdict("pass", f"{kind}.rate = v", "self.rate") == "refuted"


@pytest.mark.parametrize(
    "body",
    [
        "return (v * self.t).sum() + torch.cat([self.t[None], v]).mean()",
        "return v.masked_fill(self.t[..., None] == 0, 0).to(self.t) + halved(self.t)",
        "return F.cross_entropy(v, v, weight=self.t.to(v.device))",
        "v.mul_(self.t); print(self.t.shape, self.t.item()); self.t.clone().mul_(2)",
        "v(self.rate)",
    ],
)
def test_what_is_only_read_stays_constant(verdict, body):
    assert verdict(BUFFER, body, "self.t * self.rate") == "proved"


@pytest.mark.parametrize(
    ("built", "body", "read"),
    [
        (NUMBER, "self.t = None", "2 if self.t is None else 1"),
        (NUMBER, "global SCALE; SCALE = v", "SCALE"),
        (NUMBER, "del self.t", "1 if hasattr(self, 't') else 2"),
        (NUMBER, "self.t = v.mean()", "2 if torch.is_tensor(self.t) else 1"),
        ("self.t = False", "self.t += 1", "2 if self.t > 1 else 1"),
        ("self.t = 0", "self.t += 0.5", "1 + self.t % 1"),
        ("self.t = torch.tensor(0)", "self.t = self.t + 0.5", "1 + self.t % 1"),
        (BUFFER, "self.t = v.mean(0)", "1 + self.t.dim()"),
        (BUFFER, "self.t = 0.9 * self.t + 0.1 * v.mean(0)", "1 + self.t.dim()"),
        (NUMBER, "self.t = v", "2 if self.t is None else 1"),
        (
            f"{NUMBER}; self.u = torch.ones(3)",
            "self.t = self.u",
            "(self.t * torch.ones(1)).numel()",
        ),
        (BUFFER, "self.t = v.sum()", "2 if self.t.requires_grad else 1"),
        (ROW, "self.t.resize_(v)", "len(self.t) / 3"),
        (ROW, "self.t = self.t[:v]", "len(self.t) / 3"),
        (ROW, "self.t = v", "len(self.t) / 3"),
        ("self.t = nn.Parameter(torch.ones(3))", "self.t = nn.Parameter(v)", "len(self.t) / 3"),
    ],
)
def test_another_kind_or_shape_is_not_proved(verdict, built, body, read):
    assert verdict(built, body, read, timeout=0.3) in ("refuted", "unknown")


@pytest.mark.parametrize(
    "body",
    [
        "self.t = 0.9 * self.t + 0.1 * v.mean(0)",
        "new = torch.lerp(self.t, v, 0.1); self.t = new.detach()",
        "self.t[: len(v)] = v",
        "self.t.copy_(v)",
        "self.t += v",
    ],
)
def test_a_usual_update_keeps_the_shape(verdict, body):
    assert verdict(ROW, body, "len(self.t) / 3") == "proved"
    assert verdict(ROW, body, "self.t[0]") == "refuted"


@pytest.mark.parametrize("read", ["self.get()", "WEIGHT"])
def test_a_parameter_that_is_not_held_does_not_keep_its_value(verdict, read):
    built = "w = nn.Parameter(torch.ones(())); self.get = lambda: w"
    assert verdict(built, "pass", read, timeout=0.3) == "unknown"


@pytest.mark.parametrize(
    ("built", "first"),
    [
        (f"{BUFFER}; self.fn = double", "if flag: self.fn(self.t)"),
        (f"{BUFFER}; self.fn = double", "if flag:\n            self.fn(self.t)"),
        (f"{BUFFER}; self.fn = double", "flag and self.fn(self.t)"),
        (f"{BUFFER}; self.layer = Layer()", "self.layer(self.t, flag)"),
        (f"{BUFFER}; self.layer = Layer()", "self.layer(self.t[None], flag)"),
        (f"{NUMBER}; self.fn = reset", "if flag: self.fn(self, [])"),
        (NUMBER, "if flag: self.t = None"),
    ],
)
def test_a_line_of_the_call_that_does_not_run_is_read(verdict, built, first):
    read = "2 if self.t is None else self.t"
    assert verdict(built, "pass", read, first=first, timeout=0.3) in ("refuted", "unknown")


def test_a_line_that_runs_is_seen_to_change_nothing(verdict):
    built = f"{BUFFER}; self.fn = halved"
    assert verdict(built, "pass", first="x = 2 * x * self.fn(self.t)") == "proved"


def test_a_tensor_that_the_call_stores_is_followed(verdict):
    built, first = f"{BUFFER}; self.kept = None", "self.kept = self.t"
    assert verdict(built, "self.kept.mul_(2)", first=first, timeout=0.3) in ("refuted", "unknown")


@pytest.mark.parametrize("stop", ["random.random()", "raise ValueError"])
def test_a_change_in_a_run_that_stops_is_not_missed(check, stop):
    steps = [stop, "self.seen = x"][:: 1 if "random" in stop else -1]
    code = f"""
    class f(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.seen = None

        def forward(self, x):
            if len(x) > 100:
                {"; ".join(steps)}
            return x.sum() if self.seen is None else x.sum() + 1
    """
    given = "x: Tensor[Real, 3]"
    found = check(code, "x: Tensor[Real, n]", "assert f(x) == x.sum()", given=given, timeout=0.3)
    assert found.verdict == "unknown"


@pytest.mark.parametrize(
    ("built", "body", "read", "assumed"),
    [
        ("self.t = None", "self.t = v", "1 if self.t is None else 2", "as constructed"),
        ("self.register_buffer('t', None)", "self.t = v", "1 + (self.t is x)", "as constructed"),
        ("self.t = 'sum'", "self.t = v", "1 if self.t == 'sum' else 2", "as constructed"),
        ("self.t = abs", "self.t = v", "self.t(-1)", "as constructed"),
        ("self.t = nn.Identity()", "self.t = v", "self.t(1)", "as constructed"),
        ("self.t = []", "self.t.append(v)", "1 + len(self.t)", "as constructed"),
        (NUMBER, "self.t = v", "1 + 0 * self.t", "of the constructed type"),
        (ROW, "self.t = self.t + v", "len(self.t) / 3", "of the constructed shape"),
        (ROW, "self.t = self.t + v.sum()", "len(self.t) / 3", None),
        (NUMBER, "self.t = self.rate * self.t", "1 + 0 * self.t", None),
        ("self.t = None", "self.t = v", "1", None),
    ],
)
def test_a_proof_says_what_it_takes_for_granted(result, built, body, read, assumed):
    found = result(built, body, read)
    assert (found.verdict, found.assumed) == ("proved", [f"`t` {assumed}"] if assumed else [])
    assert (f"; with `t` {assumed}" in text.coverage(found)) == bool(assumed)


@pytest.mark.parametrize("holder", ["self", "self.drop"])
def test_apply_reaches_the_numbers_of_submodules(verdict, holder):
    found = verdict(
        "self.drop = nn.Dropout(0.0)", f"{holder}.apply(v)", "1 + self.drop.p", timeout=0.3
    )
    assert found == "unknown"


def test_an_override_of_train_counts(verdict):
    other = "def train(self, mode=True): self.t.mul_(2); return super().train(mode)"
    assert verdict(BUFFER, "", other=other) == "refuted"


@pytest.mark.parametrize("step", ["self.t = 3.0 - 2 * mode", "self.t = 1.0 if mode else 3.0"])
def test_no_counterexample_undoes_what_eval_sets(check, step):
    other = f"def train(self, mode=True): {step}; return super().train(mode)"
    code = CODE.format(built=NUMBER, other=other, read="self.t", first="pass")
    found = check(code, "x: Real", "assert evaluating(f)(x) == 3 * x", timeout=0.5)
    assert found.verdict == "unknown"


@pytest.mark.parametrize("read", ["1 if self.t.grad is None else 2", "1 + self.t.grad"])
def test_an_earlier_backward_may_have_left_a_gradient(verdict, read):
    assert verdict(WEIGHT, "pass", read, timeout=0.3) in ("refuted", "unknown")


@pytest.mark.parametrize(
    "switch", ["self.part.eval()", "self.part.register_forward_hook(lambda *_: torch.zeros(()))"]
)
def test_a_call_that_switches_a_module_is_not_like_the_next(check, switch):
    first = f"y = self.part(torch.ones(())) * self.part.training; {switch}"
    code = CODE.format(built="self.part = nn.Identity()", other="", read="y", first=first)
    assert check(code, "x: Real", "assert f(x) == x", timeout=0.5).verdict != "proved"
    assert check(code, "x: Real", "assert initial(f)(x) == x").verdict == "proved"


@pytest.mark.parametrize(("momentum", "is_proved"), [(1.0, True), (1.5, False), (-0.5, False)])
def test_a_momentum_may_make_a_variance_negative(check, momentum, is_proved):
    built = f"self.norm = nn.BatchNorm1d(1, momentum={momentum})"
    first = "y = self.norm.running_var.sum(); self.norm(x[:, None]); x = 1"
    code = CODE.format(built=built, other="", read="y", first=first)
    found = check(code, "x: Tensor[Real, 2]", "assert f(x) >= 0", timeout=30 if is_proved else 1)
    assert (found.verdict == "proved") == is_proved


@pytest.mark.parametrize(
    ("body", "expected"),
    [("w = self(v); w *= 2", "unknown"), ("self(v).mul_(2)", "unknown"), ("self(v) * 2", "proved")],
)
def test_a_method_may_write_to_what_the_call_returns(check, body, expected):
    code = CODE.format(
        built=BUFFER, other=f"def update(self, v): {body}", first="return self.t", read=1
    )
    found = check(code, "x: Real", "assert f(x) == 1", timeout=5 if expected == "proved" else 0.5)
    assert found.verdict == expected


@pytest.mark.parametrize("holder", ["self", "type(self)"])
def test_a_proof_names_a_method_that_another_replaces(result, holder):
    other = f"def get(self):\n        return self.t\n    def fuse(self, v): {holder}.get = v"
    found = result(BUFFER, "", "self.get()", other=other)
    assert (found.verdict, found.assumed) == ("proved", ["`get` as constructed"])


@pytest.mark.parametrize(
    "row", ["self.t.get('a')", "self.t.setdefault('a', v)", "next(iter(self.t.values()))"]
)
def test_a_change_to_an_item_is_seen_however_it_is_reached(verdict, row):
    found = verdict("self.t = {'a': [1.0]}", f"{row}[0] *= 2", "self.t['a'][0]", timeout=0.5)
    assert found in ("refuted", "unknown")


@pytest.mark.parametrize(
    ("built", "other", "read"),
    [
        (WEIGHT, "@functools.cache\n    def old(self): return self.t.detach() * 1", "self.old()"),
        (WEIGHT, "@property\n    @functools.cache\n    def old(s): return s.t.item()", "self.old"),
        (
            f"{WEIGHT}; self.old = functools.cache(self.new)",
            "def new(s): return s.t.item()",
            "self.old()",
        ),
    ],
)
def test_a_cached_method_may_give_an_earlier_weight(verdict, built, other, read):
    assert verdict(built, "", f"1 + self.t - {read}", other=other, timeout=0.5) == "unknown"


def test_a_cached_method_that_reads_no_state_is_traced(verdict):
    other = "@functools.cache\n    def one(self, k): return k / 2"
    assert verdict("pass", "", "self.one(2)", other=other) == "proved"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("", "proved"),
        ("training=False", "proved"),
        ("training=v", "unknown"),
        ("training=True", "refuted"),
    ],
)
def test_batch_norm_changes_its_statistics_only_in_training(verdict, mode, expected):
    body = f"F.batch_norm(v, self.t, v, {mode})"
    assert verdict(ROW, body, "self.t[0]", timeout=0.5 if expected == "unknown" else 5) == expected


@pytest.mark.parametrize(("momentum", "expected"), [(0.1, "proved"), (2.0, "refuted")])
def test_a_running_variance_may_turn_negative_under_a_large_momentum(verdict, momentum, expected):
    built = f"self.norm = nn.BatchNorm1d(1, momentum={momentum})"
    assert verdict(built, "self.norm(v)", "self.norm.running_var[0] >= 0") == expected


def test_a_submodule_with_a_capital_name_is_no_class(verdict):
    built = "self.G = nn.Identity(); self.G.register_buffer('t', torch.ones(()))"
    assert verdict(built, "self.G.load_state_dict(v)", "self.G.t") == "refuted"


def test_a_proof_names_a_mode_that_a_method_sets(result):
    found = result("self.drop = nn.Dropout(0.0)", "self.drop.eval()", "self.drop(torch.ones(()))")
    assert (found.verdict, found.assumed) == ("proved", ["`drop.training` as constructed"])


@pytest.mark.parametrize(
    ("body", "first", "expected"),
    [
        ("self.t.requires_grad_(False)", "pass", ("proved", ["`t.requires_grad` as constructed"])),
        ("pass", "if x > 9: self.t.requires_grad = False", ("unknown", [])),
    ],
)
def test_a_weight_may_be_frozen_later(check, body, first, expected):
    other = f"def update(self): {body}"
    code = CODE.format(built=WEIGHT, other=other, read="self.t", first=first)
    claim = 'assume(x < 1); assert grad(f, "t")(x) == x'
    found = check(code, "x: Real, t: Real = state()", claim, given="x: Real", timeout=1)
    assert (found.verdict, found.assumed) == expected


@pytest.mark.parametrize(
    ("body", "expected"), [("self.forward(v)", "proved"), ("v(self)", "unknown")]
)
def test_an_installed_base_gives_away_only_its_own(check, tmp_path, monkeypatch, body, expected):
    name, folder = f"base_{expected}", tmp_path / "site-packages"
    folder.mkdir()
    (folder / f"{name}.py").write_text(
        "import torch\nclass Base(torch.nn.Module):\n"
        "    def __init__(self): super().__init__(); self.t = 1.0\n"
        f"    def update(self, v): {body}\n"
    )
    monkeypatch.syspath_prepend(folder)
    code = f"import {name}\nclass f({name}.Base):\n    def forward(self, x): return x * self.t"
    seconds = 0.5 if expected == "unknown" else 30
    assert check(code, "x: Real", "assert f(x) == x", timeout=seconds).verdict == expected


@pytest.mark.parametrize(
    ("every", "body", "expected"),
    [
        ("4", "self.t += self.every", "proved"),
        ("4", "self.t = max(self.t, v)", "proved"),
        ("4", "self.t += abs(v)", "proved"),
        ("4", "self.t += round(SCALE)", "unknown"),
        ("-4", "self.t += self.every", "unknown"),
        ("4", "self.t += self.every; self.every = v", "unknown"),
        ("4", "self.t += v", "refuted"),
        ("4", "self.t -= self.every", "refuted"),
    ],
)
def test_a_counter_that_only_grows_is_never_set_below_zero(check, every, body, expected):
    built, other = f"self.t, self.every = 0, {every}", f"def update(self, v: int): {body}"
    code = CODE.format(built=built, other=other, read="self.t", first="pass")
    timeout = 0.5 if expected == "unknown" else 5
    assert check(code, "x: Real", "assert f(1) >= 0", timeout=timeout).verdict == expected


KEEPING = """
class f(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.ones(2, 2))
        self.register_buffer("a", torch.zeros(2, 2))
        self.register_buffer("b", torch.zeros(2, 2))

    def forward(self, x):
        seen = self.a.sum() + self.b.sum() + x.sum()
        {}
        return seen
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("self.b = self.a", "shares its entries"),
        ("self.b = self.a.detach().view(2, 2)", "shares its entries"),
        ("self.a = x.detach().T * 0.1 + self.a * 0.9", "other strides"),
        ("self.a = self.a + self.w", "graph of an earlier call"),
        ("self.a += x", "graph of an earlier call"),
        ("self.b = self.a.clone(); self.a = self.a * 0.9 + x.detach().T", ""),
    ],
)
def test_a_call_may_leave_more_than_values_in_a_buffer(check, line, words):
    claim = 'assert (grad(f, "x")(x) == 1).all()'
    result = check(
        KEEPING.format(line), "x: Tensor[Real, 2, 2]", claim, timeout=0.5 if words else 5
    )
    assert result.verdict == ("unknown" if words else "proved")
    assert words in result.reason


def test_a_graph_that_a_buffer_keeps_changes_no_value(check):
    code, claim = KEEPING.format("self.a = self.a + self.w"), "assert f(2 * x) - f(x) == x.sum()"
    assert check(code, "x: Tensor[Real, 2, 2]", claim).verdict == "proved"


@pytest.mark.parametrize("tie", ["nn.Parameter(self.t.data)", "self.t.detach()"])
def test_a_real_run_never_parts_a_state_from_what_shares_its_entries(check, tie):
    built = f"{WEIGHT}; self.u = {tie}"
    code = CODE.format(built=built, other="", read="self.t - self.u", first="pass")
    params, given = "x: Real, *, t: Tensor[Real] = state()", "x: Real, t: Tensor[Real]"
    assert check(code, params, "assert f(x, t=t) == 0", given=given, timeout=1).verdict == "unknown"


HEADS = """
import itertools

class Head(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.s = 1.0
        self.register_buffer("b", torch.ones(()))

class f(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.heads, self.other = torch.nn.ModuleList([Head(), Head()]), Head()

    def anneal(self):
        {}
        for h in rest:
            {}

    def forward(self, x):
        return x * self.heads[1].s * self.heads[1].b
"""


@pytest.mark.parametrize(
    "change", ["h.s *= 0.5", "h.b.mul_(0.5)", "b = h.b; b += 1", "self.fn(h.b)"]
)
@pytest.mark.parametrize(
    "rest",
    [
        "rest = self.heads[1:]",
        "first, *rest = self.heads",
        "rest = [self.other, self.heads[1]]",
        "rest = [each for each in self.heads if each.s]",
        "rest = itertools.islice(self.heads, 1, None)",
        "rest = [*self.heads] + [self.other]",
    ],
)
def test_an_item_may_be_changed_through_a_rebuilt_container(check, rest, change):
    result = check(HEADS.format(rest, change), "x: Real", "assert f(x) == x", timeout=0.3)
    assert result.verdict != "proved"


@pytest.mark.parametrize(
    ("built", "change"),
    [
        ("self.rates = {self.other: 2.0}", "for h, rate in self.rates.items(): h.s = rate"),
        ("self.rates = {self.other: 2.0}", "for h in self.rates: h.s = 2.0"),
        ("self.all = {self.other}", "for h in self.all - {v}: h.s = 2.0"),
        ("self.ref = __import__('weakref').ref(self.other)", "self.ref().s = 2.0"),
    ],
)
def test_a_part_may_be_reached_as_a_key_or_by_a_weak_reference(verdict, built, change):
    built = f"self.other = nn.Identity(); self.other.s = 1.0; {built}"
    assert verdict(built, f"\n        {change}", "self.other.s", timeout=0.3) != "proved"


@pytest.mark.parametrize("given", ["dict(a=[self.t])", "Helper(self.t)"])
def test_a_method_may_write_to_a_part_of_what_another_returns(verdict, given):
    other = f"def get(self):\n        return {given}\n    def update(s): s.get().owner.mul_(2)"
    assert verdict(BUFFER, "", other=other, first="self.get()", timeout=0.3) == "unknown"


def test_a_temperature_is_no_transpose(verdict):
    assert verdict("self.T = 1.0", "self.T *= 0.5", "self.T") == "refuted"


@pytest.mark.parametrize(
    "body",
    [
        "logs = {}; logs[v] = max(self.t); logs.update(a=1)",
        "return [k for k, _ in enumerate(zip(self.t, v))], (lambda t: t.sum())(WEIGHT)",
        "self.net[0].weight.data.mul_(2); return self.net",
    ],
)
def test_numbers_stay_where_no_line_could_set_them(verdict, body):
    built = "self.t = [1.0]; self.net = nn.Sequential(nn.Linear(1, 1), nn.Dropout(0.5))"
    assert verdict(built, body, "self.t[0] * 2 * self.net[1].p") == "proved"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("self.norm.momentum = v; self.norm(v)", "unknown"),
        ("F.batch_norm(v, v, self.norm.running_var, training=True, momentum=2.0)", "unknown"),
        ("F.batch_norm(v, v, self.norm.running_var, None, None, True, v)", "unknown"),
        ("F.batch_norm(v, v, self.norm.running_var, training=True, momentum=0.5)", "proved"),
        ("v(self)", "unknown"),
    ],
)
def test_a_variance_may_turn_negative_under_another_methods_momentum(verdict, body, expected):
    built, read = "self.norm = nn.BatchNorm1d(1)", "self.norm.running_var[0] >= 0"
    assert verdict(built, body, read, timeout=5 if expected == "proved" else 0.5) == expected


def test_a_counterexample_says_that_state_may_be_any(result):
    found = result("self.t = 1", "self.t = (self.t + 1) % 8", "self.t < 8")
    assert "every value of `t`" in " ".join(found.counterexample.explanation)


@pytest.mark.parametrize(
    ("built", "body", "read", "first"),
    [
        (f"{WEIGHT}; self.t.k = 1", "pass", "k", "k = self.t.k; self.t.k += 1"),
        (f"{WEIGHT}; self.t.k = torch.ones(())", "self.t.k.mul_(2)", "self.t.k", "pass"),
        (
            f"{WEIGHT}; self.t.k = 1",
            "\n        for p in self.parameters(): p.k = 2",
            "self.t.k",
            "pass",
        ),
        (WEIGHT, "self.t.frozen = True", "1 + getattr(self.t, 'frozen', 0)", "pass"),
        ("pass", "halved.k = 2", "halved.k", "pass"),
        ("self.fn = lambda: 0; self.fn.k = 1", "self.fn.k = 2", "self.fn.k", "pass"),
        ("self.d = torch.distributions.Normal(1.0, 1.0)", "self.d.loc += 1", "self.d.mean", "pass"),
    ],
)
def test_a_tensor_or_a_function_may_have_attributes(verdict, built, body, read, first):
    assert verdict(built, body, read, first=first, timeout=0.3) == "unknown"
    if first == "pass" and "torch.ones" not in built.partition(";")[2]:
        assert verdict(built, "pass", read) == "proved"


def test_a_buffer_that_turns_integer_rounds_what_is_stored(verdict):
    first = "self.t[0] = 0.5"
    assert verdict(ROW, "self.t = self.t.to(v)", "2 * self.t[0]", first=first) == "proved"
    body = "self.t = self.t.to(torch.int8)"
    assert verdict(ROW, body, "2 * self.t[0]", first=first, timeout=0.3) == "unknown"


@pytest.mark.parametrize(
    ("body", "assumed"),
    [
        ("self.t.register_hook(v)", "t.hooks"),
        ("[p.register_hook(v) for p in self.parameters()]", "t.hooks"),
        ("[p.requires_grad_(False) for p in self.parameters()]", "t.requires_grad"),
        ("nn.utils.parametrize.register_parametrization(self, 't', v)", "hooks"),
    ],
)
def test_a_proof_names_what_a_method_may_put_between_a_weight_and_its_use(check, body, assumed):
    other = f"def update(self, v): {body}"
    code = CODE.format(built=WEIGHT, other=other, read="self.t", first="pass")
    found = check(
        code, "x: Real, t: Real = state()", 'assert grad(f, "t")(x) == x', given="x: Real"
    )
    assert found.verdict == "proved" and f"`{assumed}` as constructed" in found.assumed


@pytest.mark.parametrize(
    ("period", "divisor", "is_proved"),
    [
        ("4", "self.period", True),
        ("4", "4", True),
        ("2.5", "self.period", False),
        ("-3", "self.period", False),
        ("4", "(2 * math.pi)", False),
        ("4", "v", False),
    ],
)
def test_a_remainder_is_natural_only_if_its_divisor_is(verdict, period, divisor, is_proved):
    built, body = f"self.t, self.period = 0, {period}", f"self.t = (self.t + 1) % {divisor}"
    other, read = f"def update(self, v: int): {body}", "(self.t >= 0) * (1 + self.t % 1)"
    found = verdict(built, "", read, other=other, timeout=5 if is_proved else 0.3)
    assert (found == "proved") == is_proved


@pytest.mark.parametrize(
    ("built", "body", "is_proved"),
    [
        ("self.apply(lambda m: self._halve() * 0)", "pass", True),
        ("self._halve()", "getattr(v, v)()", True),
        ("self._halve()", "getattr(self, f'_{v}')()", False),
        ("self._halve(); self.callbacks = [self._halve]", "self.callbacks[0]()", False),
        (
            "self._halve(); self.register_state_dict_pre_hook(lambda m, *_: m._halve())",
            "pass",
            False,
        ),
    ],
)
def test_a_helper_of_the_constructor_may_run_again(verdict, built, body, is_proved):
    other = f"def _halve(self): self.t /= 2; return 0\n    def update(self, v): {body}"
    found = verdict(f"self.t = 2.0; {built}", "", other=other, timeout=5 if is_proved else 0.3)
    assert (found == "proved") == is_proved


@pytest.mark.parametrize(
    ("step", "is_proved"),
    [
        ("self.t.copy_(self.w.data)", False),
        ("size = self.w.abs(); self.t.copy_(size.detach())", False),
        ("self.t.copy_(next(self.parameters()).data)", False),
        ("self.t.copy_(self.size())", False),
        ("nn.init.ones_(self.w); self.t.fill_(self.rate)", True),
    ],
)
def test_a_public_helper_may_copy_a_trained_weight(verdict, step, is_proved):
    built = f"{BUFFER}; self.w = nn.Parameter(torch.ones(())); self.sync()"
    other = f"def size(self): return self.w.detach().abs()\n    def sync(self): {step}"
    found = verdict(built, "", other=other, timeout=5 if is_proved else 0.3)
    assert (found == "proved") == is_proved


@pytest.mark.parametrize(
    ("built", "is_proved"),
    [
        ("self.t = 3.0; self.reset(); self.t = 1.0", False),
        ("self.t = 1.0; self.rate > 5 and self.t and (self.reset() if self.t > 5 else 0)", False),
        ("self.t = 3.0; self.reset(); self.u = 2.0", True),
    ],
)
def test_a_public_helper_may_undo_what_the_constructor_did_next(verdict, built, is_proved):
    other = f"def reset(self): self.t = {1.0 if is_proved else 2.0}"
    assert (
        verdict(built, "", other=other, timeout=5 if is_proved else 0.3) == "proved"
    ) == is_proved


@pytest.mark.parametrize("step", ["v", "v: int"])
def test_a_step_with_a_fallback_may_be_any(verdict, step):
    other = f"def update(self, {step}):\n        if v == 0: v = 0.5\n        self.t += v"
    read = "(self.t >= 0)" if step == "v" else "1 + self.t % 1"
    found = verdict(
        "self.t = 0", "", read, other=other.replace("0.5", "1" if step == "v" else "0.5")
    )
    assert found == "refuted"


@pytest.mark.parametrize(
    ("body", "assumed"),
    [
        ("self.w = self.u", "`w` as declared"),
        ("self.w.data = self.u.data", "`w` as declared"),
        ("\n        for p in self.parameters(): p.data = v.data", "tied only"),
        ("self.load_state_dict(v, assign=True)", "tied only"),
        ("self.t.add_(self.w)", "`t.grad_fn` as constructed"),
        ("\n        with torch.no_grad():\n            self.t.add_(self.w)", ""),
        ("\n        with torch.no_grad(): pass\n        self.t.add_(self.w)", "`t.grad_fn` as"),
    ],
)
def test_a_proof_names_a_tie_or_a_graph_that_a_method_may_leave(check, body, assumed):
    built = f"{BUFFER}; self.w, self.u = (nn.Parameter(torch.ones(())) for _ in 'wu')"
    other = f"def update(self, v): {body}"
    code = CODE.format(built=built, other=other, read="self.t * self.u", first="pass")
    found = check(
        code, "x: Real, w: Real = state()", 'assert grad(f, "w")(x) == 0', given="x: Real"
    )
    assert found.verdict == "proved"
    assert assumed in " ".join(found.assumed) and bool(assumed) == bool(found.assumed)


@pytest.mark.parametrize(
    ("built", "body", "read"),
    [
        ("self.t = collections.Counter()", "self.t.subtract(v)", "1 + self.t['a']"),
        ("self.t = {'a'}", "self.t.intersection_update(v)", "len(self.t)"),
        ("self.t = collections.defaultdict(int)", "float(self.t[v])", "1 + len(self.t)"),
        (BUFFER, "self.t.requires_grad_(True)", "1 + self.t.requires_grad"),
    ],
)
def test_no_plain_proof_survives_a_quiet_change(result, built, body, read):
    found = result(f"import collections; {built}", body, read, timeout=1)
    assert found.verdict != "proved" or found.assumed


@pytest.mark.parametrize(
    ("built", "first", "read"),
    [
        (f"{WEIGHT}; self.t.register_post_accumulate_grad_hook(halve)", "pass", "self.t"),
        (WEIGHT, "return Fused.apply(x, self.t)", "1"),
    ],
)
def test_a_gradient_is_what_backward_leaves_in_the_weight(check, built, first, read):
    code = (
        CODE.format(built=built, other="", read=read, first=first)
        + """
def halve(weight): weight.grad.mul_(0.5)
class Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, w):
        ctx.x, ctx.w = x, w
        return x * w
    @staticmethod
    def backward(ctx, g):
        ctx.w.grad = g * ctx.x / 2
        return None, None
"""
    )
    params, given = "x: Tensor[Real], t: Real = state()", "x: Tensor[Real]"
    for slope, wrong in (("x / 2", "refuted"), ("x", "proved"), ("0", "proved")):
        claim = f'assert grad(f, "t")(x) == {slope}'
        assert check(code, params, claim, given=given, timeout=0.5).verdict != wrong


def test_a_weight_keeps_its_strides(check):
    built, first = "self.t = nn.Parameter(torch.ones(2, 3).t())", "self.t.data.reshape(-1).zero_()"
    code = CODE.format(built=built, other="", read="1", first=first)
    params, given = "x: Real, t: Tensor[Real, 3, 2] = state()", "x: Real, t: Tensor[Real, 3, 2]"
    for after, verdict in (("0", "refuted"), ("t", "unknown")):
        claim = f'assert (after(f, "t")(x, t=t) == {after}).all()'
        assert check(code, params, claim, given=given, timeout=1).verdict == verdict


@pytest.mark.parametrize(
    ("body", "is_kept"),
    [
        ("return torch.optim.lr_scheduler.LinearLR(self.opt, 0.5)", False),
        ("self.opt.load_state_dict(v)", False),
        ("self.opt.add_param_group(v)", False),
        ("self.opt.zero_grad(); self.opt.step()", True),
    ],
)
def test_a_method_may_change_an_optimisers_groups(result, body, is_kept):
    built = f"{WEIGHT}; self.opt = torch.optim.SGD([self.t], lr=1.0)"
    read = "self.opt.param_groups[0]['lr'] * len(self.opt.param_groups)"
    found = result(built, body, read, timeout=5 if is_kept else 0.5)
    is_named = any("param_groups`" in each for each in found.assumed)
    assert (found.verdict == "proved" and not is_named) == is_kept


@pytest.mark.parametrize(
    ("built", "step"),
    [
        ("self.v = 1.0; self.reset(); self.v = 2.0", "self.t.fill_(self.v)"),
        ("self.reset()", "self.t.fill_(1.0 if self.training else 2.0)"),
        ("self.reset()", "\n        if not self.training: self.t.fill_(2.0)"),
        ("self.reset(); self.done = 1", "self.t.fill_(2.0 if hasattr(self, 'done') else 1.0)"),
        ("self.it = iter([1, 2]); self.reset()", "self.t.fill_(next(self.it))"),
    ],
)
def test_a_public_helper_may_read_something_else_the_next_time(verdict, built, step):
    assert (
        verdict(f"{BUFFER}; {built}", "", other=f"def reset(self): {step}", timeout=0.3) != "proved"
    )


@pytest.mark.parametrize(
    ("step", "expected"), [("self.part.s.fill_(3)", "unknown"), ("0", "proved")]
)
def test_a_layers_reset_may_undo_what_its_owner_has_set(check, step, expected):
    built = f"self.part = Part(); {step}"
    code = CODE.format(built=built, other="", read="self.part.s / 3", first="pass")
    code += f"""
class Part(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("s", torch.zeros(()))
        self.reset_parameters()
    def reset_parameters(self): self.s.fill_({3 if expected == "proved" else 2})
"""
    seconds = 5 if expected == "proved" else 0.5
    assert check(code, "x: Real", "assert f(x) == x", timeout=seconds).verdict == expected


ACCUMULATOR = "self.node = self.t.view_as(self.t).grad_fn.next_functions[0][0]"


@pytest.mark.parametrize(
    ("built", "read", "slope"),
    [
        ("self.u = 2 * self.t", "self.u", "0"),
        (f"{ACCUMULATOR}; self.node.register_prehook(lambda g: (g[0] / 2,))", "self.t", "x"),
    ],
)
def test_a_gradient_may_pass_through_what_the_constructor_kept(check, built, read, slope):
    code = CODE.format(built=f"{WEIGHT}; {built}", other="", read=read, first="pass")
    claim = f'assert grad(f, "t")(x) == {slope}'
    found = check(code, "x: Real, t: Real = state()", claim, given="x: Real", timeout=1)
    assert found.verdict != "proved"


@pytest.mark.parametrize(
    ("built", "body", "read"),
    [
        (WEIGHT, "pass", "1 + self.t._version"),
        (f"{WEIGHT}; self.g = self.t.grad = torch.zeros(())", "pass", "1 + self.g"),
        ("self.t = 0", "self.t += STEP\ndef turn(): global STEP; STEP = -1", "self.t >= 0"),
        (
            "self.norm = nn.BatchNorm1d(1)",
            "F.batch_norm(v, v, self.norm.running_var, training=True, momentum=v.momentum)",
            "self.norm.running_var[0] >= 0",
        ),
    ],
)
def test_training_changes_more_than_the_class_shows(check, built, body, read):
    body, _, after = body.partition("\n")
    code = CODE.format(built=built, other=f"def update(self, v): {body}", read=read, first="pass")
    found = check(f"{code}\nSTEP = 1\n{after}", "x: Real", "assert f(x) == x", timeout=0.5)
    assert found.verdict == "unknown"


@pytest.mark.parametrize(("body", "is_named"), [("self.t.manual_seed(v)", True), ("pass", False)])
def test_a_proof_names_an_object_whose_methods_are_called(result, body, is_named):
    found = result("self.t = torch.Generator().manual_seed(1)", body, "self.t.initial_seed()")
    assert found.verdict == "proved" and ("`t` as constructed" in found.assumed) == is_named


@pytest.mark.parametrize(
    ("step", "is_named"),
    [
        ("copy_(v.log())", True),
        ("copy_(1 / v)", True),
        ("div_(v)", True),
        ("copy_(halved(v))", True),
        ("masked_fill_(v, -math.inf)", True),
        ("masked_fill_(v, self.least)", True),
        ("masked_fill_(v, self.rate)", False),
        ("copy_(v / 2 + v**2)", False),
    ],
)
def test_a_proof_names_a_buffer_that_may_turn_infinite(result, step, is_named):
    found = result(f"{BUFFER}; self.least = -math.inf", f"self.t.{step}", "self.t.exp() > 0")
    assert found.verdict == "proved" and found.assumed == ["`t` finite"] * is_named


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("def __getstate__(self): s = self.__dict__; s['t'] = 0.0; return s", "refuted"),
        ("def __setstate__(self, s): s['t'] = 0.5; super().__setstate__(s)", "refuted"),
        ("def half(self): self.t = 1e-4; return super().half()", "refuted"),
        ("def __setstate__(self, s): self.__dict__.update(s)", "proved"),
        ("def to(self, *how): self.b = self.b.to(*how); return super().to(*how)", "proved"),
    ],
)
def test_an_override_may_set_more_than_it_moves(verdict, other, expected):
    built = f"{NUMBER}; self.b = torch.ones(())"
    assert verdict(built, "", "self.t * self.b", other=other) == expected


@pytest.mark.parametrize(
    ("built", "is_named"),
    [("nn.Dropout(0.5).eval()", True), ("Freezing()", True), ("nn.Dropout(0.0)", False)],
)
def test_a_proof_names_a_layer_whose_mode_may_switch(check, built, is_named):
    code = CODE.format(built=f"self.d = {built}", other="", read="self.d(x * 0 + 1)", first="pass")
    code += """
class Freezing(nn.Module):
    def freeze(self): self.eval()
    def forward(self, x): return x * self.training
"""
    found = check(code, "x: Tensor[Real]", "assert f(x) == x")
    assert found.verdict == "proved"
    assert found.assumed == ["`d.training` as constructed"] * is_named


@pytest.mark.parametrize(
    ("built", "body"),
    [
        ("pass", "push = self.t.append; push(v)"),
        ("pass", "list(map(self.t.append, v))"),
        ("pass", "self.t.__iadd__(v)"),
        ("pass", "put = self.d.update; put(v)"),
        ("pass", "put = self.__setattr__; put('rate', v)"),
        ("pass", "load = self.load_state_dict; load(v)"),
        ("self.fn = self.t.append", "self.fn(v)"),
        ("self.fn = self.d.update", "self.fn(k=v)"),
        ("self.fn = [self.d.__setitem__]", "self.fn[0]('k', v)"),
        ("self.fn = functools.partial(self.t.insert, 0)", "self.fn(v)"),
        ("self.fn = functools.partial(setattr, self, 'rate')", "self.fn(v)"),
        ("push = self.t.append; self.fn = lambda v: push(v)", "self.fn(v)"),
        ("self.fn = self.d.get", "self.fn(v)"),
    ],
)
def test_a_bound_method_may_write(result, built, body):
    built = f"self.t, self.d = [], dict(k=1.0); self.register_buffer('b', torch.ones(())); {built}"
    read, is_read = "self.d['k'] * self.b * self.rate + sum(self.t)", ".get" in built
    found = result(built, body, read, timeout=5 if is_read else 0.3)
    assert (found.verdict == "proved" and not found.assumed) == is_read


def test_a_branch_may_store_an_infinity(verdict):
    body, read = "self.t = 2.0 if v else math.inf", "self.t - self.t + 1"
    assert verdict(NUMBER, body, read, timeout=0.3) == "unknown"


@pytest.mark.parametrize(
    ("built", "other"),
    [
        ("0.5", "def _apply(self, fn): self.t = fn(self.t)"),
        ("torch.tensor(0.5)", "def to(self, dtype): self.t = self.t.to(dtype)"),
    ],
)
def test_only_a_modules_override_merely_moves_its_attributes(check, built, other):
    code = f"""
class f:
    def __init__(self): self.t = {built}
    {other}
    def __call__(self, x): return 2 * x * self.t
"""
    assert check(code, "x: Real", "assert f(x) == x", timeout=0.5).verdict != "proved"
