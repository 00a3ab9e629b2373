"""The critical-difference diagram."""

import math
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from scipy.optimize import isotonic_regression

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_estimate
from bayesrank.baselines.pairs.post_hoc import PostHocResult, posthoc
from bayesrank.data.results import Results
from bayesrank.plots import posthoc_groups as grouping
from bayesrank.plots.arguments import Colouring, check_kind, select, with_shared_options
from bayesrank.plots.panels import NAME_SHARE, Sheet, size_of
from bayesrank.plots.rows import row_height
from bayesrank.plots.text_metrics import BOLDER, LEADING, NAME_SPACING, text_width, widest, wrap
from bayesrank.plots.theme import MUTED, ink

# In points. The vertical scale counts them down from the axis.
_FAN_HEIGHT, _BAR_PITCH, _LINE_GAP, _GAP = 9.0, 6.0, 4.0, 4.0
# Names stand on both sides of the axis only if that leaves it this share of the width.
_LEAST_AXIS_SHARE = 0.55
_MOST_ON_ONE_SIDE = 30


@with_shared_options
def critical_difference(test: PostHocResult | Results, **drawing: Unpack[Colouring]) -> Axes:
    """Mean ranks on an axis, with a bar for each group that the test does not tell apart.

    A dot marks each member of a group, and a bar is thin where it passes another algorithm. Where
    names on both sides would squeeze the axis, they stand below it. With more than 60 groups, the
    figure is a grid of the pairs that differ.

    Parameters
    ----------
    test : PostHocResult or Results
        From `baselines.posthoc`, which runs with its defaults on results.
    """
    test = posthoc(test) if isinstance(test, Results) else test
    check_kind(test, PostHocResult, "bayesrank.baselines.posthoc")
    chosen, groups = select(test.mean_ranks.index, drawing), grouping.drawable_groups(test)
    sheet, ranks = (
        Sheet.open(drawing, chosen, wide=len(chosen.names) > 10),
        test.mean_ranks.to_numpy(),
    )
    if groups is None:
        return grouping.verdict_grid(sheet, test)

    ax, size, n = sheet.ax, sheet.theme.name_size(len(ranks)), len(ranks)
    low, high = _ends(test)
    ax.set_yticks([])
    sheet.arrange()
    width, tall = size_of(ax)
    if not sheet.elastic:  # the axis, the bars, the note and later neighbours take the other half
        size = float(np.clip(tall / 2 / min(n, _MOST_ON_ONE_SIDE) / LEADING, 0.7 * size, size))
    bold = np.isin(chosen.names, chosen.highlighted)
    values = [format_estimate(rank, 0.01) for rank in ranks]
    share = NAME_SHARE if n <= _MOST_ON_ONE_SIDE else NAME_SHARE / 2
    labels = [wrap(name, share * width, size) for name in chosen.names]
    inner = widest(values, size) * BOLDER + 2.2 * _GAP
    lengths = inner + np.array([text_width(text, size) for text in labels]) * np.where(
        bold, BOLDER, 1
    )
    n_left, before, after = _margins(lengths, (ranks - low) / (high - low), width)
    point = (high - low) / (width - before - after)
    places = _fanned_out(ranks, _LINE_GAP * point, low, high)
    bottom = _draw_bars(ax, groups, places, point)

    pitch, lines = row_height(labels, size) + (n <= 50), []
    for number, (rank, turn) in enumerate(zip(ranks, places, strict=True)):
        side = -1 if number < n_left else 1
        depth = bottom + pitch * (0.5 + (number if side < 0 else n - 1 - number))
        end = turn - _GAP * point if n_left == n else low if side < 0 else high
        lines.append([(rank, 0), (turn, _FAN_HEIGHT), (turn, depth), (end, depth)])
        look: dict[str, Any] = {"size": size, "weight": "bold" if bold[number] else "normal"}
        _write(ax, values[number], (end, depth), side * _GAP / 2, color=MUTED, **look)
        _write(ax, labels[number], (end, depth), side * (inner - 1.5 * _GAP), **look)
    look = {"colors": chosen.colours, "linewidths": np.where(bold, 1.6, 0.8), "clip_on": False}
    ax.add_collection(LineCollection(lines, gid="mean_ranks", **look))
    height = bottom + pitch * n_left
    height += _draw_ruler(sheet, test.critical_difference, low, height)
    _draw_axis(sheet, low, high, point)
    ax.set(xlim=(low - before * point, high + after * point), ylim=(height, 0))
    ax.xaxis.label.set_x((width + before - after) / 2 / width)
    return sheet.finish(height=height, note=grouping.note_on(test, groups))


def _ends(test: PostHocResult) -> tuple[float, float]:
    ranks = test.mean_ranks
    low, high = math.floor(ranks.min()), math.ceil(ranks.max())
    if len(ranks) <= 10 and high <= len(ranks):
        low, high = 1, len(ranks)
    return low, max(high, low + (test.critical_difference or 1))


def _margins(lengths: Floats, along: Floats, width: float) -> tuple[int, float, float]:
    """How many names stand left of their lines, and the room before and after the axis.

    `lengths` are those of the names in points, and `along` their places on the axis, from 0 to 1.
    """
    half = math.ceil(len(lengths) / 2)
    before, after = lengths[:half].max(), lengths[half:].max(initial=0)
    if before + after <= (1 - _LEAST_AXIS_SHARE) * width or len(lengths) > _MOST_ON_ONE_SIDE:
        return half, before, after
    # Each name then ends at its own line, so only those that pass the axis' start need room.
    spare = 2 * _GAP
    needed = (lengths + spare - along * (width - spare)) / np.maximum(1 - along, 0.01)
    return len(lengths), float(np.clip(needed.max(), spare, 0.75 * width)), spare


def _draw_axis(sheet: Sheet, low: float, high: float, point: float) -> None:
    ax, between = sheet.ax, 1.5 * text_width(f"{high:.0f}", sheet.theme.size("xtick.labelsize")) + 2
    n_bins = int(np.clip((high - low) / point / between, 1, 20))
    ticks = MaxNLocator(n_bins, steps=[1, 2, 5, 10], integer=True).tick_values(low, high)
    ax.set_xticks([tick for tick in ticks if low <= tick <= high])
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, color=ink(), bounds=(low, high))
    ax.patch.set_visible(False)
    ax.grid(False)
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    sheet.label(ax, x="Mean rank (1 is best)")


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


def _write(ax: Axes, text: str, place: tuple[float, float], offset: float, **look: Any) -> None:
    """Write `offset` points to the right of a place, or to its left if that is negative."""
    look |= {"ha": "left" if offset > 0 else "right", "linespacing": NAME_SPACING}
    look |= {"va": "center" if "\n" in text else "center_baseline", "annotation_clip": False}
    ax.annotate(text, place, (offset, 0), textcoords="offset points", **look)


def _draw_ruler(sheet: Sheet, difference: float | None, start: float, depth: float) -> float:
    if difference is None:
        return 0
    ends, size = np.array([start, start + difference]), sheet.theme.small
    look: dict[str, Any] = {"color": ink(), "linewidth": 0.8, "marker": "|", "markersize": 4}
    sheet.ax.plot(ends, [depth + 6] * 2, clip_on=False, gid="critical_difference", **look)
    text = f"CD = {format_estimate(difference, 0.01)}"
    sheet.ax.text(ends.mean(), depth + 10, text, size=size, ha="center", va="top")
    return 13 + size
