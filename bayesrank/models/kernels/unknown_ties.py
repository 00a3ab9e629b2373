"""A tied block under `ties="unknown"`: the probability of any order within it.

Let each algorithm arrive after an exponential time whose rate is its weight. The block holds its
places if enough of its members arrive before the first of the rest, whose weights add up to W:

    P = integral over t of  W exp(-W t) Pr(at least n_places members have arrived by t)

The trapezoid rule in log t takes this to about 1e-8. The integrand of n - 1 places is at least
1 / sqrt(n) wide, which sets the step. Blocks share the nodes, and so the tables of each
algorithm's p = 1 - exp(-w t), which are filled as far as they are needed.

In the two-stage model the first place is taken by member i with its share `lead[i]`, and the
other places by the race among the others.
"""

from typing import NamedTuple

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.models.kernels.jit import inner_kernel

# The integrand is left out where it is below exp(-_DROP) of its peak.
_DROP = 21.0
# The tables reach this far in log t on each side of the anchor, in steps of _STEP / 2**level.
_REACH, _STEP = 48.0, 0.24
_NODES = round(2 * _REACH / _STEP)
# With a log-weight beyond this, p is 1 or proportional to the weight at every node.
_CLIP = 90.0
_P, _LOG_P, _SLOPE = range(3)


class Grid(NamedTuple):
    """The tables by node, with the levels one after the other, and room to work in."""

    tables: Floats  # (algorithm, p or log p or its derivative by log w, node); the last row has t
    filled: Ints  # (algorithm, level, start or stop)
    state: Floats  # the group that the tables are for, and the log-weight that counts as 0
    work: Floats


@inner_kernel
def new_grid(n_algorithms: int, width: int) -> Grid:
    """An empty grid for blocks of up to `width`."""
    n_levels = _level(width + 1) + 1
    n_nodes = _NODES * ((1 << n_levels) - 1)
    return Grid(
        np.empty((n_algorithms + 1, 3, n_nodes)),
        np.empty((n_algorithms + 1, n_levels, 2), np.int64),
        np.zeros(2) - 1,
        np.empty((3, n_nodes)),
    )


@inner_kernel
def longest_step(n: int) -> float:
    """The step in log t that is short enough for n - 1 places."""
    return _STEP * np.sqrt(16 / max(n, 16))


@inner_kernel
def reach(n: int) -> tuple[float, float]:
    """Between which log x the integrand matters, if its log has the slope n - x in log x."""
    wide = _DROP / n + np.sqrt(2 * _DROP / n)
    return np.log(n) - 1 - _DROP / n + np.exp(-wide), np.log(n * (1 + wide))


@inner_kernel
def _level(n: int) -> int:
    level = 0
    while n > 16 << 2 * level:
        level += 1
    return level


@inner_kernel
def any_order(
    grid: Grid,
    log_weights: Floats,
    group: np.uint32,
    cells: Ints,
    n_places: int,
    log_rest: float,
    over_rest: float,
    staged: bool,
    lead: Floats,
    slopes: Floats,
) -> float:
    """log P, with its derivatives by the members' log-weights in `slopes`.

    `cells` are twice the members, plus 0 or 1. `over_rest` is the weight of the block and the rest
    over that of the rest. If `staged`, `lead` holds the members' log-chances of leading, and is
    overwritten by the derivatives by them.
    """
    size = len(cells)
    if not (abs(log_rest) < np.inf and over_rest >= 1):
        return -np.inf
    if n_places == 1:
        top, inside = -np.inf, 0.0
        for member in range(size):
            top = max(top, log_weights[group, cells[member] >> 1])
        for member in range(size):
            slopes[member] = np.exp(log_weights[group, cells[member] >> 1] - top)
            inside += slopes[member]
        for member in range(size):
            slopes[member] /= inside * over_rest
        odds = top + np.log(inside) - log_rest
        return min(odds, 0.0) - np.log1p(np.exp(-abs(odds)))
    if size == 2 and over_rest < 1e100 and not staged:
        log_a = log_weights[group, cells[0] >> 1] - log_rest
        log_b = log_weights[group, cells[1] >> 1] - log_rest
        a, b = np.exp(log_a), np.exp(log_b)
        both = 1 / ((1 + a + b) * (2 + a + b))
        slopes[0], slopes[1] = 1 / (1 + a) - a * both, 1 / (1 + b) - b * both
        return log_a + log_b + np.log((2 + a + b) / ((1 + a) * (1 + b) * (1 + a + b)))

    tables, filled, state, work = grid
    ratio = over_rest - 1
    if state[0] != group or abs(log_rest - state[1]) > _REACH - _DROP - 3:
        state[0], state[1] = group, log_rest
        for algorithm in range(len(filled)):
            for level in range(filled.shape[1]):
                filled[algorithm, level, 0] = filled[algorithm, level, 1] = 0
    anchor, shift = state[1], log_rest - state[1]

    # With x = W t, the log-integrand's slope in log t lies between n - x * (1 + ratio) and n - x.
    level, (earliest, latest) = _level(n_places + 1), reach(n_places + 1 - staged)
    step = _STEP / (1 << level)
    earliest -= np.log(1 + (ratio / 2 if n_places == size else ratio))
    zero = _NODES * ((1 << level) - 1) + (_NODES << level) // 2
    first = zero + int(np.floor((max(earliest, -_DROP) - shift) / step))
    n_nodes = zero + int(np.ceil((latest - shift) / step)) + 1 - first
    times, clock = len(tables) - 1, np.exp(shift)
    for member in range(-1, size):
        algorithm = cells[member] >> 1 if member >= 0 else times
        start, stop = filled[algorithm, level, 0], filled[algorithm, level, 1]
        if start > first or stop < first + n_nodes:
            if start == stop:
                start = stop = first
            low, high = min(start, first), max(stop, first + n_nodes)
            filled[algorithm, level, 0], filled[algorithm, level, 1] = low, high
            above = log_weights[group, algorithm] - anchor if member >= 0 else 0.0
            clipped = min(max(above, -_CLIP), _CLIP)
            weight, lost = np.exp(clipped), min(above - clipped, 0.0)
            for new in range(high - low - (stop - start)):
                node = low + new if low + new < start else low + new + stop - start
                if member < 0:
                    tables[times, _P, node] = np.exp((node - zero) * step)
                    continue
                x = weight * tables[times, _P, node]
                tables[algorithm, _P, node] = p = -np.expm1(-x) if x < 40 else 1.0
                tables[algorithm, _LOG_P, node] = np.log(p) + lost
                tables[algorithm, _SLOPE, node] = x * (1 - p) / p

    at, nodes = np.uint64(first), range(np.uint64(n_nodes))
    for node in nodes:
        work[0, node] = (first + np.int64(node) - zero) * step - clock * tables[
            times, _P, at + node
        ]
    if n_places < size:
        value = _cut(tables, work, cells, n_places, first, n_nodes, staged, lead, slopes)
        return value + shift + np.log(step)

    for member in range(size):
        own = np.uint32(cells[member] >> 1)
        for node in nodes:
            work[0, node] += tables[own, _LOG_P, at + node]
    offset, last = 0.0, first + n_nodes - 1
    for node in nodes:
        work[1, node] = 0.0 if staged else 1.0
    if staged:  # the leader's p gives way to its share, so the integrand gains sum(lead / p)
        offset = -np.inf
        for member in range(size):
            lead[member] -= tables[cells[member] >> 1, _LOG_P, last]
            offset = max(offset, lead[member])
        for member in range(size):
            algorithm = cells[member] >> 1
            lead[member] = share = np.exp(lead[member] - offset) * tables[algorithm, _P, last]
            for node in nodes:
                work[1, node] += share / tables[algorithm, _P, at + node]
    peak, total = -np.inf, 0.0
    for node in nodes:
        peak = max(peak, work[0, node])
    for node in nodes:
        work[2, node] = np.exp(work[0, node] - peak)
        work[0, node] = work[2, node] * work[1, node]
        total += work[0, node]
    for member in range(size):
        algorithm, slope, led = cells[member] >> 1, 0.0, 0.0
        for node in nodes:
            slope += work[0, node] * tables[algorithm, _SLOPE, at + node]
        if staged:
            share = lead[member]
            for node in nodes:
                leading = share * work[2, node] / tables[algorithm, _P, at + node]
                led += leading
                slope -= leading * tables[algorithm, _SLOPE, at + node]
        slopes[member] = slope / total
        if staged:
            lead[member] = led / total
    return peak + offset + shift + np.log(step * total)


@inner_kernel
def _cut(
    tables: Floats,
    work: Floats,
    cells: Ints,
    n_places: int,
    first: int,
    n_nodes: int,
    staged: bool,
    lead: Floats,
    slopes: Floats,
) -> float:
    """The sum over the nodes when `depth` cuts through the block, so that only some must arrive.

    Go through the members, strongest first, with the probability of each state: how many have
    arrived, and whether one has led. States are scaled by the p of as many strongest members, so
    that none that matters underflows. The derivatives come from the same steps in reverse.
    """
    size, need, last, top = len(cells), n_places - staged, first + n_nodes - 1, -np.inf
    by_strength, log_p = np.empty(size, np.int64), np.empty(size)
    for member in range(size):
        place, own = member, tables[cells[member] >> 1, _LOG_P, last]
        while place > 0 and log_p[place - 1] < own:
            by_strength[place], log_p[place] = by_strength[place - 1], log_p[place - 1]
            place -= 1
        by_strength[place], log_p[place] = member, own
        top = max(top, lead[member]) if staged else 0.0
    n_states = (need + 1) * (1 + staged)
    ahead, behind = np.zeros((size + 1, n_states, n_nodes)), np.zeros((size + 1, n_states, n_nodes))
    at, nodes, value = np.uint64(first), range(np.uint64(n_nodes)), top
    for place in range(need):
        value += log_p[place]
    for node in nodes:
        ahead[0, 0, node] = 1.0
    for turn in range(2 * size):
        forward = turn < size
        place = turn if forward else 2 * size - 1 - turn
        if turn == size:
            peak, total = -np.inf, 0.0
            for node in nodes:
                work[1, node] = work[0, node] + np.log(ahead[size, n_states - 1, node])
                peak = max(peak, work[1, node])
            for node in nodes:
                total += np.exp(work[1, node] - peak)
            peak += np.log(total)
            value += peak
            for node in nodes:
                behind[size, n_states - 1, node] = np.exp(min(work[0, node] - peak, 700.0))
        member = by_strength[place]
        algorithm, slope, led = cells[member] >> 1, 0.0, 0.0
        share = np.exp(lead[member] - top) if staged else 0.0
        true = np.exp(log_p[place]) / tables[algorithm, _P, last]
        for state in range(n_states):
            arrived = state % (need + 1)
            if arrived > place:
                continue
            # Once enough have arrived, it makes no difference whether another does.
            target, miss, hit = state, 0.0, 0.0
            if arrived < need:
                target, miss = state + 1, true
                hit = np.exp(log_p[place] - log_p[arrived]) / tables[algorithm, _P, last]
            leads = staged and state <= need
            other, by_leading = (state + need + 1, share) if leads else (state, 0.0)
            for node in nodes:
                p, here = tables[algorithm, _P, at + node], ahead[place, state, node]
                if forward:
                    ahead[place + 1, state, node] += here * (1 - miss * p)
                    ahead[place + 1, target, node] += here * hit * p
                    ahead[place + 1, other, node] += here * by_leading
                else:
                    stays = behind[place + 1, state, node]
                    change = p * (hit * behind[place + 1, target, node] - miss * stays)
                    leading = by_leading * behind[place + 1, other, node]
                    behind[place, state, node] = stays + change + leading
                    slope += here * change * tables[algorithm, _SLOPE, at + node]
                    led += here * leading
        if not forward:
            slopes[member], lead[member] = slope, led
    return value
