"""Each undoes the fix of a wrong verdict, and names a statement of `programs` that shows it."""

from tests.pytorch import program_checks
from tests.soundness.planting import Bug, planted

TRIES = 8  # programs
RUNS = 60  # of each

_TABLE = """
A[K:] = A[:-K]
    tensor.memory:overlap | not may_share(target, source) | True
A[:, K:] -= A[:, :-K]
    tensor.memory:overlap | fold('any', both, meets) | FALSE
A[:, ::2].view(-1)
    tensor.layout:_viewed | holds(equal(stride, mul(*runs[-1]))) | True
A[:, ::2].reshape(-1).zero_()
    tensor.layout:reshaped | _viewed(layout, shape, new, _holds) | None
(A.T * 2).view(-1)
    pytorch.tracing.aten.shadows:layout_of_result | len(shape) < 2 | True
A.T * A.T.is_contiguous()
    tensor.layout:is_contiguous | stride is wanted | True
A.float().add_(1)
    pytorch.models.variants:_Survey._neighbours | notes.tells_dtype | False
A if A.dtype == torch.float32 else -A
    pytorch.tracing.values.tensors:_note_dtype | 'float' in tensor.cell.root.node.dtype | False
A if A.requires_grad > y.requires_grad else 2 * A
    pytorch.tracing.values.tensors:note_recording | ancestors([tensor.cell.root.node]) | []
A if torch.is_grad_enabled() else -A
    pytorch.models.variants:_Survey._neighbours | notes.tells_grad_mode | False
m.float() @ A.T
    pytorch.models.variants:_type_errors | end.is_over_type | False
A if isinstance(t, float) else A + 1
    pytorch.models.variants:_free_scalars | not leaf.pin | False
-A if flag is True else A
    pytorch.tracing.run:_argument | decide(entry(())) | symbol(bool, entry(()))
torch.full(A.shape, t).copy_(A)
    pytorch.models.variants:_may_tell_ints | found.notes.tells_ints | False
A * isinstance(t, int)
    pytorch.tracing.functions.standins:_isinstance | isinstance(value, torch.SymFloat) | False
A * torch.overrides.has_torch_function([A])
    pytorch.tracing.functions.standins:standing_in | _NOT_OVERRIDDEN | {'__doc__': ''}
A.ravel().index_copy(0, torch.tensor([k]), A.ravel()[-1:])
    tensor.real.indexing:index_copy | _on_axis(x, dim, positions) | [positions]
A * int(len(A) * (1 - 0.9))
    tensor.symbolic.drift:rounded | drift.is_tight | True
A * (len(A) * 0.1 > 0.3)
    tensor.symbolic.drift:expect_no_tie | decide(is_tie) | False
A * len(torch.arange(0, len(A) * 0.49, 0.49, dtype=torch.float64))
    pytorch.tracing.aten.arguments:recorded | name == 'arange' | False
A * ((torch.tensor(0.1, dtype=torch.float64) * 3).item() > len(A) / 10)
    tensor.symbolic.drift:of_item | reads_argument(term) | True
A * bool(len(A) * 0.1 - 0.3)
    pytorch.tracing.values.scalars:Node.guard_bool | self.kind is float | False
A * vanishes(A)
    pytorch.loops.kinds:kind_of | _only_adds(node.value.term) | True
A * (len(A) // 0.1)
    tensor.symbolic.drift:of_unrounded_quotient | first.grade is second.grade is Grade.EXACT | True
A * int(math.exp(math.log(len(A) + 4)))
    pytorch.tracing.values.scalars:computed | drift.of_function(op, given, value) | drift.EXACT
A * int(math.tanh(len(A) + 19))
    tensor.symbolic.drift:rounded | drift.grade is Grade.LOOSE | False
A * (len(A) + 2.0**-60 > len(A))
    tensor.symbolic.drift:_widened | fits_a_float(result.term) | True
A * (len(A) + 1e17 - 1e17 > 0.5)
    tensor.symbolic.drift:_bulk | drift.bulk is None | True
A.double().clamp(max=1 - 1e-15) == 1
    tensor.symbolic.constants:_simplest_near | Fraction(value) | simplest
(A.double() * 0 + (10 - 1e-12)).floor()
    tensor.symbolic.constants:_simplest_near | float(beside) == abs(value) | False
A.double() * 0 + 0.1 > 1 - 0.9
    tensor.symbolic.constants:meaning_as_threshold | is_moved(value) | False
(1 / (-A).relu()).clamp(-2, 2)
    tensor.symbolic.numbers:is_minus_zero | not current.get().has_minus_zero() | True
torch.lerp(A, B.abs().log(), 0.75)
    tensor.real.elementwise:_lerp | Fraction(1, 2) | 2
A.masked_fill(m, -math.inf).nan_to_num() < -2.0**200
    pytorch.tracing.aten.arguments:recorded | args[0].dtype | torch.float64
A.sum(dtype=torch.bool)
    pytorch.tracing.aten.arguments:recorded | name in _CASTING | False
(A.long() * 100).to(torch.int8)
    pytorch.tracing.values.dtypes:_integer | not fits(x, dtype) | False
A.long().byte() < 300
    pytorch.tracing.aten.arguments:recorded | torch.Tag.pointwise in op.tags | False
torch.cdist(1 / A.abs(), 0 * B, compute_mode=MM).isnan()
    pytorch.tracing.functions.composites:_cdist | not is_finite | False
kept(A.T, lambda p: p.sum()).view(-1)
    pytorch.tracing.aten.gradients:_kept | leaf is None | True
kept(A.T, lambda p: (p * 2).sum()).view(-1)
    pytorch.tracing.aten.gradients:_kept | not is_dense(leaf) | False
given(A.T, lambda p: (B.detach() @ p).sum()).view(-1)
    pytorch.tracing.aten.gradients:_product | not is_dense(x) | False
inferred(A).add_(1)
    pytorch.tracing.functions.inference:guarded | root.node is not node | False
A * calls().add_(1)
    pytorch.tracing.caches:emptied | contents != _contents(result) | False
(A * 257).bfloat16()
    pytorch.tracing.context:Trace.note_float | self.narrowing is None | False
"""
_LINES = _TABLE.strip().splitlines()
BUGS = {Bug(*bug.strip().split(" | ")): line for line, bug in zip(_LINES[::2], _LINES[1::2])}


def is_caught(bug):
    with planted(bug):
        for seed in range(TRIES):
            try:
                program_checks.compare(seed, RUNS, only=BUGS[bug])
            except program_checks.Difference:
                return True
    return False
