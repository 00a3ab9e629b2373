"""The efforts at which curves are evaluated, and the labels that every curve carries."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, as_floats
from bayesrank._core.errors import InputError, warn
from bayesrank._core.validation import check_count
from bayesrank.data.results import Results
from bayesrank.data.snapshots import KEEP_REMEDY, ended_message, snapshot, traces_of
from bayesrank.data.traces.steps import Steps, effort_kind
from bayesrank.data.units.table import Families, Units, units_of

N_EFFORTS = 50


def require_results(results: object) -> None:
    """Refuse a path or a table that has not been read."""
    if not isinstance(results, Results):
        raise InputError(
            f"This takes `Results`, not a {type(results).__name__}. Get them from `br.read`."
        )


def units_along_effort(results: Results, families: Families = None) -> Units:
    """The units of evidence. Curves take even a single run of a lone instance as a run."""
    units = units_of(results, families=families)
    return replace(units, kind="run") if len(results.instances) == 1 else units


def effort_grid(results: Results, *, unit: str | None = None, n_efforts: int = N_EFFORTS) -> Floats:
    """The default efforts of all curves: evenly spaced on a logarithmic axis.

    They run from the first solution of any run to the last effort at which every run is known.
    Efforts that are counted stay whole. Where scores change at no more than `n_efforts` moments,
    as with checkpoints, those moments are the grid.

    Parameters
    ----------
    results : Results
        With traces.
    unit : str, optional
        The unit of effort, where the traces have several.
    n_efforts : int
        The most points.

    Returns
    -------
    ndarray
        Rising and positive.
    """
    require_results(results)
    traces = traces_of(results)
    steps = traces.steps[traces.unit_named(unit)]
    return log_grid(steps, steps.known_until, n_efforts)


def log_grid(steps: Steps, known_until: Floats, n_efforts: int) -> Floats:
    """See `effort_grid`."""
    n_efforts = check_count("n_efforts", n_efforts, minimum=2)
    limited = known_until[np.isfinite(known_until)]
    stop = limited.min() if limited.size else np.nanmax(steps.logged_until, initial=0)
    if stop == 0:
        raise InputError(f"A run ends at effort 0, so no budget is common to all. {KEEP_REMEDY}")
    moments = steps.effort[(steps.effort > 0) & (steps.effort < stop)]
    # The first few thousand nearly always show that there are too many, which saves a long sort.
    if all(len(np.unique(part)) < n_efforts for part in (moments[: 100 * n_efforts], moments)):
        return np.append(np.unique(moments), stop)
    grid = np.geomspace(moments.min(), stop, n_efforts)
    if (moments == np.floor(moments)).all():
        grid[:-1] = np.minimum(np.round(grid[:-1]), stop)
    return np.unique(grid)


@dataclass(frozen=True, kw_only=True, eq=False)
class Axis:
    """Results with traces, and the checked efforts at which to look at them."""

    results: Results
    unit: str
    efforts: Floats
    families: Families = None

    @cached_property
    def units(self) -> Units:
        """The units of evidence, which are the same at every effort."""
        return units_along_effort(self.results, self.families)

    def snapshots(self) -> Iterator[Results]:
        """`results.at(effort)` for each effort."""
        return (snapshot(self.results, effort, self.unit) for effort in self.efforts)

    def dataset(self, variables: Mapping[str, Any], **attrs: Any) -> xr.Dataset:
        """Curves with their coordinates, and all that a caption needs."""
        results, names = self.results, np.array(self.results.algorithms, dtype=object)
        data = xr.Dataset(
            variables, coords={"effort": ("effort", self.efforts, {"units": self.unit})}
        )
        data = data.assign_coords(
            {dim: names for dim in ("algorithm", "opponent") if dim in data.dims}
        )
        labels = {
            "unit": self.unit,
            "effort_kind": effort_kind(self.unit),
            "score_name": results.reading.score_name,
            "direction": results.direction,
            "normalisation": results.normalisation.description if results.normalisation else "",
            "evidence": self.units.kind,
            "rule": traces_of(results).rule,
            **attrs,
        }
        scale = f"{labels['normalisation']}; " * bool(labels["normalisation"])
        labels["caption"] = (
            f"{labels['method']} Scores: {labels['score_name']} ({scale}{labels['direction']}). "
            f"Effort: {self.unit} ({labels['effort_kind']})."
        )
        return data.assign_attrs(labels)


def axis_of(
    results: Results, unit: str | None, efforts: ArrayLike | None, families: Families = None
) -> Axis:
    """Check the options that all curves share, and warn of runs that end within the efforts."""
    unit = traces_of(results).unit_named(unit)
    grid = effort_grid(results, unit=unit) if efforts is None else checked_efforts(efforts)
    if message := ended_message(results, grid[-1], unit):
        warn(message)
    return Axis(results=results, unit=unit, efforts=grid, families=families)


def checked_efforts(efforts: ArrayLike) -> Floats:
    """The distinct efforts, rising."""
    try:
        grid = np.unique(as_floats(efforts))
    except (TypeError, ValueError):
        grid = np.empty(0)
    if grid.size == 0 or not (np.isfinite(grid) & (grid > 0)).all():
        raise InputError(f"`efforts=` is {efforts!r}. Give one or more finite, positive numbers.")
    return grid
