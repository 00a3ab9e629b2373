"""From logged rows, in any order, to the improvements of each run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints, group_sizes, group_starts
from bayesrank.data.traces.steps import Steps


@dataclass(frozen=True, kw_only=True, eq=False)
class Log:
    """The steps along one unit of effort, and what the rows showed on the way.

    Attributes
    ----------
    clashes : ndarray
        The rows that repeat an effort of their run with another score.
    n_better, n_worse : int
        How many rows beat, and how many fall short of, the best of their run before them.
    marks_ends : bool
        Whether the log evidently holds more than improvements.
    """

    steps: Steps
    clashes: Ints
    n_better: int
    n_worse: int
    marks_ends: bool


def condense(record: Ints, effort: Floats, score: Floats, higher_is_better: Bools) -> Log:
    """Keep each record's improvements. Rows without a score or an effort are passed over."""
    n_records = len(higher_is_better)
    rows = _in_order(record, effort, ~(np.isnan(score) | np.isnan(effort)))
    record, effort, loss = record[rows], effort[rows], score[rows]
    np.negative(loss, out=loss, where=higher_is_better[record])

    moments = group_starts(record, effort)
    clashes = rows[:0].copy()
    if len(moments) < len(rows):
        best = np.minimum.reduceat(loss, moments)
        clashes = rows[loss != np.repeat(best, group_sizes(moments, len(loss)))]
        record, effort, loss = record[moments], effort[moments], best
    del rows, moments

    starts = group_starts(record)
    sizes = group_sizes(starts, len(record))
    last = starts + sizes - 1
    before = _best_before(record, loss, starts)
    better = loss < before
    logged_until = np.full(n_records, np.nan)
    logged_until[record[last]] = effort[last]
    kept = record[better]
    return Log(
        steps=Steps(
            effort=effort[better],
            score=np.where(higher_is_better[kept], -loss[better], loss[better]),
            n_steps=np.bincount(kept, minlength=n_records),
            logged_until=logged_until,
            known_until=logged_until,
        ),
        clashes=clashes,
        n_better=int(np.count_nonzero(better & (before < np.inf))),
        n_worse=int(np.count_nonzero(loss > before)),
        marks_ends=bool((~better[last] & (sizes > 1)).any()) or _has_checkpoints(effort, starts),
    )


def _in_order(record: Ints, effort: Floats, usable: Bools) -> Ints:
    """The usable rows by record and effort. Logs are mostly in order of effort already."""
    rows = np.argsort(record, kind="stable")
    rows = rows[usable[rows]]
    records, efforts = record[rows], effort[rows]
    if ((efforts[1:] < efforts[:-1]) & (records[1:] == records[:-1])).any():
        # Complex numbers sort by both parts in one pass, which is faster than `lexsort`.
        keys = np.empty(len(rows), dtype=np.complex128)
        keys.real, keys.imag = records, efforts
        del records, efforts
        rows = rows[np.argsort(keys, kind="stable")]
    return rows


def _best_before(record: Ints, loss: Floats, starts: Ints) -> Floats:
    """The least loss among the earlier rows of each row's record."""
    before = np.empty_like(loss)
    before[1:] = pd.Series(loss, copy=False).groupby(record, sort=False).cummin().to_numpy()[:-1]
    before[starts] = np.inf
    return before


def _has_checkpoints(effort: Floats, starts: Ints) -> bool:
    """Whether every run logs at the moments of the longest one, for as long as it lasts."""
    sizes = group_sizes(starts, len(effort))
    if np.count_nonzero(sizes > 1) < 2:
        return False
    longest = starts[np.argmax(sizes)]
    if (effort[starts + sizes - 1] != effort[longest + sizes - 1]).any():
        return False
    return bool(np.isin(effort, effort[longest : longest + sizes.max()]).all())
