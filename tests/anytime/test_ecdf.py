import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bayesrank as br

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


@pytest.fixture(scope="module")
def log():
    levels = {"algorithm": ["A", "B"], "instance": ["p", "q", "r"], "run": range(4)}
    levels["evaluations"] = [1, 10, 100]
    frame = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    errors = np.sort(np.random.default_rng(1).integers(0, 9, (24, 3)))[:, ::-1]
    frame = frame.assign(error=errors.ravel().astype(float))
    return frame[(frame["instance"] != "p") | (frame["run"] < 2)]  # instances still count alike


@pytest.mark.parametrize("sign", [1, -1])
def test_the_share_is_that_of_counting_runs_and_targets(log, sign):
    targets = np.array([0, 2, 3, 7])
    results = br.read(log.assign(error=sign * log["error"]), higher_is_better=sign < 0)
    curves = br.anytime.ecdf_curves(results, sign * targets, rng=1)
    reached = log.assign(share=[np.mean(error <= targets) for error in log["error"]])
    by_instance = reached.groupby(["evaluations", "algorithm", "instance"])["share"].mean()
    assert_allclose(curves["share_reached"], by_instance.groupby(level=[0, 1]).mean().unstack())
    assert (curves["ci_low"] <= curves["share_reached"]).all()
    assert (curves["share_reached"] <= curves["ci_high"]).all()


def test_the_default_targets_ignore_each_instances_scale(log):
    scaled = log.assign(error=log["error"] * log["instance"].map({"p": 1, "q": 1024, "r": 0.125}))
    first, second = (
        br.anytime.ecdf_curves(br.read(frame, higher_is_better=False), rng=1)
        for frame in (log, scaled)
    )
    assert_allclose(first["share_reached"], second["share_reached"])
    own = log.loc[log["instance"] == "q", "error"]
    assert_allclose(first["targets"].sel(instance="q"), np.quantile(own, np.linspace(0, 1, 51)))


def test_a_curve_ends_with_its_first_run_that_is_cut_short(log):
    cut = log[~((log["algorithm"] == "B") & (log["run"] == 0) & (log["evaluations"] == 100))]
    results = br.read(cut, higher_is_better=False, after_end="unknown")
    shares = br.anytime.ecdf_curves(results, [3], efforts=[10, 100], rng=1)["share_reached"]
    assert shares.isnull().values.tolist() == [[False, False], [False, True]]


@pytest.mark.parametrize("targets", [[], [np.nan], "low"])
def test_targets_are_finite_numbers(log, targets):
    with pytest.raises(br.InputError, match="finite scores"):
        br.anytime.ecdf_curves(br.read(log, higher_is_better=False), targets)
