"""The command that runs the benchmarks."""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

import click

import symcheck

from .bench import Bench
from .peers.run_solver import BEST, SETTINGS
from .sections import claims, floor, interfaces, large, lean, refuters, released, scaling, solvers

SECTIONS = {
    "floor": floor,
    "lean": lean,
    "solvers": solvers,
    "refuters": refuters,
    "interfaces": interfaces,
    "scaling": scaling,
    "large": large,
    "claims": claims,
    "released": released,
}
EPILOG = """\b
Longer measurements have commands of their own:
  python -m benchmarks.mutants          refuting small changes to true claims
  python -m benchmarks.soundness        random checks of the kernel and the reader
  symcheck prove benchmarks/libraries   other packages' losses; see docs/pytorch.md
"""


@click.command(epilog=EPILOG)
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--repeats", default=3, type=click.IntRange(1), help="Runs for each median.")
@click.option("--lean", default="lean", metavar="PROGRAM", help="Lean 4, if it is not on PATH.")
@click.option(
    "--python",
    default=sys.executable,
    metavar="PROGRAM",
    help="The Python that has cvc5, z3, Hypothesis and CrossHair, if not this one.",
)
@click.option(
    "--setting",
    "settings",
    multiple=True,
    default=[BEST],
    show_default=True,
    type=click.Choice(list(SETTINGS)),
    help="A solver to use directly, with its options. May be repeated.",
)
@click.option(
    "--set",
    "sets",
    multiple=True,
    type=click.Choice(list(claims.SETS)),
    help="A set for the section `claims`, in place of the usual ones. May be repeated.",
)
@click.option(
    "--released",
    nargs=2,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    metavar="PROGRAM CHECKOUT",
    help="The `symcheck` of an earlier release, and its sources.",
)
def main(names, lean, python, **options):
    """Time symcheck and its peers, in the named sections or in all. A missing peer is skipped."""
    compileall.compile_dir(Path(symcheck.__file__).parent, quiet=1)  # as an install does
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), lean=located(lean), python=located(python), **options)
        for name in names or SECTIONS:
            print(f"\n{name}: {SECTIONS[name].__doc__}", flush=True)
            SECTIONS[name].run(bench)


def located(program):
    """Commands run in a scratch folder, where a relative path would lead nowhere."""
    return os.path.abspath(program) if os.sep in program else program


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
