"""Published tables in many styles, against the truth that their index gives."""

import json

import pandas as pd
import pytest

import bayesrank as br
from bayesrank._core.questions import Question
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.files import gather
from bayesrank.readers.parsing.several_files import table_of_files
from bayesrank.readers.parsing.table import Account

PLAIN = [
    "proteingym.csv",
    "dreamer_baselines.json",
    "jmetalpy_igd.tex",
    "talent_regression.md",
    "sat2023_main.csv",
    "multirocket.csv",
    "livebench.csv",
    "weasel2.csv",
    "embedders.tex",
]
ASKED = [
    "qpbenchmark.csv",
    "fev.csv",
    "open_asr.csv",
    "sbibm.csv",
    "iwoa_summary.tex",
    "moleculeace.csv",
    "orion.xlsx",
    "opal_cami.tsv",
    "jobshop",
]
WIDE = {
    **{f"published/{name}": {} for name in PLAIN if name != "weasel2.csv"},
    "published/open_asr.csv": {"algorithms_as_rows": True},
    "published/orion.xlsx": {"sheet": "0.7.1-F1-Scores"},
    **{name: {} for name in ("gh_2008.csv", "gh_2010.csv", "blum_2015.csv", "kcv_example.csv")},
    **{
        f"messy/{name}": {}
        for name in (
            "openrl_plus_minus.csv",
            "usrl_ucr_gaps.csv",
            "convtran_table1.xlsx",
            "pyod_roc_zeros.csv",
            "dl4tsc_mean_std.csv",
            "ppsn_blank_rows.csv",
            "bfcl_percent.csv",
        )
    },
    "messy/m4_evaluation_and_ranks.xlsx": {"sheet": "Point Forecasts-Frequency", "score": "OWA"},
}


@pytest.fixture
def truth(real_data, name):
    index = json.loads((real_data / "published" / "index.json").read_text("utf-8"))
    return next(entry for entry in index if entry["name"] == name)


def check(results, truth, mean_ranks):
    shape = (len(results.algorithms), len(results.instances))
    assert shape == (truth["n_algorithms"], truth["n_instances"])
    top = {name.replace(" / ", ", "): rank for name, rank in truth["top3"].items()}
    assert mean_ranks(results)[list(top)].to_dict() == pytest.approx(top, abs=1e-4)


@pytest.mark.parametrize("name", PLAIN)
def test_tables_that_need_no_option(name, truth, real_data, read_text, mean_ranks):
    results, _ = read_text(
        real_data / "published" / name, higher_is_better=truth["higher_is_better"]
    )
    check(results, truth, mean_ranks)


@pytest.mark.parametrize("name", ASKED)
def test_tables_that_need_one_question(name, truth, real_data, read_text, mean_ranks):
    path, direction = (
        real_data / "published" / name,
        {"higher_is_better": truth["higher_is_better"]},
    )
    with pytest.raises(Question) as asked:
        read_text(path, **direction)
    answers = asked.value.suggestion
    if name == "opal_cami.tsv":
        # Any taxonomic rank would do, and the index has picked one of those on offer.
        assert read_text(path, **direction, **answers)[0].algorithms
        answers = {"where": truth["options"]["where"]}
        assert answers in [choice.keywords for choice in asked.value.points[-1].choices]
    check(read_text(path, **direction, **answers)[0], truth, mean_ranks)
    check(read_text(path, **direction, **truth["options"])[0], truth, mean_ranks)


def turned_tables(path, results, sheet):
    """The cells as written, and the scores alone under the table's corner and under none."""
    table = table_of_files(gather([path]), Options(sheet=sheet), Account())
    cells = pd.DataFrame({c.name: c.cells.to_pylist() for c in table.columns})
    labels = [
        c for c in table.columns if results.reading.roles.get(c.name) in {"algorithm", "instance"}
    ]
    label = next((c for c in labels if not c.is_numeric), table.columns[0])
    yield cells.set_index(label.name).T.rename_axis(label.heading).to_csv()
    scores = results.to_frame().groupby(["instance", "algorithm"], observed=True)["score"].mean()
    scores = scores.unstack("algorithm" if "rows" in results.reading.layout else "instance")
    for corner in {"" if label.is_numeric else label.heading, ""}:
        yield scores.rename_axis(corner).to_csv()


def test_wide_tables_on_their_side_give_the_same_ranks_or_a_question(
    real_data, read_text, mean_ranks
):
    populations = {f"populations/{path.name}": {} for path in (real_data / "populations").iterdir()}
    outcomes = {}
    for name, options in (WIDE | populations).items():
        try:
            results, _ = read_text(real_data / name, **options)
        except Question as question:
            results, _ = read_text(real_data / name, **options | question.suggestion)
        for form, text in enumerate(turned_tables(real_data / name, results, options.get("sheet"))):
            try:
                turned = mean_ranks(read_text(text)[0]).to_dict()
                same = turned == pytest.approx(mean_ranks(results).to_dict())
                outcomes[name, form] = "same" if same else "another answer"
            except Question:
                outcomes[name, form] = "question"
            except br.InputError as error:
                outcomes[name, form] = str(error)
    # As written, these have no names for their instances, or several measures in their header.
    for name in ("blum_2015.csv", "kcv_example.csv", "messy/m4_evaluation_and_ranks.xlsx"):
        del outcomes[name, 0]
    assert {key: each for key, each in outcomes.items() if each not in {"same", "question"}} == {}
