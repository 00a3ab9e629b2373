"""The critical-difference diagram."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.optimize import isotonic_regression

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_estimate
from bayesrank.baselines.pairs.post_hoc import PostHocResult, posthoc
from bayesrank.data.results import Results
from bayesrank.plots import posthoc_groups as grouping
from bayesrank.plots.arguments import check_kind
from bayesrank.plots.panels import COLUMN_WIDTHS, Sheet, name_size
from bayesrank.plots.rows import row_height
from bayesrank.plots.styles import Colours, styles_of
from bayesrank.plots.text_metrics import INK, MUTED, NAME_SPACING, SMALL, widest, wrap
from bayesrank.plots.ticks import number_axis

# In points. The vertical scale counts them down from the axis.
_FAN_HEIGHT, _BAR_PITCH, _LINE_GAP, _RULER_HEIGHT = 9.0, 6.0, 4.0, 20.0
_NAME_SHARE = 0.24


def critical_difference(
    test: PostHocResult | Results,
    *,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Mean ranks on an axis, with a bar for each group that the test does not tell apart.

    A dot marks each member of a group, and a bar is thin where it passes another algorithm. With
    more than 60 groups, the figure is a grid of the pairs that differ.

    Parameters
    ----------
    test : PostHocResult or Results
        From `baselines.posthoc`, which runs with its defaults on results.
    colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    test = posthoc(test) if isinstance(test, Results) else test
    check_kind(test, PostHocResult, "bayesrank.baselines.posthoc")
    names, groups = list(test.mean_ranks.index), grouping.drawable_groups(test)
    styles, size = styles_of(names, colours), name_size(len(names))
    wide = len(names) > 10 or widest(names, size) > _NAME_SHARE * COLUMN_WIDTHS[1]
    sheet = Sheet.open(ax, columns, wide=wide)
    if groups is None:
        return grouping.verdict_grid(sheet, test)

    labels = [wrap(name, _NAME_SHARE * sheet.width, size) for name in names]
    values = [format_estimate(rank, 0.01) for rank in test.mean_ranks]
    low, high = _rank_axis(sheet, test)
    point = (high - low) / (sheet.width - 2 * (widest(labels, size) + widest(values, size) + 12))
    places = _fanned_out(test.mean_ranks.to_numpy(), _LINE_GAP * point, low, high)
    bottom = _draw_bars(sheet.ax, groups, places, point)

    pitch, n_left = row_height(labels, size) + (len(names) <= 50), math.ceil(len(names) / 2)
    lines = []
    for number, rank in enumerate(test.mean_ranks):
        left = number < n_left
        depth = bottom + pitch * (0.5 + (number if left else len(names) - 1 - number))
        turn = places[number]
        lines.append(
            [(rank, 0), (turn, _FAN_HEIGHT), (turn, depth), (low if left else high, depth)]
        )
        _write_name(
            sheet.ax, labels[number], values[number], depth, left, size, widest(values, size)
        )
    look: dict[str, Any] = {"colors": [styles[name].colour for name in names], "linewidths": 0.8}
    sheet.ax.add_collection(LineCollection(lines, clip_on=False, gid="mean_ranks", **look))
    height = bottom + pitch * n_left + _draw_ruler(sheet.ax, test, low, bottom + pitch * n_left)
    sheet.ax.set(xlim=(low, high), ylim=(height, 0))
    return sheet.finish(height=height, note=grouping.note_on(test, groups))


def _rank_axis(sheet: Sheet, test: PostHocResult) -> tuple[float, float]:
    ax, ranks = sheet.ax, test.mean_ranks
    low, high = math.floor(ranks.min()), math.ceil(ranks.max())
    if len(ranks) <= 10 and high <= len(ranks):
        low, high = 1, len(ranks)
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, color=INK)
    ax.set_yticks([])
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    number_axis(ax.xaxis, whole=True, most=20)
    sheet.label(ax, x="Mean rank (1 is best)")
    return low, max(high, low + (test.critical_difference or 1))


def _fanned_out(ranks: Floats, gap: float, low: float, high: float) -> Floats:
    """The places nearest to the ranks that are `gap` apart, so that no line hides another."""
    steps = np.arange(len(ranks)) * min(gap, (high - low) / len(ranks))
    return np.asarray(np.clip(isotonic_regression(ranks - steps).x, low, high - steps[-1]) + steps)


def _draw_bars(ax: Axes, groups: Sequence[Sequence[int]], places: Floats, point: float) -> float:
    """Put each bar on the first level with room for it, and return the depth below the last."""
    ends: list[float] = []
    depths, pitch = [], _BAR_PITCH if len(places) <= 30 else 0.6 * _BAR_PITCH
    for group in groups:
        free = [level for level, end in enumerate(ends) if end + 7 * point < places[group[0]]]
        level = free[0] if free else len(ends)
        ends[level : level + 1] = [places[group[-1]]]
        depths.append(_FAN_HEIGHT + pitch * (level + 0.7))
    grouping.draw_groups(ax, groups, places, depths, upright=False)
    return _FAN_HEIGHT + pitch * len(ends) + 2


def _write_name(
    ax: Axes, name: str, value: str, depth: float, left: bool, size: float, value_width: float
) -> None:
    side = -1 if left else 1
    for text, offset, colour in ((value, 3, MUTED), (name, 7 + value_width, INK)):
        ax.annotate(
            text,
            (0 if left else 1, depth),
            (side * offset, 0),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            annotation_clip=False,
            size=size,
            linespacing=NAME_SPACING,
            color=colour,
            ha="right" if left else "left",
            va="center_baseline" if "\n" not in text else "center",
        )


def _draw_ruler(ax: Axes, test: PostHocResult, start: float, depth: float) -> float:
    if test.critical_difference is None:
        return 0
    ends = np.array([start, start + test.critical_difference])
    look: dict[str, Any] = {"color": INK, "linewidth": 0.8, "marker": "|", "markersize": 4}
    ax.plot(ends, [depth + 6] * 2, clip_on=False, gid="critical_difference", **look)
    text = f"CD = {format_estimate(test.critical_difference, 0.01)}"
    ax.text(ends.mean(), depth + 10, text, size=SMALL, color=INK, ha="center", va="top")
    return _RULER_HEIGHT
