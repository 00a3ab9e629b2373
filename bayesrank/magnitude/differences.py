"""How much better one algorithm is than another, on each unit of evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, plural
from bayesrank._core.validation import check_choice
from bayesrank.data.results import Results
from bayesrank.data.selection import positions_of
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.data.units.cells import Cells, cells_of, run_cells
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.data.units.table import Families, InstanceWeights, Summary, units_of

BETTER, EQUIVALENT, WORSE = range(3)
OUTCOMES = ("better", "equivalent", "worse")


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
        How often each unit was observed, times its `weight`.
    step : float
        How large a difference is known to be able to get: 1 for scores of 0 and 1, else 0.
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
    weight: Floats
    step: float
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
                f"{counted(len(self.gain), self.unit)}, and this needs at least {minimum}. "
                f"{' '.join(self.notes)}".strip()
            )
        return self

    def finite(self) -> "Differences":
        """Refuse a pair whose difference has no mean."""
        if (failed := np.isinf(self.gain)).any():
            raise InputError(
                f"Either '{self.first}' or '{self.second}' failed on the {plural(self.unit)} "
                f"{listing(self.labels[failed], 5)}, so their difference has no mean. Give "
                "failures a finite score, or use the signed-rank test."
            )
        return self


@dataclass(frozen=True)
class PairedScores:
    """All scores on units with these `labels`: families, instances, runs or folds."""

    results: Results
    cells: Cells
    unit: str
    labels: pd.Index
    direction: str
    notes: tuple[str, ...] = ()

    @cached_property
    def step(self) -> float:
        """1 if every score is 0 or 1, and else 0."""
        loss = np.abs(self.cells.loss[np.isfinite(self.cells.loss)])
        return float(((loss == 0) | (loss == 1)).all())

    def differences(self, first: str, second: str) -> Differences:
        """Subtract, leaving out gaps and shared failures: neither shows that the two are alike."""
        columns = positions_of([first, second], self.results.algorithms, "algorithm")
        loss, failed_share, magnitude = self.cells.tables(columns).swapaxes(1, 2)
        gap, lead = np.isnan(loss).any(axis=0), failed_share[1] - failed_share[0]
        both_failed = ~gap & (lead == 0) & (failed_share[0] > 0)
        with np.errstate(invalid="ignore", over="ignore"):
            gain = np.where(loss[0] == loss[1], 0.0, loss[1] - loss[0])
        gain = np.where(lead != 0, np.copysign(np.inf, lead), gain)
        sizes = np.abs([*loss, *magnitude])
        slack = RELATIVE_PRECISION * np.where(np.isfinite(sizes), sizes, 0).max(axis=0)
        left_out = {
            f"'{first}' has no score": np.isnan(loss[0]),
            f"'{second}' has no score": np.isnan(loss[1]),
            f"'{first}' and '{second}' fail alike": both_failed,
        }
        keep = ~(gap | both_failed)
        return Differences(
            first=first,
            second=second,
            unit=self.unit,
            score_name=self.results.reading.score_name,
            direction=self.direction,
            labels=self.labels[keep],
            gain=np.where(np.abs(gain) <= slack, 0.0, gain)[keep],
            slack=slack[keep],
            count=(self.cells.count * self.cells.weight)[keep],
            weight=self.cells.weight[keep],
            step=self.step,
            notes=self.notes
            + tuple(
                f"{cause} on {which.sum():,} of {counted(len(which), self.unit)}, which are left "
                f"out: {listing(self.labels[which], 5)}."
                for cause, which in left_out.items()
                if which.any()
            ),
        )


def across(parts: Mapping[str, Differences], unit: str) -> Differences:
    """The mean gain of each part as one unit."""
    ones = np.ones(len(parts))
    return replace(
        next(iter(parts.values())),
        unit=unit,
        labels=pd.Index(parts, dtype=object),
        gain=np.array([part.gain.mean() for part in parts.values()]),
        slack=np.array([part.slack.max() for part in parts.values()]),
        count=ones,
        weight=ones,
        notes=(),
    )


def paired_scores(
    results: Results,
    how: Summary = "mean",
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> PairedScores:
    """The scores on the units of evidence."""
    check_choice("combine_runs", how, ("mean", "median"))
    units = units_of(results, families=families, instance_weights=instance_weights)
    notes = (overlap_note(results, units.kind),) if units_are_folds(results, units.kind) else ()
    if units.kind == "run":
        return replace(paired_runs(results, 0, units.kind), notes=notes)
    cells, labels = cells_of(results, units, how), pd.Index(units.labels, dtype=object)
    return PairedScores(results, cells, units.kind, labels, results.direction, notes)


def paired_runs(results: Results, instance: int, unit: str) -> PairedScores:
    """The runs of one instance, paired by their ids."""
    data = results.data
    if not data.attrs["has_run_ids"]:
        raise InputError(
            f"The runs on '{results.instances[instance]}' have no ids, so they cannot be paired. "
            "Name their column in `run=` when reading, or use an unpaired test from "
            "`br.baselines`."
        )
    records = slice(*np.searchsorted(data["instance_index"].values, [instance, instance + 1]))
    run = data["run_index"].values[records]
    cells = run_cells(replace(results, data=data.isel(record=records)), run)
    direction = f"{'higher' if data['higher_is_better'].values[instance] else 'lower'} is better"
    return PairedScores(results, cells, unit, data.indexes["run"][np.unique(run)], direction)
