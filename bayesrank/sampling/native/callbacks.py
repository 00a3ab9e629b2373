"""Native callbacks for nutpie, which need neither the GIL nor compilation for each model.

At run time they find a program in a record, together with the whitening.
"""

from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core.ccallback import CFunc
from numba.extending import intrinsic
from numpy.typing import NDArray

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import Pointer, c_function, inner_kernel
from bayesrank.models.kernels.total import call
from bayesrank.sampling.native.machine import WIDTH, run
from bayesrank.sampling.native.tape import Program
from bayesrank.sampling.whitening import Whitening

# The fields of a record. Each array has its address, and then its length.
_INSTRUCTIONS, _INTS, _CONSTANTS, _CENTRE, _FACTORS = range(0, 10, 2)
_N_CELLS, _OUTPUT, _N_OUTPUTS, _IS_DENSITY, _FUNCTION, _RECORDS, N_DRAWN, _LENGTH = range(10, 18)
# nutpie treats a positive status as a divergence.
_NOT_FINITE = 3


def callbacks() -> tuple[CFunc, CFunc]:
    """The log-density with its gradient, and a draw's recorded variables."""
    return (
        c_function(_evaluate, "i8(i8, CPointer(f8), CPointer(f8), CPointer(f8), CPointer(i8))"),
        c_function(_record_draw, "i8(i8, i8, i8, i8, CPointer(i8))"),
    )


def callback_records(density: Program, records: Program, whitening: Whitening) -> NDArray[np.int64]:
    """What the callbacks read, a row for each. The arguments must outlive it."""
    table, factors = np.zeros((2, _LENGTH), dtype=np.int64), whitening.factors
    for row, program in zip(table, [density, records], strict=True):
        arrays: list[np.ndarray] = [
            program.instructions,
            program.ints,
            program.constants,
            whitening.centre,
            factors[0],
        ]
        row[:_N_CELLS] = [number for array in arrays for number in (array.ctypes.data, len(array))]
        row[_N_CELLS:_IS_DENSITY] = program.n_cells, program.output, program.n_outputs
    table[0, _IS_DENSITY:N_DRAWN] = True, callbacks()[0].address, table[1].ctypes.data
    return table


def evaluator(program: Program, n_dim: int) -> Callable[[Floats], Floats]:
    """A function from a position to the program's output."""
    unwhitened = Whitening(centre=np.zeros(n_dim), factors=np.zeros((2, 0, 0)))
    record, function = callback_records(program, program, unwhitened)[1], callbacks()[0].ctypes
    given, output = np.empty(n_dim), np.empty(program.n_outputs)
    arrays = zip([given, output[1:], output, record], function.argtypes[1:], strict=True)
    pointers = [array.ctypes.data_as(kind) for array, kind in arrays]

    def evaluate(position: Floats, kept_alive: object = (program, unwhitened)) -> Floats:
        given[:] = position
        function(n_dim, *pointers)
        return output.copy()

    return evaluate


@intrinsic
def _pointer(context: object, address: types.Type) -> tuple[object, Callable[..., ir.Value]]:
    def generate(
        target: object, builder: ir.IRBuilder, _: object, given: list[ir.Value]
    ) -> ir.Value:
        return builder.inttoptr(given[0], ir.IntType(8).as_pointer())

    return types.voidptr(address), generate


@inner_kernel
def _add_product(matrix: Floats, vector: Floats, total: Floats) -> None:
    """Add `vector @ matrix`, row by row so that it vectorises; past the matrix, add `vector`."""
    for row in range(len(matrix)):
        entry = vector[row]
        for column in range(len(matrix)):
            total[column] += entry * matrix[row, column]
    for row in range(len(matrix), len(total)):
        total[row] += vector[row]


def _evaluate(
    n_dim: int, whitened: Pointer, others: Pointer, first: Pointer, record: Pointer
) -> int:
    """Run the program at `centre + factor @ whitened`. Its first output goes apart."""
    size, room = record[_FACTORS + 1], np.empty(record[_N_CELLS])
    factors = carray(_pointer(record[_FACTORS]), (2, size, size), np.float64)
    centre = carray(_pointer(record[_CENTRE]), n_dim, np.float64)
    for at in range(n_dim):
        room[at] = centre[at]
    _add_product(factors[1], carray(whitened, n_dim), room[:n_dim])
    run(
        carray(_pointer(record[_INSTRUCTIONS]), (record[_INSTRUCTIONS + 1], WIDTH), np.int64),
        carray(_pointer(record[_INTS]), record[_INTS + 1], np.int32),
        carray(_pointer(record[_CONSTANTS]), record[_CONSTANTS + 1], np.float64),
        # By address, so that its views need no counting of references.
        carray(_pointer(room.ctypes.data), len(room), np.float64),
    )
    output = room[record[_OUTPUT] : record[_OUTPUT] + record[_N_OUTPUTS]]
    first[0] = total = output[0]
    for at in range(1, len(output)):
        others[at - 1], total = 0.0 if record[_IS_DENSITY] else output[at], total + output[at]
    if not record[_IS_DENSITY]:
        return 0
    _add_product(factors[0], output[1:], carray(others, n_dim))
    return 0 if np.isfinite(total) else _NOT_FINITE


def _record_draw(n_dim: int, n_recorded: int, whitened: int, out: int, record: Pointer) -> int:
    if n_recorded:
        call(record[_FUNCTION], (n_dim, whitened, out + 8, out, record[_RECORDS]), 0)
    record[N_DRAWN] += 1  # chains may race here, which only the progress bar sees
    return 0
