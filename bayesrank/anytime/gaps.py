"""The warning for curves that rest on different instances."""

from bayesrank._core.errors import listing, warn
from bayesrank.data.rankings.gaps import count_gaps
from bayesrank.data.results import Results

_UNEVEN = (
    "Each algorithm is summarised over its own instances, so the figures are not comparable. "
    "Select the instances on which all ran."
)


def warn_of_gaps(results: Results, effect: str = _UNEVEN) -> None:
    """Name the algorithms that did not run on every instance."""
    gaps = count_gaps(results)["instances"]
    if gaps.any():
        warn(f"There are instances without a run of {listing(gaps.index[gaps > 0])}. {effect}")
