"""The share of each set of claims that is settled, and of its certificates that verify."""

import statistics
import sys

from .. import inputs
from ..bench import CORPUS, ROOT, cold, show, symcheck

SUBJECTS = sorted(path for path in (ROOT / "benchmarks" / "claims").iterdir() if path.is_dir())
UNSEEN = [ROOT / "benchmarks" / "unseen" / name for name in ("mix", "lemmas")]
SETS = {folder.name: folder for folder in (ROOT / "specs", CORPUS, *SUBJECTS, *UNSEEN)}
USUAL = ("specs", "corpus")  # the others take minutes
EXPECTED = {"theorem": "proved", "refuted": "refuted"}


def run(bench):
    solvers = ["z3", "cvc5"] if bench.has("cvc5", sys.executable) else ["z3"]
    if not bench.sets:
        false_theorems(bench)
    for folder in map(SETS.get, bench.sets or USUAL):
        proofs = f"proofs_{folder.name}"
        timing = bench.run(cold("prove", folder, "--json", "--certificates", proofs))
        results = timing.results
        show(folder.name, timing)
        for declared, verdict in EXPECTED.items():
            show(
                f"  {verdict}", summary([r for r in results if r["declared"] == declared], verdict)
            )
        needs = [need for result in results for need in result.get("needs", ())]
        show("  hypotheses shown to be needed", summary(needs, "refuted"))
        for solver in solvers:
            rechecked = bench.run(symcheck("verify", proofs, "--solver", solver, "--json")).results
            show(f"  certificates verified with {solver}", summary(rechecked, "proved"))
        for result in results:
            if result["verdict"] not in (EXPECTED[result["declared"]], "unknown"):
                show(f"  AGAINST ITS LABEL: {result['name']}", result["verdict"])


def false_theorems(bench):
    """The corpus's false claims, declared so and declared true. The latter get a repair tried."""
    for declared in EXPECTED:
        (bench.folder / declared).mkdir()
        for file in CORPUS.glob("*.py"):
            if text := inputs.false_claims(file, declared):
                bench.write(f"{declared}/{file.name}", text)
        timing = bench.run(cold("prove", declared, "--json"))
        show(f"false claims as @{declared}", f"{timing}; {summary(timing.results, 'refuted')}")


def summary(results, verdict):
    """The median is over all of them, settled or not."""
    count = sum(result["verdict"] == verdict for result in results)
    median = statistics.median([result["seconds"] for result in results] or [0])
    return f"{count} of {len(results)}, median {1000 * median:.0f} ms"
