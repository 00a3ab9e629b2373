"""A document as HTML."""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from itertools import groupby

import jinja2
from markupsafe import Markup, escape

from bayesrank._core.formatting import visible
from bayesrank._version import __version__
from bayesrank.reporting import latex
from bayesrank.reporting.document import Block, Document, Figure, Paragraph, ReportTable
from bayesrank.reporting.prose import Wording, split_options
from bayesrank.reporting.references import Reference

# Larger than print, since the figures' type is 7 to 8 points.
_PIXELS_PER_INCH = 124


def stylesheet() -> str:
    """The look of the report, which the web page shares."""
    return (files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


def to_page(document: Document, wording: Wording = str) -> str:
    """A whole page that needs no other file."""
    page = _environment().get_template("page.html")
    return page.render(
        title=visible(document.title),
        style=Markup(stylesheet()),
        article=to_article(document, wording),
    )


def to_article(document: Document, wording: Wording = str, *, links: str | None = None) -> Markup:
    """The report without its page. With `links`, figures and tables link to their files there."""
    numbers: dict[Figure | ReportTable, str] = {
        **{figure: f"Figure {n}" for n, figure in enumerate(document.figures, 1)},
        **{table: f"Table {n}" for n, table in enumerate(_unfolded(document), 1)},
    }
    article = _environment().get_template("article.html")
    return Markup(
        article.render(
            document=document,
            numbers=numbers,
            links=links,
            version=__version__,
            methods_in_latex=latex.paragraph(document.methods, document.label_prefix),
            sentences=lambda paragraph: _sentences(paragraph, numbers),
            message=lambda text: message(text, wording),
            table=lambda table: _table(table, numbers.get(table)),
        )
    )


def message(text: str, wording: Wording = str) -> Markup:
    """An error, warning or note, with the options that it names set as code."""
    pieces = split_options(visible(wording(text)))
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bayesrank.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"visible": visible, "embedded": _embedded}
    environment.globals |= {
        "kind": _kind,
        "pixels": lambda inches: round(inches * _PIXELS_PER_INCH),
    }
    return environment


def _kind(block: Block) -> str:
    return type(block).__name__.lower().removeprefix("report")


def _unfolded(document: Document) -> list[ReportTable]:
    return [table for table in document.tables if not table.fold]


def _embedded(content: bytes | str, media_type: str) -> str:
    raw = content.encode() if isinstance(content, str) else content
    return f"data:{media_type};base64,{b64encode(raw).decode()}"


def _table(table: ReportTable, number: str | None) -> Markup:
    html = table.render(format="html")
    if number is not None:
        html = html.replace("<caption>", f"<caption><b>{number}.</b> ", 1)
    return Markup(html)


def _sentences(paragraph: Paragraph, numbers: dict[Figure | ReportTable, str]) -> Markup:
    pieces = []
    for cited, run in groupby(paragraph.parts, lambda part: isinstance(part, Reference)):
        parts = list(run)
        works = "; ".join(part.short for part in parts if isinstance(part, Reference))
        if cited and works:
            pieces.append(escape(f" ({works})"))
        for part in parts:
            if isinstance(part, str):
                pieces.append(escape(visible(part)))
            elif not isinstance(part, Reference):
                anchor = f"{_kind(part)}-{part.name}"
                pieces.append(Markup('<a href="#{}">{}</a>').format(anchor, numbers[part]))
    return Markup().join(pieces)
