"""The conditions under which a model is compiled."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytensor
from filelock import FileLock
from numba.core.event import Listener, install_listener
from pytensor.link.numba import cache

_NOTICE = "Compiling the model, which can take a minute. Later fits reuse it from disk."


class _Notice(Listener):
    """Speaks once, when numba first misses its cache."""

    def __init__(self, due: bool) -> None:
        self.due = due

    def on_start(self, event: Any) -> None:
        if self.due:
            print(_NOTICE, file=sys.stderr)
        self.due = False

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def compiling(*, announce: bool) -> Iterator[None]:
    """Compile without fast-math, into a cache folder of our own, one process at a time.

    With fast-math, a seed gives different draws from a cold and from a warm cache. Code that
    others cached may have clashing symbols (see `generations.py`), and numba's cache index is not
    safe against two writers. No C compiler is needed, and starting one would only cost time.
    """
    shared = cache.NUMBA_CACHE_PATH
    own = shared / f"bayesrank-{pytensor.__version__}"
    own.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(own / "lock"),
        install_listener("numba:compile", _Notice(announce)),
        pytensor.config.change_flags(numba__fastmath=False, cxx=""),
    ):
        cache.NUMBA_CACHE_PATH = own
        try:
            yield
        finally:
            cache.NUMBA_CACHE_PATH = shared
