import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import bayesrank as br
from bayesrank import anytime
from bayesrank._core.errors import ConvergenceWarning, DataWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.ModelWarning")
EFFORTS = [10, 100, 500, 1000, 2000, 10_000]
SECONDS_ALLOWED = 600


@pytest.fixture(scope="module")
def curves(crossing):
    return anytime.prob_best_curves(crossing(slow=True), efforts=EFFORTS, rng=1)


def test_the_known_crossing_is_found(curves):
    assert curves.leader_changes().values.tolist() == [["sprinter", "stayer", 500, 2000]]
    assert curves.leaders()["decided"].tolist() == [True, False, True]
    assert curves.never_best() == ("slow",)
    assert "from sprinter to stayer between 500 and 2,000 evaluations" in repr(curves)
    assert curves.data["converged"].all()


def test_each_point_is_the_plain_fit(curves, crossing):
    plain = br.fit(crossing(slow=True).at(1000), rng=curves.data.seed).summary()
    point = curves.data[list(plain)].sel(effort=1000, drop=True).to_dataframe()
    np.testing.assert_array_equal(point.loc[plain.index], plain)


def test_two_algorithms_follow_the_beta_posterior(crossing):
    results = crossing(sign=-1)
    data = anytime.prob_best_curves(results, efforts=[700, 1200], level=0.8, rng=2).data
    for effort in (700, 1200):
        scores = results.at(effort).scores.values[..., 0]
        wins = (scores[:, 0] > scores[:, 1]).sum()
        exact, point = (
            stats.beta(1 + wins, 31 - wins),
            data.sel(effort=effort, algorithm="sprinter"),
        )
        assert point["prob_best"] == pytest.approx(exact.mean(), abs=4 * float(point["mcse"]))
        assert (point["ci_low"], point["ci_high"]) == pytest.approx(exact.interval(0.8), abs=0.015)


def test_the_choice_for_a_budget_never_looks_ahead(curves):
    prob_best = curves.data["prob_best"].to_pandas()
    assert curves.best_for(999)["prob_best"].to_dict() == prob_best.loc[500].to_dict()
    assert curves.best_for(10_000).index[0] == "stayer"
    vague = curves.best_for(1000, factor=4)  # 250 to 4,000: a quarter on each of four steps
    steps = prob_best.loc[[100, 500, 1000, 2000]]
    assert vague["prob_best"].to_dict() == pytest.approx(steps.mean().to_dict())
    assert vague["lowest_prob_best"].to_dict() == steps.min().to_dict()
    for budget, factor in [(5, 1), (20_000, 1), (5000, 3), (100, 0.5), (-1, 1)]:
        with pytest.raises(InputError):
            curves.best_for(budget, factor=factor)


def test_lesser_crossings_are_undecided():
    first = np.array([0.99, 0.6, 0.2, 0.7, 0.96])
    both = (("effort", "algorithm"), np.column_stack([first, 1 - first]))
    data = xr.Dataset(
        {"prob_best": both, "prob_strongest": both},
        {"effort": [1, 2, 3, 4, 5], "algorithm": ["A", "B"]},
    )
    curves = anytime.BestCurves(data=data, warnings=(), warnings_by_effort=pd.DataFrame())
    assert curves.leader_changes().empty
    assert curves.leaders()["front_runners"].tolist() == [("A",), ("A", "B"), ("A",)]
    assert len(curves.leader_changes(threshold=0.75)) == 2


def test_none_of_many_equals_is_ruled_out():
    even = (("effort", "algorithm"), np.full((1, 40), 1 / 40))
    data = xr.Dataset(
        {"prob_strongest": even, "solved_share": ("effort", [1.0])},
        {"effort": [1], "algorithm": [f"a{number}" for number in range(40)]},
    )
    assert anytime.BestCurves(data=data, warnings=(), warnings_by_effort=None).never_best() == ()


def test_no_lead_is_won_by_outlasting_runs_that_were_cut_short(study):
    ends = {"A": (1, 10), "B": (2, 100), "C": (3, 100)}
    logs = {
        (a, p, 1): {2: score, end: score} for a, (score, end) in ends.items() for p in range(20)
    }
    with pytest.warns(DataWarning):
        curves = anytime.prob_best_curves(study(logs), efforts=[1, 5, 50], rng=1)
    assert np.isnan(curves.data["prob_best"].values).tolist() == [[1, 1, 1], [0, 0, 0], [1, 0, 0]]
    assert curves.leader_changes().empty
    assert curves.never_best() == ("C",)


def test_finished_runs_answer_for_any_larger_budget(study):
    logs = {(a, p, 1): {1: 5, 7: score} for a, score in [("A", 1), ("B", 2)] for p in range(9)}
    curves = anytime.prob_best_curves(study(logs, after_end="keep"), rng=1)
    assert curves.best_for(1e9, factor=10).loc["A", "prob_best"] == pytest.approx(10 / 11, abs=0.01)


def test_doubts_are_gathered_and_progress_is_reported(crossing):
    done = []
    with pytest.warns(ConvergenceWarning, match="3 of 3 efforts") as caught:
        curves = anytime.prob_best_curves(
            crossing(5), efforts=EFFORTS[:3], draws=20, rng=1, progress=done.append
        )
    assert sum(warning.category is ConvergenceWarning for warning in caught) == 1
    assert set(curves.warnings_by_effort["effort"]) == set(EFFORTS[:3])
    assert done == pytest.approx([1 / 3, 2 / 3, 1])


def test_bad_options_are_refused(crossing):
    with pytest.raises(InputError, match="Did you mean 'depth'"):
        anytime.prob_best_curves(crossing(2), dept=1)
    with pytest.raises(InputError, match="`depth=`"):
        anytime.prob_best_curves(crossing(2), depth=0)


def test_threads_give_the_same_draws(curves, crossing):
    with ThreadPoolExecutor(2) as pool:
        found = anytime.prob_best_curves(crossing(slow=True), efforts=EFFORTS, rng=1, executor=pool)
    xr.testing.assert_identical(found.data, curves.data)


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_other_processes_give_the_same_draws(curves, crossing, kind, tmp_path):
    """A process of its own can be ended whole, whether a worker hangs or its shutdown does."""
    if kind == "dask":
        pytest.importorskip("distributed")
    path = tmp_path / "exchange.pickle"
    path.write_bytes(pickle.dumps((crossing(slow=True), EFFORTS)))
    script = Path(__file__).with_name("fit_on_executor.py")
    with subprocess.Popen([sys.executable, script, kind, path], start_new_session=True) as child:
        try:
            assert child.wait(SECONDS_ALLOWED) == 0
        finally:
            if hasattr(os, "killpg"):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
    xr.testing.assert_identical(pickle.loads(path.read_bytes()), curves.data)


def test_one_algorithm_gets_its_curves_and_a_note(crossing):
    analysis = anytime.analyse(crossing(3).select(algorithms="stayer"), target=20, rng=1)
    assert analysis.best is None and analysis.pvalues is None
    assert analysis.success["success_rate"][-1, 0] == 1
    assert "nothing to compare" in repr(analysis)


def test_the_bundled_study_along_seconds():
    analysis = anytime.analyse(br.datasets.tsp(), unit="seconds", efforts=[0.002], rng=1)
    for curves in (analysis.quality, analysis.pvalues, analysis.best.data):
        assert "seconds (relative)" in curves.caption and "lower is better" in curves.caption
    assert analysis.best.data["prob_best"].sum() == pytest.approx(1)


def test_the_known_mean_ranks_of_cec_2017_stand_beside_the_fits(real_data):
    results = br.read(real_data / "cec2017_d10_anytime.csv", higher_is_better=False)
    curves = anytime.prob_best_curves(results, efforts=[1000, 100_000], rng=1)
    assert curves.data["mean_rank"].sel(algorithm="IDEbestNsize").values == pytest.approx(
        [2.7667, 2.9167], abs=1e-4
    )
    assert curves.data["converged"].all()
