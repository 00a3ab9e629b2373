import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.magnitude import mean_test, means, pairwise, sign_test, signed_rank_test

UP = {"higher_is_better": True, "rng": 1}


def items(wins, losses, ties):
    counts = [wins, losses, ties]
    return np.repeat([1, 0, 1], counts), np.repeat([0, 1, 1], counts)


def test_a_fifth_more_items_is_no_equivalence_and_the_other_tests_say_so():
    assert mean_test(*items(20, 0, 80), rope=0.05, **UP).prob_better > 0.999
    for test in (sign_test, signed_rank_test):
        with pytest.warns(br.DataWarning, match="exactly zero.*mean_test"):
            assert test(*items(20, 0, 80), rope=0.05, **UP).prob_equivalent > 0.98


@pytest.mark.parametrize(("wins", "losses"), [(30, 10), (3, 0), (6, 9), (0, 0)])
def test_items_of_0_and_1_follow_the_dirichlet_with_jeffreys_prior(wins, losses):
    shares = np.random.default_rng(2).dirichlet([wins + 0.5, losses + 0.5, 400], 200_000)
    gain = shares[:, 0] - shares[:, 1]
    result = mean_test(*items(wins, losses, 400), rope=0.004, **UP)
    assert result.prob_better == pytest.approx(np.mean(gain > 0.004), abs=0.01)
    assert result.prob_worse == pytest.approx(np.mean(gain < -0.004), abs=0.01)


@pytest.mark.parametrize("n", [8, 200, 5000])
def test_normal_differences_give_about_the_t_interval(n):
    first, second = np.random.default_rng(n).normal(size=(2, n))
    exact = stats.ttest_rel(first, second).confidence_interval()
    found = mean_test(first, second, **UP).interval()
    assert found == pytest.approx(exact, abs=0.07 * (exact.high - exact.low))


def test_the_direction_and_the_order_only_change_the_sign():
    first, second = np.random.default_rng(1).normal(size=(2, 30))
    up = mean_test(first, second, rope=0.1, **UP)
    down = mean_test(first, second, rope=0.1, higher_is_better=False, rng=1)
    assert down.mean == -up.mean == mean_test(second, first, **UP).mean
    assert down.prob_worse == pytest.approx(up.prob_better, abs=4 * up.mcse)


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    scores = rng.normal([0.3, 0.2, -1], 0.5, (40, 3)) + rng.normal(0, 50, (40, 1))
    return pd.DataFrame(scores, columns=list("abc")).assign(
        suite=np.repeat(list("pqrstuvw"), [19, *[3] * 7]), weight=rng.uniform(1, 9, 40)
    )


def read(table):
    return br.read(table, higher_is_better=True, descriptors=["suite", "weight"])


def test_a_family_counts_once_by_its_mean(table):
    by_hand = table.groupby("suite")[["a", "b"]].mean()
    expected = mean_test(by_hand["a"], by_hand["b"], **UP)
    found = mean_test(read(table), "a", "b", families="suite", rng=1)
    assert (found.unit, found.n) == ("family", 8)
    assert found.interval() == pytest.approx(expected.interval(), abs=0.02)


def test_weights_give_the_weighted_mean_and_its_sandwich_error(table):
    table = pd.concat([table] * 20, ignore_index=True)
    gain, share = table["a"] - table["b"], table["weight"] / table["weight"].sum()
    found = mean_test(read(table), "a", "b", instance_weights="weight", rng=1)
    assert found.mean == pytest.approx(share @ gain)
    assert found.draws.std() == pytest.approx(np.linalg.norm(share * (gain - found.mean)), rel=0.03)


def test_all_at_once_agrees_with_the_pairs_and_keeps_the_pairing(table):
    together, pairs = (
        means(read(table), rope=0.1, rng=1),
        pairwise(read(table), test="mean", rope=0.1, rng=1),
    )
    first, second, _ = together.index
    pair = mean_test(read(table), first, second, rope=0.1, rng=1)
    assert (
        pairs.loc[("a", "b"), "prob_better"]
        == mean_test(read(table), "a", "b", rope=0.1, rng=1).prob_better
    )
    assert together["mean"].to_dict() == pytest.approx(table[list("abc")].mean().to_dict())
    assert together.loc[second, ["ci_low", "ci_high"]].tolist() == pytest.approx(
        pair.interval(), abs=0.02
    )
    assert together.loc[first, "prob_clearly_best"] == pytest.approx(pair.prob_better, abs=0.02)
    assert together.loc[second, "prob_near_best"] == pytest.approx(1 - pair.prob_better, abs=0.02)
    assert together["prob_best_mean"].sum() == pytest.approx(1)


def test_gaps_and_failures_are_named(table):
    table.loc[0, "a"], table.loc[1, "c"] = np.nan, -np.inf
    with pytest.warns(br.DataWarning, match="no score on 1 of 40.*no mean score for 'c'"):
        found = means(read(table), rng=1)
    assert found.loc["b", "mean"] == pytest.approx(table["b"][1:].mean())
    assert found.loc["c"].isna().all()
    with pytest.raises(br.InputError, match="has no mean"):
        mean_test(read(table), "b", "c")
    with pytest.raises(br.InputError, match="`prior=` does not apply"):
        pairwise(read(table), test="mean", prior=1)


def test_a_constant_gain_is_certain_with_a_warning():
    with pytest.warns(br.DataWarning, match="the same on every instance"):
        assert mean_test([0.4, 0.3], [0.3, 0.2], rope=0.1, **UP).prob_equivalent == 1


def test_humaneval(real_data):
    path = real_data / "leaderboards" / "humaneval_plus.jsonl"
    results = br.read(path, higher_is_better=True, instance="example_id")
    pair = "claude-3-opus-20240229", "microsoft--Phi-3-mini-4k-instruct"
    result = mean_test(results, *pair, rope=0.05, rng=1)
    assert result.mean == pytest.approx(0.7744 - 0.5976, abs=1e-4)
    assert result.prob_better > 0.99
    assert means(results, rng=1)["mean"].head(3).round(4).tolist() == [0.7744, 0.7622, 0.7439]


def test_importing_the_tests_does_not_import_pymc():
    code = "import sys, bayesrank.magnitude; assert not {'pymc', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
