import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.posterior.checks import kinds


def messages(fit, words=""):
    return [str(warning) for warning in fit.warnings if words in str(warning)]


def remedies(fit):
    return " ".join(fit.check().remedies)


def test_the_fit_warns_in_two_sentences_and_each_remedy_mends_it(studies, two_kinds):
    with pytest.warns(br.ModelWarning, match="'a4' comes first on 2") as caught:
        fit = br.fit(two_kinds, rng=1, progress=False)
    (warning,) = (each.message for each in caught)
    assert warning.kind == fit.check().findings[0].kind == kinds.WINS
    assert len(str(warning).split(". ")) == 2
    assert '`model="two-stage"`' in str(warning)
    assert '`by="kind"`' in remedies(fit)
    assert "`depth=1`" in remedies(fit)
    for remedy in ({"by": "kind"}, {"depth": 1}, {"model": "two-stage"}):
        assert not messages(studies.quiet_fit(two_kinds, 1, **remedy), "misses the wins")


def test_strata_that_do_not_help_are_refined(studies, two_kinds):
    fit = studies.quiet_fit(two_kinds, 1, by="size")
    for part in (fit, fit.at(size=1)):
        assert '`by=["size", "kind"]`' in remedies(part)


def test_descriptors_that_explain_nothing_are_not_named(studies, two_kinds):
    rng = np.random.default_rng(2)
    results = studies.as_results(
        two_kinds.scores.values, kind=rng.integers(0, 4, 200), x=rng.random(200)
    )
    named = remedies(studies.quiet_fit(results, 1))
    assert "`depth=1`" in named
    assert "by=" not in named
    assert "covariates=" not in named


def test_a_trend_along_a_number_calls_for_a_covariate(studies):
    rng = np.random.default_rng(1)
    size = np.exp(rng.uniform(0, 6, 300))
    log_weights = np.tile(studies.evenly_spread(6, 2), (300, 1))
    log_weights[:, 5] = 2 * (np.log(size) - 4.8)
    results = studies.as_results(studies.scores_from(log_weights, 300, rng), size=size)
    assert '`covariates="log(size)"`' in remedies(studies.quiet_fit(results, 1))
    assert not messages(studies.quiet_fit(results, 1, covariates="log(size)"), "misses the wins")


def test_two_stages_are_not_named_where_only_wins_count(studies):
    results = br.Results.from_orderings([["x", *"abcdefghijklmnopqrstuvw"]] * 20)
    (message,) = messages(studies.quiet_fit(results, 1, depth=1))
    assert '`prior="learned"`' in message
    assert "two-stage" not in message
    assert not messages(studies.quiet_fit(results, 1, depth=1, prior="learned"), "misses the wins")


def test_fruitfly_is_flagged_on_the_large_blum_graphs(studies, real_data):
    results = br.read(
        real_data / "blum_2015.csv", higher_is_better=True, descriptors=["Size", "Radius"]
    )
    fit = studies.quiet_fit(results.select(where={"Size": 5000}), 1)
    assert messages(fit, "'FruitFly' comes first on 19.7% of its instances, where the model")
    assert '`by="Radius"`' in remedies(fit)


def test_the_bundled_study_is_flagged(studies):
    assert messages(studies.quiet_fit(br.datasets.tsp(), 1), "'Annealing' comes first on 59.3%")


def test_the_ucr_archive_is_flagged(studies, real_data):
    results = br.read(real_data / "ucr128_dl.csv", score="accuracy", higher_is_better=True)
    assert messages(studies.quiet_fit(results, 1), "'resnet' comes first on 47.8%")


def test_the_flow_shop_is_flagged_where_its_trend_fails(studies, real_data):
    table = pd.read_csv(real_data / "flowshop_taillard.csv")
    table[["jobs", "machines"]] = table.pop("size").str.split("x", expand=True).astype(int)
    results = br.read(
        table, score="total_flow_time", higher_is_better=False, descriptors=["jobs", "machines"]
    )
    fit = studies.quiet_fit(results, 1, covariates=["log(jobs)", "log(machines)"])
    (message,) = messages(fit, "with jobs=200, machines=20")
    assert '`by=["jobs", "machines"]`' in message
    aga = fit.check().within.loc[("jobs=200, machines=20", "AGA")]
    assert (aga["observed"], aga["misfit"]) == (pytest.approx(0.025), True)
    with pytest.warns(br.ModelWarning, match="outside the range seen"):
        assert fit.leader_changes("jobs")["prob_change"].min() > 0.05
    assert fit.leader_changes("machines").empty


def test_errors_that_cancel_along_a_covariate_are_found(studies):
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, 200)
    log_weights = np.column_stack([np.where(np.abs(x) < 0.5, 1.5, -1.5), np.zeros(200)])
    results = studies.as_results(studies.scores_from(log_weights, 200, rng), x=x)
    fit = studies.quiet_fit(results, 1, covariates="x")
    check = fit.check()
    assert not check.wins["misfit"].any()
    assert check.pvalue < 1e-4
    assert check.within["n"].tolist() == [40] * 10
    assert messages(fit, "of its instances with x=")


def test_errors_that_cancel_between_strata_are_found(fit_from_draws):
    table = pd.DataFrame(
        {"instance": np.repeat(["p", "q"], 80), "run": np.tile(np.arange(40).repeat(2), 2)}
    ).assign(algorithm=["x", "y"] * 80, score=[1, 0] * 40 + [0, 1] * 40)
    even = np.random.default_rng(1).normal(0, 0.01, (2, 200, 2, 2))
    check = fit_from_draws(even, br.read(table, higher_is_better=True)).check()
    assert not check.wins["misfit"].any()
    assert check.within["misfit"].all()


def test_the_prior_warning_foretells_the_fit_that_it_names(studies):
    scores = studies.scores_from(studies.evenly_spread(20, 16), 30, np.random.default_rng(1))
    fit, weak = (studies.quiet_fit(studies.as_results(scores), 1, prior=p) for p in (1, 0.05))
    (message,) = messages(fit)
    foretold = float(message.split("would have about ")[1].split()[0])
    assert foretold == pytest.approx(weak.prob_best().iloc[0], abs=0.015)
    assert "`prior=0.05`" in message
    assert not messages(weak, "prior")


def test_shrinkage_that_the_data_bear_out_is_no_pull(studies):
    rng = np.random.default_rng(3)
    scores = studies.scores_from(studies.evenly_spread(40, 2), 30, rng)
    fit = studies.quiet_fit(studies.as_results(scores), 1, depth=1)
    assert fit.prior_sensitivity(priors=1 / 40).priors["shift"].max() > 1
    assert not messages(fit, "prior")


def test_groups_that_never_meet_are_named(studies):
    apart = [["a", "b"], ["c", "b"], ["x", "y"]]
    (message,) = messages(studies.quiet_fit(br.Results.from_orderings(apart), 1), "never meet")
    assert "2 groups that never meet ('a', 'b', 'c'; 'x', 'y')" in message
    linked = br.Results.from_orderings([*apart, ["y", "c"]])
    assert not messages(studies.quiet_fit(linked, 1), "never meet")


def test_failing_together_is_not_meeting(studies):
    scores = np.array([[1, 2, np.nan], [np.nan, -np.inf, -np.inf]])[..., None]
    assert messages(studies.quiet_fit(studies.as_results(scores), 1), "('a0', 'a1'; 'a2')")


def test_independent_strata_must_each_be_connected(studies):
    scores = np.tile([[1, 2, 3], [1, 2, np.nan]], (3, 1))[..., None]
    results = studies.as_results(scores, kind=[0, 1] * 3)
    fit = studies.quiet_fit(results, 1, by="kind", independent=True)
    assert "'kind=1'" in messages(fit, "never meet")[0]
    assert not messages(fit.at(kind=0), "never meet")
    assert not messages(studies.quiet_fit(results, 1, by="kind"), "never meet")


def test_a_loaded_fit_warns_alike_without_pymc(studies, two_kinds, tmp_path):
    fit = studies.quiet_fit(two_kinds, 1)
    fit.save(tmp_path / "fit.nc")
    code = (
        "import sys, bayesrank; print(*bayesrank.load(sys.argv[1]).warnings); "
        "assert not {'pymc', 'scipy.stats', 'arviz'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", code, str(tmp_path / "fit.nc")]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == " ".join(messages(fit))
