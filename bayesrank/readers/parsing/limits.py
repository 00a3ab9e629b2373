"""How large a source may be. Each limit lies well above real use."""

from typing import IO

from bayesrank._core.errors import InputError

MAX_BYTES = 2**30
MAX_FILES = 200_000
MAX_COLUMNS = 20_000
MAX_ALGORITHMS = 20_000
MAX_CELLS = 200_000_000
MAX_PADDED_CELLS = 20_000_000

_CHUNK_BYTES = 2**20


def check_size(n_bytes: int, name: str) -> None:
    """Refuse a source that is too large, as stored or once decompressed."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"'{name}' holds more than {MAX_BYTES / 2**20:,.0f} MiB uncompressed, which is the "
            "limit. Keep only the rows and columns that you need, or pass a DataFrame."
        )


def check_limit(count: int, limit: int, things: str, name: str, remedy: str) -> None:
    """Refuse a source with too many files, columns, cells or algorithms."""
    if count > limit:
        raise InputError(f"'{name}' has {count:,} {things}, past the limit of {limit:,}. {remedy}")


def check_shape(n_rows: int, n_columns: int, name: str) -> None:
    """Refuse a table before its cells are laid out."""
    remedy = "Write a long table: a row per algorithm, instance and run."
    check_limit(n_columns, MAX_COLUMNS, "columns", name, remedy)
    check_limit(n_rows * n_columns, MAX_CELLS, "cells", name, "Keep only what you need.")


def check_padding(n_rows: int, n_columns: int, n_written: int, name: str) -> None:
    """Refuse to pad a few written cells out to a huge table."""
    check_shape(n_rows, n_columns, name)
    remedy = "Most are blank, so write a long table: a row per algorithm, instance and run."
    check_limit(n_rows * n_columns, max(MAX_PADDED_CELLS, 4 * n_written), "cells", name, remedy)


def read_limited(stream: IO[bytes], name: str) -> bytes:
    """All of a stream whose length is not known, or not to be trusted."""
    chunks, total = [], 0
    while chunk := stream.read(_CHUNK_BYTES):
        total += len(chunk)
        check_size(total, name)
        chunks.append(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
    return b"".join(chunks)
