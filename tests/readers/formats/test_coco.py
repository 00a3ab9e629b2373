import io
import tarfile
import zipfile

import pytest

from bayesrank._core.errors import DataWarning, InputError

SOLVED = [(1, 20, [(1, 5.0), (20, 3e-9)])]
SLOW = [(1, 1000, [(1, 4.0), (600, 0.5)])]


def test_the_published_archive(real_data, read):
    results = read(real_data / "coco_bbob_bfgs")
    assert (results.algorithms, len(results.instances)) == (("BFGS-scipy-2019",), 15)
    info = (real_data / "coco_bbob_bfgs" / "bbobexp_f1_i1.info").read_text()
    finals = [max(float(run.split(",")[0]), 1e-8) for run in info.split("|")[1:]]
    assert results.to_frame()["score"].tolist() == pytest.approx(finals, rel=0.05, abs=0)


def test_a_solved_run_does_not_shorten_the_common_budget(read_texts, coco_folder):
    results = read_texts(coco_folder("A", SOLVED) | coco_folder("B", SLOW))
    assert results.to_frame()["score"].tolist() == [1e-8, 0.5]


def test_runs_past_the_final_target_tie(read_texts, coco_folder, mean_ranks):
    further = [(1, 30, [(1, 5.0), (30, 0.0)])]
    results = read_texts(coco_folder("A", SOLVED) | coco_folder("B", further))
    assert mean_ranks(results) == {"A": 1.5, "B": 1.5}
    assert mean_ranks(results.at(20)) == {"A": 1, "B": 2}
    assert "2 runs reached COCO's final target" in results.reading.notes[0]


def test_archives_read_as_they_are_downloaded(read, coco_folder, tmp_path):
    with tarfile.open(tmp_path / "A.tgz", "w:gz") as archive:
        for path, text in coco_folder("A", SOLVED).items():
            member = tarfile.TarInfo(f"./{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    with zipfile.ZipFile(tmp_path / "B.zip", "w") as archive:
        for path, text in coco_folder("B", SLOW).items():
            archive.writestr(path, text)
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert read(source).to_frame()["score"].tolist() == [1e-8, 0.5]
    with zipfile.ZipFile(tmp_path / "B.zip") as archive:
        archive.extractall(tmp_path)
    assert "'A.tgz', 'B.zip': archives" in read(tmp_path).reading.left_out[0]


def test_a_run_that_gave_up_does_unless_it_is_kept(read_texts, coco_folder):
    files = coco_folder("A", [(1, 20, [(1, 5.0), (20, 1.0)])]) | coco_folder("B", SLOW)
    with pytest.warns(DataWarning, match="end well before"):
        assert read_texts(files).to_frame()["score"].tolist() == [1, 4]
    kept = read_texts(files, after_end="keep")
    assert kept.to_frame()["score"].tolist() == [1, 0.5]


def test_rows_by_budget_add_to_rows_by_target(read_texts, coco_folder):
    files = coco_folder("B", SLOW)
    path = "B/data_f1/bbobexp_f1_DIM2"
    files[f"{path}.tdat"] = files[f"{path}.dat"].replace("600 0 +5.0", "100 0 +39.0")
    results = read_texts(files)
    assert [results.at(at).to_frame()["score"].item() for at in (99, 100, 600)] == [4, 3.9, 0.5]


def test_the_old_format_with_an_appended_and_an_unfinished_run(read_texts, scores_of):
    entry = "funcId = 2, DIM = 5, Precision = 1.000e-08, algId = 'Old'\n% \ndata_f2\\x_DIM5.dat, "
    header = "% function evaluation | noise-free fitness - Fopt (1e2) | best noise-free fitness\n"
    results = read_texts(
        {
            "x.info": f"{entry}1:9|1e0\n{entry}1:9|2e0, 2",
            "data_f2/x_DIM5.dat": f"{header}1 7 7\n9 8 1\n{header}9 2 2\n{header}1 3 3\n",
        }
    )
    assert scores_of(results) == {("f2 d5 i1", "Old", "1"): 1, ("f2 d5 i1", "Old", "2"): 2}
    assert "9 evaluations" in results.reading.notes[-1]
    assert "interrupted" in results.reading.left_out[0]


def test_constraint_evaluations_count(read_texts, coco_folder):
    files = {
        path: text.replace("600 0", "600 500") for path, text in coco_folder("B", SLOW).items()
    }
    assert read_texts(files).at(1099).to_frame()["score"].item() == 4


def test_the_biobjective_logger(read_texts):
    block = (
        "%\n% index = 0, name = x\n% instance = 1\n% function evaluation | indicator value | t\n"
    )
    results = read_texts(
        {
            "a_hyp.info": (
                "suite = 'bbob-biobj', algorithm = 'RS', indicator = 'hyp', folder = 'a'\n% \n"
                "function =  1, dim =  2, f01_d02_hyp.dat, 1:12|3.8e-01, 2:12|-1.0e-04"
            ),
            "a/f01_d02_hyp.dat": f"{block}1\t0.6\t0.7\n6\t0.38\t0.4\n{block}3\t-1e-4\t0\n",
        }
    )
    assert results.instances == ("f1 d2 i1", "f1 d2 i2")
    assert results.to_frame()["score"].tolist() == [0.38, -1e-4]


def test_dimensions_are_sorted_descriptors(read_texts, coco_folder):
    files = coco_folder("B", SLOW, 10) | coco_folder("B", SLOW, 2) | coco_folder("B", SLOW, 5)
    assert read_texts(files).descriptors["dimension"].tolist() == [2, 5, 10]
    assert read_texts(files, where={"dimension": ["2,10"]}).instances == ("f1 d2 i1", "f1 d10 i1")


def test_options_that_contradict_the_format(read_texts, coco_folder):
    with pytest.raises(InputError, match="lower is better"):
        read_texts(coco_folder("B", SLOW), higher_is_better=True)
    with pytest.raises(InputError, match="score="):
        read_texts(coco_folder("B", SLOW), score="x1")


def test_the_options_of_read_reach_the_logs(read, coco_folder, tmp_path):
    gave_up = [(7, 20, [(1, 5.0), (20, 1.0)])]
    for path, text in (coco_folder("A", gave_up) | coco_folder("B", SLOW)).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    results = read(tmp_path, instance=["function", "dimension"], after_end="keep")
    assert (results.instances, results.to_frame()["score"].tolist()) == (("f1 d2",), [1, 0.5])
