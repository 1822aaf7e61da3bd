"""Rounding refutes no claim over the reals, and a false claim on the same code still falls."""

import pytest

from symcheck import decide, language

VECTOR, MATRIX, SQUARE = (f"x: Tensor[Real, {shape}]" for shape in ("3", "2, 3", "2, 2"))
NUMPY = "import numpy as np\n"

# What comes before the function, its argument, its result, a true assertion and a false one.
# Where rounding leaves nothing of the result, there is no false one.
KINDS = {
    "eigenvalue": ("", MATRIX, "torch.linalg.eigvalsh(x.T @ x).min()", "f(x) >= 0", "f(x) >= 1"),
    "root_of_det": ("", MATRIX, "torch.det(x.T @ x).sqrt()", "f(x) >= 0", "f(x) >= 1"),
    "cholesky": (
        "",
        MATRIX,
        "torch.linalg.cholesky(x.T @ x + 1e-20 * torch.eye(3)).square().sum()",
        "f(x) >= 0",
        "f(x) >= 1",
    ),
    "definite_but_for_rounding": (
        "",
        "x: Tensor[Real, 1, 2]",
        "torch.logdet(torch.eye(2) + 1e18 * x.T @ x)",
        "f(x) >= 0",
        "f(x) >= 1",
    ),
    "singular_values": (
        "",
        MATRIX,
        "torch.linalg.svdvals(x).square().sum() - x.square().sum()",
        "f(x) == 0",
        "f(x) == x[0, 0]",
    ),
    "overflow": ("", SQUARE, "torch.linalg.matrix_exp(x).det()", "f(x) > 0", "f(x) >= 1"),
    "erfinv": ("", VECTOR, "x.erf().erfinv().sum()", "f(x) == x.sum()", "f(x) == x[0]"),
    "numpy_float32": (
        NUMPY,
        VECTOR,
        "float((x.detach().float().numpy() / 3).sum() * 3)",
        "f(x) == x.sum()",
        "f(x) == x[0]",
    ),
    "numpy_variance": (
        NUMPY,
        "x: Tensor[Real, 61]",
        "float(np.sqrt(np.mean((a := np.asarray(x.detach())) * a) - a.mean() ** 2))",
        "f(x) >= 0",
        "f(x) >= 1",
    ),
    "numpy_eigenvalue": (
        NUMPY,
        MATRIX,
        "float(np.sqrt(np.linalg.eigvalsh((a := x.detach().double().numpy()).T @ a)).sum())",
        "f(x) >= 0",
        "f(x) >= 1",
    ),
    "numpy_absorbs": (
        NUMPY,
        VECTOR,
        "float(((x.detach().double().numpy() + 1e17) - 1e17).sum())",
        "f(x) == x.sum()",
        "f(x) > 1e6",
    ),
    "numpy_absorbs_by_a_computed_number": (
        NUMPY,
        VECTOR,
        "float(np.diff(x.detach().double().numpy() + np.exp(9 * len(x) + 12)).sum())",
        "f(x) == x[2] - x[0]",
        None,
    ),
    "numpy_sum_absorbs": (
        NUMPY,
        VECTOR,
        "float(np.array([10**17, x.detach().numpy()[0], -(10**17)]).sum())",
        "f(x) == x[0]",
        "f(x) > 1e9",
    ),
    "numpy_saturates": (
        NUMPY,
        VECTOR,
        "float((1 - np.tanh(a := x.detach().double().numpy()[0] ** 2 + 20)) * (np.exp(2 * a) + 1))",
        "f(x) == 2",
        None,
    ),
    "numpy_large_entries": (
        NUMPY,
        VECTOR,
        "float(np.minimum(x.detach().numpy(), 50).sum())",
        "f(x) <= x.sum()",
        "f(x) == x.sum()",
    ),
    "numpy_tie": (
        NUMPY,
        VECTOR,
        "float(((a := x.detach().numpy()) / 49 * 49 == a).mean() + (a[0] > 1))",
        "f(x) >= 1",
        None,
    ),
    "tie": (
        "",
        VECTOR,
        "(torch.fft.fft(x).real[0] / 49 * 49 == x.sum()) + (x[0] > 1) * 1.0",
        "f(x) >= 1",
        "f(x) == 1",
    ),
    "sign_of_a_residual": (
        "",
        SQUARE,
        "((a := x.T @ x + torch.eye(2)).inverse() @ a - torch.eye(2)).abs().sum().sign()",
        "f(x) == 0",
        None,
    ),
    "transform_and_back": (
        "",
        "x: Tensor[Real, 35]",
        "(torch.fft.irfft(torch.fft.rfft(x.double()), 35) != x).sum()",
        "f(x) == 0",
        None,
    ),
    "members_after_a_transform": (
        "",
        VECTOR,
        "torch.isin(torch.fft.ifft(torch.fft.fft(x.double())).real, x.double()).sum()",
        "f(x) == 3",
        None,
    ),
    "distinct_after_a_transform": (
        "",
        VECTOR,
        "len(torch.fft.ifft(torch.fft.fft(x.double())).real.unique()) - len(x.unique())",
        "f(x) == 0",
        None,
    ),
    "equal_lists": (
        "",
        VECTOR,
        "float((torch.fft.fft(x.double()).real[:1] + 0.1 - 0.1).tolist() == [x.sum().item()])",
        "f(x) == 1",
        None,
    ),
    "numpy_sign_of_a_residual": (
        NUMPY,
        VECTOR,
        "float(np.sign(abs((a := x.detach().numpy()) + 0.1 - 0.1 - a)).sum())",
        "f(x) == 0",
        None,
    ),
    "numpy_order_of_equals": (
        NUMPY,
        VECTOR,
        "float(np.argmax([(a := x.detach().numpy()[0]), a / 49 * 49, a + 0.1 - 0.1]))",
        "f(x) == 0",
        None,
    ),
    "numpy_steps": (
        NUMPY,
        VECTOR,
        "float(np.floor((a := x.detach().numpy()) * 0.3).sum() + (a * 0.7).argmax())",
        "f(x) <= 0.3 * x.sum() + 2",
        "f(x) <= 0.3 * x.sum()",
    ),
    "python_difference_quotient": (
        "def slope(v, h):\n    w = v\n    w += h\n    return (w - v) / h\n",
        VECTOR,
        "sum(slope(v, 10.0**-20) for v in torch.fft.fft(x).real.tolist())",
        "f(x) == 3",
        None,
    ),
    "code_with_no_source": (
        "g = eval('lambda x: (x.sum().item() + 1e17) - 1e17')\n",
        VECTOR,
        "g(torch.fft.fft(x).real) / 3",
        "f(x) == x[0]",
        None,
    ),
    "python_variance": (
        "",
        VECTOR,
        "math.sqrt(sum(v * v for v in x.tolist()) / 3 - (sum(x.tolist()) / 3) ** 2)",
        "f(x) >= 0",
        "f(x) >= 1",
    ),
    "sign_of_a_singular_matrix": (
        "",
        VECTOR,
        "torch.linalg.slogdet(torch.outer(x, x)).sign",
        "f(x) == 0",
        "f(x) == 1",
    ),
    "code_for_a_singular_matrix": (
        "",
        VECTOR,
        "torch.linalg.inv_ex(torch.outer(x, x)).info.double()",
        "f(x) > 0",
        None,
    ),
    "sign_of_an_imaginary_part": (
        "",
        VECTOR,
        "torch.exp(1j * math.pi * torch.ones_like(x)).imag.sign().sum()",
        "f(x) == 0",
        None,
    ),
    "polar_at_pi": (
        "",
        VECTOR,
        "torch.polar(x * 0 + 1, x * 0 + math.pi).imag.sign().sum()",
        "f(x) == 0",
        None,
    ),
    "polar": ("", VECTOR, "torch.polar(x, x).real[0]", "f(x) <= abs(x[0])", "f(x) <= 0"),
    "float32_constant": (
        "G = torch.tensor([math.cos(0.3), math.sin(0.3)])\n",
        VECTOR,
        "(G * x[0]).square().sum()",
        "f(x) == x[0] ** 2",
        "f(x) == 1.01 * x[0] ** 2",
    ),
}

# These are really undefined somewhere.
UNDEFINED = [
    "torch.linalg.slogdet(x)[1]",
    "torch.logdet(x + 100 * torch.eye(2).flip(0))",
    "torch.linalg.cholesky(x.T @ x - torch.eye(2)).sum()",
    "torch.linalg.inv(x).sum()",
    "x.lgamma().sum()",
    "x.clamp(-1, 1).erfinv().sum()",
    "math.sqrt(torch.fft.fft(x.double()).abs().sum().item() - 1)",
    "math.log(sum(torch.fft.fft(x.double()).abs().flatten().tolist()))",
]


@pytest.fixture
def verdict(torch, project):
    def run(before, param, result, assertion, timeout):
        if before == NUMPY:
            pytest.importorskip("numpy")
        spec = (
            f'@traced("losses:f")\ndef f({param}) -> Real: ...\n'
            f"@theorem(exact=True)\ndef claim({param}):\n    assert {assertion}\n"
        )
        path = project(f"{before}def f(x):\n    return {result}\n", spec)
        (claim,) = language.Loader().load(path).claims
        return decide.check(claim, timeout=timeout, suggests=False).verdict

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_true_claim_is_not_refuted(verdict, kind):
    *code, true, _ = KINDS[kind]
    assert verdict(*code, true, timeout=0.7) in ("unknown", "proved")


@pytest.mark.parametrize("kind", [kind for kind in KINDS if KINDS[kind][-1]])
def test_a_false_claim_on_the_same_code_is_refuted(verdict, kind):
    *code, _, false = KINDS[kind]
    assert verdict(*code, false, timeout=20) == "refuted"


@pytest.mark.parametrize("result", UNDEFINED)
def test_a_real_singularity_is_refuted(verdict, result):
    assert verdict("", SQUARE, result, "f(x) == f(x)", timeout=20) == "refuted"


@pytest.mark.parametrize("power", [2, 3])
def test_a_negative_python_float_has_whole_powers(verdict, power):
    code = "", VECTOR, f"x[0].item() ** {power}"
    assert verdict(*code, f"f(x) == x[0] ** {power}", timeout=20) == "proved"
