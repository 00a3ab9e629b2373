"""The layout that all figures share: panels, their labels, and the size of the figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, blended_transform_factory

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.plots import footer
from bayesrank.plots.arguments import Placing, Selection
from bayesrank.plots.footer import MARGIN, Key
from bayesrank.plots.saving import PaperFigure, pyplot_axes, root_figure
from bayesrank.plots.text_metrics import families, make_literal, widest, wrap
from bayesrank.plots.theme import Theme
from bayesrank.plots.ticks import hold_ticks, number_axis

POINTS_PER_INCH = 72
COLUMN_WIDTHS = {1: 3.35 * POINTS_PER_INCH, 2: 7.0 * POINTS_PER_INCH}
NAME_SHARE = 0.44
MOST_PANELS = 48
_SPARE_HEIGHT = 1000.0


@dataclass(kw_only=True)
class Sheet:
    """The room that one figure has, in points. An `elastic` sheet sets its figure's size.

    `centre` is that of the room, as a share of the width of the figure or subfigure.
    """

    figure: Figure
    panels: list[Axes]
    width: float
    centre: float
    elastic: bool
    theme: Theme
    chosen: Selection
    options: Placing
    n_columns: int = 1
    labels: list[tuple[Text, str, Axes]] = field(default_factory=list)

    @classmethod
    def open(cls, options: Placing, chosen: Selection | None = None, wide: bool = False) -> "Sheet":
        """Take one column, unless the figure is `wide` or the `chosen` names are long."""
        ax, columns, chosen = options.get("ax"), options.get("columns"), chosen or Selection()
        if columns is not None and (isinstance(columns, bool) or columns not in (1, 2)):
            raise InputError(f"`columns=` is {columns!r}. Give 1 or 2, the width on the page.")
        if ax is not None and not isinstance(ax, Axes):
            raise InputError(f"`ax=` is a {type(ax).__name__}. Give one matplotlib Axes.")
        for name in ("note", "legend"):
            check_choice(name, options.get(name, True), (True, False))
        ax = ax or pyplot_axes()
        figure = root_figure(ax)
        alone = figure.axes == [ax]
        elastic = alone and isinstance(figure, PaperFigure)
        theme, (centre, share) = Theme(paper=elastic), _place_of(ax)
        if elastic:
            longest = widest(chosen.names, theme.name_size(len(chosen.names)))
            width = COLUMN_WIDTHS[columns or 1 + (wide or longest > NAME_SHARE * COLUMN_WIDTHS[1])]
            figure.set_size_inches(width / POINTS_PER_INCH, _SPARE_HEIGHT / POINTS_PER_INCH)
        elif columns is not None:
            raise InputError("`columns=` cannot resize the figure of your `ax=`. Give one of them.")
        else:
            width = share * ax.figure.bbox.width * POINTS_PER_INCH / figure.dpi
        if elastic or (alone and figure.get_layout_engine() is None):
            pad = MARGIN / POINTS_PER_INCH
            figure.set_layout_engine("constrained", w_pad=pad, h_pad=pad, wspace=0.03, hspace=0)
        room: dict[str, Any] = {"figure": figure, "elastic": elastic}
        room |= {"width": width, "centre": centre}
        return cls(
            panels=[_prepared(ax, theme)], theme=theme, chosen=chosen, options=options, **room
        )

    @property
    def ax(self) -> Axes:
        """The first panel, which a figure's function returns."""
        return self.panels[0]

    @property
    def n_rows(self) -> int:
        """The rows of panels."""
        return math.ceil(len(self.panels) / self.n_columns)

    def line(self, name: str, **changes: object) -> dict[str, Any]:
        """Keywords of `Axes.plot` for an algorithm's curve."""
        style, stress = self.chosen.styles[name], 1.8 if name in self.chosen.highlighted else 1
        return {
            "label": name,
            "color": style.colour,
            "linestyle": (0, style.dashes) if style.dashes and stress == 1 else "-",
            "linewidth": stress * self.theme["lines.linewidth"],
            "marker": style.marker,
            "markersize": stress**0.5 * self.theme["lines.markersize"],
            "markeredgecolor": "white",
            "markeredgewidth": 0.3,
            **changes,
        }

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
        added = (self.ax.figure.add_subplot(grid[n]) for n in range(1, n_panels))
        self.panels += [_prepared(ax, self.theme) for ax in added]
        return self.panels

    def titled_panels(self, titles: Sequence[str], *, ems: float, beside: float = 0) -> list[Axes]:
        """A panel for each title, at least `ems` wide, in as few rows as fit `beside` the names."""
        check_panel_count(len(titles))
        per_row = max(int((self.width - beside) / (ems * self.theme.size())), 1)
        n_rows = math.ceil(len(titles) / per_row)
        panels = self.split(len(titles), [1] * math.ceil(len(titles) / n_rows))
        for ax, title in zip(panels, titles, strict=True):
            self.label(ax, title=title)
        return panels

    def label(self, ax: Axes, *, x: str = "", y: str = "", title: str = "") -> None:
        """Name a panel and its axes. The texts are wrapped once the panel's size is known."""
        for words, write in ((x, ax.set_xlabel), (y, ax.set_ylabel)):
            if words:
                self.labels.append((write("x", size=self.theme["axes.labelsize"]), words, ax))
        if title:
            size = self.theme.size("axes.titlesize") * (1 if self.n_rows < 3 else 7 / 8)
            heading = ax.set_title("t", size=size, loc="center", pad=self.theme["axes.titlepad"])
            if title in self.chosen.highlighted:
                heading.set_fontweight("bold")
            self.labels.append((heading, title, ax))

    def label_all(self, *, x: str, y: str = "") -> None:
        """Name the axes that all panels share: once below them, and once to their left."""
        last_row = self.panels[(self.n_rows - 1) * self.n_columns :]
        middle = last_row[min((self.n_columns - 1) // 2, len(last_row) - 1)]
        self.label(middle, x=x)
        if len(last_row) == self.n_columns and self.n_columns % 2 == 0:
            middle.xaxis.label.set_x(1)
        self.label(self.panels[(self.n_rows - 1) // 2 * self.n_columns], y=y)

    def finish(self, *, height: float, note: str, key: Key = ()) -> Axes:
        """Add the legend and the note, and size the figure so that each panel is `height` tall."""
        for ax in self.panels:
            for text in ax.findobj(Text):
                make_literal(text)
        if self.elastic:
            around = 8 * self.theme.size()
            self.figure.set_figheight((self.n_rows * (height + around) + around) / POINTS_PER_INCH)
        self.arrange()
        for text, words, ax in self.labels:
            text.set_text(wrap(words, self._room_for(text, ax, height), float(text.get_fontsize())))
        self._add_footer(note, key if self.options.get("legend", True) else ())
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

    def _room_for(self, text: Text, ax: Axes, height: float) -> float:
        if text is ax.yaxis.label:
            # On the user's axes, the legend and the note have yet to take their part.
            tall = height if self.elastic else 0.7 * size_of(ax)[1]
            return tall * (3 if self.n_rows > 2 else 1)
        lone = sum(bool(panel.get_xlabel()) for panel in self.panels) == 1
        if self.elastic and lone and text is ax.xaxis.label:
            box = ax.get_position()
            centre = box.x0 + text.get_position()[0] * box.width
            return 2 * (self.width * min(centre, 1 - centre) - MARGIN)
        return size_of(ax)[0]

    def _add_footer(self, note: str, key: Key) -> None:
        last_row = self.panels[(self.n_rows - 1) * self.n_columns :]
        ax, points, small = last_row[0], POINTS_PER_INCH / self.figure.dpi, self.theme.small
        boxes = [panel.get_tightbbox(for_layout_only=True) or panel.bbox for panel in last_row]
        depth = points * (ax.bbox.y0 - min(box.y0 for box in boxes)) + small / 2
        if key:
            # Under the middle of the room, which stays where it is when neighbours move the axes.
            foot = Affine2D().translate(self.centre, 0) + blended_transform_factory(
                ax.figure.transSubfigure, ax.transAxes
            )
            size, bold = self.theme.size("legend.fontsize"), self.chosen.highlighted
            room = self.width - 2 * MARGIN
            depth += footer.draw_legend(ax, key, foot, depth=depth, room=room, size=size, bold=bold)
            footer.hang(ax, " ", depth, 1)
        footer.keep_note(self.ax, note)
        if not self.options.get("note", True):
            return
        if footer.can_take_note(ax):
            footer.write_note(ax, note, small)
        else:
            footer.hang(ax, wrap(note, 0.85 * size_of(ax)[0], small), depth + 2, small)


def check_panel_count(n_strata: int) -> None:
    """Refuse more panels than a page holds."""
    if n_strata > MOST_PANELS:
        raise InputError(
            f"There are {n_strata:,} strata, and a figure holds {MOST_PANELS} panels at most. "
            "Select some of them."
        )


def size_of(ax: Axes) -> tuple[float, float]:
    """The width and height of the room for the axes' data, in points."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    points = POINTS_PER_INCH / ax.figure.dpi
    return box.width * points, box.height * points


def _prepared(ax: Axes, theme: Theme) -> Axes:
    theme.dress(ax).set_axisbelow(True)
    ax.tick_params(labelfontfamily=families())
    number_axis(ax.xaxis)
    number_axis(ax.yaxis)
    return ax


def _place_of(ax: Axes) -> tuple[float, float]:
    """The centre and width of the room for the axes and their labels, as shares of the figure."""
    if (own := ax.get_subplotspec()) is None:
        return float(ax.get_position().intervalx.mean()), float(ax.get_position().width)
    cell = own.get_topmost_subplotspec()
    edges = np.cumsum([0, *np.ravel(cell.get_gridspec().get_width_ratios())])
    left, right = edges[[cell.colspan.start, cell.colspan.stop]] / edges[-1]
    # A cell of a nested grid has its part of the outermost one.
    box, outer = (spec.get_position(root_figure(ax)) for spec in (own, cell))
    left, right = left + (right - left) * (box.intervalx - outer.x0) / outer.width
    return (left + right) / 2, right - left
