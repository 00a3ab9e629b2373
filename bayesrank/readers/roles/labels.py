"""The names of algorithms, instances and runs, from the columns that make them up."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Ints
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import Column, Labels, is_fraction
from bayesrank.readers.parsing.table import SourceTable
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key


def numbered(codes: Ints) -> Labels:
    """Labels that count from 1."""
    return Labels(codes, [str(number + 1) for number in range(int(codes.max()) + 1)])


def labels_of(table: SourceTable, columns: list[Column], kind: str) -> Labels | None:
    """One label for each row, from all the columns that tell them apart."""
    if not columns:
        return None
    parts = [_run_ids(column) if kind == "run" else column.labels for column in columns]
    key = Key(parts, len(table)) if len(parts) > 1 else None
    labels = parts[0] if key is None else Labels(key.codes, _joined(columns, parts, key))
    if "" in labels.names:
        row = int(labels.first_rows[labels.names.index("")])
        raise InputError(
            f"{table.place(row, columns[0])} is blank, so that row has no {kind}. "
            "Fill it in, or remove the row."
        )
    return labels


def _run_ids(column: Column) -> Labels:
    """Run 1.0 is run 1: a column of ids turns to floats too easily."""
    labels = column.labels
    return labels.renamed([re.sub(r"^(\d+)[.,]0+$", r"\1", name) for name in labels.names])


def _joined(columns: list[Column], parts: list[Labels], key: Key) -> list[str]:
    texts = [np.array(part.names, dtype=object)[part.codes[key.first_rows]] for part in parts]
    words = [n for n, column in enumerate(columns) if not column.is_numeric]
    whole = [n for n, part in enumerate(parts) if len(part) == len(key)]
    if named := [n for n in whole if n in words]:
        return list(texts[named[0]])
    ids = [n for n in whole if columns[n].role == "instance"]
    if ids and len(words) == 1:
        # An id beside a name: show the id only where names collide.
        counts = Counter(texts[words[0]])
        pairs = zip(texts[words[0]], texts[ids[0]], strict=True)
        names = [name if counts[name] == 1 else f"{name} ({id_})" for name, id_ in pairs]
        if len(set(names)) == len(names):
            return names
    for bare in (words, []):
        names = [
            ", ".join(
                text if n in bare else f"{columns[n].name}={text}"
                for n, text in enumerate(row)
                if text
            )
            for row in zip(*texts, strict=True)
        ]
        if len(set(names)) == len(names):
            break
    return names


def in_one_case(labels: Labels, others: list[Labels], table: SourceTable, kind: str) -> Labels:
    """Merge 'GA' and 'ga', unless they stand side by side as two different things do."""
    folded = labels.renamed([_folded(name) for name in labels.names])
    if len(folded) == len(labels):
        return labels
    beside = Key(others, len(table))
    n_places = np.bincount(folded.codes[beside.split_by(folded).first_rows])
    n_spelt = np.bincount(labels.codes[beside.split_by(labels).first_rows])
    n_rows, group_of = np.bincount(labels.codes), folded.codes[labels.first_rows]
    names, merged, apart = list(labels.names), [], []
    for group in np.flatnonzero(np.bincount(group_of) > 1):
        codes = np.flatnonzero(group_of == group)
        spellings = [labels.names[code] for code in codes]
        if (
            n_spelt[codes].sum() >= 1.5 * n_places[group]
            and n_rows[codes].min() * 2 > n_rows[codes].max()
        ):
            apart += spellings
            continue
        merged += spellings
        for code in codes:
            names[code] = spellings[int(np.argmax(n_rows[codes]))]
    for spellings, fate in [
        (merged, "were merged"),
        (apart, "were kept apart, as each has scores"),
    ]:
        if spellings:
            table.account.guesses.append(
                f"The {kind}s {listing(spellings)} differ only in case or form, and {fate}."
            )
    return labels.renamed(names)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def doubt_names(plan: ColumnRoles, algorithms: list[str]) -> None:
    """Warn where the names of columns or files hold a run or an instance too, as 'GA_1' may."""
    from_files = any(column.never_numeric for column in plan["algorithm"])
    told = plan.options.algorithm or plan.options.score_columns
    if told or not (from_files or plan.across == "algorithm"):
        return
    matches = [re.fullmatch(r"(.+)[ _.-]([^ _.-]+)", name) for name in algorithms]
    stems, ends = ({match[part] for match in matches if match} for part in (1, 2))
    if min(len(stems), len(ends)) < 2 or len(stems) * len(ends) != len(algorithms):
        return
    counted = any(ends == {str(first + n) for n in range(len(ends))} for first in (0, 1))
    if counted:
        remedy = f"if the numbers are runs, write them as in '{min(stems)}_run{min(ends)}'"
    elif from_files and not plan["instance"]:
        remedy = f"if they name instances too, use folders, as in '{min(stems)}/{min(ends)}.csv'"
    else:
        return
    plan.table.account.guess(
        f"Took each of {listing(algorithms, 4)} for an algorithm; {remedy}.", doubt="algorithm"
    )


def describe(columns: list[Column], labels: Labels, decimal: str) -> pd.DataFrame | None:
    """Each column's value for each label: numbers where all are numbers, and else text."""
    if not columns:
        return None
    return pd.DataFrame({c.name: _values(c.take(labels.first_rows), decimal) for c in columns})


def _values(column: Column, decimal: str) -> np.ndarray:
    labels = column.labels
    cells = [parse_cell(name) for name in labels.names]
    readings = [
        (cell.with_point, cell.with_comma)[:: 1 if decimal == "." else -1] for cell in cells
    ]
    numbers = np.array([b if a is None else a for a, b in readings], dtype=float)
    known = numbers[~np.isnan(numbers)]
    all_numbers = all(
        cell.kind == "blank" or (cell.kind == "number" and not cell.has_spread) for cell in cells
    )
    # Ids such as 1 and 01 would become one number.
    if (
        not all_numbers
        or not known.size
        or len({cell.unit for cell in cells} - {""}) > 1
        or (column.role in {"instance", "run"} and len(np.unique(known)) < len(known))
    ):
        return np.array([name or None for name in labels.names], dtype=object)[labels.codes]
    whole = (
        np.isfinite(numbers).all()
        and not is_fraction(numbers).any()
        and np.abs(numbers).max() < 2**53
    )
    return (numbers.astype(np.int64) if whole else numbers)[labels.codes]
