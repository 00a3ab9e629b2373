"""The denominators of a tied block under `ties="share"`: their mean over the block's orders.

When `m` of the block's `t` algorithms are left, they are a uniformly random subset A, so the block
adds the mean of log(rest + w(A)) for m = t, t - 1, ..., one term per place that counts.

Each function takes the first `size` of `weights`. It returns the sum of the terms and its
derivative by `rest`, and writes those by the weights to `slopes`. With `Lanes`, it does so for
several blocks at once.
"""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import inner_kernel
from bayesrank.models.kernels.lanes import Numbers, any_below, load, log, store

EXACT_TIE = 8
# Up to this many algorithms, all subsets fit in one table and every tie is exact.
FEW_ALGORITHMS = 12
# Weights of at least exp(-300) can be squared, or multiplied into a running product, safely.
LOG_FLOOR = -300.0
FLUSH_BELOW, FLUSH_ABOVE = 1e-150, 1e150
SUBSET_SIZE = np.array([s.bit_count() for s in range(2**FEW_ALGORITHMS)], dtype=np.uint8)


@inner_kernel
def scratch_size(largest: int) -> int:
    """The length of the scratch that `all_subsets` needs for blocks up to this size."""
    return (1 << largest) + 2 * largest + 2


@inner_kernel
def all_subsets(
    weights: Floats, size: int, rest: Numbers, n_places: int, slopes: Floats, scratch: Floats
) -> tuple[Numbers, Numbers]:
    """The exact mean."""
    zero = 0 * rest
    if size == 1 or n_places == 1:
        whole = rest
        for member in range(size):
            whole += load(weights, member)
        for member in range(size):
            store(slopes, member, 1 / whole)
        return log(whole), 1 / whole
    if size == 2:
        first, second = rest + load(weights, 0), rest + load(weights, 1)
        both = first + load(weights, 1)
        store(slopes, 0, 1 / both + 0.5 / first)
        store(slopes, 1, 1 / both + 0.5 / second)
        return log(both) + log(first * second) / 2, load(slopes, 0) + 0.5 / second
    # The scratch holds each subset's sum, and later the derivative by it. Then come the share and
    # the product of the subsets of each size.
    shares, products, n_subsets = 1 << size, (1 << size) + size + 1, 1.0
    store(scratch, 0, rest)
    for member in range(size):
        half, weight, left = 1 << member, load(weights, member), member + 1
        for subset in range(half):
            store(scratch, half + subset, load(scratch, subset) + weight)
        n_subsets = n_subsets * (size - member) / left
        store(scratch, shares + left, zero + (1 / n_subsets if left > size - n_places else 0.0))
        store(scratch, products + left, zero + 1)
    value = zero
    store(scratch, 0, zero)
    for subset in range(1, 1 << size):
        n_left, whole = np.int64(SUBSET_SIZE[np.uint64(subset)]), load(scratch, subset)
        share, product = load(scratch, shares + n_left), load(scratch, products + n_left) * whole
        if _must_flush(product):
            value, product = value + share * log(product), zero + 1
        store(scratch, subset, share / whole)
        store(scratch, products + n_left, product)
    for left in range(size - n_places + 1, size + 1):
        value += load(scratch, shares + left) * log(load(scratch, products + left))
    for member in range(size - 1, -1, -1):
        half, total = 1 << member, zero
        for subset in range(half):
            total += load(scratch, half + subset)
            store(scratch, subset, load(scratch, subset) + load(scratch, half + subset))
        store(slopes, member, total)
    return value, load(scratch, 0)


@inner_kernel
def two_moments(
    weights: Floats, size: int, rest: Numbers, n_places: int, slopes: Floats
) -> tuple[Numbers, Numbers]:
    """E log X for a log-normal X with the subset sum's mean and variance.

    Efron's approximation is the same without the variance. The last place is exact.
    """
    average = variance = value = by_rest = by_average = by_variance = zero = 0 * rest
    for member in range(size):
        average += load(weights, member)
    # In this unit every mean lies between 1 / size and 1.
    per_unit, per_member = 1 / (rest + average), 1 / size
    average *= per_member
    for member in range(size):
        deviation = (load(weights, member) - average) * per_unit
        variance += deviation * deviation
    variance *= per_member / (size - 1)
    fewest, product = max(size - n_places + 1, 2), zero + 1
    left, base, each = zero + (fewest - 1), rest * per_unit, average * per_unit
    for _ in range(fewest, size + 1):
        left += 1
        mean, factor = base + left * each, left * (size - left)
        square = mean * mean + factor * variance
        inverse = 1 / (mean * square)
        product *= (mean * mean) * (mean * mean) * (mean * inverse)
        if any_below(product, FLUSH_BELOW):
            value, product = value + log(product) / 2, zero + 1
        by_mean = (2 * square - mean * mean) * inverse
        by_rest += by_mean
        by_average += left * by_mean
        by_variance -= factor * (mean * inverse)
    value += log(product) / 2 - (size + 1 - fewest) * log(per_unit)
    by_rest *= per_unit
    by_average *= per_unit * per_member
    by_variance *= per_unit * per_member / (size - 1)
    last_share, product = (per_member if n_places == size else 0.0), zero + 1
    for member in range(size):
        weight = load(weights, member)
        product *= rest + weight
        if _must_flush(product):
            value, product = value + last_share * log(product), zero + 1
        by_alone = last_share / (rest + weight)
        by_rest += by_alone
        store(slopes, member, by_average + by_variance * (weight - average) * per_unit + by_alone)
    return value + last_share * log(product), by_rest


@inner_kernel
def _must_flush(product: Numbers) -> bool:
    return any_below(product, FLUSH_BELOW) | any_below(FLUSH_ABOVE - product, 0.0)
