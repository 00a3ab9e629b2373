from collections import Counter
from itertools import permutations

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import stats

import bayesrank as br

WEIGHTS = np.array([0.5, 0.25, 0.15, 0.1])
ORDERINGS = np.array(list(permutations(range(4))))


@pytest.fixture(autouse=True)
def interpreted():
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        yield


def probability(weights, ordering):
    ordered = np.asarray(weights)[list(ordering)]
    return np.prod(ordered / np.cumsum(ordered[::-1])[::-1])


@pytest.mark.parametrize(
    "given",
    [{"weights": WEIGHTS}, {"weights": 7 * WEIGHTS}, {"log_weights": np.log(WEIGHTS) - 900}],
)
def test_probabilities_follow_the_formula_and_sum_to_one(given):
    probabilities = np.exp(pm.logp(br.PlackettLuce.dist(**given), ORDERINGS).eval())
    assert probabilities == pytest.approx([probability(WEIGHTS, order) for order in ORDERINGS])
    assert probabilities.sum() == pytest.approx(1)


def test_one_ordering_gives_a_scalar_and_a_non_ordering_is_impossible():
    distribution = br.PlackettLuce.dist(WEIGHTS)
    logp = pm.logp(distribution, [1, 0, 2, 3]).eval()
    assert logp.shape == ()
    assert logp == pytest.approx(np.log(probability(WEIGHTS, [1, 0, 2, 3])))
    invalid = [[0, 0, 1, 2], [1, 2, 3, 4], [0, 1, 2, -1]]
    assert np.isneginf(pm.logp(distribution, invalid).eval()).all()


def test_weights_broadcast_against_orderings():
    weights = np.random.default_rng(0).dirichlet(np.ones(4), size=(2, 3))
    logp = pm.logp(br.PlackettLuce.dist(weights), ORDERINGS[:3]).eval()
    expected = [
        [probability(w, o) for w, o in zip(row, ORDERINGS, strict=False)] for row in weights
    ]
    assert np.exp(logp) == pytest.approx(np.array(expected))
    assert pm.draw(br.PlackettLuce.dist(weights), random_seed=1).shape == (2, 3, 4)


def test_entrants_ties_depth_and_count():
    distribution = br.PlackettLuce.dist(
        WEIGHTS, entrants=[0, 2, 3, -1], tied=[False, True, False, False], depth=1, count=3.0
    )
    expected = 3 * (np.log(0.5 / 0.75) + np.log(0.15 / 0.75)) / 2
    assert pm.logp(distribution, [2, 0, 3, -1]).eval() == pytest.approx(expected)
    draws = pm.draw(distribution, draws=20, random_seed=1)
    assert (np.sort(draws[:, :3]) == [0, 2, 3]).all()
    assert (draws[:, 3] == -1).all()


def test_draws_follow_the_probabilities():
    draws = pm.draw(br.PlackettLuce.dist(WEIGHTS, size=20_000), random_seed=2)
    counts = Counter(map(tuple, draws))
    observed = [counts[tuple(order)] for order in ORDERINGS]
    expected = [20_000 * probability(WEIGHTS, order) for order in ORDERINGS]
    assert stats.chisquare(observed, expected).pvalue > 0.001


def test_gradient_of_unequally_weighted_terms():
    log_weights, factors = pt.dvector(), np.linspace(-1, 2, len(ORDERINGS))
    total = (factors * pm.logp(br.PlackettLuce.dist(log_weights=log_weights), ORDERINGS)).sum()
    evaluate = pytensor.function([log_weights], [total, pytensor.grad(total, log_weights)])
    point = np.log(WEIGHTS)
    slopes = [(evaluate(point + h)[0] - evaluate(point - h)[0]) / 2e-6 for h in 1e-6 * np.eye(4)]
    assert evaluate(point)[1] == pytest.approx(slopes, abs=1e-6)


def test_the_support_point_is_the_most_probable_ordering():
    with pm.Model() as model:
        br.PlackettLuce("order", [0.2, 0.5, 0.3], shape=(2, 3))
    assert model.initial_point()["order"].tolist() == [[1, 2, 0]] * 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "one of them"),
        ({"weights": WEIGHTS, "log_weights": WEIGHTS}, "one of them"),
        ({"weights": [0.5, -0.1]}, r"Position \[1\]"),
        ({"weights": 2.0}, "one for each"),
    ],
)
def test_bad_weights_are_refused(given, message):
    with pytest.raises(br.InputError, match=message):
        br.PlackettLuce.dist(**given)


FIRST = np.array([0.1, 0.2, 0.3, 0.4])


def two_stage(ordering):
    return FIRST[ordering[0]] / FIRST[list(ordering)].sum() * probability(WEIGHTS, ordering[1:])


def test_two_stages_give_their_probabilities_and_draws():
    given = {"weights": WEIGHTS, "first_log_weights": np.log(FIRST) + 3}
    expected = np.array([two_stage(order) for order in ORDERINGS])
    assert np.exp(pm.logp(br.PlackettLuce.dist(**given), ORDERINGS).eval()) == pytest.approx(
        expected
    )
    counts = Counter(map(tuple, pm.draw(br.PlackettLuce.dist(**given, size=20_000), random_seed=2)))
    observed = [counts[tuple(order)] for order in ORDERINGS]
    assert stats.chisquare(observed, 20_000 * expected).pvalue > 0.001


def test_two_stages_follow_their_groups_and_entrants():
    later, first = 50.0 * np.array([[0, 1, 2, 3], [3, 2, 1, 0]]), 50.0 * np.eye(4)[[1, 2]]
    first[:, 0] = 99
    entrants = [[1, 2, 3, -1]] * 2
    distribution = br.PlackettLuce.dist(
        log_weights=later, first_log_weights=first, group=[1, 0], entrants=entrants
    )
    orderings = pm.draw(distribution, random_seed=1)
    assert orderings.tolist() == [[2, 1, 3, -1], [1, 3, 2, -1]]
    assert pm.logp(distribution, orderings).eval() == pytest.approx([0, 0])


@pytest.mark.parametrize("first", [None, np.log(FIRST)])
def test_unknown_ties_add_up_the_orders_of_a_block(first):
    distribution = br.PlackettLuce.dist(
        WEIGHTS, first_log_weights=first, tied=[False, True, True, False], ties="unknown"
    )
    orders = [(*block, 1) for block in permutations([0, 2, 3])]
    expected = sum(probability(WEIGHTS, o) if first is None else two_stage(o) for o in orders)
    assert np.exp(pm.logp(distribution, [0, 2, 3, 1]).eval()) == pytest.approx(expected)
    assert sorted(pm.draw(distribution, random_seed=1)) == [0, 1, 2, 3]


@pytest.mark.parametrize("weights", [[0.5, -0.1, 0.6], [-1.0, -2.0, -3.0]])
def test_negative_weights_are_impossible(weights):
    symbolic = pt.dvector()
    logp = pm.logp(br.PlackettLuce.dist(symbolic), [[0, 1, 2], [2, 1, 0]])
    with np.errstate(invalid="ignore"):
        assert np.isneginf(logp.eval({symbolic: weights})).all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"observed": [[0, 1.5, 2, 3]]}, r"`observed=` holds 1.5 at \[0, 1\]"),
        ({"observed": [[0, np.nan, 2, 3]]}, "whole numbers"),
        ({"observed": [[0, 1, 2, 3], [1, 2, 3, 4]]}, r"ordering at \[1\]"),
        ({"observed": [list("abcd")]}, "text"),
        ({"entrants": [0, 4]}, "`entrants=` holds 4 .* from 0 to 3"),
        ({"entrants": [0, 1.5]}, "whole numbers"),
        ({"ties": "break"}, '"share" or "unknown"'),
        ({"first_log_weights": [0.0, 0.0]}, "each algorithm"),
    ],
)
def test_bad_orderings_are_refused(given, message):
    with pm.Model(), pytest.raises(br.InputError, match=message):
        br.PlackettLuce("orderings", WEIGHTS, **given)
