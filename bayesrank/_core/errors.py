"""The errors and warnings that bayesrank raises.

Messages name options as Python keywords in backticks, such as `missing="worst"` or `score=`.
The command line rewrites these as its flags.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from inspect import currentframe
from pathlib import Path

from bayesrank._core.notes import Note, of_kind

_PACKAGE_FOLDER = str(Path(__file__).parents[1])
_UNTOLD: ContextVar[tuple[str, ...]] = ContextVar("untold", default=())


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause, place and remedy."""


class DirectionError(InputError):
    """Nothing says whether higher or lower scores are better."""


class BayesrankWarning(UserWarning):
    """The base of every warning from bayesrank."""

    @property
    def kind(self) -> str:
        """What it is about, where programs need to tell; else empty."""
        return next((text.kind for text in self.args if isinstance(text, Note)), "")


class DataWarning(BayesrankWarning):
    """Something in the data was left out, assumed, or is too thin for the method."""


class ConvergenceWarning(BayesrankWarning):
    """The draws may not represent the posterior."""


class ModelWarning(BayesrankWarning):
    """The model or its prior does not suit the data."""


@contextmanager
def untold(*kinds: str) -> Iterator[None]:
    """Issue no warnings of these kinds. Unlike a filter of warnings, it spares other threads."""
    token = _UNTOLD.set(kinds)
    try:
        yield
    finally:
        _UNTOLD.reset(token)


def warn(message: str, category: type[BayesrankWarning] = DataWarning) -> None:
    """Warn, pointing at the first line outside bayesrank."""
    if of_kind([message], *_UNTOLD.get()):
        return
    frame, level = currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def listing(labels: Iterable[object], limit: int = 8) -> str:
    """Quote labels for a message, and count those past `limit`."""
    quoted = [f"'{label}'" for label in labels]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the nearest match."""
    labels = [str(label) for label in known]
    close = get_close_matches(str(name), labels[:5000], n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    choices = f"Choose from {listing(labels, 12)}." if labels else "These results have none."
    return InputError(f"There is no {kind} '{name}'.{hint} {choices}")
