from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from bayesrank import DataWarning, InputError, baselines
from bayesrank.baselines.arrays.rate_pvalues import fisher_table
from bayesrank.baselines.arrays.rates import RATE_TESTS

RATES = np.linspace(0, 1, 20001)


@pytest.mark.parametrize(
    "counts",
    [(9, 10, 4, 10), (2, 7, 5, 6), (0, 4, 0, 4), (4, 4, 4, 4), (1, 30, 0, 2), (3, 3, 2, 3)],
)
def test_taillard_is_the_maximum_over_a_fine_grid(counts):
    a, n, b, m = counts
    products = stats.binom.sf(a - 1, n, RATES) * stats.binom.cdf(b, m, RATES)
    assert baselines.taillard_test(*counts).pvalue == pytest.approx(products.max(), rel=1e-6)
    assert baselines.taillard_test(b, m, a, n, alternative="less").pvalue == pytest.approx(
        products.max(), rel=1e-6
    )


@pytest.mark.parametrize(("n", "m"), [(3, 4), (50, 20), (400, 400)])
def test_taillard_has_a_closed_form_for_all_against_none(n, m):
    expected = (n / (n + m)) ** n * (m / (n + m)) ** m
    assert baselines.taillard_test(n, n, 0, m).pvalue == pytest.approx(expected, rel=1e-9, abs=0)


def test_huge_counts_give_a_number():
    assert baselines.taillard_test(10**6, 10**6, 0, 10**6).pvalue == 0
    assert baselines.taillard_test(500_000, 10**6, 500_000, 10**6).pvalue == pytest.approx(
        0.25, abs=0.001
    )


def test_the_published_table_is_reproduced(real_data):
    path = real_data.parent / "taillard_1pct.csv"
    if not path.exists():
        pytest.skip("the published table is not beside the checkout")
    published = pd.read_csv(path)
    ours = baselines.proportion_table(0.01, 15).query("m >= 8")
    assert len(published) == 684
    assert set(map(tuple, ours[list(published)].values)) == set(map(tuple, published.values))


def test_seven_observations_can_suffice():
    table = baselines.proportion_table(0.01, 8)
    assert (table["n"] + table["m"]).min() == 7
    assert baselines.proportion_table(0.01, 8, layout="printed").loc[8, 3] == "(3,0) (3,1)"


@pytest.mark.parametrize("layout", ["long", "printed"])
def test_a_table_can_be_empty(layout):
    assert baselines.proportion_table(0.01, 2, layout=layout).empty


def test_the_table_holds_the_smallest_significant_count():
    table = baselines.proportion_table(0.1, 4).set_index(["n", "m", "b"])["a"].to_dict()
    for n, m, b in product(range(1, 5), range(1, 5), range(5)):
        if b <= m:
            enough = [a for a in range(n + 1) if baselines.taillard_test(a, n, b, m).pvalue <= 0.1]
            assert table.get((n, m, b)) == min(enough, default=None)


def test_taillards_test_rejects_more_often_than_it_claims():
    assert baselines.true_size(10, 10) == pytest.approx(0.058, abs=5e-4)
    assert baselines.true_size(15, 15) == pytest.approx(0.10, abs=5e-3)


@pytest.mark.parametrize("test", RATE_TESTS)
def test_true_size_is_that_of_the_tests_own_verdicts(test):
    n, m = 7, 5
    chance = sum(
        stats.binom.pmf(a, n, RATES) * stats.binom.pmf(b, m, RATES)
        for a, b in product(range(n + 1), range(m + 1))
        if RATE_TESTS[test](a, n, b, m, alternative="greater").pvalue <= 0.1
    )
    assert baselines.true_size(n, m, alpha=0.1, test=test) == pytest.approx(chance.max(), rel=1e-6)
    assert test == "taillard" or chance.max() <= 0.1


@pytest.mark.parametrize("alternative", ["less", "greater", "two-sided"])
@pytest.mark.parametrize("counts", [(7, 17, 12, 14), (9, 11, 2, 7), (40, 61, 20, 47)])
def test_exact_tests_agree_with_scipy(counts, alternative):
    a, n, b, m = counts
    table = [[a, b], [n - a, m - b]]
    for name in ("fisher", "barnard", "boschloo"):
        expected = getattr(stats, f"{name}_exact")(table, alternative=alternative)
        result = RATE_TESTS[name](*counts, alternative=alternative)
        assert result.pvalue == pytest.approx(expected.pvalue, rel=1e-5), name
        assert name == "fisher" or result.statistic == pytest.approx(expected.statistic)


@pytest.mark.parametrize("n", [15, 16])
def test_barnard_counts_outcomes_whose_statistics_tie(n):
    # SciPy loses tied outcomes to rounding: for n = 15 it gives 0.068153, not 0.068218.
    def square(a, b):
        return Fraction((a * 15 - b * n) ** 2, (a + b) * (n + 15 - a - b) or 1)

    first, second = (stats.binom.pmf(np.arange(k + 1)[:, None], k, RATES) for k in (n, 15))
    chance = sum(
        first[a] * second[b]
        for a, b in product(range(n + 1), range(16))
        if square(a, b) >= square(7, 12)
    )
    assert baselines.barnard_test(7, n, 12, 15).pvalue == pytest.approx(chance.max(), rel=1e-6)


@pytest.mark.parametrize("test", RATE_TESTS.values())
def test_counting_failures_instead_changes_nothing(test):
    for a, b in product(range(7), range(7)):
        pvalue = test(a, 6, b, 6, alternative="greater").pvalue
        assert 0 < pvalue <= 1
        assert test(6 - b, 6, 6 - a, 6, alternative="greater").pvalue == pytest.approx(pvalue)


def test_the_table_of_fishers_pvalues_is_hypergeometric():
    a, b = np.indices((13, 8))
    assert fisher_table(12, 7) == pytest.approx(stats.hypergeom.sf(a - 1, 19, a + b, 12))


def test_mcnemar_agrees_with_statsmodels():
    assert baselines.mcnemar_test(9, 2).pvalue == pytest.approx(mcnemar([[5, 9], [2, 4]]).pvalue)
    assert baselines.mcnemar_test(0, 0).pvalue == 1


@pytest.mark.parametrize("method", ["wilson", "exact", "jeffreys"])
def test_rate_intervals_agree_with_statsmodels(method):
    interval = baselines.rate_interval(3, 17, level=0.9, method=method)
    expected = proportion_confint(3, 17, 0.1, method.replace("exact", "beta"))
    assert (interval.ci_low, interval.ci_high) == pytest.approx(expected)
    assert baselines.rate_interval(0, 5, method=method).ci_low == 0
    assert baselines.rate_interval(5, 5, method=method).ci_high == 1


def test_chi_square_agrees_with_scipy_and_warns_of_small_counts():
    table = [[20, 10, 12], [11, 19, 30]]
    result, expected = baselines.chi_square_test(table), stats.chi2_contingency(table)
    assert (result.statistic, result.pvalue, *result.df) == pytest.approx(expected[:3])
    assert result.effect_size == pytest.approx(stats.contingency.association(table))
    with pytest.warns(DataWarning, match="below 5"):
        baselines.chi_square_test([[3, 1], [1, 3]])
    assert baselines.chi_square_test([[10, 0], [10, 0]]).pvalue == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: baselines.taillard_test(10, 9, 4, 10), "more successes than runs"),
        (lambda: baselines.fisher_test(0.9, 10, 4, 10), "`a` is 0.9"),
        (lambda: baselines.barnard_test(0, 0, 4, 10), "`n` is 0"),
        (lambda: baselines.boschloo_test(1, 2000, 4, 10), "Fisher"),
        (lambda: baselines.mcnemar_test(np.nan, 1), "`only_first` is nan"),
        (lambda: baselines.proportion_table(5, 10), "`alpha=`"),
        (lambda: baselines.proportion_table(0.05, 500), "at most 60"),
        (lambda: baselines.chi_square_test([[0.5, 1], [1, 1]]), "whole counts"),
    ],
)
def test_bad_counts_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
