"""The most probable orders, from log-weights of shape (stage, row, algorithm)."""

from math import comb, factorial

import numpy as np

from bayesrank._core.arrays import SAFE_LOG_WEIGHT, Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank.models.families.order_search import (
    OrderSearch,
    SearchTooLong,
    enumerate_orders,
)

_MOST_WORK = 10**10
_MOST_ALGORITHMS_ENUMERATED = 10


def most_probable(
    log_weights: Floats, chances: Floats, n_orders: int, places: int
) -> tuple[Ints, Floats]:
    """Search, which is quick where some orders stand out; else list all, if they are few."""
    listing_work = _listing_work(log_weights, places)
    try:
        most_work = _MOST_WORK if listing_work is None else listing_work // 8
        return OrderSearch(log_weights, chances, n_orders, places, most_work).run()
    except SearchTooLong:
        if listing_work is None:
            raise InputError(
                f"Too many orders of {places} places are almost equally probable to prove which "
                "are the most probable. Fit fewer algorithms, or ask for fewer places, such as "
                f"`places={min(places - 1, 3) or 1}`."
            ) from None
    orders, probabilities = enumerate_orders(log_weights, chances)
    best = np.argsort(-probabilities, kind="stable")[:n_orders]
    return orders[best, :places], probabilities[best]


def _listing_work(log_weights: Floats, places: int) -> int | None:
    """The work of listing all full orderings, or None where that is not the way."""
    n_rows, n_algorithms = log_weights.shape[1:]
    if not n_algorithms - 1 <= places <= n_algorithms <= _MOST_ALGORITHMS_ENUMERATED:
        return None
    half = n_algorithms // 2
    work = (
        4 * n_rows * comb(n_algorithms, half) * (factorial(half) + factorial(n_algorithms - half))
    )
    return work if work <= _MOST_WORK // 2 and log_weights.min() >= SAFE_LOG_WEIGHT else None
