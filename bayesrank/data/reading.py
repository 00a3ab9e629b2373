"""The account of how a source became `Results`."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bayesrank._core.notes import Note, of_kind

# Kinds of note, which saved fits hold: an algorithm that never ran, and the effort of the scores.
NO_SCORE, BUDGET = "no score", "budget"
# The results are battles, so that an algorithm's absence from an instance is no gap.
BATTLES = "battles"
# A guess that could change the winner. Its subject is what was guessed, such as "orientation".
DOUBT = "doubt"
# A part was taken after reading. The subject is its condition.
SELECTION = "selection"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a source was read.

    Attributes
    ----------
    source : str
        The file's name, or the kind of object.
    layout : str
        In words, such as "wide table" or "IOHprofiler folder".
    score_name : str
        What the scores measure, where the source says.
    roles : mapping
        Each column's role, such as "algorithm", "instance", "descriptor" or "ignored".
    left_out : tuple of str
        All that the source holds and the results do not, with the reason.
    notes : tuple of str
        Anything else that was assumed or done.
    options : mapping
        The options of `bayesrank.read` that were given, but for the direction.
    """

    source: str = "arrays"
    layout: str = "records"
    score_name: str = "score"
    roles: Mapping[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def doubts(self) -> tuple[Note, ...]:
        """The notes on guesses that could change the winner."""
        return tuple(of_kind(self.notes, DOUBT))

    def noting(self, *notes: str) -> "Reading":
        """A copy with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def with_options(self, options: Mapping[str, object]) -> "Reading":
        """A copy that remembers the given options, as plain data that can be saved."""
        plain = json.loads(json.dumps(options, default=_plain, skipkeys=True))
        given = {name: value for name, value in plain.items() if value not in (None, [], {})}
        given.pop("higher_is_better", None)
        return replace(self, options=given)


def holds_battles(reading: Reading) -> bool:
    """Whether each instance is a meeting of two algorithms, in which the others have no part."""
    return bool(of_kind(reading.notes, BATTLES))


def condition_text(name: str, values: Iterable[str]) -> str:
    """One entry of `where=` in words.

    >>> condition_text("Size", ["1000", "5000"])
    'Size = 1000 or 5000'
    """
    return f"{name} = {' or '.join(values)}"


def reading_to_json(reading: Reading) -> str:
    """The reading as it is saved, with the kind and subject of each note."""
    texts = (*reading.left_out, *reading.notes)
    kinds = {text: [text.kind, text.subject] for text in texts if isinstance(text, Note)}
    roles = {str(column): role for column, role in reading.roles.items()}
    return json.dumps({**vars(reading), "roles": roles, "kinds": kinds})


def reading_from_json(saved: str) -> Reading:
    """The inverse of `reading_to_json`."""
    entries = json.loads(saved)
    kinds = entries.pop("kinds", None)
    for name in ("left_out", "notes"):
        entries[name] = tuple(
            Note(text, *(_format_1_kind(text) if kinds is None else kinds.get(text, ())))
            for text in entries[name]
        )
    return Reading(**entries)


def _format_1_kind(text: str) -> tuple[str, ...]:
    """The first format saved no kinds, but its wording will never change."""
    if idle := re.fullmatch(r"'(.*)' \(no score on any instance\)", text, re.DOTALL):
        return NO_SCORE, idle[1]
    return (BUDGET,) if text.startswith("The scores are the best so far at") else ()


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)
