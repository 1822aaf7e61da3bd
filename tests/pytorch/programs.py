"""Random PyTorch functions, made of what a model of tensors most easily gets wrong.

Each takes `x` and `y` of shape n by d, a mask `m` of that shape, a real `t`, an integer `k` and a
`flag`. In a template, A and B stand for tensors that exist so far, and K for a small number.
"""

import inspect
import re
import warnings

import torch

VIEWS = """
A.T | A.t() | A[K:] | A[:-K] | A[:, K:] | A[:, :-K] | A[:, :K] | A[::2] | A[:, ::2] | A[..., 1::3]
A[0] | A[:, -1] | A.diagonal() | A.diagonal(1) | A[None] | A[:, None] | A.squeeze() | A.detach()
A.view(-1) | A.reshape(-1) | A.flatten() | A.ravel() | A.contiguous() | A.clone() | A.view(-1, 2)
A.reshape(2, -1) | A.view_as(B) | A.reshape(len(A), 1, -1) | A[:1].expand(2, *A.shape[1:])
A.T.reshape(-1) | A[:, ::2].reshape(-1) | A[:, K:].view(-1) | (A.T * 2).view(-1) | A.T.ravel()
A.T.contiguous() | A.chunk(2)[0] | A.unflatten(0, (-1, 2)) | A.flip(0) | torch.zeros_like(A.T)
A[:, ::2].view(-1)
A.T * A.T.is_contiguous() | torch.cat([A, B]) | torch.stack([A, B]).transpose(0, 1).flatten(0, 1)
"""
ARITHMETIC = """
A + B | A - B | A * B | -A | A.abs() | A.relu() | A @ B.T | A.sum(0) | A.cumsum(-1) | A.amax(-1)
torch.where(m, A, B) | A * m | A[m] | torch.maximum(A, B) | A.square() | A - K | A.T + B.T
"""
CASTS = """
A.float() | A.double() | A.to(x.dtype) | A.type_as(B) | A.long() | A.bool() | (A > 0) + (B > 0)
(A.long() * 100).to(torch.int8) | (A.long() - 1).byte() | A.long().byte() * 90 | m.float() @ A.T
A.sum(dtype=torch.bool) | A.sum(0, dtype=torch.long) | A.long().masked_fill(m, 2.5) | A.long() // 2
A if A.dtype == torch.float32 else -A | A * A.element_size() | A.long().byte() < 300
(A * 257).bfloat16()
A if A.requires_grad > y.requires_grad else 2 * A
A if torch.is_grad_enabled() else -A
A.long() / 2 | A.long() % K | torch.ones(len(A)) * A.sum()
"""
SCALARS = """
A * t | A + k | A * 2**k | -A if flag is True else A | A if isinstance(t, float) else A + 1
A * flag | A / t | A * (1 / t) | A * (k // 2) | A * (k / 2) | A.clamp(min=t) | A * t**2
A * int(len(A) * (1 - 0.9)) | A * int(len(A) * 0.7) | A * math.ceil(len(A) * (1 - 0.7))
A * (len(A) // 0.1) | A * len(torch.arange(0, len(A) * 0.49, 0.49, dtype=torch.float64))
torch.full(A.shape, t).copy_(A) | A * isinstance(t, int)
A * torch.overrides.has_torch_function([A])
A * int(math.exp(math.log(len(A) + 4))) | A * int(math.tanh(len(A) + 19))
A * ((torch.tensor(0.1, dtype=torch.float64) * 3).item() > len(A) / 10)
A * bool(len(A) * 0.1 - 0.3) | A * vanishes(A)
A * (len(A) + 2.0**-60 > len(A)) | A * (len(A) + 1e17 - 1e17 > 0.5)
A * int(len(A) * (1 - 0.8)) | A * (len(A) * 0.1 > 0.3) | A * int(len(A) / 3) | A * (~flag)
"""
INFINITIES = """
A.abs().log() | 1 / A | 1 / (-A).relu() | -1 / A.abs() | A / B | A.masked_fill(m, -math.inf)
(-A.abs()).exp() | A.clamp(max=0).exp() | A.softmax(-1) | A.logsumexp(-1) | A.sqrt() | A * 0
torch.lerp(A, B.abs().log(), 0.75) | torch.lerp(A.abs().log(), B, 0.25)
A.masked_fill(m, -math.inf).nan_to_num() < -2.0**200
A.isnan() | A.sigmoid() | A.nan_to_num(1, 2, 3)
(1 / -(0 - A)).clamp(-2, 2) | A.square().rsqrt()
(1 / (-A).relu()).clamp(-2, 2) | torch.cdist(1 / A.abs(), 0 * B, compute_mode=MM).isnan()
"""
CONSTANTS = """
(1 - A.clamp(max=1 - torch.finfo(A.dtype).eps)) / torch.finfo(A.dtype).eps | A * (1 - 0.9)
A.double().clamp(max=1 - 1e-15) == 1 | A.double() * 0 + 0.1 > 1 - 0.9 | A * (1 / 3)
(A.double() * 0 + (10 - 1e-12)).floor()
A + torch.tensor(0.25) | A * TABLE[1]
"""
INDICES = """
A[torch.tensor([k])] | A.index_select(0, torch.tensor([k]))
A.ravel().index_copy(0, torch.tensor([k]), A.ravel()[-1:])
A.ravel().index_add(0, torch.tensor([k]), A.ravel()[-1:])
A.take(torch.tensor([k])) | A.scatter(0, torch.tensor([[k]]), 2)
"""
GRADIENTS = """
kept(A, lambda p: p.sum()) | kept(A, lambda p: p.sum()).add_(1) | given(A, lambda p: p.sum())
given(A, lambda p: p.sum()).add_(1) | kept(A, lambda p: (p.T * 2).sum()).view(-1)
given(A, lambda p: (p.T * 2).sum()).view(-1) | kept(A.T, lambda p: (p * 2).sum()).view(-1)
given(A.T, lambda p: (B.detach() @ p).sum()).view(-1) | kept(A.T, lambda p: p.sum()).view(-1)
given(A, lambda p: (p @ B.detach().T).sum()).view(-1) | kept(A, lambda p: p[:, K:].square().sum())
given(A.T, lambda p: (p @ B.detach()).sum()).view(-1) | kept(A[:, ::2], lambda p: p.sum()).view(-1)
"""
OUTSIDE = """
inferred(A) * B | inferred(A).add_(1) | inferred(A).clone().add_(1) | A * calls().add_(1)
"""
WRITES = """
A.add_(B) | A.copy_(B) | A.zero_() | A *= 2 | A += 1 | A -= A.max() | A[K:] = A[:-K] | A[0] = B[-1]
A[:, K:] -= A[:, :-K] | A[:-K] = A[K:].clone() | A[:1] = A[-1:] | A[:, ::2] = 5 | A += A | A += A.T
A *= A[:, :1] | A -= A[0] | A.masked_fill_(m, 3) | A[m] = 1 | A.data = B.data * 2 | A.relu_()
torch.add(A, 1, out=B) | A.T.reshape(-1).zero_() | A[:, ::2].reshape(-1).zero_() | A.ravel().add_(1)
A.T.ravel().add_(1) | A.expand(1, *A.shape).mul_(2)
A.contiguous().mul_(3) | A.float().add_(1) | A.data.mul_(2) | A.t_() | A[:, 0] += A[:, -1]
"""


def _templates(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(" | ")]


KINDS = {
    "views": _templates(VIEWS),
    "arithmetic": _templates(ARITHMETIC),
    "casts": _templates(CASTS),
    "scalars": _templates(SCALARS),
    "infinities": _templates(INFINITIES),
    "constants": _templates(CONSTANTS),
    "indices": _templates(INDICES),
    "gradients": _templates(GRADIENTS),
    "outside": _templates(OUTSIDE),
    "writes": _templates(WRITES),
}
_ODDS = {
    "outside": 0.2,
    "views": 5,
    "arithmetic": 2,
    "casts": 2,
    "scalars": 2,
    "infinities": 3,
    "writes": 4,
}
_MOST_STATEMENTS = 5
_KEPT_ERRORS = 0.03  # the share of statements that stay though they raise at the trial's sizes

PARAMETERS = ("x", "y", "m", "t", "k", "flag")
_PREAMBLE = """import functools, math
import torch
TABLE = torch.tensor([0.1, 0.75])
MM = "use_mm_for_euclid_dist"
@functools.cache
def calls(): return torch.zeros(())
"""


def vanishes(rows):
    share, count = 1.0, 0
    for _ in range(300 * len(rows)):
        share *= 0.5
        count += share == 0
    return count > 0


def digest(tensor, is_lenient):
    """A number that changes with each entry, its position and the shape."""
    total = tensor + torch.zeros(tensor.shape, dtype=torch.float64)  # a cast would tell the form
    total = total.nan_to_num(7, 11, 13) if is_lenient else total
    for axis, extent in enumerate(tensor.shape):
        weights = torch.arange(extent) * (axis + 2) + 1
        total = total * weights.view([extent] + [1] * (tensor.dim() - 1 - axis))
    return total.sum() + sum(extent * (axis + 1) for axis, extent in enumerate(tensor.shape))


def kept(tensor, loss):
    """What `backward` leaves in `.grad`."""
    leaf = tensor.detach().requires_grad_()
    loss(leaf).backward()
    return leaf.grad


def given(tensor, loss):
    leaf = tensor.detach().requires_grad_()
    return torch.autograd.grad(loss(leaf), leaf)[0]


def inferred(tensor):
    with torch.inference_mode():
        return tensor * 1


def source(random, only=None):
    """The text of a function `f`. With `only`, it has one statement, from that template."""
    names, lines = ["x", "y"], []
    for _ in range(1 if only else random.randint(1, _MOST_STATEMENTS)):
        for _attempt in range(10):
            (kind,) = random.choices(list(KINDS), [_ODDS.get(kind, 1) for kind in KINDS])
            template = only or random.choice(KINDS[kind])
            holes = {"A": random.choice(names[-1:] + names), "B": random.choice(names)}
            holes["K"] = str(random.choice((1, 1, 2, 2, 3, 4, 8)))
            line = re.sub(r"\b[ABK]\b", lambda hole, holes=holes: holes[hole[0]], template)
            made = [] if template in KINDS["writes"] else [f"v{len(lines)}"]
            line = "".join(f"{name} = " for name in made) + line
            if random.random() < _KEPT_ERRORS or _runs(_text([*lines, line], ["x"], False)):
                names, lines = names + made, [*lines, line]
                break
    shown = dict.fromkeys([names[-1], "x", random.choice(names)])
    return _text(lines, list(shown), random.random() < 0.5)


def _text(lines, shown, is_lenient):
    total = " + ".join(f"{k + 1} * digest({name}, {is_lenient})" for k, name in enumerate(shown))
    body = "\n    ".join([*lines, f"return {total}"])
    used = [name for name in PARAMETERS if re.search(rf"(?<![.\w]){name}\b", body)]
    return f"def f({', '.join(used)}):\n    {body}\n"


def module(text):
    """The text of a module with that function."""
    helpers = map(inspect.getsource, (vanishes, digest, kept, given, inferred))
    return "\n\n".join([_PREAMBLE, *helpers, text])


def _runs(text):
    ones, names = torch.ones(10, 10), {}
    usual = {"x": ones.clone(), "y": ones.clone(), "m": ones > 0, "t": 0.5, "k": 1, "flag": True}
    exec(module(text), names)
    try:
        with warnings.catch_warnings(action="ignore"):
            names["f"](*map(usual.get, inspect.signature(names["f"]).parameters))
    except Exception:
        return False
    return True
