"""Making a section's tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank.reporting.document import Figure, Notice, ReportTable
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import render_table
from bayesrank.tables.text_table import to_text_table, with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How many algorithms fit a figure with a row for each, and one with a cell for each pair.
MOST_ROWS, MOST_IN_MATRIX = 100, 12
# Past this many algorithms, a table of all pairs is too long even to look things up in.
MOST_PAIRED = 30
_RECORD = ["wins", "ties", "losses"]


def figure(
    name: str,
    caption: str,
    plot: Callable[..., "Axes"],
    *subjects: object,
    extra: bool = False,
    **options: object,
) -> Figure | Notice:
    """Draw without pyplot, or say why there is no such figure.

    The figure's note goes into its caption.
    """
    try:
        drawn = plot(*subjects, ax=plots.blank_axes(), note=False, **options)
    except InputError as refusal:
        return absence(f"The figure '{name}'", refusal)
    return Figure(
        name=name, caption=f"{caption} {plots.note(drawn)}".strip(), drawn=drawn, extra=extra
    )


def frame_table(
    name: str,
    frame: pd.DataFrame,
    caption: str,
    *,
    level: float | None = None,
    headings: Mapping[str, str] | None = None,
    intervals: Iterable[Sequence[str]] = (),
    record: bool = False,
    highlight: str | None = None,
    fold: str = "",
    extra: bool = False,
) -> ReportTable:
    """A frame with headings in words. `level` is that of its interval.

    Each of `intervals` names an estimate and its two ends, which readers get in one cell. So they
    do a `record` of wins, ties and losses.
    """
    shown = frame
    for columns in intervals:
        shown = with_interval(shown, *columns)
    if record:
        digits = int((frame[_RECORD] % 1 > 0).any(axis=None))
        counts = frame[_RECORD].map(lambda count: f"{count:,.{digits}f}")
        shown = shown.assign(wins=counts.agg(" / ".join, axis=1)).drop(columns=_RECORD[1:])
        headings = {"wins": "Wins / ties / losses", **(headings or {})}
    table = in_words(to_text_table(shown), level=level, own=headings)
    if highlight is not None and any(highlight in row[: table.n_labels] for row in table.rows):
        table = table.highlighting(highlight)
    render = partial(render_table, frame, table, caption)
    return ReportTable(name=name, render=render, fold=fold, extra=extra)


def absence(what: str, refusal: InputError) -> Notice:
    """Say why a part of the report is not there."""
    return Notice(f"{what} is left out. {refusal}", "advice")


def leading(order: Iterable[str], limit: int) -> tuple[list[str], str]:
    """The first `limit` algorithms, and a sentence for the caption if that leaves some out."""
    names = list(order)
    cut = f" Shown are the leading {limit} of {len(names):,} algorithms."
    return names[:limit], cut if len(names) > limit else ""
