"""Tables in LaTeX. They need the package booktabs and no other."""

import re
import textwrap

from bayesrank._core.formatting import MISSING
from bayesrank.tables.latex_sizes import NORMAL, PAGE_HEIGHT, PAGE_WIDTH, SHRINKING, Type, ems
from bayesrank.tables.latex_text import escape_latex
from bayesrank.tables.text_table import TextTable, stressed

# In characters.
_LONGEST_HEADING, _CAPTION_LINE = 6, 70
_BETWEEN = "\n\\par\\medskip\n"
# Marks a number, never users' text, as bold on its way through the layout.
_BOLD = "*"

Lines = list[str]


def to_latex(table: TextTable, caption: str | None, label: str | None) -> str:
    """A `tabular`, in a `table` float if it has a caption.

    Long names wrap, and a wide float takes smaller type. Columns that still do not fit go on below,
    under the same row names, and a float that is too long goes on in another.
    """
    header = [_wrapped(name, _heading_width(table, j)) for j, name in enumerate(table.header)]
    cells = stressed(table, table.rows, _BOLD + "%s")
    rows = [[_wrapped(cell, table.longest_cell) for cell in row] for row in cells]
    size, groups = _fitted([header, *rows], table.n_labels, floats=bool(caption))
    if not caption:
        return (
            _BETWEEN.join(_tabular(header, rows, group, table.numeric) for group in groups) + "\n"
        )
    caption_height = NORMAL.line * (2 + len(caption) / _CAPTION_LINE)
    page_lines = max(PAGE_HEIGHT - caption_height, PAGE_HEIGHT / 4) / size.line
    pages: list[list[str]] = []
    room = 0.0
    for columns in groups:
        for part in _row_groups(header, rows, columns, page_lines):
            height = _height([header, *part], columns)
            if height > room:
                pages.append([])
                room = page_lines
            pages[-1].append(_tabular(header, part, columns, table.numeric))
            room -= height
    return "".join(
        _float(page, size, caption, label, continued=n > 0) for n, page in enumerate(pages)
    )


def _heading_width(table: TextTable, column: int) -> int:
    words = [*table.header[column].split(), *(row[column] for row in table.rows)]
    return min(
        max([_LONGEST_HEADING, len(table.header[column]) // 4, *map(len, words)]),
        table.longest_cell,
    )


def _wrapped(text: str, width: int) -> Lines:
    return (
        [text] if len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False) or [""]
    )


def _fitted(rows: list[list[Lines]], n_labels: int, floats: bool) -> tuple[Type, list[list[int]]]:
    """The type and the groups of columns. Type shrinks only if that keeps the table whole."""
    widths = [
        max(ems(line) for cell in column for line in cell) for column in zip(*rows, strict=True)
    ]
    choices = [
        (size, _column_groups([size.em * width + size.gap for width in widths], n_labels, size))
        for size in (SHRINKING if floats else [NORMAL])
    ]
    return min(choices, key=lambda choice: len(choice[1]) > 1)


def _column_groups(widths: list[float], n_labels: int, size: Type) -> list[list[int]]:
    groups = [list(range(n_labels))]
    for column in range(n_labels, len(widths)):
        used = sum(widths[j] for j in groups[-1])
        if len(groups[-1]) > n_labels and used + widths[column] > PAGE_WIDTH + size.gap:
            groups.append(list(range(n_labels)))
        groups[-1].append(column)
    return groups


def _row_groups(
    header: list[Lines], rows: list[list[Lines]], columns: list[int], page_lines: float
) -> list[list[list[Lines]]]:
    groups: list[list[list[Lines]]] = [[]]
    for row in rows:
        if groups[-1] and _height([header, *groups[-1], row], columns) > page_lines:
            groups.append([])
        groups[-1].append(row)
    return groups


def _height(rows: list[list[Lines]], columns: list[int]) -> float:
    """In lines, with the rules and the space after rows that wrap."""
    lines = [max((len(row[j]) for j in columns), default=0) for row in rows]
    return 3 + sum(lines) + 0.4 * sum(count > 1 for count in lines)


def _tabular(
    header: list[Lines], rows: list[list[Lines]], columns: list[int], numeric: list[bool]
) -> str:
    sides = {j: "r" if numeric[j] else "l" for j in columns}
    headings = [_stacked(header[j], sides[j], "b") for j in columns]
    body = [
        [_number(row[j][0]) if numeric[j] else _stacked(row[j], "l", "t") for j in columns]
        for row in rows
    ]
    wraps = [any(len(row[j]) > 1 for j in columns) for row in rows]
    ends = [r" \\ \addlinespace[3pt]" if wrapped else r" \\" for wrapped in wraps]
    return "\n".join(
        [
            rf"\begin{{tabular}}{{@{{}}{''.join(sides.values())}@{{}}}}",
            r"\toprule",
            " & ".join(headings) + r" \\",
            r"\midrule",
            *(" & ".join(cells) + end for cells, end in zip(body, ends, strict=True)),
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def _stacked(lines: Lines, side: str, anchor: str) -> str:
    text = r"\\".join(map(escape_latex, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _number(text: str) -> str:
    if text.startswith(_BOLD):
        return rf"\textbf{{\boldmath {_number(text[1:])}}}"
    if re.fullmatch(r"[\d.,]*", text) or text == MISSING:
        return escape_latex(text)
    text = re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", text.replace(",", "{,}"))
    return "$" + text.replace("inf", r"\infty").replace("<", "{<}").replace(">", "{>}") + "$"


def _float(
    tabulars: list[str], size: Type, caption: str, label: str | None, *, continued: bool
) -> str:
    if continued:
        heading = r"\tablename~\thetable, continued.\par"
    else:
        heading = rf"\caption{{{escape_latex(' '.join(caption.splitlines()))}}}"
        heading += rf"\label{{{label}}}" if label else ""
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        heading,
        rf"\smallskip{size.commands}",
        _BETWEEN.join(tabulars),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
