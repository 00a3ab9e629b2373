"""The posterior of the weights: as intervals, boxes and densities."""

from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from scipy.ndimage import gaussian_filter1d

from bayesrank._core.arrays import Floats
from bayesrank.plots import rows
from bayesrank.plots.arguments import Drawing, check_kind, select, with_shared_options
from bayesrank.plots.panels import Sheet
from bayesrank.plots.theme import FAINT, MUTED
from bayesrank.posterior.display import figure_note
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit, state_of

WEIGHT_LABEL = "Probability of ranking first"
_DENSITY_BINS = 160


@with_shared_options
def weights(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    log: bool = False,
    **drawing: Unpack[Drawing],
) -> Axes:
    """Each weight's median, quartiles and credible interval, over the observed win share.

    The win share has an interval of the same level, which owes nothing to the model.

    Parameters
    ----------
    fit : Fit
    level, interval
        As in `Fit.summary`.
    log : bool
        Whether the scale is logarithmic, which tells small weights apart.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    sheet, summary, note = _open(fit, fit.summary(level=level, interval=interval), log, drawing)
    rows.draw_intervals(sheet.ax, summary, sheet.chosen.styles)
    key = rows.interval_key(interval_text(level, interval), summary)
    return sheet.finish(height=rows.label_rows(sheet), note=note, key=key)


@with_shared_options
def weight_boxes(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    log: bool = False,
    **drawing: Unpack[Drawing],
) -> Axes:
    """Boxplots of the weights, whose whiskers span the credible interval.

    Parameters
    ----------
    fit, level, interval, log
        As in `weights`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    sheet, summary, note = _open(fit, fit.summary(level=level, interval=interval), log, drawing)
    boxes = summary.rename(columns={"ci_low": "low", "ci_high": "high"})
    rows.draw_boxes(sheet.ax, boxes, sheet.chosen.styles)
    rows.draw_win_shares(sheet.ax, boxes, tight=len(boxes) > rows.MOST_ROOMY_ROWS)
    key = rows.interval_key(interval_text(level, interval), summary, boxes=True)
    return sheet.finish(height=rows.label_rows(sheet), note=note, key=key)


@with_shared_options
def weight_densities(fit: Fit, *, log: bool = False, **drawing: Unpack[Drawing]) -> Axes:
    """The density of each weight, smoothed from its draws and scaled to the height of its row.

    Parameters
    ----------
    fit, log
        As in `weights`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    summary = fit.summary().assign(**fit.summary(level=0.999)[["ci_low", "ci_high"]])
    sheet, summary, note = _open(fit, summary, log, drawing)
    ax, variable = sheet.ax, "log_weights" if log else "weights"
    for row, name in enumerate(summary.index):
        draws = state_of(fit).posterior[variable].sel(algorithm=name).values.ravel()
        places, heights = _smoothed(draws)
        style, floor = sheet.chosen.styles[name], row + 0.22
        look = {"facecolor": style.tint, "edgecolor": style.colour, "linewidth": 0.7, "zorder": 2}
        x = np.exp(places) if log else places
        ax.fill_between(x, floor, floor - 0.68 * heights, gid="density", **look)  # type: ignore[arg-type]
    rows.draw_win_shares(ax, summary)
    density = Patch(facecolor=FAINT, edgecolor=MUTED, linewidth=0.7), "Density, scaled to its peak"
    key = [density, *rows.win_share_key(summary, "95% interval")]
    height = max(rows.label_rows(sheet), min(22 * len(summary), 400))
    return sheet.finish(height=height, note=note, key=key)


def _open(
    fit: Fit, summary: pd.DataFrame, log: bool, drawing: Drawing
) -> tuple[Sheet, pd.DataFrame, str]:
    """A sheet whose scale holds the weights, the rows to draw, and the note."""
    sheet = Sheet.open(drawing, select(summary.index, drawing, study=fit.algorithms))
    summary = summary.loc[sheet.chosen.names]
    rows.value_axis(sheet, sheet.ax, log=log)
    rows.weight_limits(sheet.ax, summary)
    sheet.label(sheet.ax, x=WEIGHT_LABEL)
    unseen = " Win shares of 0 lie off the scale." * bool(log and (summary["win_share"] == 0).any())
    return sheet, summary, figure_note(state_of(fit)) + unseen


def _smoothed(draws: Floats) -> tuple[Floats, Floats]:
    """A kernel estimate with Silverman's bandwidth, reflected at the ends, with a peak of 1."""
    low, high = draws.min(), draws.max()
    if high - low <= 1e-12 * max(abs(high), 1e-250):
        return np.array([low, high]), np.ones(2)
    counts, edges = np.histogram(draws, _DENSITY_BINS)
    bandwidth = 1.06 * ((draws - low) / (high - low)).std() * len(draws) ** -0.2
    heights = gaussian_filter1d(counts.astype(float), bandwidth * _DENSITY_BINS)
    return (edges[1:] + edges[:-1]) / 2, heights / heights.max()
