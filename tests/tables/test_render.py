import csv
import html
import io
import json
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.tables import escape_latex, render
from bayesrank.tables.latex_text import _COMMANDS


def table_of(names):
    index = pd.Index(names, name="algorithm", dtype=object)
    return pd.DataFrame({"prob_best": np.linspace(0, 1, len(names)), "n": 7}, index=index)


@pytest.fixture
def names(cases):
    files = ("markup_names.csv", "long_names.csv")
    return [name for file in files for name in pd.read_csv(cases / file).columns[1:]]


def test_plain_text_is_aligned_in_terminal_cells():
    assert render(table_of(["蟻群", "e\u0301\x1b"]), format="table", caption="Low wins.") == (
        "Low wins.\n\n"
        "algorithm  prob_best  n\n"
        "蟻群          <0.001  7\n"
        "e\u0301\\x1b         >0.999  7\n"
    )


def test_names_survive_in_text_json_html_and_markdown(names):
    frame = table_of(names)
    assert all(name in render(frame, format="table") for name in names)
    assert [row["algorithm"] for row in json.loads(render(frame, format="json"))] == names
    cells = re.findall(r'scope="row"[^>]*>([^<]*)</th>', render(frame, format="html"))
    assert [html.unescape(cell) for cell in cells] == names
    markdown_it = pytest.importorskip("markdown_it")
    names = [*names, "a|b", "*x* __y__ `z`", "[a](b) &amp;"]
    page = (
        markdown_it.MarkdownIt().enable("table").render(render(table_of(names), format="markdown"))
    )
    assert [html.unescape(cell) for cell in re.findall(r'<td[^>]*left">(.*)</td>', page)] == names


@given(st.lists(st.text(st.characters(min_codepoint=1, codec="utf-8")), min_size=1, max_size=4))
def test_csv_keeps_names_but_never_starts_a_formula(names):
    rows = list(csv.reader(io.StringIO(render(table_of(names), format="csv"), newline="")))
    assert rows[0] == ["algorithm", "prob_best", "n"]
    for name, row in zip(names, rows[1:], strict=True):
        assert row[0] == (f"'{name}" if re.match(r"\s*[-=+@]", name) else name)


def test_csv_and_json_are_unrounded_and_strict():
    frame = pd.DataFrame({"=x": [-1 / 3, np.nan, np.inf]})
    assert render(frame, format="csv", caption="No.") == '\'=x\n-0.3333333333333333\n""\ninf\n'
    records = json.loads(render(frame, format="json"), parse_constant=pytest.fail)
    assert records == [{"=x": -1 / 3}, {"=x": None}, {"=x": "Infinity"}]


def test_json_loses_no_column_to_a_repeated_name():
    frame = table_of(["algorithm"]).rename(columns={"n": "algorithm"})
    assert json.loads(render(frame, format="json")) == [
        {"algorithm_": "algorithm", "prob_best": 0.0, "algorithm": 7}
    ]


def test_latex_prints_names_character_for_character(names, typeset):
    names = [*names, "[1]", "*a--b", "<<x>>,,", "it's `q`"]
    text = typeset(render(table_of(names), format="latex", caption="100% & #1"))
    text = re.sub(r"[<>]?0\.\d{3} +7", "", text)

    def squeezed(words):
        return "".join(unicodedata.normalize("NFKC", words).split())

    for name in [*names, "100% & #1"]:
        assert squeezed(name) in squeezed(text)


def test_every_known_character_compiles_without_packages(typeset):
    with pytest.warns(DataWarning, match="no glyph for '蟻'"):
        body = escape_latex(" ".join([*_COMMANDS, *"éñçőřąệίÖ蟻"]))
    assert "[U+87FB]" in typeset(rf"\raggedright {body}", preamble=r"\usepackage{lmodern}")


def test_a_wide_and_long_table_stays_on_its_pages(typeset):
    values = np.arange(87 * 14).reshape(87, 14) + 1000.0
    frame = pd.DataFrame(values, index=[f"Driver number {n}" for n in range(87)]).add_prefix("c")
    text = typeset(render(frame, format="latex", caption="Lower is better."))
    assert sorted(map(float, re.findall(r"\b\d{4}\b", text))) == values.ravel().tolist()


def test_latex_sets_signs_and_powers_as_mathematics():
    frame = pd.DataFrame({"pvalue": [4.5e-8, np.nan], "gap": [-1.5, np.inf]})
    latex = render(frame, format="latex")
    assert r"$4.5{\times}10^{-8}$ & $-$1.500 \\" in latex
    assert r"-- & $\infty$ \\" in latex


@pytest.mark.parametrize("format", ["table", "csv", "markdown", "latex", "html"])
def test_an_empty_table_keeps_its_header(format):
    assert "algorithm" in render(table_of([]), format=format, caption="None.")


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="Choose from 'table'"):
        render(table_of(["a"]), format="tex")
    with pytest.raises(InputError, match="Give a DataFrame"):
        render([1, 2], format="csv")


def test_html_keeps_intervals_and_counts_on_one_line():
    cells = ["0.001 [<0.001, 0.004]", "1,157 / 20 / 723", "GA, SA [tuned] / Tabu"]
    page = render(pd.DataFrame({"cell": cells}), format="html")
    unbroken = re.findall(r'<span class="unbroken">(.*?)</span>', page)
    assert unbroken == ["[&lt;0.001, 0.004]", "1,157 / 20 / 723"]
