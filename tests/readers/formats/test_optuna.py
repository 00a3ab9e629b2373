import numpy as np
import pandas as pd
import pytest

from bayesrank._core.errors import InputError
from bayesrank.readers.formats import reshape_export


@pytest.fixture
def trials():
    return pd.DataFrame(
        {
            "number": range(5),
            "value": [0.3, 0.1, np.nan, 0.2, np.nan],
            "duration": pd.to_timedelta([1, 2, 3, 4, 5], unit="s"),
            "params_optimizer": ["adam", "sgd", "adam", "sgd", "sgd"],
            "params_data": ["x", "x", "y", "y", "z"],
            "state": ["COMPLETE", "PRUNED", "FAIL", "COMPLETE", "RUNNING"],
        }
    )


def test_the_published_study(real_data, read, mean_ranks):
    results = read(real_data / "optuna_trials.csv", higher_is_better=True)
    assert (results.scores.shape, mean_ranks(results)["trial 3"]) == ((1, 11, 1), 1)
    assert results.scores.max() == pytest.approx(0.8665688)


def test_only_complete_trials_have_a_score(trials, read):
    results = read(trials, higher_is_better=False)
    assert results.to_frame()["score"].tolist() == [0.3, np.inf, np.inf, 0.2]
    assert "running" in results.reading.left_out[0]
    with pytest.raises(InputError, match="direction"):
        read(trials)


def test_parameters_can_take_roles(trials, read):
    results = read(
        trials, higher_is_better=True, algorithm="params_optimizer", instance="params_data"
    )
    assert (results.algorithms, results.instances) == (("adam", "sgd"), ("x", "y"))


def test_objectives_are_not_mixed(trials, read):
    trials = trials.rename(columns={"value": "values_0"}).assign(values_1=7.0)
    with pytest.raises(InputError, match="'values_0', 'values_1'"):
        read(trials, higher_is_better=True)
    assert read(trials, higher_is_better=True, score="values_1").scores.max() == 7


def test_columns_in_two_levels(trials, read):
    levels = [name.partition("_")[::2] for name in trials.columns]
    nested = trials.set_axis(pd.MultiIndex.from_tuples(levels), axis=1)
    assert len(read(nested, higher_is_better=True).algorithms) == 4


def test_an_ordinary_table_is_no_export(trials):
    assert reshape_export(trials[["number", "value", "state"]]) is None
    assert reshape_export(trials.assign(state="Ohio")) is None
