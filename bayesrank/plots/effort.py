"""Quality, success and the probability of being best, along computational effort."""

from typing import Literal, Unpack

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_percent
from bayesrank._core.validation import Seed, check_nonnegative, fix_seed
from bayesrank.anytime.best_curves import SURE, BestCurves
from bayesrank.anytime.quality import on_common_scale, quality_curves
from bayesrank.anytime.running_time import TimeToTarget
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.results import Results
from bayesrank.plots.arguments import Drawing, check_kind, require_curves, with_shared_options
from bayesrank.plots.curves import (
    PROBABILITY_LIMITS,
    Bands,
    banded,
    curve_height,
    draw_bands,
    draw_curves,
    featured,
    open_curves,
)
from bayesrank.plots.footer import Key, sentences_of
from bayesrank.plots.panels import Sheet, check_panel_count
from bayesrank.plots.posterior import WEIGHT_LABEL
from bayesrank.plots.text_metrics import score_label
from bayesrank.plots.theme import MUTED
from bayesrank.plots.ticks import NEAR_ZERO, set_scale

_WIDE_RANGE = 50


@with_shared_options
def quality(
    curves: xr.Dataset, *, log: bool | None = None, bands: Bands = None, **drawing: Unpack[Drawing]
) -> Axes:
    """The best score so far against log effort, with bands.

    Of more than ten algorithms, the eight that end best are in colour and the others grey.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.quality_curves`.
    log : bool, optional
        Whether the scores' scale is logarithmic too; it then still takes zeros. By default it is
        where lower is better, and the scores are not negative and span a factor of 50.
    bands : bool, str or list of str, optional
        The algorithms that get a band, or all, or none. By default those of `highlight`, and
        else the three leaders.
    """
    require_curves(curves, "quality", "bayesrank.anytime.quality_curves")
    sheet = open_curves(drawing, featured(_final_merit(curves), drawing))
    _scale_scores(sheet.ax, curves, log)
    key, note = _draw(sheet, sheet.ax, curves, "quality", bands)
    sheet.label_all(x=effort_label(curves.attrs["unit"]), y=_score_label(curves))
    note += NEAR_ZERO * (sheet.ax.get_yscale() == "symlog")
    return sheet.finish(height=curve_height(sheet), note=note, key=key)


@with_shared_options
def convergence(
    results: Results,
    *,
    by: str | list[str] = "instance",
    statistic: Literal["mean", "median"] = "median",
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    zero_below: float = 0.0,
    log: bool | None = None,
    bands: Bands = None,
    rng: Seed = 1,
    **drawing: Unpack[Drawing],
) -> Axes:
    """A panel of `quality` for each instance, such as a test function, on a scale of its own.

    Parameters
    ----------
    results : Results
        With traces. Of more than 48 instances, pick some with `Results.select`.
    by : str or list of str
        Descriptors whose strata get the panels instead. Their instances are put on one scale.
    statistic, unit, efforts, rng
        As in `anytime.quality_curves`.
    zero_below : float
        Values up to this size are drawn as 0.
    log, bands
        As in `quality`.
    """
    check_kind(results, Results, "bayesrank.read")
    zero_below, seed = check_nonnegative("zero_below", zero_below), fix_seed(rng)
    strata, names = stratify(results, by), np.array(results.instances, dtype=object)
    if len(strata.labels) < len(names) and results.normalisation is None:
        results = on_common_scale(results)
    if results.higher_is_better is None:
        raise InputError("The direction differs by instance. Normalise the scores first.")
    check_panel_count(len(strata.labels))
    panels = {}
    for number, label in enumerate(strata.labels):
        part = results.select(instances=names[strata.of_instance == number])
        curves = quality_curves(part, statistic=statistic, unit=unit, efforts=efforts, rng=seed)
        curves = curves.reindex(algorithm=list(results.algorithms))
        for name in ("quality", "ci_low", "ci_high"):
            curves[name] = curves[name].where(~(abs(curves[name]) <= zero_below), 0)
        panels[label.removeprefix("instance=")] = curves
    merit = pd.DataFrame(map(_final_merit, panels.values())).rank(axis=1).mean()
    sheet = Sheet.open(drawing, featured(merit, drawing), wide=len(panels) > 1)
    for ax, curves in zip(sheet.titled_panels(list(panels), ems=14), panels.values(), strict=True):
        set_scale(ax.xaxis, log=True)
        _scale_scores(ax, curves, log)
        key, note = _draw(sheet, ax, curves, "quality", bands)
        for line in ax.lines:
            line.set(linewidth=0.7 * line.get_linewidth(), markersize=0.7 * line.get_markersize())
    sheet.label_all(x=effort_label(curves.attrs["unit"]), y=_score_label(curves))
    note += f" Values up to {zero_below:g} are drawn as 0." * bool(zero_below)
    note += " Each panel has its own scale." * (len(panels) > 1)
    return sheet.finish(height=max(curve_height(sheet) / sheet.n_rows**0.7, 50), note=note, key=key)


@with_shared_options
def success(curves: xr.Dataset, *, bands: Bands = None, **drawing: Unpack[Drawing]) -> Axes:
    """The share of runs that have reached a target, against log effort, with bands.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.success_curves`.
    bands
        As in `quality`.
    """
    require_curves(curves, "success_rate", "bayesrank.anytime.success_curves")
    return _shares(curves, "success_rate", "Success rate", PROBABILITY_LIMITS[1], bands, drawing)


@with_shared_options
def ecdf(curves: xr.Dataset, *, bands: Bands = None, **drawing: Unpack[Drawing]) -> Axes:
    """The share of many targets that runs have reached, against log effort, with bands.

    Parameters
    ----------
    curves : xarray.Dataset
        From `anytime.ecdf_curves`.
    bands
        As in `quality`.
    """
    require_curves(curves, "share_reached", "bayesrank.anytime.ecdf_curves")
    return _shares(curves, "share_reached", "Share of targets reached", None, bands, drawing)


@with_shared_options
def prob_best_curves(
    curves: BestCurves, *, bands: Bands = None, **drawing: Unpack[Drawing]
) -> Axes:
    """The probability of ranking first against log effort, with bands and changes of leader.

    Parameters
    ----------
    curves : BestCurves
        From `anytime.prob_best_curves`.
    bands
        As in `quality`.
    """
    check_kind(curves, BestCurves, "bayesrank.anytime.prob_best_curves")
    data, changes = curves.data, curves.leader_changes()
    sheet = open_curves(drawing, featured(_frame(data, "prob_best").max(), drawing))
    key, note = _draw(sheet, sheet.ax, data, "prob_best", bands)
    sheet.ax.set_ylim(bottom=-0.03 * sheet.ax.get_ylim()[1])
    if len(changes):
        key = [*key, *mark_changes(sheet.ax, changes[["effort_low", "effort_high"]])]
        note += f" A leader is the strongest with a probability of {format_percent(SURE)} or more."
    sheet.label_all(x=effort_label(data.attrs["unit"]), y=WEIGHT_LABEL)
    return sheet.finish(height=curve_height(sheet), note=note, key=key)


@with_shared_options
def time_to_target(times: TimeToTarget, **drawing: Unpack[Drawing]) -> Axes:
    """The distribution function of the effort that runs need to reach a target.

    Parameters
    ----------
    times : TimeToTarget
        From `anytime.time_to_target`.
    """
    check_kind(times, TimeToTarget, "bayesrank.anytime.time_to_target")
    names, last = times.table.index, times.runs.groupby("algorithm", observed=True)["effort"].max()
    steps = times.distribution.pivot(index="effort", columns="algorithm", values="probability")
    efforts = np.union1d(steps.index, last[np.isfinite(last)])
    steps = steps.reindex(index=efforts, columns=names).ffill().fillna(0).astype(float)
    # Past its longest run, an algorithm's distribution is unknown unless it has reached 1.
    steps = steps.mask((efforts[:, None] > last.reindex(names).to_numpy()) & (steps < 1))
    sheet = open_curves(drawing, featured(pd.Series(-np.arange(len(names)), names), drawing))
    key = draw_curves(sheet, sheet.ax, steps[efforts > 0])
    sheet.ax.set_ylim(*PROBABILITY_LIMITS)
    sheet.label_all(x=effort_label(times.unit), y="Probability of having reached the target")
    return sheet.finish(height=curve_height(sheet), note=sentences_of(times.caption)[0], key=key)


def effort_label(unit: str) -> str:
    """The name of the effort axis."""
    return f"Effort ({unit})"


def note_on(curves: xr.Dataset) -> str:
    """What the curves are, and the scores behind them. The axis names the effort."""
    about = curves.attrs
    scores = f"the {about['normalisation']}" if about["normalisation"] else about["score_name"]
    return f"{sentences_of(about['method'])[0]} The measure is {scores} ({about['direction']})."


def mark_changes(ax: Axes, spans: pd.DataFrame, label: str = "Change of leader") -> Key:
    """Hatch a strip along the top, over each range in which the leader changes."""
    look = {"facecolor": "white", "edgecolor": MUTED, "hatch": "//////", "linewidth": 0.4}
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.05 * (top - bottom))
    ax.set_xlim(ax.get_xlim())
    for low, high in spans.to_numpy():
        ax.axvspan(low, high, 0.96, 1, gid="change", **look)
    return [(Patch(**look), label)]  # type: ignore[arg-type]


def _frame(curves: xr.Dataset, variable: str) -> pd.DataFrame:
    return pd.DataFrame(curves[variable].transpose("effort", "algorithm").to_pandas())


def _higher_is_better(curves: xr.Dataset) -> bool:
    return bool(curves.attrs["direction"].startswith("higher"))


def _final_merit(curves: xr.Dataset) -> pd.Series:
    return _frame(curves, "quality").ffill().iloc[-1] * (1 if _higher_is_better(curves) else -1)


def _score_label(curves: xr.Dataset) -> str:
    about = curves.attrs
    return score_label(f"{about['statistic']} {about['score_name']}", about["direction"])


def _scale_scores(ax: Axes, curves: xr.Dataset, log: bool | None) -> None:
    values = curves["quality"].values[np.isfinite(curves["quality"].values)]
    if log is None:
        wide = values.max(initial=0) > _WIDE_RANGE * values[values > 0].min(initial=np.inf)
        log = bool(wide and not _higher_is_better(curves) and values.min() >= 0)
    set_scale(ax.yaxis, log=log, values=values)


def _shares(
    curves: xr.Dataset, variable: str, label: str, top: float | None, bands: Bands, drawing: Drawing
) -> Axes:
    sheet = open_curves(drawing, featured(_frame(curves, variable).max(), drawing))
    key, note = _draw(sheet, sheet.ax, curves, variable, bands)
    top = top or sheet.ax.get_ylim()[1]
    sheet.ax.set_ylim(-0.03 * top, top)
    sheet.label_all(x=effort_label(curves.attrs["unit"]), y=label)
    return sheet.finish(height=curve_height(sheet), note=note, key=key)


def _draw(
    sheet: Sheet, ax: Axes, curves: xr.Dataset, variable: str, bands: Bands
) -> tuple[Key, str]:
    """Draw the curves with their bands, and return the legend and the note."""
    frames = [_frame(curves, name) for name in (variable, "ci_low", "ci_high")]
    key, (names, remark) = draw_curves(sheet, ax, frames[0]), banded(sheet.chosen, bands)
    draw_bands(sheet, ax, names, frames)
    return key, note_on(curves) + remark
