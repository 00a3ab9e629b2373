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
_P, _Q, _SLOPE = range(3)
# Beyond these the table would be too long, or an integral would lose digits to underflow.
_LOG_FLOOR, _SMALLEST = -60.0, 1e-280
_NEGLIGIBLE = 1e-8


def split_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """The splits come group by group, and within a group by size."""
    shape = (n_groups, n_algorithms)
    shifted, weights = np.empty(shape), np.empty(shape)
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
    chances = np.empty((3 * n_algorithms * length, LANES))
    total, zero, group, size, early, late = 0.0, 0 * load(times, 0), -1, 0, 0.0, 0.0
    # The lanes of an item's slope add up to the derivative by its weight.
    flat, slopes = weights.reshape(weights.size), np.zeros((weights.size, LANES))
    for row in range(n_rows):
        heads = row * n_columns
        if table[heads + GROUP] != group:
            group = table[heads + GROUP]
            _fill(weights[group], times, per_doubling, chances)
        if table[heads + SIZE] != size:
            size = table[heads + SIZE]
            early, late = reach(size + 1)
        members = range(heads + CELLS, heads + CELLS + size)
        others = range(members.stop, members.start + table[heads + N_ENTRANTS])
        base, inside, rest = group * n_algorithms, 0.0, 0.0
        for cell in members:
            inside += load(flat, base + table[cell])
        for cell in others:
            rest += load(flat, base + table[cell])
        first = stop = int((early - np.log(rest + inside / 2) - origin) * per_row)
        last, whole, moment = (late - np.log(rest) - origin) * per_row, 0.0, zero
        while stop <= last:
            a, b, c, d = e, f, g, h = _four(times, stop)
            for cell in members:
                a, b, c, d = _scaled(chances, (3 * table[cell] + _P) * length + stop, a, b, c, d)
            for cell in others:
                a, b, c, d = _scaled(chances, (3 * table[cell] + _Q) * length + stop, a, b, c, d)
            store(integrand, stop, a)
            store(integrand, stop + 1, b)
            store(integrand, stop + 2, c)
            store(integrand, stop + 3, d)
            whole, stop = whole + summed((a + b) + (c + d)), stop + 4
            moment += (a * e + b * f) + (c * g + d * h)
            if summed(d) < _NEGLIGIBLE * whole:  # the integrand has one peak
                break
        if not whole > _SMALLEST:
            return np.nan
        total, share = total + reals[row] * np.log(rest * whole * step), reals[row] / whole
        for at in range(first, stop, 4):
            a, b, c, d = _four(integrand, at)
            a, b, c, d = a * share, b * share, c * share, d * share
            for cell in members:
                e, f, g, h = _scaled(chances, (3 * table[cell] + _SLOPE) * length + at, a, b, c, d)
                item = base + table[cell]
                store(slopes, item, load(slopes, item) + ((e + f) + (g + h)))
        by_rest = reals[row] / (LANES * rest) - share * moment
        for cell in others:
            store(slopes, base + table[cell], load(slopes, base + table[cell]) + by_rest)
    for item in range(len(slopes)):
        gradient[item] += flat[item] * summed(load(slopes, item))
    return total


@inner_kernel
def _fill(weights: Floats, times: Floats, per_doubling: int, chances: Floats) -> None:
    """Each algorithm's p, q and derivative of log p by w. Where the time doubles, q is squared."""
    flat, length = chances.reshape(chances.size), len(times)
    for algorithm in range(len(weights)):
        for node in range(times.size):
            of_p = (3 * algorithm + _P) * times.size + node
            of_q = (3 * algorithm + _Q) * times.size + node
            if node < per_doubling:
                p, q = -np.expm1(-weights[algorithm] * times[node // LANES, node % LANES]), 1.0
            else:
                p, q = load(flat, of_p - per_doubling), load(flat, of_q - per_doubling)
                p *= 2 - p
            store(flat, of_p, p)
            store(flat, of_q, 1 - p if p < 0.5 else (q * q if q > 1e-150 else 0.0))
    for own in range(0, len(chances), 3 * length):
        for at in range(length):
            p, q = load(chances, own + _P * length + at), load(chances, own + _Q * length + at)
            store(chances, own + _SLOPE * length + at, load(times, at) * q / p)


@inner_kernel
def _four(array: Floats, row: int) -> tuple[Numbers, ...]:
    return load(array, row), load(array, row + 1), load(array, row + 2), load(array, row + 3)


@inner_kernel
def _scaled(
    array: Floats, row: int, a: Numbers, b: Numbers, c: Numbers, d: Numbers
) -> tuple[Numbers, ...]:
    e, f, g, h = _four(array, row)
    return a * e, b * f, c * g, d * h
