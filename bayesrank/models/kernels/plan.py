"""Laying rankings out, once, for the kernels that sum over all of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesrank._core.arrays import Bools, Floats, Ints, distinct_rows
from bayesrank.models.kernels.batches import strict_part, tied_part
from bayesrank.models.kernels.jit import c_function
from bayesrank.models.kernels.lanes import LANES
from bayesrank.models.kernels.pairs import pair_part
from bayesrank.models.kernels.pointwise import shared_part, unknown_part
from bayesrank.models.kernels.risk_sets import count_risk_sets, risk_set_part
from bayesrank.models.kernels.rows import Rows, joined, merged
from bayesrank.models.kernels.shared_ties import EXACT_TIE, FEW_ALGORITHMS
from bayesrank.models.kernels.splits import split_part
from bayesrank.models.kernels.total import ENTRY, PART

Ties: TypeAlias = Literal["share", "unknown"]

# Rough costs, in units of one place of one ranking in the general kernel. A faster kernel must
# save this much, or it is not worth the seconds that it takes to compile.
_WORTH_COMPILING = 1500.0
_COST_OF_LOG, _COST_OF_TIE, _COST_OF_SET, _COST_IN_BATCH = 2.5, 12, 0.5, 0.2
_COST_IN_TIED_BATCH, _SAVED_BY_PAIR, _SAVED_BY_SPLIT = 0.45, 3, 10
# A first stage about doubles both the cost of a ranking and the number of gradients.
_TIMES_IF_STAGED = 4
# Beyond this many splits the general kernel is faster, and with more algorithms they underflow.
_MOST_SPLITS, _MOST_TO_SPLIT = 4, 500


@dataclass(frozen=True)
class _Part:
    kernel: Callable[..., float]
    table: Ints
    reals: Floats


# A faster kernel's part and the rows that it leaves, unless it would save too little.
_Offer: TypeAlias = tuple[_Part, Rows] | None


def general_kernel(rows: Rows, ties: Ties) -> Callable[..., float]:
    """The kernel that takes any rankings. Without a tie, the rules agree."""
    return unknown_part if ties == "unknown" and rows.tied.any() else shared_part


def lay_out(rows: Rows, shape: tuple[int, int], ties: Ties) -> tuple[NDArray[np.int32], Floats]:
    """The integers and reals of `total_terms`, which hold good in this process only."""
    rows = merged(rows, shape[1])
    general, others = general_kernel(rows, ties), rows
    parts: list[_Part] = []
    for offer in (_by_pair, _by_risk_set, _strict, _tied, _by_split):
        if len(others.count) and (found := offer(others, shape, ties)):
            parts, others = [*parts, found[0]], found[1]
    if parts and len(others.count):
        parts.append(_Part(general, others.table(), others.count))
    parts.append(_Part(general, rows.table(), rows.count))
    entries, n_ints, n_reals = [len(parts)], 1 + ENTRY * len(parts), 0
    for part in parts:
        high, low = divmod(c_function(part.kernel, PART).address, 2**32)
        entries += [low, high, n_ints, *part.table.shape, n_reals]
        n_ints, n_reals = n_ints + part.table.size, n_reals + len(part.reals)
    tables = (part.table.ravel() for part in parts)
    ints = np.concatenate([entries, *tables], dtype=np.int32, casting="unsafe")
    return ints, np.concatenate([part.reals for part in parts])


def _by_pair(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Offer:
    paired = rows.n_entrants == 2
    if _SAVED_BY_PAIR * np.count_nonzero(paired) < _WORTH_COMPILING:
        return None
    rows, others = rows.take(paired), rows.take(~paired)
    # Of two, the first place tells all. A tie whose order is unknown tells nothing.
    count = np.where(rows.tied.any(axis=1) & (ties == "unknown"), 0.0, rows.count)
    rows = replace(rows, group=rows.first_group, n_placed=np.ones_like(rows.n_placed), count=count)
    table = np.column_stack([rows.group, np.sort(rows.order[:, :2], axis=1)])
    first, which = distinct_rows(table)
    reals = np.concatenate([np.bincount(which, count), rows.credit(shape)])
    return _Part(pair_part, table[first], reals), others


def _by_risk_set(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Offer:
    if shape[1] > FEW_ALGORITHMS:
        return None
    untied = ~rows.tied.any(axis=1)
    able, cost = untied | (ties == "share"), _cost(rows)
    groups, position = np.unique(rows.group[able], return_inverse=True)
    n_sets = len(groups) * 2 ** shape[1]
    own = _COST_OF_SET * n_sets + _COST_OF_LOG * min(n_sets, cost[able].sum() / 2)
    if cost[able].sum() - own < max(_WORTH_COMPILING, (1 - _COST_IN_BATCH) * cost[untied].sum()):
        return None
    taken, sizes = rows.take(able), range(shape[1] + 1)
    counts, n_placed = np.zeros((len(groups), 2 ** shape[1])), taken.n_placed.astype(np.int64)
    binomial = np.array([[comb(n, m) for m in sizes] for n in sizes], dtype=float)
    count_risk_sets(position, taken.order, taken.tied, n_placed, taken.count, binomial, counts)
    return _credited(_Part(risk_set_part, groups[:, None], counts.ravel()), rows, able, shape)


def _strict(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Offer:
    return _in_batches(strict_part, rows, ~rows.tied.any(axis=1), shape)


def _tied(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Offer:
    able = rows.tied.any(axis=1) & (ties == "share")
    if shape[1] <= FEW_ALGORITHMS:  # then even the larger ties are exact
        row, size, _ = rows.blocks()
        able[row[size > EXACT_TIE]] = False
    return _in_batches(tied_part, rows, able, shape)


def _in_batches(
    kernel: Callable[..., float], rows: Rows, able: Bools, shape: tuple[int, int]
) -> _Offer:
    least, per_lane = _WORTH_COMPILING, _COST_IN_TIED_BATCH
    if kernel is strict_part:  # it compiles quickly
        least, per_lane = _WORTH_COMPILING / 10, _COST_IN_BATCH
    if (cost := _cost(rows)[able]).sum() < least:
        return None
    taken = rows.take(able)
    heads = np.column_stack([taken.n_entrants, taken.n_placed]).astype(np.int32)
    kind = distinct_rows(np.column_stack([heads, np.packbits(taken.tied, axis=1)]))[1]
    by_kind, sizes = np.argsort(kind, kind="stable"), np.bincount(kind)
    # The last batch of each kind is filled up with copies that count for nothing.
    ends = np.repeat(np.cumsum(sizes), -sizes % LANES)
    batches = np.insert(by_kind, ends, by_kind[ends - 1]).reshape(-1, LANES)
    if cost.sum() - per_lane * cost[batches].sum() < least:
        return None
    items = taken.order + (taken.group[:, None] * shape[1]).astype(np.int32)
    columns = [heads[batches[:, 0]], items[batches].transpose(0, 2, 1).reshape(len(batches), -1)]
    if kernel is tied_part:
        place = np.arange(items.shape[1], dtype=np.int32)
        columns.append(np.maximum.accumulate(np.where(taken.tied[batches[:, 0]], 0, place), axis=1))
    part = _Part(kernel, np.column_stack(columns), np.insert(taken.count[by_kind], ends, 0.0))
    return _credited(part, rows, able, shape)


def _by_split(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Offer:
    if ties == "share" or shape[1] > _MOST_TO_SPLIT:
        return None
    (row, size, n_places), n_entrants = rows.blocks(), rows.n_entrants
    start = np.cumsum(size) - size - (np.cumsum(n_entrants) - n_entrants)[row]
    # With nothing behind it, some order of a block is certain.
    telling = (n_places > 0) & (start + size < n_entrants[row])
    able = rows.tied.any(axis=1) & (rows.group == rows.first_group)
    able &= np.bincount(row, telling) <= _MOST_SPLITS
    able[row[telling & (n_places < size)]] = False
    # A group's table must be used often enough to pay for itself.
    able &= np.bincount(rows.group, able * n_entrants)[rows.group] >= 4 * shape[1]
    splits = np.flatnonzero(telling & able[row])
    if _SAVED_BY_SPLIT * size[splits].sum() < _WORTH_COMPILING:
        return None
    splits = splits[np.lexsort([size[splits], rows.group[row[splits]]])]
    row, size, start, width = row[splits], size[splits], start[splits], rows.order.shape[1]
    cells = rows.order[row[:, None], (start[:, None] + np.arange(width)) % width]
    table = np.column_stack([rows.group[row], size, n_entrants[row] - start, cells])
    return _Part(split_part, table, rows.count[row]), rows.take(~able)


def _cost(rows: Rows) -> Floats:
    """Of each ranking, in the general kernel."""
    row, size, n_places = rows.blocks()
    costs = np.where((size > 1) & (n_places > 0), _COST_OF_TIE + 2.0 ** np.minimum(size, 12), size)
    stages = np.where(rows.group == rows.first_group, 1, _TIMES_IF_STAGED)
    return stages * (np.bincount(row, costs, len(rows.count)) + _COST_OF_LOG)


def _credited(part: _Part, rows: Rows, chosen: Bools, shape: tuple[int, int]) -> _Offer:
    """A part that holds the chosen rows' denominators, with their numerators added."""
    taken = rows.take(chosen)
    correction, first_places = _first_stage(taken, shape)
    reals = np.concatenate([part.reals, taken.credit(shape) + correction])
    return replace(part, reals=reals), joined(rows.take(~chosen), first_places)


def _first_stage(rows: Rows, shape: tuple[int, int]) -> tuple[Floats, Rows]:
    """What a first place by other weights adds: its term by those, less its term by the usual.

    Such a term is a credit and the sum of the entrants' weights. So one row serves for all with
    the same entrants, whoever won, once the credit is put right.
    """
    rows = rows.take(rows.first_group != rows.group)
    rows = replace(rows, n_placed=np.ones_like(rows.n_placed))
    terms = joined(
        replace(rows, group=rows.first_group),
        replace(rows, first_group=rows.group, count=-rows.count),
    )
    entrants = np.sort(terms.order.view(np.uint32), axis=1).view(np.int32)  # the padding sorts last
    alike = merged(replace(terms, order=entrants, tied=np.zeros_like(terms.tied)), shape[1])
    return terms.credit(shape) - alike.credit(shape), alike
