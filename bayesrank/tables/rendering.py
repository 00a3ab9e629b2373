"""Any frame in any format."""

import re

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.tables.csv_json import to_csv, to_json
from bayesrank.tables.latex import to_latex
from bayesrank.tables.plain_markdown_html import to_html, to_markdown, to_plain
from bayesrank.tables.text_table import TextTable, to_text_table

_FOR_PROGRAMS = {"csv": to_csv, "json": to_json}
_FOR_READING = {"table": to_plain, "markdown": to_markdown, "html": to_html}


def render(
    frame: pd.DataFrame | pd.Series,
    *,
    format: str,
    caption: str | None = None,
    label: str | None = None,
) -> str:
    """A frame as a table, with its index first.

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

    Returns
    -------
    str
        The table, ending in a newline.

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
    return render_table(frame, None, format, caption, label)


def render_table(
    frame: pd.DataFrame,
    table: TextTable | None,
    format: str,
    caption: str | None,
    label: str | None,
) -> str:
    """The frame for programs, and for readers the table, which by default is the frame's own."""
    check_choice("format", format, [*_FOR_READING, "latex", *_FOR_PROGRAMS])
    if label is not None and not (caption and re.fullmatch(r"[\w:.-]+", str(label), re.ASCII)):
        raise InputError(f"`label=` is {label!r}. Give a key such as 'tab:summary', and a caption.")
    if format in _FOR_PROGRAMS:
        return _FOR_PROGRAMS[format](frame)
    table = table or to_text_table(frame)
    return (
        to_latex(table, caption, label)
        if format == "latex"
        else _FOR_READING[format](table, caption)
    )
