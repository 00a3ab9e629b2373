"""The analyses behind a report. Each runs once, and prose, tables and figures all read it here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank import anytime
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import counted, format_frame, format_percent, joined, set_apart
from bayesrank._core.notes import of_kind
from bayesrank._core.options import Keywords
from bayesrank._core.progress import Progress
from bayesrank.anytime.best_curves import SURE
from bayesrank.baselines.blocks.treatment import TreatmentOptions
from bayesrank.comparison import Comparison, compare
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.overview import Counts, count
from bayesrank.data.reading import BUDGET, holds_battles
from bayesrank.data.results import Results
from bayesrank.data.thresholds import zeroed
from bayesrank.data.units.cells import summary_of_runs
from bayesrank.data.units.folds import on_one_data_set
from bayesrank.magnitude.leader import Margins, margins_on_folds, margins_on_instances
from bayesrank.models.description import Model
from bayesrank.models.options import options_of
from bayesrank.models.terms import CovariatesTerm, StrataTerm
from bayesrank.posterior.checks import Check
from bayesrank.posterior.display import study_text
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.reporting.fitting import has_later_places
from bayesrank.reporting.prose import places, spoken
from bayesrank.tables.score_tables import ScoreMatrix

Outcome = TypeVar("Outcome")

# Past this ratio of scores on one instance, percentages say more of the best score than the rest.
_LARGEST_RATIO = 10
# From this many on, readers ask where each stands, more than which is the best.
_MANY_ALGORITHMS = 20
# A linear axis crowds the scores at 0 if the largest is so many times the smallest and the median.
_WIDEST_RATIO, _WIDEST_OVER_MEDIAN = 1000, 20


def or_refusal(analyse: Callable[[], Outcome]) -> Outcome | InputError:
    """The outcome, or why the analysis does not apply to these data, for the report to say."""
    try:
        return analyse()
    except InputError as refusal:
        return refusal


@dataclass(frozen=True, kw_only=True, eq=False)
class DataFindings:
    """What can be said without a model. `effort` is None where no curves are wanted.

    `part` says which part of a larger study it is, if any, and `treatment` has the fit's options
    that descriptions of the scores share.
    """

    results: Results
    part: str
    seed: int
    effort: anytime.Analysis | InputError | None
    treatment: TreatmentOptions

    @cached_property
    def counts(self) -> Counts:
        """How much the study holds."""
        return count(self.results)

    @property
    def budget(self) -> str:
        """For traces, a sentence on the effort at which the scores were taken."""
        return " ".join(of_kind(self.results.reading.notes, BUDGET))

    @cached_property
    def means(self) -> ScoreMatrix | None:
        """Each algorithm's mean on each instance, where those are what the fit compares."""
        how, counts = self.treatment, self.results.data["count"].values
        as_they_are = not how.get("families") and how.get("instance_weights") is None
        if how.get("combine_runs") not in (None, "mean") or not as_they_are or (counts != 1).any():
            return None
        if len(counts) == 1 or holds_battles(self.results.reading):
            return None
        return ScoreMatrix.of(self.results, "mean", how.get("missing", "skip"), self.tolerance)

    @property
    def drawn(self) -> Keywords:
        """The treatment for boxplots, which show instances whatever their families or weights."""
        return {
            k: v for k, v in self.treatment.items() if k not in ("families", "instance_weights")
        }

    @property
    def tolerance(self) -> float:
        """Scores this close tie."""
        return self.treatment.get("tolerance", 0.0)

    @cached_property
    def zero_below(self) -> float:
        """The tolerance, if errors within it can be shown as 0 without any change of rank."""
        scores = self.results.data["score"].values
        if self.means is None or not 0 <= np.nanmin(scores) <= self.tolerance:
            return 0.0
        rounded = replace(self, results=zeroed(self.results, self.tolerance)[0]).means
        alike = rounded is not None and rounded.mean_ranks.equals(self.means.mean_ranks)
        return self.tolerance if alike else 0.0

    @cached_property
    def logarithmic(self) -> bool:
        """Whether the scores span so many magnitudes that a linear scale would crowd them at 0."""
        scores = self.results.data["score"].values
        finite = scores[np.isfinite(scores)]
        wide = finite.max(initial=0) > _WIDEST_RATIO * finite[finite > 0].min(initial=np.inf)
        crowded = wide and finite.max() > _WIDEST_OVER_MEDIAN * np.median(finite)
        return bool(crowded and finite.min() >= 0 and self.results.higher_is_better is not None)

    @cached_property
    def normalised(self) -> Results | None:
        """The scores on one scale, where the instances' own scales would hide the algorithms."""
        if self.results.normalisation is not None or len(self.results.algorithms) == 1:
            return None
        results = zeroed(self.results, self.zero_below)[0]
        scores = pd.Series(results.data["score"].values).replace([-np.inf, np.inf], np.nan)
        ends = scores.groupby(results.data["instance_index"].values).agg(["min", "median", "max"])
        low, middle, high = ends.dropna().to_numpy().T
        if not (high > low).any():
            return None
        if results.higher_is_better is not None and np.ptp(middle) <= np.median(high - low):
            return None
        in_proportion = (low > 0).all() and (high <= _LARGEST_RATIO * low).all()
        # Where higher is better, no score that is at least 0 can fall short by more than 100%.
        if in_proportion or (results.higher_is_better and (low >= 0).all() and (high > 0).all()):
            return results.normalise("deviation")
        # Two scores on an instance project to 0 and 1, whatever they are.
        only_ends = len(results.algorithms) * self.counts.max_runs == 2
        if only_ends and results.higher_is_better is not None:
            return None
        return results.normalise("projection")


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    """What the model and the tests say. `beside` is the same of a second model."""

    fit: Fit
    level: float
    alpha: float
    test: str | None
    control: str | None = None
    rope: float | None = None
    folds: int | None = None
    beside: "Findings | None" = None

    @property
    def model(self) -> Model:
        """The description of the fit's model."""
        return state_of(self.fit).model

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The fit's summary."""
        return self.fit.summary(level=self.level)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The fit's pairs."""
        return self.fit.pairwise(level=self.level)

    @cached_property
    def leaderboard(self) -> pd.DataFrame | InputError | None:
        """The fit's leaderboard, where the algorithms are many."""
        if len(self.summary) < _MANY_ALGORITHMS or not self.observed or self.all_tie:
            return None
        return or_refusal(lambda: self.fit.leaderboard(level=self.level))

    @cached_property
    def said(self) -> pd.DataFrame:
        """The summary's cells as its table prints them, ready for a sentence."""
        return format_frame(self.summary).map(spoken)

    @property
    def leader(self) -> str:
        """The algorithm that is most likely to rank first."""
        return str(self.summary.index[0])

    @property
    def most_wins(self) -> str:
        """The algorithm with the largest observed share of wins; among equals, the leading one."""
        return str(self.summary["win_share"].round(9).fillna(-1).idxmax())

    @cached_property
    def contenders(self) -> tuple[str, ...]:
        """The fewest algorithms that surely hold the strongest."""
        return self.fit.strongest_set(level=SURE)

    @property
    def two_stage(self) -> bool:
        """Whether the first place has weights of its own."""
        return len(self.model.family.stages) > 1

    @property
    def has_later_places(self) -> bool:
        """Whether any place after the first counts."""
        return has_later_places(state_of(self.fit).rankings)

    @property
    def ties_broken(self) -> bool:
        """Whether the probabilities are as if a finer measure broke ties that the data hold."""
        return self.model.family.ties == "unknown" and self.fit.tie_share > 0

    @cached_property
    def wins_estimate_best(self) -> bool:
        """Whether the share of wins estimates P(best): all ran, and strata count by their size."""
        rankings, strata = state_of(self.fit).rankings, self.model.find(StrataTerm)
        by_size = not strata or strata.by_size or len(strata.covered(state_of(self.fit).focus)) == 1
        complete = rankings.n_entrants[rankings.informative] == len(self.summary)
        return self.observed and by_size and bool(complete.all()) and not self.ties_broken

    @cached_property
    def expected_wins(self) -> pd.Series:
        """The shares of wins that the model expects of the study as it was run."""
        if self.wins_estimate_best or isinstance(self.check, InputError):
            return self.summary["prob_best"]
        return self.check.wins["expected"]

    @property
    def scope(self) -> str:
        """The end of a caption's sentence: what was compared, and in which direction."""
        return study_text(state_of(self.fit), "for")

    def best_of(self, name: str) -> str:
        """An algorithm's P(best) with its interval, for a sentence."""
        row = self.said.loc[name]
        interval = f"{format_percent(self.level)} credible interval"
        return f"{row['prob_best']} ({interval} {row['ci_low']} to {row['ci_high']})"

    def wins_of(self, name: str) -> str:
        """A clause on an algorithm's observed wins, with their true denominator."""
        row = self.said.loc[name]
        return (
            f"{set_apart(name)} has a win share of {row['win_share']} over {self.contests(name)} "
            f"({format_percent(self.level)} interval {row['win_low']} to {row['win_high']})"
        )

    def contests(self, name: str) -> str:
        """The units behind its win share. A family counts whole, however little of it was run."""
        n, n_compared = self.summary["n"][name], self.summary["n_compared"][name]
        size = round(n if self.fit.unit == "family" else n_compared, 1)
        units = counted(size, self.fit.unit)
        if state_of(self.fit).evidence.units.weighted:
            return f"an effective {units}"
        return f"the {units} on which it met a rival" if size < round(n, 1) else units

    @property
    def observed(self) -> bool:
        """Whether the fit answers for instances that were run, unlike a new stratum."""
        return bool(self.summary["n"].any())

    @property
    def all_tie(self) -> bool:
        """Whether no algorithm was ever ahead of another."""
        return self.observed and not self.pairs["wins"].any()

    @property
    def winner(self) -> str | None:
        """The algorithm that is surely the strongest, if any is."""
        strongest = self.summary["prob_strongest"]
        trusted = self.fit.diagnostics.converged and not self.all_tie
        return str(strongest.idxmax()) if trusted and strongest.max() >= SURE else None

    @cached_property
    def strata(self) -> pd.DataFrame | None:
        """The summary of each stratum, where the fit covers several."""
        if not self.model.find(StrataTerm) or not self.observed:
            return None
        table = self.fit.per_stratum(level=self.level)
        return table if len(table) > len(self.summary) else None

    @cached_property
    def stratum_values(self) -> pd.DataFrame:
        """The descriptors' values in each stratum, by its label."""
        return stratify(self.fit.results, self.fit.settings.by).values

    def places(self, strata: Iterable[str]) -> str:
        """These strata within a sentence."""
        return places(self.stratum_values.loc[list(strata)])

    @cached_property
    def by_descriptor(self) -> dict[str, pd.DataFrame]:
        """For crossed strata, the summary per value of each descriptor that pools some of them."""
        if self.strata is None:
            return {}
        values = self.stratum_values
        pooling = [str(name) for name, own in values.items() if 1 < own.nunique() < len(own)]
        found = {
            name: or_refusal(partial(self.fit.per_stratum, by=name, level=self.level))
            for name in pooling
        }
        return {name: table for name, table in found.items() if not isinstance(table, InputError)}

    @property
    def covariates(self) -> list[str]:
        """Their descriptors."""
        term = self.model.find(CovariatesTerm)
        return [covariate.descriptor for covariate in term.covariates] if term else []

    @cached_property
    def curves(self) -> dict[str, xr.Dataset]:
        """The answer along each covariate."""
        return {name: self.fit.curve(name, level=self.level) for name in self.covariates}

    @cached_property
    def leader_changes(self) -> dict[str, pd.DataFrame]:
        """The changes of leader along each covariate, unless the trends miss the wins."""
        names = self.covariates if self.trends_hold else []
        return {name: self.fit.leader_changes(name, level=self.level) for name in names}

    def held(self, descriptor: str) -> str:
        """Where the other covariates stand while this one moves, to follow its name."""
        means = self.curves[descriptor].attrs["at_means"]
        return f" (at the mean of {joined(means)})" * bool(means)

    @cached_property
    def check(self) -> Check | InputError:
        """The posterior predictive check."""
        return or_refusal(lambda: self.fit.check(level=self.level, alpha=self.alpha))

    @property
    def trends_hold(self) -> bool:
        """Whether the wins follow the model along its covariates, so that curves can be quoted."""
        return isinstance(self.check, InputError) or not self.check.within["misfit"].any()

    @cached_property
    def on_folds(self) -> Margins | InputError | None:
        """The correlated t-tests of the best mean, where the results are one data set's folds."""
        if not self.observed or not (self.folds or on_one_data_set(self.fit.results)):
            return None
        return or_refusal(lambda: margins_on_folds(self.fit.results, 0.0, self.folds))

    @cached_property
    def margins(self) -> Margins | InputError | None:
        """With a rope, the control or the best mean against the others; on folds, the latter."""
        rope, results, settings = self.rope, self.fit.results, self.fit.settings
        if rope is None or not self.observed:
            return None if isinstance(self.on_folds, InputError) else self.on_folds
        if self.on_folds is not None:
            return or_refusal(lambda: margins_on_folds(results, rope, self.folds, self.control))
        options = options_of(state_of(self.fit).evidence)
        units = {name: options[name] for name in ("missing", "families", "instance_weights")}
        units["combine_runs"] = summary_of_runs(settings.combine_runs)
        seed = settings.fixed_seed
        return or_refusal(
            lambda: margins_on_instances(results, rope, self.level, seed, self.control, **units)
        )

    @cached_property
    def comparison(self) -> Comparison | InputError:
        """The classical tests. One that was asked for by name must apply."""
        control = None if self.test == "nemenyi" else self.control  # Nemenyi tests all pairs
        tested = partial(compare, self.fit, test=self.test, control=control, alpha=self.alpha)
        return or_refusal(tested) if self.test is None else tested()


def leaders_of(strata: pd.DataFrame) -> pd.DataFrame:
    """Each stratum's row with the largest `prob_strongest`."""
    return strata.loc[strata["prob_strongest"].groupby("stratum", sort=False).idxmax()]


def treatment_of(fit: Fit | None) -> TreatmentOptions:
    """The options that make descriptions of the scores treat runs, gaps and ties as a fit does."""
    if fit is None:
        return {}
    settings = fit.settings
    return {
        "combine_runs": None if settings.combine_runs == "weight" else settings.combine_runs,
        "missing": settings.missing,
        "tolerance": settings.tolerance,
        "families": settings.families,
        "instance_weights": settings.instance_weights,
    }


def along_effort(
    results: Results,
    fit: Fit | None,
    *,
    unit: str | None,
    target: PerInstance | None,
    level: float,
    seed: int,
    progress: Progress,
) -> anytime.Analysis:
    """The curves. Each effort gets the fit's settings."""
    options: Keywords = {}
    if fit is not None:
        # A part of a fit has only its own instances, among which the strata may not vary.
        grouping = ("by", "independent", "covariates", "shares") * bool(state_of(fit).focus)
        options = options_of(state_of(fit).evidence) | {"level": level}
        options = {name: x for name, x in options.items() if name not in ("rng", *grouping)}
    return anytime.analyse(
        results, unit=unit, target=target, rng=seed, progress=progress, **options
    )
