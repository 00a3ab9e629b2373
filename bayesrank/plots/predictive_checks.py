"""The data beside studies simulated from the fit."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.formatting import format_percent
from bayesrank._core.validation import check_choice
from bayesrank.plots import rows
from bayesrank.plots.arguments import Names, check_kind, shown
from bayesrank.plots.panels import Sheet
from bayesrank.plots.styles import PALETTE
from bayesrank.plots.text_metrics import INK, MUTED
from bayesrank.plots.ticks import number_axis
from bayesrank.posterior.checks.predictive import Check
from bayesrank.posterior.fit import Fit

_BAND = "#c4c4c4"
_EXPECTED: dict[str, Any] = {"marker": "|", "color": MUTED, "markersize": 5, "mew": 0.6, "ls": ""}
_OBSERVED: dict[str, Any] = {"marker": "o", "color": INK, "markersize": 3.2, "mew": 0, "ls": ""}
_MISFIT: dict[str, Any] = {
    "marker": "X",
    "color": PALETTE[1],
    "markersize": 5.5,
    "mew": 0,
    "ls": "",
}
_MOST_HISTOGRAMS = 12


def check(
    checked: Check | Fit,
    *,
    of: Literal["wins", "ranks", "pairs"] = "wins",
    algorithms: Names = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """What was observed, against its range in studies simulated from the fit.

    Parameters
    ----------
    checked : Check or Fit
        From `Fit.check`, which runs with its defaults on a fit.
    of : {"wins", "ranks", "pairs"}
        The shares of first places, each algorithm's rank histogram, or the pairwise win rates.
        Histograms are drawn for 12 algorithms at most unless you name them: first those with a
        misfit, then the leaders.
    algorithms, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    check_choice("of", of, ("wins", "ranks", "pairs"))
    checked = checked.check() if isinstance(checked, Fit) else checked
    check_kind(checked, Check, "fit.check()")
    names, note = shown(checked.wins.index, algorithms), checked.caption
    if of == "wins":
        sheet = Sheet.open(ax, columns, names=names)
        table, height = checked.wins.loc[names], rows.label_rows(sheet, names)
        _draw_wins(sheet, table)
    elif of == "ranks":
        if algorithms is None and len(names) > _MOST_HISTOGRAMS:
            names = _worth_showing(checked.ranks, names)
            note = f"Shown: {len(names)} algorithms, misfits and then leaders. {note}"
        sheet = Sheet.open(ax, columns, wide=len(names) > 2)
        table, height = checked.ranks.loc[names], 62.0
        _draw_histograms(sheet, table, names)
    else:
        sheet = Sheet.open(ax, columns)
        pairs = checked.pairs
        table, height = pairs[pairs.index.get_level_values(0).isin(names)], 170.0
        _draw_pairs(sheet, table)
    band = Line2D([], [], color=_BAND, linewidth=5, solid_capstyle="butt")
    key = [
        (band, f"{format_percent(checked.level)} of simulated studies"),
        *[(Line2D([], [], **_EXPECTED), "Expected")] * (of == "wins"),
        (Line2D([], [], **_OBSERVED), "Observed"),
        *[(Line2D([], [], **_MISFIT), "Observed, a misfit")] * bool(table["misfit"].any()),
    ]
    return sheet.finish(height=height, note=note, key=key)


def _draw_wins(sheet: Sheet, wins: pd.DataFrame) -> None:
    ax, places = sheet.ax, np.arange(len(wins))
    rows.value_axis(ax, len(wins))
    rows.probability_limits(ax, wins[["observed", "ci_high"]].to_numpy())
    look: dict[str, Any] = {"colors": _BAND, "linewidths": 5, "capstyle": "butt", "gid": "band"}
    ax.hlines(places, wins["ci_low"], wins["ci_high"], **look)
    ax.plot(wins["expected"], places, gid="expected", **_EXPECTED)
    _draw_observed(ax, wins["observed"].to_numpy(), places, wins["misfit"].to_numpy())
    sheet.label(ax, x="Share of first places")


def _worth_showing(ranks: pd.DataFrame, names: list[str]) -> list[str]:
    misfits = set(ranks.index[ranks["misfit"]].get_level_values(0))
    chosen = sorted(names, key=lambda name: name not in misfits)[:_MOST_HISTOGRAMS]
    return shown(names, chosen)


def _draw_histograms(sheet: Sheet, ranks: pd.DataFrame, names: list[str]) -> None:
    for ax, name in zip(
        rows.stratum_panels(sheet, names, ["0.00"] * 2, narrowest=105), names, strict=True
    ):
        own = ranks.loc[name]
        top = 1.1 * max(own[["observed", "ci_high"]].fillna(0).max(axis=None), 0.05)
        places, low, high = own.index.to_numpy(), own["ci_low"], own["ci_high"]
        look: dict[str, Any] = {
            "facecolor": _BAND,
            "edgecolor": _BAND,
            "linewidth": 0.4,
            "gid": "band",
        }
        edges = np.append(places - 0.5, places[-1] + 0.5)
        ax.stairs(high, edges, baseline=low, fill=True, **look)
        _draw_observed(ax, places, own["observed"].to_numpy(), own["misfit"].to_numpy())
        ax.set(xlim=(edges[0], edges[-1]), ylim=(-0.06 * top, top))
        number_axis(ax.xaxis, whole=True)
    sheet.label_all(x="Rank (1 is best)", y="Share")


def _draw_pairs(sheet: Sheet, pairs: pd.DataFrame) -> None:
    ax, expected = sheet.ax, pairs["expected"].to_numpy()
    width = 3 if len(pairs) <= 100 else 1
    ax.vlines(expected, pairs["ci_low"], pairs["ci_high"], _BAND, linewidths=width, gid="band")
    ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.5)
    _draw_observed(ax, expected, pairs["observed"].to_numpy(), pairs["misfit"].to_numpy())
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    sheet.label(ax, x="Win rate of a pair, as the model expects", y="Observed win rate")


def _draw_observed(ax: Axes, x: np.ndarray, y: np.ndarray, misfit: np.ndarray) -> None:
    size = _OBSERVED["markersize"] * (1 if len(x) <= 60 else 0.5)
    ax.plot(x[~misfit], y[~misfit], zorder=3, gid="observed", **{**_OBSERVED, "markersize": size})
    ax.plot(x[misfit], y[misfit], zorder=4, gid="misfit", **_MISFIT)
