"""Which rows hold results: the chosen subset, without summaries, and with every label filled in."""

import re
from dataclasses import replace

import numpy as np

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, sample_rows
from bayesrank.readers.parsing.table import SourceTable, names_of
from bayesrank.readers.roles.keys import Key
from bayesrank.readers.roles.summaries import find_summaries

_MOST_LABELS = 2000
_SPREAD = re.compile(r"\(±? ?[\d.,eE+-]+\)|± ?[\d.,eE+-]+")


def clean_rows(table: SourceTable, options: Options) -> SourceTable:
    """Fill in merged cells, apply `where`, and leave out summary rows."""
    table = _without_spreads(_without_headings(table))
    table = _filled_down(table, options)
    return _without_summaries(selected(table, options), options)


def _label_columns(table: SourceTable, options: Options) -> list[Column]:
    """The columns that evidently name the rows."""
    given = table.find_all([*options.algorithm, *options.instance, *options.run])
    ignored = table.find_all([*options.ignore, *options.score_columns])
    first = next((c for c in table.columns[:2] if c.kinds["text"]), None)
    named = [
        column
        for position, column in enumerate(table.columns)
        if column.role in {"algorithm", "instance", "run"}
        and not getattr(options, column.role)
        and (column.kinds["text"] or position < 3)
    ]
    unnamed = [first] if first and not first.role and not first.is_numeric else []
    if any(column.role == "instance" for column in named) or options.instance:
        unnamed = [column for column in unnamed if column is table.columns[0]]
    unnamed += [c for c in table.columns[1:2] if c.is_numeric and c.kinds["text"] and _recurs(c)]
    return [c for c in table.columns if c in {*given, *named, *unnamed} and c not in ignored]


def _recurs(column: Column) -> bool:
    """Whether the cells go round a few values, as the horizons under each data set do."""
    codes, period = column.labels.codes, len(column.labels)
    return 1 < period < len(codes) and np.mean(codes[period:] == codes[:-period]) > 0.7


def _blank(column: Column) -> Bools:
    return column.labels.rows_of([""])


def _without_headings(table: SourceTable) -> SourceTable:
    """A row with nothing but its first cell heads a section, or names an instance never run."""
    if len(table.columns) < 3 or len(table) > 100_000 or table.columns[0].is_numeric:
        return table
    alone = np.ones(len(table), dtype=bool)
    for column in table.columns[1:]:
        if column is not table.files and alone.any():
            alone &= _blank(column)
    if alone.any() and not alone.all():
        names = table.columns[0].take(np.flatnonzero(alone)).labels.names
        table.account.left_out.append(f"rows without results: {listing(names)}")
        table.account.in_sections = True
        return table.keep(~alone)
    return table


def _without_spreads(table: SourceTable) -> SourceTable:
    """Papers put a row of spreads, in brackets and without a label, below each row of scores."""
    if len(table) > _MOST_LABELS or len(table.columns) < 2:
        return table
    spreads = _blank(table.columns[0])
    written = np.zeros(len(table), dtype=bool)
    for column in table.columns[1:]:
        if column is not table.files and spreads.any():
            is_spread = column.labels.rows_of(filter(_SPREAD.fullmatch, column.labels.names))
            spreads, written = spreads & (is_spread | _blank(column)), written | is_spread
    if not (spreads := spreads & written).any() or spreads.all():
        return table
    table.account.left_out.append(f"rows of spreads, from {table.place(int(np.argmax(spreads)))}")
    return table.keep(~spreads)


def _filled_down(table: SourceTable, options: Options) -> SourceTable:
    """A label written once for a block of rows, as a merged cell is, holds for the whole block."""
    labels, columns = _label_columns(table, options), list(table.columns)
    for column in labels:
        if "" not in column.labels.names[1:] or column.role == "run":
            continue
        blank, position = _blank(column), columns.index(column)
        # The rows of a block must be told apart by a label further right.
        inner = any(
            (c.role or not c.is_numeric or vocabulary.is_size(c.name) or _recurs(c))
            and not _blank(c)[blank].all()
            for c in table.columns[position + 1 : position + 3]
        )
        written = column.labels.codes[~blank]
        if inner and blank.mean() >= 1 / 3 and (written[1:] != written[:-1]).all():
            above = np.maximum.accumulate(np.where(blank, 0, np.arange(len(table))))
            columns[position] = column.take(above)
            table.account.guesses.append(
                f"Blank cells of '{column.name}' were taken to repeat the label above them."
            )
    return replace(table, columns=columns)


def selected(table: SourceTable, options: Options) -> SourceTable:
    """The rows that `where` picks."""
    for name, wanted in options.where.items():
        column = table.find(name)
        keep = column.rows_with(wanted, table.name)
        if keep.all():
            table.account.no_effect("where", f"on '{column.name}', where every row meets it")
        table.account.notes.append(
            f"Only the {keep.sum():,} of {len(keep):,} rows where '{column.name}' is "
            f"{listing(wanted)} were read."
        )
        table = table.keep(keep)
    return table


def _without_summaries(table: SourceTable, options: Options) -> SourceTable:
    summary, found = np.zeros(len(table), dtype=bool), {}
    columns = _label_columns(table, options)
    blocks = _unnamed_instances(table, columns, options)
    for column in [*columns, *blocks]:
        labels = column.labels
        numbers = [c for c in table.columns if c.is_numeric and not c.role and c is not column]
        if len(numbers) > 1 and len(labels) == len(table) == len(sample_rows(len(table))):
            marked = find_summaries(labels.names, np.transpose([c.sample() for c in numbers]))
        elif column in blocks:
            marked = _summaries_by_numbers(column, labels.names, columns, numbers)
        else:
            marked = _named_summaries(column, options)
            if column.role == "instance" and len(columns) > 1 and len(table) <= 10 * _MOST_LABELS:
                marked |= _summaries_by_numbers(column, [""] * len(labels), columns, numbers)
        if marked.all() or column.name in options.where:
            continue
        for code in np.flatnonzero(marked):
            if labels.names[code] not in options.keep:
                summary |= labels.codes == code
                found[labels.names[code]] = int(table.lines[labels.first_rows[code]])
    if not found or summary.all():
        return table
    table.account.summary_rows |= found
    table.account.left_out.append(
        f"the summary row{'s' * (len(found) > 1)} {listing(found)} (`keep=` keeps any)"
    )
    return table.keep(~summary)


def _unnamed_instances(table: SourceTable, labels: list[Column], options: Options) -> list[Column]:
    """Where no column is named for instances, the labels that each algorithm goes through."""
    roles = {column.role for column in labels}
    if options.instance or "instance" in roles or "algorithm" not in roles:
        return []
    texts = [c for c in table.columns[:4] if not (c.is_numeric or c.role or c in labels)]
    return [column for column in texts if len(table) <= _MOST_LABELS and _recurs(column)][:1]


def _summaries_by_numbers(
    column: Column, names: list[str], columns: list[Column], numbers: list[Column]
) -> Bools:
    """Harnesses list the mean of a suite among its tasks."""
    codes, n_labels = column.labels.codes, len(column.labels)
    rest = Key([other for other in columns if other is not column], len(codes))
    scores = [c.plain_numbers for c in numbers if c.plain_numbers is not None and not c.is_whole]
    if not scores or n_labels < 3 or n_labels * len(rest) > 2 * len(codes):
        return np.zeros(n_labels, dtype=bool)
    lines = np.full((n_labels, len(rest)), np.nan)
    lines[codes, rest.codes] = scores[0]
    return find_summaries(names, lines)


def _named_summaries(column: Column, options: Options) -> Bools:
    """Where labels repeat, names alone decide. 'Best' or 'Wins' counts only at the end."""
    labels = column.labels
    marked, at_edge = np.zeros(len(labels), dtype=bool), True
    for code in range(len(labels))[:-_MOST_LABELS:-1]:
        if level := vocabulary.summary_level(name := labels.names[code]):
            sure = level > 1 or column.role == "run" or vocabulary.is_centre(name)
            marked[code] = sure or at_edge
        at_edge = at_edge and (marked[code] or not name)
    if marked.any() and (column.role == "algorithm" or column.name in options.algorithm):
        # 'Mean' is a fair name for a baseline that runs on every instance.
        marked &= np.bincount(labels.codes) == 1
    return marked


def with_exceptions(table: SourceTable, options: Options) -> tuple[SourceTable, Options]:
    """Spell `keep` as the table does, and drop the rows that `ignore` names by their labels."""
    if not (options.keep or options.ignore):
        return table, options
    texts = [column for column in table.columns[:3] if not column.is_numeric]
    rows = {name for column in texts for name in column.labels.names}

    def split(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
        lists = {text for text in names if text not in rows and rows & set(text.split(","))}
        pieces = [name for text in names for name in (text.split(",") if text in lists else [text])]
        labels = [name for name in pieces if name in rows and not table.matching(name)]
        return labels, [name for name in pieces if name not in labels]

    (kept_rows, kept), (dropped, ignored) = split(options.keep), split(options.ignore)
    keep = (*kept_rows, *names_of(table.find_all(kept)))
    if dropped:
        if (gone := np.any([c.labels.rows_of(dropped) for c in texts], axis=0)).all():
            raise InputError(f"`ignore=` leaves no row of '{table.name}'. Name fewer.")
        table = table.keep(~gone)
        table.account.ignored_rows += dropped
        table.account.notes.append(f"The rows of {listing(dropped)} were ignored.")
    return table, replace(options, keep=keep, ignore=tuple(ignored))
