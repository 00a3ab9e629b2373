"""The probability of an order on a new instance, and the most probable orders."""

from collections.abc import Sequence
from math import comb, factorial

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank.posterior.blocks import SAFE_LOG_WEIGHT, by_draw, components, spans
from bayesrank.posterior.order_search import (
    OrderSearch,
    SearchTooLong,
    chance_in_order,
    enumerate_orders,
)
from bayesrank.posterior.state import Mixture

_MOST_WORK = 10**10
_MOST_ALGORITHMS_ENUMERATED = 10
_MOST_WEIGHTS_SEARCHED = 2**20


def order_draws(mixture: Mixture, order: Sequence[int], places: int) -> Floats:
    """Per (chain, draw), the chance that the first `places` of `order` lead its rest."""
    log_weights = by_draw(mixture)
    draws = np.empty(len(log_weights))
    for rows in spans(len(draws), log_weights[0].size):
        draws[rows] = chance_in_order(log_weights[rows][..., order], places) @ mixture.shares
    return draws.reshape(mixture.log_weights.shape[:2])


def probable_orders(mixture: Mixture, n_orders: int, places: int) -> tuple[Ints, Floats]:
    """The most probable orderings of the first `places` places, and their probabilities.

    The probability is a mean over draws and groups, so sorting the mean weights need not find them.
    """
    if len(mixture.shares) == 1 or mixture.log_weights.size <= _MOST_WEIGHTS_SEARCHED:
        return _most_probable(*components(mixture), n_orders, places)
    orders, _ = _most_probable(*_thinned(mixture), n_orders, places)
    everyone = np.arange(mixture.log_weights.shape[-1])
    completed = ([*order, *np.setdiff1d(everyone, order)] for order in orders)
    probabilities = np.array([order_draws(mixture, order, places).mean() for order in completed])
    best = np.argsort(-probabilities, kind="stable")
    return orders[best], probabilities[best]


def _most_probable(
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
    n_rows, n_algorithms = log_weights.shape
    if not n_algorithms - 1 <= places <= n_algorithms <= _MOST_ALGORITHMS_ENUMERATED:
        return None
    half = n_algorithms // 2
    work = (
        4 * n_rows * comb(n_algorithms, half) * (factorial(half) + factorial(n_algorithms - half))
    )
    return work if work <= _MOST_WORK // 2 and log_weights.min() >= SAFE_LOG_WEIGHT else None


def _thinned(mixture: Mixture) -> tuple[Floats, Floats]:
    """Rows that use all draws equally and each group by its share, but not every pair of them."""
    log_weights = by_draw(mixture)
    n_draws, _, n_algorithms = log_weights.shape
    n_rows = n_draws * max(_MOST_WEIGHTS_SEARCHED // (n_draws * n_algorithms), 1)
    row = np.arange(n_rows)
    group = np.searchsorted(np.cumsum(mixture.shares)[:-1], (row + 0.5) / n_rows)
    return log_weights[row % n_draws, group], np.full(n_rows, 1 / n_rows)
