"""What stands below the panels: the legend and the note. The top is left for the user's titles."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import Transform, offset_copy

from bayesrank._core.errors import InputError
from bayesrank.plots.saving import root_figure
from bayesrank.plots.text_metrics import make_literal, text_width, wrap
from bayesrank.plots.theme import MUTED

Key: TypeAlias = Sequence[tuple[Artist, str]]

MARGIN = 3.0
# In ems: a handle, with the space on both sides of it.
_HANDLE_WIDTH = 3.7
_LEGEND: dict[str, Any] = {
    "loc": "upper center",
    "bbox_to_anchor": (0, 0),
    "frameon": False,
    "handlelength": 2.2,
    "handletextpad": 0.5,
    "columnspacing": 1.0,
    "labelspacing": 0.35,
    "borderpad": 0.1,
    "borderaxespad": 0,
}


def note(drawn: Axes) -> str:
    """The note of a figure, which says what its marks and numbers are, for your own caption.

    Parameters
    ----------
    drawn : matplotlib.axes.Axes
        What a plot returned, with or without `note=False`.
    """
    kept = [text for text in getattr(drawn, "texts", ()) if text.get_gid() == "kept note"]
    if not kept:
        raise InputError("There is no note. Give the Axes that a plot of bayesrank returned.")
    return str(kept[-1].get_text())


def keep_note(ax: Axes, text: str) -> None:
    """Store the text for `note`."""
    ax.text(0, 0, text, visible=False, parse_math=False, gid="kept note")


def sentences_of(text: str) -> list[str]:
    """The sentences of a caption."""
    return re.split(r"(?<=[a-z)\d]\.) (?=[A-Z])", text)


def can_take_note(ax: Axes) -> bool:
    """Whether the label below the figure is free, or holds the notes of other panels."""
    figure = ax.figure
    return not figure.get_supxlabel() or any(text.get_gid() == "note" for text in figure.texts)


def write_note(ax: Axes, text: str, size: float) -> None:
    """Add to the label below the figure those sentences that it does not hold yet."""
    figure = ax.figure
    earlier, width = figure.get_supxlabel(), figure.bbox.width * 72 / figure.dpi
    said = "".join(earlier.split())
    fresh = " ".join(part for part in sentences_of(text) if "".join(part.split()) not in said)
    lines = "\n".join(filter(None, [earlier, wrap(fresh, width - 2 * MARGIN, size)]))
    look: dict[str, Any] = {"size": size, "weight": "normal", "color": MUTED, "ha": "left"}
    make_literal(figure.supxlabel(lines, x=MARGIN / width, gid="note", **look))


def hang(ax: Axes, text: str, depth: float, size: float) -> None:
    """Write at a depth below the axes, in points. The layout then leaves room down to there."""
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    make_literal(ax.annotate(text, (0, 0), (0, -depth), va="top", size=size, color=MUTED, **place))


def draw_legend(
    ax: Axes,
    key: Key,
    foot: Transform,
    *,
    depth: float,
    room: float,
    size: float,
    bold: Collection[str],
) -> float:
    """Centre the legend `depth` points below the origin of `foot`, and return its height."""
    labels = [wrap(label, room - _HANDLE_WIDTH * size, size) for _, label in key]
    legend = ax.legend(
        [handle for handle, _ in key],
        ["x"] * len(key),  # some versions of matplotlib drop a label that starts with an underscore
        ncols=_n_columns(labels, room, size),
        fontsize=size,
        bbox_transform=offset_copy(foot, root_figure(ax), 0, -depth, units="points"),
        **_LEGEND,
    )
    for text, label, (handle, _) in zip(legend.get_texts(), labels, key, strict=True):
        text.set_text(label)
        make_literal(text)
        if handle.get_label() in bold:
            text.set_fontweight("bold")
    # It may be wider than its axes, which the layout would then shrink without end.
    legend.set_in_layout(False)
    return legend.get_window_extent().height * 72 / ax.figure.dpi


def _n_columns(labels: list[str], room: float, size: float) -> int:
    """The columns of the legend with the fewest rows that fits."""
    widths = [text_width(label, size) + _HANDLE_WIDTH * size for label in labels]
    for n_rows in range(1, len(labels)):
        n_columns = math.ceil(len(labels) / n_rows)
        per_column, extra = divmod(len(labels), n_columns)
        starts = [column * per_column + min(column, extra) for column in range(n_columns + 1)]
        if sum(max(widths[a:b]) for a, b in pairwise(starts)) <= room + size:
            return n_columns
    return 1
