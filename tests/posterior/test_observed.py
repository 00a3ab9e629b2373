from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from bayesrank.data.results import Results, from_records
from bayesrank.posterior.fit import Fit, load

NAMES = list("abcd")


def noise(*shape):
    return np.random.default_rng(0).normal(size=(2, 10, *shape))


def with_runs(rows):
    instance, algorithm, run, score = zip(*rows, strict=True)
    return from_records(
        algorithm=algorithm, instance=instance, run=run, score=score, higher_is_better=False
    )


@settings(max_examples=30)
@given(
    arrays(float, (6, 4), elements=st.sampled_from([1, 2, 3, np.inf, np.nan]), fill=st.nothing()),
    arrays(int, 6, elements=st.integers(1, 3)),
)
def test_observed_columns_match_counting_by_hand(fit_from_draws, table, counts):
    table[0] = [1, 2, 2, 3]
    fit = fit_from_draws(noise(4), Results.from_ranks(table, algorithms=NAMES, counts=counts))
    rows = np.repeat(table, counts, axis=0)
    ran = ~np.isnan(rows)
    contests = rows[(ran.sum(axis=1) > 1) & np.isfinite(rows).any(axis=1)]
    first = contests == np.nanmin(contests, axis=1, keepdims=True)
    wins = (first / first.sum(axis=1, keepdims=True)).sum(axis=0)
    ranks = rankdata(np.minimum(rows, 99), axis=1, nan_policy="omit")
    finishers = [row[np.isfinite(row)] for row in contests]

    summary, pairs = fit.summary().loc[NAMES], fit.pairwise()
    assert summary["n"].tolist() == ran.sum(axis=0).tolist()
    assert summary["win_share"].to_numpy() == pytest.approx(
        wins / (~np.isnan(contests)).sum(axis=0)
    )
    assert summary["mean_rank"].to_numpy() == pytest.approx(np.nanmean(ranks, axis=0))
    assert fit.tie_share == pytest.approx(np.mean([len(set(row)) < len(row) for row in finishers]))
    for (one, other), row in pairs.iterrows():
        x, y = rows[:, NAMES.index(one)], rows[:, NAMES.index(other)]
        assert row[["wins", "ties", "losses"]].tolist() == [sum(x < y), sum(x == y), sum(x > y)]


def test_runs_share_the_weight_of_their_instance(fit_from_draws):
    scores = {"p": [(1, 2), (1, 2), (3, 2), (2, 2)], "q": [(5, 4)]}
    results = with_runs(
        (instance, name, run, score)
        for instance, runs in scores.items()
        for run, pair in enumerate(runs)
        for name, score in zip("ab", pair, strict=True)
    )
    fit = fit_from_draws(noise(2), results)
    assert fit.summary().loc["a", ["win_share", "mean_rank", "n"]].tolist() == [2.5 / 8, 1.5, 2]
    assert fit.pairwise().loc[("a", "b"), ["wins", "ties", "losses"]].tolist() == [0.5, 0.25, 1.25]

    alone = fit_from_draws(noise(2), results.select(instances="p"))
    assert alone.unit == "run"
    assert alone.summary()["n"].tolist() == [4, 4]
    assert "in 4 runs on 1 instance; lower is better" in alone.caption()
    assert "on a new run" in alone.caption()


def test_tolerance_and_missing_reach_the_observed_columns(fit_from_draws):
    results = Results.from_ranks([[1, 1.2, np.nan]], algorithms=list("abc"))
    fit = fit_from_draws(noise(3), results, tolerance=0.5, missing="worst")
    expected = [[0.5, 1.5, 1], [0.5, 1.5, 1], [0, 3, 1]]
    assert (
        fit.summary().sort_index()[["win_share", "mean_rank", "n"]].to_numpy().tolist() == expected
    )
    assert "100% of the rankings hold a tie (within 0.5)" in fit.caption()


@pytest.mark.parametrize(("depth", "share"), [(None, 1), (2, 1), (1, 0)])
def test_only_ties_that_reach_a_counted_place_are_reported(fit_from_draws, depth, share):
    assert (
        fit_from_draws(noise(4), Results.from_ranks([[1, 2, 2, 4]]), depth=depth).tie_share == share
    )


def test_a_focus_counts_only_its_own_instances(fit_from_draws):
    results = Results.from_orderings([["a", "b"], ["a", "b"], ["b", "a"]])
    results = replace(results, descriptors=results.descriptors.assign(size=[1, 1, 2]))
    state = fit_from_draws(noise(2, 2), results, by=("size",))._state
    assert "over 2 strata of size counted equally" in Fit(state).caption()

    small = Fit(state).at(size=1)
    assert small.summary().loc["a", ["win_share", "mean_rank", "n"]].tolist() == [1, 1, 2]
    assert "on 2 instances" in small.caption()
    assert "on a new instance with size=1." in small.caption()

    new = load(Path(__file__).parent / "format_1" / "strata.nc").new_stratum()
    assert not new.summary()["n"].any()
    assert new.summary()[["win_share", "mean_rank"]].isna().all(axis=None)
    assert (new.pairwise()[["wins", "ties", "losses"]] == 0).all(axis=None)
    assert pd.isna(new.tie_share)
    assert "a new stratum of size" in new.caption()
