"""Tables with misleading names and added columns give the true ranks, or a question."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bayesrank._core.questions import Question
from bayesrank.readers.parsing import vocabulary

WORDS = sorted(
    vocabulary._SIZE_HINTS
    | vocabulary._MEASURE_WORDS
    | vocabulary._SUMMARY_WORDS
    | vocabulary._ITEMS
    | {word for words in vocabulary._ROLES.values() for word in words}
)
N_TABLES = 40
TREES = ["Larch", "Rowan", "Alder", "Hazel", "Birch", "Aspen", "Maple"]
PLACES = [
    f"{a}{b}"
    for a in ("Ash", "Oak", "Elm", "Fen", "Hol")
    for b in ("by", "ton", "ham", "ley", "wick")
]


def generated(rng):
    """The scores with a row per instance, and the same with a summary and descriptors added."""
    n_instances, n_algorithms = rng.integers(12, 26), rng.integers(4, 8)
    scores = rng.uniform(0.4, 0.85, (n_instances, 1)) + rng.normal(0, 0.03, n_algorithms)
    scores = (scores + rng.normal(0, 0.015, scores.shape)).round(3)
    instances, algorithms = PLACES[:n_instances], TREES[:n_algorithms]
    first, second, third = (word.capitalize() for word in rng.choice(WORDS, 3, replace=False))
    algorithms[rng.integers(n_algorithms)] = first
    instances[rng.integers(n_instances)], instances[rng.integers(n_instances)] = second, third
    truth = pd.DataFrame(scores, instances, algorithms)
    extras = {
        str(rng.choice(["Average", "Core", "Blend"])): scores.mean(axis=1).round(3),
        str(rng.choice(["Sum of all", "Points"])): scores.sum(axis=1).round(3),
        str(rng.choice(["#Samples", "Length", "Obs"])): rng.integers(50, 5000, n_instances),
        str(rng.choice(["weight", "wt"])): rng.permutation(np.arange(n_instances) % 3 + 1),
        str(rng.choice(["flag", "Noisy"])): rng.permutation(np.arange(n_instances) % 2),
    }
    return truth, truth.assign(
        **{name: each for name, each in extras.items() if rng.random() < 0.4}
    )


@pytest.mark.parametrize(
    ("turned", "corner", "fewest_read"),
    [
        (False, "dataset", 0.75),
        (False, "", 0.7),
        (True, "method", 0.6),
        (True, "", 0),
        (True, "Accuracy", 0),
    ],
)
def test_the_true_ranks_or_a_question(turned, corner, fewest_read, read_text, mean_ranks):
    outcomes = Counter()
    for seed in range(N_TABLES):
        truth, table = generated(np.random.default_rng([seed, turned, len(corner)]))
        text = (table.T if turned else table).rename_axis(corner).to_csv()
        try:
            results, _ = read_text(text, higher_is_better=True)
        except Question:
            outcomes["asked"] += 1
            continue
        expected = truth.rank(axis=1, ascending=False).mean().to_dict()
        assert mean_ranks(results).to_dict() == pytest.approx(expected), (seed, text)
        outcomes["read"] += 1
    assert outcomes["read"] >= fewest_read * N_TABLES
