import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank._core.notes import note_of
from bayesrank.reporting.document import Notice
from bayesrank.reporting.sections import checks

pytestmark = pytest.mark.usefixtures("undrawn")


def numbers_after(opening, text):
    return [float(n) for n in re.findall(r"\d+\.\d+", text.partition(opening)[2].split(". ")[0])]


def test_the_answer_gives_the_closed_form_in_the_digits_of_the_table(
    cases, fitted, composed, text_of
):
    document = composed(fitted(cases / "two_algorithms.csv", higher_is_better=False))
    answer = text_of(document.answer)
    assert document.headline == "ash is the strongest algorithm"
    # Beta(8, 2)
    assert numbers_after("strongest of the 2", answer) == pytest.approx([251 / 256], abs=0.015)
    assert numbers_after("ranking first is", answer) == pytest.approx(
        [0.8, 0.5175, 0.9719, 0.2], abs=0.03
    )
    summary = next(table for table in document.tables if table.name == "summary")
    row = next(r for r in summary.render(format="table").splitlines() if r.startswith("ash "))
    best, low, high, strongest, wins = row.split()[1:6]
    assert f"{best} (95% credible interval {low} to {high}) for ash" in answer
    assert f"is {strongest}." in answer
    assert f"win share of {wins} over 8 instances" in answer
    assert "fewer than 20 instances" in answer
    everything = text_of(document.blocks())
    assert "its win rate against birch is 0.875" in everything
    assert "tell the two apart" in everything
    assert "found no significant misfit" in text_of([document.methods])
    # The chi-square form is significant here, and the exact one is not.
    assert "Friedman test does not reject" in everything
    assert "exact p-value 0.070" in everything


def test_the_direction_decides_the_winner_and_every_table_states_it(cases, fitted, composed):
    document = composed(fitted(cases / "two_algorithms.csv", higher_is_better=True))
    assert document.headline == "birch is the strongest algorithm"
    for table in document.tables:
        assert "higher is better" in table.render(format="html").lower(), table.name


@pytest.mark.parametrize(
    ("case", "headline"),
    [
        ("all_identical", "No winner: the algorithms tie on every instance"),
        ("never_wins", "No clear winner"),
        ("failed_runs", "No clear winner"),  # the leader is the strongest with 0.893
        ("unequal_runs", "No clear winner"),
    ],
)
def test_no_winner_is_claimed_where_there_is_none(cases, fitted, composed, case, headline):
    assert composed(fitted(cases / f"{case}.csv", higher_is_better=False)).headline == headline


def test_draws_that_did_not_converge_name_no_winner(fitted, composed, text_of):
    fit = fitted(br.Results.from_orderings([["a", "b"]] * 30), draws=20)
    document = composed(fit)
    assert document.headline == "No reliable answer: the sampler did not converge"
    assert "provisional" in text_of(document.answer)
    assert "did not converge" in text_of([document.methods])


def test_a_failed_check_stands_beside_the_headline(fitted, composed, text_of):
    orderings = [["steady", "b", "c", "wild"], ["wild", "steady", "c", "b"]]
    document = composed(fitted(br.Results.from_orderings(orderings, counts=[120, 80])))
    assert document.headline == "steady is the strongest algorithm, but the model fails a check"
    cautions = [b for b in document.answer if isinstance(b, Notice) and b.kind == "caution"]
    assert "'wild' comes first on 40%" in text_of(cautions)
    assert '`model="two-stage"`' in text_of(cautions)
    assert "fewer than 20" not in text_of(document.answer)
    assert "200 instances" in document.subtitle
    assert "found a significant misfit" in text_of([document.methods])


@pytest.mark.parametrize(
    ("observed", "misfit", "explained"),
    [(0.3, False, False), (0.5, False, True), (0.5, True, False)],
)
def test_a_dot_outside_its_range_is_explained(observed, misfit, explained):
    shares = pd.DataFrame({"observed": [observed], "ci_low": 0.2, "ci_high": 0.4, "misfit": misfit})
    assert bool(checks._not_misfits(shares)) == explained


@pytest.mark.parametrize(("n", "noted"), [(19, True), (20, False)])
def test_the_note_on_few_observations_ends_at_twenty(fitted, composed, text_of, n, noted):
    document = composed(fitted(br.Results.from_orderings([["a", "b"]] * n)))
    assert ("fewer than 20" in text_of(document.answer)) is noted


def test_gaps_are_told_and_get_the_test_that_allows_them(fitted, composed, text_of):
    orderings = [["a", "b", "c"]] * 22 + [["a", "b", "d"]] * 3
    document = composed(fitted(br.Results.from_orderings(orderings)))
    assert "Scores are missing" in text_of(document.answer)
    assert "1 of the 4 algorithms has fewer than 20" in text_of(document.answer)
    assert "Skillings-Mack" in text_of([document.methods])
    assert "skillings1981use" in document.bibtex
    # c and d never meet.
    assert "of 5 pairs apart; 1 more could not be tested." in text_of(document.blocks())


def test_a_test_that_was_asked_for_and_cannot_run_is_an_error(cases, fitted, composed):
    fit = fitted(cases / "missing_score.csv", higher_is_better=True)
    with pytest.raises(br.InputError, match="nemenyi"):
        composed(fit, test="nemenyi")


def test_a_figure_that_does_not_apply_is_explained(cases, fitted, composed, text_of, monkeypatch):
    def refuse(*_, **__):
        raise br.InputError("There is too much to draw.")

    monkeypatch.setattr(br.plots, "weights", refuse)
    document = composed(fitted(cases / "direction.csv", higher_is_better=False), test="nemenyi")
    everything = text_of(document.blocks())
    assert "The figure 'weights' is left out. There is too much to draw." in everything
    assert "The critical difference is 1.35." in everything


def test_the_methods_state_every_choice(cases, fitted, composed, text_of):
    options = {"prior": 0.5, "depth": 1, "combine_runs": "median", "tolerance": 0.25}
    fit = fitted(cases / "unequal_runs.csv", higher_is_better=False, **options)
    document = composed(fit, level=0.9, alpha=0.01)
    methods = text_of([document.methods])
    for statement in [
        "lower is better",
        "Dirichlet(0.5)",
        "Only the first place",
        "summarised by their median",
        "within 0.25",
        "seed 1,",
        "90% equal-tailed",
        "at the 1% level",
        "by the median of its runs",
        "percentage deviation from the best score observed on each instance",
        f"bayesrank {br.__version__}",
        f"PyMC {fit.versions['pymc']}",
    ]:
        assert statement in methods
    references = next(table for table in document.tables if table.name == "references")
    best = pd.read_csv(cases / "unequal_runs.csv").groupby("problem")["score"].min()
    assert set(references.render(format="csv").split()[1:]) == {f"{p},{s}" for p, s in best.items()}


def test_strata_name_their_own_leaders(fitted, composed, text_of):
    kind = np.repeat(["small", "medium", "large"], 12)
    table = pd.DataFrame(
        {"instance": range(36), "kind": kind, "a": 2.0 * (kind == "large"), "b": 1}
    )
    fit = fitted(table, higher_is_better=False, by="kind", independent=True)
    document = composed(fit)
    assert document.headline == "a is the strongest algorithm overall"
    assert "is a in 2 and b in 1." in text_of(document.answer)
    assert "All 3 strata have fewer than 20" in text_of(document.answer)
    assert "gives way to b at kind = large" in text_of(document.blocks())
    assert "was fitted alone" in text_of([document.methods])
    assert composed(fit.at(kind="large")).headline == "b is the strongest algorithm for kind=large"


@pytest.fixture(scope="module")
def crossing():
    """`early` wins on the sizes below 50, and `late` on those above."""
    size = np.repeat([20, 40, 60, 80], 25)
    return pd.DataFrame({"instance": range(100), "size": size, "early": size, "late": 50})


def test_pooled_strata_have_their_table_and_their_prior(crossing, fitted, composed, text_of):
    results = br.read(crossing, higher_is_better=False, descriptors="size")
    fit = fitted(results, by="size")
    document = composed(fit)
    assert document.headline == "No clear winner"
    assert re.search(r"4 strata of size.* is \w+ in 2 and \w+ in 2\.", text_of(document.answer))
    table = next(table for table in document.tables if table.name == "strata")
    rows = pd.read_csv(io.StringIO(table.render(format="csv")))
    assert list(rows["algorithm"]) == ["early", "early", "late", "late"]
    assert rows["prob_best"][3] == pytest.approx(fit.at(size=80).prob_best()["late"])
    assert {"strata", "strata-scores"} <= {figure.name for figure in document.figures}
    methods = text_of([document.methods])
    assert "half-normal(1) prior" in methods
    assert "The strata counted equally" in methods


def test_a_covariate_tells_where_the_lead_passes(crossing, fitted, composed, text_of):
    results = br.read(crossing, higher_is_better=False, descriptors="size")
    document = composed(fitted(results, covariates="size"))
    assert "As size grows, the lead passes from early to late." in text_of(document.answer)
    place = re.search(r"at about size = ([\d.]+)", text_of(document.blocks()))
    assert float(place[1]) == pytest.approx(50, abs=2)
    assert "covariate-1" in {figure.name for figure in document.figures}
    assert "slopes of scale 2;" in text_of([document.methods])


def test_the_report_of_a_loaded_fit_needs_no_pymc(cases, fitted, tmp_path):
    fit = fitted(cases / "two_algorithms.csv", higher_is_better=False, prior="learned")
    fit.save(tmp_path / "fit.nc")
    script = (
        "import sys, bayesrank as br; br.report(br.load('fit.nc'), 'report.html'); "
        "assert 'pymc' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "log-normal(0, 1)" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_traces_add_the_curves_and_the_note_on_seconds(traces, fitted, composed, text_of):
    fit = fitted(traces, higher_is_better=False, effort="seconds", score="cost")
    document = composed(fit, target=8)
    answer = text_of(document.answer)
    assert document.headline == "stayer is the strongest algorithm"
    assert "on a new run" in answer
    assert "The lead depends on the budget: sprint and stayer" in answer
    assert "Effort is given in seconds alone" in answer
    assert "Mann-Whitney" in answer
    assert "The p-value curves give one-sided p-values" in text_of([document.methods])
    drawn = {figure.name for figure in document.figures}
    assert {"quality", "best-along-effort", "pvalues", "success", "time-to-target"} <= drawn
    assert "effort" not in [section.name for section in composed(fit, curves=False).sections]


def test_one_algorithm_is_described(traces, composed):
    alone = traces[traces["algorithm"] == "sprint"]
    document = composed(br.read(alone, higher_is_better=False, effort="seconds", score="cost"))
    assert document.headline == "Only sprint was run, so there is nothing to rank"
    assert [figure.name for figure in document.figures] == ["scores", "quality"]


@pytest.mark.parametrize(("combine_runs", "in_summary"), [("mean", True), ("median", False)])
def test_the_summary_prints_no_mean_rank_but_the_tests_own(
    cases, fitted, composed, combine_runs, in_summary
):
    fit = fitted(cases / "unequal_runs.csv", higher_is_better=False, combine_runs=combine_runs)
    summary = next(table for table in composed(fit).tables if table.name == "summary")
    assert ("Mean rank" in summary.render(format="html")) is in_summary
    assert "mean_rank" in summary.render(format="csv")


def test_a_paper_names_no_variable_of_the_model(cases, fitted, composed):
    options = {"model": "two-stage", "draws": 30, "chains": 2}
    fit = fitted(cases / "direction.csv", higher_is_better=False, **options)
    notes = [note_of(each.text) for each in composed(fit).answer if isinstance(each, Notice)]
    note = next(note for note in notes if "have not converged" in note.finding)
    assert "'" not in note.finding and "`fit.diagnostics` marks '" in note.remedy
