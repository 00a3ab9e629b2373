import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import bayesrank as br
from bayesrank._core.notes import advised
from bayesrank.reporting import html, latex
from bayesrank.reporting.document import Document, Notice, paragraph
from bayesrank.reporting.writing import check_destination, write

NAMES = ["de_rand_1", "top 5% & co", "$cost$ {x}^2", r"<b>#1</b>~\n", "=1+1", "_base"]


def bare(*blocks):
    return Document(
        title="T", subtitle="S", headline="H", answer=blocks, sections=(), methods=paragraph("M")
    )


def test_the_page_is_whole_and_names_stay_text_in_a_browser(markup_document, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    write(markup_document, path := tmp_path / "report.html", "html")
    requests, complaints = [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        assert page.title() == page.inner_text("h1") == "<i>50% of $x_1$</i>"
        assert set(page.locator("#table-summary tbody th").all_inner_texts()) == set(NAMES)
        assert page.locator("b", has_text="#1").count() == page.locator("i, script").count() == 0
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(markup_document.figures) and min(widths) > 0
        for anchor in page.evaluate(
            "[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash)"
        ):
            assert page.locator(anchor).count() == 1
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert not complaints


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_alone_and_inside_a_two_column_paper(markup_document, tmp_path):
    def run(folder, *command):
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
        return done.stdout.decode(errors="replace")

    write(markup_document, folder := tmp_path / "results", "latex")
    pdflatex = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error")
    run(folder, *pdflatex, "report")
    assert "Warning" not in run(folder, "bibtex", "report")
    run(folder, *pdflatex, "report")
    assert not re.search("undefined|Overfull|too large", run(folder, *pdflatex, "report"))
    folded = "".join(
        rf"\input{{results/tables/{t.name}}}" for t in markup_document.tables if not t.in_paper
    )
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\newcommand{\bayesrankdir}{results}\input{results/section}" + folded + r"\end{document}"
    )
    run(tmp_path, *pdflatex, "paper")


def test_the_text_refers_to_every_float_in_the_section(markup_document):
    files = latex.to_files(markup_document)
    section = files["section.tex"].decode()
    expected = {
        f"fig:bayesrank-{figure.name}" for figure in markup_document.figures if figure.in_paper
    }
    expected |= {f"tab:bayesrank-{t.name}" for t in markup_document.tables if t.in_paper}
    assert set(re.findall(r"\\ref\{(.*?)\}", section)) == expected
    assert not re.search(r"See\s+(Table|Figure)", section)
    assert b"'=1+1" in files["tables/summary.csv"]


def test_labels_take_a_prefix(markup_document):
    files = latex.to_files(replace(markup_document, label_prefix="cec"))
    text = "".join(content.decode() for name, content in files.items() if name.endswith(".tex"))
    keys = re.findall(r"\\(?:ref|label)\{(.*?)\}", text)
    assert keys and all(re.match("(fig|tab):cec-", key) for key in keys)


def test_one_bibliography_serves_every_section():
    assert b"skillings1981use" in latex.to_files(bare())["references.bib"]


def test_a_remedy_is_a_comment_in_latex_and_code_on_the_page():
    document = bare(Notice(advised("It misses 'a_<b>'.", "Fit with `depth=1`."), "caution"))
    lines = latex.to_files(document)["section.tex"].decode().splitlines()
    assert "% Fit with `depth=1`." in lines
    assert not any("depth" in line for line in lines if not line.startswith("%"))
    assert "a_&lt;b&gt;&#39;. Fit with <code>depth=1</code>." in html.to_page(document)


def test_a_name_cannot_leave_a_latex_comment():
    section = latex.to_files(bare(Notice("a\r\\input{x}\n\\input{y}", "advice")))["section.tex"]
    assert all(line.startswith(b"%") for line in section.splitlines() if b"\\input{" in line)


def test_writing_again_drops_stale_files_and_keeps_the_users_own(markup_document, tmp_path):
    write(markup_document, tmp_path, "latex")
    (own := tmp_path / "figures" / "mine.pdf").write_text("mine")
    write(bare(), check_destination(tmp_path, "latex"), "latex")
    assert list((tmp_path / "figures").iterdir()) == [own]


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("report.pdf", {}, "does not end in .html"),
        ("no/report.html", {}, "create the folder"),
        ("report.tex", {"format": "latex"}, "is a folder"),
        (".", {"format": "latex"}, "holds other files"),
        ("report.html", {"format": "word"}, "`format=`"),
        ("report.html", {"level": 95}, "`level=`"),
        ("report.html", {"test": "t"}, "`test=`"),
        ("report.html", {"model": "neither"}, "`model=`"),
        ("report.html", {"tolerence": 1}, "Did you mean 'tolerance'"),
        ("report.html", {"control": "c"}, "no algorithm 'c'"),
        ("report.html", {"control": ["a", "b"]}, "one algorithm's name"),
        ("report.html", {"label_prefix": "a}b"}, "`label_prefix=`"),
        ("report.html", {"width": 180}, "`width=`"),
        ("report.html", {"target": 3}, "this report has none"),
    ],
)
def test_bad_options_are_refused_before_any_work(tmp_path, name, options, complaint):
    (own := tmp_path / "references.bib").write_text("mine")
    with pytest.raises(br.InputError, match=complaint):
        br.report(br.Results.from_orderings([["a", "b"]]), tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [own]


@pytest.mark.usefixtures("undrawn")
def test_results_and_their_fit_give_the_same_page(cases, fitted, tmp_path):
    results, shares = br.read(cases / "two_algorithms.csv", higher_is_better=False), []
    first = br.report(results, tmp_path / "a.html", rng=1, progress=shares.append)
    second = br.report(fitted(results), tmp_path / "b.html", progress=False)
    assert first.read_bytes() == second.read_bytes()
    assert shares == sorted(shares) and shares[-1] == 1
