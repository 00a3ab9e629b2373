"""The win check: does each algorithm come first as often as the model expects?"""

import numpy as np

from bayesrank._core.arrays import Floats, Ints, spans
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.posterior.checks.counts import Counts
from bayesrank.posterior.checks.study_design import Lineups, lineups_of
from bayesrank.posterior.mixture import Mixture
from bayesrank.posterior.observed import wins_and_entries

# The expected wins are smooth in the weights, so a few hundred draws pin them down.
_MOST_DRAWS, _FEWEST_DRAWS, _CELL_BUDGET = 400, 16, 60_000


def win_counts(rankings: Rankings, mixture: Mixture, shift: Floats | float = 0.0) -> Counts:
    """Wins beside their predictive, once the groups' log-weights have moved by `shift`."""
    group = mixture.groups.of_instance[rankings.instance_index]
    lineups = lineups_of(rankings, group, np.ones_like(group))
    n_draws = int(
        np.clip(_CELL_BUDGET // max(lineups.entrants.size, 1), _FEWEST_DRAWS, _MOST_DRAWS)
    )
    draws = mixture.spread(n_draws)[0] + shift
    batches = [_moments(lineups, draws[span]) for span in spans(len(draws), lineups.entrants.size)]
    expected, luck = np.concatenate(batches, axis=1)
    observed, trials = wins_and_entries(rankings)
    outright, with_ties = _fewest_and_most_wins(rankings)
    return Counts(
        trials=trials,
        observed=observed,
        fewest=outright,
        most=with_ties,
        mean=expected.mean(axis=0),
        variance=luck.mean(axis=0) + expected.var(axis=0) * (1 + 1 / len(draws)),
    )


def _moments(lineups: Lineups, draws: Floats) -> Floats:
    """The mean and the variance of the wins given the weights: (2, draw, algorithm)."""
    strength, (n_draws, _, n_algorithms) = lineups.log_weights(draws), draws.shape
    chance = np.exp(strength - strength.max(axis=-1, keepdims=True))
    chance /= chance.sum(axis=-1, keepdims=True)
    wins = chance * lineups.count[:, None]
    # The absent have no chance, so it does not matter whom they are counted for.
    slot = np.arange(n_draws)[:, None, None] * n_algorithms + np.maximum(lineups.entrants, 0)
    totals = [_per_algorithm(slot, v, n_draws * n_algorithms) for v in (wins, wins * (1 - chance))]
    return np.reshape(totals, (2, n_draws, n_algorithms))


def _fewest_and_most_wins(rankings: Rankings) -> tuple[Floats, Floats]:
    first = np.cumsum(~rankings.tied, axis=1) == 1
    row, place = np.nonzero(first & rankings.informative[:, None])
    winner, count, alone = rankings.order[row, place], rankings.count[row], first.sum(axis=1) == 1
    n_algorithms = len(rankings.algorithms)
    return (
        _per_algorithm(winner, count * alone[row], n_algorithms),
        _per_algorithm(winner, count, n_algorithms),
    )


def _per_algorithm(algorithm: Ints, values: Floats, n_algorithms: int) -> Floats:
    return np.bincount(algorithm.ravel(), values.ravel(), n_algorithms).astype(float)
