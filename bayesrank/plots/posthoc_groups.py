"""The groups that a post-hoc test does not tell apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_estimate, format_pvalue, within_sentence
from bayesrank._core.notes import of_kind
from bayesrank.baselines.pairs.post_hoc import POSTHOC_NAMES, PostHocResult
from bayesrank.plots.footer import Key
from bayesrank.plots.heatmaps import SHADES, draw_grid, label_square
from bayesrank.plots.panels import Sheet
from bayesrank.plots.theme import MUTED, ink

Groups = list[list[int]]

MOST_GROUPS = 60
_SHADE_OF_VERDICT = {"better": 1.0, "worse": 1.0, "undecided": 0.2, "untested": np.nan}


def drawable_groups(test: PostHocResult) -> Groups | None:
    """Each group's positions among the mean ranks, or None if there are too many to draw.

    A control has one group, of itself and all that are not told apart from it.
    """
    try:
        groups = test.groups
    except InputError:  # too many even to list
        return None
    if test.control is not None and groups:
        groups = (tuple({name for group in groups for name in group}),)
    if len(groups) > MOST_GROUPS:
        return None
    return [sorted(test.mean_ranks.index.get_indexer(list(group)).tolist()) for group in groups]


def draw_groups(
    ax: Axes,
    groups: Sequence[Sequence[int]],
    places: Floats,
    levels: Sequence[float],
    *,
    upright: bool,
) -> None:
    """A bar at each level, with a dot at each member's place. It thins out past non-members."""
    order = slice(None, None, -1 if upright else 1)
    links, widths, dots = [], [], []
    size = 1 if len(places) <= 30 else 0.6
    for group, level in zip(groups, levels, strict=True):
        dots += [(places[member], level)[order] for member in group]
        for first, second in pairwise(group):
            links.append([(places[first], level)[order], (places[second], level)[order]])
            widths.append(1.8 * size if second == first + 1 else 0.45)
    look: dict[str, Any] = {"color": ink(), "zorder": 3, "clip_on": False}
    ax.add_collection(LineCollection(links, linewidths=widths, gid="groups", **look))
    if dots:
        ax.plot(*np.array(dots).T, "o", markersize=3.8 * size, mew=0, gid="members", **look)


def draw_verdicts(ax: Axes, test: PostHocResult) -> Key:
    """Shade the pairs that differ, in the order of the mean ranks, and return the key."""
    names = test.mean_ranks.index
    first, second = (names.get_indexer(test.pairs.index.get_level_values(end)) for end in (0, 1))
    shades = np.full((len(names), len(names)), np.nan)
    verdicts = test.pairs["verdict"].astype(object).map(_SHADE_OF_VERDICT).to_numpy(float)
    shades[first, second] = shades[second, first] = verdicts
    draw_grid(ax, shades, 1)
    shade = colormaps[SHADES]
    return [
        (Patch(facecolor=shade(_SHADE_OF_VERDICT["better"])), "Differ"),
        (Patch(facecolor=shade(_SHADE_OF_VERDICT["undecided"])), "Not told apart"),
        (Patch(facecolor="white", edgecolor=MUTED, linewidth=0.4), "Not tested"),
    ]


def verdict_grid(sheet: Sheet, test: PostHocResult) -> Axes:
    """The whole figure, where there are too many groups for bars."""
    key = draw_verdicts(sheet.ax, test)
    names = [f"{name} ({format_estimate(rank, 0.01)})" for name, rank in test.mean_ranks.items()]
    height = label_square(sheet, labels=names, pitch=12)
    sheet.label(sheet.ax, x="Algorithms by mean rank (in brackets; 1 is best)")
    return sheet.finish(height=height, note=note_on(test, None), key=key)


def note_on(test: PostHocResult, groups: Groups | None) -> str:
    """Name the test, which decides the groups."""
    if groups is None:
        meaning = "There are too many groups to draw"
    elif groups:
        meaning = "Dots on one bar are not told apart"
        if test.control is not None:
            meaning = f"Dots mark {test.control} and the algorithms that are not told apart from it"
    else:
        meaning = "Every pair that was tested differs"
    against = f", against {test.control} only" if test.control and not groups else ""
    pooled = " Ranks are among all runs." * (test.test == POSTHOC_NAMES["mann-whitney"])
    pvalue = format_pvalue(test.omnibus.pvalue)
    relation = f"< {pvalue[1:]}" if pvalue.startswith("<") else f"= {pvalue}"
    limit = "".join(f" {note}" for note in of_kind(test.notes, "too few scores"))
    return (
        f"{meaning}: {test.title}{against}.{limit} {test.omnibus.test} p {relation}, "
        f"n = {test.n:,}. For the scores, {within_sentence(test.description)}"
        f"{pooled}"
    )
