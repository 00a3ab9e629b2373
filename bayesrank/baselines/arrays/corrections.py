"""Corrections of p-values for making many comparisons."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from math import comb, isqrt
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.baselines.arrays.samples import as_sample

Correction: TypeAlias = Literal[
    "none",
    "bonferroni",
    "holm",
    "hochberg",
    "hommel",
    "finner",
    "shaffer",
    "bergmann-hommel",
    "benjamini-hochberg",
]

FOR_ALL_PAIRS = ("shaffer", "bergmann-hommel")
MAX_BERGMANN_HOMMEL = 12


def correct_pvalues(pvalues: ArrayLike, *, correction: Correction = "holm") -> Floats:
    """Corrected p-values, in the order given. Reject where they are at most alpha.

    Parameters
    ----------
    pvalues : array_like
        One family of tests. For "shaffer" and "bergmann-hommel", the two-sided tests of all pairs
        of k algorithms, in the order (1, 2), (1, 3), ..., (1, k), (2, 3), ...
    correction : str
        "bonferroni", "holm", "shaffer" and "bergmann-hommel" bound the chance of any false
        rejection, however the tests depend on each other, and each is at least as powerful as
        the one before. Bergmann-Hommel takes up to 12 algorithms. "hochberg", "hommel" and
        "finner" assume more, and "benjamini-hochberg" bounds the expected share of false
        rejections. "none" changes nothing.

    Examples
    --------
    >>> correct_pvalues([0.01, 0.04, 0.03])
    array([0.03, 0.06, 0.06])
    """
    check_choice("correction", correction, CORRECTIONS)
    values = as_sample(pvalues, "pvalues", minimum=0, on_nan="Leave out a test that was not made.")
    if ((values < 0) | (values > 1)).any():
        raise InputError("`pvalues` holds a number below 0 or above 1. Give probabilities.")
    order = np.argsort(values, kind="stable")
    corrected = np.empty_like(values)
    if correction == "bergmann-hommel":
        corrected = _bergmann_hommel(values)
        # As is usual, a larger p-value never gets a smaller corrected one; equal ones stay equal.
        running = np.maximum.accumulate(corrected[order])
        corrected = running[np.searchsorted(values[order], values, side="right") - 1]
    else:
        corrected[order] = _ON_SORTED[correction](values[order])
    return np.minimum(corrected, 1.0)


def correct_among_tested(pvalues: Floats, correction: Correction) -> Floats:
    """Correct for the tests that were made, and keep NaN for the others."""
    tested = ~np.isnan(pvalues)
    if correction in FOR_ALL_PAIRS:  # their logic needs every pair
        corrected = correct_pvalues(np.where(tested, pvalues, 1.0), correction=correction)
        return np.where(tested, corrected, np.nan)
    corrected = pvalues.copy()
    corrected[tested] = correct_pvalues(pvalues[tested], correction=correction)
    return corrected


def _remaining(p: Floats) -> Ints:
    return np.arange(len(p), 0, -1)


def _step_up(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def _finner(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.maximum.accumulate(-np.expm1(np.log1p(-p) * len(p) / _remaining(p)[::-1]))


def _hommel(p: Floats) -> Floats:
    """The closure of Simes' test: of each size, the hardest family holds the largest p-values."""
    corrected, places = p.copy(), np.arange(1, len(p) + 1)
    for size in range(2, len(p) + 1):
        simes = size * np.min(p[-size:] / places[:size])
        np.maximum(corrected, np.minimum(size * p, simes), out=corrected)
    return corrected


def _shaffer(p: Floats) -> Floats:
    """Holm's, but multiplying by the most hypotheses that can still be true together."""
    bits = bin(_possible_true_counts(_n_algorithms(p)))[:1:-1]
    possible = np.flatnonzero(np.array(list(bits)) == "1")
    most = possible[np.searchsorted(possible, _remaining(p), side="right") - 1]
    return np.maximum.accumulate(most * p)


@lru_cache(maxsize=8)
def _possible_true_counts(k: int) -> int:
    """A bit for each number of pairs that can be equal among k algorithms."""
    sets = [1]
    for size in range(1, k + 1):
        sets.append(0)
        for group in range(1, size + 1):
            sets[size] |= sets[size - group] << comb(group, 2)
    return sets[k]


def _bergmann_hommel(p: Floats) -> Floats:
    """The largest Bonferroni p-value over all sets of hypotheses that can be the true ones."""
    k = _n_algorithms(p)
    if k > MAX_BERGMANN_HOMMEL:
        raise InputError(
            f"Bergmann and Hommel's correction goes through every grouping of the algorithms, and "
            f'takes at most {MAX_BERGMANN_HOMMEL} of them, not {k}. Pass `correction="shaffer"`.'
        )
    group = _partitions(k)
    pairs = list(combinations(range(k), 2))
    n_true, smallest = np.zeros(group.shape[1], dtype=np.uint8), np.ones(group.shape[1])
    for position in np.argsort(-p):
        true = np.equal(*(group[member] for member in pairs[position]))
        n_true += true
        np.copyto(smallest, p[position], where=true)
    bound = n_true * smallest
    return np.array([bound[group[first] == group[second]].max() for first, second in pairs])


def _partitions(k: int) -> NDArray[np.int8]:
    """Every partition of k items, a column each, as the group of each item."""
    group = np.zeros((1, 1), dtype=np.int8)
    for _ in range(k - 1):
        choices = group.max(axis=0).astype(int) + 2
        newest = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
        group = np.vstack([np.repeat(group, choices, axis=1), newest.astype(np.int8)])
    return group


def _n_algorithms(p: Floats) -> int:
    k = (1 + isqrt(1 + 8 * len(p))) // 2
    if comb(k, 2) != len(p):
        raise InputError(
            f"This correction needs a p-value for every pair of algorithms, and {len(p)} is not "
            'a number of pairs. Pass `correction="holm"`.'
        )
    return k


_ON_SORTED: dict[str, Callable[[Floats], Floats]] = {
    "none": lambda p: p,
    "bonferroni": lambda p: len(p) * p,
    "holm": lambda p: np.maximum.accumulate(_remaining(p) * p),
    "hochberg": lambda p: _step_up(_remaining(p) * p),
    "hommel": _hommel,
    "finner": _finner,
    "shaffer": _shaffer,
    "benjamini-hochberg": lambda p: _step_up(p * len(p) / _remaining(p)[::-1]),
}
CORRECTIONS = (*_ON_SORTED, "bergmann-hommel")
