"""The tables of the effects of factors."""

from typing import TYPE_CHECKING, Literal

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import render_table
from bayesrank.tables.text_table import to_text_table

if TYPE_CHECKING:
    from bayesrank.posterior.estimate import IntervalKind
    from bayesrank.posterior.fit import Fit

_OPENINGS = {
    "levels": "Each level's effect against the mean of its factor's levels, and the probability "
    "that it is the best of them, for",
    "shares": "Each component's share of the variation among",
    "interactions": "What each pair of levels adds to its main effects, for",
}
_HEADINGS = {"prob_best_level": "P(best level)", "n_algorithms": "Algorithms"}


def effects(
    fit: "Fit",
    *,
    format: str = "latex",
    level: float = 0.95,
    interval: "IntervalKind" = "equal-tailed",
    part: Literal["levels", "shares", "interactions"] = "levels",
    label: str | None = None,
    width: float | None = None,
) -> str:
    """A table of `Fit.effects`. Its caption names the factors that are confounded.

    Parameters
    ----------
    fit : Fit
        Fitted with `factors=`.
    format, label, width
        As in `render`.
    level, interval
        As in `Fit.summary`.
    part : {"levels", "shares", "interactions"}
        Which of its tables.
    """
    from bayesrank.posterior import effects as analysis
    from bayesrank.posterior.fit import Fit, state_of

    check_choice("part", part, _OPENINGS)
    if not isinstance(fit, Fit):
        raise InputError(f"Got a {type(fit).__name__}. Give the result of `bayesrank.fit`.")
    found = analysis.effects(state_of(fit), level, interval)
    if (frame := getattr(found, part)).empty:
        raise InputError("This fit has no interactions. Fit with `interactions=` to get them.")
    table = in_words(to_text_table(analysis.without_idle_marks(frame)), level=level, own=_HEADINGS)
    caption = " ".join([_OPENINGS[part], found.caption, *found.notes])
    return render_table(frame, table, caption, format, label, width)
