"""`symcheck scan` on installed packages, and its time on files of 5 and 50 losses.

    python -m benchmarks.scan                  # the files
    python -m benchmarks.scan lightly.loss ... # packages, as docs/scan.md installs them
    python -m benchmarks.scan lightly.loss=6   # a seeded sample of six of a package's losses

Each finding's lines are run again in a new process that has torch and no symcheck. A finding is a
false alarm if they do not show it. Whether its input is a realistic one is not judged.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from symcheck.scan.search import candidates, modules

HERE = Path(__file__).parent
# For torchvision's stand-in.
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join([os.environ.get("PYTHONPATH", "."), str(HERE / "libraries")])
}
REPLAY = """
import contextlib, io, json, sys, warnings
warnings.simplefilter("ignore")
for lines in json.load(sys.stdin):
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            exec("\\n".join(lines), {})
    except Exception as error:
        printed.write(f"raises {type(error).__name__}")
    print(json.dumps(printed.getvalue()))
"""


def scanned(targets, folder):
    """The JSON, with the processor time and the peak memory of all the processes together."""
    command = [sys.executable, "-m", "symcheck", "scan", *targets, "--json", "--no-cache"]
    seconds, peak = {}, 0
    with tempfile.TemporaryFile() as out:
        top = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=out)
        while top.poll() is None:
            held, now = 0, {}
            try:
                for process in [top, *top.children(recursive=True)]:
                    memory = process.memory_full_info()
                    held += getattr(memory, "pss", memory.uss)  # forks share most of theirs
                    # A worker's time holds that of the forks that it has waited for.
                    owner = process if process is top else _worker_of(process, top)
                    used = process.cpu_times()[: 2 if process is top else 4]
                    now[owner.pid] = now.get(owner.pid, 0) + sum(used)
            except psutil.Error:
                continue
            seconds |= {pid: max(used, seconds.get(pid, 0)) for pid, used in now.items()}
            peak = max(peak, held)
            time.sleep(0.25)
        out.seek(0)
        return json.load(out), sum(seconds.values()), peak / 2**20


def _worker_of(process, top):
    while process.ppid() != top.pid:
        process = psutil.Process(process.ppid())
    return process


def shown(findings):
    """Whether the lines of each finding show it."""
    scripts = json.dumps([finding["counterexample"]["inputs"] for finding in findings])
    command = [sys.executable, "-c", REPLAY]
    ran = subprocess.run(command, input=scripts, env=ENVIRONMENT, capture_output=True, text=True)
    for finding, line in zip(findings, ran.stdout.splitlines(), strict=True):
        printed = json.loads(line)
        if finding["check"] == "arguments":
            before = re.search(r" from (.*) to ", finding["counterexample"]["explanation"][0])[1]
            yield " ".join(printed.split()) != before and "raises" not in printed
        else:
            yield bool(re.search(r"\bnan\b|\binf\b|^raises", printed))


def standing(results):
    if not results[0]["signature"]:
        return "skipped"
    if any(result["verdict"] == "refuted" for result in results):
        return "faulty"
    is_proved = all(r["verdict"] == "proved" for r in results if r["check"] != "floating")
    return "proved" if is_proved else "unknown"


def sample(name, count):
    """Among those that are named as losses or metrics."""
    found = candidates.losses(modules.select(name, HERE))
    return random.Random(0).sample([each.target for each in found if each.is_sure], count)


def package(target):
    name, _, count = target.partition("=")
    with tempfile.TemporaryDirectory() as folder:
        document, seconds, megabytes = scanned(
            sample(name, int(count)) if count else [name], folder
        )
    if saved := os.environ.get("SCAN_RESULTS"):
        Path(saved, f"{target}.json").write_text(json.dumps(document))
    groups = {}
    for result in document["results"]:
        groups.setdefault(result["name"], []).append(result)
    counts = Counter(map(standing, groups.values()))
    findings = [result for result in document["results"] if result["verdict"] == "refuted"]
    alarms = [
        f"{each['name']} ({each['check']})"
        for each, is_shown in zip(findings, shown(findings), strict=True)
        if not is_shown
    ]
    settled = counts["faulty"] + counts["proved"]
    print(f"{target}: {len(groups)} losses, {dict(counts)}, {settled / len(groups):.0%} settled")
    print(f"  {len(findings)} findings, {len(alarms)} false alarms {alarms}")
    print(f"  {seconds:.0f} s of processor time, {document['seconds']:.0f} s, {megabytes:.0f} MB")


def files():
    """Copies of one file of five losses."""
    source = (HERE.parent / "tests/cases/scan/losses/dense.py").read_text()
    helpers = (HERE.parent / "tests/cases/scan/losses/utils.py").read_text()
    head, losses = source.replace("from .utils", "from utils").split("\n\n\n", 1)
    for copies in (1, 10):
        parts = [re.sub(r"(?m)^(def|class) (\w+)", rf"\1 \2_{k}", losses) for k in range(copies)]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "utils.py").write_text(helpers)
            Path(folder, "losses.py").write_text("\n\n\n".join([head, *parts]))
            document, seconds, _ = scanned(["losses.py"], folder)
        count = len(document["results"]) // 4
        print(f"{count} losses: {seconds:.1f} s of processor time, {document['seconds']:.1f} s")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        package(name)
    if not sys.argv[1:]:
        files()
