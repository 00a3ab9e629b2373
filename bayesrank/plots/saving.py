"""Figures that size themselves, and save with their fonts embedded."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bayesrank._core.errors import InputError
from bayesrank._core.files import atomic_path
from bayesrank._core.validation import check_choice

SCREEN_DPI, PRINT_DPI = 150, 300
# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_EMBEDDING = {
    "pdf.fonttype": 42,
    "pdf.use14corefonts": False,
    "ps.fonttype": 42,
    "svg.fonttype": "path",
    "svg.hashsalt": "bayesrank",
}
_SAVING = threading.RLock()


class PaperFigure(Figure):
    """A figure that takes the size of what is drawn on it, and never saves Type 3 fonts."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _embedded_fonts():
            super().savefig(*args, **kwargs)


def pyplot_axes() -> Axes:
    """Axes on a figure that pyplot knows, and so shows in a notebook or a window."""
    from matplotlib import pyplot

    return pyplot.figure(FigureClass=PaperFigure, dpi=SCREEN_DPI).add_subplot()


def blank_axes() -> Axes:
    """Axes to pass as `ax=` in a server or a batch job.

    Their figure takes the size of what is drawn, as it does with `ax=None`. pyplot never hears of
    it, so it needs no closing, and each thread can draw its own.
    """
    figure = PaperFigure(dpi=SCREEN_DPI)
    FigureCanvasAgg(figure)
    return figure.add_subplot()


def root_figure(drawn: Axes | Figure) -> Figure:
    """The whole figure, even for axes in a subfigure."""
    if not isinstance(drawn, Axes | Figure):
        raise InputError(f"Got a {type(drawn).__name__}. Give the Axes that a plot returned.")
    return drawn.figure.figure


def to_bytes(drawn: Axes | Figure, *, format: str) -> bytes:
    """The contents of a figure's file. See `save`.

    Parameters
    ----------
    drawn : matplotlib.axes.Axes or matplotlib.figure.Figure
        What a plot returned, or its figure.
    format : {"pdf", "svg", "png"}
    """
    check_choice("format", format, _METADATA)
    figure, file = root_figure(drawn), io.BytesIO()
    with _embedded_fonts():
        figure.savefig(file, format=format, dpi=PRINT_DPI, metadata=_METADATA[format])
    return file.getvalue()


def save(drawn: Axes | Figure, path: str | os.PathLike[str]) -> None:
    """Save a figure as PDF with TrueType fonts, as SVG with its glyphs, or as PNG at 300 dpi.

    Parameters
    ----------
    drawn : matplotlib.axes.Axes or matplotlib.figure.Figure
        What a plot returned, or its figure.
    path : str or path
        Its suffix gives the format.
    """
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _METADATA:
        raise InputError(f"Cannot tell the format of '{path}'. End it in .pdf, .svg or .png.")
    with atomic_path(path) as scratch:
        scratch.write_bytes(to_bytes(drawn, format=format))


@contextmanager
def _embedded_fonts() -> Iterator[None]:
    """matplotlib reads these settings from rcParams only, so lend them for one save at a time."""
    settings = cast(dict[str, Any], mpl.rcParams)
    with _SAVING:
        before = {key: settings[key] for key in _EMBEDDING}
        settings.update(_EMBEDDING)
        try:
            yield
        finally:
            settings.update(before)
