"""Wide tables with several columns per algorithm, such as a mean and a standard deviation."""

import re
from dataclasses import replace

import numpy as np

from bayesrank._core.errors import listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import SourceTable, names_of

Pairs = dict[Column, tuple[str, str]]

_SPLITS = (
    re.compile(r"(.+?) ?\(([^()]+)\)"),
    re.compile(r"(.+)[ _./-]([^ _./-]+)"),
    re.compile(r"([^ _./-]+)[ _./-](.+)"),
)


def one_measure(table: SourceTable, options: Options) -> tuple[SourceTable, Options]:
    """Keep the columns of one measure, named by what is left of their names."""
    if options.score_columns or any(column.name == options.score for column in table.columns):
        return table, options
    labels = [
        c for c in table.columns if c.role and not (c.parts[1:] and c.is_numeric > c.is_whole)
    ]
    roles = {column.role for column in labels}
    # 'train_loss' and 'test_loss' in a long table are measures, not algorithms.
    if (options.algorithm or "algorithm" in roles) and (options.instance or "instance" in roles):
        return table, options
    taken = {
        *table.find_all(options.ignore),
        *(c for c in labels if c.role not in {"time", "effort"}),
    }
    numeric = [column for column in table.columns if column.is_numeric and column not in taken]
    for pairs in _ways_to_pair(numeric):
        parts = [list(dict.fromkeys(pair[level] for pair in pairs.values())) for level in (0, 1)]
        found = [(level, _choose(parts[level], options)) for level in (1, 0)]
        level, chosen = next(((n, name) for n, name in found if name is not None), (1, None))
        if chosen:
            return _keep(table, pairs, level, chosen, options), replace(options, score=None)
        measures = parts[level]
        if chosen == "" or (not options.score and _may_be_measures(pairs, measures)):
            text = f"'{table.name}' has several measures side by side: {listing(measures)}."
            measures.sort(key=lambda m: vocabulary.implausibility(m, options.higher_is_better))
            each = Choice({"score_columns": names_of(pairs)}, "to read all" * (chosen is None))
            raise question("score", text, *(Choice({"score": m}) for m in measures), each)
    return table, options


def _ways_to_pair(columns: list[Column]) -> list[Pairs]:
    """Names in two parts: from a header of two rows, or from a suffix or prefix that recurs."""
    if stacked := {c: (c.parts[-2], c.parts[-1]) for c in columns if len(c.parts) > 1}:
        return [stacked] if len(stacked) > 1 else []
    ways = []
    for pattern in _SPLITS:
        matches = {column: pattern.fullmatch(column.name) for column in columns}
        pairs = {column: (match[1], match[2]) for column, match in matches.items() if match}
        firsts, seconds = ({pair[level] for pair in pairs.values()} for level in (0, 1))
        # Beside a plain 'GA', 'GA std' and 'GA time' are extras, which are left out later.
        if firsts <= {column.name for column in columns}:
            continue
        if min(len(firsts), len(seconds)) > 1 and len(pairs) == len(firsts) * len(seconds):
            ways.append(pairs)
        elif uneven := _uneven_measures(pairs):
            ways.append(uneven)
    return ways


def _uneven_measures(pairs: Pairs) -> Pairs:
    """Not every algorithm need have every measure: only a solver reports a gap."""
    measured = {c: pair for c, pair in pairs.items() if vocabulary.is_statistic(pair[1])}
    firsts, seconds = ({pair[level] for pair in measured.values()} for level in (0, 1))
    recur = max(len(firsts), len(seconds)) < len(measured)
    if not recur or min(len(firsts), len(seconds)) < 2:
        return {}
    return {column: pair for column, pair in pairs.items() if pair[0] in firsts}


def _choose(measures: list[str], options: Options) -> str | None:
    """The measure to keep; empty if the user must choose, and None if these are no measures."""
    if options.score:
        return next((m for m in measures if m.casefold() == options.score.casefold()), None)
    if len(measures) == 1:
        return measures[0]
    few_known = 2 * sum(map(vocabulary.is_statistic, measures)) < len(measures)
    if few_known and not vocabulary.are_subsets(measures):
        return None
    main = [measure for measure in measures if not vocabulary.is_spread(measure)]
    return main[0] if len(main) == 1 else ""


def _may_be_measures(pairs: Pairs, measures: list[str]) -> bool:
    """Measures that we do not know are acronyms, or stand beside one that we do.

    Unless half are known, one must nearly always exceed another.
    """
    if 2 * (n_known := sum(map(vocabulary.is_measure, measures))) >= len(measures):
        return True
    if not (n_known or all(re.match("[A-Z][A-Z0-9@]|[a-z][A-Z]{2}", name) for name in measures)):
        return False
    cells = {pair: column.sample() for column, pair in pairs.items()}
    first, last = ({a: x for (a, b), x in cells.items() if b == measures[n]} for n in (0, -1))
    signs = np.nan_to_num([np.sign(first[name] - last[name]) for name in first.keys() & last])
    return len(signs) > 1 and abs(signs.sum()) > max(0.85 * np.abs(signs).sum(), 7)


def _keep(
    table: SourceTable, pairs: Pairs, level: int, chosen: str, options: Options
) -> SourceTable:
    columns = []
    for column in table.columns:
        if column not in pairs:
            columns.append(column)
            table.account.without_measure += [column.name] * bool(options.score)
        elif pairs[column][level] == chosen:
            columns.append(Column(pairs[column][1 - level], column.cells))
    if others := list(dict.fromkeys(p[level] for p in pairs.values() if p[level] != chosen)):
        if options.score:
            table.account.notes.append(f"The score is '{chosen}', and not {listing(others)}.")
        else:
            table.account.left_out.append(f"the columns of {listing(others)} (spreads)")
    return replace(table, columns=columns, score_name=chosen)
