"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesrank._core.errors import InputError


def check_writable(path: str | os.PathLike[str], *, keep: Iterable[str] = ()) -> Path:
    """Refuse a destination that cannot be written, or is an input to `keep`, before long work."""
    target = Path(path).expanduser()
    if target.exists() and any(Path(kept).exists() and target.samefile(kept) for kept in keep):
        raise InputError(f"Writing '{target}' would replace the results. Choose another name.")
    if target.is_dir():
        raise InputError(f"'{target}' is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{target}': create the folder '{target.parent}' first.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write '{target}': its folder is read-only. Choose another.")
    return target


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block has ended without error."""
    target = check_writable(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
