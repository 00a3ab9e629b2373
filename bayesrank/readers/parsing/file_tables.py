"""The table in one file. Its contents, not its name, decide the format."""

import io
import json
import re
from collections import Counter
from typing import Any

import pyarrow as pa

from bayesrank._core.errors import InputError
from bayesrank.readers.options import Options, named_columns
from bayesrank.readers.parsing.containers import container_table
from bayesrank.readers.parsing.decoding import decode
from bayesrank.readers.parsing.delimited import delimited_grid, long_delimited_grid
from bayesrank.readers.parsing.frames import arrow_table
from bayesrank.readers.parsing.grid import tidy
from bayesrank.readers.parsing.limits import check_shape, check_size
from bayesrank.readers.parsing.long_text import long_text
from bayesrank.readers.parsing.markup import is_markup, markup_grid
from bayesrank.readers.parsing.table import Account, SourceTable
from bayesrank.readers.parsing.workbooks import workbook_table

_FENCE = re.compile(r"^```\w*$", re.M)
_JSON = re.compile(r'\s*+(?://.*+\s*+)*+(\{\s*["}]|\[\s*[\[\]{])')
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_REFUSED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, which could run any code",
    (b"%PDF",): "a PDF",
    (b"\x93NUMPY",): "a NumPy file",
    (
        b"\x89HDF",
        b"CDF\x01",
        b"CDF\x02",
    ): "a netCDF or HDF5 file (bayesrank.load opens a saved fit)",
}


def file_table(data: bytes, name: str, options: Options, account: Account) -> SourceTable:
    """Read a workbook, Parquet, JSON, LaTeX, Markdown or delimited text."""
    for magic, kind in _REFUSED.items():
        if data.startswith(magic):
            raise InputError(f"'{name}' is {kind}, and is not read. Save the results as CSV.")
    if data.startswith(_WORKBOOKS):
        return workbook_table(data, name, options, account)
    if options.sheet is not None:
        raise InputError(f"'{name}' is not a workbook, so it has no sheets. Leave out `sheet=`.")
    if data.startswith(b"PAR1") and b"\x00" in data:
        return _parquet_table(data, name, account)
    grid = None
    if (parts := long_text(data, name)) and not (_JSON.match(parts.head) or is_markup(parts.head)):
        grid = long_delimited_grid(parts, name)
    if grid is None:
        text = _FENCE.sub("", decode(data, name))
        if _JSON.match(text):
            return _json_table(re.sub(r"(?m)^[ \t]*//.*", "", text), name, account)
        grid = markup_grid(text, name, account) if is_markup(text) else delimited_grid(text, name)
    return tidy(grid, account, named_columns(options))


def _parquet_table(data: bytes, name: str, account: Account) -> SourceTable:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns, name)
        check_size(
            sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), name
        )
        frame = file.read()
        frame.validate(full=True)
        return arrow_table(frame, name, account)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise InputError(f"'{name}' is a damaged Parquet file. Write it again.") from None


def _json_table(text: str, name: str, account: Account) -> SourceTable:
    """One JSON value, or one on each line."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"'{name}' has the key '{repeated}' twice in one object. Rename one.")
        return mapping

    decoder, space = json.JSONDecoder(object_pairs_hook=without_repeats), re.compile(r"\s*")
    values, position, text = [], 0, text.rstrip()
    try:
        while position < len(text):
            gap = space.match(text, position)
            value, position = decoder.raw_decode(text, gap.end() if gap else position)
            values.append(value)
        return container_table(values[0] if len(values) == 1 else values, name, account)
    except json.JSONDecodeError as error:
        raise InputError(
            f"'{name}', line {error.lineno}, character {error.colno} is not valid JSON "
            f"({error.msg}). Correct it."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"'{name}' is JSON, but no table. Give a list of flat records.") from None
