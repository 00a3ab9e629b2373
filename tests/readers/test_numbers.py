import numpy as np
import pytest

import bayesrank as br


def read_column(read_text, texts, separator="\t", **options):
    rows = [separator.join(["GA", f"p{n}", text]) for n, text in enumerate(texts)]
    header = separator.join(["algorithm", "instance", "score"])
    results, warned = read_text("\n".join([header, *rows]), **options)
    return results.data["score"].values.tolist(), warned


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.93 ± 0.01", 0.93),
        ("0.93+/-0.01", 0.93),
        ("68.4(7.1)", 68.4),
        ("1.2E+03 (4.5E+01) +", 1200),
        ("1.2E+03 (4.5E+01)-", 1200),
        ("0.93 [0.91, 0.95]", 0.93),
        ("**0.93**", 0.93),
        ("0.93*", 0.93),
        ("<span style='color:red'>0.93</span> ± 0.01", 0.93),
        ("<mark>0.93</mark>", 0.93),
        ("0.93²", 0.93),
        ("0.93†", 0.93),
        (r"\textbf{0.93}", 0.93),
        (r"$0.93_{\pm 0.01}$", 0.93),
        (r"\cellcolor{gray!25}{\bf .93}$^{\dagger}$", 0.93),
        (r"$1.2 \times 10^{-3}$", 0.0012),
        ("1.2×10⁻³", 0.0012),
        ("1.5D+02", 150),
        ("−0.93", -0.93),
        ("+7", 7),
        ("１２", 12),
        ("1 234 567.5", 1234567.5),
        ("1,234,567", 1234567),
        *[(text, np.nan) for text in ["", "-", "—", "NA", "n/a", "NaN", "#N/A", "?", "nan ± nan"]],
        *[(text, np.inf) for text in ["timeout", "DNF", "Crashed", "T/O", "OOM", ">3600", "∞"]],
    ],
)
def test_cells(text, value, read_text):
    np.testing.assert_array_equal(read_column(read_text, ["0.5", text])[0], [0.5, value])


@pytest.mark.parametrize(
    "text",
    ["about 3", "1.2.3", "3/5", "1 2", "2024-01-05", "1:30", "(0.5)", "0.5-", "#DIV/0!", "1-2"],
)
def test_text_among_scores_is_refused_with_its_place(text, read_text):
    with pytest.raises(br.InputError, match="line 3, column 'score'"):
        read_column(read_text, ["0.5", text, "0.7"])


@pytest.mark.parametrize(
    ("texts", "separator", "decimal", "values", "warns"),
    [
        (["1.234", "987"], "\t", None, [1.234, 987], False),
        (["1,234", "0,5"], "\t", None, [1.234, 0.5], False),
        (["1,234", "1,234.5"], "\t", None, [1234, 1234.5], False),
        (["1,234", "0.5"], "\t", None, [1234, 0.5], True),
        (["1.234", "0,5"], ";", None, [1234, 0.5], True),
        (["1,234", "987"], ";", None, [1.234, 987], True),
        (["0.25", "0,5"], ";", None, [0.25, 0.5], True),
        (["1,234", "987"], "\t", ".", [1234, 987], False),
        (["1.234", "987"], "\t", ",", [1234, 987], False),
        (["93.1%", "0.931"], "\t", None, [93.1, 93.1], True),
        (["93.1%", "92"], "\t", None, [93.1, 92], True),
        (["900 ms", "1.5 s", "2 min"], "\t", None, [0.9, 1.5, 120], False),
    ],
)
def test_the_whole_table_decides(texts, separator, decimal, values, warns, read_text):
    found, warned = read_column(read_text, texts, separator, decimal=decimal)
    assert (found, bool(warned)) == (values, warns)


@pytest.mark.parametrize(
    ("texts", "separator", "cause"),
    [
        (["1,234", "987"], "\t", "decimal="),
        (["1.234", "987"], ";", "decimal="),
        (["1,234", "0.5", "0,5"], ";", "two readings"),
        (["3 MB", "2 GB"], ",", "different units"),
    ],
)
def test_ambiguous_numbers_are_refused(texts, separator, cause, read_text):
    with pytest.raises(br.InputError, match=cause):
        read_column(read_text, texts, separator)


def test_the_users_own_markers(read_text):
    options = {"failed": [-1, "boom"], "not_run": [0, "todo"], "higher_is_better": True}
    found, _ = read_column(read_text, ["-1.0", "BOOM", "0.0", "todo", "2"], **options)
    np.testing.assert_array_equal(found, [-np.inf, -np.inf, np.nan, np.nan, 2])


def test_an_infinitely_good_score_is_doubted(read_text):
    assert 'failed="inf"' in read_column(read_text, ["1", "inf"], higher_is_better=True)[1]
    found = read_column(read_text, ["1", "inf"], higher_is_better=True, failed="inf")
    assert found == ([1, -np.inf], "")
