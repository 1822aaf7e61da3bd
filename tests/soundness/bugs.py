"""Slips that would make symcheck unsound, each with the check that must catch it."""

from tests.soundness import certificate_checks as certificates
from tests.soundness import claim_checks, program_checks, trials
from tests.soundness import hazard_checks as hazards
from tests.soundness import term_checks as terms
from tests.soundness.planting import Bug, planted
from tests.soundness.rule_checks import rule

# For each check, its bugs: a function, a piece of its code, and what that becomes.
_TABLE = {
    terms.constructors: """
        terms.build:linear | t.sign and c > 0 | t.sign
        terms.build:product | powers[base] % 2 == 0 | powers[base] > 1
        terms.build:floordiv | a.sign and b.sign | a.sign
        terms.build:absolute | not rest.sign | False
        terms.build:sqrt | term.sign or Sign.NONNEGATIVE | Sign.POSITIVE
        terms.build:_comparison | floor(-right) + 1 | floor(-right)
        terms.build:power | indicator(le(exponent, ZERO)) | ZERO
    """,
    terms.curves: """
        terms.curves:cos | (1, 2) | (2, 3)
        terms.curves:_cos_of_turns | b.neg(_cos_of_turns(1 - count)) | _cos_of_turns(1 - count)
        terms.curves:_odd | b.neg(_odd(op, b.neg(term))) | _odd(op, b.neg(term))
        terms.curves:floor | part.integer and weight % 1 == 0 | part.integer
        terms.curves:floor | min(rest.sign, Sign.NONNEGATIVE) | rest.sign
    """,
    terms.encodings_of_curves: """
        solver.encode:_definition | b.sub(args[0], term) | b.sub(term, args[0])
    """,
    terms.binders: """
        terms.binders:_ranged | b.maximum(count, b.ZERO) | count
        terms.binders:_ranged | min(body.sign, Sign.NONNEGATIVE) | body.sign
        terms.binders:_abstract | _bound(depth, symbol, args) | _bound(0, symbol, args)
    """,
    terms.instances: "terms.binders:substitute | _shift(changes[term], depth) | changes[term]",
    terms.expanding_and_factoring: """
        algebra.polynomials:factor | k - common.get(base, 0) | max(k - 1, 0)
    """,
    terms.normal_form_alone: """
        kernel.algebra:Algebra.root | not content | term is b.ZERO
        kernel.algebra:Algebra.root | self._size(base) | base
        kernel.algebra:Algebra._monomial | powers[bottom] != k | True
        kernel.algebra:Algebra.logarithm | self._nonzero(base) | True
        kernel.algebra:Algebra.inequality | self._nonzero(base) | True
        kernel.algebra:Algebra.exponential | self.root(inside) | self.absolute(inside)
        kernel.normal:_Scope._sum | b.within(value, size) | b.lt(value, size)
        kernel.normal:_Scope._sum | i.data in part.args[0].free | False
    """,
    terms.normal_form_with_a_hostile_oracle: """
        kernel.normal:_Scope._offer | fact.assumptions - local | set()
        kernel.normal:_Scope._choice | b.not_(condition) | condition
    """,
    terms.encodings: """
        solver.encode:_definition | b.lt(bottom, zero) | b.le(bottom, zero)
        solver.encode:_definition | b.absolute(args[0]) | args[0]
        solver.encode:Encoder._describe | term.sign is Sign.POSITIVE | True
        solver.encode:_head | (term.op, term.data) | (term.op, len(term.args))
    """,
    rule("for_each"): "kernel.facts:_unconstrained | symbol not in a.free | True",
    rule("discharge"): "kernel.facts:discharge | fact.assumptions - {premise} | frozenset()",
    rule("all_at"): "kernel.ranges:all_at | b.within(index, n) | b.le(b.ZERO, index)",
    rule("induction"): "kernel.ranges:induction | b.le(b.ZERO, n) | b.TRUE",
    rule("sum_at"): "kernel.ranges:sum_at | b.not_(b.equal(i, j)) | b.TRUE",
    rule("split"): "kernel.ranges:split | b.le(cut, n) | b.TRUE",
    rule("window"): "kernel.ranges:window | b.within(last, size) | b.TRUE",
    rule("blocks"): "kernel.ranges:blocks | b.mul(i, width) | b.mul(i, rows)",
    rule("telescope"): "kernel.ranges:telescope | b.le(b.ZERO, n) | b.TRUE",
    rule("image"): "kernel.ranges:injects | over('all', m, apart) | b.TRUE",
    rule("pigeonhole"): "kernel.ranges:pigeonhole | b.le(b.ZERO, n) | b.TRUE",
    rule("product_order"): "kernel.ranges:product_order | b.le(b.ZERO, f(i)) | b.TRUE",
    rule("mean_value"): """
        kernel.calculus:slope | b.neg(b.mul(term, term)) | b.mul(term, term)
        kernel.calculus:slope | b.maximum(args[1], b.ZERO) | args[1]
        kernel.calculus:smooth | b.nonzero(term.args[0]) | b.TRUE
        kernel.calculus:smooth | b.positive(term.args[0]) | b.TRUE
        kernel.calculus:rises_at | b.le(x, high) | b.le(x, low)
    """,
    rule("log_order"): "kernel.numbers:log_order | b.lt(b.ZERO, x) | b.le(b.ZERO, x)",
    rule("power_add"): "kernel.numbers:power_add | b.le(b.ZERO, j) | b.TRUE",
    rule("quotient_is"): "kernel.numbers:quotient_is | b.integral(q) | q",
    rule("pi_bounds"): "kernel.curves:pi_bounds | '3.14159265358979' | '3.1415926535'",
    rule("cos_range"): "kernel.curves:cos_range | b.ONE | b.const(HALF)",
    rule("cos_add"): "kernel.curves:cos_add | b.add(x, y) | b.sub(x, y)",
    rule("cos_order"): "kernel.curves:cos_order | _at_most(y, PI) | b.TRUE",
    rule("cos_period"): "kernel.curves:cos_period | b.neg(cos(x)) | cos(x)",
    rule("cos_slope"): "kernel.curves:cos_slope | b.equal(x, y) | b.FALSE",
    rule("wave_series"): "kernel.curves:wave_series | b.le(b.ZERO, x) | b.TRUE",
    rule("wave_bounds"): "kernel.curves:wave_bounds | range(100) | range(40)",
    rule("asin_inverse"): "kernel.curves:asin_inverse | b.minimum(x, b.ONE) | x",
    rule("erf_order"): "kernel.curves:erf_order | _ERF_SLOPE | 1",
    rule("erf_range"): "kernel.curves:erf_range | b.ONE | b.const(Fraction(99, 100))",
    rule("erf_tail"): "kernel.curves:erf_tail | b.absolute(erf(x)) | erf(x)",
    rule("erf_bounds"): "kernel.curves:erf_bounds | abs(x.data) <= 4 | abs(x.data) <= 20",
    certificates.shortcuts: """
        kernel.certificate:Theorem.__init__ | fact.assumptions <= granted | True
        kernel.certificate:Theorem.__init__ | fact.formula is not event.formula | False
        kernel.facts:denial | b.not_(goal) | b.FALSE
    """,
    certificates.unproved_hints: """
        kernel.certificate:Theorem.__init__ | event.theorem in proved | True
    """,
    program_checks.lowering_against_the_evaluator: """
        terms.interpret:Interpreter._index | b.within(index, size) | b.lt(index, size)
        terms.interpret:Interpreter._primitive | op in _DOMAINS | op in ('sqrt', 'log', 'pow')
        terms.interpret:Interpreter._reduce | b.lt(b.ZERO, size) | b.TRUE
        terms.interpret:Interpreter._when | b.implies(condition, formula) | formula
        terms.interpret:Interpreter.run | b.not_(test) | test
        terms.values:item_at | b.sub(index, start) | index
        terms.values:same | b.equal(size, length(y)) | b.le(size, length(y))
        terms.values:greatest | index.data in occupied.free | False
        terms.values:distinct | parts[:k] | parts[:0]
        terms.inputs:Inputs.make | b.lt(term, below) | b.lt(b.add(term, b.ONE), below)
    """,
    program_checks.reader_against_python: """
        language.ops.lists:span_of | sizes.maximum(lowest, count + size) | count + size
        language.ops.lists:zipped | sizes.minimum(count, other) | count
        language.ops.lists:_steps | distance + stride - 1 | distance
    """,
    hazards.masks: """
        language.reader.library.hazards:check_sum | may_be_tensor(x) or may_be_tensor(y) | False
        language.reader.grammar.operators:unary | not operand.nature.surely | False
        language.ops.nature:widened | had < dtype_of(target) | False
        language.reader.grammar.definitions:call | any((each != _PLAIN for each in natures)) | False
    """,
    hazards.integers: """
        language.reader.library.hazards:check_stored | narrowest(x) < needed | False
        language.reader.library.hazards:check_exponent | may_be_tensor(exponent) | False
        language.ops.scalars:binary | number(y).type == INT | False
    """,
    hazards.undefined: """
        language.ops.tensors:_branch | laziness.may_wait(x.expr) | False
        language.ops.laziness:_block | _if_only_read(step, block) | None
    """,
    hazards.empty: """
        language.reader.library.results:_stays_bare | any((x.nature.bare for x in operands)) | False
        language.reader.library.results:after_call | Flat(may_be_empty) | Flat.NO
    """,
    hazards.aliasing: """
        language.reader.grammar.changes:_changes_in_place | x.nature.tensor | False
        language.reader.grammar.changes:named | x.nature.own == NEW | True
        language.reader.library.results:_view | x.nature.own == NEW | True
    """,
    hazards.imports: """
        language.reader.files.imports:Files._bindings | package.exported is not None | False
        language.reader.files.top_level:_bind | name not in home.evaluated | True
    """,
    hazards.extremes: """
        language.reader.grammar.access:subscript | nature.is_pair(base) | False
        language.reader.library.results:before_call | name in _ITERATE | False
        language.reader.library.hazards:check_operands | is_pair(one) | False
        language.reader.library.tensor_functions:_extreme | op == 'max' | True
    """,
    hazards.indices: """
        language.ops.lists:may_wrap | types.is_natural(index.type) | True
        language.ops.lists:may_wrap | size + 1 - count | size + 2 - count
        language.ops.indexing:_gathers | types.is_natural(indices.type.item) | True
        language.reader.grammar.access:keys | xs.nature.tensor or types.inner(item) | False
    """,
    hazards.loops: """
        language.reader.grammar.loops:_Loop._holding | None if is_shared else start.own | start.own
        language.reader.grammar.loops:_Loop._gather | lists.reverse(b, passes) | passes
        language.reader.grammar.loops:_growing_end | len(named) == uses | True
        language.reader.syntax.jumps:_Loop._jump | isinstance(jump, ast.Continue) | True
        language.reader.grammar.changes:_owned | own & b.visited | False
    """,
    hazards.loops_against_the_evaluator: """
        terms.closed_forms:solve | b.sub(time, b.ONE) | time
        terms.closed_forms:_written_once | b.within(moment, time) | b.TRUE
        terms.closed_forms:_rival | b.and_(*others) | b.TRUE
        terms.closed_forms:expanded | b.sub(b.sub(steps, b.ONE), age) | age
        terms.recurrences:_widened | p not in changed | True
    """,
    claim_checks.hints: """
        terms.lowering:_Claims._instance | b.implies(event.formula, formula) | formula
        terms.lowering:_Claims._instance | e.kind in GOALS | False
    """,
}
BUGS = {
    Bug(*line.strip().split(" | ")): check
    for check, text in _TABLE.items()
    for line in text.strip().split("\n")
}


def is_caught(bug):
    """Whether the bug's check fails, within the trials that the test suite gives that check."""
    check = BUGS[bug]
    trials.run(check, 1)
    with planted(bug):
        try:
            trials.run(check, check.trials)
        except AssertionError:
            return True
    return False
