import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesrank._core.errors import InputError

RUN = [(1, 10, [(1, 5.0), (4, 2.0), (10, 9.0)])]
DAT = "a/data_f1/IOHprofiler_f1_DIM2.dat"
LEGACY = {
    "IOHprofiler_f3.info": (
        "suite = 'PBO', funcId = 3, DIM = 16, algId = '(1+1) EA, fast', algInfo = 'x'\r\n%\r\n"
        "data_f3\\IOHprofiler_f3_DIM16.dat, 1:50|7.0e+00, 1:0|0,\r\n1:50|9.0e+00"
    ),
    "data_f3/IOHprofiler_f3_DIM16.dat": (
        '"function evaluation" "current f(x)" "best-so-far f(x)"\n1 3 3\n8 7 7\n'
        '"function evaluation" "current f(x)" "best-so-far f(x)"\n1 4 4\n20 9 9\n50 2 9\n'
    ),
}


def test_the_published_json_logs(real_data, read, tmp_path):
    results = read(real_data / "ioh_json")
    assert (results.algorithms, len(results.instances)) == (("HillClimber", "RandomSearch"), 30)
    assert results.higher_is_better is False
    means = results.scores.groupby("function_name").mean().squeeze()
    assert means.sel(function_name="Sphere").values == pytest.approx([0.00265148, 0.0508479], 1e-5)
    assert means.sel(function_name="Ellipsoid").values == pytest.approx([5.9547, 43.8042], 1e-5)
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        for path in (real_data / "ioh_json").rglob("*.*"):
            archive.write(path, path.relative_to(real_data))
    assert read(tmp_path / "logs.zip").to_frame().equals(results.to_frame())


def test_the_published_legacy_logs(real_data, read):
    results = read(real_data / "ioh_legacy", higher_is_better=True)
    assert results.to_frame()["score"].tolist() == [100] * 10
    assert results.descriptors.iloc[0].to_dict() == {
        "suite": "PBO",
        "function": 1,
        "dimension": 100,
        "problem_instance": 1,
    }


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.floats(-9, 9), min_size=6, max_size=6), min_size=1, max_size=3),
    st.booleans(),
)
def test_any_budget_gives_the_best_value_until_then(read_texts, ioh_folder, values, maximise):
    runs = [(i, 6, list(enumerate(run, 1))) for i, run in enumerate(values)]
    results = read_texts(ioh_folder("a", "A", runs, maximise))
    best = max if maximise else min
    assert results.to_frame()["score"].tolist() == [best(run) for run in values]
    expected = [best(run[:3]) for run in values]
    assert results.at(3).to_frame()["score"].tolist() == pytest.approx(expected, abs=2e-10)


def test_scores_are_those_at_the_last_common_budget(read_texts, ioh_folder, scores_of):
    longer = [(1, 11, [(1, 4.0), (11, 1.0)])]
    results = read_texts(ioh_folder("a", "A", RUN) | ioh_folder("b", "B", longer))
    assert scores_of(results) == {("f1 d2 i1", "A", "1"): 2, ("f1 d2 i1", "B", "1"): 4}
    assert "10 evaluations, the last budget common" in results.reading.notes[-1]


def test_the_index_restores_digits_that_the_rows_lost(read_texts, ioh_folder):
    results = read_texts(ioh_folder("a", "A", [(1, 5, [(1, 1.0), (3, 4e-12), (5, 2e-13)])]))
    assert results.to_frame()["score"].item() == 2e-13


def test_the_direction_is_that_of_each_function(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN) | ioh_folder("a", "A", RUN, maximise=True, function=2)
    assert read_texts(files).to_frame()["score"].tolist() == [2, 9]
    with pytest.raises(InputError, match="contradicts"):
        read_texts(files, higher_is_better=True)
    with pytest.raises(InputError, match="disagree"):
        read_texts(ioh_folder("a", "A", RUN) | ioh_folder("b", "B", RUN, maximise=True))


def test_algorithms_of_one_name(read_texts, ioh_folder):
    def pair(name, first, second):
        return read_texts(
            ioh_folder("a", name, RUN, experiment_attributes=[first])
            | ioh_folder("b", name, RUN, experiment_attributes=[second])
        )

    assert pair("algorithm_name", {}, {}).algorithms == ("a", "b")
    assert pair("GA", {"mu": "5"}, {"mu": "9"}).algorithms == ("GA (mu=5)", "GA (mu=9)")
    repeats = pair("GA", {"seed": "1"}, {"seed": "2"})
    assert repeats.scores.shape == (1, 1, 2)
    assert "repeated runs" in repeats.reading.notes[0]


def test_functions_that_share_an_id_stay_apart(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN) | ioh_folder("b", "A", RUN, function_name="Mine")
    assert set(read_texts(files).instances) == {"f1 d2 i1 Sphere", "f1 d2 i1 Mine"}
    files = ioh_folder("a", "A", RUN, suite="PBO") | ioh_folder("b", "A", RUN, suite="BBOB")
    assert read_texts(files).instances == ("BBOB f1 d2 i1", "PBO f1 d2 i1")


def test_problem_instances_can_be_runs(read_texts, ioh_folder):
    files = ioh_folder("a", "A", [*RUN, (7, 10, [(1, 3.0)])])
    results = read_texts(files, instance=["function", "Dimension"])
    assert (results.instances, results.scores.shape) == (("f1 d2",), (1, 1, 2))
    with pytest.raises(InputError, match="leaves out 'function'"):
        read_texts(files | ioh_folder("a", "A", RUN, function=2), instance=["dimension"])


def test_where_opens_only_the_files_that_it_keeps(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN) | ioh_folder("a", "A", RUN, function=2) | {DAT: b"\0damaged"}
    assert read_texts(files, where={"function": ["2"]}).instances == ("f2 d2 i1",)
    with pytest.raises(InputError, match="Choose from '1', '2'"):
        read_texts(files, where={"function": ["3"]})


def test_an_interrupted_run_is_left_out_and_other_mismatches_are_errors(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN)
    results = read_texts(files | {DAT: files[DAT] + "evaluations raw_y x0\n1 0.1 0.5\n7 0."})
    assert results.to_frame()["score"].tolist() == [2]
    assert "interrupted" in results.reading.left_out[0]
    for text, message in [
        (files[DAT] * 3, "cannot be matched"),
        ("evaluations raw_y x0\n99 0.1 0.5\n" + files[DAT], "cannot be matched"),
        (files[DAT][:-12], "cut short"),
        (files[DAT].replace("2.0", "x"), "Run 1 of .* is damaged"),
    ]:
        with pytest.raises(InputError, match=message):
            read_texts(files | {DAT: text})
    del files[DAT]
    with pytest.raises(InputError, match="Read the whole folder"):
        read_texts(files)


def test_a_run_without_a_valid_value_has_failed(read_texts, ioh_folder):
    files = ioh_folder("a", "A", [*RUN, (2, 10, [(1, np.nan)])])
    files = {path: text.replace("NaN", "-nan") for path, text in files.items()}
    assert read_texts(files).to_frame()["score"].tolist() == [2, np.inf]


def test_the_legacy_layout(read_texts):
    results = read_texts(LEGACY, higher_is_better=True)
    assert results.algorithms == ("(1+1) EA, fast",)
    assert results.at(10).to_frame()["score"].tolist() == [7, 4]
    assert results.to_frame()["score"].tolist() == [7, 9]
    with pytest.raises(InputError, match="do not say which direction"):
        read_texts(LEGACY)
    with pytest.raises(InputError, match="best score so far rises"):
        read_texts(LEGACY, higher_is_better=False)
    stated = {
        path: text.replace("DIM =", "maximization = 'T', DIM =") for path, text in LEGACY.items()
    }
    assert read_texts(stated).higher_is_better is True


def test_another_column_needs_its_own_direction(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN)
    assert read_texts(files, True, score="x0").to_frame()["score"].item() == 0.5
    with pytest.raises(InputError, match="do not say which direction"):
        read_texts(files, score="x0")


def test_other_json_and_info_files_are_not_ours(read_texts):
    assert read_texts({"a.json": '[{"function_id": 1}]', "gcov.info": "TN:\nSF:a.c"}) is None


def test_cec_2013_maximises_and_logs_the_gap(cases, read, mean_ranks):
    results = read(cases / "reading" / "ioh_cec2013", higher_is_better=True)
    assert mean_ranks(results) == {"bad": 2, "good": 1}
    # ioh's own best values, on a function whose optimum is 200.
    assert (200 + results.to_frame()["score"]).tolist() == pytest.approx([120, 199.2])
    assert results.at(2).to_frame()["score"].tolist() == [-96, -40]


def test_cec_2013_values_that_are_no_gaps_stay(read_texts, ioh_folder):
    files = ioh_folder("a", "A", RUN, maximise=True, function_name="CEC2013FivePeaks")
    assert read_texts(files).to_frame()["score"].item() == 9


def test_a_log_without_the_penalty_is_refused(cases, read):
    with pytest.raises(InputError, match=r"infeasible/data.*lacks the penalty.*CURRENTY"):
        read(cases / "reading" / "ioh_constrained")


@pytest.mark.parametrize("first", ["1 0 200 200", "1 3 203 200"], ids=["beaten", "not beaten"])
def test_a_log_with_the_penalty_names_its_column(read_texts, ioh_folder, first):
    files = ioh_folder("a", "A", [(1, 2, [(2, 2.0)])]) | ioh_folder("b", "B", [(1, 2, [(2, 4.0)])])
    header = "evaluations raw_y current_y penalty\n"
    files[DAT] = f"{header}{first}\n2 2 102 100\n"
    files["b" + DAT[1:]] = f"{header}1 32 32 0\n2 4 4 0\n"
    with pytest.raises(InputError, match='score="current_y"'):
        read_texts(files)
    results = read_texts(files, score="current_y")
    assert (results.to_frame()["score"].tolist(), results.higher_is_better) == ([102, 4], False)


def test_logs_of_several_objectives_are_not_called_damaged(read_texts, ioh_folder):
    files = ioh_folder("a", "A", [(1, 0, [(10, 0.5), (20, 0.1)])])
    with pytest.raises(InputError, match=r"several objectives.*hypervolume"):
        read_texts(files)
