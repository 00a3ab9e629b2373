"""Arrays, folders, workbooks and limits."""

import gzip
import io
import json
import pickle
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr

import bayesrank as br
from bayesrank.readers import assembly
from bayesrank.readers.parsing import limits

SCORES = np.arange(24.0).reshape(4, 3, 2)
STUDY = {("p", "GA"): [1], ("q", "GA"): [2], ("p", "SA"): [3], ("q", "SA"): [4]}


def test_arrays(read_text):
    results, warned = read_text(SCORES, algorithm_names=["a", "b", "c"])
    assert (results.algorithms, warned) == (("a", "b", "c"), "")
    np.testing.assert_array_equal(results.scores, SCORES)
    for source in (SCORES[..., 0], SCORES[..., 0].tolist()):
        np.testing.assert_array_equal(read_text(source)[0].scores, SCORES[..., :1])
    turned, _ = read_text(SCORES[..., 0].T, algorithms_as_rows=True)
    np.testing.assert_array_equal(turned.scores, SCORES[..., :1])
    masked, _ = read_text(np.ma.masked_equal([[1, 2], [3, 4]], 2))
    np.testing.assert_array_equal(masked.scores.values.ravel(), [1, np.nan, 3, 4])


def test_data_arrays_are_read_by_the_names_of_their_dimensions(read_text):
    coords = {"solver": ["a", "b", "Mean"], "size": ("graph", [5, 5, 9, 9])}
    array = xr.DataArray(SCORES, coords, ("graph", "solver", "seed"), name="cost")
    results, warned = read_text(array.transpose("seed", "solver", "graph"))
    np.testing.assert_array_equal(results.scores, SCORES)
    assert (results.descriptors["size"].tolist(), warned) == ([5, 5, 9, 9], "")
    xr.testing.assert_identical(read_text(results.scores)[0].scores, results.scores)
    with pytest.raises(br.InputError, match="Say which is which"):
        read_text(xr.DataArray(SCORES))
    named, _ = read_text(xr.DataArray(SCORES), instance="dim_0", algorithm="dim_1", run="dim_2")
    np.testing.assert_array_equal(named.scores, SCORES)


def test_results_pass_through(read_text):
    results, _ = read_text(SCORES)
    assert br.read(results) is br.read(results, higher_is_better=False) is results
    for options in [{"higher_is_better": True}, {"score": "x"}]:
        with pytest.raises(br.InputError, match="Leave"):
            br.read(results, **options)


def test_nested_scores(read_text, cells):
    nested = {"GA": {"p": [1, 5], "q": [2]}, "SA": {"p": [3], "q": [4, 6]}}
    results, warned = read_text(json.dumps(nested))
    assert cells(results) == STUDY | {("p", "GA"): [1, 5], ("q", "SA"): [4, 6]}
    assert "outer keys" not in warned
    turned = {"p": {"GA": [1, 5], "SA": [3]}, "q": {"GA": [2], "SA": [4, 6]}}
    assert cells(read_text(json.dumps(turned))[0]) == cells(results)
    assert cells(read_text({"GA": {"p": 1, "q": 2}, "SA": {"q": 4, "p": 3}})[0]) == STUDY


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (42, "type int"),
        (np.zeros(3), r"shape \(3,\)"),
        ([[1, 2], [3]], "no table"),
        ({"GA": [1, 2], "SA": [1]}, "'SA' has 1 values"),
        (pd.DataFrame(), "no rows"),
        (pd.DataFrame([[1, 2]], columns=["GA", "GA"]), "two columns named 'GA'"),
        (pd.DataFrame({"GA": [1, "oops"], "SA": [1, 2]}), "row 2, column 'GA'"),
        (pickle.dumps([1]), "pickle"),
        ('[{"GA": 1, "GA": 2}]', "'GA' twice"),
        ('[{"GA": 1,\n]', "line 2"),
        ("[" * 5000, "JSON"),
    ],
    ids=range(11),
)
def test_sources_that_are_refused(source, message, read_text):
    with pytest.raises(br.InputError, match=message):
        read_text(source)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(br.InputError, match=r"nothing\.csv"):
        br.read(tmp_path / "nothing.csv", higher_is_better=True)


@pytest.mark.parametrize(
    "files",
    [
        {"GA.csv": "task,cost\np,1\nq,2", "SA.csv": "Cost;Task\n4;q\n3;p"},
        {"GA/log.csv": "task,y\np,1\nq,2", "SA/log.csv": "task,y\np,3\nq,4"},
        {"1.csv": "task,GA\np,1\nq,2", "2.csv": "task,SA\np,3\nq,4"},
        {"1.csv": "solver,task,y\nGA,p,1\nGA,q,2", "2.csv": "solver,task,y\nSA,p,3\nSA,q,4"},
        {"p.csv": "solver,y\nGA,1\nSA,3", "q.csv": "solver,y\nGA,2\nSA,4"},
        {f"{a}/{i}.csv": f"run,y\n1,{score}" for (i, a), [score] in STUDY.items()},
    ],
)
def test_several_files_are_one_study(files, tmp_path, read_text, cells):
    folder = tmp_path / "study"
    with zipfile.ZipFile(tmp_path / "study.zip", "w") as archive:
        for name, text in {**files, "README.md": "About", ".hidden.csv": "?"}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
            archive.writestr(f"study/{name}", text)
    packed = Path(shutil.make_archive(tmp_path / "study", "gztar", folder))
    for source in (folder, packed, tmp_path / "study.zip", [folder / name for name in files]):
        assert cells(read_text(source)[0]) == STUDY


def test_errors_name_the_file_among_several(tmp_path, read_text):
    (tmp_path / "GA.csv").write_text("task,cost\np,1\nq,2")
    (tmp_path / "SA.csv").write_text("task,cost\np,1\nq,oops")
    with pytest.raises(br.InputError, match=r"'SA\.csv', line 3"):
        read_text(tmp_path)
    (tmp_path / "SA.csv").write_text("task,cost,time\np,1,1")
    with pytest.raises(br.InputError, match="same columns"):
        read_text(tmp_path)


def workbook(sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def test_the_sheet_is_chosen_only_where_it_is_evident(read_text, cells):
    table = [["task", "GA", "SA"], ["p", 1, 3], ["q", 2, 4]]
    results, warned = read_text(workbook({"About": [["Read me"]], "Cost": table}))
    assert (cells(results), "'About'" in warned) == (STUDY, True)
    two = workbook({"Time": [table[0], ["p", 9, 9], ["q", 9, 9]], "Cost": table})
    with pytest.raises(br.InputError, match="'Time', 'Cost'"):
        read_text(two)
    assert cells(read_text(two, sheet="cost")[0]) == cells(read_text(two, sheet=3)[0]) == STUDY


def test_a_failed_formula_is_a_gap_with_a_warning(read_text, cells):
    table = [["task", "GA", "SA"], ["p", 1, 3], ["q", 2, 4], ["r", 5, "#N/A"]]
    expected = STUDY | {("r", "GA"): [5]}
    results, warned = read_text(workbook({"Cost": table}))
    assert (cells(results), warned) == (expected, "")
    results, warned = read_text(
        workbook({"Cost": [*table, ["s", "#DIV/0!", 6], ["t", 7, "#REF!"]]})
    )
    assert cells(results) == expected | {("s", "SA"): [6], ("t", "GA"): [7]}
    assert "'#DIV/0!' in sheet 'Cost', row 5, and 1 more" in warned


def test_a_stray_cell_does_not_lay_out_a_huge_sheet(read_text):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD9000"] = 1
    book.save(out)
    with pytest.raises(br.InputError, match="past the limit"):
        read_text(out.getvalue())


def test_limits(monkeypatch, read_text):
    with pytest.raises(br.InputError, match="columns, past the limit"):
        read_text("a," * 30_000 + "\n" + "1," * 30_000)
    with pytest.raises(br.InputError, match="Most are blank"):
        read_text([{f"A{n}": 1} for n in range(5000)])
    monkeypatch.setattr(assembly, "MAX_ALGORITHMS", 2)
    with pytest.raises(br.InputError, match="3 algorithms, past the limit"):
        read_text(SCORES)
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "1" * 2000)
    for data in (b"1" * 2000, gzip.compress(b"1" * 2000), out.getvalue()):
        with pytest.raises(br.InputError, match="which is the limit"):
            read_text(data)


def test_a_sparse_table_stays_small(read_text):
    rows = np.arange(20_000)
    frame = pd.DataFrame({"solver": rows % 10_000, "task": rows // 2, "run": rows, "cost": 1.5})
    assert read_text(frame)[0].data.nbytes < 2_000_000


def test_threads_do_not_disturb_each_other():
    def first_score(number):
        stream = io.BytesIO(f"task;GA;SA\np;{number},5;2".encode())
        return br.read(stream, higher_is_better=True).data["score"].values[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(first_score, range(16))) == [n + 0.5 for n in range(16)]
