"""The 54 source theorems as a user's own file, beside Lean checking their written proofs."""

import re
import shutil
import subprocess
import sys

from .. import inputs
from ..bench import PEERS, cold, compare, judge, show, symcheck

HEAVY = re.compile(r"\| +(symcheck.solver|sympy|torch)$", re.MULTILINE)


def run(bench):
    spec = bench.write("theory.py", inputs.theory())
    proved = [r["verdict"] for r in bench.run(symcheck("prove", spec, "--json")).results]
    show("theorems proved", f"{proved.count('proved')} of {len(proved)}")
    commands = {"cold": cold("prove", spec), "cached": symcheck("prove", spec)}
    commands["start-up and reading alone"] = cold("list", spec)
    if lean := shutil.which(bench.lean):
        commands["Lean"] = [lean, PEERS / "theory.lean"]
    else:
        show("Lean", f"skipped: {bench.lean} was not found")
    timings = dict(zip(commands, bench.in_turn(*commands.values())))
    for label, timing in timings.items():
        show(label, timing)
    if lean:
        compare("cold, beside Lean", timings["cold"].seconds, timings["Lean"].seconds, 0.4)
        compare("cached, beside Lean", timings["cached"].seconds, timings["Lean"].seconds, 0.1)
    for arguments in (["--help"], ["list", spec, "--no-cache"], ["prove", spec]):
        heavy = heavy_imports(bench, arguments)
        judge(f"z3, SymPy or torch in: {' '.join(arguments)}", heavy or "none", "none", not heavy)


def heavy_imports(bench, arguments):
    command = [sys.executable, "-X", "importtime", *symcheck(*arguments)]
    with bench.start(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        return ", ".join(sorted(set(HEAVY.findall(process.stderr.read()))))
