"""The paired posterior of the difference in mean score."""

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, format_percent, mark
from bayesrank._core.notes import GAPS, Note
from bayesrank._core.validation import (
    Seed,
    check_count,
    check_nonnegative,
    check_probability,
    fix_seed,
)
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals
from bayesrank.data.units.bootstrap import Means, contrast_draws
from bayesrank.data.units.table import Families, InstanceWeights, Summary
from bayesrank.magnitude.arguments import DRAWS, Compared, unpack, warn_of
from bayesrank.magnitude.differences import Differences, paired_scores
from bayesrank.magnitude.outcomes import (
    TEST_TITLES,
    MeanResult,
    certain_outcome,
    mark_gains,
    measure_text,
    pair_fields,
    sampling_error,
)


def mean_test(
    *compared: Compared,
    rope: float = 0.0,
    higher_is_better: bool | None = None,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    draws: int = DRAWS,
    rng: Seed = None,
) -> MeanResult:
    """Is the first's mean score better than the second's by more than the rope?

    It is the Bayesian bootstrap of the paired differences, widened for small samples. Instances
    where either has no score, or both fail alike, are left out with a warning. A failure of one
    alone has no mean, and is refused.

    Parameters
    ----------
    *compared, rope, higher_is_better, combine_runs, missing, families, instance_weights, draws, rng
        As in `signed_rank_test`.

    Returns
    -------
    MeanResult

    Examples
    --------
    >>> solved = [1] * 100, [1] * 80 + [0] * 20
    >>> result = mean_test(*solved, rope=0.05, higher_is_better=True, rng=1)
    >>> round(result.mean, 3), result.prob_better > 0.99
    (0.2, True)
    """
    rope, draws, seed = check_nonnegative("rope", rope), check_count("draws", draws), fix_seed(rng)
    results, *pair = unpack(compared, higher_is_better)
    scores = paired_scores(with_missing(results, missing), combine_runs, families, instance_weights)
    result = mean_posterior(scores.differences(*pair), rope, draws, seed)
    warn_of(result.notes)
    return result


def means(
    results: Results,
    *,
    rope: float = 0.0,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    level: float = 0.95,
    draws: int = 10_000,
    rng: Seed = None,
) -> pd.DataFrame:
    """Whose mean score is the best, and who is within the rope of it? All algorithms at once.

    Only the instances on which all have a score count. One that failed there has no mean.

    Parameters
    ----------
    results : Results
    rope, combine_runs, missing, families, instance_weights, draws, rng
        As in `mean_test`.
    level : float
        The level of the intervals.

    Returns
    -------
    pandas.DataFrame
        A row per algorithm, the best first. `attrs` holds a `caption` and `notes`.

        - `mean`: the mean score.
        - `behind`, `ci_low`, `ci_high`: how much worse it is than that of the first row.
        - `prob_best_mean`: the probability that its true mean is the best.
        - `prob_near_best`: that no other's is better by more than the rope.
        - `prob_clearly_best`: that it is better than every other's by more than the rope.
    """
    if not isinstance(results, Results):
        raise InputError("`means` takes `Results`. Get them from `br.read`.")
    rope, level = check_nonnegative("rope", rope), check_probability("level", level)
    draws, seed = check_count("draws", draws), fix_seed(rng)
    require_rivals(results)
    scores = paired_scores(with_missing(results, missing), combine_runs, families, instance_weights)
    if results.higher_is_better is None:
        raise InputError("The direction differs by instance, so normalise the scores first.")
    names, cells, loss = (
        pd.Index(results.algorithms, name="algorithm"),
        scores.cells,
        scores.cells.tables()[0],
    )
    whole, notes = ~np.isnan(loss).any(axis=1), list(scores.notes)
    if not whole.all():
        lacking = f"{(~whole).sum():,} of {counted(len(whole), scores.unit)}"
        named = listing(scores.labels[~whole], 5)
        text = f"Some algorithm has no score on {lacking}, which are left out: {named}."
        notes.append(Note(text, GAPS))
    if not (finite := np.isfinite(loss[whole]).all(axis=0)).all():
        notes.append(f"Failures leave no mean score for {listing(names[~finite])}.")
    if whole.sum() < 2 or finite.sum() < 2:
        raise InputError(
            f"Mean scores need two algorithms with finite scores on the same "
            f"{counted(2, scores.unit)} or more. {' '.join(notes)}".strip()
        )
    loss, copies, weight = loss[whole][:, finite], cells.count[whole], cells.weight[whole]
    mean = np.average(loss, axis=0, weights=copies * weight)
    drawn = contrast_draws(loss, copies, weight, scores.step, np.random.default_rng(seed), draws)
    best, second = np.partition(drawn, 1, axis=1)[:, :2].T[..., None]
    ends = np.quantile(drawn - drawn[:, [mean.argmin()]], [(1 - level) / 2, (1 + level) / 2], 0)
    chances = {
        "prob_best_mean": (drawn == best) / (drawn == best).sum(axis=1, keepdims=True),
        "prob_near_best": drawn <= best + rope,
        "prob_clearly_best": drawn < second - rope,
    }
    table = pd.DataFrame(
        {
            "mean": 0.0 - mean if results.higher_is_better else mean,
            "behind": mean - mean.min(),
            "ci_low": ends[0],
            "ci_high": ends[1],
            **{name: each.mean(axis=0) for name, each in chances.items()},
        },
        index=names[finite],
    )
    table = table.reindex(names).sort_values("behind", kind="stable")
    table.attrs["notes"], measure = (
        notes,
        measure_text(results.reading.score_name, results.direction, rope),
    )
    table.attrs["caption"] = (
        f"Mean scores over {counted(round(copies.sum(), 1), scores.unit)} ({measure}), and how far "
        f"each is behind the first, with {format_percent(level)} intervals by a paired Bayesian "
        "bootstrap."
    )
    warn_of(notes)
    return mark(mark_gains(table), probabilities=chances, mcse=0.5 / draws**0.5)


def mean_posterior(differences: Differences, rope: float, n_draws: int, seed: int) -> MeanResult:
    """Draws of the mean gain, and their shares above, within and below the rope."""
    gain, slack = differences.require(2).finite().gain, float(differences.slack.max())
    mean = float(np.average(gain, weights=differences.count))
    reach = max(np.abs(gain - mean).max() * (np.ptp(gain) > slack), differences.step)
    if not reach:
        probabilities, note = certain_outcome(differences, mean, rope)
        drawn, notes, error = np.full(n_draws, mean), [note], 0.0
    else:
        copies, weight = differences.count / differences.weight, differences.weight[:, None]
        centred, rng = (
            Means((gain - mean)[:, None] * weight, weight, copies),
            np.random.default_rng(seed),
        )
        drawn = mean + centred.cautious_draws(np.array([[reach], [-reach]]), rng, n_draws)[:, 0]
        outcomes = [drawn > rope, np.abs(drawn) <= rope, drawn < -rope]
        probabilities, notes = np.mean(outcomes, axis=1), []
        error = sampling_error(probabilities, n_draws)
    return MeanResult(
        test=TEST_TITLES["mean"],
        mcse=error,
        mean=mean,
        draws=drawn,
        **pair_fields(differences, rope, probabilities, *notes),
    )
