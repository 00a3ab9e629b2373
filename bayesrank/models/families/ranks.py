"""The probability of each rank on a new instance."""

from functools import cache
from itertools import combinations

import numpy as np

from bayesrank._core.arrays import SAFE_LOG_WEIGHT, Floats, Ints, spans

# The recursion is used while rows x algorithms x 2^algorithms stays below this: about a second.
_MOST_EXACT_WORK = 10**9
# Up to here the recursion costs no more per row than simulating.
_ALWAYS_EXACT = 6
_FEWEST_SIMULATED = 250_000
SIMULATION_ERROR = 0.5 / _FEWEST_SIMULATED**0.5


def rank_probabilities(log_weights: Floats, chances: Floats) -> Floats:
    """See `Family.prob_ranks`. Log-weights have the shape (stage, row, algorithm)."""
    n_rows, n_algorithms = log_weights.shape[1:]
    exact = (
        n_algorithms <= _ALWAYS_EXACT or n_rows * n_algorithms * 2**n_algorithms <= _MOST_EXACT_WORK
    )
    method = exact_rank_probabilities if exact else simulated_rank_probabilities
    return np.clip(method(log_weights, chances), 0, 1)


def exact_rank_probabilities(log_weights: Floats, chances: Floats) -> Floats:
    """Recurse over the set of algorithms that are still in the race, from all of them down."""
    n_algorithms = log_weights.shape[2]
    levels = _subset_levels(n_algorithms)
    table = np.zeros((n_algorithms, n_algorithms))
    for rows in spans(len(chances), max(len(members) for members, _, _ in levels)):
        stages = [np.ascontiguousarray(_bounded_weights(each[rows]).T) for each in log_weights]
        reached = chances[None, rows]
        for rank, (members, leavers, parents) in enumerate(levels):
            weights = stages[-1 if rank else 0]
            rate = reached / (members @ weights)
            table[:, rank] += (weights * (members.T @ rate)).sum(axis=1)
            reached = np.zeros((leavers.shape[1], weights.shape[1]))
            for leaver, parent in zip(leavers, parents, strict=True):
                reached += weights[leaver] * rate[parent]
    return table


def simulated_rank_probabilities(log_weights: Floats, chances: Floats) -> Floats:
    """Simulate orderings from every row, with a fixed seed and the winner summed out.

    The model's ordering is one by the later weights, with a fresh winner moved to its front.
    Averaging over that winner makes the first column exact, and rows and columns still sum to 1.
    """
    n_rows, n_algorithms = log_weights.shape[1:]
    repeats = -(-_FEWEST_SIMULATED // n_rows)
    rng = np.random.default_rng(0)
    size = n_algorithms**2
    table = np.zeros(size)
    for rows in spans(n_rows, n_algorithms):
        block = log_weights[-1, rows]
        shares = np.exp(log_weights[0, rows]) * chances[rows, None] / repeats
        table[::n_algorithms] += shares.sum(axis=0) * repeats
        for _ in range(repeats):
            order = np.argsort(np.log(rng.standard_exponential(block.shape)) - block, axis=1)
            ahead = np.cumsum(np.take_along_axis(shares, order, axis=1), axis=1)
            # An algorithm keeps its rank if the winner was ahead of it, and drops one if behind.
            cells = order * n_algorithms + np.arange(n_algorithms)
            stays, drops = ahead[:, :-1], ahead[:, -1:] - ahead[:, :-1]
            table += np.bincount(cells[:, 1:].ravel(), stays.ravel(), size)
            table += np.bincount(cells[:, :-1].ravel() + 1, drops.ravel(), size)
    return table.reshape(n_algorithms, n_algorithms)


def _bounded_weights(log_weights: Floats) -> Floats:
    """Weights that cannot underflow. Only gaps so wide that no upset is ever seen are narrowed."""
    if log_weights.min() >= SAFE_LOG_WEIGHT:
        return np.exp(log_weights)
    order = np.argsort(-log_weights, axis=1)
    ordered = np.take_along_axis(log_weights, order, axis=1)
    gaps = np.diff(ordered, axis=1, prepend=ordered[:, :1])
    narrowed = np.cumsum(np.maximum(gaps, SAFE_LOG_WEIGHT / (order.shape[1] - 1)), axis=1)
    weights = np.empty_like(log_weights)
    np.put_along_axis(weights, order, np.exp(narrowed), axis=1)
    return weights


@cache
def _subset_levels(n_algorithms: int) -> list[tuple[Floats, Ints, Ints]]:
    """Per rank: who is in each set still racing, and the ways into each set of the next rank.

    A way is the algorithm that leaves and the set that it leaves, as arrays of (way, next set).
    """
    masks = [
        np.array([sum(1 << i for i in kept) for kept in combinations(range(n_algorithms), size)])
        for size in range(n_algorithms, -1, -1)
    ]
    position = np.empty(2**n_algorithms, dtype=np.intp)
    for level in masks:
        position[level] = np.arange(len(level))
    members = [level[:, None] >> np.arange(n_algorithms) & 1 for level in masks]
    levels = []
    for racing, later, later_masks in zip(members, members[1:], masks[1:], strict=False):
        leavers = np.nonzero(later == 0)[1].reshape(len(later), -1).T
        levels.append((racing.astype(float), leavers, position[later_masks | 1 << leavers]))
    return levels
