"""Finding the top of a smooth concave function.

SciPy's L-BFGS-B wakes the BLAS threads at every step, which costs ten times as much as the small
searches that run with a fit.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from bayesrank._core.arrays import Floats

_MEMORY, _MOST_STEPS, _LONGEST_STEP = 8, 2000, 20.0
_FLAT_ENOUGH, _SHORTEST_SHARE = 1e-3, 1e-8


def maximise(function: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    """L-BFGS with backtracking, for a `function` whose curvature is about 1 or less.

    >>> maximise(lambda x: (-np.sum((x - 3) ** 2) / 8, (3 - x) / 4), np.zeros(2)).round(2)
    array([3., 3.])
    """
    point, (value, gradient) = start, function(start)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(_MOST_STEPS):
        if np.abs(gradient).max() < _FLAT_ENOUGH:
            break
        direction = _newton_like(gradient, history)
        share = min(_LONGEST_STEP / np.abs(direction).max(), 1.0)
        while True:
            step = share * direction
            new_value, new_gradient = function(point + step)
            if new_value > value + 1e-4 * (gradient @ step):
                break
            if (share := share / 3) < _SHORTEST_SHARE:
                return point  # rounding hides whatever gain is left
        if (curvature := float(step @ (gradient - new_gradient))) > 0:
            history.append((step, gradient - new_gradient, curvature))
        point, value, gradient = point + step, new_value, new_gradient
    return point


def _newton_like(gradient: Floats, history: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """The gradient times the inverse curvature that past steps imply (the two-loop recursion)."""
    direction, shares = gradient.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * change
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / (change @ change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / curvature) * step
    return direction
