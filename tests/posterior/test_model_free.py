from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import bayesrank as br
from bayesrank.data.results import Results, from_records

ENDS = ["win_low", "win_high"]
MONTE_CARLO = 4 * 0.5 / 4000**0.5


@pytest.fixture(scope="module")
def fit_of(fit_from_draws):
    """A fit whose draws say nothing, since these answers must not depend on them."""

    def make(results, n_strata=0, **options):
        shape = 2, 10, *[n_strata] * bool(n_strata), len(results.algorithms)
        return fit_from_draws(np.random.default_rng(0).normal(size=shape), results, **options)

    return make


def of_array(scores, paired=True, **more):
    instance, algorithm, run = np.indices(scores.shape).reshape(3, -1)
    labels = {"instance": instance, "algorithm": algorithm, "run": run if paired else None}
    return from_records(**labels, score=scores.ravel(), higher_is_better=False, **more)


def jeffreys(wins, losses, level=0.95):
    low, high = stats.beta(wins + 0.5, losses + 0.5).interval(level)
    return pytest.approx([low if wins else 0, high if losses else 1])


def matched_beta(values):
    """The interval of a mean of equal units, from the Dirichlet's covariance matrix."""
    points, weights = np.array([*values, 0, 1]), stats.dirichlet([*np.ones(len(values)), 0.5, 0.5])
    mean, variance = weights.mean() @ points, points @ weights.cov() @ points
    size = mean * (1 - mean) / variance - 1
    low, high = stats.beta(mean * size, (1 - mean) * size).interval(0.95)
    return pytest.approx([min(low, np.mean(values)), max(high, np.mean(values))])


@pytest.mark.parametrize(("wins", "losses"), [(7, 3), (5, 0), (500_400, 499_600)])
def test_two_algorithms_give_jeffreys_beta(fit_of, wins, losses):
    orders = [["a", "b"], ["b", "a"]][: 1 + bool(losses)]
    fit = fit_of(Results.from_orderings(orders, counts=[wins, losses][: len(orders)]))
    summary, pairs = fit.summary(level=0.9), fit.pairwise(level=0.9)
    for row in (summary.loc["a"], pairs.loc[("a", "b")]):
        assert row[ENDS].tolist() == jeffreys(wins, losses, 0.9)
    for row in (summary.loc["b"], pairs.loc[("b", "a")]):
        assert row[ENDS].tolist() == jeffreys(losses, wins, 0.9)
    above_half = stats.beta(wins + 0.5, losses + 0.5).sf(0.5)
    assert summary.loc["a", "prob_most_wins"] == pytest.approx(above_half, abs=MONTE_CARLO)


def test_most_wins_is_that_of_a_dirichlet_of_the_wins(fit_of):
    orders = [list("abcd"), list("bacd"), list("cabd")]
    summary = fit_of(Results.from_orderings(orders, counts=[9, 7, 4])).summary().sort_index()
    draws = np.random.default_rng(1).dirichlet(np.array([9, 7, 4, 0]) + 1 / 4, 100_000)
    expected = np.bincount(draws.argmax(axis=1), minlength=4) / len(draws)
    assert summary["prob_most_wins"].tolist() == pytest.approx(expected, abs=MONTE_CARLO)


def test_ties_do_not_hide_a_difference(fit_of):
    orders = [["a", "b"], ["b", "a"], [{"a", "b"}]]
    fit = fit_of(Results.from_orderings(orders, counts=[30, 10, 960]))
    assert fit.summary().loc["a", "prob_most_wins"] > 0.99
    assert 0.5 < fit.pairwise().loc[("a", "b"), "win_low"] < 0.51


@settings(max_examples=25)
@given(
    arrays(float, (5, 3, 2), elements=st.sampled_from([1, 2, 3, np.inf]), fill=st.nothing()),
    arrays(bool, (5, 3)),
    st.sampled_from([1, 2]),
)
def test_an_instance_is_one_unit_with_ties_failures_gaps_and_runs(fit_of, scores, gaps, n_runs):
    scores = scores[..., :n_runs]
    scores[:, 0], gaps[:2], gaps[:, :2] = np.minimum(scores[:, 0], 3), False, False
    scores[gaps] = np.nan
    fit = fit_of(of_array(scores))
    summary, pairs = fit.summary(), fit.pairwise()
    first = scores == np.nanmin(scores, axis=1, keepdims=True)
    shares = (first / first.sum(axis=1, keepdims=True)).mean(axis=2)
    for own in range(3):
        assert summary.loc[str(own), ENDS].tolist() == matched_beta(shares[~gaps[:, own], own])
    assert summary["prob_most_wins"].sum() == pytest.approx(1)
    for own, other in permutations(range(3), 2):
        x, y = (scores[~gaps[:, own] & ~gaps[:, other], column] for column in (own, other))
        rates, row = ((x < y) + (x == y) / 2).mean(axis=1), pairs.loc[(str(own), str(other))]
        assert row["win_rate"] == pytest.approx(rates.mean())
        assert row[ENDS].tolist() == matched_beta(rates)


@pytest.mark.parametrize("paired", [True, False])
def test_the_runs_of_a_lone_instance_are_its_units(fit_of, paired):
    scores = np.array([[[1.0] * 7 + [3.0] * 3, [2.0] * 10]])
    fit = fit_of(of_array(scores, paired))
    assert fit.summary().loc["0", ENDS].tolist() == jeffreys(7, 3)
    assert fit.pairwise().loc[("0", "1"), ENDS].tolist() == jeffreys(7, 3)


def test_a_share_states_its_true_denominator(fit_of):
    fit = fit_of(Results.from_orderings([["ash", "birch"]] * 5 + [["ash"]] * 5 + [["elm"]]))
    summary = fit.summary()
    assert summary.loc["ash", ["win_share", "n", "n_compared"]].tolist() == [1, 10, 5]
    assert summary.loc["ash", ENDS].tolist() == jeffreys(5, 0)
    assert summary.loc["elm", [*ENDS, "prob_most_wins"]].isna().all()
    assert fit.pairwise().loc[("ash", "elm"), ["win_rate", *ENDS]].isna().all()


def test_strata_answer_for_their_own_instances(fit_of):
    scores = np.array([[1.0, 2]] * 6 + [[2, 1]] * 2 + [[2, 1]] * 4)[..., None]
    results = of_array(scores, descriptors=pd.DataFrame({"size": [1] * 8 + [2] * 4}))
    fit = fit_of(results, 2, by=("size",), shares=(0.1, 0.9))
    assert fit.at(size=1).summary().loc["0", ENDS].tolist() == jeffreys(6, 2)
    assert fit.per_stratum().loc[("size=2", "0"), ENDS].tolist() == jeffreys(0, 4)
    assert fit.summary().loc["0", ENDS].tolist() == jeffreys(6, 6)
    assert "whatever the shares of the strata" in " ".join(repr(fit).split())


def test_a_saved_fit_gives_the_same_answers(fit_of, tmp_path):
    fit = fit_of(of_array(np.random.default_rng(2).normal(size=(12, 4, 1))), seed=5)
    fit.save(tmp_path / "fit.nc")
    loaded = br.load(tmp_path / "fit.nc")
    assert 0.05 < fit.summary()["prob_most_wins"].max() < 0.95
    pd.testing.assert_frame_equal(loaded.summary(), fit.summary())
    assert "prob_most_wins" in repr(loaded) and "prob_most_wins" in loaded._repr_html_()


def test_a_newcomer_among_many_battles_keeps_its_own_uncertainty(fit_of):
    rng = np.random.default_rng(3)
    orders = [*permutations(map(str, range(30)), 2), ("new", "0"), ("1", "new")]
    counts = [*rng.integers(900, 1100, len(orders) - 2), 2, 1]
    summary = fit_of(Results.from_orderings(orders, counts=counts)).summary()
    expected = stats.beta(2 + 1 / 31, 1 + 30 / 31).sf(summary["win_share"].drop("new").max())
    assert summary.loc["new", "prob_most_wins"] == pytest.approx(expected, abs=MONTE_CARLO)
