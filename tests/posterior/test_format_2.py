"""Files that format 2 wrote must open for ever. Never regenerate them: add a folder instead."""

from pathlib import Path

import pandas as pd
import pytest

import bayesrank as br

FOLDER = Path(__file__).parent / "format_2"
SUMMARIES = pd.read_csv(FOLDER / "summaries.csv", index_col=[0, 1])


@pytest.mark.parametrize("name", ["two_stage_at", "factors", "battles", "own"])
def test_old_files_give_the_answers_that_they_gave(name):
    expected = SUMMARIES.loc[name]
    summary = br.load(FOLDER / f"{name}.nc").summary()[expected.columns]
    assert summary.index.tolist() == expected.index.tolist()
    assert summary.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-8, nan_ok=True)


def test_old_terms_and_focus():
    fit = br.load(FOLDER / "two_stage_at.nc")
    assert fit.settings.model == "two-stage"
    assert "kind=odd" in fit.caption()
    assert {"first_stratum_tau", "first_covariate_tau"} <= set(fit.idata.posterior.data_vars)


@pytest.mark.filterwarnings("ignore:There are as many effects")
def test_old_factors_and_families():
    fit = br.load(FOLDER / "factors.nc")
    assert fit.results.factors.loc["best, F=0.9"].tolist() == ["best", 0.9]
    assert fit.unit == "family"
    assert fit.effects().levels.loc[("mutation", "best"), "prob_best_level"] == 0.9


def test_old_tie_rule_and_own_model():
    assert br.load(FOLDER / "battles.nc").settings.ties == "unknown"
    own = br.load(FOLDER / "own.nc")
    assert (own.settings.model, own.settings.prior) == ("own", None)
