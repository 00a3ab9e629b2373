from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from statsmodels.stats.anova import AnovaRM

import bayesrank as br
from bayesrank import DataWarning, InputError, baselines

TIED = np.round(np.random.default_rng(1).normal([0, 0.5, 1, 1], size=(12, 4)) * 2)
UNTIED = np.random.default_rng(2).normal([0, 0.5, 1, 1], size=(12, 4))
BLOCKED = [baselines.friedman, baselines.skillings_mack, baselines.aligned_ranks, baselines.quade]


@pytest.mark.parametrize(
    ("name", "higher", "mean_ranks", "statistic", "pvalue"),
    [
        ("all_identical", False, [2, 2, 2], 0, 1),
        ("two_algorithms", False, [1.125, 1.875], 4.5, 0.033895),
        ("never_wins", False, [1.5, 1.5, 3], 9, 0.011109),
        ("failed_runs", False, [17 / 7, 10 / 7, 15 / 7], 26 / 7, 0.156118),
        ("holm_steps", False, [1.2, 2.1, 2.7], 11.4, 0.003346),
        ("clique_skips_one", True, [1.25, 2.25, 2.5], 10.5, 0.005248),
        ("direction", False, [7 / 6, 2, 17 / 6], 25 / 3, 0.015504),
        ("names_like_missing", True, [2.75, 2, 1.25], 4.5, 0.105399),
        ("markup_names", False, [3.5] * 6, 0, 1),
        ("long_names", False, [7 / 6, 13 / 6, 17 / 6, 23 / 6], 13.6, 0.003503),
    ],
)
def test_friedman_on_the_cases(case, name, higher, mean_ranks, statistic, pvalue):
    results = case(name, higher)
    result = baselines.friedman(results)
    assert result.mean_ranks[list(results.algorithms)].tolist() == pytest.approx(mean_ranks)
    assert result.mean_ranks.is_monotonic_increasing
    assert (result.statistic, result.pvalue) == pytest.approx((statistic, pvalue), abs=1e-6)


def test_friedman_with_ties_and_its_f_form():
    result = baselines.friedman(TIED, higher_is_better=True)
    assert (result.statistic, result.pvalue) == pytest.approx(stats.friedmanchisquare(*TIED.T))
    on_ranks = repeated_measures(stats.rankdata(TIED, axis=1))
    assert (result.iman_davenport_statistic, result.iman_davenport_pvalue) == pytest.approx(
        on_ranks
    )


def repeated_measures(table):
    long = pd.DataFrame(table).reset_index().melt("index")
    fitted = AnovaRM(long, "value", "index", ["variable"]).fit().anova_table
    return tuple(fitted.iloc[0][["F Value", "Pr > F"]])


@settings(max_examples=25)
@given(
    arrays(
        int,
        st.sampled_from([(4, 3), (2, 4), (6, 2)]),
        elements=st.integers(0, 3),
        fill=st.nothing(),
    )
)
def test_exact_friedman_counts_every_rearrangement(study, table):
    ranks = stats.rankdata(table, axis=1)
    spreads = (np.array(list(product(*map(permutations, ranks)))).sum(axis=1) ** 2).sum(axis=1)
    expected = np.mean(spreads >= spreads[0])
    assert baselines.friedman(study(table)).exact_pvalue == pytest.approx(expected)


def test_exact_friedman_is_the_sign_test_for_two_and_absent_when_large(case, study):
    assert baselines.friedman(case("two_algorithms")).exact_pvalue == pytest.approx(9 / 128)
    assert baselines.friedman(study(np.tile(UNTIED, (2, 1)))).exact_pvalue is None


def test_full_agreement_never_gives_a_pvalue_of_zero(study):
    results = study([[1, 2, 3], [10, 20, 30], [4, 5, 6]])
    result = baselines.friedman(results)
    assert result.iman_davenport_pvalue == pytest.approx(1 / 36) == result.exact_pvalue
    assert baselines.quade(study([[1, 2, 3]] * 3)).pvalue == pytest.approx(1 / 36)
    with pytest.raises(InputError, match="no residual variance"):
        baselines.anova(study([[0.1, 0.4], [0.7, 1.0], [2.2, 2.5]]))


@pytest.mark.parametrize("test", [*BLOCKED, baselines.kruskal_wallis, baselines.anova])
def test_equal_scores_are_no_evidence(study, test):
    result = test(study(np.full((4, 3), 0.1)))
    assert (result.statistic, result.pvalue, result.notes) == (0, 1, ("All scores tie.",))


def test_skillings_mack_follows_the_published_formula(study):
    table = UNTIED.copy()
    table[[0, 1, 1, 5, 7], [0, 1, 2, 3, 3]] = np.nan
    present = ~np.isnan(table)
    k = present.sum(axis=1, keepdims=True)
    ranks = stats.rankdata(table, axis=1, nan_policy="omit")
    totals = np.nansum(np.sqrt(12 / (k + 1)) * (ranks - (k + 1) / 2), axis=0)
    meetings = present.T.astype(float) @ present
    covariance = np.diag(meetings.sum(axis=1)) - meetings
    expected = totals[1:] @ np.linalg.solve(covariance[1:, 1:], totals[1:])
    with pytest.warns(DataWarning, match="'a' on 1 of 12 instances"):
        result = baselines.friedman(study(table))
    assert (result.test, result.df, result.exact_pvalue) == ("Skillings-Mack", (3,), None)
    assert result.statistic == pytest.approx(expected) == result.uncorrected_statistic


@pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")
def test_algorithms_that_never_meet_cost_degrees_of_freedom(study):
    gap = np.nan
    assert baselines.friedman(study([[1, 2, gap, gap], [gap, gap, 1, 2]] * 3)).df == (2,)
    apart = baselines.friedman(study([[1, gap], [gap, 2]]))
    assert (apart.pvalue, apart.n) == (1, 0)


def test_aligned_ranks_follow_the_published_formula(study):
    n, k = UNTIED.shape
    ranks = stats.rankdata(UNTIED - UNTIED.mean(axis=1, keepdims=True)).reshape(n, k)
    above = (k - 1) * ((ranks.sum(axis=0) ** 2).sum() - k * n**2 / 4 * (k * n + 1) ** 2)
    below = k * n * (k * n + 1) * (2 * k * n + 1) / 6 - (ranks.sum(axis=1) ** 2).sum() / k
    assert baselines.aligned_ranks(study(UNTIED)).statistic == pytest.approx(above / below)


def test_quade_is_the_analysis_of_variance_of_weighted_ranks(study):
    weighted = stats.rankdata(np.ptp(TIED, axis=1))[:, None] * (stats.rankdata(TIED, axis=1) - 2.5)
    result = baselines.quade(study(TIED))
    assert (result.statistic, result.pvalue) == pytest.approx(repeated_measures(weighted))


@pytest.mark.parametrize("test", BLOCKED)
def test_decimals_and_direction_change_nothing(study, test):
    whole, decimal = test(study(TIED)), test(study(0.7 - TIED / 10, higher=True))
    assert decimal.statistic == pytest.approx(whole.statistic)
    pd.testing.assert_series_equal(decimal.mean_ranks, whole.mean_ranks)


def test_kruskal_wallis_and_anova_agree_with_others(study):
    samples = [TIED[:7, 0], TIED[:, 1], TIED[:9, 3]]
    for ours, theirs in [
        (baselines.kruskal_wallis, stats.kruskal),
        (baselines.anova, stats.f_oneway),
    ]:
        result = ours(*samples)
        assert (result.statistic, result.pvalue) == pytest.approx(tuple(theirs(*samples)))
        assert ours(study(TIED.T[None])).pvalue == pytest.approx(theirs(*TIED.T).pvalue)
    for result in (baselines.anova(study(TIED * 1e-200)), baselines.anova(*TIED.T, blocked=True)):
        assert (result.statistic, result.pvalue) == pytest.approx(repeated_measures(TIED))


def test_runs_are_summarised_first_and_the_result_says_how(study):
    runs = np.random.default_rng(1).lognormal(size=(9, 3, 5))
    for how in ("mean", "median"):
        result = baselines.friedman(study(runs), combine_runs=how)
        expected = stats.friedmanchisquare(*getattr(np, how)(runs, axis=2).T)
        assert (result.statistic, result.n) == (pytest.approx(expected.statistic), 9)
        assert f"by the {how} of its runs" in result.description
    with pytest.warns(DataWarning, match="pooled"):
        assert baselines.friedman(study(runs), combine_runs="pool").n == 45
    with pytest.raises(InputError, match="not one sample"):
        baselines.kruskal_wallis(study(runs))
    with pytest.raises(InputError, match="no matching ids"):
        baselines.friedman(study(runs[:1], run_ids=False))
    table = baselines.omnibus(study(runs), test="kruskal-wallis")
    assert table["pvalue"].tolist() == pytest.approx([stats.kruskal(*one).pvalue for one in runs])


def test_counts_stand_for_repeated_instances(study):
    counts = [3, 1, 5, 2]
    counted = baselines.friedman(study(TIED[:4], count=counts))
    assert counted == baselines.friedman(study(np.repeat(TIED[:4], counts, axis=0)))
    with pytest.raises(InputError, match="'p2' is not a whole number"):
        baselines.friedman(study(TIED[:2], count=[1, 0.5]))


def test_what_a_test_cannot_use_is_refused(case, study):
    with pytest.raises(InputError, match="failed runs of 'brittle'"):
        baselines.aligned_ranks(case("failed_runs"))
    with pytest.warns(DataWarning), pytest.raises(InputError, match="missing for 'birch'"):
        baselines.quade(case("missing_score", True))
    with pytest.raises(InputError, match="nothing to compare"):
        baselines.friedman(study([[1], [2]]))
    with pytest.raises(InputError, match="higher_is_better"):
        baselines.friedman(TIED)
    with pytest.raises(InputError, match="contradicts"):
        baselines.friedman(study(TIED), higher_is_better=True)


@pytest.mark.parametrize(
    ("file", "options", "statistic", "leader"),
    [
        ("gh_2008", {}, 39.9128, ("C4.5", 2.1)),
        ("gh_2010", {}, 16.3613, ("PDFC", 1.7708)),
        ("cd_diagram_example", {}, 33.4658, ("clf3", 1.5333)),
        ("benavoli_uci", {"instance": "dataset_id"}, 20.8405, ("aode", 2.4444)),
        ("ucr128_dl", {"score": "accuracy"}, 422.1145, ("resnet", 2.1602)),
        ("flowshop_taillard", {"higher_is_better": False}, 347.5048, ("AGA", 1.6417)),
    ],
)
def test_published_results(real_data, file, options, statistic, leader):
    results = br.read(real_data / f"{file}.csv", **{"higher_is_better": True} | options)
    result = baselines.friedman(results)
    assert result.statistic == pytest.approx(statistic, abs=1e-4)
    assert next(iter(result.mean_ranks.round(4).items())) == leader
    uncorrected = {"gh_2008": 39.6467, "gh_2010": 16.2250}
    if file in uncorrected:
        assert result.uncorrected_statistic == pytest.approx(uncorrected[file], abs=1e-4)
