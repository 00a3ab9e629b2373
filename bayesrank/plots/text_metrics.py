"""Measuring and wrapping text, in points.

No text in a figure is mathematics: names may hold `$`, and matplotlib's parser is not thread-safe.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import matplotlib as mpl
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from bayesrank._core.formatting import capitalised, visible

# In ems: the height of a line with its share of the gap, and the spacing within a wrapped name.
LEADING, NAME_SPACING = 1.25, 1.1
# How much wider bold type is.
BOLDER = 1.15

_FALLBACKS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "Microsoft YaHei",
    "Arial Unicode MS",
)
# Screens round each glyph to whole pixels, which can widen a line.
_HINTING = 1.05
_SPACE = re.compile(r"(?<! [=<]) (?![=<] )")  # "n = 30" stays on one line
_PIECE = re.compile(r".+?(?:[_/,=+-]+|(?<=[a-z])(?=[A-Z])|$)")


def families() -> tuple[str, ...]:
    """The user's font, then those installed that may have the glyphs that it lacks."""
    return (*mpl.rcParams["font.family"], *_installed_fallbacks())


def make_literal(text: Text) -> None:
    """Have matplotlib draw the characters as they are."""
    text.set(parse_math=False, usetex=False, fontfamily=families())


def score_label(name: str, direction: str) -> str:
    """The name of an axis of scores.

    >>> score_label("deviation (%)", "lower is better")
    'Deviation (%, lower is better)'
    """
    return f"{capitalised(name)} ({direction})".replace("(%) (", "(%, ")


def text_width(text: str, size: float) -> float:
    """The width of the longest line."""
    fonts, first = families(), fontManager.findfont(FontProperties())
    return size * max(_line_width(line, fonts, first) for line in text.split("\n"))


def widest(texts: Iterable[str], size: float) -> float:
    """The width of the widest of several texts."""
    return max((text_width(text, size) for text in texts), default=0.0)


def text_height(texts: Iterable[str], size: float) -> float:
    """The height of the tallest of several texts."""
    return LEADING * size * (1 + max((text.count("\n") for text in texts), default=0))


def wrap(text: str, room: float, size: float) -> str:
    """Break text into lines no wider than `room`, at spaces where it can. Nothing is cut off."""
    text = visible(text)
    if text_width(text, size) <= room:
        return text
    head, bracket, tail = text.rpartition(" (")
    if bracket and tail.endswith(")") and widest([head, f"({tail}"], size) <= room:
        return f"{head}\n({tail}"
    lines = [""]
    for word in _SPACE.split(text):
        for number, piece in enumerate(_pieces(word, room, size)):
            longer = lines[-1] + (" " if lines[-1] and number == 0 else "") + piece
            if lines[-1] and text_width(longer, size) > room:
                lines.append(piece)
            else:
                lines[-1] = longer
    return "\n".join(lines)


def _pieces(word: str, room: float, size: float) -> list[str]:
    if text_width(word, size) <= room:
        return [word]
    parts = _PIECE.findall(word)
    return [bit for part in parts for bit in ([part] if text_width(part, size) <= room else part)]


@lru_cache(maxsize=4096)
def _line_width(line: str, fonts: tuple[str, ...], _: str) -> float:
    """The last argument tells the cache which font a name such as "serif" stands for."""
    font = FontProperties(family=list(fonts), size=1)
    return _HINTING * float(text_to_path.get_text_width_height_descent(line, font, False)[0])


@lru_cache(maxsize=1)
def _installed_fallbacks() -> tuple[str, ...]:
    installed = {font.name for font in fontManager.ttflist}
    return tuple(name for name in _FALLBACKS if name in installed)
