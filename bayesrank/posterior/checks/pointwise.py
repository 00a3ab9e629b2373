"""The log-likelihood of each unit of evidence, as ArviZ's cross-validation needs it."""

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Floats, check_dense, place_in_group
from bayesrank._core.errors import InputError
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.posterior.state import FitState


def copies_of(rankings: Rankings) -> np.ndarray:
    """How many units each label stands for, in whole ones."""
    return np.ceil(rankings.copies).astype(int)


def one_unit_log_likelihood(state: FitState, rankings: Rankings) -> Floats:
    """Of shape (draw, label): that of a single unit, however many the label stands for."""
    mixture, likelihood = state.mixture, state.model.family.unit_log_likelihood
    group = mixture.groups.of_instance
    by_label = np.concatenate([likelihood(block, rankings, group) for block in mixture.blocks()])
    return np.asarray(by_label / copies_of(rankings))


def log_likelihood_group(state: FitState) -> xr.Dataset:
    """ArviZ's `log_likelihood` group, for the covered units that compare anything."""
    rankings = informative_units(state.rankings)
    if not len(rankings.unit_count):
        raise InputError(
            "This fit covers no instance on which algorithms were compared, so it has no "
            "log-likelihood. Use the whole fit, or a stratum that was observed."
        )
    copies, posterior = copies_of(rankings), state.posterior
    shape = (posterior.sizes["chain"], posterior.sizes["draw"], int(copies.sum()))
    check_dense(shape, "Fit with fewer `draws=`.")
    values = np.repeat(one_unit_log_likelihood(state, rankings), copies, axis=1)
    labels = unit_names(rankings)
    return xr.Dataset(
        {"orderings": (("chain", "draw", "unit"), values.reshape(shape))},
        coords={"chain": posterior["chain"], "draw": posterior["draw"], "unit": labels},
    )


def unit_names(rankings: Rankings) -> list[str]:
    """A name for each copy of each unit."""
    copies = copies_of(rankings)
    numbers = place_in_group(np.cumsum(copies) - copies, int(copies.sum())) + 1
    units = zip(rankings.unit_labels.repeat(copies), numbers, copies.repeat(copies), strict=True)
    return [label if total == 1 else f"{label} ({n} of {total})" for label, n, total in units]


def informative_units(rankings: Rankings) -> Rankings:
    """Without the units that compare nothing, whose likelihood is 1 whatever the weights."""
    telling = np.bincount(rankings.unit_index, rankings.informative, len(rankings.unit_count)) > 0
    return rankings if telling.all() else rankings.take(telling[rankings.unit_index])
