"""A document for LaTeX: a section, its figures and tables, and a paper to try it in."""

import textwrap
import zlib
from dataclasses import replace
from itertools import groupby, pairwise
from typing import cast

from bayesrank._core.formatting import visible
from bayesrank._core.notes import note_of
from bayesrank.reporting.document import (
    Block,
    Document,
    Facts,
    Figure,
    Notice,
    Paragraph,
    ReportTable,
)
from bayesrank.reporting.prose import Wording
from bayesrank.reporting.references import WORKS, Reference
from bayesrank.tables import escape_latex
from bayesrank.tables.latex_sizes import ARTICLE_WIDTH
from bayesrank.tables.latex_text import typeset

SECTION = "section.tex"
_OPENING = r"""% Written by bayesrank. It needs the packages booktabs and graphicx.
% From another folder: \def\bayesrankdir{FOLDER}\input{FOLDER/section}
\providecommand{\bayesrankdir}{.}
\providecommand{\bayesrankfigure}[2]{\includegraphics[keepaspectratio, height=0.8\textheight,
  width=\ifdim#1>\linewidth\linewidth\else#1\fi]{\bayesrankdir/figures/#2}}
% A hyphen at the end of a line would pass for a part of an algorithm's name.
\begingroup\uchyph=0 \emergencystretch=3em
% Within this section, floats may fill most of a page that has text.
\def\topfraction{0.85}\def\dbltopfraction{0.85}\def\textfraction{0.1}
\def\floatpagefraction{0.75}\def\dblfloatpagefraction{0.75}
\value{topnumber}=3 \value{dbltopnumber}=3 \value{totalnumber}=5"""
_CLOSING = r"\endgroup"
_PAPER = r"""% pdflatex report && bibtex report && pdflatex report && pdflatex report
\documentclass[a4paper]{article}
\usepackage[vmargin=2cm, textwidth=WIDTH]{geometry}
\usepackage{booktabs,graphicx}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\begin{document}
\input{section}
\clearpage
\bibliographystyle{plain}
\bibliography{references}
\end{document}
"""
_TEXT_WIDTH = 6.7


def to_files(document: Document, wording: Wording = str) -> dict[str, bytes]:
    """Every file, by its path within the folder."""
    texts = {
        SECTION: _section(document, wording),
        "report.tex": _PAPER.replace("WIDTH", f"{max(document.width or 0, _TEXT_WIDTH):g}in"),
        # All of them, so that one file serves a paper with several sections.
        "references.bib": "\n".join(work.bibtex for work in WORKS),
    }
    for table in document.tables:
        label = _label(table, document.label_prefix)
        width = document.width or ARTICLE_WIDTH
        texts[f"tables/{table.name}.tex"] = table.render(format="latex", label=label, width=width)
        texts[f"tables/{table.name}.csv"] = table.render(format="csv")
    files = {path: text.encode() for path, text in texts.items()}
    for figure in document.figures:
        files |= {f"figures/{figure.name}.{kind}": figure.to_bytes(kind) for kind in ("pdf", "svg")}
    return files


def paragraph(block: Paragraph, prefix: str) -> str:
    """Sentences, with their citations and cross-references."""
    pieces = []
    for cited, run in groupby(block.parts, lambda part: isinstance(part, Reference)):
        parts = list(run)
        if cited:
            keys = ",".join(part.key for part in parts if isinstance(part, Reference))
            pieces.append(rf"~\cite{{{keys}}}")
        for part in parts:
            if isinstance(part, str):
                pieces.append(typeset(part))
            elif not isinstance(part, Reference):
                noun = "Figure" if isinstance(part, Figure) else "Table"
                pieces.append(rf"{noun}~\ref{{{_label(part, prefix)}}}")
    return _filled("".join(pieces))


def _section(document: Document, wording: Wording) -> str:
    prefix = document.label_prefix
    parts = [
        _OPENING,
        rf"\section{{{escape_latex(document.paper_title or document.title)}}}",
        _filled(rf"\textbf{{{typeset(document.headline)}}} ({typeset(document.subtitle)})."),
        *(_block(block, wording, prefix) for block in document.answer),
    ]
    for section in document.sections:
        parts.append(rf"\subsection{{{escape_latex(section.title)}}}")
        parts += [_block(block, wording, prefix) for block in _with_pointers(section.blocks)]
    methods = _block(document.methods, wording, prefix)
    return "\n\n".join([*parts, r"\subsection{Methods}", methods, _CLOSING]) + "\n"


def _with_pointers(blocks: tuple[Block, ...]) -> list[Block]:
    """Floats drift, so the paragraph before each refers to it."""
    pointed = list(blocks)
    starts = [place for place, block in enumerate(blocks) if isinstance(block, Paragraph)]
    for start, stop in pairwise([*starts, len(blocks)]):
        opening = cast(Paragraph, blocks[start])
        parts = list(opening.parts)
        floats = [
            block
            for block in blocks[start:stop]
            if isinstance(block, Figure | ReportTable) and block.in_paper
            if block not in parts
        ]
        for exhibit in floats:
            verb = "shows" if isinstance(exhibit, Figure) else "gives"
            told = [" ", exhibit, f" {verb} {exhibit.shows}."]
            parts += told if exhibit.shows else [" See ", exhibit, "."]
        pointed[start] = replace(opening, parts=tuple(parts))
    return pointed


def _block(block: Block, wording: Wording, prefix: str) -> str:
    match block:
        case Paragraph(once=name) if name:
            return _once(block, prefix)
        case Paragraph(pieces=pieces) if pieces:
            return "\n\n".join(_block(piece, wording, prefix) for piece in pieces)
        case Paragraph():
            return paragraph(block, prefix)
        case Notice():
            return _notice(block, wording)
        case Facts():
            return "\n".join(_comment(f"{name:<12}{wording(text)}") for name, text in block.rows)
        case ReportTable():
            return rf"{'% ' * (not block.in_paper)}\input{{\bayesrankdir/tables/{block.name}}}"
        case Figure():
            return textwrap.indent(_figure(block, prefix), "% " * block.extra)


def _once(block: Paragraph, prefix: str) -> str:
    """The first section to print this very text defines a macro, which holds its number."""
    text = paragraph(block, prefix)
    macro = rf" bayesrank-{block.once}-{zlib.crc32(text.encode()):x}\endcsname"
    lines = [rf"\ifcsname{macro}"]
    lines += [rf"{typeset(block.again)} Section~\csname{macro}."] * bool(block.again)
    lines += [rf"\else\expandafter\xdef\csname{macro}{{\csname @currentlabel\endcsname}}%"]
    return "\n".join([*lines, text, r"\fi"])


def _notice(notice: Notice, wording: Wording) -> str:
    """What only the author can act on becomes a comment."""
    note = note_of(notice.text)
    finding, advice = ("", note) if notice.kind == "advice" else (note.finding, note.remedy)
    lines = []
    if finding:
        lead = r"\emph{Caution.} " if notice.kind == "caution" else ""
        lines.append(_filled(lead + typeset(finding)))
    return "\n".join([*lines, *([_comment(wording(advice))] if advice else [])])


def _figure(figure: Figure, prefix: str) -> str:
    environment = "figure*" if figure.wide else "figure"
    lines = [
        rf"\begin{{{environment}}}[htbp]",
        r"\centering",
        rf"\bayesrankfigure{{{figure.inches[0]:.2f}in}}{{{figure.name}}}",
        rf"\caption{{{typeset(figure.caption)}}}\label{{{_label(figure, prefix)}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _label(exhibit: Figure | ReportTable, prefix: str) -> str:
    return f"{'fig' if isinstance(exhibit, Figure) else 'tab'}:{prefix}-{exhibit.name}"


def _comment(text: str) -> str:
    return textwrap.indent(_filled(visible(text)), "% ")


def _filled(text: str) -> str:
    return textwrap.fill(text, 98, break_long_words=False, break_on_hyphens=False)
