"""Real tables, against mean ranks that were computed without bayesrank."""

import numpy as np
import pytest

import bayesrank as br
from bayesrank.data.units.cells import summarise_runs

BFCL = [
    *(f"{language} Simple Function AST" for language in ("Python", "Java", "JavaScript")),
    *(f"{language} Simple Function Exec" for language in ("Python", "REST")),
    *(
        f"{kind} {check}"
        for kind in ("Multiple Functions", "Parallel Functions", "Parallel Multiple")
        for check in ("AST", "Exec")
    ),
    "Relevance Detection",
]
M4 = {"sheet": "Point Forecasts-Frequency"}


@pytest.mark.parametrize(
    ("name", "higher", "options", "shape", "best", "mean_rank"),
    [
        ("gh_2008.csv", True, {}, (30, 5), "C4.5", 2.1),
        ("gh_2010.csv", True, {}, (24, 4), "PDFC", 1.7708),
        ("blum_2015.csv", True, {}, (900, 8), "FrogCOL", 1.2244),
        ("blum_2015.csv", True, {"instance": "Size,Radius"}, (30, 8), "FrogCOL", 1.2),
        ("kcv_example.csv", True, {}, (10, 4), "AlgA", 1.7),
        ("benavoli_uci.csv", True, {}, (54, 5), "aode", 2.4444),
        ("ucr128_dl.csv", True, {"score": "accuracy"}, (128, 8), "resnet", 2.1602),
        ("cd_diagram_example.csv", True, {}, (15, 5), "clf3", 1.5333),
        ("nascar.csv", False, {}, (36, 87), "PJ Jones", 4),
        ("flowshop_taillard.csv", False, {}, (120, 5), "AGA", 1.6417),
        ("cec2017_d10_final.csv", False, {}, (30, 10), "EBOwithCMAR", 3.0833),
        ("cec2017_d10_anytime.csv", False, {}, (30, 10), "IDEbestNsize", 2.9167),
        (
            "saes_multiobjective.csv",
            True,
            {"where": {"MetricName": "HV"}},
            (12, 7),
            "AutoMOPSOD",
            2.3333,
        ),
        (
            "saes_multiobjective.csv",
            False,
            {"where": {"MetricName": "IGD+"}},
            (12, 7),
            "AutoMOPSOD",
            2.25,
        ),
        ("messy/dl4tsc_mean_std.csv", True, {}, (85, 9), "ResNet", 2.0059),
        ("messy/openrl_plus_minus.csv", True, {}, (6, 3), "openrlbenchmark/jaxrl/sac ({})", 1),
        (
            "messy/bfcl_percent.csv",
            True,
            {"score_columns": BFCL},
            (12, 49),
            "Claude-3.5-Sonnet-20240620 (Prompt)",
            4.2917,
        ),
        ("messy/m4_evaluation_and_ranks.xlsx", False, M4 | {"score": "sMAPE"}, (6, 59), "237", 5.5),
        ("messy/m4_evaluation_and_ranks.xlsx", False, M4 | {"score": "OWA"}, (6, 59), "237", 5),
        ("messy/convtran_table1.xlsx", True, {}, (32, 8), "ConvTran", 2.7188),
        ("messy/usrl_ucr_gaps.csv", True, {}, (128, 15), "HIVE-COTE", 3.1882),
        ("messy/pyod_roc_zeros.csv", True, {}, (17, 34), "IForest", 9.3529),
        ("messy/ppsn_blank_rows.csv", True, {}, (85, 7), "PPSN", 2.2471),
    ],
)
def test_published_tables(name, higher, options, shape, best, mean_rank, real_data, read_text):
    results, _ = read_text(real_data / name, higher_is_better=higher, **options)
    ranks = summarise_runs(results).mean_ranks()
    assert (len(results.instances), len(results.algorithms)) == shape
    assert results.algorithms[np.nanargmin(ranks)] == best
    assert np.nanmin(ranks) == pytest.approx(mean_rank, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ucr128_dl.csv", {}, "'precision', 'accuracy', 'recall', 'duration'"),
        ("saes_multiobjective.csv", {}, "where="),
        ("messy/m4_evaluation_and_ranks.xlsx", {}, "sheet="),
        ("messy/m4_evaluation_and_ranks.xlsx", M4, "'sMAPE', 'MASE', 'OWA'"),
    ],
)
def test_published_tables_that_need_a_choice(name, options, message, real_data):
    with pytest.raises(br.InputError, match=message):
        br.read(real_data / name, higher_is_better=True, **options)


def test_clean_tables_warn_of_nothing(cases, read_text):
    warned = {path.name: read_text(path)[1] for path in cases.glob("*.csv")}
    assert set(warned.values()) == {""}


def test_labels_stay_text(cases, read_text):
    assert {"1", "01", "1.0"} < set(read_text(cases / "lookalike_ids.csv")[0].instances)
    results, _ = read_text(cases / "names_like_missing.csv")
    assert set(results.algorithms) == {"None", "NA", "dropout"}
    assert "null" in results.instances
    header = (cases / "markup_names.csv").read_text(encoding="utf-8").splitlines()[0]
    assert read_text(cases / "markup_names.csv")[0].algorithms == tuple(header.split(",")[1:])
