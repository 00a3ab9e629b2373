"""Tables as papers, leaderboards and experiment logs write them, with invented numbers."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from bayesrank._core.questions import Question

RNG = np.random.default_rng(0)
SETS = [
    "abalone",
    "adult",
    "banana",
    "bupa",
    "car",
    "ecoli",
    "heart",
    "magic",
    "pima",
    "ring",
    "sonar",
    "vehicle",
    "vowel",
    "yeast",
]
RULES = ["FURIA", "SLAVE", "Ripper", "Chi", "FARC"]
MODELS = ["Falcon", "Orca", "Vicuna", "Zephyr", "Olmo", "Pythia", "Bloom", "Dolly", "Koala", "Aya"]
TASKS = ["BoolQ", "PIQA", "RACE", "ARC", "WinoG", "OBQA"]


def scores(instances, algorithms, gap=0.03):
    level = RNG.uniform(0.4, 0.85, (len(instances), 1)) + RNG.normal(0, gap, len(algorithms))
    return pd.DataFrame(level + RNG.normal(0, 0.015, level.shape), instances, algorithms).round(3)


def counts(table, low, high):
    return RNG.integers(low, high, len(table))


def below(table, **rows):
    footer = pd.DataFrame(rows, table.columns).T.rename(lambda name: name.replace("_", " "))
    return pd.concat([table, footer])


def before(table, **columns):
    return table.assign(**columns)[[*columns, *table.columns]]


PAPER, BOARD = scores(SETS, RULES), (100 * scores(TASKS, MODELS, 0.06).T).round(1)
TIMES = (10 ** (8 * scores(SETS, RULES) - 4)).round(2)
BEST = counts(PAPER, 55, 2000)
SPANS = PAPER.mul(0.1).add(1).mul(BEST, axis=0).astype(int)
LANGUAGE, REASONING = BOARD.iloc[:, :3], BOARD.iloc[:, 3:]
# The corner, the table, and its scores alone.
WIDE = {
    "footer": ("", below(PAPER, Average=PAPER.mean().round(3), Wins=[5, 3, 0, 6, 0]), PAPER),
    "foreign mean": ("Datensatz", below(PAPER, Schnitt=PAPER.mean().round(3)), PAPER),
    "statistics": ("Data", below(PAPER, Median=PAPER.median(), Std=PAPER.std().round(3)), PAPER),
    "sizes first": ("Dataset", before(PAPER, Obs=counts(PAPER, 90, 9000)), PAPER),
    "counts last": (
        "Name",
        PAPER.assign(Length=counts(PAPER, 90, 900), Cls=counts(PAPER, 2, 9)),
        PAPER,
    ),
    "comparisons": (
        "Dataset",
        PAPER.assign(Best=PAPER.max(axis=1), Δ=PAPER.Chi - PAPER.FARC),
        PAPER,
    ),
    "totals": (
        "benchmark",
        below(TIMES, Total=TIMES.sum().round(1), Solved=[14, 9, 14, 8, 7]),
        TIMES,
    ),
    "normalised means": ("Game", below(TIMES, Mean_HNS=[0.1, 1, 0.3, 0.6, 1.4]), TIMES),
    "far ahead": ("benchmark", *[TIMES.assign(Zip=(TIMES.min(axis=1) / 20).round(4))] * 2),
    "job shop": ("Instance", before(SPANS, n=counts(SPANS, 6, 30), BKS=BEST), SPANS),
    "exact solver": ("Instance", *[SPANS.add(PAPER).assign(BnB=BEST)] * 2),
    "whole per cent": ("Model", *[BOARD.round()] * 2),
    "points and places": (
        "Team",
        BOARD.assign(Pts=BOARD.sum(axis=1).round(1), Pos=range(1, 11)),
        BOARD,
    ),
    "parameters": (
        "Model",
        before(BOARD, Params=counts(BOARD, 7, 70), Score=BOARD.mean(axis=1).round(2)),
        BOARD,
    ),
    "categories": (
        "Model",
        LANGUAGE.assign(
            Lang=LANGUAGE.mean(axis=1), **REASONING, Logic=REASONING.mean(axis=1)
        ).round(1),
        BOARD,
    ),
}


@pytest.mark.parametrize("style", WIDE)
@pytest.mark.parametrize("higher", [True, False])
def test_wide_tables_need_no_option(style, higher, read_text, cells):
    corner, table, truth = WIDE[style]
    results, _ = read_text(table.rename_axis(corner).to_csv(), higher_is_better=higher)
    truth = truth.T if corner in {"Model", "Team"} else truth
    assert cells(results) == {key: [pytest.approx(score)] for key, score in truth.stack().items()}


@pytest.mark.parametrize("corner", ["", "Name", "Acc."])
def test_a_leaderboard_without_a_telling_corner_is_asked_about(corner, read_text):
    with pytest.raises(Question) as asked:
        read_text(BOARD.assign(Avg=BOARD.mean(axis=1).round(1)).rename_axis(corner).to_csv())
    assert asked.value.suggestion == {"algorithms_as_rows": True}


def log(**levels):
    rows = pd.DataFrame(product(*levels.values()), columns=list(levels))
    return rows.assign(accuracy=RNG.random(len(rows)).round(4))


def test_a_trackers_own_columns_change_nothing(read_text, cells):
    rows = log(model=RULES, dataset=SETS[:4], seed=range(3))
    tracked = rows.assign(
        job_id=counts(rows, 10**6, 10**7),
        host=RNG.choice(["g1", "g2"], len(rows)),
        lr=0.01,
        created=[f"2024-01-05 10:{minute:02}" for minute in range(len(rows))],
        early_stopped=RNG.random(len(rows)) > 0.5,
    )
    assert cells(read_text(tracked)[0]) == cells(read_text(rows)[0])


@pytest.mark.parametrize(
    "variants", [{"pretrained": [True, False]}, {"prompt": ["cot", "plain"]}, {"shots": [0, 5]}]
)
@pytest.mark.parametrize("numbered", [False, True])
def test_variants_never_become_runs(variants, numbered, read_text):
    rows = log(model=RULES, **variants, dataset=SETS[:4])
    with pytest.raises(Question) as asked:
        read_text(rows.assign(run_id=range(len(rows))) if numbered else rows)
    assert {"algorithm": ["model", *variants]} in [
        c.keywords for c in asked.value.points[0].choices
    ]
