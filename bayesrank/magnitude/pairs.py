"""One test for every pair of algorithms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_percent, mark
from bayesrank._core.progress import Progress, progress_reporter
from bayesrank._core.validation import (
    Seed,
    check_choice,
    check_count,
    check_nonnegative,
    check_probability,
    fix_seed,
)
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.results import Results
from bayesrank.data.selection import pairs_among, require_rivals
from bayesrank.data.units.table import Families, InstanceWeights, Summary
from bayesrank.magnitude.arguments import DRAWS, check_prior, warn_of
from bayesrank.magnitude.correlated_t import t_posterior
from bayesrank.magnitude.differences import OUTCOMES, Differences, PairedScores, paired_scores
from bayesrank.magnitude.folds import data_sets, stated_correlation
from bayesrank.magnitude.hierarchical import MOST_DRAWS, enough_data_sets, hierarchical_posterior
from bayesrank.magnitude.mean import mean_posterior
from bayesrank.magnitude.outcomes import (
    TEST_TITLES,
    CorrelatedTResult,
    HierarchicalResult,
    MeanResult,
    PairResult,
    mark_gains,
    measure_text,
)
from bayesrank.magnitude.sign import SIGN_PRIOR, sign_posterior
from bayesrank.magnitude.signed_rank import SIGNED_RANK_PRIOR, signed_rank_posterior

_PROBABILITIES = [f"prob_{outcome}" for outcome in OUTCOMES]
_COUNTS = [f"n_{outcome}" for outcome in OUTCOMES]
_GAINS = ["mean", "ci_low", "ci_high"]


@dataclass(frozen=True, kw_only=True)
class _Job:
    """A test on one set of units. `key` is the part of the index that comes before the pair."""

    key: tuple[str, ...]
    posterior: Callable[[tuple[str, str]], PairResult]
    notes: tuple[str, ...] = ()


def pairwise(
    results: Results,
    *,
    test: Literal["signed-rank", "sign", "mean", "correlated-t", "hierarchical"] = "signed-rank",
    rope: float = 0.0,
    control: str | None = None,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    prior: float | None = None,
    folds: int | None = None,
    test_share: float | None = None,
    level: float = 0.95,
    draws: int = DRAWS,
    rng: Seed = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """The probabilities of better, equivalent and worse for every pair of algorithms.

    Parameters
    ----------
    results : Results
    test : {"signed-rank", "sign", "mean", "correlated-t", "hierarchical"}
        The correlated t-test gives a row for each data set and pair.
    control : str, optional
        Compare only this algorithm with each of the others.
    rope, combine_runs, missing, families, instance_weights, prior, folds, test_share, draws, rng
        As in the single tests. With the same seed, a row equals the test of that pair. The
        hierarchical test takes at most 8,000 draws here.
    level : float
        The level of the intervals of the mean gain.
    progress : bool or callable
        Whether to show a bar for long work, or a function that takes the share done.

    Returns
    -------
    pandas.DataFrame
        Indexed by `algorithm` and `opponent`, with `prob_better`, `prob_equivalent` and
        `prob_worse` from the side of the former, their `mcse`, and the observed `n_better`,
        `n_equivalent` and `n_worse`. All but the sign and signed-rank tests give the `mean` gain
        with `ci_low` and `ci_high`. The correlated t-test puts `instance` first, and adds the
        folds' `correlation`. A pair that cannot be tested has NaN.
        `attrs` holds a `caption` and all `notes`.
    """
    if not isinstance(results, Results):
        raise InputError("`pairwise` takes `Results`. Get them from `br.read`.")
    check_choice("test", test, TEST_TITLES)
    rope, level = check_nonnegative("rope", rope), check_probability("level", level)
    results, names = with_missing(results, missing), results.algorithms
    require_rivals(results)
    pairs = [(names[a], names[b]) for a, b in pairs_among(range(len(names)), results, control)]
    draws, seed = check_count("draws", draws), fix_seed(rng)
    if test in ("correlated-t", "hierarchical"):
        _refuse(test, prior=prior, combine_runs=None if combine_runs == "mean" else combine_runs)
        _refuse(test, families=families, instance_weights=instance_weights)
        stated = stated_correlation(folds, test_share)
        jobs = list(_fold_jobs(results, test, rope, stated, min(draws, MOST_DRAWS), seed))
    else:
        _refuse(test, folds=folds, test_share=test_share)
        scores = paired_scores(results, combine_runs, families, instance_weights)
        jobs = [_Job(key=(), posterior=_on(scores, _posterior(test, rope, prior, draws, seed)))]

    rows, notes = {}, [note for job in jobs for note in job.notes]
    with progress_reporter(progress, "Comparing pairs") as report:
        for job in jobs:
            for pair in pairs:
                rows[(*job.key, *pair)], remarks = _row(job, pair, level)
                notes += [": ".join([*job.key, remark]) for remark in remarks]
                report(len(rows) / (len(jobs) * len(pairs)))
    warn_of(notes)
    table = _table(rows, test)
    measure = measure_text(results.reading.score_name, results.direction, rope)
    caption = f"{TEST_TITLES[test]} of the first algorithm against the second ({measure})."
    if "mean" in table:
        caption += f" A positive mean favours the first; intervals hold {format_percent(level)}."
    table.attrs.update(caption=caption, notes=list(dict.fromkeys(notes)))
    return table


def _refuse(test: str, **options: object) -> None:
    for option, value in options.items():
        if value is not None:
            raise InputError(f'`{option}=` does not apply to `test="{test}"`. Leave it out.')


def _posterior(
    test: str, rope: float, prior: float | None, n_draws: int, seed: int
) -> Callable[[Differences], PairResult]:
    if test == "mean":
        _refuse(test, prior=prior)
        return partial(mean_posterior, rope=rope, n_draws=n_draws, seed=seed)
    if test == "sign":
        # Its probabilities need no draws.
        posterior, default, n_draws = sign_posterior, SIGN_PRIOR, 0
    else:
        posterior, default = signed_rank_posterior, SIGNED_RANK_PRIOR
    weight = default if prior is None else check_prior(prior)
    return partial(posterior, rope=rope, prior=weight, n_draws=n_draws, seed=seed)


def _on(
    scores: PairedScores, posterior: Callable[[Differences], PairResult]
) -> Callable[[tuple[str, str]], PairResult]:
    return lambda pair: posterior(scores.differences(*pair).require(1))


def _fold_jobs(
    results: Results, test: str, rope: float, stated: float | None, n_draws: int, seed: int
) -> Iterator[_Job]:
    if test == "hierarchical":
        sets = enough_data_sets(results, stated)
        jointly = partial(hierarchical_posterior, sets, rope=rope, n_draws=n_draws, seed=seed)
        yield _Job(key=(), posterior=jointly)
        return
    for each in data_sets(results, stated):
        posterior = partial(t_posterior, rope=rope, correlation=each.correlation)
        yield _Job(key=(each.name,), posterior=_on(each.scores, posterior), notes=each.notes)


def _row(job: _Job, pair: tuple[str, str], level: float) -> tuple[dict[str, Any], tuple[str, ...]]:
    """A pair's cells and notes. One pair without an answer does not stop the others."""
    try:
        result = job.posterior(pair)
    except InputError as error:
        return {}, (str(error),)
    cells = {name: getattr(result, name) for name in (*_PROBABILITIES, "mcse", *_COUNTS)}
    if isinstance(result, CorrelatedTResult | MeanResult | HierarchicalResult):
        cells |= dict(zip(_GAINS, (result.mean, *result.interval(level)), strict=True))
    if isinstance(result, CorrelatedTResult):
        cells["correlation"] = result.correlation
    return cells, result.notes


def _table(rows: dict[tuple[str, ...], dict[str, Any]], test: str) -> pd.DataFrame:
    by_fold = test == "correlated-t"
    gains = _GAINS * (test not in ("sign", "signed-rank"))
    columns = [*_PROBABILITIES, "mcse", *_COUNTS, *gains, *["correlation"] * by_fold]
    table = pd.DataFrame(
        [[cells.get(name, np.nan) for name in columns] for cells in rows.values()],
        index=pd.MultiIndex.from_tuples(
            rows, names=["instance"] * by_fold + ["algorithm", "opponent"]
        ),
        columns=columns,
    )
    if test in ("mean", "hierarchical"):
        mark_gains(table)
    errors = dict.fromkeys(_PROBABILITIES, table["mcse"].to_numpy())
    return mark(table, probabilities=_PROBABILITIES, counts=_COUNTS, mcse=errors)
