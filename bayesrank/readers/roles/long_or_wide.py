"""Whether a table is long or wide, which turns on whether a column names the algorithms."""

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, is_fraction
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import Across, ColumnRoles
from bayesrank.readers.roles.keys import Key


def find_layout(plan: ColumnRoles) -> Across | None:
    """What the score columns stand for; None in a long table."""
    _refuse_contradictions(plan)
    if not plan["algorithm"]:
        _find_algorithm(plan)
    if not plan["algorithm"]:
        return "algorithm"
    options = plan.options
    if options.score and not options.algorithms_as_rows:
        return None
    values = plan["score"] or plan.values
    if sum(vocabulary.is_numbered_run(column.name) for column in values) > 1:
        return "run"
    if plan["instance"] or (plan.named("instance") and not options.algorithms_as_rows):
        if len(options.score_columns and values) < 2:
            return None
        plan.table.account.guesses.append(
            "Columns name both the algorithm and the instance, so `score_columns=` were taken "
            "for runs."
        )
        return "run"
    if options.algorithms_as_rows or options.score_columns:
        return "instance"
    return "instance" if _guess_algorithms_as_rows(plan) else None


def _refuse_contradictions(plan: ColumnRoles) -> None:
    options = plan.options
    if options.score and options.score_columns:
        raise InputError("Give `score=` (long table) or `score_columns=` (wide table), not both.")
    if options.algorithm and options.algorithms_as_rows is False:
        raise InputError("`algorithm=` contradicts `algorithms_as_rows=False`. Leave one out.")
    if options.instance and options.algorithms_as_rows:
        raise InputError(
            "With `algorithms_as_rows=True` the columns are the instances. Leave out `instance=`, "
            "and choose among them with `score_columns=`."
        )


def _find_algorithm(plan: ColumnRoles) -> None:
    options = plan.options
    wide = options.score_columns and (plan["instance"] or plan.named("instance"))
    if options.algorithms_as_rows is False or (wide and not options.algorithms_as_rows):
        return
    named = [column for column in plan.named("algorithm") if _names_algorithms(column, plan)]
    if len(named) > 1:
        _choose_among_named(plan, named)
    elif named:
        plan.give("algorithm", named)
    elif options.algorithms_as_rows:
        plan.give("algorithm", [c for c in plan.free if not c.is_numeric][:1] or plan.free[:1])
    elif labels := _labels_beside_instances(plan):
        plan.give("algorithm", labels)
    elif not options.score_columns:
        _guess_algorithm(plan)


def _labels_beside_instances(plan: ColumnRoles) -> list[Column]:
    """An unnamed column holds algorithms if it lists GA and PSO, or stands beside F1 and F2."""
    if plan["score"] or plan["instance"] or plan.named("instance"):
        return []
    headings = names_of(plan.values)
    if len(headings) < 2 or not plan.texts or vocabulary.are_algorithms(headings):
        return []
    labels = plan.texts[0].labels.names
    if vocabulary.are_instances(labels) or any(map(vocabulary.is_measure, headings)):
        return []
    evident = vocabulary.are_instances(headings) or vocabulary.are_algorithms(labels)
    return plan.texts[:1] if evident and not all(map(vocabulary.is_numbered_run, headings)) else []


def _names_algorithms(column: Column, plan: ColumnRoles) -> bool:
    """A column of scores may belong to an algorithm that is called "Heuristic" or "Model"."""
    if column is plan.table.columns[0] or not column.is_numeric or not column.kinds["number"]:
        return not column.is_empty
    if plan["score"] or vocabulary.is_id(column.name):
        return True
    values, sample = plan.values, column.sample()
    if values and all(vocabulary.is_measure(other.name) for other in values):
        return True
    recur = len(column.labels) <= len(plan.table) / 2
    return len(values) == 1 and recur and not is_fraction(sample).any()


def _choose_among_named(plan: ColumnRoles, named: list[Column]) -> None:
    """Solvers run on models, but a model with an optimiser makes an algorithm."""
    whole = Key(named, len(plan.table))
    enough = [column for column in named if len(column.labels) == len(whole)]
    models = [column for column in named if "model" in vocabulary.words_of(column.name)]
    if enough:
        plan.give("algorithm", named if enough[0].is_numeric else enough[:1])
    elif len(models) == 1 and not (plan["instance"] or plan.named("instance")):
        plan.guess("instance", models, "for the instance", "algorithm")
        plan.give("algorithm", [column for column in named if column not in models])
    else:
        plan.guess("algorithm", named, "together for the algorithm", "algorithm")


def _guess_algorithm(plan: ColumnRoles) -> None:
    """A table of measures with a spare column of labels is long, whatever the names."""
    table, names = plan.table, names_of(plan.values)
    measured = bool(plan["score"]) or 2 * sum(map(vocabulary.is_measure, names)) >= len(names) > 0
    numbered = bool(names) and all(map(vocabulary.is_numbered_run, names))
    if not (measured or numbered or len(names) == 1):
        return
    if table.files in plan.free:
        origin = next(column for column in plan.free if column.never_numeric)
        plan.give("algorithm", [origin])
        table.account.notes.append(f"Each {origin.name} holds one algorithm, and names it.")
        return
    texts = [column for column in plan.texts if len(column.labels) > 1]
    if instance := plan["instance"] or plan.named("instance"):
        key = Key(instance, len(table))
        texts = [column for column in texts if not key.determines(column)]
    only_measures = len(names) > 1 and all(map(vocabulary.is_statistic, names))
    if len(texts) == 1 and (instance or plan["score"] or only_measures or _is_one_measure(names)):
        plan.guess("algorithm", texts, "for the algorithm", "algorithm")
    elif not texts and (settings := _settings_beside_measure(plan)):
        plan.guess("algorithm", settings, "for the algorithm", "algorithm")
    elif plan["score"] or only_measures or (len(texts) > 1 and len(names) == 1):
        raise InputError(
            f"Cannot tell which column of '{table.name}' names the algorithm: it has "
            f"{listing(names_of(table.columns), 12)}. Name it with `algorithm=` (and the "
            "instance with `instance=`), or give a column per algorithm with `score_columns=`."
        )


def _settings_beside_measure(plan: ColumnRoles) -> list[Column]:
    """In 'k, dataset, accuracy', the values of k are the algorithms."""
    others = [column for column in plan.values if not vocabulary.is_measure(column.name)]
    keys = [*plan["instance"], *plan["run"], *plan.named("instance"), *plan.named("run")]
    if len(others) != 1 or not keys or others[0].role or others[0].name.lower() in {"n", "m", "d"}:
        return []
    key, n_values = Key(keys, len(plan.table)), len(others[0].labels)
    crossed = len(key.split_by(*others)) == n_values * len(key)
    return others if crossed and min(n_values, len(key)) > 1 else []


def _is_one_measure(names: list[str]) -> bool:
    return len(names) == 1 and vocabulary.is_measure(names[0])


def _guess_algorithms_as_rows(plan: ColumnRoles) -> bool:
    """Beside the algorithms stand several columns of numbers, and nothing names an instance."""
    values, heading = plan.values, plan["algorithm"][0].name
    measures = sum(vocabulary.is_measure(c.heading) or bool(c.role) for c in values)
    algorithm = Key(plan["algorithm"], len(plan.table))
    if len(values) < 2 or 2 * measures >= len(values):
        return False
    if not all(algorithm.determines(column) for column in plan.texts):
        return False
    named = plan.options.algorithm or heading.lower() in {"algorithm", "algorithms"}
    evident = plan["algorithm"][0].role and vocabulary.are_instances(names_of(values))
    if not ((named or evident) and algorithm.is_unique):
        plan.table.account.guesses.append(
            f"Took the rows, headed '{heading}', for algorithms and the columns for instances; "
            "if it is the other way round, pass `algorithms_as_rows=False`, or name the column of "
            "instances with `instance=`."
        )
    return True
