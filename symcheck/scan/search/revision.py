"""The files of an earlier commit, read without touching the working tree or the index."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from symcheck.runner import WrongCall

from .modules import Module

LARGEST_COPIED = 2**22  # bytes; a larger file is data, which the old code is not given
LINK = b"120000"


@dataclass(frozen=True)
class Revision:
    top: Path  # of the working tree
    copy: Path  # the same folder, as it was

    @staticmethod
    def read(name: str, folder: Path, scratch: Path) -> Revision:
        top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))
        try:
            commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{tree}}")
        except WrongCall:
            raise WrongCall(
                f"git knows no revision {name!r}. In a shallow clone, fetch it first."
            ) from None
        revision = Revision(top.resolve(), scratch / top.resolve().name)
        revision._extract(commit.decode().strip())
        revision._share_ignored()
        return revision

    def earlier(self, module: Module) -> Module | None:
        """The same module in the copy, if it was there."""
        if not module.file.resolve().is_relative_to(self.top):
            raise WrongCall(f"{module.file} is not in the repository {self.top}.")
        roots = tuple(map(self._moved, module.roots))
        file = self._moved(module.file)
        return Module(module.name, file, roots) if file.is_file() else None

    def _moved(self, path: Path) -> Path:
        path = path.resolve()
        if path == self.top.parent:  # the repository is itself the package
            return self.copy.parent
        return self.copy / path.relative_to(self.top) if path.is_relative_to(self.top) else path

    def _extract(self, tree: str) -> None:
        """By `cat-file`, since a checkout or an archive would run filters and drop files."""
        blobs = list(self._blobs(tree))
        wanted = b"".join(name + b"\n" for _, name, _ in blobs)
        contents, start = _git(self.top, "cat-file", "--batch", given=wanted), 0
        links = []
        for mode, _, path in blobs:
            end = contents.index(b"\n", start)
            size = int(contents[start:end].split()[2])
            content, start = contents[end + 1 : end + 1 + size], end + size + 2
            path.parent.mkdir(parents=True, exist_ok=True)
            if mode == LINK:
                links.append((path, os.fsdecode(content)))
            else:
                path.write_bytes(content)
        for path, target in links:  # last, so that nothing is written through one
            with contextlib.suppress(OSError):
                path.symlink_to(target)

    def _blobs(self, tree: str) -> Iterator[tuple[bytes, bytes, Path]]:
        for line in filter(None, _git(self.top, "ls-tree", "-r", "-z", "-l", tree).split(b"\0")):
            about, _, name = line.partition(b"\t")
            mode, kind, blob, size = about.split()
            path = PurePosixPath(os.fsdecode(name))
            if kind == b"blob" and int(size) <= LARGEST_COPIED and ".." not in path.parts:
                yield mode, blob, self.copy / path

    def _share_ignored(self) -> None:
        """A package may need files that git ignores, such as `_version.py` or an extension."""
        listed = _git(self.top, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        for name in map(os.fsdecode, filter(None, listed.split(b"\0"))):
            link = self.copy / name
            if (link.parent / "__init__.py").is_file() and link.name != "__pycache__":
                with contextlib.suppress(OSError):
                    link.symlink_to(self.top / name)


def _git(folder: Path, *args: str, given: bytes = b"") -> bytes:
    try:
        ran = subprocess.run(["git", *args], cwd=folder, input=given, capture_output=True)
    except OSError as error:
        raise WrongCall(f"--since needs git: {error.strerror}.") from None
    if ran.returncode:
        raise WrongCall(f"--since needs git, which says: {os.fsdecode(ran.stderr).strip()}")
    return ran.stdout
