"""Factors: how they are kept, what a design confounds, and the effects that a fit recovers."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import bayesrank as br
from bayesrank.cli.main import main
from bayesrank.data.factors import levels_of
from bayesrank.data.merging import merge
from bayesrank.models.confounding import Confounding, variation_shares
from bayesrank.models.options import checked_evidence
from bayesrank.models.terms import FactorsTerm

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

MUTATION, F = {"rand": -1.0, "best": 0.0, "pbest": 1.0}, {0.5: 0.4, 0.9: -0.4}
GRID = list(product(MUTATION, F, ["bin", "exp"]))
NAMES = ["mutation", "F", "crossover"]


def table(combinations=GRID, n_instances=60, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        (f"p{n}", n % 2, mutation, f, crossover, MUTATION[mutation] + F[f] + rng.gumbel())
        for n in range(n_instances)
        for mutation, f, crossover in combinations
    ]
    return pd.DataFrame(rows, columns=["problem", "odd", *NAMES, "score"])


def read(frame):
    options = {"instance": "problem", "score": "score", "descriptors": "odd"}
    return br.read(frame, algorithm=NAMES, higher_is_better=True, **options)


def components(columns, **options):
    names = [f"a{n}" for n in range(len(next(iter(columns.values()))))]
    results = br.Results.from_orderings([names]).with_factors(pd.DataFrame(columns, names))
    term = checked_evidence(results, {"factors": "all", **options}).model.need(FactorsTerm)
    return [each for own in term.components.values() for each in own]


@pytest.fixture(scope="module")
def study():
    return read(table())


@pytest.fixture(scope="module")
def fit(study):
    return br.fit(study, factors="all", rng=1)


def test_a_composite_name_keeps_its_parts(study):
    assert list(study.factors.itertuples(index=False)) == GRID
    assert tuple(study.factors.index) == study.algorithms
    assert study.normalise("rank").factors.equals(study.factors)


def test_select_takes_factors_beside_descriptors(study):
    part = study.select(where={"Mutation": ["rand", "best"], "F": 0.5, "odd": 1})
    assert list(part.factors.itertuples(index=False)) == [GRID[n] for n in (0, 1, 4, 5)]
    assert (part.algorithms, len(part.instances)) == (tuple(part.factors.index), 30)
    with pytest.raises(br.InputError, match=r"No algorithm has F = 0\.7"):
        study.select(where={"F": 0.7})
    with pytest.raises(br.InputError, match="'mutation'"):
        study.select(where={"mutaton": "rand"})


def test_merging_joins_the_factors(study):
    first, rest = (study.select(where={"F": f}) for f in F)
    assert merge(first, rest).factors.loc[list(study.algorithms)].equals(study.factors)


def test_searches_keep_their_parameters():
    settings = [{"depth": None, "kernel": "rbf"}, {"depth": 3, "kernel": "rbf"}, {"kernel": "lin"}]
    grid = pd.DataFrame(settings, dtype=object).add_prefix("param_")
    grid = grid.assign(params=settings, split0_test_score=[1, 2, 3], split1_test_score=[1, 3, 2])
    assert levels_of(br.read(grid).factors["depth"])[0] == ["None", "3", "(not set)"]
    trials = pd.DataFrame({"number": [0, 1], "value": [0.3, 0.4], "params_Rate": [0.1, 0.01]})
    search = br.read(trials, higher_is_better=True)
    assert search.factors["Rate"].tolist() == [0.1, 0.01]
    assert search.reading.roles["params_Rate"] == "parameter"


def test_values_that_hardly_repeat_become_ranges():
    levels, codes = levels_of(pd.Series(np.arange(30.0)[::-1] / 10))
    assert levels == ["0 to 0.9", "1 to 1.9", "2 to 2.9"]
    assert codes.tolist() == np.repeat([2, 1, 0], 10).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": "mutaton"}, "'mutation'"),
        ({"factors": "F", "prior": 0.5}, "no Dirichlet"),
        ({"factors": "F", "prior": "learned"}, "no Dirichlet"),
        ({"interactions": "all"}, "concerns factors"),
        ({"factors": "F", "interactions": True}, "two factors"),
        ({"factors": ["F", "mutation"], "interactions": "F:crossover"}, "Join two of"),
    ],
)
def test_bad_options_are_refused(study, options, message):
    with pytest.raises(br.InputError, match=message):
        br.fit(study, **options)


def test_a_fit_recovers_the_effects(fit):
    effects = fit.effects(level=0.999)
    truth = [*MUTATION.values(), *F.values(), 0, 0]
    assert ((effects.levels["ci_low"] < truth) & (truth < effects.levels["ci_high"])).all()
    # Four standard errors, at 240 scores of sd 1.28 to a level
    assert effects.levels["effect"].to_numpy() == pytest.approx(truth, abs=0.33)
    assert effects.levels["prob_best_level"].groupby("factor").sum().tolist() == [1, 1, 1]
    assert effects.levels["prob_best_level"]["mutation", "pbest"] > 0.99
    assert effects.shares.index.tolist() == [*NAMES, "(residual)"]
    assert effects.shares["share"].sum() == pytest.approx(1)
    assert effects.shares["share"]["mutation"] == pytest.approx(2 / 3 / (2 / 3 + 0.16), abs=0.08)
    assert fit.diagnostics.converged
    assert (effects.notes, fit.settings.prior) == ((), None)


def test_effects_and_residuals_add_up_to_the_weights(fit):
    effects = fit.effects()
    total = effects.residuals["residual"][list(fit.algorithms)].to_numpy() + [
        sum(
            effects.levels["effect"][name, str(level)]
            for name, level in zip(NAMES, row, strict=True)
        )
        for row in GRID
    ]
    mean_logs = fit.idata.posterior["log_weights"].values.mean(axis=(0, 1))
    assert softmax(total) == pytest.approx(softmax(mean_logs))
    difference = effects.pairwise("F")["difference"]["0.5", "0.9"]
    assert difference == pytest.approx(2 * effects.levels["effect"]["F", "0.5"])


def test_a_saved_fit_keeps_factors_and_effects(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = br.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(loaded.results.factors, fit.results.factors)
    pd.testing.assert_frame_equal(loaded.effects().shares, fit.effects().shares)


def test_refit_keeps_the_factors(study):
    earlier = br.fit(study.select(where={"odd": 0}), factors="all", rng=1, draws=50)
    assert br.refit(earlier, study.select(where={"odd": 1})).settings == earlier.settings


def test_independent_strata_have_effects_of_their_own():
    frame = table()
    frame.loc[frame["odd"] == 1, "score"] *= -1
    fit = br.fit(read(frame), factors="all", by="odd", independent=True, rng=1, draws=200)
    even, odd, both = (x.effects().levels["effect"] for x in (fit.at(odd=0), fit.at(odd=1), fit))
    assert even["mutation", "pbest"] > 0.5 > -0.5 > odd["mutation", "pbest"]
    assert both.to_numpy() == pytest.approx((even + odd).to_numpy() / 2)


def test_shares_are_those_of_an_analysis_of_variance_in_a_complete_design():
    grid = np.indices((3, 4)).reshape(2, -1)
    values = np.random.default_rng(0).normal(size=(3, 4))
    values -= values.mean()
    squares = variation_shares(components({"A": grid[0], "B": grid[1]}), values.reshape(1, -1))
    expected = [4 * (values.mean(axis=1) ** 2).sum(), 3 * (values.mean(axis=0) ** 2).sum()]
    assert squares[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_incomplete_designs_agree_with_least_squares(seed):
    rng = np.random.default_rng(seed)
    grid = np.indices((3, 3, 2)).reshape(3, -1)[:, rng.choice(18, 5 + seed // 2, replace=False)]
    grid = [np.unique(row, return_inverse=True)[1] for row in grid if np.ptp(row)]
    found, values = components(dict(enumerate(grid))), rng.normal(size=len(grid[0]))
    dummies = [np.eye(row.max() + 1)[row] for row in grid]

    def explained(positions):
        design = np.hstack([np.ones((len(values), 1)), *(dummies[p] for p in positions)])
        return ((design @ np.linalg.lstsq(design, values, rcond=None)[0]) ** 2).sum()

    orders = list(permutations(range(len(grid))))
    gains = [
        np.mean([explained(o[: o.index(p) + 1]) - explained(o[: o.index(p)]) for o in orders])
        for p in range(len(grid))
    ]
    assert variation_shares(found, values[None])[0] == pytest.approx(gains)
    design, start = np.hstack(dummies), 0
    for component, own in zip(found, dummies, strict=True):
        for first, second in permutations(range(own.shape[1]), 2):
            contrast = np.eye(design.shape[1])[[start + first, start + second]].T @ [1, -1]
            ranks = [np.linalg.matrix_rank(x) for x in (design, np.vstack([design, contrast]))]
            assert Confounding(found).of_differences(component)[first, second] == np.ptp(ranks)
        start += own.shape[1]


def test_a_half_fraction_confounds_each_factor_with_the_interaction_of_the_others():
    a, b, c, d = np.indices((2, 2, 2, 2)).reshape(4, -1)[
        :, np.indices((2,) * 4)[:3].sum(0).ravel() % 2 == 0
    ]
    found = components({"A": a, "B": b, "C": c, "D": d}, interactions=["B:C", "A:D"])
    partners = {x.name: [y.name for y in Confounding(found).partners(x)] for x in found}
    assert partners == {"A": ["B:C"], "B": [], "C": [], "D": [], "B:C": ["A"], "A:D": []}


def test_confounded_factors_are_named_everywhere(tmp_path):
    nested = [row for row in GRID if (row[0] == "pbest") == (row[2] == "exp")]
    fit = br.fit(read(table(nested)), factors="all", rng=1)
    words = "'mutation' and 'crossover' are partly confounded"
    with pytest.warns(br.DataWarning, match=words):
        effects = fit.effects()
    assert effects.levels["confounded"].tolist() == [True] * 3 + [False] * 2 + [True] * 2
    assert not effects.pairwise("mutation")["confounded"]["rand", "best"]
    assert words in br.tables.effects(fit, format="markdown")
    br.report(fit, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "best level of mutation, but it shows with a probability of at least 0.95" in page
    assert "that best beats rand." in page
    assert "cannot settle the best level of crossover." in page
    assert "The best level of F is 0.5" in page
    assert "Dirichlet(" not in page


def test_the_figure_draws_the_table(fit):
    ax = br.plots.effects(fit, ax=br.plots.blank_axes())
    [dots] = [line for line in ax.lines if line.get_gid() == "effect"]
    labels = [ax.get_yticklabels()[row].get_text() for row in dots.get_ydata()]
    assert dict(zip(labels, dots.get_xdata(), strict=True)) == dict(
        fit.effects().levels["effect"].droplevel("factor")
    )


def test_the_command_prints_the_effects(fit, tmp_path, capsys):
    table().to_csv(path := tmp_path / "runs.csv", index=False)
    flags = "--algorithm mutation,F,crossover --instance problem --score score --higher-is-better"
    main(["rank", str(path), *f"{flags} --factors all --table variation --format csv".split()])
    assert capsys.readouterr().out == br.tables.effects(fit, part="shares", format="csv")


def test_a_published_grid_search(real_data):
    effects = br.fit(real_data / "sklearn_cv_results.csv", factors="all", rng=1).effects()
    assert effects.shares.index[0] == "max_depth"
    assert effects.levels["effect"]["max_depth"].idxmin() == "1"
