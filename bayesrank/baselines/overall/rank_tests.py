"""Rank tests that several algorithms are alike on the same instances."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from bayesrank._core.arrays import Bools, Floats
from bayesrank.baselines.arrays.exact_friedman import (
    chance_of_full_agreement,
    exact_friedman_pvalue,
)
from bayesrank.baselines.arrays.outcomes import FriedmanResult, OmnibusResult
from bayesrank.baselines.arrays.samples import mid_ranks
from bayesrank.baselines.arrays.several_samples import blocked_squares
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import CombineRuns, Treatment
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.reading import holds_battles
from bayesrank.data.selection import require_rivals
from bayesrank.data.units.table import Families, InstanceWeights
from bayesrank.readers import read
from bayesrank.readers.sources import Source

_FULL_AGREEMENT = "All rows agree, so F is infinite; its p-value is the chance of such agreement."


def friedman(
    results: Source,
    *,
    higher_is_better: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> FriedmanResult:
    """Friedman's test that all algorithms rank alike, with the correction for ties.

    Repeated runs are summarised per instance first, and failures rank last. Where cells are
    missing, this is Skillings and Mack's generalisation, and `test` says so.

    Parameters
    ----------
    results : Results or array_like
        Or anything else that `bayesrank.read` takes, such as a row of scores per instance.
    higher_is_better : bool, optional
        Needed unless `results` states its direction.
    combine_runs, missing, tolerance, families, instance_weights
        As in `pairwise`.

    Returns
    -------
    FriedmanResult
        The effect size is Kendall's W, from 0 to 1 (all instances agree).

    Examples
    --------
    >>> result = friedman([[1, 2, 3], [1, 3, 2], [1, 2, 3], [1, 2, 3]], higher_is_better=False)
    >>> round(result.statistic, 2), round(result.pvalue, 4), round(result.exact_pvalue, 4)
    (6.5, 0.0388, 0.0417)
    """
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    return friedman_of(_blocks(results, higher_is_better, treatment))


def skillings_mack(
    results: Source,
    *,
    higher_is_better: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> FriedmanResult:
    """Skillings and Mack's test: Friedman's for tables with gaps. See `friedman` for the options.

    The statistic allows for ties, and so equals Friedman's on a complete table. The published
    form, which does not, is `uncorrected_statistic`.
    """
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    return skillings_mack_of(_blocks(results, higher_is_better, treatment))


def aligned_ranks(
    results: Source,
    *,
    higher_is_better: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> OmnibusResult:
    """Hodges and Lehmann's aligned-ranks test. See `friedman` for the options.

    It ranks all scores together after taking off each instance's mean, so they must be on one
    scale, with no gap or failure.
    """
    treatment = Treatment(combine_runs, missing, 0.0, families, instance_weights)
    return aligned_ranks_of(_blocks(results, higher_is_better, treatment))


def quade(
    results: Source,
    *,
    higher_is_better: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> OmnibusResult:
    """Quade's test. See `friedman` for the options.

    It weighs each instance by the rank of its range of scores, so they must be on one scale, with
    no gap. An instance on which only some fail has the largest range.
    """
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    return quade_of(_blocks(results, higher_is_better, treatment))


def friedman_of(blocks: Blocks) -> FriedmanResult:
    """See `friedman`."""
    blocks.require_paired("Friedman's test")
    result = skillings_mack_of(blocks)
    ranks = blocks.ranks()[:, blocks.ran.any(axis=0)]
    if np.isnan(ranks).any():
        note = "Cells are missing, so Skillings and Mack's test stands in for Friedman's."
        if holds_battles(blocks.results.reading):
            note = "A battle ranks only two, so Skillings and Mack's test stands in for Friedman's."
        return replace(result, notes=(*result.notes, note))
    result = replace(result, test="Friedman", exact_pvalue=exact_friedman_pvalue(ranks))
    (n, k), chi_square = ranks.shape, result.statistic
    if n < 2 or k < 2:
        return result
    if chi_square > 0 and (ranks == ranks[0]).all():
        f, pvalue, notes = np.inf, chance_of_full_agreement(ranks), [_FULL_AGREEMENT]
    else:
        f, notes = (n - 1) * chi_square / (n * (k - 1) - chi_square), []
        pvalue = float(special.fdtrc(k - 1, (n - 1) * (k - 1), f))
    notes = [*result.notes, *notes]
    return replace(
        result, iman_davenport_statistic=f, iman_davenport_pvalue=pvalue, notes=tuple(notes)
    )


def skillings_mack_of(blocks: Blocks) -> FriedmanResult:
    """See `skillings_mack`."""
    blocks.require_paired("The Skillings-Mack test")
    ranks = blocks.ranks()
    entrants = blocks.ran.sum(axis=1)
    centred = np.nan_to_num(ranks - (entrants[:, None] + 1) / 2)
    scores = centred * np.sqrt(12 / (entrants[:, None] + 1))
    # Summed by row size, so that rank sums that cancel give exactly 0.
    totals = np.zeros(ranks.shape[1])
    for size in np.unique(entrants):
        totals += centred[entrants == size].sum(axis=0) * np.sqrt(12 / (size + 1))
    variance = (scores**2).sum(axis=1) / np.maximum(entrants - 1, 1)
    statistic, df = _quadratic_form(totals, blocks.ran, variance)
    uncorrected, full_df = _quadratic_form(totals, blocks.ran, entrants.astype(float))
    return FriedmanResult(
        test="Skillings-Mack",
        statistic=statistic,
        uncorrected_statistic=uncorrected,
        pvalue=float(special.chdtrc(df, statistic)) if df else 1.0,
        df=(df or full_df,),
        n=int((entrants > 1).sum()),
        effect_size=min(statistic / max(int((entrants - 1).sum()), 1), 1.0),
        effect_name="Kendall's W",
        **about(blocks, ranks, all_tie=df == 0 and full_df > 0, never_meet=full_df == 0),
    )


def aligned_ranks_of(blocks: Blocks) -> OmnibusResult:
    """See `aligned_ranks`."""
    blocks.require_complete("The aligned-ranks test")
    blocks.require_finite("The aligned-ranks test")
    (n, k), loss = blocks.loss.shape, blocks.loss
    aligned = loss - loss.mean(axis=1, keepdims=True)
    ranks = mid_ranks(aligned.ravel(), np.repeat(blocks.row_magnitudes, k)).reshape(n, k)
    between, within = blocked_squares(ranks)
    total = between + within
    statistic = n * (k - 1) * between / total if total else 0.0
    return OmnibusResult(
        test="Aligned ranks",
        statistic=statistic,
        pvalue=float(special.chdtrc(k - 1, statistic)),
        df=(k - 1,),
        n=n,
        effect_size=between / total if total else 0.0,
        effect_name="partial eta squared",
        **about(blocks, ranks, all_tie=not total),
    )


def quade_of(blocks: Blocks) -> OmnibusResult:
    """See `quade`."""
    blocks.require_complete("Quade's test")
    ranks = blocks.ranks()
    n, k = ranks.shape
    with np.errstate(invalid="ignore"):
        ranges = np.nan_to_num(np.ptp(blocks.loss, axis=1), nan=np.inf, posinf=np.inf)
    ranges[np.ptp(ranks, axis=1) == 0] = 0.0
    weights = mid_ranks(ranges, blocks.row_magnitudes)[:, None]
    between, within = blocked_squares(weights * (ranks - (k + 1) / 2))
    df, agree = (k - 1, (n - 1) * (k - 1)), between > 0 and within == 0
    if agree:
        statistic, pvalue = np.inf, chance_of_full_agreement(ranks)
    else:
        statistic = (n - 1) * between / within if between else 0.0
        pvalue = float(special.fdtrc(*df, statistic)) if between else 1.0
    result = OmnibusResult(
        test="Quade",
        statistic=statistic,
        pvalue=pvalue,
        df=df,
        n=n,
        effect_size=between / (between + within) if between else 0.0,
        effect_name="partial eta squared",
        **about(blocks, ranks * weights / weights.mean(), all_tie=between + within == 0),
    )
    return replace(result, notes=(*result.notes, _FULL_AGREEMENT)) if agree else result


def about(
    blocks: Blocks, ranks: Floats | None, *, all_tie: bool, never_meet: bool = False
) -> dict[str, Any]:
    """The fields of an `OmnibusResult` that describe the data."""
    notes = ["All scores tie."] * all_tie + ["No two algorithms meet."] * never_meet
    return {
        "sizes": tuple(blocks.ran.sum(axis=0).tolist()),
        "mean_ranks": None if ranks is None else blocks.mean_ranks(ranks),
        "description": blocks.description,
        "normalisation": blocks.results.normalisation,
        "notes": (*blocks.notes, *notes),
    }


def _quadratic_form(totals: Floats, ran: Bools, variance: Floats) -> tuple[float, int]:
    """`totals` against their covariance under shuffling within rows, and its degrees of freedom."""
    present = ran.astype(float)
    shared = (present * (variance / present.sum(axis=1))[:, None]).T @ present
    sizes, axes = np.linalg.eigh(np.diag(variance @ present) - shared)
    keep = sizes > 1e-12 * max(float((variance @ present).max()), 1.0) * len(sizes)
    return float(np.sum((totals @ axes[:, keep]) ** 2 / sizes[keep])), int(keep.sum())


def _blocks(source: Source, higher_is_better: bool | None, treatment: Treatment) -> Blocks:
    results = read(source, higher_is_better=higher_is_better)
    require_rivals(results)
    return treatment.whole_study(results)
