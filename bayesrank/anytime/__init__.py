"""Iterative methods along computational effort, and empirical complexity.

Curves are labelled `xarray.Dataset`s over `effort`. Their attributes name the `unit` of effort and
its `effort_kind`, the `score_name` with its `direction` and `normalisation`, the unit of
`evidence`, the `method`, and the `rule` for runs that have not begun or have ended. `caption` is
the sentence to print with them.
"""

from bayesrank.anytime.analysis import Analysis, analyse
from bayesrank.anytime.best_curves import BestCurves
from bayesrank.anytime.complexity_fit import Complexity, complexity
from bayesrank.anytime.ecdf import ecdf_curves
from bayesrank.anytime.fits import prob_best_curves
from bayesrank.anytime.grid import effort_grid
from bayesrank.anytime.pvalues import pvalue_curves
from bayesrank.anytime.quality import quality_curves
from bayesrank.anytime.running_time import TimeToTarget, time_to_target
from bayesrank.anytime.success import success_curves

__all__ = [
    "Analysis",
    "BestCurves",
    "Complexity",
    "TimeToTarget",
    "analyse",
    "complexity",
    "ecdf_curves",
    "effort_grid",
    "prob_best_curves",
    "pvalue_curves",
    "quality_curves",
    "success_curves",
    "time_to_target",
]
