"""PyMC's Dirichlet, written so that its density survives weights that underflow.

The weights are a softmax of the unconstrained coordinates and enter only through their logarithm,
which PyTensor turns into a log-softmax. PyMC's own version tests the weights against zero.
"""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pymc.logprob.transforms import SimplexTransform
from pytensor.tensor import TensorVariable
from pytensor.tensor.random.basic import DirichletRV
from pytensor.tensor.special import log_softmax, softmax


def zero_sum(coordinates: TensorVariable) -> TensorVariable:
    """Centred log-weights, from all but the last of them."""
    return pt.concatenate([coordinates, -coordinates.sum(axis=-1, keepdims=True)], axis=-1)


class _SoftmaxTransform(SimplexTransform):
    def backward(self, value: TensorVariable, *_: TensorVariable) -> TensorVariable:
        return softmax(zero_sum(value), axis=-1)

    def log_jac_det(self, value: TensorVariable, *_: TensorVariable) -> TensorVariable:
        return log_softmax(zero_sum(value), axis=-1).sum(axis=-1) + pt.log(value.shape[-1] + 1.0)


class _StableDirichletRV(DirichletRV):
    pass


class StableDirichlet(pm.Dirichlet):
    """A `pm.Dirichlet` in all but its arithmetic."""

    rv_type = _StableDirichletRV
    rv_op = _StableDirichletRV()

    def __new__(cls, *arguments: object, **options: object) -> TensorVariable:
        return super().__new__(cls, *arguments, default_transform=_SoftmaxTransform(), **options)

    def logp(value: TensorVariable, a: TensorVariable) -> TensorVariable:
        log_weights = pt.log(value)
        terms = pt.switch(pt.isnan(log_weights), -np.inf, (a - 1) * log_weights) - pt.gammaln(a)
        return check_parameters(terms.sum(axis=-1) + pt.gammaln(a.sum(axis=-1)), a > 0, msg="a > 0")
