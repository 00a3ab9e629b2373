"""The conditions under which a model is compiled."""

import sys
from collections.abc import Callable
from typing import TypeVar

import pytensor
from filelock import FileLock
from numba.core.event import Event, Listener, install_listener
from pytensor.link.numba import cache

from bayesrank._core.caches import drop_damaged, writable

Compiled = TypeVar("Compiled")
_NOTICE = "Compiling the model, which can take half a minute. Later fits reuse it."


class _Notice(Listener):
    """Speaks once, when numba first misses its cache."""

    def __init__(self, due: bool) -> None:
        self.due = due

    def on_start(self, event: Event) -> None:
        if self.due:
            print(_NOTICE, file=sys.stderr)
        self.due = False

    def on_end(self, event: Event) -> None:
        pass


def compiled(work: Callable[[], Compiled], *, announce: bool) -> Compiled:
    """Do `work` without fast-math, in a cache folder of our own, one process at a time.

    With fast-math, a seed gives different draws from a cold and from a warm cache. Code that
    others cached may have clashing symbols (see `linking.py`), and numba's cache index is not
    safe against two writers. No C compiler is needed, and starting one would only cost time.
    """
    shared = cache.NUMBA_CACHE_PATH
    own = writable(shared / f"bayesrank-{pytensor.__version__}")
    with (
        FileLock(own / "lock"),
        install_listener("numba:compile", _Notice(announce)),
        pytensor.config.change_flags(numba__fastmath=False, cxx=""),
    ):
        cache.NUMBA_CACHE_PATH = own
        try:
            return work()
        except Exception:
            if not drop_damaged(own):
                raise
            return work()
        finally:
            cache.NUMBA_CACHE_PATH = shared
