"""The answer by what is known of the instances: per stratum, and along a covariate."""

from typing import Unpack

import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bayesrank._core.formatting import capitalised, for_the_scores, format_percent, joined
from bayesrank.anytime.best_curves import SURE
from bayesrank.plots import curves, rows
from bayesrank.plots.arguments import Drawing, check_kind, select, with_shared_options
from bayesrank.plots.effort import mark_changes
from bayesrank.plots.panels import Sheet
from bayesrank.plots.posterior import WEIGHT_LABEL
from bayesrank.plots.ticks import number_axis, set_scale
from bayesrank.posterior.display import scope_text
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit, state_of

# With more values than this, each holds too few instances for its win shares to mean much.
_MOST_OBSERVED = 20
_MOST_HELD = 6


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
    sheet.label_all(x=WEIGHT_LABEL)
    how = "each alone" if fit.settings.independent else "together in one hierarchical model"
    note = (
        f"{scope_text(state_of(fit), along='strata')} The strata of "
        f"{joined(fit.settings.by)} were fitted {how}. {for_the_scores(fit.results.direction)}"
    )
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

    A change is marked if it lies within the range seen with a probability of at least 0.95.

    Where the covariate takes at most 20 values, the markers are the observed win shares of the
    instances that the curve is about. So other covariates get a panel for each of their values, if
    those are at most six. Otherwise they stay at their means, or where `Fit.at` put them.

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
    parts = _parts(fit, curve.attrs["covariate"], curve.attrs["at_means"])
    drawn = [part.curve(covariate, level=level, interval=interval) for part in parts]
    merit = xr.concat([own["prob_best"].max("value") for own in drawn], "panel").max("panel")
    chosen = curves.featured(merit.to_series(), drawing, fit.algorithms)
    sheet = Sheet.open(drawing, chosen, wide=len(parts) > 1 or len(chosen.names) > 8)
    names, remark = curves.banded(chosen, bands)
    titles = [own.attrs["held"] * (len(parts) > 1) for own in drawn]
    panels, marked = sheet.titled_panels(titles, ems=18), False
    key: dict[str, Artist] = {}
    for ax, own in zip(panels, drawn, strict=True):
        set_scale(ax.xaxis, log=own.attrs["scale"] == "log")
        frames = [pd.DataFrame(own[v].to_pandas()) for v in ("prob_best", "ci_low", "ci_high")]
        key |= {text: mark for mark, text in curves.draw_curves(sheet, ax, frames[0], steps=False)}
        curves.draw_bands(sheet, ax, names, frames, steps=False)
        marked |= _draw_observed(sheet, ax, own)
    top = max(ax.get_ylim()[1] for ax in panels)
    for ax, part in zip(panels, parts, strict=True):
        ax.set_ylim(-0.03 * top, top)
        changes = part.leader_changes(covariate, level=level)
        spans = changes.loc[changes["prob_change"] >= SURE, ["ci_low", "ci_high"]]
        label = f"Change of leader ({format_percent(level)})"
        ((strip, _),) = mark_changes(ax, spans.clip(*ax.get_xlim()), label)
        key |= {label: strip} if len(spans) else {}
    note = scope_text(state_of(fit), along="covariates")
    note += f" The curves are at {curve.attrs['held']}." * bool(
        curve.attrs["held"] and len(parts) == 1
    )
    note += f" {for_the_scores(curve.attrs['direction'])}"
    note += f" Bands are {interval_text(level, interval)}s.{remark}"
    note += " Markers are the observed win shares." * marked
    sheet.label_all(x=capitalised(curve.attrs["covariate"]), y=WEIGHT_LABEL)
    height = curves.curve_height(sheet) / sheet.n_columns**0.4
    return sheet.finish(height=height, note=note, key=[(mark, text) for text, mark in key.items()])


def _parts(fit: Fit, moving: str, others: list[str]) -> list[Fit]:
    """The fit at each observed value of the other covariates, or as it is if there are too many."""
    if not others:
        return [fit]
    # `at` wants a value of the moving covariate too, which the curve then ignores.
    seen = fit.results.descriptors[[*others, moving]].drop_duplicates(others).sort_values(others)
    if len(seen) > _MOST_HELD:
        return [fit]
    return [fit.at(**dict(zip(seen, row, strict=True))) for row in seen.to_numpy(float)]


def _draw_observed(sheet: Sheet, ax: Axes, curve: xr.Dataset) -> bool:
    """Move the markers from the curves to the win shares, if there are a few. Return whether."""
    shares = pd.DataFrame(curve["win_share_as_held"].to_pandas())[sheet.chosen.names]
    if len(shares) > _MOST_OBSERVED or shares.isna().all(axis=None):
        return False
    for line in ax.lines:
        line.set_markevery([])
    for name in sheet.chosen.names:
        look = sheet.line(
            name, linestyle="", markersize=5, zorder=4 + (name in sheet.chosen.highlighted)
        )
        ax.plot(shares.index, shares[name], gid="win_share", **look)
    ax.set_ylim(top=max(ax.get_ylim()[1], 1.05 * float(shares.fillna(0).max(axis=None))))
    number_axis(ax.xaxis, prefer=shares.index.tolist())
    return True
