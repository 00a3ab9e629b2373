"""Kruskal-Wallis, analysis of variance, and chi-square for tables of counts."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, warn
from bayesrank.baselines.arrays.outcomes import OmnibusResult
from bayesrank.baselines.arrays.samples import unit_of
from bayesrank.data.tie_rule import RELATIVE_PRECISION

SMALL_EXPECTED_COUNT = 5


def chi_square_test(counts: ArrayLike) -> OmnibusResult:
    """Pearson's chi-square test that the rows of a table of counts have the same proportions.

    There is no continuity correction. It warns where an expected count is below 5. For `Results`
    and a target, use `omnibus`.

    Parameters
    ----------
    counts : array_like of shape (r, c)
        Such as a row per algorithm, with its successes and failures.

    Returns
    -------
    OmnibusResult
        The effect size is Cramér's V.
    """
    table = _as_counts(counts)
    used = table[np.ix_(table.any(axis=1), table.any(axis=0))]
    expected = np.outer(used.sum(axis=1), used.sum(axis=0)) / used.sum()
    df = (used.shape[0] - 1) * (used.shape[1] - 1)
    statistic = float(np.sum((used - expected) ** 2 / expected)) if df else 0.0
    notes = ["Rows and columns without any count are left out."] * (used.shape != table.shape)
    if df and expected.min() < SMALL_EXPECTED_COUNT:
        notes.append(
            f"Some expected counts are below {SMALL_EXPECTED_COUNT}, so the chi-square p-value is "
            "rough. Compare pairs with Boschloo's or Fisher's exact test."
        )
        warn(notes[-1])
    return OmnibusResult(
        test="Chi-square",
        statistic=statistic,
        pvalue=float(special.chdtrc(df, statistic)) if df else 1.0,
        df=(df,),
        n=int(table.sum()),
        sizes=tuple(table.sum(axis=1).astype(int).tolist()),
        effect_size=float(np.sqrt(statistic / used.sum() / max(min(used.shape) - 1, 1))),
        effect_name="Cramér's V",
        notes=tuple(notes),
    )


def kruskal_wallis_of_ranks(ranks: list[Floats]) -> OmnibusResult:
    """The Kruskal-Wallis test, given each sample's ranks among all."""
    between, within = _one_way_squares(ranks)
    share = between / (between + within) if between else 0.0
    statistic = (sum(map(len, ranks)) - 1) * share
    return OmnibusResult(
        test="Kruskal-Wallis",
        statistic=statistic,
        pvalue=float(special.chdtrc(len(ranks) - 1, statistic)) if between else 1.0,
        df=(len(ranks) - 1,),
        n=sum(map(len, ranks)),
        sizes=tuple(map(len, ranks)),
        effect_size=share,
        effect_name="epsilon squared",
        notes=() if between + within else ("All scores tie.",),
    )


def _one_way_squares(groups: list[Floats]) -> tuple[float, float]:
    values = np.concatenate(groups)
    means = np.repeat([group.mean() for group in groups], [len(group) for group in groups])
    precision = RELATIVE_PRECISION * np.abs(values).max()
    between, within = (
        float(part @ part) if np.abs(part).max() > precision else 0.0
        for part in (means - values.mean(), values - means)
    )
    return between, within


def one_way_anova(groups: list[Floats]) -> OmnibusResult:
    """The analysis of variance of independent samples."""
    sizes = tuple(map(len, groups))
    scale = unit_of(np.concatenate(groups))
    squares = _one_way_squares([group / scale for group in groups])
    df = len(sizes) - 1, sum(sizes) - len(sizes)
    return _f_test("One-way ANOVA", "eta squared", squares, df, sizes, sum(sizes))


def blocked_anova(table: Floats, magnitude: Floats | None = None) -> OmnibusResult:
    """The analysis of variance in which each row has its own level."""
    (n, k), scale = table.shape, unit_of(table)
    squares = blocked_squares(table / scale, None if magnitude is None else magnitude / scale)
    df = k - 1, (n - 1) * (k - 1)
    return _f_test("Blocked ANOVA", "partial eta squared", squares, df, (n,) * k, n)


def blocked_squares(table: Floats, magnitude: Floats | None = None) -> tuple[float, float]:
    """The sums of squares of the columns and of the residuals, once row means are taken off."""
    size = np.abs(table).max() if magnitude is None else magnitude.max()
    centred = table - table.mean(axis=1, keepdims=True)
    effects = centred.mean(axis=0)
    between, within = (
        float(np.sum(part**2)) if np.abs(part).max() > RELATIVE_PRECISION * size else 0.0
        for part in (effects, centred - effects)
    )
    return len(table) * between, within


def _f_test(
    test: str,
    effect_name: str,
    squares: tuple[float, float],
    df: tuple[int, int],
    sizes: tuple[int, ...],
    n: int,
) -> OmnibusResult:
    between, within = squares
    if between and not within:
        raise InputError(
            "The scores differ between algorithms but leave no residual variance, so the analysis "
            "of variance has no error to measure by. Use Friedman's or the Kruskal-Wallis test."
        )
    statistic = (between / df[0]) / (within / df[1]) if between else 0.0
    return OmnibusResult(
        test=test,
        statistic=statistic,
        pvalue=float(special.fdtrc(*df, statistic)) if between else 1.0,
        df=df,
        n=n,
        sizes=sizes,
        effect_size=between / (between + within) if between else 0.0,
        effect_name=effect_name,
        notes=() if between + within else ("All scores tie.",),
    )


def _as_counts(counts: ArrayLike) -> Floats:
    advice = "Give a table of at least 2 x 2 whole counts, not all 0."
    try:
        table = np.asarray(counts, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"`counts` is not a table of numbers. {advice}") from error
    if table.ndim != 2 or min(table.shape) < 2:
        raise InputError(f"`counts` has shape {table.shape}. {advice}")
    if (
        not (np.isfinite(table) & (table >= 0) & (table == np.floor(table))).all()
        or not table.any()
    ):
        raise InputError(f"`counts` holds no count, or a number that is not one. {advice}")
    return table
