"""Making a section's tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame
from bayesrank.reporting.document import Figure, Notice, ReportTable
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import render_table
from bayesrank.tables.text_table import to_text_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How many algorithms fit a figure with a row for each, and one with a cell for each pair.
MOST_ROWS, MOST_IN_MATRIX = 100, 12
# Past this many algorithms, a table of all pairs is too long even to look things up in.
MOST_PAIRED = 30


def figure(
    name: str, caption: str, plot: Callable[..., "Axes"], *subjects: object, **options: object
) -> Figure | Notice:
    """Draw without pyplot, by default across the page, or say why there is no such figure.

    The figure's note goes into its caption.
    """
    try:
        drawn = plot(*subjects, ax=plots.blank_axes(), note=False, **{"columns": 2, **options})
    except InputError as refusal:
        return absence(f"The figure '{name}'", refusal)
    return Figure(name=name, caption=f"{caption} {plots.note(drawn)}".strip(), drawn=drawn)


def frame_table(
    name: str,
    frame: pd.DataFrame,
    caption: str,
    *,
    level: float | None = None,
    headings: Mapping[str, str] | None = None,
    intervals: Iterable[Sequence[str]] = (),
    fold: str = "",
) -> ReportTable:
    """A frame with headings in words. `level` is that of its interval.

    Each of `intervals` names an estimate and its two ends, which readers get in one cell.
    """
    shown, cells = frame.copy(), format_frame(frame) if intervals else frame
    for estimate, low, high in intervals:
        shown[estimate] = cells[estimate] + " [" + cells[low] + ", " + cells[high] + "]"
        shown = shown.drop(columns=[low, high])
    table = in_words(to_text_table(shown), level=level, own=headings)
    return ReportTable(name=name, render=partial(render_table, frame, table, caption), fold=fold)


def absence(what: str, refusal: InputError) -> Notice:
    """Say why a part of the report is not there."""
    return Notice(f"{what} is left out. {refusal}", "advice")


def leading(order: Iterable[str], limit: int) -> tuple[list[str], str]:
    """The first `limit` algorithms, and a sentence for the caption if that leaves some out."""
    names = list(order)
    cut = f" Shown are the leading {limit} of {len(names):,} algorithms."
    return names[:limit], cut if len(names) > limit else ""
