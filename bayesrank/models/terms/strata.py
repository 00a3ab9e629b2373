"""Strata with weights of their own: around the common ones, or each fitted alone."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import joined, value_text
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list, matching_instances
from bayesrank.models.groups import Focus, Groups, importance_of
from bayesrank.models.parameters import UNSEEN, Basis, Part, Variable, spread
from bayesrank.models.settings import Settings
from bayesrank.models.terms.term import Columns, Term

TAU_SCALE = 1.0
STRATUM = "stratum"


@dataclass(frozen=True, kw_only=True)
class StrataTerm(Term):
    """`given_shares` is None for equal ones, and `by_size` says that they are the observed ones.

    `independent` strata add nothing: each has its own copy of every variable of the model.
    Nor do those that are not `modelled`, which only group the answers of a user's own model.
    """

    name = "strata"
    lacking = "This fit has no strata. Fit with `by=` to get them."
    rows = (STRATUM,)
    partitions = True

    by: tuple[str, ...]
    labels: tuple[str, ...]
    independent: bool
    given_shares: tuple[float, ...] | None
    by_size: bool
    modelled: bool = True

    @classmethod
    def of(cls, results: Results, settings: Settings) -> tuple[Self, Columns] | None:
        if not settings.by:
            return None
        strata = stratify(results, settings.by)
        sizes = np.bincount(strata.of_instance, importance_of(results, settings))
        shares = np.array(settings.shares or np.ones(len(sizes)))
        term = cls(
            by=settings.by,
            labels=tuple(strata.labels),
            independent=settings.independent,
            given_shares=settings.shares,
            by_size=bool(np.allclose(shares / shares.sum(), sizes / sizes.sum(), 1e-12, 0)),
        )
        return term, {STRATUM: strata.of_instance}

    @property
    def parts(self) -> list[Part]:
        z = Variable(name="z", prior="ZeroSumNormal", dims=(STRATUM, "algorithm"))
        is_added = self.modelled and not self.independent
        return [Part(term=self.name, variable=z, scale="tau")] * is_added

    @property
    def hyperparameters(self) -> list[Variable]:
        return [spread("tau", TAU_SCALE)] * len(self.parts)

    @property
    def coords(self) -> dict[str, list[str]]:
        return {STRATUM: list(self.labels)}

    def basis(self, groups: Groups) -> Basis:
        return Basis(rows=groups.columns[STRATUM][:, None], values=np.ones((len(groups), 1)))

    def shares(self, groups: Groups) -> Floats:
        stratum = groups.columns[STRATUM]
        shares = np.array(self.given_shares or np.ones(len(self.labels)))
        within = groups.sizes / np.bincount(stratum, groups.sizes)[stratum]
        return np.asarray(shares[stratum] / shares.sum() * within)

    def covered(self, focus: Focus) -> tuple[int, ...]:
        """The observed strata that `focus` covers."""
        if STRATUM in focus.fixed:
            return ()
        return focus.kept.get(STRATUM, tuple(range(len(self.labels))))

    def one(self, focus: Focus, stratum: int) -> Focus:
        """The part of `focus` in one stratum."""
        return focus.narrowed(self.name, self.labels[stratum], kept={STRATUM: (stratum,)})

    def unseen(self, focus: Focus) -> Focus:
        """The same in a stratum that is like the observed ones."""
        if not self.modelled:
            raise InputError(
                "Only your model knows how strata vary, so this fit says nothing of a new one. "
                "Draw its weights there, with `pm.sample_posterior_predictive`."
            )
        if self.independent:
            raise InputError(
                "Independent strata say nothing of a new one. Leave out `independent=`."
            )
        if STRATUM in focus.kept:
            raise InputError(
                "A new stratum is like any of the strata, not only those with "
                f"{focus.labels[self.name]}. Ask the whole fit."
            )
        return focus.narrowed(self.name, "a new stratum", fixed={STRATUM: UNSEEN})

    def select(
        self, focus: Focus, values: dict[str, Any], results: Results, groups: Groups
    ) -> Focus:
        if not values:
            return focus
        label = ", ".join(
            f"{name}={' or '.join(map(value_text, as_list(x)))}" for name, x in values.items()
        )
        matching = matching_instances(results, values)
        values.clear()
        of_instance = groups.columns[STRATUM][groups.of_instance]
        strata = np.unique(of_instance[matching])
        if np.isin(of_instance[~matching], strata).any():
            raise InputError(
                f"{label} cuts across the strata, which are by {listing(self.by)}. Ask about "
                "those, or add the descriptor to `by=`."
            )
        if STRATUM in focus.kept:
            strata = np.intersect1d(strata, focus.kept[STRATUM])
            label = f"{focus.labels[self.name]}, {label}"
        if not len(strata):
            raise InputError(f"No stratum has {label}. Choose from {listing(self.labels)}.")
        if len(strata) > 1 and self.given_shares and not np.array(self.given_shares)[strata].any():
            raise InputError(
                f"Every stratum with {label} has a share of 0. Ask about one at a time."
            )
        return focus.narrowed(self.name, label, kept={STRATUM: tuple(strata.tolist())})

    def scope(self, focus: Focus, groups: Groups) -> str:
        by, n_strata = joined(self.by), len(self.covered(focus))
        if n_strata < 2:
            return ""
        given = "by their sizes" if self.by_size else "by the given shares"
        return (
            f"over {n_strata:,} strata of {by} counted {given if self.given_shares else 'equally'}"
        )

    def reference(self, focus: Focus) -> str:
        if not self.independent:
            return f"common to the strata of {joined(self.by)}"
        covered = self.covered(focus)
        if len(covered) == 1:
            return f"with {self.labels[covered[0]]}"
        return f"averaged over {len(covered):,} strata of {joined(self.by)}"

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        each = f"Each of the {len(self.labels):,} strata of {joined(self.by)}"
        model = (
            f"{each} had its own log-weights, which deviated from common ones by zero-sum normal "
            f"terms whose scale had a half-normal({TAU_SCALE:g}) prior."
        )
        overall = "The strata counted equally in the overall answer."
        if self.given_shares:
            pairs = zip(self.labels, self.given_shares, strict=True)
            shares = "; ".join(f"{label}: {share:.3g}" for label, share in pairs)
            overall = f"The strata counted in the overall answer by these shares: {shares}."
        if not self.modelled:
            return [f"{each} had an answer of its own.", overall]
        return [f"{each} was fitted alone." if self.independent else model, overall]
