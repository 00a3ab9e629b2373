"""The data beside studies simulated from the fit."""

from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.formatting import format_percent
from bayesrank._core.validation import check_choice
from bayesrank.plots import rows
from bayesrank.plots.arguments import (
    Choosing,
    Selection,
    among,
    check_kind,
    select,
    with_shared_options,
)
from bayesrank.plots.panels import Sheet
from bayesrank.plots.styles import PALETTE
from bayesrank.plots.theme import MUTED, STRESS, ink
from bayesrank.plots.ticks import number_axis
from bayesrank.posterior.checks.predictive import Check, figure_note_of
from bayesrank.posterior.fit import Fit

_BAND = "#c4c4c4"
_EXPECTED: dict[str, Any] = {"marker": "|", "color": MUTED, "markersize": 5, "mew": 0.6, "ls": ""}
_OBSERVED: dict[str, Any] = {"marker": "o", "mew": 0, "ls": ""}
_MISFIT: dict[str, Any] = {
    "marker": "X",
    "color": PALETTE[1],
    "markersize": 5.5,
    "mew": 0,
    "ls": "",
}
_DOT, _MOST_HISTOGRAMS = 3.2, 12


@with_shared_options
def check(
    checked: Check | Fit,
    *,
    of: Literal["wins", "ranks", "pairs"] = "wins",
    **drawing: Unpack[Choosing],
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
    """
    check_choice("of", of, ("wins", "ranks", "pairs"))
    checked = checked.check() if isinstance(checked, Fit) else checked
    check_kind(checked, Check, "fit.check()")
    chosen, note = select(checked.wins.index, drawing), figure_note_of(checked)
    names = chosen.names
    if of == "wins":
        sheet = Sheet.open(drawing, chosen)
        table, height = checked.wins.loc[names], rows.label_rows(sheet)
        _draw_wins(sheet, table)
    elif of == "ranks":
        if drawing.get("algorithms") is None and len(names) > _MOST_HISTOGRAMS:
            names = _worth_showing(checked.ranks, chosen)
            note = f"Shown: {len(names)} algorithms, misfits and then leaders. {note}"
        sheet = Sheet.open(drawing, chosen, wide=len(names) > 2)
        table, height = checked.ranks.loc[names], 62.0
        _draw_histograms(sheet, table, names)
    else:
        sheet = Sheet.open(drawing, Selection(highlighted=chosen.highlighted))
        pairs = checked.pairs
        table, height = pairs[pairs.index.get_level_values(0).isin(names)], 170.0
        _draw_pairs(sheet, table)
        note += "".join(f" Rings mark the win rates of {name}." for name in chosen.highlighted)
    band = Line2D([], [], color=_BAND, linewidth=5, solid_capstyle="butt")
    key = [
        (band, f"{format_percent(checked.level)} of simulated studies"),
        *[(Line2D([], [], **_EXPECTED), "Expected")] * (of == "wins"),
        (Line2D([], [], color=ink(), ms=_DOT, **_OBSERVED), "Observed"),
        *[(Line2D([], [], **_MISFIT), "Observed, a misfit")] * bool(table["misfit"].any()),
    ]
    return sheet.finish(height=height, note=note, key=key)


def _draw_wins(sheet: Sheet, wins: pd.DataFrame) -> None:
    ax, places = sheet.ax, np.arange(len(wins))
    rows.value_axis(sheet, ax)
    rows.probability_limits(ax, wins[["observed", "ci_high"]].to_numpy())
    look: dict[str, Any] = {"colors": _BAND, "linewidths": 5, "capstyle": "butt", "gid": "band"}
    ax.hlines(places, wins["ci_low"], wins["ci_high"], **look)
    ax.plot(wins["expected"], places, gid="expected", **_EXPECTED)
    _draw_observed(ax, wins["observed"].to_numpy(), places, wins["misfit"].to_numpy())
    sheet.label(ax, x="Share of first places")


def _worth_showing(ranks: pd.DataFrame, chosen: Selection) -> list[str]:
    misfits = set(ranks.index[ranks["misfit"]].get_level_values(0))
    first = sorted(chosen.names, key=lambda n: (n not in chosen.highlighted, n not in misfits))
    return among(chosen.names, first[:_MOST_HISTOGRAMS])


def _draw_histograms(sheet: Sheet, ranks: pd.DataFrame, names: list[str]) -> None:
    for ax, name in zip(sheet.titled_panels(names, ems=13.5), names, strict=True):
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
    own = pairs[pairs.index.get_level_values(0).isin(sheet.chosen.highlighted)]
    ax.scatter(own["expected"], own["observed"], 45, STRESS, edgecolors=MUTED, lw=0.5, zorder=2.5)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    sheet.label(ax, x="Win rate of a pair, as the model expects", y="Observed win rate")


def _draw_observed(ax: Axes, x: np.ndarray, y: np.ndarray, misfit: np.ndarray) -> None:
    size = _DOT * (1 if len(x) <= 60 else 0.5)
    ax.plot(x[~misfit], y[~misfit], zorder=3, gid="observed", color=ink(), ms=size, **_OBSERVED)
    ax.plot(x[misfit], y[misfit], zorder=4, gid="misfit", **_MISFIT)
