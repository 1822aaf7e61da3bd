"""What a cold run of one claim pays before any of symcheck's own work."""

import sys

from ..bench import show

LIBRARIES = (
    "import ast, click, ctypes, dataclasses, fractions, hashlib, json, pathlib, random, typing, "
    "multiprocessing.connection"
)
STEPS = {
    "the interpreter": "",
    "and click, and the standard library": LIBRARIES,
    "and symcheck's command line and reader": "import symcheck.cli.commands, symcheck.cli.actions, "
    "symcheck.runner.workers.pool, symcheck.runner.catalog.reading",
}


def run(bench):
    commands = [
        [sys.executable, "-c", f"{code}\nimport os; os._exit(0)"] for code in STEPS.values()
    ]
    for label, timing in zip(STEPS, bench.in_turn(*commands)):
        show(label, f"{1000 * timing.seconds:.0f} ms")
