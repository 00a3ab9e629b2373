"""Errors and warnings in the command line's own words."""

import re
import sys
import warnings

from bayesrank._core.errors import BayesrankWarning

_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")
_WHOLE_FLAGS = {
    "`higher_is_better=True`": "`--higher-is-better`",
    "`higher_is_better=False`": "`--lower-is-better`",
    "`higher_is_better=`": "`--higher-is-better` or `--lower-is-better`",
}
_RENAMED = {"rng": "seed"}


def with_flags(message: str) -> str:
    """Rewrite Python keywords as flags.

    >>> with_flags('Pass `missing="worst"` or `score_columns=["a", "b"]`.')
    'Pass `--missing worst` or `--score-columns a,b`.'
    """
    for keyword, flag in _WHOLE_FLAGS.items():
        message = message.replace(keyword, flag)
    return _KEYWORD.sub(_flag, message)


def _flag(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    flag = "--" + _RENAMED.get(name, name).replace("_", "-")
    if value in {"", "True"}:
        return f"`{flag}`"
    parts = [double or single for double, single in re.findall(r'"([^"]*)"|\'([^\']*)\'', value)]
    if value.startswith("{") and parts and len(parts) % 2 == 0:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return "`" + " ".join(f"{flag} {_quoted(f'{a}={b}')}" for a, b in pairs) + "`"
    return f"`{flag} {_quoted(','.join(parts) or value)}`"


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
