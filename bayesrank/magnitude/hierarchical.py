"""The Bayesian hierarchical test for cross-validation on several data sets."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import ConvergenceWarning, InputError, listing, warn
from bayesrank._core.formatting import counted, format_estimate, mark
from bayesrank._core.progress import Progress, progress_reporter
from bayesrank._core.validation import Seed, check_count, check_nonnegative, fix_seed
from bayesrank.data.results import Results
from bayesrank.magnitude.arguments import Compared, unpack, warn_of
from bayesrank.magnitude.differences import OUTCOMES, Differences, across
from bayesrank.magnitude.folds import DataSet, data_sets, stated_correlation
from bayesrank.magnitude.outcomes import (
    TEST_TITLES,
    HierarchicalResult,
    mark_gains,
    pair_fields,
    sampling_error,
)
from bayesrank.posterior.convergence import rhat_and_ess

# Markov chains cost far more per draw than the other tests.
MOST_DRAWS = 8000
_CHAINS, _FEWEST_DRAWS, _FEWEST_DATA_SETS = 4, 100, 3
_LARGEST_RHAT, _SMALLEST_ESS = 1.01, 400


def hierarchical_test(
    *compared: Compared,
    rope: float = 0.0,
    higher_is_better: bool | None = None,
    folds: int | None = None,
    test_share: float | None = None,
    draws: int = MOST_DRAWS,
    rng: Seed = None,
    progress: Progress = True,
) -> HierarchicalResult:
    """The Bayesian hierarchical test: how will two algorithms differ on the next data set?

    It uses every fold of every data set, and so knows how noisy each mean is (Corani, Benavoli,
    Demšar, Mangili and Zaffalon, Machine Learning 2017). It is sampled by PyMC.

    Parameters
    ----------
    *compared
        `results, first, second`: `Results` whose instances are data sets and whose runs are folds,
        and two algorithms' names. Or two arrays with a row per data set and a column per fold.
    rope, higher_is_better, folds, test_share
        As in `correlated_t_test`.
    draws : int
        In four chains together.
    rng : int or numpy.random.Generator, optional
    progress : bool or callable
        Show a bar on long work, or call this with the share that is done.

    Returns
    -------
    HierarchicalResult
    """
    rope, stated = check_nonnegative("rope", rope), stated_correlation(folds, test_share)
    draws, seed = check_count("draws", draws), fix_seed(rng)
    results, *pair = unpack(compared, higher_is_better, dimensions=2)
    with progress_reporter(progress, "Sampling") as report:
        result = hierarchical_posterior(
            enough_data_sets(results, stated), pair, rope, draws, seed, report, progress is True
        )
    warn_of(result.notes)
    return result


def enough_data_sets(results: Results, stated: float | None) -> list[DataSet]:
    """The data sets, if the test applies to them."""
    if results.data.sizes["run"] == 1 or len(results.instances) < _FEWEST_DATA_SETS:
        raise InputError(
            f"The hierarchical test needs the folds of at least {_FEWEST_DATA_SETS} data sets. "
            "Name their columns in `instance=` and `run=` when reading, or use the correlated "
            "t-test on each data set."
        )
    return list(data_sets(results, stated))


def hierarchical_posterior(
    sets: Sequence[DataSet],
    pair: Sequence[str],
    rope: float,
    n_draws: int,
    seed: int,
    report: Callable[[float], None] = lambda _: None,
    announce: bool = False,
) -> HierarchicalResult:
    """Each draw gives the chances that the next data set's gain is above, in or below the rope."""
    from bayesrank.sampling.cross_validation import draw_hierarchy

    kept, notes = _usable(sets, pair)
    means = across({each.name: own for each, own in kept}, "data set")
    sd = np.array([own.gain.std(ddof=1) * (np.ptp(own.gain) > own.slack.max()) for _, own in kept])
    if not sd.any():
        raise InputError(
            f"On every data set, '{pair[0]}' and '{pair[1]}' differ by the same amount on all "
            "folds, so there is no noise to model. Use the signed-rank test."
        )
    if not sd.all():
        notes.append(
            f"The difference of '{pair[0]}' and '{pair[1]}' is the same on all folds of "
            f"{counted((sd == 0).sum(), 'data set')} ({listing(means.labels[sd == 0], 3)}). There "
            "the median spread of the others is assumed."
        )
    drawn, n_divergent = draw_hierarchy(
        means.gain,
        np.where(sd > 0, sd, np.median(sd[sd > 0])),
        np.array([len(own.gain) for _, own in kept], dtype=float),
        np.array([each.correlation for each, _ in kept]),
        largest=max(float(np.abs(own.gain).max()) for _, own in kept),
        chains=_CHAINS,
        draws=-(-max(n_draws, _FEWEST_DRAWS) // _CHAINS),
        seed=seed,
        report=report,
        announce=announce,
    )
    ess = _checked_ess(np.array([drawn[x] for x in ("centre", "spread", "nu")]), n_divergent, pair)
    centre, spread, nu = (drawn[name].ravel() for name in ("centre", "spread", "nu"))
    better, worse = (special.stdtr(nu, (side * centre - rope) / spread) for side in (1, -1))
    shares = np.column_stack([better, np.maximum(1 - better - worse, 0) * (rope > 0), worse])
    probabilities = np.bincount(shares.argmax(axis=1), minlength=3) / len(shares)
    return HierarchicalResult(
        test=TEST_TITLES["hierarchical"],
        mcse=sampling_error(probabilities, ess),
        draws=shares,
        mean_shares=tuple(shares.mean(axis=0).tolist()),
        mean=float(centre.mean()),
        mean_draws=centre,
        data_sets=_per_data_set(means, drawn["delta"].reshape(len(centre), -1), rope, ess),
        **pair_fields(means, rope, probabilities, *notes),
    )


def _usable(
    sets: Sequence[DataSet], pair: Sequence[str]
) -> tuple[list[tuple[DataSet, Differences]], list[str]]:
    kept, notes = [], [note for each in sets for note in each.notes]
    for each in sets:
        own = each.scores.differences(*pair)
        notes += [f"{each.name}: {note}" for note in own.notes]
        if len(own.gain) < 2:
            notes.append(f"{each.name}: left out, since the pair shares fewer than 2 folds there.")
            continue
        try:
            kept.append((each, own.finite()))
        except InputError as error:
            raise InputError(f"{each.name}: {error}") from None
    if len(kept) < _FEWEST_DATA_SETS:
        raise InputError(
            f"'{pair[0]}' and '{pair[1]}' share the folds of {counted(len(kept), 'data set')}, and "
            f"the hierarchical test needs at least {_FEWEST_DATA_SETS}."
        )
    return kept, list(dict.fromkeys(notes))


def _checked_ess(draws: Floats, n_divergent: int, pair: Sequence[str]) -> float:
    rhat, bulk, _ = rhat_and_ess(draws)
    if n_divergent or rhat.max() > _LARGEST_RHAT or bulk.min() < _SMALLEST_ESS:
        warn(
            f"The draws for '{pair[0]}' against '{pair[1]}' may not represent the posterior: R-hat "
            f"is {format_estimate(rhat.max())}, the effective sample size {bulk.min():,.0f}, and "
            f"{n_divergent:,} diverged. Raise `draws=`, or use the signed-rank test.",
            ConvergenceWarning,
        )
    return float(bulk.min())


def _per_data_set(means: Differences, delta: Floats, rope: float, ess: float) -> pd.DataFrame:
    low, high = np.quantile(delta, [0.025, 0.975], axis=0)
    outcomes = np.mean([delta > rope, np.abs(delta) <= rope, delta < -rope], axis=1)
    chances = {f"prob_{name}": each for name, each in zip(OUTCOMES, outcomes, strict=True)}
    gains = {"observed": means.gain, "mean": delta.mean(axis=0), "ci_low": low, "ci_high": high}
    table = pd.DataFrame({**gains, **chances}, index=means.labels.rename("instance"))
    return mark(mark_gains(table), probabilities=chances, mcse=0.5 / ess**0.5)
