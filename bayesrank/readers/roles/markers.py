"""The scores, with the failures and gaps that the status and the user's markers stand for."""

import numpy as np
import pyarrow.compute as pc

from bayesrank._core.errors import listing
from bayesrank.readers.options import Names
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.numbers import Numbers, read_numbers
from bayesrank.readers.parsing.table import Account
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.status_and_direction import read_status

_BLANKS = {"", "nan", "null", "none"}


def read_scores(plan: ColumnRoles) -> Numbers:
    """Read the numbers. Warn of infinitely good ones, and of options that change nothing."""
    options, account = plan.options, plan.table.account
    failed, skipped = read_status(plan)
    numbers = read_numbers(plan.table, plan["score"], options, excused=failed | skipped)
    if any(marker.casefold() in _BLANKS for marker in options.failed):
        failed = failed | ([column.labels.rows_of([""]) for column in plan["score"]] & ~skipped)
    if failed.any() or skipped.any():
        numbers = Numbers(np.where(skipped, np.nan, numbers.values), numbers.failed | failed)
    if isinstance(options.higher_is_better, bool):
        best = np.inf if options.higher_is_better else -np.inf
        if count := np.count_nonzero(~numbers.failed[numbers.values == best]):
            account.guess(
                f"{count:,} score(s) are {best}, which is infinitely good in this direction; "
                f'if they are failures, pass `failed="{best}"`.',
                doubt="score",
            )
    columns = [*plan["score"], *plan["status"]]
    for option in ("failed", "not_run"):
        warn_of_absent(option, getattr(options, option), columns, account)
    return numbers


def warn_of_absent(option: str, markers: Names, columns: list[Column], account: Account) -> None:
    """Say which of an option's markers no cell holds."""
    if absent := [marker for marker in markers if not any(_holds(c, marker) for c in columns)]:
        account.no_effect(option, f"for {listing(absent)}, which no score or status is")


def _holds(column: Column, marker: str) -> bool:
    number, blank = parse_cell(marker).with_point, marker.casefold() in _BLANKS
    if (numbers := column.plain_numbers) is not None:
        return bool(np.isnan(numbers).any() if blank else (numbers == number).any())
    cells = {text.strip().casefold() for text in pc.unique(column.cells).to_pylist()}
    if marker.casefold() in cells or (blank and "" in cells):
        return True
    readings = (parse_cell(text) for text in cells if number is not None)
    return any(number in {cell.with_point, cell.with_comma} for cell in readings)
