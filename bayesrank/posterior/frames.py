"""The summary and the pairwise table, with the algorithms best first."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from bayesrank._core.arrays import Floats, Ints, spans
from bayesrank._core.formatting import mark
from bayesrank.data.units.bootstrap import DRAWS
from bayesrank.posterior import model_free, observed, strength
from bayesrank.posterior.diagnostics import Diagnostics
from bayesrank.posterior.estimate import IntervalKind, check_interval, credible_interval, describe
from bayesrank.posterior.mixture import Mixture
from bayesrank.posterior.state import FitState

_DRAWS_FOR_DIGITS = 200


def joined_draws(state: FitState, variable: str = "log_weights") -> Floats:
    """The overall weights or log-weights with the chains joined: (draw, algorithm)."""
    values = state.posterior[variable].values
    return values.reshape(-1, values.shape[-1])


def mean_weights(state: FitState) -> Floats:
    """Each algorithm's `prob_best`."""
    return np.asarray(joined_draws(state, "weights").mean(axis=0))


def best_first(state: FitState) -> Ints:
    """The algorithms' positions by falling `prob_best`, also where that underflows."""
    return np.lexsort((-logsumexp(joined_draws(state), axis=0), -mean_weights(state)))


def algorithm_index(state: FitState) -> pd.Index:
    """The names, in the order of the draws."""
    return pd.Index(state.evidence.results.algorithms, name="algorithm")


def share_error(shares: Floats, diagnostics: Diagnostics) -> Floats:
    """About the Monte Carlo error of shares of the draws, which sets the digits shown."""
    n_effective = diagnostics.algorithms["ess_bulk"].median()
    # What no draw shows can still have a probability of 3 in their number.
    return np.asarray(
        np.maximum(np.sqrt(shares * np.abs(1 - shares) / n_effective), 3 / n_effective)
    )


def probability_series(state: FitState, values: Floats, name: str, error: float) -> pd.Series:
    """A probability per algorithm. `error` sets the digits shown."""
    series = pd.Series(values, index=algorithm_index(state), name=name).iloc[best_first(state)]
    return mark(series, probabilities=[name], mcse=error)


def summary_frame(
    state: FitState, diagnostics: Diagnostics, level: float, interval: IntervalKind
) -> pd.DataFrame:
    """See `Fit.summary`."""
    spread = describe(joined_draws(state, "weights").T, level, interval)
    del spread["mean"]
    strongest = strength.prob_strongest(joined_draws(state))
    wins = model_free.win_means(state.rankings)
    win_low, win_high = wins.share_interval(level)
    most_wins = model_free.prob_most_wins(wins, state.evidence.settings.fixed_seed)
    frame = pd.DataFrame(
        {
            "prob_best": mean_weights(state),
            **spread,
            "prob_strongest": strongest,
            "expected_rank": state.mixture.expected_ranks,
            "win_share": observed.win_share(state.rankings),
            "mean_rank": observed.mean_rank(state),
            "n": observed.whole_if_possible(observed.n_units(state.rankings)),
            "win_low": win_low,
            "win_high": win_high,
            "prob_most_wins": most_wins,
            "n_compared": observed.whole_if_possible(observed.n_compared(state.rankings)),
        },
        index=algorithm_index(state),
    ).iloc[best_first(state)]
    mark(
        frame,
        probabilities=["prob_best", "q25", "median", "q75", "ci_low", "ci_high"],
        estimates=["sd", "iqr"],
        mcse=float(diagnostics.algorithms["mcse"].max()),
    )
    errors = {"prob_strongest": share_error(strongest, diagnostics)}
    mark(frame, probabilities=["prob_strongest"], counts=["n"], mcse=errors)
    mark_model_free(frame)
    return mark(frame, estimates=["expected_rank", "mean_rank"], mcse=0.01)


def mark_model_free(frame: pd.DataFrame) -> pd.DataFrame:
    """Say what the summary's columns on the observed wins hold."""
    return mark(
        frame,
        shares=["win_share", "win_low", "win_high"],
        probabilities=["prob_most_wins"],
        counts=["n_compared"],
        mcse=0.5 / DRAWS**0.5,
    )


def pairwise_frame(
    state: FitState, diagnostics: Diagnostics, level: float, interval: IntervalKind
) -> pd.DataFrame:
    """See `Fit.pairwise`."""
    check_interval(level, interval)
    beats, sd, low, high = _beat_matrices(state.mixture, level, interval)
    stronger = strength.prob_stronger(joined_draws(state))
    wins, ties = observed.wins_and_ties(state.rankings)
    counts = observed.whole_if_possible(np.stack([wins, ties, wins.T]))
    rate_names = ["win_rate", "win_low", "win_high"]
    matrices = {
        "prob_beats": beats,
        "ci_low": low,
        "ci_high": high,
        "prob_stronger": stronger,
        **dict(zip(["wins", "ties", "losses"], counts, strict=True)),
        **dict(
            zip(rate_names, model_free.win_rates(state.rankings, wins, ties, level), strict=True)
        ),
    }
    frame = _by_pair(state, diagnostics, matrices, sd, ["prob_beats", "ci_low", "ci_high"])
    return mark(frame, shares=rate_names, counts=["wins", "ties", "losses"])


def pair_probabilities(state: FitState, diagnostics: Diagnostics) -> pd.DataFrame:
    """`prob_beats` and `prob_stronger` of the pairwise table, without its costly intervals."""
    mixture = state.mixture
    few = {name: draws[mixture.spaced(_DRAWS_FOR_DIGITS)] for name, draws in mixture.draws.items()}
    sd = _beat_matrices(replace(mixture, draws=few), 0.5, "equal-tailed")[1]
    stronger = strength.prob_stronger(joined_draws(state))
    matrices = {"prob_beats": mixture.mean_beats, "prob_stronger": stronger}
    return _by_pair(state, diagnostics, matrices, sd, ["prob_beats"])


def _by_pair(
    state: FitState,
    diagnostics: Diagnostics,
    matrices: dict[str, Floats],
    sd_of_beats: Floats,
    of_beats: list[str],
) -> pd.DataFrame:
    order = best_first(state)
    rows, columns = np.nonzero(~np.eye(len(order), dtype=bool))
    names = algorithm_index(state)[order]
    frame = pd.DataFrame(
        {name: matrix[order[rows], order[columns]] for name, matrix in matrices.items()},
        index=pd.MultiIndex([names, names], [rows, columns], names=["algorithm", "opponent"]),
    )
    error = sd_of_beats.max() / np.sqrt(diagnostics.algorithms["ess_bulk"].median())
    errors = dict.fromkeys(of_beats, error)
    errors["prob_stronger"] = share_error(matrices["prob_stronger"], diagnostics)
    return mark(frame, probabilities=errors, mcse=errors)


def _beat_matrices(mixture: Mixture, level: float, interval: IntervalKind) -> Floats:
    """The mean, sd and interval of the chance that i beats j, as four matrices."""
    n_algorithms = len(mixture.model.algorithms)
    matrices = np.zeros((4, n_algorithms, n_algorithms))
    batches = spans(n_algorithms - 1, n_algorithms * mixture.n_draws, 2**23)
    firsts = (range(batch.start, batch.stop) for batch in batches)
    for first, draws in enumerate(chain.from_iterable(map(mixture.prob_beats, firsts))):
        later = slice(first + 1, None)
        mean, sd = draws.mean(axis=1), draws.std(axis=1)
        low, high = credible_interval(np.sort(draws, axis=1), level, interval)
        matrices[:, first, later] = mean, sd, low, high
        matrices[:, later, first] = 1 - mean, sd, 1 - high, 1 - low
    return np.clip(matrices, 0, 1)
