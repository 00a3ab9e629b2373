import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from bayesrank import DataWarning, InputError, baselines
from bayesrank.baselines import pairwise
from bayesrank.baselines.pairs.tests import PAIR_TESTS, TARGET_TESTS

RUNS = np.random.default_rng(1).normal(np.array([0, 1, 3.0])[:, None], size=(8, 3, 6))
MEANS = RUNS.mean(axis=2)


def test_across_instances_the_default_is_paired_on_means(study):
    table = pairwise(study(RUNS))
    expected = [
        stats.wilcoxon(MEANS[:, i], MEANS[:, j]).pvalue for i, j in [(0, 1), (0, 2), (1, 2)]
    ]
    assert table["pvalue"].tolist() == pytest.approx(expected)
    assert table["n"].tolist() == [8, 8, 8]
    assert "Lower is better; each instance counts once, by the mean" in table.attrs["caption"]
    pd.testing.assert_frame_equal(baselines.wilcoxon(study(RUNS)), table)


def test_unpaired_tests_go_instance_by_instance(case):
    table = baselines.mann_whitney(case("unequal_runs"))
    assert table["pvalue"].to_dict() == pytest.approx(
        {("instance=small", "ash", "birch"): 2 / 15, ("instance=large", "ash", "birch"): 2 / 21}
    )
    assert table["effect_size"].tolist() == [0, 0]


def test_results_take_no_further_samples(study):
    with pytest.raises(InputError, match="select"):
        baselines.mann_whitney(study(RUNS), "a", "b")


def test_pooling_is_asked_for_and_warns(study):
    with pytest.warns(DataWarning, match="as if they were independent"):
        table = pairwise(study(RUNS), test="mann-whitney", combine_runs="pool")
    expected = stats.mannwhitneyu(RUNS[:, 0].ravel(), RUNS[:, 1].ravel()).pvalue
    assert table["pvalue"].iloc[0] == pytest.approx(expected)


def test_each_stratum_is_its_own_study(study):
    table = pairwise(study(RUNS, size=[5, 9] * 4), by="size")
    pd.testing.assert_frame_equal(table.loc["size=9"], pairwise(study(RUNS[1::2])))


@pytest.mark.parametrize("test", PAIR_TESTS)
def test_better_means_better_in_either_direction(study, test):
    scores = np.tile(MEANS[:, [0, 2]], (2, 1))
    tables = [
        pairwise(
            study(sign * scores, higher=sign < 0),
            test=test,
            target=sign * 1.5 if test in TARGET_TESTS else None,
            alternative="better",
            rng=1,
        )
        for sign in (1, -1)
    ]
    pd.testing.assert_frame_equal(*tables)
    assert tables[0]["verdict"].to_dict() == {("a", "b"): "better", ("b", "a"): "undecided"}


def test_a_control_is_first_in_its_pairs(study):
    table = pairwise(study(RUNS), control="b", alternative="worse")
    assert table["verdict"].to_dict() == {("b", "a"): "worse", ("b", "c"): "undecided"}
    assert table["corrected_pvalue"].iloc[0] == 2 / 2**8


def test_a_gap_is_told_and_is_no_evidence(case):
    results = case("missing_score", True)
    with pytest.warns(
        DataWarning, match="'birch' on 5 of 10 instances .'p2', 'p4', 'p6', 'p8', 'p9'"
    ):
        assert pairwise(results)[["n", "pvalue"]].values.tolist() == [[5, 1 / 16]]
    assert pairwise(results, missing="worst")[["n", "pvalue"]].values.tolist() == [[10, 2 / 2**10]]


def test_more_failed_runs_lose(study):
    row = pairwise(study([[[1, np.inf, np.inf], [9, 9, np.inf]]] * 7)).iloc[0]
    assert (row["losses"], row["verdict"]) == (7, "worse")


def test_means_that_differ_by_rounding_tie_and_raw_scores_do_not(study):
    assert pairwise(study([[[0.1, 0.2], [0.15, 0.15]]] * 3))["ties"].item() == 3
    assert pairwise(study([[1e15, 1e15 + 1]] * 3))["wins"].item() == 3
    assert pairwise(study([[0.3, 0.4], [0.3, 0.6]]), tolerance=0.1)["ties"].item() == 1


def test_success_rates_count_runs_that_reach_the_target(study):
    table = pairwise(study(RUNS), target=0.5)
    a, b = (RUNS[2, :2] <= 0.5).sum(axis=1)
    row = table.loc[("instance=p3", "a", "b")]
    assert (row["successes_first"], row["successes_second"]) == (a, b)
    assert row["pvalue"] == pytest.approx(stats.fisher_exact([[a, 6 - a], [b, 6 - b]]).pvalue)
    solved = study([[1, 9]] * 6 + [[9, 1], [1, 1], [np.inf, 9]], optimum=[1] * 9)
    assert pairwise(solved, target="optimum")["pvalue"].item() == pytest.approx(16 / 128)


@pytest.mark.parametrize(
    ("shape", "hopeless"),
    [((5, 2, 1), True), ((6, 2, 1), False), ((1, 6, 5), True), ((1, 3, 5), False)],
)
def test_a_study_too_small_for_any_verdict_says_so(study, shape, hopeless):
    separated = pairwise(study(np.arange(np.prod(shape)).reshape(shape)))
    assert (separated["verdict"] == "undecided").all() == hopeless
    notes = pairwise(study(np.ones(shape))).attrs["notes"]
    assert any("so few scores" in note for note in notes) == hopeless


def test_too_few_resamples_for_the_correction_are_pointed_out(study):
    with pytest.warns(DataWarning, match="Raise `n_resamples=`"):
        pairwise(study(np.tile(MEANS, (3, 1))), test="bootstrap", n_resamples=50, rng=1)


def has_grounds_to_refuse(test, scores):
    """What each test needs, from its definition: (instance, algorithm, run), lower is better."""
    ran = ~np.isnan(scores)
    if ran.any(axis=(0, 2)).sum() < 2:
        return True
    if test in ("mann-whitney", "friedman", "kruskal-wallis"):
        return not (ran.any(axis=2).sum(axis=1) > 1).any()
    if test in ("wilcoxon", "mcnemar", "quade"):
        return not ran.all()
    if not np.isfinite(scores).all():
        return True
    if test == "bootstrap":
        return scores[:, 0].size < 2
    if test == "anova":
        blocks = scores.mean(axis=2) if len(scores) > 1 else scores[0].T
        return np.allclose(np.diff(np.diff(blocks, axis=0), axis=1), 0)
    return False


SHAPES = st.tuples(st.integers(1, 3), st.integers(2, 3), st.integers(1, 2))
FINITE = [0.1, 0.1, 0.3, 0.0]


@pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=30)
@given(
    st.sampled_from([FINITE, [*FINITE, np.inf], [*FINITE, np.inf, -np.inf, np.nan]]).flatmap(
        lambda values: arrays(float, SHAPES, elements=st.sampled_from(values), fill=st.nothing())
    )
)
@example(RUNS[:3, :, :2].copy())
def test_any_table_gives_a_real_pvalue_or_our_own_error(study, scores):
    scores[0, 0, 0] = 0.1
    results = study(scores)
    for test in ("wilcoxon", "mann-whitney", "bootstrap", "permutation", "mcnemar"):
        try:
            table = pairwise(results, test=test, target=0.1 if test == "mcnemar" else None, rng=1)
        except InputError:
            assert has_grounds_to_refuse(test, scores)
        else:
            tested = table["verdict"] != "untested"
            assert tested.any() and (table["corrected_pvalue"].between(0, 1) == tested).all()
    for test in ("friedman", "aligned-ranks", "quade", "kruskal-wallis", "anova"):
        try:
            assert baselines.omnibus(results, test=test)["pvalue"].between(0, 1).all()
        except InputError:
            assert has_grounds_to_refuse(test, scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "fisher"}, "need `target=`"),
        ({"test": "wilcoxon", "target": 1}, "Only tests of success rates"),
        ({"test": "sign", "method": "exact"}, "no use for `method=`"),
        ({"test": "wilcoxon", "paired": False}, "is paired"),
        ({"test": "bootstrap", "tolerance": 0.1}, "`tolerance=`"),
        ({"alternative": "less"}, "'better'"),
        ({"alternative": "better", "correction": "shaffer"}, "two-sided"),
        ({"by": "size"}, "no descriptor 'size'"),
    ],
)
def test_options_that_do_not_fit_are_refused(study, options, message):
    with pytest.raises(InputError, match=message):
        pairwise(study(RUNS), **options)


def test_a_bootstrap_verdict_without_variation_is_doubted(study):
    with pytest.warns(UserWarning, match="nothing varies"):
        baselines.pairwise(study(np.array([[1, 2], [5, 6]]), higher=False), test="bootstrap", rng=1)


def test_the_remedy_for_a_bad_alpha_is_a_usual_one(study):
    with pytest.raises(ValueError, match=r"such as 0\.05"):
        baselines.pairwise(study(np.array([[1, 2], [5, 6]]), higher=False), alpha=5)


@pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")
def test_many_pairs_with_gaps_and_ties_agree_with_scipy(study):
    rng = np.random.default_rng(2)
    scores = rng.integers(0, 9, (200, 22)).astype(float)  # more than one batch of pairs
    scores[rng.random(scores.shape) < 0.2] = np.nan
    scores[:100, 0] = scores[100:, 1] = np.nan
    table = pairwise(study(scores), correction="none")
    assert table.loc[("a", "b"), ["n", "method", "verdict"]].tolist() == [0, "none", "untested"]
    for (first, second), row in table.iloc[1:].iterrows():
        gains = scores[:, ord(second) - 97] - scores[:, ord(first) - 97]
        gains = gains[~np.isnan(gains)]
        assert (row["n"], row["wins"]) == (len(gains), (gains > 0).sum())
        if row["method"] == "asymptotic":
            assert row["pvalue"] == pytest.approx(stats.wilcoxon(gains, method="approx").pvalue)
