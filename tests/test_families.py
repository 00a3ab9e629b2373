"""`families=` and `instance_weights=`, from the fit to the report."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank import baselines, magnitude
from bayesrank.cli.main import main
from bayesrank.data.units.bootstrap import Means

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

# Ash wins all of three large families, and birch all of five small ones.
SIZES = [20, 15, 10, 2, 2, 3, 4, 4]
SUITE = np.repeat(list("ABCDEFGH"), SIZES)
GAINS = np.where(SUITE < "D", 1, -1) * np.random.default_rng(0).uniform(0.5, 3, len(SUITE))
TABLE = pd.DataFrame(
    {
        "instance": [f"p{number}" for number in range(len(SUITE))],
        "suite": SUITE,
        "size": np.resize([10, 20], len(SUITE)),
        "weight": np.where(SUITE < "D", 1.0, 6.0),
        "ash": 10 + GAINS,
        "birch": 10.0,
    }
)
READING = {"higher_is_better": True, "descriptors": ["suite", "size", "weight"]}
FAMILY_GAINS = pd.Series(GAINS).groupby(SUITE).mean().to_numpy()
# Kish's factor is 135 / 585, for 45 wins of weight 1 and 15 losses of weight 6.
WINS, LOSSES = 45 * 135 / 585, 90 * 135 / 585


@pytest.fixture(scope="module")
def results():
    return br.read(TABLE, **READING)


@pytest.fixture(scope="module")
def by_family(results):
    return br.fit(results, families="suite", rng=1)


@pytest.fixture(scope="module")
def weighted(results):
    return br.fit(results, instance_weights=TABLE.set_index("instance")["weight"], rng=1)


def test_each_family_is_one_observation(by_family):
    ash, posterior = by_family.summary().loc["ash"], stats.beta(1 + 3, 1 + 5)
    assert ash["prob_best"] == pytest.approx(posterior.mean(), abs=0.015)
    assert ash["prob_strongest"] == pytest.approx(posterior.sf(0.5), abs=0.04)
    assert ash[["win_share", "mean_rank", "n"]].tolist() == pytest.approx([3 / 8, 13 / 8, 8])
    for row in (ash, by_family.pairwise().loc[("ash", "birch")]):
        assert row[["win_low", "win_high"]].tolist() == pytest.approx(
            stats.beta(3.5, 5.5).interval(0.95)
        )


def test_every_answer_speaks_of_families(by_family):
    assert by_family.unit == "family"
    assert "60 instances in 8 families by suite" in by_family.caption()
    assert by_family.influence().table.index.name == "family"
    assert by_family.with_log_likelihood().log_likelihood.sizes["unit"] == 8
    assert by_family.check().wins["n"].tolist() == pytest.approx([8, 8])
    assert "more families" in " ".join(repr(by_family.plan()).split())
    assert br.compare(by_family).posthoc.n == 8
    texts = by_family, by_family.check(), by_family.influence(), br.tables.pairs(by_family)
    assert "familys" not in " ".join(map(str, texts))


def test_a_prompt_of_battles_counts_once_for_each_model():
    pairs = [("a", "b"), ("c", "d")] * 3
    rows = [
        (prompt, *pair, "model_a")
        for prompt in "pqrst"
        for pair in [*pairs, ("b", "c")][: 6 + (prompt == "t")]
    ]
    battles = pd.DataFrame(rows, columns=["prompt", "model_a", "model_b", "winner"])
    summary = br.fit(battles, families="prompt", rng=1).summary().sort_index()
    assert summary["n"].tolist() == [5] * 4
    assert summary["n_compared"].tolist() == [4.75, 5, 5, 4.75]


def test_battles_that_one_model_fills_bring_a_warning():
    rows = [(prompt, "hub", rival, "model_a") for prompt in "pqr" for rival in "abcde"]
    battles = pd.DataFrame(rows, columns=["prompt", "model_a", "model_b", "winner"])
    with pytest.warns(br.DataWarning, match="only 0.6 rankings' worth"):
        br.fit(battles, families="prompt", rng=1)


def test_weights_give_the_posterior_of_their_effective_size(weighted):
    ash, posterior = weighted.summary().loc["ash"], stats.beta(1 + WINS, 1 + LOSSES)
    assert ash[["prob_best", "sd"]].tolist() == pytest.approx(
        [posterior.mean(), posterior.std()], abs=0.008
    )
    assert ash[["win_share", "n"]].tolist() == pytest.approx([1 / 3, WINS + LOSSES])
    assert "effective size of 31.2 instances" in weighted.caption()
    assert weighted.with_log_likelihood().log_likelihood.sizes["unit"] == 60
    with pytest.raises(br.InputError, match="only the paired tests of means"):
        br.compare(weighted)


def test_weights_reach_the_intervals_of_shares_and_pairs(weighted):
    sizes = np.array([[1.0], [6.0]])
    expected = Means(sizes * [[1], [0]], sizes, np.array([45, 15])).share_interval(0.95).ravel()
    for row in (weighted.summary().loc["ash"], weighted.pairwise().loc[("ash", "birch")]):
        assert row[["win_low", "win_high"]].tolist() == pytest.approx(expected)


def test_both_are_saved_and_kept_by_a_refit(by_family, weighted, tmp_path):
    for fit in (by_family, weighted):
        fit.save(tmp_path / "fit.nc")
        loaded = br.load(tmp_path / "fit.nc")
        assert (loaded.settings, loaded.caption()) == (fit.settings, fit.caption())
        pd.testing.assert_frame_equal(loaded.summary(), fit.summary())
    more = br.read(TABLE.head(2).assign(instance=["q1", "q2"], suite="Z"), **READING)
    assert br.refit(by_family, more).summary()["n"].tolist() == [9, 9]
    with pytest.raises(br.InputError, match="no finite number for 'q1', 'q2'"):
        br.refit(weighted, more)


def test_a_family_across_strata_still_counts_once(results):
    fit = br.fit(results, families="suite", by="size", independent=True, rng=1)
    assert fit.summary()["n"].tolist() == [8, 8]
    part = TABLE.assign(share=1 / np.repeat(SIZES, SIZES)).query("size == 10")
    small = fit.at(size=10).summary().loc["ash"]
    wins, total = part["share"][part["ash"] > 10].sum(), part["share"].sum()
    assert small[["n_compared", "win_share"]].tolist() == pytest.approx([total, wins / total])
    assert small["prob_best"] == pytest.approx((1 + wins) / (2 + total), abs=0.02)


def test_weights_that_only_tell_strata_apart_are_not_ignored_in_silence(results):
    options = {"instance_weights": "size", "by": "size", "independent": True, "rng": 1}
    with pytest.warns(br.DataWarning, match='shares="observed"'):
        br.fit(results, **options)
    assert br.fit(results, shares="observed", **options).settings.shares == pytest.approx(
        [1 / 3, 2 / 3]
    )


def test_paired_tests_take_the_means_of_the_families(results):
    row = baselines.pairwise(results, families="suite").iloc[0]
    assert (row["n"], row["pvalue"]) == (8, pytest.approx(stats.wilcoxon(FAMILY_GAINS).pvalue))
    assert baselines.friedman(results, families="suite").statistic == pytest.approx(
        (5 - 3) ** 2 / 8
    )
    means = baselines.bootstrap_intervals(results, families="suite", rng=1)
    assert means.loc["ash", "estimate"] == pytest.approx(10 + FAMILY_GAINS.mean())
    sign = magnitude.sign_test(results, families="suite")
    assert sign.prob_better == pytest.approx(stats.beta(3, 5).sf(0.5))
    assert "families" in repr(sign)


def test_a_gap_leaves_out_the_family_and_a_failure_loses_it():
    table = TABLE.copy()
    table.loc[0, "ash"], table.loc[20, "ash"] = np.nan, -np.inf
    with pytest.warns(br.DataWarning, match="whole family"):
        row = baselines.sign_test(br.read(table, **READING), families="suite").iloc[0]
    assert row[["wins", "losses"]].tolist() == [1, 6]


def test_the_weighted_permutation_test_matches_enumeration(results):
    part = TABLE.iloc[40:50]
    row = baselines.pairwise(results.select(instances=part["instance"]), instance_weights="weight")
    gains = np.array(list(product([1, -1], repeat=10))) * GAINS[40:50]
    means = np.average(gains, axis=1, weights=part["weight"])
    assert row["effect_size"].item() == pytest.approx(means[0])
    assert row["pvalue"].item() == pytest.approx(np.mean(np.abs(means) >= abs(means[0]) - 1e-12))
    sign = magnitude.sign_test(results, instance_weights="weight")
    assert sign.prob_better == pytest.approx(stats.beta(WINS, LOSSES).sf(0.5))


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (baselines.pairwise, {"families": "suite", "test": "mann-whitney"}),
        (baselines.pairwise, {"families": "suite", "target": 10}),
        (baselines.pairwise, {"families": "suite", "by": "instance"}),
        (baselines.pairwise, {"instance_weights": "weight", "test": "wilcoxon"}),
        (baselines.pairwise, {"instance_weights": "weight", "test": "bootstrap", "paired": False}),
        (baselines.posthoc, {"families": "suite", "test": "mann-whitney"}),
        (baselines.posthoc, {"instance_weights": "weight"}),
        (baselines.friedman, {"instance_weights": "weight"}),
        (baselines.describe, {"instance_weights": "weight"}),
        (baselines.kruskal_wallis, {"families": "suite"}),
        (baselines.anova, {"families": "suite", "blocked": False}),
        (baselines.success_rates, {"families": "suite", "target": 10}),
        (baselines.bootstrap_intervals, {"families": "suite", "stratified": True}),
        (magnitude.pairwise, {"families": "suite", "test": "correlated-t"}),
    ],
)
def test_a_method_that_cannot_use_them_refuses(results, function, options):
    with pytest.raises(br.InputError, match=f"`{next(iter(options))}=`"):
        function(results, **options)


def test_curves_along_effort_count_families():
    study = br.datasets.tsp().normalise("deviation")
    effort = br.anytime.effort_grid(study)[-1]
    curves = br.anytime.pvalue_curves(study, families="size", efforts=[effort])
    tests = baselines.pairwise(study.at(effort), families="size", alternative="better")
    found = curves["pvalue"].isel(effort=0).to_series().reindex(tests.index)
    assert found.tolist() == pytest.approx(tests["pvalue"].tolist())
    assert (br.anytime.quality_curves(study, families="size", efforts=[effort])["n"] == 4).all()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rank --families suite", "on a new family"),
        ("rank --instance-weights weight", "weights from weight"),
        ("test --families suite", "each family counts once"),
        ("test --instance-weights weight", "each instance counts by its weight"),
    ],
)
def test_the_commands_have_the_flags(words, expected, tmp_path, capsys):
    TABLE.to_csv(path := tmp_path / "results.csv", index=False)
    reading = [str(path), "--higher-is-better", "--descriptors", "suite,size,weight"]
    assert main([*words.split(), *reading]) == 0
    assert expected in " ".join(capsys.readouterr().out.split())


def test_the_report_names_the_families_or_describes_them(results, by_family, weighted, tmp_path):
    def text_of(fit):
        br.report(fit, tmp_path / "report.html", progress=False)
        return " ".join((tmp_path / "report.html").read_text("utf-8").split())

    text = text_of(weighted)
    assert "Instances with the same suite resemble each other" in text
    assert "effective size (31.2 instances in all)" in text
    text = text_of(by_family)
    assert "The family was the unit of evidence: the instances formed 8 families" in text
    assert "resemble each other" not in text and "familys" not in text
