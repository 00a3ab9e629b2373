"""Ranks, their intervals and tiers, from joint draws of anything of which more is better."""

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.data.units.bootstrap import Means


def ahead(values: Floats) -> Bools:
    """Cell (i, j) says whether i has more than j, beyond rounding."""
    size = np.maximum(np.abs(values[:, None]), np.abs(values))
    return np.asarray(values[:, None] - values > RELATIVE_PRECISION * size)


def differ_enough(means: Means, level: float) -> Bools:
    """Which pairs differ on so many units that a sweep of them all would be significant.

    The bootstrap knows only the differences that it saw, and would be sure of a lead of 3 to 0.
    """
    table = means.totals if isinstance(means.totals, np.ndarray) else means.totals.toarray()
    columns = np.ascontiguousarray(table.T)
    n_differing = np.array([(columns != own) @ means.copies for own in columns])
    return np.asarray(2 * 0.5**n_differing <= 1 - level)


def rank_ends(
    values: Floats, draws: Floats, level: float, simultaneous: bool, testable: Bools | bool = True
) -> tuple[Ints, Ints]:
    """The best and the worst rank: one past those surely ahead, and one short of those behind.

    A lead is sure if it exceeds a band that holds all of an algorithm's differences from the
    others at once, or with `simultaneous` those of all pairs (Mogstad, Romano, Shaikh and Wilhelm,
    2024). Quantiles of the drawn ranks are narrower, but miss where algorithms are close.
    """
    centre, k = draws.mean(axis=0), len(values)
    scale = max(np.abs(draws - centre).max(), 1e-300)
    errors = np.ascontiguousarray((draws - centre).T / scale)
    leads, largest = np.empty((k, k)), np.empty((2, *errors.shape))
    for own in range(k):
        gaps = errors[own] - errors
        # The fourth moment follows the tails, so that rivals with few data do not set the band.
        spread = np.maximum(np.square(gaps * gaps).mean(axis=1) ** 0.25, 1e-300)
        leads[own] = (centre[own] - centre) / scale / spread
        gaps /= spread[:, None]
        largest[:, own] = gaps.max(axis=0), -gaps.min(axis=0)
    # Each side gets its own bound, since the errors of one that never lost all point one way.
    bounds = np.quantile(largest, (1 + level) / 2, axis=-1, keepdims=True)
    if simultaneous:
        bounds = np.maximum(bounds, np.quantile(largest.max(axis=(0, 1)), level))
    before = ahead(values) & testable
    n_ahead, n_behind = (-leads > bounds[0]) & before.T, (leads > bounds[1]) & before
    return 1 + n_ahead.sum(axis=1), k - n_behind.sum(axis=1)


def tiers(rank: Ints, best_rank: Ints) -> Ints:
    """Going down, a tier ends before the first whose interval misses the tier's opening rank.

    Those of equal rank stay together.

    >>> tiers(np.array([1, 2, 3, 4, 5]), np.array([1, 1, 2, 3, 4])).tolist()
    [1, 1, 2, 2, 3]
    """
    openings = [1]
    for own in np.unique(rank):
        if best_rank[rank == own].min() > openings[-1]:
            openings.append(own)
    return np.searchsorted(openings, rank, side="right")
