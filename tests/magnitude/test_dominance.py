import numpy as np
import pytest
from scipy import stats

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.data.results import from_records
from bayesrank.magnitude import dominance


@pytest.fixture
def measures(wide):
    return {
        "quality": wide(True, a=[9, 9, 9, 9, 1, 5, 5], b=[5] * 7),
        "time": wide(False, a=[1, 1, 1, 9, 9, 1, 5], b=[5] * 7),
    }


def test_ties_are_shared_and_the_posterior_is_dirichlet(measures):
    result = dominance(measures, "a", "b")
    table = result.table
    assert table["n"].to_dict() == {
        ("better", "better"): 3.75,
        ("better", "worse"): 1.25,
        ("worse", "worse"): 1.25,
        ("worse", "better"): 0.75,
    }
    assert list(table["verdict"]) == ["dominates", "trade-off", "dominated", "trade-off"]
    assert list(table["share"]) == pytest.approx([4 / 8, 1.5 / 8, 1.5 / 8, 1 / 8])
    assert tuple(table.iloc[0][["ci_low", "ci_high"]]) == pytest.approx(
        stats.beta(4, 4).interval(0.95)
    )
    winners = np.random.default_rng(1).dirichlet([4, 1.5, 1.5, 1], 50_000).argmax(axis=1)
    assert list(table["prob_most_frequent"]) == pytest.approx(np.bincount(winners) / 5e4, abs=0.009)
    assert "time: lower is better" in " ".join(repr(result).split())
    assert "quality: 2 ties count half" in repr(result)


def test_a_rope_adds_the_outcome_equivalent(measures):
    table = dominance(measures, "a", "b", rope={"quality": 0.5}).table
    assert len(table) == 6
    assert tuple(table.loc[("equivalent", "better")][["verdict", "n"]]) == ("dominates", 1.5)
    assert table["share"].sum() == pytest.approx(1)


def test_swapping_the_pair_mirrors_the_patterns(measures):
    forth, back = (
        dominance(measures, *pair).table.drop(columns="verdict") for pair in ("ab", "ba")
    )
    mirrored = back.rename(index={"better": "worse", "worse": "better"})
    assert np.allclose(mirrored.loc[forth.index], forth)


def test_instances_are_matched_by_name_and_need_every_measure(wide):
    time = from_records(
        algorithm=list("bababa"),
        instance=list("221100"),
        score=[1, np.nan, 1, 2, 2, 1],
        higher_is_better=False,
    )
    with pytest.warns(DataWarning, match="Some measure lacks 2 instances"):
        result = dominance({"quality": wide(a=[2, 0, 2, 2], b=[1] * 4), "time": time}, "a", "b")
    assert result.table["n"].head(2).to_dict() == {("better", "better"): 1, ("worse", "worse"): 1}


def test_bad_input_is_named(measures):
    other = from_records(
        algorithm=list("ab"), instance=list("zz"), score=[1, 2], higher_is_better=True
    )
    for given, options, message in [
        (measures["time"], {}, "at least two measures"),
        (measures, {"rope": {"tme": 1}}, "Did you mean 'time'"),
        ({**measures, "memory": other}, {}, "no instance in common"),
        (dict.fromkeys(map(str, range(20)), other), {}, "patterns"),
    ]:
        with pytest.raises(InputError, match=message):
            dominance(given, "a", "b", **options)
