"""How large are the differences? Bayesian tests with a region of practical equivalence."""

from bayesrank.magnitude.correlated_t import correlated_t_test
from bayesrank.magnitude.dominance import dominance
from bayesrank.magnitude.hierarchical import hierarchical_test
from bayesrank.magnitude.mean import mean_test, means
from bayesrank.magnitude.outcomes import (
    CorrelatedTResult,
    DominanceResult,
    HierarchicalResult,
    MeanResult,
    SimplexResult,
)
from bayesrank.magnitude.pairs import pairwise
from bayesrank.magnitude.pareto import ParetoResult, pareto
from bayesrank.magnitude.performance_profiles import profiles
from bayesrank.magnitude.sign import sign_test
from bayesrank.magnitude.signed_rank import signed_rank_test

__all__ = [
    "CorrelatedTResult",
    "DominanceResult",
    "HierarchicalResult",
    "MeanResult",
    "ParetoResult",
    "SimplexResult",
    "correlated_t_test",
    "dominance",
    "hierarchical_test",
    "mean_test",
    "means",
    "pairwise",
    "pareto",
    "profiles",
    "sign_test",
    "signed_rank_test",
]
