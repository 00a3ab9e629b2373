"""Panels with a row per algorithm, and the marks drawn in such rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from bayesrank._core.arrays import Floats
from bayesrank.plots.footer import Key
from bayesrank.plots.panels import NAME_SHARE, Sheet, size_of
from bayesrank.plots.styles import Style
from bayesrank.plots.text_metrics import NAME_SPACING, text_height, widest, wrap
from bayesrank.plots.theme import FAINT, INK, MUTED, STRESS, ink
from bayesrank.plots.ticks import set_scale

MOST_ROOMY_ROWS = 30
_BOX_HALF_HEIGHT = 0.3
_BAND_REACH = 1.6
_BAND = "#cdcdcd"
_WIN_SHARE: dict[str, Any] = {"marker": "^", "markeredgewidth": 0, "linestyle": ""}


def label_rows(
    sheet: Sheet, *, labels: Sequence[str] = (), pitch: float = 15.0, numbered: bool = False
) -> float:
    """Name the rows from the top, in the first column of panels. Return the height they need.

    `pitch` is the height of a row where there is room for it.
    """
    names = sheet.chosen.names
    rows_in_all = len(names) * sheet.n_rows
    size = sheet.theme.name_size(rows_in_all)
    labels = [wrap(label, NAME_SHARE * sheet.width, size) for label in labels or names]
    if numbered:
        labels = [f"{label}  {number}" for number, label in enumerate(labels, start=1)]
    needed = row_height(labels, size)
    if not sheet.elastic:
        size *= min(size_of(sheet.ax)[1] / len(names) / needed, 1)
    for number, ax in enumerate(sheet.panels):
        ax.set_ylim(len(names) - 0.5, -0.5)
        ax.set_yticks([])
        if number % sheet.n_columns == 0:
            ax.set_yticks(range(len(names)), labels, parse_math=False, linespacing=NAME_SPACING)
            stress_names(sheet, ax.get_yticklabels())
        ax.tick_params("y", length=0, pad=4, labelsize=size, gridOn=False)
        ax.spines["left"].set_visible(ax.spines["right"].get_visible())
    return len(names) * max(needed, min(pitch, 360 / rows_in_all))


def stress_names(sheet: Sheet, labels: Sequence[Text]) -> None:
    """Of a label for each chosen algorithm, set those of the highlighted in bold."""
    for name in sheet.chosen.highlighted:
        labels[sheet.chosen.names.index(name)].set_fontweight("bold")


def row_height(labels: Sequence[str], size: float) -> float:
    """The least height of a row. Space sets wrapped names apart, and long lists are set tight."""
    wrapped = any("\n" in label for label in labels)
    return text_height(labels, size) + (size / 2 if wrapped and len(labels) <= 50 else 0)


def stratum_panels(sheet: Sheet, strata: Sequence[str]) -> list[Axes]:
    """A titled panel for each stratum, in as few rows as fit beside the names."""
    names = sheet.chosen.names
    beside = min(widest(names, sheet.theme.name_size(len(names))), NAME_SHARE * sheet.width)
    return sheet.titled_panels(strata, ems=10.25, beside=beside)


def value_axis(sheet: Sheet, ax: Axes, *, log: bool = False, values: Floats | None = None) -> None:
    """A horizontal scale, with faint lines that lead the eye from the names along the rows."""
    set_scale(ax.xaxis, log=log, values=values)
    lines = [[(0, row), (1, row)] for row in range(len(sheet.chosen.names))]
    guides = LineCollection(lines, colors=FAINT, linewidths=0.5, zorder=0.4)
    guides.set_transform(ax.get_yaxis_transform())
    ax.add_collection(guides, autolim=False)
    for row in map(sheet.chosen.names.index, sheet.chosen.highlighted):
        ax.axhspan(row - 0.5, row + 0.5, color=STRESS, linewidth=0, zorder=0.3, gid="highlight")


def probability_limits(ax: Axes, values: np.ndarray) -> None:
    """From 0, or on a logarithmic scale from the smallest value, to just past the largest."""
    high = float(np.nanmax(values, initial=1e-300))
    if ax.get_xscale() == "log":
        ax.set_xlim(np.min(values[values > 0], initial=high) / 1.5, high * 1.5)
    else:
        ax.set_xlim(-0.025 * high, 1.04 * high)


def weight_limits(ax: Axes, summary: pd.DataFrame) -> None:
    """A scale for `draw_intervals`. The band of one that hardly ran may run off its end."""
    marks = summary[["ci_low", "ci_high", "win_share"]].to_numpy()
    reach = np.fmin(summary["win_high"].max(), _BAND_REACH * np.nanmax(marks))
    probability_limits(ax, np.append(marks, reach))


def draw_intervals(
    ax: Axes, summary: pd.DataFrame, styles: Mapping[str, Style], *, stacked: int = 1
) -> None:
    """Each row's credible interval, quartiles, median and observed win share.

    `stacked` is how many such panels share the figure's height.
    """
    rows, colours = np.arange(len(summary)), [styles[name].colour for name in summary.index]
    tight = len(summary) * stacked > MOST_ROOMY_ROWS
    scale = 0.7 if tight else 1
    ends = summary["ci_low"], summary["ci_high"]
    ax.hlines(rows, *ends, colors=colours, linewidths=1.1 * scale, gid="interval")
    ends = summary["q25"], summary["q75"]
    ax.hlines(rows, *ends, colors=colours, linewidths=4 * scale, gid="quartiles")
    look: dict[str, Any] = {"color": "white", "edgecolors": colours, "linewidths": 0.8, "zorder": 3}
    ax.scatter(summary["median"], rows, (3.2 * scale) ** 2, gid="median", **look)
    draw_win_shares(ax, summary, tight=tight)


def draw_win_shares(ax: Axes, summary: pd.DataFrame, *, tight: bool = False) -> None:
    """Pointers below the rows, where they hide no narrow interval, each on a band: its own.

    Between tight rows they would belong to neither, so they stand on the row, behind its median.
    """
    rows = np.arange(len(summary)) + (0 if tight else 0.3)
    ends = summary["win_low"], summary["win_high"]
    ax.hlines(rows, *ends, _BAND, linewidths=4.2 if tight else 3, gid="win_interval", zorder=1.8)
    look = {"markersize": 4, "zorder": 2.8 if tight else 4, "color": ink(), **_WIN_SHARE}
    ax.plot(summary["win_share"], rows, gid="win_share", **look)


def draw_boxes(ax: Axes, boxes: pd.DataFrame, styles: Mapping[str, Style]) -> None:
    """Boxes from `q25` to `q75` with a `median`, and whiskers from `low` to `high`."""
    rows, half = np.arange(len(boxes)), _BOX_HALF_HEIGHT
    own = [styles[name] for name in boxes.index]
    colours = [style.colour for style in own]
    ax.hlines(rows, boxes["low"], boxes["high"], colors=colours, linewidths=0.8, gid="whiskers")
    corners = [
        [(q25, row - half), (q75, row - half), (q75, row + half), (q25, row + half)]
        for row, q25, q75 in zip(rows, boxes["q25"], boxes["q75"], strict=True)
    ]
    look: dict[str, Any] = {"facecolors": [style.tint for style in own], "edgecolors": colours}
    ax.add_collection(PolyCollection(corners, linewidths=0.7, zorder=2.5, gid="boxes", **look))
    ax.vlines(boxes["median"], rows - half, rows + half, INK, linewidths=1, zorder=3, gid="median")


def interval_key(interval: str, summary: pd.DataFrame, *, boxes: bool = False) -> Key:
    """What the marks of `draw_intervals` or `draw_boxes` mean."""
    if boxes:
        median = Line2D([], [], color=ink(), marker="|", linestyle="", markersize=6)
        quartiles: Line2D | Patch = Patch(facecolor=FAINT, edgecolor=MUTED, linewidth=0.7)
    else:
        median = Line2D([], [], color=MUTED, marker="o", mfc="white", linestyle="", markersize=3.2)
        quartiles = Line2D([], [], color=MUTED, linewidth=4, solid_capstyle="butt")
    return [
        (median, "Median"),
        (quartiles, "Quartiles"),
        (Line2D([], [], color=MUTED, linewidth=1.1), interval),
        *win_share_key(summary),
    ]


def win_share_key(summary: pd.DataFrame, interval: str = "its interval") -> Key:
    """The entry of `draw_win_shares`, unless the fit covers no observed instance."""
    look = {**_WIN_SHARE, "linestyle": "-", "linewidth": 3, "color": _BAND, "mfc": ink()}
    entry = Line2D([], [], markersize=4, **look), f"Observed win share, with {interval}"
    return [entry] if summary["win_share"].notna().any() else []
