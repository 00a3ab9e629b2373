"""Laying rankings out, once, for the kernel that sums over all of them."""

from dataclasses import dataclass
from math import comb

import numpy as np
from numpy.typing import NDArray

from bayesrank._core.arrays import Bools, Floats, Ints, distinct_rows
from bayesrank.data.rankings.rankings import ABSENT
from bayesrank.models.kernels.jit import kernel
from bayesrank.models.kernels.ties import FEW_ALGORITHMS, SUBSET_SIZE
from bayesrank.models.kernels.total import LANES

# Rough costs, in units of one place of one ranking.
_COST_OF_LOG, _COST_OF_TIE = 5, 25
_BINOMIAL = np.array(
    [[comb(n, m) for m in range(FEW_ALGORITHMS + 1)] for n in range(FEW_ALGORITHMS + 1)], float
)


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The arrays of `Rankings` that the likelihood reads, and each ranking's group."""

    group: Ints
    order: Ints
    tied: Bools
    n_placed: Ints
    count: Floats


def lay_out(rows: Rows, n_groups: int, n_algorithms: int) -> tuple[NDArray[np.int32], Floats]:
    """The integers and reals of `total_terms`, by place or by risk set, whichever is cheaper."""
    rows = _merged(rows, n_algorithms)
    n_items, n_rows = n_groups * n_algorithms, len(rows.count)
    present = rows.order != ABSENT
    items = np.where(present, rows.order + rows.group[:, None] * n_algorithms, n_items)
    row, start = np.nonzero(present & ~rows.tied)
    size = np.diff(np.flatnonzero(~rows.tied[present]), append=present.sum())
    n_places = np.clip(rows.n_placed[row] - start, 0, size)
    credit = np.bincount(
        items[present], np.repeat(rows.count[row] * n_places / size, size), n_items
    )

    alone, tie = (size == 1) & (n_places > 0), (size > 1) & (n_places > 0)
    set_count = np.zeros(0)
    if n_algorithms <= FEW_ALGORITHMS:
        by_place = present.sum() + _COST_OF_LOG * n_rows + (_COST_OF_TIE + 2 * 2 ** size[tie]).sum()
        if n_groups * 2**n_algorithms < by_place:
            table = np.zeros((n_groups, 2**n_algorithms))
            _count_risk_sets(rows.group, rows.order, rows.tied, rows.n_placed, rows.count, table)
            if table.size + _COST_OF_LOG * np.count_nonzero(table) < by_place:
                set_count = table.ravel()

    count = np.pad(rows.count, (0, -n_rows % LANES))
    by_place_sections: list[Ints] = [np.zeros(0, dtype=np.int32)] * 3
    if not set_count.size:
        cells = np.pad(2 * items, ((0, len(count) - n_rows), (0, 0)), constant_values=2 * n_items)
        cells[row[alone], start[alone]] += 1
        widths = present[::LANES].sum(axis=1)
        batches = cells.reshape(len(widths), LANES, cells.shape[1]).transpose(0, 2, 1)
        by_place_sections = [
            widths,
            batches[np.arange(cells.shape[1]) < widths[:, None]],
            np.column_stack([row, start, size, n_places])[tie],
        ]
    reals = [credit, count, set_count]
    real_bounds = np.cumsum([0, *map(len, reals)])
    sections = [real_bounds, rows.group, rows.order, rows.tied, rows.n_placed, *by_place_sections]
    bounds = np.cumsum([len(sections) + 1, *(section.size for section in sections)])
    ints = np.concatenate(
        [bounds, *(s.ravel() for s in sections)], dtype=np.int32, casting="unsafe"
    )
    return ints, np.concatenate(reals)


def _merged(rows: Rows, n_algorithms: int) -> Rows:
    """Distinct informative rankings, longest first."""
    n_entrants = (rows.order != ABSENT).sum(axis=1)
    keep = (n_entrants > 1) & (rows.n_placed > 0)
    order, n_entrants = rows.order[keep], n_entrants[keep]
    n_placed = np.minimum(rows.n_placed[keep], n_entrants)
    place = np.arange(order.shape[1], dtype=np.int32)
    # The order within a tie, and among those that are not placed, carries no information.
    tied = rows.tied[keep] & (place > 0) & (order != ABSENT)
    block = np.maximum.accumulate(np.where(tied, 0, place), axis=1)
    unplaced = (block >= n_placed[:, None]) & (order != ABSENT)
    block = np.where(unplaced, n_placed[:, None], block).astype(np.int64)
    keys = np.sort(block * (n_algorithms + 1) + order + 1, axis=1)
    tied[:, 1:] = block[:, 1:] == block[:, :-1]
    order = (keys % (n_algorithms + 1) - 1).astype(np.int32)
    group = rows.group[keep]
    first, which = distinct_rows(
        np.column_stack([group.astype(np.int32), n_placed.astype(np.int32), 2 * order + tied])
    )
    longest_first = np.argsort(-n_entrants[first], kind="stable")
    first = first[longest_first]
    return Rows(
        group=group[first].astype(np.int32),
        order=order[first],
        tied=tied[first],
        n_placed=n_placed[first].astype(np.int32),
        count=np.bincount(which, rows.count[keep]).astype(float)[longest_first],
    )


@kernel
def _count_risk_sets(
    group: Ints, order: Ints, tied: Bools, n_placed: Ints, count: Floats, table: Floats
) -> None:
    """Add up how often each set of algorithms, as bits, is the one still in the race."""
    sets = np.empty(table.shape[1], dtype=np.int64)
    for row in range(len(order)):
        sets[0], end = 0, order.shape[1]
        while order[row, end - 1] < 0:
            end -= 1
        while end > 0:
            start = end - 1
            while tied[row, start]:
                start -= 1
            size, n_places = end - start, min(n_placed[row], end) - start
            behind = sets[0]
            for member in range(size):
                bit = 1 << order[row, start + member]
                behind |= bit
                for subset in range(1 << member if n_places > 0 else 0):
                    members = (1 << member) + subset
                    sets[members] = sets[subset] | bit
                    left = SUBSET_SIZE[members]
                    if left > size - n_places:
                        table[group[row], sets[members]] += count[row] / _BINOMIAL[size, left]
            sets[0], end = behind, start
