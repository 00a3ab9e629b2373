import io

import numpy as np
import pandas as pd
import pytest

from bayesrank._core.errors import InputError

RESULTS = """id,task,framework,constraint,fold,type,result,metric,version,utc,duration,auc,logloss
t/1,kc2,RF,1h,0,binary,0.9,auc,1,2022-01-01,3,0.9,0.4
t/1,kc2,GBM,1h,0,binary,0.8,auc,1,2022-01-01,4,0.8,0.3
t/2,iris,RF,1h,0,multiclass,-0.2,neg_logloss,1,2022-01-01,5,,0.2
t/2,iris,GBM,1h,0,,,logloss,1,2022-01-01,6,,
"""


@pytest.fixture
def table():
    return pd.read_csv(io.StringIO(RESULTS))


def scores(results):
    return results.to_frame()["score"].tolist()


@pytest.mark.parametrize("score", [None, "result"])
def test_the_published_results(real_data, read, mean_ranks, score):
    results = read(real_data / "amlb_2019_1h.csv", score=score)
    assert mean_ranks(results) == {
        "h2oautoml": 1.6857,
        "autosklearn": 2.7429,
        "tunedrandomforest": 3.5143,
        "tpot": 3.6,
        "randomforest": 3.8857,
        "autoweka": 6.0,
        "constantpredictor": 6.5714,
    }
    assert (results.scores.shape, np.isinf(results.scores).sum()) == ((35, 7, 10), 34)
    assert results.data["higher_is_better"].sum() == (20 if score else 35)


def test_an_empty_result_is_a_failure(table, read):
    assert scores(read(table)) == [0.9, 0.8, -0.2, -np.inf]
    assert scores(read(table, score="duration")) == [3, 4, 5, np.inf]
    with pytest.raises(InputError, match="contradicts"):
        read(table, higher_is_better=False)


@pytest.mark.parametrize("dropped", [[], ["metric"]])
def test_older_results_mix_directions(read, dropped):
    old = pd.read_csv(io.StringIO(RESULTS.replace("-0.2,neg_", "0.2,"))).drop(columns=dropped)
    results = read(old)
    assert results.data["higher_is_better"].values.tolist() == [True, False]
    assert scores(results) == [0.9, 0.8, 0.2, np.inf]
    with pytest.raises(InputError, match="higher_is_better"):
        read(old, higher_is_better=True)


def test_an_unknown_metric_has_no_direction(table, read):
    with pytest.raises(InputError, match="direction"):
        read(table.assign(metric="mine"))


def test_reruns(table, read):
    again = table.iloc[[0, 2]].assign(framework=["RF", "GBM"], result=[0.7, -0.1], utc="2022-02-02")
    results = read(pd.concat([again, table], ignore_index=True))
    assert sorted(scores(results)) == [-0.2, -0.1, 0.7, 0.8, 0.9]
    assert "tried again" in results.reading.left_out[0]
    with pytest.raises(InputError):
        read(pd.concat([table, table.assign(version=2)], ignore_index=True))


def test_budgets_and_metrics_are_not_mixed(table, read):
    both = pd.concat([table, table.assign(constraint="4h", result=table["result"] + 0.05)])
    with pytest.raises(InputError, match="constraint"):
        read(both)
    assert scores(read(both, where={"constraint": "1h"})) == scores(read(table))
    table.loc[1, "metric"] = "acc"
    assert len(read(table).instances) == 3


def test_imputed_scores_are_not_failures(table, read):
    imputed = table.assign(imp_score=table["result"].fillna(-1.1))
    assert scores(read(imputed, score="imp_score"))[-1] == -1.1


def test_a_failure_without_a_version_can_be_retried(table, read):
    table["version"] = ["1", "1", "1", ""]
    retried = table.iloc[[2]].assign(framework="GBM", result=-0.1, utc="2022-02-02")
    assert scores(read(pd.concat([table, retried], ignore_index=True))) == [0.9, 0.8, -0.2, -0.1]
