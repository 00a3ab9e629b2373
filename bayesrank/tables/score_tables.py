"""Scores as text, with the digits that it takes to tell algorithms apart."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_estimate, format_number, format_numbers, mark
from bayesrank.data.results import Results
from bayesrank.data.selection import positions_of
from bayesrank.tables.text_table import TextTable, to_text_table

if TYPE_CHECKING:
    from bayesrank.baselines.blocks.table import Blocks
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


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreMatrix:
    """A score per instance and algorithm, best mean rank first, with its rank in the row."""

    blocks: "Blocks"
    scores: pd.DataFrame
    ranks: Floats
    mean_ranks: pd.Series

    @classmethod
    def of(
        cls,
        results: Results,
        how: Literal["mean", "median"],
        missing: "Missing",
        tolerance: float = 0.0,
        first: str | None = None,
    ) -> "ScoreMatrix":
        """Summarise the runs. The algorithm `first` comes before the others."""
        from bayesrank.baselines.blocks.treatment import Treatment

        blocks = Treatment(how, missing, tolerance).whole_study(results, infers=False)
        instances, rows = np.unique(blocks.instance, return_index=True)
        mean_ranks = blocks.mean_ranks(ranks := blocks.ranks())
        if first is not None:
            positions_of(str(first), mean_ranks.index, "algorithm")
            mean_ranks = mean_ranks.sort_index(key=lambda names: names != str(first), kind="stable")
        order = [blocks.algorithms.index(name) for name in mean_ranks.index]
        index = pd.Index(np.array(results.instances, dtype=object)[instances], name="instance")
        scores = pd.DataFrame(blocks.scores[rows][:, order], index, list(mean_ranks.index))
        ranks = np.nan_to_num(ranks[rows][:, order], nan=np.inf)
        return cls(blocks=blocks, scores=scores, ranks=ranks, mean_ranks=mean_ranks)

    @cached_property
    def best(self) -> Bools:
        """Which scores are the best of their row. A failure never is."""
        first = self.ranks == self.ranks.min(axis=1, keepdims=True)
        return np.asarray(first & np.isfinite(self.scores.to_numpy()))

    @property
    def rank_row(self) -> list[str]:
        """The row of mean ranks, with its name."""
        return ["Mean rank", *(format_estimate(rank, 0.01) for rank in self.mean_ranks)]

    @property
    def remarks(self) -> str:
        """The end of a caption."""
        return " An infinite score is a failure." * bool(np.isinf(self.blocks.loss).any())


def require_results(results: Results) -> Results:
    """Refuse anything else."""
    if not isinstance(results, Results):
        raise InputError(f"Got a {type(results).__name__}. Give results, such as `fit.results`.")
    return results


def places_of(marked: Bools, n_labels: int) -> frozenset[tuple[int, int]]:
    """The places in a table of the marked scores, which follow the rows' names."""
    return frozenset((int(row), int(column) + n_labels) for row, column in np.argwhere(marked))


def instance_table(matrix: ScoreMatrix) -> tuple[pd.DataFrame, TextTable, str]:
    """The frame, its text and its caption: a row per instance, with the best scores in bold."""
    frame, blocks = matrix.scores.copy(), matrix.blocks
    cells = [
        [name, *format_numbers(row, _digits(row))]
        for name, row in zip(frame.index, frame.to_numpy(), strict=True)
    ]
    cells.append(matrix.rank_row)
    if blocks.results.normalisation is not None:
        for name, column in blocks.results.normalisation.references.loc[frame.index].items():
            frame.insert(frame.shape[1], name, column, allow_duplicates=True)
            for row, value in zip(cells, [*column, math.nan], strict=True):
                row.append(format_number(value, 8))
    bold = places_of(matrix.best, 1)
    table = replace(to_text_table(frame.iloc[:0]), rows=cells, bold=bold, n_totals=1)
    table.header[0] = "Instance"
    caption = f"Scores, with each instance's best marked. {blocks.description}{matrix.remarks}"
    return frame, table, caption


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
