"""Counting places and pairwise wins, in the same way for the data and for their replicates."""

from dataclasses import dataclass

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.models.kernels.jit import kernel


@dataclass(frozen=True, kw_only=True, eq=False)
class Tally:
    """Counts with a first axis of 3: ties as losses, shared evenly, and as wins.

    Attributes
    ----------
    places : ndarray of shape (3, n_algorithms, width + 1)
        The last column is for ending among the failures, or below `depth=`.
    pairs : ndarray of shape (3, n_algorithms, n_algorithms)
        How often the row was ahead of the column. Two without a place share the point.
    """

    places: Floats
    pairs: Floats


def tally(order: Ints, tied: Bools, n_placed: Ints, count: Floats, n_algorithms: int) -> Tally:
    """Count the places and the pairwise wins of weighted orderings."""
    places = np.zeros((3, n_algorithms, order.shape[1] + 1))
    pairs = np.zeros((n_algorithms, n_algorithms, 4))
    _add_up(
        np.ascontiguousarray(order, dtype=np.int32),
        np.ascontiguousarray(tied),
        np.ascontiguousarray(n_placed, dtype=np.int64),
        np.ascontiguousarray(count, dtype=np.float64),
        places,
        pairs,
    )
    # The kernel counts each meeting once, in the row of the algorithm that is listed first.
    met, lead, least_of_first, least_of_second = np.moveaxis(pairs, -1, 0)
    least = least_of_first + least_of_second.T
    even = (met + met.T + lead - lead.T) / 2
    return Tally(places=places, pairs=np.stack([least, even, met + met.T - least.T]))


@kernel
def _add_up(
    order: Ints, tied: Bools, n_placed: Ints, count: Floats, places: Floats, pairs: Floats
) -> None:
    width = order.shape[1]
    for row in range(len(order)):
        weight, start = count[row], 0
        n_entrants = width
        while order[row, n_entrants - 1] < 0:
            n_entrants -= 1
        while start < n_entrants:
            end = start + 1
            while end < n_entrants and tied[row, end]:
                end += 1
            size = end - start
            seen = min(max(n_placed[row] - start, 0), size)
            for position in range(start, end):
                algorithm = order[row, position]
                for place in range(start, start + seen):
                    places[0, algorithm, place] += weight * (size == 1)
                    places[1, algorithm, place] += weight / size
                    places[2, algorithm, place] += weight
                places[0, algorithm, width] += weight * (seen == 0)
                places[1, algorithm, width] += weight * (size - seen) / size
                places[2, algorithm, width] += weight * (seen < size)
                unseen = weight / 2 * (seen == 0)
                for other in order[row, position + 1 : end]:
                    _meet(pairs[algorithm, other], weight, 0.0, unseen, unseen)
                lead, least = weight * seen / size, weight if seen == size else weight / 2
                for other in order[row, end:n_entrants]:
                    _meet(pairs[algorithm, other], weight, lead, least, unseen)
            start = end


@kernel
def _meet(pair: Floats, weight: float, lead: float, first: float, second: float) -> None:
    pair[0] += weight
    pair[1] += lead
    pair[2] += first
    pair[3] += second
