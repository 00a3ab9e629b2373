"""Performance profiles."""

from typing import Unpack

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from bayesrank._core.formatting import capitalised
from bayesrank._core.notes import together
from bayesrank.plots.arguments import Drawing, require_curves, with_shared_options
from bayesrank.plots.curves import (
    PROBABILITY_LIMITS,
    Bands,
    banded,
    curve_height,
    draw_bands,
    draw_curves,
    featured,
)
from bayesrank.plots.panels import Sheet
from bayesrank.plots.ticks import set_scale


@with_shared_options
def profiles(curves: xr.Dataset, *, bands: Bands = None, **drawing: Unpack[Drawing]) -> Axes:
    """Performance profiles, with bands. The higher curve is the better.

    Of more than ten algorithms, the eight with the largest area are in colour and the others grey.

    Parameters
    ----------
    curves : xarray.Dataset
        From `magnitude.profiles`.
    bands
        As in `quality`.
    """
    for variable in ("share", "threshold"):
        require_curves(curves, variable, "bayesrank.magnitude.profiles")
    about, ratio = curves.attrs, curves.attrs["kind"] == "ratio"
    frames = [pd.DataFrame(curves[name].to_pandas()) for name in ("share", "ci_low", "ci_high")]
    x = np.log(curves["threshold"].values) if ratio else curves["threshold"].values
    chosen = featured(frames[0].T @ np.diff(x, append=x[-1]), drawing)
    sheet = Sheet.open(drawing, chosen, wide=len(chosen.names) > 8)
    set_scale(sheet.ax.xaxis, log=ratio)
    key, (names, remark) = draw_curves(sheet, sheet.ax, frames[0]), banded(sheet.chosen, bands)
    draw_bands(sheet, sheet.ax, names, frames)
    sheet.ax.set_ylim(PROBABILITY_LIMITS)
    threshold = f"{capitalised(about['score_name'])} threshold ({about['direction']})"
    label = f"Factor from the best {about['score_name']}" if ratio else threshold
    sheet.label_all(x=label, y=f"Share of {about['counts']}s")
    note = together([about["caption"], *about["notes"]]).finding + remark
    return sheet.finish(height=curve_height(sheet), note=note, key=key)
