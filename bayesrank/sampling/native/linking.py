"""Letting PyTensor's numba backend call the kernels without Python."""

import secrets
from collections.abc import Callable, Sequence

import numpy as np
import pytensor
import pytensor.tensor as pt
from numba.core.bytecode import FunctionIdentity
from pytensor.graph.basic import Apply
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.tensor import TensorVariable

from bayesrank.models.kernels.jit import source_checksum
from bayesrank.models.kernels.pointwise import ordering_terms
from bayesrank.models.kernels.total import total_terms
from bayesrank.sampling.ops import KernelOp, OrderingLogp
from bayesrank.sampling.pymc_versions import Variables

if pytensor.__version__.startswith("2."):
    # numba tells same-named functions apart by a counter that starts anew in each process. Ops that
    # PyTensor 2 cached in two processes can thus share a symbol, and run in place of each other.
    FunctionIdentity._unique_ids = iter(lambda: secrets.randbits(62), None)


class TotalLogp(KernelOp):
    """The sum of `OrderingLogp`, from the plan that `lay_out` makes of its rankings."""

    __props__ = ()

    def make_node(self, *inputs: TensorVariable) -> Apply:
        return Apply(self, inputs, [pt.dscalar(), inputs[0].type()])

    def perform(
        self, node: Apply, inputs: Sequence[np.ndarray], outputs: list[list[object]]
    ) -> None:
        value, outputs[1][0] = total_terms(*(np.array(array, order="C") for array in inputs))
        outputs[0][0] = np.array(value)

    def gradient(
        self, inputs: Variables, outputs: Variables, seed: TensorVariable
    ) -> TensorVariable:
        return seed * outputs[1]

    def infer_shape(self, *arguments: Sequence[Variables]) -> list[Variables]:
        return [(), arguments[-1][0]]


@register_funcify_default_op_cache_key(TotalLogp)
def _compile_total(op: TotalLogp, **_: object) -> tuple[Callable[..., object], int]:
    def total(log_weights: np.ndarray, ints: np.ndarray, reals: np.ndarray) -> object:
        value, gradient = total_terms(log_weights.copy(), ints, reals)
        return np.array(value), gradient

    return numba_njit(total), source_checksum("total.py")


@register_funcify_default_op_cache_key(OrderingLogp)
def _compile_orderings(op: OrderingLogp, **_: object) -> tuple[Callable[..., object], int]:
    unknown = op.ties == "unknown" or None

    def orderings(log_weights: np.ndarray, *data: np.ndarray) -> object:
        # Copies, so that the kernel is compiled for one layout only.
        return ordering_terms(
            log_weights.copy(),
            data[0].copy(),
            data[1].copy(),
            data[2].copy(),
            data[3].copy(),
            data[4].copy(),
            data[5].copy(),
            data[6].copy(),
            unknown,
        )

    return numba_njit(orderings), source_checksum()
