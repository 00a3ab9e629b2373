import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

import bayesrank as br
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.results import from_records
from bayesrank.data.units.resemblance import likely_families
from bayesrank.data.units.table import units_of


def study(scores, count=None, **descriptors):
    scores = np.atleast_3d(scores)
    instance, algorithm, run = np.indices(scores.shape).reshape(3, -1)
    return from_records(
        instance=instance,
        algorithm=algorithm,
        run=run,
        score=scores.ravel(),
        higher_is_better=False,
        count=count,
        descriptors=pd.DataFrame(descriptors),
    )


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize(
    ("shape", "combine_runs", "kind", "pooled"),
    [
        ((3, 2, 4), None, "instance", False),
        ((3, 2, 4), "pool", "run", True),
        ((3, 2, 1), "pool", "instance", False),
        ((1, 2, 4), "weight", "run", False),
        ((1, 2, 4), "median", "instance", False),
    ],
)
def test_runs_are_the_units_only_when_alone_or_pooled(shape, combine_runs, kind, pooled):
    units = units_of(study(noise(*shape)), combine_runs)
    assert (units.kind, units.pooled) == (kind, pooled)


def test_a_family_weighs_one_whatever_its_instances_runs_and_counts():
    results = study(noise(4, 2, 3), count=[1, 3, 1, 5], suite=list("aaab"))
    rankings = to_rankings(results, units=units_of(results, families="suite"))
    assert (rankings.unit, rankings.unit_labels.tolist()) == ("family", ["suite=a", "suite=b"])
    assert rankings.unit_count.tolist() == [1, 1]
    assert np.bincount(rankings.instance_index, rankings.count) == pytest.approx([0.2, 0.6, 0.2, 1])


@seed(1965)
@given(
    st.lists(st.tuples(st.floats(0.01, 100), st.integers(1, 4)), min_size=2, max_size=8),
    st.sampled_from([1e-200, 10, 1e200]),
)
def test_weights_add_up_to_kish_s_size_on_any_scale(rows, factor):
    weights, counts = np.array(rows).T
    results = study(noise(len(rows), 2), count=counts, weight=weights * factor)
    evidence = units_of(results, instance_weights="weight").evidence
    listed = np.repeat(weights, counts.astype(int))
    assert evidence.sum() == pytest.approx(listed.sum() ** 2 / (listed**2).sum())
    assert evidence / evidence.sum() == pytest.approx(weights * counts / listed.sum())


def test_a_family_matters_by_the_mean_weight_of_its_instances():
    results = study(noise(3, 2), suite=list("aab"), weight=[1, 3, 4])
    evidence = units_of(results, families="suite", instance_weights="weight").evidence
    assert evidence == pytest.approx(np.array([0.5, 1.5, 4]) * (2 + 4) / (2**2 + 4**2))


def test_no_stratum_holds_more_evidence_than_instances():
    results = study(noise(5, 2), size=[1, 1, 2, 2, 2], weight=[50, 50, 1, 1, 2])
    units = units_of(results, strata=stratify(results, "size"), instance_weights="weight")
    assert units.evidence == pytest.approx([1, 1, 2 / 3, 2 / 3, 4 / 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": "same"}, "one family only"),
        ({"families": "holes"}, "no value on '1'"),
        ({"families": "suit"}, "Did you mean 'suite'"),
        ({"families": "suite", "combine_runs": "pool"}, "pooling counts every run"),
        ({"instance_weights": "zero"}, "is 0 for '2'"),
        ({"instance_weights": "suite"}, "no finite number"),
        ({"instance_weights": {"0": 1, "1": 2}}, "no finite number for '2'"),
        ({"instance_weights": [1, 2, 3]}, "of type list"),
        ({"instance_weights": "1"}, "read as an algorithm.*descriptors="),
    ],
)
def test_what_cannot_be_counted_is_refused(options, message):
    results = study(noise(3, 2), suite=list("aab"), same=1, holes=["a", None, "b"], zero=[1, 1, 0])
    with pytest.raises(br.InputError, match=message):
        units_of(results, **options)


def related(rng, spread, n_families=15, size=8):
    family = np.repeat(np.arange(n_families), size)
    scores = spread * rng.normal(size=(n_families, 4))[family] + rng.normal(size=(len(family), 4))
    return scores, study(scores, suite=family, batch=rng.permutation(family), half=family % 2)


def test_the_descriptor_of_related_instances_is_found_with_its_correlation():
    scores, results = related(np.random.default_rng(1), 1)
    found, ranks = likely_families(results), scores.argsort().argsort().reshape(15, 8, 4)
    between, within = 8 * ranks.mean(axis=1).var(axis=0, ddof=1), ranks.var(axis=1, ddof=1)
    expected = (between.mean() - within.mean()) / (between.mean() + 7 * within.mean())
    assert (found.descriptor, found.n_families) == ("suite", 15)
    assert found.correlation == pytest.approx(expected)
    assert likely_families(results, known=["suite"]) is None
    assert likely_families(results, stratum=np.repeat(np.arange(15), 8)) is None


def test_of_nested_descriptors_the_one_that_costs_most_is_named():
    rng, (suite, twins) = np.random.default_rng(1), np.arange(2000) // np.array([[200], [4]])
    shared = 0.4 * rng.normal(size=(10, 4))[suite] + rng.normal(size=(500, 4))[twins]
    found = likely_families(study(shared + rng.normal(size=(2000, 4)), twins=twins, suite=suite))
    assert found.descriptor == "suite" and found.correlation < 0.2
    assert found.design_effect == pytest.approx(1 + 199 * found.correlation)


def test_unrelated_instances_are_not_called_families():
    rng = np.random.default_rng(2)
    assert [likely_families(related(rng, 0, 8, 3)[1]) for _ in range(60)] == [None] * 60
    assert likely_families(study(np.tile([1.0, 2, 3], (30, 1)), suite=np.arange(30) // 3)) is None
