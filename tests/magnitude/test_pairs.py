import numpy as np
import pytest

from bayesrank._core.errors import DataWarning, InputError
from bayesrank.magnitude import pairwise, sign_test, signed_rank_test


@pytest.mark.parametrize("name, test", [("sign", sign_test), ("signed-rank", signed_rank_test)])
def test_each_row_is_the_test_of_that_pair(name, test, wide, three):
    results = wide(False, **dict(zip("abc", np.random.default_rng(1).random((3, 12)), strict=True)))
    options = {"rope": 0.1, "draws": 500, "rng": 7}
    table = pairwise(results, test=name, **options)
    assert list(table.index) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert "lower is better, rope 0.1" in table.attrs["caption"]
    for pair, row in table.iterrows():
        single = test(results, *pair, **options)
        assert tuple(row[:4]) == (*three(single), single.mcse)
    assert list(pairwise(results, control="c", **options).index) == [("c", "a"), ("c", "b")]


def test_a_pair_that_never_meets_has_no_probabilities(wide):
    results = wide(a=[1, 2, np.nan, np.nan], b=[np.nan, np.nan, 1, 2], c=[0, 3, 0, 3])
    with pytest.warns(DataWarning, match="compared on 0 instances") as caught:
        table = pairwise(results, test="sign", rope=0.5)
    assert len(caught) == 1
    assert table["prob_equivalent"].isna().tolist() == [True, False, False]


def test_the_t_test_has_a_row_per_data_set(cross_validated):
    scores = np.random.default_rng(1).random((3, 2, 2, 5))
    table = pairwise(cross_validated(scores), test="correlated-t")
    assert table.index.names == ["instance", "algorithm", "opponent"]
    assert np.allclose(table["mean"], (scores[:, 0] - scores[:, 1]).mean(axis=(1, 2)))
    assert np.allclose(table["ci_low"] + table["ci_high"], 2 * table["mean"])


def test_options_of_another_test_are_refused(wide):
    results = wide(a=[1, 2], b=[2, 1])
    with pytest.raises(InputError, match="`folds=` does not apply"):
        pairwise(results, folds=10)
    with pytest.raises(InputError, match="`prior=` does not apply"):
        pairwise(results, test="correlated-t", prior=1)
    with pytest.raises(InputError, match="nothing to compare"):
        pairwise(wide(a=[1, 2]))
