"""The part of a plan for many rankings of few algorithms, which share their risk sets.

A risk set is the algorithms that are still in the race at some place. The log-likelihood is

    sum_i credit_i log w_i - sum_S count_S log(sum of w over the risk set S)

The table has a row for each group, with its number. The reals are each such group's counts by
set, as bits, and then the credits.
"""

import numpy as np
from numba import carray

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.models.kernels.jit import Pointer, kernel
from bayesrank.models.kernels.pointwise import add_credit, from_top
from bayesrank.models.kernels.shared_ties import LOG_FLOOR, SUBSET_SIZE


def risk_set_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """Sum all subsets of each group's weights, and hand the derivatives back the same way."""
    shape, n_sets = (n_groups, n_algorithms), 1 << n_algorithms
    shifted, weights, sums = np.empty(shape), np.empty(shape), np.empty(n_sets)
    if not from_top(carray(log_weights, shape), shifted, weights) > LOG_FLOOR:
        return np.nan
    total, numbers, slopes = 0.0, carray(reals, n_rows * n_sets), np.zeros(shape)
    for row in range(n_rows):
        group, at, sums[0] = table[row], np.uint64(row * n_sets), 0.0
        for algorithm in range(n_algorithms):
            half, weight = np.uint64(1 << algorithm), weights[group, algorithm]
            for subset in range(half):
                sums[half + subset] = sums[subset] + weight
        for subset in range(np.uint64(1), np.uint64(n_sets)):
            if numbers[at + subset] != 0:
                total -= numbers[at + subset] * np.log(sums[subset])
        for subset in range(np.uint64(1), np.uint64(n_sets)):
            sums[subset] = numbers[at + subset] / sums[subset]
        for algorithm in range(n_algorithms - 1, -1, -1):
            half, slope = np.uint64(1 << algorithm), 0.0
            for subset in range(half):
                slope += sums[half + subset]
                sums[subset] += sums[half + subset]
            slopes[group, algorithm] = slope
    return total + add_credit(reals, n_rows * n_sets, shifted, weights, slopes, gradient)


@kernel
def count_risk_sets(
    group: Ints,
    order: Ints,
    tied: Bools,
    n_placed: Ints,
    count: Floats,
    binomial: Floats,
    table: Floats,
) -> None:
    """Add up how often each set of algorithms, as bits, is the one still in the race."""
    sets = np.empty(table.shape[1], dtype=np.int64)
    for row in range(len(order)):
        sets[0], end = 0, order.shape[1]
        while order[row, end - 1] < 0:
            end -= 1
        while end > 0:
            start = end - 1
            while tied[row, start]:
                start -= 1
            size, n_places = end - start, min(n_placed[row], end) - start
            behind = sets[0]
            for member in range(size):
                bit = 1 << order[row, start + member]
                behind |= bit
                for subset in range(1 << member if n_places > 0 else 0):
                    members = (1 << member) + subset
                    sets[members] = sets[subset] | bit
                    left = SUBSET_SIZE[members]
                    if left > size - n_places:
                        table[group[row], sets[members]] += count[row] / binomial[size, left]
            sets[0], end = behind, start
