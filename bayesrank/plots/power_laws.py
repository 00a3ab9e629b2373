"""Effort against size on log-log axes."""

from typing import Unpack

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.errors import InputError, unknown_name
from bayesrank._core.formatting import capitalised
from bayesrank.anytime.complexity_fit import Complexity
from bayesrank.plots import curves
from bayesrank.plots.arguments import Drawing, check_kind, with_shared_options
from bayesrank.plots.effort import effort_label
from bayesrank.plots.panels import Sheet
from bayesrank.plots.ticks import number_axis, set_scale

_MOST_STRATA = 4


@with_shared_options
def complexity(laws: Complexity, *, stratum: str | None = None, **drawing: Unpack[Drawing]) -> Axes:
    """Each instance's effort against its size, with the fitted power laws and their Ô.

    Parameters
    ----------
    laws : Complexity
        From `anytime.complexity`.
    stratum : str, optional
        The one to show, such as "kind=grid". By default each of up to four gets a panel.
    """
    check_kind(laws, Complexity, "bayesrank.anytime.complexity")
    table, points = laws.table.reset_index(), laws.points
    if "stratum" not in table:
        table, points = table.assign(stratum=""), points.assign(stratum="")
    strata = _chosen_strata(list(dict.fromkeys(table["stratum"])), stratum)
    table = table[table["stratum"].isin(strata)]
    merit = -table.groupby("algorithm", sort=False, observed=True)["exponent"].mean()
    chosen = curves.featured(merit, drawing, points["algorithm"])
    names, others = chosen.names, chosen.others
    sheet = Sheet.open(drawing, chosen, wide=len(strata) > 1 or len(names) > 8)
    for panel, label in zip(sheet.split(len(strata), [1] * len(strata)), strata, strict=True):
        _draw(sheet, panel, points[points["stratum"] == label])
        if panel is not sheet.ax:
            panel.sharey(sheet.ax)
        sheet.label(panel, title=label)
    sheet.label_all(x=f"{capitalised(laws.size)} (n)", y=effort_label(laws.unit))
    key = [(Line2D([], [], **sheet.line(name)), _entry(table, name, strata)) for name in names]
    note = laws.caption + " The legend lists each algorithm's laws by panel." * (len(strata) > 1)
    height = curves.curve_height(sheet)
    return sheet.finish(height=height, note=note, key=[*key, *curves.background_key(others)])


def _chosen_strata(strata: list[str], stratum: str | None) -> list[str]:
    if stratum is not None and stratum not in strata:
        raise unknown_name("stratum", stratum, filter(None, strata))
    if stratum is None and len(strata) > _MOST_STRATA:
        raise InputError(
            f'There are {len(strata)} strata. Pick one, as in `stratum="{strata[0]}"`.'
        )
    return strata if stratum is None else [stratum]


def _draw(sheet: Sheet, ax: Axes, points: pd.DataFrame) -> None:
    for axis in (ax.xaxis, ax.yaxis):
        set_scale(axis, log=True)
    number_axis(ax.xaxis, prefer=sorted(set(points["size"])))
    ax.margins(x=0.05)
    for name, own in points.sort_values("size").groupby("algorithm", observed=True):
        line = own["size"].iloc[[0, -1]], own["fitted"].iloc[[0, -1]]
        if name in sheet.chosen.others:
            ax.plot(*line, **curves.BACKGROUND)
        elif name in sheet.chosen.names:
            ax.plot(*line, gid="law", **sheet.line(str(name), marker=""))
            look = sheet.line(str(name), linestyle="", alpha=0.7)
            ax.plot(own["size"], own["effort"], gid="points", **look)


def _entry(table: pd.DataFrame, name: str, strata: list[str]) -> str:
    own = table[table["algorithm"] == name]
    laws = {
        row.stratum: row.complexity + " but no power law fits" * (not row.fits)
        for row in own.itertuples()
    }
    return f"{name}: {', '.join(laws.get(label, 'none') for label in strata)}"
