import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank._core.errors import DataWarning, InputError
from bayesrank.data.reading import Reading
from bayesrank.data.results import from_records
from bayesrank.magnitude import correlated_t_test, pairwise

UP = {"higher_is_better": True}


@pytest.fixture
def scores():
    return np.random.default_rng(1).normal(0.8, 0.03, (2, 3, 4, 5))


def test_it_matches_generalised_least_squares(three):
    x, y = np.random.default_rng(1).normal(0.8, 0.03, (2, 20))
    precision = np.linalg.inv(0.8 * np.eye(20) + 0.2)
    mean = precision.sum(axis=0) @ (x - y) / precision.sum()
    variance = (x - y - mean) @ precision @ (x - y - mean) / 19
    posterior = stats.t(19, mean, np.sqrt(variance / precision.sum()))
    result = correlated_t_test(x, y, rope=0.01, folds=5, **UP)
    assert three(result)[::-1] == pytest.approx(
        np.diff(posterior.cdf([-np.inf, -0.01, 0.01, np.inf]))
    )
    assert result.interval(0.9) == pytest.approx(posterior.interval(0.9))
    assert result.density([-0.02, 0.05]) == pytest.approx(posterior.pdf([-0.02, 0.05]))
    assert three(correlated_t_test(x, y, rope=0.01, test_share=0.2, **UP)) == three(result)
    lower = correlated_t_test(x, y, rope=0.01, folds=5, higher_is_better=False)
    assert (lower.mean, three(lower)) == (-result.mean, three(result)[::-1])


def test_it_agrees_with_baycomp_on_every_uci_data_set(uci):
    baycomp = pytest.importorskip("baycomp")
    scores, results = uci
    with pytest.warns(DataWarning, match="same on every fold"):
        table = pairwise(results, test="correlated-t", rope=1, control="nbc")
    flat = scores.reshape(54, 5, 100)
    expected = [
        baycomp.two_on_single(flat[k, 4], flat[k, j], 1, runs=10)
        for k in range(54)
        for j in range(4)
    ]
    assert np.allclose(table.iloc[:, :3], expected, rtol=0, atol=1e-9)


def test_folds_come_from_the_run_descriptors(scores, cross_validated, three):
    result = correlated_t_test(cross_validated(scores), "c", "a", instance="set1", rope=0.01)
    expected = correlated_t_test(*scores[1, [2, 0]].reshape(2, -1), rope=0.01, folds=5, **UP)
    assert (result.correlation, result.df, result.unit) == (0.2, 19, "fold")
    assert three(result) == pytest.approx(three(expected))


@pytest.mark.parametrize("role", ["run", "instance"])
def test_a_single_column_of_folds_may_have_either_role(role):
    def read(n_folds):
        return from_records(
            **{"instance": ["p"] * 2 * n_folds, role: np.tile(np.arange(n_folds), 2)},
            algorithm=np.repeat(["a", "b"], n_folds),
            score=np.random.default_rng(1).random(2 * n_folds),
            reading=Reading(roles={"fold": role}),
            **UP,
        )

    assert correlated_t_test(read(4)).correlation == 0.25
    with pytest.warns(DataWarning, match="100-fold"):
        correlated_t_test(read(100))


@pytest.mark.parametrize("rope, expected", [(0.1, (0, 1, 0)), (0.05, (1, 0, 0)), (0, (1, 0, 0))])
def test_a_constant_difference_is_a_point(rope, expected, three):
    with pytest.warns(DataWarning, match="same on every fold"):
        result = correlated_t_test([0.4, 0.8, 0.3], [0.3, 0.7, 0.2], rope=rope, folds=3, **UP)
    assert three(result) == expected
    assert result.interval() == pytest.approx((0.1, 0.1))


def test_a_blank_fold_is_left_out(three):
    with pytest.warns(DataWarning, match="no score on 1 of 4 folds"):
        result = correlated_t_test([3, np.nan, 5, 4], [1, 2, 2, 3], folds=4, **UP)
    assert three(result) == three(correlated_t_test([3, 5, 4], [1, 2, 3], folds=4, **UP))


def test_bad_input_is_named(scores, cross_validated, wide):
    for compared, options, message in [
        (([1, 2], [2, 4]), UP, "folds="),
        (([1, 2], [2, 4]), {"folds": 1, **UP}, "at least 2"),
        (([1, 2], [2, 4]), {"folds": 2, "test_share": 0.5, **UP}, "not both"),
        (([1], [2]), {"folds": 2, **UP}, "needs at least 2"),
        (([1, -np.inf], [2, 4]), {"folds": 2, **UP}, "no mean"),
        ((cross_validated(scores), "a", "b"), {}, "instance="),
        ((wide(a=[1, 2], b=[2, 4]),), {}, "If those are folds, give `folds=`"),
    ]:
        with pytest.raises(InputError, match=message):
            correlated_t_test(*compared, **options)


@pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")
def test_a_published_table_of_folds_needs_no_options(real_data):
    results = br.read(real_data / "kcv_example.csv", higher_is_better=True)
    table = pairwise(results, test="correlated-t")
    assert (len(table), set(table["correlation"])) == (10 * 6, {0.1})


def test_plain_columns_are_folds_once_their_number_is_given():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(20, 3)), columns=list("abc"))
    expected = correlated_t_test(table["a"], table["b"], folds=10, **UP).interval()
    for source in (table, table.to_dict("list"), br.read(table, **UP)):
        assert correlated_t_test(source, "a", "b", folds=10, **UP).interval() == expected
