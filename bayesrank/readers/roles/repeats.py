"""Why rows repeat: further instances, checkpoints, runs, or subsets that must not be mixed."""

import re

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key, has_repeats

_TIME_STAMP = re.compile(r"\d{4}-\d\d|\d:\d\d|\d/\d+/\d")


def refuse_mixed_subsets(plan: ColumnRoles) -> None:
    """Several measures, or training and test scores, in one column are never ranked together."""
    guessed_runs = [] if plan.options.run else plan["run"]
    for column in [*plan.free, *guessed_runs]:
        if column.is_numeric:
            continue
        names = column.labels.names
        if column.role != "subset" and not vocabulary.are_subsets(names):
            continue
        if len(names) == 1:
            plan.give("subset", [column])
        elif not plan["instance"] or not Key(plan["instance"], len(plan.table)).determines(column):
            raise mixed_subsets(plan, column)
        elif not plan["direction"]:
            plan.give("descriptor", [column])
            plan.table.account.guesses.append(
                f"The instances differ in '{column.name}' ({listing(names, 4)}), and one direction "
                "was used for all; `direction=` names a column that gives each its own."
            )


def mixed_subsets(plan: ColumnRoles, column: Column) -> InputError:
    """The error for a column whose values must not be ranked together."""
    names = column.labels.names
    return InputError(
        f"'{plan.table.name}' mixes several values of '{column.name}': {listing(names, 12)}. "
        f'Pick one, as in `where={{"{column.name}": "{names[0]}"}}`, or give the column a role '
        "with `instance=`, `algorithm=`, `run=` or `effort=`."
    )


def tell_rows_apart(plan: ColumnRoles) -> None:
    """Find the columns that explain why an algorithm has several rows on an instance."""
    if plan.across != "instance" and not plan.options.instance:
        _split_instances_by_size(plan)
    if plan.each_row_is_an_instance:
        return
    if not plan["effort"] and plan.across is None:
        _iterations_as_effort(plan)
    keys = [*plan["algorithm"], *plan["instance"], *plan["run"], *plan["effort"]]
    if len(plan.free) + len(plan["score"][:1]) < 2:
        return
    if not has_repeats(keys, len(plan.table)):
        return
    cell = Key(keys, len(plan.table))
    efforts = [] if plan["effort"] else [c for c in plan.free if _is_effort(c, cell, plan)]
    if efforts:
        plan.give("effort", efforts)
        cell = cell.split_by(*efforts)
    for column in [] if plan.options.instance or plan.across == "instance" else plan.texts:
        if not cell.is_unique and _names_finer_instances(column, plan):
            plan.guess("instance", [column], "as part of the instance", "instance")
            cell = cell.split_by(column)
    for column in plan.free:
        if not cell.is_unique and _is_setting(column, cell):
            if column is not plan.table.files:
                raise mixed_subsets(plan, column)
            role = "run" if plan["instance"] or plan.across == "instance" else "instance"
            plan.guess(role, [column], f"for the {role}", role)


def _names_finer_instances(column: Column, plan: ColumnRoles) -> bool:
    """Whether the instance so far is a family, and this column names its members."""
    if column is plan.table.files or _TIME_STAMP.search(column.labels.names[0]):
        return False
    instance = Key(plan["instance"], len(plan.table))
    finer = instance.split_by(column)
    nested = len(instance) < len(finer) == len(column.labels)
    return nested and "" not in column.labels.names and _all_algorithms_meet(finer, plan)


def _all_algorithms_meet(instance: Key, plan: ColumnRoles) -> bool:
    n_algorithms = len(Key(plan["algorithm"], len(plan.table)))
    return len(instance.split_by(*plan["algorithm"])) > 0.75 * n_algorithms * len(instance)


def _split_instances_by_size(plan: ColumnRoles) -> None:
    """F1 in 10 dimensions and F1 in 30 are two instances."""
    n_rows = len(plan.table)
    if plan.each_row_is_an_instance:
        return
    sizes = [c for c in plan.free if vocabulary.is_size(c.heading) or c.name.lower() in {"n", "d"}]
    if not plan["score"] and all(c in sizes or not c.is_numeric for c in plan.free):
        sizes = sizes[:-1]
    for column in [*plan["descriptor"], *sizes]:
        if column.name in plan.options.descriptors:
            continue
        instance = Key(plan["instance"], n_rows)
        if instance.determines(column):
            continue
        finer = instance.split_by(column)
        if plan.across == "algorithm":
            # A size that changes with every run was measured, not set.
            shared = len(column.labels) <= len(finer) / 2 or len(finer) <= n_rows / 2
            shared = shared or (len(instance) == 1 and not plan["instance"])
        else:
            shared = _all_algorithms_meet(finer, plan)
        if shared:
            plan.guess("instance", [column], "as part of the instance", "instance")


def _iterations_as_effort(plan: ColumnRoles) -> None:
    """Beside a run or a seed, iterations are steps of a search. Beside folds they are repeats."""
    iterations = [c for c in plan["run"] if vocabulary.words_of(c.name)[0].startswith("iter")]
    others = [c for c in plan["run"] if c not in iterations and "fold" not in c.name.lower()]
    if plan.options.run or not iterations or not iterations[0].is_numeric:
        return
    keys = [*plan["algorithm"], *plan["instance"], *others]
    if others and has_repeats(keys, len(plan.table)):
        plan.guess("effort", iterations, "for the effort along each run", "run")
    elif iterations == plan["run"] and _scores_only_improve(plan, Key(keys, len(plan.table))):
        plan.guess("effort", iterations, "for effort, since the scores move one way", "run")


def _scores_only_improve(plan: ColumnRoles, cell: Key) -> bool:
    scores = plan["score"] or [column for column in plan.free if column.is_numeric]
    steps = plan["run"][0].plain_numbers
    if len(scores) != 1 or scores[0].plain_numbers is None or steps is None:
        return False
    order = np.lexsort((steps, cell.codes))
    with np.errstate(invalid="ignore"):
        changes = np.diff(scores[0].plain_numbers[order])[np.diff(cell.codes[order]) == 0]
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    return min(rises, falls) == 0 and max(rises, falls) >= max(20, 3 * len(cell))


def _is_effort(column: Column, cell: Key, plan: ColumnRoles) -> bool:
    """Effort has several values in a run. Without run ids, it must recur as checkpoints do."""
    if column.role not in {"effort", "time"} or not column.is_numeric:
        return False
    others = [c for c in plan.free if c.is_numeric and c.role not in {"effort", "time"}]
    if not (plan["score"] or others) or 2 * len(cell) > len(plan.table):
        return False
    points = cell.split_by(column)
    if len(points) < 1.5 * len(cell):
        return False
    if plan["run"]:
        # Time is a mere measure where a setting explains the repeats.
        unknown = [c for c in plan.free if c.role not in {"effort", "time"}]
        return column.role == "effort" or not any(_is_setting(c, cell) for c in unknown)
    return len(points) >= 0.9 * len(cell) * len(column.labels)


def _is_setting(column: Column, cell: Key) -> bool:
    """Whether the column takes the same few values in cell after cell."""
    if column.is_numeric and (vocabulary.is_measure(column.name) or len(cell) < 2):
        return False
    most_rows = int(np.bincount(cell.codes).max())
    if column.is_numeric and len(np.unique(column.sample())) > most_rows:
        return False
    n_values, finer = len(column.labels), cell.split_by(column)
    if not 1 < n_values <= most_rows or "" in column.labels.names:
        return False
    if not column.is_numeric:
        return len(finer) >= 1.5 * len(cell) or (finer.is_unique and len(finer) > len(cell))
    counts = np.bincount(finer.codes)
    balanced = np.mean(counts == np.median(counts)) > 0.9
    return bool(balanced and len(finer) >= 0.9 * n_values * len(cell))
