"""Tables as aligned plain text, Markdown and HTML."""

import html
import re
import textwrap
import unicodedata

from bayesrank._core.formatting import visible
from bayesrank.tables.text_table import TextTable, dressed

# An interval, or wins / ties / losses.
_UNBROKEN = re.compile(r"(?<= )\[[^][ ]+, [^][ ]+\]$|^[\d.,]+(?: / [\d.,]+){2}$")
# An underscore between two letters or digits is never emphasis, and reads better bare.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&^{}]|(?<![^\W_])_|_(?![^\W_])")
_CAPTION_WIDTH = 100


def to_plain(table: TextTable, caption: str | None) -> str:
    """Columns aligned with spaces, under the caption."""
    rows = _aligned(dressed(table, lambda text, _: visible(text), "%s*", "%s "), table.numeric)
    lines = ["  ".join(row).rstrip() for row in rows]
    if caption:
        wrapped = [
            textwrap.fill(visible(line), _CAPTION_WIDTH, break_on_hyphens=False)
            for line in caption.splitlines()
        ]
        lines = [*wrapped, "", *lines]
    return "\n".join(lines) + "\n"


def to_markdown(table: TextTable, caption: str | None) -> str:
    """A pipe table, under the caption."""
    header, *body = dressed(table, _escape_markdown, "**%s**")
    header, *body = _aligned([[name.ljust(3) for name in header], *body], table.numeric)
    rule = [
        ":".rjust(_width(name), "-") if numeric else ":".ljust(_width(name), "-")
        for name, numeric in zip(header, table.numeric, strict=True)
    ]
    lines = [f"| {' | '.join(row)} |" for row in [header, rule, *body]]
    opening = [_escape_markdown(" ".join(caption.splitlines())), ""] if caption else []
    return "\n".join([*opening, *lines]) + "\n"


def to_html(table: TextTable, caption: str | None) -> str:
    """A `<table class="bayesrank">`, whose numeric cells have the class `number`."""

    def cell(text: str, column: int, scope: str | None) -> str:
        tag, attributes = ("th", f' scope="{scope}"') if scope else ("td", "")
        side = 'class="number" align="right"' if table.numeric[column] else 'align="left"'
        text = text if scope else _UNBROKEN.sub(r'<span class="unbroken">\g<0></span>', text)
        return f"<{tag}{attributes} {side}>{text}</{tag}>"

    names, *rows = dressed(table, lambda text, _: html.escape(visible(text)), "<strong>%s</strong>")
    header = "".join(cell(name, column, "col") for column, name in enumerate(names))
    body = [
        "".join(cell(text, j, "row" if j < table.n_labels else None) for j, text in enumerate(row))
        for row in rows
    ]
    # Notebooks would otherwise typeset a name such as $cost$ as mathematics.
    lines = ['<table class="bayesrank tex2jax_ignore mathjax_ignore">']
    lines += [f"<caption>{html.escape(caption)}</caption>"] if caption else []
    lines += [f"<thead><tr>{header}</tr></thead>", "<tbody>"]
    lines += [f"<tr>{row}</tr>" for row in body]
    return "\n".join([*lines, "</tbody>", "</table>"]) + "\n"


def _escape_markdown(text: str, is_number: bool = False) -> str:
    return text if is_number else _MARKDOWN.sub(r"\\\g<0>", visible(text))


def _aligned(rows: list[list[str]], numeric: list[bool]) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return [[_padded(*cell) for cell in zip(row, widths, numeric, strict=True)] for row in rows]


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _width(text: str) -> int:
    """The terminal cells that text takes: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    spacing = [character for character in text if not unicodedata.combining(character)]
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)
