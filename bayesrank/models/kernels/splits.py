"""The part of a plan for rankings of few blocks under `ties="unknown"`, as 0/1 scores give.

A split is a block and all that are behind it. Its integral is that of `unknown_ties.py`, written as

    P = integral over t of  W * product of p over the block * product of q = 1 - p over the rest

so that all splits of a group multiply rows of one table, sixteen nodes at a time. A row of the
plan's table is a split: three heads, and then its algorithms. The reals are the splits' counts.
"""

import numpy as np
from numba import carray

from bayesrank._core.arrays import Floats
from bayesrank.models.kernels.jit import Pointer, inner_kernel
from bayesrank.models.kernels.lanes import LANES, Numbers, load, store, summed
from bayesrank.models.kernels.pointwise import from_top
from bayesrank.models.kernels.unknown_ties import longest_step, reach

GROUP, SIZE, N_ENTRANTS, CELLS = range(4)
# Beyond these the table would be too long, or an integral would lose digits to underflow.
_LOG_FLOOR, _SMALLEST = -60.0, 1e-280


def split_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """The splits come group by group, and within a group by size."""
    shape = (n_groups, n_algorithms)
    shifted, weights, out = np.empty(shape), np.empty(shape), carray(gradient, shape)
    lowest = from_top(carray(log_weights, shape), shifted, weights)
    if not lowest > _LOG_FLOOR:
        return np.nan
    largest = 1
    for row in range(n_rows):
        largest = max(largest, table[row * n_columns + SIZE])
    per_doubling = int(np.ceil(np.log(2) / longest_step(largest + 1)))
    step = np.log(2) / per_doubling
    origin, per_row = reach(2)[0] - np.log(n_algorithms) - 1, 1 / (LANES * step)
    length = int((reach(largest + 1)[1] - lowest - origin) * per_row) + 6
    times, integrand = np.empty((length, LANES)), np.empty((length, LANES))
    for node in range(LANES * length):
        times[node // LANES, node % LANES] = np.exp(origin + node * step)
    # Each algorithm has a stretch of p and one of q, and one for the integrands that hold its p.
    chances = np.empty((2 * n_algorithms * length, LANES))
    tallies = np.empty((n_algorithms * length, LANES))
    total, zero, group, size, early, late = 0.0, 0 * load(times, 0), -1, 0, 0.0, 0.0
    for row in range(n_rows):
        heads = row * n_columns
        if table[heads + GROUP] != group:
            group = table[heads + GROUP]
            _fill(weights[group], times, per_doubling, chances, tallies)
        if table[heads + SIZE] != size:
            size = table[heads + SIZE]
            early, late = reach(size + 1)
        members = range(heads + CELLS, heads + CELLS + size)
        others = range(heads + CELLS + size, heads + CELLS + table[heads + N_ENTRANTS])
        inside = rest = 0.0
        for cell in members:
            inside += weights[np.uint32(group), np.uint32(table[cell])]
        for cell in others:
            rest += weights[np.uint32(group), np.uint32(table[cell])]
        first = int((early - np.log(rest + inside / 2) - origin) * per_row)
        stretch = range(first, int((late - np.log(rest) - origin) * per_row + 1.25), 4)
        area = moment = zero
        for at in stretch:
            a, b, c, d = _four(times, at)
            for cell in range(members.start, others.stop):
                e, f, g, h = _four(
                    chances, (2 * table[cell] + (cell >= others.start)) * length + at
                )
                a, b, c, d = a * e, b * f, c * g, d * h
            e, f, g, h = _four(times, at)
            area, moment = area + ((a + b) + (c + d)), moment + ((a * e + b * f) + (c * g + d * h))
            _put(integrand, at, a, b, c, d)
        whole = summed(area)
        if not whole > _SMALLEST:
            return np.nan
        total, share = total + reals[row] * np.log(rest * whole * step), reals[row] / whole
        for at in stretch:
            a, b, c, d = _four(integrand, at)
            a, b, c, d = a * share, b * share, c * share, d * share
            for cell in members:
                e, f, g, h = _four(tallies, table[cell] * length + at)
                _put(tallies, table[cell] * length + at, a + e, b + f, c + g, d + h)
        by_rest = reals[row] / rest - share * summed(moment)
        for cell in others:
            item = np.uint32(group), np.uint32(table[cell])
            out[item] += weights[item] * by_rest
        if row + 1 == n_rows or table[heads + n_columns + GROUP] != group:
            for algorithm in range(n_algorithms):
                slope, own = zero, algorithm * length
                for at in range(length):
                    odds = load(chances, 2 * own + length + at) / load(chances, 2 * own + at)
                    slope += load(tallies, own + at) * load(times, at) * odds
                out[group, algorithm] += weights[group, algorithm] * summed(slope)
    return total


@inner_kernel
def _fill(
    weights: Floats, times: Floats, per_doubling: int, chances: Floats, tallies: Floats
) -> None:
    """Where the time doubles, q is squared."""
    flat, n_nodes = chances.reshape(chances.size), times.size
    for algorithm in range(len(weights)):
        of_p, of_q = 2 * algorithm * n_nodes, (2 * algorithm + 1) * n_nodes
        for node in range(per_doubling):
            p = -np.expm1(-weights[algorithm] * times[node // LANES, node % LANES])
            store(flat, of_p + node, p)
            store(flat, of_q + node, 1 - p)
        for node in range(per_doubling, n_nodes):
            p, q = load(flat, of_p + node - per_doubling), load(flat, of_q + node - per_doubling)
            p *= 2 - p
            store(flat, of_p + node, p)
            store(flat, of_q + node, 1 - p if p < 0.5 else (q * q if q > 1e-150 else 0.0))
    for row in range(len(tallies)):
        store(tallies, row, 0 * load(times, 0))


@inner_kernel
def _four(array: Floats, row: int) -> tuple[Numbers, ...]:
    return load(array, row), load(array, row + 1), load(array, row + 2), load(array, row + 3)


@inner_kernel
def _put(array: Floats, row: int, a: Numbers, b: Numbers, c: Numbers, d: Numbers) -> None:
    store(array, row, a)
    store(array, row + 1, b)
    store(array, row + 2, c)
    store(array, row + 3, d)
