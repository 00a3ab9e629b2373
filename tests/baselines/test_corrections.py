from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats import multitest

from bayesrank import InputError
from bayesrank.baselines import correct_pvalues
from bayesrank.baselines.arrays.corrections import CORRECTIONS

pvalue = st.sampled_from([0.0, 0.01, 0.02, 1.0]) | st.floats(0, 0.2)
IN_STATSMODELS = {
    "bonferroni": "bonferroni",
    "holm": "holm",
    "hochberg": "simes-hochberg",
    "hommel": "hommel",
    "benjamini-hochberg": "fdr_bh",
}


@pytest.mark.parametrize("correction", IN_STATSMODELS)
def test_corrections_agree_with_statsmodels(correction):
    rng = np.random.default_rng(1)
    for size in (1, 2, 7, 40):
        p = np.round(rng.random(size) ** 3, 3)
        expected = multitest.multipletests(p, method=IN_STATSMODELS[correction])[1]
        assert correct_pvalues(p, correction=correction) == pytest.approx(expected)


def test_finner_follows_its_definition():
    expected = [1 - 0.96**1.5, 1 - 0.99**3, 1 - 0.96**1.5]
    assert correct_pvalues([0.041, 0.01, 0.04], correction="finner") == pytest.approx(expected)


@settings(max_examples=30)
@given(st.lists(pvalue, min_size=10, max_size=10))
def test_logical_corrections_follow_from_all_groupings_of_five_algorithms(pvalues):
    p, pairs = np.array(pvalues), list(combinations(range(5), 2))
    groupings = product(range(1), range(2), range(3), range(4), range(5))
    true_sets = {frozenset(n for n, (i, j) in enumerate(pairs) if g[i] == g[j]) for g in groupings}
    closure = [max(len(s) * p[list(s)].min() for s in true_sets if n in s) for n in range(10)]
    closure = [max(np.array(closure)[p <= value]) for value in p]
    assert correct_pvalues(p, correction="bergmann-hommel") == pytest.approx(np.minimum(closure, 1))
    factors = [max(len(s) for s in true_sets if len(s) <= 10 - n) for n in range(10)]
    assert factors == [10, 6, 6, 6, 6, 4, 4, 3, 2, 1]
    stepped = np.minimum(np.maximum.accumulate(factors * np.sort(p)), 1)
    assert np.sort(correct_pvalues(p, correction="shaffer")) == pytest.approx(stepped)


@settings(max_examples=30)
@given(st.lists(pvalue, min_size=15, max_size=15))
def test_each_correction_is_at_least_as_powerful_as_the_one_before(p):
    for chain in (
        ["bonferroni", "holm", "shaffer", "bergmann-hommel", "none"],
        ["holm", "hochberg", "hommel", "none"],
    ):
        for strict, loose in pairwise(correct_pvalues(p, correction=name) for name in chain):
            assert (loose <= strict + 1e-15).all()


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_families_of_none_and_of_one(correction):
    assert correct_pvalues([], correction=correction).size == 0
    assert correct_pvalues([0.03], correction=correction) == pytest.approx([0.03])


@pytest.mark.parametrize(
    ("p", "correction", "message"),
    [
        ([0.1, np.nan], "holm", "is NaN"),
        ([5], "holm", "above 1"),
        ([0.1, 0.2], "shaffer", "every pair"),
        ([0.1] * 78, "bergmann-hommel", "at most 12"),
    ],
)
def test_bad_families_are_refused(p, correction, message):
    with pytest.raises(InputError, match=message):
        correct_pvalues(p, correction=correction)
