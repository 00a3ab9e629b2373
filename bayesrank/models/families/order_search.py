"""Finding the most probable orderings of a mixture, given as rows of log-weights with chances.

The log-weights have a first axis for the stages of the family, unless a function says otherwise.
"""

import heapq
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, permutations
from math import factorial

import numpy as np
from scipy.special import log_softmax

from bayesrank._core.arrays import SAFE_LOG_WEIGHT, Floats, Ints, spans

# Work is counted in multiplications, not timed, so that the same call always ends the same way.
_WORK_PER_BRANCHING = 30_000
_WORK_PER_WEIGHT = 40
_CACHED_NUMBERS = 2**24


class SearchTooLong(Exception):
    """The search could not prove its answer within its limit."""


def chance_in_order(log_weights: Floats, places: int) -> Floats:
    """The chance that the first `places` of the last axis lead the rest, in one stage."""
    if log_weights.min() < SAFE_LOG_WEIGHT:
        tails = np.logaddexp.accumulate(log_weights[..., ::-1], axis=-1)[..., ::-1]
        return np.asarray(np.exp((log_weights - tails)[..., :places].sum(axis=-1)))
    weights = np.exp(log_weights)
    tails = np.cumsum(weights[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray((weights[..., :places] / tails[..., :places]).prod(axis=-1))


def enumerate_orders(log_weights: Floats, chances: Floats) -> tuple[Ints, Floats]:
    """Every ordering with its probability.

    Given who is in the first half, the orders of the two halves are independent, so that all
    their combinations are one matrix product over the rows.
    """
    everyone = range(log_weights.shape[2])
    orders, probabilities = [], []
    for front in combinations(everyone, len(everyone) // 2):
        back = tuple(algorithm for algorithm in everyone if algorithm not in front)
        table = np.zeros((factorial(len(front)), factorial(len(back))))
        for rows in spans(len(chances), len(table[0]), 2**16):
            stages = np.exp(log_weights[:, rows].transpose(0, 2, 1), order="C")
            weights, wins = stages[-1], stages[0, list(front)]
            ahead = _all_chances(weights[list(front)], weights[list(back)].sum(axis=0), wins)
            table += (ahead * chances[rows]) @ _all_chances(weights[list(back)], 0.0).T
        firsts, lasts = (np.array(list(permutations(half)), np.int8) for half in (front, back))
        orders.append(
            np.hstack([firsts.repeat(len(lasts), axis=0), np.tile(lasts, (len(firsts), 1))])
        )
        probabilities.append(table.ravel())
    return np.concatenate(orders), np.concatenate(probabilities)


class OrderSearch:
    """Branch and bound over the leading places.

    Within one row, no way to go on is more probable than by falling weight. The mean of that over
    the rows bounds every ordering with a given start.
    """

    def __init__(
        self, log_weights: Floats, chances: Floats, n_orders: int, places: int, most_work: int
    ) -> None:
        self._log_weights, self._chances = log_weights, chances
        self._n_orders, self._places = n_orders, places
        self._found: list[tuple[float, tuple[int, ...]]] = []
        self._work, self._most_work = 0, most_work
        n_cached = _CACHED_NUMBERS // (2 * log_weights.size)
        self._next_place = lru_cache(n_cached)(self._compute_next_place)

    def run(self) -> tuple[Ints, Floats]:
        """The orderings, most probable first. Raises `SearchTooLong` rather than guess."""
        pending = [self._branches((), tuple(range(self._log_weights.shape[2])), self._chances)]
        while pending:
            branch = next(pending[-1], None)
            if branch is None:
                pending.pop()
            else:
                pending.append(self._branches(*branch))
        if not self._found:
            raise SearchTooLong
        probabilities, orders = zip(*sorted(self._found, reverse=True), strict=True)
        return np.array(orders), np.array(probabilities)

    def _branches(
        self, start: tuple[int, ...], rest: tuple[int, ...], chances: Floats
    ) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], Floats]]:
        """Record the orderings that end here, or yield the longer starts that may still matter."""
        self._spend(len(rest) * len(chances) + _WORK_PER_BRANCHING)
        steps, bounds = self._next_place(rest)
        left = self._places - len(start)
        limits = (bounds @ chances).tolist()
        for i in np.argsort(-(steps @ chances), kind="stable").tolist():
            if limits[i] <= self._threshold():
                continue
            longer, others = (*start, rest[i]), rest[:i] + rest[i + 1 :]
            if left == 1 or len(others) == 1:
                self._record(limits[i], (longer + others)[: self._places])
            else:
                yield longer, others, chances * steps[i]

    def _compute_next_place(self, rest: tuple[int, ...]) -> tuple[Floats, Floats]:
        """Per algorithm and row: the chance to come next, and a bound on that with all after it."""
        n_rows, n_algorithms = self._log_weights.shape[1:]
        self._spend(_WORK_PER_WEIGHT * len(rest) * n_rows)
        left = min(self._places - (n_algorithms - len(rest)), len(rest) - 1)
        first_place = len(rest) == n_algorithms
        log_weights = self._log_weights[0 if first_place else -1]
        steps = np.empty((len(rest), n_rows))
        # The sharper bound needs the same weights for the places that follow.
        sharper = left > 1 and not (first_place and len(self._log_weights) > 1)
        bounds = np.empty_like(steps) if sharper else steps
        for rows in spans(n_rows, len(rest)):
            logs = log_softmax(log_weights[rows][:, list(rest)], axis=1)
            steps[:, rows] = np.exp(logs).T
            if sharper:
                ordered = -np.sort(-logs, axis=1)
                # Starting with a weight below those of the best way loses at least their ratio.
                handicap = np.exp(np.minimum(logs - ordered[:, [left - 1]], 0))
                bounds[:, rows] = np.minimum(
                    handicap.T * chance_in_order(ordered, left), steps[:, rows]
                )
        return steps, bounds

    def _threshold(self) -> float:
        return self._found[0][0] if len(self._found) == self._n_orders else 0.0

    def _record(self, probability: float, order: tuple[int, ...]) -> None:
        add = heapq.heappushpop if len(self._found) == self._n_orders else heapq.heappush
        add(self._found, (probability, order))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > self._most_work:
            raise SearchTooLong


def _all_chances(weights: Floats, behind: Floats | float, wins: Floats | None = None) -> Floats:
    """For each permutation of `weights`, the chance of that order ahead of a weight `behind`.

    `wins` are the chances of the first place, where that does not follow `weights`.
    """
    among: dict[tuple[int, ...], Floats] = {(): np.ones((1, weights.shape[1]))}
    for size in range(1, len(weights) + 1):
        for racing in combinations(range(len(weights)), size):
            own = weights[list(racing)]
            chances = np.empty((size, factorial(size - 1), weights.shape[1]))
            later = own / (own.sum(axis=0) + behind)
            for i, step in enumerate(later if wins is None or size < len(weights) else wins):
                np.multiply(step, among[racing[:i] + racing[i + 1 :]], out=chances[i])
            among[racing] = chances.reshape(-1, weights.shape[1])
    return among[racing]
