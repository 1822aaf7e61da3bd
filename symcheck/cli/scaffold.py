"""`symcheck init`: the files of a new project."""

from __future__ import annotations

import importlib.metadata
import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from symcheck.runner import Session, WrongCall, relative, write_whole
from symcheck.runner.projects.discovery import Content, content_of
from symcheck.runner.projects.project import settings_in

TEMPLATES = Path(__file__).with_name("templates")
WORKFLOW = ".github/workflows/symcheck.yml"
NAMED = 3  # losses, in the offer to scan
VENDORED = "./vendor/symcheck"


def scaffold(session: Session, source: str | None) -> Iterator[str]:
    """Writes each file that is missing, and says what it did."""
    folder = session.folder
    source = source or _origin(folder)
    if not source.isprintable() or "${{" in source or source.startswith("-"):
        raise WrongCall(f"{source!r} is not a path or a git URL that a workflow can hold.")
    settings = settings_in(folder)
    specs = session.project.specs[0] if settings else folder / "specs"
    stated = (file for file in specs.glob("**/*.py") if content_of(file) is Content.CLAIMS)
    first = specs if specs.suffix == ".py" else next(stated, specs / "first.py")
    files = {
        first: _template("first.py.txt"),
        settings[0] if settings else folder / "setup.cfg": _template("setup.cfg.txt"),
        folder / WORKFLOW: _template("workflow.yml.txt").replace("SOURCE", shlex.quote(source)),
    }
    new = [path for path in files if not os.path.lexists(path)]
    for path, content in files.items():
        if path in new:
            write_whole(path, content)
        yield f"{'wrote' if path in new else 'kept '} {relative(path, folder)}"
    if folder / WORKFLOW in new and ("://" not in source or "file://" in source):
        yield f"\nThe workflow installs symcheck from {source}"
        yield "If GitHub's machines will not have that path, put a git URL there (git+https://...)."
    if specs.suffix != ".py" and first in new:
        yield from _offer(folder, specs)
    yield "\nNext: symcheck prove all"


def _offer(folder: Path, specs: Path) -> Iterator[str]:
    """The files are only read, so `init` runs none of the repository's code."""
    from symcheck.scan.search import candidates, modules

    names = [each.name for each in candidates.losses(modules.select(".", folder)) if each.is_sure]
    if names:
        listed = ", ".join(names[:NAMED]) + f" and {len(names) - NAMED} more" * (len(names) > NAMED)
        yield f"\nThis repository has losses or metrics: {listed}."
        yield "To check them, and save the claims as specs:"
        yield f"  symcheck scan --write {shlex.quote(relative(specs, folder))}"


def _template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _origin(folder: Path) -> str:
    """What pip installed this copy from, as its record of a direct install has it (PEP 610)."""
    record = importlib.metadata.distribution("symcheck").read_text("direct_url.json")
    if record is None:
        return VENDORED
    origin = json.loads(record)
    url: str = origin["url"]
    if "vcs_info" in origin:
        return f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    if not url.startswith("file:"):
        return url
    path = Path(url2pathname(urlsplit(url).path))
    return f"./{relative(path, folder)}" if path.is_relative_to(folder) else path.as_posix()
