import io

import pandas as pd
import pytest

import bayesrank as br
from bayesrank.reporting import latex
from bayesrank.reporting.document import Notice

pytestmark = pytest.mark.usefixtures("undrawn")


def cautions(document):
    return [b for b in document.answer if isinstance(b, Notice) and b.kind == "caution"]


def rows(document, name):
    table = next(table for table in document.tables if table.name == name)
    return pd.read_csv(io.StringIO(table.render(format="csv")), index_col="algorithm")


@pytest.fixture(scope="module")
def bundled(both):
    return both(br.datasets.tsp())


def test_the_two_stage_answer_leads_and_the_plain_one_stands_beside_it(bundled, composed, text_of):
    document = composed(*bundled, curves=False)
    assert document.headline == "Annealing is the strongest algorithm"
    assert not cautions(document)
    row = rows(document, "models").loc["Annealing"]
    assert row["ci_low"] < row["win_share"] < row["ci_high"]
    assert row["plackett_luce_ci_high"] < row["win_share"]
    assert row["plackett_luce_prob_best"] == pytest.approx(0.42, abs=0.01)
    answer = text_of(document.answer)
    assert f"ranking first is {row['prob_best']:.3f} " in answer
    assert (
        f"gives Annealing a probability of ranking first of {row['plackett_luce_prob_best']:.3f} "
        in answer
    )
    assert "Annealing wins more often than its lower places suggest" in text_of(document.blocks())
    assert "two-stage Plackett-Luce" in text_of([document.methods])


def test_a_plain_fit_leads_its_report_and_the_wins_contradict_it(bundled, composed, text_of):
    document = composed(bundled[1], curves=False)
    assert document.headline.startswith("No clear winner, and the ")
    assert "Annealing has a win share of 0.593 over 48 instances" in text_of(cautions(document))
    assert 'model="two-stage"' in text_of(cautions(document))
    assert "models" not in {table.name for table in document.tables}
    lines = latex.to_files(document)["section.tex"].decode().splitlines()
    assert not any("model=" in line for line in lines if not line.startswith("%"))


def test_a_model_that_was_named_is_the_only_one(both):
    results = br.Results.from_orderings([["a", "b", "c"], ["b", "a", "c"]])
    for model in ("plackett-luce", "two-stage"):
        fit, beside = both(results, model=model)
        assert (fit.settings.model, beside) == (model, None)


def test_without_lower_places_the_two_models_are_one(both):
    fit, beside = both(br.Results.from_orderings([["a", "b", "c"], ["b", "a", "c"]]), depth=1)
    assert (fit.settings.model, beside) == ("plackett-luce", None)


def test_a_fit_keeps_its_settings(bundled, tmp_path):
    with pytest.raises(br.InputError, match="Leave out `model=`"):
        br.report(bundled[0], tmp_path / "report.html", model="plackett-luce")


def test_a_steady_runner_up_is_not_called_the_strongest_without_a_word(both, composed):
    orderings = [["wild", "steady", "b", "c", "d"], ["steady", "c", "d", "b", "wild"]]
    two_stage, plain = both(br.Results.from_orderings(orderings, counts=[60, 30]))
    assert composed(plain).headline == "steady is the strongest algorithm, but wild wins more often"
    assert composed(two_stage, plain).headline == "wild is the strongest algorithm"


def test_the_contenders_on_the_hypervolume_are_those_that_win(real_data, both, composed, text_of):
    where = {"MetricName": "HV"}
    results = br.read(real_data / "saes_multiobjective.csv", where=where, higher_is_better=True)
    two_stage, plain = both(results)
    opening = text_of(composed(two_stage, plain).answer[:1])
    assert "AutoMOPSOZ" in opening and "SMPSO" not in opening
    alone = composed(plain)
    assert alone.headline.startswith("No clear winner, and the ")
    assert "AutoMOPSOZ has a win share of 0.423" in text_of(cautions(alone))
    assert "leaves AutoMOPSOZ out of the contenders" in text_of(cautions(alone))


def test_the_interval_on_the_ucr_table_holds_the_wins(real_data, both, composed, text_of):
    results = br.read(real_data / "ucr128_dl.csv", score="accuracy", higher_is_better=True)
    two_stage, plain = both(results)
    row = rows(composed(two_stage, plain), "models").loc["resnet"]
    assert row["ci_low"] < 0.478 < row["ci_high"]
    assert row["plackett_luce_prob_best"] == pytest.approx(0.372, abs=0.005)
    alone = composed(plain)
    assert alone.headline.startswith("resnet is the strongest algorithm, but the ")
    assert "resnet has a win share of 0.478 over 128 instances" in text_of(cautions(alone))


def test_a_share_states_its_true_denominator(cases, both, composed, text_of):
    fits = both(br.read(cases / "missing_score.csv", higher_is_better=True))
    answer = text_of(composed(*fits).answer)
    assert "win share of 1.000 over the 5 instances on which it met a rival" in answer


def test_the_curves_use_the_leading_model(traces, both, composed, monkeypatch):
    def refuse(_, **options):
        raise br.InputError(options["model"])

    third = traces[traces["algorithm"] == "stayer"].assign(algorithm="third", cost=40.0)
    results = br.read(
        pd.concat([traces, third]), higher_is_better=False, effort="seconds", score="cost"
    )
    monkeypatch.setattr(br.anytime, "analyse", refuse)
    with pytest.raises(br.InputError, match="two-stage"):
        composed(*both(results), target=8)
