"""Scores as text, with the digits that it takes to tell algorithms apart."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_estimate, format_number, format_numbers, mark
from bayesrank.data.results import Results
from bayesrank.tables.text_table import TextTable, to_text_table

if TYPE_CHECKING:
    from bayesrank.data.rankings.gaps import Missing

_SCORE_COLUMNS = ("mean", "sd", "min", "q25", "median", "q75", "max")
_USUAL_DIGITS, _MOST_DIGITS = 4, 12


def descriptive_table(frame: pd.DataFrame) -> TextTable:
    """The table of `baselines.describe`, in which each stratum has its own decimals."""
    if not frame["n_failed"].any():
        frame = frame.drop(columns="n_failed")
    table = to_text_table(mark(frame.copy(), estimates=["mean_rank"], mcse=0.01))
    names = [name for name in _SCORE_COLUMNS if name in frame]
    if not names:
        return table
    strata = frame.index.get_level_values(0) if frame.index.nlevels > 1 else np.zeros(len(frame))
    for rows in frame.groupby(strata).indices.values():
        part = frame.iloc[rows][names]
        for row, cells in zip(rows, _statistics(part), strict=True):
            table.rows[row][-len(names) :] = cells
    return table


def _statistics(part: pd.DataFrame) -> list[list[str]]:
    """Means set their own decimals, which a large maximum would otherwise take from them."""
    moments, quantiles = np.hsplit(part.to_numpy(), [2])
    digits = _digits(moments[:, 0])
    texts = [
        format_numbers(moments.ravel(), _digits_of_means(moments, digits)),
        format_numbers(quantiles.ravel(), digits),
    ]
    return [*np.hstack([np.reshape(cells, (len(part), -1)) for cells in texts]).tolist()]


def _digits_of_means(moments: Floats, least: int) -> int:
    """More digits, up to six, while different means (the first column) print alike."""
    n_distinct = len({f"{mean:.{_MOST_DIGITS}g}" for mean in moments[:, 0]})
    for digits in range(least, max(least, _USUAL_DIGITS + 2)):
        if len(set(format_numbers(moments.ravel(), digits)[:: moments.shape[1]])) >= n_distinct:
            return digits
    return max(least, _USUAL_DIGITS + 2)


def instance_table(
    results: Results, how: Literal["mean", "median"], missing: "Missing"
) -> tuple[pd.DataFrame, TextTable, str]:
    """The frame, its text and its caption: a row per instance, with the best scores in bold."""
    from bayesrank.baselines.blocks.treatment import Treatment

    blocks = Treatment(how, missing).whole_study(results)
    instances, rows = np.unique(blocks.instance, return_index=True)
    ranks = blocks.ranks()
    mean_ranks = blocks.mean_ranks(ranks)
    order = [blocks.algorithms.index(name) for name in mean_ranks.index]
    index = pd.Index(np.array(results.instances, dtype=object)[instances], name="instance")
    frame = pd.DataFrame(blocks.scores[rows][:, order], index, list(mean_ranks.index))
    ranks = np.nan_to_num(ranks[rows][:, order], nan=np.inf)
    best = (ranks == ranks.min(axis=1, keepdims=True)) & np.isfinite(frame.to_numpy())
    cells = [
        [name, *format_numbers(row, _digits(row))]
        for name, row in zip(index, frame.to_numpy(), strict=True)
    ]
    cells.append(["Mean rank", *(format_estimate(rank, 0.01) for rank in mean_ranks)])
    if results.normalisation is not None:
        for name, column in results.normalisation.references.loc[index].items():
            frame.insert(frame.shape[1], name, column, allow_duplicates=True)
            for row, value in zip(cells, [*column, math.nan], strict=True):
                row.append(format_number(value, 8))
    bold = frozenset((int(row), int(column) + 1) for row, column in np.argwhere(best))
    table = replace(to_text_table(frame.iloc[:0]), rows=cells, bold=bold)
    table.header[0] = "Instance"
    failures = " An infinite score is a failure." * bool(np.isinf(blocks.loss).any())
    return frame, table, f"Scores, with each instance's best marked. {blocks.description}{failures}"


def _digits(scores: Floats) -> int:
    """The fewest that print the two smallest scores apart, and the two largest."""
    distinct = np.unique(
        [float(f"{score:.{_MOST_DIGITS}g}") for score in scores if np.isfinite(score)]
    )
    for digits in range(_USUAL_DIGITS, _MOST_DIGITS):
        texts = format_numbers(distinct, digits)
        if len(texts) < 2 or (texts[0] != texts[1] and texts[-2] != texts[-1]):
            return digits
    return _MOST_DIGITS
