"""Quick versions of the scripts behind docs/evidence.md. Bounds allow for their few studies."""

import numpy as np
import pytest
from scipy import stats


@pytest.mark.parametrize(("model", "n_studies"), [("flat", 40), ("hierarchical", 12)])
def test_intervals_cover_weights_drawn_from_the_prior(script, model, n_studies):
    calibration = script("calibration")
    for row in calibration.calibrate(getattr(calibration, model), n_studies):
        # At worst the elements of one study are covered or missed together.
        assert row["cover_95"] > 0.95 - 3 * np.sqrt(0.95 * 0.05 / n_studies)
        assert abs(row["cover_50"] - 0.5) < 3 * np.sqrt(0.25 / n_studies)


def test_a_weak_prior_mends_the_pull_on_a_distant_leader(script):
    coverage = script("interval_coverage")
    flat, weak = (coverage.measure(coverage.fixed(30, 20, 16), 6, prior=p) for p in (1, 0.05))
    assert flat["bias"] < -0.07
    assert flat["warned"] == 1
    assert abs(weak["bias"]) < abs(flat["bias"]) / 2


def test_the_checks_keep_quiet_on_the_model(script):
    benchmark, rng = script("false_alarms"), np.random.default_rng(1)
    found = [benchmark.alarms(each, 30, 8, 2, rng) for each in benchmark.FROM_THE_MODEL.values()]
    for alarms in map(np.concatenate, zip(*found, strict=True)):
        assert alarms.sum() <= stats.binom.ppf(0.99, len(alarms), 0.05)


def test_wins_alone_predict_an_erratic_winner_better_and_strata_best(script, two_kinds):
    cross_validate = script("held_out_winners").cross_validate
    models = [{}, {"depth": 1}, None, {"by": "kind"}]
    default, wins, counts, strata = (cross_validate(two_kinds, m, ["kind"]).mean() for m in models)
    assert default < wins < strata
    assert wins == pytest.approx(counts, abs=0.01)
