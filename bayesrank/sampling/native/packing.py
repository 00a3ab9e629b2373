"""All inputs of a density in three flat buffers, so that one native callback fits every model.

The integers start with a table that gives each variable's start, stop and shape.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pytensor.tensor as pt
from numba.np.unsafe.ndarray import to_fixed_tuple
from numpy.typing import NDArray
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key

from bayesrank._core.arrays import Floats


def pack(
    values: Sequence[Floats], data: Sequence[NDArray[Any]]
) -> tuple[Floats, NDArray[np.int32]]:
    """The reals and the integers. `values` only lay out the position."""
    arrays = [*values, *data]
    buffers = ["position"] * len(values) + [_buffer(array.dtype) for array in data]
    ends = {"position": 0, "reals": 0, "ints": sum(2 + array.ndim for array in arrays)}
    contents: dict[str, list[Any]] = {"position": [], "reals": [], "ints": []}
    table = []
    for array, buffer in zip(arrays, buffers, strict=True):
        table += [ends[buffer], ends[buffer] + array.size, *array.shape]
        ends[buffer] += array.size
        contents[buffer].append(array.ravel())
    return (
        np.concatenate([*contents["reals"], [0.0]], dtype=np.float64),
        np.concatenate([table, *contents["ints"]], dtype=np.int32, casting="same_kind"),
    )


def unpack(
    values: Sequence[Any], data: Sequence[Any], position: Any, reals: Any, ints: Any
) -> dict[Any, Any]:
    """For each variable, its piece of the buffers that `pack` lays out."""
    buffers = [position] * len(values) + [
        reals if _buffer(v.dtype) == "reals" else ints for v in data
    ]
    pieces, entry = {}, 0
    for variable, buffer in zip([*values, *data], buffers, strict=True):
        piece = _Piece(entry, variable.ndim)(buffer, ints).astype(variable.dtype)
        pieces[variable] = variable.type.filter_variable(piece)
        entry += 2 + variable.ndim
    return pieces


def _buffer(dtype: Any) -> str:
    return "reals" if np.dtype(dtype).kind == "f" else "ints"


class _Piece(Op):
    """A view of a buffer. As slices and reshapes, this would double the size of the graph."""

    __props__ = ("entry", "ndim")
    view_map: ClassVar = {0: [0]}

    def __init__(self, entry: int, ndim: int) -> None:
        self.entry, self.ndim = entry, ndim

    def make_node(self, buffer: Any, table: Any) -> Any:
        return Apply(
            self, [buffer, table], [pt.tensor(dtype=buffer.dtype, shape=(None,) * self.ndim)]
        )

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        start, stop, *shape = inputs[1][self.entry : self.entry + 2 + self.ndim]
        outputs[0][0] = inputs[0][start:stop].reshape(shape)


@register_funcify_default_op_cache_key(_Piece)
def _compile_piece(op: _Piece, **_: Any) -> Any:
    entry, ndim = op.entry, op.ndim

    def piece(buffer: Any, table: Any) -> Any:
        shape = to_fixed_tuple(table[entry + 2 : entry + 2 + ndim].astype(np.int64), ndim)
        return buffer[table[entry] : table[entry + 1]].reshape(shape)

    def scalar(buffer: Any, table: Any) -> Any:
        return np.array(buffer[table[entry]])

    return numba_njit(piece if ndim else scalar)
