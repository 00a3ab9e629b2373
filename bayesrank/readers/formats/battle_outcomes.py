"""How many battles each row gives to either side, and how many are ties."""

import re

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.formats.battle_columns import BattleColumns, plain
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.columns import Column, is_fraction
from bayesrank.readers.parsing.numbers import read_numbers
from bayesrank.readers.parsing.table import SourceTable

FIRST, SECOND, TIE = range(3)
_SKIPPED, _UNKNOWN = 3, 4
_TIE = re.compile(r"(tied?|draw)( both ?bad| inconsistent)?|both( ?bad| ?good)?|neither|equal|same")


def outcome_counts(table: SourceTable, layout: BattleColumns, options: Options) -> Floats:
    """For each row: the first side's wins, the second's, and the ties."""
    total = _counts(table, [layout.total], options)[0] if layout.total else np.ones(len(table))
    ties = _counts(table, list(layout.ties), options).sum(axis=0)
    if layout.wins:
        counts = np.column_stack([*_counts(table, list(layout.wins), options), ties])
        if layout.is_one_hot:
            _refuse_sums(table, counts, np.ones(len(table)), "one verdict, marked by a 1")
            return counts * total[:, None]
        if layout.total:
            _refuse_sums(table, counts, total, f"the number in '{layout.total}'")
        return counts
    verdicts = np.full(len(table), FIRST)
    if layout.verdict and not layout.names_the_winner:
        verdicts = _verdicts(table, layout, options, tied=ties > 0)
    elif layout.verdict:
        verdicts[_are_ties(table.find(layout.verdict))] = TIE
    if layout.names_the_winner:
        _refuse_nameless_ties(table, table.find(layout.sides[0]))
    verdicts[ties > 0] = TIE
    return (verdicts[:, None] == np.arange(3)) * total[:, None]


def _counts(table: SourceTable, names: list[str], options: Options) -> Floats:
    counts = np.zeros((len(names), len(table)))
    for row, column in zip(counts, map(table.find, names), strict=True):
        row[:] = read_numbers(table, [column], Options(decimal=options.decimal)).values[0]
        if (bad := ~np.isfinite(row) | (row < 0) | is_fraction(row)).any():
            place = int(np.argmax(bad))
            raise InputError(
                f"{table.place(place, column)} has '{_text(column, place)}', which is no number "
                "of battles. Give whole numbers from 0, with the ties in a column 'ties'."
            )
    return counts


def _refuse_sums(table: SourceTable, counts: Floats, expected: Floats, meaning: str) -> None:
    if (bad := counts.sum(axis=1) != expected).any():
        row = int(np.argmax(bad))
        raise InputError(
            f"The wins and ties of {table.place(row)} add up to {counts[row].sum():,.0f}, where "
            f"they should give {meaning}. Correct that row, with any ties in a column 'ties'."
        )


def _text(column: Column, row: int) -> str:
    return column.labels.names[column.labels.codes[row]]


def _are_ties(column: Column) -> Bools:
    marked = [bool(_TIE.fullmatch(plain(name))) for name in column.labels.names]
    return np.array(marked)[column.labels.codes]


def _refuse_nameless_ties(table: SourceTable, winner: Column) -> None:
    if (tied := _are_ties(winner)).any():
        row = int(np.argmax(tied))
        raise InputError(
            f"{table.place(row, winner)} has '{_text(winner, row)}', so the row does not say who "
            "tied. Name both sides, and mark the row with a 1 in a column 'tie'."
        )


def _verdicts(table: SourceTable, layout: BattleColumns, options: Options, tied: Bools) -> Ints:
    """A verdict names a side, or the algorithm on it: one or the other throughout."""
    column = table.find(str(layout.verdict))
    labels, sides = column.labels, [table.find(name) for name in layout.sides]
    skipped = {name.casefold() for name in options.not_run}
    is_skipped = np.array([name.casefold() in skipped for name in labels.names])[labels.codes]
    undecided = np.select([is_skipped, tied | _are_ties(column)], [_SKIPPED, TIE], _UNKNOWN)
    by_side, by_name = undecided.copy(), undecided.copy()
    numbers = {name.casefold(): number for number, name in enumerate(labels.names)}
    said = np.array([numbers[name.casefold()] for name in labels.names])[labels.codes]
    for outcome, (side, mark) in enumerate(zip(sides, layout.marks, strict=True)):
        words = {plain(side.name), mark, f"model {mark}", ("left", "right")[outcome]}
        words |= {("first", "second")[outcome], "ab"[outcome]}
        # "-1" is not "1".
        meant = [plain(name) in words and name[0] != "-" for name in labels.names]
        by_side[np.array(meant)[labels.codes] & ~is_skipped] = outcome
        own = np.array([numbers.get(name.casefold(), -1) for name in side.labels.names])
        by_name[(own[side.labels.codes] == said) & ~is_skipped] = outcome
    verdicts, other = sorted([by_side, by_name], key=lambda each: (each == _UNKNOWN).sum())
    if (unknown := verdicts == _UNKNOWN).any():
        row = int(np.argmax(unknown))
        text, more = _text(column, row), int(unknown.sum()) - 1
        raise InputError(
            f"{table.place(row, column)} has the unknown verdict '{text}'"
            f"{f', and {more:,} more rows have one' if more else ''}. Write "
            f"{listing(layout.sides)} or 'tie', or else the winner's name throughout. To leave "
            f'such battles out, pass `not_run="{text}"`.'
        )
    differ = (verdicts != other) & (other != _UNKNOWN)
    if differ.any() and not (other == _UNKNOWN).any():
        row = int(np.argmax(differ))
        raise InputError(
            f"'{_text(column, row)}' ({table.place(row, column)}) may be a side or an algorithm. "
            f"Write the verdicts as {listing(layout.sides)}, or rename the algorithms."
        )
    if n_skipped := int(is_skipped.sum()):
        table.account.notes.append(f"{n_skipped:,} rows without a verdict were passed over.")
    return verdicts
