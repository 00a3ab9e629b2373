"""The best score so far of many runs, as step functions of one unit of effort."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints, group_starts

_TIME_WORD = re.compile(
    r"(run|wall|cpu|user)?(time|clock)s?|(milli|micro|nano)?sec(ond)?s?|[mnuµ]?s|minutes?|mins"
    r"|hours?|hrs?|h|days?|t|cpu|wall|elapsed|duration"
)


def effort_kind(unit: str) -> Literal["absolute", "relative"]:
    """Time is relative to a machine, and anything counted is absolute.

    >>> [effort_kind(unit) for unit in ("cpuTime", "wall_s", "evaluations", "time_steps")]
    ['relative', 'relative', 'absolute', 'absolute']
    """
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-zµ]+|[A-Z]+(?![a-z])", unit)]
    counted = any(word.startswith(("step", "eval", "iter", "instr", "cycle")) for word in words)
    return "relative" if not counted and any(map(_TIME_WORD.fullmatch, words)) else "absolute"


@dataclass(frozen=True, kw_only=True, eq=False)
class Steps:
    """The improvements of each record, in order of record and then of effort.

    Attributes
    ----------
    effort, score : ndarray of shape (n_steps,)
        When each improvement came, and what it reached.
    n_steps : ndarray of shape (n_records,)
        How many improvements each record has.
    logged_until : ndarray of shape (n_records,)
        The effort of each record's last row, and NaN if it has none.
    known_until : ndarray of shape (n_records,)
        Up to where its best score is known: `inf` if it holds for ever.
    """

    effort: Floats
    score: Floats
    n_steps: Ints
    logged_until: Floats
    known_until: Floats

    @property
    def starts(self) -> Ints:
        """Where each record's steps begin."""
        return np.cumsum(self.n_steps) - self.n_steps

    @property
    def record(self) -> Ints:
        """The record of each step."""
        return np.repeat(np.arange(len(self.n_steps), dtype=np.int32), self.n_steps)

    def of_records(self, keep: Bools) -> "Steps":
        """The steps of the marked records."""
        rows = np.repeat(keep, self.n_steps)
        return replace(
            self,
            effort=self.effort[rows],
            score=self.score[rows],
            n_steps=self.n_steps[keep],
            logged_until=self.logged_until[keep],
            known_until=self.known_until[keep],
        )

    def scores_at(self, effort: float | Floats, worst: Floats) -> Floats:
        """Each record's best score at `effort`: `worst` before its first, NaN where unknown."""
        starts = self.starts
        low, high = starts, starts + self.n_steps
        # One bisection for all records at once.
        for _ in range(int(self.n_steps.max()).bit_length()):
            middle = (low + high) // 2
            reached = (low < high) & (self.effort.take(middle, mode="clip") <= effort)
            low, high = np.where(reached, middle + 1, low), np.where(reached, high, middle)
        scores = worst.copy()
        scores[low > starts] = self.score[low[low > starts] - 1]
        scores[~(effort <= self.known_until)] = np.nan
        return scores

    def first_efforts(self, marked: Bools | None = None) -> Floats:
        """The effort of each record's first (marked) step, and `inf` if it has none."""
        rows = np.arange(len(self.effort)) if marked is None else np.flatnonzero(marked)
        record = self.record[rows]
        first = group_starts(record)
        efforts = np.full(len(self.n_steps), np.inf)
        efforts[record[first]] = self.effort[rows[first]]
        return efforts
