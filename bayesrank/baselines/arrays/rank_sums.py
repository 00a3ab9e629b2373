"""The Mann-Whitney test of two independent samples."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.baselines.arrays.outcomes import (
    Alternative,
    TestResult,
    check_alternative,
    pvalue_from_tails,
)
from bayesrank.baselines.arrays.samples import as_sample, mid_ranks

# The exact distribution costs the square of (n + m) * min(n, m).
EXACT_BY_DEFAULT, EXACT_AT_MOST = 60 * 30, 200 * 100


def mann_whitney(
    x: ArrayLike,
    y: ArrayLike,
    *,
    alternative: Alternative = "two-sided",
    method: Literal["auto", "exact", "asymptotic"] = "auto",
) -> TestResult:
    """The Mann-Whitney test of two independent samples. Given `Results`, see `pairwise`.

    Parameters
    ----------
    x, y : array_like
        The scores of independent runs. Infinite scores rank at the ends, and tie.
    alternative : {"two-sided", "less", "greater"}
        "less" claims that `x` tends to lie below `y`.
    method : {"auto", "exact", "asymptotic"}
        The exact distribution allows for ties. "auto" takes it up to 30 runs against 30, or
        equal work. The normal approximation has tie and continuity corrections.

    Returns
    -------
    TestResult
        The statistic is U of `x`. The effect size is Vargha and Delaney's A12: the chance that a
        value of `x` exceeds one of `y`, with a tie as half.

    Examples
    --------
    >>> result = mann_whitney([1, 2, 3], [4, 5, 6], alternative="less")
    >>> result.pvalue, result.effect_size
    (0.05, 0.0)
    """
    check_alternative(alternative)
    first, second = as_sample(x, "x"), as_sample(y, "y")
    return rank_sum_test(
        mid_ranks(np.concatenate([first, second])), len(first), alternative, method
    )


def rank_sum_test(
    ranks: Floats, n: int, alternative: Alternative, method: str = "auto"
) -> TestResult:
    """`mann_whitney` of the first `n` mid-ranks against the rest."""
    check_choice("method", method, ("auto", "exact", "asymptotic"))
    m = len(ranks) - n
    u = float(ranks[:n].sum() - n * (n + 1) / 2)
    all_tie = bool((ranks == ranks[0]).all())
    small = (n + m) * min(n, m) <= EXACT_BY_DEFAULT
    exact = method == "exact" or all_tie or (method == "auto" and small)
    if all_tie:
        less = greater = 1.0
    elif exact:
        less, greater = _exact_tails(ranks, n)
    else:
        sd = np.sqrt(n * m * ranks.var() / (n + m - 1))
        less, greater = special.ndtr((np.array([u - n * m / 2, n * m / 2 - u]) + 0.5) / sd)
    return TestResult(
        test="Mann-Whitney",
        statistic=u,
        pvalue=pvalue_from_tails(less, greater, alternative),
        alternative=alternative,
        sizes=(n, m),
        method="exact" if exact else "asymptotic",
        effect_size=u / (n * m),
        effect_name="A12",
        notes=("All scores tie.",) if all_tie else (),
    )


def _exact_tails(ranks: Floats, n: int) -> tuple[float, float]:
    """The chances that the first `n` ranks sum to at most, and to at least, what they do."""
    if 2 * n > len(ranks):
        return _exact_tails(ranks[::-1], len(ranks) - n)[::-1]
    if len(ranks) * n > EXACT_AT_MOST:
        raise InputError(
            f"{n:,} runs against {len(ranks) - n:,} are too many for the exact Mann-Whitney test, "
            'whose limit is the work of 100 against 100. Pass `method="asymptotic"`.'
        )
    doubled = (2 * ranks).astype(int)
    counts = _rank_sum_counts(tuple(np.sort(doubled).tolist()), n)
    observed, total = doubled[:n].sum(), counts.sum()
    return counts[: observed + 1].sum() / total, counts[observed:].sum() / total


@lru_cache(maxsize=16)
def _rank_sum_counts(ranks: tuple[int, ...], n: int) -> Floats:
    """In how many ways `n` of the sorted whole `ranks` give each sum."""
    counts = np.zeros((n + 1, sum(ranks[-n:]) + ranks[-1] + 1))
    counts[0, 0] = 1.0
    cumulative = np.concatenate([[0], np.cumsum(ranks)]).tolist()
    for seen, rank in enumerate(ranks):
        # Only these numbers of picks so far can still end at n, and only with these sums.
        fewest, most = max(0, n - (len(ranks) - seen)), min(seen, n - 1)
        low, high = cumulative[fewest], cumulative[seen] - cumulative[seen - most] + 1
        before = counts[fewest : most + 1, low:high].copy()
        counts[fewest + 1 : most + 2, low + rank : high + rank] += before
    return counts[n].copy()
