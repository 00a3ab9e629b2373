"""Two-sample tests of all pairs of algorithms, or of each against a control."""

from typing import Literal

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError
from bayesrank._core.validation import Seed, check_choice, check_probability
from bayesrank.baselines.arrays.corrections import (
    CORRECTIONS,
    FOR_ALL_PAIRS,
    Correction,
    correct_among_tested,
)
from bayesrank.baselines.arrays.outcomes import Alternative, TestResult, is_significant
from bayesrank.baselines.arrays.resampling import generator
from bayesrank.baselines.blocks.captions import WHOLE_STUDY, notes_by_stratum, stacked
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import By, CombineRuns, Treatment, checked_targets
from bayesrank.baselines.pairs.resolution import (
    notes_on_resamples,
    notes_on_size,
    notes_on_variation,
)
from bayesrank.baselines.pairs.tests import (
    MEAN_TESTS,
    PAIR_TESTS,
    PAIRED_TESTS,
    TARGET_TESTS,
    PairTest,
    default_test,
    strata_for,
)
from bayesrank.data.normalisation import PerInstance, in_words
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.results import Results
from bayesrank.data.selection import pairs_among, require_rivals
from bayesrank.data.units.table import Families, InstanceWeights
from bayesrank.readers import read

Pair = tuple[int, int]

_ALTERNATIVES: dict[str, Alternative] = {
    "two-sided": "two-sided",
    "better": "greater",
    "worse": "less",
}


def pairwise(
    results: Results,
    *,
    test: str | None = None,
    control: str | None = None,
    by: By = None,
    alternative: Literal["two-sided", "better", "worse"] = "two-sided",
    correction: Correction = "holm",
    alpha: float = 0.05,
    target: PerInstance | None = None,
    paired: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
    method: str | None = None,
    n_resamples: int | None = None,
    rng: Seed = None,
) -> pd.DataFrame:
    """Test every pair of algorithms, or each against a control.

    Parameters
    ----------
    results : Results
    test : str, optional
        Paired: "wilcoxon", "sign". Unpaired: "mann-whitney". Either: "bootstrap", "permutation".
        With `target`: "mcnemar" (paired), "fisher", "boschloo", "barnard", "taillard". The default
        is Wilcoxon's or McNemar's across instances, and Mann-Whitney or Fisher's on the runs of
        one. Where runs repeat, unpaired tests and success rates go instance by instance.
    control : str, optional
        Test only this algorithm, as the first of each pair, against the others.
    by : str or list of str, optional
        Descriptors, or "instance". Each stratum is tested and corrected on its own.
    alternative : {"two-sided", "better", "worse"}
        What is claimed of the first. Without a control, one-sided tests take both orders of a pair.
    correction : str
        See `correct_pvalues`.
    alpha : float
        The significance level of the verdicts.
    target : float, str or mapping, optional
        The score that counts as a success: a number, a descriptor, or a number for each instance.
    paired : bool, optional
        For the bootstrap and permutation tests. By default they are paired across instances.
    combine_runs : {"mean", "median", "pool"}, optional
        By default each instance counts once, by the mean of its runs; where it is alone, its runs
        are the units. "pool" treats runs of all instances as independent, and warns.
    missing : {"skip", "worst"}
        Whether a gap is left out, with a warning, or counts as a failure.
    tolerance : float
        Scores that differ by at most this much tie.
    families : str or list of str, optional
        Descriptors of instances that resemble each other. Each family then counts once, by its
        mean score. Tests of independent samples and of success rates refuse it.
    instance_weights : str or mapping, optional
        How much each instance matters. Only the paired permutation test, which is then the
        default, and the paired bootstrap test take it: they compare weighted means.
    method, n_resamples, rng
        Passed to the test's own function.

    Returns
    -------
    pandas.DataFrame
        Indexed by `algorithm` and `opponent`, after `stratum` if there are strata. It holds the
        counts, `statistic`, `effect_size`, `method`, `pvalue`, `corrected_pvalue` and `verdict`:
        whether the first is "better" or "worse", or else "undecided", or "untested" for lack of
        scores. Whatever the direction, a larger effect size favours the first. `attrs` holds a
        `caption` and `notes`.
    """
    results = read(results)
    require_rivals(results)
    if test is not None:
        check_choice("test", test, PAIR_TESTS)
    check_choice("alternative", alternative, _ALTERNATIVES)
    one_sided = alternative != "two-sided"
    check_family(correction, alpha, all_pairs=control is None and not one_sided)
    needs_target = target is not None if test is None else test in TARGET_TESTS
    targets = checked_targets(results, target, needed=needs_target)
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    by = strata_for(results, test, paired, needs_target, by, treatment)
    strata = treatment.blocks(results, by, weighs=True)

    sample = next(iter(strata.values()))
    options = {"method": method, "n_resamples": n_resamples}
    key = test or default_test(sample, has_target=needs_target, paired=paired)
    if paired is None:
        paired = sample.compares_in_rows if key in MEAN_TESTS else key in PAIRED_TESTS
    pair_test = PairTest(
        key=key,
        paired=bool(paired),
        alternative=_ALTERNATIVES[alternative],
        targets=targets,
        rng=generator(rng),
        options={name: value for name, value in options.items() if value is not None},
    )
    pairs = pairs_among(range(len(results.algorithms)), results, control, both_orders=one_sided)
    frames, outcome = {}, None
    for label, blocks in strata.items():
        frames[label], tested = tabulate_pairs(blocks, pair_test, pairs, correction, alpha)
        outcome = outcome or tested
    if outcome is None:
        raise InputError("No two algorithms have enough scores in common for this test.")
    caption = [
        f"{outcome.test} tests,",
        f"that the first is {alternative}," if one_sided else "two-sided,",
        f"{correction_text(correction)}{'' if WHOLE_STUDY in strata else ' in each stratum'},",
        f"at alpha = {alpha:g}.",
        *([] if target is None else [f"A success reaches {in_words(target)}."]),
        f"The effect size is the {outcome.effect_name}; a larger one favours the first.",
        sample.description,
    ]
    notes = [*sample.notes, *(outcome.notes if key == "taillard" else ())]
    sizes = {label: notes_on_size(t, pair_test, correction, alpha) for label, t in frames.items()}
    notes += notes_by_stratum(sizes) + notes_on_resamples(frames.values(), pair_test)
    notes += notes_on_variation(frames.values(), pair_test)
    return stacked(frames, " ".join(caption), notes)


def check_family(correction: str, alpha: float, *, all_pairs: bool) -> None:
    """Refuse a correction that does not suit the family of tests."""
    check_choice("correction", correction, CORRECTIONS)
    check_probability("alpha", alpha)
    if correction in FOR_ALL_PAIRS and not all_pairs:
        raise InputError(
            f'`correction="{correction}"` holds for two-sided tests of all pairs only. '
            'With a control or a one-sided test, pass `correction="holm"`.'
        )


def correction_text(correction: str) -> str:
    """Such as "with Holm's correction"."""
    return "uncorrected" if correction == "none" else f"with {correction.title()}'s correction"


def tabulate_pairs(
    blocks: Blocks, test: PairTest, pairs: list[Pair], correction: Correction, alpha: float
) -> tuple[pd.DataFrame, TestResult | None]:
    """The table of one family of tests, and one of its outcomes, which names the test."""
    table, outcome = test.tabulate(blocks, pairs)
    table.index = pair_index(blocks, pairs)
    corrected = correct_among_tested(table["pvalue"].to_numpy(), correction)
    better = test.favours_first(table["effect_size"].to_numpy())
    return with_verdicts(table, corrected, better, alpha), outcome


def pair_index(blocks: Blocks, pairs: list[Pair]) -> pd.MultiIndex:
    """The names of the pairs."""
    names = np.array(blocks.algorithms, dtype=object)[np.array(pairs)]
    return pd.MultiIndex.from_arrays(list(names.T), names=["algorithm", "opponent"])


def with_verdicts(
    table: pd.DataFrame, corrected: Floats, first_leads: Bools, alpha: float
) -> pd.DataFrame:
    """Add `corrected_pvalue` and `verdict`. A missing p-value is never read as a result."""
    significant = is_significant(corrected, alpha)
    verdict = np.where(significant, np.where(first_leads, "better", "worse"), "undecided")
    return table.assign(
        corrected_pvalue=corrected, verdict=np.where(np.isnan(corrected), "untested", verdict)
    )
