"""The part of a plan for many rankings of two, as battles are: the Bradley-Terry likelihood.

    sum_i credit_i log w_i - sum over pairs of count_ij log(w_i + w_j)

So a pair costs one logarithm, however often it met and whoever won. A row of the table is a group
and two algorithms. The reals are the pairs' counts, and then the credits.
"""

import numpy as np
from numba import carray

from bayesrank.models.kernels.jit import Pointer
from bayesrank.models.kernels.pointwise import add_credit, from_top
from bayesrank.models.kernels.shared_ties import LOG_FLOOR


def pair_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """Each side's slope is its credit less the wins that the weights expect of it."""
    shape = (n_groups, n_algorithms)
    shifted, weights, rows = np.empty(shape), np.empty(shape), carray(table, (n_rows, n_columns))
    if not from_top(carray(log_weights, shape), shifted, weights) > LOG_FLOOR:
        return np.nan
    total, shares = 0.0, np.zeros(shape)
    for row in range(n_rows):
        group, a, b = np.uint32(rows[row, 0]), np.uint32(rows[row, 1]), np.uint32(rows[row, 2])
        both = weights[group, a] + weights[group, b]
        total -= reals[row] * np.log(both)
        share = reals[row] / both
        shares[group, a] += share
        shares[group, b] += share
    return total + add_credit(reals, n_rows, shifted, weights, shares, gradient)
