from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import bayesrank as br
from bayesrank import DataWarning, InputError
from bayesrank.baselines import critical_difference, posthoc
from bayesrank.baselines.arrays.cliques import maximal_cliques
from bayesrank.baselines.arrays.mean_rank_tests import nemenyi_pvalues


def test_holm_steps(case):
    result = posthoc(case("holm_steps"))
    assert result.pairs["pvalue"].tolist() == [5 / 256, 1 / 512, 7 / 256]
    assert result.pairs["corrected_pvalue"].tolist() == [5 / 128, 3 / 512, 5 / 128]
    assert (result.groups, result.critical_difference) == ((), None)
    assert result.title == "Wilcoxon signed-rank tests with Holm's correction, alpha = 0.05"


def test_a_group_may_skip_an_algorithm(case):
    results = case("clique_skips_one", True)
    assert posthoc(results).groups == (("ash", "cedar"), ("birch", "cedar"))
    nemenyi = posthoc(results, test="nemenyi")
    assert nemenyi.groups == (("birch", "cedar"),)
    assert nemenyi.critical_difference == pytest.approx(0.956812, abs=1e-6)


def test_nemenyi_on_the_cases(case):
    result = posthoc(case("direction"), test="nemenyi")
    assert result.groups == (("ash", "birch"), ("birch", "cedar"))
    assert (result.direction, result.pairs.loc[("ash", "cedar"), "verdict"]) == (
        "lower is better",
        "better",
    )
    long = case("long_names")
    result = posthoc(long, test="nemenyi")
    assert result.critical_difference == pytest.approx(1.914843, abs=1e-6)
    assert result.groups == (long.algorithms[:3], long.algorithms[1:])


def test_identical_scores_form_one_group(case):
    result = posthoc(case("all_identical"))
    assert result.pairs["pvalue"].tolist() == [1, 1, 1]
    assert (len(result.groups), len(result.groups[0])) == (1, 3)
    assert "All scores tie." in result.notes


def test_the_runs_of_one_instance_get_an_unpaired_test(case):
    result = posthoc(case("rank_sum_ties"))
    assert (result.test, result.unit, result.omnibus.test) == (
        "Mann-Whitney",
        "run",
        "Kruskal-Wallis",
    )
    assert result.pairs["pvalue"].item() == pytest.approx(50 / 924)


@pytest.mark.parametrize("k", [2, 3, 10, 200])
def test_nemenyi_pvalues_agree_with_scipy(k):
    z = np.array([0, 0.5, 2, 3, 4.5])
    expected = stats.studentized_range.sf(np.sqrt(2) * z, k, np.inf)
    assert nemenyi_pvalues(z, k) == pytest.approx(expected, rel=1e-6)
    far = nemenyi_pvalues(np.array([20.0]), k)[0]
    assert far == pytest.approx(k * (k - 1) * special.ndtr(-20), rel=1e-6, abs=0)


@pytest.mark.parametrize(("test", "control"), [("nemenyi", None), ("bonferroni-dunn", "c")])
def test_verdicts_are_those_of_the_critical_difference(study, test, control):
    scores = np.random.default_rng(1).normal(np.linspace(0, 3, 7), size=(20, 7))
    result = posthoc(study(scores), test=test, control=control, alpha=0.1)
    gap = result.pairs["effect_size"]
    expected = np.select(
        [gap > result.critical_difference, -gap > result.critical_difference],
        ["better", "worse"],
        "undecided",
    )
    assert result.pairs["verdict"].tolist() == expected.tolist()
    assert len(set(expected)) > 1


def test_critical_values_are_the_tabulated_ones():
    def quantile(k, test):
        return critical_difference(k, 1, test=test) / np.sqrt(k * (k + 1) / 6)

    assert [quantile(k, "nemenyi") for k in (2, 5, 10)] == pytest.approx(
        [1.96, 2.728, 3.164], abs=1e-3
    )
    assert quantile(5, "bonferroni-dunn") == pytest.approx(2.498, abs=1e-3)


@settings(max_examples=50)
@given(st.sets(st.sampled_from(list(combinations(range(7), 2))), min_size=5))
def test_cliques_are_the_largest_linked_subsets(edges):
    subsets = (s for size in range(1, 8) for s in combinations(range(7), size))
    linked = [s for s in subsets if set(combinations(s, 2)) <= edges]
    expected = [s for s in linked if not any(set(s) < set(other) for other in linked)]
    assert sorted(maximal_cliques(7, edges)) == sorted(expected)


@pytest.mark.parametrize("correction", ["holm", "shaffer"])
def test_a_pair_that_never_meets_has_no_verdict_and_no_group(study, correction):
    with pytest.warns(DataWarning):
        result = posthoc(study([[1, 2, np.nan], [1, np.nan, 2]] * 2), correction=correction)
    assert result.pairs.loc[("b", "c"), "verdict"] == "untested"
    assert result.groups == (("a", "b"), ("a", "c"))
    assert any("never meet" in note for note in result.notes)


def test_an_algorithm_without_any_score_is_in_no_group(study):
    with pytest.warns(DataWarning):
        result = posthoc(study([[np.nan, 1, 2], [np.nan, 2, 1]]))
    assert result.pairs["verdict"].tolist() == ["undecided", "untested", "untested"]
    assert (result.groups, result.omnibus.test) == ((("b", "c"),), "Friedman")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "bonferroni-dunn"}, "`control=`"),
        ({"test": "nemenyi", "control": "ash"}, "all pairs"),
        ({"test": "nemenyi", "correction": "holm"}, "its own correction"),
        ({"control": "ash", "correction": "shaffer"}, "all pairs only"),
        ({"control": "Ash"}, "Did you mean 'ash'"),
        ({"test": "tukey"}, "`test=`"),
        ({"alpha": 5}, "`alpha=`"),
    ],
)
def test_options_that_do_not_fit_are_refused(case, options, message):
    with pytest.raises(InputError, match=message):
        posthoc(case("direction"), **options)


def test_published_wilcoxon_pvalues(real_data):
    results = br.read(real_data / "benavoli_uci.csv", higher_is_better=True, instance="dataset_id")
    pairs = posthoc(results, method="asymptotic").pairs
    expected = {
        ("aode", "nbc"): 1.59e-06,
        ("hnb", "nbc"): 0.000529,
        ("j48", "nbc"): 0.461,
        ("j48gr", "nbc"): 0.392,
        ("aode", "hnb"): 0.651,
        ("aode", "j48"): 0.0758,
        ("aode", "j48gr"): 0.105,
        ("hnb", "j48"): 0.066,
        ("hnb", "j48gr"): 0.0827,
        ("j48gr", "j48"): 0.000852,
    }
    assert {pair: float(f"{p:.3g}") for pair, p in pairs["pvalue"].items()} == expected
    assert pairs.loc[("j48gr", "j48"), "ties"] == 15


def test_folds_that_are_the_units_bring_a_warning():
    folds = {"fold": [1, 2, 3, 4], "A": [0.9, 0.8, 0.7, 0.9], "B": [0.8, 0.6, 0.6, 0.7]}
    with pytest.warns(DataWarning, match="share training data"):
        result = posthoc(br.read(folds, higher_is_better=True, instance="fold"))
    assert "correlated_t_test" in result.notes[0]
