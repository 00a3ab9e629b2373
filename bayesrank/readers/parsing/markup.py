"""Tables pasted from a paper or a README: LaTeX and Markdown."""

import re
import unicodedata
from itertools import pairwise

from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.grid import CellGrid, grid_of_rows
from bayesrank.readers.parsing.limits import MAX_COLUMNS, check_shape
from bayesrank.readers.parsing.table import Account

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_BEGIN = re.compile(
    rf"\\begin\{{(tabular[x*y]?|longtable|tblr|array)\}}(?:\s*(?:\[\w*\]|{_GROUP})){{1,3}}"
)
_RULES = re.compile(
    r"\\(?:hline|toprule|midrule|bottomrule|addlinespace|hdashline|end(?:first)?head|end(?:last)?foot)"
    rf"(?:\[[^\]]*\])?|\\(?:cline|cmidrule|specialrule|noalign|rowcolor|caption|label|hhline)"
    rf"(?:\[[^\]]*\])?(?:\([a-z]*\))?(?:{_GROUP})+"
)
_SPAN = re.compile(rf"\\multicolumn\s*\{{(\d{{1,6}})\}}\s*{_GROUP}")
_DROPPED = re.compile(
    rf"~?\\(?:cite[a-z]*|footnote|tnote|ref|(?:cell|text)?color|rotatebox|[hv]space|phantom)\*?"
    rf"(?:\[[^\]]*\])?{_GROUP}|\\rule{_GROUP}{_GROUP}|"
    rf"\\multirow(?:\[\w\])?{_GROUP}(?:{_GROUP}|\*)"
)
_SYMBOLS = {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "pm": "±",
    "times": "×",
    "approx": "≈",
    "sim": "~",
    "dagger": "†",
    "uparrow": "↑",
    "downarrow": "↓",
    "ast": "*",
    "star": "*",
    "infty": "∞",
}
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}
_MARKDOWN_RULE = re.compile(r"[ |:+=-]+")
_BARS = str.maketrans("│┃║┆", "||||")
_HEAD_CHARACTERS = 2**16


def is_markup(text: str) -> bool:
    """Whether the text begins with a table in LaTeX or Markdown, or a document that holds one."""
    return _is_latex(text) or _is_markdown(text)


def markup_grid(text: str, name: str, account: Account) -> CellGrid:
    """The first table in LaTeX or Markdown."""
    if _is_latex(text):
        return _latex_grid(text, name, account)
    return _markdown_grid(text.translate(_BARS), name, account)


def _is_latex(text: str) -> bool:
    lines = text[:_HEAD_CHARACTERS].split("\n")[:100]
    rows = sum("&" in line and bool(re.search(r"\\\\\s*(\\\w+\s*)?$", line)) for line in lines)
    return rows > 1 or bool(_BEGIN.search(text, 0, _HEAD_CHARACTERS))


def _is_markdown(text: str) -> bool:
    lines = [line.strip() for line in text[:_HEAD_CHARACTERS].translate(_BARS).split("\n")]
    framed = sum(line.startswith("|") and line.endswith("|") for line in lines[:100])
    ruled = any("|" in above and _is_rule(line) for above, line in pairwise(lines))
    return ruled or framed > max(1, sum("|" in line for line in lines[:100]) - 1)


def _note_further_tables(count: int, name: str, account: Account) -> None:
    if count > 0:
        account.left_out.append(f"{count} further table(s) in '{name}': only the first was read")


def _latex_grid(text: str, name: str, account: Account) -> CellGrid:
    # 93.1% with its backslash forgotten is no comment where the row goes on.
    text = re.sub(r"(?<![\\\d])%.*|(?<=\d)%(?!.*(?:&|\\\\)).*", "", text)
    start, stop = 0, len(text)
    if begin := _BEGIN.search(text):
        start, end = begin.end(), text.find(rf"\end{{{begin[1]}}}", begin.end())
        stop = end if end >= 0 else stop
        _note_further_tables(len(_BEGIN.findall(text, stop)), name, account)
    body = re.sub(
        r"(\\(?:makecell|shortstack|thead)(?:\[\w+\])?\{[^{}]*?)\\\\", r"\1 ", text[start:stop]
    )
    rows, lines, line = [], [], text.count("\n", 0, start) + 1
    for source in re.split(r"\\\\(?:\[[^\]\n]*\])?|\\tabularnewline", body):
        row: list[str] = []
        for cell in re.split(r"(?<!\\)&", _RULES.sub("", source)):
            span = _SPAN.search(cell)
            row += [_latex_text(_SPAN.sub("", cell))] + [""] * (int(span[1]) - 1 if span else 0)
            if len(row) > MAX_COLUMNS:
                check_shape(1, len(row), name)
        line += source.count("\n")
        rows.append(row)
        lines.append(line)
    return grid_of_rows(name, rows, lines)


def _latex_text(cell: str) -> str:
    r"""A cell as it would print. A number keeps its markup, which `parse_cell` knows.

    >>> _latex_text(r"\textsc{k\_NN} ($\alpha$=1)~\cite{knn}")
    'k_NN (α=1)'
    """
    cell = re.sub(r"\\makebox(?:\[[^\]]*\]){0,2}\{([^{}]*)\}", r"\1", cell)
    cell = re.sub(r"^\{([^{}]*)\}$", r"\1", _DROPPED.sub("", cell).strip())
    if parse_cell(cell).kind == "number" and not re.fullmatch(r"\\\w+\{\d+\}", cell):
        return cell
    # An author's own macro, as in \score{93.1}{0.2}. Without its braces this would be one number.
    if re.search(r"\\\w*frac", cell):
        return cell
    if parse_cell(arguments := re.sub(r"^\$?\\[a-zA-Z]+(?=\{)", "", cell)).has_spread:
        return arguments
    cell = re.sub(r"""\\(['`"^~])\{?([a-zA-Z])\}?""", lambda m: m[2] + _ACCENTS[m[1]], cell)
    cell = re.sub(r"\\([a-zA-Z]+)\s*|\\(.)|[{}$~]", _printed, cell)
    return unicodedata.normalize("NFC", cell)


def _printed(token: re.Match[str]) -> str:
    command, escaped = token.groups()
    if escaped:
        return " " if escaped in ",;! " else escaped
    if not command:
        return " " if token[0] == "~" else ""
    case = "CAPITAL" if command[0].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {command.upper().replace('MBDA', 'MDA')}")
    except KeyError:
        pass
    # An author's own macro, such as \ours, is the only name that we have.
    styles = token.string[token.end() :].startswith("{") or parse_cell(token[0]).kind == "blank"
    is_whole_cell = token.string.strip("{} ") == token[0].strip()
    return _SYMBOLS.get(command, command if is_whole_cell or not styles else "")


def _is_rule(line: str) -> bool:
    return bool(_MARKDOWN_RULE.fullmatch(line.strip())) and bool(re.search("--|==|:-|-:", line))


def _markdown_grid(text: str, name: str, account: Account) -> CellGrid:
    blocks: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        if _is_rule(line):
            continue
        if "|" in line:
            blocks[-1].append((number, line.strip()))
        elif blocks[-1] and re.search(r"\w", line):
            blocks.append([])
    tables = [block for block in blocks if len(block) > 1] or blocks[:1]
    _note_further_tables(len(tables) - 1, name, account)
    rows = []
    for _, line in tables[0]:
        inner = re.sub(r"^\||(?<!\\)\|$", "", line)
        rows.append([_markdown_text(cell.strip()) for cell in re.split(r"(?<!\\)\|", inner)])
    return grid_of_rows(name, rows, [number for number, _ in tables[0]])


def _markdown_text(cell: str) -> str:
    cell = re.sub(r"\[([^\[\]]+)\]\((?:[^()]|\([^()]*\))*\)", r"\1", cell).replace("<br>", " ")
    while styled := re.fullmatch(r"(\*\*|__|\*|_|`)(.+)\1", cell):
        cell = styled[2]
    return re.sub(r"\\([|*_`#<>\[\]\\$~&])", r"\1", cell)
