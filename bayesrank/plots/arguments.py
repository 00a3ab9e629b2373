"""The options that figures share, and checks of what a figure is asked to draw."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec, TypeAlias, TypedDict, get_args

import xarray as xr
from matplotlib.axes import Axes

from bayesrank._core.errors import InputError, unknown_name
from bayesrank.data.selection import as_list
from bayesrank.plots.styles import Colours, Style, styles_of

Names: TypeAlias = str | Iterable[str] | None
_P = ParamSpec("_P")


class Placing(TypedDict, total=False):
    """The options of every figure."""

    note: bool
    legend: bool
    columns: int | None
    ax: Axes | None


class Choosing(Placing, total=False):
    """Those of a figure that can leave algorithms out."""

    algorithms: Names
    highlight: Names


class Colouring(Placing, total=False):
    """Those of a figure that gives each algorithm its colour."""

    highlight: Names
    colours: Colours


class Drawing(Choosing, Colouring):
    """Those of a figure that does both."""


# Each option's default, and its entry in the docstrings.
_SHARED = {
    "algorithms": (None, "str or list of str", "Those to show. They keep numbers and colours."),
    "highlight": (None, "str or list of str", "Algorithms to stress, such as your own."),
    "colours": (None, "mapping", "From names to colours, in place of those of `colours`."),
    "note": (True, "bool", "Whether the note stands below the figure; see `note`."),
    "legend": (True, "bool", "Whether the legend does, where there is one."),
    "columns": (None, "{1, 2}", "A width of 3.35 or 7 inches. By default the first that suits."),
    "ax": (None, "matplotlib.axes.Axes", "By default a new figure; see also `blank_axes`."),
}


def with_shared_options(draw: Callable[_P, Axes]) -> Callable[_P, Axes]:
    """Spell out `**drawing` in a figure's signature and docstring, and refuse other keywords."""
    signature = inspect.signature(draw)
    *parameters, rest = signature.parameters.values()
    types, manual = get_args(rest.annotation)[0].__annotations__, inspect.getdoc(draw)
    for name, (default, kind, meaning) in _SHARED.items():
        if name in types:
            how = {"kind": rest.KEYWORD_ONLY, "default": default, "annotation": types[name]}
            parameters.append(inspect.Parameter(name, **how))
            manual = f"{manual}\n{name} : {kind}, optional\n    {meaning}"
    signature = signature.replace(parameters=parameters)

    @wraps(draw)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> Axes:
        signature.bind(*args, **kwargs)
        return draw(*args, **kwargs)

    vars(checked)["__signature__"], checked.__doc__ = signature, manual
    return checked


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The algorithms that a figure names, in its order, and the `others` that it draws in grey."""

    names: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    highlighted: list[str] = field(default_factory=list)
    styles: dict[str, Style] = field(default_factory=dict)

    @property
    def colours(self) -> list[str]:
        """That of each name."""
        return [self.styles[name].colour for name in self.names]


def select(
    order: Iterable[str],
    drawing: Choosing | Colouring,
    *,
    study: Iterable[str] = (),
    most: int | None = None,
) -> Selection:
    """Apply `algorithms=`, `highlight=` and `colours=`. A highlighted algorithm is always named.

    Styles are those of the `study`, where it has more algorithms. Of more than `most`, only the
    first few are named, unless the user chose them.
    """
    known, given = list(order), Drawing(**drawing)
    highlighted = among(known, given.get("highlight"))
    names, others = known, []
    if given.get("algorithms") is not None:
        if not (names := among(known, given["algorithms"])):
            raise InputError("`algorithms=` is empty. Name at least one, or leave it out.")
    elif most is not None and len(known) > most:
        names = known[: most - 2]
        others = [name for name in known[most - 2 :] if name not in highlighted]
    return Selection(
        names=among(known, [*names, *highlighted]),
        others=others,
        highlighted=highlighted,
        styles=styles_of([*known, *study], given.get("colours")),
    )


def among(order: Iterable[str], names: Names) -> list[str]:
    """These algorithms, if any, in the figure's own order."""
    known, chosen = list(order), [] if names is None else [str(name) for name in as_list(names)]
    for name in chosen:
        if name not in known:
            raise unknown_name("algorithm", name, known)
    return [name for name in known if name in chosen]


def check_kind(given: object, kind: type, origin: str) -> None:
    """Refuse anything but the kind of object that `origin` returns."""
    if not isinstance(given, kind):
        raise InputError(
            f"Cannot draw this from a {type(given).__name__}. Give the result of `{origin}`."
        )


def require_curves(given: object, variable: str, origin: str) -> None:
    """Refuse anything but the dataset that `origin` returns."""
    if not isinstance(given, xr.Dataset) or variable not in given:
        raise InputError(f"There is no '{variable}' to draw. Give the result of `{origin}`.")
