"""Runs without matching ids: the ways of picking one run per algorithm."""

import zlib
from math import prod

import numpy as np

from bayesrank._core.arrays import Floats, Ints

MOST_PICKS, FEWEST_PICKS = 4096, 64
_ALWAYS_EXACT = 256


def picks_per_instance(n_instances: int, n_algorithms: int) -> int:
    """A power of two that bounds the cost; the errors of many instances average out."""
    # With few algorithms the rankings fold into risk sets, so that sampling does not pay for them.
    budget = 2_000_000 if n_algorithms <= 12 else 300_000
    affordable = 2 ** int(np.log2(max(budget / (n_instances * n_algorithms), 1)))
    return int(np.clip(affordable, FEWEST_PICKS, MOST_PICKS))


def pick_runs(losses: list[Floats], n_picks: int) -> tuple[Ints, Floats]:
    """Positions in the joined `losses`, of shape (picks, algorithms), and each pick's share.

    All ways are listed if there are few, and `n_picks` evenly spread ones otherwise.
    """
    offsets = np.cumsum([0, *map(len, losses[:-1])])
    distinct = [np.unique(runs, return_index=True, return_counts=True) for runs in losses]
    sizes = [len(values) for values, _, _ in distinct]
    if (n_ways := prod(sizes)) > max(n_picks, _ALWAYS_EXACT):
        return _spread_picks(losses, n_picks) + offsets, np.full(n_picks, 1 / n_picks)
    picks, shares = np.empty((n_ways, len(losses)), dtype=np.int64), np.ones(n_ways)
    remaining = np.arange(n_ways)
    for column, (values, positions, repeats) in enumerate(distinct):
        remaining, choice = np.divmod(remaining, len(values))
        picks[:, column] = positions[choice]
        shares *= repeats[choice] / repeats.sum()
    return picks + offsets, shares


def _spread_picks(losses: list[Floats], n_picks: int) -> Ints:
    """Sobol points as quantiles of each algorithm's scores.

    The axes and the scrambling follow from the scores' order alone, so neither names nor the
    order of rows or columns matter.
    """
    from scipy.stats import qmc

    levels = np.unique(np.concatenate(losses))
    profiles = [tuple(np.searchsorted(levels, np.sort(runs)).tolist()) for runs in losses]
    by_profile = sorted(range(len(losses)), key=profiles.__getitem__)
    seed = zlib.crc32(repr(sorted(profiles)).encode())
    points = qmc.Sobol(len(losses), rng=seed).random(n_picks)
    picks = np.empty((n_picks, len(losses)), dtype=np.int64)
    for axis, column in enumerate(by_profile):
        runs = losses[column]
        picks[:, column] = np.argsort(runs)[(points[:, axis] * len(runs)).astype(int)]
    return picks
