"""Answers for a part of a fit: strata, a new stratum, or the covariates' values."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, ModelWarning, listing, warn
from bayesrank._core.formatting import format_number, mark
from bayesrank.data.descriptors.covariates import Covariate, CovariateDesign
from bayesrank.data.descriptors.strata import Strata, value_text
from bayesrank.data.selection import as_list, descriptor_name, matching_instances
from bayesrank.posterior import frames, observed
from bayesrank.posterior.diagnostics import Diagnostics
from bayesrank.posterior.estimate import IntervalKind
from bayesrank.posterior.state import FitState, Focus


def at(state: FitState, values: Mapping[str, Any]) -> FitState:
    """See `Fit.at`."""
    evidence = state.evidence
    if not evidence.strata and not evidence.design:
        raise InputError(
            "This fit has one set of weights for all instances. Fit with `by=` or `covariates=` "
            "to ask about a part of them."
        )
    if not values:
        raise InputError("Name a descriptor and its value, as in `fit.at(size=100)`.")
    named = {descriptor_name(evidence.results, name): value for name, value in values.items()}
    design = evidence.design
    part = state.focused(_at_covariates(design, named) if design else _at_strata(state, named))
    for doubt in focus_warnings(part):
        warn(str(doubt), ModelWarning)
    return part


def focus_warnings(state: FitState) -> list[ModelWarning]:
    """Where the answer for a part rests on the model rather than on results of that part."""
    focus, design = state.focus, state.evidence.design
    if focus and design:
        points = [(c, np.array([focus.values[c.descriptor]])) for c in design.covariates]
        return [doubt for point in points for doubt in extrapolation_warnings(*point)]
    if not focus or not focus.groups or state.evidence.settings.independent:
        return []
    unseen = np.array(state.rankings.algorithms)[observed.wins_and_entries(state.rankings)[1] == 0]
    message = (
        f"With {focus.label}, no result compares {listing(unseen)} with another algorithm, so the "
        "answer there is borrowed from the other strata. Add results there to test it."
    )
    return [ModelWarning(message)] if unseen.size else []


def new_stratum(state: FitState) -> FitState:
    """See `Fit.new_stratum`."""
    _strata(state)
    if state.evidence.settings.independent:
        raise InputError("Independent strata say nothing of a new one. Leave out `independent=`.")
    if state.focus and state.focus.kind == "strata":
        raise InputError(
            f"A new stratum is like any of the strata, not only those with {state.focus.label}. "
            "Ask the whole fit."
        )
    return state.focused(Focus(kind="new stratum", label="a new stratum"))


def per_stratum(
    state: FitState, diagnostics: Diagnostics, level: float, interval: IntervalKind
) -> pd.DataFrame:
    """See `Fit.per_stratum`."""
    labels = _strata(state).labels
    groups = state.focus.groups if state.focus else range(len(labels))
    if not groups:
        raise InputError("A new stratum has no strata within it. Use `summary()`.")
    summaries = {}
    for group in groups:
        part = state.focused(Focus(kind="strata", label=labels[group], groups=(group,)))
        summaries[labels[group]] = frames.summary_frame(part, diagnostics, level, interval)
    table = pd.concat(summaries, names=["stratum"])
    table.attrs = dict(summaries[labels[groups[0]]].attrs)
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


def check_values(covariate: Covariate, values: np.ndarray) -> None:
    """Refuse what the covariate cannot be."""
    name = covariate.descriptor
    if (bad := ~np.isfinite(values) | (covariate.logarithmic & (values <= 0))).any():
        kind = "positive" if covariate.logarithmic else "finite"
        raise InputError(f"'{name}' is {values[bad][0]:g}. Give a {kind} number.")


def extrapolation_warnings(covariate: Covariate, values: np.ndarray) -> list[ModelWarning]:
    """A warning, if any value lies outside the range seen."""
    outside = values[(values < covariate.low) | (values > covariate.high)]
    return [
        ModelWarning(f"{covariate.descriptor} = {format_number(value)} {outside_text(covariate)}")
        for value in outside[:1]
    ]


def outside_text(covariate: Covariate) -> str:
    """The end of a sentence about a value that is an extrapolation."""
    return (
        f"lies outside the range seen, {format_number(covariate.low)} to "
        f"{format_number(covariate.high)}. The answer there assumes that the linear trend goes on; "
        "add instances there to test it."
    )


def _strata(state: FitState) -> Strata:
    if state.evidence.strata is None:
        raise InputError("This fit has no strata. Fit with `by=` to get them.")
    return state.evidence.strata


def _at_strata(state: FitState, values: dict[str, Any]) -> Focus:
    evidence, strata = state.evidence, _strata(state)
    label = ", ".join(
        f"{name}={' or '.join(map(value_text, as_list(value)))}" for name, value in values.items()
    )
    matching = matching_instances(evidence.results, values)
    groups = np.unique(strata.of_instance[matching])
    if np.isin(strata.of_instance[~matching], groups).any():
        raise InputError(
            f"{label} cuts across the strata, which are by {listing(evidence.settings.by)}. Ask "
            "about those, or add the descriptor to `by=`."
        )
    if state.focus and state.focus.kind == "strata":
        groups, label = np.intersect1d(groups, state.focus.groups), f"{state.focus.label}, {label}"
    if not len(groups):
        raise InputError(f"No stratum has {label}. Choose from {listing(strata.labels)}.")
    if len(groups) > 1 and evidence.shares[groups].sum() == 0:
        raise InputError(f"Every stratum with {label} has a share of 0. Ask about one at a time.")
    return Focus(kind="strata", label=label, groups=tuple(groups.tolist()))


def _at_covariates(design: CovariateDesign, values: dict[str, Any]) -> Focus:
    names = [covariate.descriptor for covariate in design.covariates]
    if set(values) != set(names):
        raise InputError(f"Give a value for each covariate, {listing(names)}, and nothing else.")
    for covariate in design.covariates:
        value = values[covariate.descriptor]
        if not isinstance(value, Real):
            raise InputError(
                f"'{covariate.descriptor}' is {value!r}. Give one number, or use `curve()`."
            )
        check_values(covariate, np.array([value], dtype=float))
    point = {name: float(values[name]) for name in names}
    seen = (design.matrix(design.groups.values) == design.matrix(point)).all(axis=1)
    return Focus(
        kind="covariates",
        label=", ".join(f"{name}={value_text(value)}" for name, value in point.items()),
        groups=tuple(np.flatnonzero(seen)[:1].tolist()),
        values=point,
    )
