"""The p-value against effort, on a scale that opens up both ends."""

from typing import Unpack

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from scipy.special import expit, logit

from bayesrank._core.errors import InputError
from bayesrank.plots.arguments import (
    Colouring,
    Drawing,
    Names,
    among,
    require_curves,
    with_shared_options,
)
from bayesrank.plots.curves import curve_height, draw_curves, featured, open_curves
from bayesrank.plots.effort import effort_label, note_on
from bayesrank.plots.panels import Sheet, size_of
from bayesrank.plots.text_metrics import text_height, wrap
from bayesrank.plots.theme import FAINT, MUTED, ink

_SMALLEST = 0.001
_TICKS = {_SMALLEST: "≤0.1%", 0.01: "1%", 0.05: "5%", 0.2: "20%"}


@with_shared_options
def pvalues(
    curves: xr.Dataset,
    algorithm: str | None = None,
    opponents: Names = None,
    *,
    whole_curve: bool = False,
    **drawing: Unpack[Colouring],
) -> Axes:
    """The one-sided p-value against log effort, for one algorithm against each opponent.

    The upper half shows the p-value that the algorithm is better, and the lower half that its
    opponent is. Where neither is below 50%, as when all scores tie, the curve lies in the middle.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.pvalue_curves`.
    algorithm : str, optional
        By default the first of `highlight`, or else the one with the smallest p-values at the end.
    opponents : str or iterable of str, optional
        By default all others.
    whole_curve : bool
        Whether to draw the p-values that are corrected over all efforts.
    """
    variable = "pvalue_whole_curve" if whole_curve else "pvalue"
    origin = "pvalue_curves(..., whole_curve=True)" if whole_curve else "pvalue_curves"
    require_curves(curves, variable, f"bayesrank.anytime.{origin}")
    tests = curves[variable].transpose("effort", "algorithm", "opponent")
    weakness = pd.DataFrame(tests.fillna(1).sum("opponent").to_pandas())
    tested = tests.notnull().any(["algorithm", "opponent"]).values
    weakness = weakness.iloc[np.flatnonzero(tested)[-1] if tested.any() else -1]
    highlighted = among(weakness.index, drawing.get("highlight"))
    first = (among(weakness.index, algorithm) or highlighted or [str(weakness.idxmin())])[0]
    if opponents is not None and first in (opponents := among(weakness.index, opponents)):
        raise InputError(f"'{first}' is among its own opponents. Name another algorithm first.")
    rivals = Drawing(**drawing, algorithms=opponents)
    rivals["highlight"] = [name for name in highlighted if name != first]
    chosen = featured(-weakness.drop(first), rivals, weakness.index)
    ahead, behind = (
        pd.DataFrame(tests.sel({side: first}).to_pandas()) for side in ("algorithm", "opponent")
    )
    # One p-value near 1 is no evidence for the other side: ties give that too.
    places = ahead.clip(upper=0.5).where(ahead <= behind, 1 - behind.clip(upper=0.5))
    sheet = open_curves(rivals, chosen)
    key = draw_curves(sheet, sheet.ax, places.clip(_SMALLEST, 1 - _SMALLEST))
    if lone := len(key) == 1:
        key[0][0].set(color=ink(), linestyle="-", marker="")
    height = _two_ended_axis(sheet, first, chosen.names[0] if lone else "The opponent")
    kind = "Corrected" if whole_curve else "Pointwise"
    sheet.label(sheet.ax, x=effort_label(curves.attrs["unit"]), y=f"{kind} one-sided p-value")
    return sheet.finish(height=height, note=note_on(curves), key=[] if lone else key)


def _two_ended_axis(sheet: Sheet, upper: str, lower: str) -> float:
    """Set the scale, with a margin at each end that says whom it favours. Return its height."""
    ax, size = sheet.ax, sheet.theme.size()
    ax.set_yscale("logit")
    ticks = {**_TICKS, 0.5: "50%", **{1 - place: label for place, label in _TICKS.items()}}
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.minorticks_off()
    for ends in ((0.01, 0.05), (0.95, 0.99)):
        ax.axhspan(*ends, color=FAINT, linewidth=0, zorder=0)
    ax.axhline(0.5, color=MUTED, linewidth=0.5, zorder=1)
    room = sheet.width - 70 if sheet.elastic else 0.8 * size_of(ax)[0]
    texts = [wrap(f"{name} is better", room, size) for name in (upper, lower)]
    margin = text_height(texts, size) + 5
    height = curve_height(sheet) + 2 * margin if sheet.elastic else 0.8 * size_of(ax)[1]
    end = -logit(_SMALLEST) / max(1 - 2 * margin / height, 0.3)
    ax.set_ylim(expit(end), expit(-end))
    for text, place, side in zip(texts, (0.995, 0.008), ("top", "bottom"), strict=True):
        look = {"size": size, "ha": "center", "va": side, "gid": "favours"}
        ax.text(0.5, place, text, look, transform=ax.transAxes)
    return height
