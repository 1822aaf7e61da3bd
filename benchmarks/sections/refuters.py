"""Sixteen false claims, beside Hypothesis and CrossHair."""

from functools import partial

from .. import versus
from ..bench import PEERS, show
from ..peers.false_claims import CLAIMS


def run(bench):
    versus.count(bench, CLAIMS, "refuted")
    for peer in ("hypothesis", "crosshair"):
        if bench.has(peer):
            refuted = bench.median(command(bench, peer, CLAIMS)).out.split()
            show(f"{peer}: refuted", f"{len(refuted)} of {len(CLAIMS)}")
            versus.race(bench, peer, partial(command, bench, peer), refuted)


def command(bench, peer, names):
    return [bench.python, PEERS / f"run_{peer}.py", *names]
