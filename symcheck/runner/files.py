"""Reading, writing and naming files."""

import hashlib
import os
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
    """Writes `path` so that nobody sees half of it, whenever the process is interrupted."""
    data = content.encode(errors="backslashreplace")
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def relative(path: str | Path, start: str | Path) -> str:
    """The way from `start` to `path`, with forward slashes on every system."""
    if Path(path).anchor != Path(start).anchor:
        return Path(path).as_posix()
    return Path(os.path.relpath(path, start)).as_posix()
