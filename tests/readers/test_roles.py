"""Which column is taken for what. In these tables a slash ends a line."""

import numpy as np
import pytest

import bayesrank as br

TWO_BY_TWO = {("p", "GA"): [1.5], ("p", "SA"): [2.5], ("q", "GA"): [4.5], ("q", "SA"): [3.5]}


@pytest.fixture
def read(read_text):
    return lambda text, **options: read_text(text.replace(" / ", "\n"), **options)


@pytest.mark.parametrize(
    ("text", "options", "warning"),
    [
        ("name,GA,SA / p,1.5,2.5 / q,4.5,3.5", {}, ""),
        ("# problem GA SA / p 1.5 2.5 / q 4.5 3.5", {}, ""),
        ("       GA   SA / data / p     1.5  2.5 / q     4.5  3.5", {}, ""),
        ("Method\\Dataset,p,q / GA,1.5,4.5 / SA,2.5,3.5", {}, ""),
        ("problem,GA,GA time,SA,time / p,1.5,9,2.5,8 / q,4.5,7,3.5,6", {}, "'GA time', 'time'"),
        (",y,y / solver,GA,SA / task,, / p,1.5,2.5 / q,4.5,3.5", {}, ""),
        ("solver   GA   SA / task / p       1.5  2.5 / q       4.5  3.5", {}, ""),
        ("problem,GA,SA,Average / p,1.5,2.5,2 / q,4.5,3.5,4", {}, "'Average'"),
        ("problem,GA,SA / p,1.5,2.5 / q,4.5,3.5 / Mean rank,1.5,1.5 / Wins,1,1", {}, "'Wins'"),
        ("problem,GA,SA / p,1.5,2.5 / q,4.5,3.5 / W/T/L,1/0/1,1/0/1", {}, "'W/T/L'"),
        ("problem,GA,SA / ,(s),(s) / p,1.5,2.5 / problem,GA,SA / q,4.5,3.5", {}, "no results"),
        ("problem,GA,SA / Small,, / p,1.5,2.5 / Large,, / q,4.5,3.5", {}, "'Small', 'Large'"),
        ("Author,Ann / Date,2024-01-01 / problem,GA,SA / p,1.5,2.5 / q,4.5,3.5", {}, "'Author'"),
        ("problem,n,BKS,GA,SA / p,50,1.5,1.5,2.5 / q,90,3,4.5,3.5", {}, "'n', 'BKS'"),
        ("problem,GA,SA,comment / p,1.5,2.5,easy / q,4.5,3.5,hard", {}, "'comment'"),
        ("problem,GA,GA std,SA,SA std / p,1.5,.1,2.5,.2 / q,4.5,.1,3.5,.3", {}, "spreads"),
        ("problem,GA_mean,GA_sd,SA_mean,SA_sd / p,1.5,.1,2.5,.2 / q,4.5,.1,3.5,.3", {}, "'sd'"),
        (",GA,,SA, / problem,Mean,Std,Mean,Std / p,1.5,.1,2.5,.2 / q,4.5,.1,3.5,.3", {}, "'Std'"),
        ("problem,GA,,SA, / ,Mean,Std,Mean,Std / p,1.5,.1,2.5,.2 / q,4.5,.1,3.5,.3", {}, "'Std'"),
        (
            ",GA,GA,SA,SA / ,mean,std,mean,std / problem,,,, / p,1.5,.1,2.5,.2 / q,4.5,.1,3.5,.3",
            {},
            "'std'",
        ),
        (
            ",cost,,time, / problem,GA,SA,GA,SA / p,1.5,2.5,9,8 / q,4.5,3.5,7,6",
            {"score": "cost"},
            "",
        ),
        (
            "problem,GA cost,GA time,SA cost,SA time / p,1.5,9,2.5,8 / q,4.5,7,3.5,6",
            {"score": "cost"},
            "",
        ),
        (
            "F,stat,GA,SA / p,mean,1.5,2.5 / ,std,1,1 / q,mean,4.5,3.5 / ,std,2,2",
            {"where": {"stat": "Mean"}},
            "repeat",
        ),
        ("problem,eta,GA,SA / p,.1,1.5,2.5 / p,.2,1,1 / q,.1,4.5,3.5", {"where": {"eta": 0.1}}, ""),
        ("problem,x,GA,SA / p,7,1.5,2.5 / q,8,4.5,3.5", {"score_columns": "ga,sa"}, ""),
        ("problem,x,GA,SA / p,7,1.5,2.5 / q,8,4.5,3.5", {"ignore": "x"}, ""),
        ("problem,x,GA,SA / p,7,1.5,2.5 / q,8,4.5,3.5", {"descriptors": "x"}, ""),
        (
            "who,problem,y / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / SA,q,3.5",
            {},
            "'who' for the algorithm",
        ),
        (
            "solver,what,y / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / SA,q,3.5",
            {},
            "'what' for the instance",
        ),
        (
            "solver,model,time / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / SA,q,3.5",
            {},
            "'model' for the instance",
        ),
        (
            "a,b,c / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / SA,q,3.5",
            {"algorithm": "a", "instance": "b"},
            "",
        ),
        ("solver,task,y / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / sa ,q,3.5", {}, "were merged"),
        ("solver,task,y / GA,p,1.5 / SA,p,2.5 / GA,q,4.5 / SA,q,3.5 / Total,,12", {}, "'Total'"),
        ("task,solver,y / p,GA,1.5 / ,SA,2.5 / q,GA,4.5 / ,SA,3.5", {}, "repeat the label"),
        ("solver,task,mean,std / GA,p,1.5,1 / SA,p,2.5,2 / GA,q,4.5,1 / SA,q,3.5,3", {}, "'std'"),
        (
            "task_id,solver,task,y / 1,GA,p,1.5 / 2,SA,p,2.5 / 3,GA,q,4.5 / 4,SA,q,3.5",
            {"score": "y"},
            "",
        ),
    ],
)
def test_tables_that_hold_the_same_results(text, options, warning, read, cells):
    results, warned = read(text, **options)
    assert cells(results) == TWO_BY_TWO
    assert warning in warned if warning else not warned


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("problem,GA,SA", {}, "no rows"),
        ("p,1.5,2.5 / q,4.5,3.5", {}, "line 1 looks like results"),
        ("problem,GA,GA / p,1,2", {}, "two columns named 'GA'"),
        ("problem,GA,,SA / p,1,2,3", {}, "column 3 holds numbers but has no name"),
        ("problem,GA,SA / p,1,5,2 / q,1,2", {}, "line 2 has 4 cells"),
        ("problem,GA / p,1,5 / q,2,5", {}, "line 2 has 3 cells"),
        ('problem,GA,SA / "p,1,2 / q,1,2 / r,1,2', {}, "line 2 opens a quotation mark"),
        ("problem,GA,SA / p,1,oops / q,1,2", {}, r"'oops' \('results.csv', line 2, column 'SA'"),
        ("problem,GA,SA / p,1,2 / q,1,2 / ,2,4", {}, "line 4, column 'problem' is blank"),
        ("problem,GA,SA / p,1,2", {"higher_is_better": None}, "direction"),
        ("problem,GA,SA / p,1,2", {"ignore": "GB"}, "no column 'GB'"),
        ("problem,GA,SA / p,1,2", {"ignore": "GA", "score_columns": "GA"}, "in both"),
        ("problem,GA,SA / p,1,2", {"where": {"problem": "z"}}, "Choose from 'p'"),
        ("problem,GA,SA / p,1,2", {"sheet": 1}, "not a workbook"),
        ("problem,GA,SA / p,1,2", {"budget": 5}, "applies to traces"),
        ("problem,accuracy,time / p,1,2", {}, "algorithm="),
        ("problem,GA cost,GA time,SA cost,SA time / p,1,9,2,8", {}, 'score="cost"'),
        ("solver,task,cost,time / GA,p,1,2 / SA,p,3,4", {}, "'cost', 'time'"),
        ("solver,task,metric,value / GA,p,HV,1 / GA,p,IGD,2", {}, '"metric": "IGD"'),
        ("solver,task,split,loss / GA,p,train,1 / GA,p,test,2", {}, '"split": "test"'),
        ("F,,GA,SA / p,Mean,1,2 / p,Std,1,2", {}, '"column 2": "Mean"'),
        (
            "solver,task,eta,y / GA,p,.1,1 / GA,p,.2,2 / SA,p,.1,3 / SA,p,.2,4",
            {"score": "y"},
            "'eta'",
        ),
        ("solver,task,run,y / GA,p,1,1 / SA,p,1,2 / GA,p,1,3", {}, "line 2 and .* line 4"),
        ("solver,task,y,status / GA,p,1,ok / SA,p,2,hmm", {}, 'failed="hmm"'),
        ("task,sense,GA,SA / p,max,1,2 / q,min,1,2", {}, "contradicts"),
        ("problem,GA,SA / p,oops,oops / q,1,2 / r,2,3", {}, "line 2, column 'GA'"),
        ("solver,task,best,mean / GA,p,1,2 / SA,p,1,3", {}, "'best', 'mean'"),
        ("i,j,wins / 1,2,5", {}, "paired comparisons"),
    ],
)
def test_errors_name_the_cause(text, options, message, read):
    with pytest.raises(br.InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    "name", ["id", "ID", "seed", "size", "n", "Dim", "#nodes", "k", "nnz", "xyz"]
)
@pytest.mark.parametrize("position", [0, 1, 3])
@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5], [500, 20, 20, 7000, 64]])
def test_ids_and_sizes_are_never_algorithms_in_silence(name, position, values, read_text):
    scores = np.random.default_rng(1).random((5, 2)).round(3)
    rows = [["problem", "GA", "SA"], *([f"p{n}", *row] for n, row in enumerate(scores))]
    for row, value in zip(rows, [name, *values], strict=True):
        row.insert(position, value)
    results, warned = read_text("\n".join(",".join(map(str, row)) for row in rows))
    assert name not in results.algorithms or f"'{name}'" in warned


def test_algorithms_whose_names_sound_like_roles_are_kept(read):
    names = [
        "D",
        "Heuristic",
        "DS",
        "Mean Shift",
        "SE-ResNet",
        "Random Features",
        "ID",
        "Median",
        "N2",
    ]
    scores = np.random.default_rng(1).random((12, len(names))).round(3)
    rows = [",".join([f"p{n}", *map(str, row)]) for n, row in enumerate(scores)]
    results, warned = read(" / ".join([",".join(["problem", *names]), *rows]))
    assert results.algorithms == tuple(names)
    assert "'Median'" in warned


def test_each_row_is_an_instance_where_nothing_names_them(read):
    results, _ = read("Size,Radius,GA,SA / 10,0.5,1,2 / 10,0.5,3,4 / 20,0.5,5,6")
    assert results.instances == ("1", "2", "3")
    assert results.descriptors.to_dict("list") == {"Size": [10, 10, 20], "Radius": [0.5] * 3}
    grouped, _ = read("Size,GA,SA / 10,1,2 / 10,3,4 / 20,5,6", instance="Size")
    assert grouped.descriptors["Size"].tolist() == [10, 20]


def test_several_columns_make_an_instance_or_a_run(read):
    results, _ = read(
        "F,dim,Rep,Fold,GA,SA / f,10,1,1,1,2 / f,10,1,2,3,4 / f,30,1,1,5,6 / f,30,1,2,7,8"
    )
    assert results.instances == ("f, dim=10", "f, dim=30")
    assert results.run_descriptors.to_dict("list") == {"Rep": [1, 1], "Fold": [1, 2]}


def test_a_family_is_not_taken_for_the_instance(read):
    results, _ = read("family,name,GA,SA / tsp,p,1,2 / tsp,q,3,4 / sat,r,5,6")
    assert results.instances == ("p", "q", "r")
    assert results.descriptors["family"].tolist() == ["tsp", "tsp", "sat"]


def test_instances_that_share_a_name_stay_apart(read):
    results, _ = read("dataset_id,dataset,GA,SA / 1,iris,1,2 / 2,credit,3,4 / 3,credit,5,6")
    assert results.instances == ("iris", "credit (2)", "credit (3)")


def test_repeated_rows_are_paired_only_in_a_wide_table(read, cells):
    wide, warned = read("problem,GA,SA / p,1,2 / q,5,6 / p,3, / q,7,8")
    assert (wide.data.attrs["has_run_ids"], warned) == (1, "")
    np.testing.assert_array_equal(wide.scores, [[[1, 3], [2, np.nan]], [[5, 7], [6, 8]]])
    long, warned = read("solver,task,y / GA,p,1 / GA,p,3 / SA,p,2 / SA,p,4")
    assert (long.data.attrs["has_run_ids"], warned) == (0, "")
    assert cells(long) == {("p", "GA"): [1, 3], ("p", "SA"): [2, 4]}
    assert "'p' appears again" in read("problem,GA,SA / p,1,2 / q,5,6 / r,1,1 / p,3,4")[1]


def test_runs_as_columns(read, cells):
    results, _ = read("solver,task,run 1,run 2 / GA,p,1,3 / SA,p,2,4")
    assert cells(results) == {("p", "GA"): [1, 3], ("p", "SA"): [2, 4]}


def test_names_that_differ_in_case_stay_apart_side_by_side(read):
    results, warned = read("solver,task,y / jDE,p,1 / JDE,p,2 / jDE,q,3 / JDE,q,4")
    assert results.algorithms == ("jDE", "JDE")
    assert "kept apart" in warned


@pytest.mark.parametrize(
    ("column", "values"),
    [("status", ["OK", "memout"]), ("timed_out", ["False", "True"]), ("solved", ["1", "0"])],
)
def test_a_status_column_marks_failures(column, values, read):
    results, _ = read(f"solver,task,time,{column} / GA,p,9,{values[0]} / SA,p,2,{values[1]}")
    assert results.data["score"].values.tolist() == [9, np.inf]


def test_true_and_false_are_scores_where_nothing_else_is(read):
    results, _ = read("solver,task,solved / GA,p,True / SA,p,False")
    assert results.data["score"].values.tolist() == [1, 0]


def test_direction_by_instance(read):
    results, _ = read("task,sense,GA,SA / p,max,1,crash / q,min,1,crash", higher_is_better=None)
    assert results.data["higher_is_better"].values.tolist() == [True, False]
    assert results.data["score"].values.tolist() == [1, -np.inf, 1, np.inf]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "solver,task,run,evaluations,y / GA,p,1,10,5 / GA,p,1,20,3 / SA,p,1,10,4 / SA,p,1,20,4",
            {},
        ),
        (
            "solver,task,seed,iteration,y / GA,p,1,10,5 / GA,p,1,20,3 / SA,p,1,10,4 / SA,p,1,20,4",
            {},
        ),
        ("solver,task,time,y / GA,p,10,5 / GA,p,20,3 / SA,p,10,4 / SA,p,20,4", {}),
        ("solver,task,w,y / GA,p,10,5 / GA,p,20,3 / SA,p,10,4 / SA,p,20,4", {"effort": "w"}),
        ("task,evaluations,GA,SA / p,10,5,4 / p,20,3,4 / p,30,3,4", {}),
    ],
)
def test_checkpoints_become_traces(text, options, read):
    results, _ = read(text, **options)
    assert results.data["score"].values.tolist() == [3, 4]
    assert results.at(10).data["score"].values.tolist() == [5, 4]


def test_time_without_checkpoints_is_only_another_measure(read, cells):
    results, _ = read(
        "solver,task,time,y / GA,p,1.1,5 / GA,p,1.2,3 / SA,p,1.3,4 / SA,p,1.4,6", score="y"
    )
    assert results.traces is None
    assert cells(results) == {("p", "GA"): [5, 3], ("p", "SA"): [4, 6]}


def test_options_for_the_end_of_a_trace(read):
    text = "solver,task,evals,opt,y / GA,p,10,0,5 / GA,p,20,0,0 / SA,p,10,0,4 / SA,p,50,0,2"
    for options in [{"optimum": "opt"}, {"optimum": 0}, {"budget": 50}, {"finished": "GA"}]:
        results, _ = read(text, effort="evals", after_end="unknown", **options)
        assert results.data["score"].values.tolist() == [0, 2]


def test_a_last_row_with_one_score_is_no_note(read):
    assert len(read("GA,SA / 1,2 / 3,4 / ,5")[0].instances) == 3


def test_sections_that_repeat_the_rows_are_doubted(read):
    assert "sections" in read("problem,GA,SA / p,1,2 / q,2,3 / Time,, / p,10,20 / q,20,30")[1]


def test_numbered_algorithms_beside_a_numeric_descriptor_make_a_long_table(read_text):
    rows = [f"{i},{a},{i % 2},{(7 * i + 3 * a) % 11 + 0.5}" for i in range(6) for a in range(4)]
    results, _ = read_text("\n".join(["instance,algorithm,kind,score", *rows]))
    assert results.algorithms == ("0", "1", "2", "3")
    assert results.descriptors["kind"].tolist() == [0, 1] * 3
