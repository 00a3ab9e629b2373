"""Each algorithm's colour, marker and dashes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb
from matplotlib.typing import ColorType

from bayesrank._core.errors import InputError

Colours: TypeAlias = Mapping[str, ColorType] | None

# Okabe and Ito's colours without their yellow, which is faint on paper, then three of Paul Tol's.
PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#333333",
    "#56b4e9",
    "#882255",
    "#999933",
    "#332288",
)
# The three lengths share no factor, so a combination comes back only after 770 algorithms.
_MARKERS = "os^Dv<>PXph"
_DASHES = ((), (5, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.5, 1.5), (8, 2), (4, 1, 1, 1, 1, 1))


@dataclass(frozen=True)
class Style:
    """Markers and dashes tell algorithms apart where colours cannot."""

    colour: str
    marker: str
    dashes: tuple[float, ...]

    @property
    def tint(self) -> str:
        """A pale fill, on which black stays readable."""
        return to_hex(tuple(0.55 + 0.45 * np.array(to_rgb(self.colour))))


def styles_of(algorithms: Iterable[str], chosen: Colours = None) -> dict[str, Style]:
    """Styles follow the sorted names, so that they do not depend on a figure's order."""
    chosen = {} if chosen is None else chosen
    if not isinstance(chosen, Mapping) or not all(map(is_color_like, chosen.values())):
        raise InputError(
            f'`colours=` is {chosen!r}. Map names to colours, as in `colours={{"GA": "#0072b2"}}`.'
        )
    return {
        name: Style(
            to_hex(chosen.get(name, PALETTE[number % len(PALETTE)])),
            _MARKERS[number % len(_MARKERS)],
            _DASHES[number % len(_DASHES)],
        )
        for number, name in enumerate(sorted(set(algorithms)))
    }


def colours(algorithms: Iterable[str]) -> dict[str, str]:
    """The colours that figures give to the algorithms of a study.

    Pass them as `colours=` to keep them in figures of a study with other algorithms.

    Parameters
    ----------
    algorithms : iterable of str
        Such as `results.algorithms`.

    Examples
    --------
    >>> colours(["SA", "GA"])
    {'GA': '#0072b2', 'SA': '#d55e00'}
    """
    return {name: style.colour for name, style in styles_of(algorithms).items()}
