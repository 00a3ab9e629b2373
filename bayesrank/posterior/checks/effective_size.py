"""How many instances a posterior is worth, with its prior and what it borrows from other strata."""

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.special import softmax

from bayesrank._core.arrays import Floats
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.families import Family
from bayesrank.posterior import frames
from bayesrank.posterior.checks.study_design import Lineups, lineups_of
from bayesrank.posterior.state import FitState

_MOST_GROUPS = 40
_MOST_RANKINGS, _FEWEST_RANKINGS, _CELL_BUDGET = 2000, 20, 4_000_000


def posterior_worth(state: FitState, rng: np.random.Generator) -> float:
    """The number of new units that would tell as much about the lead as is known now.

    The lead is the difference of the two largest weights. Its variance in an estimate from one new
    unit (the inverse Fisher information) is divided by its posterior variance. New units are taken
    to be like the present ones: spread over the groups as they are, with their gaps and failures,
    and their ties if those hide an order.
    """
    first, second = frames.best_first(state)[:2]
    weights = frames.joined_draws(state, "weights")
    rankings = state.rankings if state.rankings.informative.any() else state.evidence.rankings
    telling = state.model.family.evidence_on_weights(rankings.take(rankings.informative))
    unknown = state.model.family.ties == "unknown"
    lineups, _ = lineups_of(telling, np.zeros_like(telling.instance_index), ties=unknown)
    allocation, shares = _allocation(state), state.mixture.shares
    groups = np.arange(len(shares))
    if len(groups) > _MOST_GROUPS:
        groups = rng.choice(groups, _MOST_GROUPS, replace=False)
    cells = len(groups) * lineups.entrants.shape[1] * weights.shape[1]
    n_rankings = int(np.clip(_CELL_BUDGET // cells, _FEWEST_RANKINGS, _MOST_RANKINGS))
    means = reduce(np.add, (np.exp(block[0]).sum(axis=0) for block in state.mixture.blocks()))
    variances = []
    for group in groups:
        mean = np.maximum(means[group] / len(weights), 1e-200)
        slope = -mean * (mean[first] - mean[second])
        slope[[first, second]] += mean[first], -mean[second]
        sample = _sampled(lineups, n_rankings, rng)
        order = sample.simulate(Family(), np.log(mean)[None, None], rng).astype(np.int32)
        simulated = replace(telling, order=order, tied=sample.tied, n_finished=sample.n_placed)
        direction = np.linalg.lstsq(_information(np.log(mean), simulated), slope, rcond=1e-9)[0]
        spread = slope @ direction / _left_by_ties(np.log(mean), simulated, direction)
        variances.append(spread * shares[group] ** 2 / allocation[group])
    useful = lineups.count.sum() / rankings.count.sum()
    per_unit = np.mean(variances) * len(shares) / useful
    lead_variance = max((weights[:, first] - weights[:, second]).var(), 1e-300)
    units = state.evidence.units  # a family of battles weighs more than one ranking
    in_rankings = np.clip(per_unit / lead_variance, max(state.rankings.count.sum(), 1), 1e12)
    return float(in_rankings * units.portion.sum() / units.evidence.sum())


def _allocation(state: FitState) -> Floats:
    """The share of the units that each group has; equal shares if there are none."""
    rankings, mixture = state.rankings, state.mixture
    group = mixture.groups.of_instance[rankings.instance_index]
    units = np.bincount(group, rankings.count, len(mixture.shares))
    units = np.where(units > 0, units, 1)
    return np.asarray(units / units.sum())


def _sampled(lineups: Lineups, n_rankings: int, rng: np.random.Generator) -> Lineups:
    ends = np.floor(n_rankings * np.cumsum(lineups.count) / lineups.count.sum() + rng.random())
    return lineups.repeated(np.diff(ends, prepend=0).astype(int))


def _information(log_weights: Floats, simulated: Rankings) -> Floats:
    """The Fisher information of one ranking about the log-weights, from simulated ones."""
    order, n_algorithms = simulated.order, len(log_weights)
    place = np.full((len(order), n_algorithms + 1), ABSENT)
    np.put_along_axis(place, order, np.arange(order.shape[1]), axis=1)  # padding: the last column
    row, stage = np.nonzero(np.arange(order.shape[1]) < simulated.n_placed[:, None])
    in_race = place[row, :-1] >= stage[:, None]
    chances = softmax(np.where(in_race, log_weights, -np.inf), axis=1)
    return np.asarray((np.diag(chances.sum(axis=0)) - chances.T @ chances) / len(order))


def _left_by_ties(log_weights: Floats, simulated: Rankings, direction: Floats) -> float:
    """The share of the information in this direction that is left when ties hide the order."""
    if not simulated.tied.any():
        return 1.0
    from bayesrank.models.kernels import total_log_likelihood

    rows = np.arange(n := len(simulated.order))
    squares = []
    for tied in (simulated.tied, np.zeros_like(simulated.tied)):
        rankings = replace(simulated, tied=tied, count=np.ones(n))
        scores = total_log_likelihood(rankings, rows, n, ties="unknown")(
            np.tile(log_weights, (n, 1))
        )
        squares.append(((scores[1] @ direction) ** 2).sum())
    return float(np.clip(squares[0] / max(squares[1], 1e-300), 1 / n, 1))
