"""Seeded answers on the bundled study and from the files of format 1, as plain tables.

Run as a script, this adds the cases that `answers.json` lacks, and changes no other.
"""

import json
import warnings
from contextlib import redirect_stdout
from functools import cache, partial
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

import bayesrank as br
from bayesrank.cli.main import main

RECORDED = Path(__file__).with_name("answers.json")
FORMAT_1 = Path(__file__).parents[1] / "posterior" / "format_1"
FITS = {
    "flat": {},
    "options": {"prior": "learned", "depth": 3, "combine_runs": "median", "tolerance": 5.0},
    "strata": {"by": "size", "shares": "observed"},
    "independent": {"by": "size", "independent": True},
    "covariates": {"covariates": "log(size)"},
}
# Four Monte Carlo errors of a difference between two runs, for the least precise columns: shares
# of the draws, and the ends of intervals.
BETWEEN_RUNS = 0.06
study = cache(br.datasets.tsp)


def queries(fit):
    yield "summary", fit.summary()
    yield "pairwise", fit.pairwise()
    yield "prob_rank", fit.prob_rank()
    yield "prob_strength_rank", fit.prob_strength_rank()
    yield "prob_top", fit.prob_top(2)
    yield "prob_order", pd.Series({"mean": fit.prob_order(fit.algorithms[1::-1]).mean})
    yield "probable_orders", fit.probable_orders(1, places=2)[["probability"]]
    if fit.settings.by:
        yield "per_stratum", fit.per_stratum()
    if fit.settings.covariates:
        yield "curve", fit.curve(values=[20, 40]).drop_dims("observed").to_dataframe()


def sampled(name):
    fit = br.fit(study(), rng=1, **FITS[name])
    yield from queries(fit)
    yield "check", fit.check().wins[["n", "observed", "expected"]]
    yield "influence", fit.influence().changes
    yield "prior_sensitivity", fit.prior_sensitivity().prob_best
    if name == "strata":
        yield "new_stratum", fit.new_stratum().prob_best()
    if name != "flat" and name != "options":
        yield "at", fit.at(size=100).summary()


def loaded(name):
    yield from queries(br.load(FORMAT_1 / f"{name}.nc"))


def classical():
    results = study()
    yield "omnibus", br.baselines.omnibus(results, by="size")
    yield "pairwise", br.baselines.pairwise(results)
    yield "pooled", br.baselines.pairwise(results, combine_runs="pool", test="sign")
    yield "one instance", br.baselines.pairwise(results.select(instances=results.instances[0]))
    yield "describe", br.baselines.describe(results.normalise("deviation"))
    yield "intervals", br.baselines.bootstrap_intervals(results.normalise("deviation"), rng=1)
    yield "magnitude", br.magnitude.pairwise(results.normalise("deviation"), rope=1, rng=1)
    curves = br.anytime.quality_curves(results.normalise("deviation"), rng=1)
    yield "quality", curves.isel(effort=slice(None, None, 20)).to_dataframe()


def printed():
    for words in ("rank", "rank --table pairs", "test"):
        with redirect_stdout(StringIO()) as output:
            main([*words.split(), str(br.datasets.tsp_path()), "--lower-is-better", "--format=csv"])
        yield words, pd.read_csv(StringIO(output.getvalue())).head(0)


def headings():
    fit, along = (br.fit(study(), rng=1, **FITS[name]) for name in ("flat", "covariates"))
    yield "rank_intervals", fit.rank_intervals().head(0)
    yield "diagnostics", fit.diagnostics.algorithms.head(0)
    yield "check", fit.check().pairs.head(0)
    yield "influence", fit.influence().table.head(0)
    yield "priors", fit.prior_sensitivity().priors.head(0)
    yield "leader_changes", along.leader_changes().head(0)
    for owner, result in {"plan": fit.plan(), "compare": br.compare(fit)}.items():
        for name, table in vars(result).items():
            if isinstance(table, pd.DataFrame) and not name.startswith("_"):
                yield f"{owner}.{name}", table.head(0)


def variables(name):
    model = br.build_model(study(), **FITS[name])
    posterior = br.fit(study(), rng=1, **FITS[name]).idata.posterior
    yield "model", pd.DataFrame(columns=list(model.named_vars))
    yield "posterior", pd.DataFrame(columns=[f"{n}{posterior[n].dims}" for n in posterior])


CASES = {
    **{f"sampled {name}": partial(sampled, name) for name in FITS},
    **{f"variables {name}": partial(variables, name) for name in FITS},
    **{f"loaded {path.stem}": partial(loaded, path.stem) for path in sorted(FORMAT_1.glob("*.nc"))},
    "classical": classical,
    "printed": printed,
    "headings": headings,
}


def answers(case):
    """Per table and column, the value in each row."""
    with warnings.catch_warnings(action="ignore", category=br.BayesrankWarning):
        tables = {name: pd.DataFrame(table) for name, table in CASES[case]()}
    return {
        name: {
            str(column): dict(zip(map(str, table.index.tolist()), values.tolist(), strict=True))
            for column, values in table.items()
        }
        for name, table in tables.items()
    }


@pytest.mark.parametrize("case", CASES)
def test_recorded_answers_hold(case):
    recorded, found = json.loads(RECORDED.read_text("utf-8"))[case], answers(case)
    for name, table in recorded.items():
        assert set(table) <= set(found[name]), name
        if case.startswith(("loaded", "classical", "printed", "headings")):
            assert [column for column in found[name] if column in table] == list(table), name
        for column, values in table.items():
            sampled = case.startswith("sampled") and column not in {"n", "win_share", "mean_rank"}
            slack = 1e-9 if not sampled else 0.01 if column == "prob_best" else BETWEEN_RUNS
            worded = any(isinstance(value, str) for value in values.values())
            expected = values if worded else pytest.approx(values, abs=slack, rel=1e-7, nan_ok=True)
            assert found[name][column] == expected, (name, column)


if __name__ == "__main__":
    recorded = json.loads(RECORDED.read_text("utf-8")) if RECORDED.exists() else {}
    recorded |= {case: answers(case) for case in CASES if case not in recorded}
    rows = (f"{json.dumps(case)}: {json.dumps(tables)}" for case, tables in recorded.items())
    RECORDED.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")
