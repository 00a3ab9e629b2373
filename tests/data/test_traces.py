import warnings

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.data.logs.results import results_from_traces
from bayesrank.data.traces.best_so_far import Traces
from bayesrank.data.units.cells import summarise_runs

pytestmark = pytest.mark.filterwarnings("error::bayesrank.BayesrankWarning")


def traced(rows, *, unit="evaluations", run=1, higher_is_better=False, **options):
    """Results of one instance from (algorithm, effort, score) rows."""
    algorithm, effort, score = zip(*rows, strict=True)
    return results_from_traces(
        algorithm=algorithm,
        instance=["p"] * len(rows),
        run=None if run is None else [run] * len(rows),
        score=score,
        efforts={unit: effort},
        higher_is_better=higher_is_better,
        **options,
    )


def scores(results):
    return results.data["score"].values.tolist()


# B's log ends at 10, with a row that is no improvement.
UNEVEN = [("A", 1, 9), ("A", 50, 4), ("A", 100, 4), ("B", 2, 8), ("B", 5, 6), ("B", 10, 6)]
IMPROVEMENTS = [("A", 1, 9), ("A", 100, 4), ("B", 2, 8), ("B", 5, 6)]


@given(
    st.lists(
        st.tuples(
            *[st.sampled_from("ab")] * 3,
            st.integers(0, 8),
            st.sampled_from([-2.0, 0.0, 1.0, 3.0, np.inf, np.nan]),
        ),
        min_size=1,
    ).filter(lambda rows: not all(np.isnan(row[-1]) for row in rows)),
    st.tuples(st.sampled_from([1, -1]), st.sampled_from([1, -1])),
    st.integers(0, 9),
)
def test_at_is_the_best_of_the_rows_so_far_in_any_order(rows, signs, effort):
    frame = pd.DataFrame(rows, columns=["algorithm", "instance", "run", "effort", "loss"])
    sign = dict(zip("ab", signs, strict=True))
    with warnings.catch_warnings(action="ignore"):
        results = results_from_traces(
            **frame[["algorithm", "instance", "run"]],
            score=frame["loss"] * frame["instance"].map(sign),
            efforts={"steps": frame["effort"]},
            higher_is_better=[sign[name] < 0 for name in frame["instance"].unique()],
            after_end="keep",
        )
    for instance, algorithm, run, score in results.at(effort).to_frame().values:
        own = [row[3:] for row in rows if row[:3] == (algorithm, instance, run)]
        own = [(when, loss) for when, loss in own if not np.isnan(loss)]
        best = min((loss for when, loss in own if when <= effort), default=np.inf)
        np.testing.assert_equal(score * sign[instance] + 0.0, best if own else np.nan)


def test_a_run_that_was_cut_short_is_unknown_past_its_end():
    with pytest.warns(DataWarning, match="'B' on 'p' ends at 10 evaluations"):
        results = traced(UNEVEN)
    assert scores(results) == scores(results.at(10)) == [9, 6]
    assert "at 10 evaluations, the last budget common" in results.reading.notes[-1]
    with pytest.warns(DataWarning, match=r"1 of 2 runs \(of 'B'\) ended before 60"):
        np.testing.assert_equal(scores(results.at(60)), [4, np.nan])
    with pytest.raises(InputError, match="the longest ended at 100"):
        results.at(101)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ({"optimum": 6}, "reached the optimum keep it"),
        ({"finished": "B"}, "finished keep their last score (1 of 2)"),
        ({"finished": np.array([0, 0, 0, 0, 0, 1], bool)}, "finished keep"),
        ({"after_end": "keep"}, "(2 of 2)"),
        ({"budget": 100}, "until their budget"),
        ({"budget": {"evaluations": [100] * 6}}, "until their budget"),
    ],
)
def test_each_way_of_saying_that_a_score_still_holds(option, words):
    results = traced(UNEVEN, **option)
    assert scores(results) == scores(results.at(100)) == [4, 6]
    assert words in results.traces.rule
    assert results.traces.rule in results.reading.notes


def test_a_log_of_improvements_is_given_its_largest_effort_with_a_warning():
    with pytest.warns(DataWarning, match="only improvements.*100 evaluations"):
        assert scores(traced(IMPROVEMENTS)) == [4, 6]
    with pytest.warns(DataWarning, match="end well before"):
        assert scores(traced(IMPROVEMENTS, after_end="unknown")) == [9, 6]


def test_checkpoints_that_stop_are_not_taken_for_improvements():
    rows = [("A", 1, 9), ("A", 10, 5), ("A", 100, 1), ("B", 1, 8), ("B", 10, 6)]
    with pytest.warns(DataWarning, match="end well before"):
        assert scores(traced(rows)) == [5, 6]


def test_each_instance_has_its_own_common_budget():
    results = results_from_traces(
        algorithm=list("AAAA"),
        instance=["small", "small", "large", "large"],
        run=None,
        score=[5, 4, 9, 7],
        efforts={"evaluations": [1, 10, 1, 1000]},
        higher_is_better=False,
        after_end="unknown",
    )
    assert scores(results) == [4, 7]
    assert "on each instance (10 to 1,000 evaluations)" in results.reading.notes[-1]


@pytest.mark.parametrize("effort", [-1, np.inf, np.nan])
def test_impossible_efforts_are_refused_with_their_place(effort):
    with pytest.raises(InputError, match="run '1' of 'B' on 'p'"):
        traced([("A", 1, 2), ("B", effort, 2)])
    with pytest.raises(InputError, match="`effort=`"):
        traced([("A", 1, 2)]).at(effort)


def test_a_repeated_effort_counts_with_its_best_score_unless_runs_may_be_mixed_up():
    rows = [("A", 1, 9), ("A", 2, 5), ("A", 2, 7), ("A", 3, 5)]
    with pytest.warns(DataWarning, match="different scores at 2 evaluations"):
        assert scores(traced(rows).at(2)) == [5]
    assert scores(traced(rows, unit="seconds").at(2)) == [5]
    with pytest.raises(InputError, match="no column of runs"):
        traced(rows, run=None)


def test_scores_that_only_ever_worsen_question_the_direction():
    with pytest.warns(DataWarning, match="higher_is_better"):
        traced([("A", 1, 9), ("A", 2, 5)], higher_is_better=True)


@pytest.fixture
def two_units():
    return results_from_traces(
        algorithm=list("AABB"),
        instance=list("pppp"),
        run=None,
        score=[8, 4, 6, 5],
        efforts={"evaluations": [1, 10, 1, 10], "CPU/s": [0.1, 0.2, 3, 4]},
        higher_is_better=False,
        after_end="keep",
    )


def test_units_selection_and_normalisation(two_units):
    assert scores(two_units.at(1)) == [8, 6]
    assert scores(two_units.at(1, unit="cpu/s")) == [4, np.inf]
    assert scores(two_units.select(algorithms="B").at(3, unit="CPU/s")) == [6]
    assert scores(two_units.normalise("deviation").at(1)) == pytest.approx([100, 50])
    assert two_units.at(1).traces is None
    with pytest.raises(InputError, match="no unit of effort 'hours'"):
        two_units.at(1, unit="hours")
    with pytest.raises(InputError, match="no effort axis"):
        two_units.at(1).at(1)


def test_traces_survive_netcdf(two_units, tmp_path):
    two_units.traces.to_dataset().to_netcdf(tmp_path / "traces.nc", engine="h5netcdf")
    loaded = Traces.from_dataset(xr.load_dataset(tmp_path / "traces.nc", engine="h5netcdf"))
    assert loaded.units == ("evaluations", "CPU/s")
    assert loaded.steps["CPU/s"].scores_at(3.5, np.full(2, np.inf)).tolist() == [4, 6]
    xr.testing.assert_identical(loaded.to_dataset(), two_units.traces.to_dataset())


def test_a_study_without_any_solution_has_only_failures():
    assert scores(traced([("A", 1, np.inf), ("B", 1, np.inf)])) == [np.inf, np.inf]


def test_mean_ranks_of_cec_2017_at_three_budgets(real_data):
    rows = pd.read_csv(real_data / "cec2017_d10_anytime.csv").sample(frac=1, random_state=0)
    results = results_from_traces(
        **rows[["algorithm", "instance", "run"]],
        score=rows["best_error"],
        efforts={"evaluations": rows["evaluations"]},
        higher_is_better=False,
    )
    for effort, name, rank in [
        (1999, "RB-IPOP-CMA-ES", 7 / 3),
        (1e4, "DES", 3.1167),
        (1e5, "EBOwithCMAR", 3.4167),
    ]:
        ranks = summarise_runs(results.at(effort)).mean_ranks()
        assert ranks[results.algorithms.index(name)] == pytest.approx(rank, abs=1e-4)
