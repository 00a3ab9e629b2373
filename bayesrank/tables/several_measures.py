"""The tables of several measures."""

from typing import TYPE_CHECKING

from bayesrank._core.errors import InputError
from bayesrank.tables.headings import in_words
from bayesrank.tables.rendering import Highlight, render_table
from bayesrank.tables.text_table import to_text_table, with_interval

if TYPE_CHECKING:
    from bayesrank.magnitude import DominanceResult, ParetoResult
    from bayesrank.measures import Measures

_HEADINGS = {
    "prob_nondominated": "P(not dominated)",
    "prob_front": "P(front)",
    "prob_most_frequent": "P(most frequent)",
}


def measures(
    result: "Measures | ParetoResult | DominanceResult",
    *,
    format: str = "latex",
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """The table of an analysis of several measures, with their directions in its caption.

    Parameters
    ----------
    result : Measures, ParetoResult or DominanceResult
        From `bayesrank.fit_measures`, `magnitude.pareto` or `magnitude.dominance`. Of the last,
        the formats for reading leave out the patterns that were never seen.
    format, label, width, highlight
        As in `render`.
    """
    from bayesrank.magnitude import DominanceResult, ParetoResult
    from bayesrank.measures import Measures

    if not isinstance(result, Measures | ParetoResult | DominanceResult):
        raise InputError(
            f"Got a {type(result).__name__}. Give the result of `bayesrank.fit_measures`, "
            "`magnitude.pareto` or `magnitude.dominance`."
        )
    joint = result.pareto if isinstance(result, Measures) else result
    shown = result.seen() if isinstance(result, DominanceResult) else result.table
    estimate = str(shown.columns[list(shown).index("ci_low") - 1])
    # The measures' names are the user's, and stay as they are.
    own = {**_HEADINGS, **{name: str(name) for name in joint.directions}}
    table = in_words(to_text_table(with_interval(shown, estimate, "ci_low", "ci_high")), own=own)
    caption = " ".join([shown.attrs["caption"], *joint.notes])
    return render_table(result.table, table, caption, format, label, width, highlight)
