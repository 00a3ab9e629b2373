"""Performance profiles against their definitions, and their bands against closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.magnitude import profiles

NAMES = ["A", "B", "C"]


def long(scores, higher, **options):
    """Of scores as (algorithm, instance, run)."""
    labels = [NAMES, *map(range, scores.shape[1:])]
    index = pd.MultiIndex.from_product(labels, names=["algorithm", "instance", "run"])
    frame = pd.Series(scores.ravel(), index, name="score").reset_index()
    return br.read(frame, higher_is_better=higher, **options)


@pytest.mark.parametrize("higher", [True, False])
def test_score_profiles_count_the_runs_that_reach_each_threshold(higher):
    scores = np.random.default_rng(1).integers(0, 9, (3, 7, 4)).astype(float)
    found = profiles(long(scores, higher))
    above = (scores[..., None] > found["threshold"].values).mean(axis=(1, 2)).T
    assert found["share"].values == pytest.approx(above if higher else 1 - above)
    assert set(scores.ravel()) <= set(found["threshold"].values)
    assert (found["ci_low"] <= found["share"] + 1e-12).all()
    assert (found["share"] <= found["ci_high"] + 1e-12).all()


@pytest.mark.parametrize("higher", [True, False])
def test_ratio_profiles_are_dolan_and_mores_and_a_failure_reaches_nothing(higher):
    times = np.random.default_rng(2).integers(1, 30, (20, 3)).astype(float)
    times[:4, 0] = np.inf
    scores = np.where(np.isinf(times), -np.inf, 1 / times) if higher else times
    results = br.read(pd.DataFrame(scores, columns=NAMES), higher_is_better=higher)
    factors = [1, 1.5, 2, 1e9]
    found = profiles(results, kind="ratio", thresholds=factors)
    within = [(times <= x * times.min(axis=1, keepdims=True)).sum(axis=0) for x in factors]
    assert found["share"].values * 20 == pytest.approx(np.array(within))
    n = within[1][0]
    ends = [found[end].values[1, 0] for end in ("ci_low", "ci_high")]
    assert ends == pytest.approx(stats.beta(n + 0.5, 20.5 - n).interval(0.95))


def test_the_band_with_runs_is_a_bayesian_bootstrap_of_the_instances():
    rng = np.random.default_rng(3)
    scores = rng.normal(size=(3, 30, 1)) + rng.normal(size=(3, 30, 5))
    found = profiles(long(scores, True), thresholds=[0.3]).isel(threshold=0, algorithm=0)
    shares = [*(scores[0] > 0.3).mean(axis=1), 0, 1]
    drawn = rng.dirichlet([1] * 30 + [0.5, 0.5], 40_000) @ shares
    ends = [float(found["ci_low"]), float(found["ci_high"])]
    assert ends == pytest.approx(np.quantile(drawn, [0.025, 0.975]), abs=0.004)


def test_copies_within_a_family_add_nothing_and_weights_count():
    scores = pd.DataFrame(np.random.default_rng(4).random((8, 3)), columns=NAMES)
    copied = scores.loc[scores.index.repeat(range(1, 9))].reset_index(names="suite")
    results = br.read(copied, higher_is_better=True, descriptors="suite")
    once = profiles(br.read(scores, higher_is_better=True))
    assert profiles(results, families="suite").to_dataarray().values == pytest.approx(
        once.to_dataarray().values
    )
    weighted = br.read(scores.assign(w=range(1, 9)), higher_is_better=True, descriptors="w")
    assert profiles(weighted, instance_weights="w")["share"].values == pytest.approx(
        profiles(results)["share"].values
    )


def test_what_has_no_profile_is_refused():
    signed = br.read({"A": [1.0, -2], "B": [2.0, 1]}, higher_is_better=False)
    with pytest.raises(br.InputError, match="negative"):
        profiles(signed, kind="ratio")
    with pytest.raises(br.InputError, match="thresholds="):
        profiles(signed, thresholds=["high"])
    with pytest.raises(br.InputError, match="battles"):
        profiles(br.read(pd.DataFrame({"winner": ["A", "B"], "loser": ["B", "A"]})))
