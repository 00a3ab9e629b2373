import numpy as np
import pytest

from bayesrank._core.errors import InputError

RUNS = """% a comment
@RELATION ALGORITHM_RUNS_toy
@ATTRIBUTE instance_id STRING
@attribute repetition NUMERIC
@ATTRIBUTE algorithm STRING
@ATTRIBUTE 'clauses met' NUMERIC
@ATTRIBUTE PAR10 NUMERIC
@ATTRIBUTE runstatus {ok, timeout, memout, not_applicable, crash, other}

@DATA
'a, it\\'s.cnf', 1, NA, 24, 5.0, ok
"a, it's.cnf",1,clasp,20,9000,timeout
01,1.0,NA,?,3,memout
01,1,clasp,7,?,ok
"""
DESCRIPTION = """scenario_id: toy
performance_measures:
- PAR10  # the main one
- 'clauses met'
maximize: [false, true]
performance_type:
    - runtime
    - solution_quality
algorithm_cutoff_time: 900
"""
FEATURES = """@RELATION f
@ATTRIBUTE instance_id STRING
@ATTRIBUTE repetition NUMERIC
@ATTRIBUTE size NUMERIC
@DATA
01,1,10
01,2,20
"a, it's.cnf",1,?
"""
SCENARIO = {"algorithm_runs.arff": RUNS, "description.txt": DESCRIPTION}


def scores(results):
    return results.to_frame()["score"].to_numpy()


def test_the_published_runs(real_data, read, mean_ranks, tmp_path):
    results = read(real_data / "aslib_mip_2016.csv", higher_is_better=False)
    assert mean_ranks(results) == {
        "CPLEX": 1.9404,
        "Gurobi": 2.0298,
        "XPRESS": 2.4908,
        "SCIP-cpx": 4.0711,
        "CBC": 4.4679,
    }
    assert np.isinf(scores(results)).sum() == 99 + 78 + 22 + 11 + 8
    header, rows = (real_data / "aslib_mip_2016.csv").read_text().split("\n", 1)
    attributes = "".join(f"@ATTRIBUTE {name} STRING\n" for name in header.split(","))
    (tmp_path / "algorithm_runs.arff").write_text(f"{attributes}@DATA\n{rows}")
    assert mean_ranks(read(tmp_path, higher_is_better=False)) == mean_ranks(results)


def test_the_description_gives_measure_and_direction(read_texts):
    results = read_texts(SCENARIO)
    assert (results.instances, results.algorithms) == (("a, it's.cnf", "01"), ("NA", "clasp"))
    assert (results.reading.score_name, results.higher_is_better) == ("PAR10", False)
    np.testing.assert_array_equal(scores(results), [5, np.inf, np.inf, np.nan])
    with pytest.raises(InputError, match="lower is better"):
        read_texts(SCENARIO, higher_is_better=True)


def test_a_time_out_keeps_the_quality_that_it_reached(read_texts):
    results = read_texts(SCENARIO, score="Clauses met")
    assert scores(results).tolist() == [24, 20, -np.inf, 7]


def test_the_first_releases_listed_with_commas(read_texts):
    old = "performance_measures: clauses met, PAR10\nmaximize: true, false\n"
    results = read_texts(SCENARIO | {"description.txt": old})
    assert (results.reading.score_name, results.higher_is_better) == ("clauses met", True)


def test_without_a_description_nothing_is_guessed(read_texts):
    with pytest.raises(InputError, match="Pick one with `score=`"):
        read_texts({"runs.arff": RUNS}, False)
    with pytest.raises(InputError, match="direction"):
        read_texts({"runs.arff": RUNS}, score="PAR10")


def test_features_are_descriptors(read_texts):
    files = SCENARIO | {"feature_values.arff": FEATURES}
    np.testing.assert_array_equal(read_texts(files).descriptors["size"], [np.nan, 15])
    assert read_texts(files, where={"size": ["15"]}).instances == ("01",)


def test_scenarios_are_not_mixed(read_texts):
    files = {f"{name}/{path}": text for name in "xy" for path, text in SCENARIO.items()}
    with pytest.raises(InputError, match="2 separate studies"):
        read_texts(files)
    picked = read_texts(files, where={"scenario": ["y"], "algorithm": ["NA"]})
    assert picked.algorithms == ("NA",)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("memout\n", "fine\n", "Line 13 .* runstatus 'fine'"),
        ("5.0", "five", "Line 11 .* 'five'"),
        (",7,", ",", "Line 14 .* 5 values for 6"),
        ("01,1,clasp", "01,1,NA", "more than one score"),
        ("algorithm STRING", "solver STRING", "no attribute 'algorithm'"),
    ],
)
def test_faults_are_placed(read_texts, old, new, message):
    with pytest.raises(InputError, match=message):
        read_texts(SCENARIO | {"algorithm_runs.arff": RUNS.replace(old, new)})
