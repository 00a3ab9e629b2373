import io

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.cli import magnitude as command
from bayesrank.cli.main import main
from bayesrank.magnitude.outcomes import TEST_TITLES

TABLE = pd.DataFrame(np.random.default_rng(1).normal([1, 0.5, 0], 1, (20, 3)), columns=list("abc"))


@pytest.fixture
def run(tmp_path, capsys):
    def run(flags, table=TABLE, status=0):
        table.to_csv(path := tmp_path / "scores.csv", index=False)
        assert main(["magnitude", str(path), "--higher-is-better", *flags.split()]) == status
        return capsys.readouterr()

    return run


def test_it_offers_the_librarys_tests():
    assert set(command.TESTS) == set(TEST_TITLES)


def test_it_prints_the_means_and_the_librarys_pairs(run):
    assert "prob_near_best" in run("--rope 0.2").out
    found = pd.read_csv(io.StringIO(run("--rope 0.2 --seed 1 --format csv").out))
    results = br.read(TABLE, higher_is_better=True)
    expected = br.magnitude.pairwise(results, test="mean", rope=0.2, rng=1)
    assert found["prob_better"].tolist() == pytest.approx(expected["prob_better"].tolist())


def test_folds_get_the_correlated_t_test(run):
    assert "correlated t-test" in run("--folds 10").out
    assert "correlated t-test" in run("", TABLE.assign(fold=range(20))).out
    assert "share training data" in run("--test mean", TABLE.assign(fold=range(20))).err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--rope -1", "--rope"),
        ("--test sign --table means", "no table"),
        ("--test mean --folds 5", "--folds"),
    ],
)
def test_bad_options_are_named(run, flags, words):
    assert words in run(flags, status=2).err
