"""The log-likelihood of all rankings and its gradient, from the plan that `plan.py` lays out.

A plan is a sum of parts, each for the kernel that suits its rankings. It names those kernels by
address. So only the ones in use are compiled, and once, however many models call them.
"""

from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import kernel

# A part's kernel is a C function. It takes the log-weights with their shape, its table of integers
# with its shape, its reals, the gradient to add to, and room for the values of so many rankings.
PART = (
    "f8(CPointer(f8), i8, i8, CPointer(i4), i8, i8, CPointer(f8), CPointer(f8), CPointer(f8), i8)"
)
# The integers of a plan start with the number of parts. Then each part has the two halves of its
# kernel's address, the start and the shape of its table, and the start of its reals.
ENTRY = 6


@kernel
def total_terms(log_weights: Floats, ints: Ints, reals: Floats) -> tuple[float, Floats]:
    """The log-likelihood and its gradient at `log_weights` of shape (n_groups, n_algorithms).

    The last part holds all rankings. It serves alone if there is no other, or where the others
    give NaN, as they do when the weights are too far apart for them.
    """
    gradient, value, n_parts = np.zeros(log_weights.shape), 0.0, ints[0]
    for part in range(n_parts):
        if 0 < part == n_parts - 1:
            if value == value:
                break
            gradient, value = np.zeros(log_weights.shape), 0.0
        at = 1 + ENTRY * part
        value += call(
            np.int64(ints[at + 1]) << 32 | np.int64(ints[at]) & 0xFFFFFFFF,
            (
                np.int64(log_weights.ctypes.data),
                log_weights.shape[0],
                log_weights.shape[1],
                np.int64(ints.ctypes.data) + 4 * ints[at + 2],
                np.int64(ints[at + 3]),
                np.int64(ints[at + 4]),
                np.int64(reals.ctypes.data) + 8 * ints[at + 5],
                np.int64(gradient.ctypes.data),
                np.int64(0),
                np.int64(0),
            ),
            0.0,
        )
    return value, gradient


@intrinsic
def call(
    context: object, address: types.Type, arguments: types.UniTuple, like: types.Type
) -> tuple[object, Callable[..., ir.Value]]:
    """Call the C function at `address`, whose result is `like` this. Pointers are integers."""

    def generate(_: object, builder: ir.IRBuilder, __: object, given: list[ir.Value]) -> ir.Value:
        words = [builder.extract_value(given[1], position) for position in range(len(arguments))]
        kind = ir.FunctionType(given[2].type, [word.type for word in words])
        return builder.call(builder.inttoptr(given[0], kind.as_pointer()), words)

    return like(address, arguments, like), generate
