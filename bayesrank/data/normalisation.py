"""Putting the scores of different instances on one scale, on which lower is better."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints, as_floats
from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.validation import check_choice
from bayesrank.data.scores import (
    Method,
    Normalisation,
    Scores,
    SomeScores,
    record_losses,
    record_magnitudes,
)
from bayesrank.data.selection import descriptor
from bayesrank.data.tie_rule import sort_into_places

PerInstance: TypeAlias = float | str | Mapping[str, float] | pd.Series

_SCORE_NAMES = {"deviation": "deviation (%)", "projection": "projected score", "rank": "rank"}


def normalise(
    results: SomeScores, method: Method, reference: PerInstance | None, worst: PerInstance | None
) -> SomeScores:
    """See `Results.normalise`."""
    check_choice("method", method, _SCORE_NAMES)
    if results.normalisation is not None:
        raise InputError(
            f"These scores are already normalised ({results.normalisation.description}). "
            "Start again from the raw results."
        )
    if worst is not None and method != "projection":
        raise InputError(f"`worst=` belongs to the projection, not to the {method}. Leave it out.")
    if method == "rank":
        if reference is not None:
            raise InputError("Ranks have no reference. Leave `reference=` out.")
        return _ranked(results)

    sign = np.where(results.data["higher_is_better"].values, -1.0, 1.0)
    observed_best, logged_worst = logged_losses(results)
    observed_worst = _extremes(
        results, record_losses(results), results.data["instance_index"].values
    )[1]
    best = observed_best
    if reference is not None:
        best = sign * per_instance(results, reference, "reference")
    origin = in_words(reference, "the best score observed on each instance")
    if method == "deviation":
        _refuse_zero_reference(results, best)
        bounds, span = {"reference": best}, np.abs(best) / 100
        description = f"percentage deviation from {origin}"
    else:
        if worst is None:
            # Where all runs end at the reference, only their earlier scores give a scale.
            last = np.where(observed_worst > best, observed_worst, logged_worst)
        else:
            last = sign * per_instance(results, worst, "worst")
        bounds, span = {"reference": best, "worst": last}, last - best
        _refuse_bad_bounds(results, (span < 0) | ((span == 0) & (logged_worst > observed_best)))
        _warn_beyond(results, observed_worst > last, "worse than `worst=`", "exceed 1")
        end = in_words(worst, "the worst score observed on each instance")
        description = f"projection from 0 at {origin} to 1 at {end}"
    _warn_beyond(results, observed_best < best, "better than `reference=`", "are negative")
    references = pd.DataFrame(
        {name: sign * loss + 0.0 for name, loss in bounds.items()}, index=results.descriptors.index
    )
    record = Normalisation(method=method, references=references, description=description)
    return _rescaled(results, _Scale(sign=sign, origin=best, span=span), record)


def per_instance(results: Scores, values: PerInstance, option: str) -> Floats:
    """One finite number per instance, from a number, a descriptor's name or a mapping."""
    if isinstance(values, str):
        given = descriptor(results, values)
    elif isinstance(values, Real) and not isinstance(values, bool):
        given = pd.Series(values, index=results.descriptors.index)
    elif isinstance(values, Mapping | pd.Series):
        # A Series' own items would come widened.
        own = values.to_numpy() if isinstance(values, pd.Series) else values.values()
        named = dict(zip(map(str, values.keys()), own, strict=True))
        if len(named) < len(values):
            raise InputError(f"`{option}=` names an instance twice. Give one value for each.")
        given = pd.Series([named.get(name) for name in results.instances], dtype=object)
    else:
        raise InputError(
            f"`{option}=` is of type {type(values).__name__}. Give a number, the name of a "
            "descriptor, or a mapping from instance to number."
        )
    numbers = as_floats(given.where(pd.to_numeric(given, errors="coerce").notna()))
    if not np.isfinite(numbers).all():
        raise InputError(
            f"`{option}=` has no finite number for {_instances(results, ~np.isfinite(numbers))}. "
            "Give one for every instance, or leave those instances out."
        )
    return np.asarray(numbers)


@dataclass(frozen=True, kw_only=True)
class _Scale:
    """Per instance, the map from a score to (sign * score - origin) / span."""

    sign: Floats
    origin: Floats
    span: Floats

    def apply(self, scores: Floats, instance: Ints) -> Floats:
        loss = self.sign[instance] * scores
        gap, span = loss - self.origin[instance], self.span[instance]
        with np.errstate(invalid="ignore", divide="ignore"):
            # Where the bounds coincide, a score is either at the best or beyond the worst.
            scaled = np.where(span > 0, gap / span, np.sign(gap))
        return np.where(np.isfinite(scaled) & np.isfinite(loss), scaled + 0.0, loss)

    def magnitude(self, inputs: Floats, instance: Ints) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            size = np.maximum(inputs, np.abs(self.origin[instance])) / self.span[instance]
        return np.where(np.isfinite(size), size, 0.0)


def _rescaled(results: SomeScores, scale: _Scale, record: Normalisation) -> SomeScores:
    scores, instance = results.data["score"].values, results.data["instance_index"].values
    inputs = np.maximum(np.abs(scores), record_magnitudes(results))
    normalised = _with_scores(results, scale.apply(scores, instance), record)
    normalised.data["magnitude"] = ("record", scale.magnitude(inputs, instance))
    if results.traces is None:
        return normalised
    traces = results.traces.map_scores(lambda score, of: scale.apply(score, instance[of]))
    return replace(normalised, traces=traces)


def _ranked(results: SomeScores) -> SomeScores:
    loss = record_losses(results)
    ran = ~np.isnan(loss)
    magnitude = record_magnitudes(results)[ran]
    instance = results.data["instance_index"].values[ran]
    loss[ran] = sort_into_places(instance, loss[ran], magnitude=magnitude).mid_ranks()
    if results.traces is not None:
        warn(
            "Ranks hold at one effort only, so the traces are left out. For another effort, "
            'normalise `results.at(effort)`; for curves, use "deviation" or "projection".'
        )
    record = Normalisation(
        method="rank",
        references=pd.DataFrame(index=results.descriptors.index),
        description="rank among all runs on the instance",
    )
    return replace(_with_scores(results, loss, record), traces=None)


def _with_scores(results: SomeScores, scores: Floats, record: Normalisation) -> SomeScores:
    data = results.data.drop_vars("magnitude", errors="ignore").assign(
        score=("record", scores),
        higher_is_better=("instance", np.zeros(len(results.instances), dtype=bool)),
    )
    note = f"Normalised {results.reading.score_name} ({results.direction}): {record.description}."
    reading = replace(results.reading, score_name=_SCORE_NAMES[record.method]).noting(note)
    return replace(results, data=data, reading=reading, normalisation=record)


def logged_losses(results: Scores) -> tuple[Floats, Floats]:
    """The lowest and highest finite loss on each instance at any effort, or NaN if it has none."""
    instance = results.data["instance_index"].values
    lowest, highest = _extremes(results, record_losses(results), instance)
    sign = np.where(results.data["higher_is_better"].values, -1.0, 1.0)
    for steps in results.traces.steps.values() if results.traces is not None else ():
        of_step = instance[steps.record]
        low, high = _extremes(results, sign[of_step] * steps.score, of_step)
        lowest, highest = np.fmin(lowest, low), np.fmax(highest, high)
    return lowest, highest


def _extremes(results: Scores, loss: Floats, instance: Ints) -> tuple[Floats, Floats]:
    finite = np.isfinite(loss)
    lowest, highest = np.full((2, len(results.instances)), np.nan)
    np.fmin.at(lowest, instance[finite], loss[finite])
    np.fmax.at(highest, instance[finite], loss[finite])
    return lowest, highest


def in_words(values: PerInstance | None, default: str = "") -> str:
    """What a user gave for each instance, for captions."""
    if values is None:
        return default
    if isinstance(values, str):
        return f"each instance's '{values}'"
    return f"{values:.12g}" if isinstance(values, Real) else "the value given for each instance"


def _instances(results: Scores, marked: Bools) -> str:
    return listing(results.descriptors.index[marked])


def _refuse_zero_reference(results: Scores, best: Floats) -> None:
    if (best == 0).any():
        raise InputError(
            f"The reference is 0 on {_instances(results, best == 0)}, and a percentage of 0 does "
            'not exist. Normalise by "projection" between two bounds instead.'
        )


def _refuse_bad_bounds(results: Scores, bad: Bools) -> None:
    if bad.any():
        raise InputError(
            f"The worst bound is no worse than the reference on {_instances(results, bad)} "
            f"({results.direction}). Give the good end as `reference=` and the bad end as `worst=`."
        )


def _warn_beyond(results: Scores, beyond: Bools, cause: str, effect: str) -> None:
    if beyond.any():
        warn(
            f"Some scores on {_instances(results, beyond)} are {cause} ({results.direction}), so "
            f"their normalised values {effect}. Check the bound and the direction."
        )
