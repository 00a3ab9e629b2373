import warnings

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.reporting.composing import Choices, compose
from bayesrank.reporting.document import Notice, Paragraph
from bayesrank.reporting.fitting import fit_models


@pytest.fixture(scope="session")
def fitted():
    def fit(source, **options):
        with warnings.catch_warnings(action="ignore", category=br.BayesrankWarning):
            return br.fit(source, rng=1, progress=False, **options)

    return fit


@pytest.fixture(scope="session")
def composed():
    def document(source, beside=None, **choices):
        with warnings.catch_warnings(action="ignore", category=br.BayesrankWarning):
            return compose(source, Choices(**choices), beside=beside, seed=1, report=lambda _: None)

    return document


@pytest.fixture(scope="session")
def both():
    def fits(results, **options):
        with warnings.catch_warnings(action="ignore", category=br.BayesrankWarning):
            return fit_models(results, {"rng": 1, **options}, False)

    return fits


@pytest.fixture
def undrawn(monkeypatch):
    """Most of a report's time goes into figures, which tests of its prose do not need."""
    from bayesrank import plots

    for name in set(plots.__all__) - {"blank_axes", "to_bytes"}:
        monkeypatch.setattr(plots, name, lambda *_, ax, **__: ax)
    monkeypatch.setattr(plots, "note", lambda _: "")


@pytest.fixture(scope="session")
def text_of():
    def text(blocks):
        words = []
        for block in blocks:
            if isinstance(block, Paragraph):
                words.append("".join(part for part in block.parts if isinstance(part, str)))
            elif isinstance(block, Notice):
                words.append(block.text)
        return "\n".join(words)

    return text


@pytest.fixture(scope="session")
def markup_document(cases, fitted, composed):
    fit = fitted(cases / "markup_names.csv", higher_is_better=False)
    return composed(fit, title="<i>50% of $x_1$</i>")


@pytest.fixture(scope="session")
def traces():
    """On one instance, `sprint` leads at first and `stayer` at the end."""
    rng = np.random.default_rng(3)
    rows = [
        (name, run, effort, level + rng.uniform())
        for name, levels in {"sprint": (20, 10), "stayer": (30, 5)}.items()
        for run in range(12)
        for effort, level in zip((1, 100), levels, strict=True)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "run", "seconds", "cost"]).assign(instance="p")
