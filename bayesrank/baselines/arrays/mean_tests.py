"""Tests of two means that assume no distribution: the bootstrap and the permutation test."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import comb
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.validation import Seed, check_choice, check_count
from bayesrank.baselines.arrays.outcomes import (
    Alternative,
    TestResult,
    check_alternative,
    pvalue_from_tails,
)
from bayesrank.baselines.arrays.resampling import (
    Resampler,
    batches,
    generator,
    row_means,
    studentised,
)
from bayesrank.baselines.arrays.samples import as_sample, paired_differences, require_finite
from bayesrank.data.tie_rule import RELATIVE_PRECISION

# Exact permutation tests list the subset sums of each half of the scores.
SUMS_BY_DEFAULT, SUMS_AT_MOST = 2**15, 2**22
DEFAULT_RESAMPLES = {"bootstrap": 2000, "permutation": 9999}


def bootstrap_test(
    x: ArrayLike,
    y: ArrayLike,
    *,
    paired: bool = False,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES["bootstrap"],
    rng: Seed = None,
) -> TestResult:
    """The bootstrap test of two means, whose variances may differ. Given `Results`, see `pairwise`.

    The statistic is t = (mean x - mean y) / sqrt(var x / n + var y / m), with 0/0 = 0 and x/0
    infinite. Both samples are shifted to one mean and resampled. For "less", the p-value is
    (1 + the number of resampled t at or below the observed one) / (`n_resamples` + 1).

    Parameters
    ----------
    x, y : array_like
        At least two finite scores each.
    paired : bool
        Whether to resample the differences `x - y` instead.
    alternative : {"two-sided", "less", "greater"}
        "less" claims that `x` has the lower mean. Two-sided is twice the smaller tail.
    n_resamples : int
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    TestResult
        The effect size is mean x - mean y.
    """
    check_alternative(alternative)
    check_count("n_resamples", n_resamples)
    first, second = as_sample(x, "x", minimum=2), as_sample(y, "y", minimum=2)
    require_finite(first, second)
    if paired:
        differences = paired_differences(first, second)
        terms, size = [differences.values], differences.largest_input
    else:
        terms, size = [first, -second], max(np.abs(first).max(), np.abs(second).max())
    gap = float(sum(term.mean() for term in terms))
    terms = [np.sort(term) / (size or 1.0) for term in terms]  # squares must not overflow
    observed = float(_t_of_sum([term[None] for term in terms])[0])
    resampled = _resampled_t([term - term.mean() for term in terms], n_resamples, generator(rng))
    slack = 1e-9 * abs(observed) if np.isfinite(observed) else 0.0
    constant = all(np.ptp(term) <= RELATIVE_PRECISION for term in terms)
    return TestResult(
        test="Paired bootstrap" if paired else "Bootstrap",
        statistic=observed,
        pvalue=pvalue_from_tails(*_sampled_tails(resampled, observed, slack), alternative),
        alternative=alternative,
        sizes=(len(first), len(second)),
        method="sampled",
        effect_size=gap if observed else 0.0,
        effect_name="difference in means",
        notes=("Nothing varies, so the p-value ignores the number of runs.",) if constant else (),
    )


def _t_of_sum(terms: list[Floats]) -> Floats:
    """Row by row, the sum of the terms' means over its standard error."""
    total = sum(row_means(rows) for rows in terms)
    variance = sum(Resampler.plain(rows.shape[1]).error_of_mean(rows) ** 2 for rows in terms)
    return studentised(np.asarray(total), np.sqrt(variance), RELATIVE_PRECISION)


def _resampled_t(terms: list[Floats], total: int, rng: np.random.Generator) -> Iterator[Floats]:
    for rows in batches(total, sum(map(len, terms))):
        yield _t_of_sum(
            [term.take(Resampler.plain(len(term)).draw(len(rows), rng)) for term in terms]
        )


def _sampled_tails(values: Iterable[Floats], observed: float, slack: float) -> tuple[float, float]:
    """The shares at or below, and at or above, with the observed value counted in."""
    below = above = total = 1
    for batch in values:
        below += int(np.count_nonzero(batch <= observed + slack))
        above += int(np.count_nonzero(batch >= observed - slack))
        total += len(batch)
    return below / total, above / total


def permutation_test(
    x: ArrayLike,
    y: ArrayLike,
    *,
    paired: bool = False,
    alternative: Alternative = "two-sided",
    method: Literal["auto", "exact", "sampled"] = "auto",
    n_resamples: int = DEFAULT_RESAMPLES["permutation"],
    rng: Seed = None,
) -> TestResult:
    """The permutation test of a difference in means. Given `Results`, see `pairwise`.

    Parameters
    ----------
    x, y : array_like
        Finite scores.
    paired : bool
        Whether scores are exchanged within each pair only.
    alternative : {"two-sided", "less", "greater"}
        "less" claims that `x` has the lower mean. Two-sided is twice the smaller tail.
    method : {"auto", "exact", "sampled"}
        "auto" is exact up to 30 pairs, or 30 scores in all, or equal work. "exact" reaches 44.
    n_resamples : int
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    TestResult
        The statistic and the effect size are mean x - mean y.

    Examples
    --------
    >>> permutation_test([1, 2, 3], [4, 5, 9]).pvalue
    0.1
    """
    check_alternative(alternative)
    check_choice("method", method, ("auto", "exact", "sampled"))
    check_count("n_resamples", n_resamples)
    first, second = as_sample(x, "x"), as_sample(y, "y")
    require_finite(first, second)
    subset = _among_differences(first, second) if paired else _among_scores(first, second)
    pool, size = subset.pool, subset.size
    half = (len(pool) + 1) // 2
    # Capped, since past 64 scores the count only has to be too large.
    n_sums = sum(comb(half, k) for k in range(min(half if size is None else size, 64) + 1))
    exact = method == "exact" or (method == "auto" and n_sums <= SUMS_BY_DEFAULT)
    if exact and n_sums > SUMS_AT_MOST:
        raise InputError(
            f"{len(pool):,} values have too many permutations to count them all. "
            'Pass `method="sampled"`.'
        )
    if exact:
        tails = _exact_tails(subset)
    else:
        sums = _random_sums(pool, size, n_resamples, generator(rng))
        tails = _sampled_tails(sums, subset.observed, subset.slack)
    gap = subset.gap if abs(subset.gap) * len(first) > subset.slack else 0.0
    return TestResult(
        test="Paired permutation" if paired else "Permutation",
        statistic=gap,
        pvalue=pvalue_from_tails(*tails, alternative),
        alternative=alternative,
        sizes=(len(first), len(second)),
        method="exact" if exact else "sampled",
        effect_size=gap,
        effect_name="difference in means",
        notes=() if (np.abs(pool) > subset.slack).any() else ("All scores tie.",),
    )


@dataclass(frozen=True, kw_only=True)
class _Subset:
    """A permutation picks a subset of `pool`, of any size if `size` is None.

    The subset's sum rises with the difference in means, and is `observed` where that is `gap`.
    Sums within `slack` are equal.
    """

    pool: Floats
    size: int | None
    observed: float
    gap: float
    slack: float


def _among_differences(first: Floats, second: Floats) -> _Subset:
    differences = paired_differences(first, second)
    values = differences.values
    return _Subset(
        pool=np.sort(np.abs(values[values != 0])),
        size=None,
        observed=float(values[values > 0].sum()),
        gap=float(values.mean()),
        slack=RELATIVE_PRECISION * differences.largest_input,
    )


def _among_scores(first: Floats, second: Floats) -> _Subset:
    if len(first) > len(second):
        return _among_scores(-second, -first)
    scores = np.concatenate([first, second])
    pool = scores - np.median(scores)
    return _Subset(
        pool=np.sort(pool),
        size=len(first),
        observed=float(pool[: len(first)].sum()),
        gap=float(first.mean() - second.mean()),
        slack=RELATIVE_PRECISION * float(np.abs(scores).max()),
    )


def _random_sums(
    pool: Floats, size: int | None, total: int, rng: np.random.Generator
) -> Iterator[Floats]:
    for rows in batches(total, len(pool)):
        if size is None:
            yield rng.integers(2, size=(len(rows), len(pool)), dtype=bool) @ pool
        else:
            yield rng.permuted(np.tile(pool, (len(rows), 1)), axis=1)[:, :size].sum(axis=1)


def _exact_tails(subset: _Subset) -> tuple[float, float]:
    """The shares of subsets that sum to at most, and at least, the observed: halves meet halves."""
    left, right = (_subset_sums(subset.pool[start::2], subset.size) for start in (0, 1))
    observed, slack = subset.observed, subset.slack
    below = above = total = 0
    for ones, others in zip(left, right[::-1], strict=True):
        others = np.sort(others)
        needed = np.sort(observed - ones)
        below += int(np.searchsorted(others, needed + slack, side="right").sum())
        above += int((len(others) - np.searchsorted(others, needed - slack, side="left")).sum())
        total += len(ones) * len(others)
    return below / total, above / total


def _subset_sums(values: Floats, size: int | None) -> list[Floats]:
    """The sums of the subsets of each size up to `size`; without a size, of all in one array."""
    sums = [np.zeros(1)] + [np.empty(0)] * (size or 0)
    for value in values:
        if size is None:
            sums = [np.concatenate([sums[0], sums[0] + value])]
        else:
            sums[1:] = [np.concatenate([sums[k + 1], sums[k] + value]) for k in range(size)]
    return sums
