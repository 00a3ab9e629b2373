"""Why rows repeat: further instances, checkpoints, episodes, variants, or subsets."""

import re

import numpy as np

from bayesrank._core.errors import listing
from bayesrank._core.questions import Choice, Question, question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key, has_repeats

_TIME_STAMP = re.compile(r"\d{4}-\d\d|\d:\d\d|\d/\d+/\d")
_MEANINGS = {
    "algorithm": "if they are variants to be ranked",
    "instance": "if they make different instances",
    "run": "if they are independent runs",
    "average": "if they are repeats within a run",
}


def refuse_mixed_subsets(plan: ColumnRoles) -> None:
    """Several measures, or training and test scores, in one column are never ranked together."""
    for column in [*plan.free, *([] if plan.options.run else plan["run"])]:
        if column.is_numeric:
            continue
        names = column.labels.names
        if column.role != "subset" and not vocabulary.are_subsets(names):
            continue
        against = {vocabulary.runs_against(name, plan.options.higher_is_better) for name in names}
        clash = len(against) > 1 and not plan["direction"]
        if len(names) == 1:
            plan.give("subset", [column])
        elif clash or not plan["instance"] or not plan.key("instance").determines(column):
            raise mixed_subsets(plan, column)
        elif not plan["direction"]:
            plan.give("descriptor", [column])
            plan.table.account.guess(
                f"The instances differ in '{column.name}' ({listing(names, 4)}), and one direction "
                "was used for all; `direction=` names a column that gives each its own.",
                doubt="direction",
            )


def mixed_subsets(
    plan: ColumnRoles, column: Column, roles: tuple[str, ...] = (), first: str = ""
) -> Question:
    """Ask which value of a column to read, or which of `roles` it has."""
    names, higher = column.labels.names, plan.options.higher_is_better
    where = {name: each if each[1:] else each[0] for name, each in plan.options.where.items()}
    values = sorted(filter(None, names[:100]), key=lambda v: vocabulary.implausibility(v, higher))
    choices = [Choice({"where": where | {column.name: value}}) for value in values]
    if roles:
        choices[0] = Choice(choices[0].keywords, "to read one value alone")
    for role in roles:
        choice = plan.adding(role, [column.name], _MEANINGS[role])
        choices.insert(0 if role == first else len(choices), choice)
    text = f"'{plan.table.name}' mixes several values of '{column.name}': {listing(names, 12)}."
    return question(first or "where", text, *choices)


def tell_rows_apart(plan: ColumnRoles) -> None:
    """Find the columns that explain why an algorithm has several rows on an instance."""
    if plan.each_row_is_an_instance:
        return
    may_split = plan.across != "instance" and not plan.options.instance
    if may_split:
        _split_instances_by_size(plan)
    if not plan["effort"] and plan.across is None:
        _iterations_as_effort(plan)
    if len(plan.free) + len(plan["score"][:1]) < 2:
        return
    # Runs that are numbered through the whole table would hide a column of variants.
    own_ids = plan.across is None and bool(plan["instance"]) and plan.key("run").is_unique
    roles = ["algorithm", "instance", "effort", "average", *["run"] * (not own_ids)]
    if not has_repeats([column for role in roles for column in plan[role]], len(plan.table)):
        return
    cell = plan.key(*roles)
    if not (plan["effort"] or own_ids):
        plan.give("effort", [column for column in plan.free if _is_effort(column, cell, plan)])
        cell = cell.split_by(*plan["effort"])
    # What names say is settled first, since it may leave no repeats to ask about.
    for column in plan.free:
        if cell.is_unique or cell.determines(column):
            continue
        if vocabulary.is_episode(column.name) and _counts(column) and not own_ids:
            role = "average" if plan["run"] else "run"
            meaning = "for repeats within a run, and averaged them" if plan["run"] else "for runs"
            plan.guess(role, [column], meaning, role)
        elif may_split and _names_finer_instances(column, plan):
            # A few numbers under each of many tasks may count the attempts at it.
            sure = not column.is_whole or len(column.labels) >= len(plan.key("instance"))
            plan.guess("instance", [column], "as part of the instance", "instance", sure=sure)
        cell = cell.split_by(column) if column in plan.roles else cell
    for column in plan.free:
        if not cell.is_unique and _is_setting(column, cell, plan, strictly=own_ids):
            _settle(column, cell, plan)
            cell = cell.split_by(column)


def ask_about_variants(plan: ColumnRoles, columns: list[Column]) -> None:
    """Where the rows are algorithms, no column that tells them apart is dropped unasked."""
    row = plan.key("algorithm", "run", "effort")
    for column in [] if row.is_unique else (*plan.texts, *columns):
        if not vocabulary.is_measure(column.name) and row.split_by(column).is_unique:
            raise mixed_subsets(plan, column, ("algorithm", "run"), "algorithm")


def _settle(column: Column, cell: Key, plan: ColumnRoles) -> None:
    if column is plan.table.files or (_counts(column) and vocabulary.is_size(column.name)):
        role = "run" if plan["instance"] or plan.across == "instance" else "instance"
        return plan.guess(role, [column], f"for the {role}", role)
    roles = tuple(role for role in ("algorithm", "instance", "run") if role != plan.across)
    first = ""
    if vocabulary.is_id(column.name) and "instance" in roles:
        first = "instance"
    elif _counts(column):
        first = "average" if plan["run"] else "run"
    elif "algorithm" in roles:
        # Where only some algorithms have several values, these are variants.
        partial = len(cell.split_by(column)) < len(cell) * min(0.9 * len(column.labels), 3)
        first = "algorithm" if partial or plan.across == "instance" else ""
    roles += ("average",) * bool(plan["run"])
    raise mixed_subsets(plan, column, roles[:1] if "" in column.labels.names else roles, first)


def _counts(column: Column) -> bool:
    """Whether the values are 1, 2, 3 and so on, or begin at 0."""
    values = np.unique([] if column.plain_numbers is None else column.plain_numbers)
    enough = len(values) > 2 - vocabulary.is_episode(column.name)
    return bool(enough and values[0] in {0, 1} and (np.diff(values) == 1).all())


def _names_finer_instances(column: Column, plan: ColumnRoles) -> bool:
    """Whether the instance so far is a family, and this column names or numbers its members."""
    is_item = vocabulary.is_item(column.name) and (column.is_whole or not column.is_numeric)
    if column is plan.table.files or not (is_item or column in plan.texts) or column.is_boolean:
        return False
    instance, names = plan.key("instance"), column.labels.names
    finer = instance.split_by(column)
    # Two or three kinds of prompt are variants.
    is_item = is_item and (column.is_whole or vocabulary.is_id(column.name) or len(names) > 4)
    nested = len(instance) < len(finer) and (is_item or len(finer) == len(names))
    named = "" not in names and not _TIME_STAMP.search(names[0])
    return nested and named and _all_algorithms_meet(finer, plan)


def _all_algorithms_meet(instance: Key, plan: ColumnRoles) -> bool:
    algorithm = plan.key("algorithm")
    return len(instance.split_by(algorithm)) > 0.75 * len(algorithm) * len(instance)


def _split_instances_by_size(plan: ColumnRoles) -> None:
    """F1 in 10 dimensions and F1 in 30 are two instances."""
    sizes = [c for c in plan.free if vocabulary.is_size(c.heading) or c.name.lower() in {"n", "d"}]
    if not plan["score"] and all(c in sizes or not c.is_numeric for c in plan.free):
        sizes = sizes[:-1]
    for column in [*plan["descriptor"], *sizes]:
        instance = plan.key("instance")
        # 'num_observation' numbers things, where 'num_layers' counts them.
        numbers = re.fullmatch(r"num.*[^s]", column.name) and _counts(column)
        if column.name in plan.options.descriptors or numbers or instance.determines(column):
            continue
        finer = instance.split_by(column)
        if plan.across == "algorithm":
            # A size that changes with every run was measured, not set.
            shared = len(column.labels) <= len(finer) / 2 or len(finer) <= len(plan.table) / 2
            shared = shared or not plan["instance"]
        else:
            shared = _all_algorithms_meet(finer, plan)
        if shared:
            sure = any(map(str.isdigit, column.labels.names[0]))
            plan.guess("instance", [column], "as part of the instance", "instance", sure=sure)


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
        return column.role == "effort" or not any(_is_setting(c, cell, plan) for c in unknown)
    return len(points) >= 0.9 * len(cell) * len(column.labels)


def _is_setting(column: Column, cell: Key, plan: ColumnRoles, *, strictly: bool = False) -> bool:
    """Whether the column takes the same few values on instance after instance."""
    most_rows = int(np.bincount(cell.codes).max())
    if column.is_numeric or column.is_boolean:
        is_last = not plan["score"] and not any(c.is_numeric for c in plan.free if c is not column)
        if vocabulary.is_measure(column.name) or is_last or len(cell) < 2:
            return False
        if len(np.unique(column.sample())) > max(most_rows, 20):
            return False
    n_values, finer = len(column.labels), cell.split_by(column)
    if len(finer) == len(cell):
        return False
    if not (column.is_numeric or column.is_boolean or strictly):
        few = n_values <= most_rows and "" not in column.labels.names
        splits = finer.is_unique or len(finer) >= 1.5 * len(cell)
        if splits and (few or plan.across == "instance"):
            return True
    counts, instance = np.bincount(finer.codes), plan.key("instance")
    if np.mean(counts == np.median(counts)) <= 0.9:
        return False
    # A variant may belong to some of the algorithms alone.
    variants = plan.key("algorithm").split_by(column)
    recur = len(variants.split_by(instance)) >= 0.75 * len(variants) * len(instance)
    return len(finer) >= 0.9 * n_values * len(cell) or (len(instance) > 1 and recur)
