"""A control, or the algorithm with the best mean score, against each other, for a report."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bayesrank.data.rankings.gaps import with_missing
from bayesrank.data.results import Results
from bayesrank.magnitude.correlated_t import t_posterior
from bayesrank.magnitude.differences import paired_scores
from bayesrank.magnitude.folds import data_sets, stated_correlation
from bayesrank.magnitude.mean import mean_posterior, means
from bayesrank.magnitude.outcomes import CorrelatedTResult, MeanResult

_DRAWS = 10_000


@dataclass(frozen=True)
class Margins:
    """A test against each rival, the strongest first, and across instances the table of `means`."""

    tests: list[CorrelatedTResult] | list[MeanResult]
    means: pd.DataFrame | None = None


def margins_on_folds(
    results: Results, rope: float, folds: int | None, control: str | None = None
) -> Margins:
    """By the correlated t-test, for one data set."""
    (data_set,) = data_sets(results, stated_correlation(folds, None))
    scores, names = data_set.scores, results.algorithms
    leader = control or names[int(np.argmin(pd.DataFrame(scores.cells.tables()[0]).mean()))]
    pairs = (scores.differences(leader, name) for name in names if name != leader)
    tests = [t_posterior(pair, rope, data_set.correlation) for pair in pairs]
    tests = [replace(test, notes=(*test.notes, *data_set.notes)) for test in tests]
    return Margins(sorted(tests, key=lambda test: test.prob_better))


def margins_on_instances(
    results: Results, rope: float, level: float, seed: int, control: str | None, **units: Any
) -> Margins:
    """By the test of the mean. `units` are its `combine_runs`, `missing`, families and weights."""
    table = means(results, rope=rope, level=level, rng=seed, **units)
    results, how = with_missing(results, units.pop("missing")), units.pop("combine_runs")
    scores, names = paired_scores(results, how, **units), table.dropna().index
    leader = control if control and control in names else names[0]
    rivals = names.drop(leader)
    tests = [mean_posterior(scores.differences(leader, x), rope, _DRAWS, seed) for x in rivals]
    return Margins(sorted(tests, key=lambda test: test.prob_better), table)
