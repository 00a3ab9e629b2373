"""`fit`: results -> rankings -> model -> `Fit`."""

import platform
from collections.abc import Mapping
from concurrent.futures import Executor
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal, cast

from bayesrank._core.errors import InputError, warn
from bayesrank._core.options import Keywords
from bayesrank._core.progress import Progress, progress_reporter
from bayesrank._core.validation import Seed
from bayesrank._version import __version__
from bayesrank.data.merging import merge
from bayesrank.data.rankings.from_scores import CombineRuns
from bayesrank.data.results import Results
from bayesrank.data.units.table import InstanceWeights
from bayesrank.models.caveats import data_warnings
from bayesrank.models.evidence import Evidence
from bayesrank.models.options import Names, Prior, Shares, checked_evidence, options_of, same_strata
from bayesrank.models.settings import FIT_OPTIONS
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.posterior.own import own_state
from bayesrank.posterior.state import FitState
from bayesrank.readers import read
from bayesrank.readers.sources import Source

if TYPE_CHECKING:
    import pymc as pm

_PACKAGES = ("pymc", "pytensor", "nutpie", "numba", "numpy", "scipy", "arviz", "arviz-stats")


def fit(
    source: Source,
    *,
    higher_is_better: bool | None = None,
    model: "Literal['plackett-luce', 'two-stage'] | pm.Model" = "plackett-luce",
    prior: Prior = 1.0,
    depth: int | None = None,
    combine_runs: CombineRuns = "weight",
    missing: Literal["skip", "worst"] = "skip",
    tolerance: float = 0.0,
    ties: Literal["share", "unknown"] = "share",
    by: Names = None,
    independent: bool = False,
    shares: Shares = "equal",
    covariates: Names = None,
    families: Names = None,
    instance_weights: InstanceWeights = None,
    factors: Names | bool = None,
    interactions: Names | bool = None,
    chains: int = 4,
    draws: int = 1000,
    rng: Seed = None,
    progress: Progress = True,
    executor: Executor | None = None,
    **reading: object,
) -> Fit:
    """Fit a ranking model, and warn of any doubt about the answer.

    Parameters
    ----------
    source
        `Results`, or anything that `bayesrank.read` takes.
    higher_is_better : bool
        The direction of the scores, unless `source` has one.
    model : {"plackett-luce", "two-stage"} or pymc.Model
        "plackett-luce" takes every place as evidence about the first. "two-stage" gives the first
        place weights of its own, which the lower places inform as far as they agree with the
        wins. Its intervals hold on real data, so it is the one to quote.
        A model of your own must observe the results by `PlackettLuce.from_results`, or have
        `log_weights` on an `algorithm` dimension.
    prior : float, mapping, sequence or "learned"
        The Dirichlet concentration: one number, or one per algorithm. 1 is flat. "learned" gives
        a common concentration a log-normal prior.
    depth : int, optional
        Count only this many leading places of each ranking. 1 counts wins alone.
    combine_runs : {"weight", "mean", "median", "pool"}
        "weight" ranks every run and lets an instance's rankings weigh 1 in all. "mean" and
        "median" summarise the runs first. "pool" counts each run as if it were an instance.
    missing : {"skip", "worst"}
        "skip" ranks the algorithms that ran. "worst" counts a missing score as a failure.
    tolerance : float
        Sorted neighbours whose scores differ by at most this much tie.
    ties : {"share", "unknown"}
        With "share", a tie is half a win and half a loss. With "unknown" it says nothing about the
        order of the tied, and the answers are for a measure fine enough to break the ties.
    by : str or sequence of str, optional
        Descriptors, or "instance", whose values form strata with weights of their own.
    independent : bool
        Fit each stratum alone, in place of the hierarchical model.
    shares : "equal", "observed", mapping or sequence
        How much each stratum counts overall. Keys are the descriptors' values.
    covariates : str or sequence of str, optional
        Numeric descriptors in which the log-weights are linear, such as "log(size)".
    families : str or sequence of str, optional
        Descriptors whose values group instances that resemble each other. The family is then the
        unit of evidence: each of its m instances weighs 1/m, and answers are about a new family.
    instance_weights : str or mapping, optional
        How much each instance matters: a descriptor, or a positive number by instance. Only their
        ratios count, since they are scaled to add up to Kish's effective size.
    factors : str or sequence of str, optional
        The components of the algorithms whose effects `Fit.effects` is to give, or "all". The
        effects and a residual per algorithm take the place of the Dirichlet, and so of `prior`.
    interactions : str or sequence of str, optional
        Pairs of those factors, such as "mutation:F", or "all".
    chains, draws : int
        The number of chains, and of draws in each.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same draws.
    progress : bool or callable
        Show a bar on long work, or call this with the share that is done.
    executor : concurrent.futures.Executor, optional
        Runs the fits of independent strata. The draws are the same with and without it.
    **reading
        Options of `bayesrank.read`, such as `score=`.

    Examples
    --------
    >>> wins = [["ash", "birch"]] * 7 + [["birch", "ash"]]
    >>> round(float(fit(Results.from_orderings(wins), rng=1).prob_best()["ash"]), 1)
    0.8
    """
    options = _declared(locals())
    results = read(source, higher_is_better=higher_is_better, **cast(Any, reading))
    if isinstance(model, str):
        evidence = checked_evidence(results, options)
        fitted = fit_evidence(evidence, progress=progress, executor=executor)
    else:
        fitted = _fit_own(options.pop("model"), results, options, progress)
    for doubt in fitted.warnings:
        warn(doubt.args[0], type(doubt))
    return fitted


def build_model(
    source: Source,
    *,
    higher_is_better: bool | None = None,
    model: Literal["plackett-luce", "two-stage"] = "plackett-luce",
    prior: Prior = 1.0,
    depth: int | None = None,
    combine_runs: CombineRuns = "weight",
    missing: Literal["skip", "worst"] = "skip",
    tolerance: float = 0.0,
    ties: Literal["share", "unknown"] = "share",
    by: Names = None,
    independent: bool = False,
    shares: Shares = "equal",
    covariates: Names = None,
    families: Names = None,
    instance_weights: InstanceWeights = None,
    factors: Names | bool = None,
    interactions: Names | bool = None,
    **reading: object,
) -> "pm.Model":
    """The `pymc.Model` that `fit` samples with the same options, to sample or extend yourself.

    It has `weights` and `log_weights` on an `algorithm` dimension, and the observed `orderings`.
    """
    options = _declared(locals())
    evidence = checked_evidence(
        read(source, higher_is_better=higher_is_better, **cast(Any, reading)), options
    )
    for doubt in data_warnings(evidence):
        warn(str(doubt), type(doubt))
    from bayesrank.sampling.builders import build_for_user

    return build_for_user(evidence)


def refit(earlier: Fit, more: Source, **options: object) -> Fit:
    """Fit again, with the same settings and seed, after adding instances, runs or algorithms.

    `more` is `Results`, or anything that `bayesrank.read` takes, which is then read with the
    direction and the options of the earlier results. `options` are those of `fit`, and override the
    earlier ones. The whole study is refitted, also where `earlier` answers for a part of it.
    """
    if not isinstance(earlier, Fit):
        raise InputError(f"Got a {type(earlier).__name__}. Give the earlier `Fit` first.")
    evidence = state_of(earlier).evidence
    if not evidence.model.has_prior:
        raise InputError(
            "A model of your own holds its results, so it cannot take more. Build it again from "
            "all of them, and fit that."
        )
    study, settings = evidence.results, options_of(evidence)
    if "by" in options and not same_strata(evidence, options["by"]):
        settings["shares"] = "equal"  # the earlier ones belong to other strata
    own = {*FIT_OPTIONS, "progress", "executor"}
    reading: Keywords = {name: options.pop(name) for name in list(options) if name not in own}
    if not isinstance(more, Results):
        reading = {"higher_is_better": study.higher_is_better, **study.reading.options, **reading}
    added = read(more, **reading)
    return fit(merge(study, added), **{**settings, **options})


def fit_evidence(
    evidence: Evidence, *, progress: Progress, executor: Executor | None = None
) -> Fit:
    """Sample checked evidence, without issuing the fit's warnings."""
    from bayesrank.sampling.engine import draw_posterior

    with progress_reporter(progress, "Sampling") as report:
        posterior, statistics = draw_posterior(
            evidence, executor=executor, report=report, announce=progress is True
        )
    state = FitState(
        evidence=evidence, posterior=posterior, sample_stats=statistics, versions=_versions()
    )
    return Fit(state.completed())


def _fit_own(graph: object, results: Results, options: Keywords, progress: Progress) -> Fit:
    from bayesrank.sampling.own import draw_own

    with progress_reporter(progress, "Sampling") as report:
        found, groups = draw_own(graph, results, options, report=report, announce=progress is True)
    return Fit(own_state(found, groups, _versions()))


def _declared(arguments: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if name in FIT_OPTIONS}


@cache
def _versions() -> dict[str, str]:
    own = {"bayesrank": __version__, "python": platform.python_version()}
    return {**own, **{package: version(package) for package in _PACKAGES}}
