"""Sentences for the reader, which code tells apart by kind and never by their words."""

from collections.abc import Iterable

# The kind of note on missing scores, which many analyses give.
GAPS = "gaps"


class Note(str):
    """Text with a `kind`, and the `subject` that it is about, if it has one.

    Its `finding` is what a paper may print, and its `remedy` what only the author can act on.

    >>> of_kind(["Read twice.", Note("'SA' never ran.", "no score", "SA")], "no score")[0].subject
    'SA'
    """

    kind: str
    subject: str
    finding: str
    remedy: str

    def __new__(cls, text: str, kind: str = "", subject: str = "") -> "Note":
        note = super().__new__(cls, text)
        note.kind, note.subject = kind, subject
        note.finding, note.remedy = text, ""
        return note


def advised(finding: str, remedy: str, kind: str = "", subject: str = "") -> Note:
    """A finding in plain words, and then its remedy, which alone may name options and columns.

    >>> note = advised("Scores are missing.", "Pass `missing=`.")
    >>> note, note_of(UserWarning(note)).finding
    ('Scores are missing. Pass `missing=`.', 'Scores are missing.')
    """
    note = Note(f"{finding} {remedy}".strip(), kind, subject)
    note.finding, note.remedy = finding, remedy
    return note


def note_of(message: str | Exception) -> Note:
    """The record behind a text, a warning or an error."""
    text = message.args[0] if isinstance(message, Exception) else message
    return text if isinstance(text, Note) else Note(text)


def together(messages: Iterable[str | Exception]) -> Note:
    """The findings of several messages, and then their remedies."""
    notes = list(map(note_of, messages))
    findings, remedies = [note.finding for note in notes], [note.remedy for note in notes]
    return advised(" ".join(filter(None, findings)), " ".join(filter(None, remedies)))


def of_kind(texts: Iterable[str], *kinds: str) -> list[Note]:
    """The notes of these kinds."""
    return [text for text in texts if isinstance(text, Note) and text.kind in kinds]


def without_kind(texts: Iterable[str], *kinds: str) -> list[str]:
    """All texts but the notes of these kinds."""
    return [text for text in texts if not of_kind([text], *kinds)]
