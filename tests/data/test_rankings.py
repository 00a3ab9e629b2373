from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

import bayesrank as br
from bayesrank import Results
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.results import from_records
from bayesrank.data.units.cells import summarise_runs


def of_runs(*instances, ids=False):
    """Each instance maps algorithms to their runs' scores; lower is better."""
    rows = [
        (str(number), algorithm, run, score)
        for number, instance in enumerate(instances)
        for algorithm, scores in instance.items()
        for run, score in enumerate(scores)
    ]
    instance, algorithm, run, score = zip(*rows, strict=True)
    return from_records(
        instance=instance,
        algorithm=algorithm,
        run=run if ids else None,
        score=score,
        higher_is_better=False,
    )


def written(rankings):
    """Such as {"a>b=c|d": 0.5}, where those after the bar failed."""
    counts = Counter()
    for order, tied, n_finished, count in zip(
        rankings.order, rankings.tied, rankings.n_finished, rankings.count, strict=True
    ):
        signs = [
            "|" if place == n_finished else "=" if tie else ">" for place, tie in enumerate(tied)
        ]
        names = [rankings.algorithms[algorithm] for algorithm in order[order >= 0]]
        counts["".join(map("".join, zip(signs, names, strict=False))).removeprefix(">")] += count
    return pytest.approx(dict(counts))


@given(st.lists(st.lists(st.integers(1, 4), min_size=4, max_size=4), min_size=1, max_size=8))
def test_mean_ranks_match_scipy(table):
    cells = summarise_runs(Results.from_ranks(table))
    assert cells.mean_ranks() == pytest.approx(rankdata(table, axis=1).mean(axis=0))


def test_ties_gaps_and_failures():
    results = Results.from_ranks(
        [[2, 1, 2, np.inf], [1, np.nan, np.inf, np.inf]], algorithms="abcd"
    )
    assert written(to_rankings(results)) == {"b>a=c|d": 1, "a|c=d": 1}
    assert written(to_rankings(gaps_as_failures(results))) == {"b>a=c|d": 1, "a|b=c=d": 1}


def test_tolerance_chains_neighbours_and_includes_its_edge():
    results = of_runs({"a": [0.2], "b": [0.3], "c": [0.4], "d": [0.51]})
    assert written(to_rankings(results, tolerance=0.1)) == {"a=b=c>d": 1}


def test_raw_scores_are_exact_and_means_have_twelve_digits():
    assert written(to_rankings(of_runs({"a": [0.1 + 0.2], "b": [0.3]}))) == {"b>a": 1}
    means = of_runs({"a": [0.1, 0.2], "b": [0.3, 0.0], "c": [1000.15, -999.85]})
    assert to_rankings(means, combine_runs="mean").tied.tolist() == [[False, True, True]]


def test_a_mean_with_failures_ranks_lower_the_more_failed():
    inf = np.inf
    runs = {"a": [1, inf, inf], "b": [2, 2, inf], "c": [9, 9, 9], "d": [inf, inf, inf]}
    assert written(to_rankings(of_runs(runs), combine_runs="mean")) == {"c>b>a|d": 1}
    assert written(to_rankings(of_runs(runs), combine_runs="median")) == {"b>c>a|d": 1}


def test_the_instance_is_the_unit_unless_it_is_alone_or_pooled():
    first, second = {"a": [1, 4], "b": [2, 3]}, {"a": [1], "b": [2]}
    both = of_runs(first, second, ids=True)
    assert (to_rankings(both).unit, written(to_rankings(both))) == (
        "instance",
        {"a>b": 1.5, "b>a": 0.5},
    )
    pooled, alone = to_rankings(both, combine_runs="pool"), to_rankings(of_runs(first, ids=True))
    assert (pooled.unit, written(pooled)) == ("run", {"a>b": 2, "b>a": 1})
    assert (alone.unit, written(alone)) == ("run", {"a>b": 1, "b>a": 1})


def test_an_absent_algorithm_fails_every_paired_run():
    results = of_runs({"a": [1, 4], "b": [2, 3]}, {"a": [1], "b": [2], "c": [0]}, ids=True)
    assert written(to_rankings(gaps_as_failures(results))) == {
        "a>b|c": 0.5,
        "b>a|c": 0.5,
        "c>a>b": 1,
    }


def test_runs_without_ids_meet_in_every_way():
    other = {"a": [1], "b": [2]}
    rankings = to_rankings(of_runs({"a": [1, 3, 3], "b": [3, np.inf]}, other))
    assert written(rankings) == {"a>b": 1 + 1 / 6, "a=b": 2 / 6, "a|b": 3 / 6}


def test_many_unpaired_runs_approximate_every_way_whatever_the_order():
    rng = np.random.default_rng(0)
    runs = {
        name: rng.normal(shift, size=25) for name, shift in zip("abc", [0, 0.5, 1], strict=True)
    }
    exact = Counter(
        ">".join("abc"[i] for i in np.argsort(pick)) for pick in product(*runs.values())
    )
    shares = written(to_rankings(of_runs(runs))).expected
    assert shares == pytest.approx(
        {key: 25 * n / 25**3 for key, n in exact.items()}, abs=25 * 0.005
    )
    shuffled = {name: rng.permutation(runs[name]) for name in "cab"}
    assert written(to_rankings(of_runs(shuffled))) == shares


@pytest.mark.filterwarnings("ignore::bayesrank.DataWarning")
def test_published_mean_ranks_with_failed_folds(real_data):
    results = br.read(real_data / "amlb_2019_1h.csv", higher_is_better=True, score="score")
    ranks = pd.Series(summarise_runs(results).mean_ranks(), results.algorithms).sort_values()
    expected = [1.6857, 2.7429, 3.5143, 3.6, 3.8857, 6.0, 6.5714]
    assert ranks.to_numpy() == pytest.approx(expected, abs=1e-4)


def test_orderings_and_ranks_say_the_same():
    by_order = Results.from_orderings(
        [[2, 0, 1], [[0, 2], 1], [1, 0]], algorithms="abc", counts=[1, 2, 3]
    )
    by_rank = Results.from_ranks(
        [[2, 3, 1], [1, 3, 1], [2, 1, np.nan]], algorithms="abc", counts=[1, 2, 3]
    )
    expected = {"c>a>b": 1, "a=c>b": 2, "b>a": 3}
    assert written(to_rankings(by_order)) == expected
    assert written(to_rankings(by_rank)) == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Results.from_orderings([["a", "b"], ["a", "a"]]), "Ordering 2 lists 'a' 2 times"),
        (lambda: Results.from_orderings(["a", "b"]), "list of orderings"),
        (lambda: Results.from_orderings([[0, 2]], algorithms=["a", "b"]), "from 0 to 1"),
        (lambda: Results.from_orderings([]), "no rows"),
        (lambda: Results.from_ranks([[0, 1]]), "Ranks start at 1"),
        (lambda: Results.from_ranks([[1, 2]], algorithms=["a", "a"]), "named 'a'"),
        (lambda: Results.from_ranks([[1, 2]], counts=[-1]), "positive"),
    ],
)
def test_bad_orderings_and_ranks_are_refused(make, message):
    with pytest.raises(br.InputError, match=message):
        make()


def test_runs_and_instances_that_compare_nothing_take_no_weight():
    padded = {"a": [1, 5, 6], "b": [2, np.nan, np.nan]}
    rankings = to_rankings(of_runs(padded, {"a": [2], "b": [1]}, ids=True))
    assert written(rankings) == {"a>b": 1, "b>a": 1, "a": 0}
    assert to_rankings(of_runs({"a": [1, 4], "b": [2, 3]}, {"a": [1]}, ids=True)).unit == "run"
