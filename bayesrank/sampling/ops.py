"""The likelihood kernels as PyTensor Ops."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType, grad_not_implemented
from pytensor.graph.basic import Apply
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import source_checksum
from bayesrank.models.kernels.pointwise import ordering_terms
from bayesrank.models.kernels.total import total_terms
from bayesrank.sampling.pymc_versions import DifferentiableOp


class _KernelOp(DifferentiableOp):
    """Returns a log-likelihood and a gradient by `log_weights`, the first input."""

    __props__ = ()
    value_ndim: ClassVar[int]
    compute: ClassVar[Callable[..., tuple[Floats, Floats]]]

    def make_node(self, log_weights: Any, *data: Any) -> Any:
        inputs = [pt.as_tensor(log_weights).astype("float64"), *map(pt.as_tensor, data)]
        value = pt.tensor(dtype="float64", shape=(None,) * self.value_ndim)
        return Apply(self, inputs, [value, inputs[0].type()])

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        outputs[0][0], outputs[1][0] = type(self).compute(*inputs)

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[position == 0] * 2 for position in range(len(node.inputs))]

    def pull_back(self, inputs: Sequence[Any], outputs: Sequence[Any], seeds: Sequence[Any]) -> Any:
        if isinstance(seeds[1].type, DisconnectedType):
            by_log_weights = self.gradient(inputs, outputs, seeds[0])
        else:
            by_log_weights = grad_not_implemented(self, 0, inputs[0], "No second derivatives.")
        return [by_log_weights, *(DisconnectedType()() for _ in inputs[1:])]

    def gradient(self, inputs: Sequence[Any], outputs: Sequence[Any], seed: Any) -> Any:
        raise NotImplementedError


def _pointwise(
    log_weights: Any, group: Any, order: Any, entrants: Any, tied: Any, depth: Any, count: Any
) -> tuple[Floats, Floats]:
    return ordering_terms(
        log_weights.copy(),
        group.astype(np.int32),
        np.ascontiguousarray(order.astype(np.int32)),
        np.ascontiguousarray(entrants.astype(np.int32)),
        np.ascontiguousarray(tied != 0),
        depth.astype(np.int32),
        count.astype(np.float64),
    )


def _total(log_weights: Any, ints: Any, reals: Any) -> tuple[Floats, Floats]:
    value, gradient = total_terms(
        log_weights.copy(), np.ascontiguousarray(ints), np.ascontiguousarray(reals)
    )
    return np.array(value), gradient


class OrderingLogp(_KernelOp):
    """The log-likelihood of each ordering, times its count."""

    value_ndim = 1
    compute = _pointwise

    def gradient(self, inputs: Sequence[Any], outputs: Sequence[Any], seed: Any) -> Any:
        return self(*inputs[:-1], inputs[-1] * seed)[1]

    def infer_shape(self, *arguments: Any) -> list[Any]:
        shapes = arguments[-1]
        return [shapes[1], shapes[0]]


class TotalLogp(_KernelOp):
    """The sum of `OrderingLogp`, from rankings that `lay_out` has merged."""

    value_ndim = 0
    compute = _total

    def gradient(self, inputs: Sequence[Any], outputs: Sequence[Any], seed: Any) -> Any:
        return seed * outputs[1]

    def infer_shape(self, *arguments: Any) -> list[Any]:
        return [(), arguments[-1][0]]


@register_funcify_default_op_cache_key(_KernelOp)
def _compile_kernel_op(op: _KernelOp, **_: Any) -> tuple[Any, int]:
    return numba_njit(type(op).compute), source_checksum()
