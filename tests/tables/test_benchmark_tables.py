import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bayesrank as br
from bayesrank import tables

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")
NAMES = ["jSO", "EBOwithCMAR", "LSHADE_SPACMA", "RB-IPOP-CMA-ES", "MM_OED", "IDEbestNsize"]
NAMES += ["DES", "PPSO", "DYYPO", "TLBO-FL"]
TWO_COLUMNS = r"\usepackage{graphicx}\usepackage[textwidth=7in,textheight=9in]{geometry}"


@pytest.fixture(scope="module")
def runs():
    """Ten algorithms on 30 functions, whose errors span twelve powers of ten."""
    rng = np.random.default_rng(1)
    levels = {"instance": [f"F{n}" for n in range(1, 31)], "algorithm": NAMES, "run": range(9)}
    frame = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    scale = np.repeat(np.linspace(-9, 3, 30), 90) + np.repeat(rng.normal(0, 0.3, 300), 9)
    return frame.assign(error=10 ** rng.normal(scale, 0.3), kind=np.repeat(["a", "b", "c"], 900))


def read(frame, **options):
    return br.read(frame, **{"higher_is_better": False, "descriptors": "kind"} | options)


def as_frame(text, n_labels):
    return pd.read_csv(io.StringIO(text), index_col=list(range(n_labels)))


@pytest.mark.parametrize("higher", [False, True])
def test_means_deviations_and_signs_are_those_of_pandas_and_scipy(runs, higher):
    options = {"control": "DES", "zero_below": 1e-8}
    results = read(runs, higher_is_better=higher)
    found = as_frame(tables.instances(results, format="csv", **options), 2).sort_index()
    errors = runs["error"].mask(runs["error"] <= 1e-8, 0)
    cells = errors.groupby([runs["instance"], runs["algorithm"]])
    assert_allclose(found[["mean", "sd"]], cells.agg(["mean", "std"]))
    best = cells.mean().groupby("instance").transform("max" if higher else "min")
    assert found["best"].tolist() == (cells.mean() == best).tolist()
    counts = {name: [0, 0, 0] for name in NAMES}
    for (instance, name), own in cells:
        control = cells.get_group((instance, "DES"))
        if name != "DES" and len({*own, *control}) == 18:  # SciPy is exact only without ties
            test = stats.mannwhitneyu(control, own, method="exact")
            ahead = (test.statistic > 40.5) == higher
            verdict = "undecided" if test.pvalue > 0.05 else "better" if ahead else "worse"
            assert found.loc[(instance, name), "pvalue"] == pytest.approx(test.pvalue)
            assert found.loc[(instance, name), "verdict"] == verdict
        if name != "DES":
            verdict = found.loc[(instance, name), "verdict"]
            counts[name][["better", "undecided", "worse"].index(verdict)] += 1
    lines = tables.instances(results, format="markdown", **options).splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:])
    assert header[1] == "DES"
    for name, *column in list(zip(header, *rows, strict=True))[2:]:
        assert column[30] == "/".join(map(str, counts[name]))
        assert [[cell[-1] for cell in column[:30]].count(sign) for sign in "+=−"] == counts[name]


def test_the_published_mean_ranks_of_cec_2017():
    path = Path(__file__).parents[3] / "shared" / "data" / "cec2017_d10_final.csv"
    if not path.exists():
        pytest.skip("the results of CEC 2017 are not here")
    results = br.read(path, higher_is_better=False)
    for threshold, rank in ((0, "6.50"), (1e-8, "6.17")):
        text = tables.instances(results, control="DES", zero_below=threshold, format="table")
        assert text.splitlines()[-1].split()[2] == rank


def test_close_means_get_digits_and_a_failure_has_no_spread():
    costs = {"A": [14033, 14033, 1.0001, 1.0003], "B": [14034, 14036, 1.001, np.inf]}
    frame = pd.DataFrame(costs).assign(instance=list("ppqq"), run=[1, 2, 1, 2])
    text = tables.instances(br.read(frame, higher_is_better=False), format="markdown")
    assert re.search(r"\*\*14033\*\* ± 0 \| +14035 ± 1.41 \|", text)
    assert re.search(r"\*\*1.00\*\* ± 1.41e-04 \| +inf \|", text)
    assert "An infinite score is a failure" in text


def test_deviations_are_means_of_runs_and_then_of_instances(runs):
    some = runs.drop(index=runs.index[::7]).assign(error=lambda frame: frame["error"] + 100)
    best = some.groupby("instance")["error"].transform("min")
    gaps = some.assign(gap=100 * (some["error"] / best - 1))
    by_instance = gaps.groupby(["kind", "instance", "algorithm"])["gap"].mean().unstack()
    found = as_frame(tables.deviations(read(some), by="kind", format="csv"), 1)
    assert_allclose(found, by_instance.groupby("kind").mean()[found.columns], atol=1e-10)
    last = tables.deviations(read(some), by="kind", format="table").splitlines()[-1].split()
    printed = [float(cell.rstrip("*")) for cell in last[2:]]
    assert last[:2] == ["All", "30"] and last[2].endswith("*")
    assert_allclose(printed, by_instance.mean().sort_values(), atol=0.005)


def test_ten_algorithms_fit_one_upright_table_across_a_page(runs, typeset):
    latex = tables.instances(read(runs), control="jSO", width=7, highlight="jSO")
    assert latex.count(r"\begin{table*}") == latex.count("toprule") == 1
    assert "rotatebox" not in latex and r"\textbf{jSO}" in latex
    assert "F30" in typeset(latex, preamble=TWO_COLUMNS)


def test_names_are_not_broken_where_there_is_room(runs):
    latex = tables.instances(read(runs[runs["algorithm"].isin(NAMES[:7])]), width=7)
    assert "& EBOwithCMAR " in latex and "& RB-IPOP-CMA-ES " in latex


def test_a_narrow_page_turns_the_table_and_keeps_its_columns_together(runs, typeset):
    results = read(runs)
    for latex in (
        tables.instances(results, control="jSO"),
        tables.scores(results, per_instance=True, width=4.75),
    ):
        assert latex.count("rotatebox") == latex.count("toprule") == latex.count("TLBO-") > 0
        assert [int(n) for n in re.findall(r"^F(\d+) &", latex, re.MULTILINE)] == [*range(1, 31)]
        assert "Mean rank" in typeset(latex, preamble=r"\usepackage{graphicx}")


@pytest.mark.parametrize(
    ("format", "bold"),
    [("latex", r"\textbf{a\_b}"), ("html", "<strong>a_b</strong>"), ("markdown", "**a_b**")],
)
def test_a_highlighted_name_is_bold_as_a_row_and_as_a_column(format, bold):
    frame = pd.DataFrame({"x": [1.0, 2.0]}, ["a_b", "c"])
    for table in (frame, frame.T):
        assert tables.render(table, format=format, highlight="a_b").count(bold) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "jS0"}, "Did you mean 'jSO'"),
        ({"highlight": "jS0"}, "Did you mean 'jSO'"),
        ({"width": 252}, "Give inches"),
        ({"zero_below": -1}, "at least 0"),
        ({"test": "t"}, "Choose from"),
    ],
)
def test_what_cannot_be_tabulated_is_refused(runs, options, message):
    with pytest.raises(br.InputError, match=message):
        tables.instances(read(runs), **options)


def test_signs_need_repeated_runs(runs):
    with pytest.raises(br.InputError, match="needs repeated runs"):
        tables.instances(read(runs[runs["run"] == 0]), control="jSO")
