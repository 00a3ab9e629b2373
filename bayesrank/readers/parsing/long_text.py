"""The regular middle of a long delimited file, which Arrow reads straight from its bytes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bayesrank.readers.parsing.decoding import decode
from bayesrank.readers.parsing.grid import CellGrid
from bayesrank.readers.parsing.limits import check_padding

# Titles and notes stand within this many bytes of a file's ends.
_EDGE_BYTES = 2**15
_BLOCK_BYTES = 2**19


@dataclass(frozen=True, eq=False)
class LongText:
    """UTF-8 in three parts, cut at line ends. The middle, `data[start:stop]`, is not copied."""

    head: str
    tail: str
    data: bytes
    start: int
    stop: int

    def _holds(self, text: str) -> bool:
        return self.data.find(text.encode(), self.start, self.stop) >= 0

    def middle(self, separator: str, n_columns: int, name: str) -> CellGrid | None:
        """The middle's cells; None unless every line is one row of `n_columns` cells."""
        quoted = self._holds('"')
        if not separator.isascii() or self._holds("\x00") or self._holds("\x1b"):
            return None
        if quoted and self._holds(f'{separator} "'):
            return None
        buffer = pa.py_buffer(self.data)[self.start : self.stop]
        n_lines = self.data.count(b"\n", self.start, self.stop)
        check_padding(n_lines, n_columns, len(buffer), name)
        names = [str(position) for position in range(n_columns)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(buffer),
                pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, quote_char=quoted and '"', ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    check_utf8=False,
                ),
            )
        except (pa.ArrowInvalid, ValueError):
            return None
        if len(table) != n_lines:
            return None
        first = self.head.count("\n") + 1
        lines = np.arange(first, first + n_lines, dtype=np.int32)
        widths = np.broadcast_to(np.int16(n_columns), n_lines)
        return CellGrid(name=name, cells=table.columns, lines=lines, widths=widths)


def long_text(data: bytes, name: str) -> LongText | None:
    """The parts of a file, if it is long enough for cutting it to pay."""
    if len(data) < 4 * _EDGE_BYTES:
        return None
    head = data[:_EDGE_BYTES]
    if b"\x00" in head or head.count(b"\r") > head.count(b"\n") + 1 or not _is_utf8(data):
        data = decode(data, name).encode()
    start = data.find(b"\n", _EDGE_BYTES) + 1
    stop = data.rfind(b"\n", 0, len(data) - _EDGE_BYTES) + 1
    if not 0 < start < stop or data.count(b'"', 0, start) % 2:
        return None
    return LongText(decode(data[:start], name), decode(data[stop:], name), data, start, stop)


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False
