"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, CellError

from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.questions import Choice, question
from bayesrank.readers.options import Options, named_columns
from bayesrank.readers.parsing.columns import label_text
from bayesrank.readers.parsing.grid import grid_of_rows, tidy
from bayesrank.readers.parsing.limits import MAX_PADDED_CELLS, check_limit
from bayesrank.readers.parsing.table import Account, SourceTable


def workbook_table(data: bytes, name: str, options: Options, account: Account) -> SourceTable:
    """The table on the chosen sheet, or on the only one that holds numbers."""
    try:
        _check_extent(data, name)
        sheet, rows = _chosen_sheet(data, name, options.sheet, account)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise InputError(
            f"'{name}' is a damaged or protected workbook ({error}). Save it again, or as CSV."
        ) from None
    texts = [[_cell_text(value) for value in row] for row in rows]
    _tell_formula_errors(rows, sheet, account)
    grid = grid_of_rows(name, texts, range(1, len(rows) + 1), f"sheet '{sheet}', row")
    return tidy(grid, account, named_columns(options))


def _cell_text(value: Any) -> str:
    return "" if isinstance(value, CellError) else label_text(value)


def _tell_formula_errors(rows: list[list[Any]], sheet: str, account: Account) -> None:
    """A failed formula would pass for a run that was never made. '#N/A' says just that."""
    errors = [
        (cell.value, number)
        for number, row in enumerate(rows, 1)
        for cell in row
        if isinstance(cell, CellError) and cell.value != "#N/A"
    ]
    if errors:
        (first, number), more = errors[0], len(errors) - 1
        others = f", and {more:,} more" * bool(more)
        account.guess(
            f"Formulas that failed are read as blank: '{first}' in sheet '{sheet}', row "
            f"{number}{others}. Mend them, or type 'failed' where a run failed."
        )


def _chosen_sheet(
    data: bytes, name: str, wanted: str | int | None, account: Account
) -> tuple[str, list[list[Any]]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows_of(sheet: str) -> list[list[Any]]:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
        return cells.to_python(skip_empty_area=False, preserve_errors=True)

    sheets = [each.name for each in book.sheets_metadata if "WorkSheet" in str(each.typ)]
    if wanted is not None:
        sheet = _sheet_named(wanted, sheets)
        return sheet, rows_of(sheet)
    filled = {}
    for sheet in sheets:
        rows = rows_of(sheet)
        if len(sheets) == 1 or _holds_table(rows):
            filled[sheet] = rows
        elif any(any(row) for row in rows):
            account.left_out.append(f"the sheet '{sheet}' (no table of numbers)")
    if len(filled) != 1:
        choices = list(filled) or sheets
        text = f"'{name}' has the sheets {listing(choices, 20)}."
        # The results are on the sheet with the most measured numbers, and not on an overview.
        sizes = {
            sheet: sum(isinstance(cell, float) and cell % 1 > 0 for row in rows for cell in row)
            for sheet, rows in filled.items()
        }
        choices.sort(key=lambda sheet: -sizes.get(sheet, 0))
        raise question("sheet", text, *(Choice({"sheet": sheet}) for sheet in choices))
    return filled.popitem()


def _holds_table(rows: list[list[Any]]) -> bool:
    def is_result(row: list[Any]) -> bool:
        texts = [text for text in map(_cell_text, row) if text]
        return len(texts) > 1 and any(re.match(r"[-−]?\.?\d", text) for text in texts)

    return sum(map(is_result, rows[:200])) > 1


def _sheet_named(wanted: str | int, sheets: list[str]) -> str:
    """A sheet by its name, or by its position from 1."""
    text = str(wanted).strip().casefold()
    alike = [sheet for sheet in sheets if sheet.strip().casefold() == text]
    if isinstance(wanted, str) and alike:
        return wanted if wanted in sheets else alike[0]
    if text.isdecimal():
        if 1 <= int(text) <= len(sheets):
            return sheets[int(text) - 1]
        raise InputError(
            f"`sheet=` is {wanted}. Count from 1, or choose from {listing(sheets, 20)}."
        )
    raise unknown_name("sheet", wanted, sheets)


def _check_extent(data: bytes, name: str) -> None:
    """A sheet is laid out in full, so one stray cell far away would take all memory."""
    if not data.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".xml"):
            extent = _excel_extent(archive.read(part))
        elif part == "content.xml":
            extent = _open_document_extent(archive.read(part))
        else:
            continue
        remedy = "Delete stray cells far from the table, or save it as CSV."
        check_limit(extent, MAX_PADDED_CELLS, "cells on a sheet", name, remedy)


def _excel_extent(xml: bytes) -> int:
    n_rows, letters = 0, b""
    for cell in re.finditer(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>', xml):
        n_rows = max(n_rows, int(cell[2]))
        letters = max(letters, cell[1], key=lambda text: (len(text), text))
    return n_rows * sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters)))


def _open_document_extent(xml: bytes) -> int:
    n_rows = n_columns = row = column = largest = 0
    for tag in re.finditer(rb"<table:(table|table-row|(?:covered-)?table-cell)([ >/][^<>]*)", xml):
        repeated = re.search(rb'-repeated="(\d+)"', tag[2])
        count = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            n_rows = n_columns = row = 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in tag[2]:
                n_rows, n_columns = row, max(n_columns, column)
                largest = max(largest, n_rows * n_columns)
    return largest
