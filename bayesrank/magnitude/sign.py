"""The Bayesian sign test."""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.validation import Seed, check_count, check_nonnegative, fix_seed
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.units.table import Families, InstanceWeights, Summary
from bayesrank.magnitude.arguments import DRAWS, Compared, check_prior, unpack, warn_of
from bayesrank.magnitude.differences import EQUIVALENT, Differences, paired_scores
from bayesrank.magnitude.dirichlet import prob_largest
from bayesrank.magnitude.outcomes import TEST_TITLES, SimplexResult, pair_fields, share_notes

SIGN_PRIOR = 1.0


def sign_test(
    *compared: Compared,
    rope: float = 0.0,
    higher_is_better: bool | None = None,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    prior: float = SIGN_PRIOR,
    draws: int = DRAWS,
    rng: Seed = None,
) -> SimplexResult:
    """The Bayesian sign test: is the first most often better, equivalent or worse?

    It counts the instances above, within and below the rope (Benavoli, Corani, Demšar and
    Zaffalon, JMLR 2017). Its probabilities are exact; the draws serve only for figures.

    Parameters
    ----------
    *compared, rope, higher_is_better, combine_runs, missing, families, instance_weights, draws, rng
        As in `signed_rank_test`.
    prior : float
        The weight, in instances, of an imagined instance with no difference.

    Returns
    -------
    SimplexResult

    Examples
    --------
    >>> ash, birch = [0.91, 0.85, 0.78, 0.88, 0.95], [0.86, 0.84, 0.70, 0.81, 0.90]
    >>> sign_test(ash, birch, rope=0.01, higher_is_better=True).prob_better  # doctest: +ELLIPSIS
    0.812...
    """
    rope, prior = check_nonnegative("rope", rope), check_prior(prior)
    draws, seed = check_count("draws", draws), fix_seed(rng)
    results, *pair = unpack(compared, higher_is_better)
    scores = paired_scores(with_missing(results, missing), combine_runs, families, instance_weights)
    differences = scores.differences(*pair).require(1)
    result = sign_posterior(differences, rope, prior, draws, seed)
    warn_of(result.notes)
    return result


def sign_posterior(
    differences: Differences, rope: float, prior: float, n_draws: int, seed: int
) -> SimplexResult:
    """The shares are Dirichlet, with the counts of the outcomes as concentrations."""
    concentration = differences.tally(rope)
    concentration[EQUIVALENT] += prior
    # NumPy's Dirichlet sampler does not promise an exact 0 for a concentration of 0.
    gammas = np.random.default_rng(seed).standard_gamma(concentration, (n_draws, 3))
    draws = gammas / gammas.sum(axis=1, keepdims=True)
    mean = concentration / concentration.sum()
    if rope > 0:
        probabilities = prob_largest(concentration)
    else:
        decided = concentration * [1, 0, 1]
        probabilities = prob_largest(decided) if decided.any() else np.array([0.5, 0, 0.5])
        draws, mean = without_ties(draws), without_ties(mean)
    return SimplexResult(
        test=TEST_TITLES["sign"],
        mcse=0.0,
        draws=draws,
        mean_shares=tuple(mean.tolist()),
        **pair_fields(differences, rope, probabilities, *share_notes(differences, rope)),
    )


def without_ties(shares: Floats) -> Floats:
    """Give each side half of the middle share, which is on the last axis."""
    return np.asarray(shares + shares[..., [EQUIVALENT]] * [0.5, -1, 0.5])
