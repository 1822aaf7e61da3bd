# ruff: noqa: E501
"""Expressions that use each rule, and programs that are drawn from them."""

import math
import random
import re
from contextlib import suppress
from itertools import islice

import torch

from symcheck.language.formats import FORMATS
from symcheck.tensor.floats.analysis import Effort
from symcheck.tensor.floats.claims.lemmas import Unproved
from tests.floats.harness import Problem, check

FUNCTIONS = """
x.exp() | x.expm1() | x.exp2() | x.log() | x.log1p() | x.log2() | x.log10() | x.sqrt() | x.rsqrt()
x.reciprocal() | x.sigmoid() | x.tanh() | x.erf() | x.erfc() | x.sin() | x.cos() | x.asin()
x.acos() | x.atan() | x.atanh() | x.asinh() | x.acosh() | x.sinh() | x.cosh() | x.abs() | -x
x.sign() | x.floor() | x.ceil() | x.trunc() | x.round() | x**2 | x**3 | x**-1 | x**-2 | x**0.5
x**-0.5 | x**1.5 | x**0.3 | x**5 | 2**x | x.relu() | F.leaky_relu(x, 0.1) | F.hardtanh(x)
F.softplus(x) | F.softplus(x, 2, 3) | F.logsigmoid(x) | F.silu(x) | F.elu(x) | F.gelu(x)
F.gelu(x, approximate="tanh") | x.logit() | x.logit(1e-3) | torch.special.entr(x) | x.nan_to_num()
F.softshrink(x, 0.3) | F.threshold(x, 0.1, 3.0) | x + 0.1 | x * 0.1 | x / 0.1 | x / 3 | 0.7 - x
x.clamp(-0.1, 0.7) | x * 1e-8 | x + 1e5 | x.float().double() | x.half().bfloat16()
F.mish(x) | F.hardswish(x) | F.hardsigmoid(x) | F.celu(x, 0.7) | F.hardshrink(x, 0.3) | x.tan() | x.frac()
x.lgamma() | x.digamma() | x.polygamma(1) | x.erfinv() | x % 0.7 | x.fmod(3)
"""
COMBINATIONS = """
x + y | x - y | x * y | x / y | torch.add(x, y, alpha=0.3) | torch.maximum(x, y) | x.minimum(v)
torch.fmax(x, y) | torch.fmin(x, y) | x.clamp_min(y) | x.clamp_max(0.1) | x.abs() ** y
torch.logaddexp(x, y) | torch.xlogy(x, y) | torch.special.xlog1py(x, y) | torch.hypot(x, y)
torch.atan2(x, y) | torch.lerp(x, y, 0.3) | torch.lerp(x, y, v) | torch.addcmul(x, x, y, value=2)
torch.addcdiv(x, x, y) | torch.where(x > y, x, y * 2) | torch.where(x >= 0.1, x.log(), y)
torch.where(x != 0, y / x, 0) | x.masked_fill(m, -math.inf) | x * m | x * (x < y) * (x <= 0.3)
x * (x.isnan() + x.isinf() + x.isposinf() + x.isneginf()) | x * (x == y).logical_not()
x * m.logical_and(y > 0).logical_or(x > 1).logical_xor(m) | x * ((~m & (y > 0)).bitwise_or(m) ^ m)
x.sum(1, keepdim=True) | x.sum(0) | x.sum() | x.T.sum() | x[:, ::2].sum() | x.mean(1, keepdim=True)
x.mean() | x.nansum(0) | x.sum(0) / n | x.sum(0) / (n - 1) | x / math.sqrt(d) | x * (1 - 1 / d)
x.var(1, keepdim=True) | x.std(0) | x.var(correction=0) | sum(torch.var_mean(x, 0))
sum(torch.std_mean(x, 0)) | x.amax(1, keepdim=True) | x.min(0).values | x.max() | x.min()
x.max(0).values | x.amin(0) | sum(x.aminmax(dim=0)) | x * x.argmax(0) * x.argmin(0)
x * (x > 0).any(0) * m.all(0) * x.count_nonzero(0) | x.logsumexp(1, keepdim=True) | x.cumsum(1)
x.norm(dim=1, keepdim=True) | x.norm(p=1, dim=0) | x.norm(p=math.inf, dim=0) | x.dist(y)
x.sort(1).values | x.topk(2, 0).values[1] | x.median(0).values | x.median() | x.kthvalue(2, 0).values
x @ w | x @ v[:, None] | (x @ v)[:, None] | v @ v + x | F.linear(x, w, v) | (x[None] @ w[None])[0]
torch.addmv(x[:, 0], x, v)[:, None] | torch.baddbmm(x[None], x[None], w[None])[0]
x.softmax(1) | x.softmax(0) | x.log_softmax(1) | x.log_softmax(0) | F.normalize(x, dim=1)
F.layer_norm(x, (d,)) | F.layer_norm(x, (d,), v, v) | F.batch_norm(x, None, None, v, v, True)
F.batch_norm(x, v.detach(), v.detach().abs()) | F.group_norm(x, 1, v, v)
F.cosine_similarity(x, y)[:, None] | torch.cdist(x, y)[:, :1] | torch.cdist(x, y, p=1)[:, :1]
F.mse_loss(x, y) | F.mse_loss(x, y, reduction="sum") | F.huber_loss(x, y, delta=0.3)
F.smooth_l1_loss(x, y, beta=0.3, reduction="none") | F.soft_margin_loss(x, y.detach())
F.binary_cross_entropy(x.sigmoid(), y.detach().sigmoid()) | F.cross_entropy(x, c)
F.binary_cross_entropy_with_logits(x, y, pos_weight=v.detach()) | F.kl_div(x, y, reduction="sum")
F.nll_loss(x, c, v.detach(), reduction="none")[:, None] | F.nll_loss(x, c, ignore_index=1)
F.nll_loss(x[:, :, None, None], c[:, None, None], reduction="sum")
x.gather(1, c[:, None]) | x.gather(0, x.argmax(0)[None]) | w[c] * x | w.index_select(0, c) * x
F.embedding(c, w * x[0]) | x * F.one_hot(c, d) | x.scatter(1, c[:, None], y) | x.index_fill(1, c, 0.1)
x.scatter(1, c[:, None], 0.1) | w.index_add(0, c, x)[0] | w.index_put((c,), x, accumulate=True)[0]
v.scatter_add(0, c, x[:, 0]) | x.masked_scatter(m, y) | x[m].sum() | x.index_put((m,), v[0])
torch.cat([x[:1], y[1:]]) | torch.stack([x, y]).sum(0) | x.flip(1).roll(1, 0) | x.repeat(2, 1)[:n]
F.pad(x, (1, 0), value=0.1)[:, :d] | x.tril() + y.triu(1) | (x.T @ x).diagonal() | v.diag()[0] * x
x.reshape(-1).view(n, d).permute(1, 0).transpose(0, 1) | x[None].squeeze(0).unfold(1, 1, 1)[..., 0]
torch.stack([x, y]).unbind()[1] + torch.cat([x, y]).split([n, n])[0] + torch.cat([x, y]).split(n)[1]
x * torch.eye(n, d) + torch.arange(d) + torch.arange(1, d + 1, dtype=x.dtype)
x + torch.full((d,), 0.1) + torch.ones(d) + torch.zeros(d) + torch.tensor(0.25) + x.new_full((), 2)
x * x.new_ones(d) + x.new_zeros(d) + torch.full_like(x, 0.1) + torch.zeros_like(x).fill_(3).zero_()
torch.empty_like(x).copy_(y) + x.new_empty(d).zero_() + torch.empty(d).zero_() + x.sgn()
x * (x / 1e3).sigmoid().mul(9).long() | x * torch.rand_like(x) + torch.randn_like(x) | F.dropout(x, 0.1)
x.prod(0) | x.logcumsumexp(1) | x.cummax(1).values | x.cummin(1).values
F.conv1d(x[None], y[:, :, None][:1, :1].expand(1, n, 1), v[:1])[0]
F.avg_pool2d(x[None], 3, 1, 1)[0] | F.max_pool2d(x[None], 3, 1, 1)[0]
F.adaptive_avg_pool2d(x[None], 2)[0, 0, 0] | F.pad(x[None], (1, 0), mode="reflect")[0, :, :d]
F.interpolate(x[None], scale_factor=2)[0, :, :d] | F.adaptive_max_pool2d(x[None], 2)[0, 0, 0]
F.avg_pool3d(x[None, None], (1, 2, 2))[0, 0, 0, 0] | F.adaptive_avg_pool3d(x[None, None], 2)[0, 0, 0, 0]
F.pad(x[None], (1, 0), mode="replicate")[0, :, :d] | F.interpolate(x[None, None], scale_factor=2)[0, 0, :n, :d]
F.pad(x[None], (1, 0, 1, 0), mode="reflect")[0, :n, :d] + F.pad(x[None], (1, 0, 0, 0), mode="replicate")[0, :, :d]
F.interpolate(x[None, None], scale_factor=2, mode="bilinear")[0, 0, :n, :d]
F.scaled_dot_product_attention(x, y, x, attn_mask=m[:, :1] * m[:, 0])
F.interpolate(x[None], scale_factor=2, mode="linear")[0, :, :d]
x.half().mul_(y) | x.clone().div_(y.double()) | x.bfloat16().add_(y) | x.mean(0, dtype=torch.bfloat16)
x.sum(0, dtype=torch.float16) | x.norm(dim=0, dtype=torch.float64) | x.half() * v[0] | x * (x.half() < v[0])
x.cumsum(0, dtype=torch.float16) | x ** torch.tensor(3.0) | x.abs() ** (n - 4) | x.half().clamp(v[0], v[1])
F.group_norm(x.T[None, :, :, None], 1, v, v)[0, :, :, 0].T | F.group_norm(x, 1)
F.layer_norm(x.bfloat16(), (d,), v.float(), v.float()) | x.T.var(0)[:, None] | x.T.softmax(0).T
F.max_pool2d(x[None, :1], 2, 1, 1, 2)[0, 0, 0] | x.norm() | x.logsumexp((0, 1))
F.glu(torch.cat([x, y], 1)) | F.prelu(x, v) | x.norm(p=3, dim=0) | x.detach().cumprod(0) | x % (y.abs() + 1)
x[:, :1] * torch.linspace(-1, 0.3, 7, dtype=x.dtype)[5] | F.multi_margin_loss(x.detach(), c, 2)
x.scatter_reduce(1, c[:, None], y, "amax") | F.rms_norm(x, (d,), v, 1e-6) | F.instance_norm(x[None])[0]
F.conv_transpose1d(x[None], y[:, :1, None], v[:1])[0] | F.conv1d(y[None], x[None], x[0, :1])[0]
F.scaled_dot_product_attention(y[None, None], x[None, None], y[None, None], m[:, :1] * m[:, 0])[0, 0]
torch.add(x.detach().half(), y.half(), out=torch.empty(n, d)) | torch.exp(x.detach(), out=y.half())
F.binary_cross_entropy_with_logits(x.bfloat16(), y.float()) | F.mse_loss(x.half(), y.float())
F.binary_cross_entropy_with_logits(x.float(), y.bfloat16(), reduction="none") | x.half().addcmul_(x, y)
F.huber_loss(x.half(), y.float()) | F.smooth_l1_loss(x.float(), y.bfloat16()) | x.half().clamp_(y)
F.scaled_dot_product_attention(x[None, None], y[None, None], x[None, None], is_causal=True)[0, 0]
"""
# What ranges alone cannot bound, and near misses of it.
IDIOMS = """
(x - x.amax(1, keepdim=True)).exp().sum(1, keepdim=True) | x - x.amax(0) | x - y.amax(0)
(x - x.amax(1, keepdim=True)).exp().sum(0) | x[:, :1] - x[:, 1:].amax(1, keepdim=True)
x - x.logsumexp(1, keepdim=True) | x.amax(0) - x.amin(0) | (x - x.min()) / (x.max() - x.min() + 1e-3)
x / (x.norm(dim=1, keepdim=True) + 1e-3) | y / (x.norm(dim=1, keepdim=True) + 1e-3)
x * ((x * x).mean(1, keepdim=True) + 1e-3).rsqrt() | x / ((x * x).sum(0).sqrt() + 1e-3)
x / (x.abs() + 1e-3) | x.abs() / (x.abs().sum() + 1e-3) | x / (x.abs().amax(0) + 1e-3)
(F.normalize(x, eps=1e-3) * F.normalize(y, eps=1e-3)).sum(1, keepdim=True)
(F.normalize(x, dim=0, eps=1e-3) * F.normalize(y, eps=1e-3)).sum(1, keepdim=True)
(x * y).sum(0) / (x.norm(dim=0) * y.norm(dim=0)).clamp_min(1e-3) | x.softmax(1) @ w | x.softmax(0) @ w
(x * m).sum(0) / m.sum(0).clamp_min(1) | torch.where(m, x, 0).sum() / (m.sum() + 1e-3)
(x - x.mean(0)) / (x.var(0) + 1e-3).sqrt() | (x > y).to(x.dtype).mean() | x.sigmoid().mean()
x.abs().sum(0) + y.abs().sum(0) - (x.abs() * y.sigmoid()).sum(0) | x.abs() - x.abs() * y.sigmoid()
x.abs().sum(0) + y.abs().sum(0) - 3 * x.abs().minimum(y.abs()).sum(0)
x.masked_fill(torch.eye(n, d) > 0, -math.inf).logsumexp(1, keepdim=True)
x.masked_fill(torch.ones(n, d).triu(1) > 0, -math.inf).softmax(1)
x.masked_fill(torch.ones(n, d).triu() > 0, -math.inf).amax(1, keepdim=True)
(x - x.maximum(y)).exp() + (y - x.maximum(y)).exp() | x * (-x).exp() | x * x - x
torch.where(x > y, (x - y).sqrt(), 0) | torch.where(x.abs() < 1, x * x / 2, x.abs() - 0.5)
torch.where(x * 3 > y, x, y + 1) | (1 - x.tanh() ** 2).sqrt() | x.log_softmax(1).exp().sum(1, keepdim=True)
z = x.clone(); z[:, 0] = y[:, 1]; z[0] *= 3; z
(x if x.sum() > 0 else y * 2) | x / (1 + x.abs().max().item())
((2 * (x.abs() * y.sigmoid()).sum(0) + 1e-3) / (x.abs().sum(0) + y.sigmoid().sum(0) + 1e-3))
((z := (x.sigmoid() * y.sigmoid()).sum(0)) + 1) / (x.sigmoid().sum(0) + y.sigmoid().sum(0) - z + 0.5)
sum(row * v for row in x) | torch.stack([row.tanh() * v for row in x]) | x[:, 1:].mean()
x.masked_fill(x < x.topk(2, 1).values[:, -1:], -math.inf).softmax(1) | x * (x <= y.amax(0))
x.exp() - x - 1 | torch.maximum(y * x, (y - 1) * x)
(z := x.abs().minimum(y.abs())) / (x.abs() + y.abs() - z + 1e-3)
(x.exp() * m).sum() / m.sum().clamp_min(1) | (x * 0.1).masked_fill(m, 0).sum(0) / (m.sum(0) + 1)
t = v[0].item(); x * ((1e9 + t) - 1e9) * math.exp(-abs(t)) / math.log(d + 1.5, 3) ** 1.5
x * torch.tensor((1 / n + 1e13) - 1e13) + 0.9**n + max(n / d, 0.5) ** 2
z = 0; for part in x.split(2): z = z + (part * v).sum(0); z
z = v * 1; for row in x: z = 0.9 * z + 0.1 * row; z
z = v * 1; for row in x: z = (z * y[0] + row).tanh(); z + x
z = v.expand(n, d).contiguous().sigmoid(); z - z[0]
z = v.expand(n, d).contiguous() @ w; z - z[0]
"""


def listed(table):
    return [text.strip() for line in table.strip().splitlines() for text in line.split(" | ")]


EXPRESSIONS = listed(FUNCTIONS) + listed(COMBINATIONS) + listed(IDIOMS)
DTYPES = ("float32", "float16", "bfloat16", "float64")
EFFORTS = (Effort(), Effort(True), Effort(True), Effort(True, boxes=4), Effort(True, True))
RANGES = (
    *((-1, 1), (-10, 10), (0, 1), (0.5, 2), (-100, 100), (1e-3, 1e3), (-3, -0.25), (999, 1001)),
    *((-1e-4, 1e-4), (-6e4, 6e4), (0.9, 1), (-1e-25, 1e-25), (-20, 0)),
)


def drawn_range(rng, format):
    """A usual one, or one about a size at which the type or its squares overflow or vanish."""
    if rng.random() < 0.35:
        return rng.choice(RANGES)
    edges = (format.least, format.least_normal, format.largest, format.unit)
    edge = rng.choice(edges)
    size = rng.choice((edge, edge, math.sqrt(edge), abs(math.log(edge)), 1, 1, 10))
    size = min(size * rng.choice((1, 2 ** rng.uniform(-4, 4))), format.largest)
    high = max(format.nearest(size), format.least)
    low = high * rng.choice((-1, -1, 0, 0.5, 1 - 16 * format.unit, 1))
    # The decimals of the claim must not cut off the ends.
    low, high = (
        math.nextafter(low, -math.inf) if low else 0,
        min(math.nextafter(high, math.inf), 1e308),
    )
    low = min(max(low, -1e308), 1e308)
    return (low, high) if rng.random() < 0.7 else (-high, -low)


def problem(text, rng, dtype, **settings):
    first = drawn_range(rng, FORMATS[dtype])
    ranges = {k: first if rng.random() < 0.3 else drawn_range(rng, FORMATS[dtype]) for k in "xyvw"}
    named = {"x", *re.findall(r"\w+", text)}
    return Problem(text, dtype, {k: ends for k, ends in ranges.items() if k in named}, **settings)


def varied(text, rng, dtype, gradient):
    """One program, on ever new ranges of its entries and sizes."""
    least = rng.choice((1, 2, 2, 0))
    while True:
        most = rng.choice([(2, 2), (3, 3), (3, 3), (4, 40), (4, 40), (40, 5), (2, 300), (2000, 20)])
        settings = {"most": most, "least": least, "effort": rng.choice(EFFORTS)}
        yield problem(text, rng, dtype, gradient=gradient, **settings)


def drawn(rng, gradient):
    """A chain of expressions, each of which becomes x or y for the next."""
    tables = [listed(FUNCTIONS), listed(COMBINATIONS), listed(COMBINATIONS), listed(IDIOMS)]
    parts = [rng.choice(rng.choice(tables)) for _ in range(rng.choice((1, 1, 2, 2, 3, 4)))]
    *steps, last = [part for part in parts[:-1] if ";" not in part] + parts[-1:]
    lines = [f"{rng.choice('xxy')} = ({step}).to(v.dtype).expand(n, d)" for step in steps]
    return "; ".join([*lines, f"({last}) * y" if gradient and ";" not in last else last])


def check_drawn(seed, ranges, runs):
    """How many runs one program had, with one thread or two. None, if an operation has no rule."""
    rng, done = random.Random(seed), 0
    gradient, dtype = rng.random() < 0.35, rng.choice(DTYPES)
    torch.set_num_threads(1 + seed % 2)
    try:
        for each in islice(varied(drawn(rng, gradient), rng, dtype, gradient), ranges):
            with suppress(Unproved):
                done += check(each, runs, seed).runs
    finally:
        torch.set_num_threads(1)
    return done
