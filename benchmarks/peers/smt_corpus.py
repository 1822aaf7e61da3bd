"""Twelve claims of tests/corpus/ in SMT-LIB."""

from .smt import DISTANCE, LIST, Claim, consts, fun, list_total, rec, total

MEAN = total("colsum", "z:Mat j:Int", "(el z t j)") + fun(
    "mean", "z:Mat j:Int n:Int", "Real", "(/ (colsum z j n) (to_real n))"
)
KEPT = consts("mask:Bits x:Vec") + total("kept", "", "(* (ite (on mask t) 1.0 0.0) (at x t))")
VICREG = (
    consts("za:Mat zb:Mat d:Int wi:Real wv:Real wc:Real")
    + """(declare-fun root (Real) Real)
(assert (forall ((x Real)) (!
    (=> (>= x 0.0) (and (>= (root x) 0.0) (= (sq (root x)) x))) :pattern ((root x)))))
"""
    + DISTANCE
    + MEAN
    + total("gap", "a:Mat b:Mat", "(dist (row a t) (row b t) d)")
    + total(
        "moment",
        "z:Mat j:Int k:Int n:Int",
        "(* (- (el z t j) (mean z j n)) (- (el z t k) (mean z k n)))",
    )
    + fun("cov", "z:Mat j:Int k:Int n:Int", "Real", "(/ (moment z j k n n) (to_real (- n 1)))")
    + total("hinges", "z:Mat n:Int", "(relu (- 1.0 (root (+ (cov z t t n) 0.0001))))")
    + total("offrow", "z:Mat j:Int n:Int", "(ite (= j t) 0.0 (sq (cov z j t n)))")
    + total("off", "z:Mat n:Int", "(offrow z t n d)")
    + fun(
        "vicreg",
        "a:Mat b:Mat n:Int",
        "Real",
        """(+ (* wi (/ (gap a b n) (to_real n)))
              (* wv (+ (/ (hinges a n d) (to_real d)) (/ (hinges b n d) (to_real d))))
              (* wc (+ (/ (off a n d) (to_real d)) (/ (off b n d) (to_real d)))))""",
    )
)
# z3 has no exponential, so both solvers get a positive, strictly increasing function instead.
SOFTMAX = (
    consts("x:Vec")
    + """(declare-fun ex (Real) Real)
(assert (forall ((u Real)) (! (> (ex u) 0.0) :pattern ((ex u)))))
(assert (forall ((u Real) (v Real)) (! (=> (< u v) (< (ex u) (ex v))) :pattern ((ex u) (ex v)))))
"""
    + total("partition", "", "(ex (at x t))")
    + fun("p", "i:Int n:Int", "Real", "(/ (ex (at x i)) (partition n))")
)

CORPUS = [
    Claim(
        "centred_features_sum_to_zero",
        consts("w:Mat d:Int col:Int")
        + MEAN
        + total("centred", "n:Int", "(- (el w t col) (mean w col n))"),
        "n:Int",
        "(and (> n 0) (below col d))",
        "(= (centred n n) 0.0)",
        "(= (centred n n) (colsum w col n))",
    ),
    Claim(
        "trace_of_a_product_is_cyclic",
        consts("x:Mat y:Mat m:Int")
        + total("entry", "a:Mat b:Mat i:Int", "(* (el a i t) (el b t i))")
        + total("trace", "a:Mat b:Mat inside:Int", "(entry a b t inside)"),
        "n:Int",
        "(and (>= n 0) (>= m 0))",
        "(= (trace x y m n) (trace y x n m))",
        "(= (trace x y m n) (trace x x n m))",
    ),
    Claim(
        "masked_and_visible_losses_add_up",
        consts("mask:Bits x:Vec")
        + total("masked", "", "(ite (on mask t) (at x t) 0.0)")
        + total("visible", "", "(ite (on mask t) 0.0 (at x t))")
        + total("whole", "", "(at x t)"),
        "n:Int",
        "(>= n 0)",
        "(= (+ (masked n) (visible n)) (whole n))",
        "(= (masked n) (whole n))",
    ),
    Claim(
        "multiplying_by_a_mask_equals_gathering",
        LIST
        + KEPT
        + list_total("gather", "Real", "(at x (hd l))")
        # The list is held last item first, which spares the solver a lemma about appending.
        + rec(
            "positions",
            "k:Int",
            "L",
            "(ite (<= k 0) nil (ite (on mask (- k 1))"
            " (cons (- k 1) (positions (- k 1))) (positions (- k 1))))",
        ),
        "n:Int",
        "(>= n 0)",
        "(= (kept n) (gather (positions n)))",
        "(= (kept n) (gather (positions (- n 1))))",
    ),
    Claim(
        "manhattan_distance_obeys_the_triangle_inequality",
        consts("x:Vec y:Vec z:Vec") + total("l1", "u:Vec v:Vec", "(mag (- (at u t) (at v t)))"),
        "n:Int",
        "(>= n 0)",
        "(<= (l1 x z n) (+ (l1 x y n) (l1 y z n)))",
        "(>= (l1 x z n) (+ (l1 x y n) (l1 y z n)))",
    ),
    Claim(
        "hinge_loss_bounds_the_number_of_errors",
        consts("s:Vec")
        + "(declare-fun label (Int) Int)\n"
        + fun("margin", "i:Int", "Real", "(* (to_real (label i)) (at s i))")
        + total("errors", "", "(ite (<= (margin t) 0.0) 1.0 0.0)")
        + total("hinge", "", "(relu (- 1.0 (margin t)))"),
        "n:Int",
        "(>= n 0)",
        "(<= (errors n) (hinge n))",
        "(<= (* 2.0 (errors n)) (hinge n))",
    ),
    Claim(
        "dice_is_symmetric",
        consts("x:Bits y:Bits")
        + total("both", "a:Bits b:Bits", "(ite (and (on a t) (on b t)) 1.0 0.0)")
        + total("ones", "a:Bits", "(ite (on a t) 1.0 0.0)")
        + fun(
            "dice",
            "a:Bits b:Bits n:Int",
            "Real",
            "(/ (* 2.0 (both a b n)) (+ (ones a n) (ones b n)))",
        ),
        "n:Int",
        "(exists ((i Int)) (and (below i n) (or (on x i) (on y i))))",
        "(= (dice x y n) (dice y x n))",
        "(= (dice x y n) 1.0)",
    ),
    Claim(
        "huber_is_between_zero_and_half_the_squared_error",
        consts("x:Vec delta:Real")
        + fun(
            "huber",
            "r:Real",
            "Real",
            "(ite (<= (mag r) delta) (/ (sq r) 2.0) (* delta (- (mag r) (/ delta 2.0))))",
        )
        + total("loss", "", "(huber (at x t))")
        + total("squares", "", "(sq (at x t))"),
        "n:Int",
        "(and (>= n 0) (> delta 0.0))",
        "(<= 0.0 (loss n) (/ (squares n) 2.0))",
        "(<= 0.0 (loss n) (/ (squares n) 4.0))",
    ),
    Claim(
        "vicreg_is_nonnegative",
        VICREG,
        "n:Int",
        "(and (>= n 2) (>= d 1) (>= wi 0.0) (>= wv 0.0) (>= wc 0.0))",
        "(>= (vicreg za zb n) 0.0)",
        "(> (vicreg za zb n) 0.0)",
    ),
    Claim(
        "vicreg_is_symmetric_in_the_views",
        VICREG,
        "n:Int",
        "(and (>= n 2) (>= d 1))",
        "(= (vicreg za zb n) (vicreg zb za n))",
        "(= (vicreg za zb n) (vicreg za za n))",
    ),
    Claim(
        "softmax_is_a_distribution",
        SOFTMAX + consts("a:Int") + total("mass", "n:Int", "(p t n)"),
        "n:Int",
        "(> n 0)",
        "(and (=> (below a n) (>= (p a n) 0.0)) (= (mass n n) 1.0))",
        "(= (mass n n) (to_real n))",
    ),
    Claim(
        "softmax_preserves_the_ranking",
        SOFTMAX + consts("a:Int b:Int"),
        "n:Int",
        "(and (below a n) (below b n))",
        "(= (<= (p a n) (p b n)) (<= (at x a) (at x b)))",
        "(= (<= (p a n) (p b n)) (>= (at x a) (at x b)))",
    ),
]
