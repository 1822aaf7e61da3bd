"""Forged certificates. The forger knows the format and recomputes the checksum."""

import copy
import json
from functools import cache
from hashlib import sha256

from symcheck import kernel, prove
from symcheck.kernel import certificate as certificates
from symcheck.kernel import facts
from symcheck.terms import GOALS, lower
from tests.soundness import programs
from tests.soundness.term_checks import taken_on_trust
from tests.soundness.trials import usually

# A true claim, and the text whose replacement makes it false.
PAIRS = (
    (["assume(x > 1)", "assert x * x > x"], "x > 1", "x > 0"),
    (["assume(n > 0)", "assert (u1 - u1.mean()).sum() == 0"], "n > 0", "n >= 0"),
    (["assert u1.sum() ** 2 <= n * (u1**2).sum()"], "<= n *", "<= 2 *"),
    (["assume(distinct(ids))", "assert len(ids) <= n"], "<= n", "< n"),
    (["assume(forall(int, lambda i: f(i) > 0))", "assert f(a) + f(b) > 0"], "+", "-"),
    (["assume(x > 0)", "assert log(x) <= x - 1"], "<=", "<"),
)
JUNK = (
    *(None, True, 0, 1, -1, 2, 10**12, 0.5, "", "x", "sum", "every", "assume", "solve", [], {}),
    *({"Fraction": text} for text in ("1/2", "1/0", "")),
    *({"Sort": name} for name in ("BOOL", "NAT", "INT", "REAL", "")),
    {"Symbol": ["%over 0", {"Sort": "NAT"}, []]},
    {"Symbol": ["x0", {"Sort": "REAL"}, [{"Sort": "BOOL"}]]},
    {"Function": [[], {"node": 0}]},
)


def certificate_of(claim):
    proof = prove.prove(claim, 60)
    assert isinstance(proof, prove.Proof), proof
    return json.loads(json.dumps(proof.certificate()))


def sealed(certificate, claim):
    """With the statement of `claim`, and a checksum that fits."""
    content = {key: value for key, value in certificate.items() if key != "checksum"}
    content["statement"] = certificates._statement(lower(claim))
    return content | {"checksum": sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()}


def forged(claim, goals, hints=()):
    """A certificate that gives these facts for the claim's goals."""
    writer = certificates._Writer()
    content = {"format": certificates.FORMAT, "goals": writer.write(tuple(goals))}
    return sealed(content | {"nodes": writer.nodes, "hints": list(hints)}, claim)


def goals_of(claim):
    return [event.formula for event in lower(claim).events if event.kind in GOALS]


@cache
def _pair(position):
    statements, old, new = PAIRS[position]
    true = programs.read(programs.spec(statements))
    false = programs.read(programs.spec([line.replace(old, new) for line in statements]))
    return true, false, certificate_of(true)


def _places(container):
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        yield container, key
        if isinstance(value, dict | list):
            yield from _places(value)


def damaged(certificate, rng):
    certificate = copy.deepcopy(certificate)
    for _ in range(rng.choice((1, 1, 2, 4))):
        places = list(_places(certificate))
        (container, key), (other, position) = rng.choice(places), rng.choice(places)
        if rng.random() < 0.1:
            del container[key]
        elif key == "node":
            container[key] = rng.randint(-2, max(2, len(places) // 12))
        else:
            container[key] = copy.deepcopy(rng.choice((rng.choice(JUNK), other[position])))
    return certificate


@usually(200)
def damaged_certificates(rng):
    """Damage is harmless or is rejected; nothing else is raised, and no false claim passes."""
    true, false, certificate = _pair(rng.randrange(len(PAIRS)))
    certificate = damaged(certificate, rng)
    try:
        undecided = kernel.verify(true, sealed(certificate, true))
    except kernel.Rejected:
        undecided = []
    assert undecided == []
    assert not is_accepted(false, sealed(certificate, false)), certificate


def is_accepted(claim, certificate):
    try:
        kernel.verify(claim, certificate)
    except kernel.Rejected:
        return False
    return True


@usually(60)
def shortcuts(rng):
    """Each cheap way to seem to prove a false claim fails."""
    _, false, certificate = _pair(rng.randrange(len(PAIRS)))
    goals = goals_of(false)
    premises = [facts.assume(e.formula) for e in lower(false).events if e.kind not in GOALS]
    attempts = {
        "another claim's proof": sealed(certificate, false),
        "no facts": forged(false, []),
        "facts about something else": forged(false, [facts.truth()] * len(goals)),
        "assuming the goals": forged(false, map(facts.assume, goals)),
        "a solver that lies": forged(false, [taken_on_trust(goal, premises) for goal in goals]),
    }
    name = rng.choice(list(attempts))
    assert not is_accepted(false, attempts[name]), name


@usually(1)
def unproved_hints(_):
    """A hint that would settle a false claim is granted only with a proof of its own."""
    lemma = "@theorem\ndef lemma(x: Real):\n    assert x > 0\n"
    claim = programs.read(programs.spec(["lemma(x)", "assert x > 0"], lemma))
    [hint] = [event for event in lower(claim).events if event.kind == "hint"]
    proof = [facts.assume(hint.formula)]
    circular = forged(hint.theorem, map(facts.assume, goals_of(hint.theorem)))
    for hints in ([], [circular]):
        assert not is_accepted(claim, forged(claim, proof, hints))
