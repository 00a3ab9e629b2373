import numpy as np
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.magnitude import hierarchical_test, pairwise

OPTIONS = {"higher_is_better": True, "folds": 5, "rng": 1, "progress": False}


@pytest.fixture(scope="module")
def gains():
    rng = np.random.default_rng(1)
    return rng.normal(1, 1, (8, 1)) + rng.normal(size=(8, 10)) * rng.uniform(0.5, 2, (8, 1))


def by_importance_sampling(gains, rng, n=30_000):
    """From the model as published: full covariance matrices, and no gain integrated out."""
    n_folds = gains.shape[1]
    precision = np.linalg.inv(0.8 * np.eye(n_folds) + 0.2)
    # A flat prior on sigma leaves each data set's likelihood of its gain as a Student's t.
    centred = gains - gains.mean(axis=1, keepdims=True)
    squares = np.einsum("if,fg,ig->i", centred, precision, centred)
    scale = np.sqrt(squares / precision.sum() / (n_folds - 2))
    grid = np.linspace(-12, 14, 261)
    likelihood = stats.t.pdf(grid[:, None], n_folds - 2, gains.mean(axis=1), scale)
    centre, spread = rng.uniform(-2, 4, n), rng.uniform(0.05, 5, n)
    nu = 1 + rng.gamma(rng.uniform(1, 2, n)) / rng.uniform(0.01, 0.1, n)
    prior = stats.t.pdf(grid, nu[:, None], centre[:, None], spread[:, None])
    evidence = prior @ likelihood
    weight = evidence.prod(axis=1) / evidence.prod(axis=1).sum()
    first = weight @ (prior @ (grid * likelihood[:, 0]) / evidence[:, 0])
    return weight @ centre, weight @ stats.t.sf(0.5, nu, centre, spread), first


def test_it_matches_the_published_model_integrated_numerically(gains):
    centre, share, first = by_importance_sampling(gains, np.random.default_rng(1))
    result = hierarchical_test(gains, np.zeros_like(gains), rope=0.5, **OPTIONS)
    assert result.mean == pytest.approx(centre, abs=0.03)
    assert result.mean_shares[0] == pytest.approx(share, abs=0.015)
    assert result.data_sets["mean"].iloc[0] == pytest.approx(first, abs=0.03)
    assert result.draws.sum(axis=1) == pytest.approx(1)
    assert (result.unit, result.n) == ("data set", 8)


def test_the_unit_of_the_scores_and_the_direction_do_not_matter(gains):
    zeros, options = np.zeros_like(gains), OPTIONS | {"draws": 4000}
    plain = hierarchical_test(gains, zeros, rope=0.5, **options)
    tiny = hierarchical_test(gains / 1e6, zeros, rope=5e-7, **options | {"higher_is_better": False})
    assert tiny.prob_worse == pytest.approx(plain.prob_better, abs=5 * plain.mcse)


def test_data_sets_without_noise_or_without_folds_are_named(gains):
    gains = gains.copy()
    gains[0], gains[1, 1:] = 0, np.nan
    with pytest.warns(
        br.DataWarning, match=r"1: left out.*same on all folds of 1 data set \('0'\)"
    ):
        result = hierarchical_test(gains, np.zeros_like(gains), draws=4000, **OPTIONS)
    assert (result.n, result.prob_equivalent) == (7, 0)


def test_bad_input_is_named(gains):
    failed = np.where(np.arange(10) == 3, -np.inf, gains)
    for compared, options, message in [
        ((gains[:2], gains[:2] * 0), {}, "at least 3 data sets"),
        ((gains[0], gains[1]), {}, "a row per data set"),
        ((gains, gains[:, :5]), {}, "8 x 10 and 8 x 5"),
        ((gains, gains + 1), {}, "no noise"),
        ((failed, gains), {}, "0: .* no mean"),
        ((gains, gains * 0), {"folds": None}, "`folds=`"),
    ]:
        with pytest.raises(br.InputError, match=message):
            hierarchical_test(*compared, **OPTIONS | options)


def test_the_classifiers_of_benavoli_et_al(real_data):
    path = real_data / "benavoli_uci.csv"
    results = br.read(path, higher_is_better=True, instance="dataset_id", run=["run", "fold"])
    results = results.select(algorithms=["nbc", "aode", "hnb"])
    table = pairwise(results, test="hierarchical", rope=1, control="hnb", draws=4000, rng=1)
    assert table.loc[("hnb", "nbc"), "prob_better"] > 0.98
    assert table.loc[("hnb", "aode"), "prob_equivalent"] > 0.98
