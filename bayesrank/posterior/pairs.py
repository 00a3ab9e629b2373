"""The chance that one algorithm beats another on a new instance."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from bayesrank._core.arrays import Floats
from bayesrank.posterior.blocks import SAFE_LOG_WEIGHT, by_draw, components, spans
from bayesrank.posterior.state import Mixture


def expected_ranks(mixture: Mixture) -> Floats:
    """One plus the number of algorithms expected to beat each."""
    log_weights, chances = components(mixture)
    n_algorithms = log_weights.shape[1]
    ranks = np.ones(n_algorithms)
    for rows in spans(len(chances), n_algorithms):
        for first, beats in _beats_later(log_weights[rows]):
            means = beats @ chances[rows]
            ranks[first + 1 :] += means
            ranks[first] += (chances[rows].sum() - means).sum()
    return ranks


def beat_draws(mixture: Mixture, first: int, others: slice) -> Floats:
    """Per draw, the chance that `first` beats each of `others`: (other, draw)."""
    log_weights = by_draw(mixture)
    rivals = log_weights[..., others]
    draws = np.empty((rivals.shape[-1], len(rivals)))
    for rows in spans(len(rivals), rivals[0].size):
        draws[:, rows] = (mixture.shares @ expit(log_weights[rows, :, [first]] - rivals[rows])).T
    return draws


def _beats_later(log_weights: Floats) -> Iterator[tuple[int, Floats]]:
    """For each algorithm, its chance to beat each later one, per row: (later, row)."""
    columns = np.ascontiguousarray(log_weights.T)
    if columns.min() < SAFE_LOG_WEIGHT:
        for first in range(len(columns) - 1):
            yield first, expit(columns[first] - columns[first + 1 :])
        return
    weights = np.exp(columns)  # a division per pair costs far less than an exponential
    for first in range(len(weights) - 1):
        totals = weights[first + 1 :] + weights[first]
        yield first, np.divide(weights[first], totals, out=totals)
