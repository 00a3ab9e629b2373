"""The manual's examples run, and its reference lists what is public."""

import re
import shlex
from importlib import import_module
from pathlib import Path
from types import ModuleType

import matplotlib
import pytest
from matplotlib import pyplot

import bayesrank as br
from bayesrank.cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(?P<language>.*)\n(?P<code>(?s:.*?))^```$", re.MULTILINE)
NUMBER = r"(?<![\d.,])([<>]?-?\d+(?:[.,]\d+)*(?:e-\d+)?%?)(?![.,]?\d)"
OUTPUT = re.compile(r"\s*```text\n(.*?)```", re.DOTALL)


def blocks(page, *languages):
    found = FENCE.finditer(page.read_text(encoding="utf-8"))
    return [block for block in found if block["language"] in languages]


def command_lines(page):
    for block in blocks(page, "console", "bash", "sh", "shell", ""):
        prompt = r"\$ " if block["language"] == "console" else r"(?:\$ )?"
        code = block["code"].replace("\\\n", " ")
        yield from re.findall(rf"^{prompt}(?:python -m )?(bayesrank .*)", code, re.MULTILINE)


def numbers_agree(shown, printed, before):
    """Counts are exact. Sampled digits differ between PyMC's versions, by Monte Carlo error."""
    old, new = (float(re.sub("[<>,%]", "", text)) for text in (shown, printed))
    if re.search(r"(About|ESS|\(bulk\) and) $", before):
        return new == pytest.approx(old, rel=0.3)
    scale = 100 if shown.endswith("%") else 1
    if scale == 1 and "." not in shown:
        return new == old
    rounding = 0.1 ** len(shown.rstrip("%").partition(".")[2])
    if not 0 <= (share := old / scale) <= 1:
        return abs(new - old) <= rounding + 0.005 * abs(old)
    # Three standard errors of the difference of two shares, each from 2,500 effective draws.
    return abs(new - old) <= rounding + scale * 3 * (2 * share * (1 - share) / 2500) ** 0.5


def shows(printed, line):
    """Whether the output holds the line's words, in any layout, and about its numbers."""
    parts = re.split(NUMBER, " ".join(line.split()))
    words, numbers = parts[::2], parts[1::2]
    found = re.finditer(f"(?={NUMBER.join(map(re.escape, words))})", " ".join(printed.split()))
    return any(all(map(numbers_agree, numbers, each.groups(), words)) for each in found)


def test_a_stale_number_is_found():
    printed = "8 instances, 12.5% tied\nSA   0.487  1.56  <0.001"
    assert shows(printed, "SA 0.495 1.56 0.001") and shows(printed, "8 instances, 12.5% tied")
    for stale in ("SA 0.587 1.56", "SA 0.487 1.66", "1.56 0.020", "9 instances", "25% tied"):
        assert not shows(printed, stale)


@pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_blocks_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        # The blank lines make a traceback point at the page's own line.
        padding = "\n" * block.string.count("\n", 0, block.start("code"))
        try:
            exec(compile(padding + block["code"], page, "exec"), names)
        finally:
            pyplot.close("all")
        printed = capsys.readouterr().out
        if shown := OUTPUT.match(block.string, block.end()):
            for line in shown[1].splitlines():
                assert shows(printed, line), f"{line}\nis not in\n{printed}"


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in command_lines(page)}))
def test_commands_parse(line):
    words = shlex.split(re.split(r" [|>] ", line)[0], comments=True)[1:]
    try:
        assert build_parser(words[:1]).parse_args(words).command == words[0]
    except SystemExit as stop:
        assert stop.code == 0  # --help or --version


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_functions_named_in_prose_exist(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    owners = {"br": br, "fit": br.Fit, "baselines": br.baselines, "magnitude": br.magnitude}
    for owner, path in re.findall(rf"`({'|'.join(owners)})\.(?!nc`)([\w.]*\w)", prose):
        found = owners[owner]
        for name in path.split("."):
            if isinstance(found, ModuleType):
                assert name in found.__all__, f"{owner}.{path}"
            if isinstance(found, ModuleType | type):
                found = getattr(found, name)


def test_the_reference_lists_exactly_what_is_public():
    folder = ROOT / "docs" / "api"
    top = (folder / "bayesrank.rst").read_text(encoding="utf-8")
    names = re.findall(r"auto(?:function|class|exception):: (\w+)", top)
    packages = [
        package
        for page in folder.glob("*.rst")
        for package in re.findall(r"automodule:: bayesrank\.(\w+)", page.read_text("utf-8"))
    ]
    assert sorted([*names, *packages, "__version__"]) == sorted(br.__all__)
    for package in packages:
        module = import_module(f"bayesrank.{package}")
        # autodoc passes over what has no docstring.
        assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
