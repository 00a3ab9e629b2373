"""Rows grouped by the labels of several columns."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Ints
from bayesrank.readers.parsing.columns import Column, Labels, first_rows


class Key:
    """The groups of rows that agree in all `parts`, numbered in order of first appearance."""

    def __init__(self, parts: Sequence["Column | Labels | Key"], n_rows: int) -> None:
        codes: Ints = np.zeros(n_rows, dtype=np.int64)
        size = 1
        for position, part in enumerate(parts):
            labels = part.labels if isinstance(part, Column) else part
            if position == 0:
                codes, size = labels.codes, len(labels)
            elif len(labels) > 1 and size < n_rows:
                codes, distinct = pd.factorize(codes.astype(np.int64) * len(labels) + labels.codes)
                size = len(distinct)
        self.codes: Ints = codes
        self._size = size

    def __len__(self) -> int:
        return self._size

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each group."""
        return first_rows(self.codes, self._size)

    @property
    def is_unique(self) -> bool:
        """Whether every row is a group of its own."""
        return self._size == len(self.codes)

    def split_by(self, *parts: "Column | Labels | Key") -> "Key":
        """The finer groups."""
        return Key([self, *parts], len(self.codes))

    def determines(self, column: Column) -> bool:
        """Whether the column is constant within each group."""
        numbers = column.plain_numbers
        if numbers is not None and column.role not in {"instance", "algorithm", "run"}:
            return np.array_equal(numbers, numbers[self.first_rows][self.codes], equal_nan=True)
        codes = column.labels.codes
        return np.array_equal(codes, codes[self.first_rows][self.codes])


def has_repeats(parts: Sequence[Column | Labels | Key], n_rows: int) -> bool:
    """Whether two rows agree in all parts. Sorting is faster here than hashing."""
    codes, size = np.zeros(n_rows, dtype=np.int64), 1
    for part in parts:
        labels = part.labels if isinstance(part, Column) else part
        size *= len(labels)
        if size >= 2**63:
            return not Key(parts, n_rows).is_unique
        codes = codes * len(labels) + labels.codes
    if size < n_rows:
        return True
    codes.sort()
    return bool((codes[1:] == codes[:-1]).any())
