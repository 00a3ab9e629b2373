"""Tables for other programs: CSV and JSON, with numbers unrounded."""

import csv
import io
import json
import math
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.formatting import set_apart
from bayesrank.tables.text_table import header_of, index_levels

_FORMULA_STARTS = ("=", "+", "-", "@")


def to_csv(frame: pd.DataFrame) -> str:
    """One header row. Text that a spreadsheet would calculate gets a leading apostrophe."""
    lines = []
    for row in [header_of(frame), *_rows(frame)]:
        # The writer quotes a carriage return only if its own line ending holds one.
        line = io.StringIO()
        csv.writer(line, lineterminator="\r\n").writerow(map(_csv_cell, row))
        lines.append(line.getvalue().removesuffix("\r\n"))
    return "\n".join(lines) + "\n"


def to_json(frame: pd.DataFrame) -> str:
    """A list with an object per row. A gap is null, and infinity is the text "Infinity"."""
    keys: list[str] = []
    # From the right, so that an algorithm named "algorithm" keeps its name and the index yields.
    for name in reversed(header_of(frame)):
        key = name or "index"
        while key in keys:
            key += "_"
        keys.insert(0, key)
    records = [dict(zip(keys, map(_json_cell, row), strict=True)) for row in _rows(frame)]
    return json.dumps(records, indent=2, ensure_ascii=False, allow_nan=False, default=str) + "\n"


def _rows(frame: pd.DataFrame) -> list[list[Any]]:
    columns = [*index_levels(frame), *(column for _, column in frame.items())]
    return [list(map(_native, row)) for row in zip(*(c.tolist() for c in columns), strict=True)]


def _native(cell: Any) -> Any:
    if isinstance(cell, tuple | list):
        return [_native(part) for part in cell]
    if pd.isna(cell):
        return None
    return cell.item() if isinstance(cell, np.generic) else cell


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, list):
        cell = ", ".join(map(set_apart, cell))
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def _json_cell(cell: Any) -> Any:
    if isinstance(cell, list):
        return [_json_cell(part) for part in cell]
    if isinstance(cell, float) and math.isinf(cell):
        return "Infinity" if cell > 0 else "-Infinity"
    return cell
