"""`Fit`: the answers of a fitted model."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import BayesrankWarning, InputError, warn
from bayesrank._core.validation import Seed, check_count, check_probability
from bayesrank.data.results import Results
from bayesrank.data.selection import positions_of
from bayesrank.data.units.table import Unit
from bayesrank.models.caveats import data_warnings
from bayesrank.models.families import ranks
from bayesrank.models.settings import Settings
from bayesrank.posterior import curves, display, frames, groups, observed, rank_frames, strength
from bayesrank.posterior.checks import Check, Influence, PriorSensitivity, routine_warnings
from bayesrank.posterior.checks.influence import influence
from bayesrank.posterior.checks.pointwise import log_likelihood_group
from bayesrank.posterior.checks.predictive import check
from bayesrank.posterior.checks.sensitivity import Prior, prior_sensitivity
from bayesrank.posterior.containers import arviz_container
from bayesrank.posterior.diagnostics import Diagnostics, convergence_warnings, diagnose
from bayesrank.posterior.effects import Effects, effects
from bayesrank.posterior.estimate import Estimate, IntervalKind, estimate_of
from bayesrank.posterior.idata import basic_groups, predictive_groups
from bayesrank.posterior.leaderboard import RankBy, leaderboard
from bayesrank.posterior.own import state_from_idata
from bayesrank.posterior.planning import Plan, plan
from bayesrank.posterior.specialists import specialists, specialists_in_words
from bayesrank.posterior.state import FitState


class Fit:
    """The posterior of a study. Get one from `bayesrank.fit` or `bayesrank.load`.

    "Best" has two meanings. `prob_best`, and whatever speaks of beating, ranks and orders, is
    about a *new instance* (or run or family, as `unit` says), whose outcome stays uncertain however
    much data there is. Whatever has "strong" or "strength" in its name is about the *order of the
    weights*, which more data settles. Tables list the algorithms by falling `prob_best`.
    """

    def __init__(self, state: FitState) -> None:
        self._state = state
        self._last_tables: dict[object, tuple[str, pd.DataFrame]] = {}

    @classmethod
    def from_idata(cls, idata: object, results: Results, **options: object) -> "Fit":
        """The fit of draws from a model of your own. It claims no prior, sampler or seed.

        Parameters
        ----------
        idata : InferenceData or DataTree
            What `pm.sample` returns. Unless the model used `PlackettLuce.from_results`, its
            `posterior` needs `log_weights` on `algorithm`, and perhaps on `instance` or `stratum`.
        results : Results
            Those that the model observed.
        **options
            Those of `PlackettLuce.from_results`, unless the model used it.
        """
        fit = cls(state_from_idata(idata, results, options))
        for doubt in fit.warnings:
            warn(doubt.args[0], type(doubt))
        return fit

    @property
    def results(self) -> Results:
        """The results that the answers cover, or the whole study if they cover none."""
        return self._state.results

    @property
    def algorithms(self) -> tuple[str, ...]:
        """The algorithms' names, in the order of the results and of the draws."""
        return self._state.evidence.results.algorithms

    @property
    def settings(self) -> Settings:
        """The options of the fit. Passing `settings.seed` as `rng` repeats the draws."""
        return self._state.evidence.settings

    @property
    def versions(self) -> Mapping[str, str]:
        """The versions of the packages that made the draws."""
        return MappingProxyType(self._state.versions)

    @property
    def unit(self) -> Unit:
        """The unit of evidence, and so what "a new one" means in the answers."""
        return self._state.evidence.rankings.unit

    @property
    def tie_share(self) -> float:
        """The share of rankings with a tie in a place that counts; NaN if none are covered."""
        return observed.tie_share(self._state.rankings)

    @cached_property
    def idata(self) -> Any:
        """The draws for ArviZ: an `InferenceData` under ArviZ 0.x, a `DataTree` after it.

        `posterior` has `weights` and `log_weights`, of dims (chain, draw, algorithm), and
        `sample_stats` the sampler's records. With the free variables, `constant_data` and
        `observed_data`, it is all that `pm.sample_posterior_predictive` needs. A model of your own
        keeps its variables as they were drawn. It is a copy: changing it changes no answer.
        """
        return arviz_container(basic_groups(self._state))

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """R-hat, bulk and tail ESS, Monte Carlo errors and divergences."""
        return diagnose(self._state)

    @cached_property
    def warnings(self) -> tuple[BayesrankWarning, ...]:
        """The doubts about this fit, each with its remedy. A loaded fit has them too."""
        state = self._state
        return (
            *data_warnings(state.evidence),
            *convergence_warnings(self.diagnostics, state),
            *groups.focus_warnings(state),
            *routine_warnings(state),
        )

    def caption(
        self, *, level: float | None = None, interval: IntervalKind = "equal-tailed"
    ) -> str:
        """The sentences to print with any table or figure of this fit.

        They give the study's size, the direction, the unit, the strata or covariate values
        covered and the share of ties. With `level` they name the intervals too.
        """
        return display.caption(self._state, level, interval)

    def summary(
        self, *, level: float = 0.95, interval: IntervalKind = "equal-tailed"
    ) -> pd.DataFrame:
        """A row per algorithm, best first: what the model says beside what was observed.

        Parameters
        ----------
        level : float
            The probability that each credible interval holds.
        interval : {"equal-tailed", "hdi"}
            "hdi" is the shortest interval.

        Returns
        -------
        pandas.DataFrame
            - `prob_best`: the probability of ranking first on a new instance, which is the mean
              weight. `sd`, `q25`, `median`, `q75`, `iqr`, `ci_low`, `ci_high`: the weight's spread.
            - `prob_strongest`: the probability of having the largest weight.
            - `expected_rank`: on a new instance.
            - `win_share`: the observed share of first places; a t-way tie gives 1/t.
            - `mean_rank`: the observed mean rank, after averaging runs.
            - `n`: the units of evidence in which it ran, failures included.
            - `win_low`, `win_high`: the equal-tailed interval of `win_share`, and `prob_most_wins`,
              the probability of having the largest true share. They owe nothing to the model.
            - `n_compared`: the denominator of `win_share`, without units that compare nothing.
        """
        return frames.summary_frame(self._state, self.diagnostics, level, interval)

    def leaderboard(
        self, *, level: float = 0.95, simultaneous: bool = False, rank_by: RankBy = "win_rate"
    ) -> pd.DataFrame:
        """Each algorithm's true rank with an interval, its tier, win rate and mean score.

        It rests on the Bayesian bootstrap of the fit's units of evidence, and not on the weights.
        So it is the same under every model.

        Parameters
        ----------
        level : float
            The probability that each interval holds. For ranks it is a lower bound.
        simultaneous : bool
            Whether the ranks' intervals hold for all algorithms at once, and not each by itself.
        rank_by : {"win_rate", "mean"}
            The column that orders the algorithms.

        Returns
        -------
        pandas.DataFrame
            A row per algorithm, the best first. `attrs` holds a `caption` and `notes`.

            - `rank`, `rank_low`, `rank_high`: equal algorithms share the better rank.
            - `tier`: going down, a new one opens at the first algorithm whose interval does not
              reach the rank at which the last one opened. Equal ranks share a tier.
            - `win_rate`, `win_low`, `win_high`: the chance of beating a random other algorithm,
              with a tie as half. Where opponents differ, as in battles, it is adjusted for them.
            - `mean`, `mean_low`, `mean_high`: the mean score, where there are scores. A gap or a
              failure leaves an algorithm without one.
            - `n`: as in `summary`.
        """
        table = self._table(leaderboard, level=level, simultaneous=simultaneous, rank_by=rank_by)
        for note in table.attrs["notes"]:
            warn(note)
        return table

    def prob_best(self) -> pd.Series:
        """Each algorithm's probability of ranking first on a new instance."""
        return self._series(frames.mean_weights(self._state), "prob_best", self._weight_error)

    def prob_strongest(self) -> pd.Series:
        """Each algorithm's probability of having the largest weight."""
        return self._counted_series(strength.prob_strongest(self._log_weights), "prob_strongest")

    def prob_best_of(
        self,
        algorithms: str | Iterable[str],
        *,
        level: float = 0.95,
        interval: IntervalKind = "equal-tailed",
    ) -> Estimate:
        """The probability that one of `algorithms` ranks first of all on a new instance.

        Parameters
        ----------
        algorithms : str or iterable of str
            One name or several. A repeated name counts once.
        level, interval
            As in `summary`.
        """
        positions = sorted(set(self._positions(algorithms)))
        weights = self._state.posterior["weights"].values
        return estimate_of(weights[..., positions].sum(axis=-1), level, interval)

    def pairwise(
        self, *, level: float = 0.95, interval: IntervalKind = "equal-tailed"
    ) -> pd.DataFrame:
        """Each algorithm against each other one. `["prob_beats"].unstack()` gives a matrix.

        Parameters
        ----------
        level, interval
            As in `summary`.

        Returns
        -------
        pandas.DataFrame
            Indexed by (`algorithm`, `opponent`), with each pair both ways round.

            - `prob_beats`, `ci_low`, `ci_high`: the probability that the algorithm ranks above its
              opponent on a new instance.
            - `prob_stronger`: the probability that it has the larger weight.
            - `wins`, `ties`, `losses`: observed, in units of evidence. Two failures tie.
            - `win_rate`: the observed share of wins, with a tie as half. Its equal-tailed interval,
              `win_low` to `win_high`, owes nothing to the model.
        """
        return self._table(frames.pairwise_frame, self.diagnostics, level=level, interval=interval)

    def prob_order(
        self,
        algorithms: Iterable[str],
        *,
        level: float = 0.95,
        interval: IntervalKind = "equal-tailed",
    ) -> Estimate:
        """The probability that `algorithms` finish in this order on a new instance.

        Parameters
        ----------
        algorithms : iterable of str
            Two or more names, best first. The other algorithms may finish anywhere.
        level, interval
            As in `summary`.
        """
        order = self._positions(algorithms)
        if isinstance(algorithms, set | frozenset) or not 2 <= len(order) == len(set(order)):
            raise InputError(
                f"{algorithms!r} is not an order. Give a list of two or more algorithms, best "
                "first, each once."
            )
        shape = self._state.posterior["weights"].shape[:2]
        draws = self._state.mixture.prob_order(order, len(order)).reshape(shape)
        return estimate_of(draws, level, interval)

    def prob_rank(self) -> pd.DataFrame:
        """The probability of each rank on a new instance: a row per algorithm, a column per rank.

        It is exact given the draws for up to about 13 algorithms, or fewer with many strata.
        Beyond that it is simulated with a fixed seed, which adds a standard error of at most 0.001.
        """
        return rank_frames.rank_frame(self._state, self._rank_probabilities, self._rank_error)

    def prob_strength_rank(self) -> pd.DataFrame:
        """The probability that each weight is the largest (column 1), the second, and so on."""
        error = frames.share_error(self._strength_ranks, self.diagnostics).max()
        return rank_frames.rank_frame(self._state, self._strength_ranks, error)

    def prob_top(self, places: int) -> pd.Series:
        """Each algorithm's probability of being among the first `places` on a new instance."""
        places = self._checked_places(check_count("places", places))
        leading = self._rank_probabilities[:, :places]
        return self._series(leading.sum(axis=1).clip(max=1), f"prob_top_{places}", self._rank_error)

    def prob_strength_top(self, places: int) -> pd.Series:
        """Each algorithm's probability of having one of the `places` largest weights."""
        places = self._checked_places(check_count("places", places))
        leading = self._strength_ranks[:, :places]
        return self._counted_series(leading.sum(axis=1).clip(max=1), f"prob_strength_top_{places}")

    def rank_intervals(self, *, level: float = 0.95) -> pd.DataFrame:
        """The ranks between which each algorithm will finish on a new instance.

        Returns
        -------
        pandas.DataFrame
            The `median` rank, the equal-tailed interval from `ci_low` to `ci_high`, both included,
            and `prob_inside`, its probability. Ranks are whole, so that is at least `level`.
        """
        return rank_frames.interval_frame(self._state, self._rank_probabilities, level)

    def strength_rank_intervals(self, *, level: float = 0.95) -> pd.DataFrame:
        """The ranks between which each weight lies, with the columns of `rank_intervals`."""
        return rank_frames.interval_frame(self._state, self._strength_ranks, level)

    def probable_orders(self, n: int = 5, *, places: int | None = None) -> pd.DataFrame:
        """The `n` most probable orders on a new instance, the most probable first.

        Parameters
        ----------
        n : int
            How many orders to list at most.
        places : int, optional
            How many leading places an order names. By default all of up to 8 algorithms, and
            the first 3 of more.

        Returns
        -------
        pandas.DataFrame
            `order`, a tuple of names, best first, and its `probability`.

        Raises
        ------
        InputError
            If so many orders are almost equally probable that the search cannot finish.
        """
        n_orders, n_places = check_count("n", n), self._checked_places(places)
        found = self._state.mixture.probable_orders(n_orders, n_places)
        return rank_frames.order_frame(self.algorithms, *found)

    def probable_strength_orders(self, n: int = 5, *, places: int | None = None) -> pd.DataFrame:
        """The `n` most probable orders of the weights, as in `probable_orders`.

        They are counted among the draws, and a warning says when none is drawn often enough.
        """
        n_orders, n_places = check_count("n", n), self._checked_places(places)
        found = strength.frequent_orders(self._log_weights, n_orders, n_places)
        return rank_frames.order_frame(self.algorithms, *found, self.diagnostics)

    def strongest_set(self, *, level: float = 0.95) -> tuple[str, ...]:
        """The fewest algorithms that hold the strongest with probability at least `level`.

        They are listed by falling `prob_strongest`.
        """
        return strength.smallest_set(self.prob_strongest(), check_probability("level", level))

    def specialists(
        self, *, level: float = 0.95, interval: IntervalKind = "equal-tailed"
    ) -> pd.DataFrame:
        """Who wins more or less often than its lower places suggest. It needs the two-stage model.

        Parameters
        ----------
        level, interval
            As in `summary`.

        Returns
        -------
        pandas.DataFrame
            A row per algorithm, by falling `excess`.

            - `prob_best`: as in `summary`.
            - `later_weight`: what `prob_best` would be if the first place went as the others do.
            - `excess`, `ci_low`, `ci_high`: their difference. `prob_excess`: that it is positive.
            - `wins`: "more" or "less", where the interval leaves out 0 and the difference is at
              least 0.02; else empty.
        """
        return specialists(self._state, level, interval)

    def effects(self, *, level: float = 0.95, interval: IntervalKind = "equal-tailed") -> Effects:
        """Which component of the algorithms matters, and its best level. It needs `factors=`.

        A warning names the factors that the design confounds.

        Parameters
        ----------
        level, interval
            As in `summary`.
        """
        found = effects(self._state, level, interval)
        for note in found.notes:
            warn(note)
        return found

    def at(self, /, **values: Any) -> "Fit":
        """The fit of a stratum, of a group of strata, or at the covariates' values.

        With strata, give a value or a list of values for some of the descriptors, as in
        `fit.at(Size=5000)`; the strata that match count by their shares. With covariates, give a
        number for each, in the descriptor's own unit. With both, give either or both: the answer
        is averaged over whichever you leave out.
        """
        return Fit(groups.at(self._state, values))

    def new_stratum(self) -> "Fit":
        """The answer for a stratum that is like the observed ones, but was not observed."""
        return Fit(groups.new_stratum(self._state))

    def per_stratum(
        self,
        *,
        by: str | Sequence[str] | None = None,
        level: float = 0.95,
        interval: IntervalKind = "equal-tailed",
    ) -> pd.DataFrame:
        """The columns of `summary` for each stratum, indexed by (`stratum`, `algorithm`).

        Parameters
        ----------
        by : str or list of str, optional
            Some of the descriptors of crossed strata. Each of their values then gets the answer
            of `at`, over all its strata, such as "Size=5000" over all radii.
        level, interval
            As in `summary`.
        """
        return self._table(
            groups.per_stratum, self.diagnostics, level=level, interval=interval, by=by
        )

    def curve(
        self,
        covariate: str | None = None,
        *,
        values: ArrayLike | None = None,
        level: float = 0.95,
        interval: IntervalKind = "equal-tailed",
    ) -> xr.Dataset:
        """The probability of being best along a covariate, with its credible band.

        Parameters
        ----------
        covariate : str, optional
            Needed where there are several. The others stay at their means, or where `at` put them.
            Strata count by their shares at every value.
        values : array, optional
            In the descriptor's own unit. By default 100 across the range seen.
        level, interval
            As in `summary`.

        Returns
        -------
        xarray.Dataset
            `prob_best`, `ci_low`, `ci_high` and `prob_strongest` on (`value`, `algorithm`), and
            `win_share` and `n` on (`observed`, `algorithm`), for the values seen, whatever other
            covariates are. `win_share_as_held` counts only instances at which those are as held.
        """
        return curves.curve(self._state, covariate, values, level, interval)

    def leader_changes(self, covariate: str | None = None, *, level: float = 0.95) -> pd.DataFrame:
        """Where the strongest algorithm changes as a covariate grows.

        Returns
        -------
        pandas.DataFrame
            A row per change: the leaders `before` and `after`, the `median` value at which their
            weights are equal with its interval (`ci_low`, `ci_high`), `prob_change`, the
            probability that `after` overtakes `before` within the range seen, and whether the
            median is `extrapolated`. A change beyond the range is listed, with a warning, only if
            its trend has the probability `level` and it is no further off than the range is long.
            None is listed with a `prob_change` below 0.05, unless it lies that near with a
            probability of 0.95.
        """
        return curves.leader_changes(self._state, covariate, level)

    def check(self, *, level: float = 0.95, alpha: float = 0.05, rng: Seed = None) -> Check:
        """Compare wins, rank histograms and pairwise win rates with studies simulated from the fit.

        Parameters
        ----------
        level : float
            The probability that the band around each expected share holds.
        alpha : float
            The significance level of each table, corrected for its number of rows.
        rng : int or numpy.random.Generator, optional
            By default the fit's own seed, so that every call agrees.
        """
        return check(self._state, level=level, alpha=alpha, rng=rng)

    def with_log_likelihood(self) -> Any:
        """`idata` with the log-likelihood of each unit of evidence, for `az.loo` and `az.compare`.

        Compare only fits of the same results with the same `depth=`, `combine_runs=`, `missing=`,
        `tolerance=` and `ties=`, and the same `unit`: otherwise they score different events.
        """
        state = self._state
        return arviz_container(
            basic_groups(state) | {"log_likelihood": log_likelihood_group(state)}
        )

    def with_predictive(self, *, rng: Seed = None) -> Any:
        """`idata` with `prior`, `prior_predictive` and `posterior_predictive`, for ArviZ's plots.

        The predictive groups and `observed_data` hold one ranking for each unit of evidence: the
        position of its `winner`, and each algorithm's `rank`, which is 0 if it did not run. The
        observed one is picked from the unit's runs at random, and its ties are broken at random.
        A model of your own gets no prior groups.

        Parameters
        ----------
        rng : int or numpy.random.Generator, optional
            By default the fit's own seed, so that every call agrees.
        """
        return arviz_container(basic_groups(self._state) | predictive_groups(self._state, rng))

    def influence(self) -> Influence:
        """The answer with each unit of evidence left out in turn."""
        return influence(self._state)

    def prior_sensitivity(
        self, *, priors: Prior | Iterable[Prior] | None = None
    ) -> PriorSensitivity:
        """The answer under other priors, approximated without sampling again.

        Parameters
        ----------
        priors : list of float or "learned", optional
            Values of `prior=`. By default 1/k for k algorithms, 0.5, 1, 2 and "learned".
        """
        return prior_sensitivity(self._state, priors)

    def plan(
        self,
        *,
        probability: float = 0.95,
        assurance: float = 0.8,
        risk: float = 0.01,
        rng: Seed = None,
    ) -> Plan:
        """How many more units would probably settle the lead, and who can be dropped now.

        Parameters
        ----------
        probability : float
            The `prob_strongest` at which the lead counts as settled.
        assurance : float
            The chance with which the added instances should settle it.
        risk : float
            The most probability that any dropped algorithm is the strongest.
        rng : int or numpy.random.Generator, optional
            By default the fit's own seed, so that every call agrees.
        """
        return plan(self._state, probability=probability, assurance=assurance, risk=risk, rng=rng)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data, settings and draws to a netCDF file, which `bayesrank.load` opens.

        A file that is already at `path` is replaced only once the new one is complete.
        """
        from bayesrank.posterior.storage.fits import save_state

        save_state(self._state, path)

    def __repr__(self) -> str:
        return display.fit_text(self._state, self.summary(), self._notes())

    def _repr_html_(self) -> str:
        return display.fit_html(self._state, self.summary(), self._notes())

    def _notes(self) -> list[str]:
        notes = filter(None, [specialists_in_words(self._state), repr(self.diagnostics)])
        return [*notes, *(f"Warning: {warning}" for warning in self.warnings)]

    @property
    def _log_weights(self) -> Floats:
        return frames.joined_draws(self._state)

    @cached_property
    def _rank_probabilities(self) -> Floats:
        return self._state.model.family.prob_ranks(*self._state.mixture.rows())

    @cached_property
    def _strength_ranks(self) -> Floats:
        return strength.strength_rank_probabilities(self._log_weights)

    def _checked_places(self, places: int | None) -> int:
        return rank_frames.checked_places(places, len(self.algorithms))

    @property
    def _weight_error(self) -> float:
        return float(self.diagnostics.algorithms["mcse"].max())

    @property
    def _rank_error(self) -> float:
        return max(self._weight_error, ranks.SIMULATION_ERROR)

    def _series(self, values: Floats, name: str, error: float) -> pd.Series:
        return frames.probability_series(self._state, values, name, error)

    def _counted_series(self, shares: Floats, name: str) -> pd.Series:
        return self._series(shares, name, frames.share_error(shares, self.diagnostics).max())

    def _table(
        self, query: Callable[..., pd.DataFrame], *fixed: object, **options: object
    ) -> pd.DataFrame:
        """A costly table. The last of each kind is kept, since text and figures all ask for it."""
        asked, table = self._last_tables.get(query, (None, None))
        if table is None or asked != repr(options):
            table = query(self._state, *fixed, **options)
            self._last_tables[query] = repr(options), table
        return table.copy()

    def _positions(self, algorithms: str | Iterable[str]) -> list[int]:
        positions = positions_of(algorithms, self.algorithms, "algorithm")
        if not len(positions):
            raise InputError("No algorithm is named. Give at least one name.")
        return [int(position) for position in positions]


def state_of(fit: Fit) -> FitState:
    """What a fit holds, for the layers that build on it."""
    return fit._state


def load(path: str | os.PathLike[str]) -> Fit:
    """Open a fit that `Fit.save` wrote. This does not import PyMC.

    Raises
    ------
    InputError
        If the file is missing, damaged, not a fit, or from a newer format.
    """
    from bayesrank.posterior.storage.fits import load_state

    return Fit(load_state(path))
