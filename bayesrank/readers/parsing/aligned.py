"""Text whose columns are set apart by spaces, as programs print tables."""

import re
from collections import Counter

import numpy as np

from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.grid import CellGrid, grid_of_rows

# A quoted name, or a word with any spread that follows it.
_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+(?: ?(?:±|\+/-) ?\S+| \(±? ?[\d.,eE+-]+\))?)')
_RULE = re.compile(r"[-=+_─━ ]*[-=_─━]{3}[-=+_─━ ]*")
_MOST_CHARACTERS = 5_000_000


def split_at_spaces(line: str) -> list[str]:
    """The cells of a line.

    >>> split_at_spaces('"my data"  0.93 ± 0.01  7')
    ['my data', '0.93 ± 0.01', '7']
    """
    return [quoted or bare for quoted, bare in _CELL.findall(line)]


def aligned_grid(text: str, name: str) -> CellGrid:
    """Split at every space if that gives even rows, else at wide gaps, else by position."""
    numbered = [
        (number, line.expandtabs().rstrip())
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not (len(line) < 2000 and _RULE.fullmatch(line))
    ]
    lines = [line for _, line in numbered]
    by_words = [
        split_at_spaces(line.removeprefix("# ") if n == 0 else line) for n, line in enumerate(lines)
    ]
    rows = by_words
    if _n_uneven(lines, by_words):
        by_gaps = [
            [cell.strip('"') for cell in re.split(r"\s{2,}", line.strip())] for line in lines
        ]
        by_words = [
            [line] if line.startswith("#") else row
            for line, row in zip(lines, by_words, strict=True)
        ]
        choices = [by_gaps, by_words, _by_position(lines, by_gaps)]
        rows = min(choices, key=lambda rows: _n_uneven(lines, rows))
    return grid_of_rows(name, _with_index_name(lines, rows), [number for number, _ in numbered])


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _n_uneven(lines: list[str], rows: list[list[str]]) -> float:
    """How many rows differ in width from most. A title counts little, row names not at all."""
    width = _usual_width(rows)
    if not width:
        return np.inf
    row_names = len(rows[0]) == width - 1
    uneven = [len(row) for row in rows[row_names:] if len(row) != width]
    return sum(0.6 if length == 1 else 1 for length in uneven)


def _by_position(lines: list[str], by_gaps: list[list[str]]) -> list[list[str]]:
    """Cut where every line of the table has a space, so that a blank cell keeps its place."""
    inside = [len(row) > 1 for row in by_gaps]
    # pandas names the levels of an index on a line of their own, one space apart.
    index_names = len(lines) > 2 and _names_index(lines[1])
    inside[1:2] = [True] if index_names else inside[1:2]
    length = max(map(len, lines))
    if not any(inside) or length * len(lines) > _MOST_CHARACTERS:
        return by_gaps
    padded = np.array(
        [list(line.ljust(length)) for line, ok in zip(lines, inside, strict=True) if ok]
    )
    marks = "".join(np.where((padded != " ").any(axis=0), "x", " "))
    spans = [match.span() for match in re.finditer("x+", marks)]
    headers = lines[:2] if index_names else [lines[inside.index(True)]]
    # A stretch with no name above it is the rest of a label that holds a space.
    starts = [a for n, (a, b) in enumerate(spans) if n == 0 or any(h[a:b].strip() for h in headers)]
    cuts = list(zip(starts, [*starts[1:], length], strict=True))
    rows = [
        [line[a:b].strip() for a, b in cuts] if ok else [line.strip()]
        for line, ok in zip(lines, inside, strict=True)
    ]
    return rows if len(cuts) >= max(map(len, by_gaps)) else by_gaps


def _names_index(line: str) -> bool:
    words = line.split()
    return len(words) > 1 and all(vocabulary.role_of(w) or vocabulary.is_size(w) for w in words)


def _with_index_name(lines: list[str], rows: list[list[str]]) -> list[list[str]]:
    """pandas prints the name of the index alone, on the line below the header."""
    if len(rows) > 2 and lines[0].startswith(" ") and len(rows[1]) == 1 < len(rows[2]):
        names = [name for name in rows[0] if name]
        if len(names) == len(rows[2]) - 1:
            return [[], [*rows[1], *names], *rows[2:]]
    return rows
