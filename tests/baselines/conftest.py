import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank.data.results import from_records


@pytest.fixture(scope="session")
def case(cases):
    """Read one of the tricky tables."""
    return lambda name, higher=False: br.read(cases / f"{name}.csv", higher_is_better=higher)


@pytest.fixture(scope="session")
def study():
    """Results from scores of shape (instance, algorithm[, run]), with algorithms a, b, c, ..."""

    def make(scores, *, higher=False, run_ids=True, count=None, **descriptors):
        scores = np.atleast_3d(np.asarray(scores, dtype=float))
        instance, algorithm, run = np.indices(scores.shape).reshape(3, -1)
        return from_records(
            algorithm=[chr(ord("a") + position) for position in algorithm],
            instance=[f"p{position + 1}" for position in instance],
            run=run if run_ids else None,
            score=scores.ravel(),
            higher_is_better=higher,
            count=count,
            descriptors=pd.DataFrame(descriptors),
        )

    return make
