"""Answers for a part of a fit: strata, a new stratum, or the covariates' values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, ModelWarning, listing, warn
from bayesrank._core.formatting import mark
from bayesrank._core.notes import advised
from bayesrank.data.descriptors.strata import stratify
from bayesrank.models.options import Names
from bayesrank.models.terms import CovariatesTerm, StrataTerm
from bayesrank.posterior import frames, observed
from bayesrank.posterior.diagnostics import Diagnostics
from bayesrank.posterior.estimate import IntervalKind
from bayesrank.posterior.state import FitState


def at(state: FitState, values: Mapping[str, Any]) -> FitState:
    """See `Fit.at`."""
    part = state.focused(state.model.focus_at(state.focus, values, state.evidence.results))
    for doubt in focus_warnings(part):
        warn(str(doubt), ModelWarning)
    return part


def focus_warnings(state: FitState) -> list[ModelWarning]:
    """Where the answer for a part rests on the model rather than on results of that part."""
    focus, columns, messages = state.focus, state.mixture.groups.columns, []
    if term := state.model.find(CovariatesTerm):
        messages += [t for c in term.covariates for t in c.extrapolations(columns[term.column(c)])]
    if focus.kept and not focus.fixed and not state.model.copies:
        entries = observed.wins_and_entries(state.rankings)[1]
        if (unseen := np.array(state.model.algorithms)[entries == 0]).size:
            messages.append(
                advised(
                    f"With {focus.label}, no result compares {listing(unseen)} with another "
                    "algorithm, so the answer there is borrowed from the other strata.",
                    "Add results there to test it.",
                )
            )
    return [ModelWarning(message) for message in messages]


def new_stratum(state: FitState) -> FitState:
    """See `Fit.new_stratum`."""
    return state.focused(state.model.need(StrataTerm).unseen(state.focus))


def per_stratum(
    state: FitState,
    diagnostics: Diagnostics,
    level: float,
    interval: IntervalKind,
    by: Names = None,
) -> pd.DataFrame:
    """See `Fit.per_stratum`."""
    strata = state.model.need(StrataTerm)
    parts = {
        strata.labels[one]: strata.one(state.focus, one) for one in strata.covered(state.focus)
    }
    if not parts:
        raise InputError("A new stratum has no strata within it. Use `summary()`.")
    if by is not None:
        study, values = state.evidence.results, stratify(state.results, by).values
        parts = {
            label: strata.select(state.focus, own, study, state.model.groups)
            for label, own in zip(values.index, values.to_dict("records"), strict=True)
        }
    summaries = {
        label: frames.summary_frame(state.focused(focus), diagnostics, level, interval)
        for label, focus in parts.items()
    }
    table = pd.concat(summaries, names=["stratum"])
    table.attrs = dict(next(iter(summaries.values())).attrs)
    # A stratum's weights vary more than their mean does, so they support fewer digits.
    n_effective = diagnostics.algorithms["ess_bulk"].median()
    errors = {"prob_strongest": frames.share_error(table["prob_strongest"].to_numpy(), diagnostics)}
    mark(table, probabilities=errors, mcse=errors)
    return mark(
        table,
        probabilities=["prob_best", "q25", "median", "q75", "ci_low", "ci_high"],
        estimates=["sd", "iqr"],
        mcse=float(table["sd"].max() / np.sqrt(n_effective)),
    )
