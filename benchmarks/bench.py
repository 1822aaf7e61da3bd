"""Runs and times whole processes in a scratch folder, and prints the figures."""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT / "benchmarks" / "peers"
CORPUS = ROOT / "tests" / "corpus"
SYMCHECK = Path(sysconfig.get_path("scripts"), "symcheck")
RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
LONG = 5.0  # seconds: a command that takes longer is not repeated


@dataclass
class Timing:
    seconds: float
    cpu: float
    megabytes: float  # the peak of its largest process
    status: int
    out: str

    @property
    def results(self):
        """Of a symcheck command with `--json`."""
        return json.loads(self.out)["results"]

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu:.2f} s CPU)"


@dataclass
class Bench:
    folder: Path
    repeats: int
    lean: str
    python: str  # the one that has the peers
    settings: tuple[str, ...]  # of the solvers
    sets: tuple[str, ...]  # of claims; none stands for all
    released: tuple[Path, Path] | None = None  # its program and its checkout

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def start(self, command, **streams):
        environment = os.environ | {"SYMCHECK_CACHE_DIR": str(self.folder / "cache")}
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **streams)

    def run(self, command):
        began = time.perf_counter()
        with self.start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            out = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        return Timing(seconds, cpu, usage.ru_maxrss / RSS_PER_MEGABYTE, process.returncode, out)

    def in_turn(self, *commands):
        """The median run of each command. They alternate, and each must succeed."""
        rounds = [[self.passing(command) for command in commands]]
        if max(timing.seconds for timing in rounds[0]) < LONG:
            rounds += [list(map(self.passing, commands)) for _ in range(self.repeats - 1)]
        return [_median(timings) for timings in zip(*rounds)]

    def median(self, command):
        return self.in_turn(command)[0]

    @contextmanager
    def listening(self, command):
        """The lines that a command prints, as they come. It is ended afterwards."""
        with self.start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                yield process.stdout
            finally:
                process.terminate()  # a job in the background would ignore SIGINT
                process.stdout.read()

    def has(self, package, python=None):
        """Whether it is installed; if not, says that it is skipped."""
        found = self.run([python or self.python, "-c", f"import {package}"]).status == 0
        if not found:
            show(package, "skipped: not installed")
        return found

    def passing(self, command):
        timing = self.run(command)
        if timing.status != 0:
            words = " ".join(map(str, command))
            sys.exit(f"{words} ended with status {timing.status}:\n{timing.out[-2000:]}")
        return timing


def symcheck(*arguments):
    return [SYMCHECK, *arguments]


def cold(*arguments):
    return symcheck(*arguments, "--no-cache")


def show(label, figure):
    print(f"  {label:52} {figure}", flush=True)


def judge(label, figure, target, is_met):
    show(label, f"{figure}; target {target}: {'met' if is_met else 'MISSED'}")


def compare(label, ours, theirs, most):
    """Two times in seconds, against a target for their ratio."""
    figure = f"{ours:.2f} s against {theirs:.2f} s, or {ours / theirs:.2f}"
    judge(label, figure, f"at most {most}", ours <= most * theirs)


def _median(timings):
    middle = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == middle)
