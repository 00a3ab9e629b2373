import io
import re

import pandas as pd
import pytest

import bayesrank as br
from bayesrank import tables

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


@pytest.fixture(scope="module")
def read(cases):
    return lambda name: br.read(cases / f"{name}.csv", higher_is_better=False)


@pytest.fixture(scope="module")
def fit(read):
    return br.fit(read("long_names"), draws=300, rng=1, progress=False)


def all_tables(fit, format):
    return [
        tables.summary(fit, format=format),
        tables.pairs(fit, format=format),
        tables.tests(fit.results, format=format),
        tables.tests(br.baselines.friedman(fit.results), format=format),
        tables.tests(br.baselines.omnibus(fit.results), format=format),
        tables.scores(fit.results, format=format),
        tables.scores(fit.results, per_instance=True, format=format),
    ]


@pytest.mark.parametrize("format", ["table", "markdown", "html", "latex"])
def test_every_table_states_the_direction(fit, format):
    for text in all_tables(fit, format):
        assert "lower is better" in " ".join(text.lower().split())


def test_every_table_compiles_and_fits_the_page(fit, read, typeset):
    others = [
        tables.scores(read("markup_names").normalise("deviation"), per_instance=True),
        tables.scores(read("failed_runs"), label="tab:failed"),
        tables.scores(br.datasets.tsp(), by="size"),
        tables.proportions(0.01),
    ]
    text = typeset("\\clearpage\n".join([*all_tables(fit, "latex"), *others]))
    assert all(words in text for words in ("P(strongest)", "$cost$", "∞", "(4,0)", "n = 15"))


def test_the_usual_tables_are_not_split(fit):
    assert tables.summary(fit).count("toprule") == 1
    assert tables.tests(br.datasets.tsp()).count("toprule") == 1


def test_the_csv_summary_is_the_summary(fit):
    text = tables.summary(fit, format="csv", level=0.9)
    table = pd.read_csv(io.StringIO(text), index_col=0)
    pd.testing.assert_frame_equal(table, fit.summary(level=0.9), check_index_type=False, rtol=1e-12)


def test_a_sampled_zero_is_a_bound_and_an_observed_one_is_not(fit):
    text = tables.summary(fit, format="table", columns=["prob_strongest", "win_share"])
    assert re.fullmatch(r"R +<0\.0+1 +0\.000", text.splitlines()[-1])


def test_each_pair_stands_once(fit):
    table = pd.read_csv(io.StringIO(tables.pairs(fit, format="csv")))
    assert len(table) == 6
    assert (table["prob_beats"] > 0.5).all()
    table = pd.read_csv(io.StringIO(tables.pairs(fit, control="R", format="csv")))
    assert table["algorithm"].tolist() == ["R"] * 3


def test_holm_pvalues_are_printed(read):
    text = tables.tests(read("holm_steps"), format="table")
    assert re.findall(r"(0\.\d+) +better", text) == ["0.039", "0.0059", "0.039"]


def test_scores_get_the_digits_that_tell_the_best_apart():
    scores = pd.DataFrame({"a": [1.000001, 5.0], "b": [1.000002, 5.0], "c": [2.0, 7.0]})
    text = tables.scores(
        br.read(scores, higher_is_better=False), per_instance=True, format="markdown"
    )
    assert re.findall(r"\*\*(.*?)\*\*", text) == ["1.000001", "5", "5"]
    assert "1.000002" in text


def test_a_large_maximum_leaves_the_means_their_decimals():
    small = {"a": 30, "b": 20, "c": 19.9, "d": 10, "e": 0}
    scores = pd.DataFrame({name: [1000] + [score] * 9 for name, score in small.items()})
    text = tables.scores(br.read(scores, higher_is_better=True), format="markdown")
    rows = [[cell.strip() for cell in row.split("|")] for row in text.splitlines() if "|" in row]
    columns = {column[0]: column[2:] for column in zip(*rows, strict=True)}
    assert columns["Mean"] == ("127.0", "118.0", "117.9", "109.0", "100.0")
    assert set(columns["Max"]) == {"1000"}


def test_the_wrong_kind_of_input_is_refused(fit):
    for draw, given in ((tables.summary, fit.results), (tables.scores, fit), (tables.tests, fit)):
        with pytest.raises(br.InputError, match="Got a"):
            draw(given)
    with pytest.raises(br.InputError, match="Give a key"):
        tables.summary(fit, label="a}b")
