import dataclasses
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.data.results import from_records
from bayesrank.magnitude import sign_test, signed_rank_test

BOTH = pytest.mark.parametrize("test", [sign_test, signed_rank_test])


def test_without_a_rope_it_is_a_beta_tail(three):
    with pytest.warns(DataWarning, match="exactly zero"):
        result = sign_test([2] * 7 + [0] * 3 + [1] * 20, [1] * 30, higher_is_better=True)
    better = stats.beta.sf(0.5, 7, 3)
    assert three(result) == pytest.approx((better, 0, 1 - better), abs=1e-9)
    assert (result.n_better, result.n_equivalent, result.n_worse, result.n) == (7, 20, 3, 30)


def test_the_draws_agree_with_the_exact_numbers(three):
    gains = [3] * 9 + [0.5] * 6 + [-2] * 5
    result = sign_test(gains, np.zeros(20), rope=1, higher_is_better=True, rng=1)
    assert result.mean_shares == pytest.approx((9 / 21, 7 / 21, 5 / 21))
    assert result.draws.mean(axis=0) == pytest.approx(result.mean_shares, abs=0.002)
    winners = np.bincount(result.draws.argmax(axis=1)) / len(result.draws)
    assert three(result) == pytest.approx(winners, abs=0.009)


def test_it_agrees_with_baycomp_on_the_uci_data(uci, three):
    baycomp = pytest.importorskip("baycomp")
    scores, results = uci
    means = scores.mean(axis=(2, 3))
    for i, j in combinations(range(5), 2):
        expected = baycomp.SignTest.probs(means[:, i], means[:, j], 1, random_state=1)
        found = sign_test(results, results.algorithms[i], results.algorithms[j], rope=1, draws=1)
        assert three(found) == pytest.approx(expected, abs=0.009)


@BOTH
def test_the_edge_of_the_rope_is_inside_in_any_unit(test, three):
    x, y = np.array([0.4, 0.8, 0.3, 0.7, 0.2]), np.array([0.3, 0.7, 0.2, 0.6, 0.1])
    assert (x - y > 0.1).any()
    for scale in (1, 100, 1e-9):
        result = test(x * scale, y * scale, rope=0.1 * scale, higher_is_better=True, draws=500)
        assert (result.n_equivalent, *three(result)) == (5, 0, 1, 0)


@BOTH
def test_means_that_differ_by_rounding_tie(test, three):
    results = from_records(
        algorithm=list("aabb") * 2,
        instance=list("ppppqqqq"),
        score=[0.1, 0.2, 0.3, 0.0, 1e6 + 0.1, -1e6, 0.05, 0.05],
        higher_is_better=True,
    )
    assert three(test(results, draws=100)) == (0.5, 0, 0.5)


@BOTH
def test_gaps_are_no_evidence_of_equivalence(test, cases, three):
    table = pd.read_csv(cases / "missing_score.csv", index_col=0)
    options = {"rope": 0.01, "higher_is_better": True, "rng": 1, "draws": 2000}
    with pytest.warns(DataWarning, match="'birch' has no score on 5 of 10.*'p2', 'p4', 'p6'"):
        result = test(table["ash"], table["birch"], **options)
    complete = table.dropna()
    assert three(result) == three(test(complete["ash"], complete["birch"], **options))
    assert result.prob_equivalent < 0.05
    assert test(table["ash"], table["birch"], missing="worst", **options).n_better == 10
    with pytest.raises(InputError, match="compared on 0 instances"):
        test(table["ash"], table["birch"] * np.nan, **options)


@BOTH
def test_a_failure_loses_and_two_failures_say_nothing(test, wide):
    inf = np.inf
    results = wide(False, a=[1, 1, inf, inf, 1], b=[inf, inf, 5, inf, 1])
    with pytest.warns(DataWarning, match="fail alike on 1 of 5"):
        result = test(results, "a", "b", rope=1e9, draws=10)
    assert (result.n_better, result.n_equivalent, result.n_worse) == (2, 1, 1)


def test_failing_less_often_is_better():
    results = from_records(
        algorithm=list("aabbaabb"),
        instance=list("ppppqqqq"),
        score=[9, np.inf, np.inf, np.inf, 1, 3, 2, 2],
        higher_is_better=False,
    )
    result = sign_test(results, rope=1)
    assert (result.n_better, result.n_equivalent) == (1, 1)


@BOTH
def test_counts_weigh_like_repeated_instances(test, wide, three):
    options = {"rope": 1, "rng": 1, "draws": 2000}
    counted = test(wide(count=[3, 2, 1], a=[5, 1, 0], b=[0, 1, 4]), **options)
    repeated = test(wide(a=[5, 5, 5, 1, 1, 0], b=[0, 0, 0, 1, 1, 4]), **options)
    assert three(counted) == three(repeated)


def test_the_direction_may_differ_by_instance(wide):
    result = sign_test(wide(np.array([True, False, False]), a=[3, 1, 5], b=[1, 3, 2]), rope=1)
    assert (result.n_better, result.n_worse) == (2, 1)
    assert "differs by instance" in repr(result)


def test_with_one_instance_the_runs_are_the_units():
    records = {"algorithm": list("aaabbb"), "instance": ["p"] * 6, "score": [5, 1, 9, 8, 0, 6]}
    paired = from_records(**records, run=list("123321"), higher_is_better=True)
    result = sign_test(paired, rope=0.5)
    assert (result.unit, result.n_better, result.n_worse) == ("run", 2, 1)
    with pytest.raises(InputError, match="cannot be paired"):
        sign_test(from_records(**records, higher_is_better=True))


@BOTH
def test_certainty_from_a_few_instances_comes_with_a_warning(test):
    with pytest.warns(DataWarning, match="only 2 instances, all one way"):
        test([2, 3], [1, 1], higher_is_better=True, draws=10)


@BOTH
def test_results_are_frozen_and_state_the_direction(test):
    result = test([1, 2, 3], [2, 1, 5], rope=0.5, higher_is_better=False, draws=10)
    assert "lower is better" in repr(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.prob_better = 1
    with pytest.raises(ValueError, match="read-only"):
        result.draws[0, 0] = 1


@BOTH
def test_bad_input_is_named(test, wide):
    results, up = wide(a=[1, 2], b=[2, 1], c=[0, 0]), {"higher_is_better": True}
    for compared, options, message in [
        (([1, 2], [2, 1]), {}, "direction"),
        (([1, 2], [2]), up, "2 and 1 scores"),
        (([[1, 2]], [[2, 1]]), up, "shape"),
        (("a", "b"), up, "not an array of numbers"),
        (([], []), up, "no rows"),
        ((pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])), up, "indexes"),
        ((results,), {}, "pairwise"),
        ((results, "a", "a"), {}, "twice"),
        ((results, "a", "z"), {}, "no algorithm 'z'"),
        ((results, "a", "b"), {"higher_is_better": False}, "higher is better"),
        ((results, "a", "b"), {"rope": -1}, "rope="),
        ((results, "a", "b"), {"rope": np.nan}, "rope="),
        ((results, "a", "b"), {"prior": 0}, "prior="),
        ((results, "a", "b"), {"draws": 0}, "draws="),
        ((results, "a", "b"), {"combine_runs": "pool"}, "combine_runs="),
    ]:
        with pytest.raises(InputError, match=message):
            test(*compared, **options)
