"""Small pieces of English, and the options that messages name."""

import re
from collections.abc import Callable
from typing import TypeAlias

import pandas as pd

from bayesrank._core.formatting import joined, value_text
from bayesrank.tables.latex_text import powers_of_ten

# Rewrites the Python keywords in a message, for the command line or the web page.
Wording: TypeAlias = Callable[[str], str]

_OPTION = re.compile(r"`([a-z_]+=[^`]*|--[a-z][^`]*)`")


def spoken(cell: str) -> str:
    """A table's number within a sentence.

    >>> spoken(">0.999"), spoken("0.368"), spoken("4.5e-08")
    ('above 0.999', '0.368', '4.5×10⁻⁸')
    """
    return powers_of_ten(cell.replace(">", "above ").replace("<", "below "))


def split_options(message: str) -> list[str]:
    """Text and options in turn, starting with text.

    >>> split_options("Fit with `depth=1`.")
    ['Fit with ', 'depth=1', '.']
    """
    return _OPTION.split(message)


def places(strata: pd.DataFrame) -> str:
    """Strata within a sentence, from a row of the descriptors' values for each.

    >>> strata = pd.DataFrame({"n": [5, 9], "r": [1, 2]})
    >>> places(strata[["n"]]), places(strata)
    ('n = 5 and 9', '(n, r) = (5, 1) and (9, 2)')
    """
    rows = [list(map(str, strata)), *strata.astype(object).map(value_text).to_numpy()]
    names, *values = (row[0] if len(row) == 1 else f"({', '.join(row)})" for row in rows)
    return f"{names} = {joined(values, 5)}"
