"""From a table and the roles of its columns to `Results`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, group_starts, place_in_group
from bayesrank._core.errors import InputError, listing
from bayesrank.data.logs.results import results_from_traces
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results, from_records
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, Labels
from bayesrank.readers.parsing.limits import MAX_ALGORITHMS, check_limit
from bayesrank.readers.parsing.numbers import DECIMAL_COMMA, Numbers, read_numbers
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key, has_repeats
from bayesrank.readers.roles.labels import describe, doubt_names, in_one_case, labels_of, numbered
from bayesrank.readers.roles.markers import read_scores
from bayesrank.readers.roles.status_and_direction import read_direction

_LAYOUTS = {
    None: "long table",
    "algorithm": "wide table",
    "instance": "table with algorithms as rows",
    "run": "table with runs as columns",
}


@dataclass(frozen=True)
class _RowLabels:
    """None where the score columns give that label, or where there are no run ids."""

    algorithm: Labels | None
    instance: Labels | None
    run: Labels | None

    def known(self) -> list[Labels]:
        return [labels for labels in vars(self).values() if labels is not None]


def assemble(plan: ColumnRoles, layout: str | None = None) -> Results:
    """Read the numbers, and make a record of each."""
    table = plan.table
    rows = _row_labels(plan)
    numbers = read_scores(plan)
    higher_is_better = read_direction(plan, rows.instance)
    if plan["average"]:
        rows, numbers = _averaged(plan, rows, numbers)
    efforts = {column.name: _measured(plan, column) for column in plan["effort"]}
    if plan["budget"] and not efforts:
        table.account.no_effect("budget", "without a column of effort")
    decimal = _decimal_mark(plan) or "."
    records: dict[str, Any] = {
        kind: _record_labels(plan, kind, labels) for kind, labels in vars(rows).items()
    }
    n_algorithms = len(records["algorithm"].categories)
    remedy = "Check that `algorithm=` names the right column."
    check_limit(n_algorithms, MAX_ALGORITHMS, "algorithms", table.name, remedy)
    doubt_names(plan, records["algorithm"].categories.tolist())
    if rows.instance is not None:
        records["descriptors"] = describe(_descriptors(plan), rows.instance, decimal)
    if rows.run is not None and len(plan["run"]) > 1:
        records["run_descriptors"] = describe(plan["run"], rows.run, decimal)
    if rows.algorithm is not None:
        records["factors"] = _factors(plan, rows.algorithm, decimal)
    records |= {"higher_is_better": higher_is_better, "reading": _reading(plan, layout)}
    if efforts:
        return _with_traces(plan, rows, numbers, efforts, records)
    for name in plan.options.endings.keys() - set(plan.roles.values()):
        raise InputError(
            f"`{name}=` applies to traces, and '{table.name}' has no column of effort. "
            "Name one with `effort=`, or leave that option out."
        )
    try:
        return from_records(score=numbers.values.ravel(), failed=numbers.failed.ravel(), **records)
    except InputError:
        _refuse_repeats(plan, rows)
        raise


def _row_labels(plan: ColumnRoles) -> _RowLabels:
    table, n_rows = plan.table, len(plan.table)
    algorithm, instance, run = (
        labels_of(table, plan[k], k) for k in ("algorithm", "instance", "run")
    )
    if instance is None and plan.across != "instance":
        if plan.each_row_is_an_instance:
            instance = numbered(np.arange(n_rows))
            table.account.notes.append("No column names the instances, so each row is one.")
        else:
            instance = Labels(np.zeros(n_rows, dtype=np.int32), ["all"])
            evident = (
                run
                or plan.across == "run"
                or plan["effort"]
                or not has_repeats([algorithm or instance], n_rows)
            )
            told = table.account.notes if evident else table.account.guesses
            told.append("No column names an instance, so all rows were taken to be of one.")
    if algorithm is not None:
        algorithm = in_one_case(algorithm, [x for x in (instance, run) if x], table, "algorithm")
    if instance is not None and plan["instance"]:
        instance = in_one_case(instance, [x for x in (algorithm, run) if x], table, "instance")
    rows = _RowLabels(algorithm, instance, run)
    if run is not None or plan["effort"] or plan["average"] or plan.across == "run":
        return rows
    if has_repeats(rows.known(), n_rows):
        key = Key(rows.known(), n_rows)
        _doubt_repeats(plan, rows, key)
        if plan.across == "algorithm":
            order = np.argsort(key.codes, kind="stable")
            places = np.empty(n_rows, dtype=np.int32)
            places[order] = place_in_group(group_starts(key.codes[order]), n_rows)
            return _RowLabels(algorithm, instance, numbered(places))
    return rows


def _averaged(plan: ColumnRoles, rows: _RowLabels, numbers: Numbers) -> tuple[_RowLabels, Numbers]:
    """One row for each run. It has failed if any of its repeats has."""
    key = Key([*rows.known(), *plan["effort"]], len(plan.table))
    if key.is_unique:
        plan.table.account.no_effect("average", "here, where no run has several rows")
    means = pd.DataFrame(numbers.values.T).groupby(key.codes).mean().to_numpy().T
    failed = pd.DataFrame(numbers.failed.T).groupby(key.codes).any().to_numpy().T
    plan.keep_rows(np.isin(np.arange(len(plan.table)), key.first_rows))
    firsts = [x and Labels(x.codes[key.first_rows], x.names) for x in vars(rows).values()]
    return _RowLabels(*firsts), Numbers(means, failed)


def _doubt_repeats(plan: ColumnRoles, rows: _RowLabels, key: Key) -> None:
    """Repeats throughout are runs. A stray one may be a slip."""
    counts, account = np.bincount(key.codes), plan.table.account
    if np.mean(counts > 1) > 0.5:
        paired = "paired" if plan.across == "algorithm" else "unpaired"
        if account.in_sections:
            account.guess(
                "The table has sections that repeat its rows, and these were taken as runs. "
                "If the sections hold different measures, keep only one.",
                doubt="run",
            )
        account.notes.append(f"Repeated rows are {paired} runs.")
        return
    row = int(np.flatnonzero(key.codes == np.argmax(counts > 1))[1])
    names = [labels.names[labels.codes[row]] for labels in rows.known()]
    account.guess(
        f"{listing(names)} appears again ({plan.table.place(row)}); repeated rows were taken as "
        "runs. Rename them if they are different things.",
        doubt="run",
    )


def _refuse_repeats(plan: ColumnRoles, rows: _RowLabels) -> None:
    if rows.run is None and plan.across != "run":
        return
    key, table = Key(rows.known(), len(plan.table)), plan.table
    if not key.is_unique:
        first, second = np.flatnonzero(key.codes == np.argmax(np.bincount(key.codes) > 1))[:2]
        labels = {kind: x.names[x.codes[first]] for kind, x in vars(rows).items() if x is not None}
        raise InputError(
            f"{table.place(first)} and {table.place(second)} both hold "
            + ", ".join(f"{kind} '{name}'" for kind, name in labels.items())
            + ". Remove one, name every column that tells rows apart in `algorithm=`, `instance=`, "
            "`run=` or `effort=`, or pick one subset with `where=`."
        ) from None


def _record_labels(plan: ColumnRoles, kind: str, labels: Labels | None) -> Any:
    """A label for each cell of the score columns, column by column."""
    names = [column.name for column in plan["score"]]
    if kind == plan.across:
        return Labels(np.repeat(np.arange(len(names)), len(plan.table)), names).categorical()
    if labels is None:
        return None
    return labels.categorical(np.tile(labels.codes, len(names)) if len(names) > 1 else None)


def _measured(plan: ColumnRoles, column: Column) -> Floats:
    """A column of numbers other than scores, which has the scores' decimal mark."""
    options = Options(decimal=_decimal_mark(plan) if plan.table.separator else plan.options.decimal)
    return np.asarray(read_numbers(plan.table, [column], options).values[0])


def _decimal_mark(plan: ColumnRoles) -> str | None:
    return "," if DECIMAL_COMMA in plan.table.account.notes else plan.options.decimal


def _factors(plan: ColumnRoles, algorithms: Labels, decimal: str) -> pd.DataFrame | None:
    """The parts of a composite name, and the parameters that are the same in all of its rows."""
    named = {column.name: column for column in plan["algorithm"] if len(plan["algorithm"]) > 1}
    parameters = {
        name: column
        for name, column in plan.parameters.items()
        if not named and len(Key([algorithms, column.labels], len(plan.table))) == len(algorithms)
    }
    columns = named or parameters
    if (table := describe(list(columns.values()), algorithms, decimal)) is None:
        return None
    for column in columns.values():
        if "none" in map(str.lower, column.labels.names):  # a setting, and no gap among numbers
            labels = column.take(algorithms.first_rows).labels
            table[column.name] = [labels.names[code] or None for code in labels.codes]
    return table.set_axis(list(columns), axis=1)


def _descriptors(plan: ColumnRoles) -> list[Column]:
    parts = plan["instance"]
    if len(parts) == 1 and not (vocabulary.is_size(parts[0].name) or parts[0].name.lower() == "n"):
        # Its own name still serves `by=` and `where=`, if the user chose the column.
        parts = parts if plan.options.instance and parts[0].role != "instance" else []
    wanted = {*parts, *plan["descriptor"], *plan["optimum"]}
    return [column for column in plan.table.columns if column in wanted]


def _reading(plan: ColumnRoles, layout: str | None) -> Reading:
    table = plan.table
    shown = {"score": f"scores of one {plan.across}"} if plan.across else {}
    shown |= {"score": "algorithm"} if plan.across == "algorithm" else {}
    roles = {c: shown.get(plan.roles[c], plan.roles[c]) for c in table.columns}
    roles |= {c: "parameter" for c in plan.parameters.values() if roles[c] == "ignored"}
    return Reading(
        source=table.name,
        layout=layout or _LAYOUTS[plan.across],
        score_name=table.score_name if plan.across else plan["score"][0].name,
        roles={column.name: role for column, role in roles.items()},
        left_out=tuple(dict.fromkeys(table.account.left_out)),
        notes=tuple(dict.fromkeys([*table.account.guesses, *table.account.notes])),
    )


def _with_traces(
    plan: ColumnRoles,
    rows: _RowLabels,
    numbers: Numbers,
    efforts: dict[str, Floats],
    records: dict[str, Any],
) -> Results:
    scores = numbers.values
    if numbers.failed.any() and records["higher_is_better"] is not None:
        higher = np.asarray(records["higher_is_better"])
        higher = higher[rows.instance.codes] if higher.ndim and rows.instance else higher
        scores = np.where(numbers.failed, np.where(higher, -np.inf, np.inf), scores)
    records |= plan.options.endings
    if plan["optimum"] and rows.instance is not None:
        records["optimum"] = _measured(plan, plan["optimum"][0])[rows.instance.first_rows]
    if plan["budget"]:
        records["budget"] = np.tile(_measured(plan, plan["budget"][0]), len(scores))
    repeated = {name: np.tile(values, len(scores)) for name, values in efforts.items()}
    return results_from_traces(score=scores.ravel(), efforts=repeated, **records)
