"""The terms whose sum is the log-weights."""

from bayesrank.models.terms.covariates import CovariatesTerm
from bayesrank.models.terms.factors import FactorsTerm
from bayesrank.models.terms.intercept import Intercept
from bayesrank.models.terms.own import OwnTerm
from bayesrank.models.terms.strata import StrataTerm
from bayesrank.models.terms.term import Term

# Strata come last: they are sampled around all that precedes them, and take what `at` has left.
TERMS: dict[str, type[Term]] = {
    term.name: term for term in (OwnTerm, Intercept, FactorsTerm, CovariatesTerm, StrataTerm)
}

__all__ = ["TERMS", "CovariatesTerm", "FactorsTerm", "Intercept", "OwnTerm", "StrataTerm", "Term"]
