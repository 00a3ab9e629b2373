"""Which component of a Dirichlet vector is the largest, without sampling."""

import numpy as np
from scipy import special

from bayesrank._core.arrays import Floats

_TAIL = 1e-17
_NODES = 1000


def prob_largest(concentration: Floats) -> Floats:
    """The probability that each component is the largest. One of concentration 0 never is.

    The components are independent gamma variables, up to a common factor. Each probability is an
    integral of one density times the others' distribution functions, which is so smooth in log x
    that the trapezoid rule gives about ten decimals.

    >>> prob_largest(np.array([2.0, 1.0, 0.0])).round(9).tolist()
    [0.75, 0.25, 0.0]
    """
    present = concentration > 0
    shapes, which, repeats = np.unique(
        concentration[present], return_inverse=True, return_counts=True
    )
    # All lie below x with a probability of at most about x ** (the sum of the shapes).
    low = max(special.gammaincinv(shapes[-1], _TAIL), _TAIL ** (1 / concentration.sum()), 1e-300)
    log_x = np.linspace(np.log(low), np.log(special.gammainccinv(shapes[-1], _TAIL)), _NODES)
    x, shapes = np.exp(log_x), shapes[:, None]
    log_cdf = np.log(np.maximum(special.gammainc(shapes, x), 1e-300))
    log_density = shapes * log_x - x - special.gammaln(shapes)
    integrals = np.exp(log_density + repeats @ log_cdf - log_cdf).sum(axis=1)
    probabilities = np.zeros(len(concentration))
    probabilities[present] = integrals[which] / (integrals @ repeats)
    return probabilities
