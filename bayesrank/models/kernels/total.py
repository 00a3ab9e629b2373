"""The log-likelihood of all rankings and its gradient, from the arrays that `plan.py` lays out.

sum_i credit_i log w_i - sum_S d_S log(sum of w over the risk set S)
"""

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import inner_kernel, kernel
from bayesrank.models.kernels.pointwise import from_top, ranking_terms
from bayesrank.models.kernels.ties import (
    LOG_FLOOR,
    spread_subsets,
    sum_subsets,
    tie_scratch,
    tie_terms,
)

LANES = 32
# The sections of a plan's integers, and of its reals.
REAL_BOUNDS, GROUP, ORDER, TIED, N_PLACED, WIDTHS, CELLS, BLOCKS = range(8)
CREDIT, COUNT, SET_COUNT = range(3)
# Neighbouring rankings often share a leader; separate tallies keep their additions from queuing.
_TALLIES = 4
_LOG_RANGE = 700.0


@kernel
def total_terms(log_weights: Floats, ints: Ints, reals: Floats) -> tuple[float, Floats]:
    """The log-likelihood and its gradient at `log_weights` of shape (n_groups, n_algorithms)."""
    shifted, lowest = from_top(log_weights)
    count = _reals(ints, reals, COUNT)
    if not lowest > LOG_FLOOR:
        n_placed = _ints(ints, N_PLACED)
        shape = (len(n_placed), len(_ints(ints, ORDER)) // max(len(n_placed), 1))
        order, tied = _ints(ints, ORDER).reshape(shape), _ints(ints, TIED).reshape(shape) != 0
        values, gradient = ranking_terms(shifted, _ints(ints, GROUP), order, tied, n_placed, count)
        return (values * count[: len(values)]).sum(), gradient

    flat, n_algorithms = shifted.ravel(), shifted.shape[1]
    weights, slopes = np.zeros(len(flat) + 1), np.zeros(len(flat))  # the extra 0 is for padding
    for item in range(len(flat)):
        weights[item] = np.exp(flat[item])
    set_count = _reals(ints, reals, SET_COUNT)
    if len(set_count):
        value = -_by_risk_set(weights, n_algorithms, set_count, slopes)
    else:
        # This many sums can be multiplied before their product leaves the range of a float.
        run = int(_LOG_RANGE / max(-lowest, np.log(n_algorithms + 1.0)))
        value = -_by_place(weights, n_algorithms, ints, count, run, slopes)
    credit = _reals(ints, reals, CREDIT)
    for item in range(len(flat)):
        value += credit[item] * flat[item]
        slopes[item] = credit[item] - weights[item] * slopes[item]
    return value, slopes.reshape(shifted.shape)


@inner_kernel
def _ints(ints: Ints, section: int) -> Ints:
    return ints[ints[section] : ints[section + 1]]


@inner_kernel
def _reals(ints: Ints, reals: Floats, section: int) -> Floats:
    bounds = _ints(ints, REAL_BOUNDS)
    return reals[bounds[section] : bounds[section + 1]]


@inner_kernel
def _by_risk_set(weights: Floats, n_algorithms: int, set_count: Floats, slopes: Floats) -> float:
    n_sets, total = 1 << n_algorithms, 0.0
    sums = np.empty(n_sets)
    for group in range(len(set_count) // n_sets):
        members = slice(group * n_algorithms, (group + 1) * n_algorithms)
        counts = set_count[group * n_sets : (group + 1) * n_sets]
        sum_subsets(weights[members], 0.0, sums)
        for subset in range(1, n_sets):
            if counts[subset] > 0:
                total += counts[subset] * np.log(sums[subset])
        for subset in range(1, n_sets):
            sums[subset] = counts[subset] / sums[subset]
        spread_subsets(sums, slopes[members])
    return total


@inner_kernel
def _by_place(
    weights: Floats, n_algorithms: int, ints: Ints, count: Floats, run: int, slopes: Floats
) -> float:
    """Work on `LANES` rankings at a time, place by place, so that the inner loops vectorise.

    A cell is twice its item, plus 1 if the sum from there on is a denominator. A block is a tie:
    its ranking, first place, size, and places that count.
    """
    widths, all_cells, blocks = _ints(ints, WIDTHS), _ints(ints, CELLS), _ints(ints, BLOCKS)
    widest = widths[0] if len(widths) else 0
    room = (widest + 1) * LANES
    sums, shares, denominators = np.empty(room), np.empty(room), np.empty(room)
    products, tallies = np.empty(LANES), np.zeros(len(weights) * _TALLIES)
    members, slopes_of = np.empty(widest), np.empty(widest)
    scratch = tie_scratch(n_algorithms if len(blocks) else 0)
    total, end, block = 0.0, 0, 0
    for batch in range(len(widths)):
        start, end = end, end + widths[batch] * LANES
        cells, counts = all_cells[start:end], count[batch * LANES : (batch + 1) * LANES]
        _sum_from_behind(cells, weights, sums)
        _invert(cells, sums, denominators, shares)
        for first in range(0, len(cells), run * LANES):
            last = min(first + run * LANES, len(cells))
            total += _log_products(denominators[first:last], counts, products)
        while block < len(blocks) and blocks[block] < (batch + 1) * LANES:
            lane, size, n_places = blocks[block] % LANES, blocks[block + 2], blocks[block + 3]
            top = blocks[block + 1] * LANES + lane
            behind = top + size * LANES
            for member in range(size):
                members[member] = weights[cells[top + member * LANES] >> 1]
            terms, by_rest = tie_terms(
                members[:size], sums[behind], n_places, slopes_of[:size], scratch
            )
            total += counts[lane] * terms
            shares[behind] += by_rest
            for member in range(size):
                item = cells[top + member * LANES] >> 1
                tallies[item * _TALLIES] += counts[lane] * slopes_of[member]
            block += 4
        _tally(cells, counts, shares, tallies)
    for tally in range(len(slopes) * _TALLIES):
        slopes[tally // _TALLIES] += tallies[tally]
    return total


# Each pass below is one plain loop, which the compiler can vectorise. Unsigned positions spare it
# the test for negative ones.


@inner_kernel
def _sum_from_behind(cells: Ints, weights: Floats, sums: Floats) -> None:
    for lane in range(LANES):
        sums[len(cells) + lane] = 0.0
    for back in range(len(cells)):
        cell = np.uint64(len(cells) - 1 - back)
        sums[cell] = sums[cell + np.uint64(LANES)] + weights[np.uint32(cells[cell] >> 1)]


@inner_kernel
def _invert(cells: Ints, sums: Floats, denominators: Floats, shares: Floats) -> None:
    for cell in range(len(cells)):
        denominator = sums[cell] if cells[cell] & 1 else 1.0
        denominators[cell] = denominator
        shares[cell] = (1.0 if cells[cell] & 1 else 0.0) / denominator
    for lane in range(LANES):
        shares[len(cells) + lane] = 0.0


@inner_kernel
def _log_products(denominators: Floats, counts: Floats, products: Floats) -> float:
    products[:] = 1.0
    for first in range(0, len(denominators), LANES):
        for lane in range(len(products)):
            products[lane] *= denominators[np.uint64(first + lane)]
    total = 0.0
    for lane in range(len(products)):
        if counts[lane] > 0:
            total += counts[lane] * np.log(products[lane])
    return total


@inner_kernel
def _tally(cells: Ints, counts: Floats, shares: Floats, tallies: Floats) -> None:
    """An algorithm is in the risk sets of its own place and of all before it."""
    for cell in range(len(cells)):
        shares[cell + LANES] += shares[cell]
    for cell in range(np.uint64(len(cells))):
        tally = np.uint32(cells[cell] >> 1) * np.uint64(_TALLIES) + cell % np.uint64(_TALLIES)
        tallies[tally] += shares[cell] * counts[cell % np.uint64(LANES)]
