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

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import source_checksum
from bayesrank.models.kernels.plan import lay_out
from bayesrank.models.kernels.pointwise import ordering_terms
from bayesrank.models.kernels.rows import Rows
from bayesrank.sampling.observations import check_orderings, check_positions
from bayesrank.sampling.ops import OrderingLogp
from bayesrank.sampling.pymc_versions import Variables

if pytensor.__version__.startswith("2."):
    # numba tells same-named functions apart by a counter that starts anew in each process. Ops that
    # PyTensor 2 cached in two processes can thus share a symbol, and run in place of each other.
    FunctionIdentity._unique_ids = iter(lambda: secrets.randbits(62), None)


class TotalLogp(OrderingLogp):
    """The sum of `OrderingLogp`. It stands for the kernel of merged rankings on a tape."""

    def make_node(self, *inputs: TensorVariable) -> Apply:
        return Apply(self, inputs, [pt.dscalar(), inputs[0].type()])

    def do_constant_folding(self, *_: object) -> bool:
        return False

    def gradient(
        self, inputs: Variables, outputs: Variables, seed: TensorVariable
    ) -> TensorVariable:
        return seed * outputs[1]

    def infer_shape(self, *arguments: Sequence[Variables]) -> list[Variables]:
        return [(), arguments[-1][0]]

    def plan(self, shape: tuple[int, int], *data: np.ndarray) -> tuple[Ints, Floats]:
        """What `lay_out` makes of the inputs after the log-weights."""
        group, first_group, order, entrants, tied, depth, count = data
        check_orderings(order, entrants, shape[1])
        check_positions("group", np.concatenate([first_group, group]), 0, shape[0])
        rows = Rows(
            group=group,
            first_group=first_group,
            order=np.maximum(order, -1).astype(np.int32),
            tied=tied != 0,
            n_placed=depth,
            count=count,
        )
        return lay_out(rows, shape, self.ties)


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
