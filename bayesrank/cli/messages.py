"""Errors and warnings in the command line's own words."""

import re
import sys
import warnings

from bayesrank._core.errors import BayesrankWarning
from bayesrank._core.options import respell_keywords, sparing_names

_WHOLE_FLAGS = {
    "`higher_is_better=True`": "`--higher-is-better`",
    "`higher_is_better=False`": "`--lower-is-better`",
    "`algorithms_as_rows=False`": "`--algorithms-as-columns`",
    "`higher_is_better=`": "`--higher-is-better` or `--lower-is-better`",
}


@sparing_names
def with_flags(message: str) -> str:
    """Rewrite Python keywords as flags.

    >>> with_flags('Pass `missing="worst"` or `score_columns=["a", "b"]`.')
    'Pass `--missing worst` or `--score-columns a,b`.'
    """
    for keyword, flag in _WHOLE_FLAGS.items():
        message = message.replace(keyword, flag)
    return respell_keywords(message, _as_flag)


def flag_of(keyword: str) -> str:
    """The flag that sets a Python keyword."""
    return "--seed" if keyword == "rng" else "--" + keyword.replace("_", "-")


def _as_flag(name: str, items: list[str], is_mapping: bool) -> str:
    if items in ([""], ["True"]):
        return f"`{flag_of(name)}`"
    values = items if is_mapping else [",".join(items)]
    return "`" + " ".join(f"{flag_of(name)} {_quoted(value)}" for value in values) + "`"


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w.,=/+@%:-]+", word) else f'"{word}"'


def say(kind: str, message: str) -> None:
    """Print an error, warning or note on standard error."""
    print(f"{kind}: {with_flags(message)}", file=sys.stderr)


def notes_on_stderr() -> None:
    """Show each of bayesrank's warnings once, without a source line, and hide libraries' own."""
    seen: set[str] = set()

    def show(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        if issubclass(category, BayesrankWarning) and str(message) not in seen:
            seen.add(str(message))
            say("warning", str(message))

    warnings.simplefilter("always", BayesrankWarning)
    warnings.showwarning = show
