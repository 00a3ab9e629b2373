"""Kruskal-Wallis, the analysis of variance and chi-square, on samples or on `Results`."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank.baselines.arrays.outcomes import OmnibusResult
from bayesrank.baselines.arrays.samples import as_sample, mid_ranks, require_finite
from bayesrank.baselines.arrays.several_samples import (
    blocked_anova,
    chi_square_test,
    kruskal_wallis_of_ranks,
    one_way_anova,
)
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import Treatment, TreatmentOptions
from bayesrank.baselines.overall.rank_tests import about
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals


def kruskal_wallis(
    *samples: ArrayLike | Results, **options: Unpack[TreatmentOptions]
) -> OmnibusResult:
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
    return kruskal_wallis_of_ranks(
        np.split(ranks, np.cumsum([len(group) for group in groups])[:-1])
    )


def anova(
    *samples: ArrayLike | Results, blocked: bool | None = None, **options: Unpack[TreatmentOptions]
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
        With `Results`: `combine_runs`, `missing` and `families`, as in `pairwise`.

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
        return one_way_anova(groups)
    if len({len(group) for group in groups}) > 1:
        raise InputError("Blocked samples differ in length. Give one score each per instance.")
    return blocked_anova(np.column_stack(groups))


def kruskal_wallis_of(blocks: Blocks) -> OmnibusResult:
    """See `kruskal_wallis`."""
    blocks.require_plain_units("The Kruskal-Wallis test")
    ranks = blocks.ranks(pooled=True)
    return _described(kruskal_wallis_of_ranks(_columns(ranks)), blocks, ranks)


def anova_of(blocks: Blocks, blocked: bool | None = None) -> OmnibusResult:
    """See `anova`."""
    blocks.require_finite("The analysis of variance")
    if not (blocks.units.kind != "run" if blocked is None else blocked):
        blocks.require_plain_units("The one-way analysis of variance")
        return _described(one_way_anova(_columns(blocks.loss)), blocks)
    blocks.require_complete("The blocked analysis of variance")
    return _described(blocked_anova(blocks.loss, blocks.row_magnitudes), blocks)


def chi_square_of(blocks: Blocks, targets: Floats) -> OmnibusResult:
    """Whether all algorithms reach the target equally often."""
    successes = blocks.reached(targets).sum(axis=0)
    counts = np.column_stack([successes, blocks.ran.sum(axis=0) - successes])
    return _described(chi_square_test(counts), blocks)


def _columns(table: Floats) -> list[Floats]:
    return [column[~np.isnan(column)] for column in table.T if not np.isnan(column).all()]


def _described(result: OmnibusResult, blocks: Blocks, ranks: Floats | None = None) -> OmnibusResult:
    fields = about(blocks, ranks, all_tie=False)
    fields["notes"] += result.notes
    return replace(result, **fields)


def _blocks(samples: tuple[object, ...], options: TreatmentOptions, *, independent: bool) -> Blocks:
    results, treatment = samples[0], Treatment(**options)
    if len(samples) > 1 or not isinstance(results, Results):
        raise InputError("Give one `Results`, which holds all the algorithms, or plain samples.")
    require_rivals(results)
    if independent and treatment.unpaired_strata(results, None):
        raise InputError(
            "Runs on different instances are not one sample. Test each instance with `omnibus`, "
            'or take one result per instance with `combine_runs="mean"`.'
        )
    return treatment.whole_study(results)


def _checked(samples: tuple[object, ...], options: TreatmentOptions) -> list[Floats]:
    if options:
        raise InputError(f"`{next(iter(options))}=` is no option for plain samples. Leave it out.")
    if len(samples) < 2:
        raise InputError("Give at least two samples, each as an argument of its own.")
    return [as_sample(sample, f"samples[{position}]") for position, sample in enumerate(samples)]
