"""Eight theorems of specs/ in SMT-LIB."""

from .smt import DISTANCE, LIST, Claim, consts, list_all, list_total, rec, total

EDGES = """(declare-datatype Edge ((edge (src Int) (dst Int))))
(declare-datatype L ((nil) (cons (hd Edge) (tl L))))
"""

MASKED = (
    LIST
    + "(declare-fun cost (Int) Int)\n"
    + list_total("loss", "Int", "(cost (hd l))")
    + rec("cat", "l:L r:L", "L", "(ite ((_ is nil) l) r (cons (hd l) (cat (tl l) r)))")
)
JEPA = (
    LIST
    + """(declare-sort Context 0) (declare-sort Target 0) (declare-sort Pred 0)
(declare-const c Context)
(declare-fun t1 (Int) Target) (declare-fun t2 (Int) Target)
(declare-fun head (Context Int) Pred) (declare-fun err (Target Pred) Int)
"""
    + list_total("loss1", "Int", "(err (t1 (hd l)) (head c (hd l)))")
    + list_total("loss2", "Int", "(err (t2 (hd l)) (head c (hd l)))")
    + list_all("agree", "(= (t1 (hd l)) (t2 (hd l)))")
)
VARIANCE = (
    LIST
    + consts("gamma:Int")
    + list_total("term", "Int", "(ite (< gamma (hd l)) 0 (- gamma (hd l)))")
    + rec("zeros", "k:Int", "L", "(ite (<= k 0) nil (cons 0 (zeros (- k 1))))")
)
ENERGY = (
    EDGES
    + DISTANCE
    + list_total("energy", "Real", "(dist (row z (src (hd l))) (row z (dst (hd l))) d)")
)
VALID = list_all("valid", "(and (below (src (hd l)) n) (below (dst (hd l)) n))")
SPREAD = total("inner", "j:Int a:Int", "(sq (- (el z a j) (el z t j)))") + total(
    "spread", "j:Int rows:Int", "(inner j t rows)"
)
COLLAPSED = "(forall ((i Int)) (=> (below i n) (= (row z i) point)))"

THEORY = [
    Claim(
        "maskedLoss_append",
        MASKED + consts("ys:L"),
        "xs:L",
        "true",
        "(= (loss (cat xs ys)) (+ (loss xs) (loss ys)))",
        "(= (loss (cat xs ys)) (loss ys))",
    ),
    Claim(
        "maskedLoss_reverse",
        MASKED
        + rec("flip", "l:L", "L", "(ite ((_ is nil) l) nil (cat (flip (tl l)) (cons (hd l) nil)))"),
        "xs:L",
        "true",
        "(= (loss (flip xs)) (loss xs))",
        "(= (flip xs) xs)",
    ),
    Claim(
        "jepaLoss_target_ext",
        JEPA,
        "xs:L",
        "(agree xs)",
        "(= (loss1 xs) (loss2 xs))",
        "(= (loss1 xs) (* 2 (loss2 xs)))",
    ),
    Claim(
        "varianceTerm_replicate_zero",
        VARIANCE,
        "n:Int",
        "(and (>= n 0) (>= gamma 0))",
        "(= (term (zeros n)) (* n gamma))",
        "(= (term (zeros n)) (* n n gamma))",
    ),
    Claim(
        "graphAlignmentEnergy_nonneg",
        consts("z:Mat n:Int d:Int") + ENERGY,
        "xs:L",
        "(>= d 0)",
        "(>= (energy xs) 0.0)",
        "(<= (energy xs) 0.0)",
    ),
    Claim(
        "graphAlignmentEnergy_eq_zero_of_collapsed",
        consts("z:Mat point:Vec n:Int d:Int") + ENERGY + VALID,
        "xs:L",
        f"(and (>= d 0) (valid xs) {COLLAPSED})",
        "(= (energy xs) 0.0)",
        "(> (energy xs) 0.0)",
    ),
    Claim(
        "coordinateSpread_eq_zero_of_collapsed",
        consts("z:Mat point:Vec d:Int col:Int") + SPREAD,
        "n:Int",
        f"(and (>= n 0) (below col d) {COLLAPSED})",
        "(= (spread col n n) 0.0)",
        "(> (spread col n n) 0.0)",
    ),
    Claim(
        "graphSSLObjective_collapsed_positive",
        consts("z:Mat point:Vec n:Int d:Int gamma:Real")
        + ENERGY
        + VALID
        + SPREAD
        + total("guard", "", "(relu (- gamma (spread t n n)))"),
        "xs:L",
        f"(and (>= n 0) (> d 0) (> gamma 0.0) (valid xs) {COLLAPSED})",
        "(> (+ (energy xs) (guard d)) 0.0)",
        "(> (+ (energy xs) (guard d)) 1.0)",
    ),
]
