"""Which model best predicts the winner of an instance that it has not seen?

Run `python benchmarks/held_out_winners.py FOLDER`, where FOLDER holds the published data sets that
docs/evidence.md lists. The score is the mean log probability given to the winner in five-fold
cross-validation over instances; ties share the win, and runs share their instance.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from studies import Floats, print_table, quiet_fit, warns_of

import bayesrank as br
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.posterior.observed import wins_and_entries

FOLDS = 5
SAMPLING = {"chains": 1, "draws": 500}
HIGHER, LOWER = {"higher_is_better": True}, {"higher_is_better": False}
# The file, how to read it, and its strata.
DATA_SETS: dict[str, tuple[str, dict[str, Any], list[str]]] = {
    "García and Herrera 2008": ("gh_2008.csv", HIGHER, []),
    "García et al. 2010": ("gh_2010.csv", HIGHER, []),
    "Blum graphs": (
        "blum_2015.csv",
        {**HIGHER, "descriptors": ["Size", "Radius"]},
        ["Size", "Radius"],
    ),
    "UCI classifiers": (
        "benavoli_uci.csv",
        {**HIGHER, "instance": "dataset_id", "score": "accuracy", "run": ["run", "fold"]},
        [],
    ),
    "UCR deep learning": ("ucr128_dl.csv", {**HIGHER, "score": "accuracy"}, []),
    "Taillard flow shop": ("flowshop_taillard.csv", LOWER, ["size"]),
    "CEC 2017": ("cec2017_d10_final.csv", LOWER, []),
    "ASlib MIP 2016": ("aslib_mip_2016.csv", LOWER, []),
    "AutoML 2019": (
        "amlb_2019_1h.csv",
        {**HIGHER, "algorithm": "framework", "instance": "task", "run": "fold", "score": "score"},
        [],
    ),
}
MODELS: dict[str, dict[str, Any]] = {
    "default": {},
    "two-stage": {"model": "two-stage"},
    "`depth=1`": {"depth": 1},
}


def log_scores(weights: Floats, held_out: Rankings) -> Floats:
    """Per held-out ranking, from draws of the weights of shape (draw, ranking or 1, algorithm)."""
    present = held_out.order != ABSENT
    entered = np.take_along_axis(weights, held_out.order[None], axis=2) * present
    chance = (entered / entered.sum(axis=2, keepdims=True)).mean(axis=0)
    first = np.cumsum(~held_out.tied, axis=1) == 1
    return np.asarray(np.log(np.where(first, chance, 1)).sum(axis=1) / first.sum(axis=1))


def cross_validate(
    results: br.Results, options: dict[str, Any] | None, by: list[str], seed: int = 1
) -> Floats:
    """The score of each instance. Without `options`, from win counts with half a win added."""
    rankings, names = to_rankings(results), np.array(results.instances)
    stratum = stratify(results, by).of_instance if by else np.zeros(len(names), dtype=int)
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(names)), stratum))
    fold = np.argsort(shuffled) % FOLDS
    scores = np.zeros(len(rankings.count))
    for held in range(FOLDS):
        test = fold[rankings.instance_index] == held
        if options is None:
            wins, entries = wins_and_entries(rankings.take(~test))
            weights = ((wins + 0.5) / (entries + rankings.n_entrants.mean() / 2))[None, None]
        else:
            fit = quiet_fit(
                results.select(instances=names[fold != held]), seed, **options, **SAMPLING
            )
            weights = fit.idata.posterior["weights"].values[0][:, None]
            if "by" in options:
                labels = np.array(stratify(results, by).labels)[
                    stratum[rankings.instance_index[test]]
                ]
                weights = fit.idata.posterior["stratum_weights"].sel(stratum=labels).values[0]
        scores[test] = log_scores(weights, rankings.take(test))
    weight = rankings.count * rankings.informative
    totals = np.bincount(rankings.instance_index, weight)
    return np.bincount(rankings.instance_index, scores * weight)[totals > 0] / totals[totals > 0]


def compare(results: br.Results, by: list[str]) -> dict[str, str]:
    """The default's score, and the gain of each other model over it, with its standard error."""
    models: dict[str, dict[str, Any] | None] = dict(MODELS)
    models["win counts"] = None
    if by:
        models |= {"strata": {"by": by}, "strata, two-stage": {"by": by, **MODELS["two-stage"]}}
    scores = {name: cross_validate(results, options, by) for name, options in models.items()}
    default = scores.pop("default")
    cells = {"default": f"{default.mean():.3f}"}
    for name, each in scores.items():
        gain = each - default
        cells[name] = f"{gain.mean():+.3f} ({gain.std(ddof=1) / np.sqrt(len(gain)):.3f})"
    return {
        name: cells.get(name, "") for name in [*MODELS, "win counts", "strata", "strata, two-stage"]
    }


def _rows(folder: Path) -> Iterator[dict[str, str]]:
    for name, (file, reading, by) in DATA_SETS.items():
        results = br.read(folder / file, **reading)
        if name.startswith("AutoML"):
            results = gaps_as_failures(results)  # its empty scores are crashes
        yield {
            "Data": name,
            "Size": f"{len(results.instances)} x {len(results.algorithms)}",
            "Win check": "warns" if warns_of(quiet_fit(results, 1), "misses the wins") else "quiet",
            **compare(results, by),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print_table(_rows(parser.parse_args().folder))


if __name__ == "__main__":
    main()
