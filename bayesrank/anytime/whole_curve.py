"""P-values that hold over a whole curve: Westfall and Young's step-down maximum of z.

Whole curves are permuted, so the correction is mild where neighbouring efforts say the same.
"""

from collections.abc import Callable

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.baselines.arrays.resampling import batches

_SAME_Z = 1e-9


def by_swapping(signed: Floats, n_resamples: int, rng: np.random.Generator) -> Floats:
    """Swap two algorithms' curves within each instance.

    `signed` has shape (instance, effort), is negative where the first is better, and 0 if unknown.
    Returns shape (2, effort): that the first is better, and that the second is.
    """
    n = len(signed)
    return _step_down(
        signed, np.ones(n), lambda rows: rng.choice(np.array([-1.0, 1.0]), (rows, n)), n_resamples
    )


def by_relabelling(
    losses: Floats, n_first: int, n_resamples: int, rng: np.random.Generator
) -> Floats:
    """Deal the runs of one instance to two algorithms anew.

    `losses` has shape (run, effort), with the first algorithm's runs first and NaN where unknown.
    Returns as `by_swapping`.
    """
    known = ~np.isnan(losses)
    means = np.nansum(losses, axis=0) / np.maximum(known.sum(axis=0), 1)
    labels = (np.arange(len(losses)) < n_first).astype(float)

    def draw(rows: int) -> Floats:
        return rng.permuted(np.tile(labels, (rows, 1)), axis=1)

    centred = np.where(known, losses - means, 0.0)
    # The spread of a sum of `n_first` of the values, relative to their norm.
    n = len(labels)
    spread = np.sqrt(n_first * (n - n_first) / (n * (n - 1)))
    return _step_down(centred, labels / spread, lambda rows: draw(rows) / spread, n_resamples)


def _step_down(
    values: Floats, observed: Floats, draw: Callable[[int], Floats], n_resamples: int
) -> Floats:
    """The statistic at each effort is `assignment @ values`, standardised."""
    values = values / np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
    norms = np.linalg.norm(values, axis=0)
    standard = values / np.where(norms > 0, norms, 1)
    sides = np.stack([-standard, standard])
    z = observed @ sides
    order = np.argsort(z, axis=1)
    z, sides = np.take_along_axis(z, order, 1), np.take_along_axis(sides, order[:, None], 2)
    as_extreme = np.ones(z.shape)
    for rows in batches(n_resamples, max(values.shape)):
        largest = np.maximum.accumulate(draw(len(rows)) @ sides, axis=2)
        as_extreme += (largest >= z[:, None] - _SAME_Z).sum(axis=1)
    monotone = np.maximum.accumulate(as_extreme[:, ::-1], axis=1)[:, ::-1] / (n_resamples + 1)
    return np.take_along_axis(monotone, np.argsort(order, axis=1), 1)
