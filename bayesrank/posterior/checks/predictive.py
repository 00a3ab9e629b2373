"""`Check`: the data beside studies simulated from the posterior."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import counted, format_percent, format_pvalue, mark
from bayesrank._core.notes import Note, advised
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import Seed, check_probability, fix_seed
from bayesrank.data.rankings.rankings import ABSENT
from bayesrank.posterior import frames
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.checks.counts import SMALLEST_GAP, SuccessCounts
from bayesrank.posterior.checks.remedies import Diagnosis
from bayesrank.posterior.checks.study_design import (
    Lineups,
    lineups_of,
    rankings_as_trials,
)
from bayesrank.posterior.checks.wins import Wins
from bayesrank.posterior.display import caption, figure_note
from bayesrank.posterior.state import FitState

_MOST_REPLICATES, _FEWEST_REPLICATES = 1000, 100
# In comparisons of two algorithms; sorting an entrant costs about as much as 15 of them.
_WORK_BUDGET, _SORTING_COST = 4e8, 15
# Past this many rankings a band is narrower than a gap that would count as a misfit.
_MOST_SIMULATED = 50_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Check(Printable):
    """Whether studies simulated from the fit look like the real one. Get one from `Fit.check`.

    `n` is the number of trials, `observed` and `expected` are shares of them, and `ci_low` and
    `ci_high` bound the share in simulated studies. `pvalue` is corrected for the table's number of
    rows. `misfit` marks a significant gap of at least 0.02. The wins are tested together: they hold
    a misfit only if that test fails, and then the row that is most to blame is one.

    Attributes
    ----------
    wins : pandas.DataFrame
        First places, by algorithm.
    within : pandas.DataFrame
        First places by (part, algorithm), in each stratum and range of the covariates, without
        simulated bounds. It is empty where the model has neither.
    pvalue : float
        Of the joint test of `wins` and `within`.
    ranks : pandas.DataFrame
        The rank histogram, by (algorithm, rank).
    unplaced : pandas.DataFrame
        The histogram's last bar, by algorithm: failures and places below `depth=`. It is empty
        where every place counts.
    pairs : pandas.DataFrame
        How often one was ahead of the other, by (algorithm, opponent), both ways round for the
        pairs that met. A tie, or two without a place, give half a point each.
    findings : tuple of str
        A sentence for each kind of misfit.
    remedies : tuple of str
        What would mend a misfit in the wins, the most fitting first.
    level, alpha : float
        The probability that the bands hold, and the significance level of each table.
    n_replicates : int
        How many studies were simulated.
    caption : str
        The study's size, direction and scope.
    """

    wins: pd.DataFrame
    within: pd.DataFrame
    pvalue: float
    ranks: pd.DataFrame
    unplaced: pd.DataFrame
    pairs: pd.DataFrame
    findings: tuple[Note, ...]
    remedies: tuple[str, ...]
    level: float
    alpha: float
    n_replicates: int
    caption: str
    _note: str = ""

    @property
    def passed(self) -> bool:
        """Whether no table holds a misfit."""
        return not self.findings

    def _sections(self) -> list[Section]:
        # The remedies are for the wins, whose finding comes first.
        verdict = " ".join([*self.findings[:1], *self.remedies, *self.findings[1:]])
        return [
            f"{self.caption} Shares of first places, with the range of "
            f"{format_percent(self.level)} of {self.n_replicates:,} simulated studies:",
            self.wins,
            f"The joint test of the wins has a p-value of {format_pvalue(self.pvalue)}. "
            + (verdict or "No clear misfit in the wins, the ranks or the pairwise win rates."),
        ]


def figure_note_of(checked: Check) -> str:
    """What a check was based on, for its figure."""
    return checked._note


def check(state: FitState, *, level: float, alpha: float, rng: Seed) -> Check:
    """See `Fit.check`."""
    level, alpha = check_probability("level", level), check_probability("alpha", alpha)
    generator = np.random.default_rng(
        state.evidence.settings.fixed_seed if rng is None else fix_seed(rng)
    )
    diagnosis = Diagnosis(state, alpha)
    if not diagnosis.wins:
        raise InputError(
            "This fit covers no instance on which algorithms were compared, so there is nothing "
            "to check it against. Check the whole fit, or a stratum that was observed."
        )
    names, order = frames.algorithm_index(state), frames.best_first(state)
    places, pairs, (first, second) = _compare(state, generator, stop_at_failures=True)
    if (state.rankings.n_finished < state.rankings.n_entrants).any():
        # With a time-out, how many finish depends on who they are, which simulations that copy the
        # number ignore. So the tests let the failures be in any order, as they do with ties.
        lenient = _compare(state, generator, stop_at_failures=False)
        places = replace(places, tested=lenient[0].counts)
        pairs = replace(pairs, tested=lenient[1].counts)

    def table(compared: _Compared, index: pd.Index) -> pd.DataFrame:
        counts, pvalue = compared.counts, compared.tested.pvalue
        misfit = (pvalue < alpha) & (np.abs(counts.gap) >= SMALLEST_GAP)
        return _table(counts, pvalue, misfit, index, _band(counts, compared.draws, level))

    shape = (len(order), len(places.counts.mean) // len(order))
    cell = np.arange(shape[0] * shape[1]).reshape(shape)[order]
    whole, *parts = diagnosis.wins
    band = _band(whole.counts, places.draws[:, :: shape[1]], level)
    wins = _table(whole.counts, whole.counts.pvalue, whole.misfit(alpha), names, band)
    index = pd.MultiIndex.from_product([names, range(1, shape[1] + 1)], names=["algorithm", "rank"])
    histogram = table(places, index)
    seen = np.flatnonzero(places.counts.observed.reshape(shape).any(axis=0))
    ranks = histogram.iloc[cell[:, seen[seen < shape[1] - 1]].ravel()]
    unplaced = histogram.iloc[cell[:, seen[seen == shape[1] - 1]].ravel()].droplevel("rank")
    index = pd.MultiIndex.from_arrays(
        [names[first], names[second]], names=["algorithm", "opponent"]
    )
    pair_table = _both_ways(table(pairs, index), names[order])
    findings = (
        diagnosis.finding,
        Note(_rank_finding(ranks, unplaced), kinds.RANKS),
        _pair_finding(pair_table),
    )
    return Check(
        wins=wins.iloc[order],
        within=_within(parts, whole, names, order, alpha),
        pvalue=min(each.pvalue for each in diagnosis.wins),
        ranks=ranks,
        unplaced=unplaced,
        pairs=pair_table,
        findings=tuple(finding for finding in findings if finding),
        remedies=diagnosis.remedies,
        level=level,
        alpha=alpha,
        n_replicates=len(places.draws),
        caption=caption(state, None, "equal-tailed"),
        _note=figure_note(state),
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _Compared:
    """Counts, and their values in simulated studies, of shape (replicate, count).

    `tested` are the counts that give the p-values.
    """

    counts: SuccessCounts
    tested: SuccessCounts
    draws: Floats


def _compare(
    state: FitState, rng: np.random.Generator, *, stop_at_failures: bool
) -> tuple[_Compared, _Compared, tuple[Ints, Ints]]:
    """The places, algorithm after algorithm; the pairs that met; and who those pairs are."""
    from bayesrank.posterior.checks.tallies import tally

    rankings, n_algorithms = rankings_as_trials(state), len(state.rankings.algorithms)
    if not stop_at_failures:
        rankings = replace(rankings, n_finished=rankings.n_entrants)
    group = state.mixture.groups.of_instance[rankings.instance_index]
    seen = tally(rankings.order, rankings.tied, rankings.n_placed, rankings.count, n_algorithms)
    met = seen.pairs[1] + seen.pairs[1].T
    first, second = np.nonzero(np.triu(met))

    # Shared ties would count twice if they were imposed again: the weights have absorbed them.
    unknown = state.model.family.ties == "unknown"
    study = _one_row_per_trial(lineups_of(rankings, group, ties=unknown)[0])
    n_entrants = (study.entrants != ABSENT).sum(axis=1)
    work = (n_entrants * (n_entrants + _SORTING_COST)).sum() + 10 * n_algorithms**2
    n_replicates = int(np.clip(_WORK_BUDGET / work, _FEWEST_REPLICATES, _MOST_REPLICATES))
    draws = state.mixture.spread(
        min(
            n_replicates,
            max(2**22 // (len(state.mixture.shares) * n_algorithms), _FEWEST_REPLICATES),
        )
    )
    places, pairs = (
        np.empty((n_replicates, seen.places[1].size)),
        np.empty((n_replicates, len(first))),
    )
    for replicate in range(n_replicates):
        orderings = study.simulate(state.model.family, draws[:, replicate % draws.shape[1]], rng)
        simulated = tally(orderings, study.tied, study.n_placed, study.count, n_algorithms)
        places[replicate] = simulated.places[1].ravel()
        pairs[replicate] = simulated.pairs[1, first, second]
    entries = np.repeat(seen.places[1].sum(axis=1), seen.places.shape[2])
    return (
        _compared(seen.places.reshape(3, -1), entries, places),
        _compared(seen.pairs[:, first, second], met[first, second], pairs),
        (first, second),
    )


def _one_row_per_trial(lineups: Lineups) -> Lineups:
    thinning = min(_MOST_SIMULATED / lineups.count.sum(), 1)
    return lineups.repeated(np.maximum(np.round(lineups.count * thinning), 1).astype(int))


def _compared(seen: Floats, trials: Floats, draws: Floats) -> _Compared:
    n_replicates = len(draws)
    # What never happened in the replicates may still happen about once in as many again.
    variance = draws.var(axis=0) * (1 + 1 / n_replicates) + 1 / n_replicates
    counts = SuccessCounts(
        trials=trials,
        observed=seen[1],
        tested=np.clip(draws.mean(axis=0), seen[0], seen[2]),
        mean=draws.mean(axis=0),
        variance=variance,
    )
    return _Compared(counts=counts, tested=counts, draws=draws)


def _band(counts: SuccessCounts, draws: Floats, level: float) -> dict[str, Floats]:
    tails = [(1 - level) / 2, (1 + level) / 2]
    low, high = np.quantile(draws, tails, axis=0, method="inverted_cdf")
    return {"ci_low": low, "ci_high": high}


def _table(
    counts: SuccessCounts, pvalue: Floats, misfit: Bools, index: pd.Index, band: dict[str, Floats]
) -> pd.DataFrame:
    shares = {"observed": counts.observed, "expected": counts.mean, **band}
    columns = {
        "n": np.round(counts.trials, 9),
        **{name: np.clip(counts.share(values), 0, 1) for name, values in shares.items()},
        "pvalue": np.where(counts.trials > 0, pvalue, np.nan),
        "misfit": misfit,
    }
    return _marked(pd.DataFrame({name: x.ravel() for name, x in columns.items()}, index=index))


def _within(
    parts: list[Wins], whole: Wins, names: pd.Index, order: Ints, alpha: float
) -> pd.DataFrame:
    tables = []
    for wins in parts or [whole]:
        index = pd.MultiIndex.from_product([wins.parts, names], names=["part", "algorithm"])
        table = _table(wins.counts, wins.counts.pvalue, wins.misfit(alpha), index, {})
        tables.append(table.iloc[np.arange(len(table)).reshape(-1, len(names))[:, order].ravel()])
    table = pd.concat(tables)
    return _marked(table[(table["n"] > 0) & bool(parts)])


def _marked(frame: pd.DataFrame) -> pd.DataFrame:
    shares = frame.columns.intersection(["observed", "ci_low", "ci_high"])
    return mark(frame, counts=["n"], shares=shares, probabilities=["expected"], pvalues=["pvalue"])


def _both_ways(pairs: pd.DataFrame, best_first: pd.Index) -> pd.DataFrame:
    mirrored = pairs.assign(
        observed=1 - pairs["observed"],
        expected=1 - pairs["expected"],
        ci_low=1 - pairs["ci_high"],
        ci_high=1 - pairs["ci_low"],
    ).set_axis(pairs.index.swaplevel().set_names(pairs.index.names))
    both = pd.concat([pairs, mirrored])
    keys = [best_first.get_indexer(both.index.get_level_values(side)) for side in (1, 0)]
    return _marked(both.iloc[np.lexsort(keys)])


def _rank_finding(ranks: pd.DataFrame, unplaced: pd.DataFrame) -> str:
    gaps = [
        (abs(row.observed - row.expected), name, f"takes rank {rank} in", row)
        for (name, rank), row in ranks[ranks["misfit"]].iterrows()
    ] + [
        (abs(row.observed - row.expected), name, "has no place that counts in", row)
        for name, row in unplaced[unplaced["misfit"]].iterrows()
    ]
    if not gaps:
        return ""
    _, name, event, row = max(gaps, key=lambda gap: gap[0])
    return (
        f"The model misses the rank histogram of {counted(len({g[1] for g in gaps}), 'algorithm')}"
        f": '{name}' {event} {_against(row)}."
    )


def _pair_finding(pairs: pd.DataFrame) -> Note:
    misfits = pairs[pairs["misfit"]]
    if misfits.empty:
        return Note("")
    row = misfits.iloc[int(np.argmax(misfits["observed"] - misfits["expected"]))]
    return advised(
        f"The model misses the win rate of {counted(len(misfits) // 2, 'pair')}: '{row.name[0]}' "
        f"is ahead of '{row.name[1]}' in {_against(row)}.",
        "For such pairs, quote the wins, ties and losses that were observed.",
        kinds.PAIRS,
    )


def _against(row: pd.Series) -> str:
    return (
        f"{format_percent(row.observed)} of rankings, where it expects "
        f"{format_percent(max(row.expected, 1e-9))}"
    )
