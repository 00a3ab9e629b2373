import numpy as np
import pytest

import bayesrank as br
from bayesrank.data.results import from_records


@pytest.mark.parametrize("n_records", [1, 10, 150, 600])
@pytest.mark.parametrize("with_runs", [True, False])
def test_records_of_sparse_and_full_designs_are_sorted_as_python_sorts(n_records, with_runs):
    rng = np.random.default_rng(n_records)
    keys = np.unravel_index(rng.permutation(600)[:n_records], (150, 2, 2))
    scores, failed = rng.random(n_records), rng.random(n_records) < 0.1
    before = scores.copy()
    data = from_records(
        instance=keys[0],
        algorithm=keys[1],
        run=keys[2] if with_runs else None,
        score=scores,
        failed=failed,
        higher_is_better=False,
    ).data
    kinds = ["instance", "algorithm", "run"][: 2 + with_runs]
    codes = [
        [list(data[kind].values).index(str(label)) for label in labels]
        for kind, labels in zip(kinds, keys, strict=False)
    ]
    order = sorted(range(n_records), key=lambda record: [each[record] for each in codes])
    assert list(data["score"].values) == list(np.where(failed, np.inf, scores)[order])
    for kind, each in zip(kinds, codes, strict=True):
        assert list(data[f"{kind}_index"].values) == [each[record] for record in order]
    assert (scores == before).all()


def test_a_repeated_record_is_named_even_where_the_count_fits_the_design():
    with pytest.raises(br.InputError, match=r"'SA' has more than one score .* 'p', run '1'"):
        from_records(
            instance=["p"] * 4,
            algorithm=["GA", "SA", "GA", "SA"],
            run=[1, 1, 2, 1],
            score=[1, 2, 3, 4],
            higher_is_better=False,
        )
