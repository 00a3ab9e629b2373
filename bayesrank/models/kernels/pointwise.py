"""The log-likelihood of each ranking, for any ties and any spread of the log-weights.

A row of the table is a ranking: its four heads, and then a cell for each place. A cell is twice
the algorithm, plus 1 if it ties with the place before. `unknown` is None under `ties="share"`,
for which numba then leaves the other rule's code out.
"""

import numpy as np
from numba import carray

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import Pointer, inner_kernel, kernel
from bayesrank.models.kernels.shared_ties import (
    EXACT_TIE,
    FEW_ALGORITHMS,
    FLUSH_BELOW,
    LOG_FLOOR,
    all_subsets,
    scratch_size,
    two_moments,
)
from bayesrank.models.kernels.unknown_ties import any_order, new_grid

GROUP, FIRST_GROUP, N_ENTRANTS, N_PLACED, CELLS = range(5)


def shared_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, counts: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """The part of a plan for any rankings, under `ties="share"`."""
    shape, rows = (n_groups, n_algorithms), carray(table, (n_rows, n_columns))
    out = carray(values, n_values), carray(gradient, shape)
    return _ranking_terms(carray(log_weights, shape), rows, carray(counts, n_rows), None, *out)


def unknown_part(
    log_weights: Pointer, n_groups: int, n_algorithms: int, table: Pointer, n_rows: int,
    n_columns: int, counts: Pointer, gradient: Pointer, values: Pointer, n_values: int,
) -> float:  # fmt: skip
    """The same under `ties="unknown"`."""
    shape, rows = (n_groups, n_algorithms), carray(table, (n_rows, n_columns))
    out = carray(values, n_values), carray(gradient, shape)
    return _ranking_terms(carray(log_weights, shape), rows, carray(counts, n_rows), True, *out)


@kernel
def ordering_terms(
    log_weights: Floats,
    group: Ints,
    first_group: Ints,
    order: Ints,
    entrants: Ints,
    tied: Ints,
    n_placed: Ints,
    count: Floats,
    unknown: bool | None,
) -> tuple[Floats, Floats]:
    """Each ordering's log-likelihood times `count`, and the gradient of their sum.

    Nothing has been checked. A row gets -inf unless it holds each of its entrants once and then
    only padding, and its groups exist and have weights that are not negative.
    """
    (n_groups, n_algorithms), (n_rows, width) = log_weights.shape, order.shape
    table, valid = np.zeros((n_rows, CELLS + width), np.int32), np.zeros(n_rows, np.bool_)
    expected_in, usable = np.zeros(n_algorithms, np.int64), np.zeros(n_groups, np.bool_)
    for g in range(n_groups):
        usable[g] = not np.isnan(log_weights[g].sum())
    for row in range(n_rows):
        g, first, n_entrants = group[row], first_group[row], 0
        fits = 0 <= g < n_groups and 0 <= first < n_groups and usable[g] and usable[first]
        for algorithm in entrants[row]:
            n_entrants += algorithm >= 0
            if 0 <= algorithm < n_algorithms:
                expected_in[algorithm] = row + 1
        for place in range(width):
            algorithm = order[row, place]
            if place >= n_entrants:
                fits &= algorithm < 0
            elif 0 <= algorithm < n_algorithms and expected_in[algorithm] == row + 1:
                expected_in[algorithm] = 0
                table[row, CELLS + place] = 2 * algorithm + (place > 0 and tied[row, place] != 0)
            else:
                fits = False
        if fits:
            table[row, GROUP], table[row, FIRST_GROUP], valid[row] = g, first, True
            table[row, N_ENTRANTS], table[row, N_PLACED] = n_entrants, n_placed[row]
    values, gradient = np.empty(n_rows), np.zeros(log_weights.shape)
    _ranking_terms(log_weights, table, count, unknown, values, gradient)
    for row in range(n_rows):
        values[row] = values[row] * count[row] if valid[row] else -np.inf
    return values, gradient


@inner_kernel
def from_top(log_weights: Floats, shifted: Floats, weights: Floats) -> float:
    """Fill in the weights, the largest of each group being 1, and return the lowest logarithm."""
    lowest = 0.0
    for group in range(log_weights.shape[0]):
        top = log_weights[group, 0]
        for algorithm in range(log_weights.shape[1]):
            top = max(top, log_weights[group, algorithm])
        for algorithm in range(log_weights.shape[1]):
            shifted[group, algorithm] = value = log_weights[group, algorithm] - top
            weights[group, algorithm] = np.exp(value)
            if value < lowest or value != value:
                lowest = value
    return lowest


@inner_kernel
def add_credit(
    reals: Pointer, start: int, shifted: Floats, weights: Floats, slopes: Floats, gradient: Pointer
) -> float:
    """The numerators, whose counts stand in `reals` from `start` on.

    Adds their gradient, and that of denominators whose derivatives by the weights are `slopes`.
    """
    total, n_algorithms = 0.0, shifted.shape[1]
    for group in range(len(shifted)):
        for algorithm in range(n_algorithms):
            item = group * n_algorithms + algorithm
            credit = reals[start + item]
            total += credit * shifted[group, algorithm]
            gradient[item] += credit - weights[group, algorithm] * slopes[group, algorithm]
    return total


@inner_kernel
def _ranking_terms(
    log_weights: Floats,
    table: Ints,
    count: Floats,
    unknown: bool | None,
    values: Floats,
    gradient: Floats,
) -> float:
    """The sum weighted by `count`, whose gradient is added. `values` is filled unless it is empty.

    Each ranking is summed from behind, block by block. Its gradient then follows from the front.
    """
    n_algorithms, n_columns = log_weights.shape[1], table.shape[1]
    shifted, weights = np.empty(log_weights.shape), np.empty(log_weights.shape)
    # Where weights would underflow, each block is scaled by the largest weight still in the race.
    rescale = not from_top(log_weights, shifted, weights) > LOG_FLOOR
    # By cell: the scaled weight, the derivative of its own block's terms by its log-weight, what
    # they fall by per unit of scaled weight behind it, and the ratio of the scales behind and here.
    scaled, direct = np.empty(n_columns), np.empty(n_columns)
    passed, shrink = np.empty(n_columns), np.empty(n_columns)
    block, slopes, lead = np.empty(n_columns), np.empty(n_columns), np.empty(n_columns)
    if unknown is None:
        exact = n_algorithms if n_algorithms <= FEW_ALGORITHMS else EXACT_TIE
        scratch = np.empty(scratch_size(exact))
    else:
        grid = new_grid(n_algorithms, n_columns - CELLS)
    total = 0.0
    for row in range(len(table)):
        first, stop = np.uint32(table[row, FIRST_GROUP]), CELLS + table[row, N_ENTRANTS]
        unplaced, times = CELLS + table[row, N_PLACED], count[row]
        g = np.uint32(table[row, GROUP]) if unplaced > CELLS + 1 else first
        value, product, rest, scale = 0.0, 1.0, 0.0, -np.inf if rescale else 0.0
        end, size = stop, 0
        while end > CELLS:
            start, cell = end - 1, np.uint64(end - 1)
            if not (table[row, cell] & 1 or rescale or (first != g and start == CELLS)):
                scaled[cell] = weight = weights[g, np.uint32(table[row, cell] >> 1)]
                rest, end = rest + weight, start
                direct[cell] = passed[cell] = 0.0
                if start < unplaced:
                    passed[cell] = inverse = 1 / rest
                    direct[cell] = 1 - weight * inverse
                    product *= weight * inverse
                    if product < FLUSH_BELOW:
                        value, product = value + np.log(product), 1.0
                continue

            while table[row, np.uint64(start)] & 1:
                start -= 1
            size, n_places = end - start, max(min(unplaced, end) - start, 0)
            staged, behind, previous, ratio = first != g and start == CELLS, rest, scale, 1.0
            if rescale:
                for at in range(start, end):
                    scale, shrink[at] = max(scale, shifted[g, table[row, at] >> 1]), 1.0
                shrink[end - 1] = ratio = np.exp(previous - scale)
                rest *= ratio
            whole, logs = rest, 0.0
            for member in range(np.uint64(size)):
                cell = np.uint64(start) + member
                algorithm = np.uint32(table[row, cell] >> 1)
                log_weight = shifted[g, algorithm] - scale
                weight = np.exp(max(log_weight, LOG_FLOOR)) if rescale else weights[g, algorithm]
                block[member] = scaled[cell] = weight
                direct[cell] = passed[cell] = 0.0
                whole, logs = whole + weight, logs + log_weight
            if staged:
                _first_place(shifted, weights, rescale, table, row, times, lead, gradient)

            if size == 1 or n_places == 0:
                if staged:
                    value, lead[0] = value + lead[0], 1.0
                elif n_places:
                    value += logs - np.log(whole)
                    direct[start], passed[start] = rest / whole, ratio / whole
            elif unknown is None:
                if size <= exact:
                    terms, by_rest = all_subsets(block, size, rest, n_places, slopes, scratch)
                else:
                    terms, by_rest = two_moments(block, size, rest, n_places, slopes)
                spared, credit = 0.0, (n_places - staged) / size
                if staged:  # the first of the terms gives way to the mean over who leads
                    value, spared = value + np.log(whole), 1 / whole
                    for at in range(size):
                        value, lead[at] = value + lead[at] / size, 1 / size
                value += credit * logs - terms
                passed[end - 1] = (by_rest - spared) * ratio
                for member in range(np.uint64(size)):
                    own = block[member] * (slopes[member] - spared)
                    direct[np.uint64(start) + member] = credit - own
            elif end < stop:
                log_rest, members = np.log(behind) + previous, table[row, start:end]
                value += any_order(
                    grid,
                    shifted,
                    g,
                    members,
                    n_places,
                    log_rest,
                    whole / rest,
                    staged,
                    lead,
                    slopes,
                )
                pushed = 0.0
                for member in range(np.uint64(size)):
                    direct[np.uint64(start) + member] = slopes[member]
                    pushed += slopes[member]
                passed[end - 1] = pushed / behind  # scaling all weights alike changes nothing
            elif staged:  # with nothing below, some order of the block is certain
                for at in range(size):
                    lead[at] = np.exp(lead[at])
            rest, end = whole, start

        for at in range(size if first != g else 0):
            gradient[first, table[row, CELLS + at] >> 1] += times * lead[at]
        if product != 1:
            value += np.log(product)
        if len(values):
            values[row] = value
        total, carried = total + times * value, 0.0
        for here in range(np.uint64(CELLS), np.uint64(stop)):
            slope = direct[here] - scaled[here] * carried
            gradient[g, np.uint32(table[row, here] >> 1)] += times * slope
            carried = (carried * shrink[here] if rescale else carried) + passed[here]
    return total


@inner_kernel
def _first_place(
    shifted: Floats,
    weights: Floats,
    rescale: bool,
    table: Ints,
    row: int,
    times: float,
    lead: Floats,
    gradient: Floats,
) -> None:
    """Put the entrants' log-chances of leading in `lead`, and add their denominator's gradient."""
    first, n_entrants = np.uint32(table[row, FIRST_GROUP]), np.uint64(table[row, N_ENTRANTS])
    top, whole = -np.inf if rescale else 0.0, 0.0
    for place in range(n_entrants if rescale else np.uint64(0)):
        top = max(top, shifted[first, table[row, np.uint64(CELLS) + place] >> 1])
    for place in range(n_entrants):
        algorithm = np.uint32(table[row, np.uint64(CELLS) + place] >> 1)
        weight = np.exp(shifted[first, algorithm] - top) if rescale else weights[first, algorithm]
        lead[place], whole = weight, whole + weight
    per_weight, log_whole = times / whole, top + np.log(whole)
    for place in range(n_entrants):
        algorithm = np.uint32(table[row, np.uint64(CELLS) + place] >> 1)
        gradient[first, algorithm] -= per_weight * lead[place]
        lead[place] = shifted[first, algorithm] - log_whole
