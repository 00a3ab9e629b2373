"""Which algorithms differ: all that a critical-difference diagram shows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from scipy import special

from bayesrank._core.errors import InputError, listing
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import check_choice
from bayesrank.baselines.arrays.cliques import maximal_cliques
from bayesrank.baselines.arrays.corrections import Correction, correct_among_tested
from bayesrank.baselines.arrays.mean_rank_tests import (
    critical_difference,
    error_of_difference,
    nemenyi_pvalues,
)
from bayesrank.baselines.arrays.outcomes import OmnibusResult
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import CombineRuns, Treatment
from bayesrank.baselines.overall.table import omnibus_of
from bayesrank.baselines.pairs.resolution import TOO_FEW, notes_on_size
from bayesrank.baselines.pairs.table import (
    Pair,
    check_family,
    correction_text,
    pair_index,
    tabulate_pairs,
    with_verdicts,
)
from bayesrank.baselines.pairs.tests import PairTest, default_test
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.scores import Normalisation
from bayesrank.data.selection import pairs_among, positions_of, require_rivals
from bayesrank.data.units.table import Families, InstanceWeights, Unit
from bayesrank.readers import read
from bayesrank.readers.sources import Source

MAX_GROUPS = 10_000
POSTHOC_NAMES = {
    "wilcoxon": "Wilcoxon signed-rank",
    "sign": "Sign",
    "mann-whitney": "Mann-Whitney",
    "nemenyi": "Nemenyi",
    "bonferroni-dunn": "Bonferroni-Dunn",
    "mean-ranks": "Mean-rank z",
}
MEAN_RANK_TESTS = ("nemenyi", "bonferroni-dunn", "mean-ranks")
_SELF_CORRECTING = ("nemenyi", "bonferroni-dunn")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PostHocResult(Printable):
    """Mean ranks, and which of them differ.

    Attributes
    ----------
    test : str
        Such as "Nemenyi".
    correction : str or None
        None where the test has its own.
    title : str
        The test, its correction and `alpha`, in words.
    alpha : float
    mean_ranks : pandas.Series
        Best first. For the Mann-Whitney test they are ranks among all runs.
    critical_difference : float or None
        For Nemenyi's test and Bonferroni-Dunn.
    control : str or None
    pairs : pandas.DataFrame
        As from `pairwise`, with the better mean rank (or the control) first.
    omnibus : OmnibusResult
        Friedman's test, or Kruskal-Wallis beside Mann-Whitney.
    n : int
        The number of units.
    unit : {"instance", "run"}
    direction : str
        Such as "lower is better".
    description : str
        The direction, the unit and how runs were summarised, for captions.
    normalisation : Normalisation or None
    notes : tuple of str
    """

    _most_rows = None

    test: str
    correction: Correction | None
    title: str
    alpha: float
    mean_ranks: pd.Series
    critical_difference: float | None
    control: str | None
    pairs: pd.DataFrame
    omnibus: OmnibusResult
    n: int
    unit: Unit
    direction: str
    description: str
    normalisation: Normalisation | None
    notes: tuple[str, ...]

    @cached_property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        """The largest sets of two or more in which every pair was tested and not told apart.

        Each is sorted by mean rank, and may skip an algorithm that lies between its members. With
        a control, each group is the control and one other.
        """
        names = self.mean_ranks.index
        alike = self.pairs.index[self.pairs["verdict"] == "undecided"]
        ends = (names.get_indexer(alike.get_level_values(end)).tolist() for end in (0, 1))
        cliques = maximal_cliques(len(names), zip(*ends, strict=True))
        found = list(islice((clique for clique in cliques if len(clique) > 1), MAX_GROUPS + 1))
        if len(found) > MAX_GROUPS:
            raise InputError(
                f"The algorithms form more than {MAX_GROUPS:,} overlapping groups. Read the table "
                "of pairs instead, or select fewer algorithms."
            )
        return tuple(tuple(names[list(clique)]) for clique in sorted(found))

    def _sections(self) -> list[Section]:
        opening = f"{self.title}. {self.description}"
        return [opening, self.mean_ranks.to_frame(), self.pairs, *self.notes]


def posthoc(
    results: Source,
    *,
    test: str | None = None,
    correction: Correction | None = None,
    control: str | None = None,
    alpha: float = 0.05,
    method: str | None = None,
    higher_is_better: bool | None = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> PostHocResult:
    """Friedman's test, and then which algorithms differ.

    Parameters
    ----------
    results : Results or array_like
        Or anything else that `bayesrank.read` takes.
    test : str, optional
        "wilcoxon" (the default) or "sign" judge a pair by its own scores, as "mann-whitney" does
        (the default on the runs of one instance). "nemenyi", "bonferroni-dunn" (which needs a
        control) and "mean-ranks" (a z test, with any correction) compare mean ranks: they need a
        complete table, and their verdict on a pair depends on the other algorithms.
    correction : str, optional
        See `correct_pvalues`. Holm's by default; Nemenyi and Bonferroni-Dunn have their own.
    control, alpha, method, combine_runs, missing, tolerance, families, instance_weights
        As in `pairwise`.
    higher_is_better : bool, optional
        Needed unless `results` states its direction.

    Returns
    -------
    PostHocResult
    """
    results = read(results, higher_is_better=higher_is_better)
    require_rivals(results)
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    return posthoc_of(treatment.whole_study(results), test, correction, control, alpha, method)


def posthoc_of(
    blocks: Blocks,
    test: str | None,
    correction: Correction | None,
    control: str | None,
    alpha: float,
    method: str | None = None,
) -> PostHocResult:
    """See `posthoc`."""
    key = test or default_test(blocks)
    _check_options(key, correction, control, method)
    applied: Correction = "bonferroni" if key in _SELF_CORRECTING else correction or "holm"
    check_family(applied, alpha, all_pairs=control is None)
    name = POSTHOC_NAMES[key]
    overall = omnibus_of(blocks, "kruskal-wallis" if key == "mann-whitney" else "friedman")
    assert overall.mean_ranks is not None
    order = positions_of(overall.mean_ranks.index, blocks.algorithms, "algorithm").tolist()
    order += np.flatnonzero(~blocks.ran.any(axis=0)).tolist()
    pairs = pairs_among(order, blocks.results, control)
    notes = overall.notes
    if key in MEAN_RANK_TESTS:
        blocks.require_complete(f'`test="{key}"`')
        table = _compare_mean_ranks(blocks, overall.mean_ranks, pairs, key, applied, alpha)
    else:
        options = {} if method is None else {"method": method}
        pair_test = PairTest(key=key, paired=key != "mann-whitney", options=options)
        table = tabulate_pairs(blocks, pair_test, pairs, applied, alpha)[0]
        notes += tuple(notes_on_size(table, pair_test, applied, alpha))

    n, own = len(blocks.loss), key in _SELF_CORRECTING
    title = f"{name} tests{'' if own else ' ' + correction_text(applied)}, alpha = {alpha:g}"
    difference = critical_difference(len(order), n, alpha=alpha, test=key) if own else None
    if difference is not None and difference > len(order) - 1:
        notes += (TOO_FEW,)
    notes += tuple(_notes(table, overall, alpha))
    table.attrs.update(caption=f"{title}. {blocks.description}", notes=list(notes))
    return PostHocResult(
        test=name,
        correction=None if own else applied,
        title=title,
        alpha=alpha,
        mean_ranks=overall.mean_ranks,
        critical_difference=difference,
        control=None if control is None else str(control),
        pairs=table,
        omnibus=overall,
        n=n,
        unit=blocks.units.kind,
        direction=blocks.results.direction,
        description=blocks.description,
        normalisation=blocks.results.normalisation,
        notes=notes,
    )


def _check_options(
    key: str, correction: str | None, control: str | None, method: str | None
) -> None:
    check_choice("test", key, POSTHOC_NAMES)
    if key in _SELF_CORRECTING and correction is not None:
        raise InputError(
            f'`test="{key}"` has its own correction. Leave `correction=` out, or pass '
            '`test="mean-ranks"` to choose one.'
        )
    if key == "bonferroni-dunn" and control is None:
        raise InputError("Bonferroni-Dunn tests against one algorithm. Name it in `control=`.")
    if key == "nemenyi" and control is not None:
        raise InputError('Nemenyi tests all pairs. With `control=`, pass `test="bonferroni-dunn"`.')
    if key in MEAN_RANK_TESTS and method is not None:
        raise InputError(f'`test="{key}"` is always asymptotic. Leave `method=` out.')


def _compare_mean_ranks(
    blocks: Blocks,
    mean_ranks: pd.Series,
    pairs: list[Pair],
    key: str,
    correction: Correction,
    alpha: float,
) -> pd.DataFrame:
    n, k = blocks.loss.shape
    first, second = mean_ranks[list(blocks.algorithms)].to_numpy()[np.array(pairs).T]
    z = (second - first) / error_of_difference(k, n)
    pvalues = 2 * special.ndtr(-np.abs(z))
    columns = {"statistic": z, "effect_size": second - first, "method": "asymptotic"}
    table = pd.DataFrame({"n": n, **columns, "pvalue": pvalues}, index=pair_index(blocks, pairs))
    by_range = key == "nemenyi"
    corrected = nemenyi_pvalues(z, k) if by_range else correct_among_tested(pvalues, correction)
    return with_verdicts(table, corrected, z > 0, alpha)


def _notes(pairs: pd.DataFrame, overall: OmnibusResult, alpha: float) -> list[str]:
    assert overall.mean_ranks is not None
    notes, verdict = [], pairs["verdict"]
    if overall.pvalue > alpha and verdict.isin(["better", "worse"]).any():
        notes.append(f"Some pairs differ, although the {overall.test} test is not significant.")
    if untested := int((verdict == "untested").sum()):
        notes.append(f"Pairs that never meet are untested, and share no group: {untested:,}.")
    first, second = (
        overall.mean_ranks.reindex(pairs.index.get_level_values(end)) for end in (0, 1)
    )
    lead = second.to_numpy() - first.to_numpy()
    contrary = ((verdict == "worse") & (lead > 0)) | ((verdict == "better") & (lead < 0))
    if contrary.any():
        named = listing((f"{a}' and '{b}" for a, b in pairs.index[contrary]), 3)
        notes.append(f"The verdict goes against the order of the mean ranks for {named}.")
    return notes
