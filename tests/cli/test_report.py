from bayesrank.cli.main import main


def test_the_report_names_flags_and_prints_its_headline(cases, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["report", str(cases / "missing_score.csv"), "--higher-is-better"]) == 0
    out, err = capsys.readouterr()
    assert out == "ash is the strongest algorithm.\n"
    assert err.count("--missing worst") == 1
    assert "<code>--missing worst</code>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_logs_of_one_algorithm_give_a_latex_folder(real_data, tmp_path):
    words = ["report", str(real_data / "coco_bbob_bfgs"), "--format", "latex"]
    assert main([*words, "-o", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out" / "figures" / "quality.pdf").read_bytes().startswith(b"%PDF")


def test_the_results_are_never_overwritten(tmp_path, capsys):
    (table := tmp_path / "results.html").write_text("<table></table>")
    assert main(["report", str(table), "--lower-is-better", "-o", str(table)]) == 2
    assert "would replace the results" in capsys.readouterr().err
