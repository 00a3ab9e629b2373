from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from bayesrank import anytime, baselines
from bayesrank._core.errors import DataWarning, InputError
from bayesrank.anytime.whole_curve import by_relabelling, by_swapping
from bayesrank.baselines.arrays.mean_tests import bootstrap_test

pytestmark = pytest.mark.filterwarnings("error::bayesrank.BayesrankWarning")
EFFORTS = [30, 900, 1100, 50_000]
PAIR = {"algorithm": "sprinter", "opponent": "stayer"}


def test_the_grid_is_logarithmic_and_whole_or_else_the_checkpoints(crossing, study):
    grid = anytime.effort_grid(crossing(3), n_efforts=9)
    assert grid.tolist() == [10, 32, 100, 316, 1000, 3162, 10_000, 31_623, 100_000]
    checkpoints = study({("A", "p", 1): {0: 9, 5: 3, 7: 2, 900: 2}})
    assert anytime.effort_grid(checkpoints).tolist() == [5, 7, 900]


@pytest.mark.parametrize("efforts", [[], [0, 1], [np.nan], "many"])
def test_bad_efforts_are_refused(crossing, efforts):
    with pytest.raises(InputError, match="`efforts=`"):
        anytime.quality_curves(crossing(1), efforts=efforts)


@pytest.mark.parametrize(("sign", "statistic"), [(1, "mean"), (-1, "mean"), (-1, "median")])
def test_quality_of_one_instance_matches_scipy(crossing, sign, statistic):
    results = crossing(1, 40, sign=sign)
    curves = anytime.quality_curves(results, statistic=statistic, efforts=EFFORTS, rng=1)
    runs, function = results.at(900).scores.values[0, 1], getattr(np, statistic)
    band = stats.bootstrap((runs,), function, confidence_level=0.9, method="percentile", rng=2)
    point = curves.sel(effort=900, algorithm="stayer")
    assert point["quality"] == pytest.approx(function(runs))
    ends = [point["ci_low"], point["ci_high"]]
    assert ends == pytest.approx(band.confidence_interval, abs=0.4 * band.standard_error)
    assert results.direction in curves.caption and "evaluations (absolute)" in curves.caption


def test_a_mean_waits_for_every_run_and_a_median_for_most(study):
    results = study({("A", "p", run): {run: run, 9: run} for run in (1, 2, 3)})
    mean, median = (anytime.quality_curves(results, statistic=s) for s in ("mean", "median"))
    np.testing.assert_allclose(mean["quality"][:, 0], [np.nan, np.nan, 2, 2])
    np.testing.assert_allclose(median["quality"][:, 0], [np.nan, 2, 2, 2])
    assert median["ci_high"][1, 0] == np.inf


def test_several_instances_are_normalised_and_count_equally(study):
    logs = {("A", "big", run): {1: 1100, 2: 1000} for run in range(9)}
    logs["A", "small", 0] = {1: 15, 2: 10}
    curves = anytime.quality_curves(study(logs))
    assert curves["quality"].values[:, 0] == pytest.approx([(10 + 50) / 2, 0])
    assert (curves["ci_low"][0, 0], curves["ci_high"][0, 0]) == pytest.approx((10, 50))
    assert curves["reference"].to_series().to_dict() == {"big": 1000, "small": 10}
    logs["A", "small", 0] = {1: 15, 2: 0}
    assert "projection" in anytime.quality_curves(study(logs)).normalisation


def test_curves_over_different_instances_come_with_a_warning(study):
    logs = {(name, instance, 1): {1: 5} for name, instance in ["Ap", "Aq", "Bp"]}
    with pytest.warns(DataWarning, match="without a run of 'B'"):
        curves = anytime.quality_curves(study(logs))
    assert curves["n"].values.tolist() == [[2, 1]]
    assert np.isnan(curves["ci_low"][0, 1])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("shape", [(1, 9), (12, 2)])
def test_pvalues_are_those_of_scipy_at_each_effort(crossing, shape, sign):
    results = crossing(*shape, sign=sign)
    curves = anytime.pvalue_curves(results, efforts=EFFORTS)
    for effort in EFFORTS:
        loss = sign * results.at(effort).scores.values
        test, samples = (
            (stats.mannwhitneyu, loss[0]) if len(loss) == 1 else (stats.wilcoxon, loss.mean(2).T)
        )
        expected = [
            test(*samples, alternative=t, method="exact").pvalue for t in ("less", "greater")
        ]
        found = curves["pvalue"].sel(effort=effort).values
        assert [found[0, 1], found[1, 0]] == pytest.approx(expected)
    assert "pointwise" in curves.caption


def test_the_bootstrap_option_and_tests_that_do_not_apply(crossing):
    results = crossing(1, 8)
    curves = anytime.pvalue_curves(
        results, test="bootstrap", efforts=[5, 900], whole_curve=True, rng=3
    )
    plain = bootstrap_test(*results.at(900).scores.values[0], alternative="less", rng=3)
    np.testing.assert_equal(curves["pvalue"].sel(PAIR).values, [np.nan, plain.pvalue])
    with pytest.raises(InputError, match="runs of one instance"):
        anytime.pvalue_curves(crossing(2), test="mann-whitney")
    with pytest.raises(InputError, match="nothing to compare"):
        anytime.pvalue_curves(results.select(algorithms="stayer"))


@pytest.mark.parametrize("shape", [(1, 9), (12, 2)])
def test_a_tolerance_acts_as_in_the_plain_analysis(crossing, shape):
    results = crossing(*shape)
    curves = anytime.pvalue_curves(results, efforts=[700], tolerance=0.08)
    plain = baselines.pairwise(results.at(700), tolerance=0.08)["pvalue"].item()
    assert 2 * curves["pvalue"].min() == pytest.approx(plain)


def test_fewer_runs_without_a_solution_is_better(study):
    first = {"A": [1, 1, 9], "B": [1, 9, 9]}
    logs = {(a, p, r): {first[a][r]: 5, 10: 5} for a in first for p in "pqrs" for r in range(3)}
    assert anytime.pvalue_curves(study(logs), efforts=[2])["pvalue"][0, 0, 1] == 1 / 16


def step_down_by_enumeration(statistics, observed):
    order = np.argsort(-observed)
    raw = [
        np.mean(statistics[:, order[k:]].max(axis=1) >= observed[order[k]] - 1e-9)
        for k in range(len(order))
    ]
    return np.maximum.accumulate(raw)[np.argsort(order)]


@pytest.mark.parametrize("paired", [True, False])
def test_the_correction_matches_enumeration_of_all_permutations(paired):
    rng = np.random.default_rng(4)
    values = rng.normal(size=(8, 4)).cumsum(axis=1) * [1, 50, 1, 0.1]
    values[:3] -= values.std(axis=0)
    if paired:
        sums = np.array(list(product([1, -1], repeat=8))) @ values
        found = by_swapping(values, 40_000, rng)
    else:
        sums = np.array([values[list(own)].sum(axis=0) for own in combinations(range(8), 3)])
        found = by_relabelling(values, 3, 40_000, rng)
    z = stats.zscore(sums)
    expected = [step_down_by_enumeration(side * z, side * z[0]) for side in (-1, 1)]
    np.testing.assert_allclose(found, expected, atol=0.01)


@pytest.mark.parametrize("shape", [(1, 12), (12, 1)])
def test_corrected_pvalues_are_larger_and_still_find_both_leads(crossing, shape):
    curves = anytime.pvalue_curves(crossing(*shape), efforts=EFFORTS, whole_curve=True, rng=1)
    corrected = curves["pvalue_whole_curve"].values
    assert (corrected[:, 0, 1] >= curves["pvalue"].values[:, 0, 1]).all()
    assert corrected[0, 0, 1] < 0.01 and corrected[-1, 1, 0] < 0.01 < corrected[-1, 0, 1]


def hitting(hits, instance="p", budget=100):
    """Runs that stop when they reach 0, at the given efforts, or else at the budget."""
    return {
        (name, instance, run): {1: 5, hit or budget: 0 if hit else 5}
        for name, efforts in hits.items()
        for run, hit in enumerate(efforts)
    }


@pytest.fixture
def races(study):
    with pytest.warns(DataWarning, match="end well before"):
        return study(hitting({"A": [10, 20, 30, 40, None], "B": [50, None, None, None, None]}))


def test_runs_that_stop_at_the_target_stay_successes(races):
    curves = anytime.success_curves(races, 0)
    assert curves["effort"].values.tolist() == [1, 10, 20, 30, 40, 50, 100]
    assert curves["success_rate"][:, 0].values == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 0.8, 0.8])
    point = curves.sel(effort=40, algorithm="A", opponent="B")
    assert point["pvalue"] == pytest.approx(stats.fisher_exact([[4, 1], [0, 5]], "greater").pvalue)
    wilson = stats.binomtest(4, 5).proportion_ci(0.9, "wilson")
    assert (point["ci_low"], point["ci_high"]) == pytest.approx(wilson)
    taillard = anytime.success_curves(races, 0, test="taillard", efforts=[40])["pvalue"][0, 0, 1]
    p = np.linspace(0, 1, 2001)
    assert taillard == pytest.approx((stats.binom.sf(3, 5, p) * (1 - p) ** 5).max(), rel=1e-4)


def test_a_rate_is_unknown_once_an_unsuccessful_run_has_ended(races):
    with pytest.warns(DataWarning, match="cut short before the target"):
        curves = anytime.success_curves(races, 0, efforts=[100, 200])
    assert np.isnan(curves["success_rate"][1]).all() and np.isnan(curves["pvalue"][1]).all()


@pytest.mark.parametrize(("n_runs", "test"), [(1, "mcnemar"), (3, "wilcoxon")])
def test_success_across_instances_is_paired_and_never_pools_runs(study, n_runs, test):
    logs = {}
    for instance in "pqrs":
        logs |= hitting({"A": [10] * n_runs, "B": [None] * n_runs}, instance)
    curves = anytime.success_curves(study(logs, optimum=0), 0, efforts=[10])
    assert (curves.test, curves["pvalue"][0, 0, 1]) == (test, pytest.approx(1 / 16))
    assert curves["n"].values.tolist() == [4, 4]


def test_expected_running_time_counts_the_effort_of_failures(races):
    times = anytime.time_to_target(races, 0, rng=1)
    assert times.table["ert"].to_dict() == pytest.approx({"A": 200 / 4, "B": 450})
    assert times.table["median"].to_dict() == {"A": 30, "B": np.inf}
    assert times.table.loc["B", "ci_high"] == np.inf
    assert times.per_instance.loc[("p", "A"), "ert"] == pytest.approx(50)
    never = anytime.time_to_target(races, -1)
    assert np.isinf(never.table["ert"]).all() and never.distribution.empty


def test_the_distribution_allows_for_runs_that_were_cut_short(study):
    logs = hitting({"A": [10, 30, 30, 80, None, None]})
    logs["A", "p", 5] = {1: 5, 30: 5}
    with pytest.warns(DataWarning):
        found = anytime.time_to_target(study(logs), 0).distribution
    expected = stats.ecdf(stats.CensoredData([10, 30, 30, 80], right=[30, 100])).cdf
    assert found["probability"].values == pytest.approx(expected.evaluate(found["effort"]))


def test_targets_per_instance_where_higher_is_better(study):
    logs = {("A", "p", run): {1: 1, 10: 5, 50: 9} for run in range(3)}
    logs["A", "q", 0] = {1: 1, 10: 5, 50: 9}
    results = study(logs, higher_is_better=True)
    times = anytime.time_to_target(results, {"p": 5, "q": 6})
    assert times.table.loc["A", "ert"] == pytest.approx(30)
    assert times.distribution["probability"].tolist() == pytest.approx([0.5, 1])
    with pytest.raises(InputError, match="no finite number for 'q'"):
        anytime.time_to_target(results, {"p": 5})


@pytest.mark.parametrize("name", [name for name in anytime.__all__ if name.islower()])
def test_a_path_in_place_of_results_is_explained(name):
    target = [1] if name in {"success_curves", "time_to_target"} else []
    with pytest.raises(ValueError, match=r"br\.read"):
        getattr(anytime, name)("traces.csv", *target)
