"""The folders in which the traced code of a spec is looked for first."""

import os
from functools import cache
from pathlib import Path

PATHS = "symcheck.pth"  # beside a spec: further folders in which its traced code is looked for


@cache
def folders_near(folder: str) -> tuple[str, ...]:
    file = Path(folder, PATHS)
    lines = os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
    listed = (line for line in lines if line.strip() and not line.startswith("#"))
    return folder, *(os.path.normpath(os.path.join(folder, line)) for line in listed)
