"""`Results` as the classical tests see them: a row per unit of evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank.baselines.arrays.samples import PairedDifferences
from bayesrank.data.results import Results
from bayesrank.data.tie_rule import RELATIVE_PRECISION, sort_into_places
from bayesrank.data.units.cells import Cells
from bayesrank.data.units.table import Summary, Units, paired_instances

NO_WEIGHTS = (
    "Of the classical methods, only the paired tests of means can weigh instances. Use "
    '`test="permutation"` or `test="bootstrap"` on pairs, or leave `instance_weights=` out.'
)
_ALL = slice(None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Blocks:
    """Tables of shape (unit, algorithm). `loss`, `failed_share` and `magnitude` are as in `Cells`.

    Attributes
    ----------
    loss : ndarray
        NaN where not run.
    instance, weight : ndarray of shape (unit,)
        Each row's (first) instance among those of `results`, and what the row weighs.
    paired : bool
        Whether the scores of a row belong together. Runs without matching ids do not.
    summary : {"mean", "median"} or None
        How repeated runs became one score, if any did.
    """

    results: Results
    loss: Floats
    failed_share: Floats
    magnitude: Floats
    instance: Ints
    weight: Floats
    units: Units
    paired: bool
    summary: Summary | None
    tolerance: float
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        results: Results,
        units: Units,
        cells: Cells,
        how: Summary,
        tolerance: float,
        notes: tuple[str, ...] = (),
    ) -> "Blocks":
        """Every row of `cells`, once."""
        (loss, failed_share, magnitude), by_run = cells.tables(), units.kind == "run"
        return cls(
            results=results,
            loss=loss,
            failed_share=failed_share,
            magnitude=magnitude,
            instance=cells.instance,
            weight=cells.weight,
            units=units,
            paired=not by_run or bool(paired_instances(results).all()),
            summary=how if units.repeated and not by_run else None,
            tolerance=float(tolerance),
            notes=notes,
        )

    @property
    def algorithms(self) -> tuple[str, ...]:
        """The columns' names."""
        return self.results.algorithms

    @property
    def compares_in_rows(self) -> bool:
        """Whether tests are paired by default: always, but for the runs of a single instance."""
        return self.units.kind != "run" or (self.paired and self.units.pooled)

    @cached_property
    def ran(self) -> Bools:
        """Which entries hold a score."""
        return ~np.isnan(self.loss)

    @property
    def scores(self) -> Floats:
        """The entries in the direction of the source."""
        higher = self.results.data["higher_is_better"].values[self.instance]
        return np.where(higher[:, None], -self.loss, self.loss) + 0.0

    @property
    def description(self) -> str:
        """What was tested, for captions."""
        parts = [self.results.direction]
        if self.results.normalisation is not None:
            parts.append(f"scores are the {self.results.normalisation.description}")
        how_much = "by its weight" if self.units.weighted else "once"
        parts.append(f"each {self.units.kind} counts {how_much}")
        if self.units.kind == "family":
            parts[-1] += ", by the mean over its instances"
            parts[-1] += f" of the {self.summary} of their runs" * bool(self.summary)
        elif self.summary:
            parts[-1] += f", by the {self.summary} of its runs"
        if self.tolerance:
            parts.append(f"scores within {self.tolerance:g} tie")
        text = "; ".join(parts)
        return f"{text[0].upper()}{text[1:]}."

    @property
    def row_magnitudes(self) -> Floats:
        """The size of the inputs behind anything that is derived from a row."""
        return np.asarray(self._input_size.max(axis=1))

    def take(self, rows: Ints) -> "Blocks":
        """Some of the rows."""
        return replace(
            self,
            loss=self.loss[rows],
            failed_share=self.failed_share[rows],
            magnitude=self.magnitude[rows],
            instance=self.instance[rows],
            weight=self.weight[rows],
        )

    def ranks(self, *, pooled: bool = False, columns: list[int] | slice = _ALL) -> Floats:
        """Mid-ranks within each row or, if `pooled`, among all entries; 1 is best."""
        ran = self.ran[:, columns]
        row = np.nonzero(ran)[0]
        ranks = np.full(ran.shape, np.nan)
        ranks[ran] = sort_into_places(
            np.zeros_like(row) if pooled else row,
            self.loss[:, columns][ran],
            failed_share=self.failed_share[:, columns][ran],
            magnitude=self.magnitude[:, columns][ran],
            tolerance=self.tolerance,
        ).mid_ranks()
        return ranks

    def mean_ranks(self, ranks: Floats) -> pd.Series:
        """The mean of each column of `ranks` that holds any, best first."""
        index = pd.Index(self.algorithms, dtype=object, name="algorithm")
        means = pd.DataFrame(ranks, columns=index).mean().dropna()
        return means.sort_values(kind="stable").rename("mean_rank")

    def advantages(self, first: int, second: int) -> PairedDifferences:
        """By how much `first` beats `second` in the rows that both have; infinite by failures."""
        both = self.ran[:, first] & self.ran[:, second]
        whole = self.all_advantages(first, second)
        return PairedDifferences(values=whole.values[both], magnitude=whole.magnitude[both])

    def all_advantages(self, first: int | Ints, second: int | Ints) -> PairedDifferences:
        """The same for any number of pairs, as (pair, unit), and 0 where either did not run."""
        inputs = np.maximum(self._input_size[:, first], self._input_size[:, second])
        slack = RELATIVE_PRECISION * np.maximum(self.magnitude[:, first], self.magnitude[:, second])
        if self.tolerance:
            slack = slack + self.tolerance + 4 * np.spacing(inputs)
        more_failures = self.failed_share[:, second] - self.failed_share[:, first]
        with np.errstate(invalid="ignore", over="ignore"):
            values = self.loss[:, second] - self.loss[:, first]
            values = np.where(np.abs(values) > slack, values, 0.0)
        values = np.where(more_failures == 0, values, np.copysign(np.inf, more_failures))
        both = self.ran[:, first] & self.ran[:, second]
        return PairedDifferences(values=np.where(both, values, 0.0).T, magnitude=inputs.T)

    def reached(self, targets: Floats, columns: list[int] | slice = _ALL) -> Bools:
        """Which entries are at least as good as their instance's target."""
        self.require_plain_units("A rate of reaching `target=`")
        higher = self.results.data["higher_is_better"].values
        goal = np.where(higher, -targets, targets)[self.instance]
        slack = self.tolerance + RELATIVE_PRECISION * self.magnitude[:, columns]
        return np.asarray(self.loss[:, columns] <= goal[:, None] + slack)

    def require_plain_units(self, test: str) -> None:
        """Refuse families and weights, in a test of independent samples or of successes."""
        if self.units.kind == "family" or self.units.weighted:
            option = "families" if self.units.kind == "family" else "instance_weights"
            raise InputError(
                f"{test} counts single runs or instances, and takes no `{option}=`. Use a paired "
                'test of the scores, such as `test="permutation"`, or leave that option out.'
            )

    def require_paired(self, test: str) -> None:
        """Refuse runs that cannot be paired."""
        if not self.paired:
            raise InputError(
                f"{test} needs paired scores, and these runs have no matching ids. Compare them "
                'with `test="mann-whitney"` or the Kruskal-Wallis test, or name the ids in `run=`.'
            )

    def require_complete(self, test: str) -> None:
        """Refuse gaps."""
        self.require_paired(test)
        if not self.ran.all():
            raise InputError(
                f"{test} needs every score, and some are missing for "
                f"{self._names(~self.ran)}. Use the Skillings-Mack test and "
                '`test="wilcoxon"`, or count gaps as failures with `missing="worst"`.'
            )

    def require_finite(self, test: str) -> None:
        """Refuse failures, and a tolerance, where means are taken."""
        if np.isinf(self.loss).any():
            raise InputError(
                f"{test} takes means, and the failed runs of {self._names(np.isinf(self.loss))} "
                "have none. Use a test of ranks or signs, or give failed runs a finite penalty."
            )
        if self.tolerance:
            raise InputError(f"{test} takes means, where nothing ties. Leave `tolerance=` out.")

    @cached_property
    def _input_size(self) -> Floats:
        return np.where(np.isfinite(self.loss), np.maximum(np.abs(self.loss), self.magnitude), 0)

    def _names(self, marked: Bools) -> str:
        return listing(np.array(self.algorithms, dtype=object)[marked.any(axis=0)])
