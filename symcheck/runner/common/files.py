"""Reading, writing and naming files."""

import contextlib
import errno
import hashlib
import os
import sys
from pathlib import Path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: str) -> str | None:
    """None where there is nothing, so that a file's arrival counts as a change."""
    try:
        return digest(Path(path).read_bytes())
    except OSError:
        return "unreadable" if os.path.lexists(path) else None


def unchanged(digests: dict[str, str | None]) -> bool:
    return all(file_digest(path) == known for path, known in digests.items())


def write_whole(path: Path, content: str) -> None:
    """Writes `path` so that nobody sees half of it, and so that it keeps its mode and its owner."""
    data = content.encode(errors="backslashreplace")
    if is_stream(path):
        _append(path, data)
        return
    path = path.resolve()
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not _is_replaceable(path):
        path.write_bytes(data)
        return
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.touch()
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """A file that was made read-only stays as it is, even for `root`."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open file such as /dev/stdout, which may be a log."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _descriptor(path: Path) -> int | None:
    """The one by which this process has `path` open for its output."""
    is_numbered = path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve()
    for number in [int(path.name)] if is_numbered else [1, 2]:
        with contextlib.suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(number)):
                return number
    return None


def _append(path: Path, data: bytes) -> None:
    number = _descriptor(path)
    with path.open("ab") if number is None else open(number, "wb", closefd=False) as stream:
        stream.write(data)


def _is_replaceable(path: Path) -> bool:
    """Whether a new file in its place would have its owner, its group and all its names."""
    status = path.stat()
    is_own = sys.platform == "win32" or (status.st_uid, status.st_gid) == (os.getuid(), os.getgid())
    return is_own and status.st_nlink == 1 and os.access(path.parent, os.W_OK)


def relative(path: str | Path, start: str | Path) -> str:
    """The way from `start` to `path`, with forward slashes on every system."""
    if Path(path).anchor != Path(start).anchor:
        return Path(path).as_posix()
    return Path(os.path.relpath(path, start)).as_posix()
