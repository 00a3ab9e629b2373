"""The likelihood of each ordering as a PyTensor Op."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType, grad_not_implemented
from pytensor.graph.basic import Apply
from pytensor.tensor import TensorVariable

from bayesrank.models.kernels.plan import Ties
from bayesrank.models.kernels.pointwise import ordering_terms
from bayesrank.sampling.pymc_versions import DifferentiableOp, Variables

# The types of `group`, `first_group`, `order`, `entrants`, `tied`, `depth` and `count`.
_DTYPES = ("int64",) * 6 + ("float64",)


class OrderingLogp(DifferentiableOp):
    """The log-likelihood of each ordering times its count, and their sum's gradient.

    That is by `log_weights`, the first input.
    """

    __props__ = ("ties",)

    def __init__(self, ties: Ties) -> None:
        self.ties = ties

    def make_node(self, log_weights: TensorVariable, *data: TensorVariable) -> Apply:
        typed = (pt.as_tensor(x).astype(dtype) for x, dtype in zip(data, _DTYPES, strict=True))
        inputs = [pt.as_tensor(log_weights).astype("float64"), *typed]
        return Apply(self, inputs, [pt.dvector(), inputs[0].type()])

    def perform(
        self, node: Apply, inputs: Sequence[np.ndarray], outputs: list[list[object]]
    ) -> None:
        arguments: list[Any] = [np.array(array, order="C") for array in inputs]
        arguments.append(self.ties == "unknown" or None)
        outputs[0][0], outputs[1][0] = ordering_terms(*arguments)

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[position == 0] * 2 for position in range(len(node.inputs))]

    def pull_back(self, inputs: Variables, outputs: Variables, seeds: Variables) -> Variables:
        if isinstance(seeds[1].type, DisconnectedType):
            by_log_weights = self.gradient(inputs, outputs, seeds[0])
        else:
            by_log_weights = grad_not_implemented(self, 0, inputs[0], "No second derivatives.")
        return [by_log_weights, *(DisconnectedType()() for _ in inputs[1:])]

    def gradient(
        self, inputs: Variables, outputs: Variables, seed: TensorVariable
    ) -> TensorVariable:
        return self(*inputs[:-1], inputs[-1] * seed)[1]

    def infer_shape(self, *arguments: Sequence[Variables]) -> list[Variables]:
        shapes = arguments[-1]
        return [shapes[1], shapes[0]]
