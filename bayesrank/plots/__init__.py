"""Figures for papers. Each takes `ax=` and returns the Axes, and draws numbers that it is given."""

from bayesrank.plots.boxplots import scores
from bayesrank.plots.cd_diagram import critical_difference
from bayesrank.plots.descriptors import covariate, strata
from bayesrank.plots.effort import prob_best_curves, quality, success, time_to_target
from bayesrank.plots.equivalence import mean_gain, simplex
from bayesrank.plots.heatmaps import pairs, ranks
from bayesrank.plots.posterior import weight_boxes, weight_densities, weights
from bayesrank.plots.power_laws import complexity
from bayesrank.plots.predictive_checks import check
from bayesrank.plots.pvalue_curves import pvalues
from bayesrank.plots.saving import blank_axes, save, to_bytes
from bayesrank.plots.side_by_side import comparison
from bayesrank.plots.styles import colours

__all__ = [
    "blank_axes",
    "check",
    "colours",
    "comparison",
    "complexity",
    "covariate",
    "critical_difference",
    "mean_gain",
    "pairs",
    "prob_best_curves",
    "pvalues",
    "quality",
    "ranks",
    "save",
    "scores",
    "simplex",
    "strata",
    "success",
    "time_to_target",
    "to_bytes",
    "weight_boxes",
    "weight_densities",
    "weights",
]
