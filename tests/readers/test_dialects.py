"""A random table, written in each dialect, reads back the same."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bayesrank as br

ALGORITHMS = ["GA", "Tabu search", "k-NN (k=1)", "None", "Señal", "a,b", "x;y", "C4.5", "de_1"]
INSTANCES = ["berlin 52", "01", "1", "1.0", "Málaga", "null", "pr107", "F1", "eil-76", "O'Hare"]


def random_table(seed, long):
    """Rows of cells, the header first, and the scores that they hold."""
    rng = np.random.default_rng(seed)
    algorithms = rng.choice(ALGORITHMS, rng.integers(2, 6), replace=False).tolist()
    instances = rng.choice(INSTANCES, rng.integers(5, 10), replace=False).tolist()
    scores = rng.normal(size=(len(instances), len(algorithms))) * 10.0 ** rng.integers(0, 6)
    scores = (scores.round(2) + 0.0).astype(object)
    scores[rng.integers(1, len(instances) - 1), rng.integers(len(algorithms))] = None
    records = [
        [a, i, s]
        for i, row in zip(instances, scores, strict=True)
        for a, s in zip(algorithms, row, strict=True)
    ]
    expected = {(i, a): [s] for a, i, s in records if s is not None}
    if long:
        return [["algorithm", "problem", "cost"], *records], expected
    body = [[name, *row] for name, row in zip(instances, scores, strict=True)]
    return [["problem", *algorithms], *body], expected


def texts(rows, number=repr, blank="", label=str):
    def text(cell):
        return blank if cell is None else number(cell) if isinstance(cell, float) else label(cell)

    return [[text(cell) for cell in row] for row in rows]


def delimited(rows, number=repr, blank="", **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(texts(rows, number, blank))
    return out.getvalue()


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def saved(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def zipped(text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/results.csv", text)
        archive.writestr("__MACOSX/._results.csv", "\0")
    return out.getvalue()


def markdown(rows):
    lines = ["| " + " | ".join(row) + " |" for row in texts(rows, "**{}**".format, "–")]
    return "\n".join(
        ["# Results", "", lines[0], "|:--" * len(rows[0]) + "|", *lines[1:], "", "Fin."]
    )


def latex(rows):
    cells = texts(rows, r"$\mathbf{{{}}} \pm 0.1$".format, "--", lambda s: s.replace("_", r"\_"))
    lines = [" & ".join(row) + r" \\" for row in cells]
    body = "\n".join([lines[0], r"\midrule % the data", *lines[1:]])
    start = [r"\caption{Costs}", r"\begin{tabular}{l*{4}{r}}", r"\toprule"]
    return "\n".join([*start, body, r"\bottomrule", r"\end{tabular}"])


def aligned(rows, blank):
    return "\n".join("".join(f"{cell:<16}" for cell in row) for row in texts(rows, blank=blank))


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def with_row_names(rows):
    return [rows[0], *([str(n), *row] for n, row in enumerate(rows[1:], 1))]


DIALECTS = {
    "csv": delimited,
    "quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "tabs": lambda rows: delimited(rows, delimiter="\t", blank="NA"),
    "bars": lambda rows: delimited(rows, delimiter="|", blank="-"),
    "semicolons": lambda rows: delimited(rows, delimiter=";"),
    "german": lambda rows: delimited(rows, german, delimiter=";"),
    "german with commas": lambda rows: delimited(rows, german),
    "french": lambda rows: delimited(
        rows, lambda v: german(v).replace(".", "\u202f"), delimiter="\t"
    ),
    "thousands": lambda rows: delimited(rows, "{:,.2f}".format),
    "swiss": lambda rows: delimited(rows, lambda v: f"{v:,.2f}".replace(",", "’"), delimiter=";"),
    "declared": lambda rows: "sep=;\n" + delimited(rows, delimiter=";"),
    "crlf and bom": lambda rows: delimited(rows, lineterminator="\r\n").encode("utf-8-sig"),
    "cr": lambda rows: delimited(rows, lineterminator="\r"),
    "utf-16": lambda rows: delimited(rows, delimiter="\t").encode("utf-16"),
    "utf-16 unmarked": lambda rows: delimited(rows).encode("utf-16-be"),
    "windows": lambda rows: delimited(rows).encode("cp1252"),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "bzip2": lambda rows: bz2.compress(delimited(rows).encode()),
    "xz": lambda rows: lzma.compress(delimited(rows).encode(), preset=0),
    "zip": lambda rows: zipped(delimited(rows)),
    "spread": lambda rows: delimited(rows, "{} ± 0.5".format),
    "brackets": lambda rows: delimited(rows, "{:.9E} (4.5E+01)".format),
    "per cent": lambda rows: delimited(rows, "{}%".format),
    "unicode minus": lambda rows: delimited(rows, lambda v: repr(v).replace("-", "−")),
    "stray spaces": lambda rows: delimited(texts(rows, " {} ".format, " ", " {}\u00a0".format)),
    "title and notes": lambda rows: (
        "Table 1: costs\n# by J. Doe, 2024\n\n"
        + delimited(rows)
        + "\nNote: lower is better, as ever\n"
    ),
    "empty lines and columns": lambda rows: delimited(
        [[None] * 9, *([None, *row, None] for row in rows), [None] * 9]
    ),
    "upper-case header": lambda rows: delimited(rows).replace("problem", "PROBLEM"),
    "r row names": lambda rows: delimited(with_row_names(rows), blank="NA"),
    "r write.table": lambda rows: "\n".join(
        map(" ".join, texts(with_row_names(rows), blank="NA", label='"{}"'.format))
    ),
    "pandas index": lambda rows: frame(rows).to_csv(),
    "pandas index twice": lambda rows: frame(rows).rename_axis("Unnamed: 0").reset_index().to_csv(),
    "aligned": lambda rows: aligned(rows, "-"),
    "aligned with blanks": lambda rows: aligned(rows, ""),
    "markdown": markdown,
    "latex": latex,
    "json": lambda rows: json.dumps(records(rows), indent=1),
    "json pasted": lambda rows: f"```json\n// costs\n{json.dumps(records(rows))}\n```\n",
    "json wrapped": lambda rows: json.dumps({"author": "me", "results": records(rows)}),
    "json lines": lambda rows: "\n".join(map(json.dumps, records(rows))),
    "json columns": lambda rows: frame(rows).to_json(),
    "json split": lambda rows: frame(rows).to_json(orient="split"),
    "json table": lambda rows: frame(rows).to_json(orient="table"),
    "xlsx": lambda rows: saved(lambda out: frame(rows).to_excel(out, startrow=2, startcol=1)),
    "ods": lambda rows: saved(lambda out: frame(rows).to_excel(out, engine="odf", index=False)),
    "parquet": lambda rows: saved(frame(rows).to_parquet),
    "pandas": frame,
    "pandas indexed": lambda rows: frame(rows).set_index("problem"),
    "pandas categories": lambda rows: frame(rows).astype({"problem": "category"}),
    "pandas nullable": lambda rows: frame(rows).convert_dtypes(),
    "pandas objects": lambda rows: frame(rows).astype(object),
    "polars": lambda rows: pl.DataFrame(records(rows)),
    "arrow": lambda rows: pa.Table.from_pylist(records(rows)),
    "records": records,
    "rows": lambda rows: rows,
    "columns": lambda rows: frame(rows).to_dict("list"),
    "text stream": lambda rows: io.StringIO(delimited(rows)),
}


@pytest.mark.parametrize("long", [False, True], ids=["wide", "long"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_tables_read_back(dialect, long, read_text, cells):
    for seed in range(3):
        rows, expected = random_table([seed, *dialect.encode()], long)
        results, warned = read_text(DIALECTS[dialect](rows))
        assert cells(results) == expected
        assert bool(warned) == (dialect in {"title and notes", "json wrapped", "json table"})


@pytest.mark.parametrize("corner", ["algorithm", "Method", "", "problem"])
def test_algorithms_as_rows(corner, read_text, cells):
    rows, expected = random_table(5, long=False)
    rows[0][0] = corner
    options = {} if corner in {"algorithm", "Method"} else {"algorithms_as_rows": True}
    assert cells(read_text(delimited(list(zip(*rows, strict=True))), **options)[0]) == expected


@pytest.mark.parametrize(
    "dialect",
    [
        "csv",
        "quoted",
        "german",
        "crlf and bom",
        "utf-16",
        "windows",
        "title and notes",
        "r row names",
    ],
)
def test_long_files_take_the_fast_path_to_the_same_scores(dialect, read_text):
    scores = np.random.default_rng(1).normal(size=8000).round(2) * 8
    body = [[ALGORITHMS[n % 8], f"Málaga {n // 8}", s] for n, s in enumerate(scores.tolist())]
    results, _ = read_text(DIALECTS[dialect]([["algorithm", "problem", "cost"], *body]))
    assert results.algorithms == tuple(ALGORITHMS[:8])
    np.testing.assert_array_equal(results.scores.values.ravel(), scores)


@pytest.mark.parametrize("fault", ["GA,p,oops", "GA,p,1,2", ",p,1"])
def test_errors_in_long_files_give_the_line(fault, read_text):
    lines = ["algorithm,problem,cost", *(f"A{n % 4},graph {n // 4},{n}" for n in range(12_000))]
    lines[100], lines[5000], lines[6000] = "", "", fault
    with pytest.raises(br.InputError, match=r"line 6001\b"):
        read_text("\n".join(lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("name", ["(1+λ)-EA", "ε-greedy", "3×3", "Zürich", "通义"])
def test_a_short_table_keeps_its_names(name, encoding, read_text):
    text = f"p;{name};GA\nf1;0.63;0.55\n"
    assert read_text(text.encode(encoding))[0].algorithms == (name, "GA")


@pytest.mark.parametrize("name", ["G\0A", "G\0AA"], ids=["even", "odd"])
def test_a_stray_null_byte_does_not_make_utf_16(name, read_text):
    with pytest.raises(br.InputError, match="not text"):
        read_text(f"problem,{name},SA\np,1,2\n")


def test_a_tar_from_before_posix_has_no_mark(cases, read_text):
    results, _ = read_text((cases / "reading" / "old_tar.tgz").read_bytes(), "old_tar.tgz")
    ranks = results.scores.squeeze("run").to_pandas().rank(axis=1).mean()
    assert ranks.to_dict() == pytest.approx({"larch": 4 / 3, "rowan": 5 / 3})


MANGLED = ["csv", "german", "utf-16", "gzip", "zip", "aligned", "markdown", "latex", "json"]


@pytest.mark.parametrize("dialect", [*MANGLED, "json columns", "xlsx", "ods", "parquet"])
def test_mangled_bytes_give_results_or_our_own_error(dialect, read_text):
    rng = np.random.default_rng(list(dialect.encode()))
    sources = [DIALECTS[dialect](random_table(1, long)[0]) for long in (False, True)]
    assert all(read_text(source)[0].algorithms for source in sources)
    refused = 0
    for trial in range(24):
        source = sources[trial % 2]
        data = bytearray(source.encode() if isinstance(source, str) else source)
        for start in rng.integers(len(data), size=rng.integers(1, 5)):
            noise = rng.choice([*b'\n",;|&{}[\\ #%-0', rng.integers(256)], rng.integers(4))
            data[start : start + rng.choice([0, 1, 8, 10_000])] = bytes(noise.tolist())
        try:
            assert read_text(bytes(data))[0].algorithms
        except br.InputError:
            refused += 1
    assert refused
