"""How much effort it takes to reach a target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_percent, mark
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import Seed, check_probability, fix_seed
from bayesrank.anytime.gaps import warn_of_gaps
from bayesrank.anytime.grid import require_results, units_along_effort
from bayesrank.anytime.target import hitting_efforts
from bayesrank.baselines.arrays.bootstrap import bootstrap_interval
from bayesrank.data.normalisation import PerInstance, in_words
from bayesrank.data.results import Results
from bayesrank.data.snapshots import traces_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TimeToTarget(Printable):
    """The effort that runs needed to reach a target. Instances count equally.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per algorithm, fastest first. `ert` is the expected running time with restarts: all
        effort spent, over the number of successes. Then its interval (`ci_low`, `ci_high`), the
        `median` of the distribution, `success_rate`, and `n`, the units of evidence. What was never
        reached is infinite.
    per_instance : pandas.DataFrame
        `ert`, `success_rate` and `n_runs`, indexed by instance and algorithm.
    distribution : pandas.DataFrame
        The steps of each algorithm's distribution function: `algorithm`, `effort`, `probability`.
        It is Kaplan and Meier's estimate, which is the plain share until a run is cut short.
    runs : pandas.DataFrame
        `instance`, `algorithm`, `run`, whether it `reached` the target, and the `effort` that it
        spent until then, or in all.
    unit, target, caption : str
        The unit of effort, the target in words, and the sentences to print with any of the above.
    level : float
        Of the interval.
    seed : int
        Repeats the interval when it is passed as `rng`.
    """

    _most_rows = None

    table: pd.DataFrame
    per_instance: pd.DataFrame
    distribution: pd.DataFrame
    runs: pd.DataFrame
    unit: str
    target: str
    caption: str
    level: float
    seed: int

    def _sections(self) -> list[Section]:
        return [self.caption, self.table]


def time_to_target(
    results: Results,
    target: PerInstance,
    *,
    unit: str | None = None,
    level: float = 0.9,
    n_resamples: int = 2000,
    rng: Seed = None,
) -> TimeToTarget:
    """The distribution of the effort to reach a target, and the expected running time.

    Parameters
    ----------
    results, target, unit
        As in `success_curves`.
    level : float
        Of the percentile interval, which resamples instances, or the runs of a lone one.
    n_resamples : int
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    TimeToTarget
    """
    require_results(results)
    level, seed, traces = check_probability("level", level), fix_seed(rng), traces_of(results)
    unit = traces.unit_named(unit)
    steps, hit = traces.steps[unit], hitting_efforts(results, target, unit)
    end = np.where(np.isinf(steps.known_until), steps.logged_until, steps.known_until)
    warn_of_gaps(results)
    reached = np.isfinite(hit)
    runs = results.to_frame().drop(columns="score")
    runs = runs.assign(reached=reached, effort=np.where(reached, hit, end))
    # A run that finished short of the target is known never to reach it.
    runs["watched"] = np.where(reached, hit, steps.known_until)
    runs = runs[~np.isnan(hit)].reset_index(drop=True)
    cells = runs.groupby(["instance", "algorithm"], observed=True)
    runs["weight"] = 1 / cells["effort"].transform("size")
    means = cells[["effort", "reached"]].mean()

    lone, rows, distributions = units_along_effort(results).kind == "run", {}, {}
    for name, own in runs.groupby("algorithm", observed=True):
        units = own if lone else means.xs(name, level="algorithm")
        spent, successes = units[["effort", "reached"]].to_numpy(dtype=float).T
        distributions[name] = distribution = _kaplan_meier(own)
        halfway = distribution["effort"][distribution["probability"] >= 0.5 - 1e-9]
        rows[name] = {
            **_expected_time(spent, successes, level, n_resamples, seed),
            "median": min(halfway, default=np.inf),
            "success_rate": successes.mean(),
            "n": len(units),
        }
    table = pd.DataFrame(rows.values(), pd.Index(list(rows), name="algorithm"))
    ert = _ratio(means["effort"].to_numpy(), means["reached"].to_numpy())
    return TimeToTarget(
        table=mark(table.sort_values("ert", kind="stable"), shares=["success_rate"]),
        per_instance=pd.DataFrame(
            {"ert": ert, "success_rate": means["reached"], "n_runs": cells.size()}
        ),
        distribution=pd.concat(distributions, names=["algorithm"])
        .reset_index("algorithm")
        .reset_index(drop=True),
        runs=runs.drop(columns=["watched", "weight"]),
        unit=unit,
        target=in_words(target),
        caption=(
            f"Effort in {unit} to reach {in_words(target)} ({results.reading.score_name}; "
            f"{results.direction}). ERT is the expected running time with restarts"
            f"{'' if lone else ', each on a random instance'}, with a "
            f"{format_percent(level)} bootstrap interval over {'runs' if lone else 'instances'}."
        ),
        level=level,
        seed=seed,
    )


def _ratio(spent: Floats, successes: Floats) -> Floats:
    return np.divide(spent, successes, out=np.full(np.shape(spent), np.inf), where=successes > 0)


def _expected_time(
    spent: Floats, successes: Floats, level: float, n_resamples: int, seed: int
) -> dict[str, float]:
    order = np.lexsort((successes, spent))  # so that the order of rows does not matter

    def ert(positions: Floats, axis: int) -> Floats:
        picked = order[positions.astype(int)]
        return _ratio(spent[picked].sum(axis=axis), successes[picked].sum(axis=axis))

    found = bootstrap_interval(
        np.arange(len(spent)), statistic=ert, level=level, n_resamples=n_resamples, rng=seed
    )
    # One unit, or no success at all, leaves resampling nothing to tell.
    low, high = (
        (found.ci_low, found.ci_high) if len(spent) > 1 and successes.any() else [np.nan] * 2
    )
    return {"ert": found.estimate, "ci_low": low, "ci_high": high}


def _kaplan_meier(runs: pd.DataFrame) -> pd.DataFrame:
    efforts, moment = np.unique(runs["watched"], return_inverse=True)
    leaving = np.bincount(moment, runs["weight"])
    hits = np.bincount(moment, runs["weight"] * runs["reached"])
    probability = 1 - np.cumprod(1 - hits / np.cumsum(leaving[::-1])[::-1])
    return pd.DataFrame({"effort": efforts[hits > 0], "probability": probability[hits > 0]})
