"""Each algorithm's win rate against the field: the chance of beating a random other, a tie as half.

Where all took part in every ranking it is a plain mean over the units. Elsewhere opponents differ,
and Bradley and Terry's model fills in the meetings that did not happen. Either way its uncertainty
is the Bayesian bootstrap's, which asks only that the units be independent.
"""

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, log_expit

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.data.units.bootstrap import Means
from bayesrank.posterior.model_free import by_algorithm, unit_weights


def all_met(rankings: Rankings, ranked: Ints) -> bool:
    """Whether every ranking that compares any two holds all the `ranked` algorithms."""
    return bool(np.isin(rankings.n_entrants, (1, len(ranked))).all())


def win_rates(
    rankings: Rankings, ranked: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats, Means | None]:
    """The win rates of the `ranked` algorithms, which meetings must link, and their joint draws.

    Where all met, also the units' values that they are the means of.
    """
    to_units, copies = unit_weights(rankings, rankings.n_entrants > 1)
    present, n_rivals = rankings.order != ABSENT, np.maximum(rankings.n_entrants - 1, 1)

    def table(values: Floats) -> sparse.csr_array:
        return by_algorithm(rankings, present, values)[:, ranked]

    start, size = rankings.tied_blocks()
    beaten = table(1 - (start + (size - 1) / 2) / n_rivals[:, None])
    ends = np.outer([0, 1], np.ones(len(ranked)))
    if all_met(rankings, ranked):
        means = Means(to_units @ beaten, to_units.sum(axis=1)[:, None], copies)
        return means.observed, means.padded(ends).draws(rng).clip(0, 1), means

    entered = table(np.ones(present.shape))
    if rankings.unit == "family":
        to_units = _evened(to_units, entered)
    won, count = to_units @ beaten, copies @ to_units
    met = (entered.T @ (entered * (count / n_rivals)[:, None])).toarray()
    np.fill_diagonal(met, 0)
    prior = float(np.median(to_units.data))
    strength, information = _bradley_terry(met, copies @ won, prior)
    of_all = np.zeros(len(rankings.algorithms))
    of_all[ranked] = strength
    expected = to_units @ table(_rivals_beaten(rankings, of_all) / n_rivals[:, None])
    surprises = Means(won - expected, to_units @ entered, copies)
    drawn = surprises.padded(ends - copies @ expected / met.sum(axis=1)).draws(rng)
    # One Newton step takes the place of a refit under each draw's weights.
    beats = expit(strength[:, None] - strength)
    slopes = _laplacian(beats * beats.T) / (len(ranked) - 1)
    steps = (drawn * (met.sum(axis=1) + prior)) @ np.linalg.solve(information, slopes)
    rates = (beats.sum(axis=1) - 0.5) / (len(ranked) - 1)
    return rates, (rates + steps).clip(0, 1), None


def _evened(to_units: sparse.csr_array, entered: sparse.csr_array) -> sparse.csr_array:
    """Weights under which no algorithm has over twice its usual part of any one family.

    Otherwise the prompt on which it happened to fight most would outweigh all the others.
    """
    parts = (to_units @ entered).toarray()
    parts = np.where(parts > 0, parts / parts.max(axis=1, keepdims=True), np.nan)
    excess = parts / (2 * np.nanmedian(parts, axis=0))
    family, (ranking, algorithm) = to_units.argmax(axis=0), entered.nonzero()
    divisor = np.ones(len(family))
    np.fmax.at(divisor, ranking, excess[family[ranking], algorithm])
    return sparse.csr_array(to_units * (1 / divisor))


def _bradley_terry(met: Floats, wins: Floats, prior: float) -> tuple[Floats, Floats]:
    """Log-strengths and the information on them. Each also ties once with a rival of strength 0.

    That tie, which weighs `prior`, keeps one that never lost finite.
    """
    met, wins = met / prior, wins / prior + 0.5

    def shortfall(strength: Floats) -> Floats:
        expected = (met * expit(strength[:, None] - strength)).sum(axis=1) + expit(strength)
        return np.asarray(expected - wins)

    def information(strength: Floats) -> Floats:
        beats = expit(strength[:, None] - strength)
        return _laplacian(met * beats * beats.T) + np.diag(expit(strength) * expit(-strength))

    def loss(strength: Floats) -> float:
        pairs = (met * np.logaddexp(strength[:, None], strength)).sum() / 2
        return float(pairs - log_expit(-strength).sum() - wins @ strength)

    start = np.zeros(len(wins))
    found = optimize.minimize(loss, start, jac=shortfall, hess=information, method="trust-exact").x
    # The loss goes flat within rounding before its slope does, and equal records must tie.
    found -= np.linalg.solve(information(found), shortfall(found))
    return found, prior * information(found)


def _laplacian(links: Floats) -> Floats:
    return np.asarray(np.diag(links.sum(axis=1)) - links)


def _rivals_beaten(rankings: Rankings, strength: Floats) -> Floats:
    """For each place of each ranking, how many of the others there its algorithm should beat."""
    own, beaten = strength[rankings.order], np.zeros(rankings.order.shape)
    for gap in range(1, own.shape[1]):
        both, beats = rankings.order[:, gap:] != ABSENT, expit(own[:, :-gap] - own[:, gap:])
        beaten[:, :-gap] += both * beats
        beaten[:, gap:] += both * (1 - beats)
    return beaten
