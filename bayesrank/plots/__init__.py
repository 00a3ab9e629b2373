"""Figures for papers.

Each takes `ax=`, and returns the Axes or, where it has several panels, the first of them.
"""

from bayesrank.plots.boxplots import scores
from bayesrank.plots.cd_diagram import critical_difference
from bayesrank.plots.descriptors import covariate, strata
from bayesrank.plots.effort import (
    convergence,
    ecdf,
    prob_best_curves,
    quality,
    success,
    time_to_target,
)
from bayesrank.plots.equivalence import mean_gain, simplex
from bayesrank.plots.factors import effects
from bayesrank.plots.footer import note
from bayesrank.plots.heatmaps import pairs, ranks
from bayesrank.plots.leader_map import strata_map
from bayesrank.plots.leaderboards import leaderboard
from bayesrank.plots.performance_profiles import profiles
from bayesrank.plots.posterior import weight_boxes, weight_densities, weights
from bayesrank.plots.power_laws import complexity
from bayesrank.plots.predictive_checks import check
from bayesrank.plots.pvalue_curves import pvalues
from bayesrank.plots.saving import blank_axes, save, to_bytes
from bayesrank.plots.several_measures import dominance, measures
from bayesrank.plots.side_by_side import comparison
from bayesrank.plots.styles import colours

__all__ = [
    "blank_axes",
    "check",
    "colours",
    "comparison",
    "complexity",
    "convergence",
    "covariate",
    "critical_difference",
    "dominance",
    "ecdf",
    "effects",
    "leaderboard",
    "mean_gain",
    "measures",
    "note",
    "pairs",
    "prob_best_curves",
    "profiles",
    "pvalues",
    "quality",
    "ranks",
    "save",
    "scores",
    "simplex",
    "strata",
    "strata_map",
    "success",
    "time_to_target",
    "to_bytes",
    "weight_boxes",
    "weight_densities",
    "weights",
]
