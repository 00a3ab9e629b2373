"""Quality, success and the probability of being best, along computational effort."""

import re

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from bayesrank._core.formatting import format_percent
from bayesrank.anytime.best_curves import SURE, BestCurves
from bayesrank.anytime.running_time import TimeToTarget
from bayesrank.plots.arguments import Names, check_kind, require_curves
from bayesrank.plots.curves import curve_axes, curve_height, draw_curves, featured, open_curves
from bayesrank.plots.panels import Key, Sheet
from bayesrank.plots.styles import Colours, styles_of
from bayesrank.plots.text_metrics import capitalised

PROBABILITY_LIMITS = (-0.03, 1.03)
_WIDE_RANGE = 50


def quality(
    curves: xr.Dataset,
    *,
    log: bool | None = None,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The best score so far against log effort, with its band.

    Of more than ten algorithms, the eight that end best are in colour and the others grey.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.quality_curves`.
    log : bool, optional
        Whether the scores' scale is logarithmic too. By default it is where lower is better, and
        the scores are not negative and span a factor of 50.
    algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    require_curves(curves, "quality", "bayesrank.anytime.quality_curves")
    values, direction = _frame(curves, "quality"), curves.attrs["direction"]
    finite = values.to_numpy()[np.isfinite(values.to_numpy())]
    higher, positive = direction.startswith("higher"), finite[finite > 0]
    if log is None:
        wide = positive.size > 0 and positive.max() > _WIDE_RANGE * positive.min()
        log = bool(wide and not higher and finite.min() >= 0)
    merit = values.ffill().iloc[-1] * (1 if higher else -1)
    sheet, key = _draw(curves, "quality", merit, algorithms, colours, columns, ax, log=log)
    name = f"{capitalised(curves.attrs['statistic'])} {curves.attrs['score_name']}"
    sheet.label(sheet.ax, y=f"{name} ({direction})")
    off = " Scores of 0 or less lie below the scale." * bool(log and positive.size < finite.size)
    return sheet.finish(height=curve_height(sheet), note=note_on(curves) + off, key=key)


def success(
    curves: xr.Dataset,
    *,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The share of runs that have reached a target, against log effort, with its band.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.success_curves`.
    algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    require_curves(curves, "success_rate", "bayesrank.anytime.success_curves")
    merit = _frame(curves, "success_rate").max()
    sheet, key = _draw(curves, "success_rate", merit, algorithms, colours, columns, ax)
    sheet.ax.set_ylim(*PROBABILITY_LIMITS)
    sheet.label(sheet.ax, y="Success rate")
    return sheet.finish(height=curve_height(sheet), note=note_on(curves), key=key)


def prob_best_curves(
    curves: BestCurves,
    *,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The probability of ranking first against log effort, with its band and changes of leader.

    Parameters
    ----------
    curves : BestCurves
        From `anytime.prob_best_curves`.
    algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_kind(curves, BestCurves, "bayesrank.anytime.prob_best_curves")
    data, changes = curves.data, curves.leader_changes()
    merit, note = _frame(data, "prob_best").max(), note_on(data)
    sheet, key = _draw(data, "prob_best", merit, algorithms, colours, columns, ax)
    sheet.ax.set_ylim(bottom=-0.03 * sheet.ax.get_ylim()[1])
    if len(changes):
        key = [*key, *mark_changes(sheet.ax, changes[["effort_low", "effort_high"]])]
        note += f" A leader is the strongest with a probability of {format_percent(SURE)} or more."
    sheet.label(sheet.ax, y="Probability of ranking first")
    return sheet.finish(height=curve_height(sheet), note=note, key=key)


def time_to_target(
    times: TimeToTarget,
    *,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The distribution function of the effort that runs need to reach a target.

    Parameters
    ----------
    times : TimeToTarget
        From `anytime.time_to_target`.
    algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_kind(times, TimeToTarget, "bayesrank.anytime.time_to_target")
    names, last = times.table.index, times.runs.groupby("algorithm", observed=True)["effort"].max()
    steps = times.distribution.pivot(index="effort", columns="algorithm", values="probability")
    efforts = np.union1d(steps.index, last[np.isfinite(last)])
    steps = steps.reindex(index=efforts, columns=names).ffill().fillna(0).astype(float)
    # Past its longest run, an algorithm's distribution is unknown unless it has reached 1.
    steps = steps.mask((efforts[:, None] > last.reindex(names).to_numpy()) & (steps < 1))
    chosen = featured(pd.Series(-np.arange(len(names)), names), algorithms)
    sheet = open_curves(ax, columns, chosen[0], log=True)
    key = draw_curves(sheet.ax, steps[efforts > 0], chosen, styles_of(names, colours))
    sheet.ax.set_ylim(*PROBABILITY_LIMITS)
    sheet.label(sheet.ax, x=effort_label(times.unit), y="Probability of having reached the target")
    return sheet.finish(height=curve_height(sheet), note=_first_sentence(times.caption), key=key)


def effort_label(unit: str) -> str:
    """The name of the effort axis."""
    return f"Effort ({unit})"


def note_on(curves: xr.Dataset) -> str:
    """What the curves are, and the scores behind them. The axis names the effort."""
    about = curves.attrs
    scores = about["normalisation"] or about["score_name"]
    return f"{_first_sentence(about['method'])} Scores: {scores}; {about['direction']}."


def mark_changes(ax: Axes, spans: pd.DataFrame, label: str = "Change of leader") -> Key:
    """Hatch a strip along the top, over each range in which the leader changes."""
    look = {"facecolor": "white", "edgecolor": "#555555", "hatch": "//////", "linewidth": 0.4}
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.05 * (top - bottom))
    ax.set_xlim(ax.get_xlim())
    for low, high in spans.to_numpy():
        ax.axvspan(low, high, 0.96, 1, gid="change", **look)
    return [(Patch(**look), label)]  # type: ignore[arg-type]


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z)]\.) ", text, maxsplit=1)[0]


def _frame(curves: xr.Dataset, variable: str) -> pd.DataFrame:
    return pd.DataFrame(curves[variable].transpose("effort", "algorithm").to_pandas())


def _draw(
    curves: xr.Dataset,
    variable: str,
    merit: pd.Series,
    algorithms: Names,
    colours: Colours,
    columns: int | None,
    ax: Axes | None,
    *,
    log: bool = False,
) -> tuple[Sheet, Key]:
    chosen, styles = featured(merit, algorithms), styles_of(merit.index, colours)
    sheet = open_curves(ax, columns, chosen[0], log=True)
    curve_axes(sheet.ax, log_x=True, log_y=log)
    band = _frame(curves, "ci_low"), _frame(curves, "ci_high")
    key = draw_curves(sheet.ax, _frame(curves, variable), chosen, styles, band=band)
    sheet.label(sheet.ax, x=effort_label(curves.attrs["unit"]))
    return sheet, key
