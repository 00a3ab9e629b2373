"""Writing down arithmetic on arrays as a program for `machine.py`.

An array that depends on the input is known by the addresses of its elements. So whatever only
rearranges elements is done to the addresses, once, and costs the program nothing.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesrank._core.arrays import Floats, Ints
from bayesrank.sampling.native import machine


@dataclass(frozen=True, eq=False)
class MemoryCells:
    """An array in the machine's memory."""

    addresses: Ints

    @property
    def shape(self) -> tuple[int, ...]:
        return self.addresses.shape


@dataclass(frozen=True, eq=False)
class Product:
    """A product that is put off, since a sum of it need not hold it in memory."""

    left: "Value"
    right: "Value"

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(np.shape(self.left), np.shape(self.right))


# `MemoryCells`, a `Product`, or any constant of the graph: an array, a number, a slice.
Value: TypeAlias = Any


@dataclass(frozen=True, kw_only=True)
class Program:
    """The arguments of `machine.run`, the memory that it needs, and where its output stands."""

    instructions: NDArray[np.int64]
    ints: NDArray[np.int32]
    constants: Floats
    n_cells: int
    output: int
    n_outputs: int


def is_constant(value: Value) -> bool:
    """Whether it is known without the input."""
    return not isinstance(value, MemoryCells | Product)


class Tape:
    """The instructions so far. None is written twice."""

    def __init__(self, n_inputs: int) -> None:
        self.inputs, self._n_cells = MemoryCells(np.arange(n_inputs)), n_inputs
        self._ints, self._constants = _Pool(np.int32), _Pool(np.float64)
        self._written: dict[tuple[int, ...], tuple[int, list[Ints]]] = {}

    def apply(self, operation: int, *operands: Value) -> MemoryCells:
        """An operation on the broadcast operands, element by element."""
        shape = np.broadcast_shapes(*map(np.shape, operands))
        size = int(np.prod(shape))
        starts = [self._stretch(operand, shape) for operand in operands]
        reads: list[Ints] = [np.arange(start, start + size) for start in starts if start >= 0]
        return self._write(operation, shape, (starts * 3)[:3], reads)

    def cells(self, value: Value) -> MemoryCells:
        """The value, held in memory."""
        if isinstance(value, Product):
            return self.apply(machine.MUL, value.left, value.right)
        return value if isinstance(value, MemoryCells) else self.apply(machine.ADD, value, 0.0)

    def reduce(
        self, operation: int, value: Value, target: Ints, shape: tuple[int, ...]
    ) -> MemoryCells:
        """The SUM or MAX of the elements with each `target`, which counts through `shape`."""
        factors = [value]
        if isinstance(value, Product) and operation == machine.SUM:
            operation, factors = machine.SUM_OF_PRODUCTS, [value.left, value.right]
        starts, positions = zip(*map(self._source, factors), strict=True)
        target, *spread = (part.ravel() for part in np.broadcast_arrays(target, *positions))
        for constant, own in zip(factors, spread, strict=True):
            if operation == machine.SUM_OF_PRODUCTS and is_constant(constant):  # zeros add nothing
                kept = np.ravel(constant)[own] != 0
                target, spread = target[kept], [each[kept] for each in spread]
                break
        terms = np.column_stack(spread)[np.argsort(target, kind="stable")]
        counts = np.bincount(target, minlength=int(np.prod(shape)))
        ends = len(counts) + len(factors) * np.cumsum(counts)
        at = self._ints.add(np.concatenate([ends, terms.ravel()]))
        reads = [own for start, own in zip(starts, positions, strict=True) if start == 0]
        return self._write(operation, shape, [starts[0], starts[-1], at], reads)

    def likelihood(
        self, log_weights: Value, ints: Ints, reals: Floats
    ) -> tuple[MemoryCells, MemoryCells]:
        """`total_terms` with this plan: the log-likelihood and its gradient."""
        shape = np.shape(log_weights)
        start, size = self._stretch(self.cells(log_weights), shape), shape[0] * shape[1]
        plan = [
            ~self._constants.add(reals),
            self._ints.add(np.concatenate([np.array(shape, np.int32), ints])),
        ]
        both = self._write(
            machine.LIKELIHOOD, (1 + size,), [start, *plan], [start + np.arange(size)]
        )
        return MemoryCells(both.addresses[:1].reshape(())), MemoryCells(
            both.addresses[1:].reshape(shape)
        )

    def programs(self, *outputs: list[Value]) -> list[Program]:
        """For each list of values, the instructions that it needs to stand in a row."""
        rows = [
            np.concatenate([[], *(self.cells(v).addresses.ravel() for v in o)]) for o in outputs
        ]
        starts = [self._stretch(MemoryCells(row.astype(np.int64)), row.shape) for row in rows]
        ints, constants, programs = self._ints.joined(), self._constants.joined(), []
        for start, row in zip(starts, rows, strict=True):
            needed, kept = np.zeros(self._n_cells, dtype=bool), []
            needed[start : start + len(row)] = True
            for (operation, size, *operands), (result, reads) in reversed(self._written.items()):
                if needed[result : result + size].any():
                    kept.append([operation, result, size, *operands])
                    for addresses in reads:
                        needed[addresses] = True
            instructions = np.array(kept[::-1], dtype=np.int64).reshape(-1, machine.WIDTH)
            programs.append(
                Program(
                    instructions=instructions,
                    ints=ints,
                    constants=constants,
                    n_cells=self._n_cells,
                    output=start,
                    n_outputs=len(row),
                )
            )
        return programs

    def _source(self, value: Value) -> tuple[int, Ints]:
        """An operand, and the positions of the value's elements from there."""
        if is_constant(value):
            return ~self._constants.add(value), np.arange(np.size(value)).reshape(np.shape(value))
        return 0, self.cells(value).addresses

    def _stretch(self, value: Value, shape: tuple[int, ...]) -> int:
        """An operand that holds the broadcast value in a row."""
        if is_constant(value):
            return ~self._constants.add(np.broadcast_to(value, shape))
        addresses = np.broadcast_to(self.cells(value).addresses, shape).ravel()
        if len(addresses) > 1 and (addresses[1:] - addresses[:-1] != 1).any():
            at = self._ints.add(addresses)
            addresses = self._write(machine.GATHER, shape, [0, 0, at], [addresses]).addresses
        return int(addresses.flat[0]) if addresses.size else 0

    def _write(
        self, operation: int, shape: tuple[int, ...], operands: list[int], reads: list[Ints]
    ) -> MemoryCells:
        size = int(np.prod(shape))
        if (key := (operation, size, *operands)) not in self._written:
            self._written[key] = self._n_cells, reads
            self._n_cells += size
        start = self._written[key][0]
        return MemoryCells(np.arange(start, start + size).reshape(shape))


class _Pool:
    """Arrays one after the other, each once."""

    def __init__(self, dtype: type[np.generic]) -> None:
        self._dtype, self._size = dtype, 0
        self._starts: dict[bytes, int] = {}

    def add(self, array: ArrayLike) -> int:
        content = np.asarray(array, dtype=self._dtype).tobytes()
        if content not in self._starts:
            self._starts[content] = self._size
            self._size += np.size(array)
        return self._starts[content]

    def joined(self) -> np.ndarray:
        return np.frombuffer(b"".join(self._starts), dtype=self._dtype)
