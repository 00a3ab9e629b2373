"""A fit in words: its caption and its reprs."""

import html
import math
import textwrap
from collections.abc import Iterator, Sequence

import pandas as pd

from bayesrank._core.formatting import counted, for_the_scores, format_frame, format_percent
from bayesrank.data.reading import holds_battles
from bayesrank.models.settings import Settings
from bayesrank.models.terms.strata import StrataTerm
from bayesrank.posterior import observed
from bayesrank.posterior.estimate import IntervalKind, check_interval, interval_text
from bayesrank.posterior.state import FitState

MODEL_FREE_COLUMNS = ["win_low", "win_high", "prob_most_wins", "n_compared"]
_SHOWN_COLUMNS = ["prob_best", "ci_low", "ci_high", "prob_strongest", "win_share", "mean_rank", "n"]
_SHOWN_ROWS, _SHOWN_WINNERS = 20, 8
_LEVEL = 0.95
_WIDTH = 100


def scope_text(state: FitState, along: str = "") -> str:
    """Which instances and which model the probabilities are of. See `Model.scope` for `along`."""
    model = state.model
    scope = model.scope(state.focus, state.mixture.groups, along)
    scope = " of the stratum" * (along == StrataTerm.name) + scope
    sentences = [f"Probabilities are on a new {state.rankings.unit}{scope}."]
    if not model.has_prior:
        sentences.append("The priors are those of a custom PyMC model.")
    if len(model.family.stages) > 1:
        sentences.append(f"The model is {model.family.name}.")
    return " ".join(sentences)


def study_text(state: FitState, opening: str = "") -> str:
    """The study's size and direction, alone or after the `opening` of a sentence."""
    results = state.evidence.results
    study = f"{len(results.algorithms):,} algorithms{evidence_text(state)}"
    if opening:
        return f"{opening} {study}. {for_the_scores(results.direction)}"
    return f"{study}; {results.direction}."


def figure_note(state: FitState) -> str:
    """The caption, to follow a sentence that says what a figure shows."""
    return caption(state, None, "equal-tailed", opening="Based on")


def caption(
    state: FitState, level: float | None, interval: IntervalKind, along: str = "", opening: str = ""
) -> str:
    """See `Fit.caption`."""
    results, rankings = state.evidence.results, state.rankings
    sentences = [study_text(state, opening), scope_text(state, along)]
    if (depth := rankings.depth) and depth < len(results.algorithms) - 1:
        places = "place counts" if depth == 1 else f"{depth} places count"
        sentences.append(f"Only the first {places}.")
    if state.evidence.settings.missing == "worst":
        sentences.append("Missing scores count as failures.")
    if not math.isnan(share := observed.tie_share(rankings)):
        ties = f"{format_percent(share)} of the rankings hold" if share else "No ranking holds"
        tolerance = state.evidence.settings.tolerance
        sentences.append(f"{ties} a tie{f' (within {tolerance:g})' if tolerance else ''}.")
        if share and state.model.family.ties == "unknown":
            sentences.append("Probabilities are as if a finer measure broke the ties.")
    if level is not None:
        check_interval(level, interval)
        sentences.append(f"Credible intervals are {interval_text(level, interval)}s.")
    return " ".join(sentences)


def wins_block(
    summary: pd.DataFrame, unit: str, settings: Settings, level: float
) -> tuple[str, pd.DataFrame]:
    """The caption and the table of what the wins show without a model, most wins first."""
    table = summary[["win_share", *MODEL_FREE_COLUMNS]].dropna()
    by_stratum = table.index.nlevels > 1
    pooled = ", whatever the shares of the strata" * bool(settings.by and not by_stratum)
    how_much = "once" if settings.instance_weights is None else "by its weight"
    caption = (
        f"Free of the model: the share of wins, its {interval_text(level, 'equal-tailed')} by the "
        "Bayesian bootstrap, and the probability of having the largest true share. Each "
        f"{unit} counts {how_much}{pooled}."
    )
    if not by_stratum:
        table = table.sort_values("win_share", ascending=False, kind="stable")
    return caption, table


def fit_text(state: FitState, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """The leading rows of the summary as plain text, between a caption and notes."""
    lines = []
    with pd.option_context("display.max_colwidth", None):
        for opening, table, rest in _blocks(state, summary):
            lines += [_filled(opening), "", table.to_string(), *rest, ""]
    return "\n".join([*lines, *map(_filled, notes)])


def fit_html(state: FitState, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """The same for notebooks, which must not typeset a name such as $cost$ as mathematics."""
    parts = []
    for opening, table, rest in _blocks(state, summary):
        parts += [_paragraph(opening), table.to_html(border=0), *map(_paragraph, rest)]
    parts += map(_paragraph, notes)
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _blocks(
    state: FitState, summary: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    """Each table of the reprs as text, with its caption and a line on the rows left out."""
    answers = caption(state, _LEVEL, "equal-tailed"), summary[_SHOWN_COLUMNS]
    wins = wins_block(summary, state.rankings.unit, state.evidence.settings, _LEVEL)
    for (opening, frame), n_rows in [(answers, _SHOWN_ROWS), (wins, _SHOWN_WINNERS)]:
        table = format_frame(frame.head(n_rows)).rename_axis(index=None, columns="algorithm")
        n_hidden = len(frame) - len(table)
        if len(table):
            yield opening, table, [f"... and {n_hidden:,} more in summary()"] * bool(n_hidden)


def _filled(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False)


def _paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def evidence_text(state: FitState) -> str:
    """What follows "12 algorithms" in a caption."""
    if not state.covered.any():
        return ""
    n_instances = state.evidence.results.data["count"].values[state.covered].sum()
    battles = holds_battles(state.evidence.results.reading)
    instances = counted(n_instances, "battle" if battles else "instance")
    if state.rankings.unit == "run":
        return f" in {counted(state.rankings.unit_count.sum(), 'run')} on {instances}"
    settings, units = state.evidence.settings, state.evidence.units
    if settings.families:
        instances += f" in {counted(len(state.rankings.copies), 'family')}"
        instances += f" by {', '.join(settings.families)}"
    if units.weighted:
        size = counted(round(units.portion[state.covered].sum(), 1), units.kind)
        instances += f", with {weights_text(settings)} that leave an effective size of {size}"
    return f" {'in' if battles else 'on'} {instances}"


def weights_text(settings: Settings) -> str:
    """Where the instance weights come from."""
    given = settings.instance_weights
    return f"weights from {given}" if isinstance(given, str) else "given weights"
