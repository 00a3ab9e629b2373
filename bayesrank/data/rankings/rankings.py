"""`Rankings`: the evidence that the model sees."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bayesrank._core.arrays import Bools, Floats, Ints, group_sizes
from bayesrank.data.units.table import Unit

ABSENT = -1


@dataclass(frozen=True, kw_only=True, eq=False)
class Rankings:
    """Weighted orderings with ties, gaps and failures, a row each.

    Attributes
    ----------
    order : ndarray of shape (n_rankings, width)
        The algorithms that took part, best first and failures last, then `ABSENT`.
    tied : ndarray of shape (n_rankings, width)
        Whether a place ties with the one before it. Failures tie with each other.
    n_finished : ndarray of shape (n_rankings,)
        How many did not fail.
    count : ndarray of shape (n_rankings,)
        How much each ranking weighs. Those of one unit add up to its `unit_count`.
    instance_index, unit_index : ndarray of shape (n_rankings,)
        Positions among the instances of the results, and in `unit_labels`.
    unit : "run", "instance" or "family"
        What one unit of evidence is.
    unit_count : ndarray of shape (n_units,)
        How many units each label stands for: 1, unless an ordering came with a count or the runs
        of an instance are units that cannot be paired, or instances have weights.
    unit_copies : ndarray of shape (n_units,) or None
        With families or weights, how often each was observed, whatever it weighs.
    """

    algorithms: tuple[str, ...]
    order: NDArray[np.int32]
    tied: Bools
    n_finished: Ints
    count: Floats
    instance_index: Ints
    unit_index: Ints
    unit: Unit
    unit_labels: NDArray[np.object_]
    unit_count: Floats
    depth: int | None
    unit_copies: Floats | None = None

    @property
    def copies(self) -> Floats:
        """How many independent units each label stands for."""
        return self.unit_count if self.unit_copies is None else self.unit_copies

    @property
    def n_entrants(self) -> Ints:
        """How many algorithms took part in each ranking."""
        return np.asarray((self.order != ABSENT).sum(axis=1))

    @property
    def n_placed(self) -> Ints:
        """How many leading places of each ranking count: its finishers, up to `depth`."""
        width = self.order.shape[1]
        return np.minimum(self.n_finished, min(self.depth or width, width))

    @property
    def informative(self) -> Bools:
        """Which rankings compare anything: at least two took part, and one finished."""
        return (self.n_entrants > 1) & (self.n_finished > 0)

    def tied_blocks(self) -> tuple[Ints, Ints]:
        """For each place of each ranking: where its tied block starts, and how large it is."""
        opens = ~self.tied.ravel()
        starts, block = np.flatnonzero(opens), np.cumsum(opens).reshape(self.tied.shape) - 1
        return (starts % self.tied.shape[1])[block], group_sizes(starts, len(opens))[block]

    def take(self, keep: Bools) -> "Rankings":
        """The marked rankings. Where they are a part of a family, that weighs what they do."""
        units, unit_index = np.unique(self.unit_index[keep], return_inverse=True)
        return replace(
            self,
            order=self.order[keep],
            tied=self.tied[keep],
            n_finished=self.n_finished[keep],
            count=self.count[keep],
            instance_index=self.instance_index[keep],
            unit_index=unit_index,
            unit_labels=self.unit_labels[units],
            unit_count=unit_counts(unit_index, self.count[keep]),
            unit_copies=None if self.unit_copies is None else self.unit_copies[units],
        )


def unit_counts(unit_index: Ints, count: Floats) -> Floats:
    """What each unit weighs. Shares add up only within rounding, and 1 should print as such."""
    totals = np.bincount(unit_index, count).astype(float)
    return np.where(totals < 1e-6, totals, np.round(totals, 9))
