"""Laying rankings out, once, for the kernels that sum over all of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesrank._core.arrays import Floats, Ints, distinct_rows
from bayesrank.models.kernels.jit import c_function
from bayesrank.models.kernels.pairs import pair_part
from bayesrank.models.kernels.pointwise import shared_part, unknown_part
from bayesrank.models.kernels.risk_sets import count_risk_sets, risk_set_part
from bayesrank.models.kernels.rows import Rows, joined, merged
from bayesrank.models.kernels.shared_ties import FEW_ALGORITHMS
from bayesrank.models.kernels.strict import LANES, strict_part
from bayesrank.models.kernels.total import ENTRY, PART

Ties: TypeAlias = Literal["share", "unknown"]

# Rough costs, in units of one place of one ranking in the general kernel. A faster kernel must
# save this much, or it is not worth the seconds that it takes to compile.
_WORTH_COMPILING = 1500
_COST_OF_LOG, _COST_OF_TIE, _COST_OF_SET, _COST_IF_STRICT = 2.5, 12, 0.5, 0.4
_SAVED_BY_PAIR = 3


@dataclass(frozen=True)
class _Part:
    kernel: Callable[..., float]
    table: Ints
    reals: Floats


def general_kernel(rows: Rows, ties: Ties) -> Callable[..., float]:
    """The kernel that takes any rankings. Without a tie, the rules agree."""
    return unknown_part if ties == "unknown" and rows.tied.any() else shared_part


def lay_out(rows: Rows, shape: tuple[int, int], ties: Ties) -> tuple[NDArray[np.int32], Floats]:
    """The integers and reals of `total_terms`, which hold good in this process only."""
    rows = merged(rows, shape[1])
    general = general_kernel(rows, ties)
    parts, others = [], rows
    if _SAVED_BY_PAIR * np.count_nonzero(paired := rows.n_entrants == 2) >= _WORTH_COMPILING:
        parts, others = [_by_pair(rows.take(paired), shape, ties)], rows.take(~paired)
    if len(others.count) and (found := _faster_part(others, shape, general is shared_part)):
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


def _faster_part(rows: Rows, shape: tuple[int, int], shared: bool) -> tuple[_Part, Rows] | None:
    """The part that saves most, if any is worth it, and the rows left for the general kernel."""
    row, size, n_places = rows.blocks()
    costs = np.where((size > 1) & (n_places > 0), _COST_OF_TIE + 2.0 ** np.minimum(size, 12), size)
    cost = np.bincount(row, costs, len(rows.count)) + _COST_OF_LOG
    untied = ~rows.tied.any(axis=1)
    batch = distinct_rows(np.column_stack([rows.group, rows.n_entrants, rows.n_placed]))[1]
    chosen = untied & (np.bincount(batch, untied)[batch] >= LANES)
    saving, make = (1 - _COST_IF_STRICT) * cost[chosen].sum(), _strict
    if shape[1] <= FEW_ALGORITHMS:
        able = untied | shared
        n_sets = len(np.unique(rows.group[able])) * 2 ** shape[1]
        by_set = _COST_OF_SET * n_sets + _COST_OF_LOG * min(n_sets, cost[able].sum() / 2)
        if cost[able].sum() - by_set > saving:
            saving, make, chosen = cost[able].sum() - by_set, _by_risk_set, able
    if saving < _WORTH_COMPILING:
        return None
    taken = rows.take(chosen)
    correction, first_places = _first_stage(taken, shape)
    part = make(taken, shape[1])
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


def _by_pair(rows: Rows, shape: tuple[int, int], ties: Ties) -> _Part:
    # Of two, the first place tells all. A tie whose order is unknown tells nothing.
    count = np.where(rows.tied.any(axis=1) & (ties == "unknown"), 0.0, rows.count)
    rows = replace(rows, group=rows.first_group, n_placed=np.ones_like(rows.n_placed), count=count)
    table = np.column_stack([rows.group, np.sort(rows.order[:, :2], axis=1)])
    first, which = distinct_rows(table)
    reals = np.concatenate([np.bincount(which, count), rows.credit(shape)])
    return _Part(pair_part, table[first], reals)


def _strict(rows: Rows, n_algorithms: int) -> _Part:
    heads = np.column_stack([rows.group, rows.n_entrants, rows.n_placed])
    kind = distinct_rows(heads)[1]
    by_kind, sizes = np.argsort(kind, kind="stable"), np.bincount(kind)
    # The last batch of each kind is filled up with copies that count for nothing.
    ends = np.repeat(np.cumsum(sizes), -sizes % LANES)
    batches = np.insert(by_kind, ends, by_kind[ends - 1]).reshape(-1, LANES)
    cells = rows.order[batches].transpose(0, 2, 1).reshape(len(batches), -1)
    table = np.column_stack([heads[batches[:, 0]].astype(np.int32), cells])
    return _Part(strict_part, table, np.insert(rows.count[by_kind], ends, 0.0))


def _by_risk_set(rows: Rows, n_algorithms: int) -> _Part:
    groups, position = np.unique(rows.group, return_inverse=True)
    counts, sizes = np.zeros((len(groups), 2**n_algorithms)), range(n_algorithms + 1)
    binomial = np.array([[comb(n, m) for m in sizes] for n in sizes], dtype=float)
    n_placed = rows.n_placed.astype(np.int64)
    count_risk_sets(position, rows.order, rows.tied, n_placed, rows.count, binomial, counts)
    return _Part(risk_set_part, groups[:, None], counts.ravel())
