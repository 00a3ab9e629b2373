"""Quality against effort."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_percent, plural
from bayesrank._core.validation import Seed, check_choice, check_probability, fix_seed
from bayesrank.anytime.gaps import warn_of_gaps
from bayesrank.anytime.grid import axis_of, require_results
from bayesrank.baselines.arrays.bootstrap import bootstrap_interval
from bayesrank.data.normalisation import logged_losses
from bayesrank.data.results import Results
from bayesrank.data.units.cells import cells_of
from bayesrank.data.units.table import Families, Summary

# Past this many times the best score, percentages say more about the best score than the runs.
_LARGEST_DEVIATION = 100


def quality_curves(
    results: Results,
    *,
    statistic: Summary = "mean",
    families: Families = None,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    level: float = 0.9,
    n_resamples: int = 2000,
    rng: Seed = None,
) -> xr.Dataset:
    """Each algorithm's mean or median best score so far, with a pointwise bootstrap band.

    On one instance its runs are resampled. On several, each instance's runs are summarised by the
    same statistic, and instances are resampled. Their scores must then share a scale: unless they
    come from `Results.normalise`, they become the percentage deviation from the best score logged
    on each instance or, where that is at or near 0, the projection between the best and the worst.

    Parameters
    ----------
    results : Results
        With traces.
    statistic : {"mean", "median"}
        A mean starts where every run has a solution, and a median where most have.
    families : str or list of str, optional
        Resample these families of instances, each by its mean score.
    unit : str, optional
        The unit of effort, where the traces have several.
    efforts : array_like, optional
        By default, `effort_grid`.
    level : float
        Of the percentile band.
    n_resamples : int
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    xarray.Dataset
        Over (effort, algorithm): `quality`, `ci_low` and `ci_high`, which are NaN before the curve
        starts, and `n`, the units of evidence. One unit has no band, and the bad end of a median's
        band is infinite while many runs have no solution. Over instance: the `reference` and
        `worst` values of a normalisation.
    """
    require_results(results)
    check_choice("statistic", statistic, ("mean", "median"))
    level, seed = check_probability("level", level), fix_seed(rng)
    if len(results.instances) > 1 and results.normalisation is None:
        results = on_common_scale(results)
    axis = axis_of(results, unit, efforts, families)
    points = [
        [
            point_with_band(cells.losses_of(algorithm), statistic, level, n_resamples, seed)
            for algorithm in range(len(results.algorithms))
        ]
        for cells in (cells_of(then, axis.units, statistic) for then in axis.snapshots())
    ]
    quality, low, high, n = np.moveaxis(np.array(points), -1, 0)
    if results.higher_is_better:
        quality, low, high = -quality, -high, -low
    warn_of_gaps(results)
    columns = {"quality": quality, "ci_low": low, "ci_high": high, "n": n.astype(int)}
    curves = axis.dataset(
        {name: (("effort", "algorithm"), values) for name, values in columns.items()},
        method=(
            f"The {statistic} best score so far, with a pointwise {format_percent(level)} "
            f"percentile bootstrap band over {plural(axis.units.kind)}."
        ),
        statistic=statistic,
        level=level,
        seed=seed,
    )
    if results.normalisation is not None:
        curves = curves.assign(results.normalisation.to_dataset().data_vars)
    return curves


def on_common_scale(results: Results) -> Results:
    """Normalise by references that hold at every effort, since they come from the whole traces."""
    low, high = logged_losses(results)
    sign = np.where(results.data["higher_is_better"].values, -1.0, 1.0)
    best, worst = sign * low, sign * high

    def per_instance(values: Floats) -> pd.Series:
        # An instance without any solution has nothing to rescale, so any number will do.
        return pd.Series(values, results.descriptors.index).fillna(1.0)

    if (high - low >= _LARGEST_DEVIATION * np.abs(best)).any():
        scaled = results.normalise(
            "projection", reference=per_instance(best), worst=per_instance(worst)
        )
        description = (
            "projection from 0 at the best score logged on each instance to 1 at the worst"
        )
    else:
        scaled = results.normalise("deviation", reference=per_instance(best))
        description = "percentage deviation from the best score logged on each instance"
    record = scaled.normalisation
    assert record is not None
    references = record.references.mask(pd.Series(np.isnan(best), record.references.index), axis=0)
    return replace(
        scaled, normalisation=replace(record, description=description, references=references)
    )


def point_with_band(
    loss: Floats, statistic: Summary, level: float, n_resamples: int, seed: int
) -> tuple[float, float, float, int]:
    """The statistic of the units' values, the ends of its band, and the number of units."""
    loss = loss[~np.isnan(loss)]
    n_solved = np.count_nonzero(np.isfinite(loss))
    if n_solved < (len(loss) if statistic == "mean" else 0) or 2 * n_solved <= len(loss):
        return np.nan, np.nan, np.nan, len(loss)
    if len(loss) == 1:
        return loss[0], np.nan, np.nan, 1
    # The same seed at every effort keeps resampling noise from making the band ragged.
    band = bootstrap_interval(
        loss, statistic=statistic, level=level, n_resamples=n_resamples, rng=seed
    )
    return band.estimate, band.ci_low, band.ci_high, len(loss)
