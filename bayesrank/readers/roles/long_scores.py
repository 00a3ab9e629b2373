"""The score of a long table, and what becomes of the columns that are left."""

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key


def choose_score(plan: ColumnRoles) -> None:
    """The one column that can be the score. With several, the user must choose."""
    if plan["score"]:
        return
    numeric = [c for c in plan.free if c.is_numeric or vocabulary.is_statistic(c.name)]
    numeric = numeric or [column for column in plan.free if column.is_boolean]
    candidates = [column for column in numeric if not column.is_empty] or numeric
    for is_unlikely in (_is_no_measure, lambda column: _describes_labels(column, plan)):
        if len(candidates) > 1:
            candidates = [c for c in candidates if not is_unlikely(c)] or candidates
    outright = [column for column in candidates if vocabulary.is_the_score(column.name)]
    if len(outright) == 1:
        candidates = outright
    if not candidates:
        raise InputError(
            f"'{plan.table.name}' has no column of numbers for the score: it has "
            f"{listing(names_of(plan.table.columns), 12)}. Name the score with `score=`."
        )
    if len(candidates) > 1:
        raise InputError(
            f"Several columns of '{plan.table.name}' could be the score: "
            f"{listing(names_of(candidates), 20)}. Choose one, as in "
            f'`score="{candidates[0].name}"`. If each is an algorithm or an instance, name them '
            "with `score_columns=`."
        )
    plan.give("score", candidates)


def _is_no_measure(column: Column) -> bool:
    name = column.heading
    return vocabulary.is_spread(name) or vocabulary.is_index(name) or column.role == "optimum"


def _describes_labels(column: Column, plan: ColumnRoles) -> bool:
    if vocabulary.is_measure(column.name) or vocabulary.is_statistic(column.name):
        return False
    key = Key(plan["instance"], len(plan.table))
    return not key.is_unique and key.determines(column)


def _may_be_setting(column: Column) -> bool:
    sample = column.sample()
    return not vocabulary.is_measure(column.name) and 1 < len(np.unique(sample)) <= len(sample) / 4


def explain_rest(plan: ColumnRoles) -> None:
    """What is constant on each instance describes it. Anything else is left out."""
    if not plan.free and not plan["descriptor"]:
        return
    table = plan.table
    if plan.across == "instance":
        if plan.options.descriptors:
            raise InputError(
                "`descriptors=` describe instances, but the rows are algorithms. Use `ignore=`."
            )
        plan.give("ignored", plan["descriptor"])
        plan.give(
            "ignored", [c for c in plan.free if c is table.files or plan.options.score_columns]
        )
        plan.leave_out(plan.free, "not scores")
        return
    each_row = plan.each_row_is_an_instance
    key = Key(plan["instance"], len(table))
    for column in plan["descriptor"]:
        if not (each_row or key.determines(column)):
            if plan.options.descriptors and column in table.find_all(plan.options.descriptors):
                raise InputError(
                    f"The descriptor '{column.name}' has several values on one instance. "
                    "Add it to `instance=`, or leave it out with `ignore=`."
                )
            plan.leave_out([column], "it varies within an instance")
    plan.give("ignored", [column for column in plan.free if column is table.files])
    constant = [c for c in plan.free if not c.is_empty and (each_row or key.determines(c))]
    if plan.across == "algorithm" and plan.options.score_columns:
        plan.give("descriptor", constant)
    elif plan.across == "algorithm":
        plan.guess("descriptor", constant, "to describe the instances", "descriptors")
    else:
        plan.give("descriptor", constant)
    # Choosing one measure is asking to leave out the others.
    if plan.options.score or plan.options.score_columns:
        measures = [c for c in plan.free if c.is_numeric]
        plan.give("ignored", [c for c in measures if plan.across or not _may_be_setting(c)])
    plan.leave_out(plan.free, "not needed")
