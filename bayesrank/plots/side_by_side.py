"""The classical answer beside the posterior."""

from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import format_estimate
from bayesrank.baselines.pairs.post_hoc import PostHocResult
from bayesrank.comparison import compare
from bayesrank.plots import posthoc_groups as grouping
from bayesrank.plots import rows
from bayesrank.plots.arguments import Colouring, check_kind, select, with_shared_options
from bayesrank.plots.footer import Key
from bayesrank.plots.panels import Sheet
from bayesrank.plots.posterior import WEIGHT_LABEL
from bayesrank.plots.theme import MUTED
from bayesrank.posterior.estimate import IntervalKind, interval_text
from bayesrank.posterior.fit import Fit


@with_shared_options
def comparison(
    fit: Fit,
    test: PostHocResult | None = None,
    *,
    level: float = 0.95,
    interval: IntervalKind = "equal-tailed",
    **drawing: Unpack[Colouring],
) -> Axes:
    """The critical-difference diagram, turned into rows, beside the weights in the same rows.

    Its panels are the mean ranks, the groups (if there are any) and the weights.

    Parameters
    ----------
    fit : Fit
    test : PostHocResult, optional
        From `baselines.posthoc`, of the same algorithms. By default that of `bayesrank.compare`.
    level, interval
        As in `weights`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    test = compare(fit).posthoc if test is None else test
    check_kind(test, PostHocResult, "bayesrank.baselines.posthoc")
    names = list(test.mean_ranks.index)
    if strangers := [name for name in names if name not in fit.algorithms]:
        raise InputError(f"The fit lacks {listing(strangers)}. Test the results that were fitted.")
    if test.direction != fit.results.direction and test.normalisation is None:
        raise InputError(f"In the test {test.direction}, but in the fit {fit.results.direction}.")
    summary = fit.summary(level=level, interval=interval).loc[names]
    chosen, groups = select(names, drawing, study=fit.algorithms), grouping.drawable_groups(test)
    sheet = Sheet.open(drawing, chosen, wide=True)
    widths = [1, *_width_of_groups(groups), 1.25]
    left, *between, right = sheet.split(len(widths), widths)
    key = [
        *_draw_mean_ranks(sheet, left, test),
        *(_draw_groups(sheet, between[0], test, groups) if between else []),
        *rows.interval_key(interval_text(level, interval), summary),
    ]
    rows.value_axis(sheet, right)
    rows.weight_limits(right, summary)
    rows.draw_intervals(right, summary, chosen.styles)
    height = rows.label_rows(sheet)
    sheet.label(left, x="Mean rank (1 is best)")
    if groups is None:
        sheet.label(between[0], x="Opponent, by its row")
    sheet.label(right, x=WEIGHT_LABEL)
    note = f"{grouping.note_on(test, groups)} Posterior: {fit.caption()}"
    return sheet.finish(height=height, note=note, key=key)


def _width_of_groups(groups: grouping.Groups | None) -> list[float]:
    """That of the middle panel, which is left out where every pair differs."""
    if groups is None:
        return [1.0]
    return [float(np.clip(0.04 * len(groups), 0.25, 1.3))] if groups else []


def _draw_mean_ranks(sheet: Sheet, ax: Axes, test: PostHocResult) -> Key:
    colours = sheet.chosen.colours
    ranks, places = test.mean_ranks.to_numpy(), np.arange(len(colours))
    rows.value_axis(sheet, ax)
    look: dict[str, Any] = {"marker": "D", "linewidths": 0, "zorder": 3, "gid": "mean_ranks"}
    ax.scatter(ranks, places, 16 if len(colours) <= rows.MOST_ROOMY_ROWS else 8, colours, **look)
    ax.margins(x=0.08)
    if test.critical_difference is None:
        return []
    half = test.critical_difference / 2
    ax.hlines(
        places, ranks - half, ranks + half, colours, linewidths=0.8, gid="critical_difference"
    )
    label = f"Mean rank ± CD/2 (CD = {format_estimate(test.critical_difference, 0.01)})"
    return [(Line2D([], [], color=MUTED, linewidth=0.8, marker="D", markersize=3.5), label)]


def _draw_groups(
    sheet: Sheet, ax: Axes, test: PostHocResult, groups: grouping.Groups | None
) -> Key:
    sheet.label(ax, title="Pairs" if groups is None else "Groups")
    if groups is None:
        return grouping.draw_verdicts(ax, test)
    places = np.arange(len(test.mean_ranks), dtype=float)
    rows.value_axis(sheet, ax)
    grouping.draw_groups(ax, groups, places, range(len(groups)), upright=True)
    ax.set(xlim=(-1, max(len(groups), 1)), xticks=[])
    ax.spines["bottom"].set_visible(ax.spines["top"].get_visible())
    return []
