"""The log-likelihood of each ranking, at any spread of the log-weights.

Arrays are those of `Rankings`; `group` picks each ranking's row of `log_weights`.
"""

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.models.kernels.jit import inner_kernel, kernel
from bayesrank.models.kernels.ties import LOG_FLOOR, tie_scratch, tie_terms


@inner_kernel
def from_top(log_weights: Floats) -> tuple[Floats, float]:
    """Log-weights whose largest in each group is 0, and the lowest of them (NaN if any is)."""
    shifted, lowest = np.empty(log_weights.shape), 0.0
    for group in range(log_weights.shape[0]):
        top = log_weights[group, 0]
        for value in log_weights[group]:
            top = max(top, value)
        for algorithm in range(log_weights.shape[1]):
            shifted[group, algorithm] = value = log_weights[group, algorithm] - top
            if value < lowest or value != value:
                lowest = value
    return shifted, lowest


@kernel
def ranking_terms(
    log_weights: Floats, group: Ints, order: Ints, tied: Bools, n_placed: Ints, factor: Floats
) -> tuple[Floats, Floats]:
    """Each ranking's log-likelihood, and the gradient of their sum weighted by `factor`."""
    n_rankings, width = order.shape
    shifted, lowest = from_top(log_weights)
    # Where weights would underflow, each place is scaled by the largest weight still in the race.
    rescale = not lowest > LOG_FLOOR
    weights = np.exp(shifted)
    values, gradient = np.zeros(n_rankings), np.zeros(shifted.shape)
    scaled, own, passed, shrink = np.empty(width), np.empty(width), np.empty(width), np.ones(width)
    credit, scratch = np.empty(width), tie_scratch(shifted.shape[1])
    for row in range(n_rankings):
        g, n_entrants = group[row], width
        while n_entrants > 0 and order[row, n_entrants - 1] < 0:
            n_entrants -= 1
        value, rest, scale, end = 0.0, 0.0, -np.inf if rescale else 0.0, n_entrants
        while end > 0:
            start = end - 1
            while start > 0 and tied[row, start]:
                start -= 1
            n_places = max(min(n_placed[row], end) - start, 0)
            if rescale:
                previous = scale
                for place in range(start, end):
                    scale = max(scale, shifted[g, order[row, place]])
                shrink[start] = np.exp(previous - scale)
                rest *= shrink[start]
            block_weight = 0.0
            for place in range(start, end):
                algorithm = order[row, place]
                log_weight = shifted[g, algorithm] - scale
                scaled[place] = (
                    np.exp(max(log_weight, LOG_FLOOR)) if rescale else weights[g, algorithm]
                )
                block_weight += scaled[place]
                credit[place], own[place] = n_places / (end - start), 0.0
                value += credit[place] * log_weight
            passed[start] = 0.0
            if n_places > 0 and end - start == 1:
                value -= np.log(rest + block_weight)
                own[start] = passed[start] = 1 / (rest + block_weight)
            elif n_places > 0:
                terms, passed[start] = tie_terms(
                    scaled[start:end], rest, n_places, own[start:end], scratch
                )
                value -= terms
            rest, end = rest + block_weight, start
        values[row], carried, start = value, 0.0, 0
        for place in range(n_entrants):
            if place > 0 and not tied[row, place]:
                carried, start = (carried + passed[start]) * shrink[start], place
            slope = credit[place] - scaled[place] * (carried + own[place])
            gradient[g, order[row, place]] += factor[row] * slope
    return values, gradient


@kernel
def ordering_terms(
    log_weights: Floats,
    group: Ints,
    order: Ints,
    entrants: Ints,
    tied: Bools,
    n_placed: Ints,
    count: Floats,
) -> tuple[Floats, Floats]:
    """`ranking_terms` times `count`, for unchecked rows: an impossible one gets -inf."""
    valid = lists_entrants(order, entrants, log_weights.shape[1])
    checked = order.copy()
    for row in range(len(order)):
        if not (valid[row] and 0 <= group[row] < len(log_weights)):
            valid[row], checked[row] = False, -1
    values, gradient = ranking_terms(log_weights, group, checked, tied, n_placed, count)
    for row in range(len(order)):
        values[row] = values[row] * count[row] if valid[row] else -np.inf
    return values, gradient


@kernel
def lists_entrants(order: Ints, entrants: Ints, n_algorithms: int) -> Bools:
    """Which rows of `order` hold each of their entrants once, and then only padding."""
    valid = np.ones(len(order), dtype=np.bool_)
    expected_in = np.full(n_algorithms, -1)
    for row in range(len(order)):
        n_entrants = 0
        for algorithm in entrants[row]:
            if algorithm >= n_algorithms:
                valid[row] = False
            elif algorithm >= 0:
                expected_in[algorithm] = row
                n_entrants += 1
        for place in range(order.shape[1]):
            algorithm = order[row, place]
            if place >= n_entrants:
                valid[row] &= algorithm < 0
            elif 0 <= algorithm < n_algorithms and expected_in[algorithm] == row:
                expected_in[algorithm] = -1
            else:
                valid[row] = False
    return valid
