"""Coordinates in which the posterior is close to a standard normal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from bayesrank._core.arrays import Floats
from bayesrank._core.parallel import repeatable_algebra

_MAX_NEWTON_STEPS, _MAX_HALVINGS = 100, 40
_STEP = 1e-5
# The mode only guides the sampler, so this close to it in log-density is close enough.
_CLOSE_ENOUGH = 0.05
_FLATTEST = 1e-4


@dataclass(frozen=True, kw_only=True)
class Whitening:
    """position = centre + factor @ whitened, where `factor` spans the leading coordinates.

    `factors` stacks the factor and its transpose.
    """

    centre: Floats
    factors: Floats


def whiten(evaluate: Callable[[Floats], Floats], start: Floats, n_leading: int) -> Whitening:
    """Climb to the mode of the leading coordinates by Newton's method, and use the curvature there.

    `evaluate` returns the log-density followed by its gradient.
    """
    position, output = start.copy(), evaluate(start)
    leading = slice(1, 1 + n_leading)
    with repeatable_algebra():
        for _ in range(_MAX_NEWTON_STEPS):
            shifted = (
                position + _STEP * np.eye(1, len(start), axis)[0] for axis in range(n_leading)
            )
            slopes = np.array([evaluate(point)[leading] for point in shifted])
            factor = _covariance_factor((output[leading] - slopes) / _STEP)
            step = np.pad(factor @ (output[leading] @ factor), (0, len(start) - n_leading))
            gain = step[:n_leading] @ output[leading]
            if gain / 2 < _CLOSE_ENOUGH:
                break
            for length in 0.5 ** np.arange(_MAX_HALVINGS):
                trial = evaluate(position + length * step)
                if np.isfinite(trial).all() and trial[0] > output[0] + 0.1 * length * gain:
                    position, output = position + length * step, trial
                    break
            else:
                break
    return Whitening(centre=position, factors=np.ascontiguousarray([factor, factor.T]))


def _covariance_factor(precision: Floats) -> Floats:
    """F with F F' = inverse(precision), after mending directions of flat or wrong curvature."""
    precision = (precision + precision.T) / 2 + _FLATTEST * np.eye(len(precision))
    try:
        root = np.linalg.cholesky(precision)
    except np.linalg.LinAlgError:
        curvatures, axes = np.linalg.eigh(precision)
        return np.asarray(axes / np.sqrt(np.maximum(np.abs(curvatures), _FLATTEST)))
    return np.asarray(solve_triangular(root, np.eye(len(root)), lower=True).T)
