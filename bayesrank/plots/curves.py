"""A curve for each algorithm, with bands for a few."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.formatting import joined
from bayesrank.plots.arguments import Drawing, Names, Selection, among, select
from bayesrank.plots.footer import Key
from bayesrank.plots.panels import Sheet
from bayesrank.plots.ticks import fit_limits, off_scale, set_scale

Bands: TypeAlias = bool | Names

MOST_CURVES = 10
PROBABILITY_LIMITS = (-0.03, 1.03)
BACKGROUND: dict[str, Any] = {"color": "#c4c4c4", "linewidth": 0.5, "zorder": 1.5}
_MOST_BANDS = 3
_MARKERS_PER_CURVE = 6


def featured(merit: pd.Series, drawing: Drawing, study: Iterable[str] = ()) -> Selection:
    """Those to draw in colour, by falling merit, and the rest, which stay grey."""
    order = merit.sort_values(ascending=False, kind="stable").index
    return select(order, drawing, study=study, most=MOST_CURVES)


def open_curves(drawing: Drawing, chosen: Selection) -> Sheet:
    """A sheet for curves, on a logarithmic horizontal scale."""
    sheet = Sheet.open(drawing, chosen, wide=len(chosen.names) > 8)
    set_scale(sheet.ax.xaxis, log=True)
    return sheet


def curve_height(sheet: Sheet) -> float:
    """A height that suits the width."""
    return 80 + 0.24 * sheet.width


def banded(chosen: Selection, bands: Bands) -> tuple[list[str], str]:
    """The algorithms that get a band, and a sentence for the note if that is not all of them."""
    if bands is None:
        names = chosen.highlighted or chosen.names[:_MOST_BANDS]
    elif isinstance(bands, bool):
        names = chosen.names if bands else []
    else:
        names = among(chosen.names, bands)
    if names == chosen.names:
        return names, ""
    who = f"Only {joined(names)}" if names else "None"
    return names, f" {who} {'have bands' if len(names) > 1 else 'has a band'} here."


def draw_curves(sheet: Sheet, ax: Axes, curves: pd.DataFrame, *, steps: bool = True) -> Key:
    """Draw columns against their index. `steps` hold each value until the next."""
    chosen, x = sheet.chosen, curves.index.to_numpy(float)
    shape: dict[str, Any] = {"drawstyle": "steps-post" if steps else "default", "gid": "curve"}
    ax.margins(x=0.02)
    for name in chosen.others:
        ax.plot(x, curves[name], label=name, **shape, **BACKGROUND)
    key = []
    for number, name in enumerate(chosen.names):
        phase = number / len(chosen.names)
        (line,) = ax.plot(x, curves[name], **shape, **sheet.line(name))
        line.set(markevery=_marked_points(curves[name], phase))
        line.set(zorder=3.5 if name in chosen.highlighted else 3 - phase)
        key.append((line, name))
    return [*key, *background_key(chosen.others)]


def draw_bands(
    sheet: Sheet,
    ax: Axes,
    names: list[str],
    frames: Sequence[pd.DataFrame],
    *,
    steps: bool = True,
) -> None:
    """Set the vertical limits and shade the bands. `frames` are the curves, lows and highs."""
    (curves, low, high), chosen = frames, sheet.chosen
    # A band may reach towards 0, which on a logarithmic scale would dwarf the curves.
    spanned = [low[names], high[names]] if ax.get_yscale() == "linear" else []
    fit_limits(
        ax.yaxis, np.concatenate([curves[chosen.names + chosen.others], *spanned], axis=None)
    )
    for name in names:
        look: dict[str, Any] = {"color": chosen.styles[name].colour, "alpha": 0.16, "linewidth": 0}
        lower, upper = (end[name].astype(float).clip(*off_scale(ax.yaxis)) for end in (low, high))
        x = curves.index.to_numpy(float)
        ax.fill_between(x, lower, upper, step="post" if steps else None, gid="band", **look)


def background_key(others: Sequence[str]) -> Key:
    """The legend's entry for the algorithms in grey."""
    return [(Line2D([], [], **BACKGROUND), f"{len(others):,} others")] if others else []


def _marked_points(curve: pd.Series, phase: float) -> list[int]:
    """A few points, staggered from curve to curve so that equal curves all show."""
    known = np.flatnonzero(np.isfinite(curve))
    stride = max(len(known) // _MARKERS_PER_CURVE, 1)
    return list(known[int(phase * stride) :: stride])
