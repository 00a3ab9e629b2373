"""The answer along a covariate, and where its leader changes."""

from itertools import pairwise

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, ModelWarning, warn
from bayesrank._core.formatting import format_number
from bayesrank._core.validation import check_probability
from bayesrank.data.descriptors.covariates import Covariate
from bayesrank.models.groups import Focus
from bayesrank.models.terms import CovariatesTerm
from bayesrank.posterior import observed, strength
from bayesrank.posterior.estimate import IntervalKind, check_interval, credible_interval
from bayesrank.posterior.state import FitState

_N_POINTS = 100
# Between these, differences of log-weights are taken as straight, which without strata they are.
_N_KNOTS = 31
_NEGLIGIBLE = 0.05
_CHANGE_COLUMNS = ["before", "after", "median", "ci_low", "ci_high", "prob_change", "extrapolated"]


class _Path:
    """One covariate moves. The others stay at their means, or where the focus has put them."""

    def __init__(self, state: FitState, name: str | None) -> None:
        self._state, self._term = state, state.model.need(CovariatesTerm)
        self.covariate = self._term.named(name)
        self.held = {
            other: state.focus.fixed.get(self._term.column(other), float(other.restore(0)))
            for other in self._term.covariates
            if other != self.covariate
        }

    @property
    def fixed(self) -> dict[str, float]:
        """The values that are held, by column."""
        return {self._term.column(other): x for other, x in self.held.items()}

    @property
    def at_means(self) -> list[str]:
        """The descriptors that are held at their means."""
        asked = self._state.focus.fixed
        return [other.descriptor for other in self.held if self._term.column(other) not in asked]

    def log_weights(self, value: float) -> Floats:
        """Of shape (draw, algorithm), over the strata that the fit covers."""
        fixed = {**self.fixed, self._term.column(self.covariate): value}
        focus = self._state.focus.narrowed(self._term.name, "", fixed=fixed)
        return self._state.mixture_at(focus).overall()


def curve(
    state: FitState,
    name: str | None,
    values: ArrayLike | None,
    level: float,
    interval: IntervalKind,
) -> xr.Dataset:
    """See `Fit.curve`."""
    check_interval(level, interval)
    path = _Path(state, name)
    covariate = path.covariate
    if values is None:
        spaced = np.geomspace if covariate.logarithmic else np.linspace
        points = spaced(covariate.low, covariate.high, _N_POINTS)
    else:
        points = np.asarray(pd.to_numeric(np.ravel(values), errors="coerce"), dtype=float)
        if not points.size:
            raise InputError("`values=` is empty. Give at least one number.")
        covariate.check(points)
        for message in covariate.extrapolations(points):
            warn(message, ModelWarning)
    rows = []
    for log_weights in map(path.log_weights, points):
        weights = np.exp(log_weights)
        low, high = credible_interval(weights.T, level, interval)
        rows.append([weights.mean(axis=0), low, high, strength.prob_strongest(log_weights)])
    columns = zip(
        ["prob_best", "ci_low", "ci_high", "prob_strongest"], np.stack(rows, axis=1), strict=True
    )
    results = state.evidence.results
    return (
        _observed(state, covariate, {})
        .assign(win_share_as_held=_observed(state, covariate, path.fixed)["win_share"])
        .assign({column: (("value", "algorithm"), numbers) for column, numbers in columns})
        .assign_coords(value=points, algorithm=np.array(results.algorithms, dtype=object))
        .assign_attrs(
            covariate=covariate.descriptor,
            scale="log" if covariate.logarithmic else "linear",
            held=", ".join(f"{c.descriptor}={format_number(x)}" for c, x in path.held.items()),
            at_means=path.at_means,
            level=level,
            interval=interval,
            direction=results.direction,
        )
    )


def leader_changes(state: FitState, name: str | None, level: float) -> pd.DataFrame:
    """See `Fit.leader_changes`."""
    level = check_probability("level", level)
    path, algorithms = _Path(state, name), state.model.algorithms
    covariate = path.covariate
    low, high = covariate.standardise([covariate.low, covariate.high])
    knots = np.linspace(2 * low - high, 2 * high - low, _N_KNOTS)
    log_weights = np.array([path.log_weights(value) for value in covariate.restore(knots)])
    rows = []
    for before, after, where in _successive_leaders(log_weights.mean(axis=1)):
        lead = log_weights[..., before] - log_weights[..., after]
        crossing = knots[0] + _crossings(lead, where) * (knots[1] - knots[0])
        ends = np.quantile(crossing, [0.5, (1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
        outside = not low <= ends[0] <= high
        near = knots[0] <= ends[0] <= knots[-1]
        within = np.mean((low <= crossing) & (crossing <= high))
        nearby = np.mean((knots[0] <= crossing) & (crossing <= knots[-1]))
        if within < _NEGLIGIBLE and nearby < 1 - _NEGLIGIBLE:
            continue
        if outside and not (near and np.isfinite(crossing).mean() >= level):
            continue
        median, ci_low, ci_high = covariate.restore(ends)
        rows.append(
            [algorithms[before], algorithms[after], median, ci_low, ci_high, within, outside]
        )
        if outside or ends[1] < low or ends[2] > high:
            part = "The" if outside else "Part of the interval for the"
            warn(
                f"{part} change of leader from '{algorithms[before]}' to '{algorithms[after]}', at "
                f"{covariate.descriptor} = {format_number(median, 3)}, {covariate.outside}",
                ModelWarning,
            )
    return pd.DataFrame(rows, columns=_CHANGE_COLUMNS).rename_axis("change")


def _successive_leaders(means: Floats) -> list[tuple[int, int, float]]:
    """Neighbours on the upper envelope of curves (knot, algorithm), and where they meet."""
    places = np.linspace(0, len(means) - 1, 100 * len(means))
    fine = [np.interp(places, np.arange(len(means)), curve) for curve in means.T]
    leaders = enumerate(pairwise(np.argmax(fine, axis=0).tolist()))
    return [(before, after, places[at]) for at, (before, after) in leaders if before != after]


def _crossings(lead: Floats, near: float) -> Floats:
    """Where each draw's lead (knot, draw) is lost, in knots: the place closest to `near`.

    The end pieces go on for ever. A lead that is never lost gives inf, and one never held -inf.
    """
    start, drop = np.arange(len(lead) - 1)[:, None], lead[:-1] - lead[1:]
    with np.errstate(divide="ignore", invalid="ignore"):
        share = lead[:-1] / drop
    inside = ((share >= 0) | (start == 0)) & ((share <= 1) | (start == len(start) - 1))
    places = np.where(inside & (drop > 0), start + share, np.inf)
    closest = places[np.abs(places - near).argmin(axis=0), np.arange(lead.shape[1])]
    return np.where(np.isfinite(closest), closest, np.copysign(np.inf, lead[len(lead) // 2]))


def _observed(state: FitState, covariate: Covariate, fixed: dict[str, float]) -> xr.Dataset:
    """Win shares at each value seen in the strata covered, where other covariates are `fixed`."""
    groups, rankings = state.model.groups, state.evidence.rankings
    covered = groups.within(Focus(kept=state.focus.kept, fixed=fixed)).of_instance >= 0
    column = groups.columns[state.model.need(CovariatesTerm).column(covariate)]
    of_ranking = np.where(covered, column[groups.of_instance], np.nan)[rankings.instance_index]
    seen = np.unique(of_ranking[~np.isnan(of_ranking)])
    parts = [rankings.take(of_ranking == value) for value in seen]
    dims, shape = ("observed", "algorithm"), (len(seen), len(state.model.algorithms))
    return xr.Dataset(
        {
            name: (dims, np.reshape([of(part) for part in parts], shape))
            for name, of in (("win_share", observed.win_share), ("n", observed.n_units))
        },
        {"observed": seen},
    )
