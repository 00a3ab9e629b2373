"""Folders of compiled code, which may be read-only or hold files that were cut short."""

import atexit
import os
import pickletools
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def is_writable(folder: Path) -> bool:
    """Whether files can be made in `folder`, which is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def temporary_folder() -> Path:
    """A new folder, which ends with the process."""
    folder, owner = tempfile.mkdtemp(prefix="bayesrank-"), os.getpid()
    atexit.register(lambda: os.getpid() == owner and shutil.rmtree(folder, ignore_errors=True))
    return Path(folder)


def usable_cache(folder: Path) -> Path:
    """`folder`, or a copy if it is read-only. Damaged files go, so that numba makes them anew."""
    if not is_writable(folder):
        original, folder = folder, temporary_folder()
        with suppress(OSError):
            for path in original.glob("*/*.nb[ic]"):
                (folder / path.parent.name).mkdir(exist_ok=True)
                shutil.copyfile(path, folder / path.parent.name / path.name)
    for path in folder.glob("*/*.nb[ic]"):
        if not _is_whole(path):
            path.unlink(missing_ok=True)
    return folder


def _is_whole(path: Path) -> bool:
    """An index holds two pickles, and a file of code one."""
    try:
        with path.open("rb") as file:
            return all(list(pickletools.genops(file)) for _ in range(1 + (path.suffix == ".nbi")))
    except (OSError, ValueError):
        return False
