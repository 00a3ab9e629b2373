"""Messages in the page's own words: they are written for Python, which its users do not know."""

import re
from collections.abc import Mapping

from bayesrank._core.options import respell_keywords, sparing_names
from bayesrank.web.fields import FIELD_NAMED, OPTIONS, items_of

# What only a program or a command can do: a function, a command, or an option without a field.
_CODE = (
    r"(?:`(?:br|bayesrank|fit|magnitude|[Rr]esults)[. ][^`]*`|\ba DataFrame"
    rf"|`(?!(?:{'|'.join(OPTIONS)})=)[a-z_]+=[^`]*`)"
)
_WORDS = r"(?:(?![.;] |, or )[^`\n]|`[^`]*`)*?"
_CLAUSE = re.compile(rf"(?:, or |; ){_WORDS}{_CODE}{_WORDS}(?=\.(?:\s|$)|, or |; |$)")
_SENTENCE = re.compile(r"(?<=\.) +(?=[A-Z`])")
_PLAIN = {
    r"\bPass (?=`)": "Choose ",
    r"\bpass (?=`)": "choose ",
    r"\bFit with (?=`)": "Choose ",
    r"\bfit with (?=`)": "choose ",
    r"(?<= )`(\w+)`": r"“\1”",
}


@sparing_names
def with_labels(message: str) -> str:
    """Rewrite Python keywords as the fields that set them, and drop remedies that need a program.

    >>> with_labels('Pass `missing="worst"` or `score=`, or use `br.fit`.')
    'Choose “Missing scores: Are failures” or “Score column”.'
    >>> with_labels("The log ends early. To see further, give `efforts=`.")
    'The log ends early.'
    >>> with_labels("Scores are missing for 'SA; a DataFrame'.")
    "Scores are missing for 'SA; a DataFrame'."
    """
    if "`" in message or "DataFrame" in message:
        first, *rest = _SENTENCE.split(_CLAUSE.sub("", message))
        message = " ".join([first, *(each for each in rest if not re.search(_CODE, each))])
    for words, plain in _PLAIN.items():
        message = re.sub(words, plain, message)
    return respell_keywords(message, _as_label)


def setting(name: str, text: str) -> str:
    """A field with its text.

    >>> setting("missing", "worst"), setting("run", "repeat,fold")
    ('Missing scores: Are failures', 'Run column: repeat, fold')
    """
    field = FIELD_NAMED[name]
    choices = {str(value): label for value, label in field.option.choices.items()}
    shown = ", ".join(items_of(text)) if field.takes_several else choices.get(text, text)
    return f"{field.option.label}: {shown}" if shown else field.option.label


def settings(texts: Mapping[str, str]) -> str:
    """Several fields with their texts."""
    return "; ".join(setting(name, text) for name, text in texts.items() if text)


def _as_label(name: str, items: list[str], _: bool) -> str | None:
    return f"“{setting(name, ', '.join(items))}”" if name in OPTIONS else None
