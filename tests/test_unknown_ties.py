"""`ties="unknown"`, from the table to the answers."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import bayesrank as br

pytestmark = pytest.mark.filterwarnings(
    "ignore::bayesrank.DataWarning", "ignore::bayesrank.ModelWarning"
)
MOSTLY_TIED = br.Results.from_ranks([[1, 2], [2, 1], [1, 1]], counts=[30, 10, 960])


def test_the_wins_and_losses_decide():
    fit, exact = br.fit(MOSTLY_TIED, ties="unknown", rng=1), stats.beta(31, 11)
    leader = fit.prob_best_of(fit.algorithms[0])
    assert leader.mean == pytest.approx(exact.mean(), abs=4 * leader.mcse)
    row = fit.summary().iloc[0]
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(exact.interval(0.95), abs=0.015)
    assert row["prob_strongest"] > 0.99
    assert "as if a finer measure broke the ties" in fit.caption()


def test_shared_ties_stay_the_default():
    fit = br.fit(MOSTLY_TIED, rng=1)
    assert fit.summary().iloc[0]["prob_strongest"] == pytest.approx(
        stats.beta(511, 491).sf(0.5), abs=0.04
    )
    assert "finer" not in fit.caption()


@pytest.mark.parametrize("model", ["plackett-luce", "two-stage"])
def test_three_algorithms_match_importance_sampling_from_the_prior(model):
    ranks, counts = [[1, 1, 2], [2, 1, 2], [1, 2, 3], [1, 1, 1], [2, 1, 1]], [5, 2, 1, 9, 1]
    rng, n = np.random.default_rng(0), 400_000
    first = later = rng.dirichlet(np.ones(3), n)
    if model == "two-stage":
        departures = np.abs(rng.normal(size=(n, 1))) * rng.standard_t(4, (n, 3))
        first = later ** rng.normal(1, 0.5, (n, 1)) * np.exp(departures)
        first /= first.sum(axis=1, keepdims=True)
    likelihood = np.ones(n)
    for row, count in zip(ranks, counts, strict=True):
        orders = [(a, b, c) for a, b, c in permutations(range(3)) if row[a] <= row[b] <= row[c]]
        chances = (first[:, a] * later[:, b] / (later[:, b] + later[:, c]) for a, b, c in orders)
        likelihood *= sum(chances) ** count
    fit = br.fit(br.Results.from_ranks(ranks, counts=counts), model=model, ties="unknown", rng=1)
    for name, mean in zip(fit.algorithms, likelihood @ first / likelihood.sum(), strict=True):
        estimate = fit.prob_best_of(name)
        assert estimate.mean == pytest.approx(mean, abs=4 * estimate.mcse + 0.002)


def test_the_rule_is_saved_and_reaches_the_log_likelihood(tmp_path):
    br.fit(MOSTLY_TIED, ties="unknown", rng=1).save(tmp_path / "fit.nc")
    fit = br.load(tmp_path / "fit.nc")
    assert fit.settings.ties == "unknown"
    by_unit = fit.with_log_likelihood().log_likelihood["orderings"].values
    assert (by_unit == 0).all(axis=(0, 1)).any()  # a tie of all is certain


def test_another_rule_is_refused():
    with pytest.raises(br.InputError, match="ties"):
        br.fit(MOSTLY_TIED, ties="break")
