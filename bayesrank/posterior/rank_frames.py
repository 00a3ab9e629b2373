"""Tables of ranks and orders, alike for a new instance and for the order of the weights."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import mark
from bayesrank._core.validation import check_count, check_probability
from bayesrank.posterior.diagnostics import Diagnostics
from bayesrank.posterior.frames import algorithm_index, best_first, share_error
from bayesrank.posterior.state import FitState

_MOST_ALGORITHMS_IN_FULL = 8
_PODIUM = 3


def checked_places(places: int | None, n_algorithms: int) -> int:
    """How many leading places to answer for."""
    if places is None:
        return n_algorithms if n_algorithms <= _MOST_ALGORITHMS_IN_FULL else _PODIUM
    if check_count("places", places) > n_algorithms:
        raise InputError(
            f"`places=` is {places}, but there are {n_algorithms} algorithms. Give a number from 1 "
            f"to {n_algorithms}."
        )
    return int(places)


def rank_frame(state: FitState, probabilities: Floats, error: float) -> pd.DataFrame:
    """A row per algorithm and a column per rank. `error` sets the digits shown."""
    columns = pd.RangeIndex(1, len(probabilities) + 1, name="rank")
    order = best_first(state)
    frame = pd.DataFrame(probabilities[order], algorithm_index(state)[order], columns)
    return mark(frame, probabilities=columns, mcse=error)


def interval_frame(state: FitState, probabilities: Floats, level: float) -> pd.DataFrame:
    """See `Fit.rank_intervals`."""
    columns = _rank_quantiles(probabilities, check_probability("level", level))
    return pd.DataFrame(columns, index=algorithm_index(state)).iloc[best_first(state)]


def order_frame(
    algorithms: Sequence[str],
    orders: Ints,
    probabilities: Floats,
    counted: Diagnostics | None = None,
) -> pd.DataFrame:
    """See `Fit.probable_orders`. Pass `counted` where the probabilities are shares of the draws."""
    named = [tuple(algorithms[position] for position in order) for order in orders]
    frame = pd.DataFrame({"order": named, "probability": probabilities})
    if counted:
        errors = {"probability": share_error(probabilities, counted)}
        return mark(frame, probabilities=errors, mcse=errors)
    # Full orders are often far less probable than 0.001, and then print to significant digits.
    return mark(frame, probabilities=["probability"]) if probabilities.min() >= 0.01 else frame


def _rank_quantiles(probabilities: Floats, level: float) -> dict[str, Ints | Floats]:
    """Each row's median rank, its equal-tailed interval, and the probability inside that."""
    below = np.cumsum(probabilities, axis=1)
    tail, rounding = (1 - level) / 2, 1e-12
    low = (below[:, :-1] <= tail + rounding).sum(axis=1)
    high = (below[:, :-1] < 1 - tail - rounding).sum(axis=1)
    rank = np.arange(probabilities.shape[1])
    inside = (low[:, None] <= rank) & (rank <= high[:, None])
    return {
        "median": (below[:, :-1] < 0.5 - rounding).sum(axis=1) + 1,
        "ci_low": low + 1,
        "ci_high": high + 1,
        "prob_inside": np.minimum((probabilities * inside).sum(axis=1), 1),
    }
