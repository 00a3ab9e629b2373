"""Do the intervals hold when instances come in families, with and without `families=`?

Run `python benchmarks/family_coverage.py FOLDER`, where FOLDER holds the published data sets that
docs/evidence.md lists. A study is 17 families of 10 instances, and the truth is the share of wins
on an instance of a new family. Simulated families shift each log-weight by a normal amount. Real
ones are drawn with replacement from a table, whose families all count equally.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from model_free_coverage import LEAST_SHARE, results_of, true_rates
from studies import Floats, print_table, quiet_fit

import bayesrank as br
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.units.resemblance import likely_families

N_FAMILIES, SIZE = 17, 10
LOG_WEIGHTS = np.linspace(0.8, -0.8, 5)
TABLES = {
    "Blum graphs, by size and radius": ("blum_2015.csv", True, ["Size", "Radius"]),
    "Flow shop, by size": ("flowshop_taillard.csv", False, ["size"]),
}
# The losses of so many families, as (family, instance, algorithm).
Draw = Callable[[int, np.random.Generator], Floats]


def simulated(spread: float, n: int, rng: np.random.Generator) -> Floats:
    shifts = spread * rng.normal(size=(n, 1, len(LOG_WEIGHTS)))
    return -(LOG_WEIGHTS + shifts + rng.gumbel(size=(n, SIZE, len(LOG_WEIGHTS))))


def resampled(families: Floats, n: int, rng: np.random.Generator) -> Floats:
    return families[
        rng.integers(len(families), size=(n, 1)), rng.integers(families.shape[1], size=(n, SIZE))
    ]


def populations(folder: Path, rng: np.random.Generator) -> Iterator[tuple[str, Draw, Floats]]:
    for spread in (0, 0.5, 1.5):
        yield (
            f"Simulated, spread {spread}",
            partial(simulated, spread),
            simulated(spread, 50_000, rng),
        )
    for name, (file, higher, by) in TABLES.items():
        reading = {"descriptors": by} if len(by) > 1 else {}
        results = br.read(folder / file, higher_is_better=higher, **reading)
        losses = results.scores.mean("run").values * (-1 if higher else 1)
        family = stratify(results, by).of_instance
        families = np.array([losses[family == each] for each in np.unique(family)])
        yield name, partial(resampled, families), families


def trial(losses: Floats, truth: Floats, model: str, rng: np.random.Generator) -> dict[str, float]:
    suite = pd.DataFrame({"suite": np.arange(N_FAMILIES).repeat(SIZE)})
    results = results_of(np.concatenate(losses), descriptors=suite)
    counted, held = truth >= LEAST_SHARE, {}
    for unit, families in [("instance", None), ("family", "suite")]:
        fit = quiet_fit(results, rng, model=model, families=families, chains=1, draws=600)
        summary = fit.summary().loc[list(results.algorithms)]
        for answer, kind in [("Model", "ci"), ("Model-free", "win")]:
            inside = (summary[f"{kind}_low"] <= truth) & (truth <= summary[f"{kind}_high"])
            held[f"{answer}, by {unit}"] = inside[counted].mean()
    return {**dict(sorted(held.items())), "Named": likely_families(results) is not None}


def coverage(folder: Path, n_studies: int, model: str) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(1)
    for name, draw, population in populations(folder, rng):
        truth = true_rates(np.concatenate(population))[0]
        found = pd.DataFrame(
            trial(draw(N_FAMILIES, rng), truth, model, rng) for _ in range(n_studies)
        )
        yield {"Families": name, **found.mean().map("{:.0%}".format)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--model", default="plackett-luce")
    arguments = parser.parse_args()
    print_table(coverage(arguments.folder, arguments.studies, arguments.model))
