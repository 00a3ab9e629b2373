import numpy as np
import pandas as pd
import pytest

from bayesrank.data.results import from_records


@pytest.fixture(scope="session")
def wide():
    """Results from a column of scores per algorithm."""

    def build(higher_is_better=True, count=None, **columns):
        long = pd.DataFrame(columns).rename_axis("instance").reset_index().melt("instance")
        return from_records(
            algorithm=long["variable"],
            instance=long["instance"],
            score=long["value"],
            higher_is_better=higher_is_better,
            count=count,
        )

    return build


@pytest.fixture(scope="session")
def cross_validated():
    """Results from scores of shape (data set, algorithm, repetition, fold)."""

    def build(scores, names="abcde", higher_is_better=True):
        instance, algorithm, repetition, fold = np.indices(scores.shape).reshape(4, -1)
        n_runs = scores.shape[2] * scores.shape[3]
        return from_records(
            algorithm=np.array(list(names))[algorithm],
            instance=[f"set{number}" for number in instance],
            run=repetition * scores.shape[3] + fold,
            score=scores.ravel(),
            higher_is_better=higher_is_better,
            run_descriptors=pd.DataFrame({"rep": repetition[:n_runs], "Fold": fold[:n_runs]}),
        )

    return build


@pytest.fixture(scope="session")
def uci(real_data, cross_validated):
    """The scores of Benavoli et al. as an array and as results."""
    table = pd.read_csv(real_data / "benavoli_uci.csv")
    table = table.sort_values(["dataset_id", "classifier", "run", "fold"])
    scores = table["accuracy"].to_numpy().reshape(54, 5, 10, 10)
    return scores, cross_validated(scores, sorted(table["classifier"].unique()))


@pytest.fixture(scope="session")
def three():
    """A result's three probabilities."""
    return lambda result: (result.prob_better, result.prob_equivalent, result.prob_worse)
