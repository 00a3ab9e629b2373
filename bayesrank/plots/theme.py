"""Sizes, lines and colours: the user's `rcParams`, over defaults that suit a paper."""

from dataclasses import dataclass
from typing import Any, cast

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties

INK, MUTED, FAINT = "#1a1a1a", "#555555", "#e4e4e4"
# Behind the row of a highlighted algorithm.
STRESS = "#fff3c4"

_SETTINGS, _UNSET = (cast(dict[str, Any], rc) for rc in (mpl.rcParams, mpl.rcParamsDefault))
_PAPER_TYPE = dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 8.0)
_PAPER_TYPE |= dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 7.0)
_TICKS = {"major.size": 2.5, "major.width": 0.6, "major.pad": 2, "color": MUTED}
_PAPER = {
    **_PAPER_TYPE,
    **{f"{side}tick.{name}": value for side in "xy" for name, value in _TICKS.items()},
    "axes.linewidth": 0.6,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlepad": 3,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
}


def ink() -> str:
    """The colour of text, and of marks that belong to no algorithm."""
    return mpl.colors.to_hex(_SETTINGS["text.color"])


@dataclass(frozen=True)
class Theme:
    """With `paper`, a setting that is still matplotlib's default takes ours in its place."""

    paper: bool

    def __getitem__(self, key: str) -> Any:
        return _PAPER[key] if self._is_ours(key) else _SETTINGS[key]

    def size(self, key: str = "font.size") -> float:
        """A size of type, in points."""
        return FontProperties(size=self[key]).get_size_in_points()

    @property
    def small(self) -> float:
        """The size of notes."""
        return 7 / 8 * self.size()

    @property
    def tiny(self) -> float:
        """The least size of any text."""
        return 6 / 8 * self.size()

    def name_size(self, n_names: int) -> float:
        """Smaller type keeps a long list of names on one page."""
        size = self.size() if self._is_ours("ytick.labelsize") else self.size("ytick.labelsize")
        return size * (1 if n_names <= 20 else 7 / 8 if n_names <= 50 else 6 / 8)

    def dress(self, ax: Axes) -> Axes:
        """Apply the settings to axes that were made without our defaults."""
        if not self.paper:
            return ax
        ax.spines[:].set(linewidth=self["axes.linewidth"], color=self["axes.edgecolor"])
        for side in ("top", "right"):
            ax.spines[side].set_visible(self[f"axes.spines.{side}"])
        for axis, tick in ((ax.xaxis, "xtick"), (ax.yaxis, "ytick")):
            axis.set_tick_params(
                labelsize=self[f"{tick}.labelsize"],
                color=self[f"{tick}.color"],
                width=self[f"{tick}.major.width"],
                length=self[f"{tick}.major.size"],
                pad=self[f"{tick}.major.pad"],
                grid_color=self["grid.color"],
                grid_linewidth=self["grid.linewidth"],
            )
        return ax

    def _is_ours(self, key: str) -> bool:
        # matplotlib's sizes of type are relative to `font.size`.
        deciding = {key, "font.size"} if key in _PAPER_TYPE else {key}
        return self.paper and all(_SETTINGS[name] == _UNSET[name] for name in deciding)
