"""A role for every column: the steps in order, and the search for the instance and the run."""

import numpy as np

from bayesrank._core.errors import InputError
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, is_fraction
from bayesrank.readers.parsing.table import SourceTable
from bayesrank.readers.roles.assignment import ColumnRoles, plan_from_options
from bayesrank.readers.roles.keys import Key
from bayesrank.readers.roles.long_or_wide import find_layout
from bayesrank.readers.roles.long_scores import choose_score, explain_rest
from bayesrank.readers.roles.repeats import refuse_mixed_subsets, tell_rows_apart
from bayesrank.readers.roles.status_and_direction import find_direction, find_status
from bayesrank.readers.roles.wide_scores import choose_score_columns

_PAIRS = [{"i", "j"}, {"winner", "loser"}]


def assign_roles(table: SourceTable, options: Options) -> ColumnRoles:
    """Give every column a role, or say which option would."""
    plan = plan_from_options(table, options)
    _settle_chosen_subsets(plan)
    find_direction(plan)
    _drop_row_numbers(plan)
    plan.across = find_layout(plan)
    _refuse_pairs(plan)
    _find_named(plan)
    if not plan["instance"] and plan.across != "instance":
        _guess_instance(plan)
    find_status(plan)
    refuse_mixed_subsets(plan)
    if plan.across is None:
        tell_rows_apart(plan)
        choose_score(plan)
    else:
        choose_score_columns(plan)
        tell_rows_apart(plan)
    explain_rest(plan)
    return plan


def _settle_chosen_subsets(plan: ColumnRoles) -> None:
    """A column that `where` chooses by holds no scores."""
    for column in map(plan.table.find, plan.options.where):
        if column in plan.roles or column.role in {"algorithm", "instance", "run", "direction"}:
            continue
        if len(column.labels) == 1:
            plan.give("descriptor" if vocabulary.is_size(column.name) else "subset", [column])
        elif column.is_numeric and column.role != "effort":
            plan.give("descriptor", [column])


def _drop_row_numbers(plan: ColumnRoles) -> None:
    """pandas and R write the rows' numbers, which matter only if nothing else names the rows."""
    indexes = []
    for column in plan.table.columns:
        numbers = column.plain_numbers if vocabulary.is_index(column.heading) else None
        if (
            column in plan.roles
            or numbers is None
            or not np.isfinite(numbers).all()
            or is_fraction(numbers).any()
        ):
            break
        indexes.append(column)
    others = plan.table.columns[len(indexes) :]
    if plan["instance"] or any(column.role == "instance" for column in others):
        plan.give("row number", indexes)
    elif any(not column.is_numeric for column in others):
        plan.give("row number", [c for c in indexes if len(c.labels) == len(plan.table)])
    else:
        plan.give("row number", indexes[:-1])


def _refuse_pairs(plan: ColumnRoles) -> None:
    names = {column.name.lower() for column in plan.table.columns[:2] if column in plan.free}
    if plan.across == "algorithm" and not plan["score"] and names in _PAIRS:
        raise InputError(
            f"'{plan.table.name}' looks like a table of paired comparisons, which is not read. "
            "Give those to Results.from_orderings, or name the algorithms with `score_columns=`."
        )


def _find_named(plan: ColumnRoles) -> None:
    for role in ("instance", "run"):
        if plan.across == role or plan[role]:
            continue
        named = [column for column in plan.named(role) if _holds_labels(column, plan)]
        if role == "run":
            named += [column for column in plan.texts if _names_numbered_runs(column)]
        if plan.across is None and len(named) > 1:
            # A job's own id would make every row a contest of one.
            named = [c for c in named if len(c.labels) < len(plan.table)] or named
        plan.give(role, named)


def _names_numbered_runs(column: Column) -> bool:
    """Whether files are named like 'seed1'. A path that ends so is not."""
    return column.never_numeric and all(map(vocabulary.is_numbered_run, column.labels.names))


def _holds_labels(column: Column, plan: ColumnRoles) -> bool:
    """Numbers under a name like 'DS' or 'REP' may be an algorithm's scores, and not ids."""
    if column.is_empty:
        return False
    if not column.is_numeric or column is plan.table.columns[0]:
        return True
    if is_fraction(column.sample()).any():
        return plan.across is None and len(column.labels) <= len(plan.table) / 2
    before = plan.table.columns[: plan.table.columns.index(column)]
    if plan.across is not None and (len(column.name) < 3 or set(before) & set(plan.values)):
        plan.table.account.guesses.append(
            f"Took '{column.name}' for the {column.role}; `score_columns=` settles it."
        )
    return True


def _guess_instance(plan: ColumnRoles) -> None:
    if plan.across == "algorithm":
        first = plan.free[:1]
        labels = [c for c in first if vocabulary.is_index(c.heading) or not c.is_numeric]
        if labels and plan.table.files not in labels:
            plan.give("instance", labels)
            return
        labels = plan.texts
    else:
        algorithm = Key(plan["algorithm"], len(plan.table))
        labels = [
            column
            for column in plan.free
            if (column in plan.texts or vocabulary.is_index(column.heading))
            and not algorithm.determines(column)
            and len(column.labels) < len(plan.table)
        ]
    if any(column.never_numeric for column in plan["run"]):
        labels = [column for column in labels if column is not plan.table.files]
    labels = [column for column in labels if not vocabulary.are_subsets(column.labels.names)]
    plan.guess("instance", labels[:1], "for the instance", "instance")
