"""float32 scores stand for the decimals that they print as, whichever way they come in."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import bayesrank as br
from bayesrank import baselines, magnitude

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")


def parquet(frame):
    return io.BytesIO(frame.to_parquet())


SOURCES = {
    "frame": lambda frame: frame,
    "nullable": lambda frame: frame.astype("Float32"),
    "arrow": lambda frame: frame.astype("float32[pyarrow]"),
    "half": lambda frame: frame.astype(np.float16),
    "mixed": lambda frame: frame.assign(rowan=frame["rowan"].astype(float).round(2)),
    "polars": pl.from_pandas,
    "parquet": parquet,
    "array": lambda frame: frame.to_numpy(),
    "masked": lambda frame: np.ma.asarray(frame.to_numpy()),
    "rows": lambda frame: [list(row) for row in frame.to_numpy()],
    "columns": lambda frame: {name: column.to_numpy() for name, column in frame.items()},
    "scalars": lambda frame: {
        name: [round(float(column[0]), 2), *column.to_numpy()[1:]] for name, column in frame.items()
    },
    "xarray": lambda frame: xr.DataArray(frame.to_numpy(), dims=("instance", "algorithm")),
    "rliable": lambda frame: {name: column.to_numpy()[None] for name, column in frame.items()},
}
PAIRS = {
    "array": lambda column: column.to_numpy(),
    "series": lambda column: column,
    "nullable": lambda column: column.astype("Float32"),
    "list": lambda column: list(column.to_numpy()),
    "objects": lambda column: np.array(list(column.to_numpy()), dtype=object),
}


@pytest.fixture(scope="module")
def decimals(cases):
    return pd.read_csv(cases / "reading" / "float32_scores.csv", usecols=["larch", "rowan"])


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_decimals(decimals, source):
    results = br.read(SOURCES[source](decimals.astype(np.float32)), higher_is_better=True)
    np.testing.assert_array_equal(results.scores.squeeze("run"), decimals)
    assert baselines.pairwise(results, test="wilcoxon")["pvalue"].item() == 0.07421875


@pytest.mark.parametrize("form", PAIRS)
def test_plain_samples_give_the_decimals(decimals, form):
    pair = [PAIRS[form](column.astype(np.float32)) for _, column in decimals.items()]
    assert baselines.wilcoxon(*pair).pvalue == 0.07421875
    # Eight of the ten differences are 0.01 either way, on the rope's edge.
    for rope in (0.01, np.float32(0.01)):
        test = magnitude.sign_test(*pair, rope=rope, higher_is_better=True, rng=1)
        assert (test.n_better, test.n_equivalent, test.n_worse) == (2, 8, 0)


def test_gaps_stay_gaps():
    masked = np.ma.array(np.float32([[0.1, 0.2], [0.3, 0.4]]), mask=[[0, 1], [0, 0]])
    nullable = pd.DataFrame({"a": [0.1, 0.3], "b": [None, 0.4]}, dtype="Float32")
    for source in (masked, nullable, parquet(nullable), {"a": masked.T[:1], "b": masked.T[1:]}):
        scores = br.read(source, higher_is_better=True).scores.squeeze("run")
        np.testing.assert_array_equal(scores, [[0.1, np.nan], [0.3, 0.4]])


def test_ranks_give_the_decimals():
    ranks = pd.DataFrame({"a": np.float32([1.1, 2.2]), "b": [1.1, 1.7]})
    assert br.Results.from_ranks(ranks).to_frame()["score"].tolist() == [1.1, 1.1, 2.2, 1.7]


def test_a_reference_gives_the_decimals():
    scores = pd.DataFrame({"problem": ["p"], "a": np.float32([0.81]), "b": np.float32([0.9])})
    results, column = br.read(scores, higher_is_better=False), scores.set_index("problem")["a"]
    for reference in (np.float32(0.81), column, {"p": np.float32(0.81)}):
        assert results.normalise("deviation", reference=reference).to_frame()["score"][0] == 0


def test_small_tables_keep_their_pvalue():
    rng = np.random.default_rng(1)
    for _ in range(60):
        scores = (rng.integers(50, 95, (10, 1)) + rng.integers(0, 5, (10, 2))).T / 100
        short = scores.astype(np.float32)
        assert baselines.wilcoxon(*short).pvalue == baselines.wilcoxon(*scores).pvalue
