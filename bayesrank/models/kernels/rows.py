"""Rankings as the kernels read them."""

from dataclasses import dataclass, fields, replace

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints, distinct_rows
from bayesrank.data.rankings.rankings import ABSENT


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The arrays of `Rankings` that the likelihood reads, and the groups of each ranking.

    The weights of `first_group` decide the first place, and those of `group` the others.
    """

    group: Ints
    first_group: Ints
    order: Ints
    tied: Bools
    n_placed: Ints
    count: Floats

    @property
    def n_entrants(self) -> Ints:
        """How many algorithms took part in each ranking."""
        return np.asarray((self.order != ABSENT).sum(axis=1))

    def take(self, chosen: Bools | Ints) -> "Rows":
        """The chosen rows."""
        return Rows(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    def table(self) -> Ints:
        """The table of `pointwise.py`."""
        heads = [self.group, self.first_group, self.n_entrants, self.n_placed]
        return np.column_stack([*(h.astype(np.int32) for h in heads), 2 * self.order + self.tied])

    def blocks(self) -> tuple[Ints, Ints, Ints]:
        """The row, the size and the places that count of each tied block or lone place."""
        present = self.order != ABSENT
        row, start = np.nonzero(present & ~self.tied)
        size = np.diff(np.flatnonzero(~self.tied[present]), append=present.sum())
        return row, size, np.clip(self.n_placed[row] - start, 0, size)

    def credit(self, shape: tuple[int, int]) -> Floats:
        """How often each log-weight is in a numerator, if tied algorithms share their places."""
        row, size, n_places = self.blocks()
        items = (self.order + self.group[:, None] * shape[1])[self.order != ABSENT]
        shares = np.repeat(self.count[row] * n_places / size, size)
        return np.bincount(items, shares, shape[0] * shape[1]).astype(float)


def joined(*parts: Rows) -> Rows:
    """The rows of all parts, which are equally wide."""
    names = [field.name for field in fields(Rows)]
    return Rows(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


def merged(rows: Rows, n_algorithms: int) -> Rows:
    """The distinct informative rankings, with their counts added up."""
    rows = rows.take((rows.n_entrants > 1) & (rows.n_placed > 0))
    present, n_placed = rows.order != ABSENT, np.minimum(rows.n_placed, rows.n_entrants)
    place = np.arange(rows.order.shape[1], dtype=np.int32)
    # The order within a tie, and among those that are not placed, carries no information.
    tied = rows.tied & (place > 0) & present
    block = np.maximum.accumulate(np.where(tied, 0, place), axis=1)
    unplaced = (block >= n_placed[:, None]) & present
    block = np.where(unplaced, n_placed[:, None], block).astype(np.int64)
    keys = np.sort(block * (n_algorithms + 1) + rows.order + 1, axis=1)
    tied[:, 1:] = (block[:, 1:] == block[:, :-1]) & ~unplaced[:, 1:]
    order = (keys % (n_algorithms + 1) - 1).astype(np.int32)
    rows = replace(rows, order=order, tied=tied, n_placed=n_placed)
    first, which = distinct_rows(rows.table())
    return replace(rows.take(first), count=np.bincount(which, rows.count).astype(float))
