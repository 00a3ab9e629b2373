"""Tests and intervals for success rates."""

from collections.abc import Callable
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice, check_probability
from bayesrank.baselines.arrays.outcomes import (
    Alternative,
    Interval,
    TestResult,
    check_alternative,
    pvalue_from_tails,
)
from bayesrank.baselines.arrays.rate_pvalues import (
    chance_as_extreme,
    fisher_table,
    pooled_z,
    taillard_pvalues,
)
from bayesrank.baselines.arrays.signed_ranks import sign_pvalue

RateMethod = Literal["wilson", "exact", "jeffreys"]

_TAILLARD_NOTE = "Taillard's test rejects more often than its level claims; Boschloo's does not."


def taillard_test(
    a: int, n: int, b: int, m: int, *, alternative: Alternative = "greater"
) -> TestResult:
    """Taillard's test that `a` successes of `n` runs are a higher rate than `b` of `m`.

    The p-value is the maximum over p of P(Bin(n, p) >= a) P(Bin(m, p) <= b). The test rejects
    more often than it claims: see `true_size`. Given `Results` and `target=`, see `pairwise`.

    Parameters
    ----------
    a, n, b, m : int
        The successes and runs of the first method, and those of the second.
    alternative : {"greater", "less", "two-sided"}
        One-sided by default, as published. Two-sided is twice the smaller tail.

    Returns
    -------
    TestResult
        The statistic and the effect size are `a / n - b / m`.

    Examples
    --------
    >>> round(taillard_test(3, 3, 0, 4).pvalue, 4)
    0.0084
    """
    a, n, b, m = _checked(a, n, b, m, alternative)
    greater, less = taillard_pvalues([a, b], [n, m], [b, a], [m, n])
    pvalue = pvalue_from_tails(less, greater, alternative)
    return _outcome("Taillard", (a, n, b, m), a / n - b / m, pvalue, alternative, _TAILLARD_NOTE)


def fisher_test(
    a: int, n: int, b: int, m: int, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """Fisher's exact test of `a` successes of `n` runs against `b` of `m`.

    Given `Results` and `target=`, see `pairwise`.

    Parameters
    ----------
    a, n, b, m : int
        The successes and runs of the first method, and those of the second.
    alternative : {"two-sided", "less", "greater"}
        "greater" claims that the first rate is higher. Two-sided sums all tables that are no
        more likely than the observed one.

    Returns
    -------
    TestResult
        The statistic and the effect size are `a / n - b / m`.
    """
    from scipy.stats import fisher_exact

    a, n, b, m = _checked(a, n, b, m, alternative)
    pvalue = float(fisher_exact([[a, n - a], [b, m - b]], alternative=alternative).pvalue)
    return _outcome("Fisher", (a, n, b, m), a / n - b / m, pvalue, alternative)


def barnard_test(
    a: int, n: int, b: int, m: int, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """Barnard's exact unconditional test, for up to 1,000 runs a side.

    The arguments are those of `fisher_test`. The statistic is the pooled z, and the two-sided test
    orders outcomes by its absolute value. Given `Results` and `target=`, see `pairwise`.
    """
    a, n, b, m = _checked(a, n, b, m, alternative)
    z = pooled_z(n, m)
    extremeness = {"greater": z, "less": -z, "two-sided": np.abs(z)}[alternative]
    pvalue = chance_as_extreme(extremeness, extremeness[a, b])
    return _outcome("Barnard", (a, n, b, m), z[a, b], pvalue, alternative)


def boschloo_test(
    a: int, n: int, b: int, m: int, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """Boschloo's exact unconditional test, for up to 1,000 runs a side.

    One-sided, it keeps its level and is never less powerful than Fisher's. The arguments are those
    of `fisher_test`. The statistic is Fisher's one-sided p-value, and two-sided is twice the
    smaller tail. Given `Results` and `target=`, see `pairwise`.
    """
    a, n, b, m = _checked(a, n, b, m, alternative)
    higher = fisher_table(n, m)
    lower = higher[::-1, ::-1]  # successes and failures exchanged
    less, greater = (chance_as_extreme(-table, -table[a, b]) for table in (lower, higher))
    tails = {"less": lower[a, b], "greater": higher[a, b]}
    statistic = tails.get(alternative, min(tails.values()))
    pvalue = pvalue_from_tails(less, greater, alternative)
    return _outcome("Boschloo", (a, n, b, m), statistic, pvalue, alternative)


RATE_TESTS: dict[str, Callable[..., TestResult]] = {
    "taillard": taillard_test,
    "fisher": fisher_test,
    "barnard": barnard_test,
    "boschloo": boschloo_test,
}


def mcnemar_test(
    only_first: int, only_second: int, *, alternative: Alternative = "two-sided"
) -> TestResult:
    """McNemar's exact test of two success rates on the same instances.

    Given `Results` and `target=`, see `pairwise`.

    Parameters
    ----------
    only_first, only_second : int
        On how many instances the first method alone succeeded, and the second alone.
    alternative : {"two-sided", "less", "greater"}
        "greater" claims that the first rate is higher.

    Returns
    -------
    TestResult
        The statistic is `only_first`, and the effect size its share of both counts.
    """
    check_alternative(alternative)
    first, second = _whole("only_first", only_first, 0), _whole("only_second", only_second, 0)
    discordant = first + second
    return TestResult(
        test="McNemar",
        statistic=float(first),
        pvalue=sign_pvalue(first, second, alternative),
        alternative=alternative,
        sizes=(discordant, discordant),
        method="exact",
        effect_size=first / discordant if discordant else 0.5,
        effect_name="share of discordant pairs",
        notes=() if discordant else ("Both methods succeed on the same instances.",),
    )


def rate_interval(
    successes: int, n: int, *, level: float = 0.95, method: RateMethod = "wilson"
) -> Interval:
    """A confidence interval for a success rate. Given `Results`, see `success_rates`.

    Parameters
    ----------
    successes, n : int
        The successes, and the independent runs.
    level : float
    method : {"wilson", "exact", "jeffreys"}
        Wilson's and Jeffreys' cover about as often as they claim. The exact one (Clopper and
        Pearson's) is wider, and never covers less often.

    Examples
    --------
    >>> interval = rate_interval(10, 10)
    >>> round(interval.ci_low, 3), interval.ci_high
    (0.722, 1.0)
    """
    successes, n = _successes_and_runs("successes", successes, "n", n)
    low, high = rate_bounds(successes, n, check_probability("level", level), method)
    return Interval(
        estimate=successes / n,
        ci_low=float(low),
        ci_high=float(high),
        level=level,
        method=method,
        n=n,
    )


def rate_bounds(
    successes: ArrayLike, n: ArrayLike, level: float, method: RateMethod = "wilson"
) -> tuple[Floats, Floats]:
    """The ends of `rate_interval`, element by element."""
    check_choice("method", method, ("wilson", "exact", "jeffreys"))
    wins, runs = np.asarray(successes, dtype=float), np.asarray(n, dtype=float)
    tail = (1 - level) / 2

    def lower(k: Floats) -> Floats:
        if method == "wilson":
            z = -special.ndtri(tail)
            end = (k + z**2 / 2 - z * np.sqrt(k * (runs - k) / runs + z**2 / 4)) / (runs + z**2)
        elif method == "exact":
            end = special.betaincinv(np.maximum(k, 1), runs - k + 1, tail)
        else:
            end = special.betaincinv(k + 0.5, runs - k + 0.5, tail)
        return np.where(k == 0, 0.0, end)

    return lower(wins), 1 - lower(runs - wins)


def _checked(a: int, n: int, b: int, m: int, alternative: object) -> tuple[int, int, int, int]:
    check_alternative(alternative)
    return (*_successes_and_runs("a", a, "n", n), *_successes_and_runs("b", b, "m", m))


def _successes_and_runs(name: str, successes: int, runs_name: str, runs: int) -> tuple[int, int]:
    successes, runs = _whole(name, successes, 0), _whole(runs_name, runs, 1)
    if successes > runs:
        raise InputError(
            f"`{name}` is {successes} and `{runs_name}` is {runs}: more successes than runs. "
            "Give each method's successes first, and then its runs."
        )
    return successes, runs


def _whole(name: str, count: object, minimum: int) -> int:
    if not isinstance(count, Real) or not minimum <= float(count) <= 1e9 or float(count) % 1:
        raise InputError(
            f"`{name}` is {count!r}. Give a count: a whole number from {minimum} to 1e9."
        )
    return int(float(count))


def _outcome(
    test: str,
    counts: tuple[int, int, int, int],
    statistic: float,
    pvalue: float,
    alternative: Alternative,
    *notes: str,
) -> TestResult:
    a, n, b, m = counts
    return TestResult(
        test=test,
        statistic=float(statistic),
        pvalue=pvalue,
        alternative=alternative,
        sizes=(n, m),
        method="exact",
        effect_size=a / n - b / m,
        effect_name="difference in rates",
        notes=notes,
    )
