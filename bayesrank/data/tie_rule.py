"""Sorting scores into places: the one rule for ties and failures."""

from dataclasses import dataclass

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints, group_sizes, group_starts, place_in_group

# Derived values are equal when they agree to 12 significant digits of their inputs.
RELATIVE_PRECISION = 1e-12


@dataclass(frozen=True, kw_only=True)
class Places:
    """Entries sorted by ranking and then best first.

    `order` holds the entries' original positions, `starts` where each ranking begins, and `tied`
    whether an entry equals the one before it.
    """

    order: Ints
    starts: Ints
    tied: Bools

    def mid_ranks(self) -> Floats:
        """Each entry's rank in its ranking, in the original order; ties share their mean rank."""
        n_entries = len(self.order)
        blocks = np.flatnonzero(~self.tied)
        sizes = group_sizes(blocks, n_entries)
        first = place_in_group(self.starts, n_entries)[blocks]
        ranks = np.empty(n_entries)
        ranks[self.order] = np.repeat(first + (sizes + 1) / 2, sizes)
        return ranks


def sort_into_places(
    ranking: Ints,
    loss: Floats,
    *,
    failed_share: Floats | None = None,
    magnitude: Floats | None = None,
    tolerance: float = 0.0,
) -> Places:
    """Rank the entries of each ranking by `loss`, lowest first.

    Entries with a larger `failed_share` come later whatever their loss, and equal positive shares
    tie. `magnitude` is the size of the inputs behind a derived loss, and 0 for a raw one. Sorted
    neighbours within `tolerance` chain into one tied block.
    """
    share = np.isposinf(loss).astype(float) if failed_share is None else failed_share
    order = np.lexsort((loss, share, ranking) if failed_share is not None else (loss, ranking))
    ranking, loss, share = ranking[order], loss[order], share[order]
    slack: Floats | float = tolerance
    with np.errstate(invalid="ignore", over="ignore"):
        if tolerance > 0:
            # 0.4 - 0.3 exceeds 0.1 in binary, yet lies within a tolerance of 0.1.
            slack = tolerance + 4 * np.spacing(np.maximum(np.abs(loss[1:]), np.abs(loss[:-1])))
        if magnitude is not None:
            size = magnitude[order]
            slack = slack + RELATIVE_PRECISION * np.maximum(size[1:], size[:-1])
        close = (loss[1:] == loss[:-1]) | (loss[1:] - loss[:-1] <= slack)
    tied = np.zeros(len(order), dtype=bool)
    tied[1:] = (ranking[1:] == ranking[:-1]) & (share[1:] == share[:-1]) & (close | (share[1:] > 0))
    return Places(order=order, starts=group_starts(ranking), tied=tied)
