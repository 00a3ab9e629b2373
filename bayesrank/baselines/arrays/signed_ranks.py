"""Paired tests that need no mean: Wilcoxon's signed ranks, and signs."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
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
from bayesrank.baselines.arrays.samples import PairedDifferences, paired_differences

EXACT_BY_DEFAULT, EXACT_AT_MOST = 50, 1000


def wilcoxon(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    alternative: Alternative = "two-sided",
    method: Literal["auto", "exact", "asymptotic"] = "auto",
) -> TestResult:
    """Wilcoxon's signed-rank test of paired scores. Given `Results`, see `pairwise`.

    Zero differences are dropped, and differences that agree to 12 significant digits of their
    inputs tie. A failure against a finisher is the largest difference; two failures tie.

    Parameters
    ----------
    x, y : array_like
        One score each per instance. Without `y`, `x` holds the differences.
    alternative : {"two-sided", "less", "greater"}
        "less" claims that `x` tends to lie below `y`.
    method : {"auto", "exact", "asymptotic"}
        The exact distribution allows for ties, and "auto" takes it for up to 50 differences that
        are not zero. The normal approximation has a tie correction and no continuity correction.

    Returns
    -------
    TestResult
        The statistic is the rank sum of the positive differences. The effect size is the
        rank-biserial correlation, from -1 (`x` is always lower) to 1.

    Examples
    --------
    >>> wilcoxon([3, 5, 4, 8, 6, 7], [1, 2, 3, 4, 5, 1]).pvalue
    0.03125
    """
    check_alternative(alternative)
    return signed_rank_test(paired_differences(x, y), alternative, method)


def signed_rank_test(
    differences: PairedDifferences, alternative: Alternative, method: str = "auto"
) -> TestResult:
    """See `wilcoxon`."""
    n, columns = len(differences.values), signed_rank_tests(differences, alternative, method)
    return TestResult(
        test="Wilcoxon signed-rank",
        alternative=alternative,
        sizes=(n, n),
        effect_name="rank-biserial correlation",
        notes=_notes_on_ties(int((differences.values == 0).sum()), n),
        **{name: column.item() for name, column in columns.items()},
    )


def signed_rank_tests(
    differences: PairedDifferences, alternative: Alternative, method: str = "auto"
) -> dict[str, NDArray[Any]]:
    """The `statistic`, `effect_size`, `method` and `pvalue` of each row of differences."""
    check_choice("method", method, ("auto", "exact", "asymptotic"))
    signed = np.atleast_2d(differences.signed_ranks())
    n = np.count_nonzero(signed, axis=1)
    total, positive = n * (n + 1) / 2, np.maximum(signed, 0).sum(axis=1)
    z = (positive - total / 2) / np.sqrt(np.maximum((signed**2).sum(axis=1), 1) / 4)
    less, greater = special.ndtr(z), special.ndtr(-z)
    exact = n <= {"exact": np.inf, "auto": EXACT_BY_DEFAULT, "asymptotic": 0}[method]
    doubled = np.sort(2 * np.abs(signed[exact])).astype(int)
    for row, ranks in zip(np.flatnonzero(exact), doubled.tolist(), strict=True):
        at_most = _signed_rank_cdf(tuple(ranks[len(ranks) - n[row] :]))
        less[row] = at_most[int(2 * positive[row])]
        greater[row] = at_most[int(2 * (total[row] - positive[row]))]
    tails = zip(less.tolist(), greater.tolist(), strict=True)
    return {
        "statistic": positive,
        "effect_size": (2 * positive - total) / np.maximum(total, 1),
        "method": np.where(exact, "exact", "asymptotic"),
        "pvalue": np.array([pvalue_from_tails(*each, alternative) for each in tails]),
    }


@lru_cache(maxsize=16)
def _signed_rank_cdf(doubled_ranks: tuple[int, ...]) -> Floats:
    """P(twice the positive rank sum <= s) for each s, over all patterns of signs."""
    if len(doubled_ranks) > EXACT_AT_MOST:
        raise InputError(
            f"The exact signed-rank test takes at most {EXACT_AT_MOST:,} differences, and there "
            f'are {len(doubled_ranks):,}. Pass `method="asymptotic"`, which is accurate here.'
        )
    counts = np.zeros(sum(doubled_ranks) + 1)
    counts[0], reach = 1.0, 1
    for rank in doubled_ranks:
        counts[rank : rank + reach] += counts[:reach].copy()
        reach += rank
    return np.asarray(np.cumsum(counts) / 2.0 ** len(doubled_ranks))


def sign_test(
    x: ArrayLike, y: ArrayLike | None = None, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """The exact sign test of paired scores, with ties dropped. Given `Results`, see `pairwise`.

    Parameters
    ----------
    x, y : array_like
        One score each per instance. Without `y`, `x` holds the differences.
    alternative : {"two-sided", "less", "greater"}
        "less" claims that `x` is more often below `y` than above.

    Returns
    -------
    TestResult
        The statistic counts the positive differences. The effect size is their share of all
        pairs less that of the negative ones.

    Examples
    --------
    >>> sign_test([1, 1, 1, 1, 1, 1, 1, -1]).pvalue
    0.0703125
    """
    check_alternative(alternative)
    return count_signs(paired_differences(x, y), alternative)


def count_signs(differences: PairedDifferences, alternative: Alternative) -> TestResult:
    """See `sign_test`."""
    n = len(differences.values)
    above, below = int((differences.values > 0).sum()), int((differences.values < 0).sum())
    return TestResult(
        test="Sign",
        statistic=float(above),
        pvalue=sign_pvalue(above, below, alternative),
        alternative=alternative,
        sizes=(n, n),
        method="exact",
        effect_size=(above - below) / n,
        effect_name="net share of pairs",
        notes=_notes_on_ties(n - above - below, n),
    )


def sign_pvalue(above: int, below: int, alternative: Alternative) -> float:
    """The binomial p-value of `above` heads and `below` tails from a fair coin."""
    less = special.betainc(below, above + 1, 0.5) if below else 1.0
    greater = special.betainc(above, below + 1, 0.5) if above else 1.0
    return pvalue_from_tails(less, greater, alternative)


def _notes_on_ties(n_ties: int, n_pairs: int) -> tuple[str, ...]:
    if n_ties == n_pairs:
        return ("All scores tie.",)
    return (f"Ties are left out: {n_ties} of {n_pairs} pairs.",) if n_ties else ()
