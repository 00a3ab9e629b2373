"""The denominators of a tied block, averaged over its orders.

When `m` of the block's `t` algorithms are left, they are a uniformly random subset A, so the block
adds the mean of log(rest + w(A)) for m = t, t - 1, ..., one term per place that counts.
"""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import inner_kernel

EXACT_TIE = 8
# Up to this many algorithms, all subsets fit in one table and every tie is exact.
FEW_ALGORITHMS = 12
# Weights of at least exp(-300) can be squared, or multiplied into a running product, safely.
LOG_FLOOR = -300.0
_FLUSH_BELOW, _FLUSH_ABOVE = 1e-150, 1e150
SUBSET_SIZE = np.array([s.bit_count() for s in range(2**FEW_ALGORITHMS)], dtype=np.uint8)


@inner_kernel
def largest_exact_tie(n_algorithms: int) -> int:
    return n_algorithms if n_algorithms <= FEW_ALGORITHMS else EXACT_TIE


@inner_kernel
def tie_scratch(n_algorithms: int) -> Floats:
    """Room for `tie_terms`: subset sums, their slopes, and two values per subset size."""
    return np.empty((4, 2 ** largest_exact_tie(n_algorithms)))


@inner_kernel
def tie_terms(
    weights: Floats, rest: float, n_places: int, slopes: Floats, scratch: Floats
) -> tuple[float, float]:
    """The sum of the terms, and its derivative by `rest`. Those by `weights` go to `slopes`."""
    size = len(weights)
    if size == 2:
        both, first, second = rest + weights[0] + weights[1], rest + weights[0], rest + weights[1]
        if n_places == 1:
            slopes[0] = slopes[1] = 1 / both
            return np.log(both), 1 / both
        slopes[0], slopes[1] = 1 / both + 0.5 / first, 1 / both + 0.5 / second
        return np.log(both * np.sqrt(first * second)), slopes[0] + 0.5 / second
    if size <= FEW_ALGORITHMS and 1 << size <= scratch.shape[1]:
        return _all_subsets(weights, rest, n_places, slopes, scratch)
    return _two_moments(weights, rest, n_places, slopes)


@inner_kernel
def sum_subsets(weights: Floats, rest: float, sums: Floats) -> None:
    """Fill `sums[s]` with `rest` plus the weights whose bits are set in `s`."""
    sums[0] = rest
    for member in range(len(weights)):
        half, weight = np.uint64(1 << member), weights[member]
        for subset in range(half):
            sums[half + subset] = sums[subset] + weight


@inner_kernel
def spread_subsets(by_subset: Floats, by_member: Floats) -> float:
    """The reverse of `sum_subsets`: total the subsets that hold each member, and all of them."""
    for member in range(len(by_member) - 1, -1, -1):
        half, total = np.uint64(1 << member), 0.0
        for subset in range(half):
            total += by_subset[half + subset]
            by_subset[subset] += by_subset[half + subset]
        by_member[member] = total
    return by_subset[0]


@inner_kernel
def _all_subsets(
    weights: Floats, rest: float, n_places: int, slopes: Floats, scratch: Floats
) -> tuple[float, float]:
    size = len(weights)
    sums, by_subset, shares, products = scratch[0], scratch[1], scratch[2], scratch[3]
    sum_subsets(weights, rest, sums)
    n_subsets = 1.0
    for left in range(1, size + 1):
        n_subsets = n_subsets * (size - left + 1) / left
        shares[left], products[left] = (1 / n_subsets if left > size - n_places else 0.0), 1.0
    value, by_subset[0] = 0.0, 0.0
    for subset in range(1, 1 << size):
        left = SUBSET_SIZE[subset]
        by_subset[subset] = shares[left] / sums[subset]
        products[left] *= sums[subset]
        if not _FLUSH_BELOW < products[left] < _FLUSH_ABOVE:
            value += shares[left] * np.log(products[left])
            products[left] = 1.0
    for left in range(size - n_places + 1, size + 1):
        value += shares[left] * np.log(products[left])
    return value, spread_subsets(by_subset, slopes)


@inner_kernel
def _two_moments(
    weights: Floats, rest: float, n_places: int, slopes: Floats
) -> tuple[float, float]:
    """E log X for a log-normal X with the subset sum's mean and variance.

    Efron's approximation is the same without the variance. The last place is exact.
    """
    size = len(weights)
    average, variance = weights.sum() / size, 0.0
    for weight in weights:
        variance += (weight - average) ** 2 / size
    value = by_rest = by_average = by_variance = 0.0
    for left in range(max(size - n_places + 1, 2), size + 1):
        mean, factor = rest + left * average, left * (size - left) / (size - 1)
        square = mean * mean + factor * variance
        value += np.log(mean * (mean / np.sqrt(square)))
        by_mean = 2 / mean - mean / square
        by_rest += by_mean
        by_average += left * by_mean
        by_variance -= 0.5 * factor / square
    for member in range(size):
        slopes[member] = (by_average + 2 * by_variance * (weights[member] - average)) / size
        if n_places == size:
            value += np.log(rest + weights[member]) / size
            slopes[member] += 1 / (size * (rest + weights[member]))
            by_rest += 1 / (size * (rest + weights[member]))
    return value, by_rest
