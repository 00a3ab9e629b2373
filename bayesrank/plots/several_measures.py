"""Several measures: who is best on each, who is not dominated, and the patterns of one pair."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.formatting import format_percent
from bayesrank._core.notes import together
from bayesrank.magnitude import DominanceResult, ParetoResult
from bayesrank.measures import Measures
from bayesrank.plots import heatmaps, rows
from bayesrank.plots.arguments import (
    Choosing,
    Placing,
    Selection,
    check_kind,
    select,
    with_shared_options,
)
from bayesrank.plots.panels import Sheet, size_of
from bayesrank.plots.text_metrics import widest, wrap
from bayesrank.plots.theme import MUTED, ink

_MOST_PATTERNS = 16
_MARKS = {"better": ("^", "full"), "equivalent": ("_", "full"), "worse": ("v", "none")}


@with_shared_options
def measures(result: Measures | ParetoResult, **drawing: Unpack[Choosing]) -> Axes:
    """The probability of being best on each measure, beside that of not being dominated.

    Parameters
    ----------
    result : Measures or ParetoResult
        From `bayesrank.fit_measures`; or from `magnitude.pareto`, for the second panel alone.
    """
    if not isinstance(result, ParetoResult):
        check_kind(result, Measures, "bayesrank.fit_measures")
    joint = result.pareto if isinstance(result, Measures) else result
    chosen, names = select(result.table.index, drawing), list(joint.directions)
    table, fitted = result.table.loc[chosen.names], isinstance(result, Measures)
    sheet = Sheet.open(drawing, chosen, wide=fitted)
    ax = sheet.split(2, [len(names) + 1, 5])[1] if fitted else sheet.ax
    key = _draw_shares(sheet, ax, table, "prob_nondominated", joint.level, f"On a new {joint.unit}")
    places = np.arange(len(table)) + 0.25
    front = ax.plot(table["prob_front"], places, "D", ms=3.2, c=MUTED, mfc="white", gid="front")
    key.append((front[0], "In the true mean ranks"))
    sheet.label(ax, x="Probability of not being dominated")
    height = rows.label_rows(sheet, pitch=17)
    if fitted:
        values = table[names].to_numpy()
        heatmaps.draw_probabilities(sheet, values, 1, height)
        _name_columns(sheet, names)
        sheet.label(sheet.ax, x="Probability of being best")
    note = together([result.table.attrs["caption"], *joint.notes]).finding
    return sheet.finish(height=height, note=note, key=key)


@with_shared_options
def dominance(result: DominanceResult, **drawing: Unpack[Placing]) -> Axes:
    """The most frequent patterns of one pair's wins and losses, and the probability of each.

    Parameters
    ----------
    result : DominanceResult
        From `magnitude.dominance`.
    """
    check_kind(result, DominanceResult, "bayesrank.magnitude.dominance")
    table, names = result.seen(_MOST_PATTERNS), list(result.directions)
    verdicts = Selection(names=[verdict.capitalize() for verdict in table["verdict"]])
    sheet = Sheet.open(drawing, verdicts, wide=len(names) > 3)
    left, right = sheet.split(2, [len(names) + 1, 5])
    outcomes, key = np.array(table.index.tolist()), []
    rows.value_axis(sheet, left)
    for outcome, (marker, fill) in _MARKS.items():
        row, column = np.nonzero(outcomes == outcome)
        marks = left.plot(column + 1, row, marker, ms=4.5, c=ink(), fillstyle=fill, gid=outcome)
        key += [(marks[0], f"{result.first} is {outcome}")] * bool(len(row))
    left.set_xlim(0.5, len(names) + 0.5)
    left.spines["bottom"].set_visible(False)
    shares = _draw_shares(sheet, right, table, "share", result.level, "Mean")
    sheet.label(right, x=f"Probability on a new {result.unit}")
    height = rows.label_rows(sheet)
    _name_columns(sheet, names)
    note = together([table.attrs["caption"], *result.notes]).finding
    return sheet.finish(height=height, note=note, key=[*key, *shares])


def _draw_shares(
    sheet: Sheet, ax: Axes, table: pd.DataFrame, column: str, level: float, label: str
) -> list[tuple[Line2D, str]]:
    places = np.arange(len(table))
    rows.value_axis(sheet, ax)
    ax.set_xlim(-0.03, 1.03)
    ax.hlines(places, table["ci_low"], table["ci_high"], ink(), lw=1.1, gid="interval")
    ax.plot(table[column], places, "o", ms=3.6, c=ink(), gid="share")
    handle = Line2D([], [], color=ink(), marker="o", markersize=3.6, linewidth=1.1)
    return [(handle, f"{label}, with {format_percent(level)} interval")]


def _name_columns(sheet: Sheet, names: Sequence[str]) -> None:
    """Under the first panel; upright where they do not fit side by side."""
    sheet.arrange()
    size, room = sheet.theme.size("xtick.labelsize"), size_of(sheet.ax)[0] / len(names)
    upright = widest(names, size) + 4 > room
    labels = [wrap(name, 14 * size, size) for name in names] if upright else names
    sheet.ax.set_xticks(range(1, len(names) + 1), labels, parse_math=False, rotation=90 * upright)
    sheet.ax.tick_params("x", length=0)
