"""The denominators of a tied block under `ties="share"`: their mean over the block's orders.

When `m` of the block's `t` algorithms are left, they are a uniformly random subset A, so the block
adds the mean of log(rest + w(A)) for m = t, t - 1, ..., one term per place that counts.

Each function takes the first `size` of `weights`. It returns the sum of the terms and its
derivative by `rest`, and writes those by the weights to `slopes`.
"""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import inner_kernel

EXACT_TIE = 8
# Up to this many algorithms, all subsets fit in one table and every tie is exact.
FEW_ALGORITHMS = 12
# Weights of at least exp(-300) can be squared, or multiplied into a running product, safely.
LOG_FLOOR = -300.0
FLUSH_BELOW, FLUSH_ABOVE = 1e-150, 1e150
SUBSET_SIZE = np.array([s.bit_count() for s in range(2**FEW_ALGORITHMS)], dtype=np.uint8)


@inner_kernel
def all_subsets(
    weights: Floats, size: int, rest: float, n_places: int, slopes: Floats, scratch: Floats
) -> tuple[float, float]:
    """The exact mean. `scratch` has four rows of 2**size."""
    if size == 2:
        both, first, second = rest + weights[0] + weights[1], rest + weights[0], rest + weights[1]
        if n_places == 1:
            slopes[0] = slopes[1] = 1 / both
            return np.log(both), 1 / both
        slopes[0], slopes[1] = 1 / both + 0.5 / first, 1 / both + 0.5 / second
        return np.log(both * np.sqrt(first * second)), slopes[0] + 0.5 / second
    sums, by_subset, shares, products = scratch[0], scratch[1], scratch[2], scratch[3]
    sums[0], n_subsets = rest, 1.0
    for member in range(size):
        half, weight, left = np.uint64(1 << member), weights[member], member + 1
        for subset in range(half):
            sums[half + subset] = sums[subset] + weight
        n_subsets = n_subsets * (size - member) / left
        shares[left], products[left] = (1 / n_subsets if left > size - n_places else 0.0), 1.0
    value, by_subset[0] = 0.0, 0.0
    for subset in range(np.uint64(1), np.uint64(1 << size)):
        n_left = SUBSET_SIZE[subset]
        by_subset[subset] = shares[n_left] / sums[subset]
        products[n_left] *= sums[subset]
        if not FLUSH_BELOW < products[n_left] < FLUSH_ABOVE:
            value += shares[n_left] * np.log(products[n_left])
            products[n_left] = 1.0
    for left in range(size - n_places + 1, size + 1):
        value += shares[left] * np.log(products[left])
    for member in range(size - 1, -1, -1):
        half, total = np.uint64(1 << member), 0.0
        for subset in range(half):
            total += by_subset[half + subset]
            by_subset[subset] += by_subset[half + subset]
        slopes[member] = total
    return value, by_subset[0]


@inner_kernel
def two_moments(
    weights: Floats, size: int, rest: float, n_places: int, slopes: Floats
) -> tuple[float, float]:
    """E log X for a log-normal X with the subset sum's mean and variance.

    Efron's approximation is the same without the variance. The last place is exact.
    """
    average = variance = 0.0
    for member in range(size):
        average += weights[member]
    # In this unit every mean lies between 1 / size and 1.
    per_unit, per_member = 1 / (rest + average), 1 / size
    average *= per_member
    for member in range(size):
        variance += ((weights[member] - average) * per_unit) ** 2
    variance *= per_member / (size - 1)
    fewest = max(size - n_places + 1, 2)
    value = by_rest = by_average = by_variance = 0.0
    product = 1.0
    for left in range(fewest, size + 1):
        mean, factor = (rest + left * average) * per_unit, left * (size - left)
        square = mean * mean + factor * variance
        inverse = 1 / (mean * square)
        product *= (mean * mean) ** 2 * (mean * inverse)
        if product < FLUSH_BELOW:
            value, product = value + np.log(product) / 2, 1.0
        by_mean = (2 * square - mean * mean) * inverse
        by_rest += by_mean
        by_average += left * by_mean
        by_variance -= factor * mean * inverse
    value += np.log(product) / 2 - (size + 1 - fewest) * np.log(per_unit)
    by_rest *= per_unit
    by_average *= per_unit * per_member
    by_variance *= per_unit * per_member / (size - 1)
    last_share, product = (per_member if n_places == size else 0.0), 1.0
    for member in range(size):
        alone = rest + weights[member]
        product *= alone
        if not FLUSH_BELOW < product < FLUSH_ABOVE:
            value, product = value + last_share * np.log(product), 1.0
        by_alone = last_share / alone
        by_rest += by_alone
        slopes[member] = (
            by_average + by_variance * (weights[member] - average) * per_unit + by_alone
        )
    return value + last_share * np.log(product), by_rest
