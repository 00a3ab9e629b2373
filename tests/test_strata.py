"""The models with strata and with covariates."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import bayesrank as br

pytestmark = pytest.mark.filterwarnings(
    "ignore::bayesrank.DataWarning", "ignore::bayesrank.ModelWarning"
)
RECORD = {10: (9, 1), 100: (3, 3), 1000: (2, 12)}


def duel(record):
    """Ash's wins and losses against birch, by size."""
    rows = [
        (size, won, 1 - won)
        for size, (wins, losses) in record.items()
        for won in [1] * wins + [0] * losses
    ]
    table = pd.DataFrame(rows, columns=["size", "ash", "birch"])
    return br.read(table, higher_is_better=True, score_columns=["ash", "birch"])


def near(estimate, value):
    return estimate.mean == pytest.approx(value, abs=4 * estimate.mcse)


@pytest.fixture(scope="module")
def hierarchical():
    return br.fit(duel(RECORD), by="size", draws=2000, rng=1)


def test_hierarchical_model_matches_integration(hierarchical):
    # For two algorithms a stratum's log-odds are logit(w) + sqrt(2) tau e, for a standard normal e.
    centre, tau = np.meshgrid(np.linspace(-9, 9, 241), (np.arange(120) + 0.5) / 24)
    noise, mass = np.polynomial.hermite_e.hermegauss(120)
    wins = special.expit(centre[..., None] + np.sqrt(2) * tau[..., None] * noise)
    likelihoods = {size: mass * wins**a * (1 - wins) ** b for size, (a, b) in RECORD.items()}
    density = stats.logistic.pdf(centre) * stats.halfnorm.pdf(tau)
    density = density * np.prod([each.sum(axis=-1) for each in likelihoods.values()], axis=0)
    for size, each in likelihoods.items():
        expected = np.average((each * wins).sum(axis=-1) / each.sum(axis=-1), weights=density)
        assert near(hierarchical.at(size=size).prob_best_of("ash"), expected)
    unseen = np.average(wins @ mass / mass.sum(), weights=density)
    assert near(hierarchical.new_stratum().prob_best_of("ash"), unseen)
    taus = hierarchical.idata.posterior["tau"].values
    assert taus.mean() == pytest.approx(np.average(tau, weights=density), abs=4 * taus.std() / 45)


def test_crossed_strata_answer_per_value_of_one_descriptor():
    size, radius = np.repeat([10, 10, 20, 20], 8), np.repeat([0.1, 0.2, 0.1, 0.3], 8)
    table = pd.DataFrame({"size": size, "radius": radius, "ash": size * radius, "elm": 1.5})
    results = br.read(table, higher_is_better=False, descriptors=["size", "radius"])
    fit = br.fit(results, by=["size", "radius"], independent=True, rng=1)
    by_size = fit.per_stratum(by="SIZE").xs("ash", level="algorithm")
    assert list(by_size.index) == ["size=10", "size=20"]
    # Each stratum is Beta(9, 1) or Beta(1, 9).
    assert by_size["prob_best"].tolist() == pytest.approx([0.5, 0.1], abs=0.01)
    assert by_size[["win_share", "n"]].to_numpy().tolist() == [[0.5, 16], [0, 16]]
    within = fit.at(size=20).per_stratum(by="radius").xs("ash", level="algorithm")
    assert within["n"].to_dict() == {"radius=0.1": 8, "radius=0.3": 8}
    with pytest.raises(br.InputError, match="cuts across the strata"):
        fit.per_stratum(by="instance")


def test_overall_is_the_mean_of_the_strata(hierarchical):
    posterior = hierarchical.idata.posterior
    assert posterior["weights"].dims == ("chain", "draw", "algorithm")
    assert posterior["weights"].values == pytest.approx(
        posterior["stratum_weights"].mean("stratum").values
    )
    table = hierarchical.per_stratum().xs("ash", level="algorithm")
    assert list(table.index) == ["size=10", "size=100", "size=1000"]
    assert table["n"].tolist() == [10, 6, 14]
    two = hierarchical.at(size=[10, 100])
    assert two.prob_best()["ash"] == pytest.approx(table["prob_best"][:2].mean())
    assert two.summary().loc["ash", "win_share"] == pytest.approx(12 / 16)


@pytest.mark.parametrize(
    ("shares", "expected"),
    [("equal", [1, 1, 1]), ("observed", [10, 6, 14]), ({10: 3, 100: 0, "1000": 1}, [3, 0, 1])],
)
def test_independent_strata_are_betas_counted_by_their_shares(shares, expected):
    fit = br.fit(duel(RECORD), by="size", independent=True, shares=shares, rng=1)
    means = [(1 + wins) / (2 + wins + losses) for wins, losses in RECORD.values()]
    assert near(fit.at(size=100).prob_best_of("ash"), means[1])
    assert near(fit.prob_best_of("ash"), np.average(means, weights=expected))


def test_executors_give_the_same_draws():
    from dask.distributed import Client, LocalCluster

    def draws(executor):
        fit = br.fit(duel(RECORD), by="size", independent=True, draws=500, rng=1, executor=executor)
        return fit.idata.posterior["stratum_weights"].values

    alone = draws(None)
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        assert np.array_equal(draws(pool), alone)
    threads = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "processes": False,
        "dashboard_address": None,
    }
    with (
        LocalCluster(host="127.0.0.1", protocol="tcp", **threads) as cluster,
        Client(cluster) as client,
    ):
        assert np.array_equal(draws(client.get_executor()), alone)


def test_by_instance_takes_runs_as_the_evidence():
    rows = [
        (instance, algorithm, run, score)
        for instance, wins in [("easy", 7), ("hard", 1)]
        for run in range(8)
        for algorithm, score in [("ash", float(run < wins)), ("birch", 0.5)]
    ]
    table = pd.DataFrame(rows, columns=["instance", "algorithm", "run", "score"])
    fit = br.fit(table, higher_is_better=True, by="instance", independent=True, rng=1)
    assert fit.unit == "run"
    assert near(fit.at(instance="easy").prob_best_of("ash"), 0.8)


def test_fruitfly_gets_its_wins_back(real_data):
    results = br.read(real_data / "blum_2015.csv", higher_is_better=True)
    fit = br.fit(results, by=["Size", "Radius"], draws=500, rng=1)
    estimate = fit.at(Size=5000).prob_best_of("FruitFly")
    assert estimate.ci_low < 59 / 300 < estimate.ci_high
    assert not fit.idata.sample_stats["diverging"].values.any()


@pytest.fixture(scope="module")
def sloped():
    """Ash's log-odds fall with log size, and are 0 at size 200."""
    odds = {size: (200 / size) ** 0.8 for size in (10, 30, 100, 300, 1000)}
    record = {size: (wins := round(200 * o / (1 + o)), 200 - wins) for size, o in odds.items()}
    return record, br.fit(duel(record), covariates="log(size)", rng=1)


def test_covariates_match_logistic_regression(sloped):
    record, fit = sloped
    sizes, (wins, losses) = np.log(list(record)), np.array(list(record.values())).T

    def deviance(line):
        odds = line[0] + line[1] * sizes
        return -(wins @ special.log_expit(odds) + losses @ special.log_expit(-odds))

    intercept, slope = optimize.minimize(deviance, [0, 0]).x
    curve = fit.curve(values=list(record)).sel(algorithm="ash")
    assert curve["prob_best"].values == pytest.approx(
        special.expit(intercept + slope * sizes), abs=0.004
    )
    assert curve["win_share"].values == pytest.approx(wins / 200)
    assert fit.prob_best()["ash"] == pytest.approx(curve["prob_best"].mean().item())
    assert fit.at(size=30).prob_best()["ash"] == pytest.approx(
        curve["prob_best"].sel(value=30).item()
    )
    [change] = fit.leader_changes().itertuples()
    assert (change.before, change.after, change.extrapolated) == ("ash", "birch", False)
    assert change.median == pytest.approx(np.exp(-intercept / slope), rel=0.02)
    assert change.ci_low < 200 < change.ci_high


def test_extrapolation_warns(sloped):
    record, fit = sloped
    with pytest.warns(br.ModelWarning, match="outside the range seen, 10 to 1000"):
        assert fit.at(size=5000).summary()["n"].tolist() == [0, 0]
    small = br.fit(
        duel({size: record[size] for size in (10, 30, 100)}), covariates="log(size)", rng=1
    )
    with pytest.warns(br.ModelWarning, match="change of leader"):
        assert small.leader_changes()["extrapolated"].tolist() == [True]


def test_questions_that_a_fit_cannot_answer(hierarchical, sloped):
    flat = br.fit(duel(RECORD), rng=1)
    for ask, message in [
        (lambda: flat.at(size=10), "`by=`"),
        (flat.curve, "no covariates"),
        (lambda: hierarchical.at(size=7), "Choose from '10', '100', '1000'"),
        (lambda: hierarchical.at(instance="1"), "cuts across"),
        (lambda: sloped[1].at(size=0), "positive"),
        (lambda: br.fit(duel(RECORD), by="size", shares={10: 1}), "lacks 'size=100'"),
        (lambda: br.fit(duel({5: (2, 1)}), by="size"), "one stratum"),
        (lambda: br.fit(duel({0: (2, 1), 1: (1, 1)}), covariates="log(size)"), "no logarithm"),
    ]:
        with pytest.raises(br.InputError, match=message):
            ask()


def test_a_learned_prior_matches_integration():
    concentration = np.exp(np.linspace(-7, 7, 2001))
    density = stats.norm.pdf(np.log(concentration)) * stats.betabinom.pmf(
        9, 9, concentration, concentration
    )
    fit = br.fit(duel({1: (9, 0)}), prior="learned", rng=1)
    means = (concentration + 9) / (2 * concentration + 9)
    assert near(fit.prob_best_of("ash"), np.average(means, weights=density))


def test_refit_counts_observed_shares_anew():
    early = br.fit(
        duel({10: (3, 1), 100: (1, 1)}), by="size", independent=True, shares="observed", rng=1
    )
    later = br.refit(early, duel({100: (2, 4)}))
    assert later.settings.shares == pytest.approx((4 / 12, 8 / 12))
    assert near(later.at(size=100).prob_best_of("ash"), 4 / 10)


def test_a_part_keeps_its_caveats(sloped):
    assert any("outside the range" in str(doubt) for doubt in sloped[1].at(size=5000).warnings)
    table = pd.DataFrame(
        {"rho": [0.1 + 0.2, 0.5], "ash": [1.5, 2], "birch": [2, 1.5], "elm": [np.nan, 1]}
    )
    fit = br.fit(table, higher_is_better=True, descriptors="rho", by="rho", rng=1)
    with pytest.warns(br.ModelWarning, match="With rho=0.3, no result compares 'elm'"):
        fit.at(rho=0.3)


def test_refit_keeps_the_shares_of_the_same_strata():
    options = {"by": "size", "independent": True, "shares": {10: 9, 100: 1}}
    early = br.fit(duel({10: (3, 1), 100: (1, 1)}), rng=1, **options)
    assert br.refit(early, duel({100: (2, 4)}), by="size").settings.shares == (0.9, 0.1)
