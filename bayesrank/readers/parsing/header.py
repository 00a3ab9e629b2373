"""Which of a grid's first rows are the header, and what each column is called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell

Row = list[str]

NOTE = re.compile(r"(#|%|//|\*|†|notes?\b|source\b).*|.*:", re.I | re.S)


@dataclass(frozen=True)
class Header:
    """Rows of names, from `start` until `stop`. `levels` says what each row stands for."""

    rows: list[Row]
    start: int
    stop: int
    levels: tuple[str, ...] = ()


def count_kinds(row: Row, *kinds: str) -> int:
    """How many of the filled cells are of these kinds."""
    return sum(parse_cell(text).kind in kinds for text in row if text)


def n_filled(row: Row) -> int:
    """How many cells hold anything."""
    return sum(map(bool, row))


def lead(row: Row) -> str:
    """The first cell that holds anything."""
    return next(filter(None, row), "")


def find_header(head: list[Row], named: Sequence[str]) -> Header:
    """The header among the first filled rows. `named` are columns that the user mentioned."""
    if pivoted := _pandas_header(head):
        return pivoted
    last = _lowest_row_of_names(head, {name.casefold() for name in named})
    start = last - 1 if last and _is_upper_heading(head[last - 1], head[last]) else last
    rows = [list(row) for row in head[start : last + 1]]
    below = head[last + 1] if last + 2 < len(head) else [""]
    # Where the columns have a name or several levels, pandas names the index on a row of its own.
    own_row = n_filled(below) == 1 and vocabulary.role_of(below[0]) is not None
    if own_row and vocabulary.role_of(below[0]) != vocabulary.role_of(rows[-1][0]):
        rows[0][0], rows[-1][0] = "", below[0]
        return Header(rows, start, last + 2)
    return Header(rows, start, last + 1)


def _pandas_header(head: list[Row]) -> Header | None:
    """A row for each level of the columns, and then one that names only the levels of the index."""
    for stop, names in enumerate(head[1 : min(len(head) - 1, 6)], 1):
        n_index = n_filled(names)
        if not all(names[:n_index]) or n_index == len(names) or count_kinds(names, "number"):
            continue
        rows = head[:stop]
        if not all(row[n_index] and n_filled(row[:n_index]) < 2 for row in rows):
            continue
        levels = tuple(lead(row[:n_index]) for row in rows)
        roles = {vocabulary.role_of(name) for name in names[:n_index]} - {None}
        # Rows of results above a section's heading begin with a label, and that has no role.
        results = any(
            count_kinds(row, "number") and not vocabulary.role_of(level)
            for row, level in zip(rows[1:], levels[1:], strict=True)
        )
        if roles and not results and not roles & set(map(vocabulary.role_of, levels)):
            rows = [[""] * n_index + row[n_index:] for row in rows]
            rows[-1][:n_index] = names[:n_index]
            return Header(rows, 0, stop + 1, levels) if all(rows[-1][n_index:]) else None
    return None


def _lowest_row_of_names(head: list[Row], wanted: set[str]) -> int:
    """Titles are narrower than the table, and a wide one gives way to a row of known names."""
    used = [n_filled(row) for row in head if not NOTE.fullmatch(lead(row))] or [1]
    width = Counter(n for n in used if n > 1 or max(used) == 1).most_common(1)[0][0]
    found = None
    for position, row in enumerate(head):
        # The corner is often blank.
        wide = n_filled(row) + (not row[0] and width == 2) >= max(min(2, width), 0.6 * width)
        if not wide or (found is not None and _is_comment(row)):
            continue
        if found is not None:
            is_last = position == len(head) - 1
            if is_last or not _is_better_header(row, head[found], width, wanted):
                break
        found = position
    return found or 0


def _is_comment(row: Row) -> bool:
    marked = lead(row).startswith(("# ", "% ", "//"))
    return marked and not count_kinds(row, "number") and not names_known_column(row, set())


def names_known_column(row: Row, wanted: set[str]) -> bool:
    """Whether the row names a column that we or the user know."""
    return any(text.casefold() in wanted or vocabulary.role_of(text) for text in row if text)


def _is_better_header(row: Row, header: Row, width: int, wanted: set[str]) -> bool:
    known, known_before = names_known_column(row, wanted), names_known_column(header, wanted)
    complete = len({*header, ""}) - 1 + (not header[0]) >= width and not NOTE.fullmatch(
        lead(header)
    )
    if count_kinds(row, "number", "failed", "blank"):
        return known and not known_before and not complete
    if _is_upper_heading(header, row):
        return True
    if complete:
        return known and not known_before
    return n_filled(row) >= n_filled(header)


def _is_upper_heading(upper: Row, lower: Row) -> bool:
    """Whether `upper` names groups of the columns that `lower` names."""
    groups, names = list(filter(None, upper[1:])), list(filter(None, lower[1:]))
    if n_filled(upper) < 2 or NOTE.fullmatch(lead(upper)) or len(set(groups)) >= len(names):
        return False
    names_recur = len(set(names)) < len(names) and len(set(groups)) > 1
    # A corner that spans both rows is written in the upper one.
    spans = bool(vocabulary.role_of(upper[0])) or (bool(upper[0]) and len(groups) > 1)
    return names_recur or (spans and not lower[0])


def name_parts(rows: list[Row]) -> list[tuple[str, ...]]:
    """Each column's names. That of a group carries on to the right, as a merged cell does."""
    if len(rows) == 1:
        return [(text.removeprefix("# ") if n == 0 else text,) for n, text in enumerate(rows[0])]
    parts: list[tuple[str, ...]] = []
    groups = [""] * (len(rows) - 1)
    for *uppers, lower in zip(*rows, strict=True):
        groups = [upper or group for upper, group in zip(uppers, groups, strict=True)]
        parts.append(tuple(filter(None, [*groups, lower] if lower else uppers)) or ("",))
        groups = groups if lower else [""] * len(groups)
    return parts
