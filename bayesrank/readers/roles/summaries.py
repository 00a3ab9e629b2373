"""Whether the numbers bear out a name like 'Mean' or 'Best', which an algorithm may have too."""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.readers.parsing import vocabulary

_CENTRES = {"mean", "median", "average"}
_EXTREMES = {"best", "worst", "min", "max", "minimum", "maximum", "oracle", "vbs", "virtual best"}


def may_be_either(name: str) -> bool:
    """Whether the name fits both a summary and an algorithm."""
    return " ".join(vocabulary.words_of(name)) in {*_CENTRES, *_EXTREMES, "rank"}


def sums_up(name: str, values: Floats, others: Floats) -> bool | None:
    """Whether `values` are what `name` says of `others`; None where the numbers cannot tell.

    `others` has a row for each algorithm, and a column for each of the values.
    """
    word = " ".join(vocabulary.words_of(name))
    if not may_be_either(name) or len(others) < 2:
        return None
    known = np.isfinite(values) & np.isfinite(others).all(axis=0)
    if known.sum() < 3:
        return None
    values, low, high = values[known], others[:, known].min(axis=0), others[:, known].max(axis=0)
    if word == "rank":
        return False if (values < 1).any() else None
    if word in _CENTRES:
        # A mean may have been rounded more coarsely than the scores.
        slack = 0.01 * np.maximum(np.abs(low), np.abs(high))
        return False if np.mean((values < low - slack) | (values > high + slack)) > 0.3 else None
    if any((values == end).all() for end in (low, high)):
        return True
    if min(np.mean(values > low), np.mean(values < high)) < 0.3:
        # The best known result bounds the others, and is often reached.
        return True if word == "best" and ((values == low) | (values == high)).any() else None
    return False
