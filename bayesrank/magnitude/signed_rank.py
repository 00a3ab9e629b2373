"""The Bayesian signed-rank test."""

from dataclasses import dataclass

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.validation import Seed, check_count, check_nonnegative, fix_seed
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.units.bootstrap import gamma_weights
from bayesrank.data.units.table import Families, InstanceWeights, Summary
from bayesrank.magnitude.arguments import DRAWS, Compared, check_prior, unpack, warn_of
from bayesrank.magnitude.differences import Differences, paired_scores
from bayesrank.magnitude.outcomes import (
    TEST_TITLES,
    SimplexResult,
    pair_fields,
    sampling_error,
    share_notes,
)
from bayesrank.magnitude.sign import without_ties

SIGNED_RANK_PRIOR = 0.5
# Weights are drawn in blocks that stay in the processor's cache.
_BLOCK_SIZE = 2**16


def signed_rank_test(
    *compared: Compared,
    rope: float = 0.0,
    higher_is_better: bool | None = None,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    prior: float = SIGNED_RANK_PRIOR,
    draws: int = DRAWS,
    rng: Seed = None,
) -> SimplexResult:
    """The Bayesian signed-rank test: is the first better, practically equivalent or worse?

    It puts a Dirichlet process on the differences, and asks where the mean of two of them most
    often lies: above, within or below the rope (Benavoli, Corani, Demšar and Zaffalon, JMLR 2017).
    A failure against a finisher is the largest possible difference. Instances where either has no
    score, or both fail alike, are left out with a warning.

    Parameters
    ----------
    *compared
        `results, first, second`: `Results` and two algorithms' names. Or two arrays with one
        score each per instance, NaN where not run and the infinitely bad score where failed.
    rope : float
        The region of practical equivalence, in the score's unit: differences up to this size,
        the edge included, do not matter. With 0, ties count half for each side.
    higher_is_better : bool
        The direction of two arrays.
    combine_runs : {"mean", "median"}
        How the runs of an instance are summarised. With one instance alone, its runs are the units.
    missing : {"skip", "worst"}
        Whether a missing score is left out, or counts as a failure.
    families, instance_weights
        As in `bayesrank.fit`. A family counts by its mean score, and weights are concentrations.
    prior : float
        The weight, in instances, of an imagined instance with no difference.
    draws : int
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    SimplexResult

    Examples
    --------
    >>> ash, birch = [0.91, 0.85, 0.78, 0.88, 0.95], [0.86, 0.84, 0.70, 0.81, 0.90]
    >>> signed_rank_test(ash, birch, rope=0.01, higher_is_better=True, rng=1).prob_better > 0.95
    True
    """
    rope, prior = check_nonnegative("rope", rope), check_prior(prior)
    draws, seed = check_count("draws", draws), fix_seed(rng)
    results, *pair = unpack(compared, higher_is_better)
    scores = paired_scores(with_missing(results, missing), combine_runs, families, instance_weights)
    differences = scores.differences(*pair).require(1)
    result = signed_rank_posterior(differences, rope, prior, draws, seed)
    warn_of(result.notes)
    return result


def signed_rank_posterior(
    differences: Differences, rope: float, prior: float, n_draws: int, seed: int
) -> SimplexResult:
    """Each share is a sum over pairs of gains; sorting brings it down to O(n) per draw."""
    gain, slack, concentration = _atoms(differences, prior)
    sides = [_Side.of(sign * gain - slack, rope) for sign in (1, -1)]
    rng = np.random.default_rng(seed)
    shares = np.empty((n_draws, 3))
    block = max(_BLOCK_SIZE // len(gain), 16)
    for start in range(0, n_draws, block):
        weights = gamma_weights(concentration, min(block, n_draws - start), rng)
        total = weights.sum(axis=0) ** 2
        for column, side in zip((0, 2), sides, strict=True):
            shares[start : start + block, column] = side.weight_of_pairs(weights) / total
    shares[:, 1] = np.maximum(1 - shares[:, 0] - shares[:, 2], 0)
    better, worse = (side.mean_share(concentration) for side in sides)
    mean = np.array([better, max(1 - better - worse, 0), worse])
    if rope == 0:
        shares, mean = without_ties(shares), without_ties(mean)
    largest = shares == shares.max(axis=1, keepdims=True)
    probabilities = (largest / largest.sum(axis=1, keepdims=True)).mean(axis=0)
    return SimplexResult(
        test=TEST_TITLES["signed-rank"],
        mcse=sampling_error(probabilities, n_draws),
        draws=shares,
        mean_shares=tuple(mean.tolist()),
        **pair_fields(differences, rope, probabilities, *share_notes(differences, rope)),
    )


def _atoms(differences: Differences, prior: float) -> tuple[Floats, Floats, Floats]:
    """The distinct gains, the prior's 0 among them, with their slack and their total count."""
    gain, which = np.unique(np.append(differences.gain, 0.0), return_inverse=True)
    slack = np.zeros(len(gain))
    np.maximum.at(slack, which[:-1], differences.slack)
    # A tie is exactly 0 already, however large its scores were.
    slack[gain == 0] = 0
    return gain, slack, np.bincount(which, np.append(differences.count, prior)).astype(float)


@dataclass(frozen=True, kw_only=True)
class _Side:
    """The pairs of atoms whose mean lies beyond one edge of the rope.

    `order` sorts the atoms from the largest gain, and the atom at each place pairs with the
    first `n_partners` of them. `opposed` says that the two ends are failures of opposite signs.
    """

    order: Ints
    n_partners: Ints
    opposed: bool

    @classmethod
    def of(cls, gain: Floats, rope: float) -> "_Side":
        order = np.argsort(-gain)
        ordered = gain[order]
        n_partners = np.searchsorted(-ordered, ordered - 2 * rope, side="left")
        opposed = bool(ordered[0] == np.inf and ordered[-1] == -np.inf)
        return cls(order=order, n_partners=n_partners, opposed=opposed)

    def weight_of_pairs(self, weights: Floats) -> Floats:
        """The sum of w[i] * w[j] over these pairs, for each column of `weights`."""
        # Being a pair is mutual, so the atoms that have partners are the largest one's partners.
        n_paired = int(np.count_nonzero(self.n_partners))
        ordered = weights[self.order[: max(n_paired, self.n_partners[0])]]
        partners = np.cumsum(ordered, axis=0)[self.n_partners[:n_paired] - 1]
        total = np.einsum("ij,ij->j", ordered[:n_paired], partners)
        if self.opposed:
            # Their mean is undefined, and no sign of equivalence: each side gets half.
            total += weights[self.order[0]] * weights[self.order[-1]]
        return np.asarray(total)

    def mean_share(self, concentration: Floats) -> float:
        """From the Dirichlet's second moments, in which a square gains one more concentration."""
        with_itself = self.order[self.n_partners > np.arange(len(self.order))]
        moment = self.weight_of_pairs(concentration[:, None])[0] + concentration[with_itself].sum()
        total = concentration.sum()
        return float(moment / (total * (total + 1)))
