"""Any frame in any format."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import TypeAlias

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.data.selection import as_list
from bayesrank.tables.csv_json import to_csv, to_json
from bayesrank.tables.latex import to_latex
from bayesrank.tables.plain_markdown_html import to_html, to_markdown, to_plain
from bayesrank.tables.text_table import TextTable, to_text_table

Highlight: TypeAlias = str | Iterable[str] | None

_FOR_PROGRAMS = {"csv": to_csv, "json": to_json}
_FOR_READING = {"table": to_plain, "markdown": to_markdown, "html": to_html}


def render(
    frame: pd.DataFrame | pd.Series,
    *,
    format: str,
    caption: str | None = None,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """A frame as a table, with its index first and a newline at its end.

    Parameters
    ----------
    frame : pandas.DataFrame or pandas.Series
        The frames that bayesrank returns know their Monte Carlo errors, which set the digits.
    format : {"table", "csv", "json", "markdown", "latex", "html"}
        "table" is aligned plain text, and "latex" needs the package booktabs. "csv" and "json"
        hold unrounded numbers and no caption.
    caption : str, optional
        Plain text, which is escaped as the names are. With a caption, a LaTeX table floats.
    label : str, optional
        The key by which LaTeX refers to that float, such as "tab:summary".
    width : float, optional
        The room for a LaTeX table in inches, such as 3.35 for a column or 7 for a page. To stay
        whole in it, a table may then be turned on its side, which needs the package graphicx.
    highlight : str or list of str, optional
        Names of rows or columns, such as your algorithm's, to set in bold.

    Examples
    --------
    >>> frame = pd.DataFrame({"prob_strongest": [1.0, 0.0], "n": [30, 30]}, index=["GA", "SA"])
    >>> print(render(frame.rename_axis("algorithm"), format="table"), end="")
    algorithm  prob_strongest   n
    GA                 >0.999  30
    SA                 <0.001  30
    """
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Cannot render a {type(frame).__name__}. Give a DataFrame, such as `fit.summary()`."
        )
    return render_table(frame, None, caption, format, label, width, highlight)


def check_width(width: float | None) -> None:
    """Refuse what is no width of a page."""
    if width is not None and not (isinstance(width, Real) and 1.5 <= float(width) <= 20):
        raise InputError(f"`width=` is {width!r}. Give inches, such as 3.35 or 7, from 1.5 to 20.")


def render_table(
    frame: pd.DataFrame,
    table: TextTable | None,
    caption: str | None,
    format: str,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """The frame for programs, and for readers the table, which by default is the frame's own."""
    check_choice("format", format, [*_FOR_READING, "latex", *_FOR_PROGRAMS])
    if label is not None and not (caption and re.fullmatch(r"[\w:.-]+", str(label), re.ASCII)):
        raise InputError(f"`label=` is {label!r}. Give a key such as 'tab:summary', and a caption.")
    check_width(width)
    if format in _FOR_PROGRAMS:
        return _FOR_PROGRAMS[format](frame)
    table = table or to_text_table(frame)
    for name in [] if highlight is None else as_list(highlight):
        table = table.highlighting(str(name))
    if format == "latex":
        return to_latex(table, caption, label, width)
    return _FOR_READING[format](table, caption)
