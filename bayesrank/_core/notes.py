"""Sentences for the reader, which code tells apart by kind and never by their words."""

from collections.abc import Iterable


class Note(str):
    """Text with a `kind`, and the `subject` that it is about, if it has one.

    >>> of_kind(["Read twice.", Note("'SA' never ran.", "no score", "SA")], "no score")[0].subject
    'SA'
    """

    kind: str
    subject: str

    def __new__(cls, text: str, kind: str = "", subject: str = "") -> "Note":
        note = super().__new__(cls, text)
        note.kind, note.subject = kind, subject
        return note


def of_kind(texts: Iterable[str], *kinds: str) -> list[Note]:
    """The notes of these kinds."""
    return [text for text in texts if isinstance(text, Note) and text.kind in kinds]


def without_kind(texts: Iterable[str], *kinds: str) -> list[str]:
    """All texts but the notes of these kinds."""
    return [text for text in texts if not of_kind([text], *kinds)]
