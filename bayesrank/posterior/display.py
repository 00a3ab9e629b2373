"""A fit in words: its caption and its reprs."""

import html
import math
import textwrap
from collections.abc import Sequence

import pandas as pd

from bayesrank._core.formatting import counted, format_frame, format_percent
from bayesrank.posterior import observed
from bayesrank.posterior.estimate import IntervalKind, check_interval, interval_text
from bayesrank.posterior.state import FitState

_SHOWN_COLUMNS = ["prob_best", "ci_low", "ci_high", "prob_strongest", "win_share", "mean_rank", "n"]
_SHOWN_ROWS = 20
_WIDTH = 100


def caption(state: FitState, level: float | None, interval: IntervalKind) -> str:
    """See `Fit.caption`."""
    results, rankings = state.evidence.results, state.rankings
    sentences = [
        f"{len(results.algorithms):,} algorithms{_evidence_text(state)}; {results.direction}.",
        f"Probabilities are on a new {rankings.unit}{_scope_text(state)}.",
    ]
    if (depth := rankings.depth) and depth < len(results.algorithms) - 1:
        places = "place counts" if depth == 1 else f"{depth} places count"
        sentences.append(f"Only the first {places}.")
    if state.evidence.settings.missing == "worst":
        sentences.append("Missing scores count as failures.")
    if not math.isnan(share := observed.tie_share(rankings)):
        ties = f"{format_percent(share)} of the rankings hold" if share else "No ranking holds"
        tolerance = state.evidence.settings.tolerance
        sentences.append(f"{ties} a tie{f' (within {tolerance:g})' if tolerance else ''}.")
    if level is not None:
        check_interval(level, interval)
        sentences.append(f"Credible intervals are {interval_text(level, interval)}s.")
    return " ".join(sentences)


def fit_text(opening: str, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """The leading rows of the summary as plain text, between a caption and notes."""
    table, rest = _shown(summary)
    paragraphs = [textwrap.fill(note, _WIDTH, break_on_hyphens=False) for note in [opening, *notes]]
    with pd.option_context("display.max_colwidth", None):
        rows = table.to_string()
    return "\n".join([paragraphs[0], "", rows, *rest, "", *paragraphs[1:]])


def fit_html(opening: str, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """The same for notebooks, which must not typeset a name such as $cost$ as mathematics."""
    table, rest = _shown(summary)
    first, *others = (f"<p>{html.escape(note)}</p>" for note in [opening, *rest, *notes])
    parts = [first, table.to_html(border=0), *others]
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _shown(summary: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    table = format_frame(summary[_SHOWN_COLUMNS].head(_SHOWN_ROWS))
    n_hidden = len(summary) - len(table)
    rest = [f"... and {n_hidden:,} more in summary()"] if n_hidden else []
    return table.rename_axis(index=None, columns="algorithm"), rest


def _evidence_text(state: FitState) -> str:
    if not state.covered.any():
        return ""
    n_instances = state.evidence.results.data["count"].values[state.covered].sum()
    instances = counted(n_instances, "instance")
    if state.rankings.unit == "run":
        return f" in {counted(state.rankings.unit_count.sum(), 'run')} on {instances}"
    return f" on {instances}"


def _scope_text(state: FitState) -> str:
    evidence, focus = state.evidence, state.focus
    if focus and focus.kind == "new stratum":
        return f" of a new stratum of {', '.join(evidence.settings.by)}"
    scope = f" with {focus.label}" if focus else ""
    n_groups = len(state.mixture.shares)
    if n_groups == 1:
        return scope
    if evidence.design:
        return f"{scope}, averaged over the observed {', '.join(evidence.settings.covariates)}"
    weighing = "equally"
    if evidence.settings.shares:
        weighing = "by their sizes" if evidence.has_observed_shares else "by the given shares"
    return (
        f"{scope}, over {n_groups:,} strata of {', '.join(evidence.settings.by)} counted {weighing}"
    )
