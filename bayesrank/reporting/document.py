"""A report before it has a format. All text in it is plain: the renderers escape it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from bayesrank import plots
from bayesrank.reporting.references import Reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LABEL_PREFIX = "bayesrank"


@dataclass(frozen=True, kw_only=True, eq=False)
class ReportTable:
    """A table of a report. `render` takes `format=`, `label=` and `width=`, as `tables` do.

    A table with a `fold` is for look-up, and a page folds it away under those words. An `extra`
    one repeats what others show. LaTeX gets the files of both, but leaves them out of the section.
    A paper's text introduces it by what it `shows`.
    """

    name: str
    render: Callable[..., str]
    fold: str = ""
    extra: bool = False
    shows: str = ""

    @property
    def in_paper(self) -> bool:
        """Whether the LaTeX section includes it."""
        return not (self.fold or self.extra)


@dataclass(frozen=True, kw_only=True, eq=False)
class Figure:
    """A drawn figure. Its `name` is that of its files and of its label.

    An `extra` one is on the page, and in the LaTeX section as a comment.
    """

    name: str
    caption: str
    drawn: "Axes"
    extra: bool = False
    shows: str = ""
    _files: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def inches(self) -> tuple[float, float]:
        """The width and height at which it was drawn."""
        figure = self.drawn.figure
        return float(figure.bbox.width / figure.dpi), float(figure.bbox.height / figure.dpi)

    @property
    def in_paper(self) -> bool:
        """Whether the LaTeX section includes it."""
        return not self.extra

    @property
    def wide(self) -> bool:
        """Whether it spans both columns of a paper."""
        return self.inches[0] > 4

    def to_bytes(self, format: str) -> bytes:
        """Its file, which is made once."""
        if format not in self._files:
            self._files[format] = plots.to_bytes(self.drawn, format=format)
        return self._files[format]


@dataclass(frozen=True)
class Paragraph:
    """Sentences. A reference stands for its citation, and a figure or table for its number.

    General remarks have a name in `once`, and a paper of several reports prints only the first of
    those that are alike. In place of the others it prints `again`, if given, with that one's
    section. A paper also sets long text in `pieces`, if it has any.
    """

    parts: tuple[str | Reference | Figure | ReportTable, ...]
    once: str = ""
    again: str = ""
    pieces: tuple["Paragraph", ...] = ()


@dataclass(frozen=True)
class Notice:
    """A message from an analysis. If its text is a `Note`, a paper gets the finding alone.

    A "caution" bears on the answer. "advice" is for the author alone, and no part of a paper.
    """

    text: str
    kind: Literal["caution", "note", "advice"] = "note"


@dataclass(frozen=True)
class Facts:
    """Headings and their text, for the author to check. They are no part of a paper."""

    rows: tuple[tuple[str, str], ...]


Block: TypeAlias = Paragraph | Notice | Facts | ReportTable | Figure


@dataclass(frozen=True, kw_only=True)
class Section:
    """`name` is its anchor."""

    name: str
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True, kw_only=True)
class Document:
    """`answer` stands under `headline`, before the `sections`, and `methods` after them.

    In LaTeX, labels start with `label_prefix`, tables are set for a text of `width` inches, and a
    `paper_title` replaces the title.
    """

    title: str
    subtitle: str
    headline: str
    answer: tuple[Block, ...]
    sections: tuple[Section, ...]
    methods: Paragraph
    label_prefix: str = LABEL_PREFIX
    width: float | None = None
    paper_title: str = ""

    def blocks(self) -> Iterator[Block]:
        """Every block, in reading order."""
        yield from self.answer
        for section in self.sections:
            yield from section.blocks
        yield self.methods

    @property
    def figures(self) -> list[Figure]:
        """In reading order."""
        return [block for block in self.blocks() if isinstance(block, Figure)]

    @property
    def tables(self) -> list[ReportTable]:
        """In reading order, folded ones included."""
        return [block for block in self.blocks() if isinstance(block, ReportTable)]

    @property
    def bibtex(self) -> str:
        """An entry for each work that is cited."""
        paragraphs = [block for block in self.blocks() if isinstance(block, Paragraph)]
        cited = [part for text in paragraphs for part in text.parts if isinstance(part, Reference)]
        return "\n".join(reference.bibtex for reference in dict.fromkeys(cited))


def paragraph(*parts: str | Reference | Figure | ReportTable, once: str = "") -> Paragraph:
    """Join the parts with spaces, except before a citation or punctuation. Empty ones drop out."""
    joined: list[str | Reference | Figure | ReportTable] = []
    for part in filter(None, parts):
        attached = isinstance(part, Reference) or part in (".", ",")
        joined += [part] if attached or not joined else [" ", part]
    return Paragraph(tuple(joined), once)
