"""The answer along a covariate, and where its leader changes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy.special import softmax

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, ModelWarning, listing, unknown_name, warn
from bayesrank._core.formatting import format_number
from bayesrank._core.validation import check_probability
from bayesrank.data.descriptors.covariates import Covariate
from bayesrank.posterior import observed, strength
from bayesrank.posterior.estimate import IntervalKind, check_interval, credible_interval
from bayesrank.posterior.groups import check_values, extrapolation_warnings, outside_text
from bayesrank.posterior.state import FitState

_N_POINTS = 100
_CHANGE_COLUMNS = ["before", "after", "median", "ci_low", "ci_high", "prob_change", "extrapolated"]


@dataclass(frozen=True, kw_only=True)
class _Lines:
    """Log-weights as `intercept + slope * standardised value`, each of shape (draw, algorithm)."""

    covariate: Covariate
    intercept: Floats
    slope: Floats
    held: dict[str, float]


def curve(
    state: FitState,
    name: str | None,
    values: ArrayLike | None,
    level: float,
    interval: IntervalKind,
) -> xr.Dataset:
    """See `Fit.curve`."""
    check_interval(level, interval)
    lines = _lines(state, name)
    covariate = lines.covariate
    if values is None:
        spaced = np.geomspace if covariate.logarithmic else np.linspace
        points = spaced(covariate.low, covariate.high, _N_POINTS)
    else:
        points = np.asarray(pd.to_numeric(np.ravel(values), errors="coerce"), dtype=float)
        if not points.size:
            raise InputError("`values=` is empty. Give at least one number.")
        check_values(covariate, points)
        for doubt in extrapolation_warnings(covariate, points):
            warn(str(doubt), ModelWarning)
    rows = []
    for standard in covariate.standardise(points):
        log_weights = lines.intercept + lines.slope * standard
        weights = softmax(log_weights, axis=1)
        low, high = credible_interval(weights.T, level, interval)
        rows.append([weights.mean(axis=0), low, high, strength.prob_strongest(log_weights)])
    columns = zip(
        ["prob_best", "ci_low", "ci_high", "prob_strongest"], np.stack(rows, axis=1), strict=True
    )
    results = state.evidence.results
    return (
        _observed(state, covariate)
        .assign({column: (("value", "algorithm"), numbers) for column, numbers in columns})
        .assign_coords(value=points, algorithm=np.array(results.algorithms, dtype=object))
        .assign_attrs(
            covariate=covariate.descriptor,
            scale="log" if covariate.logarithmic else "linear",
            held=", ".join(
                f"{other}={format_number(value)}" for other, value in lines.held.items()
            ),
            level=level,
            interval=interval,
            direction=results.direction,
        )
    )


def leader_changes(state: FitState, name: str | None, level: float) -> pd.DataFrame:
    """See `Fit.leader_changes`."""
    level = check_probability("level", level)
    lines, algorithms = _lines(state, name), state.evidence.results.algorithms
    covariate = lines.covariate
    low, high = covariate.standardise([covariate.low, covariate.high])
    rows = []
    for before, after in _successive_leaders(
        lines.intercept.mean(axis=0), lines.slope.mean(axis=0)
    ):
        lead = lines.intercept[:, before] - lines.intercept[:, after]
        gain = lines.slope[:, after] - lines.slope[:, before]
        # Where `after` does not gain, it is either ahead from the start or never catches up.
        crossing = np.where(gain > 0, lead / np.where(gain > 0, gain, 1), np.copysign(np.inf, lead))
        ends = np.quantile(crossing, [0.5, (1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
        outside = not low <= ends[0] <= high
        near = 2 * low - high <= ends[0] <= 2 * high - low
        if outside and not (near and np.mean(gain > 0) >= level):
            continue
        within = np.mean((low <= crossing) & (crossing <= high))
        median, ci_low, ci_high = covariate.restore(ends)
        rows.append(
            [algorithms[before], algorithms[after], median, ci_low, ci_high, within, outside]
        )
        if outside or ends[1] < low or ends[2] > high:
            part = "The" if outside else "Part of the interval for the"
            warn(
                f"{part} change of leader from '{algorithms[before]}' to '{algorithms[after]}', at "
                f"{covariate.descriptor} = {format_number(median, 3)}, {outside_text(covariate)}",
                ModelWarning,
            )
    return pd.DataFrame(rows, columns=_CHANGE_COLUMNS).rename_axis("change")


def _successive_leaders(intercept: Floats, slope: Floats) -> list[tuple[int, int]]:
    """Neighbours on the upper envelope of the lines, from left to right."""
    leader, changes = int(np.argmin(slope)), []
    while (steeper := np.flatnonzero(slope > slope[leader])).size:
        crossings = (intercept[leader] - intercept[steeper]) / (slope[steeper] - slope[leader])
        changes.append((leader, leader := int(steeper[np.argmin(crossings)])))
    return changes


def _lines(state: FitState, name: str | None) -> _Lines:
    design = state.evidence.design
    if design is None:
        raise InputError('This fit has no covariates. Fit with, say, `covariates="log(size)"`.')
    names = [covariate.descriptor for covariate in design.covariates]
    if name is None and len(names) > 1:
        raise InputError(f"This fit has several covariates. Name one of {listing(names)}.")
    matches = [
        position
        for position, covariate in enumerate(design.covariates)
        if name is None
        or name.casefold() in {covariate.descriptor.casefold(), covariate.label.casefold()}
    ]
    if not matches:
        raise unknown_name("covariate", name, names)
    moving = matches[0]
    point = design.matrix(state.focus.values)[0] if state.focus else np.zeros(len(names))
    held = {
        covariate.descriptor: float(covariate.restore(point[position]))
        for position, covariate in enumerate(design.covariates)
        if position != moving
    }
    point[moving] = 0
    n_algorithms = len(state.evidence.results.algorithms)
    return _Lines(
        covariate=design.covariates[moving],
        intercept=state.log_weights_at(point[None]).reshape(-1, n_algorithms),
        slope=state.posterior["slopes"].values[:, :, moving].reshape(-1, n_algorithms),
        held=held,
    )


def _observed(state: FitState, covariate: Covariate) -> xr.Dataset:
    """Win shares at each value seen, whatever the other covariates are."""
    rankings = state.evidence.rankings
    column = pd.to_numeric(state.evidence.results.descriptors[covariate.descriptor])
    of_ranking = column.to_numpy(dtype=float)[rankings.instance_index]
    seen = np.unique(of_ranking)
    parts = [rankings.take(of_ranking == value) for value in seen]
    dims = ("observed", "algorithm")
    return xr.Dataset(
        {
            "win_share": (dims, [observed.win_share(part) for part in parts]),
            "n": (dims, [observed.n_units(part) for part in parts]),
        },
        {"observed": seen},
    )
