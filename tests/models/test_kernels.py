from itertools import chain, permutations, product

import numpy as np
import pytest
from scipy.special import logsumexp

from bayesrank import Results
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.models.kernels import plan, total_log_likelihood, unit_log_likelihood


def by_definition(log_weights, ranks, depth):
    """The mean, over every order of every tied block, of the product cut at the failures."""
    blocks = [np.flatnonzero(ranks == rank) for rank in np.unique(ranks[np.isfinite(ranks)])]
    failed = list(np.flatnonzero(np.isinf(ranks)))
    terms = []
    for arrangement in product(*map(permutations, blocks)):
        finishers = list(chain(*arrangement))
        ordered = log_weights[finishers + failed]
        behind = np.logaddexp.accumulate(ordered[::-1])[::-1]
        terms.append((ordered - behind)[: len(finishers)][:depth].sum())
    return np.mean(terms)


def awkward_ranks(rng, n_rankings, n_algorithms):
    ranks = rng.integers(1, n_algorithms + 2, (n_rankings, n_algorithms)).astype(float)
    ranks[rng.random(ranks.shape) < 0.15] = np.inf
    ranks[:, 1:][rng.random((n_rankings, n_algorithms - 1)) < 0.15] = np.nan
    return ranks


@pytest.mark.parametrize("depth", [None, 1, 3])
@pytest.mark.parametrize("spread", [3, 200, 1500])
@pytest.mark.parametrize(("n_rankings", "n_algorithms"), [(3, 7), (150, 4), (40, 13)])
def test_both_kernels_match_the_definition(n_rankings, n_algorithms, spread, depth):
    rng = np.random.default_rng([n_rankings, spread])
    ranks = awkward_ranks(rng, n_rankings, n_algorithms)
    if spread > 300:  # ties are exact only between weights within a factor of exp(300)
        ranks += rng.random(ranks.shape)
    group = rng.integers(2, size=n_rankings)
    counts = rng.uniform(0.2, 3, n_rankings)
    log_weights = rng.uniform(-spread, 0, (2, n_algorithms)) + 50
    expected = counts * [
        by_definition(log_weights[g], row, depth) for g, row in zip(group, ranks, strict=True)
    ]
    rankings = to_rankings(Results.from_ranks(ranks, counts=counts), depth=depth)
    by_unit = unit_log_likelihood(log_weights[None], rankings, group)[0]
    assert by_unit == pytest.approx(expected, abs=1e-9)
    total, _ = total_log_likelihood(rankings, group, 2)(log_weights)
    assert total == pytest.approx(expected.sum(), rel=1e-11)


@pytest.mark.parametrize("depth", [None, 2])
@pytest.mark.parametrize(
    ("n_rankings", "n_algorithms", "n_levels", "offset"),
    [(3, 7, 5, 0), (300, 5, 4, 0), (70, 15, 9, 0), (9, 30, 2, 0), (9, 30, 3, 900)],
)
def test_gradient_matches_finite_differences(n_rankings, n_algorithms, n_levels, offset, depth):
    rng = np.random.default_rng(n_rankings)
    ranks = awkward_ranks(rng, n_rankings, n_algorithms)
    ranks = np.where(np.isfinite(ranks), np.nan_to_num(ranks, posinf=0) % n_levels + 1, ranks)
    log_weights = rng.normal(size=n_algorithms)
    if offset:
        ranks[:, 0], log_weights[0] = 2.5, -offset
    likelihood = total_log_likelihood(to_rankings(Results.from_ranks(ranks), depth=depth))
    steps = 1e-5 * np.eye(n_algorithms)
    slopes = [
        (likelihood(log_weights + h)[0] - likelihood(log_weights - h)[0]) / 2e-5 for h in steps
    ]
    assert likelihood(log_weights)[1] == pytest.approx(slopes, abs=1e-5)


def test_risk_sets_and_places_agree(monkeypatch):
    rng = np.random.default_rng(0)
    ranks = rng.integers(1, 3, (60, 11))
    ranks[0] = 1
    rankings, log_weights = to_rankings(Results.from_ranks(ranks)), rng.normal(size=11)
    monkeypatch.setattr(plan, "_COST_OF_TIE", 10**9)
    by_set = total_log_likelihood(rankings)(log_weights)
    monkeypatch.setattr(plan, "FEW_ALGORITHMS", 0)
    by_place = total_log_likelihood(rankings)(log_weights)
    assert by_set[0] == pytest.approx(by_place[0], rel=1e-12)
    assert by_set[1] == pytest.approx(by_place[1], abs=1e-9)


@pytest.mark.parametrize("sd", [0.3, 1.0, 2.0])
def test_a_large_tie_is_closer_to_exact_than_efron(sd):
    size = 14
    log_weights = np.random.default_rng(1).normal(0, sd, size)
    members = np.array(list(product([0, 1], repeat=size)))[1:]
    log_sums, left = np.log(members @ np.exp(log_weights)), members.sum(axis=1)
    exact = log_weights.sum() - sum(log_sums[left == m].mean() for m in range(1, size + 1))
    fractions = np.arange(1, size + 1) / size
    efron = log_weights.sum() - (np.log(fractions) + logsumexp(log_weights)).sum()
    ours, _ = total_log_likelihood(to_rankings(Results.from_ranks([[1] * size])))(log_weights)
    assert abs(ours - exact) < 0.25 * abs(efron - exact)


def test_rankings_without_information_add_nothing():
    rankings = to_rankings(Results.from_ranks([[1, np.nan], [np.inf, np.inf]]))
    for log_weights in ([0.0, -1.0], [0.0, -900.0]):
        value, gradient = total_log_likelihood(rankings)(np.array(log_weights))
        assert (value, *gradient) == (0, 0, 0)
