"""A curve with a band for each algorithm."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank.plots.arguments import Names, shown
from bayesrank.plots.panels import Key, Sheet
from bayesrank.plots.styles import Style
from bayesrank.plots.ticks import fit_limits, number_axis, off_scale

MOST_CURVES = 10
_MARKERS_PER_CURVE = 6
_BACKGROUND: dict[str, Any] = {"color": "#c4c4c4", "linewidth": 0.5, "zorder": 1.5}


def open_curves(ax: Axes | None, columns: int | None, names: Sequence[str], *, log: bool) -> Sheet:
    """A sheet for curves, on a logarithmic horizontal scale if `log`."""
    sheet = Sheet.open(ax, columns, names=names, wide=len(names) > 8)
    curve_axes(sheet.ax, log_x=log)
    return sheet


def curve_axes(ax: Axes, *, log_x: bool, log_y: bool = False) -> None:
    """Set the scales, with a faint grid."""
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    number_axis(ax.xaxis, log=log_x)
    number_axis(ax.yaxis, log=log_y)
    ax.margins(x=0.02)
    ax.grid(True)


def curve_height(sheet: Sheet) -> float:
    """A height that suits the width."""
    return 80 + 0.24 * sheet.width


def featured(merit: pd.Series, algorithms: Names) -> tuple[list[str], list[str]]:
    """Those to draw in colour, by falling merit, and the rest, which stay grey."""
    names = shown(merit.sort_values(ascending=False, kind="stable").index, algorithms)
    if algorithms is not None or len(names) <= MOST_CURVES:
        return names, []
    return names[: MOST_CURVES - 2], names[MOST_CURVES - 2 :]


def draw_curves(
    ax: Axes,
    curves: pd.DataFrame,
    chosen: tuple[list[str], list[str]],
    styles: Mapping[str, Style],
    *,
    band: tuple[pd.DataFrame, pd.DataFrame] | None = None,
    steps: bool = True,
) -> Key:
    """Draw columns against their index. `steps` hold each value until the next."""
    (names, others), x = chosen, curves.index.to_numpy(float)
    shape = "steps-post" if steps else "default"
    for name in others:
        ax.plot(x, curves[name], drawstyle=shape, label=name, gid="curve", **_BACKGROUND)
    key: list[tuple[Any, str]] = []
    for number, name in enumerate(names):
        marked = _marked_points(curves[name], number / len(names))
        look = {**styles[name].line, "markevery": marked, "zorder": 3 - number / len(names)}
        key.append(
            (ax.plot(x, curves[name], drawstyle=shape, label=name, gid="curve", **look)[0], name)
        )
    if band is not None:
        # A band may reach towards 0, which on a logarithmic scale would dwarf the curves.
        spanned = [] if ax.get_yscale() == "log" else [end[names] for end in band]
        fit_limits(ax, "y", np.concatenate([curves[[*names, *others]], *spanned], axis=None))
        _draw_bands(ax, x, band[0][names], band[1][names], styles, steps)
    return [*key, *background_key(others)]


def background_key(others: Sequence[str]) -> Key:
    """The key's entry for the algorithms in grey."""
    return [(Line2D([], [], **_BACKGROUND), f"{len(others):,} others")] if others else []


def draw_background(ax: Axes, x: Any, y: Any, **look: Any) -> None:
    """A curve that is not featured."""
    ax.plot(x, y, **_BACKGROUND, **look)


def _marked_points(curve: pd.Series, phase: float) -> list[int]:
    """A few points, staggered from curve to curve so that equal curves all show."""
    known = np.flatnonzero(np.isfinite(curve))
    stride = max(len(known) // _MARKERS_PER_CURVE, 1)
    return list(known[int(phase * stride) :: stride])


def _draw_bands(
    ax: Axes,
    x: Any,
    low: pd.DataFrame,
    high: pd.DataFrame,
    styles: Mapping[str, Style],
    steps: bool,
) -> None:
    limits = off_scale(*ax.get_ylim(), log=ax.get_yscale() == "log")
    for name in low:
        look: dict[str, Any] = {"color": styles[name].colour, "alpha": 0.16, "linewidth": 0}
        edges = low[name].clip(*limits), high[name].clip(*limits)
        ax.fill_between(x, *edges, step="post" if steps else None, gid="band", **look)
