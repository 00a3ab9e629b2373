"""Folders of compiled code, which may be read-only or hold files that were cut short."""

import atexit
import os
import pickletools
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path


def is_writable(folder: Path) -> bool:
    """Whether files can be made in `folder`, which is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def writable(folder: Path, pattern: str = "**/*.nb[ic]") -> Path:
    """`folder`, or if it is read-only a copy of the matching files, which ends with the process."""
    if is_writable(folder):
        return folder
    copy, owner = Path(tempfile.mkdtemp(prefix="bayesrank-")), os.getpid()
    atexit.register(lambda: os.getpid() == owner and shutil.rmtree(copy, ignore_errors=True))
    for path in folder.glob(pattern) if os.access(folder, os.R_OK | os.X_OK) else []:
        (target := copy / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            shutil.copyfile(path, target)
    return copy


def drop_damaged(folder: Path) -> bool:
    """Delete numba's files that are not whole, so that it makes them anew. Were there any?"""
    damaged = [path for path in folder.rglob("*.nb[ic]") if not _is_whole(path)]
    for path in damaged:
        path.unlink(missing_ok=True)
    return bool(damaged)


def _is_whole(path: Path) -> bool:
    """An index holds two pickles, and a file of code one."""
    try:
        with path.open("rb") as file:
            return all(list(pickletools.genops(file)) for _ in range(1 + (path.suffix == ".nbi")))
    except (OSError, ValueError):
        return False
