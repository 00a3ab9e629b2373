"""The exact distribution of Friedman's statistic, with ties."""

from functools import lru_cache
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesrank._core.arrays import Floats, Ints
from bayesrank.baselines.arrays.signed_ranks import sign_pvalue

# By number of algorithms, the most rows that take under a tenth of a second, even with ties.
MOST_ROWS = {3: 40, 4: 14, 5: 6, 6: 3, 7: 2, 8: 2}


def exact_friedman_pvalue(ranks: Floats) -> float | None:
    """The share of rearrangements within rows whose rank sums spread as much; None if too many."""
    doubled = (2 * ranks[np.ptp(ranks, axis=1) > 0]).astype(np.int64)
    n, k = doubled.shape
    if n <= 1:
        return 1.0
    if k == 2:
        wins = int((doubled[:, 0] < doubled[:, 1]).sum())
        return sign_pvalue(wins, n - wins, "two-sided")
    if n > MOST_ROWS.get(k, 0):
        return None
    patterns = tuple(sorted(map(tuple, np.sort(doubled).tolist()), key=_has_half_ranks))
    spread, chance = _distribution(patterns)
    return min(float(chance[spread >= np.sum(doubled.sum(axis=0) ** 2)].sum()), 1.0)


def chance_of_full_agreement(ranks: Floats) -> float:
    """The chance that all rows that do not wholly tie repeat the order of the first of them."""
    informative = ranks[np.ptp(ranks, axis=1) > 0]
    tie_sizes = np.unique(informative[0], return_counts=True)[1]
    log_orders = special.gammaln(ranks.shape[1] + 1) - special.gammaln(tie_sizes + 1).sum()
    return float(np.exp(-(len(informative) - 1) * log_orders))


def _has_half_ranks(pattern: tuple[int, ...]) -> tuple[bool, tuple[int, ...]]:
    """Half ranks multiply the possible sums, so it is quicker to add such rows last."""
    return any(rank % 2 for rank in pattern), pattern


@lru_cache(maxsize=8)
def _distribution(patterns: tuple[tuple[int, ...], ...]) -> tuple[Ints, Floats]:
    """Possible sums of squared rank sums, with their chances."""
    # The statistic ignores which algorithm has which sum, so sorted sums stand for all orders.
    sums = np.array(patterns[:1])
    chance: NDArray[Any] = np.ones(1)
    k = sums.shape[1]
    digits = (2 * k * len(patterns) + 1) ** np.arange(k)
    for pattern in patterns[1:]:
        orders = np.array(list(set(permutations(pattern))))
        grown = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, first, which = np.unique(grown @ digits, return_index=True, return_inverse=True)
        sums, chance = (
            grown[first],
            np.bincount(which, np.repeat(chance / len(orders), len(orders))),
        )
    return (sums**2).sum(axis=1), chance
