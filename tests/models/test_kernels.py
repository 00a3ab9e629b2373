from functools import cache
from itertools import chain, permutations, product

import numba
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit, gammaln, log_expit, log_softmax, logsumexp

from bayesrank import Results
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.models.kernels import lanes, plan, rows_of, total_log_likelihood, unit_log_likelihood
from bayesrank.models.kernels.jit import c_function
from bayesrank.models.kernels.total import ENTRY, PART, total_terms


def by_definition(first, later, ranks, depth, ties):
    """Over every order of every tied block: the mean log-probability, or that of any of them."""
    blocks = [np.flatnonzero(ranks == rank) for rank in np.unique(ranks[np.isfinite(ranks)])]
    failed, terms = list(np.flatnonzero(np.isinf(ranks))), {}
    for arrangement in product(*map(permutations, blocks)):
        finishers = list(chain(*arrangement))
        placed, stages = tuple(finishers[:depth]), np.array([first, later])[:, finishers + failed]
        chances = stages - np.logaddexp.accumulate(stages[:, ::-1], axis=1)[:, ::-1]
        terms[placed] = chances[0, : len(placed)][:1].sum() + chances[1, 1 : len(placed)].sum()
    return (np.mean if ties == "share" else logsumexp)(list(terms.values()))


def one_ranking(ranks, log_weights, depth=None, **options):
    rankings = to_rankings(Results.from_ranks([ranks]), depth=depth)
    return total_log_likelihood(rankings, ties="unknown", **options)(log_weights)


def awkward_ranks(rng, n_rankings, n_algorithms, n_levels):
    ranks = rng.integers(1, n_levels + 1, (n_rankings, n_algorithms)).astype(float)
    ranks[rng.random(ranks.shape) < 0.15] = np.inf
    ranks[:, 1:][rng.random((n_rankings, n_algorithms - 1)) < 0.15] = np.nan
    return ranks


@pytest.mark.parametrize("ties", ["share", "unknown"])
@pytest.mark.parametrize("two_stage", [False, True])
@pytest.mark.parametrize("depth", [None, 1, 3])
@pytest.mark.parametrize("spread", [3, 40, 200, 1500])
@pytest.mark.parametrize(
    ("n_rankings", "n_algorithms", "n_levels"), [(6, 6, 2), (50, 4, 5), (9, 13, 14)]
)
def test_the_kernels_match_the_definition(
    n_rankings, n_algorithms, n_levels, spread, depth, two_stage, ties, monkeypatch
):
    rng = np.random.default_rng([n_rankings, spread])
    ranks = awkward_ranks(rng, n_rankings, n_algorithms, n_levels)
    if spread > 300 and ties == "share":  # exact only for weights within a factor of exp(300)
        ranks += rng.random(ranks.shape)
    group = rng.integers(2, size=n_rankings)
    counts = rng.uniform(0.2, 3, n_rankings)
    stages = rng.uniform(-spread, 0, (1 + two_stage, 2, n_algorithms)) + 50
    expected = counts * [
        by_definition(stages[0, g], stages[-1, g], row, depth, ties)
        for g, row in zip(group, ranks, strict=True)
    ]
    rankings = to_rankings(Results.from_ranks(ranks, counts=counts), depth=depth)
    first = stages[:1] if two_stage else None
    by_unit = unit_log_likelihood(stages[-1:], rankings, group, first_log_weights=first, ties=ties)
    slack = 1e-9 if ties == "share" else 1e-7
    assert by_unit[0] == pytest.approx(expected, abs=slack)
    monkeypatch.setattr(plan, "_WORTH_COMPILING", 1)
    total, _ = total_log_likelihood(rankings, group, 2, two_stage=two_stage, ties=ties)(stages)
    assert total == pytest.approx(expected.sum(), abs=5 * slack)


@pytest.mark.parametrize("ties", ["share", "unknown"])
@pytest.mark.parametrize("two_stage", [False, True])
@pytest.mark.parametrize("depth", [None, 1, 2, 7])
@pytest.mark.parametrize(
    ("n_rankings", "n_algorithms", "n_levels", "offset"),
    [(3, 7, 5, 0), (300, 5, 4, 0), (70, 15, 9, 0), (9, 30, 2, 0), (9, 30, 3, 900), (9, 4, 1, 0)],
)
def test_gradient_matches_finite_differences(
    n_rankings, n_algorithms, n_levels, offset, depth, two_stage, ties
):
    rng = np.random.default_rng(n_rankings)
    ranks = awkward_ranks(rng, n_rankings, n_algorithms, n_levels)
    log_weights = rng.normal(size=(1 + two_stage) * n_algorithms)
    if offset:
        ranks[:, 0], log_weights[::n_algorithms] = 2.5 if ties == "share" else 1, -offset
    rankings = to_rankings(Results.from_ranks(ranks), depth=depth)
    likelihood = total_log_likelihood(rankings, two_stage=two_stage, ties=ties)
    steps = 1e-4 * np.eye(len(log_weights))
    slopes = [
        (likelihood(log_weights + h)[0] - likelihood(log_weights - h)[0]) / 2e-4 for h in steps
    ]
    assert likelihood(log_weights)[1] == pytest.approx(slopes, abs=2e-5)


def fast_and_general(rankings, group, stages, ties, monkeypatch):
    """The value and gradient with every faster kernel on offer, and with none."""
    outcomes, options = [], {"two_stage": len(stages) == 2, "ties": ties}
    for threshold in (1, np.inf):
        monkeypatch.setattr(plan, "_WORTH_COMPILING", threshold)
        outcomes.append(total_log_likelihood(rankings, group, stages.shape[1], **options)(stages))
    return outcomes


@pytest.mark.parametrize("ties", ["share", "unknown"])
@pytest.mark.parametrize("two_stage", [False, True])
@pytest.mark.parametrize("depth", [None, 1, 4])
@pytest.mark.parametrize("spread", [1, 25, 400])
@pytest.mark.parametrize(("n_algorithms", "n_levels"), [(6, 9), (11, 40), (16, 900), (40, 9000)])
def test_the_faster_kernels_agree_with_the_general_one(
    n_algorithms, n_levels, spread, depth, two_stage, ties, monkeypatch
):
    rankings, group = many_rankings(n_algorithms, n_levels, depth)
    log_weights = np.random.default_rng(0).normal(0, spread, (1 + two_stage, 2, n_algorithms))
    outcomes = fast_and_general(rankings, group, log_weights, ties, monkeypatch)
    assert outcomes[0][0] == pytest.approx(outcomes[1][0], rel=1e-9)
    assert outcomes[0][1] == pytest.approx(outcomes[1][1], abs=1e-6)


@pytest.mark.parametrize("ties", ["share", "unknown"])
@pytest.mark.parametrize("two_stage", [False, True])
@pytest.mark.parametrize("spread", [1, 400])
def test_battles_give_the_bradley_terry_likelihood(spread, two_stage, ties):
    rng, n = np.random.default_rng(spread), 3000
    a, group = rng.integers(30, size=n), rng.integers(2, size=n)
    b, counts = (a + rng.integers(1, 30, size=n)) % 30, rng.integers(1, 9, size=n)
    tied = rng.random(n) < (0.3 if spread == 1 else 0)
    battles = [[{x, y}] if tie else [x, y] for x, y, tie in zip(a, b, tied, strict=True)]
    results = Results.from_orderings(battles, algorithms=list(map(str, range(30))), counts=counts)
    stages = rng.normal(0, spread, (1 + two_stage, 2, 30))
    gap = stages[0, group, a] - stages[0, group, b]
    wins, losses = counts * np.where(tied, 0.5 * (ties == "share"), [[1], [0]])
    slopes, pull = np.zeros(stages.shape), wins * expit(-gap) - losses * expit(gap)
    np.add.at(slopes[0], (group, a), pull)
    np.add.at(slopes[0], (group, b), -pull)
    rankings = to_rankings(results)
    total, gradient = total_log_likelihood(rankings, group, 2, two_stage=two_stage, ties=ties)(
        stages
    )
    assert total == pytest.approx(wins @ log_expit(gap) + losses @ log_expit(-gap), rel=1e-9)
    assert np.ravel(gradient) == pytest.approx(slopes.ravel(), abs=1e-6)


@pytest.mark.parametrize("ties", ["share", "unknown"])
@pytest.mark.parametrize("two_stage", [False, True])
@pytest.mark.parametrize("depth", [None, 1, 9])
@pytest.mark.parametrize("spread", [0.1, 6, 100])
@pytest.mark.parametrize(("n_algorithms", "n_levels"), [(3, 2), (11, 2), (20, 4), (70, 2)])
def test_the_faster_kernels_agree_on_scores_with_few_values(
    n_algorithms, n_levels, spread, depth, two_stage, ties, monkeypatch
):
    rng, shape = np.random.default_rng(n_algorithms), (90, n_algorithms)
    ranks = 1.0 + rng.binomial(n_levels - 1, rng.random((90, 1)), shape)
    ranks[:30][ranks[:30] == n_levels] = np.inf
    ranks[20:40, 1:][rng.random((20, n_algorithms - 1)) < 0.2] = np.nan
    rankings = to_rankings(Results.from_ranks(ranks, counts=rng.uniform(0.2, 3, 90)), depth=depth)
    group, stages = (
        rng.integers(3, size=90),
        rng.normal(0, spread, (1 + two_stage, 3, n_algorithms)),
    )
    monkeypatch.setattr(plan, "_COST_OF_SET", np.inf)
    monkeypatch.setattr(plan, "_COST_IN_TIED_BATCH", 0)
    outcomes = fast_and_general(rankings, group, stages, ties, monkeypatch)
    assert outcomes[0][0] == pytest.approx(outcomes[1][0], rel=1e-8)
    assert outcomes[0][1] == pytest.approx(outcomes[1][1], abs=1e-5)


@pytest.mark.parametrize(
    ("n_levels", "ties", "kernel"),
    [(10**9, "share", "strict"), (2, "share", "tied"), (2, "unknown", "split")],
)
def test_large_tables_need_no_general_kernel(n_levels, ties, kernel):
    ranks = 1 + np.random.default_rng(0).integers(n_levels, size=(400, 20))
    ints, reals = plan.lay_out(rows_of(to_rankings(Results.from_ranks(ranks))), (1, 20), ties)
    address = int(ints[1:3].view(np.int64)[0])
    assert (ints[0], address) == (2, c_function(getattr(plan, f"{kernel}_part"), PART).address)
    log_weights = np.linspace(0, -8, 20)[None]
    value, _ = total_terms(log_weights, ints, reals)
    ints[ENTRY + 4] = 0  # the last part, which would hide a kernel that gives up, loses its rows
    assert total_terms(log_weights, ints, reals)[0] == value < 0


def test_the_logarithm_of_lanes_is_exact_to_rounding():
    @numba.njit
    def logarithms(values):
        for row in range(len(values)):
            lanes.store(values, row, lanes.log(lanes.load(values, row)))
        return values

    exponents = np.random.default_rng(0).uniform(-1, 1, (3000, lanes.LANES)) * [1e-9, 1, 30, 700]
    values = np.vstack([np.exp(exponents), [1, 2, 0.5**0.5, 2**0.5]])
    np.testing.assert_allclose(logarithms(values.copy()), np.log(values), rtol=2e-15)


@cache
def many_rankings(n_algorithms, n_levels, depth):
    rng = np.random.default_rng(n_algorithms)
    ranks = rng.integers(1, n_levels, (900, n_algorithms)).astype(float)
    ranks[:300] = awkward_ranks(rng, 300, n_algorithms, n_levels)
    counts = rng.choice([1, 1, 1, 0.5, 3], len(ranks))
    rankings = to_rankings(Results.from_ranks(ranks, counts=counts), depth=depth)
    return rankings, rng.integers(2, size=len(ranks))


@pytest.mark.parametrize("size", [3, 15, 16, 63, 64, 255, 700])
@pytest.mark.parametrize("log_rest", [-400, -30, -3, 0, 3, 6, 30, 400])
def test_an_unknown_order_of_equal_weights_has_its_closed_form(size, log_rest):
    value, _ = one_ranking([1] * size + [2], np.append(np.zeros(size), log_rest))
    left = np.log(np.arange(1, size + 1))
    assert value == pytest.approx(gammaln(size + 1) - np.logaddexp(left, log_rest).sum(), abs=1e-6)


@pytest.mark.parametrize("depth", [2, 20, 299])
@pytest.mark.parametrize("log_rest", [-30, 0, 6, 400])
def test_depth_cuts_through_a_block_of_hundreds(depth, log_rest):
    value, _ = one_ranking([1] * 300 + [2], np.append(np.zeros(300), log_rest), depth)
    left = np.log(300 - np.arange(depth))
    assert value == pytest.approx((left - np.logaddexp(left, log_rest)).sum(), abs=1e-6)


@pytest.mark.parametrize("sd", [0.5, 3, 10])
def test_an_unknown_order_of_hundreds_matches_adaptive_quadrature(sd):
    log_weights = np.random.default_rng(0).normal(0, sd, 400)
    ratios = np.exp(log_weights[:250] - logsumexp(log_weights[250:]))

    def log_integrand(u):
        return u - np.exp(u) + np.log(-np.expm1(-ratios * np.exp(u))).sum()

    mode = max(np.linspace(-3, 7, 500), key=log_integrand)
    peak = log_integrand(mode)
    area, _ = quad(lambda u: np.exp(log_integrand(u) - peak), -10, 8, points=[mode], limit=200)
    value, _ = one_ranking([1] * 250 + [2] * 150, log_weights)
    assert value == pytest.approx(peak + np.log(area), abs=1e-6)


@pytest.mark.parametrize("depth", [None, 5])
def test_two_equal_stages_are_one(depth):
    log_weights = log_softmax(np.random.default_rng(0).normal(0, 2, 200))
    ranks = [1] * 120 + [2] * 80
    one, gradient = one_ranking(ranks, log_weights, depth)
    two, gradients = one_ranking(ranks, np.array([log_weights] * 2), depth, two_stage=True)
    assert two == pytest.approx(one, abs=1e-6)
    assert gradients.sum(axis=0) == pytest.approx(gradient, abs=1e-6)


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
