"""The layout that all figures share: a key above, the panels, and a note below."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text

from bayesrank._core.errors import InputError
from bayesrank.plots.saving import PaperFigure, pyplot_axes, root_figure
from bayesrank.plots.text_metrics import (
    FAINT,
    INK,
    MUTED,
    NORMAL,
    SMALL,
    TINY,
    families,
    make_literal,
    text_height,
    text_width,
    widest,
    wrap,
)
from bayesrank.plots.ticks import hold_ticks, number_axis

Key: TypeAlias = Sequence[tuple[Any, str]]

POINTS_PER_INCH = 72
COLUMN_WIDTHS = {1: 3.35 * POINTS_PER_INCH, 2: 7.0 * POINTS_PER_INCH}
NAME_SHARE = 0.44
_MARGIN = 3.0
_HANDLE_WIDTH = 4.2 * SMALL
_SPARE_HEIGHT = 1000.0


@dataclass(kw_only=True)
class Sheet:
    """The room that one figure has, in points. An `elastic` sheet sets its figure's size."""

    figure: Figure
    panels: list[Axes]
    width: float
    elastic: bool
    n_columns: int = 1
    labels: list[tuple[Text, str, Axes, bool]] = field(default_factory=list)

    @classmethod
    def open(
        cls, ax: Axes | None, columns: int | None, *, names: Sequence[str] = (), wide: bool = False
    ) -> "Sheet":
        """Take one column, unless the figure is `wide` or its `names` are long."""
        if columns is not None and (isinstance(columns, bool) or columns not in (1, 2)):
            raise InputError(f"`columns=` is {columns!r}. Give 1 or 2, the width on the page.")
        if ax is not None and not isinstance(ax, Axes):
            raise InputError(f"`ax=` is a {type(ax).__name__}. Give one matplotlib Axes.")
        ax = ax or pyplot_axes()
        figure = root_figure(ax)
        alone = figure.axes == [ax]
        elastic = alone and isinstance(figure, PaperFigure)
        if elastic:
            wide = wide or widest(names, name_size(len(names))) > NAME_SHARE * COLUMN_WIDTHS[1]
            figure.set_facecolor("white")
            width = COLUMN_WIDTHS[columns or 1 + wide]
            figure.set_size_inches(width / POINTS_PER_INCH, _SPARE_HEIGHT / POINTS_PER_INCH)
        elif columns is not None:
            raise InputError("`columns=` cannot resize the figure of your `ax=`. Give one of them.")
        else:
            width = figure.get_figwidth() * POINTS_PER_INCH * _share_of_width(ax)
        if elastic or (alone and figure.get_layout_engine() is None):
            pad = _MARGIN / POINTS_PER_INCH
            figure.set_layout_engine("constrained", w_pad=pad, h_pad=pad, wspace=0.03, hspace=0)
        dress(ax)
        return cls(figure=figure, panels=[ax], width=width, elastic=elastic)

    @property
    def ax(self) -> Axes:
        """The first panel, which a figure's function returns."""
        return self.panels[0]

    @property
    def n_rows(self) -> int:
        """The rows of panels."""
        return math.ceil(len(self.panels) / self.n_columns)

    def split(self, n_panels: int, widths: Sequence[float]) -> list[Axes]:
        """Divide the sheet into rows of panels with these relative widths."""
        cell, self.n_columns = self.ax.get_subplotspec(), len(widths)
        if n_panels == 1:
            return self.panels
        if cell is None:
            raise InputError("This figure has several panels. Give an `ax=` from `subplots`.")
        shape = math.ceil(n_panels / len(widths)), len(widths)
        divide = self.figure.add_gridspec if self.elastic else cell.subgridspec
        grid = divide(*shape, width_ratios=widths)
        self.ax.set_subplotspec(grid[0])
        self.panels += [dress(self.ax.figure.add_subplot(grid[n])) for n in range(1, n_panels)]
        return self.panels

    def label(self, ax: Axes, *, x: str = "", y: str = "", title: str = "") -> None:
        """Name a panel and its axes. The texts are wrapped once the panel's size is known."""
        if x:
            self.labels.append((ax.set_xlabel("x", size=NORMAL, color=INK), x, ax, True))
        if y:
            self.labels.append((ax.set_ylabel("y", size=NORMAL, color=INK), y, ax, False))
        if title:
            heading = ax.set_title(
                "t", size=NORMAL if self.n_rows < 3 else SMALL, color=INK, loc="center", pad=3
            )
            self.labels.append((heading, title, ax, True))

    def label_all(self, *, x: str, y: str = "") -> None:
        """Name the axes that all panels share: once below them, and left of each row."""
        last_row = self.panels[(self.n_rows - 1) * self.n_columns :]
        self.label(last_row[min((self.n_columns - 1) // 2, len(last_row) - 1)], x=x)
        for ax in self.panels[:: self.n_columns]:
            self.label(ax, y=y)

    def finish(self, *, height: float, note: str, key: Key = ()) -> Axes:
        """Add the key and the note, and size the figure so that each panel is `height` tall."""
        for ax in self.panels:
            for text in ax.findobj(Text):
                make_literal(text)
        if self.elastic:
            self.figure.set_figheight((self.n_rows * (height + 60) + 60) / POINTS_PER_INCH)
        self.arrange()
        lone = self.elastic and sum(bool(ax.get_xlabel()) for ax in self.panels) == 1
        for text, words, ax, across in self.labels:
            width, tall = size_of(ax)
            if lone and text is ax.xaxis.label:
                centre = float(ax.get_position().intervalx.mean())
                width = 2 * (self.width * min(centre, 1 - centre) - _MARGIN)
            length = width if across else height if self.elastic else tall
            text.set_text(wrap(words, length, float(text.get_fontsize())))
        room = self.width - 2 * _MARGIN if self.elastic else size_of(self.ax)[0]
        if len(self.figure.axes) > len(self.panels):
            room = min(room, 0.65 * self.width)  # neighbours drawn later may narrow these axes
        self._add_note(wrap(note, room, SMALL))
        if key:
            self._add_key(key, room)
        if self.elastic:
            self.figure.set_figheight(self.figure.get_figheight() + _SPARE_HEIGHT / POINTS_PER_INCH)
            self.arrange()
            excess = self.n_rows * (size_of(self.ax)[1] - height) / POINTS_PER_INCH
            self.figure.set_figheight(self.figure.get_figheight() - excess)
        for ax in self.panels:
            hold_ticks(ax)
        self.arrange()
        return self.ax

    def arrange(self) -> None:
        """Place the panels now, so that they can be measured."""
        engine = self.figure.get_layout_engine()
        if isinstance(engine, ConstrainedLayoutEngine):
            engine.execute(self.figure)

    def _add_note(self, note: str) -> None:
        look: dict[str, Any] = {"size": SMALL, "color": MUTED, "ha": "left", "gid": "note"}
        if self.elastic:
            make_literal(self.figure.supxlabel(note, x=_MARGIN / self.width, **look))
            return
        ax = self.panels[(self.n_rows - 1) * self.n_columns]
        above = ax.xaxis.label if ax.xaxis.get_label_position() == "bottom" else ax
        place: dict[str, Any] = {"xycoords": (ax, above), "textcoords": "offset points"}
        make_literal(ax.annotate(note, (0, 0), (0, -5), va="top", **place, **look))

    def _add_key(self, key: Key, room: float) -> None:
        labels = [wrap(label, room - _HANDLE_WIDTH, SMALL) for _, label in key]
        # Some versions of matplotlib drop a label that starts with an underscore.
        entries = [handle for handle, _ in key], ["x"] * len(key)
        look: dict[str, Any] = {
            "ncols": _key_columns(labels, room),
            "fontsize": SMALL,
            "labelcolor": INK,
            "frameon": False,
            "handlelength": 2.4,
            "handletextpad": 0.5,
            "columnspacing": 1.2,
            "labelspacing": 0.35,
            "borderpad": 0.1,
            "borderaxespad": 0.5,
        }
        legend: Legend
        if self.elastic:
            legend = self.figure.legend(*entries, loc="outside upper center", **look)
        else:
            above = self.ax.title.get_text() or self.ax.xaxis.get_label_position() == "top"
            lift = 3 * text_height([self.ax.title.get_text()]) * bool(above) / size_of(self.ax)[1]
            legend = self.ax.legend(
                *entries, loc="lower left", bbox_to_anchor=(0, 1 + lift), **look
            )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
            make_literal(text)


def name_size(n_names: int) -> float:
    """Smaller type keeps a long list of names on one page."""
    return NORMAL if n_names <= 20 else SMALL if n_names <= 50 else TINY


def size_of(ax: Axes) -> tuple[float, float]:
    """The width and height of the room for the axes' data, in points."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    points = POINTS_PER_INCH / ax.figure.dpi
    return box.width * points, box.height * points


def _share_of_width(ax: Axes) -> float:
    """How much of the figure is there for the axes with their labels."""
    cell = ax.get_subplotspec()
    if cell is None:
        return float(ax.get_position().width)
    columns = np.array(cell.get_gridspec().get_width_ratios())
    own = columns[cell.colspan].sum() / columns.sum()
    return float(own * ax.figure.bbox.width / root_figure(ax).bbox.width)


def _key_columns(labels: list[str], room: float) -> int:
    """The columns of the key with the fewest rows that fits."""
    widths = [text_width(label, SMALL) + _HANDLE_WIDTH for label in labels]
    for n_rows in range(1, len(labels)):
        n_columns = math.ceil(len(labels) / n_rows)
        size, extra = divmod(len(labels), n_columns)
        starts = [column * size + min(column, extra) for column in range(n_columns + 1)]
        if sum(max(widths[a:b]) for a, b in pairwise(starts)) <= room + SMALL:
            return n_columns
    return 1


def dress(ax: Axes) -> Axes:
    """Thin lines and small type, whatever the user's style."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(linewidth=0.6, color=MUTED)
    ax.tick_params(
        labelsize=SMALL,
        labelfontfamily=families(),
        labelcolor=INK,
        color=MUTED,
        width=0.6,
        length=2.5,
        pad=2,
        grid_color=FAINT,
        grid_linewidth=0.5,
    )
    ax.grid(False)
    ax.set_facecolor("none")
    ax.spines[["left", "bottom"]].set_visible(True)
    ax.set_axisbelow(True)
    number_axis(ax.xaxis)
    number_axis(ax.yaxis)
    return ax
