"""The score of a long table."""

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import Choice, Question, question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.status_and_direction import may_score_by_flag


def choose_score(plan: ColumnRoles) -> None:
    """The one column that can be the score. With several, the user must choose."""
    if plan["score"]:
        return
    named = [column for column in plan.free if vocabulary.is_statistic(column.name)]
    numeric = [c for c in plan.free if c.is_numeric or (c in named and c.kinds["number"])]
    lone = may_score_by_flag(plan)
    flags = [c for c in plan.free if c.is_boolean and (lone or vocabulary.is_measure(c.name))]
    candidates = numeric + flags or named
    for is_unlikely in (lambda column, _: column.is_empty, _is_no_measure, _follows_labels):
        if len(candidates) > 1:
            candidates = [c for c in candidates if not is_unlikely(c, plan)] or candidates
    if not candidates:
        raise without_numbers(plan)
    outright = [column for column in candidates if vocabulary.is_the_score(column.name)]
    if len(outright) == 1 or len(candidates) == 1:
        return plan.give("score", outright or candidates)
    raise _which_score(plan, candidates)


def without_numbers(plan: ColumnRoles) -> InputError:
    """The error for a table in which no column can hold scores."""
    table, last = plan.table, (plan.free or plan.table.columns)[-1]
    return InputError(
        f"'{table.name}' has no column of scores among {listing(names_of(table.columns), 12)}: "
        f"{table.place(0, last)} holds '{last.labels.names[0]}'. Check the header, and write one "
        "number in each cell."
    )


def _which_score(plan: ColumnRoles, candidates: list[Column]) -> Question:
    def implausibility(column: Column) -> tuple[bool, ...]:
        sample = column.sample() if column.is_numeric else np.zeros(1)
        patchy = np.isnan(sample).mean() > 0.25 or np.isinf(sample).any()
        named = vocabulary.implausibility(column.name, plan.options.higher_is_better)
        codes = column.is_whole and len(np.unique(sample)) < 4 and not plan.options.higher_is_better
        all_tie = not instance.is_unique and instance.determines(column)
        return bool(patchy or all_tie), *named[:2], codes, *named[2:], column.is_whole

    instance = plan.key("instance")
    ordered = sorted(candidates, key=implausibility)
    choices = [Choice({"score": column.name}) for column in ordered]
    # 'AMI WER' and 'LS WER' are one measure on two data sets.
    alike = vocabulary.under_one_measure(names_of(candidates))
    alike = [name for name in alike if not vocabulary.summary_level(name)]
    if not (plan.options.instance or any(column.role for column in plan["instance"])):
        turned = {"instance_columns": alike} if alike else {"algorithms_as_rows": True}
        unknown = len(candidates) > 2 and not any(
            map(vocabulary.hints_at_measure, names_of(candidates))
        )
        sizes = all(vocabulary.is_size(column.name) for column in plan["instance"])
        few = len(plan.key("instance")) < len(plan.key("algorithm"))
        likely = alike or (unknown and (sizes or few))
        choices[0] = Choice(choices[0].keywords, "to read one column alone" if likely else "")
        choices.insert(0 if likely else len(choices), Choice(turned, "if they are instances"))
    names = listing(names_of(candidates), 20)
    text = f"Several columns of '{plan.table.name}' could be the score: {names}."
    return question("score", text, *choices)


def _is_no_measure(column: Column, _: ColumnRoles) -> bool:
    name = column.heading
    if column.role in {"optimum", "run"} or vocabulary.words_of(name)[-1:] in {("id",), ("code",)}:
        return True
    return vocabulary.is_index(name) or vocabulary.is_item(name) or vocabulary.is_spread(name)


def _follows_labels(column: Column, plan: ColumnRoles) -> bool:
    """What the instance fixes describes it, and what the algorithm fixes is a setting."""
    if vocabulary.is_measure(column.name) or vocabulary.is_statistic(column.name):
        return False
    keys = [plan.key("instance"), plan.key("algorithm")]
    return any(not key.is_unique and key.determines(column) for key in keys)
