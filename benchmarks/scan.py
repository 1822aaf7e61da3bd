"""`symcheck scan` on installed packages and on labelled sets, and its time on 5 and 50 losses.

    python -m benchmarks.scan                          # the files of 5 and 50
    python -m benchmarks.scan lightly.loss ...         # packages, as docs/scan.md installs them
    python -m benchmarks.scan benchmarks/unseen/scan   # a folder with losses/ and labels.json

Each finding in a package is run again in a new process that has torch and no symcheck, and is
unconfirmed if its lines do not show it there. Whether its input is a fair one takes a reader.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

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
            time.sleep(0.5)
        out.seek(0)
        text = out.read()
    if saved := os.environ.get("SCAN_RESULTS"):  # a file for the JSON
        Path(saved).write_bytes(text)
    return json.loads(text), sum(seconds.values()), peak / 2**20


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


def by_name(document):
    groups = {}
    for result in document["results"]:
        groups.setdefault(result["name"], []).append(result)
    return groups


def labelled(folder):
    document, seconds, _ = scanned(["losses"], folder)
    labels, groups = json.loads(Path(folder, "labels.json").read_text()), by_name(document)
    found = {(r["name"], r["check"]) for r in document["results"] if r["verdict"] == "refuted"}
    faults = {(name, check) for name, checks in labels.items() for check in checks}
    clean = [name for name in labels if not labels[name]]
    unproved = [name for name in clean if name not in groups or standing(groups[name]) != "proved"]
    print(f"{folder}: {len(faults & found)} of {len(faults)} faults, missed {faults - found or ''}")
    print(f"  {len(found - faults)} false alarms {found - faults or ''}")
    print(f"  {len(clean) - len(unproved)} of {len(clean)} clean ones proved, not {unproved}")
    print(f"  {seconds:.0f} s of processor time")


def package(target):
    with tempfile.TemporaryDirectory() as folder:
        document, seconds, megabytes = scanned([target], folder)
    groups = by_name(document)
    counts = Counter(map(standing, groups.values()))
    findings = [result for result in document["results"] if result["verdict"] == "refuted"]
    alarms = [
        f"{each['name']} ({each['check']})"
        for each, is_shown in zip(findings, shown(findings), strict=True)
        if not is_shown
    ]
    settled = counts["faulty"] + counts["proved"]
    print(f"{target}: {len(groups)} losses, {dict(counts)}, {settled / len(groups):.0%} settled")
    print(f"  {len(findings)} findings, {len(alarms)} unconfirmed {alarms}")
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
        labelled(name) if Path(name, "labels.json").is_file() else package(name)
    if not sys.argv[1:]:
        files()
