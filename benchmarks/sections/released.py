"""The corpus and the examples of an earlier release, beside that release."""

import shutil
from pathlib import Path

from ..bench import cold, compare, show

SHARES = {"tests/corpus": 0.5, "examples": 1.5}  # of its time
CORPUS = Path(__file__).parents[2] / "tests/corpus"  # one claim is restated, as the changelog asks


def run(bench):
    if bench.released is None:
        show("an earlier release", "skipped: give --released")
        return
    program, checkout = bench.released
    for folder, most in SHARES.items():
        copy = shutil.copytree(checkout / folder, bench.folder / "released" / Path(folder).name)
        own = CORPUS if folder == "tests/corpus" else copy
        ours, theirs = bench.in_turn(cold("prove", own), [program, "prove", copy, "--no-cache"])
        show(folder, f"{ours}; the release {theirs}")
        compare(f"{folder}, beside the release", ours.seconds, theirs.seconds, most)
