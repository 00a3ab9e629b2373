"""Small pieces of English, and the options that messages name."""

import re
from collections.abc import Callable
from typing import TypeAlias

# Rewrites the Python keywords in a message, for the command line or the web page.
Wording: TypeAlias = Callable[[str], str]

_OPTION = re.compile(r"`([a-z_]+=[^`]*|--[a-z][^`]*)`")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`])")
_INSTRUCTION = re.compile(
    r"For (?:such pairs|those), |(?:Add|Check|Count|Give|Quote|Read|Run|Select) "
)
_EXPONENT = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)$")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_COLUMN_NAMES = {"prob_best": "P(best)", "prob_strongest": "P(strongest)", "win_share": "win share"}
_COLUMN_NAME = re.compile(rf"(?<![\w'])({'|'.join(_COLUMN_NAMES)})(?![\w'])")


def spoken(cell: str) -> str:
    """A table's number within a sentence.

    >>> spoken(">0.999"), spoken("0.368"), spoken("4.5e-08")
    ('above 0.999', '0.368', '4.5×10⁻⁸')
    """
    cell = _EXPONENT.sub(lambda found: "×10" + (found[1] + found[2]).translate(_RAISED), cell)
    return cell.replace(">", "above ").replace("<", "below ")


def with_headings(message: str) -> str:
    """Call the summary's columns what the tables call them.

    >>> with_headings("So prob_best may mislead for 'prob_best'.")
    "So P(best) may mislead for 'prob_best'."
    """
    return _COLUMN_NAME.sub(lambda found: _COLUMN_NAMES[found[0]], message)


def split_options(message: str) -> list[str]:
    """Text and options in turn, starting with text.

    >>> split_options("Fit with `depth=1`.")
    ['Fit with ', 'depth=1', '.']
    """
    return _OPTION.split(message)


def split_advice(message: str) -> tuple[str, str]:
    """What a message finds, and its instructions, which only the author can act on.

    >>> split_advice("Scores are missing. Pass `missing=`. That is all. Check the file.")
    ('Scores are missing. That is all.', 'Pass `missing=`. Check the file.')
    """
    sentences = _SENTENCE_END.split(message)
    advice = [text for text in sentences if _OPTION.search(text) or _INSTRUCTION.match(text)]
    return " ".join(text for text in sentences if text not in advice), " ".join(advice)
