"""Battles and pair counts as `Results`: an instance for each distinct battle, with its count."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints, group_starts, place_in_group
from bayesrank._core.errors import InputError, listing
from bayesrank._core.notes import Note
from bayesrank.data.reading import BATTLES, Reading
from bayesrank.data.results import Results, from_records
from bayesrank.readers.formats import agreed_direction
from bayesrank.readers.formats.battle_columns import BattleColumns
from bayesrank.readers.formats.battle_outcomes import FIRST, SECOND, TIE, outcome_counts
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, Labels, end_to_end
from bayesrank.readers.parsing.limits import MAX_ALGORITHMS, check_limit
from bayesrank.readers.parsing.table import SourceTable
from bayesrank.readers.roles.keys import Key
from bayesrank.readers.roles.labels import describe, in_one_case, labels_of
from bayesrank.readers.roles.markers import warn_of_absent

# Each descriptor keeps apart battles that would merge, and so makes every later step dearer.
_MOST_INSTANCES = 100_000
_OPTIONS = ("algorithm", "descriptors", "ignore", "where", "not_run", "decimal", "sheet")
_GAPS = ("na", "nan", "n/a", "#n/a", "null", "none", "-")
_NOTE = Note(
    "Each battle is an instance with two algorithms: a win scores 1, a tie 0.5 and a loss 0.",
    BATTLES,
)


def read_battles(table: SourceTable, layout: BattleColumns, options: Options) -> Results:
    """Equal battles merge, whichever side each algorithm stood on."""
    kind = "pair counts" if layout.wins and not layout.is_one_hot else "battles"
    options.refuse_all_but(_OPTIONS, f"'{table.name}' ({kind})")
    agreed_direction(True, options.higher_is_better, "A table of battles, where a win scores 1,")
    warn_of_absent("not_run", options.not_run, table.columns, table.account)
    names, sides = _algorithms(table, layout)
    counts = _without_own_battles(table, sides, outcome_counts(table, layout, options))
    if kind == "pair counts":
        counts = _without_mirrors(table, sides, counts)
    elif layout.total:
        table.account.notes.append(f"'{layout.total}' says how many battles a row stands for.")
    row, outcome = np.nonzero(counts)
    if not row.size:
        raise InputError(f"'{table.name}' holds no battle between two algorithms. Give one.")
    first, second = sides[:, row]
    tied = outcome == TIE
    swapped = np.where(tied, first > second, outcome == SECOND)
    winner, loser = np.where(swapped, [second, first], [first, second])
    codes, distinct = pd.factorize((winner.astype(np.int64) * len(names) + loser) * 2 + tied)
    result = Key([Labels(codes, [""] * len(distinct))], len(row))
    descriptors, key = _descriptors(table, layout, options, result, row)

    own = key.first_rows
    instances = _instance_names(names, winner[own], loser[own], tied[own], result.codes[own])
    roles = layout.roles | {column.name: "descriptor" for column in descriptors}
    algorithm = pd.Categorical.from_codes(np.column_stack([winner[own], loser[own]]).ravel(), names)
    if idle := algorithm.categories.difference(algorithm.unique()).tolist():
        table.account.left_out.append(f"{listing(idle)}: in no battle")
    return from_records(
        algorithm=algorithm.remove_unused_categories(),
        instance=Labels(np.repeat(np.arange(len(key)), 2), instances).categorical(),
        score=np.where(tied[own, None], 0.5, [1.0, 0.0]).ravel(),
        count=np.bincount(key.codes, counts[row, outcome]),
        higher_is_better=True,
        descriptors=describe(
            [column.take(row) for column in descriptors],
            Labels(key.codes, instances),
            options.decimal or ".",
        ),
        reading=Reading(
            source=table.name,
            layout=kind,
            score_name="points",
            roles={column.name: roles.get(column.name, "ignored") for column in table.columns},
            left_out=tuple(table.account.left_out),
            notes=(*table.account.guesses, *table.account.notes, _NOTE),
        ),
    )


def _algorithms(table: SourceTable, layout: BattleColumns) -> tuple[list[str], Ints]:
    """The names, and the position among them of each row's two sides."""
    columns = [table.find(name) for name in layout.sides]
    for column in columns:
        labels_of(table, [column], "algorithm")  # refuses a blank
    labels = end_to_end(columns).labels
    if all(column.is_numeric for column in columns):  # a column of ids turns to floats easily
        labels = labels.renamed([re.sub(r"[.,]0+$", "", name) for name in labels.names])
    if gaps := [name for name in labels.names if name.casefold() in _GAPS]:
        table.account.guesses.append(
            f"Took {listing(gaps)} for an algorithm's name; remove those rows if it is a gap."
        )
    remedy = "Name the two sides with `algorithm=`."
    check_limit(len(labels), MAX_ALGORITHMS, "algorithms", table.name, remedy)
    opponents = Labels(np.roll(labels.codes, len(table)), labels.names)
    both = replace(table, lines=np.tile(table.lines, 2))
    labels = in_one_case(labels, [opponents], both, "algorithm")
    return labels.names, labels.codes.reshape(2, -1)


def _without_own_battles(table: SourceTable, sides: Ints, counts: Floats) -> Floats:
    alone = (sides[0] == sides[1]) & counts.any(axis=1)
    if alone.any():
        table.account.left_out.append(
            f"{counts[alone].sum():,.0f} battle(s) of an algorithm against itself, from "
            f"{table.place(int(np.argmax(alone)))}"
        )
        counts[alone] = 0
    return counts


def _without_mirrors(table: SourceTable, sides: Ints, counts: Floats) -> Floats:
    """A table that gives every pair from both sides holds each battle twice."""
    rows = np.column_stack([*sides, counts])[counts.any(axis=1)]
    mirrored = rows[:, [1, 0, 2 + SECOND, 2 + FIRST, 2 + TIE]]
    if not np.array_equal(rows[np.lexsort(rows.T)], mirrored[np.lexsort(mirrored.T)]):
        return counts
    table.account.guesses.append(
        "Every pair is listed from both sides with the same counts, and was counted once. If the "
        "two rows are different battles, add them up."
    )
    return counts * (sides[0] < sides[1])[:, None]


def _descriptors(
    table: SourceTable, layout: BattleColumns, options: Options, result: Key, row: Ints
) -> tuple[list[Column], Key]:
    """The further columns that are kept, and the battles that agree in them and in the result."""

    def split(key: Key, column: Column) -> Key:
        return key.split_by(Labels(column.labels.codes[row], column.labels.names))

    kept, key, dropped = table.find_all(options.descriptors), result, []
    for column in kept:
        key = split(key, column)
    taken = {*layout.roles, *(column.name for column in (*kept, *table.find_all(options.ignore)))}
    free = [c for c in table.columns if c.name not in taken]
    free = [c for c in free if not vocabulary.is_index(c.heading) or len(c.labels) < len(table)]
    for column in sorted(free, key=lambda column: len(column.labels)):
        finer = split(key, column)
        if len(finer) <= max(_MOST_INSTANCES, len(key)):
            kept, key = [*kept, column], finer
        else:
            dropped.append(column.name)
    if dropped:
        table.account.notes.append(
            f"Equal battles were merged without regard to {listing(dropped)}. To keep such a "
            "column, at the cost of time and memory, name it in `descriptors=`."
        )
    return [column for column in table.columns if column in kept], key


def _instance_names(
    names: list[str], winner: Ints, loser: Ints, tied: Bools, result: Ints
) -> list[str]:
    """Such as "A > B" and "A = B", numbered where descriptors keep equal results apart."""
    order = np.argsort(result, kind="stable")
    repeat = np.empty(len(result), dtype=np.int64)
    repeat[order] = place_in_group(group_starts(result[order]), len(result))
    rows = zip(winner.tolist(), loser.tolist(), tied.tolist(), repeat.tolist(), strict=True)
    return [
        f"{names[ours]} {'>='[is_tie]} {names[theirs]}{f' #{n + 1}' if n else ''}"
        for ours, theirs, is_tie, n in rows
    ]
