"""How the kernels are compiled."""

import zlib
from pathlib import Path

import numba

# No fast-math: a seed must give the same draws however the compiler arranges the sums.
kernel = numba.njit(cache=True, nogil=True, fastmath=False, error_model="numpy")
# For what only kernels call: it is cached as part of them, and compiles faster without wrappers.
inner_kernel = numba.njit(
    fastmath=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)


def source_checksum() -> int:
    """Changes with the kernels, so that caches of code that calls them expire."""
    return zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))
