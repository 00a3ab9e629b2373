"""Errors so small that a study counts them as zero."""

from dataclasses import replace

from bayesrank._core.validation import check_nonnegative
from bayesrank.data.results import Results


def zeroed(results: Results, threshold: float) -> tuple[Results, str]:
    """The final scores, with 0 for each of at most this size, and a sentence that says so."""
    if not check_nonnegative("zero_below", threshold):
        return results, ""
    score = results.data["score"]
    data = results.data.assign(score=score.where(~(abs(score) <= threshold), 0.0))
    return replace(results, data=data, traces=None), f" Scores up to {threshold:g} count as 0."
