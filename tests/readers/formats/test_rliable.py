import numpy as np
import pandas as pd
import pytest

from bayesrank._core.errors import InputError
from bayesrank.readers.formats import read_arrays


def test_rows_are_unpaired_runs_and_columns_are_tasks(read):
    arrays = {"DQN": np.arange(6.0).reshape(2, 3), "IQN": [[6, 7, np.nan]]}
    results = read(arrays, higher_is_better=True)
    np.testing.assert_array_equal(results.scores.sel(algorithm="DQN").T, arrays["DQN"])
    np.testing.assert_array_equal(results.scores.sel(algorithm="IQN")[:, 0], [6, 7, np.nan])
    assert not results.data.attrs["has_run_ids"]


@pytest.mark.parametrize("mapping", [{}, {"a": [1, 2]}, {"a": pd.DataFrame([[1]])}, {"a": "xy"}])
def test_other_mappings_are_not_ours(mapping):
    assert read_arrays(mapping, higher_is_better=True) is None


@pytest.mark.parametrize(
    "other, message",
    [
        (np.ones((3, 2)), "3 tasks and 'b' has 2"),
        (np.ones((2, 3, 4)), "learning curve"),
        ([[1, 2, 3], [1]], "not a full array"),
        ([["x", "y", "z"]], "not a full array"),
    ],
)
def test_wrong_shapes_are_named(other, message):
    with pytest.raises(InputError, match=message):
        read_arrays({"a": np.ones((2, 3)), "b": other}, higher_is_better=True)
