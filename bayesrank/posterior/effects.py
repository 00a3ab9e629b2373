"""`Effects`: which component of the algorithms matters, and which of its levels is best."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, unknown_name
from bayesrank._core.formatting import mark
from bayesrank._core.reprs import Printable, Section
from bayesrank.models.confounding import Confounding, variation_shares
from bayesrank.models.terms import FactorsTerm
from bayesrank.models.terms.factors import CELL, LEVEL, Component
from bayesrank.models.terms.strata import STRATUM
from bayesrank.posterior.convergence import mcse_of_mean
from bayesrank.posterior.display import study_text
from bayesrank.posterior.estimate import (
    IntervalKind,
    check_interval,
    credible_interval,
    interval_text,
)
from bayesrank.posterior.state import FitState

RESIDUAL = "(residual)"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Effects(Printable):
    """The effects of the algorithms' components. Get one from `Fit.effects`.

    Effects are log-weights. Of two algorithms that differ only in a level whose effect is larger
    by d, that one has exp(d) times the odds of beating the other, before their residuals.

    Attributes
    ----------
    levels : pandas.DataFrame
        Indexed by (`factor`, `level`).

        - `effect`, `ci_low`, `ci_high`: against the mean of the factor's levels.
        - `prob_best_level`: the probability that it has its factor's largest effect.
        - `n_algorithms`: how many have this level.
        - `confounded`: whether the design leaves a part of the effect to the prior.
    shares : pandas.DataFrame
        A row per factor and interaction, by falling `share`, and a last one for the residual.

        - `share`, `ci_low`, `ci_high`: of the variation of the algorithms' log-weights.
        - `confounded_with`: the components with which it has variation in common that no number
          of instances could assign. That is divided evenly.
    interactions : pandas.DataFrame
        Like `levels`, for each pair of levels that was run: what it adds to their main effects.
    residuals : pandas.DataFrame
        For each algorithm, what it adds to all of its effects.
    notes : tuple of str
        What is confounded with what.
    caption : str
        The study's size, direction and scope, and the kind of interval.
    level : float
    interval : str
        As they were asked for.
    """

    levels: pd.DataFrame
    shares: pd.DataFrame
    interactions: pd.DataFrame
    residuals: pd.DataFrame
    notes: tuple[str, ...]
    caption: str
    level: float
    interval: IntervalKind
    _draws: dict[Component, Floats] = field(repr=False)
    _confounding: Confounding = field(repr=False)

    _most_rows = 40

    def pairwise(self, factor: str) -> pd.DataFrame:
        """Each level of a factor against each other one, indexed by (`level`, `opponent`).

        The columns are `difference`, `ci_low`, `ci_high`, `prob_better` and `confounded`. The data
        may settle a difference although both effects are confounded.
        """
        named = {each.name: each for each in self._draws if len(each.factors) == 1}
        if factor not in named:
            raise unknown_name("factor", factor, named)
        draws, names = self._draws[named[factor]], np.array(named[factor].levels, dtype=object)
        first, second = np.nonzero(~np.eye(len(names), dtype=bool))
        differences = draws[..., first] - draws[..., second]
        index = pd.MultiIndex.from_arrays([names[first], names[second]], names=[LEVEL, "opponent"])
        table = _described(differences, "difference", index, self.level, self.interval)
        _add_probability(table, "prob_better", differences > 0)
        table["confounded"] = self._confounding.of_differences(named[factor])[first, second]
        return table

    def _sections(self) -> list[Section]:
        return [
            f"{self.caption} Each component's share of the variation:",
            without_idle_marks(self.shares),
            "Each level's effect, and the probability that it is its factor's best:",
            without_idle_marks(self.levels),
            *self.notes,
        ]


def without_idle_marks(table: pd.DataFrame) -> pd.DataFrame:
    """A table for reading: without the columns on confounding, if nothing is confounded."""
    marks = table.columns.intersection(["confounded", "confounded_with"])
    return table.drop(columns=[name for name in marks if not table[name].astype(bool).any()])


def effects(state: FitState, level: float, interval: IntervalKind) -> Effects:
    """See `Fit.effects`."""
    check_interval(level, interval)
    term = state.model.need(FactorsTerm)
    values = _values(state)
    draws: dict[Component, Floats] = {}
    for dim, components in term.components.items():
        ends = np.cumsum([len(each.levels) for each in components])
        for each, free in zip(components, np.split(values[dim], ends[:-1], axis=-1), strict=True):
            draws[each] = free @ each.centring
    confounding = Confounding(list(draws))

    def by_level(components: list[Component]) -> pd.DataFrame:
        keys = [(each.name, name) for each in components for name in each.levels]
        index = pd.MultiIndex.from_tuples(keys, names=["factor", LEVEL])
        own = [draws[each] for each in components]
        table = _described(np.concatenate(own, axis=-1), "effect", index, level, interval)
        is_best = np.concatenate([x == x.max(axis=-1, keepdims=True) for x in own], axis=-1)
        _add_probability(table, "prob_best_level", is_best)
        counts = np.concatenate([each.membership.sum(axis=1) for each in components])
        table["n_algorithms"] = counts.astype(int)
        table["confounded"] = np.concatenate([confounding.of_levels(c) for c in components])
        return table

    levels = by_level(term.components[LEVEL])
    interactions = by_level(term.components[CELL]) if term.pairs else levels.iloc[:0]
    algorithms = pd.Index(state.model.algorithms, name="algorithm")
    residuals = _described(values["algorithm"], "residual", algorithms, level, interval)
    names = pd.Index([*(each.name for each in draws), RESIDUAL], name="component")
    shares = _described(_shares(term, values), "share", names, level, interval)
    shares["confounded_with"] = [
        *(", ".join(other.name for other in confounding.partners(each)) for each in draws),
        "",
    ]
    order = [*np.argsort(-shares["share"].to_numpy()[:-1], kind="stable"), len(draws)]
    return Effects(
        levels=levels,
        shares=shares.iloc[order],
        interactions=interactions.drop(columns="prob_best_level"),
        residuals=residuals.sort_values("residual", ascending=False, kind="stable"),
        notes=tuple(confounding.notes),
        caption=caption(state, level, interval),
        level=level,
        interval=interval,
        _draws=draws,
        _confounding=confounding,
    )


def _values(state: FitState) -> dict[str, Floats]:
    """The term's parts by their last dimension, of shape (chain, draw, that dimension)."""
    model, mixture = state.model, state.mixture
    if state.focus.fixed or (state.focus and not model.copies):
        raise InputError(
            f"The effects are common to all instances, so this fit has none for "
            f"{state.focus.label}. Ask the whole fit, or fit that part alone: by `select`, or "
            "with `by=` and `independent=True`."
        )
    shares = np.ones(1)
    if model.copies:
        shares = np.bincount(
            mixture.groups.columns[STRATUM], mixture.shares, *model.shape(model.copies)
        )
    shape = (state.posterior.sizes["chain"], state.posterior.sizes["draw"], -1)
    return {
        part.along: (shares @ mixture.values(part, np.arange(mixture.n_draws))).reshape(shape)
        for part in model.parts
        if part.term == FactorsTerm.name and part.loadings[-1]
    }


def _shares(term: FactorsTerm, values: dict[str, Floats]) -> Floats:
    """Of shape (chain, draw, component), with the residual last."""
    residuals = values["algorithm"].reshape(-1, values["algorithm"].shape[-1])
    squares = [
        variation_shares(components, (values[dim] @ term.designs[dim]).reshape(residuals.shape))
        for dim, components in term.components.items()
    ]
    joined = np.column_stack([*squares, (residuals**2).sum(axis=1)]).clip(min=0)
    return (joined / joined.sum(axis=1, keepdims=True)).reshape(*values[LEVEL].shape[:2], -1)


def _described(
    draws: Floats, name: str, index: pd.Index, level: float, interval: IntervalKind
) -> pd.DataFrame:
    by_row = np.ascontiguousarray(np.moveaxis(draws, -1, 0))
    low, high = credible_interval(by_row.reshape(len(index), -1), level, interval)
    table = pd.DataFrame({name: by_row.mean(axis=(1, 2)), "ci_low": low, "ci_high": high}, index)
    return mark(table, estimates=table.columns, mcse=float(mcse_of_mean(by_row).max()))


def _add_probability(table: pd.DataFrame, name: str, holds: np.ndarray) -> None:
    table[name] = holds.mean(axis=(0, 1))
    # Half of the draws are about as many as are effective.
    mark(table, probabilities=[name], mcse=0.5 / np.sqrt(holds[..., 0].size / 2))


def caption(state: FitState, level: float, interval: IntervalKind, opening: str = "") -> str:
    """What the effects are of. See `study_text` for `opening`."""
    model = state.model
    of_places = " of the places after the first" if len(model.family.stages) > 1 else ""
    where = [text for term in model.terms if (text := term.reference(state.focus))]
    return (
        f"{study_text(state, opening)} "
        f"Effects are on the log-weights{', '.join([of_places, *where])}, and a larger one is "
        f"better. Credible intervals are {interval_text(level, interval)}s."
    )
