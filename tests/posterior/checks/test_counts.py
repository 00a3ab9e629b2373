import numpy as np
import pytest
from scipy import stats

from bayesrank.posterior.checks.counts import SuccessCounts


def pvalues(counts, chances):
    n, mean, variance = len(chances), chances.sum(), (chances * (1 - chances)).sum()
    return np.array([counted([x], n, [mean], [variance]).pvalue[0] for x in counts])


def counted(observed, trials, mean, variance, **more):
    observed, mean = np.array(observed, float), np.array(mean, float)
    return SuccessCounts(
        trials=np.full(mean.shape, float(trials)),
        observed=observed,
        tested=observed,
        mean=mean,
        variance=np.array(variance),
        **more,
    )


@pytest.mark.parametrize("chance", [0.002, 0.1, 0.5, 0.97])
def test_like_trials_give_the_binomial_tails(chance):
    counts = np.arange(61.0)
    binomial = stats.binom(60, chance)
    exact = 2 * np.minimum(binomial.cdf(counts), binomial.sf(counts - 1))
    tail = (exact < 0.05) & (exact > 1e-200)
    assert pvalues(counts, np.full(60, chance))[tail] == pytest.approx(exact[tail], rel=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_unlike_trials_never_look_more_surprising_than_they_are(seed):
    rng = np.random.default_rng(seed)
    chances = rng.beta(*rng.uniform(0.05, 2, 2), size=40)
    probabilities = np.ones(1)
    for chance in chances:
        probabilities = np.convolve(probabilities, [1 - chance, chance])
    found = pvalues(np.arange(41.0), chances)
    for alpha in (0.05, 0.001):
        assert probabilities[found < alpha].sum() <= alpha


def test_nearly_certain_trials_are_judged_by_their_own_variance():
    chances = np.repeat([0.999, 0.001], 100)
    assert pvalues(np.array([106.0]), chances) < 1e-5  # a binomial's sd would be 7


def test_two_algorithms_lie_between_the_g_test_and_the_binomial_test():
    found = counted([620, 380], 1000, [580, 420], [243.6] * 2).joint_pvalue
    exact = stats.power_divergence([620, 380], [580, 420], lambda_="log-likelihood").pvalue
    assert exact <= found <= 2 * stats.binom.sf(619, 1000, 0.58) * 1.001


def test_five_runs_in_steps_of_a_fifth_are_five_trials():
    whole, split = counted([30], 50, [20], [12]), counted([6], 10, [4], [12 / 25], step=0.2)
    assert split.pvalue == pytest.approx(whole.pvalue)
    assert split.deviance == pytest.approx(whole.deviance)


@pytest.mark.parametrize(
    ("n", "k", "alike"), [(5, 3, 1), (30, 8, 1), (30, 100, 0.2), (200, 100, 50), (500, 5, 1)]
)
def test_the_joint_test_keeps_its_level_however_sparse_the_wins(n, k, alike):
    rng, pvalues = np.random.default_rng(1), []
    for chances in rng.dirichlet(np.full(k, alike), 1500):
        wins = rng.multinomial(n, chances)
        pvalues.append(counted(wins, n, n * chances, n * chances * (1 - chances)).joint_pvalue)
    assert np.mean(np.array(pvalues) < 0.05) < 0.05 + 3 * (0.05 * 0.95 / 1500) ** 0.5
