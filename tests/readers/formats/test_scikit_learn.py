import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank._core.errors import InputError
from bayesrank.magnitude import correlated_t_test


@pytest.fixture
def search():
    return {
        "mean_fit_time": np.array([0.1, 0.2, 0.3]),
        "param_C": np.ma.masked_array([1, 10, 0], mask=[0, 0, 1]),
        "param_kernel": np.ma.masked_array(["rbf", "rbf", None], dtype=object),
        "params": [
            {"C": 1, "kernel": "rbf"},
            {"C": np.int64(10), "kernel": "rbf"},
            {"kernel": None},
        ],
        "split0_test_score": np.array([0.8, 0.9, np.nan]),
        "split1_test_score": np.array([0.7, 0.6, 0.5]),
        "mean_test_score": np.array([0.75, 0.75, np.nan]),
        "split0_train_score": np.array([1, 1, np.nan]),
        "split1_train_score": np.array([1, 0.9, 0.8]),
    }


def test_the_published_search(real_data, read, mean_ranks):
    results = read(real_data / "sklearn_cv_results.csv")
    assert (results.scores.shape, results.higher_is_better) == ((3, 9, 1), True)
    ranks = mean_ranks(results)
    assert ranks["max_depth=5, n_estimators=100"] == ranks["max_depth=5, n_estimators=150"] == 2
    assert results.scores.mean("instance").max() == pytest.approx(0.974836, abs=1e-6)


@pytest.mark.parametrize("form", ["dict", "frame", "file"])
def test_every_form_reads_alike(search, read, tmp_path, form):
    pd.DataFrame(search).to_csv(tmp_path / "cv.csv")
    results = read(
        {"dict": search, "frame": pd.DataFrame(search), "file": tmp_path / "cv.csv"}[form]
    )
    assert results.algorithms == ("C=1, kernel=rbf", "C=10, kernel=rbf", "kernel=None")
    assert results.scores[:, :, 0].values.tolist() == [[0.8, 0.9, -np.inf], [0.7, 0.6, 0.5]]


def test_splits_serve_the_correlated_t_test(search, read):
    results = read(pd.DataFrame(search))
    result = correlated_t_test(results, *results.algorithms[:2], folds=2)
    assert (result.n, result.prob_better) == (2, pytest.approx(0.5))


def test_scorers_are_not_mixed(search, read):
    frame = pd.DataFrame(search).rename(columns=lambda name: name.replace("train_score", "test_f1"))
    with pytest.raises(InputError, match="'test_score', 'test_f1'"):
        read(frame)
    assert read(frame, score="test_f1").scores[1, :, 0].values.tolist() == [1, 0.9, 0.8]
    with pytest.raises(InputError, match="contradicts"):
        read(frame, score="test_f1", higher_is_better=False)


def test_a_setting_tried_twice_stays_two(search, read):
    frame = pd.DataFrame(search).drop(columns="params").iloc[[0, 0, 1]]
    assert [name[-7:] for name in read(frame).algorithms] == ["(row 0)", "(row 1)", "nel=rbf"]


def test_rounds_of_halving_are_not_mixed(search, read):
    frame = pd.DataFrame(search).iloc[[0, 1, 2, 0, 1]].assign(iter=[0, 0, 0, 1, 1])
    with pytest.raises(InputError, match="iter"):
        read(frame)
    assert read(frame, where={"iter": 1}).algorithms == ("C=1, kernel=rbf", "C=10, kernel=rbf")


def test_the_last_round_alone_points_to_all_rounds(cases, search, read):
    with pytest.warns(br.DataWarning, match="all_cv_results_"):
        br.read(cases / "reading" / "sklearn110_halving.csv")
    every_round = pd.DataFrame(search).assign(iter=[0, 0, 1])
    assert "halving" not in str(read(every_round, where={"iter": 1}).reading.left_out)
