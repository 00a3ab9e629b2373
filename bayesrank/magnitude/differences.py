"""How much better one algorithm is than another, on each unit of evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import format_count
from bayesrank.data.tie_rule import RELATIVE_PRECISION

BETTER, EQUIVALENT, WORSE = range(3)
OUTCOMES = ("better", "equivalent", "worse")


def units_text(count: float, unit: str) -> str:
    """Such as "1 fold" or "3 instances"."""
    return f"{format_count(count)} {unit}{'' if count == 1 else 's'}"


@dataclass(frozen=True, kw_only=True)
class Column:
    """One algorithm on every unit, in the terms of `Cells`, with a loss of NaN where not run."""

    name: str
    loss: Floats
    failed_share: Floats
    magnitude: Floats


@dataclass(frozen=True, kw_only=True)
class Differences:
    """The first algorithm's gain over the second, on the units that say something about it.

    Attributes
    ----------
    gain : ndarray
        Positive where the first is better, and infinite where failures decide.
    slack : ndarray
        How far rounding may have moved each gain.
    count : ndarray
        How often each unit was observed.
    """

    first: str
    second: str
    unit: str
    score_name: str
    direction: str
    labels: pd.Index
    gain: Floats
    slack: Floats
    count: Floats
    notes: tuple[str, ...]

    def outcomes(self, rope: float) -> Ints:
        """Each unit's outcome. A gain on the rope's edge lies inside it."""
        beyond = np.abs(self.gain) - self.slack > rope
        return np.where(beyond, np.where(self.gain > 0, BETTER, WORSE), EQUIVALENT)

    def tally(self, rope: float) -> Floats:
        """The number of units with each outcome."""
        return np.asarray(np.bincount(self.outcomes(rope), self.count, 3), dtype=np.float64)

    def require(self, minimum: int) -> "Differences":
        """Refuse a pair that is compared on too few units."""
        if len(self.gain) < minimum:
            raise InputError(
                f"'{self.first}' and '{self.second}' can be compared on "
                f"{units_text(len(self.gain), self.unit)}, and this needs at least {minimum}. "
                f"{' '.join(self.notes)}".strip()
            )
        return self


@dataclass(frozen=True, kw_only=True, eq=False)
class Units:
    """What columns are compared on: instances, runs or folds."""

    unit: str
    labels: pd.Index
    count: Floats
    score_name: str
    direction: str

    def differences(self, first: Column, second: Column) -> Differences:
        """Subtract, leaving out gaps and shared failures: neither shows that the two are alike."""
        gap = np.isnan(first.loss) | np.isnan(second.loss)
        lead = second.failed_share - first.failed_share
        both_failed = ~gap & (lead == 0) & (first.failed_share > 0)
        with np.errstate(invalid="ignore", over="ignore"):
            gain = np.where(first.loss == second.loss, 0.0, second.loss - first.loss)
        gain = np.where(lead != 0, np.copysign(np.inf, lead), gain)
        sizes = np.abs([first.loss, second.loss, first.magnitude, second.magnitude])
        slack = RELATIVE_PRECISION * np.where(np.isfinite(sizes), sizes, 0).max(axis=0)
        keep = ~(gap | both_failed)
        notes = [
            self._left_out(np.isnan(column.loss), f"'{column.name}' has no score")
            for column in (first, second)
        ]
        notes.append(self._left_out(both_failed, f"'{first.name}' and '{second.name}' fail alike"))
        return Differences(
            first=first.name,
            second=second.name,
            unit=self.unit,
            score_name=self.score_name,
            direction=self.direction,
            labels=self.labels[keep],
            gain=np.where(np.abs(gain) <= slack, 0.0, gain)[keep],
            slack=slack[keep],
            count=self.count[keep],
            notes=tuple(filter(None, notes)),
        )

    def _left_out(self, which: Bools, cause: str) -> str | None:
        if not which.any():
            return None
        return (
            f"{cause} on {which.sum():,} of {len(which):,} {self.unit}s, which are left out: "
            f"{listing(self.labels[which], 5)}."
        )
