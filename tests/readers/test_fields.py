"""Invented tables in the styles of several fields give the true ranks, at once or when asked."""

import numpy as np
import pandas as pd
import pytest

from bayesrank._core.questions import Question

TASKS = ["Beauty", "Sports", "Toys", "Yelp", "Books", "Music", "Films", "Garden", "Tools", "Pets"]
METHODS = ["Larch", "Rowan", "Alder", "Hazel", "Birch", "Aspen"]
_rng = np.random.default_rng(12)
TRUTH = pd.DataFrame(
    _rng.uniform(0.45, 0.8, (10, 1)) + _rng.normal(np.linspace(0, 0.1, 6), 0.015, (10, 6)),
    pd.Index(TASKS, name="dataset"),
    pd.Index(METHODS, name="method"),
).round(3)
LONG = TRUTH.stack().rename("time").reset_index()
PERCENT, COUNTS = (100 * TRUTH).round(1), (1000 * TRUTH).round().astype(int)
SHARES = [0.031, 0.094, 0.012, 0.118, 0.057, 0.023, 0.102, 0.066, 0.015, 0.079]


@pytest.fixture
def check(read_text, mean_ranks):
    """Read a table, following the suggestion if it asks, and return that suggestion."""

    def check(text, higher=True, truth=TRUTH):
        answers = {}
        try:
            results, _ = read_text(text, higher_is_better=higher)
        except Question as question:
            answers = question.suggestion
            results, _ = read_text(text, higher_is_better=higher, **answers)
        expected = truth.rank(axis=1, ascending=not higher).mean().to_dict()
        assert mean_ranks(results).to_dict() == pytest.approx(expected)
        assert len(results.instances) == len(truth)
        return answers

    return check


def led_by(table, name, values):
    return table.assign(**{name: values})[[name, *table]]


BESIDE_ALGORITHMS = {
    "a count that bounds the scores": (led_by(COUNTS, "Tasks", COUNTS.max(axis=1) + 9), True, {}),
    "a ratio beside fractions": (TRUTH.assign(Skew=np.multiply(SHARES, 60)), True, "Skew"),
    "a share that would win": (led_by(TRUTH, "Minority", SHARES), False, "Minority"),
    "a constant that would win": (COUNTS.assign(cutoff=60), False, "cutoff"),
    "an optimum of 0": (led_by(TRUTH, "fmin", 0), False, "fmin"),
    "a ratio of two": (TRUTH.assign(x=(TRUTH.Aspen / TRUTH.Larch).round(3)), True, {}),
    "a geometric mean": (TRUTH.assign(G=np.exp(np.log(TRUTH).mean(axis=1)).round(4)), True, {}),
}
BESIDE_INSTANCES = {
    "a mean rank": (TRUTH.T.assign(R=TRUTH.rank(axis=1).mean()), True, {}),
    "a place": (TRUTH.T.assign(Pos=[6, 5, 4, 3, 2, 1]), True, {}),
    "a mean of something else": (TRUTH.T.assign(**{"Mean HNS": SHARES[:6]}), True, {}),
    "a count": (PERCENT.T.assign(Context=[8192, 4096, 32768, 8192, 2048, 4096]), True, {}),
    "an arrow the other way": (
        TRUTH.T.add_suffix(" ↑").assign(**{"ECE ↓": TRUTH.iloc[0] + 0.01}),
        True,
        {},
    ),
}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("case", BESIDE_ALGORITHMS | BESIDE_INSTANCES)
def test_what_stands_beside_the_scores(case, turned, check):
    table, higher, doubtful = (BESIDE_ALGORITHMS | BESIDE_INSTANCES)[case]
    answers = check((table.T if turned else table).to_csv(), higher)
    assert answers == (doubtful and {"ignore": doubtful})


@pytest.mark.parametrize("stacked", [False, True])
@pytest.mark.parametrize("table", [TRUTH, TRUTH.T])
def test_unknown_measures_side_by_side_are_asked_about(table, stacked, check):
    both = pd.concat({"ARI": table, "NMI": (table**0.5).round(3)}, axis=1).swaplevel(axis=1)
    both = both.rename_axis(columns=[None, None])
    flat = both.set_axis(both.columns.map("_".join), axis=1)
    assert check((both if stacked else flat).to_csv()) == {"score": "ARI"}


def test_sizes_of_models_side_by_side_are_algorithms(check):
    names = [f"{family}-{size}" for size in ("base", "large") for family in ("ash", "oak", "elm")]
    truth = TRUTH.set_axis(names, axis=1)
    assert check(truth.to_csv(), truth=truth) == {}


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [("rc", 0, 139), ("verdict", "AC", "WA"), ("check", "✓", "✗"), ("result", "SAT", "UNKNOWN")],
)
def test_failing_fast_wins_nothing(column, good, bad, check):
    failed = (LONG.method == "Aspen") & (LONG.dataset != "Pets")
    table = LONG.assign(time=LONG.time.mask(failed, 0.001), **{column: np.where(failed, bad, good)})
    truth = TRUTH.assign(Aspen=TRUTH.Aspen.where(TRUTH.index == "Pets", np.inf))
    assert check(table.to_csv(index=False), False, truth)["status"] == column


@pytest.mark.parametrize("cost", ["steps", "duration"])
def test_success_is_the_score_where_higher_is_better(cost, check):
    success = (TRUTH > 0.66).astype(int)
    table = success.stack().rename("success").reset_index().assign(**{cost: np.arange(60) * 7 + 3})
    check(table.to_csv(index=False), truth=success)


def test_a_long_table_with_unknown_names(check):
    table = LONG.set_axis(["openml_task", "library", "auc"], axis=1).assign(fit_time=np.arange(60))
    assert check(table.to_csv(index=False)) == {"algorithm": "library", "score": "auc"}


def test_the_mean_of_a_suite_among_its_tasks(check):
    table = pd.concat([TRUTH, TRUTH.mean().round(4).to_frame("suite").T]).rename_axis("task")
    assert check(table.stack().rename("acc").to_csv()) == {}


def test_sizes_that_tell_models_apart_make_variants(read_text):
    table = led_by(TRUTH.T, "Params", [7, 13] * 3).set_axis(np.repeat(METHODS[:3], 2))
    with pytest.raises(Question) as asked:
        read_text(table.rename_axis("method").to_csv())
    assert asked.value.suggestion["algorithm"] == ["method", "Params"]


def test_an_ignored_row_is_no_header(read_text):
    text = "Pipeline,NASA,,YAHOO,\n,MSL,SMAP,A1,A2\n" + TRUTH.T.iloc[:, :4].to_csv(header=False)
    assert read_text(text, ignore="Larch")[0].algorithms == tuple(METHODS[1:])


@pytest.mark.parametrize("gap", [False, True])
def test_a_mean_with_one_slip_or_gap_is_a_summary(gap, read_text):
    table = TRUTH.assign(Core=TRUTH.mean(axis=1).round(4))
    table.iloc[3, 0 if gap else -1] = np.nan if gap else 0.9
    assert read_text(table.to_csv())[0].algorithms == tuple(METHODS)


def test_a_suggestion_keeps_the_rows_that_are_ignored_already(read_text):
    with pytest.raises(Question) as asked:
        read_text(COUNTS.assign(cutoff=60).to_csv(), ignore="Toys")
    assert asked.value.suggestion == {"ignore": ["Toys", "cutoff"]}
