"""Which counts of successes are significant, and how often a test of rates really rejects."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_percent
from bayesrank._core.validation import check_choice, check_count, check_probability
from bayesrank.baselines.arrays.outcomes import Alternative, is_significant
from bayesrank.baselines.arrays.rate_pvalues import (
    MAX_UNCONDITIONAL_RUNS,
    all_outcomes,
    chance_as_extreme,
    fisher_table,
    largest_chance,
    pooled_z,
    taillard_pvalues,
)
from bayesrank.baselines.arrays.rates import RATE_TESTS, rate_interval

MAX_TABLE_RUNS = 60


def proportion_table(
    alpha: float = 0.05, max_n: int = 15, *, layout: Literal["long", "printed"] = "long"
) -> pd.DataFrame:
    """The fewest successes `a` of `n` that beat `b` of `m`, by Taillard's one-sided test.

    Parameters
    ----------
    alpha : float
        The significance level.
    max_n : int
        The most runs of either method, up to 60.
    layout : {"long", "printed"}
        A row for each `n`, `m` and `b` that some `a` beats; or, as published, a row for each `m`
        and a column for each `n`, holding the couples (a,b).

    Returns
    -------
    pandas.DataFrame
        `attrs` holds a `caption`.

    Examples
    --------
    >>> proportion_table(0.01, 4).to_dict("records")[0]
    {'n': 4, 'm': 3, 'a': 4, 'b': 0}
    """
    check_probability("alpha", alpha)
    check_choice("layout", layout, ("long", "printed"))
    if check_count("max_n", max_n) > MAX_TABLE_RUNS:
        raise InputError(
            f"`max_n=` is {max_n}, and a table takes at most {MAX_TABLE_RUNS}. "
            "For more runs, test the counts themselves."
        )
    m, n, b = np.indices((max_n + 1,) * 3).reshape(3, -1)
    m, n, b = (column[(n > 0) & (b < m)] for column in (m, n, b))
    a = _fewest_significant(n, b, m, alpha)
    table = pd.DataFrame({"n": n, "m": m, "a": a, "b": b})[a <= n].reset_index(drop=True)
    if layout == "printed":
        couples = pd.Series([f"({a},{b})" for a, b in zip(table["a"], table["b"], strict=True)])
        table = couples.groupby([table["m"], table["n"]]).agg(" ".join).unstack(fill_value="")
    table.attrs["caption"] = (
        f"Couples (a,b): at least a successes of n runs beat at most b of m, by Taillard's "
        f"one-sided test at alpha = {alpha:g}. The test rejects more often than it claims."
    )
    return table


def true_size(n: int, m: int, *, alpha: float = 0.05, test: str = "taillard") -> float:
    """How often a one-sided test of two equal success rates rejects, at the worst such rate.

    Parameters
    ----------
    n, m : int
        The runs of each method, up to 1,000.
    alpha : float
        The level that the test claims.
    test : {"taillard", "fisher", "barnard", "boschloo"}

    Examples
    --------
    >>> round(true_size(10, 10), 3), round(true_size(15, 15), 2)
    (0.058, 0.1)
    """
    n, m = check_count("n", n), check_count("m", m)
    check_probability("alpha", alpha)
    check_choice("test", test, RATE_TESTS)
    a, b = all_outcomes(n, m)
    if test == "taillard":
        return largest_chance(
            a >= _fewest_significant(np.full_like(b, n), b, np.full_like(b, m), alpha)
        )
    if test == "fisher":
        return largest_chance(is_significant(fisher_table(n, m), alpha))
    return _largest_size_within(pooled_z(n, m) if test == "barnard" else -fisher_table(n, m), alpha)


def _fewest_significant(n: Ints, b: Ints, m: Ints, alpha: float) -> Ints:
    """The smallest `a` that Taillard's test accepts, or n + 1. Its p-value falls as `a` grows."""
    low, high = np.zeros_like(n), n + 1
    while (open_ := high - low > 1).any():
        middle = (low[open_] + high[open_]) // 2
        enough = is_significant(taillard_pvalues(middle, n[open_], b[open_], m[open_]), alpha)
        low[open_] = np.where(enough, low[open_], middle)
        high[open_] = np.where(enough, middle, high[open_])
    return high


def _largest_size_within(extremeness: Floats, alpha: float) -> float:
    """An unconditional test's p-value is the size of its region, so find the last one in alpha."""
    thresholds = np.unique(extremeness)[::-1]
    low, high, size = -1, len(thresholds), 0.0
    while high - low > 1:
        middle = (low + high) // 2
        chance = chance_as_extreme(extremeness, thresholds[middle])
        if is_significant(chance, alpha):
            low, size = middle, chance
        else:
            high = middle
    return size


def compare_rates(
    a: int,
    n: int,
    b: int,
    m: int,
    *,
    tests: Sequence[str] | None = None,
    alternative: Alternative = "greater",
    alpha: float = 0.05,
) -> pd.DataFrame:
    """A row per test of two rates, with the rates' intervals among the `notes` in `attrs`."""
    check_probability("alpha", alpha)
    small = max(n, m) <= MAX_UNCONDITIONAL_RUNS
    keys = tests or (["boschloo", "barnard"] * small + ["fisher", "taillard"])
    outcomes = [RATE_TESTS[key](a, n, b, m, alternative=alternative) for key in keys]
    names = pd.Index([outcome.test for outcome in outcomes], name="test")
    table = pd.DataFrame({"pvalue": [outcome.pvalue for outcome in outcomes]}, names)
    table["significant"] = is_significant(table["pvalue"], alpha)
    notes = [_rate_text("First", a, n, 1 - alpha), _rate_text("Second", b, m, 1 - alpha)]
    if small and alternative != "two-sided":
        table["true_size"] = [true_size(n, m, alpha=alpha, test=key) for key in keys]
        notes.append(
            "The true size is how often the test rejects, at worst, if the rates are equal."
        )
    table.attrs["notes"] = [*notes, *(note for outcome in outcomes for note in outcome.notes)]
    return table


def _rate_text(name: str, successes: int, n: int, level: float) -> str:
    found = rate_interval(successes, n, level=level)
    rate, low, high = map(format_percent, (found.estimate, found.ci_low, found.ci_high))
    interval = f"{100 * level:g}% Wilson interval"
    return f"{name}: {successes:,} of {n:,} runs, {rate} ({interval} {low} to {high})."
