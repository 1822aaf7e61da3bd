"""Questions for z3, about formulas whose binders it treats as unknown constants.

`work` bounds z3's resource count, so that answers repeat; `seconds`, of processor time, is a
backstop. Both are soft: whoever needs a hard limit runs this in a process that can be killed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from .. import clock
from ..terms.build import not_
from ..terms.term import Sort, Term, subterms
from . import watchdog
from .encode import METHODS, Encoder
from .native import array, z

_UNSAT, _SAT = -1, 1
MAX_TERMS = 50_000
LINEAR_SECONDS = 3


# z3's `qfnra-nlsat` without its `factor` step, which frees memory twice when a limit stops it.
_NLSAT: tuple[tuple[str, dict[str, bool]], ...] = (
    ("simplify", {"elim_and": True, "blast_distinct": True}),
    ("purify-arith", {"complete": False}),
    ("propagate-values", {}),
    ("solve-eqs", {}),
    ("elim-uncnstr", {}),
    ("elim-term-ite", {}),
    ("purify-arith", {"complete": False}),
    ("solve-eqs", {}),
    ("purify-arith", {"complete": False}),
    ("simplify", {"elim_and": True, "blast_distinct": True}),
    ("tseitin-cnf-core", {}),
    ("simplify", {"elim_and": True, "blast_distinct": True}),
    ("nlsat", {}),
)


def _nlsat(c: Any) -> Any:
    """A new tactic, with one reference."""
    held = []

    def hold(tactic: Any) -> Any:
        z.Z3_tactic_inc_ref(c, tactic)
        held.append(tactic)
        return tactic

    steps = []
    for name, options in _NLSAT:
        params = z.Z3_mk_params(c)
        z.Z3_params_inc_ref(c, params)
        for key, value in options.items():
            z.Z3_params_set_bool(c, params, z.Z3_mk_string_symbol(c, key.encode()), value)
        plain = hold(z.Z3_mk_tactic(c, name.encode()))
        steps.append(hold(z.Z3_tactic_using_params(c, plain, params)))
        z.Z3_params_dec_ref(c, params)
    whole = reduce(lambda first, then: hold(z.Z3_tactic_and_then(c, first, then)), steps)
    for part in held[:-1]:
        z.Z3_tactic_dec_ref(c, part)
    return whole


class _Session:
    """A context with its translations, and the solver of the current query.

    Linear queries are many and small, so they share one solver, which is far cheaper than making
    one each."""

    def __init__(self, method: str) -> None:
        self.encoder = Encoder(METHODS[method])
        self.context = self.encoder.context
        self.solver: Any = None
        self._nlsat: Any = None
        self.asts: list[Any] = []
        self._work: int | None = None
        self._seconds = 0.0

    def begin(self, formulas: Sequence[Term], work: int, seconds: float) -> None:
        c, method = self.context, self.encoder.method
        self.asts = [self.encoder.ast(formula) for formula in formulas]
        background = self.encoder.background(formulas)
        if self.solver is None:
            if method.functions:
                self.solver = z.Z3_mk_simple_solver(c)
            else:
                self._nlsat = self._nlsat or _nlsat(c)
                self.solver = z.Z3_mk_solver_from_tactic(c, self._nlsat)
            z.Z3_solver_inc_ref(c, self.solver)
        self._seconds = seconds if method.products else LINEAR_SECONDS
        if work != self._work:
            self._configure(work)
        if not method.products:
            z.Z3_solver_push(c, self.solver)
        self.add(background)

    def _configure(self, work: int) -> None:
        c, self._work = self.context, work
        params = z.Z3_mk_params(c)
        z.Z3_params_inc_ref(c, params)
        z.Z3_params_set_uint(c, params, z.Z3_mk_string_symbol(c, b"rlimit"), work)
        z.Z3_params_set_bool(c, params, z.Z3_mk_string_symbol(c, b"ctrl_c"), False)
        z.Z3_solver_set_params(c, self.solver, params)
        z.Z3_params_dec_ref(c, params)

    def end(self) -> None:
        if self.encoder.method.products:
            self._release()
        else:
            z.Z3_solver_pop(self.context, self.solver, 1)

    def _release(self) -> None:
        if self.solver is not None:
            z.Z3_solver_dec_ref(self.context, self.solver)
        if self._nlsat is not None:
            z.Z3_tactic_dec_ref(self.context, self._nlsat)
        self.solver, self._nlsat, self._work = None, None, None

    def close(self) -> None:
        self._release()
        self.encoder.close()

    def add(self, asts: Sequence[Any]) -> None:
        if asts:
            z.Z3_solver_assert(self.context, self.solver, z.Z3_mk_and(self.context, *array(asts)))

    def check(self) -> int:
        self.add(self.asts)
        with self.limited():
            return int(z.Z3_solver_check(self.context, self.solver))

    def check_assuming(self, asts: Sequence[Any]) -> int:
        with self.limited():
            return int(z.Z3_solver_check_assumptions(self.context, self.solver, *array(asts)))

    def core(self) -> set[int]:
        """The addresses of the assumptions that the last check found to clash."""
        c = self.context
        core = z.Z3_solver_get_unsat_core(c, self.solver)
        z.Z3_ast_vector_inc_ref(c, core)
        size = z.Z3_ast_vector_size(c, core)
        used = {z.Z3_ast_vector_get(c, core, k) for k in range(size)}
        z.Z3_ast_vector_dec_ref(c, core)
        return used

    @contextmanager
    def model(self) -> Iterator[Callable[[Any], Any]]:
        """The value of any expression in the model of the last check."""
        c = self.context
        model = z.Z3_solver_get_model(c, self.solver)
        z.Z3_model_inc_ref(c, model)

        def value(ast: Any) -> Any:
            _, result = array([None])
            z.Z3_model_eval(c, model, ast, True, result)
            return result[0]

        yield value
        z.Z3_model_dec_ref(c, model)

    def limited(self) -> AbstractContextManager[None]:
        return watchdog.limit(
            self._seconds, lambda: z.Z3_solver_interrupt(self.context, self.solver)
        )


_sessions: dict[str, _Session] = {}


def reset(methods: Iterable[str] = METHODS) -> None:
    """Drop contexts. How long a query takes depends on what its context has seen, so a search
    that must be repeatable starts here."""
    for method in methods:
        if method in _sessions:
            _sessions.pop(method).close()


@contextmanager
def apart() -> Iterator[None]:
    """Queries within get contexts of their own, and so change no later answer."""
    held = _sessions.copy()
    _sessions.clear()
    try:
        yield
    finally:
        reset()
        _sessions.update(held)


@contextmanager
def _query(formulas: Sequence[Term], method: str, work: int, seconds: float) -> Iterator[_Session]:
    """A query that ends in an exception takes its session with it, so nothing stays asserted."""
    session = _sessions.pop(method, None) or _Session(method)
    try:
        session.begin(formulas, work, seconds)
        yield session
        session.end()
    except BaseException:
        session.close()
        raise
    _sessions[method] = session
    if len(session.encoder.asts) > MAX_TERMS:
        reset([method])


def satisfiable(formulas: Sequence[Term], method: str, work: int, seconds: float) -> bool | None:
    """False only if the formulas cannot all hold. True is about the encoding, and a hint."""
    if method == "exact":  # its heuristics turn on a context's past, and a recheck must repeat it
        reset([method])
    with _query(formulas, method, work, seconds) as query:
        return {_UNSAT: False, _SAT: True}.get(query.check())


def linear_cores(
    facts: Sequence[Term], goals: Sequence[Term], work: int, seconds: float
) -> list[list[Term] | None]:
    """For each goal, some of the facts from which it follows by linear reasoning, if any do."""
    deadline = clock.now() + seconds
    with _query([*facts, *map(not_, goals)], "linear", work, seconds) as query:
        given = query.asts[: len(facts)]
        cores: list[list[Term] | None] = [None] * len(goals)
        pending = dict(enumerate(query.asts[len(facts) :]))
        while pending and clock.now() <= deadline:
            position = next(iter(pending))
            answer = query.check_assuming([*given, pending.pop(position)])
            if answer == _UNSAT:
                used = query.core()
                cores[position] = [f for f, x in zip(facts, given, strict=True) if x in used]
            elif answer == _SAT and pending:  # one model mostly refutes several goals
                with query.model() as value:
                    pending = {k: x for k, x in pending.items() if not _is_true(query, value(x))}
        return cores


def _is_true(query: _Session, ast: Any) -> bool:
    return bool(z.Z3_get_bool_value(query.context, ast) == _SAT)


def script(formulas: Sequence[Term], method: str) -> str:
    """The query in SMT-LIB."""
    with _query(formulas, method, 0, 1) as query:
        c = query.context
        facts = array([*query.encoder.background(formulas), *query.asts])
        heading = b"", b"ALL", b"unknown", b""
        return str(z.Z3_benchmark_to_smtlib_string(c, *heading, *facts, z.Z3_mk_true(c)), "utf-8")


class Algebraic(NamedTuple):
    """A real root of a polynomial: its coefficients from the constant up, and which, from 0."""

    coefficients: tuple[int, ...]
    position: int


Model = dict[Term, bool | Fraction | Algebraic]


def _read(c: Any, ast: Any, sort: Sort) -> bool | Fraction | Algebraic:
    def rational(number: Any) -> Fraction:
        return Fraction(z.Z3_get_numeral_string(c, number).decode())

    if sort is Sort.BOOL:
        return bool(z.Z3_get_bool_value(c, ast) == _SAT)
    if not z.Z3_is_algebraic_number(c, ast):
        return rational(ast)
    vector = z.Z3_algebraic_get_poly(c, ast)
    z.Z3_ast_vector_inc_ref(c, vector)
    size = z.Z3_ast_vector_size(c, vector)
    coefficients = tuple(int(rational(z.Z3_ast_vector_get(c, vector, k))) for k in range(size))
    z.Z3_ast_vector_dec_ref(c, vector)
    return Algebraic(coefficients, z.Z3_algebraic_get_i(c, ast) - 1)


def find_model(formulas: Sequence[Term], effort: int = 300_000, seconds: float = 5) -> Model | None:
    """Values for every application of a symbol in the formulas, and for its arguments.

    It is a hint to replay: binders, `exp`, `log` and symbolic powers are unknowns here. `effort`
    is z3's resource count, of which a million take very roughly a second."""
    reset(("exact", "mixed"))
    apps = [t for t in subterms(formulas, ground=True) if t.op == "app"]
    wanted = list(dict.fromkeys([*apps, *[arg for app in apps for arg in app.args]]))
    for method in ("exact", "mixed") if any(t.integer for t in apps) else ("mixed", "exact"):
        with _query(formulas, method, effort, seconds / 2) as query:
            answer, c = query.check(), query.context
            if answer == _UNSAT:
                return None
            if answer == _SAT:
                with query.model() as value:
                    return {t: _read(c, value(query.encoder.ast(t)), t.sort) for t in wanted}
    return None
