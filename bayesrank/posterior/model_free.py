"""How sure the observed wins are, by the Bayesian bootstrap and without any model."""

import numpy as np
from scipy import sparse

from bayesrank._core.arrays import Bools, Floats
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.data.units.bootstrap import Means, share_interval
from bayesrank.posterior.observed import first_places

_SAME_SHARE = 1e-9


def win_means(rankings: Rankings) -> Means:
    """Each algorithm's share of first places in the informative rankings that it entered."""
    to_units, copies = unit_weights(rankings, rankings.informative)
    first = first_places(rankings)
    wins = by_algorithm(rankings, first, first / np.maximum(first.sum(axis=1, keepdims=True), 1))
    if (rankings.n_entrants == len(rankings.algorithms)).all():
        entered = sparse.csr_array(np.ones((len(first), 1)))
    else:
        entered = by_algorithm(rankings, rankings.order != ABSENT, np.ones(first.shape))
    return Means(to_units @ wins, to_units @ entered, copies)


def prob_most_wins(wins: Means, seed: int) -> Floats:
    """The probability that each has the largest true share; NaN for one that was never compared.

    One pseudo-unit, whose win all share, keeps a few wins from giving certainty. Without ties and
    gaps the shares are then Dirichlet(wins + 1/k), which for two algorithms is Jeffreys' Beta.
    """
    n_algorithms = wins.totals.shape[1]
    compared = np.flatnonzero(np.broadcast_to(wins.copies @ wins.sizes > 0, n_algorithms))
    probabilities = np.full(n_algorithms, np.nan)
    if not (k := len(compared)):
        return probabilities
    sizes = wins.sizes if wins.sizes.shape[1] == 1 else wins.sizes[:, compared]
    # The pseudo-unit weighs as much as a typical one, which need not be 1 with families.
    typical = (wins.copies @ (sizes * sizes)).sum() / (wins.copies @ sizes).sum()
    prior = np.full((k, sizes.shape[1]), typical)
    shares = Means(
        sparse.vstack([wins.totals[:, compared], typical * sparse.eye_array(k)], format="csr"),
        sparse.vstack([sizes, sparse.csr_array(prior)], format="csr"),
        np.append(wins.copies, np.full(k, 1 / k)),
    ).draws(np.random.default_rng(seed))
    largest = shares >= shares.max(axis=1, keepdims=True) - _SAME_SHARE
    probabilities[compared] = (largest / largest.sum(axis=1, keepdims=True)).mean(axis=0)
    return probabilities


def win_rates(rankings: Rankings, wins: Floats, ties: Floats, level: float) -> Floats:
    """How often i beat j, with a tie as half, and the ends of its interval: three matrices.

    `wins` and `ties` are those of `observed.wins_and_ties`.
    """
    won, met = wins + ties / 2, wins + ties + wins.T
    to_units, copies = unit_weights(rankings, rankings.count > 0)
    upper = np.triu_indices(len(wins), 1)
    if to_units.nnz == len(copies) and np.allclose(to_units.data, 1):
        # Each unit is a win, a tie or a loss, so the counts say all.
        sums = won, met, wins + ties / 4, won, met
        ends = share_interval(*(part[upper] for part in sums), level=level)
    else:
        ends = _pair_intervals(rankings, to_units, copies, level)
    matrices = np.full((3, *wins.shape), np.nan)
    np.divide(won, met, out=matrices[0], where=met > 0)
    matrices[1:, *upper], matrices[1:, *upper[::-1]] = ends, 1 - ends[::-1]
    return matrices


def _pair_intervals(
    rankings: Rankings, to_units: sparse.csr_array, copies: Floats, level: float
) -> Floats:
    """The ends for each algorithm against each later one, from the rankings that it is in."""
    place = np.cumsum(~rankings.tied, axis=1, dtype=np.int16)
    places = by_algorithm(rankings, rankings.order != ABSENT, place)
    entered, of_ranking, ends = places.tocsc(), to_units.T.tocsr(), []
    for first in range(len(rankings.algorithms) - 1):
        rows = entered.indices[entered.indptr[first] : entered.indptr[first + 1]]
        table = places[rows].toarray()
        own, later = table[:, [first]], table[:, first + 1 :]
        met, units = later > 0, np.unique(of_ranking[rows].indices)
        sums = of_ranking[rows][:, units].T
        half_wins = met * (1 + np.sign(later - own))
        ends.append(Means(sums @ half_wins / 2, sums @ met, copies[units]).share_interval(level))
    return np.hstack(ends)


def unit_weights(rankings: Rankings, keep: Bools) -> tuple[sparse.csr_array, Floats]:
    """What each kept ranking weighs in one copy of its unit, and the copies of each unit."""
    unit, copies = rankings.unit_index, rankings.copies
    if rankings.unit == "run":
        # The rankings of unpaired runs are what single runs may show, and not parts of one unit.
        unit, copies = np.arange(len(rankings.count)), rankings.count
    rows = np.flatnonzero(keep & (rankings.count > 0))
    used, position = np.unique(unit[rows], return_inverse=True)
    weights = rankings.count[rows] / copies[unit[rows]]
    return sparse.csr_array((weights, (position, rows)), (len(used), len(unit))), copies[used]


def by_algorithm(rankings: Rankings, marked: Bools, values: np.ndarray) -> sparse.csr_array:
    """The values of the marked places, as (ranking, algorithm)."""
    starts = np.append(0, np.cumsum(marked.sum(axis=1)))
    shape = len(marked), len(rankings.algorithms)
    return sparse.csr_array((values[marked], rankings.order[marked], starts), shape)
