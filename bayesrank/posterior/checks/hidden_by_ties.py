"""Differences that the data show, and that shared ties drown in noise."""

from dataclasses import replace

import numpy as np
from scipy.special import betainc, ndtri

from bayesrank._core.errors import ModelWarning
from bayesrank._core.formatting import format_count, format_probability
from bayesrank._core.notes import advised
from bayesrank.data.rankings.rankings import ABSENT
from bayesrank.posterior import frames, observed
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.checks.counts import ALPHA
from bayesrank.posterior.checks.study_design import rankings_as_trials
from bayesrank.posterior.state import FitState


def tie_warning(state: FitState, *, leader_only: bool = False) -> ModelWarning | None:
    """Warn of a pair that the sign test separates, and that the fit leaves open for its ties.

    The leader's pairs are corrected for their own number, and the others for that of all pairs.
    """
    if state.model.family.ties != "share" or not observed.tie_share(state.rankings) > 0:
        return None
    rankings, names = rankings_as_trials(state), state.model.algorithms
    wins, ties = observed.wins_and_ties(rankings)
    # Failures, and places below the depth, are in unknown order already.
    counted = rankings.tied_blocks()[0] < rankings.n_placed[:, None]
    if not (counted == (rankings.order != ABSENT)).all():
        placed = replace(rankings, order=np.where(counted, rankings.order, ABSENT))
        ties = observed.wins_and_ties(placed)[1]
    n_pairs = np.full(wins.shape, np.inf if leader_only else len(names) * (len(names) - 1) / 2)
    leader, log_weights = frames.best_first(state)[0], frames.joined_draws(state)
    n_pairs[leader] = n_pairs[:, leader] = len(names) - 1
    pvalue = np.maximum(2 * betainc(np.maximum(wins, 1e-9), wins.T + 1, 0.5), 1e-300) * n_pairs
    drowned = wins - wins.T < ndtri(1 - ALPHA / 2) * np.sqrt(wins + wins.T + ties)
    pairs = np.argwhere((pvalue < ALPHA) & drowned)
    for pair in sorted(map(tuple, pairs), key=lambda pair: (leader not in pair, pvalue[pair])):
        better, worse = pair
        if (stronger := np.mean(log_weights[:, better] > log_weights[:, worse])) < 1 - ALPHA:
            text = (
                f"Shared ties hide a difference: '{names[better]}' has {format_count(wins[pair])} "
                f"wins, {format_count(wins.T[pair])} losses and {format_count(ties[pair])} ties "
                f"against '{names[worse]}', yet is the stronger with a probability of only "
                f"{format_probability(stronger, 0.01)}."
            )
            remedy = 'To let the wins and losses decide, fit with `ties="unknown"`.'
            return ModelWarning(advised(text, remedy, kinds.HIDDEN_BY_TIES, names[better]))
    return None
