"""Weka's ARFF tables, as far as ASlib uses them."""

import re

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank.readers.parsing.limits import check_shape

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,]*+)),")


def parse_arff(text: str, path: str) -> pd.DataFrame:
    """The table, indexed by line number, with text cells and NaN for "?"."""
    lines = [
        (number, line)
        for number, raw in enumerate(text.split("\n"), 1)
        if (line := raw.strip()) and not line.startswith("%")
    ]
    header = [line for _, line in lines if line.startswith("@")]
    columns = [_unquoted(match[1]) for line in header if (match := _ATTRIBUTE.fullmatch(line))]
    if not columns or len(set(columns)) < len(columns):
        raise InputError(f"'{path}' needs one @ATTRIBUTE line per column, each with its own name.")
    # ASlib's own specification shows a file without @DATA.
    start = next((i + 1 for i, (_, x) in enumerate(lines) if x.lower() == "@data"), len(header))
    lines = lines[start:]
    check_shape(len(lines), len(columns), path)
    rows = [_cells(line) for _, line in lines]
    for (number, _), row in zip(lines, rows, strict=True):
        if len(row) != len(columns):
            raise InputError(
                f"Line {number} of '{path}' has {len(row)} values for {len(columns)} attributes. "
                "Complete the line, and quote values that hold a comma."
            )
    return pd.DataFrame(rows, columns=columns, index=[n for n, _ in lines], dtype=object)


def _cells(line: str) -> list[str | float]:
    if "'" in line or '"' in line:
        cells = [quoted or bare.strip() for quoted, bare in _CELL.findall(line + ",")]
        return [np.nan if cell == "?" else _unquoted(cell) for cell in cells]
    return [np.nan if cell == "?" else cell for cell in map(str.strip, line.split(","))]


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"""\\(['"\\%])""", r"\1", cell[1:-1])
    return cell
