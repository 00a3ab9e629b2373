from collections import Counter
from fractions import Fraction
from itertools import permutations
from math import exp, fsum

import numpy as np
import pytest
from scipy import stats
from scipy.special import log_softmax

from bayesrank._core.errors import ConvergenceWarning, InputError
from bayesrank.models.families import order_search, orders, ranks
from bayesrank.posterior import mixture

SHARES = (0.6, 0.3, 0.1)


def every_order(fit):
    """The definition, term by term: each ordering's probability on a new instance."""
    draws = fit.idata.posterior
    name, shares = "log_weights", [1]
    if fit.settings.by:
        name, shares = "stratum_log_weights", fit.settings.shares
    rows = draws[name].values.reshape(-1, len(shares), len(fit.algorithms)).tolist()

    def chance(logs, order):
        terms = [
            fsum(exp(min(logs[j] - logs[i], 700)) for j in order[p:]) for p, i in enumerate(order)
        ]
        return np.prod(1 / np.array(terms))

    return {
        tuple(fit.algorithms[i] for i in order): np.mean(
            [np.dot(shares, [chance(logs, order) for logs in draw]) for draw in rows]
        )
        for order in permutations(range(len(fit.algorithms)))
    }


@pytest.fixture(scope="module", params=["flat", "strata", "underflow"])
def case(request, fit_from_draws):
    rng = np.random.default_rng(5)
    if request.param == "strata":
        draws = rng.normal(size=(2, 4, 3, 5)) + 3 * rng.normal(size=(3, 5))
        fit = fit_from_draws(draws, shares=SHARES)
    else:
        centre = [-1000, 0, -1001, -1, -1000] if request.param == "underflow" else [0, 1, 2, 0, 1]
        fit = fit_from_draws(1.5 * rng.normal(size=(2, 4, 5)) + centre)
    return fit, every_order(fit)


def test_rank_probabilities_match_all_orderings(case):
    fit, truth = case
    table, summary = fit.prob_rank(), fit.summary()
    for name in fit.algorithms:
        expected = [sum(p for o, p in truth.items() if o[rank] == name) for rank in range(5)]
        assert table.loc[name].tolist() == pytest.approx(expected, abs=1e-12)
        assert fit.prob_top(2)[name] == pytest.approx(sum(expected[:2]))
        assert summary.loc[name, "prob_best"] == pytest.approx(expected[0])
        assert summary.loc[name, "expected_rank"] == pytest.approx(np.dot(expected, range(1, 6)))


def test_pairs_and_partial_orders_match_all_orderings(case):
    fit, truth = case

    def chance(*names):
        return sum(p for o, p in truth.items() if tuple(n for n in o if n in names) == names)

    for pair, row in fit.pairwise(level=0.8).iterrows():
        estimate = fit.prob_order(pair, level=0.8)
        assert row["prob_beats"] == pytest.approx(chance(*pair), abs=1e-12)
        assert [row["ci_low"], row["ci_high"]] == pytest.approx([estimate.ci_low, estimate.ci_high])
    assert fit.prob_order(["a4", "a0", "a2"]).mean == pytest.approx(chance("a4", "a0", "a2"))


@pytest.mark.parametrize("places", [1, 2, 3, 4, 5])
def test_probable_orders_are_the_most_probable(case, places):
    fit, truth = case
    starts = Counter()
    for order, probability in truth.items():
        starts[order[:places]] += probability
    expected = [(order, p) for order, p in starts.most_common(8) if p > 1e-250]
    found = fit.probable_orders(8, places=places)
    assert found["order"].tolist() == [order for order, _ in expected]
    assert found["probability"].tolist() == pytest.approx([p for _, p in expected])


@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_what_listing_all_orders_finds(seed):
    rng = np.random.default_rng(seed)
    log_weights = log_softmax(
        rng.normal(size=(1 + seed % 2, 30, 7)) * seed / 3 + rng.normal(size=7), axis=-1
    )
    chances = rng.dirichlet(np.ones(30))
    listed, probabilities = order_search.enumerate_orders(log_weights, chances)
    best = np.argsort(-probabilities)[:10]
    found, found_probabilities = order_search.OrderSearch(log_weights, chances, 10, 7, 10**10).run()
    assert probabilities.sum() == pytest.approx(1)
    assert found.tolist() == listed[best].tolist()
    assert found_probabilities == pytest.approx(probabilities[best])


def test_opposed_strata_do_not_answer_from_their_mean_weights(fit_from_draws):
    weights = np.array([[100, 10, 1], [1, 10, 100]])
    fit = fit_from_draws(np.broadcast_to(np.log(weights), (2, 4, 2, 3)))
    one_way = Fraction(100, 111) * Fraction(10, 11) + Fraction(1, 111) * Fraction(10, 110)
    found = fit.probable_orders(2)
    assert set(found["order"]) == {("a0", "a1", "a2"), ("a2", "a1", "a0")}
    assert found["probability"].tolist() == pytest.approx([one_way / 2] * 2)
    assert fit.prob_best().index[-1] == "a1"


def test_very_many_groups_still_get_exact_probabilities(fit_from_draws, monkeypatch):
    draws = 0.3 * np.random.default_rng(0).normal(size=(2, 50, 40, 4)) + [0, 1, 2.5, 4.5]
    fit = fit_from_draws(draws)
    exact = fit.probable_orders(3, places=2)
    monkeypatch.setattr(mixture, "_MOST_SEARCHED", 2000)
    thinned = fit.probable_orders(3, places=2)
    assert thinned["order"].tolist() == exact["order"].tolist()
    assert thinned["probability"].to_numpy() == pytest.approx(exact["probability"].to_numpy())


def test_a_hopeless_search_is_refused(dirichlet_fit, monkeypatch):
    monkeypatch.setattr(orders, "_MOST_WORK", 2 * 10**8)
    fit = dirichlet_fit([20] * 12, draws=50)
    assert len(fit.probable_orders().loc[0, "order"]) == 3
    with pytest.raises(InputError, match="`places=3`"):
        fit.probable_orders(places=12)


def test_simulated_ranks_agree_with_the_recursion(dirichlet_fit):
    rows = dirichlet_fit(np.geomspace(30, 1, 9))._state.mixture.rows()
    exact, simulated = (
        ranks.exact_rank_probabilities(*rows),
        ranks.simulated_rank_probabilities(*rows),
    )
    assert simulated == pytest.approx(exact, abs=4 * ranks.SIMULATION_ERROR)
    assert simulated[:, 0] == pytest.approx(exact[:, 0], abs=1e-12)
    assert [*simulated.sum(axis=0), *simulated.sum(axis=1)] == pytest.approx([1] * 18)


def test_many_far_apart_algorithms_stay_finite_and_in_order(fit_from_draws, monkeypatch):
    monkeypatch.setattr(ranks, "_FEWEST_SIMULATED", 2000)
    noise = np.random.default_rng(0).normal(size=(2, 20, 60))
    fit = fit_from_draws(noise + np.linspace(-1500, 0, 60))
    summary = fit.summary()
    assert summary.index.tolist() == list(reversed(fit.algorithms))
    assert summary["expected_rank"].to_numpy() == pytest.approx(np.arange(1, 61))
    assert np.isfinite(fit.pairwise()).all(axis=None)
    assert fit.prob_rank().to_numpy() == pytest.approx(np.eye(60), abs=1e-6)
    assert fit.probable_orders(1, places=60).loc[0, "order"] == tuple(summary.index)


def test_the_order_of_the_weights_is_counted_among_the_draws(fit_from_draws):
    counts = {(3, 2, 1): 60, (2, 3, 1): 25, (3, 1, 2): 10, (1, 2, 3): 5}
    fit = fit_from_draws(np.repeat(list(counts), list(counts.values()), axis=0)[None])
    expected = [[0.7, 0.25, 0.05], [0.25, 0.65, 0.1], [0.05, 0.1, 0.85]]
    assert fit.prob_strength_rank().to_numpy().tolist() == expected
    assert fit.prob_strongest().tolist() == [0.7, 0.25, 0.05]
    assert fit.prob_strength_top(2).tolist() == pytest.approx([0.95, 0.9, 0.15])
    assert fit.pairwise().loc[("a1", "a2"), "prob_stronger"] == 0.85
    assert fit.probable_strength_orders(2).to_numpy().tolist() == [
        [("a0", "a1", "a2"), 0.6],
        [("a1", "a0", "a2"), 0.25],
    ]
    assert fit.probable_strength_orders(1, places=1).to_numpy().tolist() == [[("a0",), 0.7]]
    assert [len(fit.strongest_set(level=p)) for p in (0.7, 0.71, 0.95, 0.96)] == [1, 2, 2, 3]
    intervals = fit.strength_rank_intervals(level=0.9).to_numpy()
    assert intervals == pytest.approx(np.array([[1, 1, 2, 0.95], [2, 1, 3, 1], [3, 2, 3, 0.95]]))


def test_orders_that_are_seldom_drawn_come_with_a_warning(dirichlet_fit):
    with pytest.warns(ConvergenceWarning, match="chance decides"):
        dirichlet_fit([5] * 8).probable_strength_orders()


def test_the_two_meanings_of_best_differ(dirichlet_fit):
    fit = dirichlet_fit([701, 301])
    assert fit.prob_best()["a0"] == pytest.approx(0.7, abs=0.002)
    assert fit.prob_strongest()["a0"] == 1
    assert fit.rank_intervals().loc["a0", "ci_high"] == 2
    assert fit.strength_rank_intervals().loc["a0", "ci_high"] == 1
    assert fit.strongest_set() == ("a0",)


def test_summary_and_subsets_match_the_beta_distribution(dirichlet_fit):
    fit, beta = dirichlet_fit([2, 8, 3], draws=25_000), stats.beta(8, 5)
    row = fit.summary(level=0.9).iloc[0]
    assert row.name == "a1"
    quantiles = row[["ci_low", "q25", "median", "q75", "ci_high"]].tolist()
    assert quantiles == pytest.approx(beta.ppf([0.05, 0.25, 0.5, 0.75, 0.95]), abs=0.004)
    assert [row["prob_best"], row["sd"]] == pytest.approx([beta.mean(), beta.std()], abs=0.002)
    assert row["iqr"] == row["q75"] - row["q25"]

    subset, beta = fit.prob_best_of(["a1", "a2", "a1"], interval="hdi"), stats.beta(11, 2)
    lows = np.linspace(0, 0.05, 1001)
    low = lows[np.argmin(beta.ppf(lows + 0.95) - beta.ppf(lows))]
    assert [subset.ci_low, subset.ci_high] == pytest.approx(beta.ppf([low, low + 0.95]), abs=0.006)
    assert float(subset) == pytest.approx(11 / 13, abs=4 * subset.mcse)
    assert subset.mcse == pytest.approx(beta.std() / np.sqrt(100_000), rel=0.05)
    assert fit.prob_best_of(fit.algorithms).ci_high <= 1


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.prob_best_of("a11"), "no algorithm 'a11'. Did you mean 'a1'"),
        (lambda fit: fit.prob_best_of([]), "No algorithm is named"),
        (lambda fit: fit.summary(level=95), "`level=` is 95"),
        (lambda fit: fit.pairwise(interval="HPD"), "`interval=` is 'HPD'"),
        (lambda fit: fit.prob_order("a0"), "not an order"),
        (lambda fit: fit.prob_order({"a0", "a1"}), "not an order"),
        (lambda fit: fit.prob_order(["a0", "a1", "a0"]), "not an order"),
        (lambda fit: fit.prob_top(4), "there are 3 algorithms"),
        (lambda fit: fit.prob_strength_top(None), "`places=` is None"),
        (lambda fit: fit.probable_orders(0), "`n=` is 0"),
        (lambda fit: fit.rank_intervals(level=1), "`level=` is 1"),
        (lambda fit: fit.strongest_set(level=0), "`level=` is 0"),
    ],
)
def test_bad_questions_are_refused(dirichlet_fit, ask, message):
    with pytest.raises(InputError, match=message):
        ask(dirichlet_fit([1, 1, 1], draws=10))
