"""How often the checks raise an alarm on data from the model, and how often on real data.

Run `python benchmarks/false_alarms.py [--studies N] [--populations FOLDER]`. Weights are drawn from
the flat prior. The folder is as in `real_coverage.py`.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from studies import (
    Floats,
    as_results,
    from_flat_prior,
    print_table,
    quiet_fit,
    scores_from,
)

import bayesrank as br
from bayesrank.posterior.checks import kinds

Study = tuple[br.Results, dict[str, Any]]
Design = Callable[[Floats, int, np.random.Generator], Study]
SAMPLING = {"chains": 1, "draws": 300}
# The whole check costs more than a fit, so it sees only every so many studies.
WHOLE_CHECK_EVERY = 4
SHAPES = [(10, 4), (30, 8), (100, 5), (30, 30)]


def changed(change: Callable[[Floats, np.random.Generator], Floats], **options: Any) -> Design:
    """One run per instance, with the scores changed afterwards."""
    return lambda truth, n, rng: (as_results(change(scores_from(truth, n, rng), rng)), options)


def repeated(correlation: float, **options: Any) -> Design:
    """Five runs per instance."""
    return lambda truth, n, rng: (
        as_results(scores_from(truth, n, rng, runs=5, correlation=correlation)),
        options,
    )


def with_counts(truth: Floats, n_instances: int, rng: np.random.Generator) -> Study:
    """Ten times the instances, with equal first three places merged into one row with a count."""
    scores = scores_from(truth, 10 * n_instances, rng)
    top = np.argsort(-scores[..., 0], axis=1)[:, :3]
    _, first, counts = np.unique(top, axis=0, return_index=True, return_counts=True)
    return as_results(scores[first], counts=counts), {"depth": 3}


def varying(**options: Any) -> Design:
    """Weights that differ between five strata, or follow a covariate."""

    def design(truth: Floats, n_instances: int, rng: np.random.Generator) -> Study:
        kind, x = np.arange(n_instances) % 5, rng.normal(size=n_instances)
        noise = rng.normal(size=(5, len(truth)))
        log_weights = truth + (noise[kind] if "by" in options else np.outer(x, noise[0]))
        return as_results(scores_from(log_weights, n_instances, rng), kind=kind, x=x), options

    return design


def hidden_orders(scores: Floats, rng: np.random.Generator) -> Floats:
    """Each place ties with the one before it by the toss of a coin, whoever holds it."""
    blocks = np.cumsum(rng.random(scores.shape) < 0.5, axis=1).astype(float)
    return np.take_along_axis(blocks, scores.argsort(axis=1).argsort(axis=1), axis=1)


FROM_THE_MODEL: dict[str, Design] = {
    "plain": changed(lambda scores, _: scores),
    "ties: scores rounded to 1": changed(lambda scores, _: np.round(scores)),
    "gaps: 30% not run": changed(lambda s, rng: np.where(rng.random(s.shape) < 0.3, np.nan, s)),
    "failures: the worst 40%": changed(lambda s, _: np.where(s < np.quantile(s, 0.4), -np.inf, s)),
    "`depth=2`": changed(lambda scores, _: scores, depth=2),
    "counts": with_counts,
    "5 independent runs": repeated(0.0),
    "5 identical runs": repeated(1.0),
    "5 identical runs, pooled": repeated(1.0, combine_runs="pool"),
    "5 correlated runs": repeated(0.5),
    "strata": varying(by="kind"),
    "a covariate": varying(covariates="x"),
    "two-stage": changed(lambda scores, _: scores, model="two-stage"),
    "unknown ties, at random": changed(hidden_orders, ties="unknown"),
    "unknown ties, rounded to 1": changed(lambda scores, _: np.round(scores), ties="unknown"),
}


def warns(fit: br.Fit) -> bool:
    return any(warning.kind == kinds.WINS for warning in fit.warnings)


def alarms(
    design: Design, n_instances: int, n_algorithms: int, n_studies: int, rng: np.random.Generator
) -> tuple[list[bool], list[bool]]:
    """Per study, whether the fit warns of its wins, and whether `check()` fails."""
    warned, failed = [], []
    for study in range(n_studies):
        results, options = design(from_flat_prior(n_algorithms, rng), n_instances, rng)
        fit = quiet_fit(results, study, **options, **SAMPLING)
        warned.append(warns(fit))
        if study % WHOLE_CHECK_EVERY == 0:
            failed.append(not fit.check().passed)
    return warned, failed


def on_the_model(names: list[str], n_studies: int) -> Iterator[dict[str, str]]:
    for name in names:
        rng = np.random.default_rng(list(name.encode()))
        found = [alarms(FROM_THE_MODEL[name], *shape, n_studies, rng) for shape in SHAPES]
        warned, failed = map(np.array, zip(*found, strict=True))
        yield {
            "Data": name,
            **{f"{n} x {k}": f"{w.mean():.1%}" for (n, k), w in zip(SHAPES, warned, strict=True)},
            "All": f"{warned.mean():.1%}",
            "`check()`": f"{failed.mean():.1%}",
        }


def on_populations(folder: Path, n_studies: int) -> Iterator[dict[str, str]]:
    rng, paths = np.random.default_rng(1), sorted(folder.glob("*.csv"))
    tables = [-pd.read_csv(path, index_col=0).to_numpy()[..., None] for path in paths]
    for model in ("plackett-luce", "two-stage"):
        row = {"Model": model}
        for n in (30, 150):
            studies = (as_results(rng.choice(t, n)) for t in tables for _ in range(n_studies))
            warned = [warns(quiet_fit(study, rng, model=model, **SAMPLING)) for study in studies]
            row[f"{n} instances"] = f"{np.mean(warned):.0%} of {len(warned)}"
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=60, help="per design and size")
    parser.add_argument("--only", nargs="+", choices=FROM_THE_MODEL, default=list(FROM_THE_MODEL))
    parser.add_argument("--populations", type=Path, help="measure the power on these instead")
    arguments = parser.parse_args()
    if arguments.populations:
        print_table(on_populations(arguments.populations, arguments.studies))
    else:
        print_table(on_the_model(arguments.only, arguments.studies))


if __name__ == "__main__":
    main()
