"""Bootstrap confidence intervals (Efron and Tibshirani, 1993, chapters 12 to 14)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats, Ints, group_sizes, group_starts
from bayesrank._core.errors import InputError
from bayesrank._core.validation import Seed, check_choice, check_count, check_probability
from bayesrank.baselines.arrays.outcomes import Interval
from bayesrank.baselines.arrays.resampling import (
    Resampler,
    RowStatistic,
    Statistic,
    batches,
    by_rows,
    generator,
    row_means,
    studentised,
)
from bayesrank.baselines.arrays.samples import (
    finite_size,
    paired_differences,
    require_finite,
    unit_of,
)
from bayesrank.data.records import encode
from bayesrank.data.tie_rule import RELATIVE_PRECISION

IntervalMethod = Literal["percentile", "bca", "t"]

INNER_RESAMPLES = 50


def bootstrap_interval(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    statistic: Statistic = "mean",
    method: IntervalMethod = "percentile",
    level: float = 0.95,
    n_resamples: int = 2000,
    strata: ArrayLike | None = None,
    rng: Seed = None,
) -> Interval:
    """A bootstrap confidence interval. Given `Results`, see `bootstrap_intervals`.

    Parameters
    ----------
    x : array_like
        The sample.
    y : array_like, optional
        Paired scores. The interval is then for the statistic of `x - y`.
    statistic : {"mean", "median", "iqm"} or callable
        "iqm" is the mean of the middle half. A function takes a sample and returns a number; it
        gets many samples at once if it has an `axis` argument.
    method : {"percentile", "bca", "t"}
        At the defaults, the percentile interval runs from the 50th to the 1950th sorted value.
        Bootstrap-t resamples each resample 50 times for the error of anything but the mean.
    level : float
    n_resamples : int
    strata : array_like, optional
        A label for each score, such as its instance. Scores are resampled within their stratum.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    Interval
        A point, with a note, where the values do not vary.

    Examples
    --------
    >>> interval = bootstrap_interval([4, 5, 9], [1, 2, 6], method="bca")
    >>> interval.ci_low, interval.ci_high, interval.notes
    (3.0, 3.0, ('The differences do not vary, so the interval is a point.',))
    """
    check_choice("method", method, ("percentile", "bca", "t"))
    tail = (1 - check_probability("level", level)) / 2
    check_count("n_resamples", n_resamples, minimum=int(np.ceil(1 / tail - 1e-9)))
    of_rows, data = by_rows(statistic), paired_differences(x, y)
    if of_rows is row_means or method != "percentile":
        require_finite(data.values)
    order, resampler = _arranged(data.values, strata)
    sample, inputs = data.values[order], data.magnitude[order]
    with np.errstate(invalid="ignore"):
        estimate = float(_defined(of_rows(sample[None]))[0])
        if _varies(sample, RELATIVE_PRECISION * inputs, resampler):
            # A user's statistic need not be in the unit of the scores.
            unit = 1.0 if callable(statistic) else unit_of(sample)
            size = abs(estimate) if callable(statistic) else of_rows(inputs * (sample != 0))
            precision = float(finite_size(RELATIVE_PRECISION * np.asarray(size) / unit))
            work = _Bootstrap(
                sample / unit, resampler, of_rows, estimate / unit, precision, generator(rng)
            )
            ends = {"percentile": work.percentile, "bca": work.bca, "t": work.t}[method]
            low, high = (unit * ends(np.array([tail, 1 - tail]), n_resamples)).tolist()
            notes = _notes_on_ends(low, high, method)
        else:
            if not callable(statistic) and sample.min() == sample.max():
                estimate = float(sample[0])  # a mean of equal numbers can differ in its last digit
            low = high = estimate
            what = "values" if y is None else "differences"
            where = "" if strata is None else " within any stratum"
            notes = [f"The {what} do not vary{where}, so the interval is a point."]
    return Interval(
        estimate=estimate,
        ci_low=low,
        ci_high=high,
        level=level,
        method=method,
        n=len(sample),
        notes=tuple(notes),
    )


@dataclass(frozen=True)
class _Bootstrap:
    """A sample with its statistic. Each method gives the ends of an interval at two tail areas."""

    sample: Floats
    resampler: Resampler
    of_rows: RowStatistic
    estimate: float
    precision: float
    rng: np.random.Generator

    def percentile(self, areas: Floats, n_resamples: int) -> Floats:
        return _order_statistics(self._replicates(n_resamples), areas)

    def bca(self, areas: Floats, n_resamples: int) -> Floats:
        replicates = self._replicates(n_resamples)
        gaps = replicates - self.estimate
        # Half of the ties count as below, or tied data would look biased.
        below = (1 + np.mean(gaps < -self.precision) - np.mean(gaps > self.precision)) / 2
        bias = special.ndtri(np.clip(below, 0.5 / n_resamples, 1 - 0.5 / n_resamples))
        z = bias + special.ndtri(areas)
        stretch = np.maximum(1 - self._acceleration() * z, 1e-12)
        return _order_statistics(replicates, special.ndtr(bias + z / stretch))

    def t(self, areas: Floats, n_resamples: int) -> Floats:
        pivots, replicates = [], []
        for rows in self.resampler.resamples(self.sample, n_resamples, self.rng):
            replicates.append(_defined(self.of_rows(rows)))
            gaps = replicates[-1] - self.estimate
            pivots.append(studentised(gaps, self._errors(rows), self.precision))
        if self.of_rows is row_means:
            error = float(self.resampler.error_of_mean(self.sample))
        else:
            error = float(np.std(np.concatenate(replicates), ddof=1))
        return self.estimate - error * _order_statistics(np.concatenate(pivots), areas)[::-1]

    def _replicates(self, n_resamples: int) -> Floats:
        resamples = self.resampler.resamples(self.sample, n_resamples, self.rng)
        return _defined(np.concatenate([self.of_rows(rows) for rows in resamples]))

    def _errors(self, rows: Floats) -> Floats:
        if self.of_rows is row_means:
            return self.resampler.error_of_mean(rows)
        inner = [
            self.of_rows(np.take_along_axis(rows, self.resampler.draw(len(rows), self.rng), axis=1))
            for _ in range(INNER_RESAMPLES)
        ]
        return np.asarray(np.std(_defined(np.array(inner)), axis=0, ddof=1))

    def _acceleration(self) -> float:
        """A sixth of the skewness of the jackknife's influence values."""
        sizes = np.repeat(self.resampler.sizes, self.resampler.sizes)
        influence = -self.resampler.centred(self._jackknife()) * (sizes - 1) / sizes
        if not (largest := np.abs(influence).max()) > 0:
            return 0.0
        influence /= largest
        return float(np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5))

    def _jackknife(self) -> Floats:
        """The statistic without each value in turn, up to a constant."""
        n = len(self.sample)
        if self.of_rows is row_means:
            return -self.sample / (n - 1)
        kept = np.arange(n - 1)
        values = [
            self.of_rows(self.sample[kept + (kept >= np.array(left_out)[:, None])])
            for left_out in batches(n, n)
        ]
        jackknife = _defined(np.concatenate(values))
        return np.asarray(jackknife - jackknife[0])


def _arranged(values: Floats, strata: ArrayLike | None) -> tuple[Ints, Resampler]:
    """The order that sorts values within strata, so that their own does not change the interval."""
    if strata is None:
        return np.argsort(values), Resampler.plain(len(values))
    if np.shape(strata) != values.shape:
        raise InputError(
            f"`strata=` has shape {np.shape(strata)}, and there are {len(values)} scores. "
            "Give one label for each."
        )
    codes = encode(strata, "stratum")[0]
    order = np.lexsort((values, codes))
    starts = group_starts(codes[order])
    return order, Resampler(starts=starts, sizes=group_sizes(starts, len(values)))


def _varies(sample: Floats, slack: Floats, resampler: Resampler) -> bool:
    """Whether any stratum holds values that differ by more than their rounding."""
    highest = np.maximum.reduceat(sample - slack, resampler.starts)
    return bool((highest > np.minimum.reduceat(sample + slack, resampler.starts)).any())


def _order_statistics(values: Floats, areas: Floats) -> Floats:
    places = np.ceil(areas * len(values) - 1e-6).astype(int)
    return np.asarray(np.sort(values)[np.clip(places, 1, len(values)) - 1])


def _defined(values: Floats) -> Floats:
    if np.isnan(values).any():
        raise InputError(
            "The statistic is NaN on the sample or on a resample, which may repeat one value "
            "throughout. Give a `statistic=` that is defined there."
        )
    return values


def _notes_on_ends(low: float, high: float, method: str) -> list[str]:
    if low == high:
        return ["Nearly all resamples give the same value, so the interval is a point."]
    if np.isinf([low, high]).any():
        cause = "do not vary" if method == "t" else "are dominated by failures"
        return [f"Many resamples {cause}, so the interval is unbounded."]
    return []
