"""Every way of using symcheck, on a small input and a large one."""

import json
import shutil
import statistics
import sys
import time

from .. import inputs
from ..bench import CORPUS, ROOT, cold, compare, judge, show, symcheck

COUNTS = (5, 200)
SHAPES = ((4, 2), (256, 64))
WATCH_SECONDS = 0.2
API = "import sys; from symcheck import api; sys.exit(api.prove(sys.argv[1], cache=False).status)"


def run(bench):
    for count in COUNTS:
        spec = bench.write(f"claims_{count}.py", inputs.many_claims(count, "@theorem(needs=['h'])"))
        proofs = f"proofs_{count}"
        commands = {
            "prove": cold("prove", spec),
            "prove, cached": symcheck("prove", spec),
            "counterexample": cold("counterexample", spec),
            "audit": cold("audit", spec),
            "prove --certificates": cold("prove", spec, "--certificates", proofs),
            "verify": symcheck("verify", proofs),
            "prove --html": cold("prove", spec, "--html", "report.html"),
            "Python API": [sys.executable, "-c", API, spec],
        }
        bench.run(commands["prove, cached"])
        for label, command in commands.items():
            show(f"{label}, {count} claims", bench.median(command))
        show(f"pytest plugin, {count} claims", f"{by_pytest(bench, spec, bench.repeats):.2f} s")
        seconds = save_to_verdict(bench, count)
        label, target = f"--watch, save to verdict, {count} claims", f"under {WATCH_SECONDS} s"
        judge(label, f"{seconds:.3f} s", target, seconds < WATCH_SECONDS)
    on_the_corpus(bench)
    evaluating(bench)
    if bench.has("torch", sys.executable):
        one = f"{ROOT / 'examples' / 'mae.py'}::visible_patches_get_no_gradient"
        show("traced, one claim", bench.median(cold("prove", one)))
        show("traced, all of examples/", bench.median(cold("prove", ROOT / "examples")))


def on_the_corpus(bench):
    specs = shutil.copytree(CORPUS, bench.folder / "corpus")
    one, usual = (bench.passing(cold("prove", specs, *jobs)) for jobs in (["--jobs", "1"], []))
    show("the corpus, with one worker", one)
    show("the corpus, with one for each core", usual)
    compare("the corpus by pytest, beside prove", by_pytest(bench, specs, 1), usual.seconds, 1.3)


def evaluating(bench):
    spec = bench.write("losses.py", inputs.LOSSES)
    for loss in ("variance_loss", "covariance_loss"):
        for rows, columns in SHAPES:
            command = symcheck("eval", f"{loss}({inputs.matrix(rows, columns)})", "--file", spec)
            show(f"eval {loss}, {rows} x {columns}", bench.median(command))


def by_pytest(bench, spec, repeats):
    """The plugin always uses the cache, so that is emptied before each run."""
    seconds = []
    for _ in range(repeats):
        shutil.rmtree(bench.folder / "cache", ignore_errors=True)
        seconds.append(bench.passing([sys.executable, "-m", "pytest", "-q", spec]).seconds)
    return statistics.median(seconds)


def save_to_verdict(bench, count):
    """Each save ends the file with a claim that has not been seen before."""
    text = inputs.many_claims(count)
    spec, seconds = bench.write(f"watched_{count}.py", text), []
    with bench.listening(symcheck("prove", spec, "--watch", "--json")) as lines:
        next(lines)
        for number in range(count, count + bench.repeats):
            time.sleep(0.3)
            began = time.perf_counter()
            bench.write(spec, text + inputs.claim(number))
            line = next(lines)
            seconds.append(time.perf_counter() - began)
            last = json.loads(line)["results"][-1]
            assert (last["name"], last["verdict"]) == (f"claim_{number}", "proved")
    return statistics.median(seconds)
