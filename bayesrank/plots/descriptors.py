"""The answer by what is known of the instances: per stratum, and along a covariate."""

from typing import Unpack

import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from bayesrank._core.formatting import format_percent
from bayesrank.plots import curves, rows
from bayesrank.plots.arguments import Drawing, check_kind, select, with_shared_options
from bayesrank.plots.effort import mark_changes
from bayesrank.plots.panels import Sheet
from bayesrank.plots.posterior import weight_label
from bayesrank.plots.text_metrics import capitalised
from bayesrank.plots.ticks import number_axis
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit

# With more values than this, each holds too few instances for its win shares to mean much.
_MOST_OBSERVED = 20


@with_shared_options
def strata(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    **drawing: Unpack[Drawing],
) -> Axes:
    """A panel of `weights` for each stratum, on one scale and in the overall order.

    Parameters
    ----------
    fit : Fit
        Fitted with `by=`. For more than a dozen strata, `strata_map` is clearer; the most are 48.
    level, interval
        As in `weights`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    table = fit.per_stratum(level=level, interval=interval)
    labels = list(table.index.unique("stratum"))
    chosen = select(fit.prob_best().index, drawing, study=fit.algorithms)
    names, styles = chosen.names, chosen.styles
    table = table[table.index.isin(names, "algorithm")]
    sheet = Sheet.open(drawing, chosen, wide=len(labels) > 1)
    panels = rows.stratum_panels(sheet, labels)
    for panel, label in zip(panels, labels, strict=True):
        rows.value_axis(sheet, panel)
        rows.weight_limits(panel, table)
        rows.draw_intervals(panel, table.loc[label].loc[names], styles, stacked=sheet.n_rows)
    sheet.label_all(x=weight_label(fit))
    model = "Independent fits" if fit.settings.independent else "One hierarchical fit"
    note = f"{model} of the strata of {', '.join(fit.settings.by)}; {fit.results.direction}."
    key = rows.interval_key(interval_text(level, interval), table)
    return sheet.finish(height=rows.label_rows(sheet), note=note, key=key)


@with_shared_options
def covariate(
    fit: Fit,
    covariate: str | None = None,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    bands: curves.Bands = None,
    **drawing: Unpack[Drawing],
) -> Axes:
    """The probability of ranking first along a covariate, with its band and changes of leader.

    Where the covariate takes at most 20 values, the markers are the observed win shares.

    Parameters
    ----------
    fit : Fit
        Fitted with `covariates=`.
    covariate : str, optional
        The covariate, where there are several.
    level, interval
        As in `weights`.
    bands
        As in `quality`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    curve = fit.curve(covariate, level=level, interval=interval)
    mean, low, high = (
        pd.DataFrame(curve[v].to_pandas()) for v in ("prob_best", "ci_low", "ci_high")
    )
    chosen = curves.featured(mean.max(), drawing, fit.algorithms)
    sheet = curves.open_curves(drawing, chosen, log=curve.attrs["scale"] == "log")
    key = curves.draw_curves(sheet, sheet.ax, mean, steps=False)
    names, remark = curves.banded(chosen, bands)
    curves.draw_bands(sheet, sheet.ax, names, (mean, low, high), steps=False)
    held = f", at {curve.attrs['held']}" * bool(curve.attrs["held"])
    note = f"On a new {fit.unit}{held}; {curve.attrs['direction']}."
    note += f" Bands are {interval_text(level, interval)}s.{remark}"
    top = sheet.ax.get_ylim()[1]
    if curve.sizes["observed"] <= _MOST_OBSERVED:
        top = max(top, 1.05 * _draw_observed(sheet, curve))
        number_axis(sheet.ax.xaxis, prefer=curve["observed"].values.tolist())
        note += " Markers are the observed win shares."
    sheet.ax.set_ylim(-0.03 * top, top)
    changes = fit.leader_changes(covariate, level=level)
    spans = changes.loc[~changes["extrapolated"].astype(bool), ["ci_low", "ci_high"]]
    if len(spans):
        label = f"Change of leader ({format_percent(level)})"
        key = [*key, *mark_changes(sheet.ax, spans.clip(*sheet.ax.get_xlim()), label)]
    sheet.label(sheet.ax, x=capitalised(curve.attrs["covariate"]), y="Probability of ranking first")
    return sheet.finish(height=curves.curve_height(sheet), note=note, key=key)


def _draw_observed(sheet: Sheet, curve: xr.Dataset) -> float:
    """Move the markers from the curves to the win shares, and return the largest of those."""
    ax, names = sheet.ax, sheet.chosen.names
    for line in ax.lines:
        line.set_markevery([])
    shares = pd.DataFrame(curve["win_share"].to_pandas())[names]
    for name in names:
        look = sheet.line(name, linestyle="", markersize=5, zorder=4)
        ax.plot(shares.index, shares[name], gid="win_share", **look)
    return float(shares.fillna(0).max(axis=None))
