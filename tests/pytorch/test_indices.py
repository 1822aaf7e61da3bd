"""An index outside its axis: the model is undefined exactly where the kernel raises."""

import pytest

# `x` has three entries, and `i` one.
USES = [
    "x[i]",
    "x.take(i)",
    "x.gather(0, i)",
    "x.index_select(0, i)",
    "x.take_along_dim(i, 0)",
    "x.index_put((i,), x[:1])",
    "x.put(i, x[:1])",
    "x.index_fill(0, i, 1.0)",
    "x.index_copy(0, i, x[:1])",
    "x.clone().index_copy_(0, i, x[:1])",
    "x.index_add(0, i, x[:1])",
    "x[:, None].index_add(0, i, x[:1, None])",
    "x.index_reduce(0, i, x[:1], 'amax')",
    "x.scatter(0, i, 1.0)",
    "x.scatter_add(0, i, x[:1])",
    "x.scatter_reduce(0, i, x[:1], 'prod')",
    "F.embedding(i, x[:, None])",
    "F.embedding_bag(i[None], x[:, None])",
    "F.one_hot(i, 3)",
    "F.nll_loss(x[None], i)",
    "F.multi_margin_loss(x[None], i)",
    "F.multilabel_margin_loss(x[None], i.expand(3)[None])",
    "F.max_unpool1d(x[None, :1], i[None], 3)",
    "F.max_unpool2d(x[None, None, :1], i[None, None], (1, 3))",
    "F.max_unpool3d(x[None, None, None, :1], i[None, None, None], (1, 1, 3))",
    "torch.searchsorted(x[:1], x, sorter=i)",
    "i.bincount()",
    "x[:1].repeat_interleave(i)",
]


@pytest.mark.parametrize("use", USES)
def test_only_an_index_that_the_kernel_takes_is_proved_to_be_defined(torch, check, use):
    def raises(index):
        scope = {"torch": torch, "F": torch.nn.functional}
        try:
            eval(use, scope | {"x": torch.zeros(3), "i": torch.tensor([index])})
        except (RuntimeError, IndexError):
            return True
        return False

    # No run meets the second test by chance, so the verdict rests on the model.
    code = f"def f(x, i, k): return ({use}).sum() if k * 7 == 21007 else x.sum()"
    params = "x: Tensor[Real, 3], i: Tensor[int, 1], k: int"
    for index in filter(raises, (-4, -2, 3)):
        claim = f"assume(i[0] == {index}); assert finite(f(x, i, k))"
        assert check(code, params, claim, timeout=1).verdict != "proved", index


def test_the_complement_of_a_size_counts_from_the_end(check):
    code = "def f(x): return x[~(len(x) - 1)]"
    found = check(code, "x: Tensor[Real, n]", "assume(n >= 1); assert f(x) == x[0]")
    assert found.verdict == "proved"


@pytest.mark.parametrize(
    ("body", "hypothesis", "verdicts"),
    [
        ("return x[torch.tensor([len(x) + 99])].sum()", "n >= 50 and d >= 1", {"proved"}),
        ("return x[torch.tensor([len(x) + 99])].sum()", "n >= 50", {"refuted", "unknown"}),
        ("x[1:, ::2] = x[:-1, ::2]; return x.sum()", "n >= 50 and d >= 3", {"refuted", "unknown"}),
    ],
)
def test_what_may_raise_is_not_proved_undefined(check, body, hypothesis, verdicts):
    claim = f"assume({hypothesis}); assert not defined(f)(x)"
    seconds = 1 if "unknown" in verdicts else 30
    found = check(f"def f(x): {body}", "x: Tensor[Real, n, d]", claim, timeout=seconds)
    assert found.verdict in verdicts
