"""Kruskal-Wallis, analysis of variance, and chi-square for tables of counts."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, warn
from bayesrank.baselines.blocked_ranks import about, blocked_squares, row_magnitudes
from bayesrank.baselines.blocks import Blocks
from bayesrank.baselines.layout import Treatment, require_rivals, unpaired_strata, whole_study
from bayesrank.baselines.outcomes import OmnibusResult
from bayesrank.baselines.samples import as_sample, mid_ranks, require_finite, unit_of
from bayesrank.data.results import Results
from bayesrank.data.tie_rule import RELATIVE_PRECISION

SMALL_EXPECTED_COUNT = 5


def kruskal_wallis(*samples: ArrayLike | Results, **options: Any) -> OmnibusResult:
    """The Kruskal-Wallis test that independent samples rank alike, with the correction for ties.

    Parameters
    ----------
    *samples : array_like or Results
        Two or more samples; or `Results` with the runs of one instance, or with one result per
        instance. For the runs of each of several instances, use `omnibus`.
    **options
        With `Results`: `combine_runs`, `missing` and `tolerance`, as in `pairwise`.

    Returns
    -------
    OmnibusResult
        The effect size is epsilon squared, the share of the ranks' variance between samples.
    """
    if samples and isinstance(samples[0], Results):
        return kruskal_wallis_of(_blocks(samples, options, independent=True))
    groups = _checked(samples, options)
    ranks = mid_ranks(np.concatenate(groups))
    return _kruskal_wallis(np.split(ranks, np.cumsum([len(group) for group in groups])[:-1]))


def anova(
    *samples: ArrayLike | Results, blocked: bool | None = None, **options: Any
) -> OmnibusResult:
    """The analysis of variance, which assumes normal scores of equal variance.

    Parameters
    ----------
    *samples : array_like or Results
        Two or more samples, or `Results`.
    blocked : bool, optional
        Whether each instance has its own level, or the analysis is one-way. By default it is
        blocked for `Results` of several instances. Blocked samples have one score per instance.
    **options
        With `Results`: `combine_runs` and `missing`, as in `pairwise`.

    Returns
    -------
    OmnibusResult
        The statistic is F, and the effect size (partial) eta squared.
    """
    if samples and isinstance(samples[0], Results):
        return anova_of(_blocks(samples, options, independent=blocked is False), blocked)
    groups = _checked(samples, options)
    require_finite(*groups)
    if not blocked:
        return _one_way(groups)
    if len({len(group) for group in groups}) > 1:
        raise InputError("Blocked samples differ in length. Give one score each per instance.")
    return _blocked(np.column_stack(groups))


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


def kruskal_wallis_of(blocks: Blocks) -> OmnibusResult:
    """See `kruskal_wallis`."""
    ranks = blocks.ranks(pooled=True)
    return _described(_kruskal_wallis(_columns(ranks)), blocks, ranks)


def anova_of(blocks: Blocks, blocked: bool | None = None) -> OmnibusResult:
    """See `anova`."""
    blocks.require_finite("The analysis of variance")
    if not (blocks.unit == "instance" if blocked is None else blocked):
        return _described(_one_way(_columns(blocks.loss)), blocks)
    blocks.require_complete("The blocked analysis of variance")
    return _described(_blocked(blocks.loss, row_magnitudes(blocks)), blocks)


def chi_square_of(blocks: Blocks, targets: Floats) -> OmnibusResult:
    """Whether all algorithms reach the target equally often."""
    successes = blocks.reached(targets).sum(axis=0)
    counts = np.column_stack([successes, blocks.ran.sum(axis=0) - successes])
    return _described(chi_square_test(counts), blocks)


def _kruskal_wallis(ranks: list[Floats]) -> OmnibusResult:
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


def _one_way(groups: list[Floats]) -> OmnibusResult:
    sizes = tuple(map(len, groups))
    scale = unit_of(np.concatenate(groups))
    squares = _one_way_squares([group / scale for group in groups])
    df = len(sizes) - 1, sum(sizes) - len(sizes)
    return _f_test("One-way ANOVA", "eta squared", squares, df, sizes, sum(sizes))


def _blocked(table: Floats, magnitude: Floats | None = None) -> OmnibusResult:
    (n, k), scale = table.shape, unit_of(table)
    squares = blocked_squares(table / scale, None if magnitude is None else magnitude / scale)
    df = k - 1, (n - 1) * (k - 1)
    return _f_test("Blocked ANOVA", "partial eta squared", squares, df, (n,) * k, n)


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


def _columns(table: Floats) -> list[Floats]:
    return [column[~np.isnan(column)] for column in table.T if not np.isnan(column).all()]


def _described(result: OmnibusResult, blocks: Blocks, ranks: Floats | None = None) -> OmnibusResult:
    fields = about(blocks, ranks, all_tie=False)
    fields["notes"] += result.notes
    return replace(result, **fields)


def _blocks(samples: tuple[Any, ...], options: dict[str, Any], *, independent: bool) -> Blocks:
    if len(samples) > 1:
        raise InputError("Give one `Results`, which holds all the algorithms, or plain samples.")
    results, treatment = samples[0], Treatment(**options)
    require_rivals(results)
    if independent and unpaired_strata(results, None, treatment):
        raise InputError(
            "Runs on different instances are not one sample. Test each instance with `omnibus`, "
            'or take one result per instance with `combine_runs="mean"`.'
        )
    return whole_study(results, treatment)


def _checked(samples: tuple[Any, ...], options: dict[str, Any]) -> list[Floats]:
    if options:
        raise InputError(f"`{next(iter(options))}=` is no option for plain samples. Leave it out.")
    if len(samples) < 2:
        raise InputError("Give at least two samples, each as an argument of its own.")
    return [as_sample(sample, f"samples[{position}]") for position, sample in enumerate(samples)]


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
