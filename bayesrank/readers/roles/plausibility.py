"""Readings that are possible, but that the numbers or the names speak against."""

import re
from typing import Any

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.numbers import Numbers
from bayesrank.readers.roles.assignment import ColumnRoles


def doubt_scores(plan: ColumnRoles, numbers: Numbers, higher_is_better: Any) -> None:
    """Warn of infinitely good scores, and of a table that may be the other way round."""
    account, values = plan.table.account, numbers.values
    if isinstance(higher_is_better, bool):
        best = np.inf if higher_is_better else -np.inf
        if count := np.count_nonzero(~numbers.failed[values == best]):
            account.guesses.append(
                f"{count:,} score(s) are {best}, which is infinitely good in this direction; "
                f'if they are failures, pass `failed="{best}"`.'
            )
    options = plan.options
    told = options.instance or options.score_columns or options.algorithms_as_rows is False
    if (
        plan.across == "algorithm"
        and not told
        and plan["instance"]
        and _may_be_transposed(plan, values)
    ):
        n_columns, n_rows = values.shape
        account.guesses.append(
            f"Took the {n_columns:,} columns for algorithms and the {n_rows:,} rows for instances; "
            "if it is the other way round, pass `algorithms_as_rows=True`."
        )


def _may_be_transposed(plan: ColumnRoles, values: Floats) -> bool:
    """Instances mostly outnumber algorithms, and differ from each other more than those do."""
    (n_columns, n_rows), rows = values.shape, plan["instance"][0]
    if (
        "algorithm" in map(vocabulary.role_of, plan.table.levels)
        or vocabulary.are_algorithms([column.name for column in plan["score"]])
        or vocabulary.are_instances(rows.labels.names)
    ):
        return False
    if vocabulary.are_algorithms(rows.labels.names):
        return True
    if any(column.role for column in plan["instance"]):
        return False
    if n_columns > max(n_rows, 3):
        return True
    if n_columns < 3 or n_rows > 50 or rows.is_numeric:
        return False
    complete = values[:, np.isfinite(values).all(axis=0)]
    if complete.shape[1] < 2:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(complete.mean(axis=1).std() > 2 * complete.mean(axis=0).std())


def doubt_names(plan: ColumnRoles, algorithms: list[str]) -> None:
    """Warn where the names of columns or files hold a run or an instance too, as 'GA_1' may."""
    from_files = any(column.never_numeric for column in plan["algorithm"])
    told = plan.options.algorithm or plan.options.score_columns
    if told or not (from_files or plan.across == "algorithm"):
        return
    matches = [re.fullmatch(r"(.+)[ _.-]([^ _.-]+)", name) for name in algorithms]
    stems, ends = ({match[part] for match in matches if match} for part in (1, 2))
    if min(len(stems), len(ends)) < 2 or len(stems) * len(ends) != len(algorithms):
        return
    counted = any(ends == {str(first + n) for n in range(len(ends))} for first in (0, 1))
    if counted:
        remedy = f"if the numbers are runs, write them as in '{min(stems)}_run{min(ends)}'"
    elif from_files and not plan["instance"]:
        remedy = f"if they name instances too, use folders, as in '{min(stems)}/{min(ends)}.csv'"
    else:
        return
    plan.table.account.guesses.append(
        f"Took each of {listing(algorithms, 4)} for an algorithm; {remedy}."
    )
