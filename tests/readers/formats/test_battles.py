import io
import json
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank import InputError
from bayesrank.data.overview import battle_records
from bayesrank.readers import battles

pytestmark = pytest.mark.filterwarnings("error::bayesrank.DataWarning")

NAMES = np.array(["Larch 7B", "Rowan", "Alder, chat", "Hazel"])


def random_battles(seed, n=40):
    """Each battle's two sides, and 0 or 1 for the side that won, or 2 for a tie."""
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=n)
    return NAMES[first], NAMES[(first + rng.integers(1, 4, size=n)) % 4], rng.integers(3, size=n)


def tally(results):
    """How often each (winner, loser) occurs, and each tied pair as a frozenset."""
    found = Counter()
    groups = results.to_frame().groupby("instance", observed=True)
    for count, (_, rows) in zip(results.data["count"].values, groups, strict=True):
        names = tuple(rows.sort_values("score", ascending=False)["algorithm"])
        found[frozenset(names) if rows["score"].nunique() == 1 else names] += count
    return found


def verdicts(first, second, column, words):
    return lambda a, b, won: {first: a, second: b, column: np.array(words)[won]}


def pair_counts(*names):
    def layout(a, b, won):
        counts = pd.crosstab([a, b], won).reset_index()
        return counts.assign(total=counts[0] + counts[1] + counts[2]).set_axis(names, axis=1)

    return layout


LAYOUTS = {
    "arena": verdicts("model_a", "model_b", "winner", ["model_a", "model_b", "tie (bothbad)"]),
    "left and right": verdicts("left", "right", "winner", ["left", "right", "tie"]),
    "letters": verdicts("Model A", "Model B", "Verdict", ["A", "B", "Draw"]),
    "digits": verdicts("player1", "player2", "winner", ["1", "2", "tie"]),
    "names": lambda a, b, won: {
        "model_a": a,
        "model_b": b,
        "winner": np.choose(won, [a, b, "tie"]),
    },
    "one-hot": lambda a, b, won: {
        "model_a": a,
        "model_b": b,
        "response_a": "Yes",
        "response_b": "No",
        **{f"winner_{x}": 1 * (won == n) for n, x in enumerate(["model_a", "model_b", "tie"])},
    },
    "winner and loser": lambda a, b, won: {
        "winner": np.where(won == 1, b, a),
        "loser": np.where(won == 1, a, b),
        "tie": won == 2,
    },
    "counted": lambda a, b, won: (
        pd.DataFrame(LAYOUTS["arena"](a, b, won)).value_counts().reset_index()
    ),
    "pudding": pair_counts("i", "j", "w_ij", "w_ji", "t_ij", "r_ij"),
    "wins": pair_counts("model_a", "model_b", "wins_a", "wins_b", "ties", "total"),
    "opponent": pair_counts("model", "opponent", "wins", "losses", "draws", "games"),
}
FORMS = {
    "frame": lambda frame: frame,
    "csv": lambda frame: io.StringIO(frame.to_csv(index=False)),
    "semicolons and index": lambda frame: io.StringIO(frame.to_csv(sep=";")),
    "json lines": lambda frame: io.StringIO(frame.to_json(orient="records", lines=True)),
}


def read(text, **options):
    return br.read(io.StringIO(text), **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_battles(layout, form):
    a, b, won = random_battles(list(f"{layout}{form}".encode()))
    results = br.read(FORMS[form](pd.DataFrame(LAYOUTS[layout](a, b, won))))
    pairs = zip(a.tolist(), b.tolist(), won, strict=True)
    expected = Counter([(x, y), (y, x), frozenset([x, y])][n] for x, y, n in pairs)
    assert tally(results) == expected
    assert (len(results.instances), results.higher_is_better) == (len(expected), True)


def test_winner_and_loser_alone():
    assert tally(read("winner,loser\nA,B\nB,C\nA,B\n")) == {("A", "B"): 2, ("B", "C"): 1}
    assert tally(read("winner,loser\n1,2.0\n3,1.0\n")) == {("1", "2"): 1, ("3", "1"): 1}
    assert tally(read("winner,loser,result\nA,B,draw\n")) == {frozenset("AB"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left,right,winner\nx,y,left\n\nx,y,unsure\n", "line 4.*'unsure'"),
        ("left,right,winner\nx,y,left\nx,y,\nx,y,tie\n", "line 3.*unknown verdict ''"),
        ("left,right,winner\nx,y,x\ny,z,z\nx,y,z\n", "line 4.*'z'"),
        ("model_1,model_2,winner\nx,y,1\nx,y,-1\n", "line 3.*'-1'"),
        ("model_a,model_b,winner\nx,y,1\nx,y,0\n", "line 2.*'1', and 1 more"),
        ("model_a,model_b,winner\nA,B,A\nB,A,A\n", "line 3.*a side or an algorithm"),
        ("left,right,winner\nx,y,left\n,y,tie\n", "line 3.*blank"),
        ("winner,loser\nx,y\ntie,y\n", "line 3.*who tied"),
        ("a,b,winner_a,winner_b\nx,y,1,0\nx,y,1,1\n", "line 3 add up to 2"),
        ("a,b,winner_a,winner_b\nx,y,1,0\nx,y,0,0\n", "line 3 add up to 0"),
        ("i,j,r_ij,w_ij,w_ji\nx,y,9,4,3\n", "line 2 add up to 7.*'r_ij'"),
        ("a,b,wins_a,wins_b\nx,y,0.6,0.4\n", "line 2.*no number of battles"),
        ("a,b,wins_a,wins_b\nx,y,3,-1\n", "line 2.*no number of battles"),
        ("a,b,wins_a,wins_b\nx,y,0,0\n", "no battle"),
    ],
)
def test_a_fault_gives_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_advice_on_an_unknown_verdict_works():
    text = "left,right,winner\nx,y,left\nx,y,unsure\n"
    with pytest.raises(InputError, match='not_run="unsure"'):
        read(text)
    assert tally(read(text, not_run="unsure")) == {("x", "y"): 1}


def test_options():
    text = "ours,theirs,winner,topic\nx,y,x,law\ny,x,x,law\ny,z,z,art\n"
    sides = ["ours", "theirs"]
    results = read(text, algorithm=sides, where={"topic": "law"}, higher_is_better=True)
    assert (tally(results), results.algorithms) == ({("x", "y"): 2}, ("x", "y"))
    with pytest.raises(InputError, match="contradicts"):
        read(text, algorithm=sides, higher_is_better=False)
    with pytest.raises(InputError, match="`run=` does not apply"):
        read(text, algorithm=sides, run="topic")
    with pytest.raises(InputError, match="no part in"):
        br.baselines.friedman(results, missing="worst")


def test_what_is_left_out_or_merged_is_told():
    with pytest.warns(br.DataWarning, match=r"1 battle.*against itself.*line 3"):
        assert tally(read("left,right,winner\nx,y,x\nx,x,x\n")) == {("x", "y"): 1}
    with pytest.warns(br.DataWarning, match="counted once"):
        both_ways = read("model,opponent,wins,losses\nx,y,3,1\ny,x,1,3\n")
    assert tally(both_ways) == {("x", "y"): 3, ("y", "x"): 1}
    with pytest.warns(br.DataWarning, match="'NA' for an algorithm's name"):
        assert read("winner,loser\nx,y\nx,NA\n").algorithms == ("x", "y", "NA")
    with pytest.warns(br.DataWarning, match="were merged"):
        assert tally(read("winner,loser\nGA,SA\nGA,SA\nga,SA\n")) == {("GA", "SA"): 3}


@pytest.mark.parametrize("scores", [(0.9, 0.8, 0.5, 0.7), (9, 8, 5, 7)])
def test_a_wide_table_that_names_its_winners_is_no_list_of_battles(scores):
    text = "problem,A,B,winner\np,{},{},A\nq,{},{},B\n".format(*scores)
    with warnings.catch_warnings(action="ignore", category=br.DataWarning):
        results = read(text, higher_is_better=True)
    assert (results.algorithms, results.instances) == (("A", "B"), ("p", "q"))


def test_further_columns_describe_the_battles(monkeypatch):
    frame = pd.DataFrame(LAYOUTS["arena"](*random_battles(1, 400)))
    frame = frame.assign(prompt=np.arange(400) % 3, time=np.arange(400))
    assert list(br.read(frame).descriptors) == ["prompt", "time"]
    monkeypatch.setattr(battles, "_MOST_INSTANCES", 100)
    results = br.read(frame)
    assert list(results.descriptors) == ["prompt"] and len(results.instances) <= 3 * 18
    assert tally(results.select(where={"prompt": 1})) == tally(br.read(frame[1::3]))
    with pytest.raises(InputError, match='descriptors="time"'):
        results.select(where={"time": 1})
    assert br.read(frame, descriptors="time").descriptors["time"].tolist() == list(range(400))


def test_each_algorithms_record():
    results = read("a,b,wins_a,wins_b,ties\nx,y,3,1,2\nz,x,5,0,1\n")
    assert battle_records(results).T.to_dict("list") == {
        "x": [3, 3, 6, 2],
        "z": [5, 1, 0, 1],
        "y": [1, 2, 3, 1],
    }
    assert "6, between 1 of 1 pair" in repr(results.select(algorithms=["x", "y"]))


def test_nested_records_of_an_arena():
    talk = {"conversation_a": [{"role": "user"}], "conversation_b": [{"role": "user"}]}
    rows = [{"model_a": "x", "model_b": "y", "winner": w, **talk} for w in ("model_b", "tie")]
    assert tally(read(json.dumps(rows))) == {("y", "x"): 1, frozenset("xy"): 1}


def test_the_published_battles(real_data):
    results = br.read(real_data / "leaderboards" / "llmfao_battles.csv")
    assert (len(results.algorithms), results.descriptors["prompt"].nunique()) == (59, 13)
    assert "8,931, between 927 of 1,711 pairs\nTies         3,471\n" in repr(results)
    pudding = tally(br.read(real_data / "pudding.csv"))
    assert (pudding.total(), pudding["1", "2"], pudding[frozenset("12")]) == (745, 19, 16)


@pytest.mark.filterwarnings("error::bayesrank.BayesrankWarning")
def test_nothing_says_that_scores_are_missing(tmp_path):
    results = br.read(pd.DataFrame(LAYOUTS["arena"](*random_battles(1, 200))))
    br.fit(results, rng=1).save(tmp_path / "fit.nc")
    br.report(br.load(tmp_path / "fit.nc"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "was a battle" in page
    for words in ("are missing", "were missing", "not run", "no score", "some did not"):
        assert words not in page
