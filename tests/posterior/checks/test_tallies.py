from itertools import chain, permutations, product

import numpy as np
import pytest

from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.posterior.checks.tallies import tally


def every_way_to_break_ties(order, tied, n_placed, n_algorithms):
    starts = [place for place in range(len(order)) if not tied[place] and order[place] >= 0]
    ends = [*starts[1:], int((order >= 0).sum())]
    for blocks in product(*(permutations(order[a:b]) for a, b in zip(starts, ends, strict=True))):
        places, pairs = np.zeros((n_algorithms, len(order) + 1)), np.zeros((n_algorithms,) * 2)
        rank = {
            a: place if place < n_placed else len(order) for place, a in enumerate(chain(*blocks))
        }
        for a in rank:
            places[a, rank[a]] = 1
        for a, b in permutations(rank, 2):
            pairs[a, b] = (rank[a] < rank[b]) + (rank[a] == rank[b]) / 2
        yield places, pairs


@pytest.mark.parametrize("depth", [None, 1, 2])
def test_tallies_match_enumeration_with_ties_gaps_failures_and_counts(studies, depth):
    rng = np.random.default_rng(1)
    scores = rng.choice([0, 1, 2, 3, np.nan, -np.inf], size=(40, 5, 1))
    rankings = to_rankings(studies.as_results(scores, counts=rng.integers(1, 4, 40)), depth=depth)
    places, pairs = np.zeros((3, 5, 6)), np.zeros((3, 5, 5))
    rows = rankings.order, rankings.tied, rankings.n_placed, rankings.count
    for order, tied, n_placed, count in zip(*rows, strict=True):
        ways = zip(*every_way_to_break_ties(order, tied, n_placed, 5), strict=True)
        for total, values in zip((places, pairs), ways, strict=True):
            total += count * np.array([f(values, axis=0) for f in (np.min, np.mean, np.max)])
    found = tally(*rows, 5)
    assert found.places == pytest.approx(places)
    assert found.pairs == pytest.approx(pairs)
