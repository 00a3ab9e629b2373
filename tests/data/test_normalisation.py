import numpy as np
import pandas as pd
import pytest
import xarray as xr

import bayesrank as br
from bayesrank import DataWarning, InputError
from bayesrank.data.results import from_records
from bayesrank.data.scores import Normalisation


def study(rows, higher=False, **descriptors):
    instance, algorithm = np.indices(np.shape(rows)).reshape(2, -1)
    return from_records(
        algorithm=algorithm,
        instance=[f"p{position + 1}" for position in instance],
        score=np.ravel(rows),
        higher_is_better=higher,
        descriptors=pd.DataFrame(descriptors),
    )


def table(results):
    return results.scores.values[:, :, 0]


@pytest.mark.parametrize(
    ("scores", "higher", "expected"),
    [
        ([200, 210], False, [0, 5]),
        ([200, 190], True, [0, 5]),
        ([-200, -190], False, [0, 5]),
        ([-200, -210], True, [0, 5]),
        ([200, -np.inf, np.nan], True, [0, np.inf, np.nan]),
        ([np.inf, np.inf], False, [np.inf, np.inf]),
    ],
)
def test_a_deviation_is_how_much_worse_whatever_the_sign(scores, higher, expected):
    normalised = study([scores], higher).normalise("deviation")
    np.testing.assert_allclose(table(normalised)[0], expected)
    assert normalised.higher_is_better is False


@pytest.mark.parametrize("reference", ["optimum", {"p2": 50, "p1": 10, "other": 1}])
def test_references_stay_on_the_results_and_follow_a_selection(reference):
    raw = study([[11, 12], [55, 75]], optimum=[10, 50])
    normalised = raw.normalise("deviation", reference=reference)
    np.testing.assert_allclose(table(normalised), [[10, 20], [10, 50]])
    assert table(raw)[0, 0] == 11
    kept = normalised.select(instances="p2").normalisation
    assert kept.references.to_dict() == {"reference": {"p2": 50}}
    result = br.baselines.friedman(normalised)
    assert kept.description in result.description
    assert result.normalisation is normalised.normalisation


def test_a_projection_runs_from_the_best_to_the_worst():
    raw = study([[1, 2, 5], [9, 8, 5], [3, 3, np.inf]], np.array([False, True, False]))
    expected = [[0, 0.25, 1], [0, 0.25, 1], [0, 0, np.inf]]
    np.testing.assert_allclose(table(raw.normalise("projection")), expected)
    bounded = study([[0.9, 0.6]], True).normalise("projection", reference=1, worst=0.5)
    np.testing.assert_allclose(table(bounded), [[0.2, 0.8]])
    assert bounded.normalisation.references.values.tolist() == [[1, 0.5]]


def test_ranks_put_failures_last_and_leave_gaps():
    ranked = study([[5, 5, 9, -np.inf, np.nan]], True).normalise("rank")
    np.testing.assert_array_equal(table(ranked), [[2.5, 2.5, 1, 4, np.nan]])


def test_equal_deviations_tie_although_their_floats_differ():
    normalised = study([[1.0001, 1], [300, 300.03]]).normalise("deviation")
    assert table(normalised)[0, 0] != table(normalised)[1, 1]
    assert br.baselines.wilcoxon(normalised)["statistic"].item() == 1.5


def test_traces_are_normalised_too():
    raw = br.datasets.tsp()
    normalised = raw.normalise("deviation")
    unit = raw.traces.units[0]
    effort = float(np.median(raw.traces.steps[unit].effort))
    reference = normalised.normalisation.references["reference"].to_numpy()[:, None, None]
    expected = 100 * (raw.at(effort, unit=unit).scores.values / reference - 1)
    found = normalised.at(effort, unit=unit).scores.values
    np.testing.assert_allclose(found, expected, atol=1e-9)
    with pytest.warns(DataWarning, match="traces are left out"):
        assert raw.normalise("rank").traces is None


@pytest.mark.parametrize("method", ["deviation", "projection", "rank"])
def test_a_normalisation_survives_netcdf(tmp_path, method):
    saved = study([[1, 2], [4, 3]]).normalise(method).normalisation
    saved.to_dataset().to_netcdf(tmp_path / "saved.nc", engine="h5netcdf")
    loaded = Normalisation.from_dataset(xr.load_dataset(tmp_path / "saved.nc", engine="h5netcdf"))
    assert (loaded.method, loaded.description) == (method, saved.description)
    assert loaded.references.to_dict("split") == saved.references.to_dict("split")


def test_scores_beyond_a_bound_warn():
    with pytest.warns(DataWarning, match="'p1' are better than `reference=`"):
        assert table(study([[9, 12]]).normalise("deviation", reference=10))[0, 0] == -10
    with pytest.warns(DataWarning, match="exceed 1"):
        study([[9, 12]]).normalise("projection", worst=10)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("deviation", {}, "0 on 'p2'.*projection"),
        ("deviation", {"reference": {"p1": 1}}, "no finite number for 'p2'"),
        ("deviation", {"reference": [1, 2]}, "of type list"),
        ("deviation", {"worst": 9}, "belongs to the projection"),
        ("projection", {"reference": 9, "worst": 0}, "no worse than the reference"),
        ("projection", {"reference": 1, "worst": 1}, "no worse than the reference"),
        ("rank", {"reference": 1}, "no reference"),
        ("z-score", {}, "`method=`"),
    ],
)
def test_bad_bounds_are_named(method, options, message):
    with pytest.raises(InputError, match=message):
        study([[1, 2], [0, 3]]).normalise(method, **options)


def test_normalising_twice_is_refused():
    with pytest.raises(InputError, match="already normalised"):
        study([[1, 2]]).normalise("rank").normalise("deviation")
