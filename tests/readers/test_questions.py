"""Every message's own advice gives a reading. In these tables a slash ends a line."""

import ast
import pickle
import re

import pytest
import xarray as xr

import bayesrank as br
from bayesrank._core.questions import Question
from bayesrank.cli.main import main


@pytest.fixture
def read(read_text):
    def read(source, **options):
        lines = source.replace(" / ", "\n") if isinstance(source, str) else source
        return read_text(lines, **options)

    return read


def long(header, *rows):
    """The rows, once on each of three problems."""
    return " / ".join([f"problem,{header}", *(f"{p},{row}" for p in "pqr" for row in rows)])


QUESTIONS = [
    (long("solver,fit_time,error", "GA,9.5,.2", "SA,1.5,.3"), {"score": "error"}),
    (long("solver,accuracy,loss", "GA,.9,.2", "SA,.8,.3"), {"score": "loss"}),
    (
        long("solver,split,loss", "GA,train,1", "GA,test,2", "SA,train,3", "SA,test,4"),
        {"where": {"split": "test"}},
    ),
    (long("solver,k,error", "kNN,1,.3", "kNN,5,.2", "SVM,,.1"), {"algorithm": ["solver", "k"]}),
    (
        long("solver,time,converged", "GA,9.5,True", "SA,.1,False"),
        {"status": "converged", "failed": "False"},
    ),
    (
        long("solver,time,exit_code", "GA,9.5,0", "SA,.1,137"),
        {"status": "exit_code", "failed": "137"},
    ),
    (
        long("solver,time,why", "GA,9.5,done", "SA,.1,NUMERIC_ERROR"),
        {"status": "why", "failed": "NUMERIC_ERROR"},
    ),
    (long("solver,time,status", "GA,9.5,True", "SA,.1,False"), {"failed": "False"}),
    (
        long(
            "solver,seed,try,cost",
            *(f"{a},{s},{t},{s + t}.5" for a in "AB" for s in (1, 2) for t in (1, 2, 3)),
        ),
        {"average": "try"},
    ),
    (long("GA time,GA cost,SA time,SA cost", "9,1.5,8,2.5"), {"score": "cost"}),
    (long("GA,,SA", "1,2,3"), {"ignore": "column 3"}),
    ('problem,GA,SA / p,"1,234",7', {"decimal": "."}),
    ("a,b,c / p,GA,1.5 / p,SA,2.5 / q,GA,4.5 / q,SA,3.5", {"algorithm": "b"}),
    ("Time,u,v,w / a,1,2,3.5 / b,2,3,4.5 / c,7,9,8.5", {"algorithms_as_rows": False}),
    ("problem,GA,SA,ops / p,910,930,12 / q,1210,1190,7 / r,555,570,30", {"ignore": "ops"}),
    (
        "model,Speed,AMI WER,LS WER,TED WER / a,900,8.1,1.5,3.2 / b,70,9.4,2.5,3.1",
        {"instance_columns": ["AMI WER", "LS WER", "TED WER"]},
    ),
    (
        long(
            "solver,mode,cost,time", *(f"{a},{m},1.5,2.5" for a in "AB" for m in ("fast", "exact"))
        ),
        {"where": {"mode": "fast"}, "score": "cost"},
    ),
]


def as_written(text):
    pairs = re.findall(r"`(\w+)=([^`]+)`", text)
    return {name: ast.literal_eval(value) for name, value in pairs}


@pytest.mark.parametrize(("text", "suggestion"), QUESTIONS)
def test_the_suggestion_is_plausible_and_works_as_written(text, suggestion, read):
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.suggestion == suggestion
    advice = as_written(str(asked.value).splitlines()[-1].split(", or ")[0])
    assert advice == suggestion
    results, warned = read(text, **advice)
    assert len(results.algorithms) > 1
    assert "no effect" not in warned


@pytest.mark.parametrize("text", [text for text, _ in QUESTIONS])
def test_every_other_choice_leads_to_a_reading_too(text, read):
    with pytest.raises(Question) as asked:
        read(text)
    for choice in asked.value.points[0].choices:
        try:
            results, _ = read(text, **choice.keywords)
        except Question as further:
            results, _ = read(text, **{**choice.keywords, **further.suggestion})
        assert results.algorithms


def test_the_direction_is_asked_with_the_rest_and_never_suggested(read):
    with pytest.raises(Question, match="never guesses") as asked:
        read(QUESTIONS[-1][0], higher_is_better=None)
    question = pickle.loads(pickle.dumps(asked.value))
    assert [point.option for point in question.points] == ["where", "score", "higher_is_better"]
    assert question.suggestion == QUESTIONS[-1][1]


def test_both_answers_on_orientation_have_a_flag(tmp_path, capsys):
    path = tmp_path / "times.csv"
    path.write_text("Time,u,v,w\na,1,2,3.5\nb,2,3,4.5\nc,7,9,8.5")
    assert main(["inspect", str(path)])
    flags = re.findall(r"`(--algorithms-as-\w+)`", capsys.readouterr().err)
    for flag, algorithms in zip(flags, ["3: 'u', 'v', 'w'", "3: 'a', 'b', 'c'"], strict=True):
        assert not main(["inspect", str(path), flag])
        assert re.search(f"Algorithms +{algorithms}", capsys.readouterr().out)


WIDE = "problem,GA,SA,Mean / p,1.5,2.5,2 / q,4.5,3.5,4 / r,5.5,8.5,7 / Total,11.5,14.5,13"
LABELLED = xr.DataArray([[1.5, 2.5]], {"instance": ["p"], "algorithm": ["GA", "SA"]})


@pytest.mark.parametrize(
    ("options", "algorithms", "instances"),
    [
        ({}, "GA SA", "p q r"),
        ({"keep": "mean"}, "GA SA Mean", "p q r"),
        ({"keep": "Mean,Total"}, "GA SA Mean", "p q r Total"),
        ({"ignore": "q"}, "GA SA", "p r"),
        ({"ignore": ["Mean", "Total"]}, "GA SA", "p q r"),
    ],
)
def test_one_exception_is_one_option(options, algorithms, instances, read):
    results, warned = read(WIDE, **options)
    assert (results.algorithms, results.instances) == (
        tuple(algorithms.split()),
        tuple(instances.split()),
    )
    assert bool(warned) == (str(options).count("Total") == 0)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (WIDE, {"failed": "crashd"}),
        (WIDE, {"failed": ""}),
        (WIDE, {"not_run": 0}),
        (long("solver,seed,n,cost", "GA,1,1,2.5", "SA,1,1,3.5"), {"average": "n"}),
        (long("solver,cost", "GA,2.5", "SA,3.5"), {"keep": "cost"}),
        (WIDE, {"keep": "GA"}),
        (WIDE, {"keep": "q"}),
        (long("solver,cost", "GA,2.5", "SA,3.5"), {"keep": "GA"}),
        (long("solver,cost", "GA,2.5", "SA,3.5"), {"where": {"solver": ["GA", "SA"]}}),
        (long("solver,limit,cost", "GA,9,2.5", "SA,9,3.5"), {"budget": "limit"}),
        (long("solver,cost", "GA,2", "SA,3"), {"decimal": ","}),
        ("model_a,model_b,winner / A,B,model_a", {"not_run": "void", "higher_is_better": True}),
        (LABELLED, {"algorithm_names": ["x", "y"]}),
        (LABELLED, {"score": "cost"}),
        (LABELLED, {"decimal": ","}),
    ],
)
def test_an_option_without_effect_says_so(text, options, read):
    assert f"`{next(iter(options))}=` had no effect" in read(text, **options)[1]


def test_keep_names_only_what_was_kept_anyway(read):
    assert "`keep=` had no effect for 'GA', as" in read(WIDE, keep=["GA", "Mean"])[1]
    doubtful = "problem,kNN,MICE,Mean / p,.3,.2,.6 / q,.5,.4,.8 / r,.2,.3,.7"
    assert read(doubtful)[1]
    assert not read(doubtful, keep="Mean")[1]


@pytest.mark.parametrize(
    "options",
    [
        {"keep": "Mode"},
        {"keep": "GA", "ignore": "GA"},
        {"instance_columns": "GA", "algorithms_as_rows": False},
    ],
)
def test_options_that_cannot_hold_are_refused(options, read):
    with pytest.raises(br.InputError, match=r"no column 'Mode'|Leave"):
        read(WIDE, **options)


@pytest.mark.parametrize("item", ["doc_id", "sample_id", "question_id", "idx", "user_id"])
@pytest.mark.parametrize("tasks", [[""], ["x,", "y,"]])
@pytest.mark.parametrize("score", ["acc", "correct"])
def test_numbered_items_are_instances(item, tasks, score, read):
    right = {"acc": "01", "correct": ["False", "True"]}[score]
    rows = [
        f"{t}{m},{n},{right[n % k == 0]}"
        for t in tasks
        for m, k in [("A", 2), ("B", 3)]
        for n in range(6)
    ]
    header = f"{'task,' * (len(tasks) > 1)}model,{item},{score}"
    results, _ = read(" / ".join([header, *rows]))
    assert results.scores.shape == (6 * len(tasks), 2, 1)
    assert results.scores.sum(["instance", "run"]).values.tolist() == [
        3 * len(tasks),
        2 * len(tasks),
    ]
