"""The Bayesian correlated t-test for cross-validation."""

from dataclasses import replace

import numpy as np
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.validation import check_nonnegative
from bayesrank.magnitude.arguments import Compared, unpack, warn_of
from bayesrank.magnitude.differences import Differences
from bayesrank.magnitude.folds import data_sets, stated_correlation
from bayesrank.magnitude.outcomes import (
    TEST_TITLES,
    CorrelatedTResult,
    certain_outcome,
    pair_fields,
)


def correlated_t_test(
    *compared: Compared,
    rope: float = 0.0,
    higher_is_better: bool | None = None,
    instance: str | None = None,
    folds: int | None = None,
    test_share: float | None = None,
) -> CorrelatedTResult:
    """The Bayesian correlated t-test: how do two algorithms differ on one data set?

    Folds share training data, so their mean is less certain than that of independent runs
    (Corani and Benavoli, Machine Learning 2015). A fold where either has no score, or both
    failed, is left out with a warning. A failure of one alone has no mean, and is refused.

    Parameters
    ----------
    *compared
        `results, first, second`: `Results` whose runs are folds, or a table with a row per fold,
        and two algorithms' names. Or two arrays with one score each per fold.
    rope : float
        The region of practical equivalence, in the score's unit.
    higher_is_better : bool
        The direction of two arrays.
    instance : str, optional
        The data set, where the results hold several. `pairwise` does them all.
    folds : int, optional
        The folds in one repetition. The default comes from a column named `fold`.
    test_share : float, optional
        In place of `folds`, for repeated hold-out: the share of the data in each test set.

    Returns
    -------
    CorrelatedTResult

    Examples
    --------
    >>> ash, birch = [0.91, 0.85, 0.78, 0.88, 0.95], [0.86, 0.84, 0.70, 0.81, 0.90]
    >>> result = correlated_t_test(ash, birch, rope=0.01, folds=5, higher_is_better=True)
    >>> round(result.prob_better, 3), round(result.mean, 3)
    (0.96, 0.052)
    """
    rope, correlation = check_nonnegative("rope", rope), stated_correlation(folds, test_share)
    results, first, second = unpack(compared, higher_is_better)
    if instance is not None:
        results = results.select(instances=[instance])
    if len(results.instances) > 1 and results.data.sizes["run"] > 1:
        raise InputError(
            f"The correlated t-test is for one data set. Pick one of {listing(results.instances)} "
            'with `instance=`, use `br.magnitude.pairwise` with `test="correlated-t"` for each, or '
            "`br.magnitude.hierarchical_test` for all together."
        )
    (data_set,) = data_sets(results, correlation)
    result = t_posterior(data_set.scores.differences(first, second), rope, data_set.correlation)
    result = replace(result, notes=(*result.notes, *data_set.notes))
    warn_of(result.notes)
    return result


def t_posterior(differences: Differences, rope: float, correlation: float) -> CorrelatedTResult:
    """Student's t, with the variance of the mean raised for the overlap of the training sets."""
    gain, notes = differences.require(2).finite().gain, []
    slack = float(differences.slack.max())
    mean = float(gain.mean()) if abs(gain.mean()) > slack else 0.0
    spread = float(gain.std(ddof=1)) if np.ptp(gain) > slack else 0.0
    scale = spread * float(np.sqrt(1 / len(gain) + correlation / (1 - correlation)))
    if scale > 0:
        probabilities = _t_probabilities(mean, scale, len(gain) - 1, rope)
    else:
        probabilities, note = certain_outcome(differences, mean, rope)
        notes.append(note)
    return CorrelatedTResult(
        test=TEST_TITLES["correlated-t"],
        mcse=0.0,
        mean=mean,
        scale=scale,
        df=len(gain) - 1,
        correlation=correlation,
        **pair_fields(differences, rope, probabilities, *notes),
    )


def _t_probabilities(mean: float, scale: float, df: int, rope: float) -> Floats:
    better, worse = special.stdtr(df, (np.array([mean, -mean]) - rope) / scale)
    # Both terms are lower tails, so a small probability keeps its digits.
    within = np.diff(special.stdtr(df, (np.array([-rope, rope]) - abs(mean)) / scale))[0]
    return np.array([better, within, worse])
