"""Making a section's tables and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import capitalised, value_text
from bayesrank.reporting.document import Figure, Notice, ReportTable
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import render_table
from bayesrank.tables.text_table import TextTable, to_text_table, with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How many algorithms fit a figure with a row for each, and one with a cell for each pair.
MOST_ROWS, MOST_IN_MATRIX = 100, 12
# Past this many algorithms, a table of all pairs is too long even to look things up in.
MOST_PAIRED = 30


def figure(
    name: str,
    shows: str,
    plot: Callable[..., "Axes"],
    *subjects: object,
    more: str = "",
    extra: bool = False,
    **options: object,
) -> Figure | Notice:
    """Draw without pyplot, or say why there is no such figure.

    The caption is what it `shows`, any `more` sentences, and the figure's note.
    """
    try:
        drawn = plot(*subjects, ax=plots.blank_axes(), note=False, **options)
    except InputError as refusal:
        return absence(f"The figure '{name}'", refusal)
    whole = f"{capitalised(shows)}.{more} {plots.note(drawn)}".strip()
    return Figure(name=name, caption=whole, drawn=drawn, extra=extra, shows=shows)


def frame_table(
    name: str,
    frame: pd.DataFrame,
    caption: str,
    *,
    level: float | None = None,
    headings: Mapping[str, str] | None = None,
    intervals: Iterable[Sequence[str]] = (),
    spans: Mapping[str, str] | None = None,
    strata: pd.DataFrame | None = None,
    unsure: Iterable[bool] = (),
    highlight: str | None = None,
    fold: str = "",
    extra: bool = False,
    shows: str = "",
) -> ReportTable:
    """A frame with headings in words. `level` is that of its interval.

    Each of `intervals` names an estimate and its two ends, which readers get in one cell.
    `spans` gives columns a heading above their own. With the descriptors' values in `strata`,
    readers get a column for each in place of the strata's labels. `unsure` rows have their
    algorithm in parentheses.
    """
    shown = frame
    for columns in intervals:
        shown = with_interval(shown, *columns)
    table = to_text_table(shown)
    above = {table.header.index(column): text for column, text in (spans or {}).items()}
    table = in_words(replace(table, spans=above), level=level, own=headings)
    if strata is not None:
        table = _by_descriptors(table, strata)
    for row in compress(table.rows, unsure):
        row[table.n_labels - 1] = f"({row[table.n_labels - 1]})"
    if highlight is not None and any(highlight in row[: table.n_labels] for row in table.rows):
        table = table.highlighting(highlight)
    render = partial(render_table, frame, table, caption)
    return ReportTable(name=name, render=render, fold=fold, extra=extra, shows=shows)


def _by_descriptors(table: TextTable, strata: pd.DataFrame) -> TextTable:
    """The first column, of the strata's labels, as one column for each descriptor."""
    values, more = strata.map(value_text).T.to_dict("list"), strata.shape[1] - 1
    return replace(
        table,
        header=[*map(capitalised, strata), *table.header[1:]],
        rows=[[*values[label], *cells] for label, *cells in table.rows],
        numeric=[False] * more + table.numeric,
        n_labels=table.n_labels + more,
        spans={column + more: text for column, text in table.spans.items()},
    )


def absence(what: str, refusal: InputError) -> Notice:
    """Say why a part of the report is not there."""
    return Notice(f"{what} is left out. {refusal}", "advice")


def leading(order: Iterable[str], limit: int) -> tuple[list[str], str]:
    """The first `limit` algorithms, and a sentence for the caption if that leaves some out."""
    names = list(order)
    cut = f" Shown are the leading {limit} of {len(names):,} algorithms."
    return names[:limit], cut if len(names) > limit else ""
