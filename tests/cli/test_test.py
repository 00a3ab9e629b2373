import io

import pandas as pd
import pytest

from bayesrank.baselines.arrays import corrections
from bayesrank.baselines.overall import table as omnibus_table
from bayesrank.baselines.pairs import post_hoc
from bayesrank.baselines.pairs import tests as pair_tests
from bayesrank.cli import test as command
from bayesrank.cli.main import main


@pytest.fixture
def run(cases, capsys):
    def run(name, flags, status=0):
        assert main(["test", str(cases / f"{name}.csv"), *flags.split()]) == status
        return capsys.readouterr()

    return run


def as_frame(output):
    return pd.read_csv(io.StringIO(output.out))


def test_the_choices_are_the_librarys():
    assert set(command.TESTS) == {*pair_tests.PAIR_TESTS, *post_hoc.POSTHOC_NAMES}
    assert set(command.OMNIBUS_TESTS) == set(omnibus_table.OMNIBUS_TESTS)
    assert set(command.CORRECTIONS) == set(corrections.CORRECTIONS)


def test_the_whole_analysis_is_printed(run):
    text = " ".join(run("direction", "--lower-is-better --test nemenyi").out.split())
    for part in ["Lower is better", "Friedman 6 8.333", "difference is 1.353", "1 ash, birch"]:
        assert part in text


def test_csv_holds_the_unrounded_pairs_and_nothing_else(run):
    table = as_frame(run("holm_steps", "--lower-is-better --format csv"))
    assert table["corrected_pvalue"].tolist() == [5 / 128, 3 / 512, 5 / 128]


@pytest.mark.parametrize("test", command.TESTS)
def test_every_test_runs(run, test):
    flags = f"--lower-is-better --test {test}"
    flags += " --target 600" * (test in pair_tests.TARGET_TESTS)
    flags += " --control ash" * (test == "bonferroni-dunn")
    assert "verdict" in run("holm_steps", flags).out


@pytest.mark.parametrize("format", ["markdown", "latex", "html", "json"])
def test_every_format_prints_the_pairs(run, format):
    assert "undecided" in run("markup_names", f"--lower-is-better --format {format}").out


def test_an_unpaired_test_goes_by_instance(run):
    table = as_frame(run("unequal_runs", "--lower-is-better --test mann-whitney --format csv"))
    assert table["pvalue"].tolist() == pytest.approx([2 / 15, 2 / 21])


def test_rates_match_the_test_beside_them(run):
    flags = "--lower-is-better --target 200 --format csv --table rates"
    assert as_frame(run("unequal_runs", flags))["successes"].tolist() == [4, 2, 0, 4]
    assert as_frame(run("unequal_runs", f"{flags} --test mcnemar"))["successes"].tolist() == [1, 2]


def test_a_gap_is_told_once_in_the_words_of_the_command_line(run):
    output = run("missing_score", "--higher-is-better")
    assert (output.out + output.err).count("`--missing worst`") == 1


def test_references_are_printed_with_normalised_scores(run):
    assert "Reference values" in run("holm_steps", "--lower-is-better --normalise deviation").out


def test_the_seed_repeats_sampled_pvalues(run):
    flags = "--lower-is-better --test bootstrap --format csv"
    assert run("holm_steps", flags).out == run("holm_steps", f"{flags} --seed 1").out
    assert run("holm_steps", flags).out != run("holm_steps", f"{flags} --seed 2").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--test fisher", "`--target`"),
        ("--test nemenyi --alternative better", "two-sided"),
        ("--reference 3", "--normalise"),
        ("--table rates", "no table 'rates'"),
        ("--alpha 5", "`--alpha`"),
        ("--by size", "no descriptor 'size'"),
    ],
)
def test_bad_options_give_one_error_and_no_table(run, flags, message):
    output = run("direction", f"--lower-is-better {flags}", status=2)
    assert (output.out, message in output.err) == ("", True)
