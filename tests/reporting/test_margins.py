import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.data.units.folds import OVERLAP
from bayesrank.reporting.composing import Choices
from bayesrank.reporting.document import Figure

UP = {"higher_is_better": True}
IDS = {"repetition": np.arange(100) // 10, "fold": np.arange(100) % 10}


def columns(gain):
    noise = np.random.default_rng(1).normal(size=100)
    return pd.DataFrame({"forest": gain + noise - noise.mean(), "tree": 0.0})


def overlaps(fit):
    return any(warning.kind == OVERLAP for warning in fit.warnings)


@pytest.mark.parametrize(
    "reading", [{"instance": list(IDS)}, {"run": list(IDS), "instance": "data"}]
)
def test_on_folds_the_report_leads_with_the_correlated_t_test(
    fitted, composed, text_of, undrawn, reading
):
    table = columns(0.35).assign(**IDS, **{"data": "wine"} if "run" in reading else {})
    fit = fitted(table, **UP, **reading)
    document, test = composed(fit), br.magnitude.correlated_t_test(fit.results)
    assert overlaps(fit)
    assert fit.prob_strongest()["forest"] > 0.99 > 0.95 > test.prob_better
    assert document.headline.startswith("No clear winner, once the overlap")
    assert f"with probability {test.prob_better:.3f}" in text_of(document.answer[:1])
    assert "correlation of 0.1" in text_of([document.methods])


def test_plain_columns_are_folds_if_the_report_is_told(fitted, composed, undrawn):
    fit = fitted(columns(2), **UP)
    assert not overlaps(fit)
    assert composed(fit, folds=10).headline.startswith("forest has the best mean score, even")


def test_splits_of_unknown_size_give_no_answer(fitted, composed, text_of, undrawn):
    document = composed(fitted(columns(2).assign(split=range(100)), **UP, instance="split"))
    assert document.headline.startswith("No reliable answer: the folds overlap")
    assert "`folds=`" in text_of(document.answer)


def test_folds_of_several_data_sets_warn_only_where_they_are_the_units(fitted, composed, undrawn):
    table = columns(2).assign(data=IDS["repetition"], fold=IDS["fold"])
    right, wrong = (
        fitted(table, **UP, **reading)
        for reading in ({"instance": "data", "run": "fold"}, {"instance": ["data", "fold"]})
    )
    assert not overlaps(right)
    assert composed(wrong).headline.endswith("but overlapping folds count as independent")
    with pytest.raises(br.InputError, match="one data set"):
        Choices(folds=10).check(right.results)


def test_a_rope_adds_the_test_of_the_mean(fitted, composed, text_of):
    fit = fitted(pd.DataFrame({"x": [1] * 100, "y": [1] * 80 + [0] * 20}), **UP)
    document = composed(fit, rope=0.15)
    (section,) = (section for section in document.sections if section.name == "margins")
    test = br.magnitude.mean_test(fit.results, rope=0.15, draws=10_000, rng=fit.settings.seed)
    assert f"by more than 0.15 with probability {test.prob_better:.3f}" in text_of(document.answer)
    assert any(isinstance(block, Figure) for block in section.blocks)


def test_with_a_control_the_margins_are_its_own(fitted, composed, text_of):
    fit = fitted(pd.DataFrame({"x": [1] * 100, "y": [1] * 60 + [0] * 40}), **UP)
    document = composed(fit, rope=0.15, control="y")
    (section,) = (section for section in document.sections if section.name == "margins")
    text = text_of(section.blocks)
    assert "y is worse than x" in text
    assert "has the best" not in text
