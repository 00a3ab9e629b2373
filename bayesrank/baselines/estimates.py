"""A row per algorithm: descriptive statistics, bootstrap intervals and success rates."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, warn
from bayesrank._core.formatting import format_percent, mark
from bayesrank._core.validation import Seed, check_probability
from bayesrank.baselines.arrays.bootstrap import IntervalMethod, bootstrap_interval
from bayesrank.baselines.arrays.outcomes import Interval
from bayesrank.baselines.arrays.rates import RateMethod, rate_bounds
from bayesrank.baselines.arrays.resampling import Statistic, generator
from bayesrank.baselines.arrays.samples import unit_of
from bayesrank.baselines.blocks.captions import stacked
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import By, CombineRuns, Treatment
from bayesrank.data.normalisation import PerInstance, in_words, per_instance
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.results import Results
from bayesrank.data.selection import positions_of, require_rivals
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.data.units.table import Families, InstanceWeights
from bayesrank.readers import read

_QUANTILES = {"min": 0.0, "q25": 0.25, "median": 0.5, "q75": 0.75, "max": 1.0}
_STATISTIC_NAMES = {"mean": "mean", "median": "median", "iqm": "interquartile mean"}
_METHOD_NAMES = {"percentile": "percentile", "bca": "BCa", "t": "studentised"}
_REVERSALS_SPELT_OUT = 3


def describe(
    results: Results,
    *,
    by: By = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> pd.DataFrame:
    """Descriptive statistics of each algorithm, over the units of evidence.

    It warns where means and mean ranks order two algorithms differently.

    Parameters
    ----------
    results : Results
    by, combine_runs, missing, tolerance, families, instance_weights
        As in `pairwise`.

    Returns
    -------
    pandas.DataFrame
        Best mean rank first: `n`, `n_failed`, `mean_rank`, `mean`, `sd`, `min`, `q25`, `median`,
        `q75` and `max`. Failures count as infinitely bad scores. Runs without matching ids are
        ranked all together. Where the direction differs by instance, only ranks are summarised.
        `attrs` holds a `caption` and `notes`.
    """
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    return describe_strata(treatment.blocks(read(results), by, infers=False))


def describe_strata(strata: dict[str, Blocks], *, warns: bool = True) -> pd.DataFrame:
    """See `describe`. A caller that prints the notes, or no means, has no use for the warning."""
    frames = {label: _statistics(blocks) for label, blocks in strata.items()}
    sample = next(iter(strata.values()))
    reversals = [
        f"'{a}' ranks better and '{b}' has the better mean{f' ({label})' if label else ''}"
        for label, frame in frames.items()
        for a, b in _reversed_pairs(frame, strata[label])
    ]
    notes = list(sample.notes)
    if reversals:
        rest = len(reversals) - _REVERSALS_SPELT_OUT
        named = reversals[:_REVERSALS_SPELT_OUT] + [f"and {rest:,} more"] * (rest > 0)
        notes.append(f"Means and mean ranks disagree: {'; '.join(named)}.")
        if warns:
            warn(notes[-1])
    ranked = "" if sample.compares_in_rows else " Ranks are among all runs."
    return stacked(frames, f"Scores, best mean rank first. {sample.description}{ranked}", notes)


def bootstrap_intervals(
    results: Results,
    *,
    statistic: Statistic = "mean",
    method: IntervalMethod = "percentile",
    level: float = 0.95,
    control: str | None = None,
    stratified: bool = False,
    by: By = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    n_resamples: int = 2000,
    rng: Seed = None,
) -> pd.DataFrame:
    """A bootstrap interval for each algorithm. It resamples the units of evidence.

    Parameters
    ----------
    results : Results
        Normalise them first where instances differ in scale.
    statistic, method, level, n_resamples, rng
        As in `bootstrap_interval`.
    control : str, optional
        Give intervals for each algorithm's score less this one's, on the same instances.
    stratified : bool
        Take the statistic over all runs, and resample runs within each instance. The interval
        then holds for these very instances, and not for new ones.
    by, combine_runs, missing, families, instance_weights
        As in `pairwise`.

    Returns
    -------
    pandas.DataFrame
        `n`, `estimate`, `ci_low` and `ci_high`. `attrs` holds a `caption` and `notes`.
    """
    results = read(results)
    if results.higher_is_better is None:
        raise InputError("The direction differs by instance. Normalise the scores first.")
    if control is not None:
        require_rivals(results)
    if stratified and combine_runs is not None:
        raise InputError("A stratified interval keeps every run. Leave `combine_runs=` out.")
    if stratified and families:
        raise InputError("A stratified interval holds for these instances. Leave `families=` out.")
    treatment = Treatment(combine_runs, missing, 0.0, families, instance_weights)
    strata = treatment.blocks(results, by, keep_runs=stratified)
    options: dict[str, Any] = {"statistic": statistic, "method": method, "level": level}
    options |= {"n_resamples": n_resamples, "rng": generator(rng)}
    sample = next(iter(strata.values()))
    frames, notes = {}, list(sample.notes)
    for label, blocks in strata.items():
        found = _intervals(blocks, control, stratified, options)
        fields = ["n", "estimate", "ci_low", "ci_high"]
        rows = [[getattr(interval, field) for field in fields] for interval in found.values()]
        frames[label] = pd.DataFrame(rows, _algorithm_index(found), fields)
        place = f" ({label})" if label else ""
        notes += [f"'{name}'{place}: {note}" for name in found for note in found[name].notes]
    caption = [
        f"The {'statistic' if callable(statistic) else _STATISTIC_NAMES[statistic]}",
        "of the scores," if control is None else f"of the scores less those of '{control}',",
        f"with a {format_percent(level)} {_METHOD_NAMES[method]} bootstrap interval",
        f"from {n_resamples:,} resamples{' within each instance' if stratified else ''}.",
        sample.description,
    ]
    return stacked(frames, " ".join(caption), notes)


def success_rates(
    results: Results,
    *,
    target: PerInstance,
    level: float = 0.95,
    method: RateMethod = "wilson",
    by: By = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> pd.DataFrame:
    """How often each algorithm reaches a target. Where runs repeat, it goes instance by instance.

    Parameters
    ----------
    results : Results
    level, method
        As in `rate_interval`.
    target, by, combine_runs, missing, tolerance, families, instance_weights
        As in `pairwise`.

    Returns
    -------
    pandas.DataFrame
        `successes`, `n`, `rate`, `ci_low` and `ci_high`. `attrs` holds a `caption` and `notes`.
    """
    results = read(results)
    check_probability("level", level)
    targets = per_instance(results, target, "target")
    treatment = Treatment(combine_runs, missing, tolerance, families, instance_weights)
    frames = {}
    for label, blocks in treatment.blocks(results, treatment.unpaired_strata(results, by)).items():
        counts = {"successes": blocks.reached(targets).sum(axis=0), "n": blocks.ran.sum(axis=0)}
        frame = pd.DataFrame(counts, _algorithm_index(blocks.algorithms))[counts["n"] > 0]
        low, high = rate_bounds(frame["successes"], frame["n"], level, method)
        frames[label] = frame.assign(rate=frame["successes"] / frame["n"], ci_low=low, ci_high=high)
    caption = (
        f"How often {in_words(target)} is reached, with a {format_percent(level)} interval "
        f"({method}). {blocks.description}"
    )
    return mark(stacked(frames, caption, blocks.notes), shares=["rate", "ci_low", "ci_high"])


def _algorithm_index(names: Iterable[str]) -> pd.Index:
    return pd.Index(list(names), dtype=object, name="algorithm")


def _statistics(blocks: Blocks) -> pd.DataFrame:
    counts = {"n": blocks.ran.sum(axis=0), "n_failed": np.isposinf(blocks.loss).sum(axis=0)}
    ranks = blocks.mean_ranks(blocks.ranks(pooled=not blocks.compares_in_rows))
    frame = pd.DataFrame(counts, _algorithm_index(blocks.algorithms)).assign(mean_rank=ranks)
    if blocks.results.higher_is_better is not None:
        columns = zip(blocks.scores.T, blocks.ran.T, strict=True)
        rows = [_summary(np.sort(scores[ran])) if ran.any() else {} for scores, ran in columns]
        frame = frame.join(pd.DataFrame(rows, frame.index))
    return frame.loc[ranks.index]


def _summary(ordered: Floats) -> dict[str, float]:
    places = np.array(list(_QUANTILES.values())) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    share, unit = places % 1, unit_of(ordered)
    with np.errstate(invalid="ignore", over="ignore"):
        # NumPy's quantiles turn into NaN beside an infinite score.
        quantiles = np.where(below == above, below, (1 - share) * below + share * above)
        sd = unit * (ordered / unit).std(ddof=1) if len(ordered) > 1 else np.nan
        sd = 0.0 if ordered[0] == ordered[-1] and np.isfinite(sd) else sd
        return {"mean": ordered.mean(), "sd": sd, **dict(zip(_QUANTILES, quantiles, strict=True))}


def _reversed_pairs(frame: pd.DataFrame, blocks: Blocks) -> list[tuple[str, str]]:
    """The pairs in which the first ranks better and the second has the better mean."""
    if "mean" not in frame:
        return []
    loss = frame["mean"].to_numpy() * (-1 if blocks.results.higher_is_better else 1)
    rank = frame["mean_rank"].to_numpy()
    slack = RELATIVE_PRECISION * blocks.row_magnitudes.max()
    loss[np.isinf(loss)] = np.nan  # failed runs leave no mean to disagree with
    first, second = np.nonzero((rank[:, None] < rank) & (loss[:, None] > loss + slack))
    return list(zip(frame.index[first], frame.index[second], strict=True))


def _intervals(
    blocks: Blocks, control: str | None, stratified: bool, options: dict[str, Any]
) -> dict[str, Interval]:
    if options["statistic"] == "mean" or options["method"] != "percentile":
        blocks.require_finite("This interval")
    scores, usable, base = blocks.scores, blocks.ran, None
    if control is not None:
        blocks.require_paired("A difference from `control=`")
        base = int(positions_of(str(control), blocks.algorithms, "algorithm")[0])
        usable = usable & usable[:, [base]]
        usable[:, base] = False
    found = {}
    for column in np.flatnonzero(usable.any(axis=0)):
        rows, instance = usable[:, column], blocks.instance[usable[:, column]]
        less = None if base is None else scores[rows, base]
        strata = instance if stratified else None
        interval = bootstrap_interval(scores[rows, column], less, strata=strata, **options)
        if stratified and np.ptp(np.unique(instance, return_counts=True)[1]) > 0:
            note = "Instances with more runs weigh more in a stratified interval."
            warn(note)
            interval = replace(interval, notes=(*interval.notes, note))
        found[blocks.algorithms[column]] = interval
    return found
