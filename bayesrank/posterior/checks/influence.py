"""`Influence`: the answer without each unit of evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from bayesrank._core.arrays import Floats, spans
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import format_probability, mark, plural
from bayesrank._core.reprs import Printable, Section
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.groups import Focus
from bayesrank.posterior import frames, strength
from bayesrank.posterior.checks.modes import (
    Modes,
    moved_log_weights,
    moved_mean_weights,
)
from bayesrank.posterior.checks.pointwise import (
    copies_of,
    informative_units,
    one_unit_log_likelihood,
)
from bayesrank.posterior.display import caption
from bayesrank.posterior.state import FitState

# Reweighted draws are trusted while they are worth this share of the original ones.
_LEAST_EFFICIENCY = 0.25
_CELLS_AT_ONCE = 2**22
_SHOWN_UNITS = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Influence(Printable):
    """The answer with each unit of evidence left out in turn. Get one from `Fit.influence`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per instance (or run), the most influential first.

        - `influence`: how much of `prob_best` moves between algorithms without it, from 0 to 1.
        - `favours`: the algorithm that owes it the most.
        - `prob_best`, `prob_strongest`: those of the fit's leader, without it.
        - `leader`: who leads without it.
        - `method`: "reweighting" of the draws, or "mode" where too few of them would count.
    changes : pandas.DataFrame
        In the same order, how each algorithm's `prob_best` changes without it.
    leader : str
        The algorithm with the largest `prob_best` in the fit.
    prob_best, prob_strongest : float
        The leader's, with nothing left out.
    caption : str
        The study's size, direction and scope.
    """

    table: pd.DataFrame
    changes: pd.DataFrame
    leader: str
    prob_best: float
    prob_strongest: float
    caption: str

    @property
    def decisive(self) -> tuple[str, ...]:
        """The units without any one of which another algorithm would lead."""
        return tuple(self.table.index[self.table["leader"] != self.leader])

    def _sections(self) -> list[Section]:
        unit, answers = str(self.table.index.name), self.table["prob_best"]
        lead = f"No single {unit} decides who leads."
        if self.decisive:
            lead = f"Another would lead without any one of {listing(self.decisive, 5)}."
        return [
            f"{self.caption} The {plural(unit)} that sway the answer most, and the answer for "
            f"'{self.leader}' without each:",
            self.table.head(_SHOWN_UNITS).drop(columns="method"),
            f"'{self.leader}' has prob_best {format_probability(self.prob_best)}, and between "
            f"{format_probability(answers.min())} and {format_probability(answers.max())} with one "
            f"{unit} left out. {lead}",
        ]


def influence(state: FitState) -> Influence:
    """See `Fit.influence`."""
    # Strata and covariates let instances outside a focus sway it too.
    focus = Focus(kept=state.focus.kept, labels=state.focus.labels)
    source = replace(state, focus=focus if state.model.copies else Focus())
    rankings = informative_units(source.rankings)
    if not len(rankings.unit_count):
        raise InputError("No algorithms were compared here, so nothing sways the answer.")
    names, order = frames.algorithm_index(state), frames.best_first(state)
    best, strongest, reliable = map(
        np.concatenate, zip(*_reweighted(state, source, rankings), strict=True)
    )
    if not reliable.all():
        modes = Modes(state)
        for unit in np.flatnonzero(~reliable).tolist():
            best[unit], strongest[unit] = _by_mode(state, modes, rankings, unit)

    fitted, index = frames.mean_weights(state), pd.Index(rankings.unit_labels, name=rankings.unit)
    changes = pd.DataFrame(best - fitted, index=index, columns=names).iloc[:, order]
    table = pd.DataFrame(
        {
            "influence": changes.abs().sum(axis=1).to_numpy() / 2,
            "favours": changes.idxmin(axis=1).to_numpy(),
            "prob_best": best[:, order[0]],
            "prob_strongest": strongest,
            "leader": names[order[best[:, order].argmax(axis=1)]],
            "method": np.where(reliable, "reweighting", "mode"),
        },
        index=index,
    )
    mark(table, estimates=["influence"])
    mark(table, probabilities=["prob_best", "prob_strongest"], mcse={"prob_strongest": 0.01})
    rows = np.argsort(-table["influence"].to_numpy(), kind="stable")
    return Influence(
        table=table.iloc[rows],
        changes=changes.iloc[rows],
        leader=names[order[0]],
        prob_best=float(fitted[order[0]]),
        prob_strongest=float(strength.prob_strongest(frames.joined_draws(state))[order[0]]),
        caption=caption(state, None, "equal-tailed"),
    )


def _reweighted(
    state: FitState, source: FitState, rankings: Rankings
) -> Iterator[tuple[Floats, Floats, np.ndarray]]:
    """In batches: `prob_best`, the leader's `prob_strongest`, and whether to trust them."""
    weights = frames.joined_draws(state, "weights")
    leads = frames.joined_draws(state).argmax(axis=1) == frames.best_first(state)[0]
    for span in spans(len(rankings.unit_count), len(weights), _CELLS_AT_ONCE):
        batch = rankings.take(
            (span.start <= rankings.unit_index) & (rankings.unit_index < span.stop)
        )
        importance = softmax(-one_unit_log_likelihood(source, batch), axis=0)
        efficiency = 1 / (importance**2).sum(axis=0) / len(weights)
        yield (
            importance.T @ weights,
            np.minimum(leads @ importance, 1),
            efficiency >= _LEAST_EFFICIENCY,
        )


def _by_mode(state: FitState, modes: Modes, units: Rankings, unit: int) -> tuple[Floats, float]:
    everything = state.evidence.rankings
    left_out = everything.unit_labels[everything.unit_index] == units.unit_labels[unit]
    count = everything.count * (1 - left_out / copies_of(units)[unit])
    shift = modes.shift(modes.given(replace(everything, count=count).take(count > 0)))
    moved = moved_log_weights(state, shift)
    strongest = strength.prob_strongest(moved)[frames.best_first(state)[0]]
    return moved_mean_weights(state, shift), float(strongest)
