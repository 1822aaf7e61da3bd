"""Operations on tensors give what PyTorch gives, and fail where it raises or gives NaN."""

import random
from fractions import Fraction

import pytest

import symcheck
from symcheck import exact
from symcheck.language import composites
from tests.language.reading import UNDEFINED, function

torch = pytest.importorskip("torch")

PARAMETERS = (
    "z: Tensor[Real, n, d], w: Tensor[Real, d, m], t: Tensor[Real, n, m, d], x: Tensor[Real, n],"
    "v: Tensor[Real, d], q: Tensor[Real, n, n], keep: Tensor[bool, n], mask: Tensor[bool, n, d],"
    "rows: Tensor[Nat, m], labels: Tensor[Nat, n], i: int, j: int, a: Nat, b: Nat"
)

IMPORTS = "import torch\nimport torch.nn.functional as F"

# These agree at size 0 as well.
ALL_SIZES = """
z + v; z * x[:, None]; z / 2 - z; z**2; -z; abs(z); t + z[:, None]; z > v; z == 0; z != z.flip(0)
z[:a] + z[:b]; z[:, :a] * v[:b]; x[1:] - x[:-1]; x[keep] * x[:a]; z[i:j, j:i]; t[:, i:, ::2]
z[a]; z[:, a]; z[a, b]; z[a][b]; z[-1]; z[:, -2]; t[a, :, b]; t[..., a]; t[None, ..., None, :]
z[keep]; z[mask]; t[keep, :a]; z[~keep & (x > 0)]; z[:, v > 0]; t.transpose(1, 2)[mask]
z @ w; z @ v; x @ z; v @ v; t @ w; t @ v; t @ t.mT; x @ t.transpose(0, 1); z[:, :a] @ w[:b]
t[:a] @ t[:b].mT; z.T; z.t(); t.permute(2, 0, 1); t.transpose(-1, 0); t.flip(0, 2); outer(x, v)
z.sum(); z.sum(0); z.sum(dim=-1, keepdim=True); t.sum((0, 2)); t.sum(dim=[1], keepdim=True)
mask.sum(1); mask.all(); mask.any(0); z.prod(); z.prod(1); z.cumsum(1); z.mean(); x.var()
z.norm(); z.norm(dim=1); z.norm(p=1, dim=0, keepdim=True); softmax(z, 1); z.softmax(dim=0)
z.log_softmax(-1); exp(z); sqrt(z); log(z); z.relu(); z.sigmoid(); z.tanh(); z.sign(); z / v
where(mask, z, v); where(keep, x, 0); z.masked_fill(mask, 2); z.clamp(0, 1); z.clamp(min=i, max=j)
z[keep * (x > 0)]; z[maximum(mask, z > 0)]
z.clamp(max=v); maximum(z, v); minimum(x, x.flip(0)); mask | (z > 0); mask ^ keep[:, None]
eye(n); eye(n, d); eye(i); diag(x); diag(z); z.diagonal(); q.trace(); z.tril(); z.triu(i)
cat([z, z[:a]]); cat((z, q), dim=1); cat([x, v, x]); cat([z[:a], z[:b]], -1); cat([t, t], 1)
cat([z[:k] for k in range(a)]); cat([z * k for k in range(a)], 1); stack([z, z + 1], dim=1)
stack([x[:a], x[:b]]); stack([row for row in z], -1); stack([x[:k] for k in range(a)])
z.reshape(d, n); z.reshape(n * d); t.reshape(n, -1); t.reshape(-1, d); t.reshape(m, d, n)
z.reshape(a, b); z.reshape(-1, 2); z.reshape(n, 1, d, 1); z.reshape((-1,)); z.reshape(z.T.shape)
t.flatten(); t.flatten(1); t.flatten(0, 1); z.unsqueeze(1); x.unsqueeze(-1).squeeze(-1)
v.expand(n, d); x[:a].expand(b); x[:, None].expand(-1, d); zeros(n, 2); ones((a, d)); ones_like(z)
full((n,), i); arange(n); arange(i, j); q[~eye(n).bool()]; keep.float(); x[:1].sum(0)
"""
# The contract makes these undefined entry by entry, so they differ where the result is empty.
POSITIVE_SIZES = """
z.mean(0); t.mean((0, -1), keepdim=True); z.var(1); z.var(dim=0, correction=0); z.var(correction=a)
z.var(0, False); z.std(); z.std(dim=1, keepdim=True); z.max(); z.max(1).values; z.amin(0)
z.min(dim=0, keepdim=True).values; mask.max(); z.argmax(); z.argmax(1); argmin(z, 0, True)
logsumexp(z, 1); z.logsumexp(0, keepdim=True); z[rows]; z[:, rows]; z[[0, -1]]; z[[a, b]]
z[arange(n), labels]; t[rows[:, None], :, labels]; t[:, rows, rows]; t[a, :, rows]; z[labels, a]
t[labels, None, labels]; t[:, labels[:, None], rows]; z.gather(1, labels[:, None]); z[keep, a]
tensor([[z[p, k] + p for k in range(d)] for p in range(n)]); tensor([e for e in x if e > 0])
tensor([[i, j], [a, b]]); sum(z); sum(row * 2 for row in z); z.max(z.flip(0)); x[:1].item() + x
"""

# Spelt with `torch` and `F`.
SPELT = """
torch.sum(z, dim=1); torch.mean(input=z); torch.max(z, 1).values; torch.min(z, dim=0)[1]
z.max(0).indices
torch.max(z, -z); torch.abs(z); torch.pow(z, 2); torch.clip(z, max=0); torch.concat([x, v]); z.mm(w)
torch.expm1(z); torch.log1p(z.abs()); z.log2(); torch.log10(z); torch.rsqrt(z); z.reciprocal()
z.sinh(); torch.cosh(z); z.erfc(); torch.atanh(z / 2); z.tan(); torch.acos(z / 2)
F.binary_cross_entropy_with_logits(z, z.abs())
z.mv(v)
z.eq(v); torch.ne(z, 0); z.lt(1); z.le(1); z.gt(v); torch.ge(z, v); torch.isclose(z, v, atol=0.5)
torch.logical_and(z, mask); z.logical_or(mask); torch.logical_xor(z, mask); torch.logical_not(z)
tensor(torch.equal(x, v)); tensor(torch.equal(x, x + 0)); tensor(torch.allclose(z, z + 1e-9))
torch.count_nonzero(z); z.count_nonzero(1); torch.cumprod(z, 1); torch.diff(z); z.diff(dim=0)
torch.isfinite(z); torch.cdist(z, w.T); torch.cdist(z, z, p=1); torch.full_like(z, 0.5)
v.expand_as(z)
torch.full_like(mask, 1); z.T.reshape_as(z); z.to(torch.long); mask.to(dtype=torch.float32)
z.long()
torch.linalg.norm(z); torch.linalg.norm(z, ord=1, dim=1); torch.linalg.vector_norm(z, ord=1)
torch.einsum("ij,jk->ik", z, w); torch.einsum("ii", q); torch.einsum("bmd,bd->b", t, z)
torch.einsum("i,i", [x, x]); torch.eye(n)
torch.einsum("ji", z); torch.einsum("i,j->ij", x, v); torch.einsum("ij,ij->", z, z[:1])
torch.arange(1, n + 3, 2)
torch.zeros(n, dtype=torch.bool); torch.tensor([1.5, -1.5], dtype=torch.long)
torch.where(mask, z, 0)
z.roll(i, 1); torch.roll(x, 1); torch.lerp(z, v, 0.25); torch.logaddexp(z, v); torch.xlogy(mask, z)
z.isnan(); torch.isinf(z); z.index_select(1, rows); z.masked_select(v > 0); z.new_zeros(2, d)
z.cpu()
labels.new_ones((n,)); z.type_as(labels); mask.to(z.dtype); z.to(z.device)
F.gelu(z, approximate="tanh")
torch.ones(n, dtype=keep.dtype, device=z.device)
F.relu(z); F.leaky_relu(z); F.leaky_relu(z, 0.2); F.elu(z, alpha=2); F.gelu(z); F.silu(z)
F.logsigmoid(z)
F.softplus(z); F.softplus(z, beta=2, threshold=1); F.softmax(z, dim=0); F.log_softmax(z, dim=-1)
F.normalize(z); F.normalize(z, p=1, dim=0, eps=2); F.cosine_similarity(z, z[:1])
F.linear(z, w.T, w[0])
F.cosine_similarity(z, z[:, :1], dim=-1, eps=1.5); F.pairwise_distance(z, z.flip(0), eps=0.5)
F.mse_loss(z, z.flip(0)); F.l1_loss(z, -z, reduction="sum"); F.huber_loss(z, -z, "none", 2)
F.one_hot(labels, d)
F.smooth_l1_loss(z, z * 0, beta=1.5); F.smooth_l1_loss(z, z * 0, beta=0); F.nll_loss(z, labels)
F.cross_entropy(z, labels); F.cross_entropy(z, labels, ignore_index=0)
F.cross_entropy(z, z.softmax(0))
F.cross_entropy(z, labels, reduction="none", label_smoothing=0.25); F.cross_entropy(v, labels[0])
F.binary_cross_entropy(z.clamp(0, 1), mask * z.sigmoid())
F.kl_div(z, z.relu(), reduction="batchmean")
F.binary_cross_entropy_with_logits(z, z.sigmoid(), pos_weight=v); F.kl_div(z, -z, log_target=True)
"""


def expressions(text):
    return [part.strip() for line in text.split("\n") for part in line.split(";") if part.strip()]


def inputs(rng, least):
    n, m, d = (rng.randint(least, 3) for _ in range(3))

    def draw(shape, choices):
        return exact.Tensor(shape, [rng.choice(choices) for _ in range(torch.Size(shape).numel())])

    reals = [Fraction(k, 2) for k in range(rng.choice([-4, 1]), 5)]
    shapes = {"z": (n, d), "w": (d, m), "t": (n, m, d), "x": (n,), "v": (d,), "q": (n, n)}
    return {
        **{name: draw(shape, reals) for name, shape in shapes.items()},
        "keep": draw((n,), [False, True]),
        "mask": draw((n, d), [False, True]),
        "rows": draw((m,), [0, 0, 1, 2]),
        "labels": draw((n,), [0, 0, 1, 2]),
        **{name: rng.randint(-3, 3) for name in "ij"},
        **{name: rng.randint(0, 3) for name in "ab"},
        **{"n": n, "m": m, "d": d},
    }


def in_torch(expression, values):
    names = {name: getattr(torch, name, None) for name in symcheck.SPEC_NAMES}
    names |= {"torch": torch, "F": torch.nn.functional}
    types = {"keep": torch.bool, "mask": torch.bool, "rows": torch.long, "labels": torch.long}
    for name, value in values.items():
        names[name] = value
        if isinstance(value, exact.Tensor):
            entries = torch.tensor([float(entry) for entry in value.entries], dtype=torch.double)
            names[name] = entries.to(types.get(name, torch.double)).reshape(value.shape)
    try:
        result = eval(expression, names)
    except (IndexError, RuntimeError, ValueError):
        return None
    return result if result.isfinite().all() else None


def floats(value):
    if isinstance(value, list):
        return [number for item in value for number in floats(item)]
    return [float(exact.decimal_text(value)) if isinstance(value, exact.Symbolic) else float(value)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("expression", "least"),
    [(e, 0) for e in expressions(ALL_SIZES)]
    + [(e, 1) for e in expressions(POSITIVE_SIZES + SPELT)],
)
def test_it_is_what_pytorch_computes(expression, least):
    ours = function(PARAMETERS, f"r = {expression}\nresult = (r, r.shape)", IMPORTS)
    rng = random.Random(expression)
    defined = 0
    for _ in range(25):
        values = inputs(rng, least)
        expected, found = in_torch(expression, values), ours(**values)
        if expected is None:
            assert found == UNDEFINED, values
            continue
        defined += 1
        assert found != UNDEFINED, values
        assert found[1] == tuple(expected.shape), values
        wanted = expected.double().flatten().tolist()
        assert floats(found[0]) == pytest.approx(wanted, rel=1e-3, abs=1e-6), values
    assert defined


def test_every_shared_formula_is_compared_with_pytorch():
    written = ALL_SIZES + POSITIVE_SIZES + SPELT
    assert [name for name in composites.UNARY if f"{name}(" not in written] == []
