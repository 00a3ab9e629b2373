"""The columns that name algorithms, instances and runs, and thus the layout of a table."""

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import Across, ColumnRoles
from bayesrank.readers.roles.keys import Key
from bayesrank.readers.roles.orientation import rows_are_algorithms
from bayesrank.readers.roles.strays import scale_range, unlikeness

_PAIRS = [{"i", "j"}, {"winner", "loser"}]


def find_labels(plan: ColumnRoles) -> None:
    """Give these three roles, and say what the score columns stand for."""
    options = plan.options
    found = {role: plan[role] or _named(plan, role) for role in ("instance", "run")}
    plan.give("run", found["run"])
    plan.give("instance", [] if options.algorithms_as_rows else found["instance"])
    wide = options.algorithms_as_rows is False or (options.score_columns and plan["instance"])
    if not plan["algorithm"] and not wide:
        _find_algorithm(plan)
    plan.across = _across(plan)
    if plan.across == "algorithm" and not plan["score"]:
        _refuse_pairs(plan)
    if plan.across is None:
        for role in {"instance", "run"} - {name for name in found if getattr(options, name)}:
            # A job's own id would make every row a contest of one.
            own = [column for column in plan[role] if len(column.labels) == len(plan.table)]
            plan.give("row number", own if len(own) < len(plan[role]) else [])
    if not plan["instance"] and plan.across != "instance":
        _guess_instance(plan)


def _named(plan: ColumnRoles, role: str) -> list[Column]:
    named = [column for column in plan.named(role) if _holds_labels(column, plan)]
    if role == "run":
        files = [column for column in plan.texts if column.never_numeric]
        named += [c for c in files if all(map(vocabulary.is_numbered_run, c.labels.names))]
    return named


def _holds_labels(column: Column, plan: ColumnRoles) -> bool:
    """Numbers under a name like 'RACE', 'DS' or 'Heuristic' may be scores, and not ids."""
    first, n_rows, place = plan.table.columns[0], len(plan.table), plan.table.columns.index
    if column.name in plan.options.keep:
        return False
    if column is first or not column.is_numeric or not column.kinds["number"]:
        return not column.is_empty
    values = plan.values
    measured = bool(plan.options.score) or {vocabulary.is_measure(c.name) for c in values} == {True}
    if vocabulary.is_id(column.name) or (measured and column.role == "algorithm"):
        return True
    if column.role == "instance" and values and place(column) > place(values[0]):
        # Each algorithm has its own count under 'FN', where they would meet on a function.
        algorithms = plan["algorithm"] or [c for c in plan.named("algorithm") if not c.is_numeric]
        algorithms = algorithms or plan.texts * vocabulary.is_count(column.name)
        units = [c for c in plan["instance"] or plan.named("instance") if not c.is_numeric]
        met = len(Key([*units, column, *algorithms], n_rows)) / len(Key([*units, column], n_rows))
        if met < 1.5 < len(Key(algorithms, n_rows)):
            return False
    rows_are_named = not first.is_numeric and len(first.labels) == n_rows
    if column.role == "algorithm" and any(vocabulary.is_measure(c.name) for c in values):
        # Numbers that every instance goes through are ids, whatever else stands beside the score.
        measured = len(Key([first, column], n_rows)) == len(first.labels) * len(column.labels)
    if not column.is_whole or column.role == "algorithm":
        return (measured or len(values) < 2) and len(column.labels) <= n_rows / 2
    if not rows_are_named or measured or not values or not all(c.is_whole for c in values):
        return True
    return unlikeness(column.sample(), np.array([c.sample() for c in values[:50]]), "instance") > 0


def _find_algorithm(plan: ColumnRoles) -> None:
    named = _named(plan, "algorithm")
    whole = Key(named, len(plan.table))
    enough = [column for column in named if len(column.labels) == len(whole)]
    models = [column for column in named if "model" in vocabulary.words_of(column.name)]
    if enough:
        plan.give("algorithm", named if enough[0].is_numeric else enough[:1])
    elif len(models) == 1 and not (plan["instance"] or _are_instances(plan)):
        # Solvers run on models, but a model with an optimiser makes an algorithm.
        plan.guess("instance", models, "for the instance", "algorithm", sure=False)
        plan.give("algorithm", [column for column in named if column not in models])
    elif named:
        plan.guess("algorithm", named, "together for the algorithm", "algorithm")
    elif plan.options.algorithms_as_rows:
        plan.give("algorithm", _row_names(plan) or plan.free[:1])
    elif not plan.options.score_columns:
        _guess_algorithm(plan)


def _guess_algorithm(plan: ColumnRoles) -> None:
    """A table of measures with a spare column of labels is long, whatever the names."""
    table, names = plan.table, names_of(plan.values)
    numbered = all(map(vocabulary.is_numbered_run, names))
    only_measures = bool(plan["score"]) or all(map(vocabulary.is_statistic, names))
    measured = only_measures or 2 * sum(map(vocabulary.is_measure, names)) >= len(names)
    rivals = [] if measured or numbered else _labels_beside_measures(plan)
    if not names or not (measured or numbered or rivals or len(names) == 1):
        return
    if table.files in plan.free:
        origin = next(column for column in plan.free if column.never_numeric)
        plan.give("algorithm", [origin])
        table.account.notes.append(f"Each {origin.name} holds one algorithm, and names it.")
        return
    instance, unit = plan.key("instance"), plan.key("instance", "run")
    spare = rivals or [column for column in plan.texts if not instance.determines(column)]
    settings = [column for column in plan.values if not vocabulary.is_measure(column.name)]
    if not spare and len(settings) == 1 < len(unit) and not settings[0].role and len(names) > 1:
        # In 'k, dataset, accuracy', the values of k are the algorithms.
        crossed = len(unit.split_by(*settings)) == len(settings[0].labels) * len(unit) > len(unit)
        spare = settings if crossed and names[0].lower() not in {"n", "m", "d"} else []
    lone_measure = measured and len(names) == 1
    evident = plan["instance"] or only_measures or lone_measure or spare == settings
    if len(spare) == 1 and evident and not rivals:
        known = vocabulary.likeness_to_instances(spare[0].labels.names) < -2
        plan.guess("algorithm", spare, "for the algorithm", "algorithm", sure=known)
    elif plan["score"] or (only_measures and len(names) > 1) or len(spare) > 1 or rivals:
        # Studies have more instances than algorithms.
        spare.sort(key=lambda c: (vocabulary.likeness_to_instances(c.labels.names), len(c.labels)))
        raise question(
            "algorithm",
            f"Cannot tell which column of '{table.name}' names the algorithm (`algorithm=`): it "
            f"has {listing(names_of(table.columns), 12)}.",
            *(Choice({"algorithm": column.name}) for column in spare),
            Choice({"score": None, "score_columns": names}, "if each of these is an algorithm"),
        )


def _labels_beside_measures(plan: ColumnRoles) -> list[Column]:
    """The labels that every instance goes through, if the numbers look like measures."""
    if not (plan["instance"] and plan.texts) or (unit := plan.key("instance", "run")).is_unique:
        return []
    lines = np.array([column.sample() for column in plan.values if not unit.determines(column)])
    n_measures = sum(map(vocabulary.is_measure, names_of(plan.values)))
    if len(lines) < 2 or not (n_measures > 1 or scale_range(lines) > 100):
        return []
    labels = [c for c in plan.texts if not vocabulary.are_subsets(c.labels.names)]
    crossed = [c for c in labels if len(unit.split_by(c)) > 0.75 * len(unit) * len(c.labels)]
    return [column for column in crossed if unit.split_by(column).is_unique]


def _row_names(plan: ColumnRoles) -> list[Column]:
    """The finest of the labels that stand before the numbers."""
    values = plan.values
    leading = plan.table.columns[: plan.table.columns.index(values[0]) if values else None]
    labels = [c for c in leading if c in plan.free and not (c.is_numeric or c.never_numeric)]
    return sorted(labels, key=lambda column: -len(column.labels))[:1]


def _are_instances(plan: ColumnRoles) -> bool:
    names = names_of(plan.values)
    return bool(plan.options.algorithms_as_rows) or vocabulary.likeness_to_instances(names) >= 4


def _across(plan: ColumnRoles) -> Across | None:
    """What the score columns stand for; None in a long table."""
    options, values = plan.options, plan.values
    told = options.algorithm or options.instance or options.score_columns or options.effort
    settled = bool(told) or options.algorithms_as_rows is not None
    if not plan["algorithm"]:
        labels = plan["instance"][:1] or _row_names(plan)
        if settled or not labels or not rows_are_algorithms(plan, labels[0]):
            return "algorithm"
        plan.give("algorithm", labels)
        return "instance"
    if options.score and not options.algorithms_as_rows:
        return None
    if sum(vocabulary.is_numbered_run(column.name) for column in values) > 1:
        return "run"
    if plan["instance"]:
        if len(options.score_columns and values) < 2:
            return None
        plan.table.account.notes.append("Columns name the instance, so `score_columns=` are runs.")
        return "run"
    if options.algorithms_as_rows or options.score_columns:
        return "instance"
    if len(values) < 2 or not (_are_instances(plan) or _has_a_row_per_algorithm(plan)):
        return None
    if settled or len(plan["algorithm"]) > 1 or rows_are_algorithms(plan, plan["algorithm"][0]):
        return "instance"
    plan.give("instance", plan["algorithm"])
    return "algorithm"


def _has_a_row_per_algorithm(plan: ColumnRoles) -> bool:
    """Whether the columns are no measures, and no further labels make the table long."""
    algorithm, values, labels = plan.key("algorithm"), plan.values, plan.texts
    for column in [] if algorithm.is_unique else (c for c in plan.free if c.is_whole):
        # Whole numbers that every algorithm goes through are labels, whatever their name.
        crossed = len(column.labels) * len(algorithm) == len(algorithm.split_by(column))
        labels += [column] * (crossed or vocabulary.is_item(column.heading))
    # What stays the same over an algorithm's runs is one of its settings.
    values = [c for c in values if algorithm.is_unique or not algorithm.determines(c)] or values
    measures = sum(bool(c.role) or vocabulary.hints_at_measure(c.heading) for c in values)
    if vocabulary.is_measure(first := values[0].heading) and not vocabulary.summary_level(first):
        # The main measures come first, and counts such as 'TP' follow on another scale.
        lines = np.array([column.sample() for column in values[:50]])
        measures += len(values) * (scale_range(lines[:2]) < 3 and scale_range(lines) > 30)
    return 2 * measures < len(values) and all(map(algorithm.determines, labels))


def _refuse_pairs(plan: ColumnRoles) -> None:
    if {column.name.lower() for column in plan.table.columns[:2] if column in plan.free} in _PAIRS:
        raise InputError(
            f"'{plan.table.name}' looks like a table of paired comparisons, but not in a known "
            "layout. Give two columns of names, and either 'winner' or the counts 'wins', 'losses' "
            "and 'ties'. If it holds scores, name the algorithms with `score_columns=`."
        )


def _guess_instance(plan: ColumnRoles) -> None:
    ids = [c for c in plan.free if vocabulary.is_index(c.heading) or vocabulary.is_item(c.heading)]
    ids = [column for column in ids if column.is_whole or not column.is_numeric]
    labels = [column for column in plan.free if column in ids or column in plan.texts]
    if plan.across == "algorithm":
        first = [c for c in plan.free[:1] if c in ids or not c.is_numeric]
        if first and plan.table.files not in first:
            return plan.give("instance", first)
        labels = plan.texts
    else:
        fixed = plan.key("algorithm").determines
        labels = [c for c in labels if not (len(c.labels) == len(plan.table) or fixed(c))]
        if items := [column for column in labels if vocabulary.is_item(column.heading)]:
            return plan.give("instance", items[:1])
    if any(column.never_numeric for column in plan["run"]):
        labels = [column for column in labels if column is not plan.table.files]
    labels = [c for c in labels if not (vocabulary.are_subsets(c.labels.names) or c.is_boolean)]
    plan.guess("instance", labels[:1], "for the instance", "instance")
