"""Checking the options of a fit against the results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.formatting import value_text
from bayesrank._core.options import Option
from bayesrank._core.validation import check_choice, check_nonnegative
from bayesrank.data.descriptors.strata import Strata, stratify
from bayesrank.data.normalisation import per_instance
from bayesrank.data.rankings.gaps import count_gaps, never_ran
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list, descriptor_name, positions_of, subset
from bayesrank.data.units.table import InstanceWeights
from bayesrank.models.evidence import Evidence, evidence_of
from bayesrank.models.groups import importance_of
from bayesrank.models.settings import FIT_OPTIONS, OPTION_OF_SETTING, Settings, check_names
from bayesrank.models.terms import StrataTerm

Prior: TypeAlias = float | Mapping[str, float] | ArrayLike | Literal["learned"]
Shares: TypeAlias = Mapping[Any, float] | ArrayLike | Literal["equal", "observed"]
Names: TypeAlias = str | Sequence[str] | None

SMALLEST_PRIOR, LARGEST_PRIOR = 1e-3, 1e6
MAX_ALGORITHMS = 2000
MAX_STORED_VALUES = 400_000_000


def checked_evidence(results: Results, options: Mapping[str, object]) -> Evidence:
    """The evidence for a fit with these of its `options`, and the defaults of the others.

    An algorithm without any score is left out, with a note.
    """
    for name in options.keys() - FIT_OPTIONS.keys():
        raise unknown_name("option of the fits", name, FIT_OPTIONS)
    given = {
        setting: _checked(option, options.get(option.name, option.default), results)
        for setting, option in OPTION_OF_SETTING.items()
    }
    # These two wait for the algorithms that are kept, and for the strata.
    concentrations, shares = (
        _concentrations(given.pop("prior"), results.algorithms),
        given.pop("shares"),
    )
    ran = count_gaps(results)["instances"].to_numpy() < len(results.instances)
    if given["missing"] == "skip" and not ran.all():
        idle = [never_ran(name) for name in np.array(results.algorithms)[~ran]]
        results = subset(results, np.ones(len(results.instances), dtype=bool), ran)
        reading = replace(results.reading, left_out=(*results.reading.left_out, *idle))
        results = replace(results, reading=reading)
        if concentrations != "learned":
            concentrations = tuple(np.array(concentrations)[ran].tolist())
    given["instance_weights"] = _instance_weights(given["instance_weights"], results)
    if given["factors"] and set(concentrations) != {1}:
        raise InputError(
            "With `factors=` the weights follow from the effects, so there is no Dirichlet for "
            "`prior=` to set. Leave one of the two out."
        )
    settings = Settings(prior=None if given["factors"] else concentrations, **given)
    strata = stratify(results, settings.by) if settings.by else None
    _check_structure(results, settings, strata, shares)
    if strata:
        sizes = np.bincount(strata.of_instance, importance_of(results, settings))
        settings = replace(settings, shares=_shares(shares, strata, sizes))
    evidence = evidence_of(results, settings)
    _check_size(evidence)
    return evidence


def options_of(evidence: Evidence) -> dict[str, Any]:
    """The options of `bayesrank.fit` behind `evidence`, in a form that suits a larger study too."""
    settings, strata, results = evidence.settings, evidence.model.find(StrataTerm), evidence.results
    options = {option.name: getattr(settings, name) for name, option in OPTION_OF_SETTING.items()}
    options |= {"shares": "equal", "model": evidence.model.family.name}
    if settings.prior is None:
        del options["prior"]
    elif settings.prior != "learned":
        by_name = dict(zip(results.algorithms, settings.prior, strict=True))
        options["prior"] = by_name if len(set(settings.prior)) > 1 else settings.prior[0]
    if strata and settings.shares:
        by_label = dict(zip(strata.labels, settings.shares, strict=True))
        options["shares"] = "observed" if strata.by_size else by_label
    return options


def same_strata(evidence: Evidence, by: object) -> bool:
    """Whether `by` names the descriptors that the strata have."""
    names = [name.casefold() for name in check_names("by", by)]
    return names == [name.casefold() for name in evidence.settings.by]


def _checked(option: Option, value: Any, results: Results) -> Any:
    if option.choices:
        value = bool(value) if isinstance(value, np.bool_) else value
        check_choice(option.name, value, option.choices)
    if option.check:
        value = option.check(option.name, value)
    if option.refers_to == "descriptors":
        value = tuple(dict.fromkeys(descriptor_name(results, name) for name in value))
    return value


def _instance_weights(weights: InstanceWeights, results: Results) -> InstanceWeights:
    """As they can be saved: a descriptor's own name, or a plain number by instance."""
    if isinstance(weights, Mapping | pd.Series):
        numbers = per_instance(results, weights, "instance_weights").tolist()
        return dict(zip(results.instances, numbers, strict=True))
    return descriptor_name(results, weights) if isinstance(weights, str) else weights


def _concentrations(
    prior: Prior, algorithms: tuple[str, ...]
) -> tuple[float, ...] | Literal["learned"]:
    if isinstance(prior, str) and prior == "learned":
        return "learned"
    if isinstance(prior, Mapping | pd.Series):
        given = {str(name): value for name, value in prior.items()}
        positions_of(given, algorithms, "algorithm")
        if lacking := [name for name in algorithms if name not in given]:
            raise InputError(f"`prior=` has no number for {listing(lacking)}. Give one for each.")
        values = [given[name] for name in algorithms]
    else:
        one = isinstance(prior, str) or np.ndim(prior) == 0
        values = [prior] * len(algorithms) if one else as_list(prior)
    if len(values) != len(algorithms):
        raise InputError(
            f"`prior=` has {len(values)} numbers for {len(algorithms)} algorithms. Give one "
            f"number, or one for each of {listing(algorithms)}, in that order."
        )
    for name, value in zip(algorithms, values, strict=True):
        usable = isinstance(value, Real) and not isinstance(value, bool)
        if not usable or not SMALLEST_PRIOR <= float(value) <= LARGEST_PRIOR:
            raise InputError(
                f"`prior=` is {value} for '{name}'. Give a positive number, from {SMALLEST_PRIOR} "
                f'to {LARGEST_PRIOR:,.0f}, or `prior="learned"`.'
            )
    return tuple(float(value) for value in values)


def _check_structure(
    results: Results, settings: Settings, strata: Strata | None, shares: Shares
) -> None:
    algorithms = results.algorithms
    if len(algorithms) < 2:
        raise InputError(
            f"{results.reading.source} has scores of one algorithm only, "
            f"'{algorithms[0]}', so there is nothing to rank. Give at least two."
        )
    if not settings.by and (
        settings.independent or not (isinstance(shares, str) and shares == "equal")
    ):
        option = "`independent=True`" if settings.independent else "`shares=`"
        raise InputError(f"{option} concerns strata. Name their descriptor in `by=`.")
    if strata and len(strata.labels) == 1:
        raise InputError(
            f"Every instance has {strata.labels[0]}, so there is one stratum only. Leave out `by=`."
        )


def _check_size(evidence: Evidence) -> None:
    settings, n_algorithms = evidence.settings, len(evidence.results.algorithms)
    if n_algorithms > MAX_ALGORITHMS:
        raise InputError(
            f"There are {n_algorithms:,} algorithms, and a fit takes at most {MAX_ALGORITHMS:,}. "
            "Select fewer, or check that algorithms and instances are not swapped."
        )
    n_groups = len(evidence.model.coords.get("stratum", ())) or 1
    if settings.chains * settings.draws * n_groups * n_algorithms > MAX_STORED_VALUES:
        coarser = ", or a coarser descriptor" if n_groups > 1 else ""
        raise InputError(
            f"{settings.chains} chains of {settings.draws:,} draws of {n_groups * n_algorithms:,} "
            f"weights pass the limit of {MAX_STORED_VALUES:,} values. Use fewer `draws=`{coarser}."
        )
    if not evidence.rankings.informative.any():
        raise InputError(
            "No two algorithms meet on an instance where one of them finished, so there is nothing "
            "to rank. Check that `instance=` names the column that the algorithms have in common."
        )


def _shares(shares: Shares, strata: Strata, sizes: Floats) -> tuple[float, ...] | None:
    if isinstance(shares, str):
        check_choice("shares", shares, ("equal", "observed"))
        if shares == "equal":
            return None
        shares = sizes
    if isinstance(shares, Mapping | pd.Series):
        values = _shares_by_name(dict(shares.items()), strata)
    else:
        values = as_list(shares)
    if len(values) != len(strata.labels):
        raise InputError(
            f"`shares=` has {len(values)} numbers for {len(strata.labels)} strata. Give one for "
            f"each of {listing(strata.labels)}, in that order."
        )
    numbers = [check_nonnegative("shares", value) for value in values]
    if sum(numbers) == 0:
        raise InputError("Every number in `shares=` is 0. Give some stratum a positive share.")
    return tuple(number / sum(numbers) for number in numbers)


def _shares_by_name(shares: dict[Any, Any], strata: Strata) -> list[Any]:
    """Keys are the strata's labels, or their descriptors' values."""
    labels: dict[tuple[str, ...], str] = {(label,): label for label in strata.labels}
    for label, *values in strata.values.itertuples():
        labels[tuple(map(value_text, values))] = label
    by_label = {}
    for key, share in shares.items():
        spelt = tuple(map(value_text, as_list(key)))
        if spelt not in labels:
            raise unknown_name("stratum", key, strata.labels)
        by_label[labels[spelt]] = share
    if lacking := [label for label in strata.labels if label not in by_label]:
        raise InputError(
            f"`shares=` lacks {listing(lacking)}. Give each stratum a share, if only 0."
        )
    return [by_label[label] for label in strata.labels]
