"""Numeric axes whose labels never run into each other."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.scale import SymmetricalLogTransform
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullFormatter, NullLocator

from bayesrank._core.arrays import Floats
from bayesrank.plots.saving import root_figure
from bayesrank.plots.text_metrics import text_width

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_GAP = 6.0
# For the note of a figure whose scale `set_scale` has made linear there.
NEAR_ZERO = " The scale is logarithmic, except next to 0."


def set_scale(axis: Axis, *, log: bool, values: Floats | None = None) -> None:
    """A linear or logarithmic scale. If `values` reach 0, the logarithm gives way next to it."""
    finite = np.ones(1) if values is None else values[np.isfinite(values)]
    sizes = np.abs(finite[finite != 0])
    use = axis.axes.set_xscale if isinstance(axis, XAxis) else axis.axes.set_yscale
    if log and (finite > 0).all():
        use("log")
    elif log and sizes.size:
        least = math.floor(math.log10(sizes.min()))
        decades = math.log10(sizes.max()) - least
        use("symlog", linthresh=10.0**least, linscale=max(decades / 10, 0.5))
    number_axis(axis)


def number_axis(
    axis: Axis, *, whole: bool = False, most: int = 9, prefer: Sequence[float] = ()
) -> None:
    """Give an axis as many round ticks as there is room for. Call it after setting the scale.

    The values in `prefer` are the ticks instead, if they all fit.
    """
    axis.set_major_locator(_RoomyLocator(whole=whole, most=most, prefer=prefer))
    axis.set_major_formatter(_PlainFormatter())
    axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter(NullFormatter())


def hold_ticks(ax: Axes) -> None:
    """Keep the present ticks until the limits or the figure's size change.

    Ticks depend on the margins and margins on the ticks, which could otherwise never settle.
    """
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(locator := axis.get_major_locator(), _RoomyLocator):
            locator.hold()


def fit_limits(axis: Axis, values: Floats) -> None:
    """Span the values that the scale can show, with a margin."""
    values = values[np.isfinite(values) & ((values > 0) | (axis.get_scale() != "log"))]
    scale = axis.get_transform()
    low, high = scale.transform([values.min(), values.max()] if values.size else [1.0, 1.0])
    margin = max(0.05 * (high - low) or 0.05 * abs(high) or 0.5, 1e-12 * abs(high))
    use = axis.axes.set_xlim if isinstance(axis, XAxis) else axis.axes.set_ylim
    use(*scale.inverted().transform([low - margin, high + margin]))


def off_scale(axis: Axis) -> tuple[float, float]:
    """Places past an axis' limits, where an infinite value can be drawn."""
    scale = axis.get_transform()
    low, high = scale.transform(axis.get_view_interval())
    below, above = scale.inverted().transform([low - (high - low) / 5, high + (high - low) / 5])
    return below, above


def tick_labels(values: Sequence[float]) -> list[str]:
    """Labels in one style: plain, or in powers of ten if any would be long.

    >>> tick_labels([0, 0.25, 0.5]), tick_labels([100, 1e4, 2e6])
    (['0', '0.25', '0.5'], ['10²', '10⁴', '2×10⁶'])
    """
    sizes = [abs(value) for value in values if value]
    plain = not sizes or (min(sizes) >= 1e-4 and max(sizes) < 1e6)
    if plain and len(sizes) > 3 and max(sizes) >= 1e4 * min(sizes):
        plain = False
    if len(sizes) > 1 and all(math.log10(size) % 1 == 0 for size in sizes):
        plain &= min(sizes) > 1e-3 and max(sizes) < 1e4
    return [(f"{x + 0.0:,.12g}" if plain else _in_powers(x)).replace("-", "−") for x in values]


def _in_powers(value: float) -> str:
    if value == 0:
        return "0"
    digits, exponent = f"{value:.11e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if float(digits) == 1 else f"{float(digits):.12g}×{power}"


class _PlainFormatter(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick_labels([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return tick_labels(list(values))


class _RoomyLocator(Locator):
    def __init__(self, *, whole: bool, most: int, prefer: Sequence[float]) -> None:
        self._whole, self._most = whole, most
        self._prefer = prefer
        self._held: dict[tuple[float, ...], Sequence[float]] = {}

    def __call__(self) -> Sequence[float]:
        return self._held.get(self._view()) or self._choose()

    @property
    def _log(self) -> bool:
        return cast(Axis, self.axis).get_scale() == "log"

    def hold(self) -> None:
        self._held = {self._view(): self._choose()}

    def _view(self) -> tuple[float, ...]:
        axis = cast(Axis, self.axis)
        return *axis.get_view_interval(), *root_figure(axis.axes).get_size_inches()

    def _choose(self) -> Sequence[float]:
        low, high = sorted(cast(Axis, self.axis).get_view_interval())
        slack = 1e-9 * (high - low if cast(Axis, self.axis).get_scale() == "linear" else abs(low))
        ends: list[float] = []
        for ticks in [self._prefer, *self._candidates(low, high)]:
            inside = [tick for tick in ticks if low - slack <= tick <= high * (1 + 1e-12) + slack]
            if 2 <= len(inside) <= self._most and self._fit(inside):
                return inside
            # One tick gives no scale, so the outermost two are the last resort.
            if len(inside) > 2 and self._fit([inside[0], inside[-1]]):
                ends = [inside[0], inside[-1]]
            elif not ends:
                ends = inside[len(inside) // 2 :][:1]
        return ends

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if self._log and not 0 < v0 < v1 < math.inf:
            return (v1 / 2, v1 * 2) if 0 < v1 < math.inf else (1, 10)
        return super().nonsingular(v0, v1)

    def _candidates(self, low: float, high: float) -> Iterator[Any]:
        """Sets of ticks, from the finest."""
        if isinstance(scale := cast(Axis, self.axis).get_transform(), SymmetricalLogTransform):
            least, most = round(math.log10(scale.linthresh)), math.log10(max(high, -low))
            for stride in range(1, max(math.ceil(most) - least, 0) + 3):
                sizes = [10.0**n for n in range(least, math.ceil(most) + 1) if n % stride == 0]
                for kept in (sizes, sizes[1:]):  # the least may stand too close to 0
                    yield [*(-size for size in reversed(kept)), 0.0, *kept]
            return
        if self._log and high >= 8 * low > 0:
            powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
            if high < 500 * low:
                yield [step * 10.0**power for power in powers for step in (1, 2, 5)]
                yield [step * 10.0**power for power in powers for step in (1, 3)]
            for stride in count(1):
                yield [10.0**power for power in powers if power % stride == 0]
                if stride > len(powers):
                    return
        for n_bins in range(self._most + 1, 0, -1):
            steps = MaxNLocator(n_bins, steps=[1, 2, 5, 10], integer=self._whole, min_n_ticks=1)
            ticks = np.asarray(steps.tick_values(low, high))
            yield np.where(np.abs(ticks) < 1e-9 * (high - low), 0, ticks)

    def _fit(self, ticks: list[float]) -> bool:
        axis = cast(Axis, self.axis)
        ax, across = axis.axes, isinstance(axis, XAxis)
        transform = ax.get_xaxis_transform() if across else ax.get_yaxis_transform()
        pixels = transform.transform([(tick, tick) for tick in ticks] or np.empty((0, 2)))
        places = pixels[:, 0 if across else 1] * 72 / ax.figure.dpi
        size = float(axis.get_major_ticks(1)[0].label1.get_fontsize())
        sizes = [text_width(text, size) if across else 1.2 * size for text in tick_labels(ticks)]
        neighbours = pairwise(zip(places, sizes, strict=True))
        return all(
            abs(b - a) >= (first + second) / 2 + _GAP for (a, first), (b, second) in neighbours
        )
