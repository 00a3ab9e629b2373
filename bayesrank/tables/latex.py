"""Tables in LaTeX. They need the package booktabs and, where one is turned, graphicx."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product

from bayesrank._core.formatting import MISSING
from bayesrank.tables.latex_sizes import (
    BOLDER,
    COLUMN_GAP,
    NORMAL,
    SHRINKING,
    WIDEST_COLUMN,
    TextBlock,
    Type,
    ems,
)
from bayesrank.tables.latex_text import escape_latex, typeset
from bayesrank.tables.text_table import HEADER, TextTable

# In characters.
_LONGEST_HEADING = 6
_BETWEEN = "\n\\par\\medskip\n"
_POWER = re.compile(r"e\+?(-?)0*(\d+)")
_SYMBOL, _BRACED = re.compile(r"-?inf|^-|[<>]"), r"{\g<0>}"
# The pieces of a tight table's heading: all of it, up to each separator, and up to a capital too.
_PIECES = (".+", ".+?(?:[ _/-]+|$)", ".+?(?:[ _/-]+|(?<=[a-z])(?=[A-Z])|$)")
# Rows of two lines of numbers are set closer, with a little space after each.
_STRETCH, _AFTER_STACKED, _AFTER_WRAPPED = 0.9, 1.5, 3.0


@dataclass(frozen=True)
class _Cell:
    """Lines of LaTeX, and their width in ems."""

    lines: list[str]
    width: float


@dataclass(frozen=True)
class _Layout:
    """One way to set a table. A `tight` one has spreads below their means, and narrow headings."""

    table: TextTable
    body: list[list[_Cell]]
    block: TextBlock
    size: Type
    tight: bool
    caption: str | None

    @cached_property
    def cells(self) -> dict[int, list[_Cell]]:
        """By row, with the header under `HEADER`."""
        headings = [self._heading(j, self.breaking) for j in range(len(self.table.header))]
        return {HEADER: headings} | dict(enumerate(self.body))

    @cached_property
    def breaking(self) -> int:
        """The first of `_PIECES` with which the table fits, or else the last."""
        most, last = self.block.width + self.size.gap, len(_PIECES) - 1
        return next(
            (n for n in range(last) if not self.tight or sum(self._widths(n)) <= most), last
        )

    @cached_property
    def widths(self) -> list[float]:
        """Of each column with its least gap, in points."""
        return self._widths(self.breaking)

    @property
    def gap(self) -> float:
        """Columns take half of the spare room, since their widths are only estimates."""
        spare = max(self.block.width - sum(self.widths), 0) / len(self.widths)
        return min(self.size.gap + spare // 2, NORMAL.gap)

    @cached_property
    def column_groups(self) -> list[list[int]]:
        """Columns that do not fit go on in another group, under the same row names."""
        size, n_labels, widths = self.size, self.table.n_labels, self.widths
        groups = [list(range(n_labels))]
        for column in range(n_labels, len(widths)):
            used = sum(widths[j] for j in groups[-1])
            if len(groups[-1]) > n_labels and used + widths[column] > self.block.width + size.gap:
                groups.append(list(range(n_labels)))
            groups[-1].append(column)
        return groups

    @cached_property
    def pages(self) -> list[list[tuple[list[int], list[int]]]]:
        """The rows and the columns of each `tabular` in each float."""
        pages: list[list[tuple[list[int], list[int]]]] = [[]]
        room, last = self.block.height_below(self.caption), len(self.table.rows) - 1
        # The totals stay with the last row that they add up.
        tail = max(last - self.table.n_totals, 0)
        chunks = [*([i] for i in range(tail)), list(range(tail, last + 1))]
        for columns in self.column_groups:
            frame = (3 + bool(self.table.spans)) * self.size.line + self._height(HEADER, columns)
            for place, chunk in enumerate(chunks):
                height = sum(self._height(i, columns) for i in chunk)
                if full := height + frame * (place == 0) > room and bool(pages[-1]):
                    pages.append([])
                    room = self.block.height_below("continued")
                if full or place == 0:
                    pages[-1].append(([], columns))
                    room -= frame
                pages[-1][-1][0].extend(chunk)
                room -= height
        return pages

    def tabular(self, rows: list[int], columns: list[int]) -> str:
        """These rows and columns, under their headings."""
        sides = {j: "r" if self.table.numeric[j] else "l" for j in columns}
        kind, start = "tabular", "{@{}"
        # Crowded columns take all the room that a narrower typeface leaves.
        if self.stacks and self.gap < NORMAL.gap and self.caption and len(self.column_groups) == 1:
            width = f"{self.block.width:.0f}pt"
            room = rf"\ifdim{width}>\linewidth\linewidth\else{width}\fi"
            kind, start = "tabular*", rf"{{{room}}}{{@{{\extracolsep{{\fill}}}}"
        lines = [rf"\begin{{{kind}}}{start}{''.join(sides.values())}@{{}}}}", r"\toprule"]
        lines += self._spanning_heads(columns)
        for i in [HEADER, *rows]:
            if i == len(self.table.rows) - self.table.n_totals:
                lines.append(r"\midrule")
            anchor, space = ("b", 0) if i == HEADER else ("t", self._space_after(i, columns))
            line = " & ".join(_stacked(self.cells[i][j].lines, sides[j], anchor) for j in columns)
            lines.append(line + r" \\" + rf" \addlinespace[{space:g}pt]" * bool(space))
            lines += [r"\midrule"] * (i == HEADER)
        return "\n".join([*lines, r"\bottomrule", rf"\end{{{kind}}}"])

    @property
    def stacks(self) -> bool:
        """Whether cells have two lines of numbers."""
        return self.tight and bool(self.table.spreads)

    @cached_property
    def _widest(self) -> list[float]:
        columns = range(len(self.table.header))
        return [max((row[j].width for row in self.body), default=0) for j in columns]

    def _widths(self, breaking: int) -> list[float]:
        columns = range(len(self.table.header))
        widths = (max(self._widest[j], self._heading(j, breaking).width) for j in columns)
        return [self.size.em * width + self.size.gap for width in widths]

    def _spanning_heads(self, columns: list[int]) -> list[str]:
        heads, rules, first = [], "", 1
        for name, run in groupby(columns, self.table.spans.get):
            n = len(list(run))
            heads.append(rf"\multicolumn{{{n}}}{{c}}{{{escape_latex(name or '')}}}")
            rules += rf"\cmidrule(lr){{{first}-{first + n - 1}}}" * bool(name)
            first += n
        return [" & ".join(heads) + r" \\", rules] if rules else []

    def _height(self, row: int, columns: list[int]) -> float:
        n_lines = max((len(self.cells[row][j].lines) for j in columns), default=0)
        line = self.size.line * (_STRETCH if self.stacks else 1)
        return n_lines * line + self._space_after(row, columns)

    def _space_after(self, row: int, columns: list[int]) -> float:
        wraps = any(len(self.cells[row][j].lines) > 1 for j in columns)
        return wraps * (_AFTER_STACKED if self.stacks else _AFTER_WRAPPED)

    def _heading(self, column: int, breaking: int) -> _Cell:
        table = self.table
        name, bold = table.header[column], (HEADER, column) in table.bold
        if self.tight:
            room = self._widest[column] / (BOLDER if bold else 1)
            return _text(_in_lines(re.findall(_PIECES[breaking], name, re.DOTALL), room), bold)
        words = [*name.split(), *(row[column] for row in table.rows)]
        width = min(max([_LONGEST_HEADING, len(name) // 4, *map(len, words)]), table.longest_cell)
        return _text(_wrapped(name, width), bold)


def to_latex(table: TextTable, caption: str | None, label: str | None, width: float | None) -> str:
    """A `tabular`, in a `table` float if it has a caption.

    Long names wrap, and a wide float takes smaller type. With a `width`, in inches, it is then set
    tight, and then turned. Columns that still do not fit go on below, and a float that is too long
    goes on in another. On a page of two columns, a float that fits one of them stays in it.
    """
    layouts = list(_layouts(table, caption, width))
    whole = [layout for layout in layouts if len(layout.column_groups) == 1]
    upright = [layout for layout in whole if not layout.block.turned]
    layout = (whole or layouts)[0]
    if width is not None and whole:
        # Upright, type shrinks to keep a single float. Turned, each float takes a whole page.
        single = [one for one in upright if len(one.pages) == 1]
        single.sort(key=lambda one: one.breaking)
        layout = (single or upright or [min(whole, key=lambda one: len(one.pages))])[0]
    if not caption:
        rows = list(range(len(table.rows)))
        return _BETWEEN.join(layout.tabular(rows, group) for group in layout.column_groups) + "\n"
    # With a width the table is set for a paper, and so is its caption.
    words = (escape_latex if width is None else typeset)(" ".join(caption.splitlines()))
    heading = rf"\caption{{{words}}}"
    heading += rf"\label{{{label}}}" if label else ""
    return "".join(
        _float(layout, page, r"\tablename~\thetable, continued.\par" if number else heading)
        for number, page in enumerate(layout.pages)
    )


def _layouts(table: TextTable, caption: str | None, width: float | None) -> Iterator[_Layout]:
    """From the plainest."""
    block, stated = TextBlock.of_width(width), width is not None
    blocks = [block, block.turn()] if stated and caption else [block]
    sizes = SHRINKING if caption else [NORMAL]
    places = [[(i, j) for j in range(len(row))] for i, row in enumerate(table.rows)]
    bodies = {
        tight: [[_cell(table, i, j, tight) for i, j in row] for row in places]
        for tight in sorted({False, stated})
    }
    if caption and width is not None and width > WIDEST_COLUMN:
        column = TextBlock.of_width(min((width - COLUMN_GAP) / 2, 3.35))
        narrow = (_Layout(table, bodies[False], column, size, False, caption) for size in sizes[:2])
        yield from (one for one in narrow if len(one.column_groups) == len(one.pages) == 1)
    for room, tight, size in product(blocks, bodies, sizes):
        yield _Layout(table, bodies[tight], room, size, tight, caption)


def _float(layout: _Layout, page: list[tuple[list[int], list[int]]], heading: str) -> str:
    block, stretch = layout.block, rf"\renewcommand{{\arraystretch}}{{{_STRETCH}}}" * layout.stacks
    lines = [
        r"\centering",
        heading,
        rf"\medskip{layout.size.command}\setlength{{\tabcolsep}}{{{layout.gap / 2:g}pt}}" + stretch,
        _BETWEEN.join(layout.tabular(rows, columns) for rows, columns in page),
    ]
    if block.turned:
        opening = rf"\centering\rotatebox{{90}}{{\begin{{minipage}}{{{block.width:g}pt}}"
        lines = [opening, *lines, r"\end{minipage}}"]
    kind = "table*" if block.spans_columns else "table"
    return "\n".join([rf"\begin{{{kind}}}[htbp]", *lines, rf"\end{{{kind}}}"]) + "\n"


def _cell(table: TextTable, row: int, column: int, tight: bool) -> _Cell:
    place = (row, column)
    text, bold = table.rows[row][column], place in table.bold
    if not table.numeric[column]:
        return _text(_wrapped(text, table.longest_cell), bold)
    short = tight or bool(table.spreads)
    first, width = _number(text, short)
    width *= BOLDER if bold else 1
    first = rf"\textbf{{\boldmath {first}}}" if bold else first
    sign = rf"\makebox[1em][r]{{{_sign(table, place)}}}" * (place in table.signs)
    if place not in table.spreads:
        return _Cell([first + sign], width + bool(sign))
    second, more = _number(table.spreads[place], short)
    more += ems("±")
    if tight:
        return _Cell([first + sign, rf"$\pm${second}"], max(width + bool(sign), more))
    return _Cell([rf"{first}\,$\pm$\,{second}{sign}"], width + more + 0.4 + bool(sign))


def _wrapped(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_on_hyphens=False) or [""]


def _in_lines(pieces: list[str], room: float) -> list[str]:
    """Join the pieces of a name while they fit `room` ems."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and ems((lines[-1] + piece).strip()) > room:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _text(lines: list[str], bold: bool) -> _Cell:
    template = r"\textbf{%s}" if bold else "%s"
    width = max(map(ems, lines)) * (BOLDER if bold else 1)
    return _Cell([template % escape_latex(line) for line in lines], width)


def _stacked(lines: list[str], side: str, anchor: str) -> str:
    if len(lines) == 1:
        return lines[0]
    text = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _sign(table: TextTable, place: tuple[int, int]) -> str:
    sign = table.signs.get(place)
    return f"${sign.replace('−', '-')}$" if sign else ""


def _number(text: str, short: bool) -> tuple[str, float]:
    """The LaTeX and its width. Powers of ten are written out, or if `short` as 1.2e-4."""
    if text == MISSING:
        return escape_latex(text), ems(text)
    if "e" in text and not short:
        latex = _POWER.sub(r"{\\times}10^{\1\2}", text)
        return f"${re.sub('[,<>]', _BRACED, latex)}$", ems(text) + 1.3
    # Digits stay in the text's typeface, which need not be that of its mathematics.
    text = _POWER.sub(r"e\1\2", text)
    latex = _SYMBOL.sub(r"$\g<0>$", text).replace("inf", r"\infty").replace("e-", "e--")
    return latex, ems(text) + 0.15 * ("e" in text) + 0.4 * text.startswith("-")
