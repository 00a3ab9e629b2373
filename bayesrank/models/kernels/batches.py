"""The parts of a plan for many rankings, which work on `LANES` of them at a time.

A row of the table is a batch of rankings with as many entrants and places that count, and the same
ties. It has two heads, and then the positions of the weights, place by place. With ties it ends
with the start of each place's block. The reals are the rankings' counts, and then how often each
algorithm of each group is credited with its log-weight.
"""

import numpy as np
from numba import carray

from bayesrank.models.kernels.jit import Pointer
from bayesrank.models.kernels.lanes import LANES, gather, load, log, scatter, store, summed
from bayesrank.models.kernels.pointwise import add_credit, from_top
from bayesrank.models.kernels.shared_ties import (
    EXACT_TIE,
    LOG_FLOOR,
    all_subsets,
    scratch_size,
    two_moments,
)

N_ENTRANTS, N_PLACED, CELLS = range(3)
_LOG_RANGE = 700.0


def strict_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """Sum the weights of each ranking from behind, and the sums' inverses from the front."""
    shape = (n_groups, n_algorithms)
    shifted, weights, slopes = np.empty(shape), np.empty(shape), np.zeros(shape)
    lowest = from_top(carray(log_weights, shape), shifted, weights)
    if not lowest > LOG_FLOOR:
        return np.nan
    # This many sums can be multiplied before their product leaves the range of a float.
    run = int(_LOG_RANGE / max(-lowest, np.log(n_algorithms + 1.0)))
    counts, sums = carray(reals, (n_rows, LANES)), np.empty((n_columns // LANES, LANES))
    total = zero = 0 * load(counts, 0)
    for row in range(n_rows):
        heads, count, rest, carried = row * n_columns, load(counts, row), zero, zero
        n_entrants, n_placed = table[heads + N_ENTRANTS], table[heads + N_PLACED]
        cells, place = heads + CELLS, n_entrants
        while place > n_placed:
            place -= 1
            rest += gather(weights, table, cells + LANES * place)
        while place > 0:
            product, stop = zero + 1, max(place - run, 0)
            while place > stop:
                place -= 1
                rest += gather(weights, table, cells + LANES * place)
                store(sums, place, rest)
                product *= rest
            total -= count * log(product)
        while place < n_placed:
            carried += count / load(sums, place)
            scatter(slopes, table, cells + LANES * place, carried)
            place += 1
        while place < n_entrants:
            scatter(slopes, table, cells + LANES * place, carried)
            place += 1
    return summed(total) + add_credit(reals, LANES * n_rows, shifted, weights, slopes, gradient)


def tied_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """The same block by block, under `ties="share"`. Blocks beyond `EXACT_TIE` are not exact."""
    shape, width = (n_groups, n_algorithms), (n_columns - CELLS) // (LANES + 1)
    shifted, weights, slopes = np.empty(shape), np.empty(shape), np.zeros(shape)
    if not from_top(carray(log_weights, shape), shifted, weights) > LOG_FLOOR:
        return np.nan
    counts, scratch = carray(reals, (n_rows, LANES)), np.empty((scratch_size(EXACT_TIE), LANES))
    block, by_member = np.empty((width, LANES)), np.empty((width, LANES))
    # By place: the derivative of its own block's terms, and what the block adds to those behind.
    direct, passed = np.empty((width, LANES)), np.empty((width, LANES))
    total = zero = 0 * load(counts, 0)
    for row in range(n_rows):
        heads, count, rest, carried = row * n_columns, load(counts, row), zero, zero
        n_entrants, n_placed = table[heads + N_ENTRANTS], table[heads + N_PLACED]
        cells, end = heads + CELLS, n_entrants
        while end > 0:
            start, whole = table[cells + LANES * width + end - 1], rest
            size, n_places = end - start, min(n_placed, end) - start
            for member in range(size):
                weight = gather(weights, table, cells + LANES * (start + member))
                store(block, member, weight)
                whole += weight
            if n_places <= 0:
                terms = by_rest = zero
                store(by_member, 0, zero)
            elif size <= EXACT_TIE:
                terms, by_rest = all_subsets(block, size, rest, n_places, by_member, scratch)
            else:
                terms, by_rest = two_moments(block, size, rest, n_places, by_member)
            for member in range(size):
                store(direct, start + member, load(by_member, member))
                store(passed, start + member, zero)
            store(passed, end - 1, by_rest)
            total, rest, end = total - count * terms, whole, start
        for place in range(n_entrants):
            scatter(slopes, table, cells + LANES * place, count * (carried + load(direct, place)))
            carried += load(passed, place)
    return summed(total) + add_credit(reals, LANES * n_rows, shifted, weights, slopes, gradient)
