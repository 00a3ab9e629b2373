"""Names that hold commas, set apart from the sentences around them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from bayesrank._core.formatting import set_apart
from bayesrank._core.notes import advised, note_of
from bayesrank.reporting.document import Block, Document, Notice, Paragraph


def with_names_apart(document: Document, names: Iterable[str]) -> Document:
    """The document with such names in quotation marks, in its headline and all running text."""
    composite = sorted((name for name in names if set_apart(name) != name), key=len, reverse=True)
    if not composite:
        return document
    # A name in quotation marks is matched too, so that no shorter one is found within it.
    pattern = re.compile(rf"""([“'"])?(?<!\w)({"|".join(map(re.escape, composite))})(?!\w)""")
    quoted = partial(pattern.sub, lambda found: found[0] if found[1] else set_apart(found[2]))

    def in_paragraph(text: Paragraph) -> Paragraph:
        parts = tuple(quoted(part) if isinstance(part, str) else part for part in text.parts)
        return replace(text, parts=parts, pieces=tuple(map(in_paragraph, text.pieces)))

    def in_block(block: Block) -> Block:
        if isinstance(block, Notice):
            note = note_of(block.text)
            text = advised(quoted(note.finding), quoted(note.remedy), note.kind, note.subject)
            return replace(block, text=text)
        return in_paragraph(block) if isinstance(block, Paragraph) else block

    return replace(
        document,
        headline=quoted(document.headline),
        answer=tuple(map(in_block, document.answer)),
        sections=tuple(
            replace(each, blocks=tuple(map(in_block, each.blocks))) for each in document.sections
        ),
        methods=in_paragraph(document.methods),
    )
