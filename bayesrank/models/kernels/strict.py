"""The part of a plan for many rankings without ties, which works on several at a time.

A row of the table is a batch of `LANES` rankings of one group, with as many entrants and places
that count: three heads, and then the algorithms, place by place. The reals are the rankings'
counts, and then how often each algorithm of each group is credited with its log-weight.
"""

import numpy as np
from numba import carray

from bayesrank.models.kernels.jit import Pointer
from bayesrank.models.kernels.pointwise import from_top

LANES = 4
GROUP, N_ENTRANTS, N_PLACED, CELLS = range(4)
# Four sums of weights above exp(-150) can be multiplied safely.
_LOG_FLOOR, _LOG_RANGE = -150.0, 700.0


def strict_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, reals: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """Sum the weights of each ranking from behind, and the sums' inverses from the front."""
    shape, n_items = (n_groups, n_algorithms), n_groups * n_algorithms
    shifted, weights, rows = np.empty(shape), np.empty(shape), carray(table, (n_rows, n_columns))
    lowest = from_top(carray(log_weights, shape), shifted, weights)
    if not lowest > _LOG_FLOOR:
        return np.nan
    numbers, out = carray(reals, LANES * n_rows + n_items), carray(gradient, shape)
    # This many sums can be multiplied before their product leaves the range of a float.
    run = int(_LOG_RANGE / max(-lowest, np.log(n_algorithms + 1.0)))
    shares, tallies = (
        np.zeros((n_columns // LANES + 1, LANES)),
        np.zeros((n_groups, n_algorithms, LANES)),
    )
    total, one, two, three, four = 0.0, np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(LANES)
    for row in range(np.uint64(n_rows)):
        g, n_entrants = np.uint32(rows[row, GROUP]), np.int64(rows[row, N_ENTRANTS])
        n_placed, at = np.int64(rows[row, N_PLACED]), four * row
        ca, cb, cc, cd = numbers[at], numbers[at + one], numbers[at + two], numbers[at + three]
        a = b = c = d = 0.0
        place = n_entrants
        while place > 0:
            counted = place <= n_placed
            stop = max(place - run, 0) if counted else n_placed
            pa = pb = pc = pd = 1.0
            while place > stop:
                place -= 1
                here, cell = np.uint64(place), np.uint64(CELLS + LANES * place)
                a += weights[g, np.uint32(rows[row, cell])]
                b += weights[g, np.uint32(rows[row, cell + one])]
                c += weights[g, np.uint32(rows[row, cell + two])]
                d += weights[g, np.uint32(rows[row, cell + three])]
                shares[here, 0], shares[here, 1], shares[here, 2], shares[here, 3] = a, b, c, d
                pa, pb, pc, pd = pa * a, pb * b, pc * c, pd * d
            if counted:
                total -= ca * np.log(pa) + cb * np.log(pb) + cc * np.log(pc) + cd * np.log(pd)
        a = b = c = d = 0.0
        for here in range(np.uint64(n_entrants)):
            if here < np.uint64(n_placed):
                a, b = a + ca / shares[here, 0], b + cb / shares[here, 1]
                c, d = c + cc / shares[here, 2], d + cd / shares[here, 3]
            cell = np.uint64(CELLS) + four * here
            tallies[g, np.uint32(rows[row, cell]), 0] += a
            tallies[g, np.uint32(rows[row, cell + one]), 1] += b
            tallies[g, np.uint32(rows[row, cell + two]), 2] += c
            tallies[g, np.uint32(rows[row, cell + three]), 3] += d
    for group in range(n_groups):
        for algorithm in range(n_algorithms):
            credit = numbers[LANES * n_rows + group * n_algorithms + algorithm]
            total += credit * shifted[group, algorithm]
            out[group, algorithm] += credit
            for lane in range(LANES):
                out[group, algorithm] -= weights[group, algorithm] * tallies[group, algorithm, lane]
    return total
