"""One test of all algorithms together, in each stratum."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from bayesrank._core.validation import check_choice
from bayesrank.baselines.arrays.outcomes import OmnibusResult
from bayesrank.baselines.blocks.captions import notes_by_stratum, stacked
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import By, CombineRuns, Treatment, checked_targets
from bayesrank.baselines.overall.rank_tests import (
    aligned_ranks_of,
    friedman_of,
    quade_of,
    skillings_mack_of,
)
from bayesrank.baselines.overall.several_samples import anova_of, chi_square_of, kruskal_wallis_of
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals
from bayesrank.data.units.table import Families, InstanceWeights
from bayesrank.readers import read

_OF_SCORES: dict[str, Callable[[Blocks], OmnibusResult]] = {
    "friedman": friedman_of,
    "skillings-mack": skillings_mack_of,
    "aligned-ranks": aligned_ranks_of,
    "quade": quade_of,
    "kruskal-wallis": kruskal_wallis_of,
    "anova": anova_of,
}
OMNIBUS_TESTS = (*_OF_SCORES, "chi-square")


def omnibus(
    results: Results,
    *,
    test: str | None = None,
    by: By = None,
    target: PerInstance | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> pd.DataFrame:
    """Test in each stratum whether all algorithms are alike.

    Parameters
    ----------
    results : Results
    test : str, optional
        "friedman", "skillings-mack", "aligned-ranks", "quade", "kruskal-wallis", "anova" or
        "chi-square". By default Friedman's across instances, Kruskal-Wallis on the runs of one,
        and chi-square with a `target`. Those two go instance by instance where runs repeat.
    by, target, combine_runs, missing, tolerance, families, instance_weights
        As in `pairwise`.

    Returns
    -------
    pandas.DataFrame
        A row per stratum: `n`, `statistic`, `df`, `effect_size` and `pvalue`, which is not
        corrected for the number of strata; for Friedman's test also `iman_davenport_pvalue` and,
        on small tables, `exact_pvalue`. `attrs` holds a `caption` and `notes`.
    """
    results = read(results)
    require_rivals(results)
    test = test or (None if target is None else "chi-square")
    if test is not None:
        check_choice("test", test, OMNIBUS_TESTS)
    targets = checked_targets(results, target, needed=test == "chi-square")
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    if test in {"kruskal-wallis", "chi-square"}:
        by = treatment.unpaired_strata(results, by)
    outcomes = {
        label: omnibus_of(blocks, test) if targets is None else chi_square_of(blocks, targets)
        for label, blocks in treatment.blocks(results, by).items()
    }
    first = next(iter(outcomes.values()))
    caption = f"Are all algorithms alike? The effect size is {first.effect_name}. "
    frames = {
        label: pd.DataFrame([_row(outcome)]).set_index("test")
        for label, outcome in outcomes.items()
    }
    notes = notes_by_stratum({label: outcome.notes for label, outcome in outcomes.items()})
    return stacked(frames, caption + first.description, notes)


def omnibus_of(blocks: Blocks, test: str | None = None) -> OmnibusResult:
    """The named test of scores, or the one that suits the unit of evidence."""
    return _OF_SCORES[test or ("friedman" if blocks.compares_in_rows else "kruskal-wallis")](blocks)


def _row(outcome: OmnibusResult) -> dict[str, Any]:
    other_forms = {
        name: value
        for name in ("iman_davenport_pvalue", "exact_pvalue")
        if (value := getattr(outcome, name, None)) is not None
    }
    return {
        "test": outcome.test,
        "n": outcome.n,
        "statistic": outcome.statistic,
        "df": ", ".join(map(str, outcome.df)),
        "effect_size": outcome.effect_size,
        "pvalue": outcome.pvalue,
        **other_forms,
    }
