"""The share of many targets that runs have reached: the run-time ECDF of COCO and IOHanalyzer."""

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import counted, format_number, format_percent
from bayesrank._core.validation import Seed, check_probability, fix_seed
from bayesrank.anytime.gaps import warn_of_gaps
from bayesrank.anytime.grid import axis_of, require_results
from bayesrank.anytime.quality import point_with_band
from bayesrank.data.results import Results
from bayesrank.data.scores import record_losses
from bayesrank.data.tie_rule import RELATIVE_PRECISION

_N_TARGETS = 51


def ecdf_curves(
    results: Results,
    targets: ArrayLike | None = None,
    *,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    level: float = 0.9,
    n_resamples: int = 2000,
    rng: Seed = None,
) -> xr.Dataset:
    """The share of the pairs of a run and a target in which the run has reached the target.

    Each instance counts once. The pointwise band resamples instances, or the runs of a lone one.

    Parameters
    ----------
    results : Results
        With traces.
    targets : array_like, optional
        Scores to reach on every instance, such as `numpy.logspace(2, -8, 51)` for errors. By
        default each instance has 51 evenly spaced quantiles of the scores that its runs hold along
        `effort_grid`. These need no common scale, but depend on which algorithms take part.
    unit, efforts, level, n_resamples, rng
        As in `quality_curves`.

    Returns
    -------
    xarray.Dataset
        Over (effort, algorithm): `share_reached`, `ci_low` and `ci_high`, which are NaN once a run
        of the algorithm has ended with its later scores unknown. Over (instance, target):
        `targets`.
    """
    require_results(results)
    level, seed = check_probability("level", level), fix_seed(rng)
    axis = axis_of(results, unit, efforts)
    instance, algorithm = (results.data[f"{dim}_index"].values for dim in ("instance", "algorithm"))
    sign = np.where(results.data["higher_is_better"].values, -1.0, 1.0)[:, None]
    if targets is None:
        goals, which = _quantiles(results, axis.unit), "quantiles of each instance's scores"
    else:
        given = _checked(targets)
        goals, which = sign * given, f"from {format_number(given[0])} to {format_number(given[-1])}"
    bars = (goals + RELATIVE_PRECISION * np.abs(goals))[instance]
    ran, by_run = ~np.isnan(record_losses(results)), axis.units.kind == "run"
    units = [algorithm[ran], np.flatnonzero(ran) if by_run else instance[ran]]
    points = np.full((len(axis.efforts), len(results.algorithms), 3), np.nan)
    for row, then in zip(points, axis.snapshots(), strict=True):
        loss = record_losses(then)
        shares = pd.Series((loss[:, None] <= bars).mean(axis=1)[ran]).groupby(units).mean()
        for own in np.setdiff1d(algorithm[ran], algorithm[ran & np.isnan(loss)]):
            row[own] = point_with_band(shares[own].to_numpy(), "mean", level, n_resamples, seed)[:3]
    warn_of_gaps(results)
    columns = zip(("share_reached", "ci_low", "ci_high"), np.moveaxis(points, -1, 0), strict=True)
    curves = axis.dataset(
        {name: (("effort", "algorithm"), values) for name, values in columns},
        method=(
            f"The share of {counted(goals.shape[1], 'target')} ({which}) that a run has reached, "
            f"with a pointwise {format_percent(level)} percentile bootstrap band over "
            f"{axis.units.kind}s."
        ),
        level=level,
        seed=seed,
    )
    curves = curves.assign_coords(instance=np.array(results.instances, dtype=object))
    return curves.assign(targets=(("instance", "target"), sign * goals))


def _checked(targets: ArrayLike) -> Floats:
    try:
        given = np.unique(np.asarray(targets, dtype=np.float64))
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.size == 0 or not np.isfinite(given).all():
        raise InputError(f"`targets=` is {targets!r}. Give one or more finite scores.")
    return given


def _quantiles(results: Results, unit: str) -> Floats:
    """Losses, with a row per instance. One without any solution has NaN, which is never reached."""
    losses = np.array([record_losses(then) for then in axis_of(results, unit, None).snapshots()])
    goals = np.full((len(results.instances), _N_TARGETS), np.nan)
    for place in range(len(goals)):
        own = losses[:, results.data["instance_index"].values == place]
        if np.isfinite(own).any():
            goals[place] = np.quantile(own[np.isfinite(own)], np.linspace(0, 1, _N_TARGETS))
    return goals
