import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.anytime import complexity
from bayesrank.anytime.power_law import fit_line
from bayesrank.data.results import from_records

pytestmark = pytest.mark.filterwarnings("error::bayesrank.BayesrankWarning")
SIZES = np.repeat([10.0, 30, 100, 300, 1000], 6)


def timed(sizes, efforts, n_runs=1, higher_is_better=False, **descriptors):
    return from_records(
        algorithm=["A"] * len(sizes) * n_runs,
        instance=np.repeat(np.arange(len(sizes)), n_runs),
        score=np.repeat(efforts, n_runs),
        higher_is_better=higher_is_better,
        descriptors=pd.DataFrame({"Size": sizes, **descriptors}),
    )


def noise(seed=0):
    return np.random.default_rng(seed).lognormal(0, 0.2, len(SIZES))


def test_an_exact_power_law():
    found = complexity(timed(SIZES, 3 * SIZES**2.22))
    row = found.table.loc["A"]
    assert row["complexity"] == "Ô(n^2.22)" and "Ô(n^2.22)" in repr(found)
    assert row[["ci_low", "ci_high", "constant"]].tolist() == pytest.approx([2.22, 2.22, 3])
    assert found.points["fitted"].values == pytest.approx(found.points["effort"].values)


def test_the_line_is_scipys_and_repeated_runs_are_no_more_evidence():
    efforts = SIZES**1.5 * noise()
    once, repeated = (complexity(timed(SIZES, efforts, n), rng=1).table.loc["A"] for n in (1, 20))
    line = stats.linregress(np.log(SIZES), np.log(efforts))
    assert [once["exponent"], once["r_squared"]] == pytest.approx([line.slope, line.rvalue**2])
    assert repeated["ci_low"] == pytest.approx(once["ci_low"])


@pytest.mark.parametrize("sizes", [SIZES, SIZES[::6]])
def test_intervals_cover_when_small_instances_scatter_more(sizes):
    rng, x = np.random.default_rng(1), np.log(sizes)
    lines = [fit_line(x, 2 * x + rng.normal(0, sizes**-0.3), 0.95, 200, rng) for _ in range(400)]
    assert 0.915 < np.mean([line.ci_low < 2 < line.ci_high for line in lines]) < 0.99
    assert np.mean([not line.fits for line in lines]) < 0.04


def test_each_stratum_has_its_own_exponent():
    sizes, kind = np.tile(SIZES, 2), np.repeat(["easy", "hard"], len(SIZES))
    found = complexity(timed(sizes, sizes ** np.where(kind == "easy", 1, 3), kind=kind), by="kind")
    assert found.table["exponent"].to_dict() == pytest.approx(
        {("kind=easy", "A"): 1, ("kind=hard", "A"): 3}
    )


@pytest.mark.parametrize(
    ("sizes", "efforts"),
    [
        (SIZES, 1.01**SIZES * noise()),
        (SIZES, (1e4 + SIZES**2) * noise()),
        (SIZES[::6], 1.05 ** SIZES[::6]),
        (SIZES, SIZES * np.where(SIZES > 50, 5, 1) * noise()),
    ],
    ids=["exponential", "start-up cost", "five points", "jump"],
)
def test_other_laws_are_not_passed_off_as_powers(sizes, efforts):
    with pytest.warns(DataWarning, match="No power law fits 'A'"):
        assert not complexity(timed(sizes, efforts)).table.loc["A", "fits"]


def test_n_log_n_is_near_enough():
    sizes = 10 * SIZES
    assert complexity(timed(sizes, sizes * np.log(sizes))).table.loc["A", "fits"]


def test_thin_data_are_warned_of():
    with pytest.warns(DataWarning, match="factor of only 30 "):
        complexity(timed(SIZES[:24], SIZES[:24]))
    with pytest.warns(DataWarning, match="no interval"):
        assert np.isnan(complexity(timed([1, 100], [1, 7])).table.loc["A", "ci_low"])
    with pytest.warns(DataWarning, match=r"a run failed are left out for 'A' \(1 in all"):
        complexity(timed(SIZES, [*SIZES[:-1], np.inf]))


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (timed([1, 10], [0, 1]), "no logarithm"),
        (timed([0, 10], [1, 1]), "positive numbers"),
        (timed([5, 5], [1, 2]), "several sizes"),
        (timed([1, 10], [1, 2], n=[3, 4]), "`size=`"),
        (timed([1, 10], [1, 2], higher_is_better=True), "not efforts"),
    ],
    ids=range(5),
)
def test_unusable_data_are_refused(results, words):
    with pytest.raises(InputError, match=words):
        complexity(results)


def test_traces_give_the_effort_to_the_end_or_to_a_target(study):
    sizes = [10, 100, 1000]
    logs = {("A", n, 1): {1: 9, n: 5, n**2: 1} for n in sizes}
    known = {"descriptors": pd.DataFrame({"n": sizes})}
    finished = study(logs, finished="A", **known)
    assert complexity(finished).table.loc["A", "exponent"] == pytest.approx(2)
    assert complexity(finished, target=5).table.loc["A", "exponent"] == pytest.approx(1)
    with pytest.warns(DataWarning, match="may describe their budget"):
        complexity(study(logs, **known))
