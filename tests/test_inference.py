"""Right answers: closed forms, numerical integration and published values."""

from itertools import chain, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank import Results
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.models.kernels import total_log_likelihood

pytestmark = pytest.mark.filterwarnings(
    "ignore::bayesrank.DataWarning", "ignore::bayesrank.ModelWarning"
)


def assert_weights(fit, expected, slack=0.0):
    """Within four Monte Carlo errors."""
    expected = (
        expected if isinstance(expected, dict) else dict(zip(fit.algorithms, expected, strict=True))
    )
    for name, value in expected.items():
        estimate = fit.prob_best_of(name)
        assert estimate.mean == pytest.approx(value, abs=4 * estimate.mcse + slack), name


@pytest.mark.parametrize(("wins", "losses"), [(7, 1), (1, 0), (300, 700)])
def test_two_algorithms_give_a_beta(wins, losses):
    results = Results.from_orderings([["a", "b"]] * wins + [["b", "a"]] * losses)
    draws = br.fit(results, rng=1).idata.posterior["weights"].sel(algorithm="a").values
    assert stats.kstest(draws[:, ::5].ravel(), stats.beta(1 + wins, 1 + losses).cdf).pvalue > 0.001


def test_ties_count_as_evidence_of_equality():
    fit = br.fit(Results.from_ranks([[1, 1], [1, 2]], counts=[95, 5]), rng=1)
    assert_weights(fit, [53.5 / 102, 48.5 / 102])


@pytest.mark.parametrize("prior", [1, 0.1, [3, 1, 0.5, 2, 1]])
def test_depth_one_gives_the_dirichlet_multinomial(prior):
    ranks = np.argsort(np.random.default_rng(0).normal(np.arange(5), size=(40, 5))).argsort() + 1
    fit = br.fit(Results.from_ranks(ranks), depth=1, prior=prior, rng=1)
    posterior = stats.dirichlet(prior + (ranks == 1).sum(axis=0))
    assert_weights(fit, posterior.mean(), slack=1e-4)
    assert fit.summary()["sd"].max() == pytest.approx(np.sqrt(posterior.var().max()), rel=0.07)
    assert not fit.idata.sample_stats["diverging"].values.any()


def integrate(rankings):
    """Posterior means of three weights by Gauss-Legendre, from (blocks, failed) pairs."""
    nodes, node_weights = np.polynomial.legendre.leggauss(80)
    u, v = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
    weights = np.array([u, (1 - u) * v, (1 - u) * (1 - v)])
    density = np.outer(node_weights, node_weights) * (1 - u)
    for blocks, failed in rankings:
        orders = [list(chain(*parts)) for parts in product(*map(permutations, blocks))]
        for order in orders:
            for place, algorithm in enumerate(order):
                stage = weights[algorithm] / weights[order[place:] + failed].sum(axis=0)
                density = density * stage ** (1 / len(orders))
    return (weights * density).sum(axis=(1, 2)) / density.sum()


def test_three_algorithms_match_integration_with_ties_gaps_and_failures():
    nan, inf = np.nan, np.inf
    ranks = [[1, 2, 3], [1, 1, 2], [3, 1, 1], [1, 1, 1], [nan, 2, 1], [1, inf, inf], [inf, 1, 2]]
    spelt = [
        ([[0], [1], [2]], []),
        ([[0, 1], [2]], []),
        ([[1, 2], [0]], []),
        ([[0, 1, 2]], []),
        ([[2], [1]], []),
        ([[0]], [1, 2]),
        ([[1], [2]], [0]),
    ]
    assert_weights(br.fit(Results.from_ranks(ranks), draws=4000, rng=1), integrate(spelt))


@pytest.mark.parametrize(
    ("name", "higher", "options", "weights", "strongest"),
    [
        ("all_identical", False, {}, [1 / 3] * 3, 1 / 3),
        ("two_algorithms", False, {}, [0.8, 0.2], 251 / 256),
        ("never_wins", False, {}, [0.476109, 0.476109, 0.047782], 0.499879),
        ("constant_gap", False, {}, [0.875, 0.125], 127 / 128),
        ("failed_runs", False, {}, [0.142871, 0.584239, 0.272890], 0.011713),
        ("missing_score", True, {}, [6 / 7, 1 / 7], 63 / 64),
        ("missing_score", True, {"missing": "worst"}, [11 / 12, 1 / 12], 2047 / 2048),
        ("unequal_runs", False, {}, [0.25, 0.75], 0.125),
        ("unequal_runs", False, {"combine_runs": "mean"}, [0.25, 0.75], 0.125),
        ("unequal_runs", False, {"combine_runs": "median"}, [0.25, 0.75], 0.125),
        ("direction", False, {}, [0.678524, 0.244871, 0.076605], 0.934969),
        ("direction", True, {"depth": 1}, [1 / 9, 2 / 9, 6 / 9], None),
        ("lookalike_ids", False, {}, [2 / 3, 1 / 3], 13 / 16),
        ("names_like_missing", True, {}, [0.125023, 0.277768, 0.597210], 0.014422),
        ("markup_names", False, {}, [1 / 6] * 6, 1 / 6),
    ],
)
def test_tricky_cases(cases, name, higher, options, weights, strongest):
    fit = br.fit(cases / f"{name}.csv", higher_is_better=higher, rng=1, **options)
    assert_weights(fit, weights)
    assert not any(isinstance(doubt, br.ConvergenceWarning) for doubt in fit.warnings)
    if strongest is not None:
        error = np.sqrt(strongest * (1 - strongest) / 1000) + 1e-3
        assert fit.prob_strongest()[fit.algorithms[0]] == pytest.approx(strongest, abs=4 * error)


def test_gaps_are_named_with_their_remedy(cases):
    with pytest.warns(br.DataWarning, match=r"'birch' on 5 of 10.*'p2', 'p4'.*missing=\"worst\""):
        br.fit(cases / "missing_score.csv", higher_is_better=True, rng=1)


def test_an_algorithm_that_never_ran_gets_no_probability():
    results = Results.from_ranks([[1, np.nan, 2]] * 3, algorithms="abc")
    with pytest.warns(br.DataWarning, match="Left out of the ranking: 'b'"):
        fit = br.fit(results, prior=[2, 9, 1], rng=1)
    assert fit.algorithms == ("a", "c")
    assert_weights(fit, [5 / 6, 1 / 6])


def test_the_seed_fixes_the_draws(cases):
    results = br.read(cases / "direction.csv", higher_is_better=False)
    first = br.fit(results, chains=3, draws=500)
    again = br.fit(results, chains=3, draws=500, rng=first.settings.seed)
    other = br.fit(results, chains=3, draws=500, rng=first.settings.seed + 1)
    weights = [fit.idata.posterior["weights"].values for fit in (first, again, other)]
    assert weights[0].shape == (3, 500, 3)
    assert np.array_equal(weights[0], weights[1])
    assert not np.array_equal(weights[0], weights[2])


def test_names_order_and_sign_change_nothing():
    rng = np.random.default_rng(5)
    table = pd.DataFrame(np.round(rng.normal(np.arange(4) / 2, size=(25, 4))), columns=list("abcd"))
    plain = br.fit(table, higher_is_better=True, draws=4000, rng=1)
    changed = -table.sample(frac=1, random_state=1)[list("cadb")].rename(columns=str.upper)
    fit = br.fit(changed, higher_is_better=False, rng=2)
    assert_weights(fit, plain.prob_best().rename(str.upper).to_dict(), slack=0.001)
    observed = ["win_share", "mean_rank", "n"]
    assert fit.summary()[observed].to_numpy() == pytest.approx(plain.summary()[observed].to_numpy())


def test_ten_thousand_identical_rankings_of_two_hundred_algorithms():
    results = Results.from_ranks(np.tile(np.arange(1, 201), (10_000, 1)))
    fit = br.fit(results, chains=2, draws=400, rng=1)
    log_weights = fit.idata.posterior["log_weights"].values
    assert np.isfinite(log_weights).all()
    assert (np.diff(log_weights) < 0).all()
    assert log_weights.min() < -900
    assert tuple(fit.summary().index) == results.algorithms


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("gh_2008", {}, {"C4.5": 0.368, "NaiveBayes": 0.313, "CN2": 0.170, "Kernel": 0.032}),
        ("blum_2015", {}, {"FrogCOL": 0.806, "FrogMIS": 0.103, "FruitFly": 0.020, "Ikeda": 0.013}),
        ("ucr128_dl", {"score": "accuracy"}, {"resnet": 0.372, "fcn": 0.243, "tlenet": 0.005}),
    ],
)
def test_reference_posteriors(real_data, name, options, expected):
    fit = br.fit(real_data / f"{name}.csv", higher_is_better=True, rng=1, **options)
    assert_weights(fit, expected, slack=0.001)


def test_nascar_likelihood_at_its_maximum(real_data):
    from scipy.optimize import minimize

    results = br.read(real_data / "nascar.csv", higher_is_better=False)
    only_lose = {"Andy Hillenburg", "Gary Bradberry", "Jason Hedlesky", "Randy Renfrow"}
    rankings = to_rankings(results.select(algorithms=set(results.algorithms) - only_lose))
    likelihood = total_log_likelihood(rankings)
    best = minimize(lambda x: tuple(-part for part in likelihood(x)), np.zeros(83), jac=True)
    assert -best.fun == pytest.approx(-4191.0973, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": 0}, "positive"),
        ({"prior": "flat"}, "learned"),
        ({"prior": [1, 2]}, "2 numbers for 3"),
        ({"prior": {"ash": 1, "birch": 1}}, "no number for 'cedar'"),
        ({"prior": {"ahs": 1}}, "Did you mean 'ash'"),
        ({"depth": 0}, "at least 1"),
        ({"combine_runs": "best"}, "Choose from"),
        ({"tolerance": -1}, "at least 0"),
        ({"draws": 2.5}, "whole number"),
        ({"rng": -1}, "at least 0"),
        ({"by": "size"}, "no descriptor 'size'"),
        ({"independent": True}, "`by=`"),
        ({"higher_is_better": None}, "direction"),
    ],
)
def test_bad_options_are_refused(cases, options, message):
    with pytest.raises(br.InputError, match=message):
        br.fit(cases / "direction.csv", **{"higher_is_better": False, **options})


def test_nothing_to_rank():
    with pytest.raises(br.InputError, match="one algorithm only, 'ash'"):
        br.fit(Results.from_orderings([["ash"]]))
    with pytest.raises(br.InputError, match="No two algorithms meet"):
        br.fit(Results.from_orderings([["ash"], ["birch"]]))


def test_progress_is_reported_and_an_interruption_is_not_swallowed(cases):
    results, shares = br.read(cases / "direction.csv", higher_is_better=False), []
    br.fit(results, rng=1, progress=shares.append)
    assert shares[-1] == 1

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        br.fit(results, draws=500_000, progress=interrupt)


def test_refit_adds_instances_and_keeps_the_settings(cases):
    table = pd.read_csv(cases / "two_algorithms.csv")
    early = br.fit(table[:5], higher_is_better=False, prior=2, rng=3)
    whole = br.fit(table, higher_is_better=False, prior=2, rng=3)
    assert br.refit(early, table[5:]).summary().equals(whole.summary())
    with pytest.raises(br.InputError, match="already has a score for instance 'p5'"):
        br.refit(early, table[4:])
    with pytest.raises(br.InputError, match="one direction"):
        br.refit(early, br.read(table[5:], higher_is_better=True))


def test_refit_adds_algorithms_and_unnamed_rows(cases):
    table = pd.read_csv(cases / "direction.csv")
    early = br.fit(table[["problem", "ash", "birch"]], higher_is_better=False, rng=1)
    assert_weights(br.refit(early, table[["problem", "cedar"]]), [0.678524, 0.244871, 0.076605])
    unnamed = table[["ash", "birch", "cedar"]]
    early = br.fit(unnamed[:4], higher_is_better=False, rng=1)
    later = br.refit(early, unnamed[4:].reset_index(drop=True))
    assert_weights(later, [0.678524, 0.244871, 0.076605])


def test_refit_reads_with_the_earlier_options(tmp_path):
    table = pd.DataFrame({"problem": list("abcd"), "ash": [5, 5, -1, -1], "birch": 3})
    br.fit(table, higher_is_better=False, failed=-1, rng=1).save(tmp_path / "fit.nc")
    later = br.refit(br.load(tmp_path / "fit.nc"), table.assign(problem=list("efgh")))
    assert_weights(later, [1 / 10, 9 / 10])


def test_refit_refuses_another_measure():
    table = pd.DataFrame(
        {"instance": "p", "algorithm": ["a", "b"], "error": [1, 2], "loss": [2, 1]}
    )
    early = br.fit(table, higher_is_better=False, score="error", rng=1)
    with pytest.raises(br.InputError, match="'error', and the added ones 'loss'"):
        br.refit(early, table.assign(instance="q"), score="loss")


def test_refit_never_joins_separate_orderings_or_tables_of_other_lengths():
    early = br.fit(Results.from_orderings([["a", "b"]] * 5), rng=1)
    later = br.refit(early, Results.from_orderings([["c", "d"]] * 5))
    assert later.pairwise().loc[("a", "c"), ["wins", "ties", "losses"]].tolist() == [0, 0, 0]
    table = pd.DataFrame({"ash": [0.1, 0.4, 0.3], "birch": [0.2, 0.3, 0.5]})
    early = br.fit(table, higher_is_better=False, rng=1)
    with pytest.raises(br.InputError, match="2 rows and the earlier ones 3"):
        br.refit(early, table[:2].add_prefix("new "))
    with pytest.warns(br.DataWarning, match="count twice"):
        br.refit(early, pd.concat([table, table[:1]], ignore_index=True))


@pytest.fixture
def folds():
    """Ash wins every fold, by less than the folds differ."""
    rows = [
        (instance, name, run, run + lead)
        for instance, run in product("pqr", range(6))
        for name, lead in [("ash", 0.1), ("birch", 0)]
    ]
    return pd.DataFrame(rows, columns=["instance", "algorithm", "run", "score"])


def test_refit_keeps_the_earlier_pairing(folds):
    added = pd.DataFrame(
        {"instance": "s", "algorithm": ["ash", "birch"] * 2, "score": [4, 3, 2, 1]}
    )
    later = br.refit(br.fit(folds, higher_is_better=True, rng=1), added)
    assert later.pairwise().loc[("ash", "birch"), "wins"] == 3.75


def test_refit_ranks_an_algorithm_once_it_has_scores():
    table = pd.DataFrame({"problem": list("pq"), "ash": [1.5, 2], "birch": [2.5, 1], "elm": np.nan})
    early = br.fit(table, higher_is_better=False, score_columns=["ash", "birch", "elm"], rng=1)
    later = br.refit(early, table[["problem"]].assign(elm=[0.5, 0.1]), score_columns=["elm"])
    assert later.algorithms == ("ash", "birch", "elm")
    assert not any("Left out of the ranking" in str(doubt) for doubt in later.warnings)


def test_lost_pairing_and_a_short_algorithm_warn(folds):
    with pytest.warns(br.DataWarning, match="share only some of their run ids on 'r'"):
        br.fit(folds[:-1], higher_is_better=True, rng=1)
    one = pd.concat([folds[:12], folds[:1].assign(algorithm="cedar", run=99)])
    with pytest.warns(br.DataWarning, match="'cedar' has 1 where another has 6"):
        assert br.fit(one, higher_is_better=True, rng=1).unit == "run"
