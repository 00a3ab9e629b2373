"""The order of the weights. Log-weights have the shape (draw, algorithm)."""

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints, distinct_rows
from bayesrank._core.errors import ConvergenceWarning, warn

_FEWEST_OCCURRENCES = 20


def prob_strongest(log_weights: Floats) -> Floats:
    """The share of draws in which each weight is the largest."""
    n_draws, n_algorithms = log_weights.shape
    return np.bincount(log_weights.argmax(axis=1), minlength=n_algorithms) / n_draws


def prob_stronger(log_weights: Floats) -> Floats:
    """Cell (i, j) is the share of draws in which weight i exceeds weight j."""
    columns = np.ascontiguousarray(log_weights.T)
    return np.array([np.count_nonzero(own > columns, axis=1) for own in columns]) / len(log_weights)


def strength_rank_probabilities(log_weights: Floats) -> Floats:
    """Cell (i, r) is the share of draws in which exactly r weights exceed weight i."""
    n_draws, n_algorithms = log_weights.shape
    cell = _orderings(log_weights) * n_algorithms + np.arange(n_algorithms)
    return np.bincount(cell.ravel(), minlength=n_algorithms**2).reshape(n_algorithms, -1) / n_draws


def frequent_orders(log_weights: Floats, n_orders: int, places: int) -> tuple[Ints, Floats]:
    """The commonest orderings of the largest `places` weights, and their shares of the draws."""
    orderings = _orderings(log_weights)[:, :places]
    first, which = distinct_rows(orderings)
    counts = np.bincount(which)
    commonest = np.argsort(-counts, kind="stable")[:n_orders]
    if counts.max() < _FEWEST_OCCURRENCES:
        warn(
            f"No order of the largest {places} weights occurs in more than {counts.max()} of the "
            f"{len(orderings):,} draws, so chance decides which are listed. Ask for fewer "
            "`places=`, or fit with more `draws=`.",
            ConvergenceWarning,
        )
    return orderings[first[commonest]], counts[commonest] / len(orderings)


def smallest_set(probabilities: pd.Series, level: float) -> tuple[str, ...]:
    """The fewest names whose probabilities add up to `level`."""
    ordered = probabilities.sort_values(ascending=False, kind="stable")
    # Shares of the draws that reach the level on paper can miss it by rounding.
    return tuple(ordered.index[: (ordered.cumsum() < level - 1e-12).sum() + 1])


def _orderings(log_weights: Floats) -> Ints:
    return np.argsort(-log_weights, axis=1)
