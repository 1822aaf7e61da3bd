"""Each supported operation against eager PyTorch: values and gradients, at sizes 0 to 3."""

import contextlib
import itertools
import math
import random
import re
from fractions import Fraction

import pytest

torch = pytest.importorskip("torch", reason="the torch extra is not installed")

from symcheck import exact  # noqa: E402
from symcheck.language import core  # noqa: E402
from symcheck.pytorch.declarations.signature import Signature  # noqa: E402
from symcheck.pytorch.models.model import explored, model  # noqa: E402
from symcheck.pytorch.standalone import calling  # noqa: E402
from symcheck.pytorch.target import Target, workspace_of  # noqa: E402
from symcheck.pytorch.tracing.aten import dispatch  # noqa: E402
from symcheck.tensor.real import RULES  # noqa: E402
from symcheck.tensor.symbolic.terms import const, size  # noqa: E402

PLACE = core.Place(__file__, 1, 1, "")
N, D = core.Var("n"), core.Var("d")
REAL = core.ScalarType("Real")
TYPES = {
    "x": core.TensorType(REAL, (N, D)),
    "y": core.TensorType(REAL, (N, D)),
    "v": core.TensorType(REAL, (D,)),
    "c": core.TensorType(core.FinType(D), (N,)),  # classes
    "k": core.TensorType(core.ScalarType("int"), (N,)),  # any integers
    "m": core.TensorType(core.ScalarType("bool"), (N,)),
}
QUARTERS = [Fraction(k, 4) for k in (-6, -4, -1, 0, 0, 1, 2, 3, 4, 7)]

# Each line is an expression in the names of TYPES, with n and d. Its gradient is taken for x.
EXPRESSIONS = """
x + y * 2 - v
torch.add(x, y, alpha=2) - torch.sub(y, x, alpha=3) + (1 - x)
x / y
x.reciprocal()
x + y.T
x.abs() + x.sign() * y
x.exp() + x.expm1() + x.cosh() + x.sinh()
x.log()
(x.abs() + 1).log2() + (x * x + 1).log10() + (x * x).log1p()
x.sqrt()
x.abs().rsqrt()
x**2 + x**3 + x**0 + x**1
x**-2
x.abs() ** 1.5 + (x.abs() + 1) ** 0.3
2**x + (y.abs() + 1) ** x
torch.logaddexp(x, y)
torch.xlogy(x, y.abs())
torch.xlogy(y, x)
x.sigmoid().logit()
x.logit(0.3)
torch.maximum(x, y) + 2 * torch.minimum(x, v)
x.clamp(min=0) + x.clamp(-1, 0.5) + x.clamp_max(0.25) + x.clamp_min(y)
torch.lerp(x, y, 0.3) + torch.addcmul(x, x, y, value=2) + torch.addcdiv(y, x, y.abs() + 1)
torch.where(x > 0, x, y)
torch.where(x > 0, x.log(), 0.0)
(x < y) * x + (x <= y) * 2 + (x == y) * 4 + (x != 0) * 8 + (x >= v) * 16
((x > 0) & (y > 0) | ~(v > 0) ^ m[:, None]) * x
(x.logical_and(y).logical_or(v.logical_not()).logical_xor(m[:, None])) * x
x.relu() + F.leaky_relu(x, 0.1) + F.hardtanh(x) + F.threshold(x, 0.25, 3.0)
x.sigmoid() + x.tanh() + F.silu(x) + F.logsigmoid(x) + F.softplus(x, 2, 3)
(x.log().isnan() + 2 * x.log().isinf() + 4 * x.log().isneginf() + 8 * (1 / x).isposinf()) * x
x.log().nan_to_num(1.0, 2.0, 3.0)
(y / x).nan_to_num(1.0, 2.0, 3.0)
(x.log() * y - y.log()).nan_to_num(1.0, 2.0, 3.0)
(1 / x).sum(1).nan_to_num(1.0, 2.0, 3.0)
(y.log() / x.abs().log().abs()).exp().sqrt().nan_to_num(1.0, 2.0, 3.0)
x.abs().log().clamp(min=-2) + (1 / y).clamp(max=2)
x.abs().log().amax(1).exp() + (1 / y).amin(1).sigmoid()
(1 / x).detach().prod(1).nan_to_num(1.0, 2.0, 3.0)
(x.log() < y.log()) * 1.0 + (x.log() == y.log()) * 2 + x.log().isfinite() * 4
x.masked_fill(m[:, None], 2.0)
x.masked_fill(y > 0, -math.inf).softmax(1)
x.masked_fill(y > 0, -math.inf).logsumexp(1)
x.masked_fill(y > 0, math.inf).log_softmax(1).nan_to_num(1.0, 2.0, 3.0)
k // 2 + k % 3 + k.div(-2, rounding_mode="trunc") + (k / 2).floor() + (k / 3).ceil() + k.round()
7 // k
(k / 2).long() + (k / 2).trunc() + m.long() + k.bool()
x.sum() + x.sum(0).sum() + x.sum(1, keepdim=True)
x.mean()
x.mean(0)
x.log().nansum(1)
x.prod(1)
x.var(0)
x.var(1, correction=0)
x.std()
sum(torch.var_mean(x, 1)) + sum(torch.std_mean(y, 1))
(x > 0).all(0) * 2 + (x > 0).any(0) + x.count_nonzero(0)
x.logsumexp(0)
x.max() - 2 * x.min()
x.max(1).values + x.min(1).indices
x.amax(0) + sum(y.aminmax(dim=0))
x.argmax(1) + x.argmin()
x.log().argmax(1) + x.log().argmin(1) * 2
x.norm(dim=1) + x.norm(p=1) + x.norm(p=0)
x.norm(p=math.inf, dim=1)
x.norm(p=3, dim=0)
x.cumsum(0) + y.cumprod(1)
x.sort(dim=1, stable=True).values + x.sort(dim=0, stable=True, descending=True).indices
y.topk(2).values
x @ y.T
x @ y
x @ v + (v @ x.T) + v @ v
F.linear(x, y, k.double())
torch.einsum("nd,md->nm", x, y) + torch.einsum("nd,nd->n", x, y)
torch.stack([x, y]) @ torch.stack([y, x]).mT
torch.stack([x, y])[:, None] @ y.T + (torch.stack([x, y]) @ v + v @ y.T[None])[:, None, None]
(x.T @ y).trace() + x.trace()
x.flatten()
x.T.reshape(-1)
x.T.view(-1)
x.T.contiguous().view(n, d)
x.view(-1, 2)
x.squeeze()
x[:, :1].squeeze(1)
x[None].expand(2, -1, -1).permute(2, 0, 1)
x[0] + x[-1] * 2
x[1:, :-1]
x[:2, ::2]
x[: m.sum()].sum() + x[:, k.sum() :].sum()
x.diagonal(1)
x.diag().sum() + x.sum(0).diag()
x.unfold(1, 2, 1)
torch.cat([x, y, x], 1)
torch.cat([x, y]).softmax(0).chunk(2)[0]
torch.cat([x, y]).split([n, n])[1] * x
torch.stack([x, y], 1).unbind(1)[0]
x.flip(0) + x.roll(1, 1) + y.roll(2)
x.repeat(2, 1) + x.repeat_interleave(2, 0)
F.pad(x, (1, 2, 0, 1), value=0.5)
x.triu(1) + 2 * x.tril()
(x.T @ y).flatten()[:-1].view(d - 1, d + 1)[:, 1:].square().sum()
(x @ y.T)[~torch.eye(n, dtype=torch.bool)].view(n, -1).logsumexp(1)
(x @ y.T)[torch.eye(n, dtype=torch.bool)]
[k := torch.arange(n)[:, None] - torch.arange(2 * n), k[(k != 0) & (k != -n)].view(n, -1)][-1]
x[m]
x[m].square().sum(1).mean()
x[m] - y[k > 0]
x[m].var(0)
x[y > 0].max()
x.masked_select(y > 0).sum()
(y > 0).nonzero()
x[k]
x[:, c]
x[torch.arange(n), c]
x.gather(1, c[:, None])
x.gather(1, k[:, None])
x.index_select(1, c)
F.pad(x, (1, 0)).index_add(0, k, F.pad(y * x, (0, 1)))
x.index_fill(1, c, 2.0)
x.index_put((m,), v)
x.index_put((m,), y[m] * x[m])
x.sum(1).index_put((k,), (x * y).sum(1), accumulate=True)
x.index_put((torch.arange(n), c), k.double())
x.scatter(1, c[:, None], 3.0)
y.scatter_add(0, k[:, None].expand(n, d), x)
torch.cat([y, y.new_zeros(1, d)]).index_copy(0, torch.arange(n) + 1, x)
F.one_hot(c, d) * x
F.one_hot(k, 2)
torch.bincount(c, minlength=d)
x.clone().fill_diagonal_(2.0)
[z := x.clone(), z.diagonal().add_(1).pow_(2), z[:, 1:].mul_(3), z][-1]
[z := x.clone(), w := z.T, z.add_(y), w][-1]
[z := torch.empty_like(x), z[:1].copy_(v), z[1:].zero_(), z * x][-1]
torch.eye(n, d) + torch.ones(n, 1) + torch.zeros(d) + torch.full((n, d), 0.5) + x.new_ones(d)
torch.full_like(x, 2) + x.new_full((d,), n) + x.new_zeros(1) + torch.ones_like(v)
torch.arange(1, n + 1)[:, None] * torch.linspace(0, 1, 3) + torch.tensor([0.5, d, 2])
x.sum() / n + d**0.5 + math.sqrt(n) + float(d) + len(x) + int(n / 2)
x.sum() * (2 if y.sum() > 0 else 3) + y.sum().item()
x.softmax(1) + x.log_softmax(0)
F.normalize(x)
F.cosine_similarity(x, y)
F.pairwise_distance(x, y)
torch.cdist(x, y)
torch.cdist(x, y, p=1)
F.pdist(torch.cat([x, v[None]]))
F.batch_norm(x, None, None, v, v, training=True)
F.batch_norm(x, v, v.abs())
F.layer_norm(x, (d,), v, v)
F.mse_loss(x, y)
F.l1_loss(x, y, reduction="sum") + F.mse_loss(y, x, reduction="none")
F.smooth_l1_loss(x, y, beta=0.5) + F.huber_loss(x, y, delta=0.75)
F.soft_margin_loss(x, y)
F.binary_cross_entropy(x, y.abs().clamp(max=1))
F.binary_cross_entropy(x.sigmoid(), (y > 0).double(), v)
F.binary_cross_entropy_with_logits(x, y, v, pos_weight=v)
F.cross_entropy(x, c)
F.cross_entropy(x, y, v, label_smoothing=0.25)
torch.block_diag(x, v, y[1:])
torch.nn.utils.rnn.pad_sequence([x[1:], y], padding_value=2.0)
torch.nn.utils.rnn.pad_sequence([x, y[:2]], True, padding_side="left")
F.cross_entropy(x, c, v, ignore_index=1, label_smoothing=0.25)
F.cross_entropy(x, c, v, reduction="none", label_smoothing=0.25)
F.cross_entropy(x, k, ignore_index=-1)
F.cross_entropy(x, c, v.abs() + 1, label_smoothing=0.1)
F.cross_entropy(x, y, reduction="none")
F.cross_entropy(x[m], c[m], reduction="sum")
F.cross_entropy(x.T[None], c[None])
F.nll_loss(x, k, v, reduction="none", ignore_index=1)
F.kl_div(x, y.abs(), reduction="batchmean")
F.kl_div(x, y, reduction="sum", log_target=True)
F.margin_ranking_loss(x, y, y.sign(), margin=0.5) + F.hinge_embedding_loss(x, y.sign())
F.cosine_embedding_loss(x, y, k)
F.triplet_margin_loss(x, y, -y)
F.poisson_nll_loss(x, y) + F.gaussian_nll_loss(x, y, y.abs() + 1)
F.multilabel_soft_margin_loss(x, y)
F.multi_margin_loss(x, c) + F.multi_margin_loss(x, c, 2, 0.5, v, reduction="none")
F.elu(x, 2.0) + F.selu(x) + x.exp2()
torch.fmax(x, y) + torch.fmin(x.detach().log(), y.log()).exp()
torch.special.entr(x.abs()) + torch.special.xlog1py(x, y.abs())
torch.dist(x, y) + x.detach().logcumsumexp(1)
x.nanmedian() + y.sqrt().nanmedian()
y.median() + y.median(1).values + y.kthvalue(1).values
F.embedding(c, x.T) + torch.isin(k, c)[:, None]
torch.bincount(c, k.double())
torch.triu_indices(n, d, 1)
torch.tril_indices(n, d, -1)
x * torch.linspace(1, -0.5, d)
torch.cov(x.T)
x.cov(correction=0) + x.sum(0).cov()
torch.corrcoef(x.T).detach()
torch.hypot(x, y) + F.softshrink(x, 0.25)
(torch.cat([x, y]) @ torch.cat([y, x]).T).diag(n) + (x @ y.T).diagonal(-d).sum()
x.take_along_dim(k[:, None], 0)
x * (2 if torch.allclose(x, y) else 3 if torch.equal(x, -y) else 1)
x * torch.Tensor([0.1, 2]).sum() + torch.ones(n, 1, dtype=float) + x.new_tensor(0.1)
[z := x @ y.T, off := ~torch.eye(n).bool(), z.__setitem__(off, z[off] * 0.5), z][-1]
x.sum().max(0).values + x.new_empty(2).fill_(3)
math.log(n, 2) + math.pow(d, 2) + math.log10(d) + x * math.isfinite(y.log().sum())
F.avg_pool2d(F.pad(y, (1, 0, 0, 1))[None], 2, 1, 1)
F.conv2d(F.pad(y, (1, 1, 1, 1))[None, None], torch.arange(8.0).double().view(2, 1, 2, 2), stride=2)
F.conv1d(F.pad(y, (1, 0, 1, 0))[None], F.pad(y, (2, 0, 1, 0))[:, None, -2:], None, 1, 1, 1, n + 1)
x.sin() + x.cos() * y.tan() + x.atan() + x.erf() + y.erfc() + x.asinh()
x.asin() + (y / 2).acos() + (y.clamp(-1, 1).acos() < math.pi)
(x.abs() + 1.25).acosh() + (x / 2).atanh() + torch.atan2(x, y - 0.1) + torch.atan2(y, x.abs() + 1)
(1 / y).atan() + (1 / y).erf() + y.log().sin().nan_to_num(2.0) + x * math.pi / math.sqrt(8)
F.gelu(x) + F.gelu(x * y, approximate="tanh")
x.floor() + 2 * x.ceil() + 4 * x.round() + 8 * x.trunc() + (x * 3).round(decimals=1) + x.long()
x % 0.75 + x.fmod(-0.5) + x.div(y.abs() + 0.5, rounding_mode="trunc") + y // 0.5
x.copysign(y - 0.1) + y.signbit()
y ** (x.detach() * 2)
x.sum() * math.cos(n) + math.atan2(n, 2) + math.isqrt(n * d) + round(d / 2) + math.tanh(d)
(k & 6) + (k | 1) + (~k << 2) + (k >> m.long()) + ((k > 0).byte() ^ 1) + (k % 4 ^ k % 3)
x.sgn() + y.lgamma().nan_to_num(1.0, 2.0, 3.0) + (x / 2).erfinv()
torch.linalg.svdvals(image(y)).sum() + torch.linalg.det(image(y @ y.T)).sum()
x.sort(1).values + x.argsort(0, descending=True) + x.argsort(1).argsort(1)
x.topk(2).values * y.topk(2, largest=False).indices + x.topk(2, sorted=False).values
x.kthvalue(2, 0).indices + x.median(0).indices + x.median(0).values
y.abs().log().sort(descending=True).indices + y.log().sort().values.nan_to_num(1.0, 2.0, 3.0)
x.gather(1, y.argsort(1)).square().sum(1)
sum(y.cummax(1)) + x.cummin(0).values
torch.searchsorted(v.sort().values, y) + torch.bucketize(y, v.sort().values, right=True)
y.histc(3, -1, 1) + y.histc(3)
x.repeat_interleave(k + 1, 0)
y.scatter_reduce(1, c[:, None].expand(n, d), x, "amax", include_self=False)
y.scatter_reduce(1, c[:, None].expand(n, d), x, "mean")
v.index_reduce(0, c, y.sum(1), "prod")
F.avg_pool2d(image(x), 2, 2, 1, ceil_mode=True, count_include_pad=False)
F.avg_pool3d(image(x)[None], (1, 2, 2), 1)
sum(F.max_pool2d(image(x), 2, 1, 1, return_indices=True))
F.max_pool3d(image(x)[None], (1, 2, 2), ceil_mode=True)
F.adaptive_avg_pool2d(image(x), (2, 3)) + F.adaptive_avg_pool3d(image(x)[None], (1, 2, 3))
F.adaptive_max_pool2d(image(x), 2) + F.adaptive_max_pool3d(image(x)[None], (1, 2, 2))
F.conv2d(image(x), image(x)[..., :2, :2], y.sum()[None], 2, 1, (1, 2))
F.conv_transpose1d(image(x)[0], image(x)[0, 0, :, None, -2:], None, 2, 1, 1, n + 2)
F.fold(F.unfold(image(x), 2, 1, 1, 2), (n + 2, d + 2), 2, 1, 1, 2)
F.pad(image(x), (1, 0, 1, 1), "reflect") + F.pad(image(x), (0, 1, 2, 0), "replicate")
F.pad(image(x)[0], (1, 1), "reflect") + F.pad(image(x)[0], (3, -1), "replicate")
sum(F.pad(image(x)[None], (1, 1, 1, 0, 0, 0), mode) for mode in ["reflect", "replicate"])
F.interpolate(corner(x), scale_factor=2) + F.interpolate(corner(x), None, 2, "nearest-exact")
F.interpolate(image(x)[0], scale_factor=3) + F.interpolate(image(x)[0], None, 3, "nearest-exact")
sum(F.interpolate(corner(x)[None], None, 2, mode) for mode in ["nearest", "nearest-exact"])
F.interpolate(corner(x), 4, mode="bilinear") + F.interpolate(corner(x), 4, None, "bicubic", True)
F.interpolate(image(x)[0], 3, None, "linear", True)
F.interpolate(corner(x)[None], 2, None, "trilinear")
sum(F.interpolate(corner(x), 2, None, mode, antialias=True) for mode in ["bilinear", "bicubic"])
F.group_norm(image(x).repeat(1, 4, 1, 1).cumsum(1), 2, *[y.sum() + torch.arange(4)] * 2)
F.instance_norm(image(x)[0])
[s := [v * 1, v * v], F.batch_norm(torch.cat([y, y * y]), *s, training=True), sum(s)][-1]
attend(image(x), image(x * y), image(x + y), is_causal=True)
attend(image(x).repeat(1, 2, 1, 1), image(y), image(x), image(y @ y.T) > 0, enable_gqa=True)
attend(x, y, x, m, scale=0.5)
F.hardswish(x) + F.mish(x) + F.glu(torch.cat([x, y], 1)) + x.frac() + F.hardsigmoid(x.clone(), True)
[z := [x * 1, y * 1], torch._foreach_mul_(z, 2), torch._foreach_addcmul(z, z, z, [1, 2])[1]][-1]
y.as_strided((n, d // 2), (d, 2)) + torch.empty_strided((1, 1), (1, 1)).fill_(2)
F.max_pool1d(image(x)[0], 2, padding=1)
F.avg_pool2d(image(x), (n + 2, d + 2)) + F.max_pool2d(image(x), (n + 2, d + 2))
F.rms_norm(image(x), (d + 2,), eps=0.5)
(image(x) + torch.arange(d + 2) / 64).quantile(0.3, -1, True)
torch.kron(x, y).sum() + x.cumprod(1) + F.hardshrink(x) + x.diagonal_scatter(y.diagonal())
y.masked_scatter(y > 0, x)
sum(digest(each) for each in k.unique(return_inverse=True, return_counts=True))
torch.cdist(x, y, p=3) + torch.cdist(F.pad(x, (0, 1)), F.pad(y, (0, 1)), p=math.inf)
torch.gru_cell(z := image(x)[0, 0, :, -2:], z, *[z[:2].repeat(3, 1)] * 2)
sum(torch.lstm_cell(z := image(x)[0, 0, :, -2:], (z, z), *[z[:2].repeat(4, 1)] * 2))
(x @ x.T + torch.eye(n)).logdet()
torch.linalg.solve((x @ x.T).triu() + torch.eye(n), y).detach()
F.ctc_loss(image(x)[0].movedim(0, 1), *aligning(m), zero_infinity=True)
""".strip().splitlines()


attend = torch.nn.functional.scaled_dot_product_attention


def image(x):
    """One that is never empty."""
    return torch.nn.functional.pad(x, (1, 1, 1, 1), value=0.25)[None, None]


def aligning(mask):
    """Targets that repeat one label, an input length, and a target length that may not fit."""
    return torch.ones(1, 3).long(), torch.full((1,), mask.shape[0] + 1), mask.sum()[None]


def corner(x):
    return torch.nn.functional.pad(x, (1, 2, 1, 2), value=0.25)[None, None, :3, :3]


def digest(tensor):
    """A number that changes with each entry, its position and the shape."""
    total = tensor.double()
    for axis, extent in enumerate(tensor.shape):
        weights = torch.arange(extent) * (axis + 2) + 1
        total = total * weights.view([extent] + [1] * (tensor.dim() - 1 - axis))
    return total.sum() + sum(extent * (axis + 1) for axis, extent in enumerate(tensor.shape))


def function_of(expression, summary=digest):
    code = compile(expression, __file__, "eval")
    names = [name for name in TYPES if name == "x" or name in code.co_names]

    def function(*args):
        scope = dict(zip(names, args), F=torch.nn.functional)
        scope["n"], scope["d"] = scope["x"].shape
        return summary(eval(code, globals() | scope))

    return function, names


def draw(name, n, d, generator):
    shape = {"x": (n, d), "y": (n, d), "v": (d,)}.get(name, (n,))
    options = {"c": range(d), "k": (-1, 0, 0, 1, 1, 2), "m": (False, True)}.get(name, QUARTERS)
    if name == "x" and generator.random() < 0.3:
        options = [each for each in options if 0 < each < 1]
    return exact.Tensor(shape, [generator.choice(options) for _ in range(math.prod(shape))])


def eager(function, names, args, gradient):
    kinds = {"c": torch.int64, "k": torch.int64, "m": torch.bool}
    tensors = [
        torch.tensor(list(map(float, arg.entries)), dtype=kinds.get(name, torch.float64))
        .reshape(arg.shape)
        .clone()
        for name, arg in zip(names, args)
    ]
    plan = signature_of(names, gradient).plan
    try:
        result = calling.invoke(function, plan, {}, dict(zip(names, tensors)))
    except (RuntimeError, IndexError, ValueError, ZeroDivisionError):
        return None
    return result.flatten().tolist() if result.isfinite().all() else None


def modelled(definition, sizes, args):
    variables = dict(zip(definition.params, (*sizes, *args)))
    try:
        value = exact.evaluate(definition.body, variables)
    except exact.Undefined:
        return None
    return list(map(float, value.entries if isinstance(value, exact.Tensor) else [value]))


def signature_of(names, gradient):
    params = tuple(core.Param(name, TYPES[name]) for name in names)
    parts = [core.Part("leaf", name) for name in names]
    arguments = tuple(core.Argument(part, part.name) for part in parts)
    gives, args = REAL if gradient is None else TYPES["x"], (N, D, *map(core.Var, names))
    call = core.Traced("f", "m:f", (), ("n", "d"), params, REAL, gives, args, PLACE, arguments)
    if gradient is not None:
        call.wrappers = core.Wrappers((core.Reading("grad", parts[gradient]),))
    return Signature.of(call, Target("m:f", lambda *args: None, workspace_of(PLACE)))


def traced(function, names, gradient):
    reach = {name: size(name, 0) for name in "nd"}
    target = Target("f", function, workspace_of(PLACE))
    signature = signature_of(names, gradient)
    return model(signature, target, reach, explored(signature, target, reach)).definition


def cases():
    """Each value, and the gradient of each expression that has one."""
    for expression in EXPRESSIONS:
        yield pytest.param(expression, None, id=expression)
        if re.search(r"\bx\b(?!\.detach)", expression) and not expression.endswith(".detach()"):
            yield pytest.param(expression, 0, id=f"gradient of {expression}")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("expression", "gradient"), list(cases()))
def test_operation_matches_eager_torch(expression, gradient):
    function, names = function_of(expression)
    definition = traced(function, names, gradient)
    generator = random.Random(expression)
    is_padded = "image(" in expression or "corner(" in expression  # so no size is special
    for n, d in [(0, 1), (1, 2), (3, 3)] if is_padded else itertools.product(range(4), repeat=2):
        for _ in range(0 if "c" in names and n and not d else 2 if n * d else 1):
            args = [draw(name, n, d, generator) for name in names]
            expected = eager(function, names, args, gradient)
            got = modelled(definition, (n, d), args)
            assert got == (expected and pytest.approx(expected, rel=1e-6, abs=1e-6)), args


@pytest.mark.parametrize(
    "expression", ["x.masked_select(y > 0)", "F.cross_entropy(x, c, v, label_smoothing=0.25)"]
)
def test_a_gradient_is_modelled_beyond_small_sizes(expression):
    function, names = function_of(expression)
    args = [draw(name, 6, 7, random.Random(0)) for name in names]
    got = modelled(traced(function, names, 0), (6, 7), args)
    assert got == pytest.approx(eager(function, names, args, 0))


def test_every_rule_is_among_the_expressions(monkeypatch):
    used = set()

    def recording(op, rule_of=dispatch._rule_of):
        used.add(rule_of(op)[1])
        return rule_of(op)

    monkeypatch.setattr(dispatch, "_rule_of", recording)
    for expression in EXPRESSIONS:
        function, names = function_of(expression, summary=torch.sum)
        target = Target("f", function, workspace_of(PLACE))
        explored(signature_of(names, 0), target, {"n": const(2), "d": const(2)})
    assert [name for name, rule in RULES.items() if rule not in used] == []


@pytest.mark.parametrize(
    "expression",
    [
        "F.max_pool1d(x[None], 7)",
        "F.interpolate(x[None], scale_factor=0.125)",
        "F.interpolate(x[None], 21, mode='nearest-exact')",  # float32 decides a position at 22
    ],
)
def test_a_long_axis_is_right_or_left_open(expression):
    function, names = function_of(expression)
    definition, settled = traced(function, names, None), []
    for d in (9, 22, 23):
        args = [exact.Tensor((1, d), list(range(d)))]
        with contextlib.suppress(exact.Undecided):
            assert modelled(definition, (1, d), args) == eager(function, names, args, None)
            settled.append(d)
    assert settled
