import numpy as np
import pytest
from scipy import sparse, stats

from bayesrank.data.units.bootstrap import Means

N_DRAWS = 20_000


def brute_force(totals, sizes, copies, n_draws=N_DRAWS):
    weights = np.random.default_rng(7).dirichlet(copies, n_draws)
    return (weights @ totals) / (weights @ sizes)


@pytest.mark.parametrize(("wins", "n"), [(1, 2), (7, 10), (3, 150), (599_000, 1_000_000)])
@pytest.mark.parametrize("size", [1, 0.2])
def test_wins_and_losses_give_jeffreys_interval(wins, n, size):
    means = Means(np.array([[size], [0.0]]), np.full((2, 1), size), np.array([wins, n - wins]))
    expected = stats.beta(wins + 0.5, n - wins + 0.5).interval(0.9)
    assert means.share_interval(0.9).ravel() == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_intervals_of_ties_and_unequal_units_are_those_of_drawn_weights(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1 / 3, 0.5, 1], (40, 1), p=rng.dirichlet([2, 2, 2, 2]))
    sizes = rng.uniform(0.3, 1, (40, 1)) if seed % 2 else np.ones((40, 1))
    typical = (sizes**2).sum() / sizes.sum()
    draws = brute_force(
        np.vstack([values * sizes, [0], [typical]]),
        np.vstack([sizes, [typical], [typical]]),
        [*np.ones(40), 0.5, 0.5],
    )
    found = Means(values * sizes, sizes, np.ones(40)).share_interval(0.95).ravel()
    assert found == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.008)


@pytest.mark.parametrize("n_units", [30, 900])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_draws_of_mean_scores_keep_pairing_skew_and_gaps(n_units, kind):
    rng = np.random.default_rng(1)
    scores = 1e3 + rng.normal(size=(n_units, 1)) + rng.normal(0, 0.1, (n_units, 4))
    scores[0, 2] += 500
    sizes = np.ones(scores.shape)
    sizes[3:, 3] = 0
    copies = rng.integers(1, 3, n_units).astype(float)
    expected = brute_force(scores * sizes, sizes, copies, 6000)
    found = Means(kind(scores * sizes), kind(sizes), copies).draws(rng, 6000)
    for contrast in [*np.eye(4), [1, -1, 0, 0]]:
        assert stats.ks_2samp(found @ contrast, expected @ contrast).pvalue > 1e-3


@pytest.mark.parametrize(("of_light", "of_heavy"), [(1, 0), (0.5, 0.5), (0.05, 0.5), (0.6, 0.1)])
def test_intervals_of_weighted_shares_hold_where_heavy_units_differ(of_light, of_heavy):
    rng, n_studies = np.random.default_rng(4), 2000
    heavy = rng.random((60, n_studies)) < 0.25
    won = rng.random(heavy.shape) < np.where(heavy, of_heavy, of_light)
    sizes, truth = np.where(heavy, 6.0, 1.0), (of_light + 2 * of_heavy) / 3
    low, high = Means(sizes * won, sizes, np.ones(60)).share_interval(0.95)
    assert 0.92 < np.mean((low <= truth) & (truth <= high)) < 0.99


def test_a_quantity_without_units_is_nan():
    means = Means(np.array([[1.0, 0], [0, 0]]), np.array([[1.0, 0], [1, 0]]), np.ones(2))
    for found in (means.share_interval(0.9), means.draws(np.random.default_rng(0), 10)):
        assert np.isnan(found).tolist() == [[False, True]] * len(found)
