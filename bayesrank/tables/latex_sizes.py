"""How wide a LaTeX table will be, estimated for Computer Modern, which is a wide typeface."""

from dataclasses import dataclass, replace

# In inches: the text block of the standard article class, rounded down.
ARTICLE_WIDTH = 4.75
BOLDER = 1.15
# In inches: a wider text is taken to have two columns, with this gap between them.
WIDEST_COLUMN, COLUMN_GAP = 6.6, 0.3
_POINTS_PER_INCH = 72.27
# In points: the width of a character of a caption, on average.
_CHARACTER = 4.9
_NARROW, _WIDE = set(".,:;'!|()[]iljftrI -"), set("mwMW%<>=+@&#_")


@dataclass(frozen=True)
class Type:
    """A size of type: its command, and in points its em, its line and the least column gap."""

    command: str
    em: float
    line: float
    gap: float


@dataclass(frozen=True)
class TextBlock:
    """The room for a float, in points. If it is `turned`, its width runs up the page."""

    width: float
    height: float
    spans_columns: bool = False
    turned: bool = False

    @classmethod
    def of_width(cls, inches: float | None) -> "TextBlock":
        """The article class's by default. A journal's page, with its two columns, is taller."""
        if inches is None:
            return cls(345, 550)
        height = 550 if 3.6 < inches <= WIDEST_COLUMN else 620
        return cls(inches * _POINTS_PER_INCH, height, spans_columns=inches > 3.6)

    def turn(self) -> "TextBlock":
        """The same room, seen sideways."""
        return replace(self, width=self.height - 10, height=self.width, turned=True)

    def height_below(self, caption: str | None) -> float:
        """What a caption leaves."""
        n_lines = 2 + len(caption or "") * _CHARACTER / self.width
        return max(self.height - NORMAL.line * n_lines, self.height / 4)


NORMAL = Type("", 10, 12, 12)
SHRINKING = (
    Type(r"\small", 9.25, 11, 8),
    Type(r"\footnotesize", 8.5, 9.5, 6),
    Type(r"\scriptsize", 8, 8, 5),
)


def ems(text: str) -> float:
    """About the width of a cell's line, before it is escaped."""
    return sum(map(_em, text))


def _em(character: str) -> float:
    if character == ".":
        return 0.29
    if character in _NARROW:
        return 0.36
    if character in _WIDE or not character.isascii():
        return 0.87
    return 0.75 if character.isupper() else 0.52
