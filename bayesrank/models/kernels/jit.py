"""How the kernels are compiled, and where their code is kept."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, TypeAlias, TypeVar

import numba
from platformdirs import user_cache_path

from bayesrank._core.caches import usable_cache

# An argument of a C function. It takes an index, and `numba.carray` turns it into an array.
Pointer: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., object])

# No fast-math: a seed must give the same draws however the compiler arranges the sums.
_ARITHMETIC = {"fastmath": False, "error_model": "numpy"}
_folder_lock = RLock()


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep it on disk."""
    with _in_own_folder(function):
        return numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_ARITHMETIC)(function)


def inner_kernel(function: Function) -> Function:
    """For what only kernels call: it is kept as part of them, and needs no wrappers."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_ARITHMETIC)(function)


@cache
def c_function(function: Callable[..., object], signature: str) -> "numba.core.ccallback.CFunc":
    """`function`, compiled now or read from disk, for other code to call by its `address`."""
    with _in_own_folder(function):
        return numba.cfunc(signature, cache=True, **_ARITHMETIC)(function)


def source_checksum(*others: Path) -> int:
    """Changes with the kernels and the other folders, so that code that holds them expires."""
    paths = sorted({path for own in (Path(__file__).parent, *others) for path in own.glob("*.py")})
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


@cache
def cache_folder(source: Path) -> Path:
    """Where the compiled functions of the folder `source` are kept."""
    # numba notices a change to a function's own file, but not to those of what it calls.
    root = Path(numba.config.CACHE_DIR or user_cache_path("bayesrank"))
    return usable_cache(root / f"{source.name}-{source_checksum(source):08x}")


@contextmanager
def _in_own_folder(function: Callable[..., object]) -> Iterator[None]:
    with _folder_lock:
        own = cache_folder(Path(function.__code__.co_filename).parent)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(own)
        try:
            yield
        finally:
            numba.config.CACHE_DIR = usual
