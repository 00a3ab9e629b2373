"""Files that format 1 wrote must open for ever. Never regenerate them: add a folder instead."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayesrank._core.errors import ConvergenceWarning
from bayesrank.posterior.fit import load

FOLDER = Path(__file__).parent / "format_1"
SUMMARIES = pd.read_csv(FOLDER / "summaries.csv", index_col=[0, 1], keep_default_na=False)


@pytest.mark.parametrize("name", ["flat", "strata", "stratum", "covariates", "traces"])
def test_old_files_give_the_answers_that_they_gave(name):
    fit, expected = load(FOLDER / f"{name}.nc"), SUMMARIES.loc[name]
    summary = fit.summary()[expected.columns]
    assert summary.index.tolist() == expected.index.tolist()
    assert summary.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-8)
    assert any(isinstance(warning, ConvergenceWarning) for warning in fit.warnings)  # 20 draws


def test_old_settings_and_scores():
    fit = load(FOLDER / "flat.nc")
    assert (fit.settings.prior, fit.settings.depth) == ((1, 2, 0.5), 2)
    assert fit.settings.seed == 2**70 + 1
    np.testing.assert_equal(
        fit.results.scores.values[..., 0], [[1, 2, 2], [2, 1, np.inf], [1, np.nan, 2]]
    )


def test_old_descriptors_and_focus():
    descriptors = load(FOLDER / "strata.nc").results.descriptors
    assert descriptors["size"].tolist() == [10, 10, 20, 20, 40, 40]
    assert descriptors["kind"].cat.codes.tolist() == [0, 1] * 3
    assert descriptors["note"].fillna("gap").tolist() == ["NA", "gap", "é", "", "1", "1.0"]
    assert load(FOLDER / "stratum.nc").results.instances == ("p2", "p3")


def test_old_traces_and_normalisation():
    results = load(FOLDER / "traces.nc").results
    assert results.normalisation.references.loc["p0", "reference"] == 106
    first_runs = results.at(10).to_frame()["score"][:2].tolist()
    assert first_runs == pytest.approx([100 * (length / 106 - 1) for length in (130, 117)])
