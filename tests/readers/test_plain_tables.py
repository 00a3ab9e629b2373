"""Ordinary tables need no options, and logs of several measures get advice that is right."""

import pytest

from bayesrank._core.questions import Question

# Lower is better in each. A slash ends a line.
PLAIN = {
    "an exact solver that one rival always equals": "problem,Oak,Elm,Ash,Fir / p,31,31,35,38 / "
    "q,52,57,52,55 / r,17,19,21,17 / s,80,80,84,91 / t,44,49,44,46 / u,63,66,70,63",
    "an oracle that is often equalled": "problem,Oak,Elm,Oracle / p,384,370,370 / q,414,592,414 / "
    "r,815,880,776 / s,591,667,591 / t,338,415,338",
    "an oracle beside one rival": "problem,Oak,Oracle / p,3.5,2.5 / q,4.5,4.25 / r,7.5,6.5",
    "a heuristic named by extremes": "problem,MaxMin,Oak,Elm / p,3,3,5 / q,4,6,4 / r,7,7,9",
    "a sort named like a tally": "problem,Oak,count,Elm / p,0,0,1 / q,1,1,1 / r,1,0,0 / s,0,1,0",
    "a letter that could be a size": "problem,A,B,C,D / p,486,647,654,665 / q,570,509,620,665 / "
    "r,388,455,468,665 / s,401,420,433,665",
    "a solver without a gap": "problem,Oak,Elm,Ash,Fir / p,0,7.1,7.8,9.2 / q,0,.4,1.5,1.4 / "
    "r,0,3.5,3.9,5.1 / s,0,2.2,2.6,3.3 / t,0,5.4,6.3,6.1",
    "a hopeless rival named like a measure": "problem,RankNet,Oak / p,10.1,2.1 / q,17.8,5.4 / "
    "r,8.4,0.5",
    "a hopeless algorithm that scores 0 or 1": "problem,Oak,Elm,Ash / p,8,0,9 / q,9,1,10 / "
    "r,6,1,8 / s,7,0,5 / t,4,0,7",
    "few rows under a blank corner": ",Oak,Elm,Ash,Fir,Yew,Box / u,604.9,629.2,609.7,619.6,608.5,"
    "616.9 / v,1761.1,1766.7,1804.9,1778.6,1786.7,1778.3",
    "a hopeless column under a blank corner": ",Oak,Elm,Ash / u,.13,.91,.16 / v,.14,.94,.11 / "
    "w,.33,.99,.57 / x,.25,.95,.28 / y,.05,.90,.07",
    "small scores that are nearly ranks": "problem,Oak,Elm,Ash,Fir / p,3,5,6,5 / q,4,5,5,4 / "
    "r,3,4,6,4 / s,2,3,4,3",
}

# The table, whether higher is better, the right suggestion, and the instances that it gives.
LOGS = {
    "measures with units": (
        "method,Reward,Energy (kWh),Breaches (%),Delay (s) / Oak,-140,.54,83,261 / "
        "Elm,-126,.52,82,262 / Ash,-179,.55,84,263",
        True,
        {"score": "Reward"},
        ("all",),
    ),
    "unknown measures at their best": (
        "method,best_epoch,best_top1,last_top1 / Oak,239,72.5,72.2 / Elm,183,73.3,72.6",
        True,
        {"score": "last_top1"},
        ("all",),
    ),
    "settings beside runs": (
        "seed,algorithm,cost,heat,cooling,floor,runtime / 1,Oak,427.7,10.5,.9,.1,.24 / "
        "1,Elm,425.5,20.5,.8,.2,.27 / 2,Oak,401.4,10.5,.9,.1,.23 / 2,Elm,399.1,20.5,.8,.2,.25",
        False,
        {"score": "cost"},
        ("all",),
    ),
    "counts of errors after the measures": (
        "model,AUC,F1,TP,FP,FN / Oak,.97,.88,47,7,21 / Elm,.96,.86,53,16,15 / Ash,.9,.7,41,26,27",
        True,
        {"score": "AUC"},
        ("all",),
    ),
    "false negatives on each data set": (
        "dataset,model,accuracy,FP,FN / p,Oak,.9,7,21 / p,Elm,.8,16,15 / q,Oak,.7,26,27 / "
        "q,Elm,.6,31,35",
        True,
        {"score": "accuracy"},
        ("p", "q"),
    ),
    "a measure on which all tie": (
        "solver,problem,seconds,value_found / Oak,p,.1,58.5 / Elm,p,.9,58.5 / Oak,q,.3,125.5 / "
        "Elm,q,.2,125.5",
        False,
        {"score": "seconds"},
        ("p", "q"),
    ),
    "an average after unknown measures": (
        "model,dataset,oak_x,elm_x,all_avg / A,p,6.9,.76,.55 / B,p,11.7,.62,.52 / "
        "A,q,5.9,.81,.59 / B,q,6.4,.67,.53",
        True,
        {"score": "all_avg"},
        ("p", "q"),
    ),
    "unknown names for algorithms and measures": (
        "task,rule,last_step,games,tail / p,Oak,1999916,3490,2998.5 / p,Elm,1999795,4283,1850.9 / "
        "q,Oak,2999588,7931,2756.7 / q,Elm,2999722,6390,3476.8",
        True,
        {"algorithm": "rule", "score": "tail"},
        ("p", "q"),
    ),
    "a status that all runs share": (
        "task,model,status,accuracy,recall / p,Oak,AUDITED,.9,.8 / p,Elm,AUDITED,.8,.7",
        True,
        {"score": "accuracy"},
        ("p",),
    ),
}


@pytest.mark.parametrize("case", PLAIN)
def test_every_column_is_an_algorithm_and_every_row_an_instance(case, read_text):
    header, *rows = PLAIN[case].split(" / ")
    results, _ = read_text("\n".join([header, *rows]))
    assert results.algorithms == tuple(header.split(",")[1:])
    assert len(results.instances) == len(rows)


@pytest.mark.parametrize(
    "case",
    [
        "an exact solver that one rival always equals",
        "an oracle that is often equalled",
        "a solver without a gap",
        "few rows under a blank corner",
        "a hopeless column under a blank corner",
    ],
)
def test_what_the_numbers_cannot_tell_stays_a_doubt(case, read_text):
    results, _ = read_text(PLAIN[case].replace(" / ", "\n"))
    assert "'Oak'" in results.reading.doubts[0] or "'Oracle'" in results.reading.doubts[0]


@pytest.mark.parametrize("case", LOGS)
def test_a_log_of_several_measures_gets_the_right_suggestion(case, read_text):
    text, higher, suggestion, instances = LOGS[case]
    text = text.replace(" / ", "\n")
    with pytest.raises(Question) as asked:
        read_text(text, higher_is_better=higher)
    assert asked.value.suggestion == suggestion
    assert read_text(text, higher_is_better=higher, **suggestion)[0].instances == instances


@pytest.mark.parametrize(
    ("last", "instances"),
    [((30.5, 40.5, 22.5), ("S", "L")), ((71.5, 80.5, 55.5), ("S", "L", "all"))],
)
def test_a_mean_below_each_block_is_found_in_a_column_of_any_name(last, instances, read_text):
    text = "method,tier,cost\nOak,S,20.5\nOak,L,40.5\nOak,all,{}\nElm,S,33.5\nElm,L,47.5\n"
    text += "Elm,all,{}\nAsh,S,10.5\nAsh,L,34.5\nAsh,all,{}\n"
    assert read_text(text.format(*last))[0].instances == instances
