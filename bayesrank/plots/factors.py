"""The effects of the algorithms' components."""

from typing import Literal, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_percent
from bayesrank.plots import rows
from bayesrank.plots.arguments import Placing, Selection, check_kind, with_shared_options
from bayesrank.plots.footer import Key
from bayesrank.plots.panels import Sheet
from bayesrank.plots.theme import FAINT, MUTED, ink
from bayesrank.posterior import effects as analysis
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit, state_of

_MOST_ROWS = 120


@with_shared_options
def effects(
    fit: Fit,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    **drawing: Unpack[Placing],
) -> Axes:
    """Each level's effect, and the probability that it is its factor's best.

    The factors come by falling share of the variation, which stands beside their names.

    Parameters
    ----------
    fit : Fit
        Fitted with `factors=`.
    level, interval
        As in `Fit.summary`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    found = analysis.effects(state_of(fit), level, interval)
    factors = found.shares.index.intersection(found.levels.index.unique("factor"), sort=False)
    names: list[str] = []
    places: list[int] = []
    headings = []
    for factor in factors:
        headings.append(f"{factor} ({_percent(found.shares['share'][factor])})")
        own = found.levels.loc[factor].index
        places += range(len(names) + 1, len(names) + 1 + len(own))
        names += [headings[-1], *own]
    if len(names) > _MOST_ROWS:
        raise InputError(
            f"There are {len(found.levels):,} levels, which is more than a page holds. Use the "
            "table `fit.effects().levels`."
        )
    table = pd.concat([found.levels.loc[factor] for factor in factors]).set_axis(places)

    sheet = Sheet.open(drawing, Selection(names=names, highlighted=headings))
    ax, beside = sheet.split(2, [2.2, 1])
    for panel in sheet.panels:
        rows.value_axis(sheet, panel)
        for band in panel.patches:
            band.set_color(FAINT)
    ax.axvline(0, color=MUTED, linewidth=0.6, zorder=1)
    key = _draw_effects(ax, table, interval_text(level, interval))
    fills = np.where(table["confounded"], "white", MUTED).tolist()
    beside.barh(table.index, table["prob_best_level"], 0.55, color=fills, ec=MUTED, lw=0.6)
    beside.set_xlim(0, 1.04)
    sheet.label(ax, x="Effect on the log-weight")
    sheet.label(beside, x="P(best level)")
    rest = found.shares["share"].drop(factors)
    others = "; ".join(f"{name.strip('()')} {_percent(share)}" for name, share in rest.items())
    note = analysis.caption(state_of(fit), level, interval, "Based on")
    note += f" In brackets is each factor's share of the variation ({others})."
    return sheet.finish(height=rows.label_rows(sheet, pitch=12), note=note, key=key)


def _draw_effects(ax: Axes, table: pd.DataFrame, interval: str) -> Key:
    key = []
    for confounded, own in table.groupby("confounded"):
        colour = MUTED if confounded else ink()
        dashes: Literal[":", "-"] = ":" if confounded else "-"
        ax.hlines(own.index, own["ci_low"], own["ci_high"], colour, dashes, lw=1.1, gid="interval")
        fill = "white" if confounded else colour
        dots = ax.plot(own["effect"], own.index, "o", ms=3.6, c=colour, mfc=fill, gid="effect")[0]
        handle = Line2D([], [])
        handle.update_from(dots)
        handle.set(linestyle=dashes, linewidth=1.1)
        words = "Confounded: rests partly on the prior" if confounded else f"Mean and {interval}"
        key.append((handle, words))
    return key


def _percent(share: float) -> str:
    return (
        format_percent(round(share, 2))
        if 0.005 < share < 0.995
        else "<1%"
        if share < 0.5
        else ">99%"
    )
