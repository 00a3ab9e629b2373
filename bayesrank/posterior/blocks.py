"""Draws in blocks of bounded size, so that no query needs much more memory than the draws."""

from collections.abc import Iterator

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.posterior.state import Mixture

# Numbers per block: a few such arrays fit in the processor's cache.
BLOCK_SIZE = 2**17
# Above this, a weight and its reciprocal are ordinary floats.
SAFE_LOG_WEIGHT = -650.0


def spans(n_items: int, item_size: int, block_size: int = BLOCK_SIZE) -> Iterator[slice]:
    """Consecutive slices of at least one item, which hold about `block_size` numbers each."""
    step = max(block_size // max(item_size, 1), 1)
    return (slice(start, min(start + step, n_items)) for start in range(0, n_items, step))


def by_draw(mixture: Mixture) -> Floats:
    """The log-weights with the chains joined: (draw, group, algorithm)."""
    return mixture.log_weights.reshape(-1, *mixture.log_weights.shape[2:])


def components(mixture: Mixture) -> tuple[Floats, Floats]:
    """A row of log-weights per draw and group, and the chance that it ranks a new instance."""
    log_weights = by_draw(mixture)
    n_draws, _, n_algorithms = log_weights.shape
    return log_weights.reshape(-1, n_algorithms), np.tile(mixture.shares / n_draws, n_draws)
