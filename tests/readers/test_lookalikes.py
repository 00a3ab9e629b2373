"""Columns, rows and cells that look like something they are not. A slash ends a line."""

import pytest

import bayesrank as br
from bayesrank._core.questions import Question


@pytest.fixture
def read(read_text):
    return lambda text, **options: read_text(text.replace(" / ", "\n"), **options)


@pytest.mark.parametrize("name", ["n", "N", "m", "k", "|V|", "classes", "capacity", "LB"])
def test_a_size_on_the_scale_of_whole_scores_is_no_algorithm(name, read):
    results, warned = read(f"problem,{name},GA,SA / p,120,131,118 / q,150,142,160 / r,110,99,125")
    assert results.algorithms == ("GA", "SA")
    assert f"'{name}'" in warned


@pytest.mark.parametrize("names", ["GA,N,K", "N,K,GA", "a,b,d"])
def test_letters_with_scores_are_algorithms(names, read):
    results, warned = read(f"problem,{names} / p,.3,.4,.5 / q,.6,.5,.4 / r,.2,.3,.1")
    assert results.algorithms == tuple(names.split(","))
    assert not warned


@pytest.mark.parametrize("name", ["Mean", "Median", "Rank"])
@pytest.mark.parametrize(
    "text",
    [
        "problem,kNN,MICE,{} / p,.3,.2,.6 / q,.5,.4,.8 / r,.2,.3,.7",
        "algorithm,p,q,r / kNN,.3,.5,.2 / MICE,.2,.4,.3 / {},.6,.8,.7",
    ],
)
def test_an_algorithm_named_like_a_summary_is_kept(text, name, read):
    results, warned = read(text.format(name))
    assert results.algorithms == ("kNN", "MICE", name)
    assert f"'{name}'" in warned
    assert "Left out" not in warned


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Mean", (11, 21.5, 30.5)),
        ("Best", (10, 20, 30)),
        ("Max", (12, 22, 31)),
        ("VBS", (10, 21, 30)),
    ],
)
def test_a_summary_is_left_out_wherever_it_stands(name, values, read):
    results, warned = read(
        "problem,{},GA,SA / p,{},10,12 / q,{},22,21 / r,{},30,31".format(name, *values)
    )
    assert results.algorithms == ("GA", "SA")
    assert f"'{name}'" in warned


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (",F1,F2 / A,1.5,4.5 / B,2.5,3.5", "for algorithms"),
        ("Model,Params,F1,F2 / A,110,1.5,4.5 / B,125,2.5,3.5", "'Params'"),
        ("Method,F1,F2,F3,Time / A,1.5,4.5,,3.1 / B,2.5,3.5,,2.2", "'Time'"),
        ("problem,A,B / F1,1.5,2.5 / F2,4.5,3.5 / Time (s),1.2,3.4", "'Time (s)'"),
        ("problem,A,B / F1,1.5,2.5 / ,(0.1),(0.2) / F2,4.5,3.5 / ,(0.3),(0.1)", "spreads"),
        ("problem,A,A std,A time,B,B std,B time / F1,1.5,1,9,2.5,1,8 / F2,4.5,1,7,3.5,1,6", "time"),
    ],
)
def test_only_scores_are_read(text, warning, read, cells):
    results, warned = read(text)
    expected = {("F1", "A"): [1.5], ("F1", "B"): [2.5], ("F2", "A"): [4.5], ("F2", "B"): [3.5]}
    assert cells(results) == expected
    assert warning in warned


def test_known_algorithms_below_a_blank_corner_are_rows(read):
    text = ",u,v / PSO,1.5,2.5 / CMA-ES,4.5,3.5"
    assert read(text)[0].algorithms == ("PSO", "CMA-ES")
    assert read(text, algorithms_as_rows=False)[0].algorithms == ("u", "v")


@pytest.mark.parametrize(
    "text",
    [",u,v,w / a,10.5,50,90 / b,11,52,91 / c,12,51,95", "problem,u,v / GA,1.5,2 / SA,3,4"],
)
def test_a_table_that_may_be_the_other_way_round_is_asked_about(text, read):
    with pytest.raises(br.InputError, match=r"=False` \(algorithms: 'u', 'v'"):
        read(text)


def test_the_values_of_a_setting_are_algorithms(read, cells):
    results, _ = read("k,dataset,accuracy / 1,x,.5 / 3,x,.6 / 1,y,.7 / 3,y,.8")
    assert cells(results) == {
        ("x", "1"): [0.5],
        ("x", "3"): [0.6],
        ("y", "1"): [0.7],
        ("y", "3"): [0.8],
    }


def test_the_largest_float_as_a_penalty_raises_no_warning_from_numpy(read):
    results, _ = read("problem,A,B,C / p,1.79e308,2.5,1.5 / q,1.79e308,1.79e308,3.5")
    assert results.algorithms == ("A", "B", "C")


def test_numbers_are_a_header_if_the_user_names_them(read):
    assert read("0.1,0.01 / .5,.6", score_columns="0.1,0.01")[0].algorithms == ("0.1", "0.01")


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("problem,A obj,A gap,A nodes,A time,B obj,B time / p,1.5,2,77,3,2.5,5", "obj"),
        ("problem,A_train,A_test,B_train,B_test / p,9,1.5,8,2.5", "test"),
    ],
)
def test_measures_side_by_side_are_never_ranked_together(text, score, read, cells):
    with pytest.raises(br.InputError, match="several measures"):
        read(text)
    assert cells(read(text, score=score)[0]) == {("p", "A"): [1.5], ("p", "B"): [2.5]}


def test_scores_with_unknown_marks_are_an_error_and_no_descriptor(read):
    with pytest.raises(br.InputError, match="is not a number"):
        read("problem,A,B,C / p,1.5,2.5,1.2 ♠ / q,2.5,1.5,3.1 ♣")


@pytest.mark.parametrize(
    "cell",
    [
        r"93 $\pm$ 0.2 $\bullet$",
        r"93$\pm$0.3 $\circ$",
        r"{\bf 93} $\uparrow$",
        r"93 $\approx$",
        r"93~$\pm$~0.1",
        r"93\textsuperscript{2}",
        r"$93^{a,b}$",
        r"\textbf{93}$^{\dagger\ddagger}$",
        r"93\std{2}",
        r"93{\tiny{2}}",
        r"\score{93}{2}",
        r"\best{93\std{2}}",
        r"$9.3\times{10}^{1}$",
    ],
)
def test_marks_and_spreads_in_latex_never_join_the_number(cell, read_text, cells):
    text = f"problem & A & B \\\\\np & {cell} & 1.5 \\\\\nq & 2.5 & 3.5 \\\\\n"
    assert cells(read_text(text)[0])["p", "A"] == [93]


def test_a_fraction_in_latex_is_not_read_as_its_digits(read_text):
    with pytest.raises(br.InputError, match="is not a number"):
        read_text("problem & A & B \\\\\np & $\\frac{1}{2}$ & 1.5 \\\\\nq & 2.5 & 3.5 \\\\\n")


def test_a_preflib_header_copied_from_a_web_page(read_text):
    header = "# DATA TYPE: soc\n# ALTERNATIVE NAME 1: Zoe\u0308\n# ALTERNATIVE NAME 2: SA\n"
    results, _ = read_text(header.replace(" ", "\xa0") + "3: 1,2\n", "votes.soc")
    assert results.algorithms == ("Zoë", "SA")


@pytest.mark.parametrize(("names", "low"), [("a1,a2,a3", 0), ("Ash,Oak,Elm", -50)])
def test_a_specialist_with_whole_scores_is_no_count(names, low, read):
    rows = [f"p{n},{n}.5,{9 - n}.25,{low if n % 3 else 50}" for n in range(1, 8)]
    results, _ = read(" / ".join([f"problem,{names}", *rows]), higher_is_better=True)
    assert len(results.algorithms) == 3


BEST_KNOWN = {"Ref": (310, 452, 298, 517, 640), "A": (310, 460, 305, 517, 655)}
BEST_KNOWN |= {"B": (322, 452, 301, 530, 649)}


def best_known(order):
    rows = zip("pqrst", *(BEST_KNOWN[name] for name in order), strict=True)
    return " / ".join(",".join(map(str, row)) for row in [("problem", *order), *rows])


@pytest.mark.parametrize("order", [["Ref", "A", "B"], ["A", "B", "Ref"]])
def test_a_column_that_is_never_beaten_and_often_equalled_is_a_doubt(read, order):
    text = best_known(order)
    [doubt] = read(text)[0].reading.doubts
    assert "'Ref'" in doubt
    assert read(text, ignore="Ref")[0].algorithms == ("A", "B")
    assert read(text, keep="Ref")[1] == ""
    assert read(text, higher_is_better=True)[1] == ""
    assert read(text.replace("Ref", "CPLEX"))[1] == ""


def test_a_doubtful_column_never_wins_unasked(read):
    text = "task,Old,New,Share / p,41.5,40.2,96.9% / q,52.5,53.1,101.1% / r,77.5,50.3,64.9%"
    with pytest.raises(Question) as asked:
        read(text, higher_is_better=True)
    assert asked.value.suggestion == {"ignore": "Share"}


def test_a_column_on_another_scale_and_in_reverse_order_is_asked_about(read):
    text = (
        "model,Books,Oak,Elm,Ash,Fir / a,6.2,71.5,64.1,80.3,55.2 / "
        "b,7.9,69.4,60.7,77.6,54.8 / c,12.4,61.2,58.3,70.1,49.9"
    )
    with pytest.raises(Question) as asked:
        read(text, higher_is_better=True, algorithms_as_rows=True)
    assert asked.value.suggestion == {"ignore": "Books"}


def test_a_lone_arrow_against_the_direction_marks_another_measure(read):
    text = "model,Books↓,Oak,Elm / a,56.2,71.5,64.1 / b,77.9,69.4,60.7"
    results, _ = read(text, higher_is_better=True, algorithms_as_rows=True)
    assert results.instances == ("Oak", "Elm")


@pytest.mark.parametrize(
    ("header", "score"),
    [
        ("Oak_bins,Oak_time_ms,Elm_bins,Elm_time_ms", "bins"),
        ("min (GA),avg (GA),min (TS),avg (TS)", "avg"),
    ],
)
def test_measures_side_by_side_are_not_algorithms(header, score, read):
    rows = [f"p{n},{n + 20},{n + 23},{2 * n + 9},{2 * n + 11}" for n in range(9)]
    text = " / ".join([f"problem,{header}", *rows])
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.suggestion == {"score": score}
    assert len(read(text, score=score)[0].algorithms) == 2


def test_a_row_near_the_sum_of_two_others_is_no_total(read):
    rows = [f"p{n},{n + 3},{n * n},{40 - n},{7 * n},{n + 90}" for n in range(1, 10)]
    rows += ["q,150,310,95,420,260", "r,340,120,510,75,630", "s,492,428,607,493,892"]
    assert len(read(" / ".join(["problem,a,b,c,d,e", *rows]))[0].instances) == 12


def test_measures_of_opposite_directions_are_not_ranked_together(read):
    text = "task,metric,A,B / p,RMSE,3.5,3.9 / q,AUC,.91,.85 / r,RMSE,7.5,8.1"
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.suggestion == {"where": {"metric": "RMSE"}}
    negated = text.replace("RMSE,", "neg_rmse,-").replace(",3.9", ",-3.9").replace(",8", ",-8")
    assert len(read(negated, higher_is_better=True)[0].instances) == 3


def test_scores_in_round_mathematics_brackets_are_numbers(read, cells):
    results, _ = read(r"problem,GA,SA / p,\(3.5 \pm 0.2\),\(4.5\)")
    assert cells(results) == {("p", "GA"): [3.5], ("p", "SA"): [4.5]}


def test_a_column_without_a_measure_is_in_doubt_beside_several_measures(read):
    rows = [f"p{n},{n + 20},{n / 8},{n + 23},{n / 4},{n + 19 + n % 3 * 3}" for n in range(6)]
    text = " / ".join(["problem,Oak_cost,Oak_time,Elm_cost,Elm_time,Laps", *rows])
    with pytest.raises(Question) as asked:
        read(text, score="cost")
    assert asked.value.suggestion == {"ignore": "Laps"}


def test_pairs_of_scores_are_refused_and_pairs_of_sizes_describe(read_text):
    text = "problem,{},GA,SA\np,310 / 325,340,352\nq,**420** / 431,460,455"
    with pytest.raises(br.InputError, match="'310 / 325'"):
        read_text(text.format("Oak"))
    assert read_text(text.format("jobs / machines"))[0].algorithms == ("GA", "SA")


def test_a_column_of_best_known_values_shows_that_the_rows_are_instances(read):
    text = "Fall,BKS,Oak,Elm / u,410,412,980 / v,405,411,995 / w,398,409,970"
    assert read(text)[0].algorithms == ("Oak", "Elm")
