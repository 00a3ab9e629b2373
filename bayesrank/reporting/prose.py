"""Small pieces of English, and the options that messages name."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

import pandas as pd

from bayesrank._core.formatting import joined

# Rewrites the Python keywords in a message, for the command line or the web page.
Wording: TypeAlias = Callable[[str], str]

_OPTION = re.compile(r"`([a-z_]+=[^`]*|--[a-z][^`]*)`")
_EXPONENT = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)$")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def spoken(cell: str) -> str:
    """A table's number within a sentence.

    >>> spoken(">0.999"), spoken("0.368"), spoken("4.5e-08")
    ('above 0.999', '0.368', '4.5×10⁻⁸')
    """
    cell = _EXPONENT.sub(lambda found: "×10" + (found[1] + found[2]).translate(_RAISED), cell)
    return cell.replace(">", "above ").replace("<", "below ")


def split_options(message: str) -> list[str]:
    """Text and options in turn, starting with text.

    >>> split_options("Fit with `depth=1`.")
    ['Fit with ', 'depth=1', '.']
    """
    return _OPTION.split(message)


def places(strata: Iterable[str]) -> str:
    """Strata within a sentence.

    >>> places(["n=5", "n=9"]), places(["n=5, r=1", "n=9, r=1"])
    ('n=5 and n=9', '(n=5, r=1) and (n=9, r=1)')
    """
    return joined((f"({label})" if "," in label else label for label in strata), 5)


def record_caption(pairs: pd.DataFrame, units: str) -> str:
    """What wins, ties and losses count."""
    fractional = (pairs[["wins", "ties", "losses"]] % 1 > 0).any(axis=None)
    why = ", each of which is split among the outcomes of its runs, so counts can be fractions"
    return f"Wins, ties and losses count {units}{why * bool(fractional)}."
