"""Several measures: dominance against brute force, and a fit for each."""

import io
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.cli.main import main
from bayesrank.magnitude import dominance, pareto

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

NAMES = ["ash", "birch", "cedar", "dogwood"]
QUICK = {"chains": 2, "draws": 100, "rng": 1}
DIRECTIONS = {"higher": "quality", "lower": "time"}


@pytest.fixture(scope="module")
def rows():
    """Nine instances in families of 2, 3 and 4, with two runs, ties and a failure."""
    levels = {"instance": [f"p{n}" for n in range(9)], "run": [1, 2], "algorithm": NAMES}
    table = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    rng, skill = np.random.default_rng(1), np.tile([2, 1, 0, 0], 18)
    table["quality"] = rng.integers(4, size=72) + skill
    table["time"] = rng.integers(4, size=72) + 1.0 * skill
    table.loc[5, "time"] = np.inf
    return table.assign(family=np.repeat(list("aabbbcccc"), 8))


def read(table, **options):
    return br.read_measures(table, **DIRECTIONS, **options)


def dominates(one, other):
    as_good = one.quality >= other.quality and one.time <= other.time
    return as_good and (one.quality > other.quality or one.time < other.time)


def not_dominated(table, keys):
    """By loops over the scores: a row per value of `keys`, and a column per algorithm."""
    found = {
        key: {
            one.algorithm: not any(dominates(other, one) for other in part.itertuples())
            for one in part.itertuples()
        }
        for key, part in table.groupby(keys)
    }
    return pd.DataFrame(found).T[NAMES].astype(float)


def observed(measures, **options):
    return pareto(measures, draws=10, **options).table["observed"][NAMES].to_numpy()


@pytest.fixture(scope="module")
def fitted(rows):
    return br.fit_measures(read(rows), model="two-stage", **QUICK)


def test_single_runs_agree_with_loops_whatever_the_order_of_the_rows(rows):
    measures = {"quality": read(rows)["quality"], "time": read(rows[::-1])["time"]}
    result, free = pareto(measures), not_dominated(rows, ["instance", "run"])
    assert (result.unit, result.n) == ("instance", 9)
    assert result.table["observed"][NAMES].to_numpy() == pytest.approx(free.mean())
    for first, second in permutations(NAMES, 2):
        pairs = zip(*(rows[rows.algorithm == x].itertuples() for x in (first, second)), strict=True)
        expected = np.mean([dominates(*pair) for pair in pairs])
        assert result.pairs["observed"][first, second] == pytest.approx(expected)
    assert pareto(measures, combine_runs="pool").n == 18


def test_mean_scores_give_jeffreys_posterior(rows):
    means = rows.groupby(["instance", "algorithm"], as_index=False)[["quality", "time"]].mean()
    count = not_dominated(means, "instance").sum()
    table = pareto(read(rows), combine_runs="mean", level=0.9).table.loc[NAMES]
    truth = stats.beta(count + 0.5, 9 - count + 0.5)
    assert table["prob_nondominated"].to_numpy() == pytest.approx(truth.mean())
    assert table["ci_low"].to_numpy() == pytest.approx(truth.ppf(0.05))
    assert table["ci_high"].to_numpy() == pytest.approx(np.where(count == 9, 1, truth.ppf(0.95)))


def test_families_and_weights_count_as_in_a_fit(rows):
    free = not_dominated(rows, ["family", "instance", "run"])
    by_family, by_instance = (free.groupby(level=level).mean() for level in (0, 1))
    assert observed(read(rows), families="family") == pytest.approx(by_family.mean())
    assert pareto(read(rows), families="family").n == 3
    weights = pd.Series(np.arange(1.0, 10), by_instance.index)
    expected = np.average(by_instance, axis=0, weights=weights)
    assert observed(read(rows), instance_weights=weights) == pytest.approx(expected)


def test_the_front_agrees_with_a_plain_bootstrap(rows):
    one, rng, n_draws = rows[rows.run == 1], np.random.default_rng(2), 10_000
    weights, mean_ranks = rng.dirichlet(np.ones(10), n_draws), []
    for scores in (-one["quality"], one["time"]):
        ranks = stats.rankdata(scores.to_numpy().reshape(9, 4), axis=1)
        imagined = rng.permuted(np.tile([1, 2, 3, 4], (n_draws, 1)), axis=1)
        mean_ranks.append(weights[:, :9] @ ranks + weights[:, 9:] * imagined)
    a, b = mean_ranks
    expected = [1 - ((a < a[:, [i]]) & (b < b[:, [i]])).any(axis=1).mean() for i in range(4)]
    found = pareto(read(one), draws=n_draws, rng=1).table["prob_front"][NAMES].to_numpy()
    assert found == pytest.approx(expected, abs=4 * (0.5 / n_draws) ** 0.5)


def test_where_one_measure_always_ties_the_other_decides():
    table = pd.DataFrame({"instance": list("ppqqrr"), "algorithm": NAMES[:2] * 3})
    measures = read(table.assign(quality=[2, 1] * 3, time=[1.05, 1] * 3))
    assert list(pareto(measures).table["observed"]) == [1, 1]
    result = pareto(measures, tolerance={"time": 0.1}, rng=1).table
    assert result["observed"].to_dict() == {"ash": 1, "birch": 0}
    # The imagined instance must favour birch, and outweigh the other three.
    assert result["prob_front"]["birch"] == pytest.approx(1 / 16, abs=0.015)


def test_gaps_are_left_out_aloud_or_fail(rows):
    gap = (rows.instance == "p0") & (rows.algorithm == "ash") | (rows.index == 9)
    measures = read(rows.assign(time=rows["time"].mask(gap)))
    kept = not_dominated(rows[12:], ["instance", "run"]).groupby(level=0).mean()
    with pytest.warns(br.DataWarning, match="1 of 9 instances.*'p0'.*1 of 16 runs"):
        assert observed(measures) == pytest.approx(kept.mean())
    failed = not_dominated(rows.assign(time=rows["time"].mask(gap, np.inf)), ["instance", "run"])
    assert observed(measures, missing="worst") == pytest.approx(failed.mean())


def test_runs_that_cannot_be_matched_are_averaged(rows):
    expected = observed(read(rows), combine_runs="mean")
    other_ids = {**read(rows), "time": read(rows.assign(run=rows.run + 2))["time"]}
    for measures in (other_ids, read(rows.assign(run=range(72))), read(rows.drop(columns="run"))):
        with pytest.warns(br.DataWarning, match="mean scores"):
            assert observed(measures) == pytest.approx(expected)


def test_each_layout_gives_the_same_measures(rows):
    one = rows[rows.run == 2].drop(columns=["run", "family"])
    stacked = one.melt(["instance", "algorithm"], var_name="metric")
    wide = one.pivot(index="instance", columns="algorithm")
    wide = wide.set_axis([f"{name}_{measure}" for measure, name in wide], axis=1).reset_index()
    stream = io.StringIO(stacked.to_csv(index=False))
    for measures in (read(stream, measure="metric"), read(wide)):
        assert observed(measures) == pytest.approx(not_dominated(one, "instance").mean())


def test_mistakes_are_named(rows):
    measures, renamed = read(rows), read(rows.assign(instance="x" + rows.instance))
    fewer, idle = (
        measures["time"].select(algorithms=NAMES[:3]),
        rows["time"].mask(rows.algorithm == "ash"),
    )
    for message, attempt in {
        "at least two": lambda: br.read_measures(rows, lower="time"),
        "named twice": lambda: br.read_measures(rows, higher="time", lower="time"),
        "give the directions": lambda: read(rows, higher_is_better=True),
        "Leave out `score=`": lambda: read(rows, score="time"),
        "'time' lacks 'dogwood'": lambda: pareto({**measures, "time": fewer}),
        "no instance in common": lambda: pareto({**measures, "time": renamed["time"]}),
        "'ash' lacks 'time' most": lambda: pareto(read(rows.assign(time=idle))),
        "no measure 'tim'": lambda: pareto(measures, tolerance={"tim": 1}),
        "column 'ci_low' already": lambda: br.fit_measures(
            {**measures, "ci_low": measures["time"]}
        ),
        "Cannot fit 'quality'": lambda: br.fit_measures(measures, by="size"),
    }.items():
        with pytest.raises(br.InputError, match=message):
            attempt()


def test_each_column_is_the_fit_of_its_measure(rows, fitted):
    alone = br.fit(read(rows)["time"], model="two-stage", **QUICK).prob_best()
    assert fitted.table["time"].to_dict() == pytest.approx(alone.to_dict())
    assert fitted.table["quality"].idxmax() == fitted.table["time"].idxmin() == "ash"
    assert fitted.table["prob_nondominated"].equals(fitted.pareto.table["prob_nondominated"])
    assert [str(doubt) for doubt in fitted.warnings if not str(doubt).startswith("On '")] == []


def test_figures_and_tables_show_the_numbers(rows, fitted):
    def marks(result, plot, gid):
        figure = plot(result, ax=br.plots.blank_axes()).figure
        return figure.findobj(lambda artist: artist.get_gid() == gid)[0]

    patterns = dominance(read(rows), "ash", "cedar", rope={"time": 1})
    table, seen = fitted.table, patterns.table[patterns.table["n"] > 0]
    grid = marks(fitted, br.plots.measures, "grid").get_array()
    assert np.array_equal(grid, table[["quality", "time"]])
    front = marks(fitted.pareto, br.plots.measures, "front")
    assert np.array_equal(front.get_xdata(), table["prob_front"])
    assert np.array_equal(marks(patterns, br.plots.dominance, "share").get_xdata(), seen["share"])
    worse = marks(patterns, br.plots.dominance, "worse").get_xydata().astype(int)
    assert {seen.index[row][column - 1] for column, row in worse} == {"worse"}
    for result, estimate in [(fitted, "prob_nondominated"), (patterns, "share")]:
        text, first = br.tables.measures(result, format="markdown"), result.table.iloc[0]
        assert f"{first[estimate]:.3f} \\[{first['ci_low']:.3f}" in text
        assert "| time" in text.replace("  ", "").replace("|time", "| time")
        assert "time: lower is better" in text


def test_the_command(rows, fitted, tmp_path, capsys):
    rows.to_csv(tmp_path / "runs.csv", index=False)
    command = ["measures", str(tmp_path / "runs.csv"), "--higher", "quality", "--lower", "time"]
    patterns = dominance(read(rows), "ash", "cedar", rope={"time": 1})
    for flags, expected in {
        f"--model two-stage --chains 2 --draws 100 --plot {tmp_path / 'a.svg'}": fitted.table,
        "--table pairs --tolerance time=1": pareto(read(rows), tolerance={"time": 1}, rng=1).pairs,
        "--pair ash,cedar --rope time=1": patterns.table,
    }.items():
        assert main([*command, *flags.split(), "--format", "csv"]) == 0
        printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
        numbers = expected.select_dtypes("number")
        assert printed[numbers.columns].to_numpy() == pytest.approx(numbers.to_numpy())
    assert (tmp_path / "a.svg").stat().st_size
    assert main([*command, "--table", "pareto", "--by", "family"]) == 2
    assert "leave out `--by`" in capsys.readouterr().err


def test_seven_published_indicators(real_data):
    path, lower = real_data / "saes_multiobjective.csv", ["EP", "SP", "GD", "NHV", "IGD", "IGD+"]
    result = pareto(br.read_measures(path, measure="MetricName", higher="HV", lower=lower))
    runs = pd.read_csv(path).pivot(
        index=["Instance", "ExecutionId", "Algorithm"], columns="MetricName", values="MetricValue"
    )
    loss = runs.assign(HV=-runs["HV"]).to_numpy().reshape(300, 7, 7)
    free = [[not any(all(y <= x) and any(y < x) for y in run) for x in run] for run in loss]
    assert result.table["observed"].sort_index().to_numpy() == pytest.approx(np.mean(free, axis=0))
