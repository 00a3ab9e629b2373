"""What was seen, to be shown beside what the model says. Arrays follow the order of algorithms."""

from dataclasses import replace

import numpy as np

from bayesrank._core.arrays import Bools, Floats
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.data.units.cells import summarise_runs
from bayesrank.posterior.state import FitState

# Runs weigh 1/r, and their sums should be whole numbers where they are so on paper.
_COUNT_DECIMALS = 9


def first_places(rankings: Rankings) -> Bools:
    """Which places of each ranking are the first, or tie with it."""
    return (rankings.order != ABSENT) & (np.cumsum(~rankings.tied, axis=1) == 1)


def wins_and_entries(rankings: Rankings) -> tuple[Floats, Floats]:
    """Weighted counts of first places (1/t in a t-way tie) and of informative rankings entered."""
    keep = rankings.informative
    order, count = rankings.order[keep], rankings.count[keep]
    present, first = order != ABSENT, first_places(rankings)[keep]
    n_first, n_algorithms = first.sum(axis=1), len(rankings.algorithms)
    wins = np.bincount(order[first], np.repeat(count / n_first, n_first), n_algorithms)
    entries = np.bincount(order[present], np.repeat(count, present.sum(axis=1)), n_algorithms)
    return wins.astype(float), entries.astype(float)


def win_share(rankings: Rankings) -> Floats:
    """The share of first places in the informative rankings entered; NaN if there are none."""
    wins, entries = wins_and_entries(rankings)
    with np.errstate(invalid="ignore"):
        return wins / entries


def n_units(rankings: Rankings) -> Floats:
    """The units of evidence in which each algorithm ran, failures included."""
    n_algorithms = len(rankings.algorithms)
    present = rankings.order != ABSENT
    unit, algorithm = np.repeat(rankings.unit_index, rankings.n_entrants), rankings.order[present]
    if len(rankings.order) > len(rankings.unit_count):
        entered = np.unique(unit.astype(np.int64) * n_algorithms + algorithm)
        unit, algorithm = np.divmod(entered, n_algorithms)
    per_unit = rankings.copies if rankings.unit == "family" else rankings.unit_count
    totals = np.bincount(algorithm, per_unit[unit], n_algorithms)
    return np.round(totals.astype(float), _COUNT_DECIMALS)


def n_compared(rankings: Rankings) -> Floats:
    """The denominator of `win_share`: the units in which each was ranked against another."""
    return np.round(wins_and_entries(rankings)[1], _COUNT_DECIMALS)


def mean_rank(state: FitState) -> Floats:
    """The mean mid-rank over the covered instances, after averaging runs, by their weights."""
    cells = summarise_runs(state.evidence.ranked_results)
    covered = replace(cells, count=state.evidence.units.evidence * state.covered)
    return covered.mean_ranks(state.evidence.settings.tolerance)


def wins_and_ties(rankings: Rankings) -> tuple[Floats, Floats]:
    """Cell (i, j) counts the rankings in which i beat j, and those in which they tied.

    Two failures tie. All places count, whatever the depth.
    """
    n_algorithms = len(rankings.algorithms)
    order, block = rankings.order.astype(np.int64), np.cumsum(~rankings.tied, axis=1)
    totals = np.zeros(2 * n_algorithms**2)
    for gap in range(1, order.shape[1]):
        met = order[:, gap:] != ABSENT
        tied = block[:, gap:] == block[:, :-gap]
        cell = (tied * n_algorithms + order[:, :-gap]) * n_algorithms + order[:, gap:]
        totals += np.bincount(cell[met], np.repeat(rankings.count, met.sum(axis=1)), len(totals))
    wins, ties = totals.reshape(2, n_algorithms, n_algorithms)
    return np.round(wins, _COUNT_DECIMALS), np.round(ties + ties.T, _COUNT_DECIMALS)


def tie_share(rankings: Rankings) -> float:
    """The weighted share of informative rankings with a tie in a place that counts, or NaN."""
    keep = rankings.informative
    if not keep.any():
        return float("nan")
    place = np.arange(rankings.order.shape[1])
    counted = (place < rankings.n_finished[:, None]) & (place <= rankings.n_placed[:, None])
    has_tie = (rankings.tied & counted).any(axis=1)
    return float(np.average(has_tie[keep], weights=rankings.count[keep]))


def whole_if_possible(counts: Floats) -> np.ndarray:
    """Counts as integers, unless weighted runs have made some of them fractional."""
    return counts.astype(np.int64) if (counts == np.round(counts)).all() else counts
