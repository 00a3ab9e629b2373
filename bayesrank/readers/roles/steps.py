"""A role for every column: first the labels, then the scores, and last what is left."""

from itertools import takewhile

import numpy as np

from bayesrank._core.errors import InputError
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import SourceTable
from bayesrank.readers.roles.assignment import ColumnRoles, plan_from_options
from bayesrank.readers.roles.label_columns import find_labels
from bayesrank.readers.roles.long_scores import choose_score
from bayesrank.readers.roles.repeats import refuse_mixed_subsets, tell_rows_apart
from bayesrank.readers.roles.status_and_direction import ask_about_flags, find_outcomes
from bayesrank.readers.roles.wide_scores import choose_score_columns


def assign_roles(table: SourceTable, options: Options) -> ColumnRoles:
    """Give every column a role, or ask."""
    plan = plan_from_options(table, options)
    _settle_chosen_subsets(plan)
    _drop_row_numbers(plan)
    find_labels(plan)
    find_outcomes(plan)
    refuse_mixed_subsets(plan)
    if plan.across is None:
        tell_rows_apart(plan)
        choose_score(plan)
        ask_about_flags(plan)
    else:
        choose_score_columns(plan)
        tell_rows_apart(plan)
    _explain_rest(plan)
    return plan


def _settle_chosen_subsets(plan: ColumnRoles) -> None:
    """A column that `where` chooses by holds no scores."""
    for column in map(plan.table.find, plan.options.where):
        if column in plan.roles or column.role in {"algorithm", "instance", "run", "direction"}:
            continue
        if len(column.labels) == 1:
            plan.give("descriptor" if vocabulary.is_size(column.name) else "subset", [column])
        elif column.is_numeric and column.role != "effort" and not vocabulary.is_item(column.name):
            plan.give("descriptor", [column])


def _drop_row_numbers(plan: ColumnRoles) -> None:
    """pandas and R write the rows' numbers, which matter only if nothing else names the rows."""
    table = plan.table
    indexes = list(takewhile(lambda c: c not in plan.roles and _numbers_rows(c), table.columns))
    others = table.columns[len(indexes) :]
    named = plan["instance"] or any(column.role == "instance" for column in others)
    if named or not all(column.is_numeric for column in others):
        ids = [c for c in indexes if not named or vocabulary.is_item(c.heading)]
        plan.give("row number", [c for c in indexes if c not in ids or len(c.labels) == len(table)])
    else:
        plan.give("row number", indexes[:-1])


def _numbers_rows(column: Column) -> bool:
    numbers = column.plain_numbers if vocabulary.is_index(column.heading) else None
    return numbers is not None and bool((np.floor(numbers) == numbers).all())


def _explain_rest(plan: ColumnRoles) -> None:
    """What is constant on each instance describes it. Anything else is left out."""
    table, options = plan.table, plan.options
    plan.give("ignored", [column for column in plan.free if column is table.files])
    if plan.across == "instance":
        if options.descriptors:
            raise InputError(
                "`descriptors=` describe instances, but the rows are algorithms. Use `ignore=`."
            )
        plan.give("ignored", plan["descriptor"])
    elif rest := [*plan["descriptor"], *plan.free]:
        key, each_row = plan.key("instance"), plan.each_row_is_an_instance
        constant = [column for column in rest if each_row or key.determines(column)]
        varying = [column for column in plan["descriptor"] if column not in constant]
        for column in set(varying) & set(table.find_all(options.descriptors)):
            raise InputError(
                f"The descriptor '{column.name}' has several values on one instance. "
                "Add it to `instance=`, or leave it out with `ignore=`."
            )
        plan.leave_out(varying, "it varies within an instance")
        constant = [column for column in plan.free if column in constant and not column.is_empty]
        if plan.across == "algorithm" and not options.score_columns:
            plan.guess("descriptor", constant, "to describe the instances", "descriptors")
        plan.give("descriptor", constant)
    # Choosing the scores is asking to leave out the other measures.
    if options.score or options.score_columns:
        plan.give("ignored", [c for c in plan.free if c.is_numeric or plan.across == "instance"])
    plan.leave_out(plan.free, "not needed")
