"""Target values, and the effort at which each run reaches its own."""

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.data.logs.after_last_row import reaches
from bayesrank.data.normalisation import PerInstance, per_instance
from bayesrank.data.results import Results
from bayesrank.data.snapshots import traces_of


def hitting_efforts(results: Results, target: PerInstance, unit: str) -> Floats:
    """When each record is first at least as good as the target: `inf` if never, NaN if not run."""
    steps = traces_of(results).steps[unit]
    efforts = steps.first_efforts(reaches(results, steps, per_instance(results, target, "target")))
    return np.where(np.isnan(steps.logged_until), np.nan, efforts)
