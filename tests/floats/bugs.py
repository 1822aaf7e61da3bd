# ruff: noqa: E501
"""Slips that would make a bound wrong, each with a program whose eager runs must show it."""

from symcheck.tensor.floats.analysis import Effort
from tests.floats.harness import Problem, check
from tests.soundness.planting import Bug, planted

RUNS = 80
# A function, a piece of its code, what that becomes; then a program, its type, and x's range.
_TABLE = """
numbers.spans:add | (x.high == inf and y.low == -inf) or (x.low == -inf and y.high == inf) | False | x.exp() - y.exp() | float16 | 0 20
numbers.spans:multiply | (x.size == inf and y.has(0)) or (y.size == inf and x.has(0)) | False | x.exp() * y | float16 | 0 20
numbers.spans:divide | x.size == y.size == inf or (x.has(0) and y.has(0)) | False | x / y | float32 | 0 1
numbers.spans:maximum | x.nan or y.nan | False | x.sqrt().sub(9).sqrt().clamp_min(0) | float32 | 0 1
numbers.rounding:Rounding.apply | self._nearest(piece) | [piece] | x * x | float16 | 0 1000
numbers.rounding:Rounding.tiny_for | small.size | False | x * y | float16 | -1e-4 1e-4
numbers.functions:Function.over | x.low < self.domain[0] | False | x.log() | float32 | -1 1
numbers.functions:wave | range(first, min(last, first + 1) + 1) | () | x.sin() | float32 | 0.5 3
numbers.functions:raised | exponent % 2 | False | x**5 | float32 | -3 -1
numbers.errors:of_sum | x.error.absolute + y.error.absolute | 0.0 | x * 3.1 - y * 3.1 | float32 | 999 1001
numbers.errors:of_product | product(a, y.size) | 0.0 | (x * 3.1 - 3100) * y | float32 | 999 1001
numbers.errors:of_quotient | y.share | 0.0 | y / (x * 3.1 - 3090) | float32 | 999 1001
numbers.errors:of_function | product(x.error.absolute, above(function.slope(x.hull) + 1e-320)) | 0.0 | (x * 3.1 - 3100).tanh() | float32 | 999 1001
numbers.errors:of_constant | error(gap, quotient(gap, meant.least_size), 0) | NONE | x.clamp(max=0.1) | float32 | 0 1
relations.sides:Side.drift | spans.product(steps, adding.format.unit) | 0.0 | x.new_zeros(1).index_add(0, c[:1].expand(d) * 0, x[0]) | bfloat16 | 0.7 1.3
relations.sides:Side.same | depth > 0 and self._same(self.seen(a), self.seen(b), depth - 1) | a.op == b.op | x - y | float32 | -1 1
relations.order:_beyond | entry.op == extreme | True | x - x.amin(0) | float32 | -1 1
relations.order:_beyond | side.span(entry.table.operands[0]).low >= 0 | True | x - x.sum(0) | float32 | -1 1
relations.norms:_of_reduction | count if entry.op == 'mean' else 1 | 1 | x * ((x * x).mean(1, keepdim=True) + 1e-6).rsqrt() | float32 | -1 1
relations.norms:_inherited | each.scaled(factor, factor * power(tiny, each.exponent)) | each.scaled(factor) | x / ((x * x).sum(0).sqrt() + 1e-6) | float16 | -3e-4 3e-4
relations.norms:_normalised | not set(over) & set(b.free) | True | (x[:, :1] * x[:, 0]).softmax(0).diagonal().sum() | float32 | -9 9
relations.witnesses:_at_special_indices | item.moved({own: other}) | item.moved({own: other + 1}) | (x[:, :1] + x[:, 0]).masked_fill(torch.ones(n, n).triu(1) == 0, -9).amax(1, keepdim=True) | float32 | 0 1
relations.implications:_of_comparison | (a, b) if holds else (b, a) | (a, b) | torch.where(x < 0.5, 0, x) | float32 | 0 1
analysis:_Knowledge._chosen | condition.error == NONE | True | torch.where(x + 256 > 256.5, x + 9, x) | bfloat16 | 0.5 1.5
reductions:_total | math.isinf(end) | False | x.sum() | float32 | 0 3e38
rules.reductions:sum_ | x.sum(dims, keepdim, adding) | x.mean(dims, keepdim) | x.sum(0) | float16 | 0.5 1
rules.elementwise:_erf | k.noisy(k.call('erf', x), k.value(1), 4) | k.call('erf', x) | x.erf() | float16 | 1e-5 6.1e-5
"""


def _rows():
    for line in _TABLE.strip().splitlines():
        function, old, new, text, dtype, ends = line.split(" | ")
        ranges = dict.fromkeys("xy", tuple(map(float, ends.split())))
        bug = Bug(f"tensor.floats.{function}", old, new)
        yield bug, Problem(text, dtype, ranges, most=(4, 300), effort=Effort(errors=True))


BUGS = dict(_rows())


def is_caught(bug):
    with planted(bug):
        try:
            check(BUGS[bug], RUNS)
        except AssertionError as error:
            return str(error).startswith(("it computes", "its exact value"))
    return False
