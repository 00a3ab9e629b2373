"""The leaderboard: ranks with intervals, tiers, win rates and mean scores."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import format_percent, mark
from bayesrank._core.validation import check_choice, check_probability
from bayesrank.data.reading import holds_battles
from bayesrank.data.selection import positions_of
from bayesrank.data.units.bootstrap import Means, contrast_draws
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.posterior import field, observed, standings
from bayesrank.posterior.checks.connectivity import groups_that_never_meet
from bayesrank.posterior.display import evidence_text
from bayesrank.posterior.frames import algorithm_index
from bayesrank.posterior.mean_scores import MeanScores, has_scores, mean_scores
from bayesrank.posterior.state import FitState

RankBy: TypeAlias = Literal["win_rate", "mean"]

# Each estimate that can order the table, with the ends of its interval.
ESTIMATES = {
    "win_rate": ["win_rate", "win_low", "win_high"],
    "mean": ["mean", "mean_low", "mean_high"],
}
TIER_RULE = (
    "Going down the ranks, a new tier opens at the first algorithm whose interval does not reach "
    "the rank at which the last one opened. Equal ranks share a tier."
)


def leaderboard(state: FitState, level: float, simultaneous: bool, rank_by: RankBy) -> pd.DataFrame:
    """See `Fit.leaderboard`."""
    level = check_probability("level", level)
    check_choice("simultaneous", simultaneous, (True, False))
    check_choice("rank_by", rank_by, ESTIMATES)
    seeds = np.random.SeedSequence(state.evidence.settings.fixed_seed)
    for_rates, for_means, for_leads = map(np.random.default_rng, seeds.spawn(3))
    ranked, names = _ranked(state), algorithm_index(state)
    values, draws, means = field.win_rates(state.rankings, ranked, for_rates)
    ends = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    frame = _estimates("win_rate", values, ends, names[ranked])
    scores = mean_scores(state, ranked) if has_scores(state) else None
    if scores is not None:
        ends = scores.interval(level, for_means)
        frame = frame.join(_estimates("mean", scores.means.observed, ends, names[scores.columns]))
    if rank_by == "mean":
        values, draws, means = _merits(state, scores, ranked, for_leads)
    rank = 1 + standings.ahead(values).sum(axis=0)
    testable = True if means is None else standings.differ_enough(means, level)
    best, worst = standings.rank_ends(values, draws, level, simultaneous, testable)
    places = {"rank": rank, "rank_low": best, "rank_high": worst}
    n_units = observed.whole_if_possible(observed.n_units(state.rankings))[ranked]
    frame = pd.DataFrame(places | {"tier": standings.tiers(rank, best)}, frame.index).join(frame)
    frame = frame.assign(n=n_units).sort_values("rank", kind="stable")
    frame.attrs["caption"] = _caption(state, ranked, level, simultaneous, rank_by)
    frame.attrs["notes"] = _notes(state, frame)
    return mark(frame, shares=ESTIMATES["win_rate"], counts=["n"])


def _ranked(state: FitState) -> Ints:
    """The algorithms that meetings link. One that met nobody has no place."""
    if not state.covered.any():
        raise InputError(
            "A leaderboard rests on observed instances, and this answer covers none. For the "
            "model's ranks, use `strength_rank_intervals`."
        )
    # Those that all failed have met too, and tied.
    meetings = replace(state.rankings, n_finished=state.rankings.n_entrants)
    groups = [group for group in groups_that_never_meet(meetings) if len(group) > 1]
    if len(groups) != 1:
        who = " and ".join(f"({listing(group, 4)})" for group in groups[:2]) or "The algorithms"
        raise InputError(
            f"{who} never meet, even through others, so no leaderboard holds them all. Select "
            "algorithms that do with `algorithms=`."
        )
    return positions_of(groups[0], meetings.algorithms, "algorithm")


def _estimates(name: str, values: Floats, ends: Floats, index: pd.Index) -> pd.DataFrame:
    """An interval always reaches its estimate, such as a win rate of 1."""
    columns = values, np.minimum(ends[0], values), np.maximum(ends[1], values)
    return pd.DataFrame(dict(zip(ESTIMATES[name], columns, strict=True)), index) + 0.0


def _merits(
    state: FitState, scores: MeanScores | None, ranked: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats, Means]:
    """The mean scores, turned so that more is better, and draws whose differences are theirs."""
    if scores is None or len(scores.columns) < len(ranked) or scores.means.sizes.shape[1] > 1:
        raise InputError(
            '`rank_by="mean"` needs a finite score of every algorithm on every '
            f"{state.rankings.unit}, all in one direction. Battles, orderings, gaps and failures "
            "have none. Leave it out, to rank by win rate."
        )
    means, sign = scores.means, 1 if state.evidence.results.higher_is_better else -1
    weight, step = np.ravel(means.sizes), float(scores.binary)
    draws = contrast_draws(np.asarray(means.totals / means.sizes), means.copies, weight, step, rng)
    return sign * means.observed, sign * draws, means


def _caption(state: FitState, ranked: Ints, level: float, together: bool, rank_by: RankBy) -> str:
    results, settings = state.evidence.results, state.evidence.settings
    battles, part = holds_battles(results.reading), state.focus.label
    evidence = evidence_text(state)
    sentences = [
        f"Leaderboard of {len(ranked):,} algorithms{evidence}{f' with {part}' * bool(part)}"
        f"{f'; {results.direction}' * (not battles)}.",
        "Ranks are by mean score. The win rate is"
        if rank_by == "mean"
        else "Ranks are by win rate,",
        "the chance of beating a random other algorithm, with a tie as half.",
        "Bradley and Terry's model allows for differing opponents."
        * (not field.all_met(state.rankings, ranked)),
        "Missing scores count as failures." * (settings.missing == "worst"),
        "Strata count by their size." * bool(settings.by and not part),
        f"Intervals are {format_percent(level)}, by the Bayesian bootstrap; those of the ranks "
        f"hold {'for all algorithms at once' if together else 'for each algorithm by itself'}.",
        TIER_RULE,
    ]
    return " ".join(filter(None, sentences))


def _notes(state: FitState, frame: pd.DataFrame) -> list[str]:
    results, unit, notes = state.evidence.results, state.rankings.unit, []
    if len(idle := algorithm_index(state).difference(frame.index, sort=False)):
        notes.append(f"No rank is given to {listing(idle, 5)}, which met no other algorithm.")
    if "mean" in frame and len(lacking := frame.index[frame["mean"].isna()]):
        notes.append(f"Gaps or failures leave no mean score for {listing(lacking, 5)}.")
    if units_are_folds(results, unit):
        notes.append(overlap_note(results, unit))
    return notes
