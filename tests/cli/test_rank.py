import io
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pytest

import bayesrank as br
from bayesrank.cli.main import COMMANDS, main


def rank(capsys, *words):
    try:
        status = main(["rank", *map(str, words)])
    except SystemExit as stop:
        status = stop.code
    return status, *capsys.readouterr()


def test_csv_is_unrounded_and_alone_on_standard_output(capsys, cases, tmp_path):
    path, saved = cases / "direction.csv", tmp_path / "fit.nc"
    status, out, err = rank(capsys, path, "--lower-is-better", "--format", "csv", "--save", saved)
    table = pd.read_csv(io.StringIO(out), index_col=0, dtype=str).astype(float)
    expected = br.fit(path, higher_is_better=False, rng=1).summary()
    assert (status, table.index.name) == (0, "algorithm")
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()
    assert br.load(saved).summary().equals(expected)
    assert "lower is better" in err.lower()


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "html"])
def test_readable_formats_state_the_direction(capsys, cases, format):
    status, out, _ = rank(capsys, cases / "direction.csv", "--higher-is-better", "--format", format)
    assert status == 0
    assert "higher is better" in out.lower()
    assert out.index("cedar") < out.index("birch")


def test_the_wins_have_a_block_of_their_own(capsys, cases):
    _, out, _ = rank(capsys, cases / "missing_score.csv", "--higher-is-better")
    model, wins = out.split("Free of the model")
    assert "expected_rank" in model and "win_low" not in model
    assert "ash 1.000 0.621 1.000 0.99 5" in " ".join(wins.split())  # Beta(5.5, 0.5)


def test_model_options_reach_the_fit(capsys, cases):
    options = ["--prior", "ash=3,birch=1", "--missing", "worst", "--depth", "1", "--format", "json"]
    _, out, _ = rank(capsys, cases / "missing_score.csv", "--higher-is-better", *options)
    assert json.loads(out)[0]["prob_best"] == pytest.approx(13 / 14, abs=0.007)


def test_warnings_name_flags(capsys, cases):
    _, _, err = rank(capsys, cases / "missing_score.csv", "--higher-is-better")
    assert "--missing worst" in err


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("problem,a,b\np,1,2\n", [], "--lower-is-better"),
        ("problem,a,b\np,1,2\n", ["--lower"], "unrecognized"),
        ("problem,a,b\n", ["--lower-is-better"], "no rows"),
        ("problem,a\np,1\nq,2\n", ["--lower-is-better"], "one algorithm"),
        ("problem,a,a\np,1,2\n", ["--lower-is-better"], "'a'"),
        ("problem,a,b\np,1,2\nq,oops,2\nr,3,4\n", ["--lower-is-better"], "oops"),
        ("problem,a,b\np,1,2\n", ["--lower-is-better", "--prior", "x"], "--prior"),
        ("problem,a,b\np,1,2\n", ["--lower-is-better", "--seed", "-1"], "--seed"),
        ("problem,a,b\np,1,2\n", ["--lower-is-better", "--save", "nowhere/f.nc"], "folder"),
        ("problem,a,b\np,1,2\n", ["--lower-is-better", "--save", "in.csv"], "replace the results"),
    ],
)
def test_a_users_error_exits_with_2(capsys, tmp_path, monkeypatch, text, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(text)
    status, out, err = rank(capsys, "in.csv", *flags)
    assert (status, out) == (2, "")
    assert message in err


def test_import_help_and_baselines_never_load_pymc():
    program = f"""
import contextlib, sys, bayesrank, bayesrank.cli.main as cli
for words in [["--help"], *([command, "--help"] for command in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        cli.main(words)
assert "pandas" not in sys.modules
bayesrank.baselines.friedman, bayesrank.load, bayesrank.fit
assert "pymc" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_sampling_and_leaves_no_fit(cases, tmp_path):
    words = ["rank", cases / "direction.csv", "--lower-is-better", "--draws", "2000000"]
    command = [sys.executable, "-m", "bayesrank", *words, "--save", tmp_path / "fit.nc"]
    screen, terminal = os.openpty()  # the bar, which tells that it samples, needs a terminal
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        command,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(terminal)
        seen = b""
        while b"Sampling" not in seen and process.poll() is None:
            seen += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # how a terminal says that the process has ended
            while more := os.read(screen, 4096):
                seen += more
    os.close(screen)
    assert process.returncode == 130
    assert b"Traceback" not in seen
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("table", "columns"), [("changes", "before,after"), ("curve", "size,algorithm")]
)
def test_tables_along_a_covariate(capsys, table, columns):
    options = ["--covariates", "log(size)", "--table", table, "--format", "csv"]
    status, out, _ = rank(capsys, br.datasets.tsp_path(), "--lower-is-better", *options)
    assert status == 0
    assert columns in out.splitlines()[0]
    assert "Or-opt" in out


@pytest.mark.parametrize(
    ("table", "scope"),
    [
        ("curve", ", over 3 strata of kind counted equally"),
        ("strata", " of the stratum, averaged over the observed log(size)"),
    ],
)
def test_a_caption_claims_no_average_over_what_the_rows_tell_apart(capsys, table, scope):
    options = ["--by", "kind", "--covariates", "log(size)", "--table", table, "--draws", "200"]
    out = rank(capsys, br.datasets.tsp_path(), "--lower-is-better", *options)[1]
    assert f"on a new instance{scope}." in " ".join(out.split())


def test_the_leaderboard_takes_its_options_and_they_need_it(capsys, cases):
    study = cases / "direction.csv", "--lower-is-better", "--format", "csv"
    options = "--simultaneous", "--rank-by", "mean"
    out = rank(capsys, *study, "--table", "leaderboard", *options)[1]
    fit = br.fit(study[0], higher_is_better=False, rng=1)
    expected = fit.leaderboard(simultaneous=True, rank_by="mean")
    assert pd.read_csv(io.StringIO(out), index_col=0).to_numpy() == pytest.approx(expected.values)
    status, _, err = rank(capsys, *study, *options)
    assert status and "--table leaderboard" in err
