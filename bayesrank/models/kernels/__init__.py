"""The Plackett-Luce likelihood as compiled array code, free of PyMC."""

from collections.abc import Callable

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.kernels.plan import Rows, lay_out
from bayesrank.models.kernels.pointwise import ranking_terms
from bayesrank.models.kernels.total import total_terms


def rows_of(rankings: Rankings, group_of_ranking: Ints | None = None) -> Rows:
    """The rankings in the types that the kernels are compiled for."""
    group = np.zeros(len(rankings.count)) if group_of_ranking is None else group_of_ranking
    return Rows(
        group=group.astype(np.int32),
        order=np.ascontiguousarray(rankings.order, dtype=np.int32),
        tied=np.ascontiguousarray(rankings.tied),
        n_placed=rankings.n_placed.astype(np.int32),
        count=rankings.count,
    )


def unit_log_likelihood(log_weights: Floats, rankings: Rankings, instance_group: Ints) -> Floats:
    """From log-weights of shape (n_draws, group, algorithm) to shape (n_draws, n_units)."""
    rows = rows_of(rankings, instance_group[rankings.instance_index])
    by_unit = np.empty((len(log_weights), len(rankings.unit_labels)))
    for draw, values in enumerate(log_weights):
        terms, _ = ranking_terms(
            np.array(values, order="C"),
            rows.group,
            rows.order,
            rows.tied,
            rows.n_placed,
            rows.count,
        )
        by_unit[draw] = np.bincount(rankings.unit_index, terms * rows.count, by_unit.shape[1])
    return by_unit


def total_log_likelihood(
    rankings: Rankings, group_of_ranking: Ints | None = None, n_groups: int = 1
) -> Callable[[Floats], tuple[float, Floats]]:
    """A function from log-weights, group after group, to the value and its gradient."""
    shape = (n_groups, len(rankings.algorithms))
    ints, reals = lay_out(rows_of(rankings, group_of_ranking), *shape)

    def value_and_gradient(log_weights: Floats) -> tuple[float, Floats]:
        table = np.array(log_weights, dtype=np.float64, order="C").reshape(shape)
        value, gradient = total_terms(table, ints, reals)
        return value, gradient.reshape(np.shape(log_weights))

    return value_and_gradient
