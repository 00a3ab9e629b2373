"""The two-stage model against its definition, written out order by order."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

import bayesrank as br
from bayesrank.models.families import TwoStage, ranks

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


def chance(first, later, order):
    """Of an order of some algorithms, where only those take part. The last axis is theirs."""
    order = list(order)
    steps = [later[..., order[at]] / later[..., order[at:]].sum(-1) for at in range(1, len(order))]
    return first[..., order[0]] / first[..., order].sum(-1) * np.prod(steps, axis=0)


@pytest.fixture(scope="module")
def specialist():
    """a3 wins every third instance and is otherwise last; a1 is nearly always second."""
    rng = np.random.default_rng(1)
    scores = rng.gumbel(size=(600, 4)) + np.array([1, 0, 0, 0])
    scores[:, 3] = np.where(np.arange(600) % 3 == 0, 50, -50)
    scores[:, 1] = scores[:, [0, 2, 3]].max(axis=1) - 0.01
    table = pd.DataFrame(scores, columns=["a0", "a1", "a2", "a3"])
    table = table.assign(kind=np.where(np.arange(600) % 3 == 0, "odd", "usual")).reset_index()
    return br.read(table, higher_is_better=True, instance="index", descriptors="kind")


@pytest.fixture(scope="module")
def fit(specialist):
    return br.fit(specialist, model="two-stage", rng=1)


@pytest.fixture(scope="module")
def every_order(fit):
    first, later = (fit.idata.posterior[name].values for name in ("weights", "later_weights"))
    return {
        tuple(fit.algorithms[i] for i in order): chance(first, later, order).mean()
        for order in permutations(range(4))
    }


@pytest.mark.parametrize("ties", ["share", "unknown"])
def test_the_posterior_matches_integration_over_the_prior(ties):
    blocks = [[[0], [1], [2]]] * 5 + [[[2], [0], [1]]] * 3 + [[[0, 1], [2]], [[1], [0, 2]]] * 2
    blocks += [[[2], [1]], [[0, 2]]]
    cube = stats.qmc.Sobol(8, rng=1).random_base2(17)
    later = stats.expon.ppf(cube[:, :3])
    power, tau = stats.norm.ppf(cube[:, [3]], 1, 0.5), stats.halfnorm.ppf(cube[:, [4]])
    first = softmax(power * np.log(later) + tau * stats.t.ppf(cube[:, 5:], 4), axis=1)
    likelihood = np.ones(len(cube))
    for ranking in blocks:
        orders = (sum(each, ()) for each in product(*map(permutations, ranking)))
        chances = np.nan_to_num([chance(first, later, order) for order in orders])
        shared = np.prod(chances, axis=0) ** (1 / len(chances))
        likelihood *= shared if ties == "share" else chances.sum(axis=0)
    mean = np.average(first, axis=0, weights=likelihood)
    sd = np.average((first - mean) ** 2, axis=0, weights=likelihood) ** 0.5

    orderings = [[{f"a{i}" for i in block} for block in ranking] for ranking in blocks]
    found = br.fit(br.Results.from_orderings(orderings), model="two-stage", ties=ties, rng=1)
    summary = found.summary().sort_index()
    # sd 0.12 over 3,000 effective draws, and four standard errors
    assert summary["prob_best"].to_numpy() == pytest.approx(mean, abs=0.009)
    assert summary["sd"].to_numpy() == pytest.approx(sd, abs=0.007)


def test_the_wins_have_the_last_word(fit, specialist):
    summary = fit.summary()
    assert summary["prob_best"].to_numpy() == pytest.approx(summary["win_share"], abs=0.01)
    assert br.fit(specialist, rng=1).prob_best()["a3"] < 0.1
    assert fit.diagnostics.converged
    assert not fit.check().wins["misfit"].any()


def test_specialists_are_named(fit):
    wins = fit.specialists()["wins"]
    assert (wins["a3"], wins["a1"]) == ("more", "less")
    assert "less often: 'a1'" in " ".join(repr(fit).split())
    with pytest.raises(br.InputError, match="two-stage"):
        br.fit(fit.results, rng=1).specialists()


def test_ranks_pairs_and_orders_match_all_orderings(fit, every_order):
    def total(*names):
        return sum(p for o, p in every_order.items() if tuple(n for n in o if n in names) == names)

    by_rank, expected_rank = fit.prob_rank(), fit.summary()["expected_rank"]
    for name in fit.algorithms:
        expected = [sum(p for o, p in every_order.items() if o[r] == name) for r in range(4)]
        assert by_rank.loc[name].tolist() == pytest.approx(expected)
        assert expected_rank[name] == pytest.approx(np.dot(expected, [1, 2, 3, 4]))
    for pair, beats in fit.pairwise()["prob_beats"].items():
        assert [beats, fit.prob_order(pair).mean] == pytest.approx([total(*pair)] * 2)
    assert fit.prob_order(["a3", "a0", "a2"]).mean == pytest.approx(total("a3", "a0", "a2"))


@pytest.mark.parametrize("places", [1, 2, 4])
def test_probable_orders_are_the_most_probable(fit, every_order, places):
    starts = Counter()
    for order, probability in every_order.items():
        starts[order[:places]] += probability
    found = fit.probable_orders(4, places=places)
    assert dict(found.to_numpy()) == pytest.approx(dict(starts.most_common(4)))


def test_simulations_follow_the_definition():
    weights = np.array([[0.1, 0.2, 0.7], [0.6, 0.3, 0.1]])
    rows = np.log(weights)[:, None]
    orders = TwoStage().simulate(rows.repeat(40_000, axis=1), np.random.default_rng(1))
    for order in permutations(range(3)):
        assert (orders == order).all(axis=1).mean() == pytest.approx(
            chance(*weights, order), abs=0.01
        )
    assert ranks.simulated_rank_probabilities(rows, np.ones(1)) == pytest.approx(
        ranks.exact_rank_probabilities(rows, np.ones(1)), abs=4 * ranks.SIMULATION_ERROR
    )


@pytest.mark.parametrize("independent", [False, True])
def test_each_stratum_gets_its_own_wins(specialist, independent):
    fit = br.fit(specialist, model="two-stage", by="kind", independent=independent, rng=1)
    table = fit.per_stratum()
    assert table["prob_best"].to_numpy() == pytest.approx(table["win_share"], abs=0.02)
    assert fit.at(kind="usual").specialists().loc["a1", "wins"] == "less"
    if not independent:
        assert fit.new_stratum().summary()["sd"].min() > 0.05


def test_a_loaded_fit_answers_alike_and_its_checks_agree_with_refits(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = br.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(loaded.specialists(), fit.specialists())

    few = fit.results.select(instances=fit.results.instances[:15])
    early = br.fit(few, model="two-stage", rng=1)
    foretold = early.prior_sensitivity(priors=[5]).prob_best["5"]
    refitted = br.fit(few, model="two-stage", prior=5, rng=1).prob_best()
    assert foretold.to_numpy() == pytest.approx(refitted[foretold.index], abs=0.03)
    changes = early.influence().changes
    rest = few.select(instances=changes.index[1:])
    change = br.fit(rest, model="two-stage", rng=1).prob_best() - early.prob_best()
    assert changes.iloc[0].to_numpy() == pytest.approx(change[changes.columns], abs=0.015)
