"""Headers that name more than the algorithm: pivoted frames, and columns like 'GA run 1'."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bayesrank._core.errors import listing
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, end_to_end, text_cells
from bayesrank.readers.parsing.limits import check_padding
from bayesrank.readers.parsing.table import SourceTable, names_of
from bayesrank.readers.roles.rows import clean_rows

# For each column's position: the label that moves into the rows, and what is left of its name.
Splits = dict[int, tuple[str, tuple[str, ...]]]

# What unlabelled rows are, given what the header names.
_ROWS_BESIDE: dict[str | None, str] = {"run": "instance", "instance": "run"}


def with_levels_as_rows(table: SourceTable, options: Options) -> SourceTable:
    """Move runs, and instances that stand above or below algorithms, from the header to rows."""
    if options.score_columns or any(column.name == options.score for column in table.columns):
        return table
    roles = [vocabulary.role_of(name) for name in table.levels]
    for level in reversed(range(len(roles))):
        if roles[level] == "run" or (roles[level] == "instance" and "algorithm" in roles):
            table = _stack_level(table, level, options)
    if "run" not in roles:
        table = _stack_numbered_runs(table, options)
    return table


def _score_columns(table: SourceTable, options: Options) -> dict[int, Column]:
    taken = table.find_all([name for name in options.ignore if table.matching(name)])
    return {
        position: column
        for position, column in enumerate(table.columns)
        if column.is_numeric
        and column not in taken
        and not (vocabulary.role_of(column.name) or vocabulary.is_count(column.name))
        and not vocabulary.is_index(column.heading)
    }


def _stack_level(table: SourceTable, level: int, options: Options) -> SourceTable:
    splits = {
        position: (parts[level], parts[:level] + parts[level + 1 :])
        for position, column in _score_columns(table, options).items()
        if len(parts := column.parts or (column.name,)) == len(table.levels)
    }
    if not 0 < len(splits) == len(set(splits.values())):
        return table
    stacked = _stacked(table, splits, table.levels[level], options)
    return replace(stacked, levels=table.levels[:level] + table.levels[level + 1 :])


def _stack_numbered_runs(table: SourceTable, options: Options) -> SourceTable:
    if not any(vocabulary.split_run(column.name) for column in table.columns):
        return table
    found = {n: vocabulary.split_run(c.name) for n, c in _score_columns(table, options).items()}
    splits: Splits = {position: (pair[1], pair[:1]) for position, pair in found.items() if pair}
    if len({run for run, _ in splits.values()}) < 2 or len({*splits.values()}) < len(splits):
        return table
    stems = {rest[0] for _, rest in splits.values()}
    unwanted = options.score and options.score not in stems
    if unwanted or (len(stems) < 2 and not vocabulary.is_measure(min(stems))):
        return table
    if extras := [column for column in table.columns if _sums_up_runs(column.name, stems)]:
        table.account.left_out.append(f"the columns {listing(names_of(extras))} (summaries)")
        rest = [column for column in table.columns if column not in extras]
        return _stack_numbered_runs(replace(table, columns=rest), options)
    example = table.columns[min(splits)].name
    table.account.notes.append(f"Columns such as '{example}' hold one run each.")
    return _stacked(table, splits, "run number" if table.matching("run") else "run", options)


def _sums_up_runs(name: str, stems: set[str]) -> bool:
    parts = re.fullmatch(r"(.+)[ _./-]([^ _./-]+)", name)
    return parts is not None and parts[1] in stems and vocabulary.is_statistic(parts[2])


def _stacked(table: SourceTable, splits: Splits, name: str, options: Options) -> SourceTable:
    """A block of rows for each label, under a new column `name`."""
    # Headings and summaries are known by their rows as written.
    table = clean_rows(table, Options(keep=options.keep))
    labels = list(dict.fromkeys(label for label, _ in splits.values()))
    groups: dict[tuple[str, ...], dict[str, Column]] = {}
    for position, (label, rest) in splits.items():
        groups.setdefault(rest, {})[label] = table.columns[position]
    n_rows = len(table)
    n_columns = len(table.columns) - len(splits) + len(groups)
    check_padding(n_rows * len(labels), n_columns, n_rows * len(table.columns), table.name)
    blocks, rows = np.divmod(np.arange(n_rows * len(labels)), n_rows)
    kept = [c.take(rows) for position, c in enumerate(table.columns) if position not in splits]
    added = [Column(name, text_cells(labels).take(blocks))]
    if not kept:
        added.insert(
            0, Column(_ROWS_BESIDE[vocabulary.role_of(name)], text_cells(map(str, rows + 1)))
        )
    for rest, group in groups.items():
        blank = _blank_like(next(iter(group.values())))
        cells = end_to_end([group.get(label, blank) for label in labels]).cells
        added.append(Column(" ".join(rest) or table.score_name, cells, rest))
    columns = [*kept[: min(splits)], *added, *kept[min(splits) :]]
    return replace(table, columns=columns, lines=table.lines[rows])


def _blank_like(column: Column) -> Column:
    blank = pa.scalar(None if column.is_typed else "", column.cells.type)
    return replace(column, cells=pa.chunked_array([pa.repeat(blank, len(column.cells))]))
