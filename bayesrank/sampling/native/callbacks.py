"""Native callbacks for nutpie, which need neither the GIL nor compilation in each process.

They are compiled once, and cached on disk. At run time they reach the model's compiled density
through its address, which stands in a record together with the data and the whitening.
"""

from typing import Any

import numpy as np
from numba import carray, types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.extending import intrinsic
from numpy.typing import NDArray

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import Pointer, c_function, inner_kernel
from bayesrank.sampling.native.density import Target
from bayesrank.sampling.whitening import Whitening

_FUNCTION, _CENTRE, _FACTOR, _N_WHITENED, N_DRAWN = range(5)
# The address and the length of the reals, and then of the integers.
_DATA, _DATA_WITHOUT_RANKINGS, _RECORD_LENGTH = 5, 9, 13
_VECTOR = types.float64[::1]
_ARGUMENTS = (_VECTOR, _VECTOR, types.int32[::1])
# nutpie treats a positive status as a divergence, and a negative one as fatal.
_NOT_FINITE, _FAILED = 3, -1


def callback_record(target: Target, whitening: Whitening) -> NDArray[np.int64]:
    """What the callbacks read. `target` and `whitening` must outlive it."""
    [compiled] = target.function.overloads.values()  # compiled when the mode was sought
    record = np.zeros(_RECORD_LENGTH, dtype=np.int64)
    record[_FUNCTION] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    buffers = [target.reals, target.ints, *target.without_rankings]
    record[_DATA:] = [number for array in buffers for number in (array.ctypes.data, len(array))]
    record[[_CENTRE, _FACTOR]] = whitening.centre.ctypes.data, whitening.factors.ctypes.data
    record[_N_WHITENED] = whitening.factors.shape[1]
    return record


def callbacks() -> tuple[CFunc, CFunc]:
    """The log-density with its gradient, and a draw's recorded variables."""
    return (
        c_function(_log_density, "i8(u8, CPointer(f8), CPointer(f8), CPointer(f8), voidptr)"),
        c_function(_record_draw, "i8(u8, u8, CPointer(f8), CPointer(f8), voidptr)"),
    )


@intrinsic
def _pointer(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], cgutils.voidptr_t)

    return types.voidptr(address), generate


@intrinsic
def _call(context: Any, address: Any, position: Any, reals: Any, ints: Any) -> Any:
    """Call the numba function at `address`, as numba itself would."""
    returned = types.UniTuple(_VECTOR, 1)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.call_conv.get_function_type(returned, _ARGUMENTS)
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        status, result = context.call_conv.call_function(
            builder, function, returned, _ARGUMENTS, arguments[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return returned(address, *_ARGUMENTS), generate


@inner_kernel
def _add_product(matrix: Floats, vector: Floats, total: Floats) -> None:
    """Add `vector @ matrix`, row by row so that it vectorises; past the matrix, add `vector`."""
    for row in range(len(matrix)):
        entry = vector[row]
        for column in range(len(matrix)):
            total[column] += entry * matrix[row, column]
    for row in range(len(matrix), len(total)):
        total[row] += vector[row]


@inner_kernel
def _factors(record: Ints) -> Floats:
    size = record[_N_WHITENED]
    return carray(_pointer(record[_FACTOR]), (2, size, size), np.float64)


@inner_kernel
def _evaluate(whitened: Floats, record: Ints, data: int) -> Floats:
    """The density's output at `centre + factor @ whitened`; empty if it raised."""
    position = carray(_pointer(record[_CENTRE]), len(whitened), np.float64).copy()
    _add_product(_factors(record)[1], whitened, position)
    reals = carray(_pointer(record[data]), record[data + 1], np.float64)
    ints = carray(_pointer(record[data + 2]), record[data + 3], np.int32)
    try:
        return _call(record[_FUNCTION], position, reals, ints)[0]
    except Exception:
        return np.empty(0)


def _log_density(
    length: int, whitened: Pointer, gradient_out: Pointer, logp_out: Pointer, address: Pointer
) -> int:
    record, n_dim = carray(address, _RECORD_LENGTH, np.int64), np.int64(length)
    output = _evaluate(carray(whitened, n_dim), record, np.int64(_DATA))
    gradient = carray(gradient_out, n_dim)
    if len(output) == 0:
        return _FAILED
    gradient[:] = 0.0
    _add_product(_factors(record)[0], output[1:], gradient)
    logp_out[0] = output[0]
    return 0 if np.isfinite(output[0] + gradient.sum()) else _NOT_FINITE


def _record_draw(
    length: int, n_recorded: int, whitened: Pointer, out: Pointer, address: Pointer
) -> int:
    record, n_dim = carray(address, _RECORD_LENGTH, np.int64), np.int64(length)
    output = _evaluate(carray(whitened, n_dim), record, np.int64(_DATA_WITHOUT_RANKINGS))
    if len(output) == 0:
        return _FAILED
    for position in range(np.int64(n_recorded)):
        out[position] = output[1 + n_dim + position]
    record[N_DRAWN] += 1  # chains may race here, which only the progress bar sees
    return 0
