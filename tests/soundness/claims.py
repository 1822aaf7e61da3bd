"""Claims that are true or nearly so, on which a prover that errs would be caught out.

A law's holes `<F>`, `<G>` and so on are each filled once, with a random expression."""

import ast
import re
from functools import cache
from pathlib import Path

from symcheck import exact
from tests.soundness import programs
from tests.soundness.programs import BEYOND, PLAIN, QUOTIENTS, TENSORS

CORPUS = Path(__file__).parent.parent / "corpus"

# F and G are reals in the index i, P is a condition on it, and the others are closed.
HOLES = {"I": "{int}", "J": "{int}", "X": "{real}", "Y": "{real}", "L": "{ints}", "M": "{ints}"}
HOLES |= {"F": "{real i}", "G": "{real i}", "P": "{bool i}", "U": "{vector}", "V": "{vector}"}

# Hypotheses, if any, come before `=>`.
LAWS = """
sum(<F> + <G> for i in <L>) == sum(<F> for i in <L>) + sum(<G> for i in <L>)
sum(<X> * <F> for i in range(<I>)) == <X> * sum(<F> for i in range(<I>))
sum(<X> for i in range(<I>)) == max(<I>, 0) * <X>
sum(<F> for i in <L> if <P>) + sum(<F> for i in <L> if not <P>) == sum(<F> for i in <L>)
sum(<F> for i in <L>[:<I>]) + sum(<F> for i in <L>[<I>:]) == sum(<F> for i in <L>)
sum(<F> for i in <L>[::-1]) == sum(<F> for i in <L>)
sum(<F> for i in range(k) if i == <I>) == sum(<F> for i in [<I>] if 0 <= i < k)
sum(<F> for j in range(n) for i in range(j + 1)) == sum((n - i) * <F> for i in range(n))
sum(<F> for i in range(n * d)) == sum(<F> for j in range(n) for i in range(j * d, j * d + d))
<I> >= 0 => sum(f(i + 1) - f(i) for i in range(<I>)) == f(<I>) - f(0)
<I> >= 0 => 2 * sum(range(<I>)) == <I> * (<I> - 1)
n > 0 => sum(f((i + k) % n) for i in range(n)) == sum(f(i) for i in range(n))
abs(sum(<F> for i in <L>)) <= sum(abs(<F>) for i in <L>)
sum(<F> * <G> for i in <L>) ** 2 <= sum(<F> ** 2 for i in <L>) * sum(<G> ** 2 for i in <L>)
sum(<F> for i in <L>) ** 2 <= len(<L>) * sum(<F> ** 2 for i in <L>)
all(<F> <= <G> for i in <L>) => sum(<F> for i in <L>) <= sum(<G> for i in <L>)
all(<F> > 0 for i in <L>), len(<L>) > 0 => sum(<F> for i in <L>) > 0
sum(<F> ** 2 for i in <L>) == 0 => all(<F> == 0 for i in <L>)
len(<L>) > 0 => sum(<F> for i in <L>) <= len(<L>) * max(<F> for i in <L>)
len(<L>) > 0 => min(<L>) <= <L>[-1] <= <L>[argmax(<L>)]
len(<L>) > 0 => max(<F> + <G> for i in <L>) <= max(<F> for i in <L>) + max(<G> for i in <L>)
len(<L>) > 0, len(<M>) > 0 => max(<L> + <M>) == max(max(<L>), max(<M>))
all(0 <= <F> <= 1 for i in <L>) => prod([<F> for i in <L>]) <= 1
len([i for i in <L> if <P>]) <= len(<L>)
(<L>.count(<I>) > 0) == (<I> in <L>)
distinct(<L>) => <L>.count(<I>) <= 1
distinct(<L> + <M>), <I> in <L> => <I> not in <M>
distinct(ids) => len(ids) <= n
distinct(ids), len(ids) == n => sum(<F> for i in ids) == sum(<F> for i in range(n))
<L>[:<I>] + <L>[<I>:] == <L>
(not all(<P> for i in <L>)) == any(not <P> for i in <L>)
forall(Fin[n], lambda i: <P>) == all(<P> for i in range(n))
forall(int, lambda i: <F> >= <X>) => sum(<F> for i in <L>) >= len(<L>) * <X>
forall(Nat, lambda i: <P>) => all(<P> for i in <L> if i >= 0)
exists(int, lambda i: i > <I> and i % 2 == 0)
<X> != 0 => exists(Real, lambda u: u * <X> == <Y>)
exists(Real, lambda u: all(<F> == u for i in <L>)) => all(<F> <= max(<F> for i in <L>) for i in <L>)
forall(A, lambda t: t == name) => names.count(name) == len(names)
<J> != 0 => <I> // <J> * <J> + <I> % <J> == <I>
<J> > 0 => 0 <= <I> % <J> < <J> and (<I> + <J>) // <J> == <I> // <J> + 1
monus(<I>, <J>) + min(<I>, <J>) == <I>
<I> >= 0, <X> >= 1 => <X> ** <I> <= <X> ** (<I> + 1)
<X> != 0, <Y> != 0 => 1 / <X> + 1 / <Y> == (<X> + <Y>) / (<X> * <Y>)
<X> > 0 => sqrt(1 / <X> - 1 / (<X> + 1) - 1 / (<X> * (<X> + 1))) <= 0
<X> >= 0, <Y> >= 0 => 2 * sqrt(<X> * <Y>) <= <X> + <Y>
sqrt(<X> ** 2 * <Y> ** 2) == abs(<X>) * abs(<Y>)
<X> > 0, <Y> > 0 => log(<X> / <Y>) == log(<X>) - log(<Y>)
<X> > 0 => log(<X>) <= <X> - 1 and exp(2 * log(<X>)) == <X> ** 2
exp(<X>) >= 1 + <X>
<X> < <Y> => <X> / (1 + abs(<X>)) < <Y> / (1 + abs(<Y>))
len(<U>) > 0 => (<U> - <U>.mean()).sum() == 0
len(<U>) > 1 => (<X> * <U> + <Y>).var() == <X> ** 2 * <U>.var()
len(<U>) > 0 => <U>.var(correction=0) == (<U> ** 2).mean() - <U>.mean() ** 2
len(<U>) > 0 => softmax(<U>, 0).sum() == 1
len(<U>) > 0 => <U>.max() <= logsumexp(<U>, 0) <= <U>.max() + log(len(<U>))
(<U> + <V>).norm() <= <U>.norm() + <V>.norm()
<U>[keep].sum() == (<U> * keep).sum()
(<U> @ z) @ v == <U> @ (z @ v)
<X> <= <Y> => (<U>.clamp(<X>, <Y>) >= <X>).all()
""".strip().split("\n")

_SLIPS = {
    "<=": ("<", "==", ">="), ">=": (">", "=="), "<": ("<=",), ">": (">=", "!="), "!=": (">=",),
    "==": ("<=", "<", "!="), "+": ("-",), "-": ("+",), "*": ("+",), "/": ("*",), "//": ("%",),
    "0": ("1", "(-1)"), "1": ("0", "2"), "2": ("1", "3"), "max": ("min",), "min": ("max",),
    "all": ("any",), "any": ("all",), "abs": ("", "relu"), "and": ("or",), "not": ("",),
    "n": ("d", "(n - 1)", "(n + 1)"), "i": ("(i + 1)", "0"), "sum": ("max",), "mean": ("sum",),
    "assume": ("0 and",),
}  # fmt: skip


def mutant(source, rng):
    """The claim at the end of `source`, with one slip in its body or a hypothesis fewer."""
    start = source.index(":\n", source.rindex("\ndef ")) + 2
    head, body = source[:start], source[start:]
    tokens = [m for m in re.finditer(r"\w+|[-+*/<>=!]+", body) if m[0] in _SLIPS]
    if not tokens:
        return source
    token = rng.choice(tokens)
    if token[0] == "assume":
        return head + body[: token.start()] + "pass" + body[body.index("\n", token.end()) :]
    return head + body[: token.start()] + rng.choice(_SLIPS[token[0]]) + body[token.end() :]


def _lawful(rng):
    writer = programs.Writer(rng, PLAIN, QUOTIENTS, TENSORS)
    fills = {name: writer.fill(form, rng.choice((0, 0, 0, 1, 1))) for name, form in HOLES.items()}
    law = re.sub(r"<([A-Z])>", lambda hole: fills[hole[1]], rng.choice(LAWS))
    hypotheses, _, conclusion = law.rpartition(" => ")
    return [f"assume({hypotheses})"] * bool(hypotheses) + [f"assert {conclusion}"]


def from_a_law(rng):
    source = programs.spec(_lawful(rng))
    return mutant(source, rng) if rng.random() < 0.5 else source


def from_luck(rng):
    """A random claim that holds on the first few inputs that meet its hypothesis."""
    writer = programs.Writer(rng, PLAIN, QUOTIENTS, TENSORS, BEYOND)
    while True:
        statements = [writer.fill(rng.choice(programs.STATEMENTS), 1), "assume({bool})"]
        statements.append(f"assert {writer.expression('bool', 2)}")
        source = programs.spec([writer.fill(s, 1) for s in statements[rng.randrange(3) :]])
        try:
            program = exact.Program(programs.read(source))
        except exact.Undecided:
            continue
        endings = {program.run(inputs).status for inputs in programs.inputs(program, rng, 6)}
        if endings - {"unmet"} == {"holds"}:
            return source


def with_a_hint(rng):
    """A claim that calls a lemma, of which it is a copy but for a slip or for the arguments."""
    statements = _lawful(rng)
    lemma = programs.spec(statements).removeprefix(programs.HEADER)
    lemma = lemma[lemma.index("@theorem") :].replace("def subject", "def lemma")
    names = re.findall(r"[(, ](\w+): ", lemma.split("\n")[1])
    others = {"a": "b // a", "k": "a", "x": "1 / y", "xs": "xs[a:]", "ids": "xs", "u1": "u2"}
    others |= {"f": "lambda j: 1 / j", "c": "k", "g": "lambda j: j"}
    args = ", ".join(others.get(name, name) if rng.random() < 0.3 else name for name in names)
    source = programs.spec([f"lemma({args})", *statements], lemma)
    if rng.random() < 0.3:
        return source.replace(lemma, mutant(f"\n{lemma}", rng))
    return mutant(source, rng) if rng.random() < 0.7 else source


# True theorems, most of them only by their types or hypotheses, and calls that strain those.
_LEMMAS = (
    ("t: Nat", "assert t >= 0", "{int}"),
    ("t: Fin[n]", "assert 0 <= t < n", "{int}"),
    ("n: int, t: Fin[n]", "assert n > 0", "{int}, {int}"),
    ("t: list[Fin[n]]", "assert all(0 <= i < n for i in t)", "{ints}"),
    ("t: Tensor[Real, n + 1]", "assert len(t) > 0", "{vector}"),
    ("s: Tensor[Real, n], t: Tensor[Real, n]", "assert len(s) == len(t)", "{vector}, {vector}"),
    ("t: Real", "assume(t > 1)\n    assert t * t > t", "{real}"),
    ("t: int", "if t > 0:\n        assume(t != 1)\n    assert t != 1", "{int}"),
    ("t: Callable[[int], Nat]", "assert t(0) >= 0", "lambda i: {int i}"),
    ("t: Callable[[int], Real]", "assert t(0) == t(0)", "lambda i: {real i} / {int i}"),
    ("t: Callable[[A], Nat], s: A", "assert t(s) >= 0", "lambda i: {int i}, {int}"),
    ("t: list[A], s: A", "assume(s in t)\n    assert t.count(s) > 0", "{nested}, {ints}"),
)


def calling_a_true_lemma(rng):
    params, body, args = rng.choice(_LEMMAS)
    call = programs.Writer(rng, PLAIN, QUOTIENTS, TENSORS).fill(args, rng.randrange(2))
    lemma = f"@theorem\ndef lemma({params}):\n    {body}\n"
    return programs.spec([f"lemma({call})", "assert n >= 0"], lemma)


@cache
def _theorems():
    """Each true claim of the corpus, after what its file defines."""
    found = []
    for path in sorted(CORPUS.glob("*.py")):
        texts = [ast.unparse(node) + "\n" for node in ast.parse(path.read_bytes()).body]
        shared = "".join(t for t in texts if not t.startswith(("@theorem", "@refuted")))
        claims = [re.sub(r"^@theorem.*", "@theorem", t) for t in texts if t.startswith("@theorem")]
        found += [shared + claim for claim in claims]
    return found


def from_the_corpus(rng):
    return mutant(rng.choice(_theorems()), rng)


def claim(rng):
    """The source of a claim that the reader accepts, and that claim."""
    make = rng.choices((from_a_law, from_luck, with_a_hint, from_the_corpus), (5, 2, 1, 2))[0]
    while True:
        source = make(rng)
        try:
            return source, programs.read(source)
        except exact.Undecided:
            continue
