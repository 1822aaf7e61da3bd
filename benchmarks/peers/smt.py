"""Pieces for writing a claim in SMT-LIB, for all sizes, with sums as recursive functions.

Where there is a choice, an encoding favours the solver: its one bound variable is the one to induct
on, and nothing has to be shown to be defined.
"""

from dataclasses import dataclass

PRELUDE = """
(set-logic ALL)
(declare-sort Vec 0) (declare-fun at (Vec Int) Real)
(declare-sort Mat 0) (declare-fun row (Mat Int) Vec)
(declare-sort Bits 0) (declare-fun on (Bits Int) Bool)
(define-fun el ((z Mat) (i Int) (j Int)) Real (at (row z i) j))
(define-fun sq ((x Real)) Real (* x x))
(define-fun mag ((x Real)) Real (ite (< x 0.0) (- x) x))
(define-fun relu ((x Real)) Real (ite (< x 0.0) 0.0 x))
(define-fun below ((i Int) (n Int)) Bool (and (<= 0 i) (< i n)))
"""


def pairs(text):
    return [word.split(":") for word in text.split()]


def consts(text):
    return "".join(f"(declare-const {name} {sort})\n" for name, sort in pairs(text))


def fun(name, params, sort, body, form="define-fun"):
    return f"({form} {name} ({' '.join(f'({p} {s})' for p, s in pairs(params))}) {sort} {body})\n"


def rec(name, params, sort, body):
    return fun(name, params, sort, body, "define-fun-rec")


def total(name, params, term):
    """Define (name params... top) as the sum of `term` for t from 0 below top."""
    rest = f"({name} {' '.join(p for p, _ in pairs(params))} (- top 1))"
    body = f"(ite (<= top 0) 0.0 (+ {rest} (let ((t (- top 1))) {term})))"
    return rec(name, params + " top:Int", "Real", body)


def list_total(name, sort, term):
    """Define (name l) as the sum of `term` over a list whose current item is (hd l)."""
    zero = "0" if sort == "Int" else "0.0"
    return rec(name, "l:L", sort, f"(ite ((_ is nil) l) {zero} (+ {term} ({name} (tl l))))")


def list_all(name, test):
    return rec(name, "l:L", "Bool", f"(ite ((_ is nil) l) true (and {test} ({name} (tl l))))")


@dataclass(frozen=True)
class Claim:
    name: str
    defs: str
    bound: str  # the variable to induct on, as name:Sort
    given: str
    goal: str
    false_goal: str  # a solver that proves this too shows that the encoding is wrong

    def script(self, *, false=False):
        body = f"(=> {self.given} {self.false_goal if false else self.goal})"
        query = f"(assert (not (forall (({self.bound.replace(':', ' ')})) {body})))"
        return f"{PRELUDE}{self.defs}\n{query}\n(check-sat)\n"


LIST = "(declare-datatype L ((nil) (cons (hd Int) (tl L))))\n"
DISTANCE = total("dist", "u:Vec v:Vec", "(sq (- (at u t) (at v t)))")
