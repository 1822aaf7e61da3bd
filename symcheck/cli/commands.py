"""The commands and their options. `actions` carries them out, and `--help` does not import it."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import click

from symcheck.language.dtypes import DTYPES

from .statuses import INTERRUPTED

Function = TypeVar("Function", bound=Callable[..., None])
TARGETS = "all|NAME|FILE|DIR ..."


class File(click.Path):
    """A file to write. `Path` alone would drop the slash from `out/`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and os.path.basename(value) in ("", ".", ".."):
            self.fail(f"{value!r} names a folder; give a file.", param, ctx)
        return super().convert(value, param, ctx)


class Command(click.Command):
    """After a wrong option, `--json` still gives an object, and no passing report is left."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            from .leaving import abandon

            lenient = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
            super().parse_args(lenient, given)
            abandon(error.format_message(), lenient.params, error.exit_code)
            raise


class RunningCommand(Command):
    """What follows `--` is a program to run."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.params["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


class Commands(click.Group):
    command_class = Command


FILE = File(dir_okay=False, readable=False, path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
timeout = click.option(
    "--timeout",
    metavar="SECONDS",
    help="Processor time for one theorem.  [default: 10; traced: 30]",
)
jobs = click.option(
    "--jobs",
    "-j",
    metavar="N",
    envvar="SYMCHECK_JOBS",
    help="Workers.  [default: the cores, at most 8]",
)
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
junit = click.option("--junit", type=FILE, help="Write a JUnit XML report.")
html = click.option("--html", type=FILE, help="Write a page that needs no network.")


def checking(command: Function) -> Function:
    return as_json(timeout(jobs(no_cache(command))))


def perform(action: str, options: dict[str, Any], home: str = ".actions") -> None:
    try:
        from . import actions

        raise SystemExit(
            actions.perform(getattr(import_module(home, __package__), action), **options)
        )
    except KeyboardInterrupt:
        from .leaving import abandon

        click.echo("\nInterrupted.", err=True)
        raise SystemExit(abandon("interrupted", options, INTERRUPTED)) from None


@click.group(cls=Commands)
@click.version_option(package_name="symcheck", message="symcheck %(version)s")
def main() -> None:
    """Prove claims about ML objectives for every tensor size, or get an exact counterexample.

    \b
    Exit status:
      0  every claim came out as declared
      1  some did not; unknown and vacuous count here
      2  a wrong call, a spec that cannot be read, or no theorem selected
    """


@main.command(short_help="Prove each @theorem and refute each @refuted.")
@click.argument("targets", nargs=-1, required=True, metavar=TARGETS)
@checking
@junit
@html
@click.option(
    "--certificates",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a certificate for each proved theorem, for `verify`.",
)
@click.option("--watch", is_flag=True, help="Check again what changes, at each save.")
def prove(**options: Any) -> None:
    """Prove each @theorem for all sizes, confirm its `needs`, and refute each @refuted.

    `all` is every claim in the project's specs, or outside a project the built-in ones. NAME may
    be written FILE::NAME.
    """
    perform("prove", options)


@main.command(cls=RunningCommand, short_help="Find faults in losses and metrics, with no spec.")
@click.argument("targets", nargs=-1, metavar="[TARGET ...] [-- COMMAND]")
@click.option(
    "--dtype",
    "dtypes",
    multiple=True,
    type=click.Choice(list(DTYPES)),
    help="Check for NaN and infinities in this type, as well as in float32.",
)
@click.option(
    "--write",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save the declarations and claims as specs. No file is replaced.",
)
@checking
@junit
@html
def scan(**options: Any) -> None:
    """Find the losses and metrics in each TARGET, and check that each has a value and gradients,
    is finite in float32, and leaves its arguments alone. This imports and runs them.

    A TARGET is a file, a folder, MODULE or MODULE:NAME; by default, this folder. With `-- COMMAND`,
    as in `-- pytest tests`, signatures come from the calls that the command makes.

    The exit status is 1 on a finding, and 2 if nothing could be checked.
    """
    perform("scan", options, ".scanning")


@main.command(short_help="Prove that a refactor changed no value or gradient.")
@click.argument("targets", nargs=-1, metavar="OLD NEW | --since REVISION [TARGET ...]")
@click.option("--since", metavar="REVISION", help="Compare the working tree with this commit.")
@checking
@junit
@html
def diff(**options: Any) -> None:
    """Prove that two versions of some code have the same values, gradients and failures, or show
    an input on which they differ. This imports and runs both.

    OLD, NEW and each TARGET are files, folders, MODULE or MODULE:NAME.

    The exit status is 1 on a difference or an unknown, and 2 if nothing could be compared.
    """
    perform("diff", options, ".scanning")


@main.command(short_help="Show the smallest input on which a claim fails.")
@click.argument("target", required=False, metavar="[NAME]")
@click.argument("more", nargs=-1, metavar="")
@click.option(
    "--drop", multiple=True, metavar="HYPOTHESIS", help="Leave it out. Several go together."
)
@click.option(
    "--where", multiple=True, metavar="CONDITION", help="Look only where it holds, as in 'n >= 3'."
)
@click.option("--pytest", "test_file", type=FILE, help="Write a regression test.")
@click.option("--force", is_flag=True, help="Let --pytest overwrite its file.")
@checking
def counterexample(more: tuple[str, ...], drop: tuple[str, ...], **options: Any) -> None:
    """Show the smallest input on which a claim fails.

    Without --drop, each hypothesis that a `needs` names is dropped in turn: those of NAME, of a
    file or folder, or of the whole project. A NAME that is false, or has no `needs`, is taken as
    it stands.
    """
    if more and not drop:
        raise click.UsageError("Give one NAME.")
    perform("counterexample", {"drop": drop + more, **options})


@main.command(short_help="Say whether each hypothesis is needed.")
@click.argument("targets", nargs=-1, required=True, metavar=TARGETS)
@checking
def audit(**options: Any) -> None:
    """Drop each hypothesis of each theorem in turn: it is needed, redundant or unknown."""
    perform("audit", options)


@main.command(short_help="Recheck certificates with the kernel alone.")
@click.argument("folder", type=click.Path(exists=True, file_okay=False), metavar="DIR")
@click.option("--solver", type=click.Choice(["z3", "cvc5"]), default="z3", show_default=True)
@click.option("--update", is_flag=True, help="Write again those that an older symcheck wrote.")
@as_json
@timeout
@jobs
def verify(**options: Any) -> None:
    """Recheck what `prove --certificates DIR` wrote, against the specs as they are now."""
    perform("verify", {"no_cache": True, **options})


@main.command(
    "eval",
    short_help="Print the exact value of an expression.",
    context_settings={"ignore_unknown_options": True},  # an expression may start with a minus
)
@click.argument("expression")
@click.option("--file", metavar="FILE", help="Take the definitions from this spec alone.")
@click.option("--timeout", metavar="SECONDS", help="The time limit.  [default: 10]")
def evaluate(**options: Any) -> None:
    """Print the exact value of an expression over the project's definitions.

    Outside a project it sees the built-in ones.
    """
    perform("evaluate", options)


@main.command(short_help="Print a claim with its proof or counterexample.")
@click.argument("target", metavar="NAME")
@timeout
@no_cache
def show(**options: Any) -> None:
    """Print a claim, its definitions, and its proof or counterexample."""
    perform("show", options)


@main.command("list")
@click.argument("targets", nargs=-1, metavar="[NAME|FILE|DIR ...]")
@as_json
@no_cache
def list_claims(**options: Any) -> None:
    """List the claims, without checking them."""
    perform("list_claims", options)


@main.command(short_help="Make this folder a project.")
@click.option(
    "--from",
    "source",
    metavar="PATH|URL",
    help="What the workflow installs symcheck from.  [default: where this copy came from]",
)
def init(**options: Any) -> None:
    """Add a first spec, settings and a GitHub workflow. No existing file is changed."""
    perform("init", options)
