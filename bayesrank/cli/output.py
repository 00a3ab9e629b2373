"""The `--format` option, and tables on standard output."""

import argparse
import io
import sys
from typing import TYPE_CHECKING

from bayesrank.cli.flags import add_choice

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "csv", "json", "markdown", "latex", "html")
MACHINE_FORMATS = ("csv", "json")


def add_format_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--format`."""
    add_choice(parser, "--format", FORMATS, "how to print tables; csv and json are unrounded")


def print_table(frame: "pd.DataFrame", format: str, caption: str | None = None) -> None:
    """Print a table. With csv and json, the caption goes to standard error."""
    from bayesrank.tables import render

    text = render(frame, format=format, caption=caption)
    if caption and format in MACHINE_FORMATS:
        print_remark(caption, format)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files are UTF-8 whatever the locale. A terminal keeps its encoding, and must not raise.
        encoding = sys.stdout.encoding if format == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.stdout.write(text)


def print_remark(text: str, format: str) -> None:
    """Print prose beside a table: on standard output with plain text, else on standard error."""
    from bayesrank._core.formatting import visible

    lines = "\n".join(map(visible, text.split("\n")))
    print(lines, file=sys.stdout if format == "table" else sys.stderr)
