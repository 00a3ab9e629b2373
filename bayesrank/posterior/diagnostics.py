"""Whether the draws can be trusted."""

from dataclasses import dataclass
from itertools import compress, product

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import chdtri

from bayesrank._core.arrays import SAFE_LOG_WEIGHT, Bools, Floats, spans
from bayesrank._core.errors import ConvergenceWarning, listing
from bayesrank._core.formatting import counted, format_count, format_estimate, mark
from bayesrank._core.notes import advised
from bayesrank.models.terms import Intercept, StrataTerm
from bayesrank.posterior.convergence import FEWEST_DRAWS, mcse_of_mean, rhat_and_ess
from bayesrank.posterior.state import FitState

RHAT_LIMIT = 1.01
FEWEST_EFFECTIVE_DRAWS = 400
_FALSE_ALARM_RATE = 0.02
_COLUMNS = ["rhat", "ess_bulk", "ess_tail", "mcse"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Diagnostics:
    """How well the chains mixed. The figures cover both tables.

    Attributes
    ----------
    algorithms : pandas.DataFrame
        Per algorithm's weight: `rhat`, `ess_bulk`, `ess_tail`, `mcse` (the Monte Carlo standard
        error of `prob_best`), and `converged`.
    parameters : pandas.DataFrame
        The same for the rest of the model, such as `tau` and each stratum's weights. It is empty
        for the flat model.
    max_rhat, min_ess_bulk, min_ess_tail : float
        The worst values.
    divergences : int or None
        How many draws ended a divergent trajectory. None if draws made elsewhere do not say.
    chains, draws : int
        How many chains there are, and draws in each.
    converged : bool
        Whether there is no cause for a `ConvergenceWarning`.
    """

    algorithms: pd.DataFrame
    parameters: pd.DataFrame
    max_rhat: float
    min_ess_bulk: float
    min_ess_tail: float
    divergences: int | None
    chains: int
    draws: int
    converged: bool

    def __repr__(self) -> str:
        divergences = "no record of divergences"
        if self.divergences is not None:
            divergences = counted(self.divergences, "divergence")
        return (
            f"{'Converged' if self.converged else 'NOT converged'}: {self.chains} x {self.draws:,} "
            f"draws, largest R-hat {format_estimate(self.max_rhat)}, smallest ESS "
            f"{_size(self.min_ess_bulk)} (bulk) and {_size(self.min_ess_tail)} (tail), "
            f"{divergences}."
        )


def diagnose(state: FitState) -> Diagnostics:
    """Diagnose the weights, and every other variable that the answers rest on."""
    posterior = state.posterior
    chains, draws = posterior.sizes["chain"], posterior.sizes["draw"]
    names, theirs = _parameters(state), _own_variables(state)
    numbers = np.concatenate(
        [
            _statistics(posterior["log_weights"].values, as_weights=True),
            *(_statistics(posterior[name].values, as_weights="weights" in name) for name in names),
            *(_statistics(values, as_weights=False) for values, _ in theirs),
        ]
    )
    rhat, ess_bulk, ess_tail, _, saturated = numbers.T
    mixed = _mixed(rhat, np.minimum(ess_bulk, ess_tail), chains) | saturated.astype(bool)
    diverging = state.sample_stats.get("diverging")
    divergences = None if diverging is None else int(diverging.values.sum())

    def table(rows: slice, labels: list[str], name: str) -> pd.DataFrame:
        columns = dict(zip(_COLUMNS, numbers[rows, :-1].T, strict=True), converged=mixed[rows])
        return mark(pd.DataFrame(columns, index=pd.Index(labels, name=name)), estimates=["rhat"])

    algorithms = list(state.evidence.results.algorithms)
    labels = [
        label for name in names for label in _labels(posterior[name], name.replace("log_", ""))
    ]
    labels += [label for _, own in theirs for label in own]
    return Diagnostics(
        algorithms=table(slice(len(algorithms)), algorithms, "algorithm"),
        parameters=table(slice(len(algorithms), None), labels, "parameter"),
        max_rhat=float(np.fmax.reduce(rhat)),
        min_ess_bulk=float(ess_bulk.min()),
        min_ess_tail=float(ess_tail.min()),
        divergences=divergences,
        chains=chains,
        draws=draws,
        converged=bool(mixed.all()) and not divergences,
    )


def convergence_warnings(diagnostics: Diagnostics, state: FitState) -> list[ConvergenceWarning]:
    """What is wrong with the draws, where, and what to do about it."""
    messages: list[str] = []
    if diagnostics.draws < FEWEST_DRAWS:
        messages.append(
            advised("There are too few draws to tell whether they converged.", "Use `draws=1000`.")
        )
    elif not all(t["converged"].all() for t in (diagnostics.algorithms, diagnostics.parameters)):
        messages.append(_mixing_message(diagnostics))
    if diagnostics.divergences:
        remedy = "a larger `prior=`" if state.model.find(Intercept) else "a simpler model"
        if (strata := state.model.find(StrataTerm)) and strata.parts:
            remedy = f"fewer strata in `by=`, `independent=True`, or {remedy}"
        messages.append(
            advised(
                f"{diagnostics.divergences:,} of {diagnostics.chains * diagnostics.draws:,} draws "
                "diverged, so the sampler may have missed part of the posterior.",
                f"See whether another `rng=` gives the same answer, or try {remedy}.",
            )
        )
    return [ConvergenceWarning(message) for message in messages]


def _parameters(state: FitState) -> list[str]:
    """The variables beside the overall weights. A scaled one shows in the weights that it makes."""
    parts = state.model.parts
    own = [part.variable.recorded for part in parts if part.variable.prior and not part.scale]
    others = [v.recorded for v in state.model.variables if all(v != p.variable for p in parts)]
    names = dict.fromkeys(["stratum_log_weights", *own, *reversed(others)])
    return [name for name in names if name != "log_weights" and name in state.posterior]


def _own_variables(state: FitState) -> list[tuple[Floats, list[str]]]:
    """Those of a user's model, with their labels, but for the cells that it holds fixed."""
    found = []
    for name, variable in state.own.get("posterior", xr.Dataset()).items():
        values = variable.values.reshape(*variable.shape[:2], -1).astype(float)
        moves = np.isfinite(values).all(axis=(0, 1)) & (values != values[0, 0]).any(axis=(0, 1))
        if moves.any():
            found.append((values[..., moves], list(compress(_labels(variable, str(name)), moves))))
    return found


def _statistics(values: Floats, *, as_weights: bool) -> Floats:
    """Per quantity of (chain, draw, ...): `_COLUMNS`, and whether it is a weight of exactly 1.

    Such a weight never changes, through no fault of the sampler, and the others speak for it.
    """
    quantities = values.reshape(*values.shape[:2], -1)
    rows = []
    for span in spans(quantities.shape[2], quantities[..., 0].size, 2**15):
        ranked = draws = np.ascontiguousarray(np.moveaxis(quantities[..., span], 2, 0))
        saturated = as_weights & (draws == 0).all(axis=(1, 2))
        if as_weights:
            # Weights that round to 0 or 1 tie, where their logarithms still differ.
            rounded = ((draws < SAFE_LOG_WEIGHT) | (draws > -1e-12)).any(axis=(1, 2), keepdims=True)
            draws = np.exp(draws)
            ranked = np.where(rounded, ranked, draws)
        rows.append(np.column_stack([*rhat_and_ess(ranked), mcse_of_mean(draws), saturated]))
    return np.concatenate(rows)


def _mixed(rhat: Floats, ess: Floats, chains: int) -> Bools:
    """Which quantities have enough effective draws, and an R-hat that chance explains.

    For chains that mix, (R-hat^2 - 1) x ESS is roughly chi-square, so among hundreds of quantities
    some pass 1.01 by chance alone. The limit rises just enough to allow for that.
    """
    by_chance = np.sqrt(1 + chdtri(2 * chains - 1, _FALSE_ALARM_RATE / len(rhat)) / ess)
    return (ess >= FEWEST_EFFECTIVE_DRAWS) & (rhat <= np.maximum(RHAT_LIMIT, by_chance))


def _labels(variable: xr.DataArray, name: str) -> list[str]:
    keys = product(*(variable[dim].values.tolist() for dim in variable.dims[2:]))
    return [f"{name}[{', '.join(map(str, key))}]" if key else name for key in keys]


def _mixing_message(diagnostics: Diagnostics) -> str:
    """The variables' names mean nothing to a paper's readers, so the remedy has them."""
    tables = (diagnostics.algorithms, diagnostics.parameters)
    poor = pd.concat([table[~table["converged"]].sort_values("ess_bulk") for table in tables])
    where, ess = f"`fit.diagnostics` marks {listing(poor.index, 5)}.", smallest_ess(diagnostics)
    if poor["rhat"].isna().all():
        return advised(
            "Some draws never change, so they may not represent the posterior.",
            f"Fit again with another `rng=` or a larger `prior=`. {where}",
        )
    rhat, least = format_estimate(diagnostics.max_rhat), FEWEST_EFFECTIVE_DRAWS
    faults = [f"the largest R-hat is {rhat} (it should be at most {RHAT_LIMIT})"]
    faults *= bool(poor["rhat"].max() > RHAT_LIMIT)
    if ess < least:
        faults += [
            f"the smallest effective sample size is {ess:,.0f} (it should be {least} or more)"
        ]
    factor = int(np.clip(np.ceil(2 * least / max(ess, 1)), 2, 10))
    return advised(
        f"The draws have not converged: {' and '.join(faults) or 'some never change'}.",
        f"Fit again with `draws={max(factor * diagnostics.draws, 1000)}`. {where}",
    )


def smallest_ess(diagnostics: Diagnostics) -> float:
    """Rounded down, so that it never seems to reach a limit that it missed."""
    return float(np.floor(min(diagnostics.min_ess_bulk, diagnostics.min_ess_tail)))


def _size(ess: float) -> str:
    return format_count(np.floor(ess))
