"""Who wins more or less often than its lower places suggest."""

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import mark
from bayesrank.posterior import frames
from bayesrank.posterior.estimate import IntervalKind, check_interval, credible_interval
from bayesrank.posterior.state import FitState

# With enough data any difference is certain. One below this is not news.
_SMALLEST_EXCESS = 0.02


def specialists(state: FitState, level: float, interval: IntervalKind) -> pd.DataFrame:
    """See `Fit.specialists`."""
    check_interval(level, interval)
    if len(state.model.family.stages) == 1:
        raise InputError(
            "In this model the same weights decide the first place and the lower ones. Fit with "
            '`model="two-stage"` to tell them apart.'
        )
    first, later = frames.joined_draws(state, "weights"), np.exp(state.mixture.overall(stage=-1))
    excess = first - later
    low, high = credible_interval(excess.T, level, interval)
    matters = np.abs(excess.mean(axis=0)) >= _SMALLEST_EXCESS
    table = pd.DataFrame(
        {
            "prob_best": first.mean(axis=0),
            "later_weight": later.mean(axis=0),
            "excess": excess.mean(axis=0),
            "ci_low": low,
            "ci_high": high,
            "prob_excess": (excess > 0).mean(axis=0),
            "wins": np.select([matters & (low > 0), matters & (high < 0)], ["more", "less"], ""),
        },
        index=frames.algorithm_index(state),
    ).sort_values("excess", ascending=False, kind="stable")
    mark(table, probabilities=["prob_best", "later_weight", "prob_excess"], mcse=0.002)
    return mark(table, estimates=["excess", "ci_low", "ci_high"], mcse=0.002)


def specialists_in_words(state: FitState, level: float = 0.95) -> str:
    """A sentence on them; empty for a model that cannot tell."""
    if len(state.model.family.stages) == 1:
        return ""
    wins = specialists(state, level, "equal-tailed")["wins"]
    named = {"more": wins.index[wins == "more"], "less": wins.index[wins == "less"][::-1]}
    clauses = [f"{how} often: {listing(names, 4)}" for how, names in named.items() if len(names)]
    if not clauses:
        return "No algorithm clearly wins more or less often than its lower places suggest."
    return f"Against what their lower places suggest, these win {'; '.join(clauses)}."
