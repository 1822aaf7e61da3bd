"""Twenty true claims, beside z3 and cvc5 used directly."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from .. import versus
from ..bench import PEERS, show
from ..peers.smt_corpus import CORPUS
from ..peers.smt_theory import THEORY

CLAIMS = {claim.name: claim for claim in THEORY + CORPUS}
SECONDS = 10  # of CPU, for one command
CONTROL_SECONDS = 1


def run(bench):
    for name, claim in CLAIMS.items():
        bench.write(f"{name}.smt2", claim.script())
        bench.write(f"{name}.false.smt2", claim.script(false=True))
    versus.count(bench, CLAIMS, "proved")
    for setting in bench.settings:
        if bench.has(setting.partition("+")[0]):
            proved = proved_by(bench, setting, CLAIMS, SECONDS)
            show(f"{setting}: proved", f"{len(proved)} of {len(CLAIMS)}")
            controls = [f"{name}.false" for name in proved]
            if wrong := proved_by(bench, setting, controls, CONTROL_SECONDS):
                sys.exit(f"these encodings are wrong, as a false variant is proved: {wrong}")
            versus.race(bench, setting, partial(command, bench, setting, SECONDS), proved)


def command(bench, setting, seconds, names):
    files = [f"{name}.smt2" for name in names]
    return [bench.python, PEERS / "run_solver.py", setting, str(seconds), *files]


def proved_by(bench, setting, names, seconds):
    """The limit counts CPU time, so the attempts can share the machine."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(bench.run, (command(bench, setting, seconds, [name]) for name in names))
        return [name for name, timing in zip(names, runs) if timing.out.strip() == "unsat"]
