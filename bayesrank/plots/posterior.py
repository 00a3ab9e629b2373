"""The posterior of the weights: as intervals, boxes and densities."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from scipy.ndimage import gaussian_filter1d

from bayesrank._core.arrays import Floats
from bayesrank.plots import rows
from bayesrank.plots.arguments import Names, check_kind, shown
from bayesrank.plots.panels import Sheet
from bayesrank.plots.styles import Colours, Style, styles_of
from bayesrank.plots.text_metrics import FAINT, MUTED
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit

_DENSITY_BINS = 160


def weights(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    log: bool = False,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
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
    algorithms : str or iterable of str, optional
        Those to show. They keep their numbers and colours.
    colours : mapping, optional
        From names to colours, in place of those of `bayesrank.plots.colours`.
    columns : {1, 2}, optional
        The width on a two-column page: 3.35 or 7 inches. By default the first that suits.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default on a new figure of the right size; see also `blank_axes`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_kind(fit, Fit, "bayesrank.fit")
    summary = fit.summary(level=level, interval=interval)
    panel = _Panel.open(fit, summary, log, algorithms, colours, columns, ax)
    rows.draw_intervals(panel.sheet.ax, panel.summary, panel.styles)
    key = rows.interval_key(interval_text(level, interval), summary)
    return panel.sheet.finish(height=panel.height, note=panel.note, key=key)


def weight_boxes(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    log: bool = False,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Boxplots of the weights, whose whiskers span the credible interval.

    Parameters
    ----------
    fit, level, interval, log, algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_kind(fit, Fit, "bayesrank.fit")
    summary = fit.summary(level=level, interval=interval)
    panel = _Panel.open(fit, summary, log, algorithms, colours, columns, ax)
    boxes = panel.summary.rename(columns={"ci_low": "low", "ci_high": "high"})
    rows.draw_boxes(panel.sheet.ax, boxes, panel.styles)
    rows.draw_win_shares(panel.sheet.ax, boxes, tight=len(boxes) > rows.MOST_ROOMY_ROWS)
    key = rows.interval_key(interval_text(level, interval), summary, boxes=True)
    return panel.sheet.finish(height=panel.height, note=panel.note, key=key)


def weight_densities(
    fit: Fit,
    *,
    log: bool = False,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The density of each weight, smoothed from its draws and scaled to the height of its row.

    Parameters
    ----------
    fit, log, algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_kind(fit, Fit, "bayesrank.fit")
    summary = fit.summary().assign(**fit.summary(level=0.999)[["ci_low", "ci_high"]])
    panel = _Panel.open(fit, summary, log, algorithms, colours, columns, ax)
    ax, variable = panel.sheet.ax, "log_weights" if log else "weights"
    for row, name in enumerate(panel.summary.index):
        draws = fit.idata.posterior[variable].sel(algorithm=name).values.ravel()
        places, heights = _smoothed(draws)
        style, floor = panel.styles[name], row + 0.22
        look = {"facecolor": style.tint, "edgecolor": style.colour, "linewidth": 0.7, "zorder": 2}
        x = np.exp(places) if log else places
        ax.fill_between(x, floor, floor - 0.68 * heights, gid="density", **look)  # type: ignore[arg-type]
    rows.draw_win_shares(ax, panel.summary)
    density = Patch(facecolor=FAINT, edgecolor=MUTED, linewidth=0.7), "Density, scaled to its peak"
    key = [density, *rows.win_share_key(panel.summary, "95% interval")]
    height = max(panel.height, min(22 * len(panel.summary), 400))
    return panel.sheet.finish(height=height, note=panel.note, key=key)


def weight_label(fit: Fit) -> str:
    """What a weight means."""
    return f"Probability of ranking first on a new {fit.unit}"


@dataclass(frozen=True, kw_only=True)
class _Panel:
    """Labelled rows and a scale that holds the weights."""

    sheet: Sheet
    summary: pd.DataFrame
    styles: dict[str, Style]
    height: float
    note: str

    @classmethod
    def open(
        cls,
        fit: Fit,
        summary: pd.DataFrame,
        log: bool,
        algorithms: Names,
        colours: Colours,
        columns: int | None,
        ax: Axes | None,
    ) -> "_Panel":
        names, styles = shown(summary.index, algorithms), styles_of(fit.algorithms, colours)
        sheet, summary = Sheet.open(ax, columns, names=names), summary.loc[names]
        height = rows.label_rows(sheet, names)
        rows.value_axis(sheet.ax, len(names), log=log)
        rows.weight_limits(sheet.ax, summary)
        sheet.label(sheet.ax, x=weight_label(fit))
        unseen = log and (summary["win_share"] == 0).any()
        note = fit.caption() + " Win shares of 0 lie off the scale." * bool(unseen)
        return cls(sheet=sheet, summary=summary, styles=styles, height=height, note=note)


def _smoothed(draws: Floats) -> tuple[Floats, Floats]:
    """A kernel estimate with Silverman's bandwidth, reflected at the ends, with a peak of 1."""
    low, high = draws.min(), draws.max()
    if high - low <= 1e-12 * max(abs(high), 1e-250):
        return np.array([low, high]), np.ones(2)
    counts, edges = np.histogram(draws, _DENSITY_BINS)
    bandwidth = 1.06 * ((draws - low) / (high - low)).std() * len(draws) ** -0.2
    heights = gaussian_filter1d(counts.astype(float), bandwidth * _DENSITY_BINS)
    return (edges[1:] + edges[:-1]) / 2, heights / heights.max()
