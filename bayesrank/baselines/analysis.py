"""A whole classical analysis: the tables that belong together under one set of options."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_number
from bayesrank._core.validation import Seed
from bayesrank.baselines.arrays.corrections import Correction
from bayesrank.baselines.blocks.captions import WHOLE_STUDY, notes_by_stratum, stacked
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import By, Treatment
from bayesrank.baselines.estimates import describe_strata, success_rates
from bayesrank.baselines.overall.table import omnibus
from bayesrank.baselines.pairs.post_hoc import (
    MEAN_RANK_TESTS,
    POSTHOC_NAMES,
    PostHocResult,
    posthoc_of,
)
from bayesrank.baselines.pairs.table import pairwise
from bayesrank.baselines.pairs.tests import PAIRED_TESTS, UNPAIRED_TESTS, strata_for
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals


@dataclass(frozen=True, kw_only=True, eq=False)
class TestOptions:
    """The options of `pairwise` and `posthoc`. Each method gives its table, if any."""

    results: Results
    test: str | None = None
    omnibus_test: str | None = None
    correction: Correction | None = None
    control: str | None = None
    alternative: Literal["two-sided", "better", "worse"] = "two-sided"
    alpha: float = 0.05
    by: By = None
    target: PerInstance | None = None
    paired: bool | None = None
    method: str | None = None
    n_resamples: int | None = None
    treatment: Treatment
    rng: Seed = None

    def references(self) -> pd.DataFrame | None:
        """The values by which the scores were normalised."""
        normalisation = self.results.normalisation
        if normalisation is None or normalisation.references.columns.empty:
            return None
        caption = f"Reference values for the {normalisation.description}."
        return stacked({WHOLE_STUDY: normalisation.references.copy()}, caption)

    def scores(self) -> pd.DataFrame | None:
        """Descriptive statistics."""
        return None if self._weighted else describe_strata(self._strata)

    def rates(self) -> pd.DataFrame | None:
        """How often the target is reached."""
        if self.target is None:
            return None
        options = self._shared
        if self._sample.summary:
            options["combine_runs"] = self._sample.summary
        return success_rates(self.results, target=self.target, **options)

    def omnibus(self) -> pd.DataFrame | None:
        """The test of all algorithms together. With a target or weights, only on request."""
        test, options = self.omnibus_test, self._shared
        if test is None and (self.target is not None or self._weighted):
            return None
        if test is None and (self.test in UNPAIRED_TESTS or self.paired is False):
            test = "kruskal-wallis"
        elif test is None and (self.test in (*PAIRED_TESTS, *MEAN_RANK_TESTS) or self.paired):
            test = "friedman"
        target = self.target if test == "chi-square" else None
        return omnibus(self.results, test=test, target=target, **options)

    def pairs(self) -> pd.DataFrame:
        """The tests of pairs."""
        if self._posthoc:
            frames = {label: found.pairs.copy() for label, found in self._posthoc.items()}
            notes = {label: found.notes for label, found in self._posthoc.items()}
            return stacked(frames, self._posthoc_caption, notes_by_stratum(notes))
        return pairwise(
            self.results,
            test=self.test,
            control=self.control,
            alternative=self.alternative,
            correction=self.correction or "holm",
            alpha=self.alpha,
            target=self.target,
            paired=self.paired,
            method=self.method,
            n_resamples=self.n_resamples,
            rng=self.rng,
            **self._shared,
        )

    def groups(self) -> pd.DataFrame | None:
        """The groups that rank tests do not tell apart."""
        if not self._posthoc:
            return None
        frames = {
            label: pd.DataFrame(
                {"algorithms": pd.Series(found.groups, dtype=object).to_numpy()},
                pd.Index([str(place + 1) for place in range(len(found.groups))], name="group"),
            )
            for label, found in self._posthoc.items()
        }
        none = all(frame.empty for frame in frames.values())
        caption = f"Groups that are not told apart{': none' * none}. {self._posthoc_caption}"
        return stacked(frames, caption)

    @property
    def _weighted(self) -> bool:
        return self.treatment.instance_weights is not None

    @property
    def _shared(self) -> dict[str, Any]:
        has_target = self.target is not None
        by = strata_for(self.results, self.test, self.paired, has_target, self.by, self.treatment)
        return {"by": by, **vars(self.treatment)}

    @cached_property
    def _strata(self) -> dict[str, Blocks]:
        return self.treatment.blocks(self.results, self._shared["by"])

    @property
    def _sample(self) -> Blocks:
        return next(iter(self._strata.values()))

    @cached_property
    def _posthoc(self) -> dict[str, PostHocResult]:
        """Each stratum's result, or nothing where the options go beyond two-sided rank tests."""
        require_rivals(self.results)
        extras = (self.target, self.paired, self.n_resamples)
        plain = self.alternative == "two-sided" and all(option is None for option in extras)
        if self.test in MEAN_RANK_TESTS and not plain:
            raise InputError(
                f'`test="{self.test}"` is two-sided, and takes no `target=`, `paired=` or '
                "`n_resamples=`. Leave those out, or pick another test."
            )
        by_ranks = not self._weighted if self.test is None else self.test in POSTHOC_NAMES
        if not plain or not by_ranks:
            return {}
        return {
            label: posthoc_of(
                blocks, self.test, self.correction, self.control, self.alpha, self.method
            )
            for label, blocks in self._strata.items()
        }

    @property
    def _posthoc_caption(self) -> str:
        found = list(self._posthoc.values())
        sentences = [f"{found[0].title}{'' if WHOLE_STUDY in self._posthoc else ', per stratum'}."]
        differences = {result.critical_difference for result in found}
        if len(differences) == 1 and (difference := differences.pop()) is not None:
            sentences.append(f"The critical difference is {format_number(difference)}.")
        return " ".join([*sentences, found[0].description])
