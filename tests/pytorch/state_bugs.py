"""Each undoes the fix of a wrong verdict about state, and has a history that shows it."""

from tests.pytorch.histories import METHODS, History
from tests.soundness.planting import Bug

BEFORE, AFTER = (next(m for m in METHODS if f"def {name}" in m) for name in ("before", "after"))
TRAIN, WRAPPED = (next(m for m in METHODS if word in m) for word in ("def train", "@wrapped"))
DOUBLE = "P.t *= 2"


def _history(kinds, end, *steps, **more):
    return History(kinds.split(), end, list(steps), **more)


def _buffer(*steps, **more):
    return _history("module", "tensor", *steps, **more)


def _hidden(kinds, end, *steps, **more):
    """The second holder gets out of sight before it is written to."""
    return _history(kinds, end, "P.t", "Plain(P, 0).t", *steps, **more)


_TABLE = {
    # Writes in plain sight.
    "state.changes:Stores._called | 'out' in named | False": _buffer(
        "P.t", "torch.mul(P, 2, out=P)"
    ),
    "state.changes:_first_operand | next(named, None) | None": _buffer(
        "P.t", "nn.init.zeros_(tensor=P)"
    ),
    "state.changes:Stores._called | name in _REFILLING | False": _history(
        "module object", "number", "P.t", "P.__init__(P.t * 2, P.u)"
    ),
    "state.changes:Stores._called | name in REORDERING | False": _history(
        "module list", "number", "P.t", "P.insert(0, P[0] * 2)"
    ),
    "state.changes:Stores._called | name == 'update' | False": _history(
        "module", "number", "P.__dict__.update(t=P.t * 2)"
    ),
    "state.changes:Stores._followed | self.body.callees(call) | ()": _buffer("P.t", "double(P)"),
    "state.lifetime:_sorted_out | name in _OVERRIDDEN | False": _buffer(
        "next(P.buffers())", "P.mul_(2)", method=TRAIN
    ),
    "state.lifetime:_sorted_out | _set_by_name(name, method) | ()": _history(
        "module", "number", DOUBLE, method=next(m for m in METHODS if "def half" in m)
    ),
    "state.escapes:_Uses._as_receiver | name in WRITERS | False": _history(
        "module dict", "number", "P.t", "put = P.update\nput(t=P['t'] * 2)"
    ),
    "state.assigning:setting_by | (name := name_of(call)) not in SETTERS | True": _history(
        "module", "number", "setattr(P, 't', P.t * 2)"
    ),
    "state.methods:_functions_of | captured_by(part).values() | []": _history(
        "module", "number", DOUBLE, method=WRAPPED
    ),
    "state.methods:_functions_of | not is_users_object(part) | True": _history(
        "module", "number", DOUBLE, method=next(m for m in METHODS if "wraps" in m)
    ),
    "state.aliases:Body.callees | self.owner if is_own else scope.get(receiver.id)"
    " | scope.get('Base')": _buffer("P.t", "OVERRIDE", "P.mul_(2)"),
    # The way there.
    "state.paths:extended | path = path[:-1] | path = (*bare(path), key)": _history(
        "module", "number", "[P][0]", DOUBLE
    ),
    "state.paths:matches | getattr(path[0], 'position', None) | None": _history(
        "module layers module", "number", "P.t", "P[0]", DOUBLE
    ),
    "state.flows:flows | (value, (MEMBER, IN)) | (value, (VIEW,))": _history(
        "module list", "tensor", "P.t", "P[:1][0]", "P.mul_(2)"
    ),
    "state.flows:flows | [(left, (MEMBER, IN)), (right, (MEMBER, IN))] | []": _history(
        "module list", "tensor", "P.t", "(P + [])[0]", "P.mul_(2)"
    ),
    "state.holdings:_uses_below | changes_of(kind) | ()": _history(
        "dict", "number", "P[NAME] *= 2", place="held twice"
    ),
    "state.holdings:_uses_below | escapes_of(kind) | ()": _history(
        "list", "tensor", "P[0]", "same(P)", "P.mul_(2)", place="held twice"
    ),
    # What gets out of sight.
    "state.escapes:_Uses._reach | None if is_safe else 'below' | None": _buffer(
        "P.t", "same(P)", "P.mul_(2)"
    ),
    "state.escapes:_Uses._as_argument | None if is_safe else 'below' | None": _buffer(
        "P.t", "torch.asarray(P)", "P.mul_(2)"
    ),
    "state.escapes:_reads_only | _is_in_place(module, name, call) | False": _buffer(
        "P.t", "F.hardtanh(P, -1, 0, True)"
    ),
    "state.others:Others.may_be_set | not stores | True": _hidden(
        "module object", "number", DOUBLE
    ),
    "state.stores:_with_helpers | found += named | pass": _hidden(
        "module object", "number", "double_t(P)"
    ),
    "state.others:Others._is_traced | (lines := self.found.lines) is None | True": _buffer(
        "P.t", "same(P)", "P.mul_(2)", method=BEFORE
    ),
    # Outside the instance.
    "state.variables:changing_globals | _changed_in_place(function, values) | ()": _history(
        "dict", "number", "P[NAME] *= 2", place="global"
    ),
    "state.variables:changing_globals | _given_away(function, values, later, is_traced)"
    " | ()": _history("list", "tensor", "same(P)", "P[0]", "P.mul_(2)", place="global"),
    "state.variables:_may_change | type(value) is CACHED | False": _history(
        "list", "tensor", "P[0]", "P.mul_(2)", place="cached"
    ),
    "tracing.watch:Watch._read_globals | in_reach.isdisjoint(map(id, parts)) | True": _history(
        "dict", "number", "P[NAME] *= 2", place="held global"
    ),
    "tracing.assumptions:note_assumptions | others.changed_elsewhere() | ()": _history(
        "dict", "number", "P[NAME] *= 2", place="class"
    ),
    # What takes the old value's place.
    "tracing.weights:_kind_if_unknown | _stays_natural(path, others, {*signature.plan.state"
    ".values()}) | True": _history("module", "falling", DOUBLE),
    "tracing.weights:_kind_if_unknown | is_counted_with(held) and not has_fraction"
    " | True": _history("module", "fraction", DOUBLE),
    "tracing.assumptions:note_assumptions | unlike.append(held.attribute) | pass": _history(
        "module", "kind", "P.t = P.t * 2"
    ),
    "tracing.assumptions:note_assumptions | others.is_replaced_blindly(path, held)"
    " | False": _history("module", "shape", "P.__dict__.update(t=P.t * 2)"),
    "tracing.assumptions:note_assumptions | others.replaced() | ()": _history(
        "module", "text", DOUBLE
    ),
    "tracing.assumptions:note_assumptions | others.switched(sources) | ()": _history(
        "module", "mode", "P.t", "P.eval()"
    ),
    "tracing.watch:Watch._is_like | is_turned and self.others.may_ask_kind_of(old.attribute)"
    " | False": _hidden("module object", "kind", "P.t = P.t * 2", method=AFTER),
    # A counterexample may set only what surely changes.
    "state.certainty:_Reach.is_sure | _gives_view(index) | True": _buffer(
        "P.t", "P[[0]]", "P.mul_(2)"
    ),
    "state.certainty:_Reach.is_sure | name_of(node) in _MAY_COPY | False": _buffer(
        "P.t", "P.long()", "P.mul_(2)"
    ),
    "state.certainty:_may_pass_over | own & _names(test) | False": _history(
        "module list object",
        "number",
        *("P.t", "for i, Q in enumerate(P):\n    if i == 0:\n        ...", DOUBLE),
        astray=1,
    ),
    "state.others:_changes | change.is_sure and is_named | change.is_sure": _history(
        "module", "number", "setattr(P, NAME, P.t * 2)", astray=0
    ),
}
BUGS = {Bug(*f"pytorch.{bug}".split(" | ")): history for bug, history in _TABLE.items()}
