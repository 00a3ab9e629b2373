"""Better, equivalent or worse: the posteriors of `bayesrank.magnitude`."""

from typing import Any, Unpack

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from scipy.stats import gaussian_kde

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import counted, format_probability
from bayesrank.magnitude.outcomes import CorrelatedTResult, MeanResult, PairResult, SimplexResult
from bayesrank.plots.arguments import Placing, check_kind, with_shared_options
from bayesrank.plots.heatmaps import SHADES
from bayesrank.plots.panels import Sheet, size_of
from bayesrank.plots.text_metrics import text_height, wrap
from bayesrank.plots.theme import MUTED, ink

_HEIGHT = np.sqrt(3) / 2
# Of better, equivalent and worse.
CORNERS = np.array([[1.0, 0.0], [0.5, _HEIGHT], [0.0, 0.0]])
_LONGEST_SIDE = 260.0


@with_shared_options
def simplex(result: SimplexResult, **drawing: Unpack[Placing]) -> Axes:
    """The posterior of the shares of better, equivalent and worse, in a triangle.

    Each corner's region holds the draws in which its outcome has the largest share, and the corner
    states their probability.

    Parameters
    ----------
    result : SimplexResult
        From `magnitude.sign_test`, `signed_rank_test` or `hierarchical_test`.
    """
    check_kind(result, SimplexResult, "bayesrank.magnitude.signed_rank_test")
    sheet = Sheet.open(drawing)
    ax, size = sheet.ax, sheet.theme.size()
    shades = ListedColormap(colormaps[SHADES](np.linspace(0.2, 1, 128)))
    look: dict[str, Any] = {"gridsize": (60, 30), "extent": (0, 1, 0, _HEIGHT), "mincnt": 1}
    ax.hexbin(*(result.draws @ CORNERS).T, cmap=shades, linewidths=0.1, gid="draws", **look)
    ax.fill(*CORNERS.T, fill=False, edgecolor=ink(), linewidth=0.7)
    middles = (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2
    for middle in middles if result.rope else [(0.5, 0)]:
        end = CORNERS.mean(axis=0) if result.rope else CORNERS[1]
        ax.plot(*np.transpose([middle, end]), color=MUTED, linewidth=0.6, linestyle=(0, (3, 2)))

    width = sheet.width - 8 if sheet.elastic else min(size_of(ax))
    side = min(0.86 * width, _LONGEST_SIDE)
    labels = [
        f"{wrap(name, 0.47 * width, size)}\n{chance}".strip() for name, chance in _outcomes(result)
    ]
    half, pad = width / side / 2, 4 / side
    places = [(0.5 + half, -pad, "right", "top"), (0.5, _HEIGHT + pad, "center", "bottom")]
    places.append((0.5 - half, -pad, "left", "top"))
    for label, (x, y, across, down) in zip(labels, places, strict=True):
        ax.text(x, y, label, size=size, ha=across, va=down, gid="outcome")
    below, above = (text_height(texts, size) / side + pad for texts in (labels[::2], labels[1:2]))
    ax.set(xlim=(0.5 - half, 0.5 + half), ylim=(-below, _HEIGHT + above), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    if not sheet.elastic:
        ax.set_aspect("equal", anchor="W")
    return sheet.finish(height=side * (below + _HEIGHT + above), note=_note(result))


@with_shared_options
def mean_gain(result: CorrelatedTResult | MeanResult, **drawing: Unpack[Placing]) -> Axes:
    """The posterior density of the mean gain, split at the region of practical equivalence.

    Parameters
    ----------
    result : CorrelatedTResult or MeanResult
        From `magnitude.correlated_t_test` or `magnitude.mean_test`.
    """
    if not isinstance(result, MeanResult):
        check_kind(result, CorrelatedTResult, "bayesrank.magnitude.correlated_t_test")
    sheet = Sheet.open(drawing)
    ax, rope, (low, high) = sheet.ax, result.rope, result.interval(0.998)
    regions = [(rope, max(high, rope)), (-rope, rope), (min(low, -rope), -rope)]
    key = []
    for ends, shade, (name, chance) in zip(
        regions, (0.85, 0.45, 0.12), _outcomes(result), strict=True
    ):
        look: dict[str, Any] = {
            "facecolor": colormaps[SHADES](shade),
            "edgecolor": ink(),
            "lw": 0.5,
        }
        start, stop = np.clip(ends, low, high)
        gains = np.linspace(start, stop, 200)
        if low < high:
            ax.fill_between(gains, _density(result, gains), gid="density", **look)
        key += [(Patch(**look), f"{name}: {chance}")] * bool(chance)
    if low == high:
        ax.axvline(result.mean, color=ink(), linewidth=1.5, gid="density")
    for edge in {-rope, rope}:
        ax.axvline(edge, color=MUTED, linewidth=0.6, linestyle=(0, (3, 2)))
    ax.set(yticks=[], ylim=(0, None))
    ax.spines["left"].set_visible(ax.spines["right"].get_visible())
    sheet.label(ax, x=f"Mean gain of {result.first}")
    return sheet.finish(height=100, note=_note(result), key=key[::-1])


def _density(result: CorrelatedTResult | MeanResult, gains: Floats) -> Floats:
    if isinstance(result, CorrelatedTResult):
        return result.density(gains)
    # Evenly spaced quantiles stand for the draws, at less cost and without their far tails.
    quantiles = np.quantile(result.draws, np.linspace(0.0002, 0.9998, 2500))
    return np.asarray(gaussian_kde(quantiles, 0.15)(gains))


def _outcomes(result: PairResult) -> list[tuple[str, str]]:
    better, equivalent, worse = (
        format_probability(chance, result.mcse)
        for chance in (result.prob_better, result.prob_equivalent, result.prob_worse)
    )
    middle = ("Equivalent", equivalent) if result.rope else ("Tied", "")
    return [(f"{result.first} is better", better), middle, (f"{result.second} is better", worse)]


def _note(result: PairResult) -> str:
    rope = f" Differences up to {result.rope:g} count as equivalent." if result.rope else ""
    return f"{result.test} on {counted(round(result.n, 1), result.unit)}; {result.direction}.{rope}"
